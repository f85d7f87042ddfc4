//! Every integration test, in one binary, with a module for each topic.

pub mod harness;
mod scripts;
