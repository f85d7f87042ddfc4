//! The pipelines that draw meshes, lit and unlit.
//!
//! Edited shaders get all of theirs at once, so that a bad edit is refused whole. A software driver is slow to build
//! them, so there the built-in shaders, which cannot fail, get each when it is first used.

use super::Quality;
use super::attributes::Attributes;
use super::instance::Instance;
use super::layouts::Layouts;
use super::targets::{COLOR, DEPTH, ID, MASK};
use super::textures::Textures;
use halyard_core::sources::ShaderSources;
use halyard_core::{Diagnostic, parallel};
use halyard_gpu::Gpu;
use halyard_gpu::shader::Shader;
use halyard_physics::Vertex;
use std::collections::BTreeMap;
use std::sync::OnceLock;
use wgpu::{CompareFunction, RenderPipeline};

pub const SURFACE: &str = "render/surface.wgsl";
pub const SILHOUETTE: &str = "render/silhouette.wgsl";

/// In the order in which they are drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Style {
    /// Both sides, or with holes.
    Sheet,
    Solid,
    /// Blended, and yet it hides what is behind it, as a terrain must hide its own far side.
    Fading,
    Grid,
    Blended,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Purpose {
    Lit { style: Style, samples: u32 },
    Depth { style: Style, samples: u32 },
    Shadow,
    ShadowWithHoles,
    Id,
    Mask,
}

impl Purpose {
    fn is_lit(self) -> bool {
        matches!(self, Self::Lit { .. } | Self::Depth { .. })
    }

    fn label(self) -> String {
        format!("{self:?}")
    }
}

pub struct SurfacePipelines {
    gpu: Gpu,
    lit: (Shader, wgpu::PipelineLayout),
    unlit: (Shader, wgpu::PipelineLayout),
    built: BTreeMap<Purpose, OnceLock<Option<RenderPipeline>>>,
}

impl SurfacePipelines {
    pub fn new(gpu: &Gpu, layouts: &Layouts, sources: &ShaderSources) -> Result<Self, Diagnostic> {
        let (material, attributes) = (Textures::layout(&gpu.device), Attributes::layout(&gpu.device));
        let layout = |lighting| {
            gpu.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                bind_group_layouts: &[Some(&layouts.view), lighting, Some(&material), Some(&attributes)],
                ..Default::default()
            })
        };
        let styles = [Style::Sheet, Style::Solid, Style::Fading, Style::Grid, Style::Blended];
        let lit = |quality: Quality| styles.map(|style| Purpose::Lit { style, samples: quality.samples() });
        let depth =
            [Style::Sheet, Style::Solid].map(|style| Purpose::Depth { style, samples: Quality::Full.samples() });
        let unlit = [Purpose::Shadow, Purpose::ShadowWithHoles, Purpose::Id, Purpose::Mask];
        let purposes = [Quality::Draft, Quality::Full].into_iter().flat_map(lit).chain(depth).chain(unlit);
        Ok(Self {
            gpu: gpu.clone(),
            lit: (Shader::load(gpu, SURFACE, sources)?, layout(Some(&layouts.lighting))),
            unlit: (Shader::load(gpu, SILHOUETTE, sources)?, layout(None)),
            built: purposes.map(|purpose| (purpose, OnceLock::new())).collect(),
        })
    }

    /// Builds those that are not to wait for their first use. `sources` are those that this was made from.
    pub fn build_due(&self, sources: &ShaderSources) -> Result<(), Diagnostic> {
        let builds_all = !self.gpu.is_software();
        let is_due = |purpose: &Purpose| {
            let file = if purpose.is_lit() { SURFACE } else { SILHOUETTE };
            builds_all || Shader::is_due(&self.gpu, file, &purpose.label(), sources)
        };
        let due: Vec<_> = self.built.keys().copied().filter(is_due).collect();
        parallel::try_each(&due, |&purpose| self.make(purpose).map(drop))
    }

    /// `None` if the device could not build it, which is then the device's failure.
    pub fn get(&self, purpose: Purpose) -> Option<&RenderPipeline> {
        let made = || self.make(purpose).map_err(|problem| self.gpu.fail(problem.cause)).ok();
        self.built[&purpose].get_or_init(made).as_ref()
    }

    fn make(&self, purpose: Purpose) -> Result<RenderPipeline, Diagnostic> {
        let (shader, layout) = if purpose.is_lit() { &self.lit } else { &self.unlit };
        shader.make(&purpose.label(), |module| self.build(purpose, module, layout))
    }

    fn build(&self, purpose: Purpose, module: &wgpu::ShaderModule, layout: &wgpu::PipelineLayout) -> RenderPipeline {
        let (style, samples) = match purpose {
            Purpose::Lit { style, samples } | Purpose::Depth { style, samples } => (Some(style), samples),
            _ => (None, 1),
        };
        let nearer = Some(CompareFunction::GreaterEqual);
        let (vertex, fragment, format, depth) = match purpose {
            Purpose::Lit { style: Style::Grid, .. } => ("place", Some("shade_grid"), Some(COLOR), nearer),
            Purpose::Lit { .. } => ("place", Some("shade_surface"), Some(COLOR), nearer),
            Purpose::Depth { .. } => ("place_alone", Some("shade_nothing"), Some(COLOR), nearer),
            Purpose::Shadow => ("from_sun", None, None, Some(CompareFunction::Less)),
            Purpose::ShadowWithHoles => ("from_sun_with_holes", Some("leave_holes"), None, Some(CompareFunction::Less)),
            Purpose::Id => ("from_eye", Some("identify"), Some(ID), nearer),
            Purpose::Mask => ("from_eye", Some("mark"), Some(MASK), None),
        };
        let blend = (style >= Some(Style::Fading)).then_some(wgpu::BlendState::ALPHA_BLENDING);
        let is_depth = matches!(purpose, Purpose::Depth { .. });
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
                cull_mode: (style == Some(Style::Solid)).then_some(wgpu::Face::Back),
                ..Default::default()
            },
            depth_stencil: depth.map(|compare| wgpu::DepthStencilState {
                format: DEPTH,
                depth_write_enabled: Some(style <= Some(Style::Fading)),
                depth_compare: Some(compare),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: wgpu::MultisampleState {
                count: samples,
                alpha_to_coverage_enabled: samples > 1 && !is_depth && style == Some(Style::Sheet),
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
