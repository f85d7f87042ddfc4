//! The air: ambient wind, wind zones, and drag on rigid bodies. Ropes and cloth sample the same [`wind::Air`].

pub mod drag;
pub mod projected_area;
pub mod wind;
mod zones;
