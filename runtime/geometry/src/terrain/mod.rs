//! Procedural terrain: the mesh, which is also the collider, and the normal map that a [`Terrain`] describes.
//!
//! The same fields give the same mesh, bit for bit, on every platform. Geometry is cached here rather than in specs,
//! because undo and recordings keep every spec that a slider passes through.

mod craters;
mod grid;
mod heights;
mod noise;
mod spec;
mod surface;

pub use spec::Terrain;

use crate::MeshSource;
use crate::image::Image;
use crate::mesh::Mesh;
use parking_lot::Mutex;
use std::sync::{Arc, LazyLock};

/// The number of cache entries kept that no simulation holds.
const MAX_UNUSED: usize = 4;

type Deferred<T> = LazyLock<T, Box<dyn FnOnce() -> T + Send>>;

pub struct TerrainGeometry {
    /// Its UVs run from 0 to 1 over the square: u along +X, and v along +Z.
    pub mesh: Arc<Mesh>,
    /// Detail too fine for the mesh, in glTF's tangent space. Generated on first use.
    pub normal_map: Deferred<Arc<Image>>,
    pub source: MeshSource,
}

impl TerrainGeometry {
    fn new(terrain: Terrain) -> Self {
        let coarse = heights::coarse(&terrain);
        let source = MeshSource::holding(surface::mesh(&coarse));
        let normal_map = move || Arc::new(surface::normal_map(&coarse, &heights::fine(&terrain)));
        Self { mesh: source.mesh().clone(), normal_map: LazyLock::new(Box::new(normal_map)), source }
    }

    /// The minimum and maximum corners.
    pub fn bounds(&self) -> [glam::Vec3; 2] {
        self.source.bounds()
    }
}

impl Terrain {
    /// Returns the same `Arc` for as long as a simulation holds a terrain of this shape.
    pub fn geometry(&self) -> Arc<TerrainGeometry> {
        static CACHE: Mutex<Vec<(Terrain, Arc<TerrainGeometry>)>> = Mutex::new(Vec::new());
        let shape = Self { fade: 0.0, friction: 0.0, ..self.clone() };
        let find = |cache: &[(Self, Arc<TerrainGeometry>)]| {
            cache.iter().find(|(known, _)| *known == shape).map(|it| it.1.clone())
        };
        if let Some(geometry) = find(&CACHE.lock()) {
            return geometry;
        }
        // Generated outside the lock, so that rendering continues while the simulation builds it.
        let made = Arc::new(TerrainGeometry::new(shape.clone()));
        let mut cache = CACHE.lock();
        find(&cache).unwrap_or_else(|| {
            let mut unused = 0;
            cache.insert(0, (shape.clone(), made.clone()));
            cache.retain(|(_, geometry)| {
                unused += usize::from(!geometry.source.is_shared());
                unused <= MAX_UNUSED || geometry.source.is_shared()
            });
            made
        })
    }
}
