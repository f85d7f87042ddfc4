//! What is running. Only an [`Input`] changes it, between ticks, and `step` is the only way forward.

mod blast;
mod broad_phase;
pub mod capacity;
mod cloth;
mod commands;
mod contacts;
mod deforming;
mod descent;
mod digest;
mod embedding;
mod footprint;
mod foresight;
mod frame;
mod groups;
mod hand;
mod hanging;
mod hierarchy;
mod input;
mod joints;
mod matrix;
mod mechanics;
mod outcome;
mod precision;
mod probe;
mod publishing;
mod rigid;
mod ropes;
mod simulation;
mod solids;
mod solver;
mod state;
mod tuning;
mod wind;
mod windage;
mod world;
mod zones;

pub use cloth::{Figure, PinOrder};
pub use footprint::Footprint;
pub use frame::{Frame, Strand, Surface, Surfaces, Vertex};
pub(crate) use groups::Groups;
pub use hand::Spot;
pub use input::Input;
pub use outcome::{Contact, Event, EventKind, News, Print, TickOutcome};
pub(crate) use precision::widen_pose;
pub use probe::Probe;
pub use simulation::{Simulation, Snapshot};
pub(crate) use solids::shape_of;
pub(crate) use solver::Fetch;
pub use solver::{PassTime, check_shaders, prepare_shaders};
#[doc(hidden)]
pub use wind::{Air, WindField};
pub use world::{LiveEntity, Param, Reading, World};

pub const TICKS_PER_SECOND: u32 = 60;
/// The time that one [`Simulation::step`] covers: a sixtieth of a second.
pub const TICK_SECONDS: f32 = 1.0 / TICKS_PER_SECOND as f32;
