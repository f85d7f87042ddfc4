//! What holds a body: its pins, the anchors and ropes that they follow, long-range attachments, and the user's grab.

pub mod anchors;
pub mod dynamic_pins;
mod grab;
mod long_range;
pub mod loose_pins;
pub mod pins;
