//! Max distance, backstop, drive, the share of motion, the pre-roll, and binding to the nearest skin.

use super::{cape, furthest_apart, particles, play};
use crate::character_files::figure;
use crate::harness::{Run, assert_near};
use glam::{Vec3, vec3};
use halyard_runtime::Control;

fn blow(run: &mut Run, wind: Vec3) {
    let set = |settings: &mut halyard_runtime::scene::Settings| {
        (settings.wind.direction, settings.wind.strength) = (wind, wind.length());
    };
    run.simulation.update_settings(set).unwrap();
}

/// Calls `check` in each tick of a bow, with each particle's offset from where the waist would carry it.
fn bow(skin: &str, wind: Vec3, mut check: impl FnMut(&[Vec3])) {
    let mut run = play(&figure(), "", &cape(&format!("pre_roll: 0, {skin}")), "");
    let rest = particles(&run, "cape");
    blow(&mut run, wind);
    for _ in 0..45 {
        let waist = run.ticks(1).simulation.world().entities["hero/waist"].world_from_local;
        let offset = |(at, rest): (Vec3, &Vec3)| at - waist.transform_point(rest - Vec3::Y);
        check(&particles(&run, "cape").into_iter().zip(&rest).map(offset).collect::<Vec<_>>());
    }
}

#[test]
fn a_max_distance_is_reached_and_never_passed() {
    for limit in [0.0, 0.1] {
        let mut furthest = 0_f32;
        bow(&format!("max_distance: {limit}"), Vec3::NEG_Z * 20.0, |offsets| {
            furthest = offsets.iter().map(|offset| offset.length()).fold(furthest, f32::max);
        });
        assert!((furthest - limit).abs() < 1e-4, "{furthest} m, of {limit}");
    }
}

#[test]
fn a_backstop_is_reached_and_never_passed() {
    // The body is towards +Z, and the bow is about that axis.
    let deepest = |skin: &str| {
        let mut deepest = 0_f32;
        bow(skin, Vec3::Z * 20.0, |offsets| deepest = offsets.iter().map(|it| it.z).fold(deepest, f32::max));
        deepest
    };
    assert!(deepest("max_distance: 0.2") > 0.05);
    for skin in ["max_distance: 0.2, backstop: 0.01", "backstop: 0.01"] {
        assert!((deepest(skin) - 0.01).abs() < 1e-4, "{skin}");
    }
    bow("max_distance: 0.2, backstop: 0.01, backstop_radius: 0.5", Vec3::Z * 20.0, |offsets| {
        assert!(offsets.iter().all(|offset| offset.distance(Vec3::Z * 0.51) > 0.499 && offset.length() < 0.201));
    });
}

#[test]
fn drive_is_a_spring_that_holds_the_cloth_at_one() {
    // At one half its frequency is 60/s, so the cloth's weight draws it down by g / 60².
    let mut run = play(&figure(), "speed: 0", &cape("max_distance: 1, drive: 0.5"), "");
    assert_near(1.5 - run.ticks(30).vector("cape", "center").y, 9.81 / 3600.0, 0.15);
    bow("max_distance: 1, drive: 1", Vec3::NEG_Z * 20.0, |offsets| {
        assert!(offsets.iter().all(|offset| offset.length() < 1e-3));
    });
}

#[test]
fn a_part_of_the_character_follows_its_weights_and_morph_targets_exactly() {
    for (clip, limit) in [("Bow", 0.0), ("Spread", 0.0), ("Bow", 1e-5), ("Spread", 1e-5)] {
        let suit = format!(
            r#"(name: "suit", position: (3, 0, 0), cloth: (mesh: (path: "hero.glb", node: "body"), self_collision: false,
                substeps: 8, skin: (to: "hero", max_distance: {limit}, pre_roll: 0)))"#
        );
        let mut run = play(&figure(), &format!(r#"clip: "{clip}""#), &suit, "");
        let world = run.ticks(20).simulation.world().clone();
        let model = world.entities["hero"].spec.character.as_ref().unwrap().model();
        let skin = model.meshes.iter().find(|mesh| mesh.has_skin).unwrap().posed_positions(model, &world.poses["hero"]);
        let worn = particles(&run, "suit");
        assert!(skin.iter().all(|at| worn.iter().any(|other| other.distance(*at) < 1e-4)), "{clip} {limit}");
    }
}

#[test]
fn a_separate_cloth_takes_the_weights_of_the_nearest_skin() {
    let sash = r#"(name: "sash", position: (0, 1.9, 0.25),
        cloth: (columns: 3, rows: 7, width: 0.2, height: 1.8, skin: (to: "hero", max_distance: 0)))"#;
    let mut run = play(&figure(), "looping: false", sash, "");
    let worn = particles(run.ticks(60), "sash");
    // Its top is on the waist, its foot on the root, and its middle on both.
    assert!(
        furthest_apart(
            &[worn[1], worn[10], worn[19]],
            &[(0.9, 1.0), (0.0, 1.0), (0.0, 0.1)].map(|(x, y)| vec3(x, y, 0.25))
        ) < 1e-3
    );
}

#[test]
fn any_entity_can_wear_a_cloth() {
    let scene = r#"Scene(tracks: [(entity: "cart", field: "position", keys: [(0, (0, 0, 0)), (1, (0, 0, 5))])], entities: [
        (name: "cart"),
        (name: "cover", cloth: (columns: 5, rows: 5, width: 1, height: 1, pinning: None, skin: (to: "cart", max_distance: 0.1))),
    ])"#;
    let mut run = Run::new(scene);
    let behind = run.ticks(30).position("cart") + Vec3::NEG_Y * 0.5 - run.vector("cover", "center");
    assert!(behind.z > 0.08 && behind.length() < 0.101, "{behind}");
}

#[test]
fn a_cape_feels_its_share_of_the_motion() {
    let trail = |share: f32| {
        let script = r#"fn tick(world) { world["hero"].position.z = 4.0 * world.time * world.time; }"#;
        let mut run = play(&figure(), "speed: 0", &cape(&format!("motion_share: {share}")), script);
        let start = run.vector("cape", "center");
        start.z - (run.ticks(40).vector("cape", "center") - run.position("hero")).z
    };
    let [none, half, all] = [0.0, 0.5, 1.0].map(trail);
    assert!(none.abs() < 0.005 && half > 0.1 && all > half + 0.05, "{none} {half} {all}");
}

#[test]
fn a_garment_is_draped_at_tick_0_and_nothing_else_has_moved() {
    let others = r#"(name: "shelf", position: (0, 1.9, -0.5), rotation: (90, 0, 0),
            cloth: (columns: 6, rows: 8, width: 0.5, height: 0.6, pinning: TopRow, fabric: Wool, skin: (to: "hero", pre_roll: 2))),
        (name: "ball", position: (3, 2, 0), body: Dynamic(mass: 1), collider: (shape: Sphere(radius: 0.1))),
        (name: "sheet", position: (-3, 2, 0), cloth: (columns: 3, rows: 3, width: 1, height: 1, pinning: None)),"#;
    let mut run = play(&figure(), "speed: 0", others, "");
    let draped = particles(&run, "shelf");
    assert_eq!((run.position("ball").y, run.vector("sheet", "max").y, run.simulation.tick()), (2.0, 2.0, 0));
    assert!(run.vector("shelf", "min").y < 1.33);
    assert!(furthest_apart(&draped, &particles(run.ticks(30), "shelf")) < 0.03);
}

#[test]
fn a_released_garment_falls_off_and_a_reset_puts_it_on_again() {
    let script = r#"fn tick(world) {
        if world.tick == 1 { world["cape"].release_pins(); }
        if world.tick == 40 { world["cape"].reset(); }
    }"#;
    let mut run = play(&figure(), "speed: 0", &cape(""), script);
    let worn = particles(&run, "cape");
    assert!(run.ticks(40).vector("cape", "max").y < 1.0);
    assert!(furthest_apart(&worn, &particles(run.ticks(1), "cape")) < 0.01);
}

#[test]
fn a_cut_garment_keeps_its_limits() {
    let script = r#"fn tick(world) { if world.tick == 1 { world["cape"].cut(0.5); } }"#;
    let mut run = play(&figure(), "speed: 0", &cape("max_distance: 0.1"), script);
    assert_eq!(run.ticks(30).number("cape", "pieces"), 2.0);
    assert!((run.vector("cape", "min").y - 1.0).abs() < 0.02);
}

#[test]
fn a_level_sheet_is_held_where_it_lies_on_the_skin_and_drapes() {
    let blanket = r#"(name: "blanket", position: (0, 2.02, 0.6), rotation: (90, 0, 0),
        cloth: (columns: 9, rows: 9, width: 1.2, height: 1.2, fabric: Silk, skin: (to: "hero")))"#;
    let run = play(&figure(), r#"speed: 0, overrides: { "hat": None, "cape": None }"#, blanket, "");
    let draped = particles(&run, "blanket");
    assert!(draped[40].distance(Vec3::Y * 2.02) < 1e-4);
    assert!([0, 8, 72, 80].iter().all(|&corner| draped[corner].y < 1.8), "{draped:?}");
}
