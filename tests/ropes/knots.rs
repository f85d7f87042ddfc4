//! Ropes that meet themselves, that are knotted into nets, and that resist bending.

use super::{GRAVITY, pull_on_ends};
use crate::harness::{Run, assert_near};
use glam::{Vec2, Vec3};

fn points(run: &mut Run, rope: &str) -> Vec<Vec3> {
    let strands = run.simulation.frame().strands.clone();
    strands.iter().filter(|it| *it.entity == *rope).flat_map(|it| it.points.iter().map(|point| point.0)).collect()
}

/// Gauss's integral of a curve round itself, by the midpoint rule. A tight overhand knot has about ±3, and a line 0.
fn writhe(points: &[Vec3]) -> f32 {
    let pieces: Vec<_> = points.windows(2).map(|pair| (pair[0].midpoint(pair[1]), pair[1] - pair[0])).collect();
    let between = |(a, da): (Vec3, Vec3), (b, db): (Vec3, Vec3)| {
        da.cross(db).dot(a - b) / (a.distance(b) * a.distance_squared(b))
    };
    let sum: f32 =
        (0..pieces.len()).flat_map(|a| (0..a).map(move |b| (a, b))).map(|(a, b)| between(pieces[a], pieces[b])).sum();
    sum / std::f32::consts::TAU
}

#[test]
fn overhand_knot_that_is_pulled_tight_stays_a_knot() {
    // It is led round a trefoil by eyelets, which are then taken away.
    let trefoil = |step: u32| {
        let t = (step as f32 / 18.0 * 2.0 - 1.0) * 2.7;
        let (radius, (sine, cosine)) = (0.03 * (2.0 - libm::cosf(3.0 * t)), libm::sincosf(2.0 * t));
        Vec3::new(-radius * sine, -radius * cosine, 0.03 * libm::sinf(3.0 * t))
    };
    let through: Vec<_> =
        (0..=18).map(trefoil).map(|it| format!(r#"(entity: "jig", offset: ({}, {}, {}))"#, it.x, it.y, it.z)).collect();
    let mut run = Run::scripted(
        &format!(
            r#"Scene(gravity: (0, 0, 0), entities: [(name: "jig"), (name: "post", position: (-0.3, -0.2, 0)),
                (name: "cleat", position: (0.3, -0.2, 0)),
                (name: "line", rope: (from: (entity: "post"), to: (entity: "cleat"), segments: 130, through: [{}],
                    winch: (speed: 0.3, max_force: 200)))])"#,
            through.join(", ")
        ),
        r#"fn start(world) { world["jig"].remove(); }"#,
    );
    assert_near(run.ticks(300).vector("line", "from_force").length(), 200.0, 0.02);
    let (taken, writhe) = (run.number("line", "length") - 0.6, writhe(&points(&mut run, "line")));
    assert!((0.06..0.16).contains(&taken), "a tight overhand knot takes ten diameters of rope, not {taken} m");
    assert!(writhe.abs() > 2.0, "{writhe}");
}

#[test]
fn rope_lowered_into_a_bucket_piles_up_and_keeps_its_length() {
    let wall = |(index, [x, z]): (usize, [f32; 2])| {
        let size = if x == 0.0 { "(0.4, 1, 0.1)" } else { "(0.1, 1, 0.4)" };
        format!(r#"(name: "wall {index}", position: ({x}, 0.5, {z}), collider: (shape: Box(size: {size}))),"#)
    };
    let walls: String =
        [[0.15, 0.0], [-0.15, 0.0], [0.0, 0.15], [0.0, -0.15]].into_iter().enumerate().map(wall).collect();
    let mut run = Run::scripted(
        &format!(
            r#"Scene(entities: [{walls} (name: "floor", collider: (shape: Plane)),
                (name: "line", position: (0, 4.1, 0), rope: (length: 4, segments: 100, area: 3.14e-4, density: 0.3))])"#
        ),
        r#"fn tick(world) { if world.tick == 0 { world["line"].detach("from"); } }"#,
    );
    assert_near(run.ticks(240).number("line", "length"), 4.0, 0.02);
    let points = points(&mut run, "line");
    let apart = |a: usize| points[..a.saturating_sub(2)].iter().map(|b| b.distance(points[a])).fold(f32::MAX, f32::min);
    let closest = (0..points.len()).map(apart).fold(f32::MAX, f32::min);
    assert!(closest > 0.018, "turns of 20 mm rope lie {closest} m apart");
    assert!((0.04..0.4).contains(&run.vector("line", "max").y), "{}", run.vector("line", "max"));
}

#[test]
fn clamped_rope_droops_as_the_heavy_elastica() {
    for (ratio, degrees) in [(3.0, 20.0), (8.0, 41.5)] {
        for segments in ["", "segments: 40"] {
            let mut run = Run::new(&format!(
                r#"Scene(entities: [(name: "hose", rotation: (0, 0, 90),
                    rope: (length: 1, density: 0.2, bending_stiffness: {}, clamped: true, damping_ratio: 0.5, {segments}))])"#,
                0.2 * GRAVITY / ratio
            ));
            let tip = *points(run.ticks(480), "hose").last().unwrap();
            let droop = -Vec2::X.angle_to(tip.truncate()).to_degrees();
            assert!((droop - degrees).abs() < 1.0, "{droop}° for {degrees}°, with {segments:?}");
            assert_near(pull_on_ends(&run, "hose").y, -0.2 * GRAVITY, 0.02);
        }
    }
}

#[test]
fn knotted_net_catches_a_ball_and_its_ropes_share_the_weight() {
    let warps: Vec<_> = (1..6).map(|index| format!("\"warp {index}\"")).collect();
    let rope = |name: &str, [from, to]: [(f32, f32); 2], knots: &str| {
        let end = |(x, z): (f32, f32)| format!(r#"(entity: "frame", offset: ({x}, 0, {z}))"#);
        format!(
            r#"(name: "{name}", rope: (from: {}, to: {}, length: 1.25, segments: 12, knots: [{knots}])),"#,
            end(from),
            end(to)
        )
    };
    let both = |index: u32| {
        let at = 0.2 * index as f32;
        let warp = rope(&format!("warp {index}"), [(at, 0.0), (at, 1.2)], "");
        [warp, rope(&format!("weft {index}"), [(0.0, at), (1.2, at)], &warps.join(", "))].concat()
    };
    let mut run = Run::new(&format!(
        r#"Scene(entities: [(name: "frame"), {}
            (name: "ball", position: (0.5, 0.6, 0.5), body: Dynamic(mass: 5, linear_damping: 2), collider: (shape: Sphere(0.15)))])"#,
        (1..6).map(both).collect::<String>()
    ));
    assert!(run.ticks(240).position("ball").y > -0.3);
    let weight: f32 =
        (1..6).flat_map(|index| ["warp", "weft"].map(|it| -pull_on_ends(&run, &format!("{it} {index}")).y)).sum();
    assert_near(weight, (5.0 + 12.5 * 0.075) * GRAVITY, 0.05);
    assert!(points(&mut run, "warp 2")[6].distance(points(&mut run, "weft 3")[4]) < 1e-4);
}

#[test]
fn ropes_that_share_a_hook_do_not_fight_there() {
    for spread in [0.0, 0.002, 0.004] {
        let cord = |index: u32| {
            let (from, to) = (spread * index as f32, 0.05 * index as f32 - 0.1);
            let ends =
                format!(r#"from: (entity: "hook", offset: ({from}, 0, 0)), to: (entity: "bar", offset: ({to}, 0, 0))"#);
            format!(r#"(name: "cord {index}", rope: ({ends}, length: 1.05)),"#)
        };
        let mut run = Run::new(&format!(
            r#"Scene(entities: [(name: "hook"), {}
                (name: "bar", position: (0, -0.7, 0.3), body: Dynamic(mass: 0.5), collider: (shape: Box(size: (0.3, 0.02, 0.02))))])"#,
            (0..5).map(cord).collect::<String>()
        ));
        for tick in 0..180 {
            run.ticks(1);
            let most = (0..5).map(|index| run.number(&format!("cord {index}"), "tension")).fold(0.0, f32::max);
            assert!(most < 700.0, "{most} N in tick {tick}, with ends {spread} m apart");
        }
    }
}
