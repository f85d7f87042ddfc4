//! The one way forward: inputs between ticks, then scripts, rigid bodies and the GPU passes.
//!
//! Whatever the GPU hands back is taken in before anything else happens, so results never depend on timing.

use super::capacity::Capacity;
use super::foresight::Foresight;
use super::hand::Hand;
use super::hierarchy::Changes;
use super::solver::records::Particle;
use super::solver::{PassTime, Passes, Solver, Stopwatch, simulation_sources};
use super::state::State;
use super::{Frame, Input, Print, TickOutcome, World};
use super::{capacity, cloth};
use crate::assets::{self, AssetFiles};
use crate::scene::{self, Edit, Scene};
use crate::script::{Command, Scripts};
use crate::sources::ShaderSources;
use crate::{Diagnostic, Gpu, Sources};
use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;

/// A running scene, from [`Project::start`](crate::Project::start). The same files and calls give the same bits.
pub struct Simulation {
    gpu: Gpu,
    state: State,
    solver: Solver,
    foresight: Foresight,
    /// Found between ticks, and told with the next.
    problems: Vec<Diagnostic>,
}

/// All of a [`Simulation`] at one moment, with the scene, scripts and shaders then in force.
#[derive(Clone)]
pub struct Snapshot {
    gpu: Gpu,
    state: State,
    particles: Vec<Particle>,
    /// Not their pipelines, which can take tens of megabytes for each save of a shader.
    shaders: Arc<ShaderSources>,
}

impl fmt::Debug for Simulation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Simulation").field("tick", &self.state.world.tick).finish_non_exhaustive()
    }
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Snapshot").field("tick", &self.state.world.tick).finish_non_exhaustive()
    }
}

impl Snapshot {
    pub(crate) fn footprint(&self) -> super::Footprint {
        let mut footprint = self.state.footprint();
        footprint.own(&self.particles);
        footprint
    }
}

impl Simulation {
    /// Starts `sources` at tick 0.
    #[doc(hidden)]
    pub fn new(gpu: &Gpu, sources: &Sources) -> Result<Self, Diagnostic> {
        Self::with_capacity(gpu, sources, u64::MAX)
    }

    /// The same, as on a GPU whose buffers hold no more than so many particles.
    pub(crate) fn with_capacity(gpu: &Gpu, sources: &Sources, particles: u64) -> Result<Self, Diagnostic> {
        let shield = gpu.shield();
        let mut state = State::empty(Scripts::new(&sources.scripts)?);
        let solver = Solver::new(gpu, Arc::new(Passes::build(gpu, &sources.shaders)?));
        Arc::make_mut(&mut state.world).capacity = Some(Capacity::new(particles.min(solver.capacity())));
        let mut simulation =
            Self { gpu: gpu.clone(), state, solver, foresight: Foresight::default(), problems: Vec::new() };
        simulation.adopt(sources.scene.clone(), sources.assets.clone().into())?;
        simulation.catch_up()?;
        simulation.state.publish();
        shield.lower().map(|()| simulation)
    }

    /// Applies an input whole, or refuses it and changes nothing.
    #[doc(hidden)]
    pub fn apply(&mut self, input: &Input) -> Result<(), Diagnostic> {
        let shield = self.gpu.shield();
        self.foresight.forget();
        match input {
            Input::Edits(edits) => self.edit(edits, self.state.world.assets.clone())?,
            Input::Assets { files, edits } => self.edit(edits, files.clone().into())?,
            Input::Drag { entity, position, rotation } => {
                if !(position.is_finite() && rotation.is_finite()) {
                    return Err(Diagnostic::error(format!("\"{entity}\" was dragged to no place"), "drag it again"));
                }
                let edit = Edit::Move { entity: entity.clone(), position: *position, rotation: *rotation };
                let authored = self.state.document.authored_edit(edit.clone(), &self.state.world.assets)?;
                self.state.authored.apply(edit)?;
                self.state.document.apply(authored)?;
                self.state.drag(entity);
            }
            Input::Scripts(sources) => self.state.scripts.reload(sources)?,
            Input::Shaders(sources) if simulation_sources(sources) == *self.solver.passes().sources => {}
            Input::Shaders(sources) => self.solver.adopt(Arc::new(Passes::build(&self.gpu, sources)?)),
            Input::ReleasePins { entity } => self.state.obey([Command::ReleasePins { entity: entity.as_str().into() }]),
            Input::Reset { entity } => self.state.obey([Command::Reset { entity: entity.as_str().into() }]),
            Input::Cut { entity } => self.state.obey([Command::Cut { entity: entity.as_str().into(), along: 0.5 }]),
            Input::Sever { entity, along } => {
                if !(0.0..=1.0).contains(along) {
                    return Err(Diagnostic::error(format!("\"{entity}\" was cut beyond its ends"), "cut it again"));
                }
                self.state.obey([Command::Cut { entity: entity.as_str().into(), along: *along }])
            }
            Input::Grab { entity, spot, goal } => {
                let hand = Hand::new(entity, *spot, *goal)?;
                self.state.hand = self.state.hierarchy.find(entity).map(|_| hand);
            }
            Input::Release => self.state.hand = None,
            Input::Key { key, is_down } => self.state.scripts.strike_key(key, *is_down)?,
            Input::Slash { entity, blade } => {
                self.state.obey([Command::Slash { entity: entity.as_str().into(), blade: *blade }])
            }
        }
        self.catch_up()?;
        self.state.publish();
        shield.lower()
    }

    /// Runs one tick and waits for it. Fails only if the GPU does; what goes wrong in the scene is in the outcome.
    pub fn step(&mut self) -> Result<TickOutcome, Diagnostic> {
        let shield = self.gpu.shield();
        let tick = self.state.world.tick;
        let output = self.foresight.run_scripts(&mut self.state);
        self.problems.extend(output.problems);
        self.state.obey(output.commands);
        self.catch_up()?;

        let set_aside = self.state.run_mechanics();
        self.report_blown_up(set_aside.iter().map(|&node| self.state.hierarchy.nodes[node].name.clone()).collect());
        let set_aside = self.state.run_deforming(&mut self.solver, &mut self.foresight)?;
        shield.lower()?;
        self.report_blown_up(set_aside);

        self.state.cloths.tell_of_damage(tick, &mut self.state.news.events, &mut self.problems);

        self.state.close_tick();
        self.state.publish();
        Ok(TickOutcome {
            tick,
            hash: self.state.hash,
            events: self.state.news.events.clone(),
            prints: output.prints.into_iter().map(|text| Print { tick, text }).collect(),
            plots: output.plots,
            problems: std::mem::take(&mut self.problems),
        })
    }

    /// Covers the whole simulated state.
    pub fn hash(&self) -> u64 {
        self.state.hash
    }

    #[doc(hidden)]
    pub fn world(&self) -> &Arc<World> {
        &self.state.world
    }

    pub(crate) fn capacity(&self) -> &Capacity {
        self.state.capacity()
    }

    /// As inputs have left it.
    pub(crate) fn document(&self) -> &Scene {
        &self.state.document
    }

    pub(super) fn scripts(&self) -> &Scripts {
        &self.state.scripts
    }

    /// Run-time errors that stand until their script is reloaded.
    #[doc(hidden)]
    pub fn script_faults(&self) -> impl Iterator<Item = &Diagnostic> {
        self.state.scripts.faults()
    }

    /// What the hash is made of: one for each entity, then the wind and the scripts.
    #[doc(hidden)]
    pub fn digests(&self) -> &[(Arc<str>, u64)] {
        &self.state.digests
    }

    /// What there is to draw of this moment. It waits for nothing: what is submitted later sees the vertices written.
    pub fn frame(&mut self) -> Frame {
        self.frame_with(false)
    }

    /// The same, with a copy of the particles if overlays or tools want one.
    #[doc(hidden)]
    pub fn frame_with(&mut self, copies_particles: bool) -> Frame {
        let _shield = self.gpu.shield();
        Frame {
            world: self.state.world.clone(),
            strands: self.state.ropes.strands(),
            surfaces: self.solver.surfaces(self.state.cloths.list.iter().map(shown), copies_particles),
        }
    }

    pub(crate) fn strands(&self) -> Vec<super::Strand> {
        self.state.ropes.strands()
    }

    /// Each cloth and soft body, in the order that [`Self::fetch`] counts them in.
    pub(crate) fn figures(&self) -> impl Iterator<Item = Option<(Arc<str>, glam::Vec3, super::Figure)>> {
        self.state.cloths.list.iter().map(shown)
    }

    pub(crate) fn fetch<'a>(&self, particles: impl Iterator<Item = (usize, &'a [u32])>) -> Option<super::Fetch> {
        self.solver.fetch(particles)
    }

    /// Starts or stops timing the GPU's passes, if the adapter can.
    #[doc(hidden)]
    pub fn time_passes(&mut self, is_on: bool) {
        let running = self.solver.stopwatch.take();
        self.solver.stopwatch = if is_on { running.or_else(|| Stopwatch::new(&self.gpu)) } else { None };
    }

    /// Of the last tick, while they are timed.
    #[doc(hidden)]
    pub fn pass_times(&self) -> &[PassTime] {
        self.solver.stopwatch.as_ref().map_or(&[], |stopwatch| &stopwatch.times)
    }

    /// What cloths and soft bodies take on the GPU, with their indices and the vertices of as many frames as have been
    /// held at once.
    #[doc(hidden)]
    pub fn gpu_bytes(&self) -> u64 {
        self.solver.bytes()
    }

    /// Saves this moment in memory. It waits for a copy of every particle.
    pub fn snapshot(&self) -> Result<Snapshot, Diagnostic> {
        let shield = self.gpu.shield();
        let (state, shaders) = (self.state.clone(), self.solver.passes().sources.clone());
        let particles = self.solver.read_particles()?;
        shield.lower().map(|()| Snapshot { gpu: self.gpu.clone(), state, shaders, particles })
    }

    /// Goes back, or forward, to a moment saved on the same [`Gpu`].
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<(), Diagnostic> {
        if !self.gpu.is(&snapshot.gpu) {
            let remedy = "start both simulations from one `Gpu`, or from clones of it";
            return Err(Diagnostic::error("this snapshot was saved on another `Gpu`", remedy));
        }
        let shield = self.gpu.shield();
        let passes = match self.solver.passes() {
            passes if passes.sources == snapshot.shaders => passes.clone(),
            _ => Arc::new(Passes::build(&self.gpu, &snapshot.shaders)?),
        };
        self.state = snapshot.state.clone();
        self.problems.clear();
        self.foresight.forget();
        self.solver.adopt(passes);
        self.state.reload(&mut self.solver);
        self.solver.write_particles(&snapshot.particles);
        shield.lower()
    }

    fn edit(&mut self, edits: &[Edit], files: Arc<AssetFiles>) -> Result<(), Diagnostic> {
        let mut scene = self.state.document.clone();
        edits.iter().try_for_each(|edit| scene.apply(scene.authored_edit(edit.clone(), &files)?).map(drop))?;
        self.adopt(scene, files)
    }

    fn adopt(&mut self, mut document: Scene, files: Arc<AssetFiles>) -> Result<(), Diagnostic> {
        document.validate()?;
        let scene = document.loaded(&mut assets::reader(&files)).map_err(|mut refusals| refusals.remove(0).problem)?;
        document.entities = scene.entities[..document.entities.len()].into();
        let authored: BTreeSet<_> =
            scene.entities.iter().chain(&self.state.authored.entities).map(|e| &e.name).collect();
        let live = self.state.hierarchy.nodes.iter().map(|node| &node.spec);
        let (mut spawned, mut reloaded) = (Vec::new(), Changes::new());
        for old in live.filter(|spawned| !authored.contains(&spawned.name)) {
            // What a script spawned keeps its mesh if the file has left the scene, or no longer suits it.
            let new = scene::load_entity(old, scene.settings.particle_budget, &mut assets::reader(&files));
            let new = new.ok().filter(|new| !Arc::ptr_eq(new, old) && new != old && scene::suits_its_meshes(new));
            reloaded.extend(new.iter().map(|new| (new.name.as_str().into(), Some(new.clone()))));
            spawned.push(new.unwrap_or_else(|| old.clone()));
        }
        capacity::check(spawned.iter().chain(&scene.entities), self.capacity())?;
        self.state.world.shelf.tidy(&files);
        Arc::make_mut(&mut self.state.world).assets = files;
        self.state.change_entities(&reloaded);
        self.state.adopt(scene);
        self.state.document = document;
        self.follow_mesh_materials();
        Ok(())
    }

    /// A file whose materials alone have changed makes no edit, so that nothing simulated is disturbed.
    fn follow_mesh_materials(&mut self) {
        let World { assets, settings, .. } = &*self.state.world;
        let hierarchy = &mut self.state.hierarchy;
        for index in 0..hierarchy.nodes.len() {
            let Some(node) = hierarchy.nodes.get(index).filter(|node| node.spec.meshes().next().is_some()) else {
                continue;
            };
            let looks_other = |new: &Arc<scene::Entity>| {
                new.meshes().zip(node.spec.meshes()).any(|((_, new), (_, old))| new.mesh().parts != old.mesh().parts)
            };
            let new = scene::load_entity(&node.spec, settings.particle_budget, &mut assets::reader(assets)).ok();
            if let Some(new) = new.filter(|new| looks_other(new) && *new == node.spec) {
                hierarchy.retouch(index, new);
            }
        }
    }

    fn catch_up(&mut self) -> Result<(), Diagnostic> {
        let set_aside = self.state.catch_up(&mut self.solver)?;
        self.report_blown_up(set_aside);
        Ok(())
    }

    fn report_blown_up(&mut self, names: Vec<Arc<str>>) {
        self.problems.extend(names.iter().map(|name| blown_up(name, self.state.world.tick)));
    }
}

fn shown(cloth: &cloth::ClothState) -> Option<(Arc<str>, glam::Vec3, super::Figure)> {
    (!cloth.set_aside).then(|| (cloth.name.clone(), cloth.origin, cloth.figure()))
}

fn blown_up(name: &str, tick: u64) -> Diagnostic {
    Diagnostic::error(
        format!("\"{name}\" blew up in tick {tick}: its motion is no longer finite, so it was set aside"),
        "look for an extreme value in it, in the wind or in an edited shader, then reset it",
    )
}
