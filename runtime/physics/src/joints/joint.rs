//! One joint: where it holds its two ends, and the load that it has lately carried.

use super::rows::Screw;
use crate::hierarchy::Hierarchy;
use crate::precision::{DPose, widen_pose};
use crate::rigid::{ROUNDS, RigidWorld};
use glam::{DQuat, DVec3, Vec3};
use halyard_core::digest::Digest;
use halyard_scene::{JointKind, JointSpec};
use rapier3d_f64::prelude::{GenericJoint, ImpulseJointHandle, JointAxesMask, SpringCoefficients};
use std::sync::Arc;

/// Rigid to a few parts in a million, but closes a fifth of a gap in a round, since closing it all overshoots.
const SOFTNESS: SpringCoefficients<f64> = SpringCoefficients { natural_frequency: 1e4, damping_ratio: 520.0 };

#[derive(Clone)]
pub struct Joint {
    pub name: Arc<str>,
    pub node: usize,
    pub spec: JointSpec,
    /// `None` once it is broken.
    pub grip: Option<Grip>,
    /// Of the last rounds, the oldest first. Ratings are held against their mean, since whatever is moved from
    /// outside makes a whole tick's change of speed in one round.
    loads: [Screw; ROUNDS as usize],
    /// Rounds in a row in which it was overloaded, but spared because another joint gave way first.
    pub spared: usize,
}

#[derive(Clone)]
pub struct Grip {
    /// The nodes that the ends name, and the nodes whose bodies those belong to.
    pub ends: [usize; 2],
    pub bodies: [usize; 2],
    /// The pivot in each end's space, with X along the axis.
    frames: [DPose; 2],
    /// `None` while both ends are parts of one body.
    pub handle: Option<ImpulseJointHandle>,
}

impl Joint {
    pub fn new(node: usize, spec: &JointSpec, hierarchy: &Hierarchy, rigid: &mut RigidWorld) -> Self {
        let name = hierarchy.nodes[node].name.clone();
        let mut joint = Self { name, node, spec: spec.clone(), grip: None, loads: Default::default(), spared: 0 };
        joint.take_hold(hierarchy, rigid);
        joint
    }

    fn find_ends(&self, hierarchy: &Hierarchy) -> Option<[usize; 2]> {
        Some([hierarchy.find(&self.spec.from.entity)?, hierarchy.find(&self.spec.to.entity)?])
    }

    /// Joins the ends as they now stand, if both exist.
    pub fn take_hold(&mut self, hierarchy: &Hierarchy, rigid: &mut RigidWorld) {
        self.let_go(rigid);
        let Some(ends) = self.find_ends(hierarchy) else { return };
        let along = match self.spec.kind {
            JointKind::Hinge { axis } | JointKind::Slider { axis } => axis.as_dvec3().try_normalize(),
            JointKind::Fixed | JointKind::Ball => None,
        };
        let turn = along.map_or(DQuat::IDENTITY, |axis| DQuat::from_rotation_arc(DVec3::X, axis));
        let frame = DPose::from_parts(self.spec.from.offset.as_dvec3(), turn);
        let [from, to] = ends.map(|end| hierarchy.nodes[end].precise_pose);
        self.grip = Some(Grip { ends, bodies: ends, frames: [frame, to.inv_mul(&from) * frame], handle: None });
        self.fit(hierarchy, rigid);
    }

    pub fn let_go(&mut self, rigid: &mut RigidWorld) {
        if let Some(handle) = self.grip.take().and_then(|grip| grip.handle) {
            rigid.physics.remove_impulse_joint(handle);
        }
        (self.loads, self.spared) = Default::default();
    }

    /// Finds its ends again among new nodes, and comes free if one is gone.
    pub fn renumber(&mut self, node: usize, hierarchy: &Hierarchy, rigid: &mut RigidWorld) {
        self.node = node;
        match (self.find_ends(hierarchy), &mut self.grip) {
            (Some(ends), Some(grip)) => grip.ends = ends,
            _ => self.let_go(rigid),
        }
        self.fit(hierarchy, rigid);
    }

    /// Keeps rapier's joint on the bodies that the ends belong to, at the places that they have on them.
    pub fn fit(&mut self, hierarchy: &Hierarchy, rigid: &mut RigidWorld) {
        let Some(grip) = &mut self.grip else { return };
        grip.bodies = grip.ends.map(|end| hierarchy.nodes[end].host.unwrap_or(end));
        let frames =
            [0, 1].map(|side| widen_pose(hierarchy.nodes[grip.ends[side]].host_from_local) * grip.frames[side]);
        let [Some(from), Some(to)] = grip.bodies.map(|node| rigid.handle(node)) else { return };
        let joints = &mut rigid.physics.impulse_joints;
        let held = grip.handle.and_then(|handle| joints.get(handle));
        if held.is_some_and(|held| {
            (held.body1(), held.body2(), [held.data.local_frame1, held.data.local_frame2]) == (from, to, frames)
        }) {
            return;
        }
        grip.handle.map(|handle| joints.remove(handle, true));
        grip.handle = (from != to).then(|| joints.insert(from, to, constraint(self.spec.kind, frames), true));
    }

    pub fn pivot(&self, hierarchy: &Hierarchy) -> Option<Vec3> {
        let grip = self.grip.as_ref()?;
        Some(hierarchy.nodes[grip.ends[1]].precise_pose.transform_point(grip.frames[1].translation).as_vec3())
    }

    /// The mean over the last tick's worth of rounds.
    pub fn load(&self) -> Screw {
        mean(self.loads)
    }

    /// The share of its newest round's load that it could bear, if that is less than all.
    pub fn bearable_share(&self) -> Option<f64> {
        let usage = |load: Screw| {
            let over = |size: f64, rating: Option<f32>| rating.map_or(0.0, |rating| size / f64::from(rating));
            over(load.linear.length(), self.spec.break_force).max(over(load.angular.length(), self.spec.break_torque))
        };
        let (with, without) = (usage(self.load()), usage(mean(self.loads[..self.loads.len() - 1].iter().copied())));
        (with > 1.0).then(|| if without < 1.0 { (1.0 - without) / (with - without) } else { 0.0 })
    }

    pub fn carry(&mut self, load: Screw) {
        self.loads[0] = load;
        self.loads.rotate_left(1);
    }

    /// Keeps only a share of the newest round's load.
    pub fn ease(&mut self, share: f64) {
        let [.., newest] = &mut self.loads;
        *newest = *newest * share;
    }

    pub fn digest(&self, digest: Digest) -> Digest {
        let Some(grip) = &self.grip else { return digest.word(0) };
        let loads = self.loads.iter().flat_map(|load| [load.linear, load.angular]).flat_map(|part| part.to_array());
        digest.word(1 + self.spared as u64).precise_pose(&grip.frames[0]).precise_pose(&grip.frames[1]).numbers(loads)
    }
}

fn mean(loads: impl IntoIterator<Item = Screw>) -> Screw {
    loads.into_iter().fold(Screw::default(), |sum, load| sum + load) * f64::from(ROUNDS).recip()
}

fn constraint(kind: JointKind, [local_frame1, local_frame2]: [DPose; 2]) -> GenericJoint {
    let locked = match kind {
        JointKind::Fixed => JointAxesMask::LOCKED_FIXED_AXES,
        JointKind::Hinge { .. } => JointAxesMask::LOCKED_REVOLUTE_AXES,
        JointKind::Ball => JointAxesMask::LOCKED_SPHERICAL_AXES,
        JointKind::Slider { .. } => JointAxesMask::LOCKED_PRISMATIC_AXES,
    };
    GenericJoint {
        local_frame1,
        local_frame2,
        softness: SOFTNESS,
        contacts_enabled: false,
        // A coupled limit on a locked axis adds no row. It keeps the joint out of rapier's SIMD batches, which order
        // their rows in another way than `Rows`.
        limit_axes: JointAxesMask::LIN_Y,
        coupled_axes: JointAxesMask::LIN_Y,
        ..GenericJoint::new(locked)
    }
}
