//! What one tick has to tell.

use crate::Diagnostic;
use glam::Vec3;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct TickOutcome {
    /// The tick that ran, counted from 0.
    pub tick: u64,
    /// Covers the whole simulated state after it.
    pub hash: u64,
    pub events: Vec<Event>,
    pub prints: Vec<Print>,
    /// Failed assertions, script errors and bodies that blew up. Each is told once.
    pub problems: Vec<Diagnostic>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Event {
    pub tick: u64,
    pub kind: EventKind,
    pub entity: String,
    pub force: f32,
    pub position: Vec3,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum EventKind {
    Break,
    Yield,
    Tear,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Print {
    pub tick: u64,
    pub text: String,
}
