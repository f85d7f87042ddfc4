//! Adds, removes and reorders the items between a pair of brackets, and leaves the text around them as it was.
//!
//! An item owns the comments directly above it and the one that ends its line. A comment with a blank line below it
//! belongs to no item, and stays.

use super::style::{Style, indentation};
use super::value::Item;
use crate::syntax::{Kind, Node, trivia_length};
use std::collections::BTreeSet;

pub enum Entry<'a> {
    /// The existing child of this index, with its new text.
    Kept(usize, String),
    New(&'a Item),
}

/// The whitespace, comments and comma around one item.
#[derive(Clone, Copy, Default)]
struct Trivia<'a> {
    /// The text up to the last blank line above the item, which stays if the item is removed.
    detached: &'a str,
    leading: &'a str,
    before_comma: &'a str,
    has_comma: bool,
    trailing: &'a str,
}

/// The indentation of the line that `offset` is on.
pub fn indent_at(text: &str, offset: usize) -> &str {
    indentation(&text[text[..offset].rfind('\n').map_or(0, |end| end + 1)..])
}

pub fn rewrite_items(text: &str, node: &Node, entries: Vec<Entry>, style: Style) -> String {
    let (opening, trivia, closing) = split_trivia(text, node);
    let kept: BTreeSet<_> = entries
        .iter()
        .filter_map(|entry| if let Entry::Kept(index, _) = entry { Some(*index) } else { None })
        .collect();
    let outer = indent_at(text, node.span.start);
    let starts_line = |index: &usize| trivia[*index].leading.contains('\n');
    let last_line = (0..trivia.len()).rfind(starts_line).map(|index| indent_at(text, node.children[index].span.start));
    let inner = last_line.map_or_else(|| format!("{outer}{}", style.indent_unit), Into::into);
    let new_line = format!("{}{inner}", style.newline);
    let is_table = |entry: &Entry| matches!(entry, Entry::New(item) if !item.value.items().is_empty());
    let is_multiline = match trivia.len() {
        0 => closing.contains('\n') || node.kind != Kind::Group && entries.iter().any(is_table),
        count => (0..count).all(|index| starts_line(&index)),
    };
    let ends_in_comma = trivia.last().map_or(is_multiline, |last| last.has_comma);

    let (mut written, count) = (opening.to_owned(), entries.len());
    let mut in_comment = opening.contains("//");
    // What the removed items just before `index` leave behind.
    let left_before = |index: usize| {
        let first = kept.range(..index).next_back().map_or(0, |kept| kept + 1);
        let removed = &trivia[first..index];
        let comments: String =
            removed.iter().map(|removed| removed.detached).filter(|detached| !detached.trim().is_empty()).collect();
        (comments, removed)
    };
    for (position, entry) in entries.into_iter().enumerate() {
        let (mut leading, body, own) = match entry {
            Entry::Kept(index, body) => {
                let (own, (mut detached, removed)) = (trivia[index], left_before(index));
                let gap = removed.iter().map(|removed| removed.detached).find(|detached| !detached.is_empty());
                detached += gap.filter(|_| detached.is_empty() && own.detached.is_empty()).unwrap_or(own.detached);
                let takes_line =
                    !own.leading.contains('\n') && removed.iter().any(|removed| removed.leading.contains('\n'));
                let leading = match own.leading {
                    leading if takes_line => format!("{new_line}{}", leading.trim_start()),
                    "" if index == 0 && position > 0 => " ".into(),
                    leading
                        if position == 0 && leading.trim().is_empty() && !trivia[0].leading.contains(['\n', '/']) =>
                    {
                        trivia[0].leading.into()
                    }
                    leading => leading.into(),
                };
                (detached + leading.as_str(), body, own)
            }
            Entry::New(item) => {
                let opens_line = is_multiline || position == 0 && trivia.first().is_some_and(|_| starts_line(&0));
                let leading = if opens_line {
                    &new_line
                } else if position > 0 {
                    " "
                } else {
                    ""
                };
                let indent = if opens_line { &inner } else { last_line.unwrap_or(outer) };
                (leading.into(), style.item(item, indent), Trivia::default())
            }
        };
        if in_comment && !leading.starts_with(['\r', '\n']) {
            leading = format!("{new_line}{}", leading.trim_start());
        }
        let comma = if position + 1 < count || ends_in_comma { "," } else { "" };
        written.extend([&leading, &body, own.before_comma, comma, own.trailing]);
        in_comment = own.trailing.contains("//");
    }
    written += &left_before(trivia.len()).0;
    if (in_comment || trivia.is_empty() && is_multiline) && !closing.contains('\n') {
        written.extend([style.newline, outer, closing.trim_start()]);
    } else {
        written += closing;
    }
    written
}

/// Returns the opening text, the trivia of each item, and the closing text.
fn split_trivia<'a>(text: &'a str, node: &Node) -> (&'a str, Vec<Trivia<'a>>, &'a str) {
    let named = node.span.start + node.name(text).len();
    let inside = named + trivia_length(&text[named..]) + 1;
    let mut offset = inside + trailing_length(&text[inside..node.span.end]);
    let opening = &text[node.span.start..offset];
    let mut trivia = Vec::new();
    for child in &node.children {
        let (detached, leading) = split_at_blank_line(&text[offset..child.span.start]);
        let rest = &text[child.span.end..node.span.end];
        let blank = trivia_length(rest);
        let has_comma = rest[blank..].starts_with(',');
        let (before_comma, rest) = if has_comma { (&rest[..blank], &rest[blank + 1..]) } else { ("", rest) };
        let trailing = &rest[..trailing_length(rest)];
        offset = node.span.end - rest.len() + trailing.len();
        trivia.push(Trivia { detached, leading, before_comma, has_comma, trailing });
    }
    (opening, trivia, &text[offset..node.span.end])
}

/// The length of the rest of the line, if it holds only blanks and whole comments.
fn trailing_length(rest: &str) -> usize {
    let Some((line, _)) = rest[..trivia_length(rest)].split_once('\n') else { return 0 };
    let line = line.strip_suffix('\r').unwrap_or(line);
    if trivia_length(line) == line.len() { line.len() } else { 0 }
}

fn split_at_blank_line(text: &str) -> (&str, &str) {
    let ends = text.match_indices('\n').map(|(end, _)| text[..end].strip_suffix('\r').map_or(end, str::len));
    let is_blank_line = |end: &usize| {
        let above = &text[..*end];
        above.trim_end_matches([' ', '\t']).ends_with('\n') && trivia_length(above) == above.len()
    };
    text.split_at(ends.rev().find(is_blank_line).unwrap_or(0))
}
