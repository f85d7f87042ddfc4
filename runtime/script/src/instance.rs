//! A running script: its state, its active version, and fallback when that version fails.
//!
//! After a failure, the last version that completed a tick takes over at once. If there is none, the script is called
//! again on later ticks, unless its `start` failed or it exceeded a limit (which would stall every tick). In those
//! cases it halts until it is reloaded.

use super::ScriptOutput;
use super::host_state::HostState;
use super::program::{Hook, Program};
use super::staged_world::StagedWorld;
use super::state::ScriptState;
use super::world::{self, WorldHandle};
use super::{costs, keys};
use halyard_core::Diagnostic;
use halyard_core::sources::ScriptSources;
use halyard_physics::{EventKind, EventQueue, Param};
use rhai::Dynamic;
use std::collections::BTreeSet;
use std::mem;
use std::sync::Arc;

#[derive(Clone)]
pub struct Script {
    /// The newest version, even if it has failed and an older one is running.
    newest: Arc<Program>,
    running: Version,
    fallback: Option<Version>,
    state: ScriptState,
    host_state: HostState,
    /// Whether any version's `start` has completed.
    started: bool,
    halted: bool,
    /// Whether the newest version's load-time prints and diagnostics have been output.
    has_reported_load: bool,
    /// The source locations already reported since the last reload.
    reported: BTreeSet<Option<String>>,
    /// The newest version's run-time errors, one per location. They remain until the next reload.
    faults: Vec<Diagnostic>,
}

#[derive(Clone)]
struct Version {
    program: Arc<Program>,
    /// New keys from `state` are merged into `this` by the first successful call, so a failing version leaves no trace.
    has_merged_defaults: bool,
    has_completed_tick: bool,
}

impl Version {
    fn new(program: &Arc<Program>) -> Self {
        Self { program: program.clone(), has_merged_defaults: false, has_completed_tick: false }
    }
}

impl Script {
    pub fn new(program: Program, host_state: HostState) -> Self {
        let newest = Arc::new(program);
        Self {
            running: Version::new(&newest),
            fallback: None,
            state: newest.defaults.clone(),
            host_state,
            started: false,
            halted: false,
            has_reported_load: false,
            reported: BTreeSet::new(),
            faults: Vec::new(),
            newest,
        }
    }

    pub fn with_version(mut self, program: Program) -> Self {
        // Keep the params that the new source still names: `start` will not run again to declare them.
        Arc::make_mut(&mut self.host_state.params).retain(|param| program.names_param(&param.name));
        let fallback = if self.running.has_completed_tick && !self.halted { Some(self.running) } else { self.fallback };
        Self { fallback, state: self.state, started: self.started, ..Self::new(program, self.host_state) }
    }

    pub fn name(&self) -> &str {
        &self.newest.root
    }

    pub fn is_from(&self, sources: &ScriptSources) -> bool {
        self.newest.is_from(sources)
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>() + self.state.bytes()
    }

    pub fn digest(&self) -> u64 {
        self.host_state.digest(self.state.digest())
    }

    pub fn params(&self) -> &[Param] {
        &self.host_state.params
    }

    pub fn faults(&self) -> &[Diagnostic] {
        &self.faults
    }

    pub fn run(&mut self, staged: &mut StagedWorld, news: &EventQueue, output: &mut ScriptOutput) {
        staged.work = 0;
        if !mem::replace(&mut self.has_reported_load, true) {
            output.prints.extend_from_slice(&self.newest.load_prints);
            for problem in self.newest.load_diagnostics.clone() {
                self.report(problem, output);
            }
        }
        if !self.started && self.running.program.defines(Hook::START) {
            self.halted = !self.call(Hook::START, None, staged, output);
            // A version with no `start` may have taken over.
            self.started = !self.halted && self.running.program.defines(Hook::START);
        }
        for event in &news.events {
            let hook = if event.kind == EventKind::Yield { Hook::ON_YIELD } else { Hook::ON_BREAK };
            self.call(hook, Some(world::event_map(event)), staged, output);
        }
        if self.running.program.defines(Hook::ON_CONTACT) {
            for contact in &news.contacts {
                self.call(Hook::ON_CONTACT, Some(world::contact_map(contact)), staged, output);
            }
        }
        let tick = staged.world.tick;
        for &key_event in &staged.keys.clone().events {
            self.call(Hook::ON_KEY, Some(keys::key_event_map(tick, key_event)), staged, output);
        }
        while let Some(name) = self.host_state.pop_due_timer(tick) {
            self.call(Hook::ON_TIMER, Some(name.into()), staged, output);
        }
        self.running.has_completed_tick |= self.call(Hook::TICK, None, staged, output);
    }

    /// Returns `true` if the hook completed or is not defined.
    fn call(
        &mut self,
        hook: Hook,
        event: Option<Dynamic>,
        staged: &mut StagedWorld,
        output: &mut ScriptOutput,
    ) -> bool {
        while !self.halted {
            let program = self.running.program.clone();
            if !program.defines(hook) {
                return true;
            }
            let this = self.state.to_this((!self.running.has_merged_defaults).then_some(&program.defaults));
            let arguments = [Dynamic::from(WorldHandle)].into_iter().chain(event.clone()).collect();
            staged.host_state = Some(self.host_state.clone());
            staged.work += self.state.work();
            let (call, result) = program.call(hook, this, arguments, staged);
            output.prints.extend(call.prints);
            for problem in call.failed_assertions.into_values() {
                self.report(problem, output);
            }
            match result {
                Ok(state) => {
                    (self.state, *staged) = (state, call.staged);
                    self.host_state = staged.host_state.take().expect("a call keeps the host state that it is given");
                    self.running.has_merged_defaults = true;
                    output.commands.append(&mut staged.commands);
                    return true;
                }
                Err(failure) => {
                    // The version that takes over after a limit needs a budget of its own.
                    staged.work = if failure.is_limit { 0 } else { call.staged.work + costs::DIAGNOSIS };
                    if Arc::ptr_eq(&program, &self.newest) && !self.reported.contains(&failure.problem.place()) {
                        self.faults.push(failure.problem.clone());
                    }
                    self.report(failure.problem, output);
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

    fn report(&mut self, problem: Diagnostic, output: &mut ScriptOutput) {
        if self.reported.insert(problem.place()) {
            output.problems.push(problem);
        }
    }
}
