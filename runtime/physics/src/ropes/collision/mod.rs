//! Collision of ropes with colliders and with each other.

mod buckling;
pub mod contacts;
mod mesh_contacts;
pub mod obstacle;
pub mod rope_contacts;
