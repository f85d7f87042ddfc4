//! The console's history. Every line also goes to standard error, which outlasts the window.

use halyard_runtime::Diagnostic;
use halyard_runtime::diagnostic::printable;
use halyard_runtime::physics::{Event, EventKind};
use std::collections::VecDeque;
use std::io::Write;
use std::sync::Arc;

const MAX_LINES: usize = 500;

#[derive(Debug, PartialEq)]
pub enum Message {
    /// From a script.
    Print(String),
    /// From the editor, or about a simulation event.
    Note(String),
    Problem(Diagnostic),
}

impl Message {
    pub fn of_event(event: &Event) -> Self {
        let verb = match event.kind {
            EventKind::Yield => "yielded",
            EventKind::Tear => "tore",
            _ => "broke",
        };
        let [x, y, z] = event.position.to_array();
        let torque = event.torque.map_or(String::new(), |torque| format!(" and {torque:.1} N·m"));
        Self::Note(format!(
            "\"{}\" {verb} under {:.1} N{torque}, at ({x:.2}, {y:.2}, {z:.2})",
            event.entity, event.force
        ))
    }

    pub fn echo(&self) {
        _ = match self {
            Self::Print(text) | Self::Note(text) => writeln!(std::io::stderr(), "{}", printable(text)),
            Self::Problem(problem) => writeln!(std::io::stderr(), "{problem}"),
        };
    }
}

#[derive(Clone)]
pub struct Line {
    /// The tick of the latest repeat.
    pub tick: u64,
    pub message: Arc<Message>,
    /// The number of consecutive repeats.
    pub count: u64,
}

/// Cheap to clone.
#[derive(Clone, Default)]
pub struct Log {
    pub lines: Arc<VecDeque<Line>>,
}

impl Log {
    pub fn add(&mut self, tick: u64, message: Message) {
        message.echo();
        let lines = Arc::make_mut(&mut self.lines);
        match lines.back_mut() {
            Some(last) if *last.message == message => (last.tick, last.count) = (tick, last.count + 1),
            _ => lines.push_back(Line { tick, message: Arc::new(message), count: 1 }),
        }
        if lines.len() > MAX_LINES {
            lines.pop_front();
        }
    }
}
