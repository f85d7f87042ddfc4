//! A few particles of a cloth or a soft body, joined in triangles, that are enough to show its shape.
//!
//! Particles gather at the nearest node of a coarse lattice over the rest pose. Only those that the surface joins
//! gather together, so a tear stays open.

use glam::Vec3;
use halyard_core::UnionFind;
use halyard_physics::Figure;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

#[derive(Debug)]
pub struct Cage {
    figure: Figure,
    /// In rising order.
    pub particles: Vec<u32>,
    /// Into `particles`.
    pub triangles: Arc<[[u32; 3]]>,
}

impl Cage {
    pub fn new(figure: Figure, cells: usize) -> Self {
        let (rests, faces) = (figure.rest_positions(), figure.triangles());
        let corners = |face: &[u32; 3]| face.map(|corner| rests[corner as usize]);
        let area: f32 = faces.iter().map(corners).map(|[a, b, c]| (b - a).cross(c - a).length() / 2.0).sum();
        let least = rests.iter().copied().fold(Vec3::INFINITY, Vec3::min);
        let size = (rests.iter().copied().fold(Vec3::NEG_INFINITY, Vec3::max) - least).max(Vec3::splat(1e-6));
        let counts = (size / (area / cells as f32).sqrt()).round().clamp(Vec3::ONE, Vec3::splat(cells as f32));
        let place = |particle: u32| (rests[particle as usize] - least) / size * counts;
        let miss = |particle: u32| place(particle).distance_squared(place(particle).round());

        let mut groups = UnionFind::new(rests.len());
        for [from, to] in faces.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]) {
            if place(from).round() == place(to).round() {
                groups.union(from as usize, to as usize);
            }
        }
        let mut leaders = vec![None; rests.len()];
        for &particle in faces.as_flattened() {
            let leader = leaders[groups.find(particle as usize)].get_or_insert(particle);
            if miss(particle) < miss(*leader) {
                *leader = particle;
            }
        }
        let led = faces.iter().map(|face| face.map(|corner| leaders[groups.find(corner as usize)].unwrap_or(corner)));
        let coarse: BTreeSet<_> = led.filter(|[a, b, c]| a != b && b != c && c != a).collect();
        let used: BTreeSet<_> = coarse.iter().flatten().copied().collect();
        let numbers: BTreeMap<_, _> = used.iter().copied().zip(0..).collect();
        let triangles = coarse.iter().map(|face| face.map(|corner| numbers[&corner])).collect();
        Self { figure, particles: used.into_iter().collect(), triangles }
    }

    pub fn fits(&self, figure: &Figure) -> bool {
        std::ptr::eq(self.figure.rest_positions(), figure.rest_positions())
    }
}
