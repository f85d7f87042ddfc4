//! Tests of the shader compiler. They read no files, so the binary can be carried to a computer with another GPU.

mod accuracy;
mod exactness;
mod gpu;
mod inputs;
mod refusals;
mod sources;
mod twin;

use halyard_shaders::{Compiled, ShaderError};

/// Compiles the first of some named files.
fn compile(files: &[(&str, &str)]) -> Result<Compiled, ShaderError> {
    let overrides = files.iter().map(|(name, text)| (name.to_string(), text.to_string())).collect();
    halyard_shaders::compile(files[0].0, &overrides)
}
