//! What was authored: the scene format, its rules, and the edits that change it.

mod camera;
mod changes;
mod checker;
mod cloth;
mod color;
mod commas;
mod connections;
mod copying;
mod doubts;
mod edit;
mod fault;
pub mod fields;
mod format;
mod lighting;
mod loading;
mod material;
mod mesh_source;
mod newcomer;
mod prefab;
mod reader;
mod references;
mod removal;
mod renaming;
mod rules;
mod soft_body;
mod spec;
mod syntax;
mod terrain;
mod wind_zone;
mod writing;

pub use camera::CameraSpec;
pub use cloth::{ClothSpec, PinBox, Pinning};
pub use color::Color;
pub use connections::*;
pub use copying::{Pasted, Ties, fresh_name, parse_excerpt};
pub use edit::Edit;
pub use fault::Step;
pub use format::{parse, point_at, warnings};
pub use lighting::{Light, Sky, Stars, Sun};
pub use loading::{Refusal, load_entity, suits_its_meshes};
pub use material::{Alpha, Material};
pub(crate) use mesh_source::Imported;
pub use mesh_source::{MeshSource, UpAxis};
pub use newcomer::{check_newcomer, parse_entity};
pub use prefab::*;
pub use renaming::Renaming;
pub use soft_body::SoftBodySpec;
pub use spec::*;
pub use terrain::Terrain;
pub use wind_zone::{WindKind, WindZone, ZoneShape};
pub use writing::{Difference, differences, entity_text, scene_text, spliced};

/// Metres from the origin along any axis, for a place that a scene or a script names.
pub(crate) const FARTHEST: f32 = 1e7;
