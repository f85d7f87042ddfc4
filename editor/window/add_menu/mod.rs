//! The Add menu. A new entity is valid, stands on the floor near the camera's target, and becomes the selection.

mod addition;
pub(super) mod catalogue;
mod connections;
pub mod files;
mod free_spot;
mod images;
mod landing;
pub(super) mod loader;
mod net;
mod presets;

pub use addition::Addition;
pub use files::add_file;
pub use images::{drop_image, is_sky};
pub use net::NetDialog;
pub use presets::{CLOTHS, Preset, ROPES, SOLIDS, set_fabric};

use super::action::Action;
use super::context::EditorContext;
use catalogue::{Item, dynamic, solid};
use egui::Ui;
use free_spot::free_position;
use glam::Vec3;
use halyard_runtime::scene::{Body, CharacterSpec, Edit, Entity, MeshSource, Shape, Terrain};

/// `at` is the camera's target.
pub fn menu(ui: &mut Ui, editor: &mut EditorContext, at: Vec3) {
    if !editor.can_edit() {
        ui.disable();
    }
    items(ui, editor, vec![catalogue::hook()], at);
    if item(ui, "Pulley", "A point for ropes to run through. A selected rope is led through it") {
        connections::pulley(editor, at);
    }
    if item(ui, "Floor", "An endless plane") {
        insert(editor, "floor", solid(Shape::Plane, Body::Fixed));
    }
    if item(ui, "Terrain", "Hills and craters, 40 m across. Delete any floor, which would hide its hollows") {
        insert(
            editor,
            "terrain",
            Entity { terrain: Some(Terrain { craters: 30, ..Terrain::default() }), ..Entity::default() },
        );
    }
    items(ui, editor, catalogue::timber(), at);
    ui.menu_button("Fixed shape", |ui| items(ui, editor, catalogue::shapes(Body::Fixed), at));
    ui.menu_button("Dynamic body", |ui| items(ui, editor, catalogue::shapes(dynamic(10.0)), at));
    ui.separator();
    ui.menu_button("Cloth", |ui| {
        items(ui, editor, catalogue::cloths(), at);
        ui.separator();
        items(ui, editor, catalogue::outlines(), at);
    });
    ui.menu_button("Soft body", |ui| items(ui, editor, catalogue::soft_bodies(), at));
    connections::menu(ui, editor, at);
    if item(ui, "Net…", "A net of knotted ropes") {
        Action::AddNet.request(ui.ctx());
    }
    ui.menu_button("Wind zone", |ui| items(ui, editor, catalogue::wind_zones(), at));
    ui.separator();
    items(ui, editor, catalogue::lights(), at);
    if item(ui, "Camera", "Sees what the view sees now. `halyard render` draws from the first") {
        Action::AddCamera.request(ui.ctx());
    }
    ui.separator();
    let from_files: [(_, _, files::Reader, _); 3] = [
        ("Mesh", MeshSource::EXTENSIONS, Addition::of_mesh, Action::ImportMesh),
        ("Character", CharacterSpec::EXTENSIONS, Addition::of_character, Action::ImportCharacter),
        ("Prefab", &["ron"], Addition::of_prefab, Action::Import),
    ];
    for (label, extensions, read, import) in from_files {
        ui.menu_button(label, |ui| {
            if let Some(name) = files::file_menu(ui, editor.state, extensions) {
                files::add_as(editor, read, &name, at);
            }
            ui.separator();
            if item(ui, import.label(), "Choose a file from anywhere") {
                import.request(ui.ctx());
            }
        });
    }
    if item(ui, "From the Assets Panel", "Shows thumbnails to drag into the viewport") {
        Action::Assets.request(ui.ctx());
    }
}

fn item(ui: &mut Ui, label: &str, tooltip: &str) -> bool {
    let is_clicked = ui.button(label).on_hover_text(tooltip).clicked();
    if is_clicked {
        ui.close();
    }
    is_clicked
}

fn items(ui: &mut Ui, editor: &mut EditorContext, items: Vec<Item>, at: Vec3) {
    for Item { label, tooltip, addition } in items {
        if item(ui, &label, &tooltip) {
            add(editor, &addition, at);
        }
    }
}

/// Adds `entity`, whose `position` is relative to a free spot on the floor near `at`.
fn place(editor: &mut EditorContext, stem: &str, entity: Entity, at: Vec3) {
    add(editor, &Addition::new(stem, entity), at);
}

/// Adds it at a free spot on the floor near `at`.
pub fn add(editor: &mut EditorContext, addition: &Addition, at: Vec3) {
    let position = free_position(editor, &addition.entity, addition.extent, at);
    add_at(editor, addition, Entity { position, ..addition.entity.clone() });
}

/// `placed` is its entity, where it is to be.
pub fn add_at(editor: &mut EditorContext, addition: &Addition, placed: Entity) {
    addition.warnings.iter().for_each(|warning| editor.engine.report(warning.clone()));
    insert(editor, &addition.stem, placed);
}

/// Adds `entity` under the first free name that starts with `stem`, and selects it.
pub fn insert(editor: &mut EditorContext, stem: &str, entity: Entity) {
    let name = editor.free_name(stem);
    let entity = Entity { name: name.clone(), ..entity }.into();
    editor
        .edit(&format!("Add {name}"), vec![Edit::Insert { index: editor.state.document.scene.entities.len(), entity }]);
    editor.selection.only(name);
}
