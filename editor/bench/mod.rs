//! What `halyard bench` measures: a scene's ticks in Halyard, and in two baseline solvers at the same stretch.
//!
//! Every time stands beside a stretch, which one [`gauge`] reads for all three, and never within a timed span.
#![expect(clippy::disallowed_methods, reason = "this measures time, and none of it feeds a replay")]

pub mod baselines;
pub mod catalogue;
mod compute;
pub mod gauge;
pub mod measuring;
pub mod results;
pub mod table;

use halyard_runtime::Diagnostic;
use std::time::Instant;

/// How many ticks a run has, and how many of the first of them go unmeasured. At least one is measured.
#[derive(Clone, Copy)]
pub struct Span {
    pub warm_up: u64,
    pub ticks: u64,
}

/// Whoever waits for the results. It is never called within a timed span.
pub trait Progress {
    /// A run of at most this many ticks begins.
    fn begin(&self, ticks: u64);
    /// Counts a tick as done. An error ends the work.
    fn advance(&self) -> Result<(), Diagnostic>;
    fn remark(&self, line: &str);
}

/// What `work` gives, and the milliseconds that it took.
pub fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = Instant::now();
    (work(), start.elapsed().as_secs_f64() * 1e3)
}
