//! Any cloth can be cut, and what is cut free falls.

use super::{is_red_at, rectangle, vertices, with_mesh};
use crate::harness::{Run, assert_near};
use glam::{Vec2, vec3};
use halyard_runtime::physics::EventKind;
use halyard_runtime::simulation::Input;

const GRID: &str = "columns: 21, rows: 21, width: 2, height: 2";
const MESH: &str = "mesh: (path: \"it.obj\")";

/// A 2 m square of 1 kg hangs from y = 3, and `action` is done to `cloth` in tick 1.
fn curtain(fields: &str, action: &str) -> Run {
    let scene = format!(
        r##"Scene(materials: {{"red": (base_color: "#c02020")}}, entities: [(name: "cloth", position: (0, 3, 0),
            material: "red", cloth: ({fields}, pinning: TopRow, density: 0.25, damping: 0.99))])"##
    );
    let script = format!("fn tick(world) {{ let cloth = world[\"cloth\"]; if world.tick == 1 {{ {action}; }} }}");
    Run::of(with_mesh(&scene, &script, &rectangle(21, 21, Vec2::splat(2.0))))
}

#[test]
fn what_is_cut_off_falls_and_the_pins_carry_the_rest() {
    for fields in [GRID, MESH] {
        for (action, kept) in
            [("cloth.cut()", 0.5), ("cloth.cut(0.2)", 0.2), ("cloth.cut(vec3(-2, 2.6, 0), vec3(2, 1, 0))", 0.6)]
        {
            let mut run = curtain(fields, action);
            let (events, _) = run.listen(70);
            let [cut] = &events[..] else { panic!("{events:?}") };
            assert_eq!((cut.kind, cut.tick), (EventKind::Break, 1));
            assert!(cut.position.distance(vec3(0.0, 3.0 - 2.0 * kept, 0.0)) < 0.1, "{cut:?}");
            assert_eq!(run.number("cloth", "pieces"), 2.0);
            assert_near(run.number("cloth", "mass"), 1.0, 1e-5);
            assert_near(run.vector("cloth", "pin_force").y, -9.81 * kept, 0.02);
            assert!(run.vector("cloth", "min").y < 0.0);
        }
    }
}

#[test]
fn a_slanting_cut_is_drawn_straight_and_leaves_a_gap() {
    let mut run = curtain(GRID, "");
    let blade = [vec3(0.0, 2.0, 5.0), vec3(-10.0, 5.0, -5.0), vec3(10.0, -1.0, -5.0)];
    let count = run.apply(Input::Slash { entity: "cloth".into(), blade }).number("cloth", "particles") as usize;
    for vertex in &vertices(&mut run, count)[21 * 21..] {
        let at = vertex.position;
        assert!((at.y - 2.0 + 0.3 * at.x).abs() < 1e-3, "{at}");
        assert!((vertex.u - (at.x + 1.0) / 2.0).abs() < 1e-3 && (vertex.v - (3.0 - at.y) / 2.0).abs() < 1e-3);
    }
    assert!(count > 21 * 22);
    assert_eq!(is_red_at(run.ticks(20), [2.1, 1.85, 1.2].map(|y| vec3(0.0, y, 0.0))), [true, false, true]);
}

#[test]
fn a_flap_hangs_round_the_end_of_its_cut() {
    for fields in [GRID, MESH] {
        let mut run = curtain(fields, "cloth.cut(vec3(-2, 2.5, 0), vec3(0.7, 2.5, 0)); world.wind.strength = 0.5");
        // Tethers straight through the cut would hold every point within 2 m of the top.
        assert!(run.ticks(120).vector("cloth", "min").y < 0.6, "{}", run.vector("cloth", "min"));
        assert_eq!(run.number("cloth", "pieces"), 1.0);
    }
}

#[test]
fn a_cut_that_misses_or_is_made_twice_does_nothing() {
    let whole = curtain(GRID, "").ticks(5).simulation.digests()[0].1;
    for action in [
        "cloth.cut(vec3(2, 2, 0), vec3(3, 2, 0))",
        "cloth.cut(vec3(0, 2, 0), vec3(0, 2, 0))",
        "cloth.cut(); cloth.reset()",
    ] {
        let mut run = curtain(GRID, action);
        assert_eq!((run.listen(5).0, run.number("cloth", "particles")), (vec![], 441.0), "{action}");
        assert!(action.contains("reset") || run.simulation.digests()[0].1 == whole);
    }
    let mut run = curtain(GRID, "cloth.cut(); cloth.cut()");
    assert_eq!((run.listen(5).0.len(), run.number("cloth", "particles")), (1, 462.0));
    assert_eq!(run.apply(Input::Cut { entity: "cloth".into() }).listen(1).0, []);
}

#[test]
fn the_two_sides_of_a_slit_do_not_fight_when_the_cloth_meets_itself() {
    for fields in [GRID, MESH] {
        let mut run = curtain(
            &format!("{fields}, self_collision: true, bending_stiffness: 6e-4"),
            "cloth.cut(vec3(0, 2.5, 0), vec3(0, 0, 0))",
        );
        let size = run.ticks(120).vector("cloth", "max") - run.vector("cloth", "min");
        assert!(run.number("cloth", "particles") > 450.0 && size.x < 2.05 && size.z < 0.05, "{size}");
        assert_near(run.vector("cloth", "pin_force").y, -9.81, 0.02);
    }
}

#[test]
fn washing_that_is_cut_in_two_stays_on_its_pegs() {
    let scene = r#"Scene(entities: [(name: "a", position: (-1, 2, 0)), (name: "b", position: (1, 2, 0)),
        (name: "line", rope: (from: (entity: "a"), to: (entity: "b"), length: 2.02)),
        (name: "cloth", position: (0, 2, 0), cloth: (columns: 7, rows: 7, width: 1, height: 1, pinning: None,
            pins: [(min: (-1, -0.01, -1), max: (1, 1, 1), to: "line")]))])"#;
    let script = r#"fn tick(world) { if world.tick == 90 { world["cloth"].cut(vec3(0, 3, 0), vec3(0, 0, 0)); } }"#;
    let mut run = Run::scripted(scene, script);
    let before = run.ticks(90).vector("cloth", "center");
    assert!(run.ticks(40).vector("cloth", "center").distance(before) < 0.02);
    assert_eq!(run.number("cloth", "pieces"), 2.0);
}
