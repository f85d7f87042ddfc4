//! The CPU's part of collision: the broad phase, and the tables that the passes in `sim/collision/` read.

pub mod leaves;
pub mod mesh_colliders;
pub mod pairs;
mod shape_bvh;
pub mod shapes;
