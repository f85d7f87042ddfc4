//! `halyard selftest`: plays scenes whose right answers follow from physics alone, and the examples whose hashes are
//! pinned. The project's own tests run the same cases.

mod basics;
mod contact;
pub mod crossings;
mod damping;
mod drape;
mod fabric;
pub mod hashes;
mod play;
mod soft_bodies;

use halyard_runtime::diagnostic::closest;
use halyard_runtime::{Diagnostic, Gpu};
use serde::Serialize;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::thread;

/// Each has its own copy of every pipeline.
const MAX_DEVICES: usize = 4;
/// In m/s².
const GRAVITY: f32 = 9.81;

pub struct Case {
    pub name: &'static str,
    run: fn(&mut Trial) -> Result<(), Diagnostic>,
    /// Even its small form would take a software driver too long, so it runs only when named or with `--full`.
    pub is_heavy: bool,
}

const fn case(name: &'static str, run: fn(&mut Trial) -> Result<(), Diagnostic>) -> Case {
    Case { name, run, is_heavy: false }
}

const fn heavy(name: &'static str, run: fn(&mut Trial) -> Result<(), Diagnostic>) -> Case {
    Case { name, run, is_heavy: true }
}

pub static CASES: [Case; 27] = [
    case("weight", basics::weight),
    case("drag", basics::drag),
    case("friction", basics::friction),
    case("ropes", basics::ropes),
    case("stretch", fabric::stretch),
    case("shear", fabric::shear),
    case("bending", fabric::bending),
    heavy("drape", drape::drape),
    case("rest_shape", fabric::rest_shape),
    case("damping", damping::damping),
    case("pins", basics::pins),
    case("block", soft_bodies::block),
    case("beam", soft_bodies::beam),
    case("filling", soft_bodies::filling),
    case("carrying", contact::loads::carrying),
    case("small_bodies", contact::loads::small_bodies),
    heavy("crowds", contact::loads::crowds),
    heavy("crushing", contact::layers::crushing),
    heavy("wringing", contact::layers::wringing),
    heavy("whirling", contact::layers::whirling),
    case("drops", contact::layers::drops),
    case("untangling", contact::overlaps::untangling),
    heavy("solids", contact::overlaps::solids),
    case("pinches", contact::overlaps::pinches),
    case("heap", contact::rest::heap),
    case("momentum", contact::rest::momentum),
    case("hashes", hashes::hashes),
];

#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub enum Value {
    Number(f32),
    Hash(String),
}

#[derive(Clone, Debug, Serialize)]
pub struct Check {
    pub case: &'static str,
    pub what: String,
    pub expected: Value,
    /// Either way, in the same unit.
    pub tolerance: f32,
    pub got: Value,
    pub unit: &'static str,
    pub passed: bool,
}

/// One case as it runs.
struct Trial<'a> {
    case: &'static str,
    gpu: &'a Gpu,
    /// Whether to include what would take a software driver too long.
    is_full: bool,
    checks: Vec<Check>,
}

impl Case {
    pub fn named(name: &str) -> Result<&'static Self, Diagnostic> {
        CASES.iter().find(|case| case.name == name).ok_or_else(|| {
            let names: Vec<_> = CASES.iter().map(|case| case.name).collect();
            let guess = closest(name, names.iter().copied()).map(|guess| format!("did you mean `{guess}`? Otherwise "));
            let remedy = format!("{}name one of {}", guess.unwrap_or_default(), names.join(", "));
            Diagnostic::error(format!("there is no case named \"{name}\""), remedy)
        })
    }

    /// An error means that a scene could not be played to its end.
    pub fn run(&self, gpu: &Gpu, is_full: bool) -> Result<Vec<Check>, Diagnostic> {
        let mut trial = Trial { case: self.name, gpu, is_full, checks: Vec::new() };
        (self.run)(&mut trial)?;
        Ok(trial.checks)
    }
}

/// Runs cases, and reports each in order. A software driver works on about one core for each device, so there each core
/// gets a device.
pub fn run_all(
    cases: &[&Case],
    gpu: &Gpu,
    is_full: bool,
    mut report: impl FnMut(&Case, Result<Vec<Check>, Diagnostic>),
) {
    let cores = if gpu.is_software() { thread::available_parallelism().map_or(1, usize::from) } else { 1 };
    let others = (1..cores.min(cases.len()).min(MAX_DEVICES)).map_while(|_| gpu.another().ok());
    let (next, (sender, receiver)) = (&AtomicUsize::new(0), mpsc::channel());
    thread::scope(|scope| {
        for gpu in others.chain([gpu.clone()]) {
            let sender = sender.clone();
            scope.spawn(move || {
                let claimed = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
                claimed
                    .take_while(|&index| index < cases.len())
                    .try_for_each(|it| sender.send((it, cases[it].run(&gpu, is_full))))
            });
        }
        drop(sender);
        let (mut done, mut reported) = (BTreeMap::new(), 0);
        for (index, result) in receiver {
            done.insert(index, result);
            while let Some(result) = done.remove(&reported) {
                report(cases[reported], result);
                reported += 1;
            }
        }
    });
}

impl Trial<'_> {
    fn within(&mut self, what: impl Into<String>, got: f32, expected: f32, tolerance: f32, unit: &'static str) {
        let passed = (got - expected).abs() <= tolerance;
        let (expected, got) = (Value::Number(expected), Value::Number(got));
        self.checks.push(Check { case: self.case, what: what.into(), expected, tolerance, got, unit, passed });
    }

    /// The tolerance is a fraction of what is expected.
    fn near(&mut self, what: impl Into<String>, got: f32, expected: f32, tolerance: f32, unit: &'static str) {
        self.within(what, got, expected, tolerance * expected.abs(), unit);
    }
}
