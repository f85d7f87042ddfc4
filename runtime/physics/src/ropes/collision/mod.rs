//! Collision of ropes with colliders. Ropes do not collide with each other.

mod buckling;
pub mod contacts;
mod mesh_contacts;
pub mod obstacle;
