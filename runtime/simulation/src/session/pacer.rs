//! The pacing of ticks against a wall clock, which decides only when a tick runs, never what it does.

use halyard_physics::TICKS_PER_SECOND;
use std::time::Duration;

/// Turns time that has passed into ticks that are due. Time that cannot be made up is dropped, so play slows down.
#[derive(Clone, Debug, Default)]
pub struct Pacer {
    /// Time not yet simulated, in nanoseconds times the tick rate, so that a tick is a whole number.
    accumulator: u128,
    /// Time passed and time dropped since the speed was last worked out, in the same unit.
    passed: u128,
    dropped: u128,
    /// The share of the last second that was dropped.
    shortfall: f32,
}

const TICK: u128 = Duration::from_secs(1).as_nanos();
const RATE: u128 = TICKS_PER_SECOND as u128;
/// A longer burst would show as a jump, and would put off the inputs that are waiting.
const MAX_TICKS_AT_ONCE: u128 = 6;

impl Pacer {
    /// How many ticks to run now, given the time since the last call.
    pub fn due(&mut self, elapsed: Duration) -> u32 {
        let elapsed = elapsed.as_nanos() * RATE;
        self.accumulator += elapsed;
        let ticks = self.accumulator / TICK;
        self.accumulator %= TICK;
        self.passed += elapsed;
        self.dropped += ticks.saturating_sub(MAX_TICKS_AT_ONCE) * TICK;
        if self.passed >= RATE * TICK {
            self.shortfall = (self.dropped as f64 / self.passed as f64) as f32;
            (self.passed, self.dropped) = (0, 0);
        }
        ticks.min(MAX_TICKS_AT_ONCE) as u32
    }

    /// From the last call of [`Pacer::due`] until another tick is due.
    pub fn until_next(&self) -> Duration {
        Duration::from_nanos((TICK - self.accumulator).div_ceil(RATE) as u64)
    }

    /// The share of real time that was simulated over the last second, if it fell short by enough to be seen.
    pub fn slowed_to(&self) -> Option<f32> {
        (self.shortfall > 0.05).then_some(1.0 - self.shortfall)
    }
}
