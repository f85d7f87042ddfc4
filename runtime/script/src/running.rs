//! One script while it plays: its memory, the version in force, and what happens when that version fails.
//!
//! After a failure the last version that ran well takes over at once. With none, the script is called again on later
//! ticks, unless its `start` failed or it ran into a limit, which would stall every tick: then it waits for a reload.

use super::ScriptOutput;
use super::ledger::Ledger;
use super::memory::Memory;
use super::program::{Hook, Program};
use super::stage::Stage;
use super::world::{self, WorldHandle};
use super::{costs, keys};
use halyard_core::Diagnostic;
use halyard_core::sources::ScriptSources;
use halyard_physics::{EventKind, News, Param};
use rhai::Dynamic;
use std::collections::BTreeSet;
use std::mem;
use std::sync::Arc;

#[derive(Clone)]
pub struct Script {
    /// The newest text, even if it has failed and an older version is running.
    newest: Arc<Program>,
    running: Version,
    fallback: Option<Version>,
    memory: Memory,
    ledger: Ledger,
    /// Whether the `start` of some version has run to its end.
    started: bool,
    halted: bool,
    /// Whether what the newest text had to say on loading has been passed on.
    greeted: bool,
    /// The places whose problems have been told since the last reload.
    told: BTreeSet<Option<String>>,
    /// The failures of the newest text, one for each place. They stand until it is replaced.
    faults: Vec<Diagnostic>,
}

#[derive(Clone)]
struct Version {
    program: Arc<Program>,
    /// New keys of `state` join `this` with the first call that succeeds, so a version that fails leaves no trace.
    has_added_keys: bool,
    has_run_well: bool,
}

impl Version {
    fn new(program: &Arc<Program>) -> Self {
        Self { program: program.clone(), has_added_keys: false, has_run_well: false }
    }
}

impl Script {
    pub fn new(program: Program, ledger: Ledger) -> Self {
        let newest = Arc::new(program);
        Self {
            running: Version::new(&newest),
            fallback: None,
            memory: newest.defaults.clone(),
            ledger,
            started: false,
            halted: false,
            greeted: false,
            told: BTreeSet::new(),
            faults: Vec::new(),
            newest,
        }
    }

    pub fn with_version(mut self, program: Program) -> Self {
        // Those that `start` asked for will not be asked for again.
        Arc::make_mut(&mut self.ledger.params).retain(|param| program.names_param(&param.name));
        let fallback = if self.running.has_run_well && !self.halted { Some(self.running) } else { self.fallback };
        Self { fallback, memory: self.memory, started: self.started, ..Self::new(program, self.ledger) }
    }

    pub fn name(&self) -> &str {
        &self.newest.root
    }

    pub fn is_from(&self, sources: &ScriptSources) -> bool {
        self.newest.is_from(sources)
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>() + self.memory.bytes()
    }

    pub fn digest(&self) -> u64 {
        self.ledger.digest(self.memory.digest())
    }

    pub fn params(&self) -> &[Param] {
        &self.ledger.params
    }

    pub fn faults(&self) -> &[Diagnostic] {
        &self.faults
    }

    pub fn run(&mut self, stage: &mut Stage, news: &News, output: &mut ScriptOutput) {
        stage.work = 0;
        if !mem::replace(&mut self.greeted, true) {
            output.prints.extend_from_slice(&self.newest.greeting);
            for problem in self.newest.remarks.clone() {
                self.tell(problem, output);
            }
        }
        if !self.started && self.running.program.defines(Hook::START) {
            self.halted = !self.call(Hook::START, None, stage, output);
            // A version with no `start` may have taken over.
            self.started = !self.halted && self.running.program.defines(Hook::START);
        }
        for event in &news.events {
            let hook = if event.kind == EventKind::Yield { Hook::ON_YIELD } else { Hook::ON_BREAK };
            self.call(hook, Some(world::event_map(event)), stage, output);
        }
        if self.running.program.defines(Hook::ON_CONTACT) {
            for contact in &news.contacts {
                self.call(Hook::ON_CONTACT, Some(world::contact_map(contact)), stage, output);
            }
        }
        let tick = stage.world.tick;
        for &stroke in &stage.keys.clone().strokes {
            self.call(Hook::ON_KEY, Some(keys::stroke_map(tick, stroke)), stage, output);
        }
        while let Some(name) = self.ledger.ring(tick) {
            self.call(Hook::ON_TIMER, Some(name.into()), stage, output);
        }
        self.running.has_run_well |= self.call(Hook::TICK, None, stage, output);
    }

    /// Returns whether the hook ran to its end, or does not exist.
    fn call(&mut self, hook: Hook, event: Option<Dynamic>, stage: &mut Stage, output: &mut ScriptOutput) -> bool {
        while !self.halted {
            let program = self.running.program.clone();
            if !program.defines(hook) {
                return true;
            }
            let this = self.memory.to_this((!self.running.has_added_keys).then_some(&program.defaults));
            let arguments = [Dynamic::from(WorldHandle)].into_iter().chain(event.clone()).collect();
            stage.ledger = Some(self.ledger.clone());
            stage.work += self.memory.work();
            let (call, result) = program.call(hook, this, arguments, stage);
            output.prints.extend(call.prints);
            for problem in call.failed_assertions.into_values() {
                self.tell(problem, output);
            }
            match result {
                Ok(memory) => {
                    (self.memory, *stage) = (memory, call.stage);
                    self.ledger = stage.ledger.take().expect("a call keeps the ledger that it is given");
                    self.running.has_added_keys = true;
                    output.commands.append(&mut stage.commands);
                    return true;
                }
                Err(failure) => {
                    // The version that takes over after a limit needs a budget of its own.
                    stage.work = if failure.is_limit { 0 } else { call.stage.work + costs::DIAGNOSIS };
                    if Arc::ptr_eq(&program, &self.newest) && !self.told.contains(&failure.problem.place()) {
                        self.faults.push(failure.problem.clone());
                    }
                    self.tell(failure.problem, output);
                    let Some(fallback) = self.fallback.take() else {
                        self.halted = failure.is_limit;
                        break;
                    };
                    self.running = fallback;
                }
            }
        }
        false
    }

    fn tell(&mut self, problem: Diagnostic, output: &mut ScriptOutput) {
        if self.told.insert(problem.place()) {
            output.problems.push(problem);
        }
    }
}
