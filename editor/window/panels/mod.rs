//! The panels around the viewport. Each reads what was published and sends commands; none holds the scene.

mod console;
mod details;
mod outliner;
mod readings;
mod toolbar;

pub use console::console;
pub use details::Details;
pub use outliner::Outliner;
pub use toolbar::toolbar;
