//! Collision of ropes with colliders and with each other.

pub mod contacts;
mod mesh_contacts;
pub mod obstacle;
pub mod rope_contacts;
mod segment_tree;
