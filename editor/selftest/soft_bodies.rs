//! Soft bodies against linear elasticity.

use super::play::Setup;
use super::{GRAVITY, Trial};
use halyard_runtime::Diagnostic;

const FLOOR: &str = "collider: (shape: Plane)";

/// A block on the floor shortens by ρ g H² / 2E, and touches the floor however small it is.
pub fn block(trial: &mut Trial) -> Result<(), Diagnostic> {
    for cell_size in [0.25, 0.1].into_iter().take(if trial.is_full { 2 } else { 1 }) {
        let mut setup = Setup::default();
        let fields = format!("young_modulus: 2e5, poisson_ratio: 0, cell_size: {cell_size}");
        setup.add("floor", FLOOR).add("block", &format!("position: (0, 0.51, 0), soft_body: ({fields})"));
        setup
            .add("sweet", "position: (2, 0.03, 0), soft_body: (shape: Box(size: (0.03, 0.01, 0.03)), cell_size: 0.01)");
        let mut play = trial.play(&setup)?;
        let height = play.ticks(180)?.vector("block", "max").y - play.vector("block", "min").y;
        let expected = 1e3 * 1000.0 * GRAVITY / (2.0 * 2e5);
        trial.near(format!("shortening of 1 m, in cells of {cell_size} m"), 1e3 * (1.0 - height), expected, 0.1, "mm");
        for name in ["block", "sweet"].into_iter().filter(|_| cell_size == 0.25) {
            trial.within(format!("gap under the {name}"), 1e3 * play.vector(name, "min").y, 0.0, 1.0, "mm");
        }
    }
    Ok(())
}

/// A clamped beam sags by q L⁴ / 8EI, and a little more in shear.
pub fn beam(trial: &mut Trial) -> Result<(), Diagnostic> {
    let foam = "shape: Box(size: (0.55, 0.1, 0.1)), density: 100, young_modulus: 5e5";
    let plastic = "shape: Box(size: (0.5714, 0.02, 0.02)), density: 1100, young_modulus: 1e9";
    let steel = "shape: Box(size: (1.1429, 0.01, 0.01)), density: 7800, young_modulus: 2e11, poisson_ratio: 0.3";
    // Each with where its clamp ends, half its depth, and its sag and tolerance.
    let beams = [
        ("foam, ν = 0.3", format!("{foam}, poisson_ratio: 0.3"), -0.2, 0.05, 16.5, 0.1),
        ("foam, ν = 0.48", format!("{foam}, poisson_ratio: 0.48"), -0.2, 0.05, 16.5, 0.1),
        ("a bar of 1 GPa", plastic.into(), -0.2142, 0.01, 2.53, 0.15),
        ("a bar of steel", steel.into(), -0.4285, 0.005, 5.74, 0.15),
    ];
    for (what, fields, clamp, half_depth, sag, tolerance) in beams.into_iter().take(if trial.is_full { 4 } else { 3 }) {
        let mut setup = Setup::default();
        let pins = format!("pins: [(min: (-1, -1, -1), max: ({clamp}, 1, 1))]");
        setup.add("beam", &format!("soft_body: ({fields}, damping_ratio: 1, {pins})"));
        let mut play = trial.play(&setup)?;
        let ticks = if what.ends_with("steel") { 1500 } else { 90 };
        // The mean of what is left of its ringing.
        let (mut sum, _) = (0.0, play.ticks(ticks)?);
        for _ in 0..ticks / 3 {
            sum -= play.ticks(1)?.vector("beam", "min").y;
        }
        trial.near(format!("sag of {what}"), 1e3 * (sum / (ticks / 3) as f32 - half_depth), sag, tolerance, "mm");
    }
    Ok(())
}

/// The faces of a unit cube at `x`, but for the last `missing`.
fn cube(x: f32, missing: usize) -> String {
    let corners = (0..8).map(|corner| format!("v {} {} {}\n", x + (corner & 1) as f32, corner >> 1 & 1, corner >> 2));
    let faces = ["-8 -6 -5 -7", "-4 -3 -1 -2", "-8 -4 -2 -6", "-7 -5 -1 -3", "-8 -7 -3 -4", "-6 -2 -1 -5"];
    corners.chain(faces[..6 - missing].iter().map(|face| format!("f {face}\n"))).collect()
}

/// A mesh is filled wherever its winding number says that it is solid.
pub fn filling(trial: &mut Trial) -> Result<(), Diagnostic> {
    let meshes = [
        ("a cube with no lid", cube(0.0, 1), 1.0),
        ("two cubes that overlap by half", cube(0.0, 0) + cube(0.5, 0).as_str(), 1.5),
    ];
    for (what, mesh, volume) in meshes {
        let mut setup = Setup::default();
        let fields = format!("shape: Mesh(path: \"{}\"), cell_size: 0.25, young_modulus: 2e6", setup.add_mesh(mesh));
        setup.add("floor", FLOOR).add("body", &format!("position: (0, 0.01, 0), soft_body: ({fields})"));
        let mut play = trial.play(&setup)?;
        trial.near(format!("mass of {what}"), play.ticks(20)?.number("body", "mass"), 1000.0 * volume, 0.02, "kg");
        trial.near("its height", play.vector("body", "max").y, 1.0, 0.02, "m");
    }
    Ok(())
}
