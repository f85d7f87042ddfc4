//! The rows of a field that takes a map, and the button that turns a number into a map and back.

use super::form::Form;
use super::number::HEIGHT;
use super::request::{Operation, Subject};
use crate::window::icons::Icon;
use crate::window::painted_map::PaintedMap;
use crate::window::theme;
use egui::{Rect, Role, Sense, Ui, UiBuilder, WidgetInfo, vec2};
use halyard_runtime::scene::fields::{Field, Reflect, Value};
use halyard_runtime::scene::{Entity, MAPPABLE_FIELDS, MappableField};
use std::collections::BTreeMap;

const BUTTON_WIDTH: f32 = 18.0;

impl Form<'_> {
    /// The field at the current path, if it takes a map.
    pub fn mappable(&self) -> Option<&'static MappableField> {
        let is_here = |field: &&MappableField| field.path.split('.').map(Some).eq(self.path.iter().map(|it| it.name()));
        MAPPABLE_FIELDS.iter().find(is_here).filter(|_| self.subject == Subject::Entities)
    }

    /// The field's usual control, with the button after it.
    pub fn mappable_control(
        &mut self,
        ui: &mut Ui,
        part: &dyn Reflect,
        field: &Field,
        mappable: &'static MappableField,
    ) {
        let (is_map, whole) = (part.value() == Value::Group, ui.max_rect());
        let (left, right) = whole.split_left_right_at_x(whole.right() - BUTTON_WIDTH);
        ui.scope_builder(UiBuilder::new().max_rect(left), |ui| {
            self.control(ui, part, field);
            if is_map {
                ui.weak("a map");
            }
        });
        let name = field.name.replace('_', " ");
        let (label, tooltip) = match is_map {
            true => (format!("Make {name} a number"), "Make it one number again"),
            false => (format!("Make {name} a map"), "Make it a map, which varies over the cloth. The Brush paints it"),
        };
        let rect = Rect::from_center_size(right.center(), vec2(BUTTON_WIDTH, HEIGHT));
        let response = ui.interact(rect, ui.auto_id_with("map"), Sense::click());
        response.widget_info(|| WidgetInfo::labeled(Role::Button, ui.is_enabled(), &label));
        let color = if is_map || response.hovered() { theme::ACCENT } else { theme::MUTED };
        Icon::Brush.paint(ui.painter(), rect.center(), color);
        if response.on_hover_text(tooltip).clicked() {
            let operation = self.conversion(mappable, is_map);
            self.request(label, operation);
        }
    }

    /// Its `low` and `high` have the unit and the ranges of the field itself.
    pub fn map_rows(&mut self, ui: &mut Ui, map: &dyn Reflect, field: &Field, mappable: &'static MappableField) {
        let earlier = self.requests.len();
        map.parts(&mut |step, part, own| {
            let Some(own) = own else { return };
            let range_end = Field { name: own.name, doc: own.doc, ..field.clone() };
            self.within(ui, step, |form, ui| {
                form.field(ui, part, if own.name == "map" { own } else { &range_end }, false)
            });
        });
        // A new painted map needs no file: it starts as a copy of the map that it replaces.
        let painted = Value::Choice("Painted".into());
        if self.requests[earlier..].iter().any(|it| matches!(&it.operation, Operation::Set(value) if *value == painted))
        {
            self.requests.truncate(earlier);
            let operation = self.conversion(mappable, false);
            self.request("Change map".into(), operation);
        }
    }

    /// To a number or else to a painted map, from each cloth's own values.
    fn conversion(&self, field: &'static MappableField, to_number: bool) -> Operation {
        let frame = &self.state.frame;
        let cloths: BTreeMap<_, _> = (frame.surfaces.iter().flat_map(|surfaces| &surfaces.list))
            .filter_map(|it| {
                Some((it.entity.clone(), (frame.world.entities.get(&it.entity)?.spec.clone(), it.topology.clone())))
            })
            .collect();
        Operation::Alter(Box::new(move |entity: &mut Entity| {
            match cloths.get(entity.name.as_str()).and_then(|(live, view)| PaintedMap::of(field, live, view)) {
                Some(map) if to_number => field.set(entity, map.median().into()),
                Some(map) => map.write_to(field, entity),
                None => {}
            }
        }))
    }
}
