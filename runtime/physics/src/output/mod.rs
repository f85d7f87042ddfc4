//! What the layers above read between ticks: the world, frames to draw, and events.

pub mod events;
pub mod frame;
pub mod picking;
pub mod world;
