//! The fields of the sky, the sun and lamps.

use crate::Color;
use halyard_core::fields::Referent;
use halyard_core::spec;

spec! {
    #[serde(default)]
    pub struct Sky {
        /// An equirectangular image, ideally a Radiance `.hdr`, that replaces the built-in sky.
        image: Option<String> = None => names(Referent::File(halyard_geometry::image::EXTENSIONS)), absent("built in");
        /// The image's rotation about Y.
        rotation: f32 = 0.0 => unit("°"), slider(-180.0, 180.0);
        /// Scales the sky's light.
        intensity: f32 = 1.0 => non_negative(4.0);
        /// The built-in sky's colour straight up.
        zenith: Color = Color([0x55, 0x90, 0xd4]);
        /// The built-in sky's colour at the horizon.
        horizon: Color = Color([0xda, 0xe2, 0xe7]);
        /// The built-in sky's colour straight down.
        ground: Color = Color([0x8b, 0x86, 0x7c]);
        /// How strongly distant objects fade into the sky. 0 disables it.
        haze: f32 = 1.0 => non_negative(5.0);
        /// How much of the sky's light covered places lose. 0 disables it.
        occlusion: f32 = 1.0 => fraction();
        /// A star field in the sky.
        stars: Option<Stars> = None;
    }
}

spec! {
    #[derive(Copy)]
    #[serde(default)]
    pub struct Stars {
        /// The number of stars over the whole sphere.
        count: u32 = 2000 => counts(0..=1_000_000), logarithmic(100.0, 1e5);
        /// Scales the stars' light.
        brightness: f32 = 1.0 => non_negative(5.0);
        /// The fraction of its brightness by which a star flickers.
        twinkle: f32 = 0.5 => fraction();
    }
}

spec! {
    #[derive(Copy)]
    #[serde(default)]
    pub struct Sun {
        /// The sun's compass direction, from +Z towards +X.
        azimuth: f32 = -51.0 => unit("°"), slider(-180.0, 180.0);
        /// The sun's angle above the horizon.
        elevation: f32 = 40.0 => unit("°"), valid(-90.0..=90.0), slider(0.0, 90.0);
        /// The colour of its light.
        color: Color = Color([0xff, 0xf2, 0xdc]);
        /// Scales the sun's light. 0 turns it off.
        intensity: f32 = 1.0 => non_negative(4.0);
    }
}

spec! {
    #[derive(Copy)]
    #[serde(default)]
    pub struct Light {
        /// The colour of its light.
        color: Color = Color([0xff, 0xd9, 0xa8]);
        /// At 1 it lights a surface 1 m away as the default sun does.
        intensity: f32 = 4.0 => non_negative(50.0);
        /// The distance at which the light fades to zero.
        range: f32 = 10.0 => length();
        /// Makes it a spotlight along local -Y, with this full cone angle.
        spot_angle: Option<f32> = None => unit("°"), valid(0.1..=179.0), slider(5.0, 170.0), absent("all round"), typical(60.0);
        /// The fraction of a spotlight's cone over which it fades.
        softness: f32 = 0.3 => fraction();
        /// Whether it casts shadows.
        shadows: bool = false;
    }
}
