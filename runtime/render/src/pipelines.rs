//! All the render pipelines. Edited shaders build as a whole set or not at all, so a bad edit leaves the old set in
//! use.

use super::effect_pipelines::EffectPipelines;
use super::layouts::Layouts;
use super::overlay_pipelines::OverlayPipelines;
use super::surface_pipelines::SurfacePipelines;
use halyard_core::sources::ShaderSources;
use halyard_core::{Diagnostic, parallel};
use halyard_gpu::Gpu;
use halyard_gpu::shader;
use halyard_gpu::shader::Shader;

const OVERLAYS: &str = "render/overlays.wgsl";

pub struct Pipelines {
    pub surfaces: SurfacePipelines,
    pub overlays: OverlayPipelines,
    pub effects: EffectPipelines,
}

impl Pipelines {
    pub fn build(gpu: &Gpu, layouts: &Layouts, sources: &ShaderSources) -> Result<Self, Diagnostic> {
        shader::check_folder("render/", sources)?;
        let surfaces = SurfacePipelines::new(gpu, layouts, sources)?;
        let effects = || EffectPipelines::build(gpu, layouts, sources);
        let overlays = || {
            let shader = Shader::load(gpu, OVERLAYS, sources)?;
            shader.make("all", |module| OverlayPipelines::new(&gpu.device, &layouts.view, module))
        };
        // Builds in parallel. Pipelines are cached on the `Gpu`, so asking for them again below costs nothing.
        let jobs: [&(dyn Fn() -> Result<(), Diagnostic> + Sync); 3] =
            [&|| surfaces.build_eagerly(sources), &|| effects().map(drop), &|| overlays().map(drop)];
        parallel::try_each(&jobs, |job| job())?;
        Ok(Self { overlays: overlays()?, effects: effects()?, surfaces })
    }
}
