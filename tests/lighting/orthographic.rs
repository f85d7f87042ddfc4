//! Lighting, picking and framing in an orthographic view.

use super::lamps::lamp;
use super::{NO_SKY, NO_SUN, SLAB, SUNLIGHT, draft, frame, looking, take};
use crate::harness::{assert_near, renderer};
use glam::{Vec2, Vec3, vec2, vec3};
use halyard_runtime::render::DrawOptions;

fn orthographic(eye: Vec3, target: Vec3) -> DrawOptions {
    let mut shot = looking(eye, target);
    shot.camera.is_orthographic = true;
    shot
}

#[test]
fn lamps_and_shadows_are_right_far_from_the_target_and_behind_the_eye() {
    let block = r#"(name: "block", position: (0, 1, 0), collider: (shape: Box((0.6, 0.02, 0.6)))),"#;
    let sun = format!(r##"{NO_SKY} sun: (azimuth: 90, elevation: 30, color: "#ffffff", intensity: 0.5),"##);
    let sunlit = frame(&sun, &format!("{SLAB}{block}"));
    let lamp = lamp("lamp", vec3(2.0, 1.0, 2.0), "intensity: 0.4, range: 3");
    let lamplit = frame(&format!("{NO_SUN} {NO_SKY}"), &format!("{SLAB}{lamp}"));
    for height in [0.0, 40.0, -40.0] {
        let shot = orthographic(Vec3::Y * (height + 8.0), Vec3::Y * height);
        for shot in [draft(&shot), shot] {
            let picture = take(&sunlit, &shot);
            assert_near(picture.at(Vec3::X * 1.73), 0.5 * SUNLIGHT * 0.5, 0.04);
            assert!(picture.at(Vec3::X * -1.73) < 0.02, "from {height}: {}", picture.at(Vec3::X * -1.73));
            assert_near(take(&lamplit, &shot).at(vec3(2.0, 0.0, 2.0)), 0.4 * SUNLIGHT, 0.06);
        }
    }
}

#[test]
fn things_are_drawn_picked_and_framed_at_one_size_whatever_their_depth() {
    let cube = |name: &str, x: i32, z: i32| {
        format!(r#"(name: "{name}", position: ({x}, 0, {z}), material: "white", collider: (shape: Box((1, 1, 1)))),"#)
    };
    let sun = format!("{NO_SKY} sun: (azimuth: 0, elevation: 10), bloom: 0,");
    let frame = frame(&sun, &[cube("near", -1, 30), cube("far", 1, -60)].concat());
    let mut shot = orthographic(Vec3::Z * 8.0, Vec3::ZERO);
    let picture = take(&frame, &shot);
    for (name, middle) in [("near", vec3(-1.0, 0.0, 30.5)), ("far", vec3(1.0, 0.0, -59.5))] {
        assert!(picture.at(middle + Vec3::Y * 0.4) > 0.5 && picture.at(middle + Vec3::Y * 0.6) == 0.0, "{name}");
        let screen = shot.camera.project(shot.camera.to_eye(middle), 1.0).unwrap();
        let hit = renderer().pick(&frame, &shot, ((48.0 + 48.0 * screen.x) as u32, 48)).wait().unwrap().unwrap();
        assert!(&*hit.entity == name && hit.point.distance(middle) < 0.06, "{hit:?}");
    }

    let camera = &mut shot.camera;
    camera.frame(&frame.world, frame.world.entities.values(), 1.0);
    let corner = vec3(1.5, 0.5, -60.5);
    let framed = camera.project(camera.to_eye(corner), 1.0).unwrap();
    assert!((0.8..0.9).contains(&framed.x), "{framed}");
    camera.zoom(3.0, framed, 1.0);
    assert!(camera.project(camera.to_eye(corner), 1.0).unwrap().abs_diff_eq(framed, 1e-3));
    assert_eq!(camera.ray(vec2(1.0, 1.0), 1.0), camera.ray(Vec2::ZERO, 1.0));
}

#[test]
fn a_side_view_has_a_grid_on_whole_metres() {
    let empty = frame("", "");
    let target = vec3(100.3, 2.2, 0.0);
    let shot = DrawOptions { grid: true, size: (256, 256), ..orthographic(target + Vec3::Z * 8.0, target) };
    let picture = take(&empty, &shot);
    let [open, line, ground] = [(100.5, 2.5), (101.0, 2.5), (100.5, 0.0)].map(|(x, y)| picture.at(vec3(x, y, 0.0)));
    assert!(ground < line && line < 0.95 * open, "{open} {line} {ground}");
}
