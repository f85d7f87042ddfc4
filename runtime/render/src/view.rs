//! The `View` uniform of `render/view.wgsl`: the camera, the sun's direction, and the cascade that a pass draws.

use super::Shot;
use super::cascades::{Cascade, MOST_CASCADES};
use super::layouts::{self, Layouts};
use glam::{Mat4, Vec2, Vec3, vec3};
use halyard_gpu::Gpu;
use halyard_physics::World;

#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub struct View {
    pub clip_from_eye: Mat4,
    shadow_from_eye: Mat4,
    pub right: Vec3,
    haze_distance: f32,
    pub up: Vec3,
    shadow_texel: f32,
    pub forward: Vec3,
    gap: f32,
    pub to_sun: Vec3,
    /// To 256 bytes, the coarsest alignment that a device may ask of a uniform.
    padding: [f32; 17],
}

impl View {
    pub fn new(world: &World, shot: &Shot) -> Self {
        let (camera, aspect) = (&shot.camera, shot.size.0 as f32 / shot.size.1 as f32);
        let forward = camera.ray(Vec2::ZERO, aspect);
        let sun = world.settings.sun;
        let [(east, south), (height, level)] = [sun.azimuth, sun.elevation].map(|it| libm::sincosf(it.to_radians()));
        Self {
            clip_from_eye: camera.clip_from_eye(aspect),
            right: camera.ray(Vec2::X, aspect) - forward,
            haze_distance: 60.0 + 6.0 * camera.distance,
            up: camera.ray(Vec2::Y, aspect) - forward,
            forward,
            to_sun: vec3(east * level, height, south * level),
            ..bytemuck::Zeroable::zeroed()
        }
    }
}

/// A copy of the view for each cascade. They differ in nothing else, so the first also serves the other passes.
pub struct Views {
    buffer: wgpu::Buffer,
    pub groups: [wgpu::BindGroup; MOST_CASCADES],
}

impl Views {
    pub fn new(device: &wgpu::Device, layouts: &Layouts) -> Self {
        let buffer = layouts::buffer(device, "views", MOST_CASCADES * size_of::<View>(), wgpu::BufferUsages::UNIFORM);
        let groups = std::array::from_fn(|index| {
            let (offset, size) = ((index * size_of::<View>()) as u64, wgpu::BufferSize::new(size_of::<View>() as u64));
            let binding = wgpu::BufferBinding { buffer: &buffer, offset, size };
            layouts::group(device, &layouts.view, [(0, wgpu::BindingResource::Buffer(binding))])
        });
        Self { buffer, groups }
    }

    pub fn write(&self, gpu: &Gpu, view: &View, cascades: &[Cascade]) {
        let mut views = [*view; MOST_CASCADES];
        for (view, cascade) in views.iter_mut().zip(cascades) {
            (view.shadow_from_eye, view.shadow_texel) = (cascade.shadow_from_eye, cascade.texel);
        }
        gpu.queue.write_buffer(&self.buffer, 0, bytemuck::cast_slice(&views));
    }
}
