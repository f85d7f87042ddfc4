//! The solver's compute pipelines. An edited set is built and validated whole before anything uses it.

use halyard_core::sources::ShaderSources;
use halyard_core::{Diagnostic, parallel};
use halyard_gpu::Gpu;
use halyard_gpu::shader::Shader;
use halyard_shaders::Compiled;
use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

/// What the workgroups of a pass are spread over.
#[derive(Clone, Copy)]
pub enum JobKind {
    Particles,
    Patches,
    /// Of grids; and the columns too of a grid that one workgroup holds.
    Rows,
    Columns,
    /// The bodies whose BVH has more levels than one workgroup refits.
    TallBvhs,
    Vertices,
    Triangles,
    /// Of cloth that has triangles.
    TriangleParticles,
    Yarns,
    GarmentParticles,
    Cells,
    SoftBodyParticles,
    Skin,
    RenderVertices,
    BvhLeaves,
    Faces,
    /// Of particles that are reduced together.
    Chunks,
    /// These have no list of jobs.
    Proxies,
    Probes,
    Ties,
    /// Of the ties of bodies that are tied together.
    TieGroups,
    LeafPairs,
    Candidates,
    Contacts,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    SkinGarments,
    LimitToSkin,
    ClampToSkin,
    BeginTick,
    Integrate,
    IntegrateSimple,
    Rows,
    Columns,
    WideRows,
    WideColumns,
    TriangleForces,
    ApplyTriangleForces,
    Yarns,
    WideYarns,
    FinishTriangles,
    FemForces,
    ApplyFemForces,
    SolveTies,
    MeasureTies,
    IntegrateProxies,
    RefitLeaves,
    RefitBranches,
    QueryBvh,
    Untangle,
    FindCandidates,
    FindContacts,
    SolveContacts,
    CollideFaces,
    CollideFacesNearMeshes,
    PredictMotion,
    PredictMotionNearMeshes,
    TruncateMotion,
    CountCrossings,
    LimitStrain,
    LocateProbes,
    MeasureVolume,
    Measure,
    Vertices,
    Skin,
    RenderMesh,
}

/// By [`Stage`]: file, entry point and kind of job.
const STAGES: [(&str, &str, JobKind); 40] = [
    ("sim/garment/skinning.wgsl", "skin_garments", JobKind::GarmentParticles),
    ("sim/garment/limits.wgsl", "limit_to_skin", JobKind::GarmentParticles),
    ("sim/garment/limits.wgsl", "clamp_to_skin", JobKind::GarmentParticles),
    ("sim/step/begin_tick.wgsl", "begin_tick", JobKind::Particles),
    ("sim/step/integrate.wgsl", "integrate", JobKind::Particles),
    ("sim/step/integrate.wgsl", "integrate_simple", JobKind::Particles),
    ("sim/cloth/stretch_lines.wgsl", "solve_lines", JobKind::Rows),
    ("sim/cloth/stretch_lines.wgsl", "solve_lines", JobKind::Columns),
    ("sim/cloth/stretch_lines.wgsl", "solve_lines_wide", JobKind::Rows),
    ("sim/cloth/stretch_lines.wgsl", "solve_lines_wide", JobKind::Columns),
    ("sim/cloth/triangle_forces.wgsl", "triangle_forces", JobKind::Triangles),
    ("sim/cloth/triangle_forces.wgsl", "apply_triangle_forces", JobKind::TriangleParticles),
    ("sim/cloth/stretch_yarns.wgsl", "solve_yarns", JobKind::Yarns),
    ("sim/cloth/stretch_yarns.wgsl", "solve_yarns_wide", JobKind::Yarns),
    ("sim/cloth/triangle_forces.wgsl", "finish_triangles", JobKind::TriangleParticles),
    ("sim/soft_body/fem.wgsl", "fem_forces", JobKind::Cells),
    ("sim/soft_body/fem.wgsl", "apply_fem_forces", JobKind::SoftBodyParticles),
    ("sim/ties/solve_ties.wgsl", "solve_ties", JobKind::TieGroups),
    ("sim/ties/solve_ties.wgsl", "measure_ties", JobKind::Ties),
    ("sim/coupling/integrate_proxies.wgsl", "integrate_proxies", JobKind::Proxies),
    ("sim/collision/bvh_refit.wgsl", "refit_leaves", JobKind::BvhLeaves),
    ("sim/collision/bvh_refit.wgsl", "refit_branches", JobKind::TallBvhs),
    ("sim/collision/bvh_query.wgsl", "query_bvh", JobKind::BvhLeaves),
    ("sim/collision/untangling.wgsl", "untangle_crossings", JobKind::LeafPairs),
    ("sim/collision/find_candidates.wgsl", "find_candidates", JobKind::LeafPairs),
    ("sim/collision/find_contacts.wgsl", "find_contacts", JobKind::Candidates),
    ("sim/collision/contact_solve.wgsl", "solve_contacts", JobKind::Contacts),
    ("sim/collision/face_contacts.wgsl", "collide_faces", JobKind::Faces),
    ("sim/collision/face_contacts.wgsl", "collide_faces_near_meshes", JobKind::Faces),
    ("sim/collision/predict_motion.wgsl", "predict_motion", JobKind::Particles),
    ("sim/collision/predict_motion.wgsl", "predict_motion_near_meshes", JobKind::Particles),
    ("sim/collision/truncation.wgsl", "truncate_motion", JobKind::Contacts),
    ("sim/collision/untangling.wgsl", "count_crossings", JobKind::LeafPairs),
    ("sim/cloth/strain_limit.wgsl", "limit_strain", JobKind::Patches),
    ("sim/step/locate_probes.wgsl", "locate_probes", JobKind::Probes),
    ("sim/step/measure_volume.wgsl", "measure_volume", JobKind::Triangles),
    ("sim/step/measure.wgsl", "measure", JobKind::Chunks),
    ("sim/cloth/write_vertices.wgsl", "write_vertices", JobKind::Vertices),
    ("sim/soft_body/skinning.wgsl", "write_skin", JobKind::Skin),
    ("sim/cloth/render_mesh.wgsl", "write_render_mesh", JobKind::RenderVertices),
];

impl Stage {
    pub fn job_kind(self) -> JobKind {
        STAGES[self as usize].2
    }

    pub fn name(self) -> &'static str {
        match STAGES[self as usize] {
            (.., JobKind::Rows) => "solve_rows",
            (.., JobKind::Columns) => "solve_columns",
            (.., JobKind::Yarns) => "solve_yarns",
            (_, entry_point, _) => entry_point.trim_end_matches("_near_meshes"),
        }
    }
}

#[derive(Clone)]
pub struct Pass {
    pub pipeline: wgpu::ComputePipeline,
    pub layout: wgpu::BindGroupLayout,
    /// Of group 0.
    pub bindings: Vec<u32>,
}

pub struct Passes {
    /// The overrides that these were built from, without the renderer's.
    pub sources: Arc<ShaderSources>,
    gpu: Gpu,
    /// By [`Stage`].
    list: [OnceLock<Pass>; STAGES.len()],
}

/// Builds the pipelines for `overrides` ahead of time, so that adopting them does not wait. Any thread may call it.
pub fn prepare_shaders(gpu: &Gpu, overrides: &ShaderSources) -> Result<(), Diagnostic> {
    Passes::build(gpu, overrides).map(drop)
}

/// The overrides that can affect the simulation.
pub fn simulation_sources(overrides: &ShaderSources) -> ShaderSources {
    overrides
        .iter()
        .filter(|(name, _)| !name.starts_with("render/"))
        .map(|(name, text)| (name.clone(), text.clone()))
        .collect()
}

/// Group 1: the index of the substep, at a dynamic offset.
pub fn substep_layout(gpu: &Gpu) -> wgpu::BindGroupLayout {
    let entries = [entry(0, wgpu::BufferBindingType::Storage { read_only: true }, true)];
    gpu.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: Some("substep"), entries: &entries })
}

impl Passes {
    /// Builds every pass, so that no tick waits for one. A software driver would take half a minute over that, so there
    /// only edited passes, which may be refused, and those in use are built. The rest wait until a scene needs them.
    pub fn build(gpu: &Gpu, overrides: &ShaderSources) -> Result<Self, Diagnostic> {
        let passes = Self {
            sources: simulation_sources(overrides).into(),
            gpu: gpu.clone(),
            list: [const { OnceLock::new() }; _],
        };
        let is_due = |&index: &usize| {
            let (file, entry_point, _) = STAGES[index];
            !gpu.is_software() || Shader::needs_warm_up(gpu, file, entry_point, &passes.sources)
        };
        let due: Vec<_> = (0..STAGES.len()).filter(is_due).collect();
        parallel::try_each(&due, |&index| passes.built(index).map(drop))?;
        Ok(passes)
    }

    /// Whether an override may give forces that no scene field shows.
    pub fn has_custom_forces(&self) -> bool {
        ["sim/extra_forces.wgsl", "sim/wind.wgsl"].into_iter().any(|name| {
            self.sources.get(name).is_some_and(|text| Some(text.as_ref()) != halyard_shaders::built_in(name))
        })
    }

    /// Builds side by side those of `stages` that are not yet built.
    pub fn prepare(&self, stages: impl Iterator<Item = Stage>) -> Result<(), Diagnostic> {
        let missing: BTreeSet<_> = stages.filter(|&stage| self.list[stage as usize].get().is_none()).collect();
        parallel::try_each(&Vec::from_iter(missing), |&stage| self.get(stage).map(drop))
    }

    pub fn get(&self, stage: Stage) -> Result<&Pass, Diagnostic> {
        self.built(stage as usize)
    }

    fn built(&self, index: usize) -> Result<&Pass, Diagnostic> {
        if let Some(pass) = self.list[index].get() {
            return Ok(pass);
        }
        let (gpu, (file, entry_point, _)) = (&self.gpu, STAGES[index]);
        let shader = Shader::load(gpu, file, &self.sources)?;
        let entries = used_bindings(shader.compiled(), entry_point);
        let pass = shader.make(entry_point, |module| Pass::new(gpu, module, entry_point, &entries))?;
        Ok(self.list[index].get_or_init(|| pass))
    }
}

impl Pass {
    fn new(gpu: &Gpu, module: &wgpu::ShaderModule, name: &str, entries: &[wgpu::BindGroupLayoutEntry]) -> Self {
        let label = Some(name);
        let layout = gpu.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label, entries });
        let pipeline_layout = gpu.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label,
            bind_group_layouts: &[Some(&layout), Some(&substep_layout(gpu))],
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
        Self { pipeline, layout, bindings }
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
