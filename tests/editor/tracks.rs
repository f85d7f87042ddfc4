//! Keys in the inspector, on the timeline and in Curves, and drags that are kept as tracks.

use super::Rig;
use super::inspector::enter;
use egui::{Key, Modifiers, PointerButton, Pos2, vec2};
use egui_kittest::kittest::Queryable;
use glam::{Vec3, vec3};
use halyard_editor::window::engine::{Command, TimelineCommand};
use halyard_runtime::scene::{Ease, KeyValue};
use std::fs;

const SCENE: &str = r#"(entities: [
    // The towel hangs from this.
    (name: "hook", position: (0, 2, 0)),
    (name: "towel", position: (0, 2, 0), cloth: (width: 0.6, height: 0.6, columns: 4, rows: 4, pinning: None,
        self_collision: false, pins: [(min: (-1, -0.01, -1), max: (1, 1, 1), to: "hook")])),
])"#;

fn keys(rig: &Rig, track: usize) -> Vec<(f32, KeyValue)> {
    rig.state().document.scene.settings.tracks[track].keys.iter().map(|&key| key.into()).collect()
}

fn time_on(rig: &Rig, label: &str, seconds: f32) -> Pos2 {
    let strip = rig.ui.get_by_label(label).rect().shrink2(vec2(5.0, 0.0));
    strip.left_center().lerp(strip.right_center(), seconds / 10.0)
}

fn seek(rig: &mut Rig, tick: u64) {
    rig.send(Command::Timeline(TimelineCommand::SeekTo(tick)));
}

fn hook(rig: &Rig) -> Vec3 {
    rig.state().frame.world.entities["hook"].world_from_local.translation
}

/// Where the hook and the towel are after each tick.
fn motion(rig: &mut Rig, ticks: u64) -> Vec<[Vec3; 2]> {
    let at = |tick| {
        seek(rig, tick);
        let Some(halyard_runtime::Reading::Vector(center)) =
            rig.state().frame.world.entities["towel"].reading("center")
        else {
            panic!("a cloth has a centre");
        };
        [hook(rig), center]
    };
    (0..=ticks).step_by(2).map(at).collect()
}

fn drag_in_play(rig: &mut Rig, direction: Vec3) {
    let grip = rig.handle(hook(rig), direction, 70.0);
    let run = |rig: &mut Rig, ticks: u64| {
        let end = rig.state().frame.world.tick + ticks;
        rig.until("it has played", |rig| rig.state().frame.world.tick >= end);
    };
    rig.key(Modifiers::NONE, Key::Space);
    rig.press(rig.point(grip));
    for share in [0.1, 0.3, 0.2] {
        rig.hover(rig.point(grip + direction * share));
        run(rig, 4);
    }
    rig.release(rig.point(grip + direction * 0.2));
    run(rig, 10);
    rig.key(Modifiers::NONE, Key::Space);
}

#[test]
fn a_kept_drag_is_repeated_within_a_centimetre_by_the_saved_scene() {
    let mut rig = Rig::new(SCENE);
    rig.select(&["hook"]);
    drag_in_play(&mut rig, Vec3::X);
    let ticks = rig.state().timeline.ticks;
    let dragged = motion(&mut rig, ticks);
    assert!(dragged.last().unwrap()[0].x > 0.15);
    rig.key(Modifiers::NONE, Key::End);
    rig.click("Keep Drag");
    assert_eq!(rig.entity("hook").position, vec3(0.0, 2.0, 0.0));
    rig.key(Modifiers::COMMAND, Key::S);
    let saved = fs::read_to_string(rig.path()).unwrap();
    assert!(saved.contains("// The towel hangs from this.") && !rig.shows("Keep Drag"), "{saved}");

    let mut opened = Rig::new(&saved);
    for (kept, dragged) in motion(&mut opened, ticks).as_flattened().iter().zip(dragged.as_flattened()) {
        assert!(kept.distance(*dragged) < 0.01, "{kept} and {dragged}");
    }

    // A second drag goes into the track by itself, in the drag's own undo step.
    let before = opened.state().document.scene.clone();
    opened.select(&["hook"]);
    drag_in_play(&mut opened, Vec3::Y);
    assert!((hook(&opened).y - 2.2).abs() < 0.02 && opened.entity("hook").position.y == 2.0, "{}", hook(&opened));
    opened.key(Modifiers::COMMAND, Key::Z);
    assert_eq!(opened.state().document.scene, before);
}

#[test]
fn a_storm_is_keyed_in_the_inspector_and_retimed_on_the_timeline() {
    let mut rig = Rig::new(r#"(wind: (strength: 2), entities: [(name: "hook")])"#);
    rig.click("Key strength");
    rig.click_at(time_on(&rig, "Ruler", 2.0));
    assert_eq!(rig.state().frame.world.tick, 120);
    rig.click("strength value");
    rig.type_text("20");
    rig.key(Modifiers::NONE, Key::Enter);
    assert_eq!(keys(&rig, 0), [(0.0, KeyValue::Number(2.0)), (2.0, KeyValue::Number(20.0))]);
    assert_eq!((rig.state().document.scene.settings.wind.strength, rig.state().frame.world.wind.strength), (2.0, 20.0));

    rig.drag(time_on(&rig, "Keys", 2.0), time_on(&rig, "Keys", 4.0));
    assert_eq!((keys(&rig, 0)[1].0, rig.state().frame.world.wind.strength), (4.0, 11.0));
    rig.key(Modifiers::NONE, Key::Delete);
    assert_eq!(keys(&rig, 0).len(), 1);
    (0..2).for_each(|_| rig.key(Modifiers::COMMAND, Key::Z));
    assert_eq!(keys(&rig, 0)[1].0, 2.0);
}

#[test]
fn the_gizmo_and_the_inspector_key_a_tracked_entity_and_leave_its_own_values() {
    let mut rig = Rig::new(SCENE);
    rig.select(&["hook"]);
    rig.key(Modifiers::NONE, Key::I);
    seek(&mut rig, 6);
    rig.pull(rig.handle(hook(&rig), Vec3::X, 70.0), Vec3::X * 0.5);
    enter(&mut rig, "Position (m)", "1");
    let [(0.0, start), (0.1, end)] = keys(&rig, 0)[..] else { panic!("{:?}", keys(&rig, 0)) };
    assert!(end.components().abs_diff_eq(vec3(0.5, 2.0, 1.0), 0.02) && end.components() == hook(&rig));
    assert_eq!([start.components(), rig.entity("hook").position], [vec3(0.0, 2.0, 0.0); 2]);
    assert_eq!(keys(&rig, 1).len(), 1);
}

#[test]
fn a_track_is_added_shaped_and_removed_in_curves() {
    let mut rig = Rig::new(r#"(entities: [(name: "lamp", light: ())])"#);
    rig.select(&["lamp"]);
    rig.click_with(rig.place_of("Keys"), PointerButton::Secondary, Modifiers::NONE);
    rig.click("Show the Curves");
    rig.menu(&["Add Track", "Light", "Range"]);
    let graph = rig.ui.get_by_label("Curve").rect();
    let (added, moved) = (graph.center() + vec2(0.0, 8.0), graph.center() + vec2(graph.width() / 4.0, -8.0));
    rig.hover(added);
    // So that the clicks in the menu do not count towards a triple click.
    rig.ui.run_steps(40);
    (0..4).for_each(|step| rig.button(added, PointerButton::Primary, step % 2 == 0, Modifiers::NONE));
    rig.settle();
    let first = keys(&rig, 0)[1];
    assert!((first.0 - 4.9).abs() < 0.1, "{first:?}");
    // The graph has fitted itself to both keys, of which this is the lower.
    rig.drag(Pos2::new(added.x, graph.bottom() - 0.1 * graph.height()), moved);
    let second = keys(&rig, 0)[1];
    assert!(second.0 > 7.0 && second.1.components().x > first.1.components().x, "{second:?}");
    rig.menu(&["Ease", "Step"]);
    rig.click("Repeat");
    let track = rig.state().document.scene.settings.tracks[0].clone();
    assert_eq!((&*track.field, track.ease, track.repeat), ("light.range", Ease::Step, true));
    rig.click("Remove light");
    assert!(rig.state().document.scene.settings.tracks.is_empty() && rig.entity("lamp").light.is_none());
}

#[test]
fn the_starter_script_follows_a_keyed_storm_and_a_track_that_it_overrules_says_so() {
    let scene = r#"(scripts: ["wind.rhai"], tracks: [(field: "wind.strength", keys: [(0, 2), (0.1, 20)], ease: Linear)],
        entities: [(name: "flag", cloth: (columns: 2, rows: 2))])"#;
    let mut rig =
        Rig::with_files(&[("scene.ron", scene), ("wind.rhai", include_str!("../../editor/cli/starter/wind.rhai"))]);
    seek(&mut rig, 3);
    assert!((rig.state().frame.world.wind.strength - 11.0).abs() < 1e-4);
    assert!(rig.shows("A script sets the wind's direction and gust strength.") && !rig.shows("overrules"));
    rig.click("Key gust strength");
    rig.click_with(rig.place_of("Keys"), PointerButton::Secondary, Modifiers::NONE);
    rig.click("Show the Curves");
    rig.click("wind.gust strength");
    seek(&mut rig, 4);
    assert_eq!(rig.ui.query_all_by_label("A script overrules this track").count(), 2);
}
