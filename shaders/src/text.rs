//! Lexical passes that run before naga parses. They preserve byte offsets, so positions hold in the original text.

use crate::error::{CompileResult, OffsetError};

const MAX_NESTING: usize = 64;
/// A chain of operators or of `else if` parses to a tree as deep as the chain is long, which naga walks by recursion.
const MAX_CHAIN: usize = 1024;
/// The weight of an `else` in a chain: a block takes more stack than an operator.
const BRANCH_WEIGHT: usize = 8;

/// The text with spaces in place of its comments.
pub fn without_comments(text: &str) -> CompileResult<String> {
    let mut code = String::with_capacity(text.len());
    let (mut depth, mut opened, mut in_line_comment) = (0_usize, 0, false);
    while let Some(character) = text[code.len()..].chars().next() {
        let rest = &text[code.len()..];
        if matches!(character, '\n'..='\r' | '\u{85}' | '\u{2028}' | '\u{2029}') {
            in_line_comment = false;
            code.push(character);
        } else if !in_line_comment && rest.starts_with("/*") {
            opened = if depth == 0 { code.len() } else { opened };
            depth += 1;
            code.push_str("  ");
        } else if depth > 0 && rest.starts_with("*/") {
            depth -= 1;
            code.push_str("  ");
        } else if depth > 0 || in_line_comment || rest.starts_with("//") {
            in_line_comment = depth == 0;
            code.extend(std::iter::repeat_n(' ', character.len_utf8()));
        } else {
            code.push(character);
        }
    }
    if depth > 0 { Err(OffsetError::at(opened, "this comment never ends", "close it with `*/`")) } else { Ok(code) }
}

/// The words and single punctuation characters of code that has no comments, each with its offset.
pub fn tokens(code: &str) -> impl Iterator<Item = (usize, &str)> {
    let ends_word =
        |character: char| character.is_whitespace() || (character.is_ascii_punctuation() && character != '_');
    let mut end = 0;
    std::iter::from_fn(move || {
        let rest = code[end..].trim_start();
        let start = code.len() - rest.len();
        end = start + rest.find(ends_word).unwrap_or(rest.len()).max(1);
        Some((start, code.get(start..end)?))
    })
}

/// Rejects code that nests deeply enough to overflow the compiler's stack.
pub fn check_depth(code: &str) -> CompileResult<()> {
    // The length of the chain so far, and what it was at each open bracket.
    let (mut chain, mut open) = (0, Vec::new());
    for (offset, token) in tokens(code) {
        match token {
            "(" | "[" | "{" => open.push(chain),
            ")" | "}" => chain = open.pop().unwrap_or(0),
            "]" => chain = open.pop().unwrap_or(0) + 1,
            ";" | "," | "fn" => chain = open.last().copied().unwrap_or(0),
            "else" => chain += BRANCH_WEIGHT,
            "+" | "-" | "*" | "/" | "%" | "&" | "|" | "^" | "<" | ">" | "!" | "~" | "." => chain += 1,
            _ => {}
        }
        if open.len() > MAX_NESTING {
            let cause = format!("brackets are nested more than {MAX_NESTING} deep");
            return Err(OffsetError::at(offset, cause, "move the inner part into a function or a `let`"));
        }
        if chain > MAX_CHAIN {
            let branches = MAX_CHAIN / BRANCH_WEIGHT;
            let cause = format!("this statement chains more than {MAX_CHAIN} operators or {branches} branches");
            return Err(OffsetError::at(offset, cause, "split it into several statements"));
        }
    }
    Ok(())
}
