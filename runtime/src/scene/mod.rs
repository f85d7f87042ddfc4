//! What was authored: the scene format and the edits that change it.

mod edit;
mod spec;

pub use edit::Edit;
pub use spec::*;
