//! The frames of an export, grouped into animated meshes. An entity that reappears, or is rebuilt with an unrelated
//! topology, starts a new one.

use super::animated_mesh::AnimatedMesh;
use super::sampling::{FrameSampler, MeshKind, MeshSample};
use super::spill_file::SpillFile;
use super::{Format, Target, TickRange};
use halyard_core::Diagnostic;
use halyard_core::files::cannot_write;
use halyard_gpu::Gpu;
use halyard_physics::Frame;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

pub struct Clip {
    pub range: TickRange,
    /// The tick of each frame so far.
    pub ticks: Vec<u64>,
    /// In order of first appearance, and then of name.
    pub meshes: Vec<AnimatedMesh>,
    pub spill: SpillFile,
    pub warnings: Vec<Diagnostic>,
    target: Target,
    sampler: FrameSampler,
    /// The index of each mesh that is in the last frame.
    present: BTreeMap<(Arc<str>, MeshKind), usize>,
    warned: BTreeSet<String>,
}

impl Clip {
    pub fn new(target: &Target, range: TickRange) -> Result<Self, Diagnostic> {
        let spill = SpillFile::beside(&target.path).map_err(|error| cannot_write(&target.path, &error))?;
        let (ticks, meshes, warnings, present, warned) = Default::default();
        let sampler = FrameSampler::new(target.format == Format::Glb);
        Ok(Self { range, ticks, meshes, spill, warnings, target: target.clone(), sampler, present, warned })
    }

    pub fn add(&mut self, gpu: &Gpu, frame: &Frame) -> Result<(), Diagnostic> {
        self.ticks.push(frame.world.tick);
        let before = std::mem::take(&mut self.present);
        for sample in self.sampler.sample_frame(gpu, frame)? {
            let (key, name) = ((sample.name.clone(), sample.kind), sample.name.clone());
            if !is_finite(&sample) {
                let cause = format!("\"{name}\" has blown up, and is left out from then on");
                self.warn(cause, "run the scene to see why");
                continue;
            }
            if let Some(&index) = before.get(&key) {
                let mesh = &mut self.meshes[index];
                if mesh.append(&sample, &mut self.spill).map_err(|error| cannot_write(&self.target.path, &error))? {
                    if !mesh
                        .parts
                        .iter()
                        .map(|part| &part.material.authored)
                        .eq(sample.parts.iter().map(|part| &part.material.authored))
                    {
                        let cause =
                            format!("the material of \"{name}\" changes in the range, and only its first is exported");
                        self.warn(cause, "animate it in the other program");
                    }
                    self.present.insert(key, index);
                    continue;
                }
                let cause = format!("\"{name}\" is rebuilt in the range, so it is exported as one mesh for each form");
                self.warn(
                    cause,
                    "each shows in its own frames alone; for one mesh, export a range with no such change",
                );
            }
            for missing in sample.parts.iter().flat_map(|part| &part.material.missing_textures) {
                self.warn(
                    format!("the texture \"{missing}\" cannot be read, and is left out"),
                    "mend it and export again",
                );
            }
            if self.target.format != Format::Glb && !sample.geometry.attributes.slot_uvs.is_empty() {
                let cause = format!("OBJ has one set of UVs, so every texture of \"{name}\" gets the base colour's");
                self.warn(cause, "export a .glb to keep the others");
            }
            self.present.insert(key, self.meshes.len());
            self.meshes.push(AnimatedMesh::new(sample, self.ticks.len() - 1, self.target.format == Format::Glb));
        }
        Ok(())
    }

    /// Call after the last frame.
    pub fn finalize(&mut self) {
        self.meshes.iter_mut().for_each(AnimatedMesh::finalize);
        let transient = self.meshes.iter().find(|mesh| mesh.keyframes.len() < self.ticks.len());
        if let Some(AnimatedMesh { name, .. }) = transient.filter(|_| self.target.format == Format::Pc2) {
            let cause =
                format!("a point cache cannot hide what comes or goes, as \"{name}\" does, so that shrinks to a point");
            self.warn(cause, "export a .glb to keep entities apart");
        }
    }

    fn warn(&mut self, cause: String, remedy: &str) {
        if self.warned.insert(cause.clone()) {
            self.warnings.push(Diagnostic::warning(cause, remedy));
        }
    }
}

fn is_finite(sample: &MeshSample) -> bool {
    // A rigid or a bound mesh's vertices were checked when it was loaded.
    let vertices =
        if sample.kind == MeshKind::Rigid || sample.binding.is_some() { &[] } else { &sample.geometry.vertices[..] };
    sample.world_from_local.is_finite() && vertices.iter().all(|vertex| vertex.position.is_finite())
}
