//! What holds a body: its pins, what they follow, their tethers, and the hand.

pub mod moorings;
pub mod pinch;
pub mod pinning;
pub mod tacks;
pub mod tethers;
