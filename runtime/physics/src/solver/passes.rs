//! The solver's compute pipelines. An edited set is built and validated whole before anything uses it.

use halyard_core::sources::ShaderSources;
use halyard_core::{Diagnostic, parallel};
use halyard_gpu::Gpu;
use halyard_gpu::shader::Shader;
use halyard_shaders::Compiled;
use std::sync::{Arc, OnceLock};

/// What one workgroup of a pass serves.
#[derive(Clone, Copy)]
pub enum Work {
    Particles,
    Patches,
    /// Of grids; and the columns too of a grid that one workgroup holds.
    Rows,
    Columns,
    Bodies,
    Vertices,
    Cells,
    /// The particles of soft bodies alone.
    Nodes,
    Skin,
    Leaves,
    Feelers,
    /// Of particles that are summed up together.
    Runs,
    /// This has no list of jobs.
    Proxies,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    Begin,
    Advance,
    AdvancePlainly,
    Rows,
    Columns,
    WideRows,
    WideColumns,
    Solve,
    Stress,
    Spring,
    Carry,
    FitLeaves,
    FitBranches,
    Search,
    Touch,
    Meshes,
    Limit,
    Measure,
    Surface,
    Skin,
}

/// By [`Stage`]: file, entry point and work.
const STAGES: [(&str, &str, Work); 20] = [
    ("sim/begin.wgsl", "begin", Work::Particles),
    ("sim/advance.wgsl", "advance", Work::Particles),
    ("sim/advance.wgsl", "advance_plainly", Work::Particles),
    ("sim/yarns.wgsl", "tighten", Work::Rows),
    ("sim/yarns.wgsl", "tighten", Work::Columns),
    ("sim/yarns.wgsl", "tighten_widely", Work::Rows),
    ("sim/yarns.wgsl", "tighten_widely", Work::Columns),
    ("sim/solve.wgsl", "solve", Work::Patches),
    ("sim/cells.wgsl", "stress", Work::Cells),
    ("sim/cells.wgsl", "spring", Work::Nodes),
    ("sim/carry.wgsl", "carry", Work::Proxies),
    ("sim/bound.wgsl", "fit_leaves", Work::Leaves),
    ("sim/bound.wgsl", "fit_branches", Work::Bodies),
    ("sim/search.wgsl", "search", Work::Feelers),
    ("sim/touch.wgsl", "touch", Work::Feelers),
    ("sim/meshes.wgsl", "meet_meshes", Work::Particles),
    ("sim/limit.wgsl", "limit", Work::Patches),
    ("sim/measure.wgsl", "measure", Work::Runs),
    ("sim/surface.wgsl", "write_vertices", Work::Vertices),
    ("sim/skin.wgsl", "write_skin", Work::Skin),
];

impl Stage {
    pub fn name(self) -> &'static str {
        match STAGES[self as usize] {
            (.., Work::Rows) => "tighten_rows",
            (.., Work::Columns) => "tighten_columns",
            (_, entry_point, _) => entry_point,
        }
    }
}

#[derive(Clone)]
pub struct Pass {
    pub pipeline: wgpu::ComputePipeline,
    pub layout: wgpu::BindGroupLayout,
    /// Of group 0.
    pub bindings: Vec<u32>,
    pub work: Work,
}

pub struct Passes {
    /// The simulation's share of the overrides that these were built from.
    pub sources: Arc<ShaderSources>,
    gpu: Gpu,
    /// By [`Stage`].
    list: [OnceLock<Pass>; STAGES.len()],
}

/// Builds what a simulation on `gpu` needs to take on `overrides` without waiting. Any thread may call it.
pub fn prepare_shaders(gpu: &Gpu, overrides: &ShaderSources) -> Result<(), Diagnostic> {
    Passes::build(gpu, overrides).map(drop)
}

/// The overrides that can bear on the simulation.
pub fn simulation_sources(overrides: &ShaderSources) -> ShaderSources {
    overrides
        .iter()
        .filter(|(name, _)| !name.starts_with("render/"))
        .map(|(name, text)| (name.clone(), text.clone()))
        .collect()
}

/// Group 1: the number of the round, at a dynamic offset.
pub fn round_layout(gpu: &Gpu) -> wgpu::BindGroupLayout {
    let entries = [entry(0, wgpu::BufferBindingType::Storage { read_only: true }, true)];
    gpu.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: Some("round"), entries: &entries })
}

impl Passes {
    /// Edited shaders are built at once, so that a bad one is refused. The rest wait until a scene needs them.
    pub fn build(gpu: &Gpu, overrides: &ShaderSources) -> Result<Self, Diagnostic> {
        let passes = Self { sources: simulation_sources(overrides).into(), gpu: gpu.clone(), list: Default::default() };
        let is_due = |&index: &usize| Shader::needs_warm_up(gpu, STAGES[index].0, &index.to_string(), &passes.sources);
        let due: Vec<_> = (0..STAGES.len()).filter(is_due).collect();
        parallel::try_each(&due, |&index| passes.built(index).map(drop))?;
        Ok(passes)
    }

    pub fn get(&self, stage: Stage) -> Result<&Pass, Diagnostic> {
        self.built(stage as usize)
    }

    fn built(&self, index: usize) -> Result<&Pass, Diagnostic> {
        if let Some(pass) = self.list[index].get() {
            return Ok(pass);
        }
        let (gpu, (file, entry_point, work)) = (&self.gpu, STAGES[index]);
        let shader = Shader::load(gpu, file, &self.sources)?;
        let entries = used_bindings(shader.compiled(), entry_point);
        let pass = shader.make(&index.to_string(), |module| Pass::new(gpu, module, entry_point, &entries, work))?;
        Ok(self.list[index].get_or_init(|| pass))
    }
}

impl Pass {
    fn new(
        gpu: &Gpu,
        module: &wgpu::ShaderModule,
        name: &str,
        entries: &[wgpu::BindGroupLayoutEntry],
        work: Work,
    ) -> Self {
        let label = Some(name);
        let layout = gpu.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label, entries });
        let pipeline_layout = gpu.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label,
            bind_group_layouts: &[Some(&layout), Some(&round_layout(gpu))],
            immediate_size: 0,
        });
        let pipeline = gpu.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label,
            layout: Some(&pipeline_layout),
            module,
            entry_point: label,
            // Every pass fills its workgroup memory before reading it, and clearing it takes one thread a long time.
            compilation_options: wgpu::PipelineCompilationOptions {
                zero_initialize_workgroup_memory: false,
                ..Default::default()
            },
            cache: None,
        });
        let bindings = entries.iter().map(|entry| entry.binding).collect();
        Self { pipeline, layout, bindings, work }
    }
}

/// Only these are bound, since wgpu's cost for a dispatch grows with its buffers.
fn used_bindings(Compiled { module, info, .. }: &Compiled, entry_point: &str) -> Vec<wgpu::BindGroupLayoutEntry> {
    let position = module.entry_points.iter().position(|entry| entry.name == entry_point);
    let uses = info.get_entry_point(position.expect("the compiler checks entry points"));
    let used = module.global_variables.iter().filter(|(handle, _)| !uses[*handle].is_empty());
    used.filter_map(|(_, global)| {
        let binding = global.binding.as_ref().filter(|binding| binding.group == 0)?.binding;
        let kind = match global.space {
            naga::AddressSpace::Storage { access } => {
                wgpu::BufferBindingType::Storage { read_only: !access.contains(naga::StorageAccess::STORE) }
            }
            _ => wgpu::BufferBindingType::Uniform,
        };
        Some(entry(binding, kind, false))
    })
    .collect()
}

fn entry(binding: u32, ty: wgpu::BufferBindingType, has_dynamic_offset: bool) -> wgpu::BindGroupLayoutEntry {
    let ty = wgpu::BindingType::Buffer { ty, has_dynamic_offset, min_binding_size: None };
    wgpu::BindGroupLayoutEntry { binding, visibility: wgpu::ShaderStages::COMPUTE, ty, count: None }
}
