//! The call that is under way on this thread. All scripts share one engine, whose functions find their context here.

use super::errors;
use super::program::Files;
use super::stage::Stage;
use super::trace::Trace;
use crate::Diagnostic;
use rhai::Position;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;

/// The most lines that one call may print, and the most characters in each.
const PRINT_LIMIT: usize = 10_000;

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

    pub fn during<T>(self, work: impl FnOnce() -> T) -> (Self, T) {
        CURRENT.set(Some(self));
        let result = work();
        (CURRENT.take().expect("calls do not nest"), result)
    }

    pub fn print(&mut self, text: &str) {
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
            let problem = Diagnostic::error(cause, "mend the scene, or what the script expects of it");
            errors::place(problem, file, self.files.get(file).map_or("", |file| &file.text), position)
        });
    }
}
