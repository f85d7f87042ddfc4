//! The implicit solve of one round. [`islands`] partitions the ropes and bodies, and [`round`] builds and solves a
//! [`newton::System`] for each island.

pub mod body_proxy;
mod islands;
mod joint_constraint;
pub mod newton;
mod point_constraint;
pub mod round;
