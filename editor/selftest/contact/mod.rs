//! Everything meets everything, and nothing passes through. Crossings are counted after every tick.

pub mod layers;
pub mod loads;
pub mod overlaps;
pub mod rest;

use super::Trial;
use super::play::Play;
use glam::Vec3;
use halyard_runtime::Diagnostic;

const FLOOR: &str = "collider: (shape: Plane)";

/// A level square of cloth with this centre, turned about the vertical by some degrees.
fn sheet(center: Vec3, turn: f32, size: f32, count: u32, fields: &str) -> String {
    let (sine, cosine) = libm::sincosf(turn.to_radians());
    let Vec3 { x, y, z } = center + Vec3::new(sine, 0.0, cosine) * (size / 2.0);
    let pinning = if fields.contains("pinning") { "" } else { "pinning: None," };
    format!(
        "position: ({x}, {y}, {z}), rotation: (90, {turn}, 0),
         cloth: (columns: {count}, rows: {count}, width: {size}, height: {size}, {pinning} {fields})"
    )
}

impl Trial<'_> {
    /// Plays some ticks, and checks that none ends with a crossing.
    fn never_crosses(&mut self, what: &str, play: &mut Play, ticks: u32) -> Result<(), Diagnostic> {
        let mut most = 0;
        for _ in 0..ticks {
            most = most.max(play.ticks(1)?.crossings()?);
        }
        self.within(format!("most crossings, {what}"), most as f32, 0.0, 0.0, "");
        Ok(())
    }

    fn between(&mut self, what: impl Into<String>, got: f32, [low, high]: [f32; 2], unit: &'static str) {
        self.within(what, got, low.midpoint(high), (high - low) / 2.0, unit);
    }
}
