//! The `halyard` program, as a library so that its tests and benchmarks can drive the panels.
//! Nothing here is a stable interface: embed `halyard-runtime` instead.

pub mod bench;
pub mod cli;
pub mod sample_meshes;
pub mod selftest;
pub mod undo;
pub mod window;

/// Describes a caught panic.
fn panic_cause(panic: &(dyn std::any::Any + Send)) -> String {
    let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
    format!("Halyard crashed: {}", message.unwrap_or("no reason was given"))
}
