//! Finds the material that rests nearest to a point, as weights on the corners of a face or a tetrahedron.

use crate::deformable::body::Deformable;
use crate::deformable::topology::{Adjacency, Topology};
use glam::{Mat3, Vec3};
use parry3d::query::PointQueryWithLocation;
use parry3d::shape::Triangle;
use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// A smaller weight is rounding. Kept, it would let a point that is all but pinned throw its one free particle.
const MIN_WEIGHT: f32 = 0.02;
/// A patch has this fraction of a cloth's particles, within these counts.
const PATCH_FRACTION: f32 = 0.03;
const PATCH_SIZES: [usize; 2] = [8, 64];
/// Of its thickness: how far from a stitch a cloth would be pushed away by the other side.
const CONTACT_REACH: f32 = 1.5;

/// What is wanted of the particles around a point.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Surroundings {
    /// Those that contact would reach, of a stitch.
    Contact,
    /// Those that share the load of a rope.
    Patch,
}

pub struct MaterialPoint {
    /// Particles, with weights that sum to one.
    pub weights: Vec<(u32, f32)>,
    /// From the point that was asked for.
    pub distance: f32,
    /// Other particles, with their rest distances.
    pub surroundings: Vec<(u32, f32)>,
}

/// By a body's serial, the bits of a point, and what was wanted.
type Key = (u64, [u32; 3], Surroundings);

/// The points that the last batch used.
#[derive(Clone, Default)]
pub struct MaterialPoints(BTreeMap<Key, (Arc<Topology>, f32, Arc<MaterialPoint>)>);

/// Finds the points of one batch, and builds a body's tables only if it has a new one.
pub struct Locator<'a> {
    bodies: &'a [Deformable],
    old: MaterialPoints,
    pub found: MaterialPoints,
    tables: BTreeMap<usize, Tables>,
}

struct Tables {
    triangles: Vec<[u32; 3]>,
    adjacency: OnceCell<Adjacency>,
}

impl<'a> Locator<'a> {
    pub fn new(bodies: &'a [Deformable], old: MaterialPoints) -> Self {
        Self { bodies, old, found: MaterialPoints::default(), tables: BTreeMap::new() }
    }

    pub fn locate(&mut self, index: usize, point: Vec3, wanted: Surroundings) -> Arc<MaterialPoint> {
        let body = &self.bodies[index];
        let (topology, reach) = (&body.topology, CONTACT_REACH * body.spec().thickness());
        let key = (body.serial, point.to_array().map(f32::to_bits), wanted);
        let known = self.old.0.get(&key).filter(|known| Arc::ptr_eq(&known.0, topology) && known.1 == reach);
        let found = known.map(|known| known.2.clone()).unwrap_or_else(|| {
            let new = || Tables { triangles: topology.surface_triangles(), adjacency: OnceCell::new() };
            Arc::new(find(topology, self.tables.entry(index).or_insert_with(new), point, wanted, reach))
        });
        self.found.0.insert(key, (topology.clone(), reach, found.clone()));
        found
    }
}

fn find(topology: &Topology, tables: &Tables, point: Vec3, wanted: Surroundings, reach: f32) -> MaterialPoint {
    let mut weights = in_tetrahedron(topology, point).unwrap_or_else(|| on_surface(topology, &tables.triangles, point));
    weights.retain(|(_, weight)| *weight >= MIN_WEIGHT);
    let sum: f32 = weights.iter().map(|(_, weight)| weight).sum();
    weights.iter_mut().for_each(|(_, weight)| *weight /= sum);
    let place: Vec3 = weights.iter().map(|&(particle, weight)| topology.positions[particle as usize] * weight).sum();
    let (count, reach) = match wanted {
        Surroundings::Contact => (usize::MAX, reach),
        Surroundings::Patch => {
            let count = (PATCH_FRACTION * topology.positions.len() as f32) as usize;
            (count.clamp(PATCH_SIZES[0], PATCH_SIZES[1]), f32::MAX)
        }
    };

    // Outward along the edges, so that it stops at a cut. Distances are never negative, so their bits sort as they do.
    let adjacency = tables.adjacency.get_or_init(|| Adjacency::new(topology.positions.len(), &topology.edges));
    let mut seen: BTreeSet<_> = weights.iter().map(|&(particle, _)| particle).collect();
    let mut queue: BTreeSet<_> = seen.iter().map(|&particle| (0, particle)).collect();
    let mut surroundings = Vec::new();
    while let Some((bits, particle)) = queue.pop_first().filter(|_| surroundings.len() < count) {
        if weights.iter().all(|&(corner, _)| corner != particle) {
            surroundings.push((particle, f32::from_bits(bits)));
        }
        for &(other, _) in adjacency.of(particle) {
            let distance = topology.positions[other as usize].distance(place);
            if distance <= reach && seen.insert(other) {
                queue.insert((distance.to_bits(), other));
            }
        }
    }
    MaterialPoint { weights, distance: place.distance(point), surroundings }
}

fn in_tetrahedron(topology: &Topology, point: Vec3) -> Option<Vec<(u32, f32)>> {
    topology.fem_mesh()?.tets.iter().find_map(|tet| {
        let [a, b, c, d] = tet.map(|corner| topology.positions[corner as usize]);
        let is_near = point.cmpge(a.min(b).min(c).min(d)).all() && point.cmple(a.max(b).max(c).max(d)).all();
        let sides = Some(Mat3::from_cols(b - a, c - a, d - a)).filter(|it| is_near && it.determinant() != 0.0)?;
        let others = sides.inverse() * (point - a);
        let weights = [1.0 - others.element_sum(), others.x, others.y, others.z];
        weights.iter().all(|&weight| weight > -1e-4).then(|| tet.iter().copied().zip(weights).collect())
    })
}

fn on_surface(topology: &Topology, triangles: &[[u32; 3]], point: Vec3) -> Vec<(u32, f32)> {
    // The nearest particle bounds the search, and is the answer where no face is nearer.
    let particle = topology.nearest_particle(point).unwrap_or(0);
    let (mut least, mut nearest) = (topology.positions[particle].distance(point), vec![(particle as u32, 1.0)]);
    for corners in triangles {
        let [a, b, c] = corners.map(|corner| topology.positions[corner as usize]);
        if point.clamp(a.min(b).min(c), a.max(b).max(c)).distance_squared(point) >= least * least {
            continue;
        }
        let (projection, location) = Triangle::new(a, b, c).project_local_point_and_get_location(point, false);
        if let Some(weights) = location.barycentric_coordinates().filter(|_| projection.point.distance(point) < least) {
            (least, nearest) = (projection.point.distance(point), corners.iter().copied().zip(weights).collect());
        }
    }
    nearest
}
