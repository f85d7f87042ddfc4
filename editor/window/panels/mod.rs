//! The panels around the viewport. Each reads the engine's state and sends commands; none owns the scene.

mod assets;
mod busy_sign;
mod code;
mod console;
mod curves;
mod document_dialogs;
mod inspector;
mod outliner;
mod parameters;
mod plots;
mod readings;
mod replay;
mod statistics;
mod timeline;

pub use assets::Assets;
pub use busy_sign::{busy_sign, paint_sign};
pub use code::{CloseDecision, Code};
pub use console::Console;
pub use curves::Curves;
pub use document_dialogs::document_dialogs;
pub use inspector::Inspector;
pub(super) use inspector::{Number, format_number, title};
pub use outliner::Outliner;
pub use parameters::Parameters;
pub use plots::{PlotsPanel, ghost_toggle};
pub use replay::replay_notice;
pub use statistics::statistics;
pub use timeline::TimelinePanel;
