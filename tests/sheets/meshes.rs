//! Mesh cloth obeys the same physics as a grid, and keeps the look that it was given.

use super::{rectangle, surface, vertices, with_mesh};
use crate::harness::{Run, assert_near};
use glam::{Quat, Vec2, Vec3, vec2, vec3};

fn run(settings: &str, placement: &str, fields: &str, mesh: &str) -> Run {
    let cloth = format!("(name: \"cloth\", {placement} cloth: (mesh: (path: \"it.obj\"), {fields}))");
    Run::of(with_mesh(&format!("Scene({settings} entities: [{cloth}])"), "", mesh))
}

/// A 2 m square whose edges differ a hundredfold in length.
fn uneven_square() -> String {
    surface(14, 12, |uv| vec3(2.0 * uv.x * uv.x * uv.x.sqrt() - 1.0, -2.0 * uv.y, 0.0))
}

#[track_caller]
fn assert_still(run: &mut Run) {
    let outline = |run: &Run| ["center", "min", "max"].map(|reading| run.vector("cloth", reading));
    let (before, after) = (outline(run), outline(run.ticks(15)));
    assert!((0..3).all(|index| after[index].distance(before[index]) < 1e-3), "from {before:?} to {after:?}");
}

#[test]
fn a_mesh_hangs_with_its_own_weight() {
    for mesh in [rectangle(8, 8, Vec2::splat(2.0)), rectangle(32, 32, Vec2::splat(2.0)), uneven_square()] {
        let mut run = run("", "", "density: 0.25, pinning: TopRow", &mesh);
        assert_still(run.ticks(270));
        assert_near(run.number("cloth", "mass"), 1.0, 1e-5);
        assert_near(run.vector("cloth", "pin_force").y, -9.81, 0.02);
        assert!((2.0..=2.1).contains(&-run.vector("cloth", "min").y));
        assert!(run.number("cloth", "max_strain") <= 0.05);
    }
}

#[test]
fn wind_presses_on_a_mesh_with_the_square_of_its_speed() {
    for (mesh, area) in [(rectangle(2, 2, Vec2::ONE), 1.0), (uneven_square(), 4.0)] {
        for (speed, pressure) in [(10.0_f32, 61.25), (-20.0, -245.0)] {
            let wind = format!("gravity: (0, 0, 0), wind: (direction: (0, 0, {speed}), strength: {}),", speed.abs());
            let mut run = run(&wind, "", "pins: [(min: (-2, -3, -1), max: (2, 1, 1))]", &mesh);
            assert_near(run.ticks(2).vector("cloth", "pin_force").z, pressure * area, 0.02);
        }
    }
}

#[test]
fn a_mesh_is_unpinned_unless_asked_and_one_that_lies_flat_is_pinned_as_seen_from_above() {
    let flat = surface(9, 9, |uv| vec3(uv.x, 0.0, uv.y));
    assert_near(run("air_density: 0,", "", "damping: 1", &flat).ticks(60).vector("cloth", "center").y, -4.905, 0.02);
    let mut run = run("", "", "pinning: TopRow, damping: 0.98", &flat);
    assert!(run.ticks(150).vector("cloth", "center").distance(vec3(0.5, -0.5, 0.0)) < 0.03);
}

#[test]
fn tethers_let_a_curled_mesh_unroll_to_its_whole_length() {
    let half_pipe = surface(5, 21, |uv| vec3(0.4 * uv.x, 0.0, 0.0) + Quat::from_rotation_x(3.0 * uv.y) * Vec3::Y * 0.5);
    let mut run = run("", "", "damping: 0.98, pins: [(min: (-1, 0.499, -1), max: (1, 1, 1))]", &half_pipe);
    assert_near(0.5 - run.ticks(150).vector("cloth", "min").y, 1.5, 0.02);
}

#[test]
fn fins_slivers_and_separate_pieces_stay_calm() {
    let mut mesh = rectangle(5, 5, Vec2::ONE);
    // Two fins on one inner edge, a needle, and a triangle on its own.
    mesh += "v 0.1 -0.6 0.3\nv 0.1 -0.6 -0.3\nf 13 18 26\nf 18 13 27\nv -0.4999 -1.0005 0\nf 21 28 22\n";
    mesh += "v 1 0 0\nv 1.3 0 0\nv 1 -0.3 0\nf 29 31 30\n";
    let mut run = run("", "", "pinning: TopRow, stiffness: 1, damping: 0.98", &mesh);
    assert_still(run.ticks(300));
    assert_eq!((run.number("cloth", "pieces"), run.number("cloth", "particles")), (2.0, 31.0));
    assert_near(run.vector("cloth", "pin_force").y, -9.81 * run.number("cloth", "mass"), 0.02);
    assert!(run.number("cloth", "max_strain") <= 0.05);
}

#[test]
fn hard_normals_and_seams_turn_with_the_cloth() {
    let corner = "v 0 0 0\nv 0 1 0\nv 1 0 0\nv 0 0 1\nvn 0 0 1\nvn 1 0 0\n\
        vt 0 0\nvt 0.5 0\nvt 0 0.5\nvt 1 0.5\nvt 0.5 0.5\nvt 1 1\nf 1/1/1 3/2/1 2/3/1\nf 1/4/2 2/6/2 4/5/2\n";
    let mut run = run("gravity: (0, 0, 0),", "rotation: (0, 0, 90),", "", corner);
    assert_eq!(run.number("cloth", "particles"), 4.0);
    let vertices = vertices(&mut run, 6);
    // Turned, X is Y and Y is -X. In a file, v runs up.
    for (position, uv, normal, tangent) in [
        (Vec3::ZERO, vec2(0.0, 1.0), Vec3::Z, Vec3::Y),
        (Vec3::ZERO, vec2(1.0, 0.5), Vec3::Y, Vec3::NEG_Z),
        (Vec3::NEG_X, vec2(0.0, 0.5), Vec3::Z, Vec3::Y),
        (Vec3::Z, vec2(0.5, 0.5), Vec3::Y, Vec3::NEG_Z),
    ] {
        let vertex = vertices.iter().find(|vertex| vec2(vertex.u, vertex.v) == uv).unwrap();
        let errors = [vertex.position - position, vertex.normal - normal, vertex.tangent - tangent];
        assert!(errors.iter().all(|error| error.length() < 0.01) && vertex.handedness == 1.0, "{vertex:?}");
    }
}

#[test]
fn a_disc_of_many_spokes_hangs_from_its_rim() {
    let rim = (0..200).map(|spoke| Quat::from_rotation_z(spoke as f32 * std::f32::consts::TAU / 200.0) * Vec3::X);
    let mut mesh: String = rim.map(|at| format!("v {} {} 0\n", at.x, at.y)).collect();
    mesh += "v 0 0 0\n";
    mesh.extend((1..=200).map(|spoke| format!("f 201 {spoke} {}\n", spoke % 200 + 1)));
    let mut run = run("", "", "pinning: TopRow, shear_stiffness: 200, damping: 0.98", &mesh);
    assert_still(run.ticks(120));
    assert_near(run.vector("cloth", "pin_force").y, -9.81 * 0.2 * std::f32::consts::PI, 0.02);
    assert_near(run.vector("cloth", "min").y, -1.0, 0.05);
}

#[test]
fn a_new_export_rebuilds_its_cloth_alone_and_keeps_its_pins() {
    let scene = r#"Scene(entities: [(name: "flag", position: (3, 0, 0), rotation: (60, 0, 0), cloth: (columns: 4, rows: 4)),
        (name: "cloth", cloth: (mesh: (path: "it.obj"), pins: [(min: (-1, -0.01, -1), max: (1, 1, 1))]))])"#;
    let [mut run, mut untouched] = [0; 2].map(|_| Run::of(with_mesh(scene, "", &rectangle(3, 3, Vec2::ONE))));
    let files = with_mesh(scene, "", &rectangle(6, 6, Vec2::ONE)).assets;
    run.ticks(10).apply(halyard_runtime::simulation::Input::Assets { files, edits: Vec::new() }).ticks(40);
    assert_eq!(run.number("cloth", "particles"), 36.0);
    assert_near(run.vector("cloth", "pin_force").y, -9.81 * 0.2, 0.02);
    assert_eq!(run.vector("flag", "center"), untouched.ticks(50).vector("flag", "center"));
}
