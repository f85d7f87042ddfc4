//! What one tick reports.

use halyard_core::Diagnostic;
use halyard_physics::Event;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// What happened in one tick.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct TickOutcome {
    /// The tick that ran, counted from 0.
    pub tick: u64,
    /// Covers the whole simulated state after it.
    pub hash: u64,
    /// What broke, yielded or tore, in order of entity name.
    pub events: Vec<Event>,
    /// What scripts printed.
    pub prints: Vec<Print>,
    /// What scripts gave to `plot`: the last value of each name, in the order of first use.
    pub plots: Vec<(Arc<str>, f32)>,
    /// Failed assertions, script errors and bodies that diverged. Each is reported once.
    pub problems: Vec<Diagnostic>,
}

/// One call of `print` in a script.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Print {
    /// The tick in which it was made.
    pub tick: u64,
    /// What was printed.
    pub text: String,
}
