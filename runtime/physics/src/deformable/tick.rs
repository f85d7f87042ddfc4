//! The GPU's part of a tick, and synchronising the GPU with changes made between ticks.

use super::Deformables;
use super::batch::{Environment, Run, Targets};
use super::body::{Deformable, Kind};
use super::solver::{BYTES_PER_PARTICLE, Batch, Solver, Submitted, TickResults};
use crate::air::wind::Air;
use crate::capacity::Capacity;
use crate::state::State;
use halyard_core::Diagnostic;
use std::sync::Arc;

/// A tick's GPU work that has been submitted and not yet read back.
pub struct PendingSolve {
    /// `None` if the scene has no cloth or soft body.
    pub submitted: Option<Submitted>,
    targets: Targets,
}

impl State {
    pub fn capacity(&self) -> &Capacity {
        self.world.capacity.as_ref().expect("a simulation sets it as it starts")
    }

    /// Applies teleports, resets, rebuilds, cuts and blasts. Returns the names of bodies that diverged.
    pub fn flush_deformables(&mut self, solver: &mut Solver) -> Result<Vec<Arc<str>>, Diagnostic> {
        let tables_changed = std::mem::take(&mut self.deformables.tables_changed);
        if tables_changed {
            self.arrange(solver);
        }
        let mut diverged = Vec::new();
        if std::mem::take(&mut self.deformables.particles_changed) || tables_changed || self.ropes.has_new_ties() {
            self.deformables.list.iter_mut().for_each(|body| body.attach_to_ropes(&self.hierarchy, &self.ropes));
            diverged = self.run_solver(solver)?;
        }
        if self.deformables.apply_pin_commands(&self.hierarchy, solver)? {
            self.arrange(solver);
            diverged.extend(self.run_solver(solver)?);
        }
        if tables_changed {
            diverged.extend(self.tear_and_cut(solver)?);
        }
        while !self.deformables.blasts.is_empty() {
            diverged.extend(self.run_solver(solver)?);
        }
        diverged.extend(self.settle_garments(solver)?);
        self.deformables.record_velocities(&self.hierarchy, &self.rigid);
        Ok(diverged)
    }

    /// Submits the GPU's part of a tick.
    pub fn submit_deformables(&mut self, solver: &mut Solver) -> Result<PendingSolve, Diagnostic> {
        for body in &mut self.deformables.list {
            body.recenter_origin(&self.hierarchy);
            body.move_dynamic_pins(&self.hierarchy);
        }
        let (batch, targets) = self.batch(solver, Run::Tick);
        Ok(PendingSolve { submitted: solver.submit(batch)?, targets })
    }

    /// Waits for the GPU, moves the coupled bodies, and applies tears. Returns the names of bodies that diverged.
    pub fn finish_deformables(
        &mut self,
        solver: &mut Solver,
        pending: PendingSolve,
    ) -> Result<Vec<Arc<str>>, Diagnostic> {
        let mut results = solver.finish(pending.submitted)?;
        self.report_room(results.is_out_of_room);
        let mut diverged = self.apply_measurements(&mut results, true);
        let drifts: Vec<_> = pending.targets.couplings.into_iter().zip(results.proxies).collect();
        self.deformables.apply_proxy_drifts(&drifts, &mut self.hierarchy, &mut self.rigid, &mut self.ropes);
        let (ties, ticked) = ((&pending.targets.ties[..], &results.ties[..]), !results.is_out_of_room);
        self.deformables.apply_ties(ties, ticked, &mut self.hierarchy, &mut self.rigid, &mut self.ropes);
        self.deformables.report_rips(solver)?;
        diverged.extend(self.tear_and_cut(solver)?);
        Ok(diverged)
    }

    fn max_buffer_bytes(&self) -> u64 {
        self.capacity().particles.saturating_mul(BYTES_PER_PARTICLE)
    }

    fn report_room(&mut self, is_out_of_room: bool) {
        if !std::mem::replace(&mut self.deformables.is_out_of_room, is_out_of_room) && is_out_of_room {
            self.capacity().admits(u64::MAX);
            let (tick, limit) = (self.world.tick, self.max_buffer_bytes() as f64 / 1e6);
            self.deformables.warnings.push(Diagnostic::error(
                format!(
                    "in tick {tick} the contacts of cloths and soft bodies need more than {limit:.1} MB, which is this \
                     GPU's largest buffer, so they stand still"
                ),
                "give them fewer particles or less `thickness`, or opt out with `colliders` and `self_collision: false`",
            ));
        }
    }

    /// Applies cuts, and the tears of a tick just run. Returns the names of bodies that diverged.
    fn tear_and_cut(&mut self, solver: &mut Solver) -> Result<Vec<Arc<str>>, Diagnostic> {
        let (mut changed, mut used, mut has_new_yarns) = (Vec::new(), None, false);
        for index in 0..self.deformables.list.len() {
            if self.deformables.list[index].may_split() {
                let used =
                    used.get_or_insert_with(|| self.deformables.list.iter().map(|body| body.cost()).sum::<u64>());
                let capacity = self.capacity().clone();
                let body = &mut self.deformables.list[index];
                let others = *used - body.cost();
                let particles =
                    body.split(solver.read_body(index)?, self.world.tick, (&capacity, others), &self.hierarchy);
                *used = others + body.cost();
                self.deformables.has_damage_reports = true;
                changed.extend(particles.map(|particles| (index, particles)));
            }
            if let Deformable { kind: Kind::Cloth(cloth), topology, .. } = &mut self.deformables.list[index] {
                cloth.damage.cuts.clear();
                has_new_yarns |= cloth.end_tearing(topology);
            }
        }
        if changed.is_empty() && !has_new_yarns {
            return Ok(Vec::new());
        }
        self.arrange(solver);
        changed.iter().for_each(|(index, particles)| solver.write_body(*index, particles));
        self.run_solver(solver)
    }

    /// Uploads everything to a solver that was running another state.
    pub fn reload_solver(&mut self, solver: &mut Solver) {
        self.arrange(solver);
        solver.load(&mut self.batch(solver, Run::Measure).0);
    }

    fn arrange(&mut self, solver: &mut Solver) {
        solver.arrange(&self.deformables.tables());
    }

    fn batch(&mut self, solver: &Solver, run: Run) -> (Batch, Targets) {
        let has_custom_forces = solver.passes().has_custom_forces();
        self.with_environment(has_custom_forces, |deformables, environment| deformables.batch(environment, run))
    }

    /// The pairs of bodies that share a tie.
    pub(super) fn tie_links(&mut self) -> Vec<[usize; 2]> {
        self.with_environment(false, |deformables, environment| {
            deformables.tie_batch(environment, false).0.links().collect()
        })
    }

    fn with_environment<T>(
        &mut self,
        has_custom_forces: bool,
        act: impl FnOnce(&mut Deformables, &Environment) -> T,
    ) -> T {
        let max_bytes = self.max_buffer_bytes();
        let Self { world, hierarchy, characters, rigid, ropes, deformables, grab, .. } = self;
        let (tick, settings, grab, air) = (world.tick, &world.settings, grab.as_ref(), &Air::of_tick(world, hierarchy));
        act(
            deformables,
            &Environment {
                tick,
                settings,
                air,
                hierarchy,
                characters,
                rigid,
                ropes,
                grab,
                has_custom_forces,
                max_bytes,
            },
        )
    }

    /// Runs a tick that moves nothing else, and tears nothing.
    pub(super) fn run_settling_tick(&mut self, solver: &mut Solver) -> Result<Vec<Arc<str>>, Diagnostic> {
        let submitted = solver.submit(self.batch(solver, Run::Settle).0)?;
        Ok(self.apply_measurements(&mut solver.finish(submitted)?, true))
    }

    /// Runs the passes with no time passing, and waits for them.
    pub(super) fn run_solver(&mut self, solver: &mut Solver) -> Result<Vec<Arc<str>>, Diagnostic> {
        let (batch, targets) = self.batch(solver, Run::Measure);
        let submitted = solver.submit(batch)?;
        let mut results = solver.finish(submitted)?;
        let diverged = self.apply_measurements(&mut results, false);
        let ties = (&targets.ties[..], &results.ties[..]);
        self.deformables.apply_ties(ties, false, &mut self.hierarchy, &mut self.rigid, &mut self.ropes);
        Ok(diverged)
    }

    /// Takes the summaries and the probes from the results. Returns the names of bodies that diverged.
    fn apply_measurements(&mut self, results: &mut TickResults, ticking: bool) -> Vec<Arc<str>> {
        let ticked = ticking && !results.is_out_of_room;
        let diverged =
            self.deformables.list.iter_mut().zip(results.summaries.drain(..)).filter_map(|(body, summary)| {
                body.apply_summary(summary, ticked && !body.rest.is_asleep).then(|| body.name.clone())
            });
        let diverged = diverged.collect();
        self.deformables.locate_probes(&results.probes);
        self.deformables.measure_enclosures();
        diverged
    }
}
