//! Cameras, lamps and terrain in the editor, and motion between ticks.

use super::Rig;
use egui::{Key, Modifiers, vec2};
use glam::{Vec3, vec3};
use halyard_editor::window::engine::{Command, TimelineCommand};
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
