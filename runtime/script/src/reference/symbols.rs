//! The reference's forms taken apart into names, receivers and parameters, for completion and definition files.

use super::SECTIONS;
use std::sync::LazyLock;

/// What stands before a name's dot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Receiver {
    /// Nothing: a free function.
    Global,
    /// Nothing: a function that the script defines, and Halyard calls.
    Hook,
    World,
    Wind,
    Entity,
    Vector,
    /// A field of the scene that holds a list.
    List,
}

/// One way of writing a function or a property.
#[derive(Clone, Debug)]
pub struct Symbol {
    pub receiver: Receiver,
    pub name: &'static str,
    /// `None` for a property.
    pub parameters: Option<Vec<&'static str>>,
    /// As the reference writes it.
    pub form: &'static str,
    /// Without its links, which lead nowhere outside the manual.
    pub meaning: String,
    pub example: &'static str,
}

/// Every form that has a name, in the reference's order. Operators and indexing have none.
pub fn symbols() -> &'static [Symbol] {
    static SYMBOLS: LazyLock<Vec<Symbol>> = LazyLock::new(|| {
        let entries = SECTIONS.iter().flat_map(|section| section.entries);
        let of_entry = |&[forms, meaning, example]: &'static super::Entry| {
            forms.split("; ").filter_map(move |form| parse(form, meaning, example))
        };
        entries.flat_map(of_entry).collect()
    });
    &SYMBOLS
}

fn parse(form: &'static str, meaning: &str, example: &'static str) -> Option<Symbol> {
    let (path, parameters) = match form.strip_suffix(')').and_then(|form| form.split_once('(')) {
        Some((path, list)) => (path, Some(list.split(", ").filter(|name| !name.is_empty()).collect())),
        None => (form, None),
    };
    let (receiver, name) = match path.rsplit_once('.') {
        Some(("world", name)) => (Receiver::World, name),
        Some(("world.wind", name)) => (Receiver::Wind, name),
        Some(("entity" | "body" | "cloth" | "rope", name)) => (Receiver::Entity, name),
        Some(("list", name)) => (Receiver::List, name),
        Some((_, name)) => (Receiver::Vector, name),
        None => path.strip_prefix("fn ").map_or((Receiver::Global, path), |name| (Receiver::Hook, name)),
    };
    let is_name = name.chars().all(|letter| letter.is_alphanumeric() || letter == '_');
    is_name.then(|| Symbol { receiver, name, parameters, form, meaning: without_links(meaning), example })
}

fn without_links(mut text: &str) -> String {
    let mut plain = String::new();
    while let Some((before, target)) = text.split_once("](")
        && let (Some((start, label)), Some((_, rest))) = (before.rsplit_once('['), target.split_once(')'))
    {
        plain.extend([start, label]);
        text = rest;
    }
    plain + text
}
