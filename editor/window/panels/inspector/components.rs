//! A section for each of an entity's components, with its presets and mesh conversions.

use super::form::{Form, row, section, title};
use super::holders;
use super::request::Operation;
use crate::window::add_menu::files::has_extension;
use crate::window::add_menu::{Preset, ROPES, SOLIDS};
use egui::{ComboBox, RichText, Ui};
use halyard_runtime::scene::fields::{Field, Reflect, Value};
use halyard_runtime::scene::{
    Body, CharacterSpec, ClothSpec, Collider, Entity, JointKind, MeshSource, Outline, Shape, SoftBodySpec,
};

/// An entity has at most one of these.
const KINDS: [&str; 7] = ["terrain", "cloth", "soft_body", "rope", "spring", "joint", "seam"];
/// The fields that are changed most, which come first. The rest follow in the order of their declaration.
const FIRST: &[(&str, &[&str])] = &[
    ("cloth", &["fabric", "stiffness", "tear_strength", "density", "wind_response", "width", "height", "pinning"]),
    ("soft_body", &["young_modulus", "density", "damping_ratio", "shape"]),
    ("rope", &["break_force", "break_strain", "length", "winch"]),
    ("spring", &["young_modulus", "break_force", "break_strain", "length", "damping_ratio"]),
    ("joint", &["kind", "break_force", "break_torque", "limits", "motor"]),
    ("wind_zone", &["kind", "strength"]),
    ("character", &["clip", "speed", "looping"]),
    ("light", &["intensity", "color"]),
];
const HINGE_UNITS: &[(&str, &str)] = &[("least", "°"), ("most", "°"), ("speed", "°/s"), ("max_force", "N·m")];
const SLIDER_UNITS: &[(&str, &str)] = &[("least", "m"), ("most", "m"), ("speed", "m/s"), ("max_force", "N")];

/// The entity's optional components, present or not.
pub fn of(entity: &Entity) -> Vec<(&'static Field, &dyn Reflect)> {
    let mut all = Vec::new();
    entity.parts(&mut |_, part, field| {
        all.extend(field.filter(|_| part.when_present() == Some(Value::Group)).map(|field| (field, part)));
    });
    all
}

pub fn show(ui: &mut Ui, form: &mut Form, entity: &Entity) {
    // The running entity has its mesh loaded, which the implied thickness follows from.
    let mut shown = entity.clone();
    let live = form.state.frame.world.entities.get(entity.name.as_str()).and_then(|live| live.spec.cloth.as_ref());
    if let Some((cloth, live)) = shown.cloth.as_mut().zip(live) {
        cloth.thickness.get_or_insert(live.thickness());
    }
    let shown = shown.with_implied_values();
    let components = of(entity).into_iter().zip(of(&shown)).filter(|((_, part), _)| part.value() != Value::Absent);
    for ((field, part), (_, shown)) in components {
        form.units = match entity.joint.as_ref().filter(|_| field.name == "joint").map(|joint| joint.kind) {
            Some(JointKind::Hinge { .. }) => HINGE_UNITS,
            Some(JointKind::Slider { .. }) => SLIDER_UNITS,
            _ => &[],
        };
        form.within(ui, field.name.into(), |form, ui| {
            let removal = format!("Remove {}", field.name.replace('_', " "));
            let contents = |ui: &mut Ui| {
                match field.name {
                    "rope" => presets(ui, form, ROPES, entity.rope.as_ref(), |it| it.rope.as_mut()),
                    "soft_body" => presets(ui, form, SOLIDS, entity.soft_body.as_ref(), |it| it.soft_body.as_mut()),
                    _ => {}
                }
                mesh(ui, form, &entity.name, field.name);
                let zone = entity.wind_zone.filter(|_| field.name == "wind_zone");
                let cloth = entity.cloth.as_ref().filter(|_| field.name == "cloth");
                let applies = |name: &str| match (cloth, name) {
                    (Some(cloth), "stiffness") => cloth.fabric.is_none(),
                    (Some(cloth), "rest_shape") => cloth.mesh.is_some() || cloth.outline == Outline::Tube,
                    _ => zone.is_none_or(|zone| zone.uses(name)),
                };
                let first = FIRST.iter().find(|(component, _)| *component == field.name).map_or(&[][..], |it| it.1);
                let is_worn = cloth.is_some_and(|cloth| cloth.skin.is_some());
                let first: Vec<_> = is_worn.then_some("skin").into_iter().chain(first.iter().copied()).collect();
                for wanted in &first {
                    form.fields_as(ui, part, shown, |name| name == *wanted && applies(name));
                }
                if matches!(field.name, "cloth" | "soft_body") {
                    holders::show(ui, form, &entity.name);
                }
                form.fields_as(ui, part, shown, |name| !first.contains(&name) && applies(name));
            };
            if section(ui, &title(field.name, true), Some(&removal), contents) {
                form.request(removal, Operation::LeaveOut);
            }
        });
    }
}

pub fn add_menu(ui: &mut Ui, form: &mut Form, entity: &Entity) {
    let (absent, present): (Vec<_>, Vec<_>) = of(entity).into_iter().partition(|(_, it)| it.value() == Value::Absent);
    let has_kind = present.iter().any(|(field, _)| KINDS.contains(&field.name));
    ui.menu_button("Add component", |ui| {
        for (field, _) in absent.into_iter().filter(|(field, _)| !(has_kind && KINDS.contains(&field.name))) {
            if ui.button(title(field.name, true)).on_hover_text(field.doc.trim()).clicked() {
                form.path.push(field.name.into());
                form.request(format!("Add {}", field.name.replace('_', " ")), Operation::Set(Value::Group));
                form.path.pop();
            }
        }
    });
}

fn presets<Spec: Clone + Default + PartialEq>(
    ui: &mut Ui,
    form: &mut Form,
    all: &'static [Preset<Spec>],
    spec: Option<&Spec>,
    spec_of: fn(&mut Entity) -> Option<&mut Spec>,
) {
    let current = all.iter().find(|it| spec.is_some_and(|spec| it.describes(spec))).map_or("Custom", |it| it.name);
    row(ui, RichText::new("Preset").weak(), "Sets the fields that make it one stuff or another", None, |ui| {
        ComboBox::from_id_salt("preset").width(ui.available_width()).selected_text(current).show_ui(ui, |ui| {
            for preset in all {
                if ui.selectable_label(preset.name == current, preset.name).on_hover_text(preset.summary).clicked() {
                    let alter = move |entity: &mut Entity| spec_of(entity).into_iter().for_each(preset.apply);
                    form.request(format!("Make {}", preset.name.to_lowercase()), Operation::Alter(Box::new(alter)));
                }
            }
        });
    });
}

/// Shows the size of the component's mesh, if it has one, and the components that it can be converted to.
fn mesh(ui: &mut Ui, form: &mut Form, entity: &str, component: &'static str) {
    let Some(live) = form.state.frame.world.entities.get(entity) else { return };
    let mut uses = vec![("mesh", "Scenery"), ("collider", "Collider"), ("cloth", "Cloth"), ("soft_body", "Soft body")];
    if component != "character" {
        let Some(source) = live.spec.mesh_of(component).filter(|source| !source.is_generated()) else { return };
        let [min, max] = source.bounds();
        let [x, y, z] = (max - min).to_array().map(|side| format!("{side:.2e}").parse().unwrap_or(side));
        let triangles = format!("{} triangles", source.mesh().triangles.len());
        row(ui, RichText::new("Mesh size").weak(), &triangles, None, |ui| _ = ui.label(format!("{x} × {y} × {z} m")));
        let is_whole_gltf = has_extension(source.path.as_ref(), CharacterSpec::EXTENSIONS) && source.node.is_none();
        uses.extend(is_whole_gltf.then_some(("character", "Character")));
    } else {
        uses.push(("character", "Character"));
    }
    let current = uses.iter().find(|(field, _)| *field == component).map_or("", |(_, label)| label);
    row(ui, RichText::new("Use as").weak(), "Scenery is only drawn. A soft body fills the mesh", None, |ui| {
        ComboBox::from_id_salt("use").width(ui.available_width()).selected_text(current).show_ui(ui, |ui| {
            for &(wanted, label) in &uses {
                if ui.selectable_label(wanted == component, label).clicked() && wanted != component {
                    let alter = Box::new(move |entity: &mut Entity| convert(entity, component, wanted));
                    form.request(format!("Use as {}", label.to_lowercase()), Operation::Alter(alter));
                }
            }
        });
    });
}

fn convert(entity: &mut Entity, from: &'static str, to: &str) {
    let found = entity.mesh_of(from).cloned();
    let of_character = entity.character.as_ref().filter(|_| from == "character").map(|character| {
        let mut source = MeshSource::new(&character.path);
        source.scale = character.scale;
        source
    });
    let Some(source) = found.or(of_character) else { return };
    entity.leave_out(&from.into());
    match to {
        "mesh" => entity.mesh = Some(source),
        "collider" => entity.collider.get_or_insert_with(Collider::default).shape = Shape::Mesh(source),
        "cloth" => entity.cloth.get_or_insert_with(ClothSpec::default).mesh = Some(source),
        "character" => entity.character.insert(CharacterSpec::new(&source.path)).scale = source.scale,
        _ => entity.soft_body.get_or_insert_with(SoftBodySpec::default).shape = Shape::Mesh(source),
    }
    if entity.collider.is_none() {
        entity.body = Body::Fixed;
    }
}
