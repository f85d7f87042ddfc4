//! Simple impact craters: a bowl, a raised rim, and a blanket of what was thrown out.
//!
//! As on the Moon, the count of craters above a size falls with the square of that size.

use super::grid::Grid;
use super::noise::random_share;
use crate::Terrain;

/// Where the blanket ends, in radii.
const BLANKET: f32 = 2.2;
/// Of a fresh crater, in radii: from the plain down to its floor, and up to its rim.
const DEPTH: f32 = 0.32;
const RIM: f32 = 0.11;
/// The most that each of three lobes bends the outline, in radii.
const WOBBLE: f32 = 0.05;
/// Pits for each crater, and the most in all.
const PITS: u32 = 30;
const MOST_PITS: u32 = 12_000;
/// How often a crater is thrown again for landing in the clearing.
const THROWS: u64 = 8;

pub struct Crater {
    x: f32,
    z: f32,
    pub radius: f32,
    /// From 0 to 1. An old crater is shallow and round-shouldered.
    age: f32,
    lobes: [f32; 3],
}

/// From the largest down.
pub fn craters(terrain: &Terrain) -> impl Iterator<Item = Crater> {
    (0..terrain.craters).map(|rank| Crater::new(terrain, rank, largest(terrain) / (rank as f32 + 1.0).sqrt(), true))
}

/// Craters of less than `limit` in radius, which carry on the series and lie in the clearing too.
pub fn pits(terrain: &Terrain, limit: f32) -> impl Iterator<Item = Crater> {
    let count = terrain.craters as f32;
    let first = limit.min(largest(terrain) / count.sqrt());
    (1..=(terrain.craters * PITS).min(MOST_PITS)).map(move |rank| {
        Crater::new(terrain, terrain.craters + rank, first / (1.0 + rank as f32 / count).sqrt(), false)
    })
}

fn largest(terrain: &Terrain) -> f32 {
    terrain.crater_radius.min(terrain.size / 2.0)
}

impl Crater {
    fn new(terrain: &Terrain, rank: u32, radius: f32, spares_clearing: bool) -> Self {
        let chance = |index| random_share(u64::from(terrain.seed) << 32 | 1 << 31 | u64::from(rank), index);
        let span = terrain.size - 2.0 * radius;
        let throw = |throw: u64| ((chance(4 + 2 * throw) - 0.5) * span, (chance(5 + 2 * throw) - 0.5) * span);
        let kept_off = if spares_clearing { terrain.clearing + 1.3 * radius } else { 0.0 };
        let landed = (0..THROWS).map(throw).find(|(x, z)| (x * x + z * z).sqrt() >= kept_off);
        let (x, z) = landed.unwrap_or_else(|| throw(THROWS));
        // The largest is fresh, so that there is always one to look at.
        let age = if rank == 0 { 0.0 } else { chance(0) };
        Self { x, z, radius, age, lobes: [1, 2, 3].map(|index| (2.0 * chance(index) - 1.0) * WOBBLE) }
    }

    pub fn dig(&self, grid: &mut Grid) {
        let reach = BLANKET * self.radius / (1.0 - 2.5 * WOBBLE);
        let (scale, shoulder) = (self.radius * (1.0 - 0.7 * self.age), 0.06 + 0.2 * self.age);
        for row in grid.around(self.z, reach) {
            let z = grid.place(row) - self.z;
            for column in grid.around(self.x, reach) {
                let x = grid.place(column) - self.x;
                let span = (x * x + z * z).sqrt();
                if span >= reach {
                    continue;
                }
                let (cos, sin) = if span > 0.0 { (x / span, z / span) } else { (0.0, 0.0) };
                let [a, b, c] = self.lobes;
                let outline =
                    1.0 + a * (cos * cos - sin * sin) + b * 2.0 * cos * sin + c * cos * (4.0 * cos * cos - 3.0);
                grid.heights[row * grid.points + column] += scale * profile(span / self.radius * outline, shoulder);
            }
        }
    }
}

/// The height at a distance from the middle, both in radii: the lower of bowl and blanket, rounded where they cross.
fn profile(distance: f32, shoulder: f32) -> f32 {
    if distance >= BLANKET {
        return 0.0;
    }
    let bowl = (DEPTH + RIM) * distance * distance - DEPTH;
    let left = (BLANKET - distance) / (BLANKET - 1.0);
    let blanket = RIM * left * left * left;
    let overlap = (shoulder - (bowl - blanket).abs()).max(0.0);
    bowl.min(blanket) - overlap * overlap / (4.0 * shoulder)
}
