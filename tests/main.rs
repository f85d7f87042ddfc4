//! Every integration test, in one binary, with a module for each topic.

mod commands;
#[cfg(target_os = "linux")]
mod desktop;
pub mod harness;
mod reload;
mod render;
mod replays;
mod scenes;
mod scripts;
#[cfg(target_os = "linux")]
mod window;
