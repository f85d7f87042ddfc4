//! Joints and skins are where glTF puts them, and other things follow and meet them.

use super::formulas::Reference;
use super::{play, play_bytes};
use crate::character_files::{Gltf, figure};
use crate::harness::assert_near;
use crate::meshes::samples::sample;
use glam::{DVec3, Quat, Vec3, vec3};

/// Plays a looping clip, and compares every joint and vertex with the formulas at each of `ticks`.
fn assert_follows_the_formulas(file: Vec<u8>, clip: &str, (scale, speed): (f64, f64), ticks: &[u32]) {
    let reference = Reference::new(&file);
    let mut run = play_bytes(file, &format!(r#"clip: "{clip}", scale: {scale}, speed: {speed}"#), "", "");
    for &tick in ticks {
        run.ticks(tick - run.simulation.tick() as u32);
        let at = (clip, (f64::from(tick) * speed / 60.0) % f64::from(run.number("hero", "clip_duration")));
        let world = run.simulation.world();
        let model = world.entities["hero"].spec.character.as_ref().unwrap().model();
        for (node, matrix) in reference.nodes(at).into_iter().enumerate() {
            let name = reference.json["nodes"][node]["name"].as_str().unwrap();
            let error = run.position(&format!("hero/{name}")).as_dvec3().distance(matrix.w_axis.truncate() * scale);
            assert!(error < 1e-4, "{clip}: {name} is {error} m out at tick {tick}");
            let Some(mesh) = model.meshes.iter().find(|mesh| model.nodes[mesh.node].name == name) else { continue };
            let (posed, expected) = (mesh.posed_positions(model, &world.poses["hero"]), reference.vertices(node, at));
            assert_eq!(posed.len(), expected.len());
            // The importer numbers the vertices in its own order.
            let gap = |at: &DVec3, others: &[DVec3]| others.iter().map(|it| it.distance(*at)).fold(f64::MAX, f64::min);
            let (posed, expected): (Vec<_>, Vec<_>) =
                posed.iter().zip(expected).map(|(one, other)| (one.as_dvec3(), other * scale)).unzip();
            let gaps = posed.iter().map(|at| gap(at, &expected)).chain(expected.iter().map(|at| gap(at, &posed)));
            let error = gaps.fold(0.0, f64::max);
            assert!(error < 1e-4, "{clip}: the mesh {name} is {error} m out at tick {tick}");
        }
    }
}

/// The figure, with a clip for each kind of key. Each moves, turns, scales and morphs it.
fn keyed_figure() -> Gltf {
    let (mut file, times) = (figure(), [0.11, 0.43, 1.0]);
    let turns = [0.3, 2.9, -1.0].map(|angle| Quat::from_axis_angle(vec3(0.6, 0.0, 0.8), angle).to_array());
    let channels: [(_, &[f32]); 4] = [
        ((0, "translation"), &[0.0, 0.0, 0.0, 1.0, 0.5, 0.0, -2.0, 0.0, 0.3]),
        ((1, "rotation"), turns.as_flattened()),
        ((0, "scale"), &[1.0, 1.0, 1.0, 1.5, 0.7, 1.0, 1.0, 2.0, 0.5]),
        ((2, "weights"), &[0.0, 1.0, -0.2]),
    ];
    for (target, values) in channels {
        file.channel("LINEAR", target, "LINEAR", (&times, values));
        file.channel("STEP", target, "STEP", (&times, values));
        let with_tangents = values.chunks(values.len() / 3).flat_map(|value| {
            let scaled = move |factor: f32, shift: f32| value.iter().map(move |it| it * factor + shift);
            scaled(0.5, -0.3).chain(scaled(1.0, 0.0)).chain(scaled(-0.4, 0.7))
        });
        file.channel("CUBICSPLINE", target, "CUBICSPLINE", (&times, &with_tangents.collect::<Vec<_>>()));
    }
    file
}

#[test]
fn linear_step_and_cubic_keys_and_morph_targets_follow_the_formulas() {
    for clip in ["LINEAR", "STEP", "CUBICSPLINE"] {
        assert_follows_the_formulas(keyed_figure().glb(), clip, (1.0, 1.0), &[0, 3, 14, 31, 59, 77, 610]);
        assert_follows_the_formulas(keyed_figure().glb(), clip, (0.5, 0.75), &[20, 95]);
    }
}

#[test]
#[ignore = "needs HALYARD_SAMPLE_MESHES"]
fn the_fox_and_the_knight_follow_the_formulas() {
    for clip in ["Survey", "Walk", "Run"] {
        assert_follows_the_formulas(sample("Fox.glb"), clip, (0.01, 1.0), &[0, 17, 251]);
    }
    for clip in ["Running_A", "Lie_Down", "2H_Melee_Attack_Spin"] {
        assert_follows_the_formulas(sample("Knight.glb"), clip, (1.0, 1.0), &[0, 29, 203]);
    }
}

#[test]
fn a_child_a_pin_and_a_rope_follow_a_joint() {
    let others = r#"(name: "lamp", parent: "hero/hat", position: (0, 0.5, 0), light: ()),
        (name: "flag", position: (0, 2.6, 0.5), cloth: (columns: 4, rows: 4, width: 0.3, height: 0.3, pinning: None,
            pins: [(min: (-1, -0.01, -1), max: (1, 1, 1), to: "hero/waist")])),
        (name: "bob", position: (0, 1.5, -1), body: Dynamic(mass: 1)),
        (name: "line", rope: (from: (entity: "hero/hat", offset: (0, 0, -1)), to: (entity: "bob"))),"#;
    let mut run = play(&figure(), "looping: false, speed: 0.5", others, "");
    run.ticks(125);
    assert!(run.position("lamp").distance(vec3(1.5, 1.0, 0.0)) < 1e-4);
    let held = super::particles(&run, "flag");
    assert!(held[0].midpoint(held[3]).distance(vec3(1.6, 1.0, 0.5)) < 1e-3, "{held:?}");
    assert_near(run.position("bob").distance(vec3(1.0, 1.0, -1.0)), 0.5, 0.02);
}

#[test]
fn cloth_ropes_and_bodies_rest_on_a_character_by_default_and_on_its_mesh() {
    // Bowed, its upper half lies level along +X at a height of 1 m.
    let others = r#"(name: "towel", position: (0.45, 1.4, 0.6), rotation: (90, 0, 0),
            cloth: (columns: 5, rows: 16, width: 0.25, height: 1.2, pinning: None)),
        (name: "left", position: (0.8, 1.35, -0.7)), (name: "right", position: (0.8, 1.35, 0.7)),
        (name: "line", rope: (from: (entity: "left"), to: (entity: "right"), length: 1.62)),
        (name: "ball", position: (1.2, 1.6, 0), body: Dynamic(mass: 1), collider: (shape: Sphere(radius: 0.05))),"#;
    let mut file = figure();
    let bowed = Quat::from_rotation_z(-90_f32.to_radians()).to_array();
    file.channel("Bowed", (1, "rotation"), "STEP", (&[0.0], &bowed));
    for (collision, is_solid) in [("", true), ("collision: Mesh", true), ("collision: None", false)] {
        let mut run = play(&file, &format!(r#"clip: "Bowed", {collision}"#), others, "");
        run.ticks(24);
        assert_eq!(run.position("ball").y > 1.1, is_solid, "{collision}");
        run.ticks(16);
        assert_eq!(run.vector("towel", "max").y > 1.1, is_solid, "{collision}");
        let strand = run.simulation.frame().strands.remove(0);
        assert_eq!(strand.points[strand.points.len() / 2].0.y > 1.1, is_solid, "{collision}");
    }
}

#[test]
fn a_list_of_colliders_may_name_the_whole_character() {
    let drop_on = |colliders: &str| {
        let sheet = format!(
            r#"(name: "sheet", position: (0, 2.6, 0.5), rotation: (90, 0, 0),
                cloth: (columns: 8, rows: 8, width: 1, height: 1, pinning: None, colliders: [{colliders}]))"#
        );
        play(&figure(), "speed: 0", &sheet, "").ticks(40).vector("sheet", "max").y
    };
    assert!(drop_on(r#""hero""#) > 2.3 && drop_on("") < 2.0);
}

#[test]
fn a_script_blends_to_a_clip_with_no_jump() {
    let script = r#"fn tick(world) { if world.tick == 30 { world["hero"].play("Spread", 0.5); } }"#;
    let mut run = play(&figure(), "", "", script);
    let path: Vec<_> = (0..70).map(|_| run.ticks(1).position("hero/hat")).collect();
    let jerk = path.windows(3).map(|at| (at[0] - 2.0 * at[1] + at[2]).length()).fold(0.0, f32::max);
    assert!(jerk < 0.01, "{jerk}");
    assert!(path[40].x > 0.3 && path[59].distance(Vec3::Y * 2.0) < 1e-5);
    assert_near(run.number("hero", "clip_time"), 40.0 / 60.0, 1e-5);
}
