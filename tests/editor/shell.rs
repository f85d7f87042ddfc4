//! Menus, shortcuts, dialogs, the layout and the outliner.

use super::Rig;
use egui::{Key, Modifiers, PointerButton, vec2};
use egui_kittest::kittest::Queryable;
use glam::vec3;
use halyard_editor::window::engine::{Change, Command};
use halyard_editor::window::layout::{Layout, Tab};
use halyard_editor::window::preferences::Preferences;
use halyard_runtime::scene::Edit;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

const SCENE: &str = r#"(entities: [
    (name: "mast", position: (1, 2, 3), rotation: (0, 90, 0)),
    (name: "flag", position: (4, 2, 3)),
    (name: "hook 10"),
    (name: "hook 2", parent: "flag"),
    (name: "hook 9"),
])"#;

#[derive(Debug)]
struct Dropped(PathBuf);

impl egui::DroppedFile for Dropped {
    fn path(&self) -> &Path {
        &self.0
    }

    fn bytes(&self) -> Result<Vec<u8>, String> {
        fs::read(&self.0).map_err(|error| error.to_string())
    }
}

fn drop_file(rig: &mut Rig, name: &str, text: &str) {
    let path = rig.folder.path().join(name);
    fs::write(&path, text).unwrap();
    drop_path(rig, &path);
}

pub(super) fn drop_path(rig: &mut Rig, path: &Path) {
    rig.ui.input_mut().dropped_files.push(Arc::new(Dropped(path.into())));
    rig.settle();
    rig.settle();
}

fn toggle_panel(rig: &mut Rig, title: &str) {
    rig.click("Window");
    rig.click_at(rig.ui.get_by_role_and_label(egui::Role::CheckBox, title).rect().center());
}

fn move_mast(rig: &mut Rig) {
    let edits = vec![Edit::Move { entity: "mast".into(), position: vec3(7.0, 0.0, 0.0), rotation: glam::Vec3::ZERO }];
    rig.send(Command::Change(Change::Edit { label: "Move".into(), edits, gesture: None, base: None }));
}

#[test]
fn typing_a_name_fires_no_shortcut() {
    let mut rig = Rig::new(SCENE);
    rig.click("mast");
    let tool = rig.editor().viewport.gizmo.tool;
    rig.key(Modifiers::NONE, Key::F2);
    for (key, text) in [(Key::W, "w"), (Key::E, "e"), (Key::R, "r"), (Key::Space, " "), (Key::H, "h")] {
        rig.ui.key_press(key);
        rig.type_text(text);
    }
    rig.key(Modifiers::NONE, Key::Delete);
    rig.key(Modifiers::NONE, Key::Enter);
    assert_eq!(rig.entity("wer h").position, vec3(1.0, 2.0, 3.0));
    assert_eq!(rig.selected(), ["wer h"]);
    assert!(
        !rig.state().transport.playing && rig.editor().hidden.is_empty() && rig.editor().viewport.gizmo.tool == tool
    );

    // A name that is taken is not accepted, and Escape then gives up without deselecting.
    rig.key(Modifiers::NONE, Key::F2);
    rig.type_text("flag");
    rig.key(Modifiers::NONE, Key::Enter);
    assert!(rig.shows("Another entity has this name"));
    rig.key(Modifiers::NONE, Key::Escape);
    assert_eq!(rig.selected(), ["wer h"]);
    rig.menu(&["Edit", "Undo Rename"]);
    assert!(!rig.state().document.modified);
    rig.key(Modifiers::NONE, Key::Period);
    assert_eq!(rig.state().frame.world.tick, 1);
}

#[test]
fn rows_are_selected_searched_hidden_and_dragged_under_each_other() {
    let mut rig = Rig::new(SCENE);
    rig.click("hook 2");
    rig.click_with(rig.place_of("hook 10"), PointerButton::Primary, Modifiers::SHIFT);
    assert_eq!(rig.selected(), ["hook 2", "hook 9", "hook 10"]);
    rig.click_with(rig.place_of("hook 9"), PointerButton::Primary, Modifiers::COMMAND);
    assert_eq!(rig.selected(), ["hook 2", "hook 10"]);
    rig.key(Modifiers::NONE, Key::Escape);

    rig.hover(rig.place_of("flag"));
    rig.click("Hide flag");
    assert_eq!(rig.editor().hidden, ["flag".into(), "hook 2".into()].into());
    rig.key(Modifiers::ALT, Key::H);
    assert!(rig.editor().hidden.is_empty());

    rig.drag(rig.place_of("flag"), rig.place_of("hook 2"));
    assert!(!rig.state().document.modified, "nothing goes under its own child");
    // Three metres along the world's X is three along the Z of a mast turned a quarter about Y.
    rig.drag(rig.place_of("flag"), rig.place_of("mast"));
    let flag = rig.entity("flag");
    assert_eq!((flag.parent.as_deref(), flag.position), (Some("mast"), vec3(0.0, 0.0, 3.0)));
    let turn = rig.state().frame.world.entities["flag"].world_from_local.rotation;
    assert!(turn.abs_diff_eq(glam::Quat::IDENTITY, 1e-4), "{turn}");
    rig.drag(rig.place_of("flag"), rig.place_of("flag") + vec2(0.0, 200.0));
    assert_eq!((&rig.entity("flag").parent, rig.entity("flag").position), (&None, vec3(4.0, 2.0, 3.0)));

    rig.click("Search entities");
    rig.type_text("HOOK 2");
    assert!(rig.shows("hook 2") && rig.shows("flag") && !rig.shows("hook 9"));
}

#[test]
fn unsaved_work_is_marked_and_outlasts_a_cancel_a_bad_file_and_a_failed_save() {
    let mut rig = Rig::new(SCENE);
    move_mast(&mut rig);
    assert!(rig.editor().title == "*scene.ron - Halyard" && rig.shows("Unsaved changes"));
    rig.key(Modifiers::COMMAND, Key::N);
    rig.click("Cancel");

    drop_file(&mut rig, "broken.RON", "(entities: [");
    rig.click("Don't Save");
    assert!(rig.shows("Not opened"));
    rig.click("OK");

    rig.key(Modifiers::COMMAND | Modifiers::SHIFT, Key::S);
    rig.type_text("broken.RON/inside");
    rig.key(Modifiers::NONE, Key::Enter);
    assert!(rig.shows("Not saved"));
    rig.click("OK");
    assert!(rig.state().document.modified && fs::read_to_string(rig.path()).unwrap() == SCENE);

    rig.key(Modifiers::COMMAND, Key::Q);
    assert!(!rig.editor().has_quit());
    rig.click("Save");
    rig.until("it quits", |rig| rig.editor().has_quit());
    assert!(fs::read_to_string(rig.path()).unwrap().contains("(7, 0, 0)"));
}

#[test]
fn save_as_asks_before_replacing_and_recent_leads_back() {
    let mut rig = Rig::with_files(&[("scene.ron", SCENE), ("other.ron", "()")]);
    move_mast(&mut rig);
    rig.menu(&["File", "Save As…"]);
    rig.type_text("other");
    rig.key(Modifiers::NONE, Key::Enter);
    let other = rig.folder.path().join("other.ron");
    assert_eq!(fs::read_to_string(&other).unwrap(), "()");
    rig.click("Replace");
    assert!(fs::read_to_string(&other).unwrap().contains("(7, 0, 0)"));
    assert_eq!(rig.editor().title, "other.ron - Halyard");

    rig.menu(&["File", "Recent", "scene.ron"]);
    assert_eq!(rig.entity("mast").position, vec3(1.0, 2.0, 3.0));
    rig.menu(&["File", "Open…"]);
    rig.click("🗋 other.ron");
    rig.click("Open");
    rig.until("it opens", |rig| rig.entity("mast").position.x == 7.0);
}

#[test]
fn the_file_dialog_filters_cancels_and_takes_a_whole_path() {
    let mut rig = Rig::with_files(&[("scene.ron", SCENE), ("other.ron", "()"), ("notes.txt", "")]);
    rig.menu(&["File", "Open…"]);
    assert!(rig.shows("other.ron") && !rig.shows("notes.txt"));
    rig.type_text("missing.ron");
    rig.key(Modifiers::NONE, Key::Enter);
    assert!(rig.shows("There is no such file."));
    rig.key(Modifiers::NONE, Key::Escape);
    assert!(!rig.shows("other.ron"));

    let elsewhere = tempfile::tempdir().unwrap();
    rig.menu(&["File", "Save As…"]);
    rig.type_text(elsewhere.path().join("copy").to_str().unwrap());
    rig.key(Modifiers::NONE, Key::Enter);
    assert!(elsewhere.path().join("copy.ron").exists());
}

#[test]
fn save_as_spares_a_prefab_that_the_scene_uses() {
    let (scene, part) = (r#"(entities: [(name: "a", prefab: (path: "part.ron"))])"#, r#"(entities: [(name: "b")])"#);
    let mut rig = Rig::with_files(&[("scene.ron", scene), ("part.ron", part)]);
    rig.menu(&["File", "Save As…"]);
    rig.type_text("part");
    rig.key(Modifiers::NONE, Key::Enter);
    rig.click("Replace");
    assert!(rig.shows("Not saved") && rig.shows("made from this file"));
    assert_eq!(fs::read_to_string(rig.folder.path().join("part.ron")).unwrap(), part);
}

#[test]
fn the_layout_is_remembered_and_a_damaged_one_is_forgotten() {
    let mut rig = Rig::new(SCENE);
    let preferences = Preferences { folder: Some(rig.folder.path().join(".config")) };
    let next_time = || [Tab::Console, Tab::Statistics].map(|tab| Layout::load(&preferences).is_visible(tab));
    toggle_panel(&mut rig, "Console");
    toggle_panel(&mut rig, "Statistics");
    assert!(rig.shows("0 of 4,000,000") && !rig.shows("Search the console"));
    assert_eq!(next_time(), [false, true]);
    toggle_panel(&mut rig, "Console");
    assert_eq!(next_time(), [true, true]);
    rig.menu(&["Window", "Reset Layout"]);
    assert_eq!(next_time(), [true, false]);

    for damaged in [
        r#"{"Beside": [0.5, "#,
        r#"{"Tabs": {"tabs": ["Statistics"], "front": 0}}"#,
        r#"{"Tabs": {"tabs": ["Viewport"], "front": 3}}"#,
        r#"{"Tabs": {"tabs": ["Viewport", "Viewport"], "front": 0}}"#,
    ] {
        fs::write(rig.folder.path().join(".config/layout.json"), damaged).unwrap();
        assert_eq!(next_time(), [true, false], "{damaged}");
    }
}

#[test]
fn the_console_filters_and_the_timeline_marks_a_break_until_reset() {
    let scene = r#"(scripts: ["cut.rhai"], entities: [(name: "line", rope: (length: 1))])"#;
    let script = r#"fn tick(world) { if world.tick == 0 { print("snip"); world["line"].cut(); } }"#;
    let mut rig = Rig::with_files(&[("scene.ron", scene), ("cut.rhai", script)]);
    rig.send(Command::ClearConsole);
    rig.menu(&["Step", "Step"]);
    assert!(rig.shows("snip") && rig.shows("\"line\" broke") && rig.state().output.events.len() == 1);
    rig.click("Prints");
    assert!(!rig.shows("snip") && rig.shows("\"line\" broke"));
    rig.click("Search the console");
    rig.type_text("tore");
    assert!(!rig.shows("\"line\" broke"));
    rig.click("Back to the start");
    assert!(rig.state().output.events.is_empty());
}
