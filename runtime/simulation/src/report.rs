//! The summary of a run, in the shape of the `--json` report.

use crate::{Print, Simulation, TickOutcome};
use halyard_core::Diagnostic;
use halyard_physics::{Event, LiveEntity, Reading};
use halyard_scene::smallest_degrees;
use serde::{Serialize, Serializer};
use std::collections::BTreeMap;
use std::sync::Arc;

/// Numbers stay `f32` all the way to the text, which keeps `0.1` from becoming `0.10000000149`.
#[derive(Debug, Default, Serialize)]
pub struct Report {
    pub ticks: u64,
    pub hash: String,
    pub adapter: String,
    pub entities: BTreeMap<Arc<str>, Readings>,
    pub events: Vec<Event>,
    pub prints: Vec<Print>,
    /// The last value of each plot.
    pub plots: BTreeMap<Arc<str>, f32>,
    /// The final value of each parameter that scripts read.
    pub params: BTreeMap<Arc<str>, f32>,
    pub problems: Vec<Problem>,
}

/// An entity's position, rotation and readings, in display order.
#[derive(Debug)]
pub struct Readings(pub Vec<(&'static str, Reading)>);

#[derive(Debug, Serialize)]
pub struct Problem {
    tick: u64,
    severity: &'static str,
    file: Option<String>,
    line: Option<usize>,
    cause: String,
}

impl Report {
    pub fn add_outcome(&mut self, outcome: TickOutcome) {
        self.events.extend(outcome.events);
        self.prints.extend(outcome.prints);
        self.plots.extend(outcome.plots);
        outcome.problems.into_iter().for_each(|problem| self.add_problem(outcome.tick, problem));
    }

    pub fn add_problem(&mut self, tick: u64, problem: Diagnostic) {
        let severity = if problem.is_error() { "error" } else { "warning" };
        let line = problem.location.map(|at| at.line);
        self.problems.push(Problem { tick, severity, file: problem.file, line, cause: problem.cause });
    }

    /// Adds the state that the run ended in.
    pub fn with_final_state(self, simulation: &Simulation, adapter: String) -> Self {
        let world = simulation.world();
        let entities = world.entities.iter().map(|(name, entity)| (name.clone(), Readings::of(entity))).collect();
        let params = world.params.iter().map(|param| (param.name.clone(), param.value)).collect();
        Self { params, ticks: world.tick, hash: format!("{:016x}", simulation.hash()), adapter, entities, ..self }
    }
}

impl Readings {
    fn of(entity: &LiveEntity) -> Self {
        let pose = entity.world_from_local;
        let transform = [("position", pose.translation), ("rotation", smallest_degrees(pose.rotation))];
        let transform = transform.map(|(name, vector)| (name, Reading::Vector(vector)));
        Self(transform.iter().chain(&entity.readings).copied().collect())
    }
}

impl Serialize for Readings {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().copied())
    }
}
