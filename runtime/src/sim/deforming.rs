//! The GPU's share of a tick, and keeping the GPU in line with changes made between ticks.

use super::cloth::{self, ClothState, Surroundings};
use super::solver::{Batch, Solver};
use super::state::State;
use crate::Diagnostic;
use std::sync::Arc;

impl State {
    /// Carries out jumps, resets and rebuilds. Returns the names of bodies that blew up.
    pub fn catch_up(&mut self, solver: &mut Solver) -> Result<Vec<Arc<str>>, Diagnostic> {
        let rearranged = std::mem::take(&mut self.cloths.rearranged);
        if rearranged {
            self.arrange(solver);
        }
        if std::mem::take(&mut self.cloths.disturbed) || rearranged {
            self.run_solver(solver, false)
        } else {
            Ok(Vec::new())
        }
    }

    /// Returns the names of bodies that blew up.
    pub fn run_deforming(&mut self, solver: &mut Solver) -> Result<Vec<Arc<str>>, Diagnostic> {
        self.cloths.list.iter_mut().for_each(ClothState::recentre);
        self.run_solver(solver, true)
    }

    /// Readies a solver that was running something else.
    pub fn reload(&self, solver: &mut Solver) {
        self.arrange(solver);
        solver.load(&mut self.batch(false));
    }

    fn arrange(&self, solver: &mut Solver) {
        solver.arrange(&self.cloths.list.iter().map(ClothState::topology).collect::<Vec<_>>());
    }

    fn batch(&self, ticking: bool) -> Batch {
        let Self { world, wind_field, hierarchy, rigid, .. } = self;
        let around = Surroundings { settings: &world.settings, wind: &world.wind, wind_field, hierarchy, rigid };
        cloth::batch(&self.cloths.list, &around, ticking)
    }

    fn run_solver(&mut self, solver: &mut Solver, ticking: bool) -> Result<Vec<Arc<str>>, Diagnostic> {
        let summaries = solver.run(self.batch(ticking))?;
        let cloths = self.cloths.list.iter_mut().zip(summaries);
        Ok(cloths.filter_map(|(cloth, summary)| cloth.absorb(summary, ticking).then(|| cloth.name.clone())).collect())
    }
}
