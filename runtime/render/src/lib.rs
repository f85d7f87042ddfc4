//! Draws a [`Frame`](halyard_physics::Frame). Nothing here changes a simulation.
//!
//! The GPU works in eye space: the world's axes, with the camera at the origin. Large coordinates cancel on the CPU,
//! so a scene far from the world's origin is as steady as one beside it.

mod attributes;
mod between;
mod cascades;
mod curves;
mod draws;
mod film;
mod frustum;
mod gathering;
mod instance;
mod lamps;
mod layer_pipelines;
mod layers;
mod layouts;
mod light_pipelines;
mod lighting;
mod lights;
mod looks;
mod meshes;
mod mips;
mod panorama;
mod pick;
mod pipelines;
mod renderer;
mod shapes;
mod still;
mod surface_pipelines;
mod targets;
mod textures;
mod tubes;
mod view;

pub use between::Blender;
pub use halyard_simulation::view::{Bounds, Camera, end_points, has_own_place};
pub use layers::{Layers, SOFT_STRAIN, ramp};
pub use looks::repeats;
pub use meshes::vertices_of;
pub use mips::linear;
pub use mips::{Meaning, Mips};
pub use pick::{Hit, Pick};
pub use renderer::{Renderer, Shot};
pub use shapes::sized;
pub use targets::Quality;
pub use tubes::{STEADY_SIDES, Tubes};
