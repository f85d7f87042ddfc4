//! How a scene names a mesh file, and the mesh that was read from it.

use crate::mesh::Mesh;
use serde::{Deserialize, Serialize};
use std::fmt;
use std::sync::{Arc, LazyLock};

/// A mesh file, with how to read it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MeshSource {
    /// From the scene's folder.
    pub path: String,
    /// Metres for each of the file's units.
    #[serde(default = "default_scale")]
    pub scale: f32,
    #[serde(default)]
    pub up: UpAxis,
    /// The one node or object to take; left out, the whole file.
    #[serde(default)]
    pub node: Option<String>,
    /// How many times each triangle is cut in four.
    #[serde(default)]
    pub subdivide: u32,
    #[serde(skip)]
    loaded: Loaded,
}

fn default_scale() -> f32 {
    1.0
}

/// The axis of the file that points up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum UpAxis {
    #[default]
    Y,
    Z,
}

impl MeshSource {
    pub fn new(path: &str) -> Self {
        let (scale, loaded) = (default_scale(), Loaded::default());
        Self { path: path.to_owned(), scale, up: UpAxis::Y, node: None, subdivide: 0, loaded }
    }

    /// It is empty until it is loaded, which it is in every spec that the simulation or the renderer sees.
    pub fn mesh(&self) -> &Arc<Mesh> {
        static EMPTY: LazyLock<Arc<Mesh>> = LazyLock::new(Arc::default);
        self.loaded.0.as_ref().unwrap_or(&EMPTY)
    }

    pub fn is_loaded(&self) -> bool {
        self.loaded.0.is_some()
    }

    pub fn with_mesh(self, mesh: Arc<Mesh>) -> Self {
        Self { loaded: Loaded(Some(mesh)), ..self }
    }
}

/// Part of a spec's equality, so that a changed file is a changed entity.
#[derive(Clone, Default)]
struct Loaded(Option<Arc<Mesh>>);

impl PartialEq for Loaded {
    fn eq(&self, other: &Self) -> bool {
        matches!((&self.0, &other.0), (Some(one), Some(other)) if Arc::ptr_eq(one, other)) || self.0 == other.0
    }
}

impl fmt::Debug for Loaded {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.as_ref().map(|mesh| format!("{} triangles", mesh.triangles.len())).fmt(f)
    }
}
