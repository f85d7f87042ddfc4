//! Breaks, tears and contacts, as a tick reports them.

use glam::Vec3;
use halyard_core::digest::Digest;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// Damage to a cloth, a rope, a spring, a joint or a seam.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Event {
    /// The tick in which it happened.
    pub tick: u64,
    /// What happened.
    pub kind: EventKind,
    /// The name of what it happened to.
    pub entity: String,
    /// The load at that moment, in newtons.
    pub force: f32,
    /// The torque about the pivot, for a joint.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub torque: Option<f32>,
    /// Where, in the world.
    pub position: Vec3,
}

/// The kind of an [`Event`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum EventKind {
    /// Something broke, or was cut.
    Break,
    /// A rope or a spring began to stretch permanently.
    Yield,
    /// A cloth tore, or a seam began to rip.
    Tear,
}

impl EventKind {
    /// As scripts and the JSON report spell it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Break => "break",
            Self::Yield => "yield",
            Self::Tear => "tear",
        }
    }
}

/// Two rigid colliders that began to touch. Only scripts receive these.
#[derive(Clone, Debug, PartialEq)]
pub struct Contact {
    pub tick: u64,
    /// The one that is dynamic, or the first by name if both are.
    pub entity: Arc<str>,
    pub other: Arc<str>,
    pub position: Vec3,
    /// From `other` towards `entity`.
    pub normal: Vec3,
    /// The closing speed along the normal.
    pub speed: f32,
}

/// A tick's events and contacts, for the script hooks that run before the next tick.
#[derive(Clone, Debug, Default)]
pub struct EventQueue {
    pub events: Vec<Event>,
    pub contacts: Vec<Contact>,
}

impl EventQueue {
    /// Sorts by entity name. The sort is stable, so each entity's events stay in the order in which they happened.
    pub(crate) fn sort(&mut self) {
        self.events.sort_by(|first, second| first.entity.cmp(&second.entity));
        self.contacts.sort_by(|first, second| (&first.entity, &first.other).cmp(&(&second.entity, &second.other)));
    }

    pub(crate) fn digest(&self, mut digest: Digest) -> Digest {
        for Event { kind, entity, force, torque, position, .. } in &self.events {
            digest = digest.word(*kind as u64).bytes(entity.as_bytes()).numbers([*force]).vector(*position);
            digest = torque.map_or(digest, |torque| digest.numbers([torque]));
        }
        for Contact { entity, other, position, normal, speed, .. } in &self.contacts {
            digest = digest.bytes(entity.as_bytes()).bytes(other.as_bytes());
            digest = digest.vector(*position).vector(*normal).numbers([*speed]);
        }
        digest
    }
}
