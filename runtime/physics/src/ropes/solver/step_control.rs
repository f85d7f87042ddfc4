//! Divides a round into steps that are short enough for a snatch, by local error control (Hairer and Wanner, "Solving
//! ordinary differential equations II", IV.8).
//!
//! Backward Euler loses about π ω dt / 4 of the peak of a blow. Its error in a step is half of what the change in force
//! does to a load's velocity, and holding that to [`TOLERANCE`] keeps the loss to a few per cent.
//!
//! Every round is first tried whole, and is divided only if that shows a snatch.

use crate::rigid::ROUND_SECONDS;

/// In m/s, as the root mean square over an island's mass.
const TOLERANCE: f64 = 1e-3;
/// In m/s. A rope that is stretched more slowly is not being snatched. An end that is moved once a tick changes its
/// speed in jumps, and resolving those would only make the rope ring.
const MIN_SNATCH_SPEED: f64 = 0.1;
/// Bounds on the steps in a round: at most this many over the island's blocks, and within this range.
const MAX_BLOCK_STEPS: f64 = 16384.0;
const MAX_STEPS: [f64; 2] = [16.0, 512.0];
/// Bounds on the factor from one step's length to the next's.
const MIN_FACTOR: f64 = 0.1;
const MAX_FACTOR: f64 = 2.0;
const SAFETY: f64 = 0.8;

pub struct StepControl {
    seconds_left: f64,
    wanted: f64,
    min_dt: f64,
    /// Until the whole round has been tried: the length of the step before it.
    last: Option<f64>,
}

impl StepControl {
    pub fn new(last: f64, blocks: usize) -> Self {
        let min_dt = ROUND_SECONDS / (MAX_BLOCK_STEPS / blocks as f64).clamp(MAX_STEPS[0], MAX_STEPS[1]);
        Self { seconds_left: ROUND_SECONDS, wanted: ROUND_SECONDS, min_dt, last: Some(last) }
    }

    /// The length of the step to try, and the fraction of the round at which it ends. `None` once the round is over.
    pub fn next_step(&self) -> Option<(f64, f64)> {
        let dt = self.seconds_left / (self.seconds_left / self.wanted).ceil();
        (self.seconds_left > 0.0).then(|| (dt, 1.0 - (self.seconds_left - dt) / ROUND_SECONDS))
    }

    /// Whether to keep a step in which the change of the ropes' forces was worth `velocity_change` to their loads.
    /// `stretch_rate` gives how fast the ropes were stretched in it, less what other causes could account for.
    pub fn accepts(&mut self, dt: f64, velocity_change: f64, stretch_rate: impl FnOnce() -> f64) -> bool {
        let (error, last) = (0.5 * velocity_change / TOLERANCE, self.last.take());
        let is_kept = error <= 1.0
            || self.wanted <= self.min_dt
            || (last.is_some() && velocity_change + stretch_rate() < MIN_SNATCH_SPEED);
        let wanted = dt * (SAFETY / error.sqrt()).clamp(MIN_FACTOR, MAX_FACTOR);
        self.wanted = last.map_or(wanted, |last| wanted.min(MAX_FACTOR * last)).max(self.min_dt);
        self.seconds_left -= if is_kept { dt } else { 0.0 };
        is_kept
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn steps(velocity_change: impl Fn(f64) -> f64, stretch_rate: f64) -> Vec<f64> {
        let (mut control, mut kept) = (StepControl::new(ROUND_SECONDS, 20), Vec::new());
        while let Some((dt, progress)) = control.next_step() {
            kept.extend(control.accepts(dt, velocity_change(dt), || stretch_rate).then_some(progress));
        }
        kept
    }

    #[test]
    fn a_round_is_divided_only_for_a_snatch_and_always_ends() {
        assert_eq!(steps(|_| 0.0, 5.0), [1.0]);
        assert_eq!(steps(|_| 0.02, 0.0), [1.0]);
        let snatch = steps(|dt| 2.0 * (700.0 * dt) * (700.0 * dt), 2.0);
        assert!((92..130).contains(&snatch.len()) && snatch.last() == Some(&1.0), "{}", snatch.len());
        assert!((512..520).contains(&steps(|_| 1.0, 2.0).len()));
    }
}
