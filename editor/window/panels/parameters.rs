//! A slider for each `world.param`. The values are part of the document, so they are undone, saved and recorded like
//! any other edit.

use super::inspector::format_number;
use crate::window::action::Action;
use crate::window::context::EditorContext;
use crate::window::engine::Command;
use crate::window::keying::{TrackId, playhead};
use crate::window::number_field::NumberField;
use egui::{Align, Button, Label, Layout, RichText, ScrollArea, Slider, SliderClamping, Ui};
use halyard_runtime::diagnostic::printable;
use halyard_runtime::physics::Param;
use halyard_runtime::scene::{Edit, KeyValue};

/// Only one slider moves at a time, and letting go ends its gesture.
const GESTURE: u64 = u64::MAX - 1;

#[derive(Default)]
pub struct Parameters {
    is_dragging: bool,
}

impl Parameters {
    pub fn show(&mut self, ui: &mut Ui, editor: &mut EditorContext) {
        let params = &editor.state.frame.world.params;
        if params.is_empty() {
            empty_hint(ui, "A script asks for a slider here with", "world.param(\"storm\", 5, 0, 30)");
            if !editor.state.transport.playing && !editor.state.document.scene.settings.scripts.is_empty() {
                ui.weak("It appears once that line has run, so play or step.");
            }
        }
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            if !editor.can_edit() {
                ui.disable();
            }
            params.iter().for_each(|param| _ = ui.push_id(&*param.name, |ui| self.row(ui, editor, param)));
        });
        if self.is_dragging && !ui.input(|input| input.pointer.any_down()) {
            self.is_dragging = false;
            editor.engine.send(Command::EndGesture);
        }
    }

    fn row(&mut self, ui: &mut Ui, editor: &mut EditorContext, param: &Param) {
        let (name, range) = (printable(&param.name), param.min..=param.max);
        let saved = editor.state.document.scene.settings.params.get(&*param.name).copied();
        // The simulation's value only updates on the next tick, so it is stale while paused.
        let shown = saved.unwrap_or(param.default).max(param.min).min(param.max);
        let is_latest = editor.can_edit() && editor.state.frame.world.tick >= editor.state.timeline.ticks;
        let track = TrackId { entity: None, field: format!("params.{}", param.name) };
        let is_tracked = track.find(&editor.state.document.scene.settings).is_some();
        let shown = if is_latest && !is_tracked { shown } else { param.value };
        let (mut value, mut is_reset) = (shown, false);
        ui.horizontal(|ui| {
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                let reset = Button::new(RichText::new("Default").small()).frame_when_inactive(false);
                let reset = ui.add_enabled(saved.is_some(), reset);
                ui.ctx().accesskit_node_builder(reset.id, |node| node.set_label(format!("Reset {name}")));
                is_reset = reset.on_hover_text(format!("Back to the script's {}", param.default)).clicked();
                let number = NumberField::new(&mut value).range(range.clone());
                let speed = (f64::from(param.max) - f64::from(param.min)) / 400.0;
                ui.add(number.speed(speed).format(&format_number));
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| ui.add(Label::new(&name).truncate()));
            });
        });
        ui.spacing_mut().slider_width = ui.available_width();
        let slider = ui.add(Slider::new(&mut value, range).show_value(false).clamping(SliderClamping::Edits));
        ui.ctx().accesskit_node_builder(slider.id, |node| node.set_label(format!("{name} slider")));
        ui.add_space(6.0);

        if is_reset || value.is_finite() && format_number(value.into()) != format_number(shown.into()) {
            let mut settings = editor.state.document.scene.settings.clone();
            match is_reset {
                true => _ = settings.params.remove(&*param.name),
                false if is_tracked => {
                    let (world, tick) = (&editor.state.frame.world, playhead(editor.state));
                    track.set_key(&mut settings, world, tick, KeyValue::Number(value));
                }
                false => _ = settings.params.insert(param.name.to_string(), value),
            }
            self.is_dragging |= ui.input(|input| input.pointer.any_down());
            let label = format!("{} {name}", if is_reset { "Reset" } else { "Set" });
            let gesture = self.is_dragging.then_some(GESTURE);
            editor.edit_in_gesture(&label, vec![Edit::Settings(settings.into())], gesture);
        }
    }
}

/// The hint in an empty panel, with the line of script that would fill it.
pub(super) fn empty_hint(ui: &mut Ui, explanation: &str, line: &str) {
    ui.weak(explanation);
    ui.add(Label::new(RichText::new(line).monospace()).selectable(true));
    if ui.button("Edit the Scripts").clicked() {
        Action::Code.request(ui.ctx());
    }
}
