//! Finds the strings in scripts that still give an entity's old name, since a rename changes only the scene.

use halyard_runtime::{Diagnostic, Project};
use std::collections::BTreeSet;
use std::ops::Range;

/// One warning for each line that names `old`, or a part of the prefab of that name.
pub fn stale_names(project: &Project, old: &str, new: &str) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    for (file, text) in project.sources().scripts.files {
        let names_it = |string: &Range<usize>| {
            text[string.clone()].strip_prefix(old).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        let warning = |string: Range<usize>| {
            let cause = format!("this script still names \"{old}\", which is now \"{new}\"");
            let warning = Diagnostic::warning(cause, "change the name here, or undo the rename");
            project.locate(warning.in_file(&file).at_offset(&text, string.start))
        };
        let mut lines = BTreeSet::new();
        let found = strings(&text).into_iter().filter(names_it).map(warning);
        warnings.extend(found.filter(|warning| lines.insert(warning.location.as_ref().map(|at| at.line))));
    }
    warnings
}

/// The contents of a script's strings, with those in the `${}` of a template, and none from a comment.
fn strings(text: &str) -> Vec<Range<usize>> {
    let (bytes, mut at, mut found) = (text.as_bytes(), 0, Vec::new());
    // For each open brace, whether it interrupts a template.
    let mut braces = Vec::new();
    while at < bytes.len() {
        let quote = match &bytes[at..] {
            [b'/', kind @ (b'/' | b'*'), ..] => {
                let end = if *kind == b'/' { "\n" } else { "*/" };
                at = text[at + 2..].find(end).map_or(bytes.len(), |length| at + 2 + length + end.len());
                continue;
            }
            [quote @ (b'"' | b'\'' | b'`'), ..] => Some(*quote),
            [b'{', ..] => {
                braces.push(false);
                None
            }
            [b'}', ..] => braces.pop().unwrap_or(false).then_some(b'`'),
            _ => None,
        };
        at += 1;
        let (Some(quote), start) = (quote, at) else { continue };
        let is_interpolation = |at: usize| quote == b'`' && bytes[at..].starts_with(b"${");
        while at < bytes.len() && bytes[at] != quote && !is_interpolation(at) {
            at = bytes.len().min(at + if bytes[at] == b'\\' && quote != b'`' { 2 } else { 1 });
        }
        found.push(start..at);
        if is_interpolation(at) {
            braces.push(true);
            at += 1;
        }
        at += 1;
    }
    found
}
