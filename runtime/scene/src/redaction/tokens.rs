//! A minimal lexer that rewrites the comments and string literals of a text, and copies everything else.

use super::without_paths;

#[derive(Clone, Copy, PartialEq)]
pub enum Language {
    Rhai,
    Ron,
    Wgsl,
    Json,
}

/// Redacts the paths in comments, and replaces the contents of each string with the result of `literal`. `literal` also
/// receives the code just before the string, without trailing whitespace.
pub fn rewrite(text: &str, language: Language, literal: impl Fn(&str, &str) -> Option<String>) -> String {
    let (mut new, mut rest, mut before) = (String::with_capacity(text.len()), text, "");
    // For each open brace, whether it is the `${` of a template string, which resumes at the closing brace.
    let mut braces = Vec::new();
    let marks: &[char] = match language {
        Language::Rhai => &['"', '/', '\'', '`', '{', '}'],
        Language::Ron | Language::Wgsl => &['"', '/'],
        Language::Json => &['"'],
    };
    while let Some(start) = rest.find(marks) {
        let (code, token) = rest.split_at(start);
        new.push_str(code);
        if !code.trim().is_empty() {
            before = code.trim_end();
        }
        let is_template = match token.as_bytes()[0] {
            b'{' => {
                braces.push(code.ends_with('$'));
                false
            }
            b'}' => braces.pop() == Some(true),
            mark => mark == b'`',
        };
        if token.starts_with("//") || token.starts_with("/*") {
            rest = copy_comment(token, &mut new);
            continue;
        }
        let hashes = code.len() - code.trim_end_matches('#').len();
        let is_raw = language == Language::Ron && code.trim_end_matches('#').ends_with('r') || hashes > 0;
        let inside = &token[1..];
        let length = match token.as_bytes()[0] {
            _ if is_template => template_length(inside),
            b'"' if is_raw => inside.find(&format!("\"{}", "#".repeat(hashes))),
            mark @ (b'"' | b'\'') => quoted_length(inside, mark),
            _ => None,
        };
        new.push_str(&token[..1]);
        let Some(length) = length else {
            (rest, before) = (inside, "");
            continue;
        };
        let written = &inside[..length];
        let key = if is_raw { before.trim_end_matches('#').trim_end_matches('r').trim_end() } else { before };
        new.push_str(literal(key, written).as_deref().unwrap_or(written));
        // Leave the `$` of a `${` in the code, where it marks the brace as an interpolation.
        let end = length + usize::from(!inside[length..].starts_with('$'));
        new.push_str(&inside[length..end]);
        (rest, before) = (&inside[end..], "");
    }
    new + rest
}

/// Returns what follows the comment that `text` starts with. Block comments nest.
fn copy_comment<'a>(mut text: &'a str, new: &mut String) -> &'a str {
    if let Some(line) = text.strip_prefix("//") {
        let (comment, rest) = line.split_at(line.find('\n').unwrap_or(line.len()));
        new.extend(["//", &without_paths(comment)]);
        return rest;
    }
    let mut depth = 0;
    while let Some(at) = text.as_bytes().windows(2).position(|pair| pair == b"/*" || pair == b"*/") {
        let mark = &text[at..at + 2];
        new.extend([&without_paths(&text[..at]), mark]);
        (text, depth) = (&text[at + 2..], if mark == "/*" { depth + 1 } else { depth - 1 });
        if depth == 0 {
            break;
        }
    }
    text
}

/// Up to the closing quote.
fn quoted_length(inside: &str, mark: u8) -> Option<usize> {
    let (bytes, mut at) = (inside.as_bytes(), 0);
    while *bytes.get(at)? != mark {
        at += if bytes[at] == b'\\' { 2 } else { 1 };
    }
    Some(at)
}

/// Up to the closing backtick, or the next `${`.
fn template_length(inside: &str) -> Option<usize> {
    let (bytes, mut at) = (inside.as_bytes(), 0);
    loop {
        at += match &bytes[at..] {
            [] => return None,
            [b'`', ..] | [b'$', b'{', ..] => return Some(at),
            [b'\\', b'$', ..] => 2,
            _ => 1,
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_strings_and_comments_are_touched() {
        let text = r##"a / b /* ../p/x /* /p/q/y */ " */ 'q' "s\"//" `t${ #{ k: "u" }.k }v \${` #"w"x"# // ../p/z"##;
        let new = r##"a / b /* x /* y */ " */ 'Q' "S\"//" `T${ #{ k: "U" }.k }V \${` #"W"X"# // z"##;
        assert_eq!(rewrite(text, Language::Rhai, |_, inside| Some(inside.to_uppercase())), new);
    }
}
