//! Standard output, standard error and the progress bar between them. Users' text never reaches either as control codes.

use super::{Status, Stop};
use halyard_runtime::Diagnostic;
use halyard_runtime::diagnostic::{printable, printable_json};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use std::cell::OnceCell;
use std::io::{self, Write};

pub struct Terminal {
    progress: ProgressBar,
    output_error: OnceCell<io::Error>,
}

impl Default for Terminal {
    fn default() -> Self {
        Self { progress: ProgressBar::hidden(), output_error: OnceCell::new() }
    }
}

impl Terminal {
    /// A line of the result.
    pub fn say(&self, line: &str) {
        self.output(&printable(line));
    }

    /// JSON, or text that is already escaped, for standard output.
    pub fn output(&self, text: &str) {
        let text = printable_json(text);
        let written = self.progress.suspend(|| writeln!(io::stdout(), "{text}"));
        // A reader that has seen enough, such as `head`, is no failure.
        if let Some(error) = written.err().filter(|error| error.kind() != io::ErrorKind::BrokenPipe) {
            _ = self.output_error.set(error);
        }
    }

    /// A line that is no part of the result.
    pub fn remark(&self, line: &str) {
        _ = self.progress.suspend(|| writeln!(io::stderr(), "{}", printable(line)));
    }

    pub fn tell(&self, problem: &Diagnostic) {
        _ = self.progress.suspend(|| writeln!(io::stderr(), "{problem}"));
    }

    /// Fails if any of the result could not be written.
    pub fn delivered(&self) -> Result<(), Stop> {
        self.output_error.get().map_or(Ok(()), |error| {
            let problem = Diagnostic::error(format!("cannot write the output: {error}"), "send it somewhere with room");
            Err(Status::Failed.because(problem))
        })
    }

    /// The bar shows only where standard error is a terminal.
    pub fn begin_progress(&self, ticks: u64) {
        let style = ProgressStyle::with_template("{wide_bar} tick {pos} of {len}, {eta} left");
        self.progress.set_style(style.expect("the template is well formed"));
        self.progress.reset();
        self.progress.set_length(ticks);
        self.progress.set_draw_target(ProgressDrawTarget::stderr());
    }

    pub fn advance_progress(&self) {
        self.progress.inc(1);
    }

    pub fn end_progress(&self) {
        self.progress.finish_and_clear();
    }
}
