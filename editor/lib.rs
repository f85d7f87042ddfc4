//! The `halyard` program, as a library so that its tests and benchmarks can drive the panels.
//! Nothing here is a stable interface: embed `halyard-runtime` instead.

#[doc(hidden)]
pub mod cli;
#[doc(hidden)]
pub mod window;
