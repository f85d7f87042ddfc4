//! A model's pose: each node's transform in its parent's space, which clips set and blend, and then in the model's.

use super::{Influence, Model};
use glam::{DAffine3, DMat3, DQuat, DVec3};
use halyard_core::transform::Pose;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transform {
    pub translation: DVec3,
    pub rotation: DQuat,
    pub scale: DVec3,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct LocalPose {
    /// By node.
    pub transforms: Vec<Transform>,
    /// Of all morph targets.
    pub weights: Vec<f64>,
}

/// In the space of the model's entity, in metres.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ModelPose {
    /// By node, without any scale.
    pub nodes: Vec<Pose>,
    /// By bone, from a mesh's bind space.
    pub bones: Vec<DAffine3>,
    pub weights: Vec<f64>,
    /// Those of the [`LocalPose`] that it was made from.
    pub transforms: Vec<Transform>,
}

impl LocalPose {
    pub fn lerp(&self, to: &Self, fraction: f64) -> Self {
        let between = |(from, to): (&Transform, &Transform)| Transform {
            translation: from.translation.lerp(to.translation, fraction),
            rotation: slerp(from.rotation, to.rotation, fraction),
            scale: from.scale.lerp(to.scale, fraction),
        };
        Self {
            transforms: self.transforms.iter().zip(&to.transforms).map(between).collect(),
            weights: self.weights.iter().zip(&to.weights).map(|(from, to)| from + (to - from) * fraction).collect(),
        }
    }
}

impl Model {
    pub fn posed(&self, local: &LocalPose) -> ModelPose {
        let root = (DAffine3::from_scale(DVec3::splat(self.scale)), DQuat::IDENTITY);
        let mut placed: Vec<(DAffine3, DQuat)> = Vec::with_capacity(self.nodes.len());
        for (node, &Transform { translation, rotation, scale }) in self.nodes.iter().zip(&local.transforms) {
            let (matrix, turn) = node.parent.map_or(&root, |parent| &placed[parent]);
            let own = DAffine3::from_scale_rotation_translation(scale, rotation, translation);
            placed.push((*matrix * own, *turn * rotation));
        }
        let rigid = |(matrix, turn): &(DAffine3, DQuat)| Pose::from_parts(matrix.translation.as_vec3(), turn.as_quat());
        ModelPose {
            nodes: placed.iter().map(rigid).collect(),
            bones: self.bones.iter().map(|bone| placed[bone.node].0 * bone.node_from_mesh).collect(),
            weights: local.weights.clone(),
            transforms: local.transforms.clone(),
        }
    }

    /// `base`, but with `joint` and all under it as they are in `pose`, moved rigidly.
    pub fn grafted(&self, base: &ModelPose, joint: usize, pose: &ModelPose, by: Pose) -> ModelPose {
        let matrix = DAffine3::from_rotation_translation(by.rotation.as_dquat().normalize(), by.translation.as_dvec3());
        let is_under = |node: usize| self.lineage(node).any(|above| above == joint);
        let mut grafted = ModelPose { weights: pose.weights.clone(), ..base.clone() };
        for node in (0..self.nodes.len()).filter(|&node| is_under(node)) {
            grafted.nodes[node] = by * pose.nodes[node];
        }
        for (index, _) in self.bones.iter().enumerate().filter(|(_, bone)| is_under(bone.node)) {
            grafted.bones[index] = matrix * pose.bones[index];
        }
        grafted
    }
}

impl ModelPose {
    pub fn local(&self) -> LocalPose {
        LocalPose { transforms: self.transforms.clone(), weights: self.weights.clone() }
    }

    /// The matrix of linear blend skinning.
    pub fn blend(&self, influences: &[Influence]) -> DAffine3 {
        let mut sum = DAffine3::from_mat3_translation(DMat3::ZERO, DVec3::ZERO);
        for &Influence { bone, weight } in influences {
            let (bone, weight) = (&self.bones[bone as usize], f64::from(weight));
            sum.matrix3 += bone.matrix3 * weight;
            sum.translation += bone.translation * weight;
        }
        sum
    }

    /// The furthest that any node is from its place in `other`.
    pub fn distance(&self, other: &Self) -> f32 {
        let pairs = self.nodes.iter().zip(&other.nodes);
        pairs.map(|(one, other)| one.translation.distance(other.translation)).fold(0.0, f32::max)
    }
}

/// The short way round.
pub(super) fn slerp(from: DQuat, to: DQuat, fraction: f64) -> DQuat {
    /// Below about 1.6° apart, the chord is within 1e-7 radians of the arc.
    const STRAIGHT_COSINE: f64 = 0.9999;
    let (to, cosine) = if from.dot(to) < 0.0 { (-to, -from.dot(to)) } else { (to, from.dot(to)) };
    if cosine > STRAIGHT_COSINE {
        return (from * (1.0 - fraction) + to * fraction).normalize();
    }
    let angle = libm::acos(cosine);
    (from * libm::sin(angle * (1.0 - fraction)) + to * libm::sin(angle * fraction)).normalize()
}
