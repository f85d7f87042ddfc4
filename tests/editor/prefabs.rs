//! The clipboard and prefabs, driven through the editor.

use super::Rig;
use egui::{Event, Key, Modifiers};
use glam::{Vec3, vec3};
use halyard_editor::window::context::EditorContext;
use halyard_editor::window::engine::{Change, Command, Placement};
use halyard_editor::window::prefabs;
use std::fs;

const SWING: &str = r#"Scene(entities: [
    (name: "beam", position: (0, 3, 0), collider: (shape: Box(size: (2, 0.1, 0.1)))),
    (name: "plank", position: (0, 1, 0), body: Dynamic, collider: (shape: Box(size: (1, 0.1, 0.3)))),
    (name: "hanger", rope: (from: (entity: "beam"), to: (entity: "plank"), segments: 2)),
])"#;

fn names(rig: &Rig) -> Vec<String> {
    rig.state().frame.world.entities.keys().map(|name| name.to_string()).collect()
}

#[test]
fn shortcuts_duplicate_paste_and_delete_in_one_step_each() {
    let mut rig = Rig::new(SWING);
    rig.select(&["plank"]);
    rig.key(Modifiers::COMMAND, Key::D);
    assert_eq!(rig.selected(), ["plank 2"]);
    rig.ui.event(Event::Paste(r#"(name: "beam")"#.into()));
    rig.settle();
    assert_eq!(names(&rig), ["beam", "beam 2", "hanger", "hanger 2", "plank", "plank 2"]);
    rig.select(&["beam"]);
    rig.key(Modifiers::NONE, Key::Delete);
    assert_eq!(names(&rig), ["beam 2", "plank", "plank 2"]);
    (0..3).for_each(|_| rig.send(Command::Undo));
    assert!(!rig.state().document.modified);
}

#[test]
fn a_selection_becomes_a_prefab_whose_parts_are_moved_reverted_and_unpacked() {
    let mut rig = Rig::new(SWING);
    rig.select(&["beam", "plank"]);
    let (state, file) = (rig.state(), rig.folder.path().join("swing.ron"));
    let editor = rig.editor();
    let (selection, engine) = (&mut editor.selection, &mut editor.engine);
    prefabs::save_selection(
        &file,
        &mut EditorContext { state: &state, selection, hidden: &mut Default::default(), engine },
    );
    rig.settle();
    assert_eq!(names(&rig), ["swing", "swing/beam", "swing/hanger", "swing/plank"]);

    let height = |rig: &Rig| rig.state().frame.world.entities["swing/beam"].world_from_local.translation.y;
    let raised = Placement { entity: "swing/beam".into(), position: vec3(0.0, 3.5, 0.0), rotation: Vec3::ZERO };
    rig.send(Command::TogglePlaying);
    rig.send(Command::Change(Change::Drag(vec![raised])));
    rig.until("the beam has risen", |rig| height(rig) == 3.5);
    [Command::EndGesture, Command::TogglePlaying, Command::Save].into_iter().for_each(|command| rig.send(command));
    assert!(fs::read_to_string(rig.path()).unwrap().contains(r#""beam": (position: (0, 3.5, 0))"#));

    rig.select(&["swing/beam"]);
    rig.menu(&["Edit", "Prefab", "Revert Overrides"]);
    assert_eq!(height(&rig), 3.0);
    rig.menu(&["Edit", "Prefab", "Unpack"]);
    assert_eq!((rig.state().document.scene.entities.len(), &rig.entity("swing").prefab), (4, &None));
}
