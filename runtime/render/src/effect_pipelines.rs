//! The pipelines that draw no mesh: light culling, sky prefiltering, the background, post-processing and the outline.

use super::layouts::Layouts;
use super::targets::{DEPTH, HDR, OUTPUT};
use super::{DrawOptions, Quality};
use halyard_core::Diagnostic;
use halyard_core::sources::ShaderSources;
use halyard_gpu::Gpu;
use halyard_gpu::shader::Shader;
use halyard_scene::Sky;
use wgpu::{BindGroupLayout, BlendState, ComputePipeline, RenderPipeline};

const BACKGROUND: &str = "render/background.wgsl";
const CLUSTERS: &str = "render/clusters.wgsl";
const POST_PROCESS: &str = "render/post_process.wgsl";
const OUTLINE: &str = "render/outline.wgsl";
const PREFILTER: &str = "render/prefilter.wgsl";
const SHADERS: [&str; 5] = [BACKGROUND, CLUSTERS, POST_PROCESS, OUTLINE, PREFILTER];

pub struct EffectPipelines {
    pub prefilter: ComputePipeline,
    pub sort_lamps: ComputePipeline,
    /// The sky and the stars, by [`Quality`].
    background: [[RenderPipeline; 2]; 2],
    pub threshold_bloom: ComputePipeline,
    pub downsample_bloom: ComputePipeline,
    pub upsample_bloom: ComputePipeline,
    pub resolve: ComputePipeline,
    pub resolve_draft: RenderPipeline,
    pub outline: RenderPipeline,
}

impl EffectPipelines {
    pub fn build(gpu: &Gpu, layouts: &Layouts, sources: &ShaderSources) -> Result<Self, Diagnostic> {
        let [background, clusters, post_process, outline, prefilter] =
            SHADERS.map(|name| PipelineBuilder::load(gpu, name, sources));
        let (background, post_process) = (background?, post_process?);
        let background_at = |quality: Quality| {
            let (groups, samples) = ([&layouts.view, &layouts.lighting], Some(quality.samples()));
            let additive = Some(BlendState::PREMULTIPLIED_ALPHA_BLENDING);
            Ok::<_, Diagnostic>([
                background.render(groups, ["cover", "shade_sky"], None, samples)?,
                background.render(groups, ["place_star", "shade_star"], additive, samples)?,
            ])
        };
        let bloom = |entry| post_process.compute([&layouts.bloom, &layouts.lights], entry);
        let (draft, blended) = ([&layouts.resolve_draft, &layouts.lights], Some(BlendState::ALPHA_BLENDING));
        Ok(Self {
            background: [background_at(Quality::Draft)?, background_at(Quality::Full)?],
            prefilter: prefilter?.compute([&layouts.view, &layouts.prefilter], "prefilter")?,
            sort_lamps: clusters?.compute([&layouts.view, &layouts.clusters], "sort_lamps")?,
            threshold_bloom: bloom("threshold_bloom")?,
            downsample_bloom: bloom("downsample_bloom")?,
            upsample_bloom: bloom("upsample_bloom")?,
            resolve: post_process.compute([&layouts.resolve, &layouts.lights], "resolve")?,
            resolve_draft: post_process.render(draft, ["fullscreen", "resolve_draft"], None, None)?,
            outline: outline?.render([&layouts.view, &layouts.mask], ["fullscreen", "shade_outline"], blended, None)?,
        })
    }

    /// Records the sky and its stars in the forward pass, after the opaque draws.
    pub fn record_background(&self, pass: &mut wgpu::RenderPass, sky: &Sky, options: &DrawOptions) {
        let [fill, star] = &self.background[options.quality as usize];
        pass.set_pipeline(fill);
        pass.draw(0..3, 0..1);
        if let Some(stars) = sky.stars.filter(|_| !options.camera.is_orthographic) {
            pass.set_pipeline(star);
            pass.draw(0..4, 0..stars.count);
        }
    }
}

struct PipelineBuilder<'a> {
    gpu: &'a Gpu,
    shader: Shader,
}

impl<'a> PipelineBuilder<'a> {
    fn load(gpu: &'a Gpu, name: &'static str, sources: &ShaderSources) -> Result<Self, Diagnostic> {
        Ok(Self { gpu, shader: Shader::load(gpu, name, sources)? })
    }

    fn layout(&self, groups: [&BindGroupLayout; 2]) -> wgpu::PipelineLayout {
        let descriptor = wgpu::PipelineLayoutDescriptor { bind_group_layouts: &groups.map(Some), ..Default::default() };
        self.gpu.device.create_pipeline_layout(&descriptor)
    }

    fn compute(&self, groups: [&BindGroupLayout; 2], entry: &str) -> Result<ComputePipeline, Diagnostic> {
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

    /// With `forward_samples` it draws in the forward pass, behind everything. Without, it draws on the tone-mapped
    /// output.
    fn render(
        &self,
        groups: [&BindGroupLayout; 2],
        [vertex, fragment]: [&str; 2],
        blend: Option<BlendState>,
        forward_samples: Option<u32>,
    ) -> Result<RenderPipeline, Diagnostic> {
        let format = if forward_samples.is_some() { HDR } else { OUTPUT };
        let label = format!("{fragment} {forward_samples:?}");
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
                depth_stencil: forward_samples.map(|_| wgpu::DepthStencilState {
                    format: DEPTH,
                    depth_write_enabled: Some(false),
                    depth_compare: Some(wgpu::CompareFunction::GreaterEqual),
                    stencil: Default::default(),
                    bias: Default::default(),
                }),
                multisample: wgpu::MultisampleState { count: forward_samples.unwrap_or(1), ..Default::default() },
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
