//! Finds a baseline's cheapest setting that holds the stretch, within an allowance of time.
//!
//! More substeps are taken never to stretch more. With the first count of passes, they rise by half until a run holds,
//! and are then bisected to within a tenth. Each other count of passes is tried at the most substeps that would be
//! cheaper still, and bisected only if that holds.

use super::{Baseline, Stage};
use crate::bench::gauge::{Gauge, LIMIT, Rule, Stretch};
use crate::bench::results::{Attempt, Comparison, Outcome, Setting, Times, Verdict};
use crate::bench::{Progress, Span, table};
use halyard_runtime::{Diagnostic, Gpu};
use std::time::Instant;

/// The warm-up is not judged, since the wind's first blow can snap a cloth that later holds. But a setting is given up
/// there if it stays past this strain for so many ticks, or once passes that of a cloth that has flown apart.
const HOPELESS_STRAIN: f32 = 5.0 * LIMIT;
const HOPELESS_TICKS: u32 = 10;
const RUINED_STRAIN: f32 = 10.0;
/// The share of the allowance in which runs that are too slow to finish go on, to show what does not hold.
const SCOUTING_SHARE: f64 = 0.25;

/// What Halyard's run was held to, and the time that a baseline has to match it.
#[derive(Clone, Copy)]
pub struct Terms {
    pub span: Span,
    pub rule: Rule,
    pub allowance_seconds: f64,
}

pub fn compare(
    gpu: &Gpu,
    baseline: &Baseline,
    stage: &Stage,
    terms: Terms,
    progress: &dyn Progress,
) -> Result<Comparison, Diagnostic> {
    let (lacks, start, attempts) = (baseline.lacks(stage), Instant::now(), Vec::new());
    let mut search = Search { gpu, baseline, stage, terms, progress, start, gauge: None, attempts };
    let ended_by_allowance = match if lacks.is_empty() { search.explore() } else { Ok(()) } {
        Ok(()) => false,
        Err(End::OutOfTime) => true,
        Err(End::Failed(problem)) => return Err(problem),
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
        allowance_seconds: terms.allowance_seconds,
        ended_by_allowance,
    })
}

enum End {
    OutOfTime,
    Failed(Diagnostic),
}

struct Search<'a> {
    gpu: &'a Gpu,
    baseline: &'a Baseline,
    stage: &'a Stage,
    terms: Terms,
    progress: &'a dyn Progress,
    start: Instant,
    gauge: Option<Gauge>,
    attempts: Vec<Attempt>,
}

impl Search<'_> {
    fn explore(&mut self) -> Result<(), End> {
        let Baseline { passes: counts, most_substeps, substep_cost, .. } = *self.baseline;
        let mut least_cost = u32::MAX;
        for &passes in counts {
            let most = most_substeps.min((least_cost - 1) / (passes + substep_cost));
            let (mut breached, mut substeps) = (0, if passes == counts[0] { 1 } else { most });
            while breached < most && !self.holds(Setting { substeps, passes })? {
                (breached, substeps) = (substeps, (3 * substeps).div_ceil(2).min(most));
            }
            if breached < most {
                least_cost = self.bisect(passes, breached, substeps)? * (passes + substep_cost);
            }
        }
        Ok(())
    }

    /// Returns the fewest substeps that were seen to hold.
    fn bisect(&mut self, passes: u32, mut breached: u32, mut held: u32) -> Result<u32, End> {
        while held - breached > (held / 10).max(1) {
            let substeps = breached.midpoint(held);
            *if self.holds(Setting { substeps, passes })? { &mut held } else { &mut breached } = substeps;
        }
        Ok(held)
    }

    fn holds(&mut self, setting: Setting) -> Result<bool, End> {
        // Something is always tried, so that there is a figure to give.
        if !self.attempts.is_empty() && self.is_out_of_time(0.0) {
            return Err(End::OutOfTime);
        }
        let attempt = self.attempt(setting).map_err(End::Failed)?;
        let (time, strain) = (table::time(attempt.tick_ms.median), self.terms.rule.strain(attempt.stretch));
        self.progress.remark(&format!("  {}: {attempt}: {time}, {}", self.baseline.name, table::percent(strain)));
        self.attempts.push(attempt);
        match attempt.outcome {
            Outcome::Unfinished => Err(End::OutOfTime),
            outcome => Ok(outcome == Outcome::Held),
        }
    }

    fn attempt(&mut self, setting: Setting) -> Result<Attempt, Diagnostic> {
        let Terms { span, rule, .. } = self.terms;
        self.progress.begin(span.ticks);
        let mut solver = (self.baseline.start)(self.gpu, self.stage, setting);
        let gauge = self.gauge.take().unwrap_or_else(|| {
            let mut gauge = Gauge::new(self.gpu);
            gauge.fit(&solver.links());
            gauge
        });
        let (mut times, mut stretch, mut ticks, mut hopeless_ticks) = (Vec::new(), Stretch::default(), 0, 0);
        let mut quickest = f64::MAX;
        let outcome = loop {
            if ticks == span.warm_up {
                (times, stretch) = Default::default();
            }
            quickest = quickest.min(*times.push_mut(solver.tick()?));
            let now = solver.stretch(&gauge)?;
            (stretch, ticks) = (stretch.max(now), ticks + 1);
            self.progress.advance()?;
            hopeless_ticks = if rule.strain(now) > HOPELESS_STRAIN { hopeless_ticks + 1 } else { 0 };
            let is_hopeless = hopeless_ticks >= HOPELESS_TICKS || rule.strain(now) > RUINED_STRAIN;
            if is_hopeless || ticks > span.warm_up && !rule.holds(now) {
                break Outcome::Breached;
            } else if ticks == span.ticks {
                break Outcome::Held;
            } else if self.is_out_of_time(if ticks > 1 { quickest * (span.ticks - ticks) as f64 } else { 0.0 }) {
                break Outcome::Unfinished;
            }
        };
        self.gauge = Some(gauge);
        Ok(Attempt { setting, outcome, ticks, tick_ms: Times::of(&times), stretch })
    }

    fn is_out_of_time(&self, needed_ms: f64) -> bool {
        let (spent, allowance) = (self.start.elapsed().as_secs_f64(), self.terms.allowance_seconds);
        spent > SCOUTING_SHARE * allowance && spent + needed_ms / 1e3 > allowance
    }

    /// Of those that did not hold, it is the one that lasted longest, and then the one that stretched least.
    fn best(&self) -> Option<Attempt> {
        let attempts = || self.attempts.iter().copied();
        let held = attempts().filter(|attempt| attempt.outcome == Outcome::Held);
        let strain = |attempt: &Attempt| self.terms.rule.strain(attempt.stretch);
        held.min_by(|a, b| a.tick_ms.median.total_cmp(&b.tick_ms.median))
            .or_else(|| attempts().max_by(|a, b| a.ticks.cmp(&b.ticks).then(strain(b).total_cmp(&strain(a)))))
    }
}
