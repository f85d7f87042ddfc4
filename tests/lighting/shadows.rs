//! The sun and its shadows.

use super::{NO_SKY, SLAB, SUNLIGHT, draft, frame, looking, scene, take};
use crate::harness::{Run, assert_near};
use glam::{Vec2, Vec3, vec3};
use halyard_runtime::render::DrawOptions;

fn sun(azimuth: f32, elevation: f32) -> String {
    format!(r##"{NO_SKY} sun: (azimuth: {azimuth}, elevation: {elevation}, color: "#ffffff", intensity: 0.5),"##)
}

fn cosine(degrees: f32) -> f32 {
    Vec2::from_angle(degrees.to_radians()).x
}

fn block(name: &str, Vec3 { x, y, z }: Vec3, side: f32) -> String {
    format!(r#"(name: "{name}", position: ({x}, {y}, {z}), collider: (shape: Box(({side}, 0.02, {side})))),"#)
}

#[test]
fn the_sun_lights_by_its_height_casts_away_from_its_azimuth_and_sets() {
    let (entities, shot) = ([SLAB, &block("block", Vec3::Y, 0.6)].concat(), looking(vec3(0.0, 8.0, 0.1), Vec3::ZERO));
    for (azimuth, shaded) in [(90.0, Vec3::NEG_X), (0.0, Vec3::NEG_Z)] {
        let picture = take(&frame(&sun(azimuth, 30.0), &entities), &shot);
        assert_near(picture.at(-shaded * 1.73), 0.5 * SUNLIGHT * 0.5, 0.04);
        assert_eq!(picture.at(shaded * 1.73), 0.0);
    }
    let ball = r#"(name: "ball", collider: (shape: Sphere(1)))"#;
    assert!(take(&frame(&sun(0.0, -10.0), ball), &shot).greens().all(|light| light == 0.0));
}

#[test]
fn a_moving_cloth_carries_its_shadow_and_passes_through_anothers() {
    let sheet = r#"(name: "sheet", position: (0, 3, 0), material: "white",
        cloth: (columns: 4, rows: 4, width: 1, height: 1, pinning: None, damping: 1)),"#;
    // The sun is at 45 degrees, so a shadow falls as far back as it falls down.
    let mut run =
        Run::new(&scene(&sun(0.0, 45.0), &format!("{SLAB}{sheet}{}", block("roof", vec3(0.0, 3.3, 2.0), 0.5))));
    let shot = looking(vec3(3.5, 4.0, 6.0), vec3(0.0, 1.0, -1.0));
    let [(high, before), (low, after)] = [1, 29].map(|ticks| {
        let middle = run.ticks(ticks).vector("sheet", "center");
        (middle, take(&run.simulation.frame(), &shot))
    });
    assert!((low.y - 1.3).abs() < 0.1, "it has fallen to where the roof's shadow is: {low}");
    let shadow = |middle: Vec3| vec3(0.35, 0.0, -middle.y);
    assert!(before.at(shadow(high)) < 0.02 && after.at(shadow(high)) > 0.4);
    assert!(before.at(shadow(low) + Vec3::X * 0.05) > 0.35 && after.at(shadow(low)) < 0.02);
    assert!(before.at(high) > 0.25 && after.at(low) < 0.02, "{} {}", before.at(high), after.at(low));
}

#[test]
fn thin_cloth_never_shades_itself_from_any_side_or_distance() {
    let sheet = r#"(name: "sheet", position: (0, 3, 0), material: "white", cloth: (columns: 5, rows: 5, width: 2, height: 2)),"#;
    let text = |azimuth| scene(&sun(azimuth, 20.0), &format!("{SLAB}{sheet}"));
    let (mut run, middle) = (Run::new(&text(0.0)), Vec3::Y * 2.0);
    for azimuth in [0.0, 50.0, 82.0] {
        let frame = run.save(&text(azimuth)).simulation.frame();
        let arriving = 0.5 * SUNLIGHT * cosine(azimuth) * cosine(20.0);
        for distance in [2.5, 20.0] {
            let [front, back] = [1.0, -1.0].map(|side| looking(middle + Vec3::Z * distance * side, middle));
            for [front, back] in [[draft(&front), draft(&back)], [front, back]] {
                let (front, back) = (take(&frame, &front), take(&frame, &back));
                for point in (-8..=8).map(|step| middle + vec3(0.08, 0.05, 0.0) * step as f32) {
                    // What the two sides give back together is all that arrives, but for the sheen's share.
                    let share = (front.at(point) + back.at(point)) / arriving;
                    assert!(
                        (0.93..1.2).contains(&share),
                        "{share} at {azimuth}°, {distance} m, {:?}",
                        front.shot.quality
                    );
                }
            }
        }
    }
}

#[test]
fn shadows_are_crisp_nearby_present_far_down_a_street_and_soft_at_their_edges() {
    let (near, far) = (vec3(0.0, 0.0, -2.0), vec3(0.0, 0.0, -40.0));
    let entities = [SLAB, &block("coin", near.with_y(0.2), 0.12), &block("roof", far.with_y(4.0), 9.0)].concat();
    let shot = DrawOptions { size: (256, 256), ..looking(vec3(0.0, 0.9, 0.0), vec3(0.0, 0.0, -4.0)) };
    let picture = take(&frame(&sun(0.0, 90.0), &entities), &shot);
    assert!(picture.at(near) < 0.02 && picture.at(near + Vec3::X * 0.1) > 0.55);
    assert!(picture.at(far) < 0.3 && picture.at(far + Vec3::X * 7.0) > 0.55);
    let across = (0..20).map(|step| picture.at(near + Vec3::X * 0.005 * step as f32));
    assert!(across.filter(|light| (0.05..0.55).contains(light)).count() >= 2);
}

#[test]
fn a_still_shadow_does_not_crawl_when_something_else_moves() {
    let shot = looking(vec3(0.0, 3.0, 0.1), Vec3::ZERO);
    let [before, after] = [5.0, 5.013].map(|x| {
        let floor = r#"(name: "floor", collider: (shape: Plane)),"#;
        let entities = [floor, &block("still", Vec3::Y * 0.5, 0.5), &block("other", vec3(x, 1.0, 0.0), 1.0)].concat();
        take(&frame(&sun(30.0, 50.0), &entities), &shot)
    });
    assert!(before.greens().any(|light| light == 0.0));
    assert!(before.greens().zip(after.greens()).all(|(before, after)| (before - after).abs() < 0.004));
}
