//! Binds points to a model's skin, so that each has a skinned position in any pose.
//!
//! A point takes the weights and morph targets of the closest point of the skin in the rest pose, among those that face
//! its own way (as in Abdrashitov et al. 2023).

use super::{Influence, Model, ModelPose, SkinnedMesh, normal_matrix};
use glam::{DAffine3, DVec3, Vec3};
use parry3d::query::PointQueryWithLocation;
use parry3d::shape::TriMesh;
use std::collections::BTreeMap;

/// A point that is off the skin averages the weights found this share of its distance away along each axis. Cloth
/// between two legs then follows both, and is not split between them.
const SMOOTHING: f32 = 0.8;
/// A point whose closest skin faces the other way, as a hand beside a skirt does, looks these multiples of that distance behind it.
const INWARD_STEPS: [f32; 5] = [0.0, 1.0, 2.0, 4.0, 8.0];
/// Barycentric coordinates and bone weights below this are rounding.
const MIN_WEIGHT: f32 = 1e-4;

/// Some of a model's meshes in its rest pose.
pub struct RestSkin<'a> {
    model: &'a Model,
    pose: ModelPose,
    /// By triangle.
    faces: Vec<(&'a SkinnedMesh, [u32; 3])>,
    triangles: TriMesh,
}

#[derive(Clone, Copy)]
struct SkinPoint<'a> {
    position: Vec3,
    /// Not of unit length.
    normal: Vec3,
    mesh: &'a SkinnedMesh,
    /// Positions of the mesh, each with its barycentric coordinate.
    corners: [(usize, f32); 3],
}

/// A point's skinned position is `position` plus its weighted morphs, moved by the blend of its bones.
#[derive(Clone, Default)]
pub struct BoundPoint {
    pub position: Vec3,
    pub normal: Vec3,
    pub influences: Vec<Influence>,
    /// Each with its index among a pose's weights.
    pub morphs: Vec<(u32, Vec3)>,
}

impl<'a> RestSkin<'a> {
    /// `None` if the meshes have no triangles.
    pub fn new(model: &'a Model, meshes: impl Iterator<Item = &'a SkinnedMesh>) -> Option<Self> {
        let (pose, mut faces, mut positions, mut corners) = (model.posed(&model.rest), vec![], vec![], vec![]);
        for mesh in meshes {
            let first = positions.len() as u32;
            positions.extend(mesh.posed_positions(model, &pose));
            corners.extend(mesh.mesh.faces().map(|face| face.map(|corner| first + corner)));
            faces.extend(mesh.mesh.faces().map(|face| (mesh, face)));
        }
        Some(Self { model, pose, faces, triangles: TriMesh::new(positions, corners).ok()? })
    }

    pub fn closest_point(&self, to: Vec3) -> Vec3 {
        self.closest(to).position
    }

    fn closest(&self, to: Vec3) -> SkinPoint<'a> {
        let (projection, (triangle, location)) = self.triangles.project_local_point_and_get_location(to, false);
        let (mesh, face) = self.faces[triangle as usize];
        let weights = location.barycentric_coordinates().filter(|it| Vec3::from(*it).is_finite());
        let weights = Vec3::from(weights.unwrap_or([1.0; 3]).map(|it| if it < MIN_WEIGHT { 0.0 } else { it }));
        let corners = [0, 1, 2].map(|corner| (face[corner] as usize, weights[corner] / weights.element_sum()));
        SkinPoint {
            position: projection.point,
            normal: self.triangles.triangle(triangle).scaled_normal(),
            mesh,
            corners,
        }
    }

    /// For a point of the skin itself, which then moves exactly as the skin would. It is in its mesh's bind space.
    pub fn bind_own(&self, position: Vec3, normal: Vec3) -> BoundPoint {
        let closest = self.closest(position);
        let influences = mean_influences(&[closest]);
        let model_from_mesh = self.pose.blend(&influences);
        let mesh_from_model = inverse(model_from_mesh);
        let position = mesh_from_model.transform_point3(position.as_dvec3());
        let normal = (normal_matrix(mesh_from_model.matrix3) * normal.as_dvec3()).normalize_or_zero().as_vec3();
        self.with_morphs(position, normal, influences, &closest, DAffine3::IDENTITY)
    }

    /// For any other point. It is in the model's space, so its bones must follow [`Self::mesh_from_model`].
    pub fn bind_near(&self, position: Vec3, normal: Vec3) -> BoundPoint {
        let agrees = |skin: &SkinPoint| skin.normal.dot(normal) > 0.0;
        let gap = self.closest_point(position).distance(position);
        let mut inward = INWARD_STEPS.into_iter().map(|steps| self.closest(position - normal * (gap * steps)));
        let closest = inward.find(agrees).unwrap_or_else(|| self.closest(position));
        let reach = SMOOTHING * closest.position.distance(position);
        let around = Vec3::AXES.into_iter().flat_map(|axis| [axis * reach, axis * -reach]);
        let model_from_mesh = self.pose.blend(&mean_influences(&[closest]));
        let samples: Vec<_> =
            around.map(|step| self.closest(position + step)).filter(agrees).chain([closest]).collect();
        self.with_morphs(position.as_dvec3(), normal, mean_influences(&samples), &closest, model_from_mesh)
    }

    /// Undoes a bone's rest pose.
    pub fn mesh_from_model(&self, bone: usize) -> DAffine3 {
        inverse(self.pose.bones[bone])
    }

    /// `position` has the rest pose's morphs in it.
    fn with_morphs(
        &self,
        mut position: DVec3,
        normal: Vec3,
        influences: Vec<Influence>,
        on: &SkinPoint,
        point_from_mesh: DAffine3,
    ) -> BoundPoint {
        let mut morphs = Vec::new();
        for (target, weight) in on.mesh.morph_targets.iter().zip(self.model.nodes[on.mesh.node].weights.clone()) {
            let shift: Vec3 = on.corners.iter().map(|&(corner, share)| target.positions[corner] * share).sum();
            let shift = point_from_mesh.transform_vector3(shift.as_dvec3());
            position -= shift * self.pose.weights[weight];
            morphs.extend((shift != DVec3::ZERO).then(|| (weight as u32, shift.as_vec3())));
        }
        BoundPoint { position: position.as_vec3(), normal, influences, morphs }
    }
}

/// A bone that is scaled to nothing at rest has no inverse.
fn inverse(transform: DAffine3) -> DAffine3 {
    Some(transform.inverse()).filter(DAffine3::is_finite).unwrap_or(DAffine3::IDENTITY)
}

fn mean_influences(points: &[SkinPoint]) -> Vec<Influence> {
    let mut sums = BTreeMap::<u32, f32>::new();
    for point in points {
        for &(corner, share) in &point.corners {
            for influence in point.mesh.influences_of(corner) {
                *sums.entry(influence.bone).or_default() += influence.weight * share;
            }
        }
    }
    sums.retain(|_, weight| *weight >= MIN_WEIGHT);
    let total: f32 = sums.values().sum();
    sums.into_iter().map(|(bone, weight)| Influence { bone, weight: weight / total }).collect()
}
