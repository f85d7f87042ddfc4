//! Cameras, lamps and terrain in the editor, and motion between ticks.

use super::Rig;
use egui::{Key, Modifiers, vec2};
use glam::{Vec3, vec3};
use halyard_editor::window::engine::{Command, TimelineCommand};
use halyard_runtime::physics::Reading;
use halyard_runtime::simulation::view::Camera;

impl Rig {
    fn view(&self) -> Camera {
        self.ui.state().viewport.projection.unwrap().camera
    }
}

#[test]
fn the_view_follows_a_camera_until_it_is_moved_and_a_camera_can_be_put_there() {
    let scene = r#"(scripts: ["dolly.rhai"], entities: [
        (name: "wide", position: (0, 1, 9), camera: (field_of_view: 70)),
        (name: "close", position: (1, 1, 2), rotation: (0, 0, 20), camera: ()),
    ])"#;
    let script = r#"fn tick(world) { world["wide"].position = vec3(0, 1, 5); }"#;
    let mut rig = Rig::with_files(&[("scene.ron", scene), ("dolly.rhai", script)]);
    assert!(rig.view().eye().abs_diff_eq(vec3(0.0, 1.0, 9.0), 1e-4) && rig.view().field_of_view == 70.0);
    rig.send(Command::Step);
    assert!(rig.view().eye().abs_diff_eq(vec3(0.0, 1.0, 5.0), 1e-4));
    assert!(rig.state().presentation.interpolation.is_none(), "a paused editor has nothing to draw between ticks");

    rig.menu(&["View", "Look Through", "close"]);
    assert!(rig.view().eye().abs_diff_eq(vec3(1.0, 1.0, 2.0), 1e-4) && rig.view().roll > 0.3);
    rig.key(Modifiers::NONE, Key::Num3);
    let moved = rig.view();
    assert!(rig.editor().viewport.looks_through().is_none() && moved.roll == 0.0);

    rig.select(&["close"]);
    rig.menu(&["View", "Move Camera to View"]);
    assert!(rig.entity("close").position.abs_diff_eq(moved.eye(), 1e-3));
    assert!(rig.view().rotation().abs_diff_eq(moved.rotation(), 1e-3));
    assert_eq!(rig.editor().viewport.looks_through().map(|name| &**name), Some("close"));
}

#[test]
fn axis_views_are_orthographic_until_orbited_and_five_holds_either_way() {
    let mut rig = Rig::new(r#"(entities: [(name: "crate", collider: (shape: Box((1, 1, 1))))])"#);
    let orbit = |rig: &mut Rig| {
        let widget = rig.ui.state().viewport.projection.unwrap().rect.right_top() + vec2(-85.0, 20.0);
        rig.drag(widget, widget + vec2(-40.0, -15.0));
    };
    assert!(rig.shows("Perspective"));
    rig.key(Modifiers::NONE, Key::Num7);
    assert!(rig.view().is_orthographic && rig.shows("Top, orthographic"));
    rig.click("Top, orthographic");
    assert!(!rig.view().is_orthographic && rig.shows("Top, perspective"));
    rig.click("Right view");
    assert!(rig.shows("Right, orthographic"));
    orbit(&mut rig);
    assert!(!rig.view().is_orthographic && rig.view().aligned_side().is_none());

    rig.key(Modifiers::NONE, Key::Num5);
    let before = rig.view();
    orbit(&mut rig);
    assert!(rig.view().yaw != before.yaw && rig.view().is_orthographic && rig.shows("Orthographic"));
}

#[test]
fn an_orthographic_view_selects_drags_and_cuts_what_is_behind_its_eye() {
    let mut rig = Rig::new(
        r#"(entities: [
            (name: "far", position: (-1, 0, -30), collider: (shape: Box((1, 1, 1)))),
            (name: "near", position: (1, 0, 30), collider: (shape: Box((1, 1, 1)))),
            (name: "sheet", position: (0, 3, 25), cloth: (columns: 5, rows: 5, width: 1, height: 1)),
        ])"#,
    );
    rig.key(Modifiers::NONE, Key::Num1);
    rig.key(Modifiers::NONE, Key::F);
    assert!(rig.view().eye().z < 20.0, "{:?}", rig.view());
    for (name, place) in [("far", vec3(-1.0, 0.0, -30.0)), ("near", vec3(1.0, 0.0, 30.0))] {
        rig.click_at(rig.point(place + vec3(-0.3, -0.3, 0.0)));
        assert_eq!(rig.selected(), [name]);
        rig.pull(rig.handle(place, Vec3::X, 70.0), Vec3::X * 0.2);
        let place = place + Vec3::X * 0.2;
        rig.pull(rig.handle(place, vec3(1.0, 1.0, 0.0), 36.0), vec3(0.1, 0.3, 0.0));
        let moved = rig.entity(name).position;
        assert!(moved.abs_diff_eq(place + vec3(0.1, 0.3, 0.0), 0.015), "{name} is at {moved}");
    }
    rig.drag(rig.point(vec3(-1.6, 1.2, 0.0)), rig.point(vec3(1.0, 0.0, 0.0)));
    assert_eq!(rig.selected(), ["far", "near"]);

    rig.key(Modifiers::NONE, Key::K);
    rig.drag(rig.point(vec3(-0.7, 2.45, 0.0)), rig.point(vec3(0.7, 2.45, 0.0)));
    rig.send(Command::Step);
    assert_eq!(rig.state().frame.world.entities["sheet"].reading("pieces"), Some(Reading::Count(2)));
}

#[test]
fn lamps_cameras_and_terrain_are_added_and_a_lamp_is_clicked_by_its_marker() {
    let mut rig = Rig::new(r#"(entities: [(name: "hook", position: (3, 4, 0)), (name: "peg", position: (-3, 0, 0))])"#);
    assert!(rig.shows("SUN") && rig.shows("SKY"));
    ["Point light", "Spot light"].into_iter().for_each(|item| rig.menu(&["Add", item]));
    assert!(rig.entity("spot").light.unwrap().spot_angle.is_some());
    rig.key(Modifiers::NONE, Key::Escape);
    rig.click_at(rig.point(rig.entity("lamp").position) + vec2(3.0, 0.0));
    assert_eq!(rig.selected(), ["lamp"]);

    let before = rig.point(Vec3::Y);
    rig.menu(&["Add", "Camera"]);
    assert!(rig.editor().viewport.looks_through().is_some() && rig.point(Vec3::Y).distance(before) < 2.0);
    rig.menu(&["Add", "Terrain"]);
    assert!(rig.entity("terrain").terrain.is_some());
}

#[test]
fn slow_motion_shows_the_places_between_ticks() {
    let scene = r#"(scripts: ["dolly.rhai"], entities: [(name: "eye", camera: ())])"#;
    let script = r#"fn tick(world) { world["eye"].position = vec3(world.tick + 1, 0, 0); }"#;
    let mut rig = Rig::with_files(&[("scene.ron", scene), ("dolly.rhai", script)]);
    rig.send(Command::Timeline(TimelineCommand::SetSlowdown(16)));
    rig.send(Command::TogglePlaying);
    rig.until("the view is between two ticks", |rig| (0.1..0.9).contains(&rig.view().eye().x.fract()));
    rig.send(Command::TogglePlaying);
    assert!((rig.view().eye().x - rig.state().frame.world.tick as f32).abs() < 1e-3);
}
