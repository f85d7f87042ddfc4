//! The panels around the viewport. Each reads what was published and sends commands; none holds the scene.

mod code;
mod conflict;
mod console;
mod inspector;
mod outliner;
mod parameters;
mod plots;
mod readings;
mod replay;
mod statistics;
mod timeline;

pub use code::{Code, Parting};
pub use conflict::document_questions;
pub use console::Console;
pub use inspector::Inspector;
pub use outliner::Outliner;
pub use parameters::Parameters;
pub use plots::plots;
pub use replay::replay_notice;
pub use statistics::statistics;
pub use timeline::TimelinePanel;
