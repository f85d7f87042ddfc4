//! The inspector and the Add menu.

use super::Rig;
use egui::{Key, Modifiers, Pos2, vec2};
use egui_kittest::kittest::Queryable;
use glam::{Vec3, vec3};
use halyard_editor::window::add_menu;
use halyard_editor::window::context::EditorContext;
use halyard_editor::window::engine::Command;
use halyard_runtime::scene::{Body, Edit, Entity, Shape};

const SCENE: &str = r#"(entities: [
    (name: "crate", position: (1, 2, 3), body: Dynamic(mass: 123456.79), collider: (shape: Sphere(1), friction: 7)),
    (name: "post", position: (4, 1, 6), collider: (shape: Cylinder(radius: 0.05, height: 2))),
    (name: "line", rope: (length: 1)),
])"#;

/// A 150 m tetrahedron.
const GIANT: &str = "v 0 0 0\nv 150 0 0\nv 0 150 0\nv 0 0 150\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n";

/// A point in the control beside a label: in the last part of a vector.
pub(super) fn control(rig: &Rig, label: &str) -> Pos2 {
    let (right, row) = (rig.ui.get_by_label("Parent").rect(), rig.place_of(label));
    let is_beside = |rect: &egui::Rect| rect.y_range().contains(right.center().y) && rect.left() > right.left();
    let lists = rig.ui.query_all_by_role(egui::accesskit::Role::ComboBox);
    Pos2::new(lists.map(|node| node.rect()).find(is_beside).unwrap().right() - 20.0, row.y)
}

pub(super) fn enter(rig: &mut Rig, label: &str, text: &str) {
    rig.click_at(control(rig, label));
    rig.type_text(text);
    rig.key(Modifiers::NONE, Key::Enter);
}

pub(super) fn choose(rig: &mut Rig, label: &str, option: &str) {
    rig.click_at(control(rig, label));
    rig.click(option);
}

fn friction(rig: &Rig, name: &str) -> f32 {
    rig.entity(name).collider.as_ref().unwrap().friction
}

#[test]
fn a_value_beyond_its_slider_is_unchanged_by_looking() {
    let mut rig = Rig::new(SCENE);
    rig.select(&["crate"]);
    for label in ["Friction", "Mass"] {
        rig.click_at(control(&rig, label));
        rig.key(Modifiers::NONE, Key::Enter);
    }
    assert_eq!(friction(&rig, "crate"), 7.0);
    assert!(!rig.state().document.modified && rig.state().document.undo.is_none());
}

#[test]
fn a_drag_is_one_undo_step_and_lands_on_a_round_number() {
    let mut rig = Rig::new(SCENE);
    rig.select(&["post"]);
    let at = control(&rig, "Friction");
    rig.drag(at, at - vec2(41.0, 0.0));
    let dragged = friction(&rig, "post");
    assert!(dragged < 0.4 && dragged.to_string().len() <= 4, "{dragged}");
    rig.send(Command::Undo);
    assert_eq!((friction(&rig, "post"), rig.state().document.undo.clone()), (0.5, None));
}

#[test]
fn a_refused_value_says_why_and_a_reset_restores_the_default() {
    let mut rig = Rig::new(SCENE);
    rig.select(&["crate"]);
    enter(&mut rig, "Restitution", "3");
    assert!(rig.shows("Restitution cannot be 3.0") && !rig.state().document.modified);
    rig.click("Reset friction");
    assert_eq!(friction(&rig, "crate"), 0.5);
}

#[test]
fn several_entities_change_together_and_keep_their_other_axes() {
    let mut rig = Rig::new(SCENE);
    rig.select(&["crate", "post"]);
    enter(&mut rig, "Position (m)", "-2");
    assert_eq!([rig.entity("crate").position, rig.entity("post").position], [vec3(1., 2., -2.), vec3(4., 1., -2.)]);
}

#[test]
fn a_choice_with_blanks_waits_until_they_are_filled_in() {
    let mut rig = Rig::with_files(&[("scene.ron", SCENE), ("giant.obj", GIANT)]);
    rig.select(&["post"]);
    choose(&mut rig, "Shape", "Mesh");
    assert!(rig.shows("blanks") && !rig.state().document.modified);
    // Those below it browse for the material's textures.
    let browse = rig.ui.query_all_by_label("…").next().unwrap().rect().center();
    rig.click_at(browse);
    rig.click("giant.obj");
    assert!(matches!(&rig.entity("post").collider.as_ref().unwrap().shape, Shape::Mesh(it) if it.path == "giant.obj"));
    choose(&mut rig, "Body", "Dynamic");
    assert!(matches!(rig.entity("post").body, Body::Dynamic(_)));
}

#[test]
fn a_preset_gives_a_rope_its_rating() {
    let mut rig = Rig::new(SCENE);
    rig.select(&["line"]);
    choose(&mut rig, "Preset", "Steel cable");
    let rope = rig.entity("line").rope.clone().unwrap();
    assert!((rope.young_modulus * rope.area * rope.break_strain.unwrap() / 20e3 - 1.0).abs() < 0.05);
    assert_eq!(rope.length, Some(1.0));
}

#[test]
fn a_dropped_mesh_is_scaled_and_can_become_a_soft_body_and_wear_a_dropped_image() {
    let mut rig = Rig::with_files(&[("scene.ron", "()"), ("giant.OBJ", GIANT), ("bark.png", "")]);
    for file in ["giant.OBJ", "bark.png"] {
        let (state, path, editor) = (rig.state(), rig.folder.path().join(file), rig.editor());
        let (selection, engine) = (&mut editor.selection, &mut editor.engine);
        add_menu::add_file(
            &mut EditorContext { state: &state, selection, hidden: &mut Default::default(), engine },
            &path,
            Vec3::ZERO,
        );
        rig.settle();
    }
    rig.until("the image is judged", |rig| rig.state().problems.iter().any(|it| it.cause.contains("file is empty")));
    assert_eq!(rig.state().document.scene.settings.materials["giant"].base_color_texture.as_deref(), Some("bark.png"));
    assert!(rig.shows("1.5 × 1.5 × 1.5 m"));
    choose(&mut rig, "Use as", "Soft body");
    assert!(rig.entity("giant").soft_body.is_some() && rig.entity("giant").collider.is_none());
}

#[test]
fn a_wind_that_a_script_has_set_is_pointed_out() {
    let script = "fn tick(world) { world.wind.strength = 12.5; }";
    let mut rig = Rig::with_files(&[("scene.ron", r#"(scripts: ["storm.rhai"])"#), ("storm.rhai", script)]);
    assert!(!rig.shows("A script sets the wind"));
    rig.send(Command::Step);
    assert!(rig.shows("A script sets the wind's strength to 12.5 m/s"));
}

#[test]
fn the_add_menu_stands_things_on_the_floor_and_joins_the_selection() {
    let mut rig = Rig::new(r#"(entities: [(name: "ground", position: (0, -3, 0), collider: (shape: Plane))])"#);
    rig.hover(Pos2::new(500.0, 200.0));
    rig.key(Modifiers::SHIFT, Key::A);
    rig.click("Post");
    rig.menu(&["Add", "Dynamic body", "Box"]);
    assert_eq!(rig.selected(), ["box"]);
    assert_eq!([rig.entity("post").position.y, rig.entity("box").position.y], [-2.0, -2.75]);
    for items in [&["Add", "Rope", "Hemp"][..], &["Add", "Spring"], &["Add", "Joint", "Hinge"]] {
        rig.select(&["post", "box"]);
        rig.menu(items);
    }
    let rope = rig.entity("rope").rope.clone().unwrap();
    assert_eq!((rope.from.unwrap().offset, rope.to.unwrap().entity), (Vec3::Y, "box".into()));
    rig.menu(&["Add", "Cloth", "Awning"]);
    rig.menu(&["Add", "Soft body", "Foam"]);
    assert_eq!(rig.state().document.scene.entities.len(), 8);
}

#[test]
fn new_things_stand_clear_of_each_other_and_in_view() {
    let mut rig = Rig::new(r#"(entities: [(name: "ground", collider: (shape: Plane))])"#);
    (0..12).for_each(|_| rig.menu(&["Add", "Post"]));
    let places: Vec<_> = rig.state().document.scene.entities[1..].iter().map(|post| post.position).collect();
    for (index, place) in places.iter().enumerate() {
        assert!(places[..index].iter().all(|earlier| earlier.distance(*place) >= 0.75), "{places:?}");
        assert!(place.distance(places[0]) <= 1.5, "{places:?}");
    }
    assert_eq!(places.len(), 12);
}

#[test]
fn new_cloth_starts_clear_of_solids_and_other_cloth_even_in_a_room() {
    let scene = r#"(entities: [(name: "room", mesh: (path: "room.obj"))])"#;
    let room = "v -9 0 -9\nv 9 0 -9\nv 9 4 9\nf 1 2 3\n";
    let mut rig = Rig::with_files(&[("scene.ron", scene), ("room.obj", room)]);
    for items in [&["Add", "Post"][..], &["Add", "Post"], &["Add", "Cloth", "Curtain"], &["Add", "Cloth", "Curtain"]] {
        rig.menu(items);
    }
    rig.menu(&["Add", "Post"]);
    for curtain in ["curtain", "curtain 2"] {
        for (other, reach) in [("post", 1.06), ("post 2", 1.06), ("post 3", 1.06), ("curtain", 2.0)] {
            let apart = (rig.entity(other).position - rig.entity(curtain).position).abs();
            assert!(other == curtain || apart.x > reach || apart.z > 0.1, "{other} is {apart} from {curtain}");
        }
    }
}

#[test]
fn editing_the_material_of_a_gltf_starts_from_its_own() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("it.glb"), crate::textures::gltf::model().glb()).unwrap();
    let scene = r#"(entities: [(name: "it", mesh: (path: "it.glb"))])"#;
    std::fs::write(folder.path().join("scene.ron"), scene).unwrap();
    let mut rig = Rig::in_folder(folder);
    rig.select(&["it"]);
    enter(&mut rig, "Roughness", "0.125");
    let material = &rig.state().document.scene.settings.materials["it"];
    assert_eq!((material.roughness, material.alpha()), (Some(0.125), halyard_runtime::scene::Alpha::Blend));
}

#[test]
fn a_number_field_takes_arithmetic_and_says_why_it_refuses_text() {
    let mut rig = Rig::new(SCENE);
    rig.select(&["crate", "post"]);
    let depths = |rig: &Rig| ["crate", "post"].map(|name| rig.entity(name).position.z);
    enter(&mut rig, "Position (m)", "+=1");
    assert_eq!(depths(&rig), [4.0, 7.0]);
    enter(&mut rig, "Friction", "*=2");
    assert_eq!([friction(&rig, "crate"), friction(&rig, "post")], [14.0, 1.0]);
    enter(&mut rig, "Position (m)", "2*(3-1)/4");
    assert_eq!(depths(&rig), [1.0, 1.0]);
    enter(&mut rig, "Position (m)", "4+far");
    assert!(rig.shows("Not changed: \"far\" is not understood") && depths(&rig) == [1.0, 1.0]);
    enter(&mut rig, "Position (m)", "4+1");
    assert!(!rig.shows("Not changed") && depths(&rig) == [5.0, 5.0]);
}

#[test]
fn a_cloth_shows_its_fabric_first_and_what_holds_its_pins() {
    let mut rig = Rig::new(
        r#"(entities: [
        (name: "rail", position: (0, 2, 0), rotation: (0, 0, 90), collider: (shape: Cylinder(radius: 0.02, height: 3))),
        (name: "hook", position: (-1, 0.9, 0)),
        (name: "drape", position: (0, 1.9, 0), cloth: (columns: 5, rows: 5, width: 2, height: 1, pinning: None,
            fabric: Cotton, pins: [(min: (-1, 0, 0), max: (1, 0, 0), to: "rail", slide: ()),
                                   (min: (-1, -1, 0), max: (-1, -1, 0), to: "hook")])),
    ])"#,
    );
    rig.select(&["drape"]);
    let rows = ["Fabric", "Tear strength", "Width", "Columns"].map(|label| rig.place_of(label).y);
    assert!(rows.is_sorted(), "{rows:?}");
    // Rings are two particles apart.
    for (count, holder) in [("3 rings on", "Select rail"), ("1 pin on", "Select hook")] {
        assert!((rig.place_of(count).y - rig.place_of(holder).y).abs() < 2.0, "{count} {holder}");
    }
    enter(&mut rig, "Density", "*=2");
    assert_eq!(rig.entity("drape").cloth.as_ref().unwrap().density, Some(0.3.into()));
    rig.click("Select hook");
    assert_eq!(rig.selected(), ["hook"]);
}

#[test]
fn choosing_a_fabric_clears_what_would_overrule_it_in_one_undo_step() {
    let mut rig =
        Rig::new(r#"(entities: [(name: "flag", cloth: (columns: 2, rows: 2, density: 0.12, shear_stiffness: 5))])"#);
    rig.select(&["flag"]);
    let before = rig.entity("flag");
    choose(&mut rig, "Fabric", "Leather");
    assert_eq!(
        rig.entity("flag").cloth.as_ref().unwrap().material(),
        halyard_runtime::scene::Fabric::Leather.material()
    );
    rig.send(Command::Undo);
    assert_eq!(rig.entity("flag"), before);
}

#[test]
fn edits_made_from_an_old_state_change_only_their_own_fields() {
    let mut rig = Rig::new(SCENE);
    let (old, post) = (rig.state(), rig.entity("post"));
    let mut edit = |position: Vec3, seed: Option<_>, exposure: Option<f32>, gesture: Option<u64>| {
        let editor = rig.editor();
        let (selection, engine) = (&mut editor.selection, &mut editor.engine);
        let mut context = EditorContext { state: &old, selection, hidden: &mut Default::default(), engine };
        let mut settings = old.document.scene.settings.clone();
        (settings.seed, settings.exposure) = (seed.unwrap_or(settings.seed), exposure.unwrap_or(settings.exposure));
        let moved = Entity { position, ..Entity::clone(&post) };
        context.edit_in_gesture("Edit", vec![Edit::Replace(moved.into()), Edit::Settings(settings.into())], gesture);
        rig.settle();
    };
    edit(vec3(5.0, 1.0, 6.0), Some(7), None, None);
    // A drag that goes out and comes back.
    edit(vec3(4.0, 2.0, 6.0), None, Some(2.0), Some(1));
    edit(vec3(4.0, 1.0, 8.0), None, Some(2.0), Some(1));
    let settings = rig.state().document.scene.settings.clone();
    assert_eq!((rig.entity("post").position, settings.seed, settings.exposure), (vec3(5.0, 1.0, 8.0), 7, 2.0));
}
