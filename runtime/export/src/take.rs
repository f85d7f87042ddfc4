//! The frames of an export, sorted into actors. An entity that comes back, or is rebuilt as another mesh, is a new one.

use super::actor::Actor;
use super::sighting::{Kind, Lookout, Sighting};
use super::spool::Spool;
use super::{Format, Span, Target};
use halyard_core::Diagnostic;
use halyard_core::files::cannot_write;
use halyard_gpu::Gpu;
use halyard_physics::Frame;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

pub struct Take {
    pub span: Span,
    /// Of each frame so far.
    pub ticks: Vec<u64>,
    /// In the order in which they appeared, and then by name.
    pub actors: Vec<Actor>,
    pub spool: Spool,
    pub warnings: Vec<Diagnostic>,
    target: Target,
    lookout: Lookout,
    /// The actors of the last frame.
    present: BTreeMap<(Arc<str>, Kind), usize>,
    told: BTreeSet<String>,
}

impl Take {
    pub fn new(target: &Target, span: Span) -> Result<Self, Diagnostic> {
        let spool = Spool::beside(&target.path).map_err(|error| cannot_write(&target.path, &error))?;
        let (ticks, actors, warnings, lookout, present, told) = Default::default();
        Ok(Self { span, ticks, actors, spool, warnings, target: target.clone(), lookout, present, told })
    }

    pub fn add(&mut self, gpu: &Gpu, frame: &Frame) -> Result<(), Diagnostic> {
        self.ticks.push(frame.world.tick);
        let before = std::mem::take(&mut self.present);
        for seen in self.lookout.sightings(gpu, frame)? {
            let (key, name) = ((seen.name.clone(), seen.kind), seen.name.clone());
            if !is_finite(&seen) {
                let cause = format!("\"{name}\" has blown up, and is left out from then on");
                self.warn(cause, "run the scene to see why");
                continue;
            }
            if let Some(&known) = before.get(&key) {
                let actor = &mut self.actors[known];
                if actor.follow(&seen, &mut self.spool).map_err(|error| cannot_write(&self.target.path, &error))? {
                    if !actor
                        .parts
                        .iter()
                        .map(|part| &part.finish.material)
                        .eq(seen.parts.iter().map(|part| &part.finish.material))
                    {
                        let cause =
                            format!("the material of \"{name}\" changes in the range, and only its first is exported");
                        self.warn(cause, "animate it in the other program");
                    }
                    self.present.insert(key, known);
                    continue;
                }
                let cause = format!("\"{name}\" is rebuilt in the range, so it is exported as one mesh for each form");
                self.warn(
                    cause,
                    "each shows in its own frames alone; for one mesh, export a range with no such change",
                );
            }
            for lost in seen.parts.iter().flat_map(|part| &part.finish.lost) {
                self.warn(
                    format!("the texture \"{lost}\" cannot be read, and is left out"),
                    "mend it and export again",
                );
            }
            if self.target.format != Format::Glb && !seen.geometry.attributes.slot_uvs.is_empty() {
                let cause = format!("OBJ has one set of UVs, so every texture of \"{name}\" gets the base colour's");
                self.warn(cause, "export a .glb to keep the others");
            }
            self.present.insert(key, self.actors.len());
            self.actors.push(Actor::new(seen, self.ticks.len() - 1, self.target.format == Format::Glb));
        }
        Ok(())
    }

    /// After the last frame.
    pub fn settle(&mut self) {
        self.actors.iter_mut().for_each(Actor::settle);
        let passing = self.actors.iter().find(|actor| actor.moments.len() < self.ticks.len());
        if let Some(Actor { name, .. }) = passing.filter(|_| self.target.format == Format::Pc2) {
            let cause =
                format!("a point cache cannot hide what comes or goes, as \"{name}\" does, so that shrinks to a point");
            self.warn(cause, "export a .glb to keep entities apart");
        }
    }

    fn warn(&mut self, cause: String, remedy: &str) {
        if self.told.insert(cause.clone()) {
            self.warnings.push(Diagnostic::warning(cause, remedy));
        }
    }
}

fn is_finite(seen: &Sighting) -> bool {
    // A solid's own vertices were checked when its mesh was read.
    let vertices = if seen.kind == Kind::Solid { &[] } else { &seen.geometry.vertices[..] };
    seen.world_from_local.is_finite() && vertices.iter().all(|vertex| vertex.position.is_finite())
}
