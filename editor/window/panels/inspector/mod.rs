//! The inspector: every field of the selection, or of the scene when nothing is selected. Rows come from the scene
//! format's reflection data, so new fields appear automatically.

mod characters;
mod components;
mod controls;
mod dependent_fields;
mod draft;
mod form;
mod holders;
mod key_button;
mod maps;
mod materials;
mod number;
mod originals;
mod request;

pub(in crate::window) use form::title;
pub(in crate::window) use number::{Number, format_number};

use super::readings;
use crate::window::characters::{NodePart, garments};
use crate::window::context::EditorContext;
use crate::window::engine::{Change, wind_readings};
use crate::window::theme;
use draft::Draft;
use egui::{RichText, ScrollArea, Ui};
use form::{Form, section};
use halyard_runtime::diagnostic::printable;
use halyard_runtime::physics::World;
use halyard_runtime::scene::fields::Reflect;
use halyard_runtime::scene::{Body, Edit, Entity};
use halyard_runtime::simulation::Input;
use halyard_runtime::simulation::view::has_own_position;
use request::Subject;

/// At most this many selected entities are compared to mark differing fields. Edits still apply to all.
const MAX_COMPARED: usize = 32;

#[derive(Default)]
pub struct Inspector {
    draft: Draft,
    /// The entity and the document's generation in the last pass. A change of either scrolls to the top.
    shown: (Option<String>, u64),
}

impl Inspector {
    pub fn show(&mut self, ui: &mut Ui, editor: &mut EditorContext) {
        self.draft.begin(ui, editor);
        // From the last selected, which is the one shown.
        let selected: Vec<_> = self.draft.entities(editor).rev().take(1 + MAX_COMPARED).collect();
        let original = selected.first().and_then(|entity| self.draft.originals.of(editor, &entity.name));
        let mut form = Form {
            original: original.as_deref(),
            state: editor.state,
            subject: if selected.is_empty() { Subject::Settings } else { Subject::Entities },
            entity: selected.first().map(|entity| entity.name.as_str()),
            others: selected.iter().skip(1).map(|it| &**it as &dyn Reflect).collect(),
            path: Vec::new(),
            units: &[],
            field_error: self.draft.field_error.clone(),
            requests: Vec::new(),
            chosen_entity: None,
        };
        // Reserve space for the scroll bar, or it would take clicks meant for the buttons at the end of each row.
        let scroll = &mut ui.spacing_mut().scroll;
        (scroll.bar_width, scroll.floating_allocated_width) = (7.0, 7.0);
        let (shown, mut area) =
            ((form.entity.map(Into::into), editor.state.document.generation), ScrollArea::vertical());
        if std::mem::replace(&mut self.shown, shown) != self.shown {
            area = area.vertical_scroll_offset(0.0);
        }
        area.auto_shrink(false).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 3.0;
            ui.spacing_mut().indent = 12.0;
            if !editor.can_edit() {
                note(ui, "A replay plays as it was recorded. Branch Here makes it editable.");
            }
            // Half-typed text must not pass to the next entity selected.
            ui.push_id(selected.first().map(|entity| &entity.name), |ui| match selected.first() {
                Some(entity) => self.entity(ui, &mut form, editor, entity),
                None => self.scene(ui, &mut form, editor),
            });
        });
        for request in &form.requests {
            self.draft.submit(ui, editor, request);
            ui.ctx().request_repaint();
        }
        if let Some(name) = form.chosen_entity {
            editor.selection.only(name);
            ui.ctx().request_repaint();
        }
        self.draft.end(ui, editor);
    }

    fn scene(&self, ui: &mut Ui, form: &mut Form, editor: &mut EditorContext) {
        ui.heading("Scene");
        note(ui, "Select an entity to see its fields.");
        let settings = self.draft.settings(editor.state);
        ui.add_enabled_ui(editor.can_edit(), |ui| {
            section(ui, "Wind", None, |ui| {
                form.within(ui, "wind".into(), |form, ui| {
                    form.fields(ui, &settings.wind, |name| name == "strength");
                    form.fields(ui, &settings.wind, |name| name != "strength");
                });
                let changed = scripted_wind_fields(&editor.state.frame.world);
                if !changed.is_empty() {
                    note(ui, &format!("A script sets the wind's {}. See Wind in force, below.", changed.join(" and ")));
                }
            });
            section(ui, "Sun", None, |ui| {
                form.within(ui, "sun".into(), |form, ui| form.fields(ui, &settings.sun, |_| true));
            });
            section(ui, "Sky", None, |ui| {
                form.within(ui, "sky".into(), |form, ui| form.fields(ui, &settings.sky, |_| true));
            });
            section(ui, "World", None, |ui| {
                form.fields(ui, settings, |name| {
                    !["wind", "sun", "sky", "materials", "params", "tracks"].contains(&name)
                })
            });
            materials::of_scene(ui, form, editor, &self.draft);
        });
        readings::of_wind(ui, editor);
    }

    fn entity(&self, ui: &mut Ui, form: &mut Form, editor: &mut EditorContext, entity: &Entity) {
        let (document, is_known) = (&editor.state.document, editor.entity(&entity.name).is_some());
        let is_authored = document.index.find(&document.scene, &entity.name).is_some();
        let instance = document.scene.instance_containing(&entity.name).filter(|_| is_known && !is_authored);
        heading(ui, editor, entity, editor.selection.names().len(), is_authored);
        match instance {
            Some(instance) => overrides(ui, editor, entity, instance),
            None if !is_authored => note(ui, "A script made this, so it is not part of the scene's file."),
            None => {}
        }
        let live = editor.state.frame.world.entities.get(entity.name.as_str());
        // In a replay they are all that can be used, so they come first.
        match live.filter(|_| !editor.can_edit()) {
            Some(live) => readings::of_entity(ui, editor, live),
            None => run_buttons(ui, editor),
        }
        ui.add_enabled_ui(editor.can_edit() && (is_authored || instance.is_some()), |ui| {
            let components = components::of(entity);
            let part = NodePart::of(&editor.state.frame.world, entity);
            let is_rigid = entity.collider.is_some() || !entity.deforms() && has_own_position(entity);
            let is_general = |name: &str| match name {
                "name" => false,
                "material" => part.is_some_and(|part| part.mesh().is_some()) && !materials::is_drawn(entity),
                "parent" | "position" | "rotation" | "body" if part.is_some() => false,
                "position" | "rotation" => has_own_position(entity),
                "body" => is_rigid || entity.body != Body::Fixed,
                _ => components.iter().all(|(field, _)| field.name != name),
            };
            ui.separator();
            form.fields(ui, entity, is_general);
            components::show(ui, form, entity);
            characters::meshes(ui, form, editor, entity);
            materials::of_selection(ui, form, editor, &self.draft, entity);
            ui.separator();
            components::add_menu(ui, form, entity);
        });
        readings::ratings(ui, entity);
        if let Some(live) = live.filter(|_| editor.can_edit()) {
            readings::of_entity(ui, editor, live);
        }
    }
}

/// The fields in which the wind in force is neither the scene's nor its tracks'.
fn scripted_wind_fields(world: &World) -> Vec<String> {
    if world.tick == 0 || world.settings.scripts.is_empty() {
        return Vec::new();
    }
    let [live, own] = [world.wind, world.settings.at_tick(world.tick as f64).wind].map(|wind| wind_readings(&wind));
    let changed = live.into_iter().zip(own).filter(|(live, own)| live != own);
    let describe = |name: &str| match name {
        "strength" => format!("strength to {:.1} m/s", world.wind.strength),
        _ => name.replace('_', " "),
    };
    changed.map(|((name, _), _)| describe(name)).collect()
}

fn note(ui: &mut Ui, text: &str) {
    ui.label(RichText::new(text).small().color(theme::MUTED));
}

fn heading(ui: &mut Ui, editor: &mut EditorContext, entity: &Entity, count: usize, is_authored: bool) {
    if count > 1 {
        ui.heading(format!("{count} entities"));
        return note(ui, &format!("These are the fields of {}. A change goes to all.", printable(&entity.name)));
    }
    let typed = ui.add_enabled_ui(is_authored && editor.can_edit(), |ui| {
        ui.style_mut().override_text_style = Some(egui::TextStyle::Heading);
        controls::line(ui, &entity.name, "Name", ui.available_width())
    });
    if let Some(wanted) = typed.inner.filter(|name| !name.is_empty() && *name != entity.name) {
        let to = editor.free_name(&wanted);
        editor.edit("Rename", vec![Edit::Rename { entity: entity.name.clone(), to: to.clone() }]);
        editor.selection.only(to);
    }
}

fn overrides(ui: &mut Ui, editor: &mut EditorContext, part: &Entity, instance: &Entity) {
    let (kind, revert) =
        if instance.prefab.is_some() { ("prefab", "Revert to prefab") } else { ("character", "Revert") };
    note(ui, &format!("Part of the {kind} {}. A change here is kept as an override.", printable(&instance.name)));
    if let Some(edit) = editor.state.document.scene.revert_override(&part.name, None)
        && editor.state.document.scene.override_of(&part.name).is_some()
        && ui.add_enabled(editor.can_edit(), egui::Button::new(revert)).clicked()
    {
        editor.edit(revert, vec![edit]);
    }
}

fn is_connection(entity: &Entity) -> bool {
    entity.rope.is_some() || entity.spring.is_some() || entity.joint.is_some() || entity.seam.is_some()
}

fn can_be_reset(entity: &Entity) -> bool {
    entity.deforms() || is_connection(entity) || entity.is_dynamic()
}

/// The buttons that act on the simulation and not on the document, and then those that make garments.
fn run_buttons(ui: &mut Ui, editor: &mut EditorContext) {
    let selected: Vec<_> = editor.selected().map(|live| &*live.spec).filter(|it| can_be_reset(it)).collect();
    ui.horizontal_wrapped(|ui| {
        let mut button = |label: &str, tooltip: &str, suits: &dyn Fn(&Entity) -> bool, input: fn(String) -> Input| {
            let mut suited = selected.iter().filter(|entity| suits(entity)).peekable();
            if suited.peek().is_some() && ui.button(label).on_hover_text(tooltip).clicked() {
                suited.for_each(|entity| editor.engine.change(Change::Input(input(entity.name.clone()))));
            }
        };
        button("Release pins", "Let it fall, in this run", &Entity::deforms, |entity| Input::ReleasePins { entity });
        let can_cut = |it: &Entity| is_connection(it) || it.cloth.is_some();
        button("Cut", "Break it now; Reset makes it whole", &can_cut, |entity| Input::Cut { entity });
        button("Reset", "Put this entity alone back as it started", &can_be_reset, |entity| Input::Reset { entity });
        ui.add_enabled_ui(editor.can_edit(), |ui| garments::menu(ui, editor));
    });
}
