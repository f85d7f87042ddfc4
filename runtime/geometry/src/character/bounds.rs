//! Bounds a posed mesh without skinning it. A skinned vertex is a convex combination of where its bones put it, so it
//! lies within the union of one box for each bone.

use super::{Model, ModelPose, SkinnedMesh};
use glam::{DVec3, Vec3};
use std::collections::BTreeMap;

type Corners = [DVec3; 2];

/// In a mesh's bind space.
pub(crate) struct BindBounds {
    /// Of the vertices that each bone moves.
    bones: BTreeMap<u32, Corners>,
    /// Of each morph target's displacements.
    morph_targets: Vec<Corners>,
}

impl BindBounds {
    fn of(mesh: &SkinnedMesh) -> Self {
        let mut bones = BTreeMap::new();
        for (index, position) in mesh.mesh.positions.iter().enumerate() {
            for influence in mesh.influences_of(index) {
                let corners = bones.entry(influence.bone).or_insert([position.as_dvec3(); 2]);
                *corners = around(*corners, position.as_dvec3());
            }
        }
        let range = |all: &[Vec3]| all.iter().copied().map(Vec3::as_dvec3).fold([DVec3::ZERO; 2], around);
        Self { bones, morph_targets: mesh.morph_targets.iter().map(|target| range(&target.positions)).collect() }
    }
}

impl Model {
    /// The minimum and maximum corners of a box around one of its meshes, in the model's space.
    pub fn mesh_bounds(&self, mesh: usize, pose: &ModelPose) -> [Vec3; 2] {
        let bind = &self.bind_bounds.get_or_init(|| self.meshes.iter().map(BindBounds::of).collect())[mesh];
        let weights = &pose.weights[self.nodes[self.meshes[mesh].node].weights.clone()];
        let (mut low, mut high) = (DVec3::ZERO, DVec3::ZERO);
        for (corners, weight) in bind.morph_targets.iter().zip(weights) {
            let [one, other] = corners.map(|corner| corner * *weight);
            (low, high) = (low + one.min(other), high + one.max(other));
        }
        let posed = bind.bones.iter().flat_map(|(&bone, &[min, max])| {
            let (matrix, min, max) = (&pose.bones[bone as usize], min + low, max + high);
            let (center, reach) =
                (matrix.transform_point3(min.midpoint(max)), matrix.matrix3.abs() * (max - min) / 2.0);
            [center - reach, center + reach]
        });
        posed.fold([DVec3::INFINITY, DVec3::NEG_INFINITY], around).map(|corner| corner.as_vec3())
    }
}

fn around([min, max]: Corners, point: DVec3) -> Corners {
    [min.min(point), max.max(point)]
}
