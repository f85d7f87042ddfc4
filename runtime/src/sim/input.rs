//! Everything that can change a simulation from outside. A recording stores these, so it cannot miss anything.
//!
//! The names of the variants and fields here, and in [`Edit`] and [`Spot`], are part of the replay format.

use super::Spot;
use crate::assets::AssetFiles;
use crate::scene::Edit;
use crate::sources::{ScriptSources, ShaderSources};
use glam::Vec3;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Input {
    /// Edits of the document, applied together. An entity whose transform changes jumps.
    Edits(Vec<Edit>),
    /// The same change as [`Edit::Move`], but the entity moves there through the next tick and drags what it holds.
    Drag {
        entity: String,
        position: Vec3,
        rotation: Vec3,
    },
    /// Replaces all the asset files, together with any edits that name new ones or give up old ones.
    Assets {
        files: AssetFiles,
        edits: Vec<Edit>,
    },
    Scripts(ScriptSources),
    Shaders(ShaderSources),
    ReleasePins {
        entity: String,
    },
    /// Puts a cloth or a soft body back whole in its rest pose and on its pins, or a dynamic body where it was
    /// authored, or makes a rope, a spring or a joint whole.
    Reset {
        entity: String,
    },
    /// Breaks a joint or a spring, or a rope in its middle, or cuts a cloth across its middle.
    Cut {
        entity: String,
    },
    /// Cuts a cloth where it passes through a triangle in the world, such as a mouse stroke sweeps from the eye.
    Slash {
        entity: String,
        blade: [Vec3; 3],
    },
    /// Cuts a rope or a spring at a share of its length.
    Sever {
        entity: String,
        along: f32,
    },
    /// Takes or keeps hold of a dynamic body, a rope, a cloth or a soft body, and hauls that spot towards `goal` until
    /// the next `Grab` or `Release`.
    Grab {
        entity: String,
        spot: Spot,
        goal: Vec3,
    },
    Release,
    /// A key goes down or comes up, for scripts to see. Its name is such as `"J"`, `"Left"` or `"1"`.
    Key {
        key: String,
        is_down: bool,
    },
}
