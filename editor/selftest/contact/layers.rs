//! Cloth that is crushed, wrung, whipped and dropped.

use super::{FLOOR, sheet};
use crate::sample_meshes;
use crate::selftest::Trial;
use crate::selftest::play::{Form, Setup};
use glam::{UVec2, Vec2, Vec3, vec3};
use halyard_runtime::Diagnostic;
use std::f32::consts::TAU;

/// Sheets fall on a sphere, and a ball of 5 kg on them from 2.5 m.
pub fn crushing(trial: &mut Trial) -> Result<(), Diagnostic> {
    let (sheets, count, ticks) = if trial.is_full { (10, 40, 180) } else { (3, 10, 70) };
    let mut setup = Setup::default();
    setup.add("floor", FLOOR).add("sphere", "position: (0, 0.25, 0), collider: (shape: Sphere(0.25))");
    setup.add("ball", "position: (0.01, 3.1, 0), body: Dynamic(mass: 5), collider: (shape: Sphere(0.1))");
    for index in 0..sheets {
        let center = vec3(0.0, 0.55 + 0.02 * index as f32, 0.0);
        setup.add(&index.to_string(), &sheet(center, 9.0 * index as f32, 1.2, count, "thickness: 0.004"));
    }
    trial.never_crosses(&format!("{sheets} sheets of {count}² under a ball"), &mut trial.play(&setup)?, ticks)
}

/// A strip has a bar of 1 kg on a slider at its foot. Its top is turned five times, and back.
pub fn wringing(trial: &mut Trial) -> Result<(), Diagnostic> {
    let (columns, rows, turns, seconds) = if trial.is_full { (16, 61, 5.0, 10.0) } else { (5, 17, 2.0, 1.5) };
    let mut setup = Setup::default();
    setup.add("bar", "position: (0, 0.8, 0), body: Dynamic(mass: 1), collider: (shape: Box(size: (0.3, 0.02, 0.02)))");
    setup.add("slider", "joint: (from: (entity: \"bar\"), to: (entity: \"slider\"), kind: Slider(axis: (0, 1, 0)))");
    let pins = "pins: [(min: (-1, -2, -1), max: (1, -1.199, 1), to: \"bar\")]";
    let strip = format!("columns: {columns}, rows: {rows}, width: 0.3, height: 1.2, {pins}");
    setup.add("strip", &format!("position: (0, 2, 0), cloth: ({strip})"));
    setup.script = format!(
        "let t = world.time / {seconds:?}; let part = smoothstep(0.0, 1.0, t) - smoothstep(1.0, 2.0, t);
         world[\"strip\"].rotation = vec3(0, 360 * {turns:?} * part, 0);"
    );
    let mut play = trial.play(&setup)?;
    trial.never_crosses(&format!("a strip wrung {turns} turns and back"), &mut play, (120.0 * seconds) as u32 + 40)?;
    let depth = play.vector("strip", "max").z - play.vector("strip", "min").z;
    trial.within("its depth afterwards", 1e3 * depth, 0.0, 60.0, "mm");
    trial.near("its length", 2.0 - play.position("bar").y, 1.2, 0.02, "m");
    Ok(())
}

/// A sheet on a spinning sphere, three through a funnel, and a flag in a gale.
pub fn whirling(trial: &mut Trial) -> Result<(), Diagnostic> {
    let (count, ticks) = if trial.is_full { (48, 420) } else { (10, 70) };
    let mut setup = Setup::default();
    setup.add("floor", FLOOR);
    setup.add("sphere", "position: (0, 0.3, 0), body: Kinematic, collider: (shape: Sphere(0.3), friction: 1.5)");
    setup.add("sheet", &sheet(vec3(0.0, 0.65, 0.0), 0.0, 2.0, count, ""));
    let cone = setup.add_mesh(sample_meshes::surface(UVec2::new(17, 2), 0.0, |at| {
        let ((sine, cosine), radius) = (libm::sincosf(TAU * at.x), 0.8 - 0.65 * at.y);
        vec3(radius * cosine, -0.9 * at.y, radius * sine)
    }));
    setup.add("funnel", &format!("position: (4, 1.6, 0), collider: (shape: Mesh(path: \"{cone}\"), friction: 0)"));
    for index in 0..3 {
        let center = vec3(4.0, 1.62 + 0.03 * index as f32, 0.0);
        setup.add(&index.to_string(), &sheet(center, 25.0 * index as f32, 0.9, count * 2 / 3, "friction: 0.05"));
    }
    setup.script = r#"world["sphere"].rotation = vec3(0, 360 * world.time, 0);"#.into();
    trial.never_crosses("a spinning sphere and a funnel", &mut trial.play(&setup)?, ticks)?;

    let mut setup = Setup::default();
    setup.settings =
        "wind: (direction: (1, 0, 0.2), strength: 14, gust_strength: 8, gust_frequency: 1, turbulence: 4),".into();
    for (height, form) in [(0, Form::Grid), (3, Form::Mesh)] {
        let shape = setup.shape(form, UVec2::new(count, count * 2 / 3), Vec2::new(1.5, 1.0));
        setup.add(
            form.name(),
            &format!("position: (0, {height}, 0), cloth: ({shape}, fabric: Nylon, pinning: LeftEdge)"),
        );
    }
    trial.never_crosses("flags in gusts of 22 m/s", &mut trial.play(&setup)?, ticks)
}

/// Numbers from 0 to 1 that follow from a seed (SplitMix64).
fn random(mut state: u64) -> impl FnMut() -> f32 {
    move || {
        state = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (state ^ state >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        ((mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb) >> 40) as f32 / (1 << 24) as f32
    }
}

/// In each drop, two sheets of random form, fabric and attitude hit a solid and the floor at up to 12 m/s, with no air.
pub fn drops(trial: &mut Trial) -> Result<(), Diagnostic> {
    let (scenes, each, finest) = if trial.is_full { (10, 100, 20.0) } else { (1, 3, 6.0) };
    let mut most = 0;
    for scene in 0..scenes {
        let mut setup = Setup::in_vacuum();
        setup.settings += "gravity: (0, -30, 0),";
        setup.add("floor", FLOOR);
        for drop in 0..each {
            let (mut next, [x, z]) = (random(scene * each + drop), [drop % 10, drop / 10].map(|it| 6.0 * it as f32));
            let solid = ["Sphere(0.2)", "Box(size: (0.3, 0.4, 0.1))", "Capsule(0.03, 0.5)"][drop as usize % 3];
            setup.add(&format!("solid {drop}"), &format!("position: ({x}, 0.2, {z}), collider: (shape: {solid})"));
            for (layer, height) in [0.9, 1.9].into_iter().enumerate() {
                let Vec3 { x: pitch, y: yaw, z: roll } = vec3(next(), next(), next()) * vec3(180.0, 360.0, 20.0);
                let (counts, size) = (Vec2::new(next(), next()) * finest + 5.0, Vec2::new(next(), next()) * 0.25 + 0.4);
                let shape = setup.shape(if next() < 0.3 { Form::Mesh } else { Form::Grid }, counts.as_uvec2(), size);
                let fabric = ["Silk", "Cotton", "Wool", "Denim", "Knit"][(5.0 * next()) as usize];
                let (name, place) = (format!("{drop} {layer}"), format!("position: ({x}, {height}, {z})"));
                setup.add(&name, &format!("{place}, rotation: ({pitch}, {yaw}, {roll})"));
                let cloth = format!("cloth: ({shape}, fabric: {fabric}, pinning: None)");
                setup.add(
                    &format!("{name} cloth"),
                    &format!("parent: \"{name}\", position: (0, {}, 0), {cloth}", size.y / 2.0),
                );
            }
        }
        let mut play = trial.play(&setup)?;
        for _ in 0..40 {
            most = most.max(play.ticks(1)?.crossings()?);
        }
    }
    trial.within(format!("most crossings in {} seeded drops", scenes * each), most as f32, 0.0, 0.0, "");
    Ok(())
}
