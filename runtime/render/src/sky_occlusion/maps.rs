//! Chooses the directions of the sky's depth maps, and fits the maps to the scene.
//!
//! Texels have one of a few widths and lie on a grid fixed in the world, so neither the camera's motion nor the
//! scene's growth changes what a map holds for a given place.

use crate::cascades::Cascade;
use crate::depth_atlas::Tiling;
use crate::{Bounds, Camera, DrawOptions, Quality};
use glam::{Mat3, Mat4, Vec2, Vec3, Vec4, vec3};

pub const MAX_RINGS: usize = 8;
/// The directions in a ring, a quarter turn apart about Y: one for each pixel of a 2 by 2 quad.
const RING_SIZE: usize = 4;
/// The angle from each ring's first direction to the next ring's: the golden section of a quarter turn, in radians.
const RING_TWIST: f32 = 0.970_805_5;
/// Extra width for the band in which `render/sky_occlusion.wgsl` fades a map out.
const MARGIN: f32 = 1.15;
/// The maps reach this far from the camera's target at least, in metres, unless the scene is smaller.
const MIN_REACH: f32 = 32.0;
/// A scene that is smaller than this radius has finer texels, in metres.
const SMALL_RADIUS: f32 = 4.0;
/// The depth of a map, in its widths.
const DEPTH_RANGE: f32 = 16.0;

/// `SkyRing` of `render/lights.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
pub struct SkyRing {
    pub right: Vec4,
    pub up: Vec4,
    pub to_sky: Vec4,
    pub shift_x: Vec4,
    pub shift_y: Vec4,
}

/// The part of the `Lights` uniform that places the maps.
#[repr(C)]
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
pub struct SkyMapUniform {
    pub sky_rings: [SkyRing; MAX_RINGS],
    pub sky_center: Vec3,
    pub sky_ring_count: u32,
    pub sky_texel: f32,
    pub sky_width: f32,
    pub sky_depth: f32,
    pub sky_occlusion: f32,
}

/// Where the maps lie in the world. Equal values give equal maps.
#[derive(Clone, Copy, PartialEq)]
pub struct SkyMaps {
    center: Vec3,
    /// In metres.
    pub texel: f32,
    /// A row for each ring.
    pub tiling: Tiling,
}

impl SkyMaps {
    /// `None` if there is nothing to occlude the sky. `casters` are in world space.
    pub fn fit(casters: &[Bounds], options: &DrawOptions) -> Option<Self> {
        let (rings, max_side) = match options.quality {
            Quality::Draft => (3, 128.0),
            Quality::Full => (MAX_RINGS as u32, 256.0),
        };
        let reach = power_of_two_above(1.5 * options.camera.distance).max(MIN_REACH);
        let window = Bounds::around(snapped(options.camera.target, reach / 4.0), Vec3::splat(reach));
        let clipped = casters.iter().map(|it| Bounds { min: it.min.max(window.min), max: it.max.min(window.max) });
        let scene = clipped.filter(|it| it.min.cmple(it.max).all()).reduce(Bounds::union)?;

        // Coarse steps, so that the maps can be kept while things move about.
        let step = power_of_two_above(scene.min.distance(scene.max).max(0.5)) / 16.0;
        let center = snapped(scene.center(), step);
        let radius = MARGIN * (scene.max - center).max(center - scene.min).length();
        let (center, radius) = match (radius / step).ceil().max(1.0) * step {
            radius if radius < reach => (center, radius),
            _ => (window.center(), reach),
        };
        // Texels follow the scene's size, and not the camera, as long as the scene fits in the window.
        let finest = 2.0 * MIN_REACH / max_side * (power_of_two_above(radius) / (2.0 * SMALL_RADIUS)).min(1.0);
        let texel = finest.max(power_of_two_above(2.0 * radius / max_side));
        let side = ((2.0 * radius / texel) as u32 + 8).next_multiple_of(16).min(max_side as u32);
        Some(Self { center, texel, tiling: Tiling { columns: RING_SIZE as u32, rows: rings, side } })
    }

    /// The projection of each tile.
    pub fn projections(&self, camera: &Camera) -> Vec<Cascade> {
        let scale = vec3(2.0, 2.0, -1.0 / DEPTH_RANGE) / self.width();
        let projection = |tile: usize| {
            let axes = self.axes(tile / RING_SIZE, tile % RING_SIZE);
            let shadow_from_eye = Mat4::from_translation(Vec3::Z / 2.0)
                * Mat4::from_scale(scale)
                * Mat4::from_translation(self.shift(axes).extend(0.0))
                * Mat4::from_mat3(axes.transpose())
                * Mat4::from_translation(-camera.to_eye(self.center));
            Cascade::new(shadow_from_eye, self.texel)
        };
        (0..RING_SIZE * self.tiling.rows as usize).map(projection).collect()
    }

    pub fn uniform(&self, camera: &Camera, strength: f32) -> SkyMapUniform {
        let ring = |ring: usize| {
            let shifts: [Vec2; RING_SIZE] = std::array::from_fn(|turns| self.shift(self.axes(ring, turns)));
            let [right, up, to_sky] = [0, 1, 2].map(|axis| self.axes(ring, 0).col(axis).extend(0.0));
            let [shift_x, shift_y] = [0, 1].map(|axis| shifts.map(|shift| shift[axis]).into());
            SkyRing { right, up, to_sky, shift_x, shift_y }
        };
        let is_used = |index: usize| index < self.tiling.rows as usize;
        SkyMapUniform {
            sky_rings: std::array::from_fn(|index| if is_used(index) { ring(index) } else { SkyRing::default() }),
            sky_center: camera.to_eye(self.center),
            sky_ring_count: self.tiling.rows,
            sky_texel: self.texel,
            sky_width: self.width(),
            sky_depth: DEPTH_RANGE * self.width(),
            sky_occlusion: strength,
        }
    }

    fn width(&self) -> f32 {
        self.texel * self.tiling.side as f32
    }

    /// A map's right, up and skyward axes. Rings divide the upper hemisphere into equal areas. When they are few
    /// they are raised, since a low direction casts long shadows that would each be seen.
    fn axes(&self, ring: usize, quarter_turns: usize) -> Mat3 {
        let exponent = if self.tiling.rows as usize == MAX_RINGS { 1.0 } else { 0.75 };
        let height = libm::powf((ring as f32 + 0.5) / self.tiling.rows as f32, exponent);
        let azimuth = 0.3 + RING_TWIST * ring as f32 + std::f32::consts::FRAC_PI_2 * quarter_turns as f32;
        Mat3::from_rotation_y(azimuth) * Mat3::from_rotation_x(-libm::asinf(height))
    }

    /// How far the centre is from the nearest corner of the world's grid of texels, along a map's axes.
    fn shift(&self, axes: Mat3) -> Vec2 {
        let texels = (axes.as_dmat3().transpose() * self.center.as_dvec3()).truncate() / f64::from(self.texel);
        (texels - texels.round()).as_vec2() * self.texel
    }
}

fn power_of_two_above(length: f32) -> f32 {
    libm::exp2f(libm::log2f(length).ceil())
}

fn snapped(point: Vec3, step: f32) -> Vec3 {
    (point / step).round() * step
}
