//! The names that fit a place in a script, each with its help. They come from the script reference, the scene format's
//! reflection data, the running world and the script's own text.

use super::cursor_context::{Expected, Owner, is_in_word};
use super::highlight::FONT;
use crate::window::theme;
use egui::text::LayoutJob;
use egui::{Align, FontSelection, RichText, Ui};
use halyard_runtime::diagnostic::printable;
use halyard_runtime::physics::{LiveEntity, World};
use halyard_runtime::scene::Entity;
use halyard_runtime::scene::fields::{Reflect, Value};
use halyard_runtime::script::reference::{Receiver, symbols};
use halyard_runtime::script::{CANVAS_FORMS, READINGS};
use std::collections::BTreeSet;

const EVENT_FIELDS: &str = "entity other kind tick position normal force torque speed key down";
const KEYWORDS: &str = "break const continue else false for import let loop return switch this true while world";

#[derive(Clone, Default)]
pub struct Suggestion {
    pub name: String,
    /// Typed after the name: before the cursor, and after it.
    pub ending: (String, &'static str),
    pub kind: &'static str,
    /// The ways of writing it, one to a line.
    forms: String,
    meaning: String,
    example: &'static str,
}

impl Suggestion {
    fn new(name: &str, kind: &'static str, meaning: impl Into<String>) -> Self {
        Self { name: name.into(), kind, forms: name.into(), meaning: meaning.into(), ..Self::default() }
    }

    fn call(name: &str, form: &str, meaning: &str) -> Self {
        // The text area closes no bracket by itself, so a typist expects to close this one.
        let ending = (if form.ends_with("()") { "()" } else { "(" }.into(), "");
        Self { ending, forms: form.into(), ..Self::new(name, "function", meaning) }
    }

    pub fn has_help(&self) -> bool {
        !self.meaning.is_empty()
    }

    pub fn show_help(&self, ui: &mut Ui) {
        ui.spacing_mut().item_spacing.y = 3.0;
        for form in self.forms.lines() {
            ui.label(RichText::new(printable(form)).font(FONT).color(theme::NOTE));
        }
        let mut meaning = LayoutJob::default();
        for (index, part) in printable(&self.meaning).split('`').enumerate() {
            let part =
                if index % 2 == 0 { RichText::new(part) } else { RichText::new(part).font(FONT).color(theme::NOTE) };
            part.append_to(&mut meaning, ui.style(), FontSelection::Default, Align::Center);
        }
        ui.label(meaning);
        if !self.example.is_empty() {
            ui.label(RichText::new(self.example).monospace().weak());
        }
    }
}

/// Everything that is `expected` in the script `text`, whatever has been typed of it.
pub fn suggestions(expected: &Expected, text: &str, world: &World) -> Vec<Suggestion> {
    let is_canvas = text.contains("fn draw(");
    let mut all = match *expected {
        Expected::Hook => of_reference(Receiver::Hook),
        Expected::Name => [of_reference(Receiver::Global), of_canvas(is_canvas, false), of_script(text)].concat(),
        Expected::Entity { .. } => world.entities.values().map(of_entity).collect(),
        Expected::Param => {
            let range = |min, max| format!("From {min} to {max}");
            world.params.iter().map(|it| Suggestion::new(&it.name, "parameter", range(it.min, it.max))).collect()
        }
        Expected::Member(Owner::World) => of_reference(Receiver::World),
        Expected::Member(Owner::Wind) => [of_reference(Receiver::Wind), of_fields(&world.wind)].concat(),
        Expected::Member(Owner::Vector) => of_reference(Receiver::Vector),
        Expected::Member(Owner::Entity(entity)) => members_of(entity),
        Expected::Member(Owner::Fields(list)) if matches!(list.value(), Value::List(_)) => of_reference(Receiver::List),
        Expected::Member(Owner::Fields(group)) => of_fields(group),
        Expected::Member(Owner::Event) => {
            EVENT_FIELDS.split(' ').map(|name| Suggestion::new(name, "property", "")).collect()
        }
        Expected::Member(Owner::This) => {
            words_after(text, "this.").map(|it| Suggestion::new(it, "state", "")).collect()
        }
        Expected::Member(Owner::Unknown) if is_canvas => of_canvas(true, true),
        Expected::Member(Owner::Unknown) => [members_of(None), of_reference(Receiver::Vector)].concat(),
    };
    let mut seen = BTreeSet::new();
    all.retain(|suggestion| seen.insert(suggestion.name.clone()));
    all
}

/// The overloads of a name share one suggestion.
fn of_reference(receiver: Receiver) -> Vec<Suggestion> {
    let mut all: Vec<Suggestion> = Vec::new();
    for symbol in symbols().iter().filter(|symbol| symbol.receiver == receiver) {
        if let Some(known) = all.iter_mut().find(|known| known.name == symbol.name) {
            known.forms += &format!("\n{}", symbol.form);
            if !known.meaning.contains(&symbol.meaning) {
                known.meaning += &format!(". Or: {}", symbol.meaning);
            }
            continue;
        }
        let plain =
            Suggestion { forms: symbol.form.into(), ..Suggestion::new(symbol.name, "property", &symbol.meaning) };
        let suggestion = match &symbol.parameters {
            Some(names) if receiver == Receiver::Hook => {
                Suggestion { ending: (format!("({}) {{\n    ", names.join(", ")), "\n}"), kind: "hook", ..plain }
            }
            Some(_) => Suggestion::call(symbol.name, symbol.form, &symbol.meaning),
            None => plain,
        };
        all.push(Suggestion { example: symbol.example, ..suggestion });
    }
    all
}

fn of_canvas(is_canvas: bool, are_methods: bool) -> Vec<Suggestion> {
    let forms = CANVAS_FORMS.iter().filter(|form| is_canvas && form.starts_with("c.") == are_methods);
    let name = |form: &'static str| form.trim_start_matches("c.").split('(').next().unwrap_or_default();
    let overloads =
        |wanted| Vec::from_iter(CANVAS_FORMS.iter().copied().filter(|form| name(form) == wanted)).join("\n");
    forms.map(|form| Suggestion::call(name(form), &overloads(name(form)), "For drawing a texture")).collect()
}

fn of_script(text: &str) -> Vec<Suggestion> {
    let is_hook = |name: &str| symbols().iter().any(|it| it.receiver == Receiver::Hook && it.name == name);
    let function = |rest: &str| {
        let form = &rest[..=rest.find([')', '\n'])?];
        let name = form.split_once('(')?.0;
        (name.chars().all(is_in_word) && !is_hook(name)).then(|| Suggestion::call(name, form, "Defined in this script"))
    };
    let variables = ["let ", "const ", "for "].into_iter().flat_map(|keyword| words_after(text, keyword));
    let variables = variables.map(|name| Suggestion::new(name, "variable", ""));
    let keywords = KEYWORDS.split(' ').map(|name| Suggestion::new(name, "", ""));
    variables.chain(text.split("fn ").skip(1).filter_map(function)).chain(keywords).collect()
}

fn words_after<'a>(text: &'a str, start: &'a str) -> impl Iterator<Item = &'a str> {
    let words = text.split(start).skip(1).filter_map(|rest| rest.split(|letter| !is_in_word(letter)).next());
    words.filter(|word| !word.is_empty())
}

fn of_entity(entity: &LiveEntity) -> Suggestion {
    let mut components = Vec::new();
    entity.spec.parts(&mut |_, part, field| {
        components.extend(field.filter(|_| part.value() == Value::Group).map(|field| field.name));
    });
    let has = if components.is_empty() { String::new() } else { format!(", with {}", components.join(", ")) };
    let meaning = format!("An entity at {:.2}{has}", entity.world_from_local.translation);
    Suggestion::new(&entity.spec.name, components.first().copied().unwrap_or("entity"), meaning)
}

/// Of a known entity, only the readings and components that it has.
fn members_of(entity: Option<&LiveEntity>) -> Vec<Suggestion> {
    let reading = |name: &str| Suggestion::new(name, "reading", "A reading, as of the last tick");
    let (readings, fields) = match entity {
        Some(entity) => (entity.readings.iter().map(|(name, _)| reading(name)).collect(), of_fields(&*entity.spec)),
        None => (Vec::from_iter(READINGS.split_whitespace().map(reading)), of_fields(&Entity::default())),
    };
    let mut absent = Vec::new();
    if let Some(entity) = entity {
        entity.spec.parts(&mut |_, part, field| {
            let is_absent_group = part.value() == Value::Absent && part.when_present() == Some(Value::Group);
            absent.extend(field.filter(|_| is_absent_group).map(|field| field.name));
        });
    }
    let mut all = [of_reference(Receiver::Entity), readings, fields].concat();
    all.retain(|suggestion| !absent.contains(&suggestion.name.as_str()));
    all
}

fn of_fields(group: &dyn Reflect) -> Vec<Suggestion> {
    let mut all = Vec::new();
    group.parts(&mut |step, _, field| {
        let unit = field.map(|field| field.unit).filter(|unit| !unit.is_empty()).map(|unit| format!(" ({unit})"));
        let meaning = format!("{}{}", field.map_or("", |field| field.doc.trim()), unit.unwrap_or_default());
        all.extend(step.name().map(|name| Suggestion::new(name, "field", meaning)));
    });
    all
}
