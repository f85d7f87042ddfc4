//! `run --watch`: paces a run in real time, and reloads saved files between ticks.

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
    /// When the pacer was last updated. It starts at the first tick, so that start-up time is not caught up.
    paced_at: Option<Instant>,
    ticks_due: u32,
    has_warned_slow: bool,
    has_changes: Arc<AtomicBool>,
    active_problems: Vec<Diagnostic>,
}

impl Watch {
    pub fn new(project: &mut Project) -> Result<Self, Diagnostic> {
        let has_changes = Arc::new(AtomicBool::new(true));
        let flag = has_changes.clone();
        project.watch(move || flag.store(true, Ordering::Release))?;
        let pacer = Pacer::default();
        Ok(Self {
            pacer,
            paced_at: None,
            ticks_due: 0,
            has_warned_slow: false,
            has_changes,
            active_problems: project.problems(),
        })
    }

    #[expect(clippy::disallowed_methods, reason = "the clock decides when a tick runs, not what it does")]
    pub fn wait_for_tick(&mut self, terminal: &Terminal) {
        while self.ticks_due == 0 {
            let now = Instant::now();
            self.ticks_due = self.pacer.due(now - self.paced_at.replace(now).unwrap_or(now));
            if self.ticks_due == 0 {
                thread::sleep(self.pacer.until_next());
            }
        }
        self.ticks_due -= 1;
        if let Some(speed) = self.pacer.slowed_to()
            && !mem::replace(&mut self.has_warned_slow, true)
        {
            let cause = format!("the simulation cannot keep up, and runs at {:.0}% of real time", speed * 100.0);
            terminal
                .print_problem(&Diagnostic::warning(cause, "results are unaffected; fewer particles would be faster"));
        }
    }

    /// Reloads changed files, and returns the new problems.
    pub fn reload(&mut self, project: &mut Project, session: &mut Session, terminal: &Terminal) -> Vec<Diagnostic> {
        if !self.has_changes.swap(false, Ordering::Acquire) {
            return Vec::new();
        }
        let reloaded = project.reload(session);
        for file in reloaded {
            terminal.print_note(&format!("reloaded {file} at tick {}", session.recording().ticks()));
        }
        let previous = mem::replace(&mut self.active_problems, project.problems());
        self.active_problems.iter().filter(|problem| !previous.contains(problem)).cloned().collect()
    }
}
