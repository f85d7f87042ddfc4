//! The context of the script call in progress. All scripts share one engine, so native functions find it in a
//! thread-local.

use super::errors::{self, ScriptResult};
use super::meter;
use super::program::Files;
use super::staged_world::StagedWorld;
use super::trace::Trace;
use halyard_core::Diagnostic;
use rhai::Position;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;

/// The most lines that one call may print, and the most characters in each.
const PRINT_LIMIT: usize = 10_000;

/// The metered work of escaping and displaying one byte.
const PRINT_WORK_PER_BYTE: u64 = 7;

const ASSERTION_FAILED: &str = "assertion failed";

/// Whether `problem` is an error in a script, which a reload can introduce or fix, rather than a failed `assert`.
pub fn is_fault(problem: &Diagnostic) -> bool {
    problem.file.is_some() && !problem.cause.starts_with(ASSERTION_FAILED)
}

pub struct Call {
    pub files: Arc<Files>,
    pub staged: StagedWorld,
    pub prints: Vec<String>,
    /// The first failure at each source position.
    pub failed_assertions: BTreeMap<(String, Position), Diagnostic>,
    pub trace: Trace,
}

thread_local! {
    static CURRENT: RefCell<Option<Call>> = const { RefCell::new(None) };
}

/// `work` must not run script code.
pub fn with_call<T>(work: impl FnOnce(&mut Call) -> T) -> T {
    CURRENT.with_borrow_mut(|call| work(call.as_mut().expect("script code runs only within `Call::run`")))
}

impl Call {
    pub fn new(files: Arc<Files>, staged: StagedWorld) -> Self {
        Self { files, staged, prints: Vec::new(), failed_assertions: BTreeMap::new(), trace: Trace::default() }
    }

    /// Runs script code under the meter with this as the current call, and adds the work to `staged.work`.
    pub fn run<T>(self, code: impl FnOnce() -> ScriptResult<T>) -> (Self, ScriptResult<T>) {
        let work_done = self.staged.work + self.staged.clone_work();
        CURRENT.set(Some(self));
        let (result, work) = meter::run(work_done, code);
        let mut call = CURRENT.take().expect("calls do not nest");
        call.staged.work = work;
        (call, result)
    }

    pub fn print(&mut self, text: &str) {
        if self.prints.len() < PRINT_LIMIT {
            let bytes = text.len().min(4 * PRINT_LIMIT) as u64;
            meter::retain(meter::OPERATION + bytes);
            meter::work(PRINT_WORK_PER_BYTE * (meter::OPERATION + bytes));
        }
        match self.prints.len() {
            ..PRINT_LIMIT => self.prints.push(match text.char_indices().nth(PRINT_LIMIT) {
                Some((end, _)) => format!("{} (cut short)", &text[..end]),
                None => text.to_owned(),
            }),
            PRINT_LIMIT => self.prints.push(format!("(a call prints at most {PRINT_LIMIT} lines)")),
            _ => {}
        }
    }

    pub fn fail_assertion(&mut self, file: &str, position: Position, message: Option<&str>) {
        self.failed_assertions.entry((file.to_owned(), position)).or_insert_with(|| {
            let message = message.map(|message| format!(": {message}")).unwrap_or_default();
            let cause = format!("{ASSERTION_FAILED} at tick {}{message}", self.staged.world.tick);
            let text = self.files.get(file).map_or("", |file| &file.text);
            let problem = Diagnostic::error(cause, "mend the scene, or what the script expects of it");
            let problem = errors::locate(problem, file, text, position);
            meter::retain((problem.cause.len() + problem.location.as_ref().map_or(0, |at| at.excerpt.len())) as u64);
            meter::work(text.len() as u64);
            problem
        });
    }
}
