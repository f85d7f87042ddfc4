//! Ratings: where ropes yield and part, and what they tell of it.

use super::{GRAVITY, LINE, assert_still, hung};
use crate::commands::Folder;
use crate::harness::{Run, assert_near};
use glam::Vec3;
use halyard_runtime::physics::{Event, EventKind, Reading};
use halyard_runtime::simulation::Input;

fn events(run: &mut Run, ticks: u32) -> Vec<Event> {
    let outcomes = (0..ticks).map(|_| run.simulation.step().unwrap());
    outcomes.inspect(|outcome| assert_eq!(outcome.problems, [])).flat_map(|outcome| outcome.events).collect()
}

/// The load stands on a jack, which sinks at 2 cm/s.
fn eased_on(mass: f32, segments: u32) -> Run {
    let jack = r#"entities: [(name: "jack", position: (0, -2.6, 0), body: Kinematic, collider: (shape: Box(size: (1, 0.2, 1)))),"#;
    let scene = hung(Vec3::ZERO, 2.0, mass, &format!("{LINE}, break_strain: 0.02, segments: {segments}"));
    let script = r#"fn tick(world) { world["jack"].position = vec3(0, -2.6 - 0.02 * world.time, 0); }"#;
    Run::scripted(&scene.replace("entities: [", jack), script)
}

#[test]
fn rope_holds_a_load_under_its_rating() {
    for segments in [5, 40] {
        let mut run = eased_on(19.0, segments);
        assert_eq!(events(&mut run, 360), []);
        assert_still(&mut run, "load");
        assert_near(run.number("line", "tension"), 19.1 * GRAVITY, 0.02);
    }
}

#[test]
fn rope_parts_once_at_its_rating_and_both_ends_go_free() {
    for segments in [1, 5, 40] {
        let mut run = eased_on(22.0, segments);
        let events = events(&mut run, 360);
        let [event] = &events[..] else { panic!("it must part once: {events:?}") };
        assert_eq!((event.kind, event.entity.as_str()), (EventKind::Break, "line"));
        assert_near(event.force, 200.0, 0.02);
        assert_near(event.tick as f32, 120.0, 0.1);
        assert!(event.position.x.abs() < 0.01 && (-2.04..=0.0).contains(&event.position.y));
        assert_eq!((run.reading("line", "broken"), run.number("line", "pieces")), (Reading::Flag(true), 2.0));
        assert_near(run.number("line", "rest_length"), 2.0, 1e-5);
        assert!(run.number("line", "tension") < 2.0, "each piece bears its own weight at most");
    }
}

#[test]
fn rope_stretched_past_its_yield_keeps_the_excess() {
    for segments in [4, 30] {
        let mut run = Run::scripted(
            &format!(
                r#"Scene(entities: [(name: "hook"), (name: "grip", position: (0, -2, 0)),
                    (name: "line", rope: (from: (entity: "hook"), to: (entity: "grip"), {LINE}, yield_strain: 0.01, segments: {segments}))])"#
            ),
            r#"fn tick(world) { world["grip"].position.y = -2.06 + 0.03 * min(abs(world.time - 2), 2); }"#,
        );
        let [event] = &events(&mut run, 300)[..] else { panic!("it must yield once") };
        assert_eq!(event.kind, EventKind::Yield);
        assert_near(event.force, 100.0, 0.02);
        assert_near(run.number("line", "rest_length") - 2.0, 0.04, 0.02);
    }
}

#[test]
fn sudden_load_peaks_at_twice_its_weight() {
    let mut run = Run::new(&hung(Vec3::ZERO, 2.0, 10.0, &format!("{LINE}, damping_ratio: 0")));
    let peak = (0..20).map(|_| run.ticks(1).number("line", "tension")).fold(0.0, f32::max);
    assert_near(peak, 20.1 * GRAVITY, 0.08);
}

#[test]
fn cut_rope_swings_down_from_both_ends() {
    let mut run = Run::new(
        r#"Scene(entities: [(name: "left"), (name: "right", position: (2, 0, 0)),
            (name: "line", rope: (from: (entity: "left"), to: (entity: "right"), length: 2.2))])"#,
    );
    assert_eq!(events(run.apply(Input::Cut { entity: "line".into() }), 900).len(), 1);
    // Only the air slows its swing.
    assert_near((0..120).map(|_| run.ticks(1).vector("line", "min").y).fold(0.0, f32::min), -1.1, 0.02);
    assert_near(run.vector("line", "to_force").y, -1.1 * 0.075 * GRAVITY, 0.05);
}

#[test]
fn ropes_that_break_in_one_tick_are_told_in_one_order_by_every_process() {
    let rig = |(x, name): (usize, &str)| {
        format!(
            r#"(name: "{name} load", position: ({x}, -2, 0), body: Dynamic(mass: 100)),
               (name: "{name}", position: ({x}, 0, 0), rope: (to: (entity: "{name} load"), {LINE}, break_strain: 0.02)),"#
        )
    };
    let folder = Folder::with_script("");
    let rigs: String = ["tow", "guy", "stay"].into_iter().enumerate().map(rig).collect();
    folder.write("scene.ron", format!("Scene(entities: [{rigs}])"));
    let report = || folder.expect(0, "run scene.ron --ticks 12 --json").report();
    let first = report();
    let events = first["events"].as_array().unwrap();
    assert_eq!(events.iter().map(|event| &event["entity"]).collect::<Vec<_>>(), ["guy", "stay", "tow"]);
    assert!(events.iter().all(|event| event["tick"] == events[0]["tick"]));
    (1..20).for_each(|_| assert_eq!(report(), first));
}
