//! Scripts and physics run together: inputs, the step, snapshots, recording, replay and seeking.
//!
//! Only an [`Input`] changes a [`Simulation`], and only between ticks. So a replay needs only the sources, the inputs
//! and a hash for each tick.

mod control;
mod handles;
mod input;
mod outcome;
mod reading;
pub mod replay;
pub mod report;
pub mod session;
mod simulation;
mod speculation;
pub mod view;

pub use control::Control;
pub use handles::*;
pub use input::Input;
pub use outcome::{Print, TickOutcome};
pub use reading::Particle;
pub use simulation::{Simulation, Snapshot};
