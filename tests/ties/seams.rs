//! Seams between the edges of cloths.

use super::{Mark, mean, weight};
use crate::harness::{Run, assert_near, parse};
use glam::vec3;
use halyard_runtime::physics::{EventKind, Reading};

/// Two panels of different resolutions, whose edges start 0.2 m apart.
const PANELS: &str = r#"(entities: [
    (name: "top", position: (0, 3, 0), cloth: (columns: 7, rows: 6, width: 1, height: 1)),
    (name: "hem", position: (0, 1.83, 0.1), cloth: (columns: 11, rows: 7, width: 1, height: 0.5, pinning: None)),
    (name: "seam", seam: (between: ["top", "hem"])),
])"#;

#[test]
fn two_panels_are_drawn_together_and_hang_as_one() {
    let mut run = Run::new(PANELS);
    let marks = ["top", "hem"].map(|cloth| Mark::new(&mut run, cloth, vec3(0.5, 1.9, 0.0)));
    assert!(run.ticks(10).number("seam", "gap") > 0.1, "it should close gently");
    run.ticks(30);
    for _ in 0..20 {
        assert!(marks[0].position(run.ticks(3)).distance(marks[1].position(&mut run)) < 0.002);
        assert!(run.number("seam", "gap") < 0.002 && run.number("top", "crossings") == 0.0);
    }
    assert_near(mean(&mut run, 30, |run| -run.vector("top", "pin_force").y), weight(&run, &["top", "hem"]), 0.02);
    assert_near(run.number("seam", "force"), weight(&run, &["hem"]), 0.03);
    assert_near(run.vector("hem", "min").y, 1.5, 0.01);
}

#[test]
fn a_seam_rips_at_its_strength() {
    let scene = r#"(air_density: 0, entities: [(name: "bar", position: (0, 2, 0), body: Kinematic),
        (name: "top", position: (0, 3, 0), cloth: (columns: 7, rows: 5, width: 0.8, height: 0.5)),
        (name: "hem", position: (0, 2.5, 0), cloth: (columns: 11, rows: 6, width: 0.8, height: 0.5, pinning: None,
         pins: [(min: (-1, -0.51, -1), max: (1, -0.49, 1), to: "bar")])),
        (name: "seam", seam: (between: ["top", "hem"], tear_strength: 60)),
    ])"#;
    let mut run = Run::scripted(scene, r#"fn tick(world) { world["bar"].position.y = 2.0 - 0.015 * world.time; }"#);
    let (events, _) = run.listen(90);
    let last = events.last().unwrap();
    assert_eq!((last.kind, &*last.entity), (EventKind::Break, "seam"));
    assert_near(last.force, 60.0 * 0.8, 0.2);
    assert!((last.position.y - 2.5).abs() < 0.03);
    assert_eq!((run.reading("seam", "broken"), run.number("seam", "length")), (Reading::Flag(true), 0.0));
    assert_near(-run.vector("top", "pin_force").y, weight(&run, &["top"]), 0.05);
}

#[test]
fn a_tube_is_sewn_to_the_rim_of_a_disc() {
    let mut run = Run::new(
        r#"(entities: [
        (name: "wall", position: (0, 2, 0), cloth: (outline: Tube, columns: 17, rows: 5, width: 1.571, height: 0.5)),
        (name: "base", position: (0, 1.45, -0.25), rotation: (-90, 0, 0),
         cloth: (outline: Disc, columns: 8, rows: 8, width: 0.5, height: 0.5, pinning: None)),
        (name: "seam", seam: (between: ["wall", "base"])),
    ])"#,
    );
    assert_near(
        mean(run.ticks(50), 20, |run| -run.vector("wall", "pin_force").y),
        weight(&run, &["wall", "base"]),
        0.03,
    );
    assert_near(run.number("seam", "length"), 1.571, 0.02);
    assert!(run.number("seam", "gap") < 0.002 && run.number("base", "crossings") == 0.0);
    assert!((run.vector("base", "max") - run.vector("base", "min")).x > 0.4, "the seam should not be twisted");
}

#[test]
fn a_cloth_is_sewn_to_itself_by_its_nearest_opposite_edges_unless_near_says_otherwise() {
    let length = |near: &str| {
        let scene = format!(
            r#"(entities: [(name: "it", cloth: (columns: 6, rows: 6, width: 0.5, height: 2)),
            (name: "seam", seam: (between: ["it"], near: [{near}]))])"#
        );
        Run::new(&scene).number("seam", "length")
    };
    assert_near(length(""), 2.0, 1e-4);
    assert_near(length("(0, 0, 0), (0, -2, 0)"), 0.5, 1e-4);
}

#[test]
fn a_seam_holds_both_halves_of_a_panel_that_is_cut_across_it() {
    let script =
        r#"fn tick(world) { if world.tick == 40 { world["hem"].cut(vec3(0.05, 2.1, 0), vec3(0.05, 1.3, 0)); } }"#;
    let mut run = Run::scripted(PANELS, script);
    assert_eq!(run.ticks(80).number("hem", "pieces"), 2.0);
    assert!(run.vector("hem", "min").y > 1.45 && run.number("seam", "gap") < 0.002);
}

#[test]
fn a_seam_is_cut_mended_and_edited_while_it_plays() {
    let script = r#"fn tick(world) {
        if world.tick == 30 { world["seam"].cut(); }
        if world.tick == 38 { world["seam"].reset(); }
    }"#;
    let mut run = Run::scripted(PANELS, script);
    assert_eq!(run.listen(37).0.iter().map(|event| event.kind).collect::<Vec<_>>(), [EventKind::Break]);
    assert!(run.ticks(30).number("seam", "gap") < 0.002 && run.number("seam", "length") > 0.99);
    run.save(&PANELS.replace("columns: 11", "columns: 5")).ticks(40);
    assert!(run.number("seam", "gap") < 0.002 && run.vector("hem", "max").y > 1.98);
    run.save(&PANELS.replace("columns: 11", "columns: 5").replace(r#""hem"])"#, r#""hem"], tear_strength: 0.1)"#));
    assert_eq!(run.ticks(10).reading("seam", "broken"), Reading::Flag(true));
}

#[test]
fn deleting_a_cloth_deletes_its_seams() {
    assert_eq!(parse(PANELS).removal_edits(&["hem".to_owned()].into()).len(), 2);
}
