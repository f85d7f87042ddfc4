//! Cameras and bounding boxes. They are in this crate, below the renderer, because a replay stores a camera.

mod bounds;
mod camera;
mod characters;
mod scene_camera;

pub use bounds::{Bounds, end_points, has_own_position};
pub use camera::Camera;
pub use characters::{CharacterMesh, PosedCharacter};
