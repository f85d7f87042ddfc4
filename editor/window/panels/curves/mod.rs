//! The Curves panel: the scene's tracks in a list, and one of them as a graph whose keys can be dragged.

mod add_menu;
mod graph;

use super::inspector::Number;
use crate::window::action::Action;
use crate::window::context::EditorContext;
use crate::window::keying::{self, SelectedKey, TrackId};
use crate::window::theme;
use egui::{Button, ComboBox, Panel, ScrollArea, Ui};
use graph::Graph;
use halyard_runtime::diagnostic::printable;
use halyard_runtime::physics::TICKS_PER_SECOND;
use halyard_runtime::scene::fields::Field;
use halyard_runtime::scene::{Ease, Edit, Key, KeyValue, Track};
use std::sync::Arc;

const LIST_WIDTH: f32 = 170.0;
const NUMBER_WIDTH: f32 = 58.0;

#[derive(Default)]
pub struct Curves {
    shown: Option<TrackId>,
    /// The selected entity and the number of tracks in the last pass. The graph follows a change of either.
    seen: (Option<Arc<str>>, usize),
    graph: Graph,
}

impl Curves {
    pub fn show(&mut self, ui: &mut Ui, editor: &mut EditorContext, selected: &mut SelectedKey) {
        let settings = keying::tracks(editor);
        self.follow(editor, &settings.tracks, selected);
        let list = Panel::left("tracks").default_size(LIST_WIDTH).min_size(110.0);
        list.frame(egui::Frame::NONE.inner_margin(egui::Margin { right: 6, ..Default::default() })).show(ui, |ui| {
            ui.add_enabled_ui(editor.can_edit(), |ui| ui.menu_button("Add Track", |ui| add_menu::show(ui, editor)));
            self.list(ui, &settings.tracks);
        });
        egui::CentralPanel::no_frame().show(ui, |ui| {
            egui::Frame::NONE.inner_margin(egui::Margin { left: 8, ..Default::default() }).show(ui, |ui| {
                let Some(track) = self.shown.as_ref().and_then(|id| id.find(settings)) else {
                    let keys = Action::AddKey.keys(ui.ctx());
                    ui.weak(format!(
                        "A track changes a field over time. Choose Add Track, click the diamond by a field in the \
                         inspector, or press {keys} to key where the selection is."
                    ));
                    return;
                };
                let field = match track.entity.as_deref().and_then(|name| editor.entity(name)) {
                    Some(entity) => keying::field_of(track, &**entity),
                    None => keying::field_of(track, settings),
                };
                let controls = ui.add_enabled_ui(editor.can_edit(), |ui| {
                    ui.horizontal_wrapped(|ui| controls(ui, editor, (track, &field), selected));
                });
                if controls.response.contains_pointer() {
                    selected.claim_press();
                }
                let in_force = TrackId::of(track).find(&editor.state.frame.world.settings);
                let is_overruled = in_force.is_some_and(|track| keying::is_overruled(track, editor.state));
                let corner = ui.available_rect_before_wrap().right_top();
                self.graph.show(ui, editor, (track, &field), selected);
                if is_overruled {
                    // It lies over the graph, which must keep its size while a key is dragged.
                    let text =
                        egui::RichText::new(keying::OVERRULED).color(theme::WARNING).background_color(theme::PANEL);
                    let size = egui::vec2(200.0, 18.0);
                    let rect = egui::Rect::from_min_size(corner + egui::vec2(-size.x, 2.0), size);
                    ui.place(rect, egui::Label::new(text).selectable(false));
                }
            });
        });
    }

    /// Shows a track that has just been added, or whose entity or key has just been selected.
    fn follow(&mut self, editor: &EditorContext, tracks: &[Track], selected: &SelectedKey) {
        let entity = editor.selection.names().last().cloned();
        let (old_entity, old_count) = std::mem::replace(&mut self.seen, (entity.clone(), tracks.len()));
        let added = tracks.get(old_count).filter(|_| old_count > 0);
        let is_its_own = |track: &&Track| entity != old_entity && track.entity.as_deref() == entity.as_deref();
        let has_key = |id: &TrackId| selected.is_empty() || selected.index_in(id).is_some();
        let mut ids = tracks.iter().map(TrackId::of);
        let kept = self.shown.take().filter(|shown| has_key(shown) && ids.clone().any(|id| id == *shown));
        self.shown = added.or(tracks.iter().find(is_its_own)).map(TrackId::of).or(kept).or_else(|| ids.find(has_key));
    }

    fn list(&mut self, ui: &mut Ui, tracks: &[Track]) {
        let height = ui.spacing().interact_size.y;
        ui.spacing_mut().item_spacing.y = 1.0;
        ScrollArea::vertical().auto_shrink(false).min_scrolled_height(0.0).show_rows(
            ui,
            height,
            tracks.len(),
            |ui, rows| {
                ui.with_layout(egui::Layout::top_down_justified(egui::Align::Min), |ui| {
                    for id in tracks[rows].iter().map(TrackId::of) {
                        let row =
                            Button::selectable(self.shown.as_ref() == Some(&id), printable(&id.label())).truncate();
                        if ui.add(row).clicked() {
                            self.shown = Some(id);
                        }
                    }
                });
            },
        );
    }
}

fn controls(ui: &mut Ui, editor: &mut EditorContext, (track, field): (&Track, &Field), selected: &mut SelectedKey) {
    ui.spacing_mut().item_spacing.x = 4.0;
    let (id, mut ease, mut repeat) = (TrackId::of(track), track.ease, track.repeat);
    let choices = ComboBox::from_id_salt("ease").width(70.0).selected_text(format!("{ease:?}")).show_ui(ui, |ui| {
        for choice in [Ease::Smooth, Ease::Linear, Ease::Step] {
            ui.selectable_value(&mut ease, choice, format!("{choice:?}"));
        }
    });
    ui.ctx().accesskit_node_builder(choices.response.id, |node| node.set_label("Ease"));
    ui.checkbox(&mut repeat, "Repeat").on_hover_text("Start again from the first key after the last");
    let key = selected.index_in(&id).and_then(|index| track.keys.get(index));
    let is_removed = match key {
        Some(key) => {
            ui.separator();
            key_fields(ui, editor, (key, field), selected, &id);
            if ui.button("Delete Key").clicked() {
                selected.delete(editor);
            }
            false
        }
        None => {
            let is_removed = ui.button("Remove Track").clicked();
            ui.add(egui::Label::new(egui::RichText::new("Double-click adds a key").small().weak()).truncate());
            is_removed
        }
    };
    if is_removed || (ease, repeat) != (track.ease, track.repeat) {
        let mut settings = editor.state.document.scene.settings.clone();
        *id.entry(&mut settings, &editor.state.frame.world) = Track { ease, repeat, ..track.clone() };
        Arc::make_mut(&mut settings.tracks).retain(|track| !(is_removed && TrackId::of(track) == id));
        editor.edit(if is_removed { "Remove track" } else { "Change track" }, vec![Edit::Settings(settings.into())]);
    }
}

fn key_fields(
    ui: &mut Ui,
    editor: &mut EditorContext,
    (key, field): (&Key, &Field),
    selected: &mut SelectedKey,
    id: &TrackId,
) {
    let time = Number { field: &Field::new("key time", "").unit("s").non_negative(20.0), is_count: false, axis: None };
    if let Some(seconds) = time.show(ui, NUMBER_WIDTH, key.time.into()) {
        selected.move_to(ui, editor, Some(seconds * f64::from(TICKS_PER_SECOND)), None);
    }
    let mut value = key.value;
    if let KeyValue::Color(color) = &mut value {
        ui.color_edit_button_srgb(&mut color.0);
    } else {
        let (mut components, field) = (value.components(), &Field { name: "key", ..field.clone() });
        for axis in 0..value.dimensions() {
            let number = Number { field, is_count: false, axis: (value.dimensions() > 1).then_some(theme::AXES[axis]) };
            let width = if value.dimensions() > 1 { 48.0 } else { 1.3 * NUMBER_WIDTH };
            components[axis] = number.show(ui, width, components[axis].into()).map_or(components[axis], |it| it as f32);
        }
        value = value.with_components(components);
    }
    if value != key.value {
        selected.select(selected.index_in(id).map(|index| (id.clone(), index)).into_iter().collect());
        selected.move_to(ui, editor, None, Some(value));
    }
}
