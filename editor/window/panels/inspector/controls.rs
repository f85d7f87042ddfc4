//! The widget for each type of value.

use super::form::{Form, item_noun, title};
use super::number::Number;
use super::request::Operation;
use crate::window::add_menu::files;
use crate::window::number_field::Entry;
use crate::window::theme;
use egui::{ComboBox, Key, TextEdit, Ui};
use halyard_runtime::diagnostic::printable;
use halyard_runtime::names;
use halyard_runtime::scene::Color;
use halyard_runtime::scene::fields::{Field, Referent, Reflect, Value};

/// A longer list must be narrowed by searching.
const MAX_OPTIONS: usize = 100;
const LIST_HEIGHT: f32 = 320.0;

impl Form<'_> {
    pub fn control(&mut self, ui: &mut Ui, part: &dyn Reflect, field: &Field) {
        let (value, initial) = (part.value(), part.when_present().filter(|_| !field.is_implied));
        let absent = initial.as_ref().map(|_| field.absent);
        let operation = match (initial.clone().unwrap_or_else(|| value.clone()), field.names) {
            (Value::Choice(_), _) => {
                let options = || part.choices().iter().map(|&name| Value::Choice(name.into())).collect();
                drop_down(ui, &value, absent, options).map(Operation::Set)
            }
            (Value::Flag(_), _) if absent.is_some() => {
                drop_down(ui, &value, absent, || vec![Value::Flag(true), Value::Flag(false)]).map(Operation::Set)
            }
            (Value::Text(_), _) if field.name == "clip" => {
                drop_down(ui, &value, absent, || self.clips()).map(Operation::Set)
            }
            (Value::Text(_), _) if self.path.ends_with(&["skin".into(), "to".into()]) => {
                drop_down(ui, &value, absent, || self.wearers()).map(Operation::Set)
            }
            (Value::Text(_), Some(kind @ (Referent::Entity | Referent::Collider | Referent::Material))) => {
                drop_down(ui, &value, absent, || self.names(kind, field)).map(Operation::Set)
            }
            (Value::Text(_), _) => self.text(ui, &value, field, absent).map(Operation::Set),
            _ => {
                let switched = initial.and_then(|initial| presence_checkbox(ui, &value, initial, field));
                value_widget(ui, &value, field).or(switched.map(Operation::Set))
            }
        };
        if let Some(operation) = operation {
            self.request(format!("Change {}", field.name.replace('_', " ")), operation);
        }
    }

    fn names(&self, kind: Referent, field: &Field) -> Vec<Value> {
        let world = &self.state.frame.world;
        if kind == Referent::Material {
            return world.settings.materials.keys().map(|name| Value::Text(names::as_paths(name, |_| false))).collect();
        }
        let suited = world.entities.values().filter(|live| match field.name {
            "knots" => live.spec.rope.is_some(),
            "between" => live.spec.cloth.is_some(),
            _ => kind == Referent::Entity || live.spec.collides(),
        });
        suited.map(|live| Value::Text(live.spec.name.clone())).collect()
    }

    fn text(&self, ui: &mut Ui, value: &Value, field: &Field, absent: Option<&str>) -> Option<Value> {
        let shown = if let Value::Text(text) = value { text.as_str() } else { "" };
        let extensions = if let Some(Referent::File(extensions)) = field.names { Some(extensions) } else { None };
        let width = ui.available_width() - if extensions.is_some() { 32.0 } else { 0.0 };
        let typed = line(ui, shown, absent.unwrap_or("a file"), width);
        let chosen =
            extensions.and_then(|kinds| ui.menu_button("…", |ui| files::file_menu(ui, self.state, kinds)).inner?);
        chosen.or(typed).map(|text| if text.is_empty() && absent.is_some() { Value::Absent } else { Value::Text(text) })
    }
}

/// Turns an optional field on or off.
fn presence_checkbox(ui: &mut Ui, value: &Value, initial: Value, field: &Field) -> Option<Value> {
    let mut is_present = *value != Value::Absent;
    let is_changed = ui.checkbox(&mut is_present, "").changed();
    if !is_present {
        ui.weak(field.absent);
    }
    is_changed.then(|| if is_present { field.typical.map_or(initial, Value::Number) } else { Value::Absent })
}

fn value_widget(ui: &mut Ui, value: &Value, field: &Field) -> Option<Operation> {
    let width = ui.available_width();
    let number = |is_count| Number { field, is_count, axis: None };
    let edited = match *value {
        Value::Number(value) => match number(false).entry(ui, width, value.into())? {
            Entry::Set(typed) => Value::Number(typed as f32),
            change => return Some(Operation::Number(0, change)),
        },
        Value::Count(count) => match number(true).entry(ui, width, count.into())? {
            Entry::Set(typed) => Value::Count(typed.round() as u32),
            change => return Some(Operation::Number(0, change)),
        },
        Value::Pair(pair) => return axes(ui, pair.as_ref(), field),
        Value::Vector(vector) => return axes(ui, vector.as_ref(), field),
        Value::Flag(mut flag) => ui.checkbox(&mut flag, "").changed().then_some(Value::Flag(flag))?,
        Value::Color(Color(mut color)) => {
            ui.spacing_mut().interact_size.x = width;
            ui.color_edit_button_srgb(&mut color).changed().then_some(Value::Color(Color(color)))?
        }
        Value::List(length) => {
            let label = format!("Add {}", item_noun(field));
            ui.button(label).clicked().then_some(Value::List(length + 1))?
        }
        Value::Absent | Value::Group | Value::Text(_) | Value::Choice(_) => return None,
    };
    Some(Operation::Set(edited))
}

fn axes(ui: &mut Ui, values: &[f32], field: &Field) -> Option<Operation> {
    let width = ((ui.available_width() + 3.0) / values.len() as f32 - 3.0).floor();
    let mut operation = None;
    for (index, (&value, color)) in values.iter().zip(theme::AXES).enumerate() {
        let edited = Number { field, is_count: false, axis: Some(color) }.entry(ui, width, value.into());
        operation = edited.map(|edited| Operation::Number(index, edited)).or(operation);
    }
    operation
}

/// A drop-down list, whose options are built only while it is open.
fn drop_down(ui: &mut Ui, value: &Value, absent: Option<&str>, options: impl FnOnce() -> Vec<Value>) -> Option<Value> {
    let label = |value: &Value| match value {
        Value::Choice(name) => title(name, true),
        Value::Text(name) if name.is_empty() => "Choose…".into(),
        Value::Text(name) => printable(name),
        Value::Flag(flag) => if *flag { "Yes" } else { "No" }.into(),
        _ => format!("({})", absent.unwrap_or_default()),
    };
    let (mut chosen, search_id) = (None, ui.scope_id().with("search"));
    let list = ComboBox::from_id_salt("pick").width(ui.available_width()).height(LIST_HEIGHT).truncate();
    // Stored again only while the list stays open.
    let mut search: String = ui.data_mut(|data| data.remove_temp(search_id)).unwrap_or_default();
    list.close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside).selected_text(label(value)).show_ui(ui, |ui| {
        let mut options = options();
        let is_searchable = options.len() > 12;
        options.splice(..0, absent.map(|_| Value::Absent));
        if is_searchable {
            // A popup that has shrunk never grows again, so it keeps the height of the whole list.
            let row_height = ui.spacing().interact_size.y + ui.spacing().item_spacing.y;
            ui.set_min_height(LIST_HEIGHT.min((options.len() + 1) as f32 * row_height));
            ui.add(TextEdit::singleline(&mut search).hint_text("Search").desired_width(140.0)).request_focus();
            let wanted = search.trim().to_lowercase();
            options.retain(|option| label(option).to_lowercase().contains(&wanted));
            if options.is_empty() {
                ui.weak("No match");
            } else if ui.input(|input| input.key_pressed(Key::Enter)) {
                chosen = options.iter().find(|it| options.len() == 1 || label(it).to_lowercase() == wanted).cloned();
            }
        }
        for option in options.into_iter().take(MAX_OPTIONS) {
            if ui.selectable_label(option == *value, label(&option)).clicked() {
                chosen = Some(option);
            }
        }
        match chosen {
            Some(_) => ui.close(),
            None => ui.data_mut(|data| _ = data.insert_temp(search_id, search)),
        }
    });
    chosen
}

/// A text field. Returns the changed text when it loses focus, unless by Escape.
pub fn line(ui: &mut Ui, shown: &str, hint: &str, width: f32) -> Option<String> {
    let id = ui.scope_id().with("line");
    let mut text = ui.data_mut(|data| data.remove_temp::<String>(id)).unwrap_or_else(|| shown.to_owned());
    let response = ui.add(TextEdit::singleline(&mut text).id(id.with("edit")).hint_text(hint).desired_width(width));
    if response.has_focus() {
        ui.data_mut(|data| data.insert_temp(id, text.clone()));
    }
    let is_done = response.lost_focus() && !ui.input(|input| input.key_pressed(Key::Escape));
    (is_done && text != shown).then(|| text.trim().to_owned())
}
