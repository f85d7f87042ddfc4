//! Sails, eyelets, seams, nets and refitted bridges, made with the pointer.

use super::Rig;
use super::inspector::{choose, enter};
use egui::{Key, Modifiers, PointerButton, vec2};
use glam::{Vec3, vec3};
use halyard_editor::window::engine::Command;
use halyard_runtime::physics::Reading;
use halyard_runtime::scene::{End, Entity, Limits, Outline, RopeSpec, Winch};

/// The sail's head is at (0.1, 3.5), its tack at (0.1, 1.5) and its clew at (2.1, 1.5).
const BOAT: &str = r#"Scene(entities: [
    (name: "deck", position: (0, 0.2, 0), collider: (shape: Box(size: (6, 0.4, 1)))),
    (name: "mast", position: (0, 2.4, 0), collider: (shape: Cylinder(radius: 0.06, height: 4))),
    (name: "block", position: (-0.5, 4.3, 0)),
    (name: "boom", position: (1.1, 1, 0), body: Dynamic(mass: 5), collider: (shape: Box(size: (2, 0.1, 0.1)))),
    (name: "sail", position: (1.1, 3.5, 0), cloth: (outline: Triangle, width: 2, height: 2, columns: 7, rows: 7)),
])"#;
const PANELS: &str = r#"Scene(entities: [
    (name: "left", position: (-0.8, 2, 0), cloth: (width: 1, height: 1, columns: 5, rows: 5)),
    (name: "right", position: (0.8, 2, 0), cloth: (width: 1, height: 1, columns: 5, rows: 5)),
])"#;

fn click(rig: &mut Rig, point: Vec3) {
    rig.click_at(rig.point(point));
}

fn rope(rig: &Rig, name: &str) -> RopeSpec {
    rig.entity(name).rope.clone().unwrap()
}

fn step(rig: &mut Rig, ticks: usize) {
    (0..ticks).for_each(|_| rig.editor().engine.send(Command::Step));
    rig.settle();
}

fn end(entity: &str, offset: Vec3) -> Option<End> {
    Some(End { entity: entity.into(), offset, along: None })
}

#[test]
fn halyard_runs_through_an_eyelet_to_a_sail_and_its_handles_tie_it_elsewhere() {
    let mut rig = Rig::new(BOAT);
    let (cleat, block, head, clew) =
        (vec3(-2.0, 0.2, 0.5), vec3(-0.5, 4.3, 0.0), vec3(0.1, 3.5, 0.0), vec3(2.1, 1.5, 0.0));
    rig.menu(&["Rope", "Winch"]);
    click(&mut rig, cleat);
    rig.click_with(rig.point(block), PointerButton::Primary, Modifiers::SHIFT);
    rig.click_at(rig.point(head) + vec2(6.0, 4.0));
    let halyard = rope(&rig, "rope");
    assert_eq!((&halyard.to, &*halyard.through[0].entity), (&end("sail", Vec3::NEG_X), "block"));
    assert!(halyard.winch.is_some());
    // From the block it passes 65 mm wide of the mast's axis, which adds 2 cm.
    let way = cleat.distance(block) + block.distance(head) + 0.02;
    assert!((halyard.length.unwrap() - 1.02 * way).abs() < 0.01, "{:?}", halyard.length);

    rig.key(Modifiers::NONE, Key::Escape);
    rig.drag(rig.point(head), rig.point(clew) + vec2(5.0, 5.0));
    let moved = rope(&rig, "rope");
    assert_eq!(moved.to, end("sail", vec3(1.0, -2.0, 0.0)));
    assert!((moved.length.unwrap() - 1.02 * (cleat.distance(block) + block.distance(clew))).abs() < 0.02);
    rig.send(Command::Undo);
    assert_eq!(rope(&rig, "rope"), halyard);
    rig.drag(rig.point(block), rig.point(vec3(0.0, 4.1, 0.0)));
    assert_eq!(rope(&rig, "rope").through[0].entity, "mast");

    rig.menu(&["Add", "Pulley"]);
    assert_eq!(rope(&rig, "rope").through[1].entity, "pulley");
}

#[test]
fn rope_is_tied_to_where_the_material_rests_however_the_cloth_lies() {
    let mut rig = Rig::new(
        r#"Scene(entities: [(name: "hook", position: (2, 2, 0)),
            (name: "sheet", position: (0, 3, 0), cloth: (width: 2, height: 2, columns: 5, rows: 5, pinning: None))])"#,
    );
    step(&mut rig, 20);
    let Some(Reading::Vector(center)) = rig.state().frame.world.entities["sheet"].reading("center") else { panic!() };
    assert!(center.y < 1.6);
    rig.key(Modifiers::NONE, Key::T);
    click(&mut rig, center + vec3(0.3, 0.2, 0.0));
    click(&mut rig, vec3(2.0, 2.0, 0.0));
    let from = rope(&rig, "rope").from.unwrap();
    assert!(from.entity == "sheet" && from.offset.abs_diff_eq(vec3(0.3, -0.8, 0.0), 0.01), "{from:?}");
}

#[test]
fn boom_is_hinged_where_it_meets_the_mast_and_the_luff_slides_on_it() {
    let mut rig = Rig::new(BOAT);
    rig.select(&["mast", "boom"]);
    rig.menu(&["Add", "Joint", "Hinge"]);
    let pivot = |rig: &Rig| rig.entity("hinge").joint.clone().unwrap().from.offset;
    assert_eq!(pivot(&rig), vec3(0.06, -1.4, 0.0));
    rig.drag(rig.point(vec3(0.06, 1.0, 0.0)), rig.point(vec3(0.0, 2.0, 0.06)));
    assert!(pivot(&rig).abs_diff_eq(vec3(0.0, -0.4, 0.06), 0.01), "{}", pivot(&rig));

    rig.select(&["sail"]);
    rig.menu(&["Pins", "Attach", "Slide"]);
    click(&mut rig, vec3(0.0, 4.1, 0.0));
    let sail = rig.entity("sail");
    assert!(matches!(sail.pins(), [pins] if pins.slide.is_some() && pins.to.as_deref() == Some("mast")));
}

#[test]
fn two_clicks_sew_two_edges_and_the_seam_can_be_picked() {
    let mut rig = Rig::new(PANELS);
    rig.click("Seam");
    [vec3(-0.35, 1.6, 0.0), vec3(0.35, 1.3, 0.0)].into_iter().for_each(|point| click(&mut rig, point));
    let seam = rig.entity("seam").seam.clone().unwrap();
    assert_eq!(seam.between, ["left", "right"]);
    assert_eq!(seam.near, [vec3(0.5, -0.5, 0.0), vec3(-0.5, -0.5, 0.0)]);
    (0..2).for_each(|_| rig.key(Modifiers::NONE, Key::Escape));
    click(&mut rig, vec3(0.0, 1.5, 0.0));
    assert_eq!(rig.selected(), ["seam"]);
    assert_eq!(rig.state().frame.world.entities["seam"].reading("broken"), Some(Reading::Flag(false)));
    rig.send(Command::Undo);
    assert!(!rig.state().document.modified);
}

#[test]
fn outlines_come_from_the_menu_and_a_polygon_stays_valid_as_it_is_edited() {
    let mut rig = Rig::new("Scene()");
    rig.menu(&["Add", "Cloth", "Sail"]);
    assert_eq!(rig.entity("sail").cloth.as_ref().unwrap().outline, Outline::Triangle);
    choose(&mut rig, "Outline", "Polygon");
    rig.click("Add point");
    enter(&mut rig, "Width", "0.5");
    let Outline::Polygon { points } = rig.entity("sail").cloth.clone().unwrap().outline else { panic!() };
    assert_eq!(points.iter().map(|point| point.x).collect::<Vec<_>>(), [0.0, 0.25, 0.0, -0.25, -0.125]);
}

#[test]
fn net_comes_from_one_dialog_in_one_undo_step() {
    let mut rig = Rig::new("Scene()");
    for (held, top, side) in
        [("All edges", "net", "net"), ("All corners", "net top", "net left"), ("Top edge", "net", "net left")]
    {
        rig.menu(&["Add", "Net…"]);
        rig.click("Held by");
        rig.click(held);
        rig.click("Add net");
        assert_eq!(rig.state().document.scene.entities.len(), 1 + 11 + 7 + 4);
        let weft = rope(&rig, "net weft 4");
        assert_eq!((weft.knots.len(), weft.length, weft.segments), (11, Some(3.06), Some(24)));
        assert_eq!([rope(&rig, "net warp 1").from.unwrap().entity, weft.from.unwrap().entity], [top, side]);
        assert!(rig.state().problems.is_empty(), "{}", rig.state().problems[0]);
        rig.send(Command::Undo);
        assert!(!rig.state().document.modified);
    }
}

#[test]
fn bridge_refits_to_its_posts_while_paused() {
    let mut rig = Rig::new(
        r#"Scene(entities: [
            (name: "west", position: (-1.5, 1, 0), collider: (shape: Box(size: (0.2, 2, 1.4)))),
            (name: "east", position: (1.5, 1, 0), collider: (shape: Box(size: (0.2, 2, 1.4)))),
            (name: "near", rope: (from: (entity: "west", offset: (0.1, 0.8, 0.5)), to: (entity: "east", offset: (-0.1, 0.8, 0.5)), length: 2.828)),
            (name: "far", rope: (from: (entity: "west", offset: (0.1, 0.8, -0.5)), to: (entity: "east", offset: (-0.1, 0.8, -0.5)), length: 2.828)),
        ])"#,
    );
    rig.menu(&["Rope", "Lay planks"]);
    [0.5, -0.5].into_iter().for_each(|z| click(&mut rig, vec3(0.0, 1.63, z)));
    rig.key(Modifiers::NONE, Key::W);
    rig.click("Snap");
    rig.select(&["east"]);
    let (before, planks) = (rig.state().document.scene.clone(), ["plank", "plank 3", "plank 6"]);
    let places = planks.map(|name| rig.entity(name).position.x + 1.4);
    rig.pull(rig.handle(vec3(1.5, 1.0, 0.0), Vec3::X, 80.0), Vec3::X);
    assert_eq!(rig.entity("east").position.x, 2.5);
    assert!((rope(&rig, "near").length.unwrap() - 1.01 * 3.8).abs() < 1e-3);
    for (name, place) in planks.into_iter().zip(places) {
        assert!((rig.entity(name).position.x + 1.4 - place * 3.8 / 2.8).abs() < 0.01, "{name}");
    }
    let authored = rig.entity("plank 3").position;
    step(&mut rig, 30);
    assert!(rig.state().frame.world.entities["plank 3"].world_from_local.translation.distance(authored) < 0.08);
    rig.send(Command::Undo);
    assert_eq!(rig.state().document.scene, before);

    // Sideways and back, in two edits, leaves it as it was.
    ["1.5", "0"].into_iter().for_each(|z| enter(&mut rig, "Position (m)", z));
    for (old, new) in before.entities.iter().zip(&rig.state().document.scene.entities) {
        let length = |entity: &Entity| entity.rope.as_ref().and_then(|rope| rope.length).unwrap_or(0.0);
        assert!(old.position.distance(new.position) < 0.01 && (length(old) - length(new)).abs() < 0.01, "{new:?}");
    }
}

#[test]
fn inspector_edits_a_joints_limits_and_a_ropes_eyelets_and_winch() {
    let mut rig = Rig::new(
        r#"Scene(entities: [(name: "post"), (name: "arm", position: (1, 0, 0), body: Dynamic),
            (name: "lift", joint: (from: (entity: "post"), to: (entity: "arm"), kind: Slider(axis: (0, 1, 0)), limits: (-1, 2))),
            (name: "line", rope: (length: 3, through: [(entity: "post")], winch: (0.5, 100))),
        ])"#,
    );
    rig.select(&["lift"]);
    enter(&mut rig, "Most", "3");
    rig.select(&["line"]);
    enter(&mut rig, "Speed", "-1");
    rig.click("Add eyelet");
    choose(&mut rig, "Entity", "arm");
    rig.key(Modifiers::COMMAND, Key::S);
    let saved = crate::harness::parse(&std::fs::read_to_string(rig.path()).unwrap());
    assert_eq!(saved.entities[2].joint.as_ref().unwrap().limits, Some(Limits { least: -1.0, most: 3.0 }));
    let line = saved.entities[3].rope.as_ref().unwrap();
    assert_eq!((&*line.through[1].entity, line.winch), ("arm", Some(Winch { speed: -1.0, max_force: Some(100.0) })));
    rig.select(&["lift"]);
    choose(&mut rig, "Kind", "Ball");
    assert_eq!(rig.entity("lift").joint.as_ref().unwrap().limits, None);
}

#[test]
fn warning_comes_and_goes_with_the_edit_that_causes_it() {
    let mut rig = Rig::new(r#"Scene(entities: [(name: "ball")])"#);
    rig.select(&["ball"]);
    choose(&mut rig, "Body", "Dynamic");
    assert!(rig.shows("falls through everything"));
    rig.send(Command::Undo);
    assert!(rig.state().problems.is_empty());
}

#[test]
fn rope_strung_past_a_pillar_is_long_enough_to_get_round_it() {
    let mut rig = Rig::new(
        r#"(entities: [(name: "left", position: (-2, 2, 0)), (name: "right", position: (2, 2, 0)),
            (name: "pillar", position: (0, 2, 0), collider: (shape: Box(size: (1, 4, 1.6))))])"#,
    );
    rig.click("Rope");
    [-2.0, 2.0].into_iter().for_each(|x| click(&mut rig, vec3(x, 2.0, 0.0)));
    // Two sides of 1.5 by 0.8 m, and the pillar's face.
    let length = rope(&rig, "rope").length.unwrap();
    assert!((length - 1.02 * 4.4).abs() < 0.02, "{length} m");
    step(&mut rig, 10);
    assert!(rig.state().output.events.is_empty() && !rig.shows("to get round"));
}
