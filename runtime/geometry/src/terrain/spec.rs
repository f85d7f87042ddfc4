//! The fields of a terrain.

use halyard_core::spec;

spec! {
    #[serde(default)]
    pub struct Terrain {
        /// The side of the square, which is centred on the entity.
        size: f32 = 40.0 => length();
        /// Vertices along each side.
        resolution: u32 = 129 => counts(2..=1025), slider(17.0, 513.0);
        /// The maximum height of hills and depth of valleys.
        height: f32 = 0.6 => unit("m"), valid(0.0..=1e6), slider(0.0, 10.0);
        /// The width of the widest hills.
        wavelength: f32 = 12.0 => length();
        /// The number of craters.
        craters: u32 = 0 => counts(0..=10_000), slider(0.0, 300.0);
        /// The radius of the largest crater. Most are far smaller.
        crater_radius: f32 = 3.0 => length();
        /// The radius of the flat area at the centre, which is at the entity's height.
        clearing: f32 = 1.5 => unit("m"), non_negative(20.0);
        /// The random seed for hills and craters.
        seed: u32 = 0;
        /// The fraction of the radius over which the terrain fades out in a circle. At 0 it is a square.
        fade: f32 = 0.25 => fraction();
        /// The friction coefficient. A contact uses the mean of its two surfaces.
        friction: f32 = 0.7 => non_negative(1.5);
    }
}
