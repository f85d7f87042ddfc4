//! The material of the selection, and the scene's list of them.

use super::controls::line;
use super::draft::Draft;
use super::form::{Form, row, section};
use super::request::Subject;
use crate::window::context::EditorContext;
use egui::{RichText, Ui};
use halyard_runtime::scene::{Edit, Entity, Material, Step};
use std::sync::Arc;

pub fn is_drawn(entity: &Entity) -> bool {
    entity.has_surface() && !entity.is_invisible() || entity.rope.is_some() || entity.spring.is_some()
}

pub fn of_selection(ui: &mut Ui, form: &mut Form, editor: &mut EditorContext, draft: &Draft, entity: &Entity) {
    if !is_drawn(entity) {
        return;
    }
    let material = draft.material(editor.state, entity);
    section(ui, "Material", None, |ui| {
        form.fields(ui, entity, |name| name == "material");
        if let Some(name) =
            entity.material.as_ref().filter(|it| draft.settings(editor.state).materials.contains_key(*it))
        {
            name_row(ui, editor, name);
        }
        let others = std::mem::take(&mut form.others);
        form.subject = Subject::Materials;
        form.fields_as(ui, &material, &material.with_implied_values(), |_| true);
        (form.subject, form.others) = (Subject::Entities, others);
        row(ui, RichText::new(""), "", None, |ui| {
            if ui.button("New material").on_hover_text("A named copy of this one, for others to share").clicked() {
                let selected: Vec<_> = draft.entities(editor).collect();
                create(editor, material.clone(), &selected);
            }
        });
    });
}

pub fn of_scene(ui: &mut Ui, form: &mut Form, editor: &mut EditorContext, draft: &Draft) {
    section(ui, "Materials", None, |ui| {
        form.within(ui, "materials".into(), |form, ui| {
            for (name, material) in &draft.settings(editor.state).materials {
                form.within(ui, Step::Field(name.clone().into()), |form, ui| {
                    ui.collapsing(halyard_runtime::diagnostic::printable(name), |ui| {
                        name_row(ui, editor, name);
                        form.fields_as(ui, material, &material.with_implied_values(), |_| true);
                        if ui.button("Delete material").clicked() {
                            rename(editor, name, None);
                        }
                    });
                });
            }
        });
        if ui.button("New material").clicked() {
            create(editor, Material::default(), &[]);
        }
    });
}

fn name_row(ui: &mut Ui, editor: &mut EditorContext, name: &str) {
    row(ui, RichText::new("Name").weak(), "Entities that use it follow a new name", None, |ui| {
        if let Some(wanted) = line(ui, name, "", ui.available_width()).filter(|it| !it.is_empty() && it != name) {
            rename(editor, name, Some(free_name(editor, &wanted)));
        }
    });
}

fn free_name(editor: &EditorContext, stem: &str) -> String {
    let materials = &editor.state.document.scene.settings.materials;
    halyard_runtime::scene::fresh_name(stem, &mut Default::default(), |name| materials.contains_key(name))
}

fn create(editor: &mut EditorContext, material: Material, users: &[Arc<Entity>]) {
    let (name, mut settings) = (free_name(editor, "material"), editor.state.document.scene.settings.clone());
    settings.materials.insert(name.clone(), material);
    let given =
        users.iter().filter(|entity| is_drawn(entity)).map(|entity| assign_material(entity, Some(name.clone())));
    editor.edit("New material", [Edit::Settings(settings.into())].into_iter().chain(given).collect());
}

/// Renames a material. With no new name it is deleted, and its users revert to their default.
fn rename(editor: &mut EditorContext, name: &str, to: Option<String>) {
    let document = &editor.state.document.scene;
    let mut settings = document.settings.clone();
    let Some(material) = settings.materials.get(name).cloned() else { return };
    settings.materials.extend(to.clone().map(|to| (to, material)));
    let mut edits = vec![Edit::Settings(settings.clone().into())];
    let users = document.entities.iter().filter(|entity| entity.material_name() == name);
    edits.extend(users.map(|entity| assign_material(entity, to.clone())));
    settings.materials.remove(name);
    edits.push(Edit::Settings(settings.into()));
    editor.edit(if to.is_some() { "Rename material" } else { "Delete material" }, edits);
}

fn assign_material(entity: &Entity, material: Option<String>) -> Edit {
    Edit::Replace(Entity { material, ..entity.clone() }.into())
}
