//! The fields of the sky, the sun and lamps.

use super::Color;
use super::fields::Referent;
use halyard_core::spec;

spec! {
    #[serde(default)]
    pub struct Sky {
        /// An equirectangular picture, best a Radiance `.hdr`, in the place of the built-in sky.
        image: Option<String> = None => names(Referent::File(halyard_geometry::image::EXTENSIONS)), absent("built in");
        /// Turns the picture about Y.
        rotation: f32 = 0.0 => unit("°"), slider(-180.0, 180.0);
        /// Multiplies its light.
        intensity: f32 = 1.0 => amount(4.0);
        /// The built-in sky's colour straight up.
        zenith: Color = Color([0x55, 0x90, 0xd4]);
        /// Its colour at the horizon.
        horizon: Color = Color([0xda, 0xe2, 0xe7]);
        /// Its colour straight down.
        ground: Color = Color([0x8b, 0x86, 0x7c]);
        /// How much the distance fades into it. At 0 there is no air.
        haze: f32 = 1.0 => amount(5.0);
        /// Points of light in it.
        stars: Option<Stars> = None;
    }
}

spec! {
    #[derive(Copy)]
    #[serde(default)]
    pub struct Stars {
        /// Over the whole sphere.
        count: u32 = 2000 => counts(0..=1_000_000), logarithmic(100.0, 1e5);
        /// Multiplies their light.
        brightness: f32 = 1.0 => amount(5.0);
        /// The share of its light by which each flickers.
        twinkle: f32 = 0.5 => share();
    }
}

spec! {
    #[derive(Copy)]
    #[serde(default)]
    pub struct Sun {
        /// Where it stands, from +Z round towards +X.
        azimuth: f32 = -51.0 => unit("°"), slider(-180.0, 180.0);
        /// Its height above the horizon.
        elevation: f32 = 40.0 => unit("°"), valid(-90.0..=90.0), slider(0.0, 90.0);
        /// The colour of its light.
        color: Color = Color([0xff, 0xf2, 0xdc]);
        /// Multiplies its light. At 0 there is no sun.
        intensity: f32 = 1.0 => amount(4.0);
    }
}

spec! {
    #[derive(Copy)]
    #[serde(default)]
    pub struct Light {
        /// The colour of its light.
        color: Color = Color([0xff, 0xd9, 0xa8]);
        /// At 1 it lights a surface 1 m away as the default sun does.
        intensity: f32 = 4.0 => amount(50.0);
        /// Where its light has faded to nothing.
        range: f32 = 10.0 => length();
        /// Makes it a spot that points along its -Y axis, with a cone this wide in all.
        spot_angle: Option<f32> = None => unit("°"), valid(0.1..=179.0), slider(5.0, 170.0), absent("all round"), typical(60.0);
        /// The share of a spot's cone over which it fades.
        softness: f32 = 0.3 => share();
    }
}
