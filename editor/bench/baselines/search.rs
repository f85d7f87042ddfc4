//! Finds a baseline's cheapest setting that stays within the stretch limit, in a limited time.
//!
//! The search assumes that more substeps never increase stretch. For the first iteration count, substeps grow by 50%
//! until a run passes, and are then bisected to within 10%. Every other iteration count is tried at the most substeps
//! that would still be cheaper, and bisected only if that run passes.

use super::{Baseline, BaselineScene};
use crate::bench::meter::{MAX_STRAIN, Stretch, StretchMeter, StretchRule};
use crate::bench::results::{Attempt, Comparison, Outcome, SolverSetting, Times, Verdict};
use crate::bench::{Progress, RunLength, table};
use halyard_runtime::{Diagnostic, Gpu};
use std::time::Instant;

/// The limit does not apply during warm-up, since the first gust can overstretch a cloth that later settles. A setting
/// is still rejected there if it exceeds `ABORT_STRAIN` for `ABORT_TICKS` in a row, or `DIVERGED_STRAIN` once.
const ABORT_STRAIN: f32 = 5.0 * MAX_STRAIN;
const ABORT_TICKS: u32 = 10;
const DIVERGED_STRAIN: f32 = 10.0;
/// During this first part of the time allowance, runs that are too slow to finish continue, to show which settings
/// fail.
const EXPLORATION_FRACTION: f64 = 0.25;

/// The conditions of Halyard's run, and the time that a baseline gets to match them.
#[derive(Clone, Copy)]
pub struct SearchCriteria {
    pub length: RunLength,
    pub rule: StretchRule,
    pub allowance_seconds: f64,
}

pub fn compare(
    gpu: &Gpu,
    baseline: &Baseline,
    scene: &BaselineScene,
    criteria: SearchCriteria,
    progress: &dyn Progress,
) -> Result<Comparison, Diagnostic> {
    let (lacks, start, attempts) = (baseline.lacks(scene), Instant::now(), Vec::new());
    let mut search = Search { gpu, baseline, scene, criteria, progress, start, meter: None, attempts };
    let ended_by_allowance = match if lacks.is_empty() { search.explore() } else { Ok(()) } {
        Ok(()) => false,
        Err(SearchEnd::OutOfTime) => true,
        Err(SearchEnd::Failed(problem)) => return Err(problem),
    };
    let best = search.best();
    let verdict = match best {
        _ if !lacks.is_empty() => Verdict::Unsupported,
        Some(Attempt { outcome: Outcome::Held, .. }) => Verdict::Holds,
        _ if ended_by_allowance => Verdict::OutOfTime,
        _ => Verdict::NoneHolds,
    };
    Ok(Comparison {
        name: baseline.name,
        verdict,
        lacks,
        best,
        attempts: search.attempts,
        search_seconds: start.elapsed().as_secs_f64(),
        allowance_seconds: criteria.allowance_seconds,
        ended_by_allowance,
    })
}

enum SearchEnd {
    OutOfTime,
    Failed(Diagnostic),
}

struct Search<'a> {
    gpu: &'a Gpu,
    baseline: &'a Baseline,
    scene: &'a BaselineScene,
    criteria: SearchCriteria,
    progress: &'a dyn Progress,
    start: Instant,
    meter: Option<StretchMeter>,
    attempts: Vec<Attempt>,
}

impl Search<'_> {
    fn explore(&mut self) -> Result<(), SearchEnd> {
        let Baseline { passes: counts, max_substeps, substep_cost, .. } = *self.baseline;
        let mut min_cost = u32::MAX;
        for &passes in counts {
            let max = max_substeps.min((min_cost - 1) / (passes + substep_cost));
            let (mut failed, mut substeps) = (0, if passes == counts[0] { 1 } else { max });
            while failed < max && !self.holds(SolverSetting { substeps, passes })? {
                (failed, substeps) = (substeps, (3 * substeps).div_ceil(2).min(max));
            }
            if failed < max {
                min_cost = self.bisect(passes, failed, substeps)? * (passes + substep_cost);
            }
        }
        Ok(())
    }

    /// Returns the smallest substep count that passed.
    fn bisect(&mut self, passes: u32, mut failed: u32, mut passed: u32) -> Result<u32, SearchEnd> {
        while passed - failed > (passed / 10).max(1) {
            let substeps = failed.midpoint(passed);
            *if self.holds(SolverSetting { substeps, passes })? { &mut passed } else { &mut failed } = substeps;
        }
        Ok(passed)
    }

    fn holds(&mut self, setting: SolverSetting) -> Result<bool, SearchEnd> {
        // Always make one attempt, so that there is a result to report.
        if !self.attempts.is_empty() && self.is_out_of_time(0.0) {
            return Err(SearchEnd::OutOfTime);
        }
        let attempt = self.attempt(setting).map_err(SearchEnd::Failed)?;
        let (time, strain) = (table::time(attempt.tick_ms.median), self.criteria.rule.strain(attempt.stretch));
        self.progress.print_note(&format!("  {}: {attempt}: {time}, {}", self.baseline.name, table::percent(strain)));
        self.attempts.push(attempt);
        match attempt.outcome {
            Outcome::Unfinished => Err(SearchEnd::OutOfTime),
            outcome => Ok(outcome == Outcome::Held),
        }
    }

    fn attempt(&mut self, setting: SolverSetting) -> Result<Attempt, Diagnostic> {
        let SearchCriteria { length, rule, .. } = self.criteria;
        self.progress.begin(length.ticks);
        let mut solver = (self.baseline.start)(self.gpu, self.scene, setting);
        let meter = self.meter.take().unwrap_or_else(|| {
            let mut meter = StretchMeter::new(self.gpu);
            meter.set_edges(&solver.edges());
            meter
        });
        let (mut times, mut stretch, mut ticks, mut overstretched_ticks) = (Vec::new(), Stretch::default(), 0, 0);
        let mut min_tick_ms = f64::MAX;
        let outcome = loop {
            if ticks == length.warm_up {
                (times, stretch) = Default::default();
            }
            min_tick_ms = min_tick_ms.min(*times.push_mut(solver.tick()?));
            let now = solver.stretch(&meter)?;
            (stretch, ticks) = (stretch.max(now), ticks + 1);
            self.progress.advance()?;
            overstretched_ticks = if rule.strain(now) > ABORT_STRAIN { overstretched_ticks + 1 } else { 0 };
            let should_abort = overstretched_ticks >= ABORT_TICKS || rule.strain(now) > DIVERGED_STRAIN;
            if should_abort || ticks > length.warm_up && !rule.holds(now) {
                break Outcome::Breached;
            } else if ticks == length.ticks {
                break Outcome::Held;
            } else if self.is_out_of_time(if ticks > 1 { min_tick_ms * (length.ticks - ticks) as f64 } else { 0.0 }) {
                break Outcome::Unfinished;
            }
        };
        self.meter = Some(meter);
        Ok(Attempt { setting, outcome, ticks, tick_ms: Times::of(&times), stretch })
    }

    fn is_out_of_time(&self, needed_ms: f64) -> bool {
        let (spent, allowance) = (self.start.elapsed().as_secs_f64(), self.criteria.allowance_seconds);
        spent > EXPLORATION_FRACTION * allowance && spent + needed_ms / 1e3 > allowance
    }

    /// The fastest passing attempt. If none passed, the one that lasted longest, with ties broken by lowest stretch.
    fn best(&self) -> Option<Attempt> {
        let attempts = || self.attempts.iter().copied();
        let passed = attempts().filter(|attempt| attempt.outcome == Outcome::Held);
        let strain = |attempt: &Attempt| self.criteria.rule.strain(attempt.stretch);
        passed
            .min_by(|a, b| a.tick_ms.median.total_cmp(&b.tick_ms.median))
            .or_else(|| attempts().max_by(|a, b| a.ticks.cmp(&b.ticks).then(strain(b).total_cmp(&strain(a)))))
    }
}
