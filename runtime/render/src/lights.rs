//! The `Lights` uniform of `render/lights.wgsl`.

use super::cascades::{Cascade, MOST_CASCADES};
use super::lamps::Clusters;
use super::mips::linear;
use super::{Quality, Shot};
use glam::{Vec2, Vec3, vec2};
use halyard_physics::World;
use halyard_scene::Sun;

/// What a matt white surface gives back when it faces a light of intensity 1.
pub const SUNLIGHT: f32 = 1.25;
/// Degrees below the horizon at which the sun has set.
const DUSK: f32 = 3.0;
/// Seconds after which the stars twinkle the same way again.
const TWINKLE_PERIOD: f64 = 200.0;

#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Lights {
    cascades: [Cascade; MOST_CASCADES],
    sun: Vec3,
    cascade_count: u32,
    zenith: Vec3,
    sky_intensity: f32,
    horizon: Vec3,
    haze: f32,
    ground: Vec3,
    exposure: f32,
    sky_turn: Vec2,
    has_image: u32,
    is_draft: u32,
    clusters: Clusters,
    picture_size: Vec2,
    star_brightness: f32,
    twinkle: f32,
    star_phase: f32,
    bloom: f32,
    padding: Vec2,
}

impl Lights {
    pub fn new(world: &World, shot: &Shot, cascades: &[Cascade], clusters: Clusters) -> Self {
        let (settings, sky) = (&world.settings, &world.settings.sky);
        let (sine, cosine) = libm::sincosf(sky.rotation.to_radians());
        let stars = sky.stars.unwrap_or_default();
        Self {
            cascades: std::array::from_fn(|index| cascades.get(index).copied().unwrap_or_default()),
            sun: sunlight(&settings.sun),
            cascade_count: cascades.len() as u32,
            zenith: linear(sky.zenith),
            sky_intensity: sky.intensity,
            horizon: linear(sky.horizon),
            haze: sky.haze,
            ground: linear(sky.ground),
            exposure: libm::exp2f(settings.exposure),
            // The built-in sky follows the sun, and is not turned.
            sky_turn: if sky.image.is_some() { vec2(cosine, sine) } else { Vec2::X },
            has_image: sky.image.is_some().into(),
            is_draft: (shot.quality == Quality::Draft).into(),
            clusters,
            picture_size: vec2(shot.size.0 as f32, shot.size.1 as f32),
            star_brightness: stars.brightness,
            twinkle: stars.twinkle,
            star_phase: (world.time() / TWINKLE_PERIOD).fract() as f32,
            bloom: settings.bloom,
            padding: Vec2::ZERO,
        }
    }
}

pub fn sunlight(sun: &Sun) -> Vec3 {
    linear(sun.color) * (sun.intensity * SUNLIGHT * (1.0 + sun.elevation / DUSK).clamp(0.0, 1.0))
}
