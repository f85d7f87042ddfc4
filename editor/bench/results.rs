//! Benchmark results. The field names are the documented `--json` format, and must not change.

use super::meter::{Stretch, StretchRule};
use serde::Serialize;

#[derive(Serialize)]
pub struct Results {
    pub version: &'static str,
    /// `release` or `dev`.
    pub build: &'static str,
    pub adapter: String,
    pub ticks: u64,
    pub warm_up_ticks: u64,
    pub stretch_limit: f32,
    pub benchmarks: Vec<Measurement>,
}

#[derive(Serialize)]
pub struct Measurement {
    pub name: String,
    pub particles: u64,
    pub links: u32,
    pub load_ms: f64,
    pub warm_up_ms: f64,
    pub tick_ms: Times,
    /// The part of a tick that writes the frame's vertices.
    pub vertices_ms: Times,
    pub stretch: Stretch,
    pub stretch_rule: StretchRule,
    pub holds: bool,
    pub substeps: Count,
    /// `None` if the adapter has no timestamp queries, which are also used to count dispatches.
    pub dispatches: Option<Count>,
    pub passes: Vec<PassCost>,
    pub memory: Memory,
    pub hash: String,
    pub baselines: Vec<Comparison>,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Times {
    pub median: f64,
    pub p99: f64,
}

impl Times {
    /// Nearest-rank percentiles. `times` must not be empty.
    pub fn of(times: &[f64]) -> Self {
        let mut sorted = times.to_vec();
        sorted.sort_by(f64::total_cmp);
        let percentile = |percent: usize| sorted[(sorted.len() * percent).div_ceil(100) - 1];
        Self { median: percentile(50), p99: percentile(99) }
    }
}

/// Statistics of a per-tick count.
#[derive(Clone, Copy, Serialize)]
pub struct Count {
    pub mean: f64,
    pub max: u32,
}

impl Count {
    pub fn of(counts: &[u32]) -> Self {
        let sum: f64 = counts.iter().copied().map(f64::from).sum();
        Self { mean: sum / counts.len().max(1) as f64, max: counts.iter().copied().max().unwrap_or(0) }
    }
}

/// Means per tick.
#[derive(Serialize)]
pub struct PassCost {
    pub name: &'static str,
    pub dispatches: f64,
    pub gpu_ms: f64,
}

#[derive(Serialize)]
pub struct Memory {
    pub gpu_bytes: u64,
    pub gpu_bytes_per_particle: Option<f64>,
    pub process_bytes: Option<usize>,
}

/// The result of one baseline on one scene.
#[derive(Debug, Serialize)]
pub struct Comparison {
    pub name: &'static str,
    pub verdict: Verdict,
    /// Features of the scene that the baseline does not support.
    pub lacks: Vec<&'static str>,
    /// The fastest passing attempt, or else the one that came closest.
    pub best: Option<Attempt>,
    pub attempts: Vec<Attempt>,
    pub search_seconds: f64,
    pub allowance_seconds: f64,
    pub ended_by_allowance: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Holds,
    NoneHolds,
    /// The time allowance ended before any setting had passed.
    OutOfTime,
    Unsupported,
}

/// The quality setting of a baseline.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct SolverSetting {
    pub substeps: u32,
    /// Constraint iterations per substep.
    pub passes: u32,
}

/// One run at one setting. Its figures cover the timed ticks, or the warm-up if it got no further.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Attempt {
    #[serde(flatten)]
    pub setting: SolverSetting,
    pub outcome: Outcome,
    pub ticks: u64,
    pub tick_ms: Times,
    pub stretch: Stretch,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Held,
    Breached,
    Unfinished,
}
