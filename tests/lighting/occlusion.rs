//! The sky's light under roofs and in corners.

use super::{NO_SUN, Picture, SLAB, draft, frame, looking, scene, take};
use crate::harness::{Run, assert_near};
use glam::{Vec3, vec3};
use halyard_runtime::render::DrawOptions;

/// What an open white surface gives back under `overcast`.
const OPEN: f32 = 0.5;
/// The manual's figure for what a wholly covered place keeps.
const BOUNCE: f32 = 0.2;
/// The share of a floor's light that a square hides from under its middle, when it is twice as wide as it is high.
const ROOF_FORM_FACTOR: f32 = 0.554;

fn overcast(fields: &str) -> String {
    let sky = r##"zenith: "#ffffff", horizon: "#ffffff", ground: "#ffffff", haze: 0"##;
    format!("{NO_SUN} exposure: -1, sky: ({sky}, {fields}),")
}

fn roof(x: f32) -> String {
    format!(r#"(name: "roof", position: ({x}, 2, 0), collider: (shape: Box((4, 0.02, 4)))),"#)
}

/// From under the roof, which is out of the picture.
fn floor_shot() -> DrawOptions {
    looking(vec3(0.0, 1.5, 0.5), Vec3::ZERO)
}

fn hidden_share(picture: &Picture, point: Vec3) -> f32 {
    (1.0 - picture.at(point) / OPEN) / (1.0 - BOUNCE)
}

#[test]
fn a_roof_out_of_sight_hides_its_form_factor_of_the_sky_from_any_viewpoint() {
    let entities = format!("{SLAB}{}", roof(0.0));
    let covered = frame(&overcast(""), &entities);
    let shots =
        [floor_shot(), looking(vec3(9.0, 1.5, 3.0), Vec3::ZERO), looking(vec3(0.0, 1.5, 2.0), vec3(0.0, -9.0, -12.0))];
    let shares = shots.map(|shot| hidden_share(&take(&covered, &shot), Vec3::ZERO));
    assert!((shares[0] - ROOF_FORM_FACTOR).abs() < 0.07, "{shares:?}");
    assert!(shares.iter().all(|share| (share - shares[0]).abs() < 0.04), "{shares:?}");
    let coarse = hidden_share(&take(&covered, &draft(&floor_shot())), Vec3::ZERO);
    assert!((coarse - ROOF_FORM_FACTOR).abs() < 0.15, "{coarse}");

    assert_near(take(&frame(&overcast("occlusion: 0"), &entities), &floor_shot()).at(Vec3::ZERO), OPEN, 0.02);
    let without_roof = DrawOptions { hidden: ["roof".into()].into(), ..floor_shot() };
    assert_near(take(&covered, &without_roof).at(Vec3::ZERO), OPEN, 0.02);
}

#[test]
fn the_foot_of_a_wall_sees_half_the_sky() {
    let wall = r#"(name: "wall", position: (0, 10, -1), collider: (shape: Box((40, 20, 1))))"#;
    let picture = take(&frame(&overcast(""), &format!("{SLAB}{wall}")), &looking(vec3(0.0, 3.0, 3.0), Vec3::ZERO));
    let share = hidden_share(&picture, Vec3::ZERO);
    assert!((share - 0.5).abs() < 0.07, "{share}");
}

#[test]
fn no_sky_leaks_through_walls_thicker_than_a_texel() {
    let part = |(position, size): (&str, &str)| {
        format!(r#"(name: "{position}", position: ({position}), material: "white", collider: (shape: Box(({size})))),"#)
    };
    let [along_x, along_z] = ["6.4, 3, 0.4", "0.4, 3, 6.4"];
    let walls = [("0, 1.5, -3", along_x), ("0, 1.5, 3", along_x), ("-3, 1.5, 0", along_z), ("3, 1.5, 0", along_z)];
    let room = [SLAB.into(), walls.map(part).concat(), part(("0, 3.2, 0", "6.4, 0.4, 6.4"))].concat();
    let shot = DrawOptions { size: (384, 384), ..looking(vec3(2.0, 1.5, 2.0), vec3(-3.0, 1.5, -3.0)) };
    let corner = take(&frame(&overcast(""), &room), &shot);
    let brightest = corner.greens().fold(0.0, f32::max);
    assert!(brightest < 1.25 * BOUNCE * OPEN, "{brightest}");
}

#[test]
fn a_lone_ball_or_sheet_does_not_hide_the_sky_from_itself() {
    let ball = r#"(name: "ball", material: "white", collider: (shape: Sphere(0.55)))"#;
    let sheet = r#"(name: "sheet", position: (0, 0.5, 0), rotation: (30, 55, 0), material: "white",
        cloth: (columns: 3, rows: 3, width: 1, height: 1))"#;
    let shot = looking(Vec3::Z * 3.0, Vec3::ZERO);
    for (thing, shot) in [(ball, &shot), (sheet, &shot), (sheet, &draft(&shot))] {
        let darkest = take(&frame(&overcast(""), thing), shot).greens().fold(1.0, f32::min);
        assert!(darkest > 0.9 * OPEN, "{thing} darkens itself to {darkest}");
    }
}

#[test]
fn occlusion_follows_a_roof_that_is_moved_and_a_cloth_that_falls() {
    let text = |x| scene(&overcast(""), &format!("{SLAB}{}", roof(x)));
    let mut run = Run::new(&text(0.0));
    for (x, expected) in [(0.0, ROOF_FORM_FACTOR), (20.0, 0.0), (0.0, ROOF_FORM_FACTOR), (-20.0, 0.0)] {
        let share = hidden_share(&take(&run.save(&text(x)).simulation.frame(), &floor_shot()), Vec3::ZERO);
        assert!((share - expected).abs() < 0.07, "{share} with the roof at {x}");
    }

    let awning = r#"(name: "awning", position: (0, 4, 2), rotation: (90, 0, 0),
        cloth: (columns: 3, rows: 3, width: 4, height: 4, pinning: None, damping: 1))"#;
    let mut run = Run::new(&scene(&overcast(""), &format!("{SLAB}{awning}")));
    let [high, low] =
        [1, 37].map(|ticks| hidden_share(&take(&run.ticks(ticks).simulation.frame(), &floor_shot()), Vec3::ZERO));
    assert!((run.vector("awning", "center").y - 2.0).abs() < 0.2, "{}", run.vector("awning", "center"));
    // From twice as high, the form factor is 0.24.
    assert!((high - 0.24).abs() < 0.08 && (low - ROOF_FORM_FACTOR).abs() < 0.08, "{high} {low}");
}
