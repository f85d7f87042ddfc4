//! Scrubbing, branching, markers and loops.

use super::Rig;
use egui::{Key, Modifiers};
use egui_kittest::kittest::Queryable;
use glam::Vec3;
use halyard_editor::window::engine::{Change, Command, Message, TimelineCommand};
use halyard_runtime::scene::Edit;
use halyard_runtime::simulation::replay::Recording;
use std::fs;

const SCENE: &str =
    r#"(scripts: ["cut.rhai"], entities: [(name: "hook"), (name: "line", rope: (length: 1, segments: 4))])"#;
const SCRIPT: &str = r#"fn tick(world) { if world.tick == 19 { print("snip"); world["line"].cut(); } }"#;

fn recorded(ticks: u32) -> Rig {
    let mut rig = Rig::with_files(&[("scene.ron", SCENE), ("cut.rhai", SCRIPT)]);
    rig.send(Command::ClearConsole);
    (0..ticks).for_each(|_| rig.editor().engine.send(Command::Step));
    rig.settle();
    rig
}

fn tick(rig: &Rig) -> u64 {
    rig.state().frame.world.tick
}

fn printed(rig: &Rig, text: &str) -> u64 {
    let wanted = Message::Print(text.into());
    rig.state().output.log.lines.iter().filter(|line| *line.message == wanted).map(|line| line.count).sum()
}

fn lift(rig: &mut Rig, height: f32) {
    let edits = vec![Edit::Move { entity: "hook".into(), position: Vec3::Y * height, rotation: Vec3::ZERO }];
    rig.send(Command::Change(Change::Edit { label: "Lift".into(), edits, gesture: None, base: None }));
}

#[test]
fn scrubbing_and_jumping_tell_nothing_twice_and_work_in_the_saved_replay() {
    let mut rig = recorded(60);
    let track = rig.ui.get_by_label("Ruler").rect().shrink(5.0);
    let at = |seconds: f32| track.left_center().lerp(track.right_center(), seconds / 10.0);
    rig.drag(at(0.1), at(0.5));
    assert_eq!(tick(&rig), 30);
    rig.key(Modifiers::NONE, Key::Comma);
    rig.key(Modifiers::NONE, Key::M);
    rig.type_text("look here");
    rig.key(Modifiers::NONE, Key::Enter);
    let stops = |rig: &mut Rig, key: Key| {
        [(); 3].map(|()| {
            rig.key(Modifiers::NONE, key);
            tick(rig)
        })
    };
    assert_eq!(stops(&mut rig, Key::PageUp), [20, 0, 0]);
    assert_eq!(stops(&mut rig, Key::PageDown), [20, 29, 60]);
    assert_eq!((printed(&rig, "snip"), rig.state().output.events.len()), (1, 1));

    rig.send(Command::SaveReplay);
    let saved = fs::read_dir(rig.folder.path().join("replays")).unwrap().next().unwrap().unwrap().path();
    rig.send(Command::Open(saved));
    rig.key(Modifiers::NONE, Key::End);
    assert_eq!(stops(&mut rig, Key::PageUp), [29, 20, 0]);
    assert_eq!((rig.state().timeline.markers[0].note.as_str(), rig.state().problems.len()), ("look here", 0));
}

#[test]
fn an_edit_in_the_past_branches_and_loses_nothing() {
    let mut rig = recorded(30);
    let kept = rig.folder.path().join("recovery");
    rig.send(Command::StartRecovery(kept.clone()));
    lift(&mut rig, 1.0);
    lift(&mut rig, 2.0);
    rig.send(Command::Save);
    assert!(!rig.shows("an edit branches"));
    rig.send(Command::Timeline(TimelineCommand::SeekTo(10)));
    let height = |rig: &Rig| rig.state().frame.world.entities["hook"].world_from_local.translation.y;
    assert!(rig.shows("an edit branches") && height(&rig) == 0.0 && rig.entity("hook").position.y == 2.0);

    rig.key(Modifiers::COMMAND, Key::Z);
    let state = rig.state();
    assert_eq!((height(&rig), state.timeline.ticks, state.output.events.len()), (1.0, 10, 0));
    assert_eq!((state.timeline.earlier_runs.last(), state.document.undo.as_deref()), (Some(&30), Some("Lift")));
    rig.send(Command::Save);
    let run = fs::read_dir(kept).unwrap().next().unwrap().unwrap().path().join("run.halyard");
    assert_eq!(Recording::load(&run).unwrap().ticks(), 10);
}

#[test]
fn a_saved_script_plays_the_loop_again() {
    let mut rig = recorded(30);
    rig.send(Command::Timeline(TimelineCommand::SetLoop(Some(15..25))));
    rig.click("Play");
    let script = r#"fn tick(world) { if world.tick == 14 { print("early"); } if world.tick == 15 { print("new"); } }"#;
    fs::write(rig.folder.path().join("cut.rhai"), script).unwrap();
    rig.until("the range has run with the new script", |rig| {
        printed(rig, "new") > 0 && rig.state().timeline.ticks == 25
    });
    rig.until("it goes round", |rig| tick(rig) < 24);
    rig.click("Pause");
    assert_eq!((printed(&rig, "early"), printed(&rig, "new"), rig.state().output.events.len()), (0, 1, 0));
    rig.key(Modifiers::NONE, Key::L);
    assert_eq!(rig.state().timeline.looped, None);
    rig.click("Loop a range");
    assert_eq!(rig.state().timeline.looped, Some(15..25));
}

#[test]
fn an_error_of_a_script_since_fixed_says_so_and_run_from_here_plays_the_fix() {
    let broken = r#"fn tick(world) { if world.tick == 3 { world["nothing"].reset(); } }"#;
    let mut rig = Rig::with_files(&[("scene.ron", SCENE), ("cut.rhai", broken)]);
    rig.send(Command::Timeline(TimelineCommand::SeekTo(8)));
    assert!(!rig.state().problems.is_empty() && !rig.shows("earlier version") && !rig.shows("Run from Here"));
    fs::write(rig.folder.path().join("cut.rhai"), r#"fn tick(world) { if world.tick == 6 { print("fixed"); } }"#)
        .unwrap();
    rig.until("the fix loads", |rig| rig.state().problems.is_empty());
    rig.send(Command::Timeline(TimelineCommand::SeekTo(5)));
    assert!(rig.shows("in an earlier version of this file") && rig.shows("with an earlier script"));
    rig.click("Run from Here");
    rig.until("the fix plays", |rig| printed(rig, "fixed") == 1);
    assert!(rig.state().problems.is_empty() && rig.state().timeline.earlier_runs == [8]);
}
