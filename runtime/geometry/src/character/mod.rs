//! An animated model: a tree of nodes, the meshes that they move, and its clips, all as glTF defines them.
//!
//! A mesh that hangs rigidly from a node is a skin with one bone, so there is one way to pose a vertex. Poses are
//! computed in `f64` with `libm`, and so are the same on every processor.

mod binding;
mod bounds;
mod capsules;
mod clip;
mod colliders;
mod pose;

pub use binding::{BoundPoint, RestSkin};
pub use clip::{Channel, Clip, Interpolation, Property};
pub use colliders::{ColliderKind, FittedCollider};
pub use pose::{LocalPose, ModelPose, Transform};

use crate::mesh::Mesh;
use glam::{DAffine3, DMat3, DVec3, Vec3};
use halyard_core::Diagnostic;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

#[derive(Default)]
pub struct Model {
    /// Parents come first, and names are unique.
    pub nodes: Vec<ModelNode>,
    pub bones: Vec<Bone>,
    pub meshes: Vec<SkinnedMesh>,
    /// Names are unique.
    pub clips: Vec<Clip>,
    /// The pose that the file stores.
    pub rest: LocalPose,
    /// Metres per unit of the file.
    pub scale: f64,
    pub warnings: Vec<Diagnostic>,
    /// Of its files and its scale.
    pub digest: u64,
    pub(crate) colliders: colliders::Cache,
    /// By mesh.
    pub(crate) bind_bounds: OnceLock<Vec<bounds::BindBounds>>,
}

pub struct ModelNode {
    pub name: String,
    /// As the file has it, where it may be missing or shared.
    pub file_name: Option<String>,
    pub parent: Option<usize>,
    /// Its mesh's morph weights, among those of a pose.
    pub weights: Range<usize>,
}

/// A node that moves vertices, with its inverse bind matrix.
pub struct Bone {
    pub node: usize,
    pub node_from_mesh: DAffine3,
}

pub struct SkinnedMesh {
    pub node: usize,
    /// In its bind space, which need not be in metres. It is not welded, so its positions are the file's vertices.
    pub mesh: Arc<Mesh>,
    /// False if it hangs from its node as a whole.
    pub has_skin: bool,
    /// Where each position's influences start, and then where the last one's end.
    pub influence_starts: Vec<u32>,
    /// The weights of a position add up to one.
    pub influences: Vec<Influence>,
    /// One for each of its node's weights.
    pub morph_targets: Vec<MorphTarget>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Influence {
    pub bone: u32,
    pub weight: f32,
}

/// Displacements by position, in the bind space.
#[derive(Clone, Default)]
pub struct MorphTarget {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
}

impl Model {
    pub fn node_named(&self, name: &str) -> Option<usize> {
        self.nodes.iter().position(|node| node.name == name)
    }

    pub fn clip_named(&self, name: &str) -> Option<usize> {
        self.clips.iter().position(|clip| clip.name == name)
    }

    /// A node, then its ancestors.
    pub fn lineage(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(node), |&node| self.nodes[node].parent)
    }

    /// The lowest node that moves every skinned vertex: the pelvis of most figures.
    pub fn common_joint(&self) -> Option<usize> {
        let mut is_used = vec![false; self.bones.len()];
        let skinned = self.meshes.iter().filter(|mesh| mesh.has_skin || self.meshes.iter().all(|it| !it.has_skin));
        skinned.flat_map(|mesh| &mesh.influences).for_each(|influence| is_used[influence.bone as usize] = true);
        let used = || self.bones.iter().zip(&is_used).filter(|(_, is_used)| **is_used).map(|(bone, _)| bone.node);
        self.lineage(used().next()?).find(|&joint| used().all(|node| self.lineage(node).any(|above| above == joint)))
    }
}

impl SkinnedMesh {
    pub fn influences_of(&self, position: usize) -> &[Influence] {
        &self.influences[self.influence_starts[position] as usize..self.influence_starts[position + 1] as usize]
    }

    /// Its positions in the model's space, in metres.
    pub fn posed_positions(&self, model: &Model, pose: &ModelPose) -> Vec<Vec3> {
        let posed = |(index, position): (usize, &Vec3)| {
            let morphed = self.morphed(model, pose, *position, |target| target.positions[index]);
            pose.blend(self.influences_of(index)).transform_point3(morphed).as_vec3()
        };
        self.mesh.positions.iter().enumerate().map(posed).collect()
    }

    /// The unit normal and tangent of each of its vertices, in the model's space.
    pub fn posed_frames(&self, model: &Model, pose: &ModelPose) -> Vec<[Vec3; 2]> {
        let posed = |vertex: &crate::mesh::MeshVertex| {
            let index = vertex.position as usize;
            let matrix = pose.blend(self.influences_of(index)).matrix3;
            let normal = self.morphed(model, pose, vertex.normal, |target| target.normals[index]);
            let frame = [normal_matrix(matrix) * normal, matrix * vertex.tangent.as_dvec3()];
            frame.map(|direction| direction.normalize_or(DVec3::Y).as_vec3())
        };
        self.mesh.vertices.iter().map(posed).collect()
    }

    fn morphed(&self, model: &Model, pose: &ModelPose, base: Vec3, change: impl Fn(&MorphTarget) -> Vec3) -> DVec3 {
        let weighted = self.morph_targets.iter().zip(&pose.weights[model.nodes[self.node].weights.clone()]);
        weighted.fold(base.as_dvec3(), |sum, (target, weight)| sum + change(target).as_dvec3() * *weight)
    }
}

/// The inverse transpose, up to a positive factor. It exists even for a singular matrix.
pub fn normal_matrix(matrix: DMat3) -> DMat3 {
    let DMat3 { x_axis: x, y_axis: y, z_axis: z } = matrix;
    DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y)) * matrix.determinant().signum()
}
