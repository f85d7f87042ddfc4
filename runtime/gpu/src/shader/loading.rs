//! Shaders on a device, with the pipelines made of them.
//!
//! A device keeps the last few versions of each. So a reload builds only what its edit reaches, and what one thread
//! has built, another takes up at no cost.

use super::{Compiled, compile, keep, recall};
use crate::Gpu;
use halyard_core::Diagnostic;
use halyard_core::sources::ShaderSources;
use parking_lot::Mutex;
use std::any::Any;
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

/// Locked while it is filled, so that two threads never build one thing.
type Slot = Arc<Mutex<Option<Box<dyn Any + Send>>>>;

/// A device's versions of each shader, most recently used first.
#[derive(Default)]
pub struct Loaded(Mutex<BTreeMap<&'static str, Vec<Arc<Version>>>>);

struct Version {
    compiled: Arc<Compiled>,
    counts_loops: bool,
    module: Slot,
    /// By label.
    made: Mutex<BTreeMap<String, Slot>>,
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
        let is_edit_beside = |(other, text): (&String, &String)| {
            other.split('/').next() == name.split('/').next() && halyard_shaders::built_in(other) != Some(text)
        };
        let counts_loops = !compiled.is_built_in() || overrides.iter().any(is_edit_beside);
        let mut loaded = gpu.shaders.0.lock();
        let versions = loaded.entry(name).or_default();
        let version = recall(versions, |it| it.counts_loops == counts_loops && it.compiled.is_from(overrides));
        let (module, made) = Default::default();
        let version =
            version.unwrap_or_else(|| keep(versions, Version { compiled, counts_loops, module, made }.into()));
        Ok(Self { gpu: gpu.clone(), name, version })
    }

    /// Whether `label` is to be made before `overrides` come into force: because an edit reaches it, and so the GPU
    /// may refuse it; or because this device has had a use for it, and would otherwise stop to wait for it.
    pub fn is_due(gpu: &Gpu, name: &str, label: &str, overrides: &ShaderSources) -> bool {
        let has_it = |version: &Arc<Version>| version.made.lock().contains_key(label);
        let is_used = gpu.shaders.0.lock().get(name).is_some_and(|versions| versions.iter().any(has_it));
        is_used || !overrides.is_empty() && !compile(name, overrides).is_ok_and(|compiled| compiled.is_built_in())
    }

    pub fn compiled(&self) -> &Compiled {
        &self.version.compiled
    }

    /// What `build` makes of this version, now or earlier. One label must always stand for one thing.
    pub fn make<T: Any + Clone + Send>(
        &self,
        label: &str,
        build: impl FnOnce(&wgpu::ShaderModule) -> T,
    ) -> Result<T, Diagnostic> {
        let module = self.fill(&self.version.module, || self.module())?;
        let slot = self.version.made.lock().entry(label.to_owned()).or_default().clone();
        self.fill(&slot, || build(&module))
    }

    fn fill<T: Any + Clone + Send>(&self, slot: &Slot, build: impl FnOnce() -> T) -> Result<T, Diagnostic> {
        let mut slot = slot.lock();
        if let Some(made) = slot.as_deref().and_then(|made| made.downcast_ref::<T>()) {
            return Ok(made.clone());
        }
        let made = self.gpu.checked(build).map_err(|cause| {
            let remedy = "undo the last edit to this shader, or to one that it imports";
            Diagnostic::error(format!("the GPU refused this shader: {cause}"), remedy).in_file(self.name)
        })?;
        *slot = Some(Box::new(made.clone()));
        Ok(made)
    }

    fn module(&self) -> wgpu::ShaderModule {
        let force_loop_bounding = self.version.counts_loops;
        let checks = wgpu::ShaderRuntimeChecks { force_loop_bounding, ..wgpu::ShaderRuntimeChecks::checked() };
        let source = wgpu::ShaderSource::Naga(Cow::Owned(self.compiled().module.clone()));
        let descriptor = wgpu::ShaderModuleDescriptor { label: Some(self.name), source };
        // SAFETY: the only check ever left out is the counter that makes each loop finite. The built-in shaders' loops
        // end by themselves, and the counter is back as soon as an override could write to what bounds them. No loop
        // under `sim/` or `render/` is bounded by anything that the other folder writes.
        unsafe { self.gpu.device.create_shader_module_trusted(descriptor, checks) }
    }
}
