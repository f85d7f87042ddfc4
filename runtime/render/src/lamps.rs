//! The point and spot lights that a shot can see, and the grid of clusters into which `render/clusters.wgsl` sorts them.

use super::lights::SUNLIGHT;
use super::mips::linear;
use super::view::View;
use super::{Quality, Shot};
use glam::{UVec3, Vec2, Vec3, uvec3, vec2};
use halyard_physics::World;
use halyard_scene::Light;

/// The most lamps in one picture. Past it, the farthest are left out.
pub const MOST_LAMPS: usize = 4096;
/// The most columns or rows of clusters.
const MOST_ACROSS: u32 = 64;

/// `Lamp` of `render/lights.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Lamp {
    position: Vec3,
    range: f32,
    color: Vec3,
    cone_scale: f32,
    axis: Vec3,
    cone_offset: f32,
}

impl Lamp {
    fn new(light: &Light, position: Vec3, axis: Vec3) -> Self {
        let (cone_scale, cone_offset) = light.spot_angle.map_or((0.0, 1.0), |angle| {
            let [outer, inner] = [1.0, 1.0 - light.softness].map(|share| libm::cosf(share * angle.to_radians() / 2.0));
            // Even a hard edge keeps a little width, or it would be jagged.
            let scale = 1.0 / (inner - outer).max(0.02 * (1.0 - outer)).max(1e-7);
            (scale, -outer * scale)
        });
        let color = linear(light.color) * (light.intensity * SUNLIGHT).min(1e20);
        Self { position, range: light.range.min(1e9), color, cone_scale, axis, cone_offset }
    }
}

/// Refills `lamps` with those whose light reaches into the view.
pub fn gather(lamps: &mut Vec<Lamp>, world: &World, shot: &Shot, view: &View) {
    let outward = |side: Vec3| (side - view.forward * side.length_squared()).normalize();
    let sides = [view.right, -view.right, view.up, -view.up].map(outward);
    lamps.clear();
    lamps.extend(world.entities.iter().filter_map(|(name, entity)| {
        let (light, pose) = (entity.spec.light.as_ref()?, entity.world_from_local);
        let position = shot.camera.to_eye(pose.translation);
        let is_seen = sides.iter().chain([&-view.forward]).all(|side| side.dot(position) < light.range);
        (is_seen && light.intensity > 0.0 && pose.is_finite() && !shot.hidden.contains(name))
            .then(|| Lamp::new(light, position, pose.rotation * Vec3::NEG_Y))
    }));
    if lamps.len() > MOST_LAMPS {
        lamps.sort_by(|a, b| (a.position.length() - a.range).total_cmp(&(b.position.length() - b.range)));
        lamps.truncate(MOST_LAMPS);
    }
}

/// Squares of the picture, cut into slices that deepen geometrically over the depths that lamps reach.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Clusters {
    pub cells: UVec3,
    words: u32,
    slicing: Vec2,
    pixels: f32,
    lamps: u32,
}

impl Clusters {
    pub fn new(lamps: &[Lamp], shot: &Shot, view: &View) -> Self {
        let (least_pixels, slices) = if shot.quality == Quality::Full { (32, 48) } else { (48, 16) };
        let (width, height) = shot.size;
        let pixels = width.max(height).div_ceil(MOST_ACROSS).max(least_pixels);
        let ends = |sign: f32| lamps.iter().map(move |lamp| lamp.position.dot(view.forward) + sign * lamp.range);
        let far = ends(1.0).fold(0.01, f32::max);
        let near = ends(-1.0).fold(far / 2.0, f32::min).max((far / 50.0).min(2.0));
        let scale = slices as f32 / libm::log2f(far / near);
        Self {
            cells: uvec3(width.div_ceil(pixels), height.div_ceil(pixels), slices),
            words: lamps.len().div_ceil(32) as u32,
            slicing: vec2(scale, -scale * libm::log2f(near)),
            pixels: pixels as f32,
            lamps: lamps.len() as u32,
        }
    }

    pub fn bytes(&self) -> usize {
        4 * (self.cells.element_product() * self.words) as usize
    }
}
