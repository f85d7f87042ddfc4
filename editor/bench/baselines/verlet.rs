//! The textbook GPU cloth baseline: Verlet integration and Jacobi iterations on a grid, with one dispatch per iteration
//! and per cloth.
//!
//! Its WGSL is not fenced for determinism. Wind, solve and normals are timed, and it reads back no hash or readings.

use super::scene::Grid;
use super::{Baseline, BaselineScene, NORMAL_DRAG, SKIN_FRICTION, Solver};
use crate::bench::meter::{Edge, Stretch, StretchMeter};
use crate::bench::results::SolverSetting;
use crate::bench::{compute, timed};
use bytemuck::{Pod, Zeroable};
use glam::{UVec2, Vec2, Vec3, Vec4, vec2};
use halyard_runtime::physics::{LiveEntity, TICK_SECONDS, WindField, World};
use halyard_runtime::scene::{Shape, Wind};
use halyard_runtime::{Diagnostic, Gpu};
use std::iter;

pub const VERLET: Baseline = Baseline {
    name: "verlet",
    features: &[],
    passes: &[1, 2, 4, 8],
    max_substeps: 4096,
    substep_cost: 1,
    start: |gpu, scene, setting| Box::new(Verlet::new(gpu, scene, setting)),
};

/// Work is split into submissions so that the GPU runs one while the next is encoded.
const DISPATCHES_PER_SUBMISSION: usize = 32;
/// The speed at which gusts cross a scene, in m/s.
const GUST_SPEED: f32 = 8.0;

/// A position and a normal.
type Vertex = [Vec4; 2];

/// Matches `Cloth` in `verlet.wgsl`, padded to the alignment of a dynamic offset.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct ClothRecord {
    counts: UVec2,
    spacing: Vec2,
    origin: Vec3,
    first_particle: u32,
    gravity: Vec3,
    dt: f32,
    drag: Vec2,
    damping_factor: f32,
    thickness: f32,
    friction: f32,
    ground_height: f32,
    collider_count: u32,
    wind_response: f32,
    wind_direction: Vec3,
    wind_strength: f32,
    gust_strength: f32,
    gust_spacing: f32,
    gust_phase: f32,
    turbulence: f32,
    broad_eddies: Vec4,
    fine_eddies: Vec4,
    padding: [Vec4; 7],
}

impl ClothRecord {
    fn of(grid: &Grid, world: &World, dt: f32) -> Self {
        let (spec, wind) = (&grid.spec, world.wind);
        Self {
            counts: grid.counts,
            spacing: grid.spacing,
            origin: grid.world_from_local.translation,
            gravity: spec.gravity.unwrap_or(world.settings.gravity),
            dt,
            drag: vec2(NORMAL_DRAG, SKIN_FRICTION) * (0.5 * world.settings.air_density / spec.material().density),
            damping_factor: (-grid.damping_rate() * dt).exp(),
            thickness: spec.thickness(),
            friction: spec.material().friction,
            ground_height: spec.ground_height.unwrap_or(-1e30),
            wind_response: spec.wind_response.max(),
            wind_direction: wind.direction.normalize_or_zero(),
            wind_strength: wind.strength,
            gust_strength: wind.gust_strength,
            gust_spacing: wind.gust_frequency / GUST_SPEED,
            turbulence: wind.turbulence,
            ..Self::zeroed()
        }
    }
}

/// Matches `Collider` in `verlet.wgsl`.
fn collider_record(entity: &LiveEntity) -> Option<[Vec4; 2]> {
    let (collider, pose) = (entity.spec.collider.as_ref()?, entity.world_from_local);
    let radius = if let Shape::Sphere { radius } = collider.shape { radius } else { 0.0 };
    Some([pose.translation.extend(radius), (pose.rotation * Vec3::Y).extend(collider.friction)])
}

#[derive(Clone, Copy)]
enum Pass {
    SampleWind,
    Integrate,
    Relax,
    WriteVertices,
}

/// Indexed by [`Pass`].
const ENTRY_POINTS: [&str; 4] = ["sample_wind", "integrate", "relax", "write_vertices"];

struct Verlet {
    gpu: Gpu,
    grids: Vec<Grid>,
    wind: Wind,
    wind_field: WindField,
    records: Vec<ClothRecord>,
    uniforms: wgpu::Buffer,
    vertices: wgpu::Buffer,
    pipelines: [wgpu::ComputePipeline; 4],
    /// Ping-pong bind groups, which swap the two position buffers.
    groups: [wgpu::BindGroup; 2],
    /// The index of the group that reads the latest positions.
    current_group: usize,
    /// The passes of one tick for one cloth, each with the number of buffer swaps before it.
    schedule: Vec<(Pass, usize)>,
}

impl Verlet {
    fn new(gpu: &Gpu, scene: &BaselineScene, setting: SolverSetting) -> Self {
        let mut colliders: Vec<_> = scene.world.entities.values().filter_map(collider_record).collect();
        let (collider_count, dt) = (colliders.len() as u32, TICK_SECONDS / setting.substeps as f32);
        // An empty buffer cannot be bound.
        colliders.push(Zeroable::zeroed());
        let (mut records, mut positions) = (Vec::new(), Vec::new());
        for grid in &scene.grids {
            let (first_particle, rotation) = (positions.len() as u32, grid.world_from_local.rotation);
            records.push(ClothRecord { first_particle, collider_count, ..ClothRecord::of(grid, &scene.world, dt) });
            positions.extend(grid.cells().map(|cell| (rotation * grid.rest_position(cell)).extend(1.0)));
            grid.pinned.iter().for_each(|pin| positions[(first_particle + pin) as usize].w = 0.0);
        }

        let zeros = vec![0_u8; positions.len() * size_of::<Vertex>()];
        let [uniforms, vertices] = [compute::buffer(gpu, "cloths", &records), compute::buffer(gpu, "vertices", &zeros)];
        let [displacements, winds] =
            ["moves", "winds"].map(|label| compute::buffer(gpu, label, &zeros[..zeros.len() / 2]));
        let [even, odd] = ["even places", "odd places"].map(|label| compute::buffer(gpu, label, &positions));
        let (colliders, layout) = (compute::buffer(gpu, "colliders", &colliders), layout(gpu));
        let groups = [[&even, &odd], [&odd, &even]].map(|[before, after]| {
            let size = wgpu::BufferSize::new(size_of::<ClothRecord>() as u64);
            let cloth = wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer: &uniforms, offset: 0, size });
            let others =
                [&colliders, before, after, &displacements, &winds, &vertices].map(wgpu::Buffer::as_entire_binding);
            compute::group(gpu, &layout, iter::once(cloth).chain(others))
        });
        let module = gpu.device.create_shader_module(wgpu::include_wgsl!("verlet.wgsl"));
        let layout = gpu.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label: None,
            bind_group_layouts: &[Some(&layout)],
            immediate_size: 0,
        });

        let substep = iter::once(Pass::Integrate).chain(iter::repeat_n(Pass::Relax, setting.passes as usize));
        let passes = iter::repeat_n(substep, setting.substeps as usize).flatten().chain([Pass::WriteVertices]);
        Self {
            gpu: gpu.clone(),
            grids: scene.grids.clone(),
            wind: scene.world.wind,
            wind_field: scene.world.wind_field,
            records,
            uniforms,
            vertices,
            pipelines: ENTRY_POINTS.map(|name| compute::pipeline(gpu, &module, name, Some(&layout))),
            groups,
            current_group: 0,
            schedule: iter::once((Pass::SampleWind, 0)).chain(passes.zip(0..)).collect(),
        }
    }

    fn submit_tick(&mut self) {
        for record in &mut self.records {
            let phase = self.wind_field.phase_at(&self.wind, record.origin);
            record.gust_phase = phase.gust;
            (record.broad_eddies, record.fine_eddies) = (phase.broad_eddies.extend(0.0), phase.fine_eddies.extend(0.0));
        }
        self.wind_field.advance(&self.wind);
        self.gpu.queue.write_buffer(&self.uniforms, 0, bytemuck::cast_slice(&self.records));
        for (index, record) in self.records.iter().enumerate() {
            let (offset, particles) = ([(index * size_of::<ClothRecord>()) as u32], record.counts.element_product());
            for dispatches in self.schedule.chunks(DISPATCHES_PER_SUBMISSION) {
                let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
                let mut compute = encoder.begin_compute_pass(&Default::default());
                for &(pass, swaps) in dispatches {
                    compute.set_pipeline(&self.pipelines[pass as usize]);
                    compute.set_bind_group(0, &self.groups[(self.current_group + swaps) % 2], &offset);
                    compute::dispatch(&mut compute, particles);
                }
                drop(compute);
                self.gpu.submit([encoder.finish()]);
            }
        }
        self.current_group = (self.current_group + self.schedule.last().map_or(0, |(_, swaps)| *swaps)) % 2;
    }
}

fn layout(gpu: &Gpu) -> wgpu::BindGroupLayout {
    let entry = |binding| {
        let storage = wgpu::BufferBindingType::Storage { read_only: binding < 3 };
        let ty = if binding == 0 { wgpu::BufferBindingType::Uniform } else { storage };
        let ty = wgpu::BindingType::Buffer { ty, has_dynamic_offset: binding == 0, min_binding_size: None };
        wgpu::BindGroupLayoutEntry { binding, visibility: wgpu::ShaderStages::COMPUTE, ty, count: None }
    };
    let entries: Vec<_> = (0..7).map(entry).collect();
    gpu.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
}

impl Solver for Verlet {
    fn edges(&self) -> Vec<Edge> {
        Grid::edges(&self.grids)
    }

    fn tick(&mut self) -> Result<f64, Diagnostic> {
        let (finished, milliseconds) = timed(|| {
            self.submit_tick();
            compute::finish(&self.gpu)
        });
        finished.map(|()| milliseconds)
    }

    fn stretch(&self, meter: &StretchMeter) -> Result<Stretch, Diagnostic> {
        meter.read(&self.vertices, size_of::<Vertex>())
    }

    fn positions(&self) -> Result<Vec<Vec3>, Diagnostic> {
        let vertices: Vec<Vertex> = self.gpu.download(&self.vertices, 0..self.vertices.size())?;
        let origins =
            self.records.iter().flat_map(|it| iter::repeat_n(it.origin, it.counts.element_product() as usize));
        Ok(origins.zip(vertices).map(|(origin, [position, _])| origin + position.truncate()).collect())
    }
}
