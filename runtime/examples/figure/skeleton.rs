//! The joints, in an A-pose. None is rotated at rest, so each one's axes are the model's.

use glam::{Quat, Vec3, vec3};

pub const HIPS: usize = 0;
pub const SPINE: usize = 1;
pub const CHEST: usize = 2;
pub const NECK: usize = 3;
pub const HEAD: usize = 4;
pub const JOINT_COUNT: usize = 19;

/// The arms' angle from the vertical at rest, in degrees.
pub const ARM_SPREAD: f32 = 40.0;
pub const UPPER_ARM_LENGTH: f32 = 0.28;
pub const FOREARM_LENGTH: f32 = 0.25;
/// The thigh and the shin are equally long.
pub const LEG_BONE_LENGTH: f32 = 0.4175;
pub const ANKLE_HEIGHT: f32 = 0.085;
pub const BALL_FROM_ANKLE: Vec3 = vec3(0.0, -0.06, 0.13);

/// One side's limbs.
#[derive(Clone, Copy)]
pub struct Side {
    /// Of its x coordinates.
    pub sign: f32,
    /// The upper arm, forearm and hand.
    pub arm: [usize; 3],
    /// The thigh, shin, foot and toes.
    pub leg: [usize; 4],
    suffix: &'static str,
}

pub const SIDES: [Side; 2] = [
    Side { sign: 1.0, arm: [5, 6, 7], leg: [8, 9, 10, 11], suffix: ".l" },
    Side { sign: -1.0, arm: [12, 13, 14], leg: [15, 16, 17, 18], suffix: ".r" },
];

impl Side {
    pub fn shoulder(&self) -> Vec3 {
        vec3(0.16 * self.sign, 1.39, -0.008)
    }

    pub fn hip(&self) -> Vec3 {
        vec3(0.082 * self.sign, ANKLE_HEIGHT + 2.0 * LEG_BONE_LENGTH, 0.0)
    }

    /// Turns an arm that hangs straight down to where it rests.
    pub fn spread(&self) -> Quat {
        Quat::from_rotation_z(self.sign * ARM_SPREAD.to_radians())
    }
}

pub struct Joint {
    pub name: String,
    pub parent: Option<usize>,
    /// In the model's space.
    pub position: Vec3,
}

/// Parents come before their children.
pub fn joints() -> Vec<Joint> {
    let mut joints = Vec::new();
    let mut chain = |mut parent: Option<usize>, suffix: &str, links: &[(&str, Vec3)]| {
        for &(name, position) in links {
            joints.push(Joint { name: format!("{name}{suffix}"), parent, position });
            parent = Some(joints.len() - 1);
        }
    };
    let trunk = [("hips", 0.96), ("spine", 1.1), ("chest", 1.25), ("neck", 1.47), ("head", 1.56)];
    chain(None, "", &trunk.map(|(name, height)| (name, Vec3::Y * height)));
    for side in SIDES {
        let arm = [("upper_arm", 0.0), ("forearm", UPPER_ARM_LENGTH), ("hand", UPPER_ARM_LENGTH + FOREARM_LENGTH)];
        let along = side.spread() * Vec3::NEG_Y;
        chain(Some(CHEST), side.suffix, &arm.map(|(name, reach)| (name, side.shoulder() + along * reach)));
        let [hip, knee, ankle] = [0.0, 1.0, 2.0].map(|bones| side.hip() - Vec3::Y * bones * LEG_BONE_LENGTH);
        let leg = [("thigh", hip), ("shin", knee), ("foot", ankle), ("toes", ankle + BALL_FROM_ANKLE)];
        chain(Some(HIPS), side.suffix, &leg);
    }
    joints
}

/// Each joint's share of a vertex.
pub type Weights = [f32; JOINT_COUNT];

/// Weights along a chain of joints. Each of `bends` is the span of `along` over which the next joint takes over.
pub fn chain_weights(along: f32, first: usize, bends: &[(f32, f32, usize)]) -> Weights {
    let mut weights = [0.0; JOINT_COUNT];
    weights[first] = 1.0;
    for &(start, end, joint) in bends {
        let share = smoothstep(start, end, along);
        weights = weights.map(|weight| weight * (1.0 - share));
        weights[joint] += share;
    }
    weights
}

/// For the trunk and what is worn on it.
pub fn trunk_weights(height: f32) -> Weights {
    chain_weights(height, HIPS, &[(1.04, 1.17, SPINE), (1.17, 1.32, CHEST)])
}

pub fn smoothstep(start: f32, end: f32, value: f32) -> f32 {
    let share = ((value - start) / (end - start)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}
