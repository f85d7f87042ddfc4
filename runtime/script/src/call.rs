//! The call that is under way on this thread. All scripts share one engine, whose functions find their context here.

use super::errors::{self, Fallible};
use super::meter;
use super::program::Files;
use super::stage::Stage;
use super::trace::Trace;
use halyard_core::Diagnostic;
use rhai::Position;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;

/// The most lines that one call may print, and the most characters in each.
const PRINT_LIMIT: usize = 10_000;

/// The work of escaping and showing one byte.
const PRINTING: u64 = 7;

const ASSERTION_FAILED: &str = "assertion failed";

/// Whether `problem` is a script's own fault, which a reload can bring in and mend, and not a finding of its `assert`.
pub fn is_fault(problem: &Diagnostic) -> bool {
    problem.file.is_some() && !problem.cause.starts_with(ASSERTION_FAILED)
}

pub struct Call {
    pub files: Arc<Files>,
    pub stage: Stage,
    pub prints: Vec<String>,
    /// The first failure at each place.
    pub failed_assertions: BTreeMap<(String, Position), Diagnostic>,
    pub trace: Trace,
}

thread_local! {
    static CURRENT: RefCell<Option<Call>> = const { RefCell::new(None) };
}

/// `work` must not run script code.
pub fn with_call<T>(work: impl FnOnce(&mut Call) -> T) -> T {
    CURRENT.with_borrow_mut(|call| work(call.as_mut().expect("script code runs only within `Call::during`")))
}

impl Call {
    pub fn new(files: Arc<Files>, stage: Stage) -> Self {
        Self { files, stage, prints: Vec::new(), failed_assertions: BTreeMap::new(), trace: Trace::default() }
    }

    /// Runs script code under the meter, and adds its work to the stage's.
    pub fn during<T>(self, code: impl FnOnce() -> Fallible<T>) -> (Self, Fallible<T>) {
        let work_done = self.stage.work + self.stage.work_to_copy();
        CURRENT.set(Some(self));
        let (result, work) = meter::run(work_done, code);
        let mut call = CURRENT.take().expect("calls do not nest");
        call.stage.work = work;
        (call, result)
    }

    pub fn print(&mut self, text: &str) {
        if self.prints.len() < PRINT_LIMIT {
            let bytes = text.len().min(4 * PRINT_LIMIT) as u64;
            meter::retain(meter::OPERATION + bytes);
            meter::work(PRINTING * (meter::OPERATION + bytes));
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
            let cause = format!("{ASSERTION_FAILED} at tick {}{message}", self.stage.world.tick);
            let text = self.files.get(file).map_or("", |file| &file.text);
            let problem = Diagnostic::error(cause, "mend the scene, or what the script expects of it");
            let problem = errors::place(problem, file, text, position);
            meter::retain((problem.cause.len() + problem.location.as_ref().map_or(0, |at| at.excerpt.len())) as u64);
            meter::work(text.len() as u64);
            problem
        });
    }
}
