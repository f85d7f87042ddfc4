//! Lays out any part of a scene by reflection, one row per field. It changes nothing, and only collects requests.

use super::draft::FieldError;
use super::number::HEIGHT;
use super::originals::is_same;
use super::request::{Operation, Request, Subject};
use crate::window::engine::EngineState;
use crate::window::theme;
use egui::collapsing_header::CollapsingState;
use egui::{Align, Label, Layout, RichText, Role, Sense, TextStyle, Ui, UiBuilder, WidgetInfo, vec2};
use halyard_runtime::diagnostic::printable;
use halyard_runtime::scene::fields;
use halyard_runtime::scene::fields::{Field, Reflect, Value};
use halyard_runtime::scene::{Entity, KeyValue, Step};

const BUTTON_WIDTH: f32 = 16.0;
const MIN_LABEL_SCALE: f32 = 0.8;

pub struct Form<'a> {
    pub state: &'a EngineState,
    pub subject: Subject,
    /// The one whose fields are shown.
    pub entity: Option<&'a str>,
    /// That one with no override, if it is a part.
    pub original: Option<&'a Entity>,
    /// The rest of the selection, used to mark fields whose values differ.
    pub others: Vec<&'a dyn Reflect>,
    /// The path to the current field.
    pub path: Vec<Step>,
    /// By name, the units of fields whose unit depends on another field.
    pub units: &'static [(&'static str, &'static str)],
    /// Taken when it is shown.
    pub field_error: Option<FieldError>,
    pub requests: Vec<Request>,
    /// An entity whose name was clicked, to be selected.
    pub chosen_entity: Option<String>,
}

impl Form<'_> {
    pub fn request(&mut self, label: String, operation: Operation) {
        self.requests.push(Request { subject: self.subject.clone(), path: self.path.clone(), label, operation });
    }

    /// Shows `contents` one step deeper in the path, followed by any field error that it did not show itself.
    pub fn within(&mut self, ui: &mut Ui, step: Step, contents: impl FnOnce(&mut Self, &mut Ui)) {
        self.path.push(step.clone());
        ui.push_id(step, |ui| contents(self, ui));
        if let Some(field_error) =
            self.field_error.take_if(|it| it.subject == self.subject && it.path.starts_with(&self.path))
        {
            ui.add(Label::new(RichText::new(printable(&field_error.reason)).small().color(theme::ERROR)).wrap());
        }
        self.path.pop();
    }

    /// The rows of the fields that are `wanted` and have an effect.
    pub fn fields(&mut self, ui: &mut Ui, whole: &dyn Reflect, wanted: impl Fn(&str) -> bool) {
        self.fields_as(ui, whole, whole, wanted);
    }

    /// Like [`Self::fields`], with values from `shown`, which spells out the defaults that `whole` leaves implicit.
    pub fn fields_as(&mut self, ui: &mut Ui, whole: &dyn Reflect, shown: &dyn Reflect, wanted: impl Fn(&str) -> bool) {
        shown.parts(&mut |step, part, field| {
            if let Some(field) = field.filter(|field| wanted(field.name) && !is_inactive(shown, field.name)) {
                let can_reset =
                    self.is_overridden(whole, &step).unwrap_or_else(|| !field.is_required && !whole.is_default(&step));
                let field = &field.clone().absent(rated_by_sibling(shown, field.name).unwrap_or(field.absent));
                self.within(ui, step, |form, ui| form.field(ui, part, field, can_reset));
            }
        });
    }

    /// `None` unless this is a part whose original has that field.
    fn is_overridden(&self, whole: &dyn Reflect, step: &Step) -> Option<bool> {
        let original = fields::find(self.original.filter(|_| self.subject == Subject::Entities)?, &self.path).ok()?;
        let [original, own] = [original, whole].map(|it| fields::find(it, std::slice::from_ref(step)).ok());
        Some(!is_same(original?, own?))
    }

    pub fn field(&mut self, ui: &mut Ui, part: &dyn Reflect, field: &Field, can_reset: bool) {
        let unit = self.units.iter().find(|(name, _)| *name == field.name).map_or(field.unit, |(_, unit)| unit);
        let field = &field.clone().unit(unit);
        let (value, name) = (part.value(), title(field.name, true));
        let differs = |other: &&dyn Reflect| fields::get(*other, &self.path).is_ok_and(|other| other != value);
        let (mut label, mut tooltip) = (RichText::new(&name).weak(), field.doc.trim().replace('`', ""));
        if matches!(value, Value::Vector(_)) && !["", "°"].contains(&field.unit) {
            label = RichText::new(format!("{name} ({})", field.unit)).weak();
        }
        if self.others.iter().any(differs) {
            label = label.italics().color(theme::WARNING);
            tooltip += "\nThe selected entities differ here. A change sets them all.";
        }
        let reset = format!("Reset {}", name.to_lowercase());
        let (mut control, mappable) = (egui::Rect::NOTHING, self.mappable());
        if row(ui, label, &tooltip, can_reset.then_some((ButtonIcon::Reset, &reset)), |ui| {
            control = ui.max_rect();
            match mappable {
                Some(mappable) => self.mappable_control(ui, part, field, mappable),
                None => self.control(ui, part, field),
            }
        }) {
            self.request(reset, Operation::Reset);
        }
        if KeyValue::of(&value).is_some() && !matches!(value, Value::Count(_)) {
            self.key_button(ui, &name, control);
        }
        let mut has_parts = false;
        part.parts(&mut |_, _, _| has_parts = true);
        if has_parts {
            ui.indent("parts", |ui| match (value, mappable) {
                (Value::List(_), _) => self.items(ui, part, field),
                (_, Some(mappable)) => self.map_rows(ui, part, field, mappable),
                _ => self.fields(ui, part, |_| true),
            });
        }
    }

    fn items(&mut self, ui: &mut Ui, list: &dyn Reflect, field: &Field) {
        let (noun, mut number) = (item_noun(field), 0);
        list.parts(&mut |step, item, _| {
            number += 1;
            self.within(ui, step, |form, ui| {
                let label = RichText::new(format!("{} {number}", title(noun, true))).weak();
                let remove = format!("Remove {noun} {number}");
                if row(ui, label, field.doc.trim(), Some((ButtonIcon::Remove, &remove)), |ui| {
                    form.control(ui, item, field)
                }) {
                    form.request(remove, Operation::LeaveOut);
                }
                form.fields(ui, item, |_| true);
            });
        });
    }
}

/// What one item of a list is called.
pub fn item_noun(list: &Field) -> &'static str {
    match list.name {
        "through" => "eyelet",
        "between" => "cloth",
        "near" => "edge",
        name => name.trim_end_matches('s'),
    }
}

/// What an unset rating reads as, if the other one says when it breaks.
fn rated_by_sibling(whole: &dyn Reflect, name: &str) -> Option<&'static str> {
    let (sibling, text) = match name {
        "break_force" => ("break_strain", "by its strain"),
        "break_strain" => ("break_force", "by its force"),
        _ => return None,
    };
    matches!(fields::get(whole, &[sibling.into()]), Ok(Value::Number(_))).then_some(text)
}

/// Whether a field has no effect, given its siblings.
fn is_inactive(whole: &dyn Reflect, name: &str) -> bool {
    let sibling = |name: &'static str| fields::get(whole, &[name.into()]).unwrap_or(Value::Absent);
    match name {
        "columns" | "rows" | "width" | "height" | "outline" => sibling("mesh") != Value::Absent,
        "scale" | "up" | "node" | "subdivide" => sibling("path") == Value::Text(String::new()),
        "limits" | "motor" => matches!(sibling("kind"), Value::Choice(kind) if kind == "Fixed" || kind == "Ball"),
        "clamped" => sibling("bending_stiffness") == Value::Number(0.0) && sibling("clamped") == Value::Flag(false),
        "offset" => sibling("along") != Value::Absent,
        "along" => sibling("along") == Value::Absent,
        "normal_scale" => sibling("normal_texture") == Value::Absent,
        "emissive_strength" => sibling("emissive") == Value::Color(Default::default()),
        "alpha_cutoff" => sibling("alpha") != Value::Choice("CutOut".into()),
        "gust_frequency" => sibling("gust_strength") == Value::Number(0.0),
        _ => false,
    }
}

/// Shows a label, a control and an optional small button. Returns whether the button was clicked.
pub fn row(
    ui: &mut Ui,
    label: RichText,
    tooltip: &str,
    button: Option<(ButtonIcon, &str)>,
    control: impl FnOnce(&mut Ui),
) -> bool {
    let (rect, _) = ui.allocate_exact_size(vec2(ui.available_width(), HEIGHT), Sense::hover());
    // Measured from the right, so that the controls of nested fields stay in line.
    let (rest, corner) = rect.split_left_right_at_x(rect.right() - BUTTON_WIDTH);
    let (left, right) =
        rest.split_left_right_at_x(rest.right() - (ui.clip_rect().width() * 0.53).min(rest.width() - 30.0));
    let cell = |ui: &mut Ui, salt: &str, rect: egui::Rect| {
        let layout = Layout::left_to_right(Align::Center);
        let mut cell = ui.new_child(UiBuilder::new().id_salt(salt).max_rect(rect).layout(layout));
        cell.shrink_clip_rect(rect.expand(1.0));
        cell.spacing_mut().item_spacing.x = 3.0;
        cell.spacing_mut().button_padding.y = 2.0;
        cell
    };
    // A long label shrinks a little before it is cut short, and leaves room for a key's diamond.
    let (left, font) = (left.with_max_x(left.right() - super::key_button::SIZE), TextStyle::Body.resolve(ui.style()));
    let width = ui.painter().layout_no_wrap(label.text().into(), font.clone(), theme::TEXT).size().x;
    let steps = [1.0, 0.92, 0.85, MIN_LABEL_SCALE];
    let scale = steps.into_iter().find(|scale| width * scale + 1.0 < left.width()).unwrap_or(MIN_LABEL_SCALE);
    cell(ui, "label", left).add(Label::new(label.size(font.size * scale)).truncate()).on_hover_text(tooltip);
    control(&mut cell(ui, "control", right));
    button
        .is_some_and(|(icon, name)| small_button(&mut cell(ui, "button", corner.translate(vec2(1.0, 0.0))), icon, name))
}

#[derive(Clone, Copy)]
pub enum ButtonIcon {
    Reset,
    Remove,
}

/// The icon is drawn as lines, since the font has no undo arrow.
fn small_button(ui: &mut Ui, icon: ButtonIcon, name: &str) -> bool {
    let response = ui.allocate_response(vec2(BUTTON_WIDTH, BUTTON_WIDTH), Sense::click()).on_hover_text(name);
    let strokes: [&[(f32, f32)]; 2] = match icon {
        ButtonIcon::Reset => [
            &[(-4.0, -2.0), (1.5, -2.0), (3.5, -1.0), (4.3, 1.0), (3.5, 3.0), (1.5, 4.0), (-2.0, 4.0)],
            &[(-1.5, -4.8), (-4.3, -2.0), (-1.5, 0.8)],
        ],
        ButtonIcon::Remove => [&[(-3.5, -3.5), (3.5, 3.5)], &[(-3.5, 3.5), (3.5, -3.5)]],
    };
    let color = if response.hovered() { theme::ACCENT } else { theme::MUTED };
    for points in strokes {
        ui.painter().line(points.iter().map(|&(x, y)| response.rect.center() + vec2(x, y)).collect(), (1.2, color));
    }
    response.widget_info(|| WidgetInfo::labeled(Role::Button, ui.is_enabled(), name));
    response.clicked()
}

/// A collapsible section. Returns whether its remove button, named `removal`, was clicked.
pub fn section(ui: &mut Ui, heading: &str, removal: Option<&str>, contents: impl FnOnce(&mut Ui)) -> bool {
    ui.separator();
    // The id does not depend on the entity, so that collapsed sections stay collapsed.
    let state = CollapsingState::load_with_default_open(ui.ctx(), egui::Id::unique(("inspector", heading)), true);
    let mut is_removed = false;
    let header = state.show_header(ui, |ui| {
        theme::title(ui, &printable(heading));
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            is_removed = removal.is_some_and(|name| small_button(ui, ButtonIcon::Remove, name));
        });
    });
    header.body_unindented(contents);
    is_removed
}

/// Capitalizes `text`. With `is_name` it also splits words: `young_modulus` becomes "Young modulus" and `TopRow` "Top
/// row".
pub fn title(text: &str, is_name: bool) -> String {
    let mut letters = text.chars();
    let mut title: String = letters.next().into_iter().flat_map(char::to_uppercase).collect();
    for letter in letters {
        match letter {
            '_' if is_name => title.push(' '),
            'A'..='Z' if is_name => title.extend([' ', letter.to_ascii_lowercase()]),
            _ => title.push(letter),
        }
    }
    title
}
