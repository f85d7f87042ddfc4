//! The pipelines that draw no mesh: those that prepare the lighting, fill in the sky, and finish the picture.

use super::Quality;
use super::layouts::Layouts;
use super::targets::{COLOR, DEPTH, PICTURE};
use halyard_core::Diagnostic;
use halyard_core::sources::ShaderSources;
use halyard_gpu::Gpu;
use halyard_gpu::shader::Shader;
use halyard_scene::Sky;
use wgpu::{BindGroupLayout, BlendState, ComputePipeline, RenderPipeline};

const BACKGROUND: &str = "render/background.wgsl";
const CLUSTERS: &str = "render/clusters.wgsl";
const DEVELOP: &str = "render/develop.wgsl";
const OUTLINE: &str = "render/outline.wgsl";
const PREFILTER: &str = "render/prefilter.wgsl";
pub const SHADERS: [&str; 5] = [BACKGROUND, CLUSTERS, DEVELOP, OUTLINE, PREFILTER];

pub struct LightPipelines {
    pub prefilter: ComputePipeline,
    pub sort_lamps: ComputePipeline,
    /// The sky and the stars, by [`Quality`].
    background: [[RenderPipeline; 2]; 2],
    pub gather_bloom: ComputePipeline,
    pub shrink_bloom: ComputePipeline,
    pub grow_bloom: ComputePipeline,
    pub develop: ComputePipeline,
    pub develop_draft: RenderPipeline,
    pub outline: RenderPipeline,
}

impl LightPipelines {
    pub fn build(gpu: &Gpu, layouts: &Layouts, sources: &ShaderSources) -> Result<Self, Diagnostic> {
        let [background, clusters, develop, outline, prefilter] = SHADERS.map(|name| Maker::load(gpu, name, sources));
        let (background, develop) = (background?, develop?);
        let behind = |quality: Quality| {
            let (groups, samples) = ([&layouts.view, &layouts.lighting], Some(quality.samples()));
            let added = Some(BlendState::PREMULTIPLIED_ALPHA_BLENDING);
            Ok::<_, Diagnostic>([
                background.drawing(groups, ["cover", "shade_sky"], None, samples)?,
                background.drawing(groups, ["place_star", "shade_star"], added, samples)?,
            ])
        };
        let bloom = |entry| develop.computing([&layouts.bloom, &layouts.lights], entry);
        let (draft, blended) = ([&layouts.develop_draft, &layouts.lights], Some(BlendState::ALPHA_BLENDING));
        Ok(Self {
            background: [behind(Quality::Draft)?, behind(Quality::Full)?],
            prefilter: prefilter?.computing([&layouts.view, &layouts.prefilter], "prefilter")?,
            sort_lamps: clusters?.computing([&layouts.view, &layouts.clusters], "sort_lamps")?,
            gather_bloom: bloom("gather_bloom")?,
            shrink_bloom: bloom("shrink_bloom")?,
            grow_bloom: bloom("grow_bloom")?,
            develop: develop.computing([&layouts.develop, &layouts.lights], "develop")?,
            develop_draft: develop.drawing(draft, ["cover", "develop_draft"], None, None)?,
            outline: outline?.drawing([&layouts.view, &layouts.mask], ["cover", "trace"], blended, None)?,
        })
    }

    /// Records the sky and its stars in the lit pass, after all that is opaque.
    pub fn record_background(&self, pass: &mut wgpu::RenderPass, sky: &Sky, quality: Quality) {
        let [fill, star] = &self.background[quality as usize];
        pass.set_pipeline(fill);
        pass.draw(0..3, 0..1);
        if let Some(stars) = sky.stars {
            pass.set_pipeline(star);
            pass.draw(0..4, 0..stars.count);
        }
    }
}

struct Maker<'a> {
    gpu: &'a Gpu,
    shader: Shader,
}

impl<'a> Maker<'a> {
    fn load(gpu: &'a Gpu, name: &'static str, sources: &ShaderSources) -> Result<Self, Diagnostic> {
        Ok(Self { gpu, shader: Shader::load(gpu, name, sources)? })
    }

    fn layout(&self, groups: [&BindGroupLayout; 2]) -> wgpu::PipelineLayout {
        let descriptor = wgpu::PipelineLayoutDescriptor { bind_group_layouts: &groups.map(Some), ..Default::default() };
        self.gpu.device.create_pipeline_layout(&descriptor)
    }

    fn computing(&self, groups: [&BindGroupLayout; 2], entry: &str) -> Result<ComputePipeline, Diagnostic> {
        self.shader.make(entry, |module| {
            self.gpu.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(entry),
                layout: Some(&self.layout(groups)),
                module,
                entry_point: Some(entry),
                compilation_options: Default::default(),
                cache: None,
            })
        })
    }

    /// With `lit_samples` it draws in the lit pass, behind everything. Without, it draws on the finished picture.
    fn drawing(
        &self,
        groups: [&BindGroupLayout; 2],
        [vertex, fragment]: [&str; 2],
        blend: Option<BlendState>,
        lit_samples: Option<u32>,
    ) -> Result<RenderPipeline, Diagnostic> {
        let format = if lit_samples.is_some() { COLOR } else { PICTURE };
        let label = format!("{fragment} {lit_samples:?}");
        self.shader.make(&label, |module| {
            self.gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some(fragment),
                layout: Some(&self.layout(groups)),
                vertex: wgpu::VertexState {
                    module,
                    entry_point: Some(vertex),
                    compilation_options: Default::default(),
                    buffers: &[],
                },
                primitive: wgpu::PrimitiveState {
                    topology: wgpu::PrimitiveTopology::TriangleStrip,
                    ..Default::default()
                },
                depth_stencil: lit_samples.map(|_| wgpu::DepthStencilState {
                    format: DEPTH,
                    depth_write_enabled: Some(false),
                    depth_compare: Some(wgpu::CompareFunction::GreaterEqual),
                    stencil: Default::default(),
                    bias: Default::default(),
                }),
                multisample: wgpu::MultisampleState { count: lit_samples.unwrap_or(1), ..Default::default() },
                fragment: Some(wgpu::FragmentState {
                    module,
                    entry_point: Some(fragment),
                    compilation_options: Default::default(),
                    targets: &[Some(wgpu::ColorTargetState { blend, ..format.into() })],
                }),
                multiview_mask: None,
                cache: None,
            })
        })
    }
}
