//! Characters and their garments, driven through the editor.

use super::Rig;
use super::inspector::{choose, control, enter};
use crate::character_files::figure;
use egui::{Event, Key, Modifiers, PointerButton};
use egui_kittest::kittest::Queryable;
use glam::{Vec3, vec3};
use halyard_editor::window::add_menu;
use halyard_editor::window::context::EditorContext;
use halyard_editor::window::engine::Command;
use halyard_runtime::scene::{Fabric, Shape};
use std::fs;

const HERO: &str = r#"(name: "hero", character: (path: "hero.glb", looping: false)),"#;
/// A square of 0.5 m.
const APRON: &str = "v 0 0 0\nv 0.5 0 0\nv 0.5 0.5 0\nv 0 0.5 0\nf 1 2 3 4\n";

fn open(entities: &str) -> Rig {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("hero.glb"), figure().glb()).unwrap();
    fs::write(folder.path().join("apron.obj"), APRON).unwrap();
    fs::write(folder.path().join("scene.ron"), format!("Scene(entities: [{entities}])")).unwrap();
    Rig::in_folder(folder)
}

fn saved(rig: &mut Rig) -> String {
    rig.send(Command::Save);
    fs::read_to_string(rig.path()).unwrap()
}

/// The pass starts from a state that shows neither the `earlier` events nor the click, as if the engine were busy.
fn click_in_one_pass(rig: &mut Rig, label: &str, earlier: impl IntoIterator<Item = Event>) {
    let pos = rig.place_of(label);
    rig.press(pos);
    let release =
        Event::PointerButton { pos, button: PointerButton::Primary, pressed: false, modifiers: Modifiers::NONE };
    rig.ui.input_mut().events.extend(earlier.into_iter().chain([release]));
    rig.ui.step();
}

fn drawn_meshes(rig: &Rig) -> usize {
    rig.state().frame.world.entities["hero"].spec.character.as_ref().unwrap().meshes().count()
}

#[test]
fn an_animated_file_arrives_as_a_character_whose_clip_is_chosen_from_a_list_or_as_a_still_mesh() {
    let mut rig = open("");
    let (state, file) = (rig.state(), rig.folder.path().join("hero.glb"));
    let editor = rig.editor();
    let (selection, engine) = (&mut editor.selection, &mut editor.engine);
    let mut context = EditorContext { state: &state, selection, hidden: &mut Default::default(), engine };
    add_menu::add_file(&mut context, &file, Vec3::ZERO);
    rig.settle();
    assert_eq!((rig.selected(), drawn_meshes(&rig)), (vec!["hero".into()], 3));
    assert!(rig.shows("Unfold hero") && !rig.shows("hero/waist"));
    choose(&mut rig, "Clip", "Spread");
    assert_eq!(rig.entity("hero").character.as_ref().unwrap().clip.as_deref(), Some("Spread"));
    rig.menu(&["Edit", "Prefab", "Unpack"]);
    assert_eq!(rig.state().document.undo.as_deref(), Some("Change clip"));
    rig.key(Modifiers::NONE, Key::Escape);

    rig.select(&["hero"]);
    choose(&mut rig, "Use as", "Scenery");
    assert!(rig.entity("hero").mesh.is_some() && rig.state().frame.world.entities.len() == 1);
    choose(&mut rig, "Use as", "Character");
    assert!(rig.entity("hero").mesh.is_none() && drawn_meshes(&rig) == 3);
    rig.menu(&["Add", "Mesh", "hero.glb"]);
    rig.menu(&["Add", "Character", "hero.glb"]);
    assert!(rig.entity("hero 2").collider.is_some() && rig.entity("hero 3").character.is_some());
}

#[test]
fn clicks_go_from_the_character_to_its_colliders_whose_edits_are_overrides() {
    let mut rig = open(HERO);
    rig.key(Modifiers::NONE, Key::Num1);
    rig.key(Modifiers::NONE, Key::Q);
    rig.click_at(rig.point(vec3(0.0, 1.6, 0.2)));
    assert_eq!(rig.selected(), ["hero"]);
    (0..40).for_each(|_| rig.ui.step());
    rig.click_at(rig.point(vec3(0.05, 0.45, 0.2)));
    assert_eq!(rig.selected(), ["hero/root collider"]);
    enter(&mut rig, "Friction", "0.9");

    let collider = |rig: &Rig| rig.state().frame.world.entities["hero/root collider"].clone();
    let radius = |rig: &Rig| match collider(rig).spec.collider.as_ref().unwrap().shape {
        Shape::Capsule { radius, .. } => radius,
        ref other => panic!("{other:?}"),
    };
    let (before, pose) = (radius(&rig), collider(&rig).world_from_local);
    let axes = [Vec3::X, Vec3::Z].map(|axis| pose.rotation * axis);
    let outward = if axes[0].x.abs() > axes[1].x.abs() { axes[0] } else { axes[1] };
    rig.key(Modifiers::NONE, Key::R);
    rig.drag(rig.point(pose.translation + outward * before), rig.point(pose.translation + outward * 1.5 * before));
    assert!((radius(&rig) / before - 1.5).abs() < 0.1, "from {before} to {}", radius(&rig));
    let text = saved(&mut rig);
    assert!(
        text.contains(r#""root collider": ("#) && text.contains("friction: 0.9") && text.contains("radius"),
        "{text}"
    );
    rig.menu(&["Edit", "Prefab", "Revert Overrides"]);
    assert_eq!(radius(&rig), before);

    rig.key(Modifiers::NONE, Key::Q);
    rig.click_at(rig.point(Vec3::Y));
    assert_eq!(rig.selected(), ["hero/waist"]);
}

#[test]
fn a_mesh_of_a_character_becomes_its_garment_in_one_step() {
    let mut rig = open(HERO);
    rig.select(&["hero"]);
    click_in_one_pass(&mut rig, "Make Garment of cape", []);
    assert_eq!(rig.selected(), ["hero"]);
    rig.settle();
    let cape = rig.entity("cape");
    let cloth = cape.cloth.as_ref().unwrap();
    let (mesh, wearer) = (cloth.mesh.as_ref().unwrap(), cloth.skin.as_ref().unwrap().to.as_deref());
    // Its 0.69 m between vertices is 26 thirtieths of its 0.8 m.
    assert_eq!((&*mesh.path, mesh.node.as_deref(), mesh.subdivide), ("hero.glb", Some("cape"), 5));
    assert_eq!((cape.parent.as_deref(), wearer, cloth.fabric), (Some("hero"), Some("hero"), Some(Fabric::Cotton)));
    assert_eq!((rig.selected(), drawn_meshes(&rig)), (vec!["cape".into()], 2));
    assert!(rig.shows("Select hero") && !rig.shows("nothing"));
    assert_eq!(rig.editor().engine.busy_time(), None);
    rig.send(Command::Undo);
    assert!(!rig.state().document.modified && drawn_meshes(&rig) == 3);

    rig.select(&["hero/cape"]);
    rig.click_with(rig.place_of("hero/cape"), PointerButton::Secondary, Modifiers::NONE);
    rig.click("Make Garment");
    assert_eq!(rig.entity("cape"), cape);
}

#[test]
fn a_separate_mesh_is_worn_where_it_stands() {
    let mut rig = open(
        r#"(name: "hero", position: (2, 0, 0), rotation: (0, 90, 0), character: (path: "hero.glb")),
        (name: "apron", position: (2.3, 0.5, 0.25), rotation: (0, 90, 0), collider: (shape: Mesh(path: "apron.obj"))),"#,
    );
    rig.select(&["apron"]);
    rig.menu(&["Wear on", "hero"]);
    let apron = rig.entity("apron");
    assert_eq!(
        (apron.parent.as_deref(), apron.position, apron.rotation),
        (Some("hero"), vec3(-0.25, 0.5, 0.3), Vec3::ZERO)
    );
    assert!(apron.collider.is_none() && apron.cloth.as_ref().unwrap().skin.as_ref().unwrap().to == apron.parent);
    rig.send(Command::Undo);
    assert!(!rig.state().document.modified);
}

#[test]
fn a_part_is_reset_to_its_fitted_values_and_an_edit_keeps_an_undo_that_is_still_queued() {
    let mut rig = open(HERO);
    rig.select(&["hero/root collider"]);
    let part = |rig: &Rig| rig.state().frame.world.parts["hero/root collider"].clone();
    let has_arrow = |rig: &Rig, field: &str| rig.ui.query_by_label(&format!("Reset {field}")).is_some();
    let fitted = part(&rig);
    assert!(["parent", "position", "rotation", "friction", "visible", "radius"].iter().all(|it| !has_arrow(&rig, it)));
    enter(&mut rig, "Radius", "0.11");
    enter(&mut rig, "Friction", "0.9");
    assert!(has_arrow(&rig, "radius") && has_arrow(&rig, "friction") && !has_arrow(&rig, "position"));

    let undo =
        Event::Key { key: Key::Z, physical_key: None, pressed: true, repeat: false, modifiers: Modifiers::COMMAND };
    click_in_one_pass(&mut rig, "Reset radius", [undo]);
    rig.settle();
    assert_eq!(part(&rig), fitted);
    assert!(!rig.state().document.modified);
}

#[test]
fn a_file_from_elsewhere_is_imported_as_what_its_menu_says() {
    let (mut rig, outside) = (Rig::new("Scene(entities: [])"), tempfile::tempdir().unwrap());
    for (kind, name) in [("Character", "hero"), ("Mesh", "statue")] {
        let file = outside.path().join(format!("{name}.glb"));
        fs::write(&file, figure().glb()).unwrap();
        rig.menu(&["Add", kind, &format!("Import a {kind}…")]);
        rig.type_text(file.to_str().unwrap());
        rig.key(Modifiers::NONE, Key::Enter);
        rig.click("Copy It In");
        assert_eq!(rig.entity(name).character.is_some(), kind == "Character");
    }
}

#[test]
fn a_long_list_is_searched_afresh_each_time_and_enter_takes_the_only_match() {
    let hooks: String = (0..14).map(|index| format!(r#"(name: "hook {index}"),"#)).collect();
    let mut rig = open(&format!(r#"{hooks} (name: "peg"), (name: "lamp", parent: "hook 1")"#));
    rig.select(&["lamp"]);
    let search = |rig: &mut Rig, text: &str| {
        rig.click_at(control(rig, "Parent"));
        rig.type_text(text);
    };
    search(&mut rig, "x");
    assert!(rig.shows("No match"));
    rig.key(Modifiers::NONE, Key::Backspace);
    rig.click("hook 4");
    assert_eq!(rig.entity("lamp").parent.as_deref(), Some("hook 4"));
    search(&mut rig, "x");
    rig.key(Modifiers::NONE, Key::Escape);
    search(&mut rig, "pe");
    rig.key(Modifiers::NONE, Key::Enter);
    assert_eq!(rig.entity("lamp").parent.as_deref(), Some("peg"));
}
