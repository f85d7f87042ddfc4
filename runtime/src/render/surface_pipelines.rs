//! The pipelines that draw meshes, lit and unlit.
//!
//! Edited shaders get all of theirs at once, so that a bad edit is refused whole. A software driver is slow to build
//! them, so there the built-in shaders, which cannot fail, get each when it is first used.

use super::Quality;
use super::instance::Instance;
use super::layouts::Layouts;
use super::targets::{COLOR, DEPTH, ID, MASK};
use super::textures::Textures;
use crate::Gpu;
use crate::sim::Vertex;
use std::collections::BTreeMap;
use std::sync::OnceLock;
use wgpu::{CompareFunction, RenderPipeline};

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

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Purpose {
    Lit { style: Style, samples: u32 },
    Depth { style: Style, samples: u32 },
    Shadow,
    ShadowWithHoles,
    Id,
    Mask,
}

pub struct SurfacePipelines {
    device: wgpu::Device,
    lit: (wgpu::ShaderModule, wgpu::PipelineLayout),
    unlit: (wgpu::ShaderModule, wgpu::PipelineLayout),
    built: BTreeMap<Purpose, OnceLock<RenderPipeline>>,
}

impl SurfacePipelines {
    pub fn new(gpu: &Gpu, layouts: &Layouts, surface: wgpu::ShaderModule, silhouette: wgpu::ShaderModule) -> Self {
        let material = Textures::layout(&gpu.device);
        let layout = |lighting| {
            gpu.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                bind_group_layouts: &[Some(&layouts.view), lighting, Some(&material)],
                ..Default::default()
            })
        };
        let styles = [Style::Sheet, Style::Solid, Style::Fading, Style::Grid, Style::Blended];
        let lit = |quality: Quality| styles.map(|style| Purpose::Lit { style, samples: quality.samples() });
        let depth =
            [Style::Sheet, Style::Solid].map(|style| Purpose::Depth { style, samples: Quality::Full.samples() });
        let unlit = [Purpose::Shadow, Purpose::ShadowWithHoles, Purpose::Id, Purpose::Mask];
        let purposes = [Quality::Draft, Quality::Full].into_iter().flat_map(lit).chain(depth).chain(unlit);
        Self {
            device: gpu.device.clone(),
            lit: (surface, layout(Some(&layouts.lighting))),
            unlit: (silhouette, layout(None)),
            built: purposes.map(|purpose| (purpose, OnceLock::new())).collect(),
        }
    }

    /// Builds those of the lit shader, or those of the other.
    pub fn build_now(&self, lit: bool) {
        let purposes =
            self.built.keys().filter(|purpose| matches!(purpose, Purpose::Lit { .. } | Purpose::Depth { .. }) == lit);
        purposes.for_each(|&purpose| _ = self.get(purpose));
    }

    pub fn get(&self, purpose: Purpose) -> &RenderPipeline {
        self.built[&purpose].get_or_init(|| self.build(purpose))
    }

    fn build(&self, purpose: Purpose) -> RenderPipeline {
        let (style, samples, (module, layout)) = match purpose {
            Purpose::Lit { style, samples } | Purpose::Depth { style, samples } => (Some(style), samples, &self.lit),
            _ => (None, 1, &self.unlit),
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
        let attributes = wgpu::vertex_attr_array![0 => Float32x4, 1 => Float32x4, 2 => Float32x4];
        self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: fragment.or(Some(vertex)),
            layout: Some(layout),
            vertex: wgpu::VertexState {
                module,
                entry_point: Some(vertex),
                compilation_options: Default::default(),
                buffers: &[
                    buffer(size_of::<Vertex>(), wgpu::VertexStepMode::Vertex, &attributes[..]),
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
