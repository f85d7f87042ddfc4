//! Fits the sun's cascaded shadow maps to the camera and the scene.
//!
//! Each cascade covers the bounding sphere of one slice of the view, or all the casters if they are smaller. An
//! orthographic view has concentric spheres instead. Widths are quantised and maps snap to whole
//! texels, or the shadows of still objects would shimmer.

use super::frustum::Frustum;
use super::view::View;
use super::{Bounds, DrawOptions, Quality};
use glam::{Mat3, Mat4, Vec3, vec3};

pub const MAX_CASCADES: usize = 4;
/// Extra width for the band in which `render/shadows.wgsl` blends into the next cascade.
const MARGIN: f32 = 1.13;

/// `Cascade` of `render/lights.wgsl`: the projection of one shadow map, of the sun or any other light.
#[repr(C)]
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Cascade {
    pub shadow_from_eye: Mat4,
    pub texel: f32,
    padding: [f32; 3],
}

impl Cascade {
    pub fn new(shadow_from_eye: Mat4, texel: f32) -> Self {
        Self { shadow_from_eye, texel, padding: [0.0; 3] }
    }
}

/// The maximum number of cascades, and the side of each map in texels: about one texel for each pixel.
pub fn map_count_and_size(options: &DrawOptions) -> (u32, u32) {
    match options.quality {
        Quality::Draft => (2, 768),
        Quality::Full => {
            (MAX_CASCADES as u32, (2 * options.size.0.max(options.size.1)).next_power_of_two().clamp(1024, 2048))
        }
    }
}

/// Returns the cascades from finest to widest, or none if nothing casts a shadow.
pub fn fit(casters: &[Bounds], options: &DrawOptions, view: &View) -> Vec<Cascade> {
    let camera = &options.camera;
    let right = Vec3::Y.cross(view.to_sun).normalize_or(Vec3::X);
    let sun_from_eye = Mat3::from_cols(right, view.to_sun.cross(right), view.to_sun).transpose();
    // The minimum shadow distance, and the ratio between the far depths of consecutive slices.
    let (min_distance, ratio) = if options.quality == Quality::Full { (150.0, 3.0) } else { (60.0, 4.0) };
    let shadow_distance = quantize((6.0 * camera.distance).max(min_distance));
    let Some(CasterExtent { sun_bounds, nearest, farthest }) =
        CasterExtent::of(casters, options, sun_from_eye, shadow_distance)
    else {
        return Vec::new();
    };

    let (count, texels) = map_count_and_size(options);
    let size = (sun_bounds.max - sun_bounds.min) + 0.05;
    let max_width = quantize(MARGIN * size.x.max(size.y));
    let eye = sun_from_eye.as_dmat3() * camera.precise_eye();
    let slope_squared = (view.right + view.up).length_squared();
    let focus = if camera.is_orthographic { orthographic_focus(casters, options, view) } else { 0.0 };
    let (mut cascades, mut start) = (Vec::new(), 0.0);
    for remaining in (0..count).rev() {
        // Shadows fall beyond their casters, so the last slice extends further.
        let deepest = quantize(farthest.clamp(0.1, shadow_distance));
        let end = if remaining == 0 {
            (2.0 * deepest).min(shadow_distance)
        } else {
            deepest / libm::powf(ratio, remaining as f32)
        };
        let (depth, radius) = if camera.is_orthographic {
            // The first holds the picture at one depth, and the last every caster.
            let first = camera.distance * slope_squared.sqrt();
            let growth = (max_width / (2.0 * MARGIN * first)).max(ratio);
            (focus, first * libm::powf(growth, 1.0 - remaining as f32 / (count - 1) as f32))
        } else if remaining > 0 && end < nearest {
            continue;
        } else {
            let depth = (f32::midpoint(start, end) * (1.0 + slope_squared)).min(end);
            (depth, ((end - depth) * (end - depth) + end * end * slope_squared).sqrt())
        };
        let width = quantize(2.0 * MARGIN * radius).min(max_width);
        // Where the sphere extends past every caster, the map slides back over them.
        let slack = ((size - width / MARGIN) / 2.0).max(Vec3::ZERO).with_z(0.0);
        let map_center =
            sun_bounds.center() + (sun_from_eye * view.forward * depth - sun_bounds.center()).max(-slack).min(slack);
        let texel = width / texels as f32;
        let snapped = ((eye + map_center.as_dvec3()) / f64::from(texel)).round() * f64::from(texel);
        let shadow_from_eye = Mat4::from_translation(Vec3::Z / 2.0)
            * Mat4::from_scale(vec3(2.0 / width, 2.0 / width, -1.0 / (size.z + 0.1 * width)))
            * Mat4::from_translation((eye - snapped).as_vec3())
            * Mat4::from_mat3(sun_from_eye);
        cascades.push(Cascade::new(shadow_from_eye, texel));
        if width == max_width {
            break;
        }
        start = end;
    }
    cascades
}

/// The depth nearest to the target's at which there are casters in view. The target itself may be far from anything.
fn orthographic_focus(casters: &[Bounds], options: &DrawOptions, view: &View) -> f32 {
    let (camera, frustum) = (&options.camera, Frustum::new(&view.clip_from_eye));
    let depths = casters.iter().filter_map(|bounds| {
        let (center, half_size) = (camera.to_eye(bounds.center()), (bounds.max - bounds.min) / 2.0);
        let (depth, reach) = (center.dot(view.forward), half_size.dot(view.forward.abs()));
        frustum.may_contain(Bounds::around(center, half_size)).then_some((depth - reach, depth + reach))
    });
    let range = depths.reduce(|all, one| (all.0.min(one.0), all.1.max(one.1)));
    range.map_or(camera.distance, |(nearest, farthest)| camera.distance.max(nearest).min(farthest))
}

/// Rounds up to a power of the cube root of 2.
fn quantize(length: f32) -> f32 {
    libm::exp2f((libm::log2f(length) * 3.0).ceil() / 3.0)
}

/// The combined extent of the casters within the shadow distance.
struct CasterExtent {
    /// Along the sun's axes, relative to the eye.
    sun_bounds: Bounds,
    /// The minimum and maximum distance from the eye.
    nearest: f32,
    farthest: f32,
}

impl CasterExtent {
    fn of(casters: &[Bounds], options: &DrawOptions, sun_from_eye: Mat3, shadow_distance: f32) -> Option<Self> {
        let region = Bounds {
            min: Vec3::splat(-shadow_distance),
            max: vec3(shadow_distance, shadow_distance, 30.0 * shadow_distance),
        };
        let each = casters.iter().filter_map(|bounds| {
            let (center, half_size) = (options.camera.to_eye(bounds.center()), (bounds.max - bounds.min) / 2.0);
            let sun_bounds = Bounds::around(sun_from_eye * center, sun_from_eye.abs() * half_size);
            let sun_bounds = Bounds { min: sun_bounds.min.max(region.min), max: sun_bounds.max.min(region.max) };
            sun_bounds.min.cmple(sun_bounds.max).all().then(|| Self {
                sun_bounds,
                nearest: (center.abs() - half_size).max(Vec3::ZERO).length(),
                farthest: (center.abs() + half_size).length(),
            })
        });
        each.reduce(|all, one| Self {
            sun_bounds: all.sun_bounds.union(one.sun_bounds),
            nearest: all.nearest.min(one.nearest),
            farthest: all.farthest.max(one.farthest),
        })
    }
}
