//! The classic GPU cloth: Verlet and Jacobi on a grid, with a dispatch for each pass and one cloth at a time.
//!
//! Its WGSL is not fenced. It is charged for wind, solve and normals, and has no hash or readings to fetch.

use super::stage::Grid;
use super::{Baseline, NORMAL_DRAG, SKIN_FRICTION, Solver, Stage};
use crate::bench::gauge::{Gauge, Link, Stretch};
use crate::bench::results::Setting;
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
    most_substeps: 4096,
    substep_cost: 1,
    start: |gpu, stage, setting| Box::new(Verlet::new(gpu, stage, setting)),
};

/// The GPU starts on one submission while the next is encoded.
const DISPATCHES_A_SUBMISSION: usize = 32;
/// m/s at which gusts cross a scene.
const GUST_SPEED: f32 = 8.0;

/// A place and a normal.
type Vertex = [Vec4; 2];

/// As in `verlet.wgsl`, and padded to the alignment of a dynamic offset.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct ClothRecord {
    counts: UVec2,
    spacing: Vec2,
    origin: Vec3,
    first_particle: u32,
    gravity: Vec3,
    step: f32,
    drag: Vec2,
    kept: f32,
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
    fn of(grid: &Grid, world: &World, step: f32) -> Self {
        let (spec, wind) = (&grid.spec, world.wind);
        Self {
            counts: grid.counts,
            spacing: grid.spacing,
            origin: grid.world_from_local.translation,
            gravity: spec.gravity.unwrap_or(world.settings.gravity),
            step,
            drag: vec2(NORMAL_DRAG, SKIN_FRICTION) * (0.5 * world.settings.air_density / spec.density),
            kept: (-grid.damping_rate() * step).exp(),
            thickness: spec.thickness,
            friction: spec.friction,
            ground_height: spec.ground_height.unwrap_or(-1e30),
            wind_response: spec.wind_response,
            wind_direction: wind.direction.normalize_or_zero(),
            wind_strength: wind.strength,
            gust_strength: wind.gust_strength,
            gust_spacing: wind.gust_frequency / GUST_SPEED,
            turbulence: wind.turbulence,
            ..Self::zeroed()
        }
    }
}

/// As in `verlet.wgsl`.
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

/// By [`Pass`].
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
    /// The two buffers of places change roles from one to the other.
    groups: [wgpu::BindGroup; 2],
    /// The group that reads the latest places.
    side: usize,
    /// What a tick does to each cloth, with how many times the roles have changed by then.
    plan: Vec<(Pass, usize)>,
}

impl Verlet {
    fn new(gpu: &Gpu, stage: &Stage, setting: Setting) -> Self {
        let mut colliders: Vec<_> = stage.world.entities.values().filter_map(collider_record).collect();
        let (collider_count, step) = (colliders.len() as u32, TICK_SECONDS / setting.substeps as f32);
        // No buffer can be bound empty.
        colliders.push(Zeroable::zeroed());
        let (mut records, mut places) = (Vec::new(), Vec::new());
        for grid in &stage.grids {
            let (first_particle, turn) = (places.len() as u32, grid.world_from_local.rotation);
            records.push(ClothRecord { first_particle, collider_count, ..ClothRecord::of(grid, &stage.world, step) });
            places.extend(grid.cells().map(|cell| (turn * grid.rest_position(cell)).extend(1.0)));
            grid.pinned.iter().for_each(|pin| places[(first_particle + pin) as usize].w = 0.0);
        }

        let zeros = vec![0_u8; places.len() * size_of::<Vertex>()];
        let [uniforms, vertices] = [compute::buffer(gpu, "cloths", &records), compute::buffer(gpu, "vertices", &zeros)];
        let [moves, winds] = ["moves", "winds"].map(|label| compute::buffer(gpu, label, &zeros[..zeros.len() / 2]));
        let [even, odd] = ["even places", "odd places"].map(|label| compute::buffer(gpu, label, &places));
        let (colliders, layout) = (compute::buffer(gpu, "colliders", &colliders), layout(gpu));
        let groups = [[&even, &odd], [&odd, &even]].map(|[before, after]| {
            let size = wgpu::BufferSize::new(size_of::<ClothRecord>() as u64);
            let cloth = wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer: &uniforms, offset: 0, size });
            let others = [&colliders, before, after, &moves, &winds, &vertices].map(wgpu::Buffer::as_entire_binding);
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
            grids: stage.grids.clone(),
            wind: stage.world.wind,
            wind_field: stage.world.wind_field,
            records,
            uniforms,
            vertices,
            pipelines: ENTRY_POINTS.map(|name| compute::pipeline(gpu, &module, name, Some(&layout))),
            groups,
            side: 0,
            plan: iter::once((Pass::SampleWind, 0)).chain(passes.zip(0..)).collect(),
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
        for (number, record) in self.records.iter().enumerate() {
            let (offset, particles) = ([(number * size_of::<ClothRecord>()) as u32], record.counts.element_product());
            for dispatches in self.plan.chunks(DISPATCHES_A_SUBMISSION) {
                let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
                let mut compute = encoder.begin_compute_pass(&Default::default());
                for &(pass, changes) in dispatches {
                    compute.set_pipeline(&self.pipelines[pass as usize]);
                    compute.set_bind_group(0, &self.groups[(self.side + changes) % 2], &offset);
                    compute::dispatch(&mut compute, particles);
                }
                drop(compute);
                self.gpu.submit([encoder.finish()]);
            }
        }
        self.side = (self.side + self.plan.last().map_or(0, |(_, changes)| *changes)) % 2;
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
    fn links(&self) -> Vec<Link> {
        Grid::links(&self.grids)
    }

    fn tick(&mut self) -> Result<f64, Diagnostic> {
        let (finished, milliseconds) = timed(|| {
            self.submit_tick();
            compute::finish(&self.gpu)
        });
        finished.map(|()| milliseconds)
    }

    fn stretch(&self, gauge: &Gauge) -> Result<Stretch, Diagnostic> {
        gauge.read(&self.vertices, size_of::<Vertex>())
    }

    fn places(&self) -> Result<Vec<Vec3>, Diagnostic> {
        let vertices: Vec<Vertex> = self.gpu.download(&self.vertices, 0..self.vertices.size())?;
        let origins =
            self.records.iter().flat_map(|it| iter::repeat_n(it.origin, it.counts.element_product() as usize));
        Ok(origins.zip(vertices).map(|(origin, [place, _])| origin + place.truncate()).collect())
    }
}
