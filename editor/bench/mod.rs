//! `halyard bench`: times a scene in Halyard, and in two baseline solvers tuned to the same stretch limit.
//!
//! Every time is reported with a stretch. One [`meter`] measures it for all three solvers, outside the timed sections.
#![expect(clippy::disallowed_methods, reason = "this measures time, and none of it feeds a replay")]

pub mod baselines;
pub mod catalogue;
mod compute;
pub mod measure;
pub mod meter;
pub mod results;
pub mod table;

use halyard_runtime::Diagnostic;
use std::time::Instant;

/// The length of a run. The first `warm_up` of its `ticks` are not measured, and at least one tick is.
#[derive(Clone, Copy)]
pub struct RunLength {
    pub warm_up: u64,
    pub ticks: u64,
}

/// Receives progress reports. It is never called inside a timed section.
pub trait Progress {
    /// Starts a run of at most `ticks` ticks.
    fn begin(&self, ticks: u64);
    /// Counts one finished tick. An error aborts the benchmark.
    fn advance(&self) -> Result<(), Diagnostic>;
    fn print_note(&self, line: &str);
}

/// Returns the result of `work` and its duration in milliseconds.
pub fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = Instant::now();
    (work(), start.elapsed().as_secs_f64() * 1e3)
}
