//! A scene's cameras, and the pictures and ranges that `halyard render` draws through them.

use crate::commands::Folder;
use crate::harness::Run;
use glam::{Vec2, Vec3, vec2, vec3};
use halyard_runtime::simulation::view::Camera;

/// Where a point appears in a square picture from the first camera.
fn seen(run: &Run, point: Vec3) -> Vec2 {
    let camera = Camera::initial(run.simulation.world(), 1.0);
    camera.project(camera.to_eye(point), 1.0).unwrap()
}

#[test]
fn the_first_camera_of_the_file_sees_by_its_field_roll_and_parent() {
    let run = Run::new(
        r#"(entities: [
            (name: "dolly", position: (10, 0, 0), rotation: (0, 90, 0)),
            (name: "z", parent: "dolly", position: (0, 1, 0), rotation: (0, 0, 90), camera: (field_of_view: 90)),
            (name: "a", camera: ()),
        ])"#,
    );
    // It looks along -X, and lies on its left side, so what is above it shows on the right.
    assert!(seen(&run, vec3(6.0, 1.0, 0.0)).abs_diff_eq(Vec2::ZERO, 1e-5));
    assert!(seen(&run, vec3(6.0, 3.0, 0.0)).abs_diff_eq(vec2(0.5, 0.0), 1e-5));
}

#[test]
fn a_script_moves_aims_and_zooms_a_camera() {
    let script = r#"fn tick(world) {
        world["eye"].position = vec3(0, 0, 100);
        world["eye"].camera.look_at = vec3(100, 0, 0);
        world["eye"].camera.field_of_view = 90;
    }"#;
    let mut run = Run::scripted(r#"(entities: [(name: "eye", camera: (look_at: (0, 5, 0)))])"#, script);
    assert!(seen(&run, Vec3::Y).abs_diff_eq(Vec2::ZERO, 1e-4));
    run.ticks(1);
    assert!(seen(&run, Vec3::X * 100.0).abs_diff_eq(Vec2::ZERO, 1e-4));
    assert!(seen(&run, Vec3::ZERO).abs_diff_eq(Vec2::NEG_X, 1e-4));
}

#[test]
fn a_view_from_before_roll_and_field_of_view_still_reads() {
    let old: Camera = serde_json::from_str(r#"{"target":[0,1,0],"yaw":0,"pitch":0,"distance":3}"#).unwrap();
    assert!(old.is_usable() && old.ray(Vec2::Y, 1.0).abs_diff_eq(vec3(0.0, 0.365, -1.0), 1e-5));
    let top = Camera { is_orthographic: true, ..old };
    assert!(
        !old.is_orthographic && serde_json::from_str::<Camera>(&serde_json::to_string(&top).unwrap()).unwrap() == top
    );
}

fn falling_ball(cameras: &str) -> Folder {
    let folder = Folder::with_script("");
    let ball = r#"(name: "ball", body: Dynamic(velocity: (0, -6, 0)), collider: (shape: Sphere(radius: 0.5)))"#;
    let materials = r##"materials: {"ball": (base_color: "#ff0000")}"##;
    folder.write("scene.ron", format!("({materials}, entities: [{ball}, {cameras}])"));
    folder
}

/// The top row of the ball, if it shows.
fn top_of_ball(folder: &Folder, name: &str) -> Option<u32> {
    let picture = image::open(folder.path(name)).unwrap().into_rgb8();
    picture.enumerate_pixels().find(|(.., pixel)| pixel[0] / 2 > pixel[2]).map(|(_, row, _)| row)
}

#[test]
fn a_range_is_numbered_and_its_view_stays_still() {
    let folder = falling_ball("");
    folder.expect(0, "render scene.ron --tick 2 --ticks 6 --every 2 --size 32x32 --out frames/f_###.png");
    assert_eq!(std::fs::read_dir(folder.path("frames")).unwrap().count(), 3);
    let tops = [1, 2, 3].map(|number| top_of_ball(&folder, &format!("frames/f_00{number}.png")).unwrap());
    assert!(tops[0] + 2 < tops[1] && tops[1] + 2 < tops[2], "{tops:?}");

    assert!(folder.expect_without_gpu(2, "render scene.ron --ticks 3 --out f.png").errors.contains("f_####.png"));
    folder.expect_without_gpu(2, "render scene.ron --ticks 0 --out f#.png");
    folder.expect_without_gpu(2, "render scene.ron --ticks 2 --every 0 --out f#.png");
}

#[test]
fn a_replay_is_drawn_through_its_first_camera_or_one_that_is_named() {
    let folder = falling_ball(
        r#"(name: "near", position: (0, 0, 4), camera: ()), (name: "away", position: (0, 0, -4), camera: ())"#,
    );
    folder.expect(0, "run scene.ron --ticks 4 --record run.halyard");
    folder.expect(0, "render run.halyard --ticks 5 --every 4 --size 32x32 --out #.png");
    // From 4 m the ball spans 14° of the 40°, and then it falls 0.4 m.
    let tops = ["0.png", "1.png"].map(|name| top_of_ball(&folder, name).unwrap());
    assert!((9..=11).contains(&tops[0]) && (14..=16).contains(&tops[1]), "{tops:?}");
    folder.expect(0, "render run.halyard --show recorded --tick 0 --size 32x32 --camera away --out away.png");
    assert_eq!(top_of_ball(&folder, "away.png"), None);

    let refused = folder.expect(2, "render scene.ron --tick 0 --camera awy --out a.png");
    assert!(refused.errors.contains("did you mean \"away\""), "{refused:?}");
    folder.expect_without_gpu(2, "render run.halyard --tick 3 --ticks 3 --out #.png");
}
