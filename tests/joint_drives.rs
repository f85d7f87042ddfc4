//! The limits and motors of hinges and sliders. Rigs stand side by side in one scene.

use crate::harness::{Run, assert_near};
use crate::joints::{block, joint, scene};
use glam::{Vec3, vec3};

const G: f32 = 9.81;
const HINGE: &str = "kind: Hinge(axis: (0, 0, 1))";
const LIFT: &str = "kind: Slider(axis: (0, 1, 0))";

/// The joint `name` holds "`name` arm" 1 m along X from its pivot, which is `lane` metres along Z.
fn rig(name: &str, lane: usize, mass: f32, fields: &str) -> String {
    let (post, arm) = (format!("{name} post"), format!("{name} arm"));
    let body = block(&arm, vec3(1.0, 0.0, lane as f32), mass);
    format!(r#"(name: "{post}", position: (0, 0, {lane})), {body} {}"#, joint(name, &post, &arm, fields))
}

#[track_caller]
fn assert_within(measured: f32, expected: f32, tolerance: f32) {
    assert!((measured - expected).abs() <= tolerance, "measured {measured}, expected {expected}");
}

#[test]
fn joint_never_passes_its_limits_whatever_the_load() {
    let masses = [0.05, 10.0, 5000.0];
    let rigs = masses.iter().enumerate().map(|(lane, &mass)| {
        rig(&format!("hinge {lane}"), 2 * lane, mass, &format!("{HINGE}, limits: (-30, 45)"))
            + rig(&format!("lift {lane}"), 2 * lane + 1, mass, &format!("{LIFT}, limits: (least: -0.5, most: 1)"))
                .as_str()
    });
    let light = rig("light", 8, 0.1, &format!("{HINGE}, limits: (-30, 45)"))
        + block("weight", vec3(2.0, 0.0, 8.0), 1000.0).as_str()
        + joint("weld", "light arm", "weight", "kind: Fixed").as_str();
    let mut run = Run::new(&scene(&(rigs.collect::<String>() + light.as_str())));
    for _ in 0..120 {
        run.ticks(1);
        assert!(["hinge 0", "hinge 1", "hinge 2", "light"].iter().all(|name| run.number(name, "angle") > -30.05));
    }
    for (lane, mass) in masses.into_iter().enumerate() {
        assert_within(run.number(&format!("hinge {lane}"), "angle"), -30.0, 0.05);
        assert_within(run.position(&format!("hinge {lane} arm")).y, -0.5, 0.001);
        assert_near(run.number(&format!("hinge {lane}"), "torque"), mass * G * 0.75_f32.sqrt(), 0.01);
        assert_within(run.number(&format!("lift {lane}"), "travel"), -0.5, 1e-4);
        assert_near(run.number(&format!("lift {lane}"), "force"), mass * G, 0.01);
    }
    assert_within(run.position("weight").y, -1.0, 0.002);
}

#[test]
fn motor_keeps_its_speed_until_it_stalls_or_meets_a_stop() {
    let rigs = [
        rig("turning", 0, 10.0, &format!("{HINGE}, motor: (speed: 200, max_force: 5000)")),
        rig("stopped", 1, 10.0, &format!("{HINGE}, motor: (speed: 300), limits: (0, 400)")),
        rig("stalled", 2, 10.0, &format!("{HINGE}, motor: (90, {})", 5.0 * G)),
        rig("lifting", 3, 1000.0, &format!("{LIFT}, motor: (speed: 0.5, max_force: 1e6)")),
        rig("overrun", 4, 10.0, &format!("{LIFT}, motor: (speed: 0.5, max_force: {})", 9.0 * G)),
        rig("creeping", 5, 10.0, &format!("{HINGE}, motor: (speed: 0.005, max_force: 5000)")),
    ];
    let mut run = Run::new(&scene(&rigs.concat().replacen(
        r#"(1, 0, 2), body: Dynamic("#,
        r#"(1, 0, 2), body: Dynamic(linear_damping: 3, "#,
        1,
    )));
    run.ticks(120);
    assert_near(run.number("turning", "angle"), 400.0, 0.005);
    assert_near(run.vector("turning arm", "angular_velocity").z, 200.0, 0.001);
    assert_within(run.number("stopped", "angle"), 400.0, 0.05);
    assert_near(run.number("lifting", "travel"), 1.0, 0.005);
    assert_near(run.number("overrun", "travel"), -0.5 * 0.1 * G * 4.0, 0.01);
    run.ticks(240);
    // Half of the torque that would hold the arm level holds it 60° down.
    assert_within(run.number("stalled", "angle"), -60.0, 0.5);
    assert_near(run.number("stalled", "torque"), 5.0 * G, 0.005);
    assert_near(run.number("creeping", "angle"), 0.03, 0.01);
}

#[test]
fn rope_feels_the_stop_or_the_motor_behind_a_light_arm() {
    let loaded = |name: &str, lane: usize, fields: &str| {
        let load = block(&format!("{name} load"), Vec3::new(1.0, -2.0, lane as f32), 100.0);
        let ends = format!(r#"from: (entity: "{name} arm"), to: (entity: "{name} load")"#);
        format!(
            r#"{} {load} (name: "{name} rope", rope: ({ends}, damping_ratio: 1, colliders: [])),"#,
            rig(name, lane, 1.0, fields)
        )
    };
    let rigs = [
        loaded("stop", 0, &format!("{HINGE}, limits: (0, 45)")),
        loaded("hoist", 1, &format!("{LIFT}, motor: (speed: 0.2, max_force: 5000)")),
        loaded("weak", 2, &format!("{LIFT}, motor: (speed: 0.2, max_force: 900)")),
    ];
    let mut run = Run::new(&scene(&rigs.concat()));
    let speed = run.ticks(180).vector("weak load", "velocity").y;
    run.ticks(60);
    assert_within(run.number("stop", "angle"), 0.0, 0.05);
    assert_near(run.number("stop", "torque"), 101.15 * G, 0.03);
    assert_near(run.number("hoist", "travel"), 0.8, 0.01);
    assert_near(run.number("hoist rope", "tension"), 100.0 * G, 0.03);
    assert_near(run.vector("weak load", "velocity").y - speed, 900.0 / 101.15 - G, 0.02);
}

#[test]
fn script_changes_a_motors_speed_and_the_joint_keeps_its_zero() {
    let text = scene(&rig("hinge", 0, 1.0, &format!("{HINGE}, motor: (speed: 60), limits: (-20, 90)")));
    let script = r#"fn tick(world) { if world["hinge"].angle > 50.0 { world["hinge"].joint.motor.speed = -120; } }"#;
    let mut run = Run::scripted(&text, script);
    assert_near(run.ticks(45).number("hinge", "angle"), 45.0, 0.001);
    assert_within(run.ticks(75).number("hinge", "angle"), -20.0, 0.05);
}

#[test]
fn limits_and_motors_need_an_axis() {
    for (fields, cause) in [
        ("kind: Ball, limits: (-1, 1)", "no axis"),
        ("motor: (speed: 1)", "no axis"),
        ("kind: Hinge(axis: (0, 0, 1)), limits: (45, -30)", "above the most"),
    ] {
        let problems = halyard_runtime::scene::parse("scene.ron", &scene(&rig("it", 0, 1.0, fields))).unwrap_err();
        assert!(problems[0].to_string().contains(cause), "{}", problems[0]);
    }
}
