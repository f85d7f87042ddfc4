//! The implicit solve of one round. [`islands`] partitions the ropes and bodies, and [`round`] builds a
//! [`newton::System`] for each island, which it solves in as many steps as [`step_control`] asks for.

mod bend;
mod body_path;
pub mod body_proxy;
mod constraints;
mod element;
mod islands;
mod joint_constraint;
pub mod newton;
mod point_constraint;
pub mod round;
pub mod slide;
mod step_control;
