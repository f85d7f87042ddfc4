//! Cloth on wgpu, with rigid bodies, Rhai scripts, hot reload, and replays that give the same bits on any GPU.
//!
//! The items listed here are the supported API. Hidden modules serve the editor and may change in any release.

#[doc(hidden)]
pub mod assets;
#[doc(hidden)]
pub mod diagnostic;
#[doc(hidden)]
pub mod files;
mod gpu;
#[doc(hidden)]
pub mod mesh;
mod parallel;
#[doc(hidden)]
pub mod project;
#[doc(hidden)]
pub mod render;
#[doc(hidden)]
pub mod replay;
#[doc(hidden)]
pub mod report;
#[doc(hidden)]
pub mod scene;
#[doc(hidden)]
pub mod script;
#[doc(hidden)]
pub mod session;
#[doc(hidden)]
pub mod shader;
#[doc(hidden)]
pub mod sim;
#[doc(hidden)]
pub mod sources;
#[doc(hidden)]
pub mod terrain;
#[doc(hidden)]
pub mod texture;

pub use diagnostic::{Diagnostic, Location, Severity};
pub use gpu::Gpu;
pub use project::Project;
pub use sim::{Simulation, Snapshot, TickOutcome};
pub use sources::Sources;
