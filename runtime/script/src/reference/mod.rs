//! What scripts can call, as a table from which `docs/script-reference.md` is written.
//!
//! Every name that the engine registers has an entry here and the reverse, and every example runs. Tests check all three.

mod control;
mod definitions;
mod entities;
mod maths;
mod motion;
mod symbols;
mod world;

pub use definitions::definitions;
pub use symbols::{Receiver, Symbol, symbols};

use super::engine::ENGINE;
use std::collections::BTreeSet;

/// How it is written, what it does, and an example. Several ways to write it are separated by `; `. An example is the
/// body of `tick(world)` in [`SCENE`], or a whole script if it starts with `fn`.
pub type Entry = [&'static str; 3];

pub struct Section {
    pub title: &'static str,
    pub introduction: &'static str,
    pub entries: &'static [Entry],
}

pub const SECTIONS: &[Section] = &[
    world::HOOKS,
    world::WORLD,
    world::WIND,
    control::TIMERS,
    entities::ENTITY,
    entities::BODY,
    entities::CHARACTER,
    entities::CLOTH,
    entities::ROPE,
    control::FIELDS,
    maths::VECTORS,
    motion::ROTATIONS,
    maths::NUMBERS,
    motion::RANDOM,
    world::OUTPUT,
];

/// The scene that the examples run in.
pub const SCENE: &str = include_str!("examples.ron");

/// Registered for Rhai's own use, or only to report an error.
const UNLISTED: &[&str] = &["to_string", "to_debug", "debug", "contains", "sleep", "timestamp", "get_fn_metadata_list"];

/// The functions and properties that the engine adds to Rhai's own.
pub fn registered_names() -> BTreeSet<String> {
    let mut names = BTreeSet::from_iter(engine_names(false));
    names.retain(|name| !UNLISTED.contains(&name.as_str()) && !name.starts_with("halyard_"));
    names
}

/// Those of [`registered_names`], and Rhai's own.
pub fn callable_names() -> BTreeSet<String> {
    BTreeSet::from_iter(engine_names(true))
}

fn engine_names(with_standard: bool) -> Vec<String> {
    let plain = |name: &str| {
        let name = name.strip_prefix("get$").or(name.strip_prefix("set$")).unwrap_or(name);
        (name.starts_with(char::is_alphabetic) && !name.contains('$')).then(|| name.to_owned())
    };
    ENGINE.collect_fn_metadata(None, |function| plain(&function.metadata.name), with_standard)
}

/// The function or property that each form of an entry is about. Forms such as `a + b` and `fn tick(world)` have none.
pub fn names_in([forms, ..]: &Entry) -> impl Iterator<Item = &'static str> {
    let names = forms.split("; ").filter_map(|form| form.split('(').next()?.rsplit('.').next());
    names.filter(|name| name.chars().all(|letter| letter.is_alphanumeric() || letter == '_'))
}

/// Every way of writing something that the reference shows.
pub fn forms() -> impl Iterator<Item = &'static str> {
    SECTIONS.iter().flat_map(|section| section.entries).flat_map(|[forms, ..]| forms.split("; "))
}

/// The ways of calling a function.
pub fn forms_of(name: &str) -> impl Iterator<Item = &'static str> {
    forms().filter(move |form| form.split_once('(').and_then(|(path, _)| path.rsplit('.').next()) == Some(name))
}

/// An entry's example as a whole script.
pub fn example_script([.., example]: &Entry) -> String {
    if example.starts_with("fn ") { (*example).to_owned() } else { format!("fn tick(world) {{\n{example}\n}}") }
}

/// The text of `docs/script-reference.md`.
pub fn page() -> String {
    let mut page = include_str!("preface.md").replace("\r\n", "\n");
    let code = |text: &str| match text.replace('|', "\\|") {
        text if text.contains('`') => format!("`` {text} ``"),
        text => format!("`{text}`"),
    };
    for Section { title, introduction, entries } in SECTIONS {
        page += &format!("\n## {title}\n\n{introduction}\n\n| Write | Meaning | Example |\n|---|---|---|\n");
        for [forms, meaning, example] in *entries {
            let forms: Vec<_> = forms.split("; ").map(code).collect();
            page += &format!("| {} | {meaning} | {} |\n", forms.join("<br>"), code(&example.replace('\n', " ")));
        }
    }
    format!("{page}\n## The scene of the examples\n\n```ron\n{}```\n", SCENE.replace("\r\n", "\n"))
}
