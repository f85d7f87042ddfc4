//! The per-device cache of shader modules and their pipelines.
//!
//! A device keeps the last few versions of each shader, so a reload rebuilds only what the edit affects, and threads
//! share what any of them has built.

use super::{Compiled, compile, lru_find, lru_insert};
use crate::Gpu;
use halyard_core::Diagnostic;
use halyard_core::sources::ShaderSources;
use parking_lot::Mutex;
use std::any::Any;
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

/// Locked while its value is built, so that two threads never build the same thing.
type Slot = Arc<Mutex<Option<Box<dyn Any + Send>>>>;

/// A device's versions of each shader, most recently used first.
#[derive(Default)]
pub struct ShaderCache(Mutex<BTreeMap<&'static str, Vec<Arc<Version>>>>);

struct Version {
    compiled: Arc<Compiled>,
    bounds_loops: bool,
    module: Slot,
    /// Pipelines and other objects built from the module, by label.
    built: Mutex<BTreeMap<String, Slot>>,
}

#[derive(Clone)]
pub struct Shader {
    gpu: Gpu,
    name: &'static str,
    version: Arc<Version>,
}

impl Shader {
    pub fn load(gpu: &Gpu, name: &'static str, overrides: &ShaderSources) -> Result<Self, Diagnostic> {
        let compiled = compile(name, overrides)?;
        let is_edit_in_folder = |(other, text): (&String, &String)| {
            other.split('/').next() == name.split('/').next() && halyard_shaders::built_in(other) != Some(text)
        };
        let bounds_loops = !compiled.is_built_in() || overrides.iter().any(is_edit_in_folder);
        let mut loaded = gpu.shaders.0.lock();
        let versions = loaded.entry(name).or_default();
        let version = lru_find(versions, |it| it.bounds_loops == bounds_loops && it.compiled.is_from(overrides));
        let (module, built) = Default::default();
        let version =
            version.unwrap_or_else(|| lru_insert(versions, Version { compiled, bounds_loops, module, built }.into()));
        Ok(Self { gpu: gpu.clone(), name, version })
    }

    /// Whether `label` should be built before `overrides` take effect. That is so if they change the shader, since the
    /// GPU may reject it, or if this device has used the label, since it would otherwise stall on next use.
    pub fn needs_warm_up(gpu: &Gpu, name: &str, label: &str, overrides: &ShaderSources) -> bool {
        let has_it = |version: &Arc<Version>| version.built.lock().contains_key(label);
        let is_used = gpu.shaders.0.lock().get(name).is_some_and(|versions| versions.iter().any(has_it));
        is_used || !overrides.is_empty() && !compile(name, overrides).is_ok_and(|compiled| compiled.is_built_in())
    }

    pub fn compiled(&self) -> &Compiled {
        &self.version.compiled
    }

    /// Returns the object cached under `label`, calling `build` if there is none. A label must always mean the same
    /// object.
    pub fn make<T: Any + Clone + Send>(
        &self,
        label: &str,
        build: impl FnOnce(&wgpu::ShaderModule) -> T,
    ) -> Result<T, Diagnostic> {
        let module = self.get_or_build(&self.version.module, || self.module())?;
        let slot = self.version.built.lock().entry(label.to_owned()).or_default().clone();
        self.get_or_build(&slot, || build(&module))
    }

    fn get_or_build<T: Any + Clone + Send>(&self, slot: &Slot, build: impl FnOnce() -> T) -> Result<T, Diagnostic> {
        let mut slot = slot.lock();
        if let Some(built) = slot.as_deref().and_then(|built| built.downcast_ref::<T>()) {
            return Ok(built.clone());
        }
        let built = self.gpu.checked(build).map_err(|cause| {
            let remedy = "undo the last edit to this shader, or to one that it imports";
            Diagnostic::error(format!("the GPU refused this shader: {cause}"), remedy).in_file(self.name)
        })?;
        *slot = Some(Box::new(built.clone()));
        Ok(built)
    }

    fn module(&self) -> wgpu::ShaderModule {
        let force_loop_bounding = self.version.bounds_loops;
        let checks = wgpu::ShaderRuntimeChecks { force_loop_bounding, ..wgpu::ShaderRuntimeChecks::checked() };
        let source = wgpu::ShaderSource::Naga(Cow::Owned(self.compiled().module.clone()));
        let descriptor = wgpu::ShaderModuleDescriptor { label: Some(self.name), source };
        // SAFETY: the only check ever disabled is loop bounding. The built-in shaders' loops terminate, and bounding is
        // enabled as soon as an override could write to the data that bounds them. No loop under `sim/` or `render/` is
        // bounded by data that the other folder writes.
        unsafe { self.gpu.device.create_shader_module_trusted(descriptor, checks) }
    }
}
