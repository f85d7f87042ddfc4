//! The material of the selection, and the scene's list of them.

use super::controls::line;
use super::draft::Draft;
use super::form::{Form, row, section};
use super::request::Subject;
use crate::window::desk::Desk;
use egui::{RichText, Ui};
use halyard_runtime::scene::{Edit, Entity, Material, Step};
use std::sync::Arc;

pub fn is_drawn(entity: &Entity) -> bool {
    entity.has_surface() || entity.rope.is_some() || entity.spring.is_some()
}

pub fn of_selection(ui: &mut Ui, form: &mut Form, desk: &mut Desk, draft: &Draft, selected: &[Arc<Entity>]) {
    let Some(entity) = selected.last().filter(|entity| is_drawn(entity)) else { return };
    let material = draft.material(desk.state, entity);
    section(ui, "Material", None, |ui| {
        form.fields(ui, &**entity, |name| name == "material");
        if let Some(name) = entity.material.as_ref().filter(|it| draft.settings(desk.state).materials.contains_key(*it))
        {
            name_row(ui, desk, name);
        }
        let others = std::mem::take(&mut form.others);
        form.subject = Subject::Materials;
        form.fields_as(ui, &material, &material.spelled_out(), |_| true);
        (form.subject, form.others) = (Subject::Entities, others);
        row(ui, RichText::new(""), "", None, |ui| {
            if ui.button("New material").on_hover_text("A named copy of this one, for others to share").clicked() {
                create(desk, material.clone(), selected);
            }
        });
    });
}

pub fn of_scene(ui: &mut Ui, form: &mut Form, desk: &mut Desk, draft: &Draft) {
    section(ui, "Materials", None, |ui| {
        form.within(ui, "materials".into(), |form, ui| {
            for (name, material) in &draft.settings(desk.state).materials {
                form.within(ui, Step::Field(name.clone().into()), |form, ui| {
                    ui.collapsing(halyard_runtime::diagnostic::printable(name), |ui| {
                        name_row(ui, desk, name);
                        form.fields_as(ui, material, &material.spelled_out(), |_| true);
                        if ui.button("Delete material").clicked() {
                            rename(desk, name, None);
                        }
                    });
                });
            }
        });
        if ui.button("New material").clicked() {
            create(desk, Material::default(), &[]);
        }
    });
}

fn name_row(ui: &mut Ui, desk: &mut Desk, name: &str) {
    row(ui, RichText::new("Name").weak(), "Entities that use it follow a new name", None, |ui| {
        if let Some(wanted) = line(ui, name, "", ui.available_width()).filter(|it| !it.is_empty() && it != name) {
            rename(desk, name, Some(free_name(desk, &wanted)));
        }
    });
}

fn free_name(desk: &Desk, stem: &str) -> String {
    let materials = &desk.state.document.settings.materials;
    halyard_runtime::scene::fresh_name(stem, &mut Default::default(), |name| materials.contains_key(name))
}

fn create(desk: &mut Desk, material: Material, users: &[Arc<Entity>]) {
    let (name, mut settings) = (free_name(desk, "material"), desk.state.document.settings.clone());
    settings.materials.insert(name.clone(), material);
    let given = users.iter().filter(|entity| is_drawn(entity)).map(|entity| using(entity, Some(name.clone())));
    desk.edit("New material", [Edit::Settings(settings.into())].into_iter().chain(given).collect());
}

/// With no new name it is deleted, and its users go back to their own.
fn rename(desk: &mut Desk, name: &str, to: Option<String>) {
    let document = &desk.state.document;
    let mut settings = document.settings.clone();
    let Some(material) = settings.materials.get(name).cloned() else { return };
    settings.materials.extend(to.clone().map(|to| (to, material)));
    let mut edits = vec![Edit::Settings(settings.clone().into())];
    let users = document.entities.iter().filter(|entity| entity.material_name() == name);
    edits.extend(users.map(|entity| using(entity, to.clone())));
    settings.materials.remove(name);
    edits.push(Edit::Settings(settings.into()));
    desk.edit(if to.is_some() { "Rename material" } else { "Delete material" }, edits);
}

fn using(entity: &Entity, material: Option<String>) -> Edit {
    Edit::Replace(Entity { material, ..entity.clone() }.into())
}
