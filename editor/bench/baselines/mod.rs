//! Two other solvers, to measure Halyard against. They get the same particles, pins, masses, damping, wind and drag.

mod rapier;
mod search;
mod stage;
mod verlet;

pub use rapier::RAPIER;
pub use search::{Terms, compare};
pub use stage::Stage;
pub use verlet::VERLET;

use super::gauge::{Gauge, Link, Stretch};
use super::results::Setting;
use glam::Vec3;
use halyard_runtime::{Diagnostic, Gpu};
use stage::Feature;

pub const BASELINES: [&Baseline; 2] = [&VERLET, &RAPIER];

/// Drag coefficients across and along a surface, as in `sim/forces.wgsl`.
const NORMAL_DRAG: f32 = 1.0;
const SKIN_FRICTION: f32 = 0.04;

pub struct Baseline {
    pub name: &'static str,
    /// What it can simulate beyond pinned grids of cloth in the wind, among fixed planes and spheres.
    pub features: &'static [Feature],
    /// The counts of passes to try, with the likeliest to be cheapest first.
    pub passes: &'static [u32],
    pub most_substeps: u32,
    /// What a substep costs beside its passes, counted in passes.
    pub substep_cost: u32,
    pub start: fn(&Gpu, &Stage, Setting) -> Box<dyn Solver>,
}

impl Baseline {
    /// What the scene needs that this does not have.
    pub fn lacks(&self, stage: &Stage) -> Vec<&'static str> {
        stage.needs.iter().filter(|need| !self.features.contains(need)).map(|need| need.name()).collect()
    }
}

/// A baseline's run of a scene.
pub trait Solver {
    /// Those that are structural. They are the same at every setting.
    fn links(&self) -> Vec<Link>;
    /// Runs a tick to its end, and returns the milliseconds that it is charged.
    fn tick(&mut self) -> Result<f64, Diagnostic>;
    fn stretch(&self, gauge: &Gauge) -> Result<Stretch, Diagnostic>;
    /// Of every particle, in the world.
    fn places(&self) -> Result<Vec<Vec3>, Diagnostic>;
}
