//! Works out what kind of name belongs at a place in a script. Text that is being typed does not parse, so this reads
//! backwards from the place, and follows `let` to learn what a variable holds.

use halyard_runtime::physics::{LiveEntity, Reading, World};
use halyard_runtime::scene::fields::{Reflect, Value};

/// Links of a chain, and variables, that are followed before giving up.
const MAX_DEPTH: usize = 16;
const VECTOR_FUNCTIONS: [&str; 8] =
    ["vec3", "wind_at", "to_world", "to_local", "normalize", "cross", "random_direction", "rotate"];

/// What stands before a dot.
#[derive(Clone, Copy)]
pub enum Owner<'a> {
    World,
    Wind,
    /// `None` if it is not known which.
    Entity(Option<&'a LiveEntity>),
    /// A group of the scene's fields, such as a cloth's.
    Fields(&'a dyn Reflect),
    Vector,
    Event,
    This,
    Unknown,
}

pub enum Expected<'a> {
    /// A function or a variable.
    Name,
    Hook,
    Member(Owner<'a>),
    /// In a string. `is_certain` if nothing else makes sense there.
    Entity {
        is_certain: bool,
    },
    Param,
}

pub fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

/// Splits off the word at the end of `text`, which may be empty.
fn split_word(text: &str) -> (&str, &str) {
    text.split_at(text.trim_end_matches(is_in_word).len())
}

/// Where the name that `before` ends in starts, and what is expected there. `None` in a comment, a number, or the name
/// of a new variable.
pub fn expected<'a>(before: &str, world: &'a World) -> Option<(usize, Expected<'a>)> {
    let line_start = before.rfind('\n').map_or(0, |at| at + 1);
    let (mut string_start, mut letters) = (None, before[line_start..].char_indices().peekable());
    while let Some((at, letter)) = letters.next() {
        match (letter, string_start) {
            ('"', None) => string_start = Some(line_start + at + 1),
            ('"', Some(_)) => string_start = None,
            ('\\', Some(_)) => _ = letters.next(),
            ('/', None) if letters.peek().is_some_and(|next| next.1 == '/') => return None,
            _ => {}
        }
    }
    if let Some(start) = string_start {
        let code = before[line_start..start - 1].trim_end();
        let takes_entity = |call: &str| code.rsplit_once(call).is_some_and(|(_, rest)| rest.ends_with(','));
        let is_certain = ["world[", ".entity ==", ".other ==", ".name =="].iter().any(|end| code.ends_with(end))
            || takes_entity(".attach(")
            || takes_entity(".pin(");
        return Some((
            start,
            if code.ends_with(".param(") { Expected::Param } else { Expected::Entity { is_certain } },
        ));
    }
    let (rest, word) = split_word(before);
    let is_number = |word: &str| word.starts_with(|letter: char| letter.is_ascii_digit());
    let expected = match (rest.strip_suffix('.').filter(|chain| !chain.ends_with('.')), split_word(rest.trim_end()).1) {
        _ if is_number(word) || before.rfind("/*") > before.rfind("*/") => return None,
        (Some(chain), _) if is_number(split_word(chain).1) => return None,
        (Some(chain), _) => Expected::Member(owner(chain, world, MAX_DEPTH)),
        (None, "let" | "const" | "for" | "as") => return None,
        (None, "fn") => Expected::Hook,
        (None, _) => Expected::Name,
    };
    Some((rest.len(), expected))
}

/// What the expression at the end of `text` gives.
fn owner<'a>(text: &str, world: &'a World, depth: usize) -> Owner<'a> {
    let (text, Some(depth)) = (text.trim_end(), depth.checked_sub(1)) else { return Owner::Unknown };
    if let Some((chain, index)) = split_brackets(text, '[', ']') {
        return match owner(chain, world, depth) {
            Owner::World => Owner::Entity(world.entities.get(index.trim().trim_matches('"'))),
            Owner::Fields(list) => part(list, |step| step.is_none()),
            _ => Owner::Unknown,
        };
    }
    if let Some((callee, _)) = split_brackets(text, '(', ')') {
        return match split_word(callee).1 {
            "spawn" => Owner::Entity(None),
            name if VECTOR_FUNCTIONS.contains(&name) => Owner::Vector,
            _ => Owner::Unknown,
        };
    }
    let (rest, word) = split_word(text);
    match (rest.strip_suffix('.'), word) {
        (Some(chain), _) => member(owner(chain, world, depth), word, world),
        (None, "world") => Owner::World,
        (None, "event") => Owner::Event,
        (None, "this") => Owner::This,
        (None, _) => {
            let binding = format!("let {word} =");
            let end = rest.rfind(&binding).and_then(|start| Some(start + rest[start..].find(';')?));
            end.map_or(Owner::Unknown, |end| owner(&rest[..end], world, depth))
        }
    }
}

fn member<'a>(owner: Owner<'a>, name: &str, world: &'a World) -> Owner<'a> {
    let named = |step: Option<&str>| step == Some(name);
    match (owner, name) {
        (Owner::World, "wind") => Owner::Wind,
        (Owner::World, _) => match world.entities.get(name) {
            Some(entity) => Owner::Entity(Some(entity)),
            None => part(&*world.settings, named),
        },
        (Owner::Wind, _) => part(&world.wind, named),
        (Owner::Entity(_) | Owner::Event, "position" | "rotation" | "velocity" | "angular_velocity" | "normal") => {
            Owner::Vector
        }
        (Owner::Entity(Some(entity)), "material") => {
            let material = world.settings.materials.values().next().filter(|_| entity.spec.material.is_some());
            material.map_or(Owner::Unknown, |material| Owner::Fields(material))
        }
        (Owner::Entity(Some(entity)), _) => match entity.reading(name) {
            Some(Reading::Vector(_)) => Owner::Vector,
            _ => part(&*entity.spec, named),
        },
        (Owner::Fields(group), _) => part(group, named),
        _ => Owner::Unknown,
    }
}

/// The first part of `group` whose name is wanted. An item of a list has no name.
fn part(group: &dyn Reflect, is_wanted: impl Fn(Option<&str>) -> bool) -> Owner<'_> {
    let mut found = None;
    group.parts(&mut |step, part, _| found = found.or(is_wanted(step.name()).then_some(part)));
    match found {
        Some(part) if matches!(part.value(), Value::Vector(_)) => Owner::Vector,
        Some(part) => Owner::Fields(part),
        None => Owner::Unknown,
    }
}

/// If `text` ends in brackets, what is before them and what is in them.
fn split_brackets(text: &str, open: char, close: char) -> Option<(&str, &str)> {
    let (inner, mut depth) = (text.strip_suffix(close)?, 1);
    let start = inner.rfind(|letter| {
        depth += i32::from(letter == close) - i32::from(letter == open);
        depth == 0
    })?;
    Some((&inner[..start], &inner[start + 1..]))
}
