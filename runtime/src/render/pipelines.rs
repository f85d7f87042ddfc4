//! The render pipelines. They are built all together or not at all, so a bad edit leaves the old set in use.

use super::Quality;
use super::draws::Instance;
use super::layer_pipelines::LayerPipelines;
use super::layouts::Layouts;
use super::targets::{COLOR, DEPTH, ID, MASK};
use crate::sim::Vertex;
use crate::sources::ShaderSources;
use crate::{Diagnostic, Gpu, shader};
use std::mem::offset_of;
use wgpu::VertexFormat::{Float32, Float32x3};
use wgpu::{CompareFunction, RenderPipeline};

const SURFACE: &str = "render/surface.wgsl";
const STRAND: &str = "render/strand.wgsl";
const SILHOUETTE: &str = "render/silhouette.wgsl";
const LAYERS: &str = "render/layers.wgsl";

/// Checks that the render shaders compile and fit the renderer. Needs no GPU.
pub fn check_shaders(sources: &ShaderSources) -> Result<(), Diagnostic> {
    [SURFACE, STRAND, SILHOUETTE, LAYERS]
        .into_iter()
        .chain(super::light_pipelines::SHADERS)
        .try_for_each(|name| shader::compile(name, sources).map(drop))
}

pub struct Lit {
    pub single_sided: RenderPipeline,
    pub double_sided: RenderPipeline,
    pub strand: RenderPipeline,
    pub ground: RenderPipeline,
    pub grid: RenderPipeline,
}

pub struct Pipelines {
    /// By [`Quality`].
    pub lit: [Lit; 2],
    pub shadow: RenderPipeline,
    pub strand_shadow: RenderPipeline,
    pub id: RenderPipeline,
    pub mask: RenderPipeline,
    pub layers: LayerPipelines,
}

impl Pipelines {
    pub fn build(gpu: &Gpu, layouts: &Layouts, sources: &ShaderSources) -> Result<Self, Diagnostic> {
        let load = |name: &'static str| {
            let compiled = shader::compile(name, sources)?;
            let module = gpu.checked(|| shader::module(gpu, name, compiled)).map_err(|cause| refused(name, &cause))?;
            Ok::<_, Diagnostic>((name, module))
        };
        let (surface, strand, silhouette) = (load(SURFACE)?, load(STRAND)?, load(SILHOUETTE)?);
        let unlit = Recipe {
            shader: &silhouette,
            groups: &[Some(&layouts.view)],
            vertex: "from_eye",
            cull_mode: None,
            fragment: None,
            depth: Some(CompareFunction::GreaterEqual),
            samples: 1,
        };
        let lit = |quality: Quality| {
            let groups = &[Some(&layouts.view), Some(&layouts.lighting)];
            let base = Recipe { shader: &surface, groups, vertex: "place", samples: quality.samples(), ..unlit };
            let culled = Recipe { cull_mode: Some(wgpu::Face::Back), ..base };
            Ok::<_, Diagnostic>(Lit {
                single_sided: culled.shading("shade_surface", COLOR, None).build(gpu)?,
                double_sided: base.shading("shade_surface", COLOR, None).build(gpu)?,
                strand: Recipe { shader: &strand, ..culled }.shading("shade_strand", COLOR, None).build(gpu)?,
                ground: culled.shading("shade_ground", COLOR, None).build(gpu)?,
                grid: base.shading("shade_grid", COLOR, Some(wgpu::BlendState::ALPHA_BLENDING)).build(gpu)?,
            })
        };
        let shadow = Recipe { vertex: "from_sun", depth: Some(CompareFunction::Less), ..unlit };
        let (_, layers) = load(LAYERS)?;
        let layers = gpu.checked(|| LayerPipelines::new(&gpu.device, &layouts.view, &layers));
        Ok(Self {
            layers: layers.map_err(|cause| refused(LAYERS, &cause))?,
            lit: [lit(Quality::Draft)?, lit(Quality::Full)?],
            shadow: shadow.build(gpu)?,
            strand_shadow: Recipe { shader: &strand, ..shadow }.build(gpu)?,
            id: unlit.shading("identify", ID, None).build(gpu)?,
            mask: Recipe { depth: None, ..unlit }.shading("mark", MASK, None).build(gpu)?,
        })
    }
}

/// What differs between one pipeline and another.
#[derive(Clone, Copy)]
struct Recipe<'a> {
    shader: &'a (&'a str, wgpu::ShaderModule),
    groups: &'a [Option<&'a wgpu::BindGroupLayout>],
    vertex: &'a str,
    cull_mode: Option<wgpu::Face>,
    fragment: Option<(&'a str, wgpu::TextureFormat, Option<wgpu::BlendState>)>,
    depth: Option<CompareFunction>,
    samples: u32,
}

impl<'a> Recipe<'a> {
    fn shading(self, entry: &'a str, format: wgpu::TextureFormat, blend: Option<wgpu::BlendState>) -> Self {
        Self { fragment: Some((entry, format, blend)), ..self }
    }

    fn build(self, gpu: &Gpu) -> Result<RenderPipeline, Diagnostic> {
        let (name, module) = self.shader;
        let attributes = [
            (0, Float32x3, offset_of!(Vertex, position)),
            (1, Float32x3, offset_of!(Vertex, normal)),
            (2, Float32x3, offset_of!(Vertex, tangent)),
            (3, Float32, offset_of!(Vertex, u)),
            (13, Float32, offset_of!(Vertex, v)),
            (14, Float32, offset_of!(Vertex, handedness)),
        ]
        .map(|(shader_location, format, offset)| wgpu::VertexAttribute {
            format,
            offset: offset as u64,
            shader_location,
        });
        let buffer = |stride: usize, step_mode, attributes| {
            Some(wgpu::VertexBufferLayout { array_stride: stride as u64, step_mode, attributes })
        };
        let buffers = [
            buffer(size_of::<Vertex>(), wgpu::VertexStepMode::Vertex, &attributes[..]),
            buffer(size_of::<Instance>(), wgpu::VertexStepMode::Instance, &Instance::ATTRIBUTES),
        ];
        let targets = [self.fragment.map(|(_, format, blend)| wgpu::ColorTargetState { blend, ..format.into() })];
        let layout = gpu.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: self.groups,
            ..Default::default()
        });
        let descriptor = wgpu::RenderPipelineDescriptor {
            label: Some(name),
            layout: Some(&layout),
            vertex: wgpu::VertexState {
                module,
                entry_point: Some(self.vertex),
                compilation_options: Default::default(),
                buffers: &buffers,
            },
            primitive: wgpu::PrimitiveState { cull_mode: self.cull_mode, ..Default::default() },
            depth_stencil: self.depth.map(|compare| wgpu::DepthStencilState {
                format: DEPTH,
                depth_write_enabled: Some(!matches!(self.fragment, Some((.., Some(_))))),
                depth_compare: Some(compare),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: wgpu::MultisampleState { count: self.samples, ..Default::default() },
            fragment: self.fragment.map(|(entry, ..)| wgpu::FragmentState {
                module,
                entry_point: Some(entry),
                compilation_options: Default::default(),
                targets: &targets,
            }),
            multiview_mask: None,
            cache: None,
        };
        gpu.checked(|| gpu.device.create_render_pipeline(&descriptor)).map_err(|cause| refused(name, &cause))
    }
}

pub fn refused(name: &str, cause: &str) -> Diagnostic {
    let remedy = "undo the last edit to this shader, or to one that it imports";
    Diagnostic::error(format!("the GPU refused this shader: {cause}"), remedy).in_file(name)
}
