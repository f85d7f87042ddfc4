//! `halyard selftest`: plays scenes whose right answers follow from physics alone, and the examples whose hashes are
//! pinned. The project's own tests run the same cases.

mod basics;
mod damping;
mod drape;
mod fabric;
pub mod hashes;
mod play;
mod soft_bodies;

use halyard_runtime::diagnostic::closest;
use halyard_runtime::{Diagnostic, Gpu};
use serde::Serialize;

/// In m/s².
const GRAVITY: f32 = 9.81;

pub struct Case {
    pub name: &'static str,
    run: fn(&mut Trial) -> Result<(), Diagnostic>,
}

pub static CASES: [Case; 15] = [
    Case { name: "weight", run: basics::weight },
    Case { name: "drag", run: basics::drag },
    Case { name: "friction", run: basics::friction },
    Case { name: "ropes", run: basics::ropes },
    Case { name: "stretch", run: fabric::stretch },
    Case { name: "shear", run: fabric::shear },
    Case { name: "bending", run: fabric::bending },
    Case { name: "drape", run: drape::drape },
    Case { name: "rest_shape", run: fabric::rest_shape },
    Case { name: "damping", run: damping::damping },
    Case { name: "pins", run: basics::pins },
    Case { name: "block", run: soft_bodies::block },
    Case { name: "beam", run: soft_bodies::beam },
    Case { name: "filling", run: soft_bodies::filling },
    Case { name: "hashes", run: hashes::hashes },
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
