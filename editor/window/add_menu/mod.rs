//! The Add menu. A new entity is valid, stands on the floor near the camera's target, and becomes the selection.

mod connections;
pub mod files;
mod free_spot;
mod images;
mod net;
mod presets;

pub use files::add_file;
pub use net::NetDialog;
pub use presets::{CLOTHS, Preset, ROPES, SOLIDS};

use super::action::Action;
use super::context::EditorContext;
use egui::Ui;
use free_spot::place;
use glam::{Vec3, vec2, vec3};
use halyard_runtime::scene::{
    Body, ClothSpec, Collider, Dynamic, Edit, Entity, Light, MeshSource, Outline, Pinning, Shape, SoftBodySpec,
    Terrain, WindKind, WindZone, ZoneShape,
};

/// `at` is the camera's target.
pub fn menu(ui: &mut Ui, editor: &mut EditorContext, at: Vec3) {
    if !editor.can_edit() {
        ui.disable();
    }
    if item(ui, "Hook", "A bare point to hang things from") {
        place(editor, "hook", Entity { position: Vec3::Y * 2.0, ..Entity::default() }, at);
    }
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
    if item(ui, "Post", "Fixed, and 2 m tall") {
        place(editor, "post", solid(Shape::Cylinder { radius: 0.06, height: 2.0 }, Body::Fixed), at);
    }
    if item(ui, "Plank", "A loose board of 4 kg") {
        place(editor, "plank", solid(Shape::Box { size: vec3(0.25, 0.03, 1.0) }, dynamic(4.0)), at);
    }
    ui.menu_button("Fixed shape", |ui| shapes(ui, editor, Body::Fixed, at));
    ui.menu_button("Dynamic body", |ui| shapes(ui, editor, dynamic(10.0), at));
    ui.separator();
    ui.menu_button("Cloth", |ui| cloths(ui, editor, at));
    ui.menu_button("Soft body", |ui| soft_bodies(ui, editor, at));
    connections::menu(ui, editor, at);
    if item(ui, "Net…", "A net of knotted ropes") {
        Action::AddNet.request(ui.ctx());
    }
    ui.menu_button("Wind zone", |ui| wind_zones(ui, editor, at));
    ui.separator();
    let spot = Light { spot_angle: Some(60.0), intensity: 12.0, ..Light::default() };
    for (label, stem, tooltip, height, light) in [
        ("Point light", "lamp", "Shines all round", 2.0, Light::default()),
        ("Spot light", "spot", "Shines down in a cone", 3.0, spot),
    ] {
        if item(ui, label, tooltip) {
            place(editor, stem, Entity { position: Vec3::Y * height, light: Some(light), ..Entity::default() }, at);
        }
    }
    if item(ui, "Camera", "Sees what the view sees now. `halyard render` draws from the first") {
        Action::AddCamera.request(ui.ctx());
    }
    ui.separator();
    for (label, extensions) in [("Mesh", MeshSource::EXTENSIONS), ("Prefab", &["ron"])] {
        ui.menu_button(label, |ui| {
            if let Some(name) = files::file_menu(ui, editor.state, extensions) {
                add_file(editor, &files::folder(editor.state).unwrap_or_default().join(name), at);
            }
        });
    }
}

fn item(ui: &mut Ui, label: &str, tooltip: &str) -> bool {
    let is_clicked = ui.button(label).on_hover_text(tooltip).clicked();
    if is_clicked {
        ui.close();
    }
    is_clicked
}

fn dynamic(mass: f32) -> Body {
    Body::Dynamic(Dynamic { mass, ..Dynamic::default() })
}

/// A collider entity whose lowest point is at height 0.
fn solid(shape: Shape, body: Body) -> Entity {
    let position = Vec3::Y * shape.bounds().map_or(0.0, |[_, max]| max.y);
    Entity { position, body, collider: Some(Collider { shape, ..Collider::default() }), ..Entity::default() }
}

fn shapes(ui: &mut Ui, editor: &mut EditorContext, body: Body, at: Vec3) {
    for (label, size, shape) in [
        ("Box", "0.5 m a side", Shape::Box { size: Vec3::splat(0.5) }),
        ("Sphere", "0.5 m across", Shape::Sphere { radius: 0.25 }),
        ("Capsule", "1 m tall", Shape::Capsule { radius: 0.2, height: 1.0 }),
        ("Cylinder", "0.8 m tall", Shape::Cylinder { radius: 0.25, height: 0.8 }),
    ] {
        if item(ui, label, size) {
            place(editor, &label.to_lowercase(), solid(shape, body), at);
        }
    }
}

fn cloths(ui: &mut Ui, editor: &mut EditorContext, at: Vec3) {
    let [silk, cotton, canvas] = [0, 1, 2].map(|index| &CLOTHS[index]);
    for (label, pinning_hint, fabric, [width, height], pinning, position, tilt) in [
        ("Curtain", "held along its top", cotton, [2.0, 2.0], Pinning::TopRow, vec3(0.0, 2.1, 0.0), 0.0),
        ("Flag", "held along its left edge", silk, [1.5, 1.0], Pinning::LeftEdge, vec3(0.0, 2.0, 0.0), 0.0),
        ("Awning", "held by its corners", canvas, [2.5, 2.0], Pinning::AllCorners, vec3(0.0, 2.4, -1.0), -80.0),
        ("Loose sheet", "free to fall", cotton, [2.0, 2.0], Pinning::None, vec3(0.0, 1.5, -1.0), -90.0),
    ] {
        if item(ui, label, &format!("{}, {width} × {height} m, {pinning_hint}", fabric.name)) {
            let [columns, rows] = [width, height].map(|metres: f32| (metres * 24.0) as u32 + 1);
            let cloth = Some(ClothSpec { columns, rows, width, height, pinning: Some(pinning), ..fabric.spec() });
            let entity = Entity { position, rotation: Vec3::X * tilt, cloth, ..Entity::default() };
            place(editor, &label.to_lowercase().replace(' ', "_"), entity, at);
        }
    }
    ui.separator();
    let points = vec![vec2(-0.75, 0.0), vec2(0.75, -0.1), vec2(0.25, -0.4), vec2(0.75, -0.7), vec2(-0.75, -0.8)];
    for (label, shape, fabric, outline, [width, height], pinning, elevation, tilt) in [
        ("Sail", "A triangle, held along its luff", canvas, Outline::Triangle, [1.5, 2.0], Pinning::LeftEdge, 2.5, 0.0),
        ("Disc", "A circle, free to fall", cotton, Outline::Disc, [2.0, 2.0], Pinning::None, 1.5, -90.0),
        ("Tube", "A sleeve, held by its top rim", cotton, Outline::Tube, [1.5, 1.5], Pinning::TopRow, 2.0, 0.0),
        (
            "Polygon",
            "A swallowtail, with corners to edit",
            silk,
            Outline::Polygon { points },
            [1.5, 0.8],
            Pinning::LeftEdge,
            2.0,
            0.0,
        ),
    ] {
        if item(ui, label, &format!("{shape}. {}, {width} × {height} m", fabric.name)) {
            let [columns, rows] = [width, height].map(|metres: f32| (metres * 20.0) as u32 + 1);
            let cloth = ClothSpec { columns, rows, width, height, outline, pinning: Some(pinning), ..fabric.spec() };
            let position = vec3(0.0, elevation, if tilt == 0.0 { 0.0 } else { -height / 2.0 });
            let entity = Entity { position, rotation: Vec3::X * tilt, cloth: Some(cloth), ..Entity::default() };
            place(editor, &label.to_lowercase(), entity, at);
        }
    }
}

fn soft_bodies(ui: &mut Ui, editor: &mut EditorContext, at: Vec3) {
    for preset in SOLIDS {
        if item(ui, preset.name, preset.summary) {
            let body = SoftBodySpec { shape: Shape::Box { size: Vec3::splat(0.5) }, ..preset.spec() };
            let entity = Entity { position: Vec3::Y * 0.26, soft_body: Some(body), ..Entity::default() };
            place(editor, &preset.name.to_lowercase(), entity, at);
        }
    }
}

/// Each zone extends below the floor, so that its falloff does not weaken it at ground level.
fn wind_zones(ui: &mut Ui, editor: &mut EditorContext, at: Vec3) {
    let fan = WindZone::default();
    let burst = WindZone { kind: WindKind::Radial, shape: ZoneShape::Sphere { radius: 2.5 }, ..fan };
    let shape = ZoneShape::Cylinder { radius: 2.0, height: 5.0 };
    let whirl = WindZone { kind: WindKind::Vortex, shape, strength: 8.0, lift: 5.0, inflow: 4.0, ..fan };
    for (label, stem, tooltip, zone) in [
        ("Directional", "fan", "Blows one way, as a fan does", fan),
        ("Radial", "burst", "Blows away from its centre, or towards it", burst),
        ("Vortex", "whirlwind", "Whirls, draws in and lifts", whirl),
        ("Shelter", "shelter", "Keeps the wind out", WindZone { kind: WindKind::Shelter, ..fan }),
    ] {
        if item(ui, label, tooltip) {
            place(editor, stem, Entity { position: Vec3::Y * 1.5, wind_zone: Some(zone), ..Entity::default() }, at);
        }
    }
}

/// Adds `entity` under the first free name that starts with `stem`, and selects it.
pub fn insert(editor: &mut EditorContext, stem: &str, entity: Entity) {
    let name = editor.free_name(stem);
    let entity = Entity { name: name.clone(), ..entity }.into();
    editor
        .edit(&format!("Add {name}"), vec![Edit::Insert { index: editor.state.document.scene.entities.len(), entity }]);
    editor.selection.only(name);
}
