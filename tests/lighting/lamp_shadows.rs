//! The shadows of lamps that are marked for them.

use super::lamps::{in_the_dark, lamp};
use super::{NO_SKY, NO_SUN, SLAB, draft, frame, looking, take};
use glam::{Vec3, vec3};
use halyard_runtime::render::DrawOptions;

fn from_above(height: f32) -> DrawOptions {
    DrawOptions { size: (128, 128), ..looking(vec3(0.0, height, 0.1), Vec3::ZERO) }
}

fn ball(name: &str, Vec3 { x, y, z }: Vec3) -> String {
    format!(r#"(name: "{name}", position: ({x}, {y}, {z}), collider: (shape: Sphere(0.15))),"#)
}

#[test]
fn only_a_marked_lamp_casts_shadows_and_open_floor_is_lit_the_same() {
    // Halfway down, so each shadow is twice as far out. They fall on five faces of the cube, and on an edge.
    let spots = [vec3(0.7, 0.0, 0.7), Vec3::X * 2.0, Vec3::X * -2.0, Vec3::Z * 2.0, Vec3::Z * -2.0, Vec3::X * -1.5];
    let balls = spots.iter().enumerate().map(|(index, spot)| ball(&format!("{index}"), spot.midpoint(Vec3::Y * 1.5)));
    let balls: String = balls.collect();
    for (cone, count) in [("", 6), ("spot_angle: 160, softness: 0,", 6), ("spot_angle: 100, softness: 0,", 1)] {
        let frames = [false, true].map(|shadows| {
            let lamp = lamp("lamp", Vec3::Y * 1.5, &format!("{cone} intensity: 1, shadows: {shadows}"));
            frame(&format!("{NO_SUN} {NO_SKY} bloom: 0,"), &format!("{SLAB}{balls}{lamp}"))
        });
        for shot in [from_above(9.0), draft(&from_above(9.0))] {
            let [plain, marked] = frames.each_ref().map(|frame| take(frame, &shot));
            for &spot in &spots[..count] {
                assert!(plain.at(spot) > 0.05 && marked.at(spot) == 0.0, "{cone} {spot}: {}", marked.at(spot));
            }
            for step in 0..40 {
                let open = vec3(0.06, 0.0, -0.06) * step as f32;
                assert_eq!(plain.at(open), marked.at(open), "{cone} {open}");
            }
        }
    }
}

#[test]
fn cloth_and_ropes_cast_a_lamps_shadow_but_not_a_cut_out_or_its_own_shape() {
    let things = r#"(name: "lamp", position: (0, 2, 0), collider: (shape: Sphere(0.1)), light: (intensity: 2, shadows: true)),
        (name: "sheet", position: (1, 1, 0.2), rotation: (90, 0, 0), cloth: (columns: 3, rows: 3, width: 0.4, height: 0.4)),
        (name: "hook", position: (-1, 1, 1)),
        (name: "rope", position: (-1, 1, -1), rope: (to: (entity: "hook"), length: 2, area: 5e-3)),
        (name: "hole", position: (0, 1, 1), collider: (shape: Box((0.4, 0.02, 0.4))))"#;
    let materials = r#"{"hole": (alpha: CutOut, opacity: 0.1)}"#;
    let floor = r#"(name: "floor", collider: (shape: Plane))"#;
    let text = format!("Scene({NO_SUN} {NO_SKY} bloom: 0, materials: {materials}, entities: [{floor}, {things}])");
    let picture = take(&crate::harness::Run::new(&text).simulation.frame(), &from_above(9.0));
    let open = picture.at(vec3(0.2, 0.0, -2.0));
    assert!(open > 0.01 && picture.at(vec3(0.2, 0.0, 2.0)) > 0.9 * open, "{open}");
    assert!(picture.at(vec3(2.0, 0.0, 0.2)) == 0.0 && picture.at(vec3(-2.0, 0.0, 0.2)) < 0.3 * open);
}

#[test]
fn each_of_a_hundred_lamps_has_its_shadow() {
    let places =
        || (0..100).map(|index| vec3((index % 10) as f32, 0.0, (index / 10) as f32) * 2.0 - vec3(9.0, 0.0, 9.0));
    let pair = |(index, place): (usize, Vec3)| {
        [
            lamp(&format!("lamp {index}"), place + Vec3::Y * 0.5, "intensity: 1, range: 1.1, shadows: true"),
            ball(&format!("ball {index}"), place + vec3(0.2, 0.25, 0.0)),
        ]
        .concat()
    };
    let entities = format!("{SLAB}{}", places().enumerate().map(pair).collect::<String>());
    let mut shot = draft(&DrawOptions { size: (256, 256), ..from_above(30.0) });
    shot.camera.is_orthographic = true;
    let picture = in_the_dark(&entities, &shot);
    for place in places() {
        let [lit, shaded] = [-0.5, 0.5].map(|x| picture.at(place + Vec3::X * x));
        assert!(lit > 0.3 && shaded == 0.0, "{place}: {lit} {shaded}");
    }
}
