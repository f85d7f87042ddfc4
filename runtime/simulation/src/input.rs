//! Everything that can change a simulation from outside. A recording stores these, so it cannot miss anything.
//!
//! The names of the variants and fields here, and in [`Edit`], [`GrabPoint`] and [`PinCommand`], are part of the replay format.

use glam::Vec3;
use halyard_core::sources::{ScriptSources, ShaderSources};
use halyard_core::{Diagnostic, MAX_COORDINATE};
use halyard_physics::{Command, GrabPoint, Physics, PinCommand};
use halyard_scene::Edit;
use halyard_scene::assets::AssetFiles;
use halyard_script::Scripts;
use serde::{Deserialize, Serialize};

/// A change to a simulation, applied between ticks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Input {
    /// Edits of the document, applied together. An entity whose transform changes jumps.
    Edits(Vec<Edit>),
    /// The same change as [`Edit::Move`], but the entity moves there through the next tick and drags what it holds.
    Drag { entity: String, position: Vec3, rotation: Vec3 },
    /// Replaces all the asset files, together with any edits that name new ones or give up old ones.
    Assets { files: AssetFiles, edits: Vec<Edit> },
    /// Replaces the scripts.
    Scripts(ScriptSources),
    /// Replaces the shader overrides.
    Shaders(ShaderSources),
    /// Frees every pinned particle of a cloth or a soft body.
    ReleasePins { entity: String },
    /// Puts a cloth or a soft body back whole in its rest pose and on its pins, or a dynamic body where it was
    /// authored, or makes a rope, a spring or a joint whole.
    Reset { entity: String },
    /// Breaks a joint or a spring, or a rope in its middle, or cuts a cloth across its middle.
    Cut { entity: String },
    /// Cuts a cloth where it passes through a triangle in the world, such as a mouse stroke sweeps from the eye.
    Slash { entity: String, blade: [Vec3; 3] },
    /// Cuts a rope or a spring at a share of its length.
    Sever { entity: String, along: f32 },
    /// Takes or keeps hold of a dynamic body, a rope, a cloth or a soft body, and hauls that spot towards `goal` until
    /// the next `Grab` or `Release`.
    Grab { entity: String, spot: GrabPoint, goal: Vec3 },
    /// Ends a `Grab`.
    Release,
    /// A key goes down or comes up, for scripts to see. Its name is such as `"J"`, `"Left"` or `"1"`.
    Key { key: String, is_down: bool },
    /// Pins, moves or frees the particle of a cloth or a soft body whose rest position is nearest to `point`.
    Pin { entity: String, point: Vec3, order: PinCommand },
    /// Gives a dynamic body an impulse in N·s, at a world point or else through its centre of mass.
    Impulse { entity: String, impulse: Vec3, point: Option<Vec3> },
}

impl Input {
    /// An action on an entity that is missing, or of another kind, does nothing: a script may just have removed it.
    pub(crate) fn apply(&self, physics: &mut Physics, scripts: &mut Scripts) -> Result<(), Diagnostic> {
        let command = match self {
            Self::Edits(edits) => return physics.edit(edits, None),
            Self::Assets { files, edits } => return physics.edit(edits, Some(files)),
            Self::Drag { entity, position, rotation } => {
                if !(position.is_finite() && rotation.is_finite()) {
                    return Err(Diagnostic::error(format!("\"{entity}\" was dragged to no place"), "drag it again"));
                }
                return physics.drag(entity, *position, *rotation);
            }
            Self::Scripts(sources) => return scripts.reload(sources),
            Self::Shaders(sources) => return physics.set_shaders(sources),
            Self::Grab { entity, spot, goal } => return physics.grab(entity, *spot, *goal),
            Self::Release => {
                physics.release();
                return Ok(());
            }
            Self::Key { key, is_down } => return scripts.set_key(key, *is_down),
            Self::ReleasePins { entity } => Command::ReleasePins { entity: entity.as_str().into() },
            Self::Reset { entity } => Command::Reset { entity: entity.as_str().into() },
            Self::Cut { entity } => Command::Cut { entity: entity.as_str().into(), along: 0.5 },
            Self::Sever { entity, along } => {
                if !(0.0..=1.0).contains(along) {
                    let cause = format!("\"{entity}\" was cut beyond its ends");
                    return Err(Diagnostic::error(cause, "cut it at a share of its length from 0 to 1"));
                }
                Command::Cut { entity: entity.as_str().into(), along: *along }
            }
            Self::Slash { entity, blade } => {
                check_vectors(entity, *blade, f32::MAX)?;
                Command::CutWithTriangle { entity: entity.as_str().into(), blade: *blade }
            }
            Self::Pin { entity, point, order } => {
                let target = match order {
                    PinCommand::Hold { holder, .. }
                        if physics.world().entities.get(holder).is_none_or(|it| it.spec.rope.is_some()) =>
                    {
                        let cause = format!("\"{entity}\" cannot be pinned to \"{holder}\"");
                        return Err(Diagnostic::error(cause, "name an entity that exists and is not a rope"));
                    }
                    PinCommand::Hold { offset, .. } => *offset,
                    PinCommand::MoveTo(position) => Some(*position),
                    PinCommand::Release => None,
                };
                check_vectors(entity, target.into_iter().chain([*point]), MAX_COORDINATE)?;
                Command::Pin { entity: entity.as_str().into(), point: *point, command: order.clone() }
            }
            Self::Impulse { entity, impulse, point } => {
                check_vectors(entity, [*impulse], f32::MAX)?;
                check_vectors(entity, *point, MAX_COORDINATE)?;
                Command::ApplyImpulse { entity: entity.as_str().into(), impulse: *impulse, point: *point }
            }
        };
        physics.execute([command]);
        Ok(())
    }
}

fn check_vectors(entity: &str, vectors: impl IntoIterator<Item = Vec3>, max: f32) -> Result<(), Diagnostic> {
    match vectors.into_iter().find(|vector| !vector.abs().cmple(Vec3::splat(max)).all()) {
        Some(vector) => Err(Diagnostic::error(
            format!("\"{entity}\" was given {vector}, which is out of range"),
            format!("give finite numbers, no larger than {max:e}"),
        )),
        None => Ok(()),
    }
}
