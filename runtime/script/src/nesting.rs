//! Limits the nesting depth of brackets. Rhai's own depth count is unsuitable, since it varies with what the brackets
//! hold.

use super::engine::MAX_DEPTH;
use halyard_core::Diagnostic;

pub fn check(text: &str) -> Result<(), Diagnostic> {
    let Some(offset) = first_too_deep(text.as_bytes()) else { return Ok(()) };
    let cause = format!("brackets are nested more than {MAX_DEPTH} deep");
    Err(Diagnostic::error(cause, "split it up with variables or functions").at_offset(text, offset))
}

fn first_too_deep(text: &[u8]) -> Option<usize> {
    // Whether each open bracket is the `${` of a template.
    let mut open = Vec::new();
    let (mut at, mut comments, mut quote) = (0, 0_usize, None);
    while at < text.len() {
        let (rest, mut length) = (&text[at..], 1);
        match (rest, quote) {
            ([b'/', b'*', ..], None) => (comments, length) = (comments + 1, 2),
            ([b'*', b'/', ..], None) if comments > 0 => (comments, length) = (comments - 1, 2),
            _ if comments > 0 => {}
            ([b'\\', ..], Some(b'"' | b'\'')) | ([b'\\', b'$', ..], Some(b'`')) => length = 2,
            ([b'$', b'{', ..], Some(b'`')) => {
                open.push(true);
                (quote, length) = (None, 2);
            }
            (_, Some(mark)) => quote = quote.filter(|_| rest[0] != mark),
            ([b'/', b'/', ..], _) => length = rest.iter().position(|&byte| byte == b'\n')?,
            ([b'#', ..], _) => {
                length = rest.iter().position(|&byte| byte != b'#')?;
                if rest[length] == b'"' {
                    let end = [b"\"", &rest[..length]].concat();
                    length += 1 + rest[length + 1..].windows(end.len()).position(|it| it == end)? + end.len();
                }
            }
            (&[mark @ (b'"' | b'\'' | b'`'), ..], _) => quote = Some(mark),
            ([b'(' | b'[' | b'{', ..], _) => open.push(false),
            ([b')' | b']' | b'}', ..], _) => quote = (open.pop() == Some(true)).then_some(b'`'),
            _ => {}
        }
        if open.len() > MAX_DEPTH {
            return Some(at);
        }
        at += length;
    }
    None
}
