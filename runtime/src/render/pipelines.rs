//! The render pipelines. Those of edited shaders are built all together or not at all, so a bad edit
//! leaves the old set in use.

use super::layer_pipelines::LayerPipelines;
use super::layouts::Layouts;
use super::surface_pipelines::SurfacePipelines;
use crate::sources::ShaderSources;
use crate::{Diagnostic, Gpu, shader};

const SURFACE: &str = "render/surface.wgsl";
const SILHOUETTE: &str = "render/silhouette.wgsl";
const LAYERS: &str = "render/layers.wgsl";

/// Checks that the render shaders compile and fit the renderer. Needs no GPU.
pub fn check_shaders(sources: &ShaderSources) -> Result<(), Diagnostic> {
    [SURFACE, SILHOUETTE, LAYERS]
        .into_iter()
        .chain(super::light_pipelines::SHADERS)
        .chain([super::between::SHADER])
        .try_for_each(|name| shader::compile(name, sources).map(drop))
}

pub struct Pipelines {
    pub surfaces: SurfacePipelines,
    pub layers: LayerPipelines,
}

impl Pipelines {
    pub fn build(gpu: &Gpu, layouts: &Layouts, sources: &ShaderSources) -> Result<Self, Diagnostic> {
        let load = |name: &'static str| {
            let compiled = shader::compile(name, sources)?;
            gpu.checked(|| shader::module(gpu, name, compiled)).map_err(|cause| refused(name, &cause))
        };
        let surfaces = SurfacePipelines::new(gpu, layouts, load(SURFACE)?, load(SILHOUETTE)?);
        if !gpu.is_software() || !sources.is_empty() {
            gpu.checked(|| surfaces.build_now(true)).map_err(|cause| refused(SURFACE, &cause))?;
            gpu.checked(|| surfaces.build_now(false)).map_err(|cause| refused(SILHOUETTE, &cause))?;
        }
        let layers = load(LAYERS)?;
        let layers = gpu.checked(|| LayerPipelines::new(&gpu.device, &layouts.view, &layers));
        Ok(Self { surfaces, layers: layers.map_err(|cause| refused(LAYERS, &cause))? })
    }
}

pub fn refused(name: &str, cause: &str) -> Diagnostic {
    let remedy = "undo the last edit to this shader, or to one that it imports";
    Diagnostic::error(format!("the GPU refused this shader: {cause}"), remedy).in_file(name)
}
