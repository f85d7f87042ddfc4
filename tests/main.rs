//! Every integration test, in one binary, with a module for each topic.

mod scripts;
