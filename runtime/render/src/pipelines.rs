//! The render pipelines. Those of edited shaders are built all together or not at all, so a bad edit
//! leaves the old set in use.

use super::layer_pipelines::LayerPipelines;
use super::layouts::Layouts;
use super::light_pipelines::LightPipelines;
use super::surface_pipelines::SurfacePipelines;
use halyard_core::sources::ShaderSources;
use halyard_core::{Diagnostic, parallel};
use halyard_gpu::Gpu;
use halyard_gpu::shader;
use halyard_gpu::shader::Shader;

const LAYERS: &str = "render/layers.wgsl";

pub struct Pipelines {
    pub surfaces: SurfacePipelines,
    pub layers: LayerPipelines,
    pub lights: LightPipelines,
}

impl Pipelines {
    pub fn build(gpu: &Gpu, layouts: &Layouts, sources: &ShaderSources) -> Result<Self, Diagnostic> {
        shader::check_folder("render/", sources)?;
        let surfaces = SurfacePipelines::new(gpu, layouts, sources)?;
        let lights = || LightPipelines::build(gpu, layouts, sources);
        let layers = || {
            let shader = Shader::load(gpu, LAYERS, sources)?;
            shader.make("all", |module| LayerPipelines::new(&gpu.device, &layouts.view, module))
        };
        // The device keeps what is built here, so asking for it again costs nothing.
        let jobs: [&(dyn Fn() -> Result<(), Diagnostic> + Sync); 3] =
            [&|| surfaces.build_due(sources), &|| lights().map(drop), &|| layers().map(drop)];
        parallel::try_each(&jobs, |job| job())?;
        Ok(Self { layers: layers()?, lights: lights()?, surfaces })
    }
}
