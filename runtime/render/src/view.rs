//! The `View` uniform of `render/view.wgsl`: the camera, the sun's direction, and the shadow map that a pass draws.

use super::DrawOptions;
use super::cascades::Cascade;
use super::layouts::{self, Layouts};
use glam::{Mat4, Vec2, Vec3, vec2, vec3};
use halyard_gpu::Gpu;
use halyard_physics::World;

#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub struct View {
    pub clip_from_eye: Mat4,
    pub shadow_from_eye: Mat4,
    pub right: Vec3,
    pub haze_distance: f32,
    pub up: Vec3,
    pub shadow_texel: f32,
    pub forward: Vec3,
    pub orthographic_depth: f32,
    pub to_sun: Vec3,
    pub grid_spacing: f32,
    pub grid_center: Vec2,
    /// Pads to 256 bytes, the largest alignment that a device may require of a uniform's offset.
    padding: [f32; 14],
}

impl View {
    pub fn new(world: &World, options: &DrawOptions) -> Self {
        let (camera, aspect) = (&options.camera, options.size.0 as f32 / options.size.1 as f32);
        let [right, up] = [Vec3::X, Vec3::Y].map(|axis| camera.rotation() * axis);
        let sun = world.settings.sun;
        let [(east, south), (height, horizontal)] =
            [sun.azimuth, sun.elevation].map(|it| libm::sincosf(it.to_radians()));
        Self {
            clip_from_eye: camera.clip_from_eye(aspect),
            right: right * camera.half_extent(aspect).x,
            haze_distance: 60.0 + 6.0 * camera.distance,
            up: up * camera.half_extent(aspect).y,
            forward: camera.forward(),
            orthographic_depth: if camera.is_orthographic { camera.distance } else { 0.0 },
            grid_spacing: camera.grid_spacing().filter(|_| options.grid).unwrap_or(0.0),
            grid_center: vec2(camera.target.dot(right.round()), camera.target.dot(up.round())),
            to_sun: vec3(east * horizontal, height, south * horizontal),
            ..bytemuck::Zeroable::zeroed()
        }
    }
}

/// One copy of the uniform for each shadow map. Only the shadow fields differ, so the first also serves other passes.
#[derive(Default)]
pub struct Views {
    buffer: Option<wgpu::Buffer>,
    groups: Vec<wgpu::BindGroup>,
}

impl Views {
    /// Returns a bind group for each of `maps`, and always at least one.
    pub fn write(&mut self, (gpu, layouts): (&Gpu, &Layouts), view: &View, maps: &[Cascade]) -> &[wgpu::BindGroup] {
        let mut views = vec![*view; maps.len().max(1)];
        for (view, map) in views.iter_mut().zip(maps) {
            (view.shadow_from_eye, view.shadow_texel) = (map.shadow_from_eye, map.texel);
        }
        self.buffer.take_if(|_| self.groups.len() < views.len());
        let buffer = self.buffer.get_or_insert_with(|| {
            let (count, stride) = (views.len().next_power_of_two(), size_of::<View>());
            let buffer = layouts::buffer(&gpu.device, "views", count * stride, wgpu::BufferUsages::UNIFORM);
            let group = |index: usize| {
                let (offset, size) = ((index * stride) as u64, wgpu::BufferSize::new(stride as u64));
                let binding = wgpu::BufferBinding { buffer: &buffer, offset, size };
                layouts::group(&gpu.device, &layouts.view, [(0, wgpu::BindingResource::Buffer(binding))])
            };
            self.groups = (0..count).map(group).collect();
            buffer
        });
        gpu.queue.write_buffer(buffer, 0, bytemuck::cast_slice(&views));
        &self.groups[..views.len()]
    }
}
