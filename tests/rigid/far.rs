//! The same results far from the origin as at it, with every distance in one scene.

use super::{GRAVITY, is_asleep};
use crate::harness::{Run, assert_near};
use glam::Vec3;

const SITES: [(&str, [i32; 3]); 4] =
    [("home", [0, 0, 0]), ("near", [20_000, 0, 0]), ("far", [100_000, 0, 0]), ("beyond", [-100_000, 30_000, 70_000])];

/// A copy of `entities` at each site. In them, `@` is the site's name.
fn everywhere(entities: &str) -> Run {
    let copies = SITES.map(|(site, [x, y, z])| {
        format!("(name: \"{site}\", position: ({x}, {y}, {z})), {},", entities.replace('@', site))
    });
    Run::new(&format!("Scene(entities: [{}])", copies.concat()))
}

/// The greatest value of a reading at each site.
fn peaks(run: &mut Run, ticks: u32, entity: &str, reading: &str) -> [f32; 4] {
    (0..ticks).fold([0.0; 4], |peaks, _| {
        run.ticks(1);
        std::array::from_fn(|site| peaks[site].max(run.number(&format!("{} {entity}", SITES[site].0), reading)))
    })
}

const PENDULUM: &str = r#"(name: "@ hook", parent: "@", position: (0, 3, 0)),
    (name: "@ load", parent: "@", position: (1, 2, 0), body: Dynamic(mass: 10), collider: (shape: Sphere(0.1)))"#;
/// At the bottom of a swing from 45°.
const PEAK: f32 = 10.0 * GRAVITY * (3.0 - std::f32::consts::SQRT_2);

#[test]
fn swinging_rope_has_the_same_peak_tension() {
    let mut run = everywhere(&format!(
        r#"{PENDULUM}, (name: "@ rope", rope: (from: (entity: "@ hook"), to: (entity: "@ load")))"#
    ));
    let peaks = peaks(&mut run, 120, "rope", "tension");
    assert_near(peaks[0], PEAK, 0.02);
    peaks.into_iter().for_each(|peak| assert_near(peak, peaks[0], 1e-3));
}

#[test]
fn swinging_joint_has_the_same_peak_force() {
    let joint = r#"(name: "@ pivot", joint: (from: (entity: "@ hook"), to: (entity: "@ load"), kind: Ball))"#;
    let peaks = peaks(&mut everywhere(&format!("{PENDULUM}, {joint}")), 120, "pivot", "force");
    peaks.into_iter().for_each(|peak| assert_near(peak, PEAK, 0.02));
}

#[test]
fn marble_rolls_at_the_same_speed_and_a_stack_sleeps() {
    let mut run = everywhere(
        r#"(name: "@ ramp", parent: "@", rotation: (0, 0, -2), collider: (shape: Box((9, 0.1, 1)))),
        (name: "@ marble", parent: "@ ramp", position: (0, 0.058, 0), body: Dynamic(mass: 0.01), collider: (shape: Sphere(0.008))),
        (name: "@ table", parent: "@", position: (0, -0.05, 3), collider: (shape: Box((1, 0.1, 1)))),
        (name: "@ light", parent: "@", position: (0, 0.01, 3), body: Dynamic, collider: (shape: Box((0.1, 0.02, 0.1)))),
        (name: "@ heavy", parent: "@", position: (0.01, 0.07, 3), body: Dynamic(mass: 100), collider: (shape: Box((0.1, 0.1, 0.1))))"#,
    );
    run.ticks(120);
    let speed = 5.0 / 7.0 * GRAVITY * libm::sinf(2.0_f32.to_radians()) * 2.0;
    SITES
        .iter()
        .for_each(|(site, _)| assert_near(run.vector(&format!("{site} marble"), "velocity").length(), speed, 0.02));
    for (site, place) in SITES {
        assert!(is_asleep(&mut run, &format!("{site} heavy")));
        let offset = run.position(&format!("{site} heavy")) - Vec3::from(place.map(|metres| metres as f32));
        assert!((offset.y - 0.07).abs() < 0.002, "{site}: {offset}");
    }
}

#[test]
fn slow_drift_adds_up() {
    let drifter = "(name: \"it\", position: (100000, 0, 0), body: Dynamic(velocity: (0.1, 0, 0)))";
    assert_near(Run::new(&super::weightless(drifter)).ticks(600).position("it").x - 100_000.0, 1.0, 0.02);
}
