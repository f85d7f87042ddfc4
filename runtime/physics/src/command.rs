//! What scripts and inputs can ask of the physics between ticks.

use crate::PinCommand;
use glam::Vec3;
use halyard_scene::{End, Entity, Pose, Settings, Side, Wind};
use std::sync::Arc;

/// Every number in it is finite. One that names a missing entity, or one of another kind, does nothing.
#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    SetWind(Wind),
    /// The settings must be valid.
    SetSettings(Arc<Settings>),
    /// Replaces the fields of the entity with the same name. They must be valid.
    Update(Arc<Entity>),
    /// For the particle whose rest position is nearest to `point`.
    Pin {
        entity: Arc<str>,
        point: Vec3,
        command: PinCommand,
    },
    /// Moves kinematically over the next tick, dragging whatever is pinned to it.
    Move {
        entity: Arc<str>,
        world_from_local: Pose,
    },
    /// The same in its parent's space, in metres and degrees. What is not given stays as it is.
    Place {
        entity: Arc<str>,
        position: Option<Vec3>,
        rotation: Option<Vec3>,
    },
    /// Moves at once, together with whatever hangs only from it.
    Teleport {
        entity: Arc<str>,
        world_from_local: Pose,
    },
    /// Starts the clip that a character's spec names, fading to it over this many seconds.
    Play {
        entity: Arc<Entity>,
        fade_seconds: f32,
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
    CutWithTriangle {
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
    ApplyImpulse {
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
    /// The entity must be valid, and its name unused.
    Spawn(Arc<Entity>),
    Remove {
        entity: Arc<str>,
    },
}
