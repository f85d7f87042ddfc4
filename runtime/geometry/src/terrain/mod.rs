//! The ground that a [`Terrain`] describes: a mesh, which is also its collider, and a normal map.
//!
//! The same fields give the same mesh, bit for bit, on every platform. Grounds are kept here and not in specs, since
//! undo and recordings hold every spec that a slider has passed through.

mod craters;
mod grid;
mod noise;
mod relief;
mod spec;
mod surface;

use crate::MeshSource;
use crate::image::Image;
use crate::mesh::Mesh;
use parking_lot::Mutex;
pub use spec::Terrain;
use std::sync::{Arc, LazyLock};

/// How many grounds are kept that no simulation holds.
const MOST_IDLE: usize = 4;

type Deferred<T> = LazyLock<T, Box<dyn FnOnce() -> T + Send>>;

pub struct Ground {
    /// Its UVs run from 0 to 1 over the square: u along +X, and v along +Z.
    pub mesh: Arc<Mesh>,
    /// What is too fine for the mesh, in tangent space as in glTF. It is made when it is first read.
    pub normal_map: Deferred<Arc<Image>>,
    pub source: MeshSource,
}

impl Ground {
    fn new(terrain: Terrain) -> Self {
        let heights = relief::coarse(&terrain);
        let source = MeshSource::holding(surface::mesh(&heights));
        let normal_map = move || Arc::new(surface::normal_map(&heights, &relief::fine(&terrain)));
        Self { mesh: source.mesh().clone(), normal_map: LazyLock::new(Box::new(normal_map)), source }
    }

    /// The least and the greatest corner.
    pub fn bounds(&self) -> [glam::Vec3; 2] {
        self.source.bounds()
    }
}

impl Terrain {
    /// The same `Arc` for as long as a simulation holds a terrain of this shape.
    pub fn ground(&self) -> Arc<Ground> {
        static KEPT: Mutex<Vec<(Terrain, Arc<Ground>)>> = Mutex::new(Vec::new());
        let shape = Self { fade: 0.0, friction: 0.0, ..self.clone() };
        let find = |kept: &[(Self, Arc<Ground>)]| kept.iter().find(|(known, _)| *known == shape).map(|it| it.1.clone());
        if let Some(ground) = find(&KEPT.lock()) {
            return ground;
        }
        // Made outside the lock, so that the window draws on while the simulation builds.
        let made = Arc::new(Ground::new(shape.clone()));
        let mut kept = KEPT.lock();
        find(&kept).unwrap_or_else(|| {
            let mut idle = 0;
            kept.insert(0, (shape.clone(), made.clone()));
            kept.retain(|(_, ground)| {
                idle += usize::from(!ground.source.is_shared());
                idle <= MOST_IDLE || ground.source.is_shared()
            });
            made
        })
    }
}
