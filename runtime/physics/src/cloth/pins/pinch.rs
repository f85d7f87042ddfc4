//! The patch of particles by which a hand holds a cloth or a soft body, and how hard it may pull them.

use crate::cloth::state::ClothState;
use crate::hand::{Hand, Spot};
use crate::solver::records::BodyRecord;
use std::f32::consts::PI;

/// Newtons for each kilogram of the whole body.
const STRENGTH: f32 = 50.0;

impl ClothState {
    /// Tells the GPU of the hand, if it holds this body.
    pub(in crate::cloth) fn pinch(&self, hand: &Hand, body: &mut BodyRecord) -> Option<()> {
        let (Spot::Rest(spot), true) = (hand.spot, hand.entity == self.name) else { return None };
        let sheet = &self.sheet;
        let distances = sheet.positions.iter().map(|position| position.distance_squared(spot));
        let (particle, _) = distances.enumerate().min_by(|a, b| a.1.total_cmp(&b.1))?;
        let share = if self.soft_body.is_some() { 0.2 } else { 0.025 };
        let radius = (share * sheet.bounds[0].distance(sheet.bounds[1])).max(1.1 * sheet.spacing.max_element());
        let patch = sheet.positions.iter().zip(&sheet.areas);
        let patch = patch.filter(|(position, _)| position.distance(sheet.positions[particle]) <= radius);
        let mass = patch.map(|(_, area)| area).sum::<f32>() * self.spec.density;
        // Any more would draw the patch out of a soft body like toffee.
        let bearable = self.soft_body.as_ref().map_or(f32::MAX, |soft| soft.young_modulus * PI * radius * radius);
        body.pinch_kick = (STRENGTH * self.mass()).min(bearable) / mass * body.step;
        (body.pinch_goal, body.pinched, body.pinch_radius) = (hand.goal - self.origin, particle as u32, radius);
        Some(())
    }
}
