//! Prefabs: scene files instanced in other scenes.
//!
//! A scene stores only the instance, which is the entity with the `prefab` field. Its parts are rebuilt from the
//! prefab's file on every load, and are named "instance/part".

mod characters;
mod edits;
mod expansion;
mod library;
mod overrides;

pub use characters::{collider_names, meshes_under};
