//! The GPU's share of a tick, and keeping the GPU in line with changes made between ticks.

use super::capacity::Capacity;
use super::cloth::{Coupling, Surroundings};
use super::solver::records::Summary;
use super::solver::{Batch, Solver};
use super::state::State;
use super::wind::Air;
use halyard_core::Diagnostic;
use halyard_gpu::Readback;
use std::sync::Arc;

/// A tick's GPU work that has been submitted and not yet read back.
pub struct PendingSolve {
    /// `None` if the scene has no cloth or soft body.
    pub readback: Option<Readback>,
    couplings: Vec<Coupling>,
}

impl State {
    pub fn capacity(&self) -> &Capacity {
        self.world.capacity.as_ref().expect("a simulation sets it as it starts")
    }

    /// Carries out jumps, resets, rebuilds and blasts. Returns the names of bodies that blew up.
    pub fn catch_up(&mut self, solver: &mut Solver) -> Result<Vec<Arc<str>>, Diagnostic> {
        let rearranged = std::mem::take(&mut self.cloths.rearranged);
        if rearranged {
            self.arrange(solver);
        }
        let mut blown_up = Vec::new();
        if std::mem::take(&mut self.cloths.disturbed) || rearranged {
            self.cloths.list.iter_mut().for_each(|cloth| cloth.hang(&self.hierarchy, &self.ropes));
            blown_up = self.run_solver(solver)?;
        }
        if self.cloths.carry_out_pin_orders(&self.hierarchy, solver)? {
            self.arrange(solver);
            blown_up.extend(self.run_solver(solver)?);
        }
        if rearranged {
            blown_up.extend(self.open_cloths(solver)?);
        }
        while !self.cloths.blasts.is_empty() {
            blown_up.extend(self.run_solver(solver)?);
        }
        self.cloths.note_velocities(&self.hierarchy, &self.rigid);
        Ok(blown_up)
    }

    /// Submits the GPU's share of a tick.
    pub fn submit_deforming(&mut self, solver: &mut Solver) -> Result<PendingSolve, Diagnostic> {
        for cloth in &mut self.cloths.list {
            cloth.recentre(&self.hierarchy);
            cloth.steer_tacks(&self.hierarchy);
        }
        let (batch, couplings) = self.batch(true);
        Ok(PendingSolve { readback: solver.submit(batch)?, couplings })
    }

    /// Waits for it, moves the bodies that cloth pushed, and opens tears. Returns the names of bodies that blew up.
    pub fn finish_deforming(
        &mut self,
        solver: &mut Solver,
        pending: PendingSolve,
    ) -> Result<Vec<Arc<str>>, Diagnostic> {
        let answer = solver.finish(pending.readback)?;
        let mut blown_up = self.absorb(answer.summaries, true);
        let drifts: Vec<_> = pending.couplings.into_iter().zip(answer.proxies).collect();
        self.cloths.push_back(&drifts, &mut self.hierarchy, &mut self.rigid, &mut self.ropes);
        blown_up.extend(self.open_cloths(solver)?);
        Ok(blown_up)
    }

    /// Carries out cuts, and the tears of a tick just run. Returns the names of bodies that blew up.
    fn open_cloths(&mut self, solver: &mut Solver) -> Result<Vec<Arc<str>>, Diagnostic> {
        let (mut opened, mut taken) = (Vec::new(), None);
        for index in 0..self.cloths.list.len() {
            if self.cloths.list[index].may_open() {
                let (taken, may_meet) = taken.get_or_insert_with(|| {
                    let may_meet = self.cloths.list.iter().any(|cloth| cloth.spec.self_collision);
                    (self.cloths.list.iter().map(|cloth| cloth.cost(may_meet)).sum::<u64>(), may_meet)
                });
                let capacity = self.capacity().clone();
                let cloth = &mut self.cloths.list[index];
                let others = *taken - cloth.cost(*may_meet);
                let particles =
                    cloth.open(solver.read_body(index)?, self.world.tick, (&capacity, others), &self.hierarchy);
                *taken = others + cloth.cost(*may_meet);
                self.cloths.has_damage_to_tell = true;
                opened.extend(particles.map(|particles| (index, particles)));
            }
            self.cloths.list[index].damage.cuts.clear();
        }
        if opened.is_empty() {
            return Ok(Vec::new());
        }
        self.arrange(solver);
        opened.iter().for_each(|(index, particles)| solver.write_body(*index, particles));
        self.run_solver(solver)
    }

    /// Readies a solver that was running something else.
    pub fn reload(&mut self, solver: &mut Solver) {
        self.arrange(solver);
        solver.load(&mut self.batch(false).0);
    }

    fn arrange(&mut self, solver: &mut Solver) {
        solver.arrange(&self.cloths.topologies());
    }

    fn batch(&mut self, ticking: bool) -> (Batch, Vec<Coupling>) {
        let Self { world, hierarchy, rigid, ropes, cloths, hand, .. } = self;
        let (hand, air) = (hand.as_ref(), &Air::of_tick(world, hierarchy));
        cloths.batch(&Surroundings { settings: &world.settings, air, hierarchy, rigid, ropes, hand }, ticking)
    }

    /// Runs the passes with no time passing, and waits for them.
    fn run_solver(&mut self, solver: &mut Solver) -> Result<Vec<Arc<str>>, Diagnostic> {
        let readback = solver.submit(self.batch(false).0)?;
        Ok(self.absorb(solver.finish(readback)?.summaries, false))
    }

    fn absorb(&mut self, summaries: Vec<Summary>, ticking: bool) -> Vec<Arc<str>> {
        let cloths = self.cloths.list.iter_mut().zip(summaries);
        cloths.filter_map(|(cloth, summary)| cloth.absorb(summary, ticking).then(|| cloth.name.clone())).collect()
    }
}
