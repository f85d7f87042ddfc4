//! Rigid bodies, joints and ropes on the CPU, and cloth and soft bodies on the GPU.
//!
//! [`Physics`] is the way in. Between ticks it takes edits and [`Command`]s, and publishes a [`World`] to read.

mod blast;
mod broad_phase;
pub mod capacity;
mod command;
mod contacts;
mod deformable;
mod descent;
mod engine;
mod events;
mod executing;
mod footprint;
mod frame;
mod hand;
mod hanging;
mod hierarchy;
mod joints;
mod loading;
mod matrix;
mod mechanics;
mod precision;
mod probe;
mod publishing;
mod rigid;
mod ropes;
mod solids;
mod state;
mod tuning;
mod wind;
mod windage;
mod world;
mod zones;

pub use command::Command;
pub use deformable::solver::{ParticleReadback, PassTime, prepare_shaders};
pub use deformable::{PinCommand, TopologyView};
pub use engine::{Physics, PhysicsSnapshot, PhysicsTick, ScriptView};
pub use events::{Contact, Event, EventKind, News};
pub use footprint::Footprint;
pub use frame::{Frame, Strand, Surface, Surfaces, Vertex};
pub use hand::Spot;
pub use precision::widen_pose;
pub use probe::Probe;
pub use solids::shape_of;
pub use wind::{Air, WindField};
pub use world::{LiveEntity, Param, Reading, World};

pub const TICKS_PER_SECOND: u32 = 60;
/// The time that one tick covers: a sixtieth of a second.
pub const TICK_SECONDS: f32 = 1.0 / TICKS_PER_SECOND as f32;
