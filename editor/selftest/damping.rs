//! The default damping, which must never act against the world's frame.

use super::play::{Form, Play, Setup};
use super::{GRAVITY, Trial};
use glam::{UVec2, Vec2, Vec3};
use halyard_runtime::Diagnostic;

const FORMS: [Form; 2] = [Form::Grid, Form::Mesh];

pub fn damping(trial: &mut Trial) -> Result<(), Diagnostic> {
    fall(trial)?;
    spin(trial)?;
    travel(trial)
}

/// A square metre in each form, with no air.
fn sheets(fields: &str) -> Setup {
    let mut setup = Setup::in_vacuum();
    for form in FORMS {
        let shape = setup.shape(form, UVec2::splat(9), Vec2::ONE);
        setup.add(form.name(), &format!("cloth: ({shape}, colliders: [], {fields})"));
    }
    setup
}

fn fall(trial: &mut Trial) -> Result<(), Diagnostic> {
    let mut setup = sheets("pinning: None");
    setup.add("curtain", "cloth: (columns: 9, rows: 9, width: 1, height: 1, colliders: [])");
    setup.script = "if world.tick == 0 { world[\"curtain\"].cut(0.55); }".into();
    let mut play = trial.play(&setup)?;
    play.ticks(120)?;
    for (name, what) in [("grid", "a grid"), ("mesh", "a mesh"), ("curtain", "a piece cut from a curtain")] {
        trial.near(format!("fall of {what} in 2 s"), -1.0 - play.vector(name, "min").y, 2.0 * GRAVITY, 0.02, "m");
    }
    Ok(())
}

/// At unit mass, about the centre of mass. Each particle has a third of the triangles around it.
fn angular_momentum(play: &mut Play, name: &str) -> Result<Vec3, Diagnostic> {
    let (particles, center) = (play.particles(name)?, play.vector(name, "center"));
    let surfaces = play.0.frame().surfaces.into_iter().flat_map(|surfaces| surfaces.list.clone());
    let mut sum = Vec3::ZERO;
    for surface in surfaces.filter(|surface| *surface.entity == *name) {
        for corners in surface.topology.triangles() {
            let [a, b, c] = corners.map(|corner| surface.topology.rest_positions()[corner as usize]);
            let moments = corners.map(|it| &particles[it as usize]).map(|it| (it.position - center).cross(it.velocity));
            sum += moments.iter().sum::<Vec3>() * (b - a).cross(c - a).length() / 6.0;
        }
    }
    Ok(sum)
}

/// Each sheet is pinned all over, turned in its own plane at 6 rad/s, and let go.
fn spin(trial: &mut Trial) -> Result<(), Diagnostic> {
    let mut setup = sheets("gravity: (0, 0, 0), pinning: None, pins: [(min: (-1, -1, -1), max: (1, 1, 1))]");
    setup.script = r#"for name in ["grid", "mesh"] {
        if world.tick < 5 { world[name].rotation = vec3(0, 0, 5.73 * (world.tick + 1)); }
        if world.tick == 5 { world[name].release_pins(); }
    }"#
    .into();
    let mut play = trial.play(&setup)?;
    play.ticks(8)?;
    let before = FORMS.map(|form| angular_momentum(&mut play, form.name()));
    play.ticks(180)?;
    for (form, before) in FORMS.into_iter().zip(before) {
        let kept = 100.0 * angular_momentum(&mut play, form.name())?.z / before?.z;
        trial.near(format!("angular momentum of a {} after 3 s", form.name()), kept, 100.0, 0.02, "%");
    }
    Ok(())
}

/// The rail gathers speed for 5 s, and then keeps to 30 m/s while the swing dies away.
fn travel(trial: &mut Trial) -> Result<(), Diagnostic> {
    let mut setup = sheets("pinning: TopRow");
    setup.script = r#"let t = world.time;
        for name in ["grid", "mesh"] { world[name].position = vec3(0, 0, if t < 5 { 3 * t * t } else { 30 * t - 75 }); }"#
        .into();
    let mut play = trial.play(&setup)?;
    play.ticks(900)?;
    for name in FORMS.map(Form::name) {
        let depth = play.vector(name, "max").z - play.vector(name, "min").z;
        trial.within(format!("trail of a {name} on a rail at 30 m/s"), 1e3 * depth, 0.0, 20.0, "mm");
    }
    Ok(())
}
