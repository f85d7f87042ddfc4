//! A fabric's stiffnesses, each in every form that cloth can take.

use super::play::{Form, Setup, Sheet};
use super::{GRAVITY, Trial};
use crate::sample_meshes;
use glam::{Vec3, uvec2, vec2, vec3};
use halyard_runtime::Diagnostic;

/// A hanging sheet lengthens by ρ g L² / 2E, where E is the stiffness of the threads that run down it.
pub fn stretch(trial: &mut Trial) -> Result<(), Diagnostic> {
    let resolutions = [(uvec2(4, 24), ""), (uvec2(16, 160), "substeps: 2,")];
    for (cells, substeps) in resolutions.into_iter().take(if trial.is_full { 2 } else { 1 }) {
        for (grain, stiffness) in [(0, 1500.0), (90, 6000.0)] {
            let fields = format!(
                "{substeps} density: 2, stretch_stiffness: 1500, weft_stiffness: 6000, grain: {grain}, damping: 0.9"
            );
            let mut setup = Setup::in_vacuum();
            for form in Form::ALL {
                setup.add_sheet(
                    form.name(),
                    form,
                    Sheet { cells, size: vec2(0.3, 2.0), placement: "", fields: &fields },
                );
            }
            let mut play = trial.play(&setup)?;
            play.ticks(60)?;
            for name in Form::ALL.map(Form::name) {
                let (rest, present) = play.hem(name)?;
                let what = format!("{name}, {} cells long, grain {grain}°", cells.y);
                trial.near(what, 1e3 * (rest.y - present.y), 1e3 * 2.0 * GRAVITY * 4.0 / (2.0 * stiffness), 0.05, "mm");
            }
        }
    }
    Ok(())
}

/// A wide sheet is pulled sideways by its weight. Shear alone would move its hem 1.25 mm; its tension takes a little.
pub fn shear(trial: &mut Trial) -> Result<(), Diagnostic> {
    let fields =
        "stretch_stiffness: 1000, shear_stiffness: 10, bending_stiffness: 1e-3, gravity: (0.5, -9.81, 0), damping: 0.9";
    let cells = if trial.is_full { uvec2(80, 20) } else { uvec2(32, 10) };
    let mut setup = Setup::in_vacuum();
    for form in Form::ALL {
        setup.add_sheet(form.name(), form, Sheet { cells, size: vec2(2.0, 0.5), placement: "", fields });
    }
    let mut play = trial.play(&setup)?;
    play.ticks(50)?;
    for name in Form::ALL.map(Form::name) {
        let (rest, present) = play.hem(name)?;
        trial.near(format!("shift of the hem, {name}"), 1e3 * (present.x - rest.x), 1.17, 0.15, "mm");
    }
    Ok(())
}

/// Peirce's cantilever: a level strip with ρ g L³ / B of 3, 8 and 30 dips as the heavy elastica does.
pub fn bending(trial: &mut Trial) -> Result<(), Diagnostic> {
    let strips = [(1e-3, 20), (1e-3, 40), (3e-5, 20), (1e-6, 20), (1e-6, 40)];
    for (stiffness, cells) in strips.into_iter().take(if trial.is_full { 5 } else { 1 }) {
        let fields = format!("bending_stiffness: {stiffness}, damping: 0.9");
        let (mut setup, mut expected) = (Setup::in_vacuum(), Vec::new());
        for (load, dip) in [(3.0, 20.0), (8.0, 41.5), (30.0, 68.6)] {
            let length = libm::cbrtf(load * stiffness / (0.2 * GRAVITY));
            for form in Form::ALL {
                let name = format!("{}, ρgL³/B = {load}, B = {stiffness:e}, {cells} cells", form.name());
                let (size, cells) = (vec2(0.2, 1.0) * length, uvec2(cells / 5, cells));
                let entity = expected.len().to_string();
                setup.add_sheet(
                    &entity,
                    form,
                    Sheet { cells, size, placement: "rotation: (90, 0, 0),", fields: &fields },
                );
                expected.push((name, length, dip));
            }
        }
        let mut play = trial.play(&setup)?;
        play.ticks(if stiffness < 1e-4 { 40 } else { 80 })?;
        for (index, (name, length, dip)) in expected.into_iter().enumerate() {
            let (rest, tip) = play.hem(&index.to_string())?;
            let reach = -tip.z - (-rest.y - length);
            trial.within(name, libm::atan2f(-tip.y, reach).to_degrees(), dip, 3.0, "°");
        }
    }
    Ok(())
}

/// With no force on them, pleats and a dome stay as they were modelled, unless `rest_shape` says otherwise.
pub fn rest_shape(trial: &mut Trial) -> Result<(), Diagnostic> {
    const DEPTH: f32 = 0.078;
    let mut setup = Setup::in_vacuum();
    setup.settings += "gravity: (0, 0, 0),";
    let zigzag = |across: f32| DEPTH * (2.0 * (3.0 * across).fract() - 1.0).abs();
    let pleats =
        setup.add_mesh(sample_meshes::surface(uvec2(13, 6), 0.0, |at| vec3(0.3 * at.x, -0.3 * at.y, zigzag(at.x))));
    let dome = setup.add_mesh(sample_meshes::disc(8, |at| 0.3 * vec3(at.x, 1.0 - at.length_squared(), -at.y)));
    for (name, mesh, shape) in
        [("pleats", &pleats, "Modelled"), ("dome", &dome, "Modelled"), ("opened", &pleats, "Flat")]
    {
        setup.add(
            name,
            &format!(
                "cloth: (mesh: (path: \"{mesh}\"), rest_shape: {shape}, fabric: Canvas, damping: 0.99, colliders: [])"
            ),
        );
    }
    let mut play = trial.play(&setup)?;
    play.ticks(600)?;
    for name in ["pleats", "dome"] {
        let moved = play.rest_and_present(name)?.iter().map(|(rest, now)| rest.distance(*now)).fold(0.0, f32::max);
        trial.within(format!("largest move of modelled {name}"), 1e3 * moved, 0.0, 1.0, "mm");
    }
    let opened: Vec<Vec3> = play.particles("opened")?.iter().map(|particle| particle.position).collect();
    let width = opened.iter().flat_map(|one| opened.iter().map(|other| one.distance(*other))).fold(0.0, f32::max);
    let diagonal = vec2(vec2(0.3, 6.0 * DEPTH).length(), 0.3).length();
    trial.near("diagonal of pleats with a flat rest shape", width, diagonal, 0.1, "m");
    Ok(())
}
