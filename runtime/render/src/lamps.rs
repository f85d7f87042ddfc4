//! Culls lamps (point and spot lights) to the view, and sizes the cluster grid that `render/clusters.wgsl` assigns them
//! to.

use super::lights::UNIT_RADIANCE;
use super::mips::linear_rgb;
use super::view::View;
use super::{DrawOptions, Quality};
use glam::{UVec3, Vec2, Vec3, uvec3, vec2};
use halyard_physics::World;
use halyard_scene::Light;
use std::sync::Arc;

/// Beyond this many in view, the farthest are dropped.
pub const MAX_LAMPS: usize = 4096;
/// The maximum number of columns or rows of clusters.
const MAX_CLUSTERS_ACROSS: u32 = 64;

/// `Lamp` of `render/lights.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Lamp {
    pub position: Vec3,
    pub range: f32,
    pub color: Vec3,
    pub cone_scale: f32,
    pub axis: Vec3,
    pub cone_offset: f32,
    pub first_map: u32,
    pub map_count: u32,
    padding: [u32; 2],
}

pub struct VisibleLamp<'a> {
    pub entity: &'a Arc<str>,
    pub light: &'a Light,
    pub lamp: Lamp,
}

impl Lamp {
    fn new(light: &Light, position: Vec3, axis: Vec3) -> Self {
        let (cone_scale, cone_offset) = light.spot_angle.map_or((0.0, 1.0), |angle| {
            let [outer, inner] =
                [1.0, 1.0 - light.softness].map(|fraction| libm::cosf(fraction * angle.to_radians() / 2.0));
            // Even a hard edge keeps a little width, or it would alias.
            let scale = 1.0 / (inner - outer).max(0.02 * (1.0 - outer)).max(1e-7);
            (scale, -outer * scale)
        });
        let color = linear_rgb(light.color) * (light.intensity * UNIT_RADIANCE).min(1e20);
        Self {
            position,
            range: light.range.min(1e9),
            color,
            cone_scale,
            axis,
            cone_offset,
            ..bytemuck::Zeroable::zeroed()
        }
    }
}

/// The lamps whose light reaches into the view.
pub fn visible<'a>(world: &'a World, options: &DrawOptions, view: &View) -> Vec<VisibleLamp<'a>> {
    let camera = &options.camera;
    // The outward normal of each plane that bounds the view, and its distance from the eye.
    let plane = |side: Vec3| match camera.is_orthographic {
        true => (side.normalize(), side.length() * camera.distance),
        false => ((side - view.forward * side.length_squared()).normalize(), 0.0),
    };
    let (sides, back) = ([view.right, -view.right, view.up, -view.up].map(plane), (-view.forward, camera.setback()));
    let mut lamps = Vec::from_iter(world.entities.iter().filter_map(|(name, entity)| {
        let (light, pose) = (entity.spec.light.as_ref()?, entity.world_from_local);
        let position = camera.to_eye(pose.translation);
        let is_in_view = sides.iter().chain([&back]).all(|(normal, gap)| normal.dot(position) - gap < light.range);
        (is_in_view && light.intensity > 0.0 && pose.is_finite() && !options.hidden.contains(name))
            .then(|| VisibleLamp { entity: name, light, lamp: Lamp::new(light, position, pose.rotation * Vec3::NEG_Y) })
    }));
    if lamps.len() > MAX_LAMPS {
        let gap = |it: &VisibleLamp| it.lamp.position.length() - it.lamp.range;
        lamps.sort_by(|a, b| gap(a).total_cmp(&gap(b)));
        lamps.truncate(MAX_LAMPS);
    }
    lamps
}

/// Square screen tiles, cut into slices over the depths that lamps reach: exponential ones, or even ones in an
/// orthographic view. It is a part of the `Lights` uniform.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub struct ClusterGrid {
    pub clusters: UVec3,
    pub cluster_words: u32,
    pub slicing: Vec2,
    pub cluster_pixels: f32,
    pub lamp_count: u32,
}

impl ClusterGrid {
    pub fn new(lamps: &[Lamp], options: &DrawOptions, view: &View) -> Self {
        let (min_pixels, slices) = if options.quality == Quality::Full { (32, 48) } else { (48, 16) };
        let (width, height) = options.size;
        let cluster_pixels = width.max(height).div_ceil(MAX_CLUSTERS_ACROSS).max(min_pixels);
        let depth_limits =
            |sign: f32| lamps.iter().map(move |lamp| lamp.position.dot(view.forward) + sign * lamp.range);
        let far = depth_limits(1.0).fold(0.01, f32::max);
        let near = depth_limits(-1.0).fold(far / 2.0, f32::min);
        let [first, last] = match options.camera.is_orthographic {
            true => [near, far],
            false => [near.max((far / 50.0).min(2.0)), far].map(libm::log2f),
        };
        let scale = slices as f32 / (last - first);
        Self {
            clusters: uvec3(width.div_ceil(cluster_pixels), height.div_ceil(cluster_pixels), slices),
            cluster_words: lamps.len().div_ceil(32) as u32,
            slicing: vec2(scale, -scale * first),
            cluster_pixels: cluster_pixels as f32,
            lamp_count: lamps.len() as u32,
        }
    }

    pub fn bytes(&self) -> usize {
        4 * (self.clusters.element_product() * self.cluster_words) as usize
    }
}
