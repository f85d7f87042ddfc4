//! Cloth, ropes and soft bodies on wgpu, with rigid bodies and Rhai scripts: the simulation of the Halyard editor, for
//! a game to embed. It opens no window and draws nothing; it leaves vertex buffers on the caller's own device.
//!
//! ```no_run
//! use halyard_runtime::{Gpu, Project};
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let gpu = Gpu::headless()?; // or `Gpu::new(&adapter, &device, &queue)?`
//! let project = Project::open("scene.ron")?;
//! let mut simulation = project.start(&gpu)?;
//! for _ in 0..60 {
//!     for event in simulation.step()?.events {
//!         println!("{:?} of {}", event.kind, event.entity);
//!     }
//! }
//! if let Some(surfaces) = simulation.frame().surfaces {
//!     println!("{} bytes of vertices", surfaces.vertex_buffer().size());
//! }
//! # Ok(())
//! # }
//! ```
//!
//! Units are metres, kilograms, seconds and newtons. Y is up, and a tick is [`TICK_SECONDS`].
//!
//! # Stability
//!
//! What is documented here keeps working in every later release. Whatever is `#[doc(hidden)]` serves the editor, and
//! may change in any. The API is tied to **wgpu 30** and **glam 0.33**, which are re-exported, and which later releases
//! keep by default. [`Vertex`] is `Pod` for bytemuck 1, and readings, events and prints are `Serialize` for serde 1.
//! Hashes agree between GPUs, but not between versions of this crate.

#![warn(missing_docs)]

#[doc(hidden)]
pub mod assets;
#[doc(hidden)]
pub mod diagnostic;
#[doc(hidden)]
pub mod export;
#[doc(hidden)]
pub mod files;
mod gpu;
#[doc(hidden)]
pub mod mesh;
#[doc(hidden)]
pub mod names;
#[doc(hidden)]
pub mod outputs;
mod parallel;
#[doc(hidden)]
pub mod project;
mod redaction;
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

pub use diagnostic::{Diagnostic, Diagnostics, Location, Severity};
pub use gpu::Gpu;
pub use project::Project;
pub use sim::{Event, EventKind, Print, Reading, Simulation, Snapshot, TICK_SECONDS, TickOutcome};
pub use sim::{Frame, Strand, Surface, Surfaces, Vertex};
#[doc(hidden)]
pub use sources::Sources;
pub use {glam, wgpu};
