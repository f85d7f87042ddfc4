//! Pays a rope out, or takes it in, at its `from` end.

use super::chain::{Chain, MAX_SEGMENTS, MIN_LENGTH};
use super::material::Material;
use crate::rigid::ROUNDS;

#[derive(Clone, Default)]
pub struct Winch {
    goal: Option<f64>,
}

impl Winch {
    /// The length to reach by the end of the coming tick, without plastic stretch.
    pub fn goal(&self) -> Option<f64> {
        self.goal
    }

    pub fn set_rest_length(&mut self, metres: f32, chain: &Chain) {
        let plastic: f64 = chain.segments.iter().map(|segment| segment.plastic).sum();
        self.goal = Some((f64::from(metres) - plastic).max(MIN_LENGTH));
    }

    /// Turns for one round. The first segment grows or shrinks, and is split or merged with the next as needed.
    /// Returns the change in the number of particles, or `None` if the winch is idle.
    pub fn turn(&mut self, round: u32, chain: &mut Chain, material: &Material) -> Option<isize> {
        let goal = self.goal?;
        self.goal = Some(goal).filter(|_| round < ROUNDS);
        let mut start = chain.particles[0].distance - (goal - chain.length()) / f64::from(ROUNDS + 1 - round);
        let count = chain.segments.len();
        let is_joinable = |chain: &Chain| chain.segments.get(1).is_some_and(|segment| !segment.is_gap());
        while chain.particles[1].distance - start < 0.5 * chain.spacing() && is_joinable(chain) {
            let first = chain.segments.remove(0);
            chain.particles.remove(1);
            let joined = &mut chain.segments[0];
            (joined.length, joined.plastic) = (joined.length + first.length, joined.plastic + first.plastic);
            (joined.extra_length, joined.stretch) =
                (joined.extra_length + first.extra_length, joined.stretch + first.stretch);
        }
        start = start.min(chain.particles[1].distance - MIN_LENGTH);
        chain.segments[0].stretch *= (chain.particles[1].distance - start) / chain.segments[0].length;
        chain.particles[0].distance = start;
        chain.update_lengths(material.density);
        while !material.is_spring
            && chain.segments[0].length > 1.6 * chain.spacing()
            && chain.segments.len() < MAX_SEGMENTS
        {
            chain.subdivide(0, 1.0 - chain.spacing() / chain.segments[0].length, material.density);
        }
        Some(chain.segments.len() as isize - count as isize)
    }
}
