//! A low-resolution proxy mesh of a cloth or a soft body, made by vertex clustering.
//!
//! Particles cluster at the nearest node of a coarse lattice over the rest pose. Only particles connected by the
//! surface share a cluster, so a tear stays open.

use glam::Vec3;
use halyard_core::UnionFind;
use halyard_physics::TopologyView;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

#[derive(Debug)]
pub struct ProxyMesh {
    figure: TopologyView,
    /// One particle for each cluster, in ascending order.
    pub particles: Vec<u32>,
    /// Indices into `particles`.
    pub triangles: Arc<[[u32; 3]]>,
}

impl ProxyMesh {
    pub fn new(figure: TopologyView, cells: usize) -> Self {
        let (rest_positions, faces) = (figure.rest_positions(), figure.triangles());
        let corners = |face: &[u32; 3]| face.map(|corner| rest_positions[corner as usize]);
        let area: f32 = faces.iter().map(corners).map(|[a, b, c]| (b - a).cross(c - a).length() / 2.0).sum();
        let min = rest_positions.iter().copied().fold(Vec3::INFINITY, Vec3::min);
        let size = (rest_positions.iter().copied().fold(Vec3::NEG_INFINITY, Vec3::max) - min).max(Vec3::splat(1e-6));
        let counts = (size / (area / cells as f32).sqrt()).round().clamp(Vec3::ONE, Vec3::splat(cells as f32));
        let lattice_position = |particle: u32| (rest_positions[particle as usize] - min) / size * counts;
        let node_distance =
            |particle: u32| lattice_position(particle).distance_squared(lattice_position(particle).round());

        let mut groups = UnionFind::new(rest_positions.len());
        for [from, to] in faces.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]) {
            if lattice_position(from).round() == lattice_position(to).round() {
                groups.union(from as usize, to as usize);
            }
        }
        let mut representatives = vec![None; rest_positions.len()];
        for &particle in faces.as_flattened() {
            let representative = representatives[groups.find(particle as usize)].get_or_insert(particle);
            if node_distance(particle) < node_distance(*representative) {
                *representative = particle;
            }
        }
        let collapsed =
            faces.iter().map(|face| face.map(|corner| representatives[groups.find(corner as usize)].unwrap_or(corner)));
        let coarse: BTreeSet<_> = collapsed.filter(|[a, b, c]| a != b && b != c && c != a).collect();
        let used: BTreeSet<_> = coarse.iter().flatten().copied().collect();
        let indices: BTreeMap<_, _> = used.iter().copied().zip(0..).collect();
        let triangles = coarse.iter().map(|face| face.map(|corner| indices[&corner])).collect();
        Self { figure, particles: used.into_iter().collect(), triangles }
    }

    pub fn matches(&self, figure: &TopologyView) -> bool {
        std::ptr::eq(self.figure.rest_positions(), figure.rest_positions())
    }
}
