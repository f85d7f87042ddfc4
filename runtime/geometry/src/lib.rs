//! Meshes and what comes with them: import and repair, animated models, tetrahedral meshing, panels of cloth, shapes, terrain, materials and images.

pub mod character;
pub mod image;
pub mod map;
mod material;
pub mod mesh;
pub mod panel;
mod shape;
pub mod terrain;

pub use material::{Alpha, Material};
pub use mesh::{Imported, MeshSource, UpAxis};
pub use shape::{Shape, overlap};
pub use terrain::Terrain;
