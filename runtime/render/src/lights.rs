//! The `Lights` uniform of `render/lights.wgsl`.

use super::cascades::{Cascade, MAX_CASCADES};
use super::lamps::ClusterGrid;
use super::mips::linear_rgb;
use super::sky_occlusion::SkyMapUniform;
use super::{DrawOptions, Quality};
use glam::{Vec2, Vec3, vec2};
use halyard_physics::World;
use halyard_scene::Sun;

/// The radiance of a white diffuse surface that faces a light of intensity 1.
pub const UNIT_RADIANCE: f32 = 1.25;
/// Degrees below the horizon at which the sun has set.
const SUNSET_DEGREES: f32 = 3.0;
/// The period of the stars' twinkling, in seconds.
const TWINKLE_PERIOD: f64 = 200.0;

#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Lights {
    pub cascades: [Cascade; MAX_CASCADES],
    pub sun: Vec3,
    pub cascade_count: u32,
    pub zenith: Vec3,
    pub sky_intensity: f32,
    pub horizon: Vec3,
    pub haze: f32,
    pub ground: Vec3,
    pub exposure: f32,
    pub sky_turn: Vec2,
    pub has_image: u32,
    pub is_draft: u32,
    pub grid: ClusterGrid,
    pub picture_size: Vec2,
    pub star_brightness: f32,
    pub twinkle: f32,
    pub star_phase: f32,
    pub bloom: f32,
    pub lamp_atlas_columns: u32,
    pub padding: u32,
    pub sky_maps: SkyMapUniform,
}

impl Lights {
    /// With no shadows of lamps and no occlusion of the sky.
    pub fn new(world: &World, options: &DrawOptions, cascades: &[Cascade], grid: ClusterGrid) -> Self {
        let (settings, sky) = (&world.settings, &world.settings.sky);
        let (sine, cosine) = libm::sincosf(sky.rotation.to_radians());
        let stars = sky.stars.unwrap_or_default();
        Self {
            cascades: std::array::from_fn(|index| cascades.get(index).copied().unwrap_or_default()),
            sun: sunlight(&settings.sun),
            cascade_count: cascades.len() as u32,
            zenith: linear_rgb(sky.zenith),
            sky_intensity: sky.intensity,
            horizon: linear_rgb(sky.horizon),
            haze: sky.haze,
            ground: linear_rgb(sky.ground),
            exposure: libm::exp2f(settings.exposure),
            // The built-in sky follows the sun, and is not turned.
            sky_turn: if sky.image.is_some() { vec2(cosine, sine) } else { Vec2::X },
            has_image: sky.image.is_some().into(),
            is_draft: (options.quality == Quality::Draft).into(),
            grid,
            picture_size: vec2(options.size.0 as f32, options.size.1 as f32),
            star_brightness: stars.brightness,
            twinkle: stars.twinkle,
            star_phase: (world.time() / TWINKLE_PERIOD).fract() as f32,
            bloom: settings.bloom,
            ..bytemuck::Zeroable::zeroed()
        }
    }
}

/// The sun's linear colour and intensity. It fades to zero below the horizon.
pub fn sunlight(sun: &Sun) -> Vec3 {
    linear_rgb(sun.color) * (sun.intensity * UNIT_RADIANCE * (1.0 + sun.elevation / SUNSET_DEGREES).clamp(0.0, 1.0))
}
