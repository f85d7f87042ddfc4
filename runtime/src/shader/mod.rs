//! Compiles shaders for the host: an override must be valid, and must still fit the code that binds and runs it.

mod interface;

use crate::sources::ShaderSources;
use crate::{Diagnostic, Gpu, Location};
pub use halyard_shaders::Compiled;
use halyard_shaders::ShaderError;
use std::borrow::Cow;

/// Compiles a shader such as `sim/solve.wgsl`, and checks it against the built-in one of that name. Needs no GPU.
pub fn compile(name: &str, overrides: &ShaderSources) -> Result<Compiled, Diagnostic> {
    let compiled = halyard_shaders::compile(name, overrides)?;
    if !compiled.is_among_built_ins() && halyard_shaders::built_in(name).is_some() {
        interface::check(&compiled, &halyard_shaders::compile(name, &ShaderSources::new())?)?;
    }
    Ok(compiled)
}

pub fn module(gpu: &Gpu, name: &str, compiled: Compiled) -> wgpu::ShaderModule {
    let force_loop_bounding = !compiled.is_among_built_ins();
    let checks = wgpu::ShaderRuntimeChecks { force_loop_bounding, ..wgpu::ShaderRuntimeChecks::checked() };
    let source = wgpu::ShaderSource::Naga(Cow::Owned(compiled.module));
    // SAFETY: the only check ever left out is the counter that makes each loop finite. The built-in shaders' loops
    // end by themselves, and the counter is back as soon as any override could write to the buffers that they read.
    unsafe {
        gpu.device.create_shader_module_trusted(wgpu::ShaderModuleDescriptor { label: Some(name), source }, checks)
    }
}

impl From<ShaderError> for Diagnostic {
    fn from(error: ShaderError) -> Self {
        let location = Location { line: error.line, column: error.column, excerpt: error.excerpt };
        Self { location: Some(Box::new(location)), ..Self::error(error.cause, error.remedy).in_file(error.file) }
    }
}
