//! Weight, drag, friction, pins and ropes.

use super::play::{Form, Setup};
use super::{GRAVITY, Trial};
use glam::{UVec2, Vec2};
use halyard_runtime::Diagnostic;

/// A curtain of 1 kg loads its pins with that weight.
pub fn weight(trial: &mut Trial) -> Result<(), Diagnostic> {
    let sheets = [(Form::Grid, 8), (Form::Grid, 32), (Form::Mesh, 16), (Form::Grid, 128), (Form::Mesh, 128)];
    for (form, count) in sheets.into_iter().take(if trial.is_full { 5 } else { 3 }) {
        let mut setup = Setup::default();
        let shape = setup.shape(form, UVec2::splat(count), Vec2::splat(2.0));
        setup.add("sheet", &format!("cloth: ({shape}, density: 0.25, pinning: TopRow)"));
        let force = -trial.play(&setup)?.ticks(60)?.vector("sheet", "pin_force").y;
        trial.near(format!("pin force, {} of {count}²", form.name()), force, GRAVITY, 0.02, "N");
    }
    Ok(())
}

/// A square metre, held square to the wind, feels ½ ρ v².
pub fn drag(trial: &mut Trial) -> Result<(), Diagnostic> {
    for (form, speed) in [(Form::Grid, 10.0), (Form::Mesh, 20.0)] {
        let mut setup = Setup::default();
        setup.settings = format!("gravity: (0, 0, 0), wind: (strength: {speed}),");
        let shape = setup.shape(form, UVec2::splat(9), Vec2::ONE);
        setup.add("sheet", &format!("cloth: ({shape}, pins: [(min: (-1, -2, -1), max: (1, 1, 1))])"));
        let force = trial.play(&setup)?.ticks(2)?.vector("sheet", "pin_force").z;
        trial.near(format!("{} in {speed} m/s", form.name()), force, 0.5 * 1.225 * speed * speed, 0.02, "N");
    }
    Ok(())
}

/// With a coefficient of 0.5, cloth holds on 20°, and on 30° slides by g (sin θ - μ cos θ) t² / 2.
pub fn friction(trial: &mut Trial) -> Result<(), Diagnostic> {
    for (degrees, expected, tolerance) in [(20, 0.0, 1.0), (30, 328.6, 6.6)] {
        let mut setup = Setup::in_vacuum();
        setup.add("slope", &format!("rotation: (0, 0, {degrees}), collider: (shape: Plane, friction: 0.5)"));
        let cloth = "cloth: (columns: 8, rows: 8, width: 1, height: 1, pinning: None)";
        setup.add("sheet", &format!("parent: \"slope\", position: (0, 0.01, 0), rotation: (90, 0, 0), {cloth}"));
        let mut play = trial.play(&setup)?;
        let slide = play.vector("sheet", "center").distance(play.ticks(60)?.vector("sheet", "center"));
        trial.within(format!("slide on {degrees}° in 1 s"), 1e3 * slide, expected, tolerance, "mm");
    }
    Ok(())
}

/// A change of resolution puts a box between particles, and rebuilds a cloth that a script has pinned.
pub fn pins(trial: &mut Trial) -> Result<(), Diagnostic> {
    let mut setup = Setup::default();
    let grid = "columns: 11, rows: 11, width: 1, height: 1, pinning: None, colliders: []";
    setup.add("box", &format!("cloth: ({grid}, pins: [(min: (-0.01, -0.01, 0), max: (0.01, 0, 0))])"));
    setup.add("script", &format!("cloth: ({grid})"));
    setup.script = r#"if world.tick == 0 { for x in [-0.5, 0.5] { world["script"].pin(vec3(x, 0, 0)); } }
        if world.tick == 10 { for name in ["box", "script"] { world[name].cloth.columns = 14; } }"#
        .into();
    let mut play = trial.play(&setup)?;
    play.ticks(240)?;
    for name in ["box", "script"] {
        let force = -play.vector(name, "pin_force").y;
        trial.near(format!("pinned by a {name}, at a new resolution"), force, 0.2 * GRAVITY, 0.02, "N");
    }
    Ok(())
}

/// A rope stretches by its load over EA, a slack one hangs as a catenary, and a joint reads what it holds.
pub fn ropes(trial: &mut Trial) -> Result<(), Diagnostic> {
    let mut setup = Setup::default();
    let crate_at =
        |x: f32| format!("position: ({x}, -2.25, 0), body: Dynamic(mass: 10), collider: (shape: Sphere(0.25))");
    setup.add("load", &crate_at(0.0)).add("held", &crate_at(-3.0)).add("post", "position: (15, 0, 0)");
    let hoist = "length: 2, density: 0.05, young_modulus: 1e8, area: 1e-4";
    setup.add("hoist", &format!("rope: (to: (entity: \"load\", offset: (0, 0.25, 0)), {hoist})"));
    let span = "length: 11, segments: 40, density: 0.5, young_modulus: 1e11, area: 1e-4";
    setup.add("span", &format!("position: (5, 0, 0), rope: (to: (entity: \"post\"), {span})"));
    setup.add("joint", "position: (-3, -2, 0), joint: (from: (entity: \"held\", offset: (0, 0.25, 0)), to: (entity: \"post\", offset: (-18, -2, 0)))");
    let mut play = trial.play(&setup)?;
    let stretch = play.ticks(300)?.number("hoist", "length") - 2.0;
    trial.near("stretch of 2 m with EA = 10 kN under 10 kg", 1e3 * stretch, 19.7, 0.02, "mm");
    trial.near("sag of 11 m across 10 m", -play.vector("span", "min").y, 2.003, 0.02, "m");
    trial.near("tension at its ends", play.vector("span", "from_force").length(), 41.95, 0.02, "N");
    trial.near("force on a joint that holds 10 kg", play.number("joint", "force"), 10.0 * GRAVITY, 0.02, "N");
    Ok(())
}
