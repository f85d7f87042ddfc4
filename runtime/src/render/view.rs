//! The `View` uniform of `render/view.wgsl`: the camera, and the sun with its shadow map fitted to the scene.

use super::{Bounds, Shot};
use crate::sim::World;
use glam::{Mat3, Mat4, Vec2, Vec3, vec3};

/// Over the default camera's left shoulder, and far enough to the side to show folds.
const TO_SUN: Vec3 = vec3(-0.6, 0.64, 0.48);
/// Shadows reach this many camera distances from the target, so that one far-flung body does not blur them all.
const SHADOW_REACH: f32 = 3.0;

#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub struct View {
    pub clip_from_eye: Mat4,
    shadow_from_eye: Mat4,
    right: Vec3,
    haze_distance: f32,
    up: Vec3,
    shadow_texel: f32,
    forward: Vec3,
    shadow_taps: u32,
    to_sun: Vec3,
    padding: f32,
}

impl View {
    pub fn new(world: &World, shot: &Shot) -> Self {
        let (camera, aspect) = (&shot.camera, shot.size.0 as f32 / shot.size.1 as f32);
        let forward = camera.ray(Vec2::ZERO, aspect);
        let (shadow_from_eye, shadow_texel) = fit_shadow(world, shot);
        Self {
            clip_from_eye: camera.clip_from_eye(aspect),
            shadow_from_eye,
            right: camera.ray(Vec2::X, aspect) - forward,
            haze_distance: 60.0 + 6.0 * camera.distance,
            up: camera.ray(Vec2::Y, aspect) - forward,
            shadow_texel,
            forward,
            shadow_taps: shot.quality.shadow_taps(),
            to_sun: TO_SUN,
            padding: 0.0,
        }
    }
}

/// The sun's projection, and the width of a texel. The map grows in steps and moves by whole texels, or else the
/// shadows of still things would crawl whenever anything moved.
fn fit_shadow(world: &World, shot: &Shot) -> (Mat4, f32) {
    let camera = &shot.camera;
    let right = Vec3::Y.cross(TO_SUN).normalize();
    let sun_from_world = Mat3::from_cols(right, TO_SUN.cross(right), TO_SUN).transpose();
    let reach = SHADOW_REACH * camera.distance.max(1.0);
    let region = Bounds::around(Vec3::ZERO, vec3(reach, reach, 1000.0 * reach));
    let shown = world.entities.iter().filter(|(name, _)| !shot.hidden.contains(*name));
    let casters = shown.filter_map(|(_, entity)| Bounds::with_ends(world, entity)).filter_map(|bounds| {
        let center = sun_from_world * (bounds.center() - camera.target);
        let seen = Bounds::around(center, sun_from_world.abs() * (bounds.max - bounds.min) / 2.0);
        let within = Bounds { min: seen.min.max(region.min), max: seen.max.min(region.max) };
        within.min.cmple(within.max).all().then_some(within)
    });
    let fitted = casters.reduce(Bounds::union).unwrap_or(region);

    let size = (fitted.max - fitted.min) * 1.04 + 0.05;
    let width = libm::exp2f((libm::log2f(size.x.max(size.y)) * 3.0).ceil() / 3.0);
    let texel = width / shot.quality.shadow_size() as f32;
    let target = sun_from_world.as_dmat3() * camera.target.as_dvec3();
    let snapped = ((target + fitted.center().as_dvec3()) / f64::from(texel)).round() * f64::from(texel);
    let center = (snapped - target).as_vec3() + sun_from_world * camera.to_eye(camera.target);
    let shadow_from_eye = Mat4::from_translation(Vec3::Z / 2.0)
        * Mat4::from_scale(vec3(2.0 / width, 2.0 / width, -1.0 / (size.z + 0.1 * width)))
        * Mat4::from_translation(-center)
        * Mat4::from_mat3(sun_from_world);
    (shadow_from_eye, texel)
}
