//! Snapping to surfaces and vertices, and the Arrange menu.

use super::Rig;
use egui::{Event, Key, Modifiers};
use glam::{Vec3, vec3};
use halyard_editor::window::engine::Command;

const YARD: &str = r#"(entities: [
    (name: "floor", collider: (shape: Plane)),
    // The table's top is at 1 m.
    (name: "table", position: (-1.5, 0.5, 0), collider: (shape: Box(size: (2, 1, 2)))),
    (name: "crate", position: (1.5, 1.5, 0), collider: (shape: Box(size: (1, 0.6, 1)))),
    (name: "ball", position: (0.5, 2.5, -1), collider: (shape: Sphere(radius: 0.2))),
])"#;
const CRATE: Vec3 = vec3(1.5, 1.5, 0.0);

#[track_caller]
fn assert_at(rig: &Rig, name: &str, position: Vec3) {
    let found = rig.entity(name).position;
    assert!(found.abs_diff_eq(position, 1e-3), "{name} is at {found}, not {position}");
}

#[track_caller]
fn assert_one_undo_step(rig: &mut Rig) {
    assert!(rig.state().document.modified);
    rig.send(Command::Undo);
    assert!(!rig.state().document.modified && rig.state().document.undo.is_none());
}

#[test]
fn a_drag_rests_on_the_surface_under_the_pointer() {
    let mut rig = Rig::new(YARD);
    rig.select(&["crate"]);
    rig.menu(&["0.25 m", "Surfaces", "Surface"]);
    rig.drag(rig.point(CRATE), rig.point(vec3(-1.5, 1.0, 0.5)));
    assert_at(&rig, "crate", vec3(-1.5, 1.3, 0.5));
    assert_one_undo_step(&mut rig);

    // Along an arrow it stops at the plane of the table's side.
    rig.drag(rig.point(rig.handle(CRATE, Vec3::X, 70.0)), rig.point(vec3(-0.5, 0.5, 0.5)));
    assert_at(&rig, "crate", CRATE.with_x(0.0));
}

#[test]
fn with_v_held_a_corner_is_dragged_to_another() {
    let mut rig = Rig::new(YARD);
    rig.select(&["crate"]);
    let modifiers = Modifiers::NONE;
    rig.ui.event(Event::Key { key: Key::V, physical_key: None, pressed: true, repeat: false, modifiers });
    let near = egui::vec2(-4.0, 3.0);
    rig.drag(rig.point(vec3(1.0, 1.2, 0.5)) + near, rig.point(vec3(-2.5, 1.0, 1.0)) + near);
    assert_eq!(rig.entity("crate").position, vec3(-2.0, 1.3, 0.5));
    assert_one_undo_step(&mut rig);

    // By the gizmo's dot, it is the corner that was nearest.
    let corner = rig.point(vec3(-0.5, 1.0, 1.0)) + near;
    rig.press(rig.point(CRATE));
    rig.hover(corner);
    // V is let go in the same pass as the button.
    let v_up = Event::Key { key: Key::V, physical_key: None, pressed: false, repeat: false, modifiers };
    let button_up =
        Event::PointerButton { pos: corner, button: egui::PointerButton::Primary, pressed: false, modifiers };
    rig.ui.input_mut().events.extend([v_up, button_up]);
    rig.settle();
    assert_eq!(rig.entity("crate").position, vec3(0.0, 1.3, 0.5));
}

#[test]
fn dropped_things_stack_bridge_rails_and_rise_out_of_the_floor() {
    let scene = r#"(entities: [
        (name: "floor", collider: (shape: Plane)),
        (name: "room", position: (20, 0, 0), mesh: (path: "room.obj")),
        (name: "rail", position: (0, 1, 0), rotation: (90, 0, 0), collider: (shape: Cylinder(radius: 0.1, height: 4))),
        (name: "plank", position: (0.3, 3, 0), collider: (shape: Box(size: (3, 0.2, 0.2)))),
        (name: "upper", position: (5, 4, 0), collider: (shape: Sphere(radius: 0.25))),
        (name: "lower", position: (5, 2, 0), collider: (shape: Box(size: (1, 1, 1)))),
        (name: "sunk", position: (8, -0.3, 0), rotation: (0, 0, 45), collider: (shape: Box(size: (1, 1, 1)))),
        (name: "stool", position: (20, 2, 0)),
        (name: "leg", parent: "stool", position: (0, -0.5, 0), collider: (shape: Box(size: (0.2, 0.4, 0.2)))),
    ])"#;
    let room = "v -4 0.5 2\nv 4 0.5 2\nv 0 0.5 -4\nv -4 3 2\nv 4 3 2\nv 0 3 -4\nf 1 2 3\nf 4 5 6\n";
    let mut rig = Rig::with_files(&[("scene.ron", scene), ("room.obj", room)]);
    rig.select(&["plank", "upper", "lower", "sunk", "stool"]);
    rig.menu(&["Arrange", "Drop to the Floor"]);
    for (name, height) in [("plank", 1.2), ("lower", 0.5), ("upper", 1.25), ("sunk", 0.5_f32.sqrt()), ("stool", 1.2)] {
        assert_at(&rig, name, rig.entity(name).position.with_y(height));
    }
    // A second drop finds them at rest.
    rig.key(Modifiers::SHIFT, Key::D);
    assert_one_undo_step(&mut rig);
}

#[test]
fn the_selection_is_aligned_and_distributed_by_its_bounds() {
    let mut rig = Rig::new(YARD);
    rig.select(&["ball", "crate", "table"]);
    rig.menu(&["Arrange", "Align Y Max"]);
    assert_eq!(["ball", "crate", "table"].map(|name| rig.entity(name).position.y), [0.8, 0.7, 0.5]);
    assert_one_undo_step(&mut rig);
    // The table ends at -0.5, and the crate starts at 1.
    rig.menu(&["Arrange", "Distribute X Gaps"]);
    assert_at(&rig, "ball", vec3(0.25, 2.5, -1.0));
    assert_one_undo_step(&mut rig);
    rig.menu(&["Edit", "Arrange", "Distribute X Centres"]);
    assert_at(&rig, "ball", vec3(0.0, 2.5, -1.0));
}

#[test]
fn a_repeat_runs_to_a_dragged_end_point_or_by_a_typed_step() {
    let mut rig = Rig::new(YARD);
    let enter = |rig: &mut Rig, label: &str, text: &str| {
        rig.click(label);
        rig.type_text(text);
        rig.key(Modifiers::NONE, Key::Enter);
    };
    rig.select(&["ball"]);
    rig.menu(&["Snap", "Arrange", "Repeat Along a Line…"]);
    enter(&mut rig, "End X", "-1");
    rig.pull(rig.handle(vec3(-1.0, 2.5, -1.0), Vec3::X, 70.0), Vec3::X * -0.5);
    enter(&mut rig, "Count", "2+3");
    assert!(!rig.state().document.modified);
    rig.click("Apply");
    for (name, x) in [("ball", 0.5), ("ball 2", 0.0), ("ball 3", -0.5), ("ball 4", -1.0), ("ball 5", -1.5)] {
        assert_at(&rig, name, vec3(x, 2.5, -1.0));
    }
    assert_one_undo_step(&mut rig);

    rig.select(&["ball"]);
    rig.key(Modifiers::COMMAND | Modifiers::SHIFT, Key::D);
    rig.key(Modifiers::NONE, Key::Escape);
    assert!(!rig.shows("Apply") && rig.selected() == ["ball"]);
    rig.key(Modifiers::COMMAND | Modifiers::SHIFT, Key::D);
    let step = rig.place_of("End") + egui::vec2(40.0, 0.0);
    rig.click_at(step);
    enter(&mut rig, "Step X", "1/4");
    enter(&mut rig, "Count", "3");
    rig.key(Modifiers::NONE, Key::Enter);
    assert_at(&rig, "ball 3", vec3(1.0, 2.5, -1.0));
    assert_eq!(rig.selected(), ["ball", "ball 2", "ball 3"]);
}

#[test]
fn the_toolbar_keeps_to_one_row_on_a_small_screen() {
    let mut rig = Rig::new(YARD);
    for size in [egui::vec2(1280.0, 720.0), egui::vec2(1366.0, 768.0)] {
        rig.ui.set_size(size);
        rig.settle();
        assert!((rig.place_of("Overlays").y - rig.place_of("Rotate").y).abs() < 2.0, "{size}");
    }
}

#[test]
fn a_drag_can_tilt_with_a_slope_or_face_out_of_a_wall() {
    let mut rig = Rig::new(&YARD.replace("(-1.5, 0.5, 0),", "(-1.5, 0.5, 0), rotation: (0, 0, -20),"));
    rig.select(&["crate"]);
    let on_table = |rig: &Rig, point| rig.point(rig.entity("table").parent_from_local().transform_point(point));
    rig.menu(&["0.25 m", "Surfaces", "Tilts with the slope", "Surface"]);
    rig.drag(rig.point(CRATE), on_table(&rig, Vec3::Y * 0.5));
    let above = rig.entity("table").parent_from_local().inverse_transform_point(rig.entity("crate").position).y;
    assert!((above - 0.8).abs() < 1e-3 && rig.entity("crate").rotation == Vec3::Z * -20.0, "{above}");
    assert_one_undo_step(&mut rig);
    rig.menu(&["Surface", "Faces out of walls", "Surface"]);
    rig.drag(rig.point(CRATE), on_table(&rig, vec3(1.0, 0.3, 0.0)));
    assert_eq!(rig.entity("crate").rotation, Vec3::Y * 90.0);
}
