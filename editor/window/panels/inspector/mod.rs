//! The inspector: every field of the selection, or with nothing selected, of the scene. Its rows come from the scene
//! format's own description, so a new field appears here unasked.

mod components;
mod controls;
mod draft;
mod form;
mod materials;
mod number;
mod request;

pub(super) use number::tidy;

use super::readings;
use crate::window::desk::Desk;
use crate::window::engine::Change;
use crate::window::theme;
use draft::Draft;
use egui::{RichText, ScrollArea, Ui};
use form::{Form, section};
use halyard_runtime::diagnostic::printable;
use halyard_runtime::scene::fields::Reflect;
use halyard_runtime::scene::{Body, Edit, Entity};
use halyard_runtime::simulation::Input;
use halyard_runtime::simulation::view::has_own_place;
use request::Subject;
use std::sync::Arc;

/// Of a larger selection, only so many are compared to mark the fields that differ. All are edited.
const MOST_COMPARED: usize = 32;

#[derive(Default)]
pub struct Inspector {
    draft: Draft,
}

impl Inspector {
    pub fn show(&mut self, ui: &mut Ui, desk: &mut Desk) {
        self.draft.begin(ui, desk);
        let selected = self.draft.entities(desk);
        let mut form = Form {
            state: desk.state,
            subject: if selected.is_empty() { Subject::Settings } else { Subject::Entities },
            others: selected.iter().rev().skip(1).take(MOST_COMPARED).map(|it| &**it as &dyn Reflect).collect(),
            path: Vec::new(),
            refusal: self.draft.refusal.clone(),
            requests: Vec::new(),
        };
        // The scroll bar gets room of its own, or it would take the clicks meant for the buttons that end the rows.
        let scroll = &mut ui.spacing_mut().scroll;
        (scroll.bar_width, scroll.floating_allocated_width) = (7.0, 7.0);
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 3.0;
            ui.spacing_mut().indent = 12.0;
            if !desk.can_edit() {
                note(ui, "A replay plays as it was recorded, and cannot be changed.");
            }
            // Half-typed text must not pass to the next entity selected.
            ui.push_id(selected.last().map(|entity| &entity.name), |ui| match selected.last() {
                Some(entity) => self.entity(ui, &mut form, desk, entity, &selected),
                None => self.scene(ui, &mut form, desk),
            });
        });
        for request in &form.requests {
            self.draft.submit(ui, desk, request);
            ui.ctx().request_repaint();
        }
        self.draft.end(ui, desk);
    }

    fn scene(&self, ui: &mut Ui, form: &mut Form, desk: &mut Desk) {
        ui.heading("Scene");
        note(ui, "Select an entity to see its fields.");
        let settings = self.draft.settings(desk.state);
        ui.add_enabled_ui(desk.can_edit(), |ui| {
            section(ui, "Wind", None, |ui| {
                form.within(ui, "wind".into(), |form, ui| form.fields(ui, &settings.wind, |_| true));
                let live = desk.state.frame.world.wind;
                if live != settings.wind {
                    note(
                        ui,
                        &format!("A script has set the wind to {:.1} m/s. See Wind in force, below.", live.strength),
                    );
                }
            });
            section(ui, "Sun", None, |ui| {
                form.within(ui, "sun".into(), |form, ui| form.fields(ui, &settings.sun, |_| true));
            });
            section(ui, "Sky", None, |ui| {
                form.within(ui, "sky".into(), |form, ui| form.fields(ui, &settings.sky, |_| true));
            });
            section(ui, "World", None, |ui| {
                form.fields(ui, settings, |name| !["wind", "sun", "sky", "materials", "params"].contains(&name))
            });
            materials::of_scene(ui, form, desk, &self.draft);
        });
        if desk.state.frame.world.wind != settings.wind {
            readings::of_wind(ui, desk.state.frame.world.wind);
        }
    }

    fn entity(&self, ui: &mut Ui, form: &mut Form, desk: &mut Desk, entity: &Entity, selected: &[Arc<Entity>]) {
        let is_authored = desk.entity(&entity.name).is_some();
        let placer = desk.state.document.placer_of(&entity.name).filter(|_| !is_authored);
        heading(ui, desk, entity, selected.len(), is_authored);
        match placer {
            Some(placer) => overrides(ui, desk, entity, placer),
            None if !is_authored => note(ui, "A script made this, so it is not part of the scene's file."),
            None => {}
        }
        if desk.can_edit() {
            run_buttons(ui, desk, selected);
        }
        ui.add_enabled_ui(desk.can_edit() && (is_authored || placer.is_some()), |ui| {
            let components = components::of(entity);
            let is_rigid = entity.collider.is_some() || !entity.deforms() && has_own_place(entity);
            let is_general = |name: &str| match name {
                "name" | "material" => false,
                "position" | "rotation" => has_own_place(entity),
                "body" => is_rigid || entity.body != Body::Fixed,
                _ => components.iter().all(|(field, _)| field.name != name),
            };
            ui.separator();
            form.fields(ui, entity, is_general);
            components::show(ui, form, entity);
            materials::of_selection(ui, form, desk, &self.draft, selected);
            ui.separator();
            components::add_menu(ui, form, entity);
        });
        readings::ratings(ui, entity);
        if let Some(live) = desk.state.frame.world.entities.get(entity.name.as_str()) {
            readings::of_entity(ui, live);
        }
    }
}

fn note(ui: &mut Ui, text: &str) {
    ui.label(RichText::new(text).small().color(theme::MUTED));
}

fn heading(ui: &mut Ui, desk: &mut Desk, entity: &Entity, count: usize, is_authored: bool) {
    if count > 1 {
        ui.heading(format!("{count} entities"));
        return note(ui, &format!("These are the fields of {}. A change goes to all.", printable(&entity.name)));
    }
    let typed = ui.add_enabled_ui(is_authored && desk.can_edit(), |ui| {
        ui.style_mut().override_text_style = Some(egui::TextStyle::Heading);
        controls::line(ui, &entity.name, "Name", ui.available_width())
    });
    if let Some(wanted) = typed.inner.filter(|name| !name.is_empty() && *name != entity.name) {
        let to = desk.free_name(&wanted);
        desk.edit("Rename", vec![Edit::Rename { entity: entity.name.clone(), to: to.clone() }]);
        desk.selection.only(to);
    }
}

fn overrides(ui: &mut Ui, desk: &mut Desk, part: &Entity, placer: &Entity) {
    note(ui, &format!("Part of the prefab {}. A change here is kept as an override.", printable(&placer.name)));
    if let Some(edit) = desk.state.document.reverting(&part.name, None)
        && desk.state.document.override_of(&part.name).is_some()
        && ui.add_enabled(desk.can_edit(), egui::Button::new("Revert to prefab")).clicked()
    {
        desk.edit("Revert to prefab", vec![edit]);
    }
}

/// These act on the run, and leave the document alone.
fn run_buttons(ui: &mut Ui, desk: &mut Desk, selected: &[Arc<Entity>]) {
    let can_part = |it: &Entity| it.rope.is_some() || it.spring.is_some() || it.joint.is_some();
    ui.horizontal_wrapped(|ui| {
        let mut button = |label: &str, tooltip: &str, suits: &dyn Fn(&Entity) -> bool, input: fn(String) -> Input| {
            let mut suited = selected.iter().filter(|entity| suits(entity)).peekable();
            if suited.peek().is_some() && ui.button(label).on_hover_text(tooltip).clicked() {
                suited.for_each(|entity| desk.link.change(Change::Input(input(entity.name.clone()))));
            }
        };
        button("Release pins", "Let it fall, in this run", &Entity::deforms, |entity| Input::ReleasePins { entity });
        let can_cut = |it: &Entity| can_part(it) || it.cloth.is_some();
        button("Cut", "Break it now; Reset makes it whole", &can_cut, |entity| Input::Cut { entity });
        let moves = |it: &Entity| it.deforms() || can_part(it) || it.is_dynamic();
        button("Reset", "Put this entity alone back as it started", &moves, |entity| Input::Reset { entity });
    });
}
