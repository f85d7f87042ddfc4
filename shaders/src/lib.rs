//! Halyard's WGSL, and the compiler that makes it give the same bits on every GPU.
//!
//! [`compile`] joins a shader with its imports and validates it. Under `sim/` it also replaces every float operation
//! with a form that no driver can round differently, and rejects those that have none.
//!
//! This crate is a part of `halyard-runtime`. Nothing in it is a stable interface.

mod compose;
mod error;
mod fence;
mod hints;
mod text;

use compose::Composed;
pub use compose::imports;
pub use error::ShaderError;
use error::{CompileResult, OffsetError};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use std::collections::BTreeMap;

/// The name and text of every built-in shader, in order of name.
pub const BUILT_IN: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/built_in.rs"));

/// The files that users are meant to override. Their names, functions and imports stay stable between releases.
pub const STABLE: [&str; 4] = ["sim/wind.wgsl", "sim/extra_forces.wgsl", "render/surface.wgsl", "render/tone.wgsl"];

/// The group of the read-only storage buffer that the compiler adds to every shader under `sim/`.
pub const FENCE_GROUP: u32 = 0;
/// The binding of that buffer.
pub const FENCE_BINDING: u32 = 0;
/// What the host must bind there: a zero, and the bits of 2^-100, below which floats are flushed to zero.
pub const FENCE_WORDS: [u32; 4] = [0, (127 - 100) << 23, 0, 0];

/// naga recurses over its input, and a caller's thread may have little stack. Only the pages in use are ever mapped.
const STACK_BYTES: usize = 256 << 20;

/// A valid shader, ready for `wgpu::ShaderSource::Naga`.
#[derive(Clone, Debug)]
pub struct Compiled {
    /// The shader, fenced if it is under `sim/`.
    pub module: naga::Module,
    /// naga's analysis of the module.
    pub info: ModuleInfo,
    source: Composed,
}

impl Compiled {
    /// Whether it and all that it imports have the built-in text.
    pub fn is_built_in(&self) -> bool {
        self.is_from(&BTreeMap::new())
    }

    /// Whether compiling with `overrides` would give the same result.
    pub fn is_from(&self, overrides: &BTreeMap<String, String>) -> bool {
        self.source.is_from(overrides)
    }

    /// An error at a span of [`Self::module`]. An undefined span stands for the top of the file.
    pub fn error_at(&self, span: naga::Span, cause: String, remedy: String) -> ShaderError {
        self.source.locate(OffsetError::new(span, cause, remedy))
    }

    /// Where a function's name is declared. naga keeps no span for an entry point.
    pub fn function_span(&self, name: &str) -> naga::Span {
        let tokens = || text::tokens(&self.source.code);
        let declared = tokens().zip(tokens().skip(1)).find(|((_, before), (_, word))| *before == "fn" && *word == name);
        declared.map_or(naga::Span::UNDEFINED, |(_, (start, _))| (start..start + name.len()).into())
    }
}

/// The text of a built-in shader.
pub fn built_in(name: &str) -> Option<&'static str> {
    BUILT_IN.iter().find(|(known, _)| *known == name).map(|(_, text)| *text)
}

/// Compiles the shader `name`, such as `sim/wind.wgsl`. Files in `overrides` replace or add to the built-in ones.
pub fn compile(name: &str, overrides: &BTreeMap<String, String>) -> Result<Compiled, ShaderError> {
    let source = Composed::new(name, overrides)?;
    let built = std::thread::scope(|scope| {
        let worker = std::thread::Builder::new().stack_size(STACK_BYTES);
        match worker.spawn_scoped(scope, || build(&source.code, name.starts_with("sim/"))) {
            Ok(worker) => worker.join().unwrap_or_else(|_| Err(OffsetError::crash())),
            Err(error) => Err(OffsetError::new(
                naga::Span::UNDEFINED,
                format!("the shader compiler could not start: {error}"),
                "free some memory and try again",
            )),
        }
    });
    let (module, info) = built.map_err(|refusal| source.locate(refusal))?;
    Ok(Compiled { module, info, source })
}

fn build(code: &str, exact: bool) -> CompileResult<(naga::Module, ModuleInfo)> {
    let mut module = naga::front::wgsl::parse_str(code)?;
    if exact {
        // Optional features are allowed here so that the fence pass can reject them with a better message.
        let info = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module)?;
        fence::apply(&mut module, &info, code)?;
    }
    let info = Validator::new(ValidationFlags::all(), Capabilities::default()).validate(&module)?;
    Ok((module, info))
}
