//! Bodies, ropes and blasts against mesh colliders.

use super::{block, cube, run_with, square, swept};
use crate::harness::assert_near;
use glam::{Vec2, Vec3, vec3};

const GRAVITY: f32 = 9.81;
const LET_GO: &str = r#"fn start(world) { world["line"].detach("from"); world["line"].detach("to"); }"#;
const MESH: &str = r#"collider: (shape: Mesh("it.obj"))"#;

/// A V whose sides rise at 45° from the origin, with no thickness.
fn trough() -> String {
    swept(&[(-1.0, 1.0), (0.0, 0.0), (1.0, 1.0)], -2.0, 2.0)
}

/// Half a pipe of 1 m radius that lies on the origin, with high walls.
fn gutter(facets: u32) -> String {
    let rim = (0..=facets).map(|step| Vec2::from_angle(std::f32::consts::PI * (step as f32 / facets as f32 - 0.5)));
    let curve = rim.map(|way| (way.y, 1.0 - way.x));
    swept(&[(-1.0, 99.0)].into_iter().chain(curve).chain([(1.0, 99.0)]).collect::<Vec<_>>(), -50.0, 50.0)
}

#[test]
fn ball_lies_in_a_fixed_trough_and_on_top_of_a_dynamic_one() {
    let scene = |body: &str| {
        format!(
            r#"Scene(entities: [(name: "trough", body: {body}, {MESH}),
            (name: "ball", position: (0, 1.2, 0), body: Dynamic, collider: (shape: Sphere(0.1)))])"#
        )
    };
    let mut run = run_with(&trough(), &scene("Fixed"), "");
    assert_near(run.ticks(90).position("ball").y, 0.1 * 2.0_f32.sqrt(), 0.02);
    let mut run = run_with(&trough(), &scene("Kinematic"), "");
    run.save(&scene("Dynamic(mass: 1e4, linear_damping: 1e4)")).ticks(60);
    assert_near(run.position("ball").y - run.position("trough").y, 1.1, 0.005);
}

#[test]
fn box_slides_over_the_seams_of_a_mesh_floor_as_far_as_friction_says() {
    let floor = swept(&(0..60).map(|step| (step as f32 * 0.1 - 1.0, 0.0)).collect::<Vec<_>>(), -1.0, 1.0);
    let scene = format!(
        r#"Scene(entities: [(name: "floor", {MESH}), (name: "box", position: (0, 0.05, 0),
            body: Dynamic(velocity: (5, 0, 0)), collider: (shape: Box((0.4, 0.1, 0.4))))])"#
    );
    let mut run = run_with(&floor, &scene, "");
    assert!((0..90).all(|_| run.ticks(1).position("box").y < 0.052));
    assert_near(run.position("box").x, 25.0 / (2.0 * 0.5 * GRAVITY), 0.03);
}

#[test]
fn flat_and_thin_meshes_fall_and_lie_on_the_floor() {
    let sliver = "v 0 0 0\nv 1 0 0\nv 0.5 0 0.0001\nf 1 2 3".to_owned();
    for mesh in [square(), sliver, block(vec3(-0.5, 0.0, -0.5), vec3(0.5, 1e-4, 0.5))] {
        let scene = format!(
            r#"Scene(entities: [(name: "floor", collider: (shape: Plane)),
                (name: "leaf", position: (0, 0.3, 0), body: Dynamic(mass: 2), {MESH})])"#
        );
        let height = run_with(&mesh, &scene, "").ticks(60).position("leaf").y;
        assert!((-0.002..0.006).contains(&height), "{height}");
    }
}

#[test]
fn blast_pushes_a_mesh_by_its_silhouette_wherever_its_origin_is() {
    let scene = format!(r#"Scene(gravity: (0, 0, 0), entities: [(name: "slab", body: Dynamic(mass: 4), {MESH})])"#);
    let script = "fn start(world) { world.blast(vec3(-5, 4, 0), 10, 8); }";
    let mut run = run_with(&block(vec3(-0.1, 3.0, -0.5), vec3(0.1, 5.0, 0.5)), &scene, script);
    // Half the strength, on 2 m².
    assert!(run.ticks(1).vector("slab", "velocity").abs_diff_eq(Vec3::X * 4.0 * 2.0 / 4.0, 1e-3));
    assert!(run.vector("slab", "angular_velocity").length() < 0.1);
}

#[test]
fn rope_comes_to_lie_in_the_bottom_of_a_trough_from_any_height() {
    for (gravity, ticks) in [(GRAVITY, 180), (600.0, 60)] {
        let scene = format!(
            r#"Scene(gravity: (0, -{gravity}, 0), air_density: 0, entities: [(name: "trough", {MESH}), (name: "post", position: (0.3, 2, 0.5)),
                (name: "line", position: (0.3, 2, -0.5), rope: (to: (entity: "post"), length: 1))])"#
        );
        let mut run = run_with(&trough(), &scene, LET_GO);
        assert!((0..ticks).all(|_| run.ticks(1).vector("line", "min").y > 0.0));
        assert_near(run.vector("line", "center").y, 0.005 * 2.0_f32.sqrt(), 0.1);
    }
}

#[test]
fn rope_at_sixty_metres_a_second_stays_in_a_thin_curved_gutter() {
    for facets in [6, 60] {
        let scene = format!(
            r#"Scene(gravity: (0, -100, 0), air_density: 0, entities: [(name: "gutter", {MESH}), (name: "post", position: (0.8, 19, 0.4)),
                (name: "line", position: (0.3, 19, -0.4), rope: (to: (entity: "post"), length: 1, segments: 12))])"#
        );

        let mut run = run_with(&gutter(facets), &scene, LET_GO);
        let lowest = (0..100).map(|_| run.ticks(1).vector("line", "min").y).fold(1.0, f32::min);
        assert!(lowest > 0.0, "{lowest} with {facets} facets");
    }
}

#[test]
fn rope_slides_over_the_facets_of_a_gutter_as_over_a_curve() {
    let scene = r#"Scene(air_density: 0, entities: [(name: "gutter", collider: (shape: Mesh("it.obj"), friction: 0.2)),
        (name: "post", position: (0.8, 0.41, 0.4)),
        (name: "line", position: (0.8, 0.41, -0.4), rope: (to: (entity: "post"), friction: 0.2))])"#;
    let mut run = run_with(&gutter(60), scene, LET_GO);
    let farthest = (0..60).map(|_| run.ticks(1).vector("line", "center").x).fold(0.0, f32::min);
    // A point that slides in a circle: d(v²)/dθ = 2 g (sin θ − μ cos θ) − 2 μ v², for a radius of 1 m.
    let (mut angle, mut speed_squared) = (Vec2::new(0.6, 0.8), 0.0);
    while speed_squared >= 0.0 {
        speed_squared += 1e-3 * 2.0 * (GRAVITY * (angle.y - 0.2 * angle.x) - 0.2 * speed_squared);
        angle = Vec2::from_angle(-1e-3).rotate(angle);
    }
    assert_near(farthest, angle.y, 0.1);
}

#[test]
fn rope_starts_draped_over_a_concave_mesh_and_carries_a_load_at_each_end() {
    let ridges = [(-0.3, -0.2), (-0.2, 0.2), (0.0, 0.0), (0.2, 0.2), (0.3, -0.2)];
    let closed = swept(&[&ridges[..], &ridges[..1]].concat(), -0.5, 0.5)
        + "f 1 3 5\nf 1 5 9\nf 5 7 9\nf 6 4 2\nf 10 6 2\nf 10 8 6";
    for mesh in [swept(&ridges, -0.5, 0.5), closed] {
        let load = "body: Dynamic(mass: 5, linear_damping: 1), collider: (shape: Sphere(0.1))";
        let scene = format!(
            r#"Scene(entities: [(name: "saddle", {MESH}),
                (name: "left", position: (-0.305, -1, 0), {load}), (name: "right", position: (0.305, -1, 0), {load}),
                (name: "line", rope: (from: (entity: "left"), to: (entity: "right"), length: 2.86))])"#
        );
        let mut run = run_with(&mesh, &scene, "");
        assert!(run.vector("line", "max").y > 0.2);
        assert!(run.ticks(180).vector("line", "max").y > 0.2 && run.position("left").y > -1.1);
        assert_near(run.vector("line", "from_force").y, 5.0 * GRAVITY, 0.02);
    }
}

#[test]
fn closed_mesh_serves_as_a_room() {
    let scene = format!(
        r#"Scene(entities: [(name: "room", {MESH}), (name: "post", position: (0.5, 0, 0)),
            (name: "line", position: (-0.5, 0, 0), rope: (to: (entity: "post"), length: 1.1)),
            (name: "ball", position: (0, 0, 0.5), body: Dynamic, collider: (shape: Sphere(0.1)))])"#
    );
    let mut run = run_with(&cube(2.0), &scene, LET_GO);
    assert_near(run.ticks(90).position("ball").y, -0.9, 0.005);
    assert_near(run.vector("line", "min").y, -0.995, 0.001);
}
