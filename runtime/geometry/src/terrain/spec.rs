//! The fields of a terrain.

use halyard_core::spec;

spec! {
    #[serde(default)]
    pub struct Terrain {
        /// Each side of its square, which is centred on the entity.
        size: f32 = 40.0 => length();
        /// Points along each side.
        resolution: u32 = 129 => counts(2..=1025), slider(17.0, 513.0);
        /// The most that its hills rise or sink.
        height: f32 = 0.6 => unit("m"), valid(0.0..=1e6), slider(0.0, 10.0);
        /// The width of its widest hills.
        wavelength: f32 = 12.0 => length();
        /// How many craters it has.
        craters: u32 = 0 => counts(0..=10_000), slider(0.0, 300.0);
        /// The radius of the largest. Most are far smaller.
        crater_radius: f32 = 3.0 => length();
        /// The radius of the level ground at its centre, which is at the entity's own height.
        clearing: f32 = 1.5 => unit("m"), amount(20.0);
        /// Picks its hills and craters.
        seed: u32 = 0;
        /// The share of its radius over which it fades out, in a circle. At 0 it is a square.
        fade: f32 = 0.25 => share();
        /// A contact uses the mean of its two surfaces.
        friction: f32 = 0.7 => amount(1.5);
    }
}
