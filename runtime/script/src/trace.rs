//! Finds the line at which a script exceeded a limit.
//!
//! Rhai overwrites the position of such an error each time it leaves a function. Calls are deterministic, so the failed
//! call is rerun on a copy of the program with a trace call before each statement. Successful calls pay nothing.

use super::call::with_call;
use super::program::{File, Files};
use super::tokens;
use rhai::{ASTNode, Engine, ImmutableString, NativeCallContext, Position, Stmt};
use std::collections::BTreeMap;

const STATEMENT: &str = "halyard_trace_statement";
const ITERATION: &str = "halyard_trace_turn";

/// A file name and a position in that file.
pub type SourceLocation = (ImmutableString, Position);

#[derive(Default)]
pub struct Trace {
    reports: u64,
    last: Option<SourceLocation>,
    /// For each loop, the value of `reports` at the first and the latest iteration of its latest run.
    loops: BTreeMap<SourceLocation, (u64, u64)>,
}

impl Trace {
    pub fn last_statement(&self) -> Option<SourceLocation> {
        self.last.clone()
    }

    /// The loop that ran for longest. This picks out an endless loop from those inside and around it.
    pub fn longest_loop(&self) -> Option<SourceLocation> {
        self.loops.iter().max_by_key(|(_, (first, latest))| latest - first).map(|(location, _)| location.clone())
    }

    fn report(&mut self, location: SourceLocation, is_iteration: bool) {
        self.reports += 1;
        if is_iteration {
            self.loops.entry(location.clone()).or_insert((self.reports, 0)).1 = self.reports;
        } else {
            self.loops.remove(&location);
        }
        self.last = Some(location);
    }
}

pub fn register(engine: &mut Engine) {
    for name in [STATEMENT, ITERATION] {
        engine.register_fn(name, move |context: NativeCallContext, line: i64, column: i64| {
            let file = context.global_runtime_state().source.clone().unwrap_or_default();
            let position = Position::new((line as u16).max(1), column as u16);
            with_call(|call| call.trace.report((file, position), name == ITERATION));
        });
    }
}

pub fn instrumented(files: &Files) -> Files {
    let instrument = |(name, file): (&String, &File)| {
        // The trace calls can push a file past the depth or token limit. It then runs without them.
        let mut ast = tokens::compile(&with_trace_calls(file)).unwrap_or_else(|_| file.ast.clone());
        ast.set_source(name);
        (name.clone(), File::new(&file.text, ast, file.number))
    };
    files.iter().map(instrument).collect()
}

fn with_trace_calls(File { text, ast, .. }: &File) -> String {
    let line_starts: Vec<_> = [0].into_iter().chain(text.match_indices('\n').map(|(end, _)| end + 1)).collect();
    let offset_of = |position: Position| {
        let start = *line_starts.get(position.line()? - 1)?;
        Some(start + text[start..].char_indices().nth(position.position()? - 1)?.0)
    };
    let offset_inside =
        |brace| offset_of(brace).filter(|&offset| text[offset..].starts_with('{')).map(|offset| offset + 1);
    // Rhai also has statements where no other can be inserted before them, such as in an arm of a `switch`.
    let offset_before = |start| {
        offset_of(start).filter(|&offset| {
            text[offset..].starts_with(|first: char| first.is_alphabetic() || "[`\"#".contains(first))
                && text[..offset].trim_end().ends_with([';', '{', '}'])
        })
    };

    let mut reports = Vec::new();
    for brace in ast.iter_fn_def().map(|function| function.body.start_position()) {
        reports.push((offset_inside(brace), STATEMENT, brace));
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
            reports.push((offset_before(start), STATEMENT, start));
            reports.extend(body.map(|body| (offset_inside(body.position()), ITERATION, start)));
        }
        true
    });
    reports.sort_by_key(|(offset, ..)| *offset);

    let (mut traced, mut copied) = (String::new(), 0);
    for (offset, function, position) in reports {
        if let (Some(offset), Some(line), Some(column)) = (offset, position.line(), position.position()) {
            traced += &format!("{}{function}({line}, {column});", &text[copied..offset]);
            copied = offset;
        }
    }
    traced + &text[copied..]
}
