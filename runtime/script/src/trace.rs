//! Finds the line at which a script ran into a limit.
//!
//! Rhai overwrites the position of such an error each time that it leaves a function. Calls are deterministic, so the
//! failed one is run again on a copy of the program in which statements report themselves. Healthy calls pay nothing.

use super::call::with_call;
use super::program::{File, Files};
use super::tokens;
use rhai::{ASTNode, Engine, ImmutableString, NativeCallContext, Position, Stmt};
use std::collections::BTreeMap;

const STATEMENT: &str = "halyard_trace_statement";
const TURN: &str = "halyard_trace_turn";

type Place = (ImmutableString, Position);

#[derive(Default)]
pub struct Trace {
    reports: u64,
    last: Option<Place>,
    /// For each loop, the count of reports at the first and the latest turn of its latest run.
    loops: BTreeMap<Place, (u64, u64)>,
}

impl Trace {
    pub fn last_statement(&self) -> Option<Place> {
        self.last.clone()
    }

    /// The loop that kept turning for longest, which is the endless one and not one within or around it.
    pub fn longest_loop(&self) -> Option<Place> {
        self.loops.iter().max_by_key(|(_, (first, latest))| latest - first).map(|(place, _)| place.clone())
    }

    fn report(&mut self, place: Place, is_turn: bool) {
        self.reports += 1;
        if is_turn {
            self.loops.entry(place.clone()).or_insert((self.reports, 0)).1 = self.reports;
        } else {
            self.loops.remove(&place);
        }
        self.last = Some(place);
    }
}

pub fn register(engine: &mut Engine) {
    for name in [STATEMENT, TURN] {
        engine.register_fn(name, move |context: NativeCallContext, line: i64, column: i64| {
            let file = context.global_runtime_state().source.clone().unwrap_or_default();
            let position = Position::new((line as u16).max(1), column as u16);
            with_call(|call| call.trace.report((file, position), name == TURN));
        });
    }
}

pub fn instrumented(files: &Files) -> Files {
    let instrument = |(name, file): (&String, &File)| {
        // The reports can push a file past the limit on depth or tokens. It then runs without them.
        let mut ast = tokens::compile(&with_reports(file)).unwrap_or_else(|_| file.ast.clone());
        ast.set_source(name);
        (name.clone(), File::new(&file.text, ast, file.number))
    };
    files.iter().map(instrument).collect()
}

fn with_reports(File { text, ast, .. }: &File) -> String {
    let line_starts: Vec<_> = [0].into_iter().chain(text.match_indices('\n').map(|(end, _)| end + 1)).collect();
    let offset_of = |position: Position| {
        let start = *line_starts.get(position.line()? - 1)?;
        Some(start + text[start..].char_indices().nth(position.position()? - 1)?.0)
    };
    let within = |brace| offset_of(brace).filter(|&offset| text[offset..].starts_with('{')).map(|offset| offset + 1);
    // Rhai also calls it a statement where no other may stand before it, as in an arm of a `switch`.
    let before = |start| {
        offset_of(start).filter(|&offset| {
            text[offset..].starts_with(|first: char| first.is_alphabetic() || "[`\"#".contains(first))
                && text[..offset].trim_end().ends_with([';', '{', '}'])
        })
    };

    let mut reports = Vec::new();
    for brace in ast.iter_fn_def().map(|function| function.body.start_position()) {
        reports.push((within(brace), STATEMENT, brace));
    }
    ast.walk(&mut |nodes| {
        if let Some(ASTNode::Stmt(statement)) = nodes.last() {
            let (start, body) = match statement {
                Stmt::While(flow, start) | Stmt::Do(flow, _, start) => (*start, Some(&flow.body)),
                Stmt::For(parts, start) => (*start, Some(&parts.2.body)),
                Stmt::Assignment(parts) => (parts.1.lhs.start_position(), None),
                Stmt::Expr(expression) => (expression.start_position(), None),
                _ => (statement.position(), None),
            };
            reports.push((before(start), STATEMENT, start));
            reports.extend(body.map(|body| (within(body.position()), TURN, start)));
        }
        true
    });
    reports.sort_by_key(|(offset, ..)| *offset);

    let (mut reporting, mut copied) = (String::new(), 0);
    for (offset, function, position) in reports {
        if let (Some(offset), Some(line), Some(column)) = (offset, position.line(), position.position()) {
            reporting += &format!("{}{function}({line}, {column});", &text[copied..offset]);
            copied = offset;
        }
    }
    reporting + &text[copied..]
}
