//! The `View` uniform of `render/view.wgsl`: the camera, the sun's direction, and the cascade that a pass draws.

use super::DrawOptions;
use super::cascades::{Cascade, MAX_CASCADES};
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

/// One copy of the uniform for each cascade. Only the shadow fields differ, so the first also serves the other passes.
pub struct Views {
    buffer: wgpu::Buffer,
    pub groups: [wgpu::BindGroup; MAX_CASCADES],
}

impl Views {
    pub fn new(device: &wgpu::Device, layouts: &Layouts) -> Self {
        let buffer = layouts::buffer(device, "views", MAX_CASCADES * size_of::<View>(), wgpu::BufferUsages::UNIFORM);
        let groups = std::array::from_fn(|index| {
            let (offset, size) = ((index * size_of::<View>()) as u64, wgpu::BufferSize::new(size_of::<View>() as u64));
            let binding = wgpu::BufferBinding { buffer: &buffer, offset, size };
            layouts::group(device, &layouts.view, [(0, wgpu::BindingResource::Buffer(binding))])
        });
        Self { buffer, groups }
    }

    pub fn write(&self, gpu: &Gpu, view: &View, cascades: &[Cascade]) {
        let mut views = [*view; MAX_CASCADES];
        for (view, cascade) in views.iter_mut().zip(cascades) {
            (view.shadow_from_eye, view.shadow_texel) = (cascade.shadow_from_eye, cascade.texel);
        }
        gpu.queue.write_buffer(&self.buffer, 0, bytemuck::cast_slice(&views));
    }
}
