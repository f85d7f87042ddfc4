//! A pose as an animator gives it, and the joints' rotations for that: arms by their angles, legs by two-bone inverse
//! kinematics. Angles are in degrees, and pairs are left then right.

use crate::skeleton::{
    BALL_FROM_ANKLE, CHEST, HEAD, HIPS, JOINT_COUNT, LEG_BONE_LENGTH, NECK, SIDES, SPINE, joints, smoothstep,
};
use glam::{EulerRot, Mat3, Quat, Vec3, Vec4};

#[derive(Clone, Copy, Default)]
pub struct Posture {
    /// The whole figure's turn to its left.
    pub heading: f32,
    /// The hips' move from rest.
    pub shift: Vec3,
    /// Each of these is a lean forwards, a turn to the left and a lean to the right, in the figure's space.
    pub hips: Vec3,
    pub chest: Vec3,
    pub head: Vec3,
    /// The upper arm's swing forwards, its lift sideways, its twist inwards, and the elbow's bend.
    pub arms: [Vec4; 2],
    /// The ankle's distance from the midline, height and distance ahead, and the foot's pitch downwards.
    pub feet: [Vec4; 2],
}

fn rotation(degrees: Vec3) -> Quat {
    Quat::from_euler(EulerRot::YXZ, degrees.y.to_radians(), degrees.x.to_radians(), degrees.z.to_radians())
}

impl Posture {
    pub fn lerp(&self, other: &Self, share: f32) -> Self {
        Self {
            heading: self.heading + (other.heading - self.heading) * share,
            shift: self.shift.lerp(other.shift, share),
            hips: self.hips.lerp(other.hips, share),
            chest: self.chest.lerp(other.chest, share),
            head: self.head.lerp(other.head, share),
            arms: [0, 1].map(|side| self.arms[side].lerp(other.arms[side], share)),
            feet: [0, 1].map(|side| self.feet[side].lerp(other.feet[side], share)),
        }
    }

    /// The hips' position, and each joint's rotation in its parent's space.
    pub fn solve(&self) -> (Vec3, Vec<Quat>) {
        let (joints, mut turns) = (joints(), [Quat::IDENTITY; JOINT_COUNT]);
        let hips = joints[HIPS].position + self.shift;
        [turns[HIPS], turns[CHEST], turns[HEAD]] = [self.hips, self.chest, self.head].map(rotation);
        turns[SPINE] = rotation(self.hips.midpoint(self.chest));
        turns[NECK] = rotation(self.chest.midpoint(self.head));
        for ((side, arm), foot) in SIDES.into_iter().zip(self.arms).zip(self.feet) {
            let [swing, lift, twist, bend] = arm.to_array().map(f32::to_radians);
            let upper = turns[CHEST] * Quat::from_euler(EulerRot::ZXY, side.sign * lift, -swing, -side.sign * twist);
            let lower = upper * Quat::from_rotation_x(-bend);
            for (joint, turn) in
                side.arm.into_iter().zip([upper, lower, lower * Quat::from_rotation_z(-0.2 * side.sign)])
            {
                turns[joint] = turn * side.spread().inverse();
            }

            let hip = hips + turns[HIPS] * (side.hip() - joints[HIPS].position);
            let [thigh, shin] = leg(Vec3::new(side.sign * foot.x, foot.y, foot.z) - hip);
            // The toes stay flat while the ball of the foot is on the ground.
            let ball_height = foot.y + (rotation(Vec3::X * foot.w) * BALL_FROM_ANKLE).y;
            let toes = foot.w.min(0.0) + foot.w.max(0.0) * smoothstep(0.03, 0.2, ball_height);
            let [foot, toes] = [foot.w, toes].map(|pitch| Quat::from_rotation_x(pitch.to_radians()));
            side.leg.into_iter().zip([thigh, shin, foot, toes]).for_each(|(joint, turn)| turns[joint] = turn);
        }
        let heading = rotation(Vec3::Y * self.heading);
        let above = |joint: usize| joints[joint].parent.map_or(heading, |parent| turns[parent].inverse());
        (heading * hips, (0..JOINT_COUNT).map(|joint| (above(joint) * turns[joint]).normalize()).collect())
    }
}

/// The thigh's and the shin's rotations that put the ankle at `reach` from the hip, with the knee forwards.
fn leg(reach: Vec3) -> [Quat; 2] {
    let half = reach.clamp_length_max(2.0 * LEG_BONE_LENGTH) / 2.0;
    let hinge = Vec3::X.reject_from(reach).normalize();
    let bulge = (LEG_BONE_LENGTH * LEG_BONE_LENGTH - half.length_squared()).max(0.0).sqrt();
    let knee = reach.cross(hinge).normalize() * bulge;
    [half + knee, half - knee].map(|bone| {
        let up = -bone.normalize();
        Quat::from_mat3(&Mat3::from_cols(hinge, up, hinge.cross(up)))
    })
}
