//! How many substeps a cloth takes. It depends on the scene and on exact readings, never on the machine.
//!
//! What a substep leaves unsolved shows as strain, and falls with the square of the count. So the count rises at once
//! when strain nears the limit, and sinks slowly while fewer would do.

use super::sheet::Grid;
use crate::scene::ClothSpec;

const MOST: u32 = 160;

#[derive(Clone, Copy)]
pub struct Substeps {
    pub least: u32,
    most: u32,
    wanted: f32,
}

impl Substeps {
    pub fn of(spec: &ClothSpec) -> Self {
        let iterations = spec.solver_iterations.unwrap_or(1);
        let by_spacing = (2.4 / Grid::of(spec).spacing().min_element().sqrt()).ceil() as u32;
        let least = spec.substeps.unwrap_or(by_spacing.clamp(6, 48)) * iterations;
        let most = if spec.substeps.is_some() { least } else { MOST.max(least) };
        Self { least, most, wanted: least as f32 }
    }

    pub fn count(&self) -> u32 {
        self.wanted.ceil() as u32
    }

    pub fn continue_from(self, old: &Self) -> Self {
        Self { wanted: old.wanted.clamp(self.least as f32, self.most as f32), ..self }
    }

    /// `unsolved` is the strain beyond the fabric's own give, as a share of what the limit leaves for it.
    pub fn adapt(&mut self, unsolved: f32) {
        let needed = self.count() as f32 * (unsolved.max(0.0) / 0.5).sqrt();
        if needed > self.count() as f32 {
            self.wanted = needed.min(2.0 * self.wanted);
        } else if needed < 0.75 * self.wanted {
            self.wanted *= 0.99;
        }
        self.wanted = self.wanted.clamp(self.least as f32, self.most as f32);
    }
}
