//! Numerical building blocks that several solvers share.

pub mod broad_phase;
pub mod matrix;
pub mod precision;
