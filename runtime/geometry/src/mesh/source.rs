//! A scene's reference to a mesh file, with its import options and the loaded mesh.

use super::Mesh;
use glam::Vec3;
use halyard_core::fields::Referent;
use halyard_core::fields::field::SIZE;
use halyard_core::{Diagnostic, choice, names, spec};
use std::fmt;
use std::sync::{Arc, LazyLock, OnceLock};

spec! {
    /// A mesh file and its import options.
    pub struct MeshSource {
        /// An OBJ, glTF or GLB file, relative to the scene's folder.
        path: String = String::new() => required(), names(Referent::File(MeshSource::EXTENSIONS));
        /// Metres per unit of the file.
        #[serde(default = "default_scale")]
        scale: f32 = default_scale() => valid(SIZE), logarithmic(0.001, 100.0);
        /// The axis of the file that points up.
        #[serde(default)]
        up: UpAxis = UpAxis::Y;
        /// The node or object to import. If unset, the whole file.
        #[serde(default)]
        node: Option<String> = None => absent("the whole file");
        /// Levels of subdivision. Each splits every triangle into four.
        #[serde(default)]
        subdivide: u32 = 0 => counts(0..=10), slider(0.0, 4.0);
    }
    unlisted {
        #[serde(skip)]
        loaded: Loaded;
    }
}

fn default_scale() -> f32 {
    1.0
}

choice! {
    #[derive(Copy, Default, Eq, PartialOrd, Ord)]
    pub enum UpAxis {
        #[default]
        Y,
        Z,
    }
}

impl MeshSource {
    pub const EXTENSIONS: &[&str] = &["obj", "gltf", "glb"];

    pub fn new(path: &str) -> Self {
        Self { path: path.to_owned(), ..Self::default() }
    }

    /// For a mesh that comes from no file.
    pub fn holding(mesh: Mesh) -> Self {
        Self { loaded: Loaded(Some(Imported::new(mesh, Vec::new()).into())), ..Self::default() }
    }

    /// Whether it holds a mesh that comes from no file.
    pub fn is_generated(&self) -> bool {
        self.path.is_empty() && self.is_loaded()
    }

    /// Empty until loaded. Every spec that the simulation or the renderer sees is loaded.
    pub fn mesh(&self) -> &Arc<Mesh> {
        &self.imported().mesh
    }

    /// [`Mesh::bounds`], cached.
    pub fn bounds(&self) -> [Vec3; 2] {
        self.imported().bounds
    }

    /// [`Mesh::open_edges`], cached.
    pub fn open_edges(&self) -> usize {
        self.imported().open_edges
    }

    /// [`Mesh::volume`], cached.
    pub fn volume(&self) -> f32 {
        self.imported().volume
    }

    /// [`Mesh::solid_volume`], cached.
    pub fn solid_volume(&self) -> f32 {
        *self.imported().solid_volume.get_or_init(|| self.mesh().solid_volume())
    }

    /// The side of the square that two typical triangles make.
    pub fn spacing(&self) -> f32 {
        self.imported().spacing
    }

    /// Such as `0.25 × 0.79 × 1.55 m`.
    pub fn size_text(&self) -> String {
        let [min, max] = self.bounds();
        let Vec3 { x, y, z } = ((max - min) * 100.0).round() / 100.0;
        format!("{x} × {y} × {z} m")
    }

    /// Whether another source holds the same mesh.
    pub fn is_shared(&self) -> bool {
        self.loaded.0.as_ref().is_some_and(|imported| Arc::strong_count(imported) > 1)
    }

    pub fn is_loaded(&self) -> bool {
        self.loaded.0.is_some()
    }

    pub fn warnings(&self) -> &[Diagnostic] {
        &self.imported().warnings
    }

    /// The import options with a canonical path and no mesh, for use as a cache key.
    pub fn options(&self) -> Self {
        self.at(names::of(&self.path))
    }

    /// An unloaded copy with a different path.
    pub fn at(&self, path: String) -> Self {
        Self { path, loaded: Loaded::default(), ..self.clone() }
    }

    pub fn without_subdivision(&self) -> Self {
        Self { subdivide: 0, ..self.options() }
    }

    pub fn holds(&self, imported: &Arc<Imported>) -> bool {
        self.loaded.0.as_ref().is_some_and(|held| Arc::ptr_eq(held, imported))
    }

    pub fn load(&mut self, imported: Arc<Imported>) {
        self.loaded = Loaded(Some(imported));
    }

    fn imported(&self) -> &Imported {
        static NOTHING: LazyLock<Imported> = LazyLock::new(Imported::default);
        self.loaded.0.as_deref().unwrap_or(&NOTHING)
    }
}

/// A loaded mesh, with its warnings and the measurements that every edit or frame needs.
#[derive(Default)]
pub struct Imported {
    pub mesh: Arc<Mesh>,
    warnings: Vec<Diagnostic>,
    bounds: [Vec3; 2],
    open_edges: usize,
    volume: f32,
    solid_volume: OnceLock<f32>,
    spacing: f32,
}

impl Imported {
    pub fn new(mesh: Mesh, warnings: Vec<Diagnostic>) -> Self {
        Self {
            warnings,
            bounds: mesh.bounds(),
            open_edges: mesh.open_edges(),
            volume: mesh.volume(),
            solid_volume: OnceLock::new(),
            spacing: (2.0 * mesh.area() / mesh.triangles.len().max(1) as f32).sqrt(),
            mesh: mesh.into(),
        }
    }
}

/// Compares by geometry, so that an entity counts as changed when its mesh's shape changes, and not when only the
/// file's bytes or materials do.
#[derive(Clone, Default)]
struct Loaded(Option<Arc<Imported>>);

impl PartialEq for Loaded {
    fn eq(&self, other: &Self) -> bool {
        match (&self.0, &other.0) {
            (Some(one), Some(other)) => Arc::ptr_eq(one, other) || one.mesh.has_shape_of(&other.mesh),
            (one, other) => one.is_none() && other.is_none(),
        }
    }
}

impl fmt::Debug for Loaded {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.as_ref().map(|imported| format!("{} triangles", imported.mesh.triangles.len())).fmt(f)
    }
}
