//! Speed and spin have no cap.

use super::{GRAVITY, weightless};
use crate::harness::{Run, assert_near};
use glam::{Quat, Vec3, vec3};

fn spun(collider: &str, degrees: Vec3) -> Run {
    let script =
        format!("fn start(world) {{ world[\"it\"].angular_velocity = vec3{:?}; }}", <(f32, f32, f32)>::from(degrees));
    Run::scripted(&weightless(&format!("(name: \"it\", body: Dynamic, {collider})")), &script)
}

fn rotation(run: &Run) -> Quat {
    run.simulation.world().entities["it"].world_from_local.rotation
}

#[test]
fn marble_and_roller_gather_speed_down_a_ramp() {
    let slope = libm::sinf(20.0_f32.to_radians());
    // Each has the share of its weight that is not spent on turning it.
    for (shape, share) in [("Sphere(0.008)", 5.0 / 7.0), ("Cylinder(0.008, 0.05)", 2.0 / 3.0)] {
        let mut run = Run::new(&format!(
            r#"Scene(entities: [(name: "ramp", rotation: (0, 0, -20), collider: (shape: Plane)),
            (name: "it", position: (0, 0.00851, 0), rotation: (90, 0, 0), body: Dynamic(mass: 0.01), collider: (shape: {shape}))])"#
        ));
        let speed = share * GRAVITY * slope * 3.0;
        assert_near(run.ticks(180).vector("it", "velocity").length(), speed, 0.02);
        assert_near(run.vector("it", "velocity").y, -speed * slope, 0.02);
        assert_near(run.vector("it", "angular_velocity").length().to_radians(), speed / 0.008, 0.02);
        assert_near(run.position("it").length(), speed * 1.5, 0.02);
    }
}

#[test]
fn shot_keeps_its_speed() {
    for speed in [900.0, 8000.0] {
        let mut run = Run::new(&weightless(&format!(
            "(name: \"it\", body: Dynamic(mass: 0.05, velocity: ({speed}, 0, 0)), collider: (shape: Sphere(0.025)))"
        )));
        assert_near(run.ticks(60).vector("it", "velocity").x, speed, 1e-6);
        assert_near(run.position("it").x, speed, 1e-6);
    }
}

#[test]
fn every_shape_keeps_a_fast_spin_and_turns_by_it() {
    for shape in ["Sphere(0.1)", "Box((0.3, 0.02, 0.2))", "Cylinder(0.2, 0.02)", "Capsule(0.02, 0.3)"] {
        // 10,000 turns a minute.
        let mut run = spun(&format!("collider: (shape: {shape})"), Vec3::Y * 60_000.0);
        assert_near(run.ticks(10).vector("it", "angular_velocity").y, 60_000.0, 1e-5);
        assert!(rotation(&run).angle_between(Quat::from_rotation_y(10_000.0_f32.to_radians())) < 0.01, "{shape}");
    }
}

#[test]
fn wobbling_disc_keeps_its_energy() {
    let mut run = spun("collider: (shape: Cylinder(0.2, 0.01))", vec3(600.0, 12_000.0, 0.0));
    let spin = run.ticks(120).vector("it", "angular_velocity");
    let own = rotation(&run).inverse() * spin;
    assert_near(own.y, 12_000.0, 0.001);
    assert_near(own.with_y(0.0).length(), 600.0, 0.02);
}

#[test]
fn flywheel_on_a_hinge_keeps_its_spin() {
    let wheel = r#"collider: (shape: Cylinder(0.2, 0.02))), (name: "frame"),
        (name: "axle", joint: (from: (entity: "frame"), to: (entity: "it"), kind: Hinge(axis: (0, 1, 0)))"#;
    assert_near(spun(wheel, Vec3::Y * 60_000.0).ticks(60).vector("it", "angular_velocity").y, 60_000.0, 0.02);
}
