//! Soft bodies, which share the solver with cloth: their cells, and their material.

pub mod flesh;
pub mod solid;
