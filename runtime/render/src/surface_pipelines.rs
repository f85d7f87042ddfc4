//! The pipelines that draw meshes, lit and unlit.
//!
//! An edited shader has all of its pipelines built at once, so that a bad edit is rejected whole. A software driver
//! builds them slowly, so there the built-in shaders, which cannot fail, build each on first use.

use super::Quality;
use super::attributes::AttributeCache;
use super::characters::skinning::skinning_pipeline;
use super::instance::Instance;
use super::layouts::Layouts;
use super::targets::{DEPTH, HDR, ID, MASK};
use super::textures::TextureCache;
use halyard_core::sources::ShaderSources;
use halyard_core::{Diagnostic, parallel};
use halyard_gpu::Gpu;
use halyard_gpu::shader::Shader;
use halyard_physics::Vertex;
use std::collections::BTreeMap;
use std::sync::OnceLock;
use wgpu::{CompareFunction, RenderPipeline};

const SURFACE: &str = "render/surface.wgsl";
const SILHOUETTE: &str = "render/silhouette.wgsl";

/// How a surface is culled and blended. Draws are sorted in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum DrawMode {
    /// Opaque and two-sided, or alpha-tested.
    TwoSided,
    /// Opaque, with back faces culled.
    Opaque,
    /// Blended, but writes depth: a terrain with a faded edge must hide its own far side.
    Fading,
    Grid,
    Blended,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum PipelineKey {
    Lit { mode: DrawMode, samples: u32 },
    Depth { mode: DrawMode, samples: u32 },
    Shadow,
    MaskedShadow,
    Id,
    Mask,
    Ghost { samples: u32 },
}

impl PipelineKey {
    fn is_lit(self) -> bool {
        matches!(self, Self::Lit { .. } | Self::Depth { .. })
    }

    fn label(self) -> String {
        format!("{self:?}")
    }
}

pub struct SurfacePipelines {
    gpu: Gpu,
    pub skinning: wgpu::ComputePipeline,
    lit: (Shader, wgpu::PipelineLayout),
    unlit: (Shader, wgpu::PipelineLayout),
    built: BTreeMap<PipelineKey, OnceLock<Option<RenderPipeline>>>,
}

impl SurfacePipelines {
    pub fn new(gpu: &Gpu, layouts: &Layouts, sources: &ShaderSources) -> Result<Self, Diagnostic> {
        let (material, attributes) = (TextureCache::layout(&gpu.device), AttributeCache::layout(&gpu.device));
        let layout = |lighting| {
            gpu.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                bind_group_layouts: &[Some(&layouts.view), lighting, Some(&material), Some(&attributes)],
                ..Default::default()
            })
        };
        let modes = [DrawMode::TwoSided, DrawMode::Opaque, DrawMode::Fading, DrawMode::Grid, DrawMode::Blended];
        let lit = |quality: Quality| modes.map(|mode| PipelineKey::Lit { mode, samples: quality.samples() });
        let depth = [DrawMode::TwoSided, DrawMode::Opaque]
            .map(|mode| PipelineKey::Depth { mode, samples: Quality::Full.samples() });
        let unlit = [PipelineKey::Shadow, PipelineKey::MaskedShadow, PipelineKey::Id, PipelineKey::Mask];
        let qualities = [Quality::Draft, Quality::Full];
        let ghosts = qualities.map(|quality| PipelineKey::Ghost { samples: quality.samples() });
        let keys = qualities.into_iter().flat_map(lit).chain(depth).chain(unlit).chain(ghosts);
        Ok(Self {
            gpu: gpu.clone(),
            skinning: skinning_pipeline(gpu, sources)?,
            lit: (Shader::load(gpu, SURFACE, sources)?, layout(Some(&layouts.lighting))),
            unlit: (Shader::load(gpu, SILHOUETTE, sources)?, layout(None)),
            built: keys.map(|key| (key, OnceLock::new())).collect(),
        })
    }

    /// Builds the pipelines that must not wait for first use. `sources` must be those given to [`Self::new`].
    pub fn build_eagerly(&self, sources: &ShaderSources) -> Result<(), Diagnostic> {
        let builds_all = !self.gpu.is_software();
        let is_due = |key: &PipelineKey| {
            let file = if key.is_lit() { SURFACE } else { SILHOUETTE };
            builds_all || Shader::needs_warm_up(&self.gpu, file, &key.label(), sources)
        };
        let due: Vec<_> = self.built.keys().copied().filter(is_due).collect();
        parallel::try_each(&due, |&key| self.make(key).map(drop))
    }

    /// `None` if it could not be built, which is reported as a failure of the device.
    pub fn get(&self, key: PipelineKey) -> Option<&RenderPipeline> {
        let build_now = || self.make(key).map_err(|problem| self.gpu.fail(problem.cause)).ok();
        self.built[&key].get_or_init(build_now).as_ref()
    }

    fn make(&self, key: PipelineKey) -> Result<RenderPipeline, Diagnostic> {
        let (shader, layout) = if key.is_lit() { &self.lit } else { &self.unlit };
        shader.make(&key.label(), |module| self.build(key, module, layout))
    }

    fn build(&self, key: PipelineKey, module: &wgpu::ShaderModule, layout: &wgpu::PipelineLayout) -> RenderPipeline {
        let (mode, samples) = match key {
            PipelineKey::Lit { mode, samples } | PipelineKey::Depth { mode, samples } => (Some(mode), samples),
            PipelineKey::Ghost { samples } => (Some(DrawMode::Blended), samples),
            _ => (None, 1),
        };
        let nearer = Some(CompareFunction::GreaterEqual);
        let (vertex, fragment, format, depth) = match key {
            PipelineKey::Lit { mode: DrawMode::Grid, .. } => ("place", Some("shade_grid"), Some(HDR), nearer),
            PipelineKey::Lit { .. } => ("place", Some("shade_surface"), Some(HDR), nearer),
            PipelineKey::Depth { .. } => ("place_alone", Some("shade_nothing"), Some(HDR), nearer),
            PipelineKey::Shadow => ("place_shadow", None, None, Some(CompareFunction::Less)),
            PipelineKey::MaskedShadow => {
                ("place_masked_shadow", Some("shade_masked_shadow"), None, Some(CompareFunction::Less))
            }
            PipelineKey::Id => ("place_unlit", Some("shade_id"), Some(ID), nearer),
            PipelineKey::Mask => ("place_unlit", Some("shade_mask"), Some(MASK), None),
            PipelineKey::Ghost { .. } => ("place_ghost", Some("shade_ghost"), Some(HDR), nearer),
        };
        let blend = (mode >= Some(DrawMode::Fading)).then_some(wgpu::BlendState::ALPHA_BLENDING);
        let is_depth = matches!(key, PipelineKey::Depth { .. });
        let write_mask = if is_depth { wgpu::ColorWrites::empty() } else { wgpu::ColorWrites::ALL };
        let target = format.map(|format| Some(wgpu::ColorTargetState { format, blend, write_mask }));
        let buffer = |stride: usize, step_mode, attributes| {
            Some(wgpu::VertexBufferLayout { array_stride: stride as u64, step_mode, attributes })
        };
        self.gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: fragment.or(Some(vertex)),
            layout: Some(layout),
            vertex: wgpu::VertexState {
                module,
                entry_point: Some(vertex),
                compilation_options: Default::default(),
                buffers: &[
                    Some(Vertex::LAYOUT),
                    buffer(size_of::<Instance>(), wgpu::VertexStepMode::Instance, &Instance::ATTRIBUTES),
                ],
            },
            primitive: wgpu::PrimitiveState {
                cull_mode: (mode == Some(DrawMode::Opaque)).then_some(wgpu::Face::Back),
                ..Default::default()
            },
            depth_stencil: depth.map(|compare| wgpu::DepthStencilState {
                format: DEPTH,
                depth_write_enabled: Some(mode <= Some(DrawMode::Fading)),
                depth_compare: Some(compare),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: wgpu::MultisampleState {
                count: samples,
                alpha_to_coverage_enabled: samples > 1 && !is_depth && mode == Some(DrawMode::TwoSided),
                ..Default::default()
            },
            fragment: fragment.map(|entry| wgpu::FragmentState {
                module,
                entry_point: Some(entry),
                compilation_options: Default::default(),
                targets: target.as_slice(),
            }),
            multiview_mask: None,
            cache: None,
        })
    }
}
