//! Every integration test, in one binary, with a module for each topic.

mod commands;
pub mod harness;
mod replays;
mod scripts;
