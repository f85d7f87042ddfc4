//! Divides a model's surface among its nodes, and gives each a collider: a capsule, or its own triangles.

use super::capsules::{Capsule, OrientedBox, Sample};
use super::{Model, SkinnedMesh};
use crate::mesh::surface::{Corner, Surface};
use crate::{MeshSource, Shape};
use glam::{DVec3, Vec3};
use halyard_core::transform::Pose;
use parking_lot::Mutex;
use std::collections::BTreeMap;
use std::sync::Arc;

/// A joint with less of the skin's area, such as a finger's, leaves it to the joint above.
const MIN_AREA_SHARE: f64 = 0.006;
const MAX_SAMPLES: usize = 600;
/// A rigid mesh, such as a shield, gets a box if it is thinner than this share of its width.
const MAX_FLAT_THICKNESS: f64 = 0.6;
/// A triangle is in the mesh of each joint that has this much of a corner, so that neighbours overlap as they bend.
const OVERLAP_WEIGHT: f32 = 0.3;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum ColliderKind {
    Capsules,
    Triangles,
}

pub struct FittedCollider {
    pub node: usize,
    pub shape: Shape,
    pub node_from_shape: Pose,
}

/// By kind, and by the meshes that were left out.
pub(crate) type Cache = Mutex<BTreeMap<(ColliderKind, Vec<usize>), Arc<[FittedCollider]>>>;

/// A triangle at rest in the model's space, and the nodes that move it, each with its weight at each corner.
struct Patch {
    corners: [Vec3; 3],
    weights: BTreeMap<usize, Vec3>,
}

impl Patch {
    fn area(&self) -> f64 {
        let [a, b, c] = self.corners.map(|corner| corner.as_dvec3());
        (b - a).cross(c - a).length() / 2.0
    }

    fn owner_at(&self, barycentric: Vec3) -> Option<usize> {
        let heaviest =
            self.weights.iter().max_by(|one, other| one.1.dot(barycentric).total_cmp(&other.1.dot(barycentric)));
        heaviest.map(|(node, _)| *node)
    }
}

impl Model {
    /// At most one for each node, fitted in the rest pose to all meshes but those `left_out`.
    pub fn colliders(&self, kind: ColliderKind, left_out: &[usize]) -> Arc<[FittedCollider]> {
        let key = (kind, left_out.to_vec());
        self.colliders.lock().entry(key).or_insert_with(|| self.fit_colliders(kind, left_out).into()).clone()
    }

    fn fit_colliders(&self, kind: ColliderKind, left_out: &[usize]) -> Vec<FittedCollider> {
        let rest = self.posed(&self.rest);
        let meshes = || self.meshes.iter().enumerate().filter(|(index, _)| !left_out.contains(index)).map(|(_, it)| it);
        let mut patches: Vec<_> =
            meshes().flat_map(|mesh| self.patches(mesh, &mesh.posed_positions(self, &rest))).collect();
        self.merge_small_joints(&mut patches);
        let fitted = |node: usize, (shape, model_from_shape): (Shape, Pose)| FittedCollider {
            node,
            shape,
            node_from_shape: rest.nodes[node].inv_mul(&model_from_shape),
        };
        if kind == ColliderKind::Triangles {
            let mut owned = BTreeMap::<_, Vec<_>>::new();
            for patch in &patches {
                let owner = patch.owner_at(Vec3::ONE);
                let shares = |(node, weights): &(&usize, &Vec3)| {
                    Some(**node) == owner || weights.max_element() >= OVERLAP_WEIGHT
                };
                patch
                    .weights
                    .iter()
                    .filter(shares)
                    .for_each(|(node, _)| owned.entry(*node).or_default().push(patch.corners));
            }
            return owned
                .into_iter()
                .filter_map(|(node, own)| Some(fitted(node, (mesh_of(&own)?, Pose::IDENTITY))))
                .collect();
        }
        let fit = |(node, samples): (usize, Vec<Sample>)| {
            let bounds = OrientedBox::around(&samples);
            let is_rigid = meshes().any(|mesh| mesh.node == node && !mesh.has_skin);
            if is_rigid && bounds.size.z < MAX_FLAT_THICKNESS * bounds.size.y {
                return fitted(node, bounds.shape());
            }
            let stride = samples.len().div_ceil(MAX_SAMPLES);
            fitted(node, Capsule::fit(&Vec::from_iter(samples.into_iter().step_by(stride)), &bounds).shape())
        };
        samples_by_node(&patches).into_iter().filter(|(_, samples)| samples.len() > 3).map(fit).collect()
    }

    fn patches(&self, mesh: &SkinnedMesh, positions: &[Vec3]) -> Vec<Patch> {
        let patch = |face: [u32; 3]| {
            let mut weights = BTreeMap::<_, Vec3>::new();
            for (corner, &position) in face.iter().enumerate() {
                for influence in mesh.influences_of(position as usize) {
                    weights.entry(self.bones[influence.bone as usize].node).or_default()[corner] += influence.weight;
                }
            }
            Patch { corners: face.map(|position| positions[position as usize]), weights }
        };
        mesh.mesh.faces().map(patch).filter(|patch| patch.area() > 1e-14).collect()
    }

    fn merge_small_joints(&self, patches: &mut [Patch]) {
        let mut areas = vec![0.0; self.nodes.len()];
        patches.iter().for_each(|patch| areas[patch.owner_at(Vec3::ONE).unwrap_or(0)] += patch.area());
        let (least, own) = (MIN_AREA_SHARE * areas.iter().sum::<f64>(), areas.clone());
        let mut heirs: Vec<_> = (0..self.nodes.len()).collect();
        for node in (0..self.nodes.len()).rev() {
            if let Some(above) =
                self.lineage(node).skip(1).find(|&above| own[above] > 0.0).filter(|_| areas[node] < least)
            {
                (heirs[node], areas[above]) = (above, areas[above] + areas[node]);
            }
        }
        (0..heirs.len()).for_each(|node| heirs[node] = heirs[heirs[node]]);
        for patch in patches {
            for (node, weights) in std::mem::take(&mut patch.weights) {
                *patch.weights.entry(heirs[node]).or_default() += weights;
            }
        }
    }
}

/// Points towards the corners and the middles of the sides of each triangle, since a coarse mesh has few of its own.
fn samples_by_node(patches: &[Patch]) -> BTreeMap<usize, Vec<Sample>> {
    let towards = |corner: Vec3| [0.9 * corner + 0.1 / 3.0, 0.45 - 0.35 * corner];
    let places = [Vec3::X, Vec3::Y, Vec3::Z].map(towards);
    let mut samples = BTreeMap::<_, Vec<_>>::new();
    for patch in patches {
        for &place in places.as_flattened().iter().chain([&Vec3::splat(1.0 / 3.0)]) {
            let point: DVec3 = (0..3).map(|corner| (patch.corners[corner] * place[corner]).as_dvec3()).sum();
            patch
                .owner_at(place)
                .into_iter()
                .for_each(|node| samples.entry(node).or_default().push((point, patch.area())));
        }
    }
    samples
}

fn mesh_of(triangles: &[[Vec3; 3]]) -> Option<Shape> {
    let corner = |position: u32| Corner { position, normal: None, uv: None, attributes: None, material: None };
    let faces = (0..triangles.len() as u32).map(|face| [0, 1, 2].map(|step| corner(3 * face + step))).collect();
    let mut surface = Surface { positions: triangles.as_flattened().to_vec(), faces, ..Surface::default() };
    surface.weld();
    surface.remove_degenerate_faces();
    (!surface.faces.is_empty()).then(|| Shape::Mesh(MeshSource::holding(surface.into_mesh())))
}
