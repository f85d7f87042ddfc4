//! The asset browser, the size of what is added, and importing.

use super::Rig;
use super::shell::drop_path;
use egui::accesskit::Role;
use egui::{Key, Modifiers};
use egui_kittest::kittest::Queryable;
use glam::{Vec3, vec3};
use halyard_editor::window::engine::Command;
use halyard_runtime::scene::Shape;
use std::fs;

const YARD: &str = r#"(entities: [
    (name: "floor", collider: (shape: Plane)),
    (name: "wall", position: (-2, 1.5, 0), collider: (shape: Box(size: (1, 3, 4)))),
    (name: "table", position: (1, 0.5, 0), collider: (shape: Box(size: (2, 1, 2)))),
])"#;
/// 6 m square and 2 m tall, with its origin in its middle.
const HALL: &str = r#"(entities: [(name: "body", collider: (shape: Box(size: (6, 2, 6))))])"#;
/// It stands out 1 m from its origin, along +Z.
const ARM: &str = r#"(entities: [(name: "rod", position: (0, 0, 0.5), collider: (shape: Box(size: (0.1, 0.1, 1))))])"#;
/// A tetrahedron whose base is 2 m above its origin.
const ROCK: &str = "v 0 2 0\nv 1 2 0\nv 0 3 0\nv 0 2 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n";
const PAINT: &str = "fn draw() { canvas(4, 4) }";

fn drag_in(rig: &mut Rig, asset: &str, to: Vec3) {
    rig.drag(rig.place_of(&format!("Asset {asset}")), rig.point(to));
}

#[test]
fn a_prefab_stands_on_the_floor_and_clear_of_the_last() {
    let floor = r#"(entities: [(name: "floor", collider: (shape: Plane))])"#;
    let mut rig = Rig::with_files(&[("scene.ron", floor), ("hall.ron", HALL)]);
    (0..2).for_each(|_| rig.menu(&["Add", "Prefab", "hall.ron"]));
    let [first, second] = ["hall", "hall 2"].map(|name| rig.entity(name).position);
    assert_eq!([first.y, second.y], [1.0, 1.0]);
    assert!((first - second).abs().max_element() > 6.0, "{first} and {second}");
}

#[test]
fn assets_have_thumbnails_and_land_on_the_surface_under_the_pointer() {
    let files = [("scene.ron", YARD), ("rock.obj", ROCK), ("arm.ron", ARM), ("paint.rhai", PAINT), ("bad.obj", "")];
    let mut rig = Rig::with_files(&files);
    rig.key(Modifiers::COMMAND, Key::B);
    let has_thumbnail = |rig: &Rig, name| rig.ui.query_by_role_and_label(Role::Image, name).is_some();
    rig.until("the thumbnails are drawn", |rig| {
        has_thumbnail(rig, "Asset rock.obj") && has_thumbnail(rig, "Asset arm.ron")
    });
    assert!(!rig.shows("Asset scene.ron") && rig.shows("Asset bad.obj") && !has_thumbnail(&rig, "Asset bad.obj"));

    drag_in(&mut rig, "rock.obj", vec3(1.5, 1.0, 0.5));
    assert_eq!((rig.entity("rock").position, rig.selected()), (vec3(1.0, -1.0, 0.0), vec!["rock".into()]));
    rig.send(Command::Undo);
    assert!(!rig.state().document.modified);

    drag_in(&mut rig, "arm.ron", vec3(-1.5, 2.0, 1.0));
    assert_eq!((rig.entity("arm").position, rig.entity("arm").rotation), (vec3(-1.5, 2.0, 1.0), Vec3::Y * 90.0));
    drag_in(&mut rig, "paint.rhai", vec3(1.0, 1.0, 0.0));
    let materials = rig.state().document.scene.settings.materials.clone();
    assert_eq!(materials["table"].base_color_texture.as_deref(), Some("paint.rhai"));

    fs::write(rig.folder.path().join("bad.obj"), ROCK).unwrap();
    rig.until("the mended file is drawn", |rig| has_thumbnail(rig, "Asset bad.obj"));
    rig.click("Search assets");
    rig.type_text("post");
    drag_in(&mut rig, "Post", vec3(0.5, 1.0, 0.5));
    assert_eq!(rig.entity("post").position, vec3(0.5, 2.0, 0.5));
    // Against the foot of a wall, it is not centred on the pointer and sunk in the floor.
    drag_in(&mut rig, "Post", vec3(-1.5, 0.3, 1.5));
    assert_eq!(rig.entity("post 2").position, vec3(-1.44, 1.0, 1.5));
}

#[test]
fn an_outside_mesh_is_copied_in_with_its_files_and_replaces_nothing() {
    let (mut rig, outside) = (Rig::new(YARD), tempfile::tempdir().unwrap());
    let (model, project) = (outside.path().join("models/rock.obj"), rig.folder.path().to_owned());
    for folder in [outside.path().join("models"), outside.path().join("maps"), project.join("meshes/rock/maps")] {
        fs::create_dir_all(folder).unwrap();
    }
    fs::write(&model, format!("mtllib rock.mtl\nusemtl stone\n{ROCK}")).unwrap();
    fs::write(model.with_extension("mtl"), "newmtl stone\nmap_Kd ../maps/stone.png\n").unwrap();
    image::RgbImage::new(2, 2).save(outside.path().join("maps/stone.png")).unwrap();
    fs::write(project.join("meshes/rock/maps/stone.png"), "another file").unwrap();
    let mut import = |answer: &str, name: &str| {
        drop_path(&mut rig, &model);
        rig.click(answer);
        let entity = rig.state().document.scene.entities.iter().find(|it| it.name == name).cloned()?;
        let Shape::Mesh(source) = &entity.collider.as_ref()?.shape else { return None };
        Some(source.path.clone())
    };
    assert_eq!(import("Cancel", "rock"), None);
    assert!(
        import("Use It Where It Is", "rock").unwrap().starts_with("../") && !project.join("meshes/rock-2").exists()
    );
    // The second time, the copy that is there is used.
    for name in ["rock 2", "rock 3"] {
        assert_eq!(import("Copy It In", name).unwrap(), "meshes/rock-2/models/rock.obj");
    }
    for file in ["models/rock.obj", "models/rock.mtl", "maps/stone.png"] {
        let copy = fs::read(project.join("meshes/rock-2").join(file)).unwrap();
        assert_eq!(copy, fs::read(outside.path().join(file)).unwrap(), "{file}");
    }
    assert_eq!(fs::read_to_string(project.join("meshes/rock/maps/stone.png")).unwrap(), "another file");
}

#[test]
fn the_enter_that_chooses_a_prefab_does_not_answer_the_offer_to_copy_it() {
    let (mut rig, outside) = (Rig::new(YARD), tempfile::tempdir().unwrap());
    fs::write(outside.path().join("arm.ron"), ARM).unwrap();
    rig.menu(&["File", "Import…"]);
    rig.type_text(outside.path().join("arm.ron").to_str().unwrap());
    rig.key(Modifiers::NONE, Key::Enter);
    assert!(rig.shows("Copy arm.ron into the project?") && !rig.folder.path().join("prefabs").exists());
    rig.key(Modifiers::NONE, Key::Enter);
    assert_eq!(rig.entity("arm").prefab.as_ref().unwrap().path, "prefabs/arm.ron");
}
