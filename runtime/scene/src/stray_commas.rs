//! Error messages for stray commas in numbers: `2,5`, `1,000`, or a vector without brackets.

use crate::error::SceneError;
use crate::syntax::{Kind, Node};
use halyard_core::diagnostic::shortened;

/// Explains the numbers at the start of `rest`, which follow the field `pair` with no names of their own.
pub fn after_field(text: &str, pair: &Node, rest: &[Node]) -> Option<SceneError> {
    let (key, first) = pair.pair().filter(|(_, value)| value.kind == Kind::Number)?;
    let strays = &rest[..rest.iter().take_while(|node| node.kind == Kind::Number).count()];
    let (field, written) = (key.string(text), shortened(&text[first.span.start..strays.last()?.span.end]));
    let is_in_thousands = written.split(',').skip(1).all(|group| group.len() == 3 && is_digits(group));
    let (whole, fraction) = (written.replace(',', ""), written.replace(',', "."));
    let remedy = match strays {
        [_] if is_in_thousands => format!("write `{whole}`, or `{fraction}` if the comma is a decimal point"),
        _ if is_in_thousands => format!("write `{whole}`"),
        [second] if is_split(text, first, second) => format!("write a decimal point: `{fraction}`"),
        _ => format!("remove the extra numbers, or put a vector in brackets: `{field}: ({written})`"),
    };
    Some(
        SceneError::new(format!("`{field}` takes one value, but commas split `{written}`"), remedy)
            .at(first.span.start),
    )
}

/// The remedy for a vector in which some commas have a space after them, and one seems to be a decimal point.
pub fn in_vector(text: &str, numbers: &[Node]) -> Option<String> {
    let is_spaced = numbers.windows(2).any(|pair| pair[1].span.start > pair[0].span.end + 1);
    let split = numbers.windows(2).find(|pair| is_spaced && is_split(text, &pair[0], &pair[1]))?;
    let written = shortened(&text[split[0].span.start..split[1].span.end]);
    Some(format!("write a decimal point: `{}`, not `{written}`", written.replace(',', ".")))
}

fn is_split(text: &str, whole: &Node, fraction: &Node) -> bool {
    fraction.span.start == whole.span.end + 1
        && is_digits(text[whole.span.clone()].trim_start_matches('-'))
        && is_digits(&text[fraction.span.clone()])
}

fn is_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}
