//! The files that a map reads. Each gives a fraction from 0 to 1 at any point of a surface.
//!
//! They feed the simulation, so the same bytes give the same fractions, bit for bit, on every platform.

mod grey_image;
mod paint;
mod paint_file;

pub use grey_image::GreyImage;
pub use paint::Paint;
