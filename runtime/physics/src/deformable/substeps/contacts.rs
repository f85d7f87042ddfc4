//! A feedback controller for the substeps that a body's contacts need.
//!
//! Nothing crosses at any count. But a contact that is too fast or too heavily loaded for one substep's impulse is
//! *pressed*: truncation holds its particles back, and their motion is no longer true. Both causes fade as the count
//! rises, so a body that touches anything keeps its travel in a substep below its spacing, and takes more while more than a
//! few contacts are pressed.

/// The share of the touching particles that may be pressed.
const TOLERATED_SHARE: f32 = 0.15;
/// This many are tolerated however few touch.
const TOLERATED_PARTICLES: f32 = 2.0;
/// Of its spacing, for its fastest particle.
const MAX_TRAVEL: f32 = 0.7;
pub const MAX_COUNT: f32 = 40.0;
/// The factors by which the count falls in a tick in which few are pressed, and in one in which none touches.
const DECAY: f32 = 0.98;
const FREE_DECAY: f32 = 0.9;

#[derive(Clone, Copy, Default)]
pub struct ContactSubsteps(f32);

impl ContactSubsteps {
    pub fn count(self) -> u32 {
        self.0.ceil() as u32
    }

    /// Takes the particles that touched and were pressed at the end of a tick of `last_substeps`, and the spacings
    /// that the fastest would travel in a tick.
    pub fn adapt(&mut self, touching: u32, pressed: u32, last_substeps: u32, travel: f32) {
        let error = pressed as f32 / (TOLERATED_SHARE * touching as f32 + TOLERATED_PARTICLES);
        if error > 1.0 {
            self.0 = (last_substeps as f32 * error.sqrt().min(2.0)).min(MAX_COUNT);
        } else if error < 0.4 {
            self.0 *= if touching == 0 { FREE_DECAY } else { DECAY };
        }
        if touching > 0 {
            self.0 = self.0.max((travel / MAX_TRAVEL).min(MAX_COUNT));
        }
    }
}
