//! What scripts and inputs can ask of the physics between ticks.

use crate::PinCommand;
use glam::Vec3;
use halyard_scene::{End, Entity, Pose, Settings, Side, Wind};
use std::sync::Arc;

/// Every number in it is finite. One that names a missing entity, or one of another kind, does nothing.
#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    SetWind(Wind),
    /// They are valid.
    SetSettings(Arc<Settings>),
    /// New fields for the entity of the same name. They are valid.
    Revise(Arc<Entity>),
    /// For the particle whose rest position is nearest to `spot`.
    Pin {
        entity: Arc<str>,
        spot: Vec3,
        order: PinCommand,
    },
    /// Goes there through the tick, and drags what is pinned to it.
    Move {
        entity: Arc<str>,
        world_from_local: Pose,
    },
    /// Jumps there, and carries what hangs from it alone.
    Teleport {
        entity: Arc<str>,
        world_from_local: Pose,
    },
    ReleasePins {
        entity: Arc<str>,
    },
    Reset {
        entity: Arc<str>,
    },
    Cut {
        entity: Arc<str>,
        along: f32,
    },
    /// Cuts a cloth between two world points.
    CutAlong {
        entity: Arc<str>,
        line: [Vec3; 2],
    },
    /// Cuts a cloth where it passes through a triangle in the world.
    Slash {
        entity: Arc<str>,
        blade: [Vec3; 3],
    },
    Attach {
        entity: Arc<str>,
        side: Side,
        end: End,
    },
    Detach {
        entity: Arc<str>,
        side: Side,
    },
    SetRestLength {
        entity: Arc<str>,
        metres: f32,
    },
    /// An impulse at a world point, or else through the centre of mass.
    Strike {
        entity: Arc<str>,
        impulse: Vec3,
        point: Option<Vec3>,
    },
    SetVelocity {
        entity: Arc<str>,
        velocity: Vec3,
    },
    SetSpin {
        entity: Arc<str>,
        degrees: Vec3,
    },
    Blast {
        center: Vec3,
        radius: f32,
        strength: f32,
    },
    /// The entity is valid, and its name is free.
    Spawn(Arc<Entity>),
    Remove {
        entity: Arc<str>,
    },
}
