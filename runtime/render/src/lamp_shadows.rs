//! Shadow maps for the lamps in view that ask for them: one for a narrow spotlight, or else the six faces of a cube.
//!
//! They share an atlas, whose tiles shrink until all fit, so no lamp goes without.

use super::cascades::Cascade;
use super::casters::Caster;
use super::depth_atlas::Tiling;
use super::draw_list::DrawList;
use super::frustum::Frustum;
use super::lamps::VisibleLamp;
use super::layouts::{self, Layouts};
use super::targets::begin;
use super::view::{View, Views};
use super::{DrawOptions, Quality};
use glam::{Mat3, Mat4, Vec3, Vec4, vec4};
use halyard_gpu::Gpu;
use std::sync::Arc;
use wgpu::{BufferUsages, LoadOp, StoreOp};

/// In degrees. One map would be too coarse in the middle of a wider cone.
const MAX_SINGLE_MAP_ANGLE: f32 = 110.0;
/// Nothing nearer to a lamp than this casts its shadow, in metres.
const NEAR: f32 = 0.02;
/// The texels on each side of a tile that lie outside its face, for the filter and the normal offset to reach into.
const BORDER: f32 = 4.0;
const MIN_TILE_SIDE: u32 = 24;
/// In the order in which `render/lamp_shadows.wgsl` counts them.
const CUBE_FACES: [Vec3; 6] = [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y, Vec3::Z, Vec3::NEG_Z];

/// The lamp that a map belongs to.
struct Source {
    entity: Arc<str>,
    position: Vec3,
    range: f32,
}

impl Source {
    /// A lamp shines out of its own entity, and out of anything glowing that it is inside.
    fn is_blocked_by(&self, caster: &Caster, entity: &str, frustum: &Frustum) -> bool {
        let is_in_light = caster.bounds.is_none_or(|bounds| {
            let gap = self.position.distance(self.position.max(bounds.min).min(bounds.max));
            gap < self.range && !(gap == 0.0 && caster.is_emissive) && frustum.may_contain(bounds)
        });
        is_in_light && entity != &*self.entity
    }
}

pub struct LampShadows {
    /// The projection of each tile. Its `texel` is the width of one at a depth of one metre.
    maps: Vec<Cascade>,
    sources: Vec<Source>,
    pub tiling: Tiling,
    pub map_buffer: wgpu::Buffer,
    atlas: Option<wgpu::TextureView>,
    views: Views,
}

impl LampShadows {
    pub fn new(device: &wgpu::Device) -> Self {
        let map_buffer = layouts::buffer(device, "lamp maps", size_of::<Cascade>(), BufferUsages::STORAGE);
        let (maps, sources, atlas, views) = Default::default();
        Self { maps, sources, tiling: Tiling::UNUSED, map_buffer, atlas, views }
    }

    /// Gives tiles to the lamps that cast shadows, and tells each which are its own.
    pub fn allocate(&mut self, gpu: &Gpu, lamps: &mut [VisibleLamp], options: &DrawOptions) {
        let narrow_angle = |lamp: &VisibleLamp| lamp.light.spot_angle.filter(|&angle| angle <= MAX_SINGLE_MAP_ANGLE);
        let face_count = |lamp: &VisibleLamp| if narrow_angle(lamp).is_some() { 1 } else { CUBE_FACES.len() as u32 };
        self.tiling = tiling(lamps.iter().filter(|lamp| lamp.light.shadows).map(face_count).sum(), options);
        self.maps.clear();
        self.sources.clear();
        for visible in lamps.iter_mut().filter(|lamp| lamp.light.shadows) {
            (visible.lamp.first_map, visible.lamp.map_count) = (self.maps.len() as u32, face_count(visible));
            let (position, range) = (visible.lamp.position, visible.lamp.range);
            let (axes, slope) = match narrow_angle(visible) {
                Some(angle) => (&[visible.lamp.axis][..], libm::tanf(angle.to_radians() / 2.0)),
                None => (&CUBE_FACES[..], 1.0),
            };
            for &axis in axes {
                self.maps.push(projection(position, axis, slope, self.tiling.side as f32));
                self.sources.push(Source { entity: visible.entity.clone(), position, range });
            }
        }
        let bytes = bytemuck::cast_slice(&self.maps);
        if self.map_buffer.size() < bytes.len() as u64 {
            let size = bytes.len().next_power_of_two();
            self.map_buffer = layouts::buffer(&gpu.device, "lamp maps", size, BufferUsages::STORAGE);
        }
        gpu.queue.write_buffer(&self.map_buffer, 0, bytes);
    }

    /// Draws the maps, and returns their atlas.
    pub fn record(
        &mut self,
        (gpu, layouts): (&Gpu, &Layouts),
        encoder: &mut wgpu::CommandEncoder,
        (view, draws): (&View, &DrawList),
    ) -> wgpu::TextureView {
        let atlas = self.tiling.texture(&gpu.device, &mut self.atlas);
        if self.maps.is_empty() {
            return atlas;
        }
        let groups = self.views.write((gpu, layouts), view, &self.maps);
        let mut pass = begin(encoder, &groups[0], None, Some((&atlas, LoadOp::Clear(1.0), StoreOp::Store)));
        for (tile, (map, source)) in self.maps.iter().zip(&self.sources).enumerate() {
            let frustum = Frustum::new(&map.shadow_from_eye);
            self.tiling.select(&mut pass, tile);
            pass.set_bind_group(0, &groups[tile], &[]);
            draws.record_casters(&mut pass, |caster| {
                source.is_blocked_by(caster, &draws.entities[caster.entity], &frustum)
            });
        }
        drop(pass);
        atlas
    }
}

fn tiling(count: u32, options: &DrawOptions) -> Tiling {
    if count == 0 {
        return Tiling::UNUSED;
    }
    let (max_side, max_atlas_side) = match options.quality {
        Quality::Draft => (256, 2048),
        Quality::Full => (options.size.0.max(options.size.1).next_power_of_two().clamp(256, 512), 4096),
    };
    let columns = (count - 1).isqrt() + 1;
    // Powers of two, so that shadows seldom change as lamps come into view.
    let side = (max_atlas_side / columns.next_power_of_two()).clamp(MIN_TILE_SIDE, max_side);
    Tiling { columns, rows: count.div_ceil(columns), side }
}

/// Looks along `axis`, with `slope` the tangent of half the angle inside the border. Depth reaches 1 at infinity.
fn projection(position: Vec3, axis: Vec3, slope: f32, side: f32) -> Cascade {
    let slope = slope * side / (side - 2.0 * BORDER);
    let (right, up) = axis.normalize().any_orthonormal_pair();
    let perspective = Mat4::from_cols(Vec4::X / slope, Vec4::Y / slope, vec4(0.0, 0.0, 1.0, 1.0), Vec4::Z * -NEAR);
    let lamp_from_eye =
        Mat4::from_mat3(Mat3::from_cols(right, up, axis).transpose()) * Mat4::from_translation(-position);
    Cascade::new(perspective * lamp_from_eye, 2.0 * slope / side)
}
