//! What the receiver of a replay can do in the window: see its inputs, plot its readings, and branch it.

use super::Rig;
use crate::harness::gpu;
use egui::{Key, Modifiers, vec2};
use egui_kittest::kittest::Queryable;
use glam::Vec3;
use halyard_editor::window::engine::{Change, Command, Message, TimelineCommand};
use halyard_editor::window::layout::Tab;
use halyard_runtime::scene::{Edit, Entity};
use halyard_runtime::simulation::Input;
use halyard_runtime::{Project, Recording};
use std::fs;
use std::path::PathBuf;

const SCENE: &str = r#"(scripts: ["a.rhai"], entities: [
    (name: "hook"),
    (name: "ball", position: (0, 5, 0), body: Dynamic, collider: (shape: Sphere(radius: 0.1))),
])"#;
const SCRIPT: &str = r#"fn tick(world) { plot("gale", world.param("storm", 5, 0, 30)); }"#;
const TICKS: u64 = 60;

/// The sender drags the hook 1 m in ticks 31 to 40, and at tick 50 sets the storm to 9 and the wind to 7.
fn receive(change: impl FnOnce(&mut Recording)) -> Rig {
    let mut rig = Rig::with_files(&[("scene.ron", SCENE), ("a.rhai", SCRIPT)]);
    let mut sender = Project::open(rig.path()).unwrap().record(gpu()).unwrap();
    for tick in 0..TICKS {
        if (31..=40).contains(&tick) {
            let position = Vec3::X * (tick - 30) as f32 / 10.0;
            sender.apply(&Input::Drag { entity: "hook".into(), position, rotation: Vec3::ZERO }).unwrap();
        } else if tick == 50 {
            let mut settings = sender.simulation().document().settings.clone();
            settings.params.insert("storm".into(), 9.0);
            settings.wind.strength = 7.0;
            sender.apply(&Input::Edits(vec![Edit::Settings(settings.into())])).unwrap();
        }
        sender.step().unwrap();
    }
    let mut recording = sender.recording().clone();
    change(&mut recording);
    recording.save(&path(&rig, "bug.halyard")).unwrap();
    let open = Command::Open(path(&rig, "bug.halyard"));
    rig.editor().engine.send(open);
    seek(&mut rig, 20);
    rig
}

fn path(rig: &Rig, name: &str) -> PathBuf {
    rig.folder.path().join(name)
}

fn seek(rig: &mut Rig, tick: u64) {
    rig.send(Command::Timeline(TimelineCommand::SeekTo(tick)));
}

fn play_to_the_end(rig: &mut Rig) {
    (rig.state().frame.world.tick..TICKS).for_each(|_| rig.editor().engine.send(Command::Step));
    rig.settle();
}

/// The hook's x, the storm and the wind.
fn outcome(rig: &Rig) -> [f32; 3] {
    let world = &rig.state().frame.world;
    [world.entities["hook"].world_from_local.translation.x, world.params[0].value, world.wind.strength]
}

fn save_replay(rig: &mut Rig) -> Recording {
    rig.key(Modifiers::COMMAND | Modifiers::SHIFT, Key::R);
    let saved = fs::read_dir(path(rig, "bug-branch/replays")).unwrap().next().unwrap().unwrap().path();
    Recording::load(&saved).unwrap()
}

#[test]
fn the_timeline_tells_each_input_and_a_reading_is_plotted_over_the_whole_replay() {
    let mut rig = receive(|_| {});
    let strip = rig.ui.get_by_label("Ruler").rect().shrink(5.0);
    for (tick, text) in [(35.0, "Ticks 31–40: Drag \"hook\""), (50.0, "Tick 50: Set wind.strength to 7")] {
        rig.hover(strip.left_center().lerp(strip.right_center(), tick / TICKS as f32));
        rig.until("the tooltip shows", |rig| rig.shows(text));
    }

    rig.select(&["ball"]);
    rig.ui.get_by_label("Plot velocity").scroll_to_me();
    (0..30).for_each(|_| rig.ui.step());
    rig.click("Plot velocity");
    assert!(rig.editor().layout.is_visible(Tab::Plots) && rig.shows("ball velocity"));
    rig.until("it covers the run", |rig| rig.state().takes.readings[0].lines[1].last().unwrap().0 == TICKS);
    rig.settle();
    let state = rig.state();
    for &(tick, speed) in &state.takes.readings[0].lines[1] {
        assert!((speed + 9.81 * tick as f32 / 60.0).abs() < 0.2, "{speed} m/s at tick {tick}");
    }
    assert_eq!((state.takes.readings[0].lines[1].len(), state.frame.world.tick), (TICKS as usize, 20));
    rig.click("Step");
    assert_eq!(rig.state().frame.world.tick, 21);
    rig.click("Remove ball velocity");
    assert!(rig.state().takes.readings.is_empty());
}

#[test]
fn a_branch_with_no_fix_repeats_the_replay_bit_for_bit() {
    let mut rig = receive(|_| {});
    seek(&mut rig, 47);
    rig.click("Branch Here");
    // Through a snapshot that the replay took in the middle of the drag.
    seek(&mut rig, 33);
    play_to_the_end(&mut rig);
    let hashes = |run: &Recording| Vec::from_iter(run.timeline.iter().map(|tick| tick.after.hash));
    assert_eq!(hashes(&save_replay(&mut rig)), hashes(&Recording::load(&path(&rig, "bug.halyard")).unwrap()));
    assert!(rig.state().problems.is_empty() && !rig.state().document.modified);
}

#[test]
fn a_fix_holds_through_the_later_inputs_and_is_saved_without_them() {
    let mut rig = receive(|_| {});
    assert!(!path(&rig, "bug-branch").exists());
    rig.click("Branch Here");
    rig.editor().layout.reveal(Tab::Parameters);
    rig.settle();
    let slider = rig.place_of("storm slider");
    rig.drag(slider, slider + vec2(400.0, 0.0));
    play_to_the_end(&mut rig);
    assert_eq!(outcome(&rig), [1.0, 30.0, 7.0]);

    // A second try, from before the branch began.
    seek(&mut rig, 10);
    rig.key(Modifiers::COMMAND, Key::E);
    rig.click("Code text");
    rig.type_text(" fn on_key(world, event) {}");
    rig.click("Save File");
    rig.until("the script reloads", |rig| rig.state().timeline.ticks == 10);
    rig.click("Step");
    assert_eq!(outcome(&rig), [0.0, 30.0, 0.0]);
    play_to_the_end(&mut rig);
    assert_eq!(outcome(&rig), [1.0, 30.0, 7.0]);
    save_replay(&mut rig).verify(gpu()).unwrap();
    rig.click("Unsaved changes");
    let fixed = Project::open(path(&rig, "bug-branch/scene.ron")).unwrap().sources();
    assert_eq!((fixed.scene.settings.params["storm"], fixed.scene.settings.wind.strength), (30.0, 0.0));
    assert!(fixed.scripts.files["a.rhai"].contains("on_key"));
    assert_eq!(fs::read_to_string(path(&rig, "a.rhai")).unwrap(), SCRIPT);

    rig.click("Back to the start");
    rig.click("Repeat the replay's inputs");
    play_to_the_end(&mut rig);
    assert_eq!(outcome(&rig), [0.0, 30.0, 0.0]);
}

#[test]
fn a_branch_leaves_the_senders_shaders_off_and_the_receivers_files_alone() {
    let shaders = || [("render/background.wgsl".to_owned(), "// The sender's.".to_owned())].into();
    let mut rig = receive(|recording| {
        recording.start.sources.shaders = shaders();
        recording.start.sources.scene.settings.shaders = Some("shaders".into());
        recording.timeline[25].inputs.push(Input::Shaders(shaders()));
    });
    fs::write(path(&rig, "bug-branch"), "mine").unwrap();
    rig.click("Branch Here");
    let state = rig.state();
    assert_eq!((state.frame.world.tick, state.replay.ticks, &state.document.scene.settings.shaders), (20, None, &None));
    assert_eq!(state.document.path, Some(path(&rig, "bug-branch-2/scene.ron")));
    assert_eq!(fs::read_to_string(path(&rig, "bug-branch")).unwrap(), "mine");
    play_to_the_end(&mut rig);
    assert_eq!(outcome(&rig), [1.0, 9.0, 7.0]);
    let (sender, copy) = std::sync::mpsc::channel();
    rig.send(Command::CopyRecording(sender));
    assert!(copy.recv().unwrap().changed_shaders().is_empty());

    rig.send(Command::SaveAs(path(&rig, "bug-branch-2/fixed.ron")));
    fs::write(path(&rig, "private.rhai"), "// Mine.").unwrap();
    fs::write(path(&rig, "bug-branch-2/a.rhai"), "import \"../private\" as it;").unwrap();
    rig.until("it is refused", |rig| rig.state().problems.iter().any(|it| it.cause.contains("is not read")));
    rig.send(Command::SaveAs(path(&rig, "escaped.ron")));
    assert!(rig.state().document.failed_saves == 1 && !path(&rig, "escaped.ron").exists());
}

#[test]
fn the_fix_of_an_entity_that_the_sender_added_survives_a_reset() {
    // The recorded hashes lack the peg, so this replay also diverges.
    let peg = Entity { name: "peg".into(), ..Entity::default() };
    let insert = Input::Edits(vec![Edit::Insert { index: 0, entity: peg.into() }]);
    let mut rig = receive(|recording| recording.timeline[5].inputs.push(insert));
    assert!(rig.shows("differs from the sender's"));
    rig.click("Branch Here");
    let edits = vec![Edit::Move { entity: "peg".into(), position: Vec3::Y, rotation: Vec3::ZERO }];
    rig.send(Command::Change(Change::Input(Input::Edits(edits))));
    rig.click("Back to the start");
    assert!(!rig.state().frame.world.entities.contains_key("peg"));
    play_to_the_end(&mut rig);
    assert_eq!(rig.state().frame.world.entities["peg"].world_from_local.translation, Vec3::Y);
    save_replay(&mut rig).verify(gpu()).unwrap();
}

#[test]
fn the_take_before_a_reset_stays_in_the_plots_and_as_a_ghost() {
    let mut rig = Rig::with_files(&[("scene.ron", SCENE), ("a.rhai", SCRIPT)]);
    play_to_the_end(&mut rig);
    let edits = vec![Edit::Move { entity: "ball".into(), position: Vec3::Y * 8.0, rotation: Vec3::ZERO }];
    rig.editor().engine.change(Change::Input(Input::Edits(edits)));
    // A take that never played replaces none.
    (0..2).for_each(|_| rig.click("Back to the start"));
    (0..30).for_each(|_| rig.editor().engine.send(Command::Step));
    rig.select(&["ball"]);
    rig.ui.get_by_label("Plot position").scroll_to_me();
    (0..30).for_each(|_| rig.ui.step());
    rig.click("Plot position");
    assert!(rig.state().takes.ghost.is_none());
    rig.menu(&["Overlays", "Previous take"]);

    let (state, fallen) = (rig.state(), 9.81 * 0.5 * 0.5 / 2.0);
    let (takes, height) = (&state.takes, &state.takes.readings[0]);
    let ghost = takes.ghost.as_ref().unwrap().world.entities["ball"].world_from_local.translation.y;
    for (found, start) in [(height.lines[1][29].1, 8.0), (height.previous_lines[1][29].1, 5.0), (ghost, 5.0)] {
        assert!((found - (start - fallen)).abs() < 0.03, "{found} m, from {start} m");
    }
    assert_eq!(takes.previous_plots.as_ref().unwrap().series[0].points.len(), TICKS as usize);
}

#[test]
fn a_break_is_marked_and_jumped_to_before_it_has_been_simulated() {
    let mut rig = Rig::new(r#"(entities: [(name: "line", rope: (length: 1, segments: 4))])"#);
    let mut sender = Project::open(rig.path()).unwrap().record(gpu()).unwrap();
    for tick in 0..TICKS {
        if tick == 40 {
            sender.apply(&Input::Cut { entity: "line".into() }).unwrap();
        }
        sender.step().unwrap();
    }
    sender.recording().save(&path(&rig, "bug.halyard")).unwrap();
    let open = Command::Open(path(&rig, "bug.halyard"));
    rig.editor().engine.send(open);
    seek(&mut rig, 2);
    let strip = rig.ui.get_by_label("Ruler").rect().shrink(5.0);
    rig.hover(strip.left_center().lerp(strip.right_center(), 40.0 / TICKS as f32));
    rig.until("the tooltip shows", |rig| rig.shows("Tick 40: \"line\" broke"));
    assert!(rig.state().output.events.is_empty());
    rig.key(Modifiers::NONE, Key::PageDown);
    assert_eq!(rig.state().frame.world.tick, 41);
}

#[test]
fn a_saved_replay_lists_outside_files_on_a_line_of_their_own() {
    let outside = tempfile::tempdir().unwrap();
    fs::write(outside.path().join("a.rhai"), SCRIPT).unwrap();
    let mut rig = Rig::new(&format!("(scripts: [{:?}])", outside.path().join("a.rhai")));
    rig.send(Command::SaveReplay);
    let last = rig.state().output.log.lines.back().unwrap().message.clone();
    assert!(matches!(&*last, Message::Note(note) if note.starts_with("The replay holds files")), "{last:?}");
}

#[test]
fn only_the_cloth_that_has_changed_has_a_ghost() {
    let cloth = "cloth: (width: 0.5, height: 0.5, columns: 3, rows: 3, self_collision: false)";
    let mut rig =
        Rig::new(&format!(r#"(entities: [(name: "same", {cloth}), (name: "moved", position: (2, 0, 0), {cloth})])"#));
    seek(&mut rig, 12);
    let edits = vec![Edit::Move { entity: "moved".into(), position: Vec3::X * 3.0, rotation: Vec3::ZERO }];
    rig.editor().engine.change(Change::Input(Input::Edits(edits)));
    rig.click("Back to the start");
    seek(&mut rig, 5);
    rig.send(Command::ShowGhost(true));
    let ghost = rig.state().takes.ghost.clone().unwrap();
    assert_eq!(Vec::from_iter(ghost.world.entities.keys().map(|name| &**name)), ["moved"]);
}
