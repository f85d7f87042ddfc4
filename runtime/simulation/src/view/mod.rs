//! Cameras, and the bounds of what they look at. They lie below the renderer because a replay stores its sender's camera.

mod bounds;
mod camera;
mod viewpoint;

pub use bounds::{Bounds, end_points, has_own_place};
pub use camera::Camera;
