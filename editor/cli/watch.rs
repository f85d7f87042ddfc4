//! `run --watch`: keeps real time, and feeds saved files to the session between ticks.

use super::terminal::Terminal;
use halyard_runtime::Diagnostic;
use halyard_runtime::project::Project;
use halyard_runtime::simulation::session::{Pacer, Session};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;
use std::{mem, thread};

pub struct Watch {
    pacer: Pacer,
    /// When the pacer was last asked. The clock starts at the first tick, so that start-up is not made up for.
    paced: Option<Instant>,
    due: u32,
    has_told_slowness: bool,
    has_changes: Arc<AtomicBool>,
    standing: Vec<Diagnostic>,
}

impl Watch {
    pub fn new(project: &mut Project) -> Result<Self, Diagnostic> {
        let has_changes = Arc::new(AtomicBool::new(true));
        let flag = has_changes.clone();
        project.watch(move || flag.store(true, Ordering::Release))?;
        let pacer = Pacer::default();
        Ok(Self { pacer, paced: None, due: 0, has_told_slowness: false, has_changes, standing: project.problems() })
    }

    #[expect(clippy::disallowed_methods, reason = "the clock decides when a tick runs, not what it does")]
    pub fn wait_for_tick(&mut self, terminal: &Terminal) {
        while self.due == 0 {
            let now = Instant::now();
            self.due = self.pacer.due(now - self.paced.replace(now).unwrap_or(now));
            if self.due == 0 {
                thread::sleep(self.pacer.until_next());
            }
        }
        self.due -= 1;
        if let Some(speed) = self.pacer.slowed_to()
            && !mem::replace(&mut self.has_told_slowness, true)
        {
            let cause = format!("the simulation cannot keep up, and runs at {:.0}% of real time", speed * 100.0);
            terminal.tell(&Diagnostic::warning(cause, "results are unaffected; fewer particles would be faster"));
        }
    }

    /// Applies what has been saved, and returns the problems that are new.
    pub fn reload(&mut self, project: &mut Project, session: &mut Session, terminal: &Terminal) -> Vec<Diagnostic> {
        if !self.has_changes.swap(false, Ordering::Acquire) {
            return Vec::new();
        }
        let reloaded = project.poll(|input| session.apply(input));
        for file in reloaded {
            terminal.remark(&format!("reloaded {file} at tick {}", session.recording().ticks()));
        }
        let told = mem::replace(&mut self.standing, project.problems());
        self.standing.iter().filter(|problem| !told.contains(problem)).cloned().collect()
    }
}
