//! The brush's settings, and their panel.

use crate::window::panels::{Number, title};
use egui::{ComboBox, Ui};
use halyard_runtime::scene::fields::Field;
use halyard_runtime::scene::{Entity, MAPPABLE_FIELDS, MappableField};

const RADIUS: Field =
    Field::new("radius", "How far the brush reaches, on the cloth at rest").length().logarithmic(0.005, 3.0);
const STRENGTH: Field = Field::new("strength", "How far one stroke goes towards the value").fraction();
const VALUE_HELP: &str = "What the brush paints. A value outside the map's range widens that";
const MIRRORS: [&str; 4] = ["No mirror", "Mirror X", "Mirror Y", "Mirror Z"];

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Paint,
    Smooth,
    Gradient,
}

pub struct Settings {
    /// `None` until a cloth is selected.
    pub field: Option<&'static MappableField>,
    pub mode: Mode,
    /// In the field's unit.
    pub value: f32,
    /// In metres.
    pub radius: f32,
    pub strength: f32,
    /// An axis of the cloth's own space.
    pub mirror: Option<usize>,
}

impl Default for Settings {
    fn default() -> Self {
        Self { field: None, mode: Mode::Paint, value: 0.0, radius: 0.1, strength: 1.0, mirror: None }
    }
}

impl Settings {
    /// Returns whether Fill was clicked.
    pub fn show(&mut self, ui: &mut Ui, entity: &Entity) -> bool {
        let Some(metadata) = self.field.and_then(|field| field.metadata(entity)) else { return false };
        let fills = ui.horizontal(|ui| {
            self.fields(ui, entity, metadata);
            for (mode, label, help) in [
                (Mode::Paint, "Paint", "Paint the value"),
                (Mode::Smooth, "Smooth", "Blur what is painted, as holding Shift does"),
                (Mode::Gradient, "Gradient", "Drag a line. The value fades in along it, and is full beyond its end"),
            ] {
                ui.selectable_value(&mut self.mode, mode, label).on_hover_text(help);
            }
            let fills = ui.button("Fill").on_hover_text("Paint the value on the whole cloth").clicked();
            let mut mirror = self.mirror.map_or(0, |axis| axis + 1);
            let mirrors = ComboBox::from_id_salt("mirror").width(86.0);
            let mirrors = mirrors.show_index(ui, &mut mirror, MIRRORS.len(), |index| MIRRORS[index]);
            name(
                ui,
                &mirrors.on_hover_text("Paint both sides of the cloth's middle, along one of its own axes"),
                "Mirror",
            );
            self.mirror = mirror.checked_sub(1);
            fills
        });
        ui.horizontal(|ui| {
            let value = Field { name: "brush", doc: VALUE_HELP, ..metadata.clone() };
            number(ui, "Value", &value, 116.0, &mut self.value);
            number(ui, "Radius", &RADIUS, 74.0, &mut self.radius);
            number(ui, "Strength", &STRENGTH, 56.0, &mut self.strength);
        });
        fills.inner
    }

    fn fields(&mut self, ui: &mut Ui, entity: &Entity, chosen: &Field) {
        let list = ComboBox::from_id_salt("field").width(140.0).height(320.0).selected_text(title(chosen.name, true));
        let list = list.show_ui(ui, |ui| {
            for (field, metadata) in MAPPABLE_FIELDS.iter().filter_map(|it| Some((it, it.metadata(entity)?))) {
                let has_map = field.of(entity).is_some_and(|it| it.map().is_some());
                let label = title(metadata.name, true) + if has_map { " (map)" } else { "" };
                let item = ui.selectable_label(self.field.is_some_and(|it| it.path == field.path), label);
                if item.on_hover_text(metadata.doc.trim().replace('`', "")).clicked() {
                    self.field = Some(field);
                }
            }
        });
        name(ui, &list.response, "Painted field");
    }
}

fn name(ui: &Ui, response: &egui::Response, name: &str) {
    ui.ctx().accesskit_node_builder(response.id, |node| node.set_label(name));
}

fn number(ui: &mut Ui, label: &str, field: &Field, width: f32, value: &mut f32) {
    ui.label(label).on_hover_text(field.doc);
    let edited = ui.push_id(label, |ui| Number { field, is_count: false, axis: None }.show(ui, width, (*value).into()));
    if let Some(edited) = edited.inner.filter(|edited| !edited.is_nan()) {
        *value = (edited as f32).clamp(*field.valid.start(), *field.valid.end());
    }
}
