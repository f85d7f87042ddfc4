//! What starts crossed comes apart gently, and what is pinched is held.

use super::{FLOOR, sheet};
use crate::sample_meshes;
use crate::selftest::play::{Play, Setup};
use crate::selftest::{GRAVITY, Trial};
use glam::{UVec2, Vec3, Vec3Swizzles, vec3};
use halyard_runtime::Diagnostic;
use std::f32::consts::{PI, TAU};

fn positions(play: &Play, cloth: &str) -> Result<Vec<Vec3>, Diagnostic> {
    Ok(play.particles(cloth)?.iter().map(|particle| particle.position).collect())
}

pub fn untangling(trial: &mut Trial) -> Result<(), Diagnostic> {
    let (mut setup, count) = (Setup::default(), if trial.is_full { 32 } else { 10 });
    setup.settings = "gravity: (0, 0, 0),".into();
    let cloth = format!("cloth: (columns: {count}, rows: {count}, width: 1, height: 1, pinning: None)");
    for (x, tilt) in [(0.0, 90), (4.0, 15)] {
        setup.add(&format!("level {tilt}"), &sheet(vec3(x, 0.0, 0.0), 0.0, 1.0, count, ""));
        setup.add(
            &format!("pivot {tilt}"),
            &format!("position: ({}, 0, 0.1), rotation: ({}, 10, 0)", x + 0.13, 90 - tilt),
        );
        setup.add(&format!("tilted {tilt}"), &format!("parent: \"pivot {tilt}\", position: (0, 0.6, 0), {cloth}"));
    }
    // Near its pole, this pokes through a sheet in a closed curve.
    let dome = setup.add_mesh(sample_meshes::disc(count / 2, |at| 0.3 * vec3(at.x, 0.3 - at.length_squared(), -at.y)));
    setup.add("dome", &format!("position: (8, 0, 0), cloth: (mesh: (path: \"{dome}\"))"));
    setup.add("lid", &sheet(vec3(8.0, 0.0, 0.0), 0.0, 1.0, count, ""));
    let names = ["level 90", "tilted 90", "level 15", "tilted 15", "dome", "lid"];
    let mut play = trial.play(&setup)?;
    let at_first = play.crossings()?;
    let fastest = top_speed(&mut play, &names)?;
    trial.within(format!("crossings left after 2 s, of {at_first}"), play.crossings()? as f32, 0.0, 0.0, "");
    trial.within("speed of the fastest sheet", fastest, 0.0, 1.0, "m/s");
    Ok(())
}

/// Plays two seconds, and returns the greatest speed of the centre of any of these bodies.
fn top_speed(play: &mut Play, names: &[&str]) -> Result<f32, Diagnostic> {
    let mut fastest = 0.0_f32;
    for _ in 0..120 {
        let before: Vec<_> = names.iter().map(|name| play.vector(name, "center")).collect();
        play.ticks(1)?;
        let speeds = names.iter().zip(before).map(|(name, was)| 60.0 * play.vector(name, "center").distance(was));
        fastest = speeds.fold(fastest, f32::max);
    }
    Ok(fastest)
}

/// Curtains that start through a ball, through a mesh, and with their pins inside a wall.
pub fn solids(trial: &mut Trial) -> Result<(), Diagnostic> {
    let (mut setup, count) = (Setup::default(), if trial.is_full { 40 } else { 14 });
    let curtain =
        |x: u32| format!("position: ({x}, 2.5, 0), cloth: (columns: {count}, rows: {count}, width: 2, height: 2)");
    let globe = setup.add_mesh(sample_meshes::surface(UVec2::new(17, 9), 0.0, |at| {
        let ((sine, cosine), (ring, height)) = (libm::sincosf(TAU * at.x), libm::sincosf(PI * at.y));
        0.3 * vec3(ring * sine, height, ring * cosine)
    }));
    setup.add("first", &curtain(0)).add("ball", "position: (0, 1.5, 0.02), collider: (shape: Sphere(0.3))");
    setup
        .add("second", &curtain(4))
        .add("globe", &format!("position: (4, 1.5, 0.15), collider: (shape: Mesh(path: \"{globe}\"))"));
    setup.add("third", &curtain(8)).add("wall", "position: (8, 1.5, -0.1), collider: (shape: Box(size: (3, 3, 0.3)))");
    let mut play = trial.play(&setup)?;
    let names = ["first", "second", "third"];
    let fastest = top_speed(&mut play, &names)?;
    for (cloth, solid) in [("first", "ball"), ("second", "globe")] {
        let nearest = positions(&play, cloth)?.iter().map(|it| it.distance(play.position(solid))).fold(0.3, f32::min);
        trial.within(format!("depth left in a {solid} after 2 s"), 1e3 * (0.3 - nearest), 0.0, 5.0, "mm");
    }
    let lower = positions(&play, "third")?.into_iter().filter(|position| position.y < 2.0);
    trial.within("depth left in a wall", 1e3 * lower.map(|it| 0.05 - it.z).fold(0.0, f32::max), 0.0, 1.0, "mm");
    trial.near("force on the pins inside it", play.vector("third", "pin_force").length(), 0.8 * GRAVITY, 0.1, "N");
    trial.within("speed of the fastest curtain", fastest, 0.0, 1.0, "m/s");
    Ok(())
}

/// A crate of 5 kg on a cloth on the floor, and a cloth between pads that close to less than its thickness.
pub fn pinches(trial: &mut Trial) -> Result<(), Diagnostic> {
    let mut setup = Setup::default();
    setup.add("floor", FLOOR).add("mat", &sheet(vec3(0.0, 0.0101, 0.0), 0.0, 1.0, 16, ""));
    setup
        .add("crate", "position: (0, 0.125, 0), body: Dynamic(mass: 5), collider: (shape: Box(size: (0.3, 0.2, 0.3)))");
    setup.add("held", "position: (3, 3, 0), cloth: (columns: 11, rows: 11, width: 1, height: 1)");
    let pad = "body: Kinematic, collider: (shape: Box(size: (0.3, 0.25, 0.1)))";
    setup
        .add("front", &format!("position: (3, 2.8, 0.1), {pad}"))
        .add("back", &format!("position: (3, 2.8, -0.1), {pad}"));
    setup.script =
        r#"let gap = 0.052 + 0.048 * (1 - smoothstep(0.0, 0.3, world.time) + smoothstep(2.0, 2.2, world.time));
        world["front"].position = vec3(3, 2.8, gap); world["back"].position = vec3(3, 2.8, -gap);
        if world.tick == 30 { world["held"].release_pins(); }"#
            .into();
    let mut play = trial.play(&setup)?;
    let gripped = |play: &Play| positions(play, "held").map(|all| all[2 * 11 + 5]);
    let (before, crate_before) = (gripped(play.ticks(30)?)?, play.ticks(30)?.position("crate"));
    trial.within("slip between the pads", 1e3 * gripped(play.ticks(60)?)?.distance(before), 0.0, 2.0, "mm");
    play.ticks(30)?;
    trial.within("strain when let go", 100.0 * play.number("held", "max_strain"), 0.0, 5.0, "%");
    trial.between("fall in the 0.5 s after", before.y - gripped(&play)?.y, [0.3, 1.25], "m");
    trial.within(
        "move of the crate after its first second",
        1e3 * play.position("crate").distance(crate_before),
        0.0,
        1.0,
        "mm",
    );
    trial.near("its height", play.position("crate").y, 0.12, 0.05, "m");
    trial.within("its turn", play.rotation("crate").to_scaled_axis().length().to_degrees(), 0.0, 0.2, "°");
    let (min, max) = (play.vector("mat", "min"), play.vector("mat", "max"));
    trial.within("spread of the cloth under it", 1e3 * (max.xz().max(-min.xz()).max_element() - 0.5), 0.0, 2.0, "mm");
    trial.between("lowest point of that cloth", 1e3 * min.y, [0.0, 11.0], "mm");
    Ok(())
}
