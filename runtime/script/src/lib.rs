//! Rhai scripts. They see the [`World`] between two ticks and answer with [`Command`]s; they never touch the simulation.
//!
//! All that a script remembers is its `this` and its ledger, both plain data, so a clone of [`Scripts`] is a whole snapshot.
//! A call takes effect whole or not at all.

mod actions;
mod call;
mod canvas;
mod chance;
mod costs;
mod easing;
mod engine;
mod errors;
mod fields;
mod keys;
mod ledger;
mod maths;
mod memory;
mod meter;
mod nesting;
mod params;
mod pins;
mod places;
mod program;
mod rays;
pub mod reference;
mod review;
mod rotation;
mod running;
mod spawning;
mod stage;
mod timers;
mod tokens;
mod trace;
mod values;
mod vector;
mod world;

pub use call::is_fault;
pub use canvas::Drawing;
pub use canvas::FORMS as CANVAS_FORMS;
pub use engine::with_room;
pub use keys::key_named;
pub use params::{check_param, unasked_param};
pub use program::imports;
pub use review::{READINGS, Review};

use halyard_core::Diagnostic;
use halyard_core::sources::ScriptSources;
use halyard_physics::Command;
use halyard_physics::{News, Param, World};
use halyard_scene::Settings;
use keys::Keys;
use ledger::Ledger;
use program::Program;
use running::Script;
use stage::Stage;
use std::sync::Arc;

/// The scripts of a scene, in the order in which they run.
#[derive(Clone, Default)]
pub struct Scripts {
    scripts: Vec<Script>,
    keys: Arc<Keys>,
    sources: Arc<ScriptSources>,
}

#[derive(Debug, Default)]
pub struct ScriptOutput {
    /// To be carried out in order.
    pub commands: Vec<Command>,
    pub prints: Vec<String>,
    pub plots: Vec<(Arc<str>, f32)>,
    pub problems: Vec<Diagnostic>,
    /// Whether any call, even one that failed, asked for a reading.
    pub took_readings: bool,
}

/// Compiles every script, and runs its top level and its `state`.
pub fn check(sources: &ScriptSources) -> Result<(), Diagnostic> {
    Scripts::new(sources).map(drop)
}

impl Scripts {
    pub fn new(sources: &ScriptSources) -> Result<Self, Diagnostic> {
        let mut scripts = Self::default();
        scripts.reload(sources)?;
        Ok(scripts)
    }

    /// Takes on new text for all scripts or for none. Each keeps its `this`.
    pub fn reload(&mut self, sources: &ScriptSources) -> Result<(), Diagnostic> {
        let updated = |root: &String| match self.scripts.iter().find(|script| script.name() == root) {
            Some(script) if script.is_from(sources) => Ok(script.clone()),
            Some(script) => Ok(script.clone().with_version(Program::load(root, sources)?)),
            None => Program::load(root, sources).map(|program| Script::new(program, Ledger::new(root, &sources.roots))),
        };
        self.scripts = engine::with_room(|| sources.roots.iter().map(updated).collect::<Result<_, _>>())?;
        self.sources = Arc::new(sources.clone());
        Ok(())
    }

    pub fn sources(&self) -> &ScriptSources {
        &self.sources
    }

    /// Calls, script by script, `start` if it is due, the hook of each item of the last tick's `news`, and `tick`.
    pub fn run(&mut self, world: &Arc<World>, news: &News) -> ScriptOutput {
        let mut output = ScriptOutput::default();
        if !self.scripts.is_empty() {
            let mut stage = Stage::new(world.clone());
            stage.keys = self.keys.clone();
            engine::with_room(|| self.scripts.iter_mut().for_each(|script| script.run(&mut stage, news, &mut output)));
            output.took_readings = stage.took_readings();
            output.plots = stage.plots;
        }
        Arc::make_mut(&mut self.keys).strokes.clear();
        output
    }

    pub fn is_empty(&self) -> bool {
        self.scripts.is_empty()
    }

    /// A key goes down or comes up before the next tick.
    pub fn strike_key(&mut self, key: &str, is_down: bool) -> Result<(), Diagnostic> {
        Arc::make_mut(&mut self.keys).strike(key, is_down)
    }

    /// What the scripts have asked for, with the values that `settings` give them. Of two with one name, the first.
    pub fn params(&self, settings: &Settings) -> Vec<Param> {
        let mut params: Vec<Param> = Vec::new();
        for asked in self.scripts.iter().flat_map(Script::params) {
            if params.iter().all(|known| known.name != asked.name) {
                let value = settings.params.get(&*asked.name).map(|chosen| chosen.clamp(asked.least, asked.most));
                params.push(Param { value: value.unwrap_or(asked.default), ..asked.clone() });
            }
        }
        params
    }

    /// The run-time errors of the scripts as they are now written, even where an older version has taken over.
    pub fn faults(&self) -> impl Iterator<Item = &Diagnostic> {
        self.scripts.iter().flat_map(Script::faults)
    }

    /// About how much memory the scripts' `this` takes.
    pub fn bytes(&self) -> usize {
        self.scripts.iter().map(Script::bytes).sum()
    }

    /// Covers the keys and what each script remembers. Not its text, so a comment or a line ending changes no hash.
    pub fn digest(&self) -> u64 {
        let hashed = self.scripts.iter().filter(|script| !self.sources.observers.contains(script.name()));
        let digests: Vec<u8> = hashed.flat_map(|script| script.digest().to_le_bytes()).collect();
        self.keys.digest(xxhash_rust::xxh3::xxh3_64(&digests))
    }
}
