//! Unsaved edits and unsaved code outlast any end of the editor but a confirmed quit.

use super::Rig;
use egui::{Key, Modifiers};
use egui_kittest::kittest::Queryable;
use glam::Vec3;
use halyard_editor::window::engine::{Change, Command};
use halyard_editor::window::layout::Tab;
use halyard_runtime::scene::Edit;
use std::fs;
use std::path::PathBuf;
use tempfile::TempDir;

const SCENE: &str = r#"Scene(scripts: ["a.rhai"], entities: [(name: "hook")])"#;

fn data(folder: &TempDir) -> PathBuf {
    folder.path().join("recovery")
}

fn start(folder: TempDir) -> Rig {
    let mut rig = Rig::in_folder(folder);
    rig.send(Command::StartRecovery(data(&rig.folder)));
    rig
}

fn with_unsaved_work() -> Rig {
    let mut rig = Rig::with_files(&[("scene.ron", SCENE), ("a.rhai", "// One.")]);
    rig.send(Command::StartRecovery(data(&rig.folder)));
    let edits = vec![Edit::Move { entity: "hook".into(), position: Vec3::Y, rotation: Vec3::ZERO }];
    rig.send(Command::Change(Change::Edit { label: "Lift".into(), edits, gesture: None, base: None }));
    rig.editor().layout.reveal(Tab::Code);
    rig.settle();
    rig.click("Code text");
    rig.type_text(" Two.");
    rig
}

/// As when the window is destroyed with no close request.
fn destroy(Rig { ui, folder }: Rig) -> TempDir {
    drop(ui);
    folder
}

fn text(rig: &Rig) -> String {
    rig.ui.get_by_label("Code text").value().unwrap()
}

#[test]
fn a_destroyed_window_leaves_edits_and_code_until_they_are_saved() {
    let mut folder = destroy(with_unsaved_work());
    // The second time, the work has been restored and lost again.
    for saves in [false, true] {
        let mut rig = start(folder);
        assert!(rig.shows("Unsaved edits to the scene") && rig.shows("Unsaved text in a.rhai"));
        rig.click("Restore the edits");
        assert_eq!((rig.entity("hook").position, text(&rig)), (Vec3::Y, "// One. Two.".into()));
        assert_eq!(fs::read_to_string(rig.folder.path().join("a.rhai")).unwrap(), "// One.");
        if saves {
            rig.click("Save File");
            rig.send(Command::Save);
        }
        folder = destroy(rig);
    }
    assert_eq!(fs::read_to_string(folder.path().join("a.rhai")).unwrap(), "// One. Two.");
    assert_eq!(start(folder).state().recovery.offers, []);
}

#[test]
fn only_a_confirmed_quit_removes_the_recovery_files() {
    for (last_answer, folders_left) in [("Cancel", 1), ("Don't Save", 0)] {
        let mut rig = with_unsaved_work();
        rig.key(Modifiers::COMMAND, Key::Q);
        rig.click("Don't Save");
        rig.click(last_answer);
        assert_eq!(fs::read_dir(data(&destroy(rig))).unwrap().count(), folders_left);
    }
}

#[test]
fn code_is_on_disk_before_the_editor_ends_and_a_later_save_of_its_file_is_asked_about() {
    let mut rig = with_unsaved_work();
    let work = fs::read_dir(data(&rig.folder)).unwrap().next().unwrap().unwrap().path().join("work.json");
    rig.until("the text is kept", |_| fs::read_to_string(&work).is_ok_and(|kept| kept.contains("// One. Two.")));
    let folder = destroy(rig);
    fs::write(folder.path().join("a.rhai"), "// Theirs.").unwrap();
    let mut rig = start(folder);
    rig.click("Restore the edits");
    assert!(rig.shows("changed on disk") && text(&rig) == "// One. Two.");
}

#[test]
fn code_is_restored_even_if_its_scene_no_longer_opens() {
    let folder = destroy(with_unsaved_work());
    fs::write(folder.path().join("scene.ron"), "Scene(half typed").unwrap();
    let mut rig = Rig::new("()");
    rig.send(Command::StartRecovery(data(&folder)));
    rig.click("Restore the edits");
    let offer = rig.state().recovery.offers[0].clone();
    assert!(offer.has_edits && offer.code.is_empty() && text(&rig) == "// One. Two.");
}

#[test]
fn work_left_by_version_0_1_is_offered() {
    let mut rig = Rig::new(r#"Scene(entities: [(name: "hook")])"#);
    let dead = data(&rig.folder).join("1-0");
    fs::create_dir_all(&dead).unwrap();
    fs::write(dead.join("lock"), "").unwrap();
    let edit = serde_json::json!({ "Move": { "entity": "hook", "position": [0, 1, 0], "rotation": [0, 0, 0] } });
    let work = serde_json::json!({ "origin": { "File": rig.path() }, "edits": [edit] });
    fs::write(dead.join("work.json"), work.to_string()).unwrap();
    rig.send(Command::StartRecovery(data(&rig.folder)));
    rig.click("Restore the edits");
    assert_eq!(rig.entity("hook").position, Vec3::Y);
}
