//! Gives a rope its shape outside the solver: when it is new, and after one of its ends has jumped.

mod catenary;
mod detour;
mod draping;
pub mod following;
mod routing;
