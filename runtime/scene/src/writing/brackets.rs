//! Adds, removes and reorders the items between a pair of brackets, and leaves the text around them as it was.
//!
//! An item owns the comments directly above it and the one that ends its line. A comment with a blank line below it
//! belongs to no item, and stays.

use super::manner::{Manner, indentation};
use super::value::Item;
use crate::syntax::{Kind, Node, blank_length};
use std::collections::BTreeSet;

pub enum Entry<'a> {
    /// The child of this index, with its text as it is to be.
    Kept(usize, String),
    New(&'a Item),
}

/// The text around one item.
#[derive(Clone, Copy, Default)]
struct Margins<'a> {
    /// Up to the last blank line above it.
    loose: &'a str,
    lead: &'a str,
    before_comma: &'a str,
    has_comma: bool,
    remark: &'a str,
}

/// The indentation of the line that `offset` is on.
pub fn indent_at(text: &str, offset: usize) -> &str {
    indentation(&text[text[..offset].rfind('\n').map_or(0, |end| end + 1)..])
}

pub fn rewritten(text: &str, node: &Node, entries: Vec<Entry>, manner: Manner) -> String {
    let (opening, margins, closing) = take_apart(text, node);
    let kept: BTreeSet<_> = entries
        .iter()
        .filter_map(|entry| if let Entry::Kept(index, _) = entry { Some(*index) } else { None })
        .collect();
    let outer = indent_at(text, node.span.start);
    let starts_line = |index: &usize| margins[*index].lead.contains('\n');
    let last_line = (0..margins.len()).rfind(starts_line).map(|index| indent_at(text, node.children[index].span.start));
    let inner = last_line.map_or_else(|| format!("{outer}{}", manner.step), Into::into);
    let new_line = format!("{}{inner}", manner.newline);
    let is_table = |entry: &Entry| matches!(entry, Entry::New(item) if !item.value.items().is_empty());
    let is_column = match margins.len() {
        0 => closing.contains('\n') || node.kind != Kind::Group && entries.iter().any(is_table),
        count => (0..count).all(|index| starts_line(&index)),
    };
    let ends_in_comma = margins.last().map_or(is_column, |last| last.has_comma);

    let (mut written, count) = (opening.to_owned(), entries.len());
    let mut in_comment = opening.contains("//");
    // What the removed items just before `index` leave behind.
    let left_before = |index: usize| {
        let first = kept.range(..index).next_back().map_or(0, |kept| kept + 1);
        let gone = &margins[first..index];
        let comments: String = gone.iter().map(|gone| gone.loose).filter(|loose| !loose.trim().is_empty()).collect();
        (comments, gone)
    };
    for (place, entry) in entries.into_iter().enumerate() {
        let (mut lead, body, own) = match entry {
            Entry::Kept(index, body) => {
                let (own, (mut loose, gone)) = (margins[index], left_before(index));
                let gap = gone.iter().map(|gone| gone.loose).find(|loose| !loose.is_empty());
                loose += gap.filter(|_| loose.is_empty() && own.loose.is_empty()).unwrap_or(own.loose);
                let takes_line = !own.lead.contains('\n') && gone.iter().any(|gone| gone.lead.contains('\n'));
                let lead = match own.lead {
                    lead if takes_line => format!("{new_line}{}", lead.trim_start()),
                    "" if index == 0 && place > 0 => " ".into(),
                    lead if place == 0 && lead.trim().is_empty() && !margins[0].lead.contains(['\n', '/']) => {
                        margins[0].lead.into()
                    }
                    lead => lead.into(),
                };
                (loose + lead.as_str(), body, own)
            }
            Entry::New(item) => {
                let opens_line = is_column || place == 0 && margins.first().is_some_and(|_| starts_line(&0));
                let lead = if opens_line {
                    &new_line
                } else if place > 0 {
                    " "
                } else {
                    ""
                };
                let indent = if opens_line { &inner } else { last_line.unwrap_or(outer) };
                (lead.into(), manner.item(item, indent), Margins::default())
            }
        };
        if in_comment && !lead.starts_with(['\r', '\n']) {
            lead = format!("{new_line}{}", lead.trim_start());
        }
        let comma = if place + 1 < count || ends_in_comma { "," } else { "" };
        written.extend([&lead, &body, own.before_comma, comma, own.remark]);
        in_comment = own.remark.contains("//");
    }
    written += &left_before(margins.len()).0;
    if (in_comment || margins.is_empty() && is_column) && !closing.contains('\n') {
        written.extend([manner.newline, outer, closing.trim_start()]);
    } else {
        written += closing;
    }
    written
}

/// The text up to the first item's margins, the margins of each item, and the text after the last's.
fn take_apart<'a>(text: &'a str, node: &Node) -> (&'a str, Vec<Margins<'a>>, &'a str) {
    let named = node.span.start + node.name(text).len();
    let inside = named + blank_length(&text[named..]) + 1;
    let mut offset = inside + remark_length(&text[inside..node.span.end]);
    let opening = &text[node.span.start..offset];
    let mut margins = Vec::new();
    for child in &node.children {
        let (loose, lead) = split_at_blank_line(&text[offset..child.span.start]);
        let rest = &text[child.span.end..node.span.end];
        let blank = blank_length(rest);
        let has_comma = rest[blank..].starts_with(',');
        let (before_comma, rest) = if has_comma { (&rest[..blank], &rest[blank + 1..]) } else { ("", rest) };
        let remark = &rest[..remark_length(rest)];
        offset = node.span.end - rest.len() + remark.len();
        margins.push(Margins { loose, lead, before_comma, has_comma, remark });
    }
    (opening, margins, &text[offset..node.span.end])
}

/// The length of the rest of the line, if it holds only blanks and whole comments.
fn remark_length(rest: &str) -> usize {
    let Some((line, _)) = rest[..blank_length(rest)].split_once('\n') else { return 0 };
    let line = line.strip_suffix('\r').unwrap_or(line);
    if blank_length(line) == line.len() { line.len() } else { 0 }
}

fn split_at_blank_line(margin: &str) -> (&str, &str) {
    let ends = margin.match_indices('\n').map(|(end, _)| margin[..end].strip_suffix('\r').map_or(end, str::len));
    let is_blank_line = |end: &usize| {
        let above = &margin[..*end];
        above.trim_end_matches([' ', '\t']).ends_with('\n') && blank_length(above) == above.len()
    };
    margin.split_at(ends.rev().find(is_blank_line).unwrap_or(0))
}
