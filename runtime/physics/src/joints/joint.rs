//! One joint: its frames on its two ends, and its recent loads.

use super::rows::SpatialVector;
use crate::hierarchy::Hierarchy;
use crate::math::precision::{DPose, widen_pose};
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
    pub attachment: Option<Attachment>,
    /// The loads of the last rounds, oldest first. Break limits apply to their mean, since a kinematic body makes a
    /// whole tick's change of speed in one round.
    loads: [SpatialVector; ROUNDS as usize],
    /// Consecutive rounds in which it was overloaded, but did not break because another joint failed first.
    pub deferred_rounds: usize,
    /// Radians that a hinge has turned, or metres that a slider has moved, since it attached.
    pub position: f64,
}

#[derive(Clone)]
pub struct Attachment {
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
        let mut joint = Self {
            name,
            node,
            spec: spec.clone(),
            attachment: None,
            loads: Default::default(),
            deferred_rounds: 0,
            position: 0.0,
        };
        joint.attach(hierarchy, rigid);
        joint
    }

    fn find_ends(&self, hierarchy: &Hierarchy) -> Option<[usize; 2]> {
        Some([hierarchy.find(&self.spec.from.entity)?, hierarchy.find(&self.spec.to.entity)?])
    }

    /// Joins the ends as they now stand, if both exist.
    pub fn attach(&mut self, hierarchy: &Hierarchy, rigid: &mut RigidWorld) {
        self.detach(rigid);
        self.position = 0.0;
        let Some(ends) = self.find_ends(hierarchy) else { return };
        let along = match self.spec.kind {
            JointKind::Hinge { axis } | JointKind::Slider { axis } => axis.as_dvec3().try_normalize(),
            JointKind::Fixed | JointKind::Ball => None,
        };
        let turn = along.map_or(DQuat::IDENTITY, |axis| DQuat::from_rotation_arc(DVec3::X, axis));
        let frame = DPose::from_parts(self.spec.from.offset.as_dvec3(), turn);
        let [from, to] = ends.map(|end| hierarchy.nodes[end].precise_pose);
        self.attachment =
            Some(Attachment { ends, bodies: ends, frames: [frame, to.inv_mul(&from) * frame], handle: None });
        self.sync_rapier(hierarchy, rigid);
    }

    pub fn detach(&mut self, rigid: &mut RigidWorld) {
        if let Some(handle) = self.attachment.take().and_then(|attachment| attachment.handle) {
            rigid.physics.remove_impulse_joint(handle);
        }
        (self.loads, self.deferred_rounds) = Default::default();
    }

    /// Looks up its ends after the nodes have been renumbered, and detaches if one is gone.
    pub fn renumber(&mut self, node: usize, hierarchy: &Hierarchy, rigid: &mut RigidWorld) {
        self.node = node;
        match (self.find_ends(hierarchy), &mut self.attachment) {
            (Some(ends), Some(attachment)) => attachment.ends = ends,
            _ => self.detach(rigid),
        }
        self.sync_rapier(hierarchy, rigid);
    }

    /// Recreates rapier's joint if the ends' bodies, or their frames on those bodies, have changed.
    pub fn sync_rapier(&mut self, hierarchy: &Hierarchy, rigid: &mut RigidWorld) {
        let Some(attachment) = &mut self.attachment else { return };
        attachment.bodies = attachment.ends.map(|end| hierarchy.nodes[end].host.unwrap_or(end));
        let frames = [0, 1]
            .map(|side| widen_pose(hierarchy.nodes[attachment.ends[side]].host_from_local) * attachment.frames[side]);
        let [Some(from), Some(to)] = attachment.bodies.map(|node| rigid.handle(node)) else { return };
        let joints = &mut rigid.physics.impulse_joints;
        let rapier_joint = attachment.handle.and_then(|handle| joints.get(handle));
        if rapier_joint.is_some_and(|rapier_joint| {
            (
                rapier_joint.body1(),
                rapier_joint.body2(),
                [rapier_joint.data.local_frame1, rapier_joint.data.local_frame2],
            ) == (from, to, frames)
        }) {
            return;
        }
        attachment.handle.map(|handle| joints.remove(handle, true));
        attachment.handle = (from != to).then(|| joints.insert(from, to, constraint(self.spec.kind, frames), true));
    }

    pub fn handle(&self) -> Option<ImpulseJointHandle> {
        self.attachment.as_ref()?.handle
    }

    pub fn pivot(&self, hierarchy: &Hierarchy) -> Option<Vec3> {
        let attachment = self.attachment.as_ref()?;
        Some(
            hierarchy.nodes[attachment.ends[1]]
                .precise_pose
                .transform_point(attachment.frames[1].translation)
                .as_vec3(),
        )
    }

    /// The mean over the last tick's worth of rounds.
    pub fn load(&self) -> SpatialVector {
        mean(self.loads)
    }

    /// If it is overloaded, the fraction of the last round's load at which it reached its limit.
    pub fn failure_fraction(&self) -> Option<f64> {
        let usage = |load: SpatialVector| {
            let over = |size: f64, rating: Option<f32>| rating.map_or(0.0, |rating| size / f64::from(rating));
            over(load.linear.length(), self.spec.break_force).max(over(load.angular.length(), self.spec.break_torque))
        };
        let (with, without) = (usage(self.load()), usage(mean(self.loads[..self.loads.len() - 1].iter().copied())));
        (with > 1.0).then(|| if without < 1.0 { (1.0 - without) / (with - without) } else { 0.0 })
    }

    pub fn record_load(&mut self, load: SpatialVector) {
        self.loads[0] = load;
        self.loads.rotate_left(1);
    }

    pub fn scale_last_load(&mut self, fraction: f64) {
        let [.., newest] = &mut self.loads;
        *newest = *newest * fraction;
    }

    pub fn digest(&self, digest: Digest) -> Digest {
        let Some(attachment) = &self.attachment else { return digest.word(0) };
        let loads = self.loads.iter().flat_map(|load| [load.linear, load.angular]).flat_map(|part| part.to_array());
        digest
            .word(1 + self.deferred_rounds as u64)
            .precise_pose(&attachment.frames[0])
            .precise_pose(&attachment.frames[1])
            .numbers(loads.chain(self.has_drive().then_some(self.position)))
    }
}

fn mean(loads: impl IntoIterator<Item = SpatialVector>) -> SpatialVector {
    loads.into_iter().fold(SpatialVector::default(), |sum, load| sum + load) * f64::from(ROUNDS).recip()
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
