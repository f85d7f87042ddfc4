//! Every integration test, in one binary, with a module for each topic.

mod commands;
pub mod harness;
mod reload;
mod replays;
mod scenes;
mod scripts;
