//! Fits the sun's shadow maps to the camera and the scene.
//!
//! Each cascade covers a ball around one slice of the view, or all that casts a shadow if that is smaller. Widths
//! change in steps and maps move by whole texels, or else the shadows of still things would crawl.

use super::view::View;
use super::{Bounds, Quality, Shot};
use glam::{Mat3, Mat4, Vec3, vec3};

pub const MOST_CASCADES: usize = 4;
/// Room around what a map must cover, for the band in which `render/shadows.wgsl` hands over to the next.
const MARGIN: f32 = 1.13;

/// `Cascade` of `render/lights.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Cascade {
    pub shadow_from_eye: Mat4,
    pub texel: f32,
    padding: [f32; 3],
}

/// How many maps a shot may have, and the texels along a side of each: about one for a pixel.
pub fn maps(shot: &Shot) -> (u32, u32) {
    match shot.quality {
        Quality::Draft => (2, 768),
        Quality::Full => {
            (MOST_CASCADES as u32, (2 * shot.size.0.max(shot.size.1)).next_power_of_two().clamp(1024, 2048))
        }
    }
}

/// From the finest to the widest. There are none where nothing casts a shadow.
pub fn fit(casters: &[Bounds], shot: &Shot, view: &View) -> Vec<Cascade> {
    let camera = &shot.camera;
    let right = Vec3::Y.cross(view.to_sun).normalize_or(Vec3::X);
    let sun_from_eye = Mat3::from_cols(right, view.to_sun.cross(right), view.to_sun).transpose();
    // How far shadows are seen, and how much deeper each slice ends than the one before.
    let (least_reach, ratio) = if shot.quality == Quality::Full { (150.0, 3.0) } else { (60.0, 4.0) };
    let reach = stepped((6.0 * camera.distance).max(least_reach));
    let Some(Casters { seen, nearest, farthest }) = Casters::of(casters, shot, sun_from_eye, reach) else {
        return Vec::new();
    };

    let (count, texels) = maps(shot);
    let size = (seen.max - seen.min) + 0.05;
    let whole = stepped(MARGIN * size.x.max(size.y));
    let eye = sun_from_eye.as_dmat3() * (camera.target.as_dvec3() - camera.to_eye(camera.target).as_dvec3());
    let slope_squared = (view.right + view.up).length_squared();
    let (mut cascades, mut start) = (Vec::new(), 0.0);
    for remaining in (0..count).rev() {
        // Shadows fall beyond what casts them, so the last slice goes further.
        let deepest = stepped(farthest.clamp(0.1, reach));
        let end =
            if remaining == 0 { (2.0 * deepest).min(reach) } else { deepest / libm::powf(ratio, remaining as f32) };
        if remaining > 0 && end < nearest {
            continue;
        }
        let depth = (f32::midpoint(start, end) * (1.0 + slope_squared)).min(end);
        let radius = ((end - depth) * (end - depth) + end * end * slope_squared).sqrt();
        let width = stepped(2.0 * MARGIN * radius).min(whole);
        // Where the ball juts out past every caster, the map slides back over them.
        let slack = ((size - width / MARGIN) / 2.0).max(Vec3::ZERO).with_z(0.0);
        let middle = seen.center() + (sun_from_eye * view.forward * depth - seen.center()).max(-slack).min(slack);
        let texel = width / texels as f32;
        let snapped = ((eye + middle.as_dvec3()) / f64::from(texel)).round() * f64::from(texel);
        let shadow_from_eye = Mat4::from_translation(Vec3::Z / 2.0)
            * Mat4::from_scale(vec3(2.0 / width, 2.0 / width, -1.0 / (size.z + 0.1 * width)))
            * Mat4::from_translation((eye - snapped).as_vec3())
            * Mat4::from_mat3(sun_from_eye);
        cascades.push(Cascade { shadow_from_eye, texel, padding: [0.0; 3] });
        if width == whole {
            break;
        }
        start = end;
    }
    cascades
}

/// Rounds up to a power of the cube root of 2.
fn stepped(length: f32) -> f32 {
    libm::exp2f((libm::log2f(length) * 3.0).ceil() / 3.0)
}

/// All that can cast a shadow within reach of the eye.
struct Casters {
    /// Along the sun's axes, from the eye.
    seen: Bounds,
    /// The least and the greatest distance from the eye.
    nearest: f32,
    farthest: f32,
}

impl Casters {
    fn of(casters: &[Bounds], shot: &Shot, sun_from_eye: Mat3, reach: f32) -> Option<Self> {
        let region = Bounds { min: Vec3::splat(-reach), max: vec3(reach, reach, 30.0 * reach) };
        let each = casters.iter().filter_map(|bounds| {
            let (center, half_size) = (shot.camera.to_eye(bounds.center()), (bounds.max - bounds.min) / 2.0);
            let seen = Bounds::around(sun_from_eye * center, sun_from_eye.abs() * half_size);
            let seen = Bounds { min: seen.min.max(region.min), max: seen.max.min(region.max) };
            seen.min.cmple(seen.max).all().then(|| Self {
                seen,
                nearest: (center.abs() - half_size).max(Vec3::ZERO).length(),
                farthest: (center.abs() + half_size).length(),
            })
        });
        each.reduce(|all, one| Self {
            seen: all.seen.union(one.seen),
            nearest: all.nearest.min(one.nearest),
            farthest: all.farthest.max(one.farthest),
        })
    }
}
