//! A rope as the rail that rings run on.

use super::Ropes;
use glam::Vec3;
use std::ops::Range;

impl Ropes {
    /// The direction of a rope at a fraction of its length, the metres to there, and those to the ends of that piece.
    pub fn rail_at(&self, node: usize, along: f32) -> Option<(Vec3, f32, [f32; 2])> {
        let chain = &self.index_of(node).map(|index| &self.list[index]).filter(|rope| !rope.diverged)?.chain;
        let (index, distance) = (chain.locate_along(along).0, f64::from(along) * chain.reference_length());
        let Range { start: first, end: last } = chain.piece_around(index);
        // Short of the ends, since a break has the same distance on both its sides.
        let ends = [chain.particles[first].distance + 1e-4, chain.particles[last].distance - 1e-4];
        let [behind, ahead] = [-0.25, 0.25].map(|step| {
            let distance = (distance + step * chain.spacing()).max(ends[0]).min(ends[1]);
            chain.interpolate(chain.locate(distance)).position
        });
        Some(((ahead - behind).as_vec3().normalize_or(Vec3::X), distance as f32, ends.map(|end| end as f32)))
    }

    /// The fraction of a rope's length that is so many metres along it.
    pub fn along_at(&self, node: usize, metres: f32) -> Option<f32> {
        Some(metres / self.list[self.index_of(node)?].chain.reference_length() as f32)
    }
}
