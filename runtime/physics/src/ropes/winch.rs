//! Hauls a rope in, or pays it out, at its `from` end: at the speed of its `winch`, or to a length that a script sets.

use super::chain::{Chain, MIN_LENGTH};
use super::material::Material;
use super::solver::slide::Law;
use crate::rigid::{ROUND_SECONDS, ROUNDS};

/// The share of [`Winch::lately_hauled`] that is left after a tick.
const HAUL_MEMORY: f64 = 0.95;

#[derive(Clone, Default)]
pub struct Winch {
    goal: Option<f64>,
    /// In m/s of hauling: what this round asks for, and what the last step made.
    pub speed: f64,
    pub last_speed: f64,
    /// Metres: those of this tick, and a fading share of earlier ones. Cloth takes a few ticks to answer a haul.
    lately_hauled: f64,
    /// Metres, since it began to haul.
    hauled: f64,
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

    /// Chooses the speed for a round, counted from 1.
    pub fn begin_round(&mut self, round: u32, chain: &Chain, material: &Material) {
        let seconds_left = f64::from(ROUNDS + 1 - round) * ROUND_SECONDS;
        self.speed = self.goal.map_or(material.winch_speed, |goal| (chain.length() - goal) / seconds_left);
        self.lately_hauled *= if round == 1 { HAUL_MEMORY } else { 1.0 };
        if self.speed <= 0.0 {
            (self.lately_hauled, self.hauled) = (0.0, 0.0);
        }
        self.goal = self.goal.filter(|_| round < ROUNDS);
        self.last_speed = if self.is_turning() { self.last_speed } else { 0.0 };
    }

    /// Takes its travel in a step of `dt` seconds.
    pub fn advance(&mut self, travel: f64, dt: f64) {
        self.last_speed = travel / dt;
        (self.lately_hauled, self.hauled) = (self.lately_hauled + travel, self.hauled + travel);
    }

    /// The metres that it gives back if cloth proves too strong for it. What that cloth shrinks by counts as lately hauled.
    pub fn returnable(&self, shrinkage: f64) -> f64 {
        (self.lately_hauled + shrinkage).min(self.hauled).max(0.0)
    }

    /// Takes the metres that it has given back, of those that were [`Self::returnable`].
    pub fn give_back(&mut self, metres: f64, returnable: f64) {
        (self.lately_hauled, self.hauled) = (self.lately_hauled.max(returnable) - metres, self.hauled - metres);
    }

    pub fn is_turning(&self) -> bool {
        self.speed != 0.0
    }

    /// Its law in a step of `dt` seconds, and its last speed. It stops when there is nothing left to haul.
    pub fn slide(&self, chain: &Chain, material: &Material, dt: f64) -> Option<(Law, f64)> {
        let goal = (self.speed * dt).min((chain.segments[0].length - MIN_LENGTH).max(0.0));
        self.is_turning().then_some((Law::Winch { goal, max_force: material.winch_force }, self.last_speed))
    }
}
