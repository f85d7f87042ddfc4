//! The code, parameter and plot panels.

use super::Rig;
use egui::{Key, Modifiers, vec2};
use egui_kittest::kittest::Queryable;
use halyard_editor::window::engine::Command;
use halyard_editor::window::layout::Tab;
use std::fs;

const SCENE: &str = r#"Scene(scripts: ["a.rhai"], entities: [(name: "hook")])"#;

fn open(script: &str, tab: Tab) -> Rig {
    let mut rig = Rig::with_files(&[("scene.ron", SCENE), ("a.rhai", script)]);
    rig.editor().layout.reveal(tab);
    rig.settle();
    rig
}

fn text(rig: &Rig) -> String {
    rig.ui.get_by_label("Code text").value().unwrap()
}

fn on_disk(rig: &Rig, name: &str) -> String {
    fs::read_to_string(rig.folder.path().join(name)).unwrap()
}

/// A click below the last line puts the cursor at the end.
fn append(rig: &mut Rig, more: &str) {
    rig.click("Code text");
    rig.type_text(more);
}

#[test]
fn saving_keeps_the_files_form_and_reloads() {
    let mut rig = open("\u{feff}// One.\r\n", Tab::Code);
    append(&mut rig, "fn tick(world) {");
    rig.key(Modifiers::NONE, Key::Enter);
    rig.type_text("plot(\"two\", 2); }");
    assert!(rig.editor().title.starts_with('*'));
    rig.key(Modifiers::COMMAND, Key::S);
    assert_eq!(on_disk(&rig, "a.rhai"), "\u{feff}// One.\r\nfn tick(world) {\r\n    plot(\"two\", 2); }");
    rig.until("the new script plots", |rig| {
        rig.send(Command::Step);
        !rig.state().output.plots.series.is_empty()
    });
    assert!(!rig.editor().title.starts_with('*'));
}

#[test]
fn a_change_on_disk_shows_at_once_unless_it_would_lose_typing() {
    let mut rig = open("// One.", Tab::Code);
    let path = rig.folder.path().join("a.rhai");
    fs::write(&path, "// Two.").unwrap();
    rig.until("the change shows", |rig| text(rig) == "// Two.");
    append(&mut rig, " Mine.");
    fs::write(&path, "// Theirs.").unwrap();
    rig.key(Modifiers::COMMAND, Key::S);
    assert_eq!((text(&rig), on_disk(&rig, "a.rhai")), ("// Two. Mine.".into(), "// Theirs.".into()));
    rig.menu(&["Keep My Text", "Save File"]);
    assert_eq!(on_disk(&rig, "a.rhai"), "// Two. Mine.");

    append(&mut rig, " More.");
    fs::write(&path, "// Three.").unwrap();
    rig.until("it asks", |rig| rig.shows("changed on disk"));
    rig.click("Load the File");
    assert_eq!(text(&rig), "// Three.");
}

#[test]
fn quitting_asks_about_unsaved_text() {
    let mut rig = open("// One.", Tab::Code);
    append(&mut rig, " Two.");
    rig.key(Modifiers::COMMAND, Key::Q);
    assert!(rig.shows("Save the changes to a.rhai?"));
    rig.click("Cancel");
    assert!(!rig.editor().has_quit() && text(&rig) == "// One. Two.");
    rig.key(Modifiers::COMMAND, Key::Q);
    rig.click("Save");
    assert!(rig.editor().has_quit() && on_disk(&rig, "a.rhai") == "// One. Two.");
}

#[test]
fn a_problem_in_the_console_opens_its_line() {
    let mut rig = open("fn tick(world) {\n    if false { print(sine(1)); }\n}", Tab::Console);
    let card = rig.ui.query_all_by_label_contains("there is no function `sine`").next().unwrap().rect();
    rig.click_at(card.left_top() + vec2(20.0, 6.0));
    assert!(rig.shows("Line 2: there is no function"));
    rig.type_text("a");
    assert!(text(&rig).contains("print(asine(1))"), "{}", text(&rig));
}

#[test]
fn scripts_and_overrides_are_started_from_the_panel() {
    let mut rig = open("// One.", Tab::Code);
    rig.menu(&["New File", "Script…"]);
    rig.type_text("storm");
    rig.click("Create");
    assert_eq!(rig.state().document.scene.settings.scripts, ["a.rhai", "storm.rhai"]);
    assert_eq!(text(&rig), on_disk(&rig, "storm.rhai"));

    rig.menu(&["New File", "Override a Shader", "render/background.wgsl"]);
    assert_eq!(rig.state().document.scene.settings.shaders.as_deref(), Some("shaders"));
    assert_eq!(text(&rig), halyard_shaders::built_in("render/background.wgsl").unwrap());
    rig.type_text("fn broken( {");
    rig.key(Modifiers::COMMAND, Key::S);
    rig.until("the error is marked", |rig| rig.shows("Line "));
}

#[test]
fn a_slider_is_one_undo_step_and_its_plot_is_cut_back() {
    let mut rig = open(r#"fn tick(world) { plot("gale", world.param("storm", 5, 0, 30)); }"#, Tab::Parameters);
    rig.send(Command::Step);
    let saved = |rig: &Rig| rig.state().document.scene.settings.params.get("storm").copied();
    let middle = rig.place_of("storm slider");
    rig.drag(middle, middle + vec2(400.0, 0.0));
    rig.send(Command::Step);
    assert_eq!(*rig.state().output.plots.series[0].points, [(0, 5.0), (1, 30.0)]);
    rig.key(Modifiers::COMMAND, Key::S);
    assert!(on_disk(&rig, "scene.ron").contains("\"storm\": 30"));
    rig.click("Reset storm");
    assert_eq!(saved(&rig), None);
    rig.send(Command::Undo);
    assert_eq!(saved(&rig), Some(30.0));
    rig.send(Command::Undo);
    assert_eq!((saved(&rig), rig.state().document.undo.clone()), (None, None));

    rig.editor().layout.reveal(Tab::Plots);
    rig.settle();
    assert!(rig.shows("gale"));
    rig.send(Command::Restart);
    assert!(rig.state().output.plots.series.is_empty() && rig.shows("gale"), "only the previous take is left");
}

#[test]
fn a_save_takes_what_was_typed_in_the_same_pass() {
    let mut rig = open("// One.", Tab::Code);
    rig.click("Code text");
    let save = egui::Event::Key {
        key: Key::S,
        physical_key: None,
        pressed: true,
        repeat: false,
        modifiers: Modifiers::COMMAND,
    };
    rig.ui.input_mut().events.extend([egui::Event::Text(" Two.".into()), save]);
    rig.settle();
    assert_eq!(on_disk(&rig, "a.rhai"), "// One. Two.");
}
