//! Tears and cuts: what severs edges, and the sheet that is left.

pub mod blade;
pub mod crumbs;
pub mod damage;
pub mod splitting;
pub mod tearing;
pub mod trim;
