//! Simple impact craters: a bowl, a raised rim and an ejecta blanket.
//!
//! As on the Moon, the number of craters above a size falls with the square of that size.

use super::grid::HeightGrid;
use crate::Terrain;
use halyard_core::noise::random_unit;

/// Where the ejecta blanket ends, in crater radii.
const EJECTA_RADIUS: f32 = 2.2;
/// The floor depth and rim height of a fresh crater, in radii.
const DEPTH: f32 = 0.32;
const RIM: f32 = 0.11;
/// The maximum distortion of the outline by each of three harmonics, in radii.
const LOBE_AMPLITUDE: f32 = 0.05;
/// Pits are craters too small for the mesh, which appear only in the normal map.
const PITS_PER_CRATER: u32 = 30;
const MAX_PITS: u32 = 12_000;
/// Attempts to place a crater outside the clearing.
const PLACEMENT_ATTEMPTS: u64 = 8;

pub struct Crater {
    x: f32,
    z: f32,
    pub radius: f32,
    /// From 0 to 1. An old crater is shallower, with a rounder rim.
    age: f32,
    lobes: [f32; 3],
}

/// From the largest down.
pub fn craters(terrain: &Terrain) -> impl Iterator<Item = Crater> {
    (0..terrain.craters).map(|rank| Crater::new(terrain, rank, largest(terrain) / (rank as f32 + 1.0).sqrt(), true))
}

/// Craters with a radius below `limit`. They continue the size distribution, and may lie in the clearing.
pub fn pits(terrain: &Terrain, limit: f32) -> impl Iterator<Item = Crater> {
    let count = terrain.craters as f32;
    let first = limit.min(largest(terrain) / count.sqrt());
    (1..=(terrain.craters * PITS_PER_CRATER).min(MAX_PITS)).map(move |rank| {
        Crater::new(terrain, terrain.craters + rank, first / (1.0 + rank as f32 / count).sqrt(), false)
    })
}

fn largest(terrain: &Terrain) -> f32 {
    terrain.crater_radius.min(terrain.size / 2.0)
}

impl Crater {
    fn new(terrain: &Terrain, rank: u32, radius: f32, avoids_clearing: bool) -> Self {
        let random = |index| random_unit(u64::from(terrain.seed) << 32 | 1 << 31 | u64::from(rank), index);
        let span = terrain.size - 2.0 * radius;
        let candidate =
            |candidate: u64| ((random(4 + 2 * candidate) - 0.5) * span, (random(5 + 2 * candidate) - 0.5) * span);
        let min_distance = if avoids_clearing { terrain.clearing + 1.3 * radius } else { 0.0 };
        let placed = (0..PLACEMENT_ATTEMPTS).map(candidate).find(|(x, z)| (x * x + z * z).sqrt() >= min_distance);
        let (x, z) = placed.unwrap_or_else(|| candidate(PLACEMENT_ATTEMPTS));
        // The largest is always fresh, so that at least one crater is distinct.
        let age = if rank == 0 { 0.0 } else { random(0) };
        Self { x, z, radius, age, lobes: [1, 2, 3].map(|index| (2.0 * random(index) - 1.0) * LOBE_AMPLITUDE) }
    }

    pub fn apply(&self, grid: &mut HeightGrid) {
        let reach = EJECTA_RADIUS * self.radius / (1.0 - 2.5 * LOBE_AMPLITUDE);
        let (scale, smoothing) = (self.radius * (1.0 - 0.7 * self.age), 0.06 + 0.2 * self.age);
        for row in grid.range_around(self.z, reach) {
            let z = grid.coordinate(row) - self.z;
            for column in grid.range_around(self.x, reach) {
                let x = grid.coordinate(column) - self.x;
                let span = (x * x + z * z).sqrt();
                if span >= reach {
                    continue;
                }
                let (cos, sin) = if span > 0.0 { (x / span, z / span) } else { (0.0, 0.0) };
                let [a, b, c] = self.lobes;
                let outline =
                    1.0 + a * (cos * cos - sin * sin) + b * 2.0 * cos * sin + c * cos * (4.0 * cos * cos - 3.0);
                grid.heights[row * grid.points + column] += scale * profile(span / self.radius * outline, smoothing);
            }
        }
    }
}

/// The height at a distance from the centre, both in radii: the smooth minimum of the bowl and the ejecta.
fn profile(distance: f32, smoothing: f32) -> f32 {
    if distance >= EJECTA_RADIUS {
        return 0.0;
    }
    let bowl = (DEPTH + RIM) * distance * distance - DEPTH;
    let left = (EJECTA_RADIUS - distance) / (EJECTA_RADIUS - 1.0);
    let ejecta = RIM * left * left * left;
    let overlap = (smoothing - (bowl - ejecta).abs()).max(0.0);
    bowl.min(ejecta) - overlap * overlap / (4.0 * smoothing)
}
