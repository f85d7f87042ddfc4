//! Mesh files in scenes: their rules, their reloading and recording, and how they collide and are drawn.

mod colliding;
mod draping;
mod reloading;

use crate::commands::Folder;
use crate::harness::{Run, assert_near, sources};
use glam::Vec3;
use halyard_runtime::scene::assets::Asset;
use halyard_runtime::{Diagnostic, Project};
use std::fmt::Write;

/// An OBJ file of a box.
pub fn block(least: Vec3, most: Vec3) -> String {
    let outline = [(least.x, least.y), (least.x, most.y), (most.x, most.y), (most.x, least.y), (least.x, least.y)];

    swept(&outline, least.z, most.z) + "f 1 3 5 7\nf 8 6 4 2\n"
}

/// An OBJ file of a line in the XY plane, drawn out along Z. Where the line runs right, it faces up.
pub fn swept(line: &[(f32, f32)], back: f32, front: f32) -> String {
    let mut text = String::new();
    line.iter().for_each(|(x, y)| writeln!(text, "v {x} {y} {back}\nv {x} {y} {front}").unwrap());
    (1..line.len()).for_each(|at| writeln!(text, "f {} {} {} {}", 2 * at - 1, 2 * at, 2 * at + 2, 2 * at + 1).unwrap());
    text
}

pub fn cube(side: f32) -> String {
    block(Vec3::splat(-side / 2.0), Vec3::splat(side / 2.0))
}

pub fn square() -> String {
    swept(&[(-0.5, 0.0), (0.5, 0.0)], -0.5, 0.5)
}

/// Plays a scene that has one file, `it.obj`.
pub fn run_with(mesh: &str, scene: &str, script: &str) -> Run {
    let mut sources = sources(scene, script);
    sources.assets.insert("it.obj".into(), Asset::new(mesh.as_bytes()));
    Run::of(sources)
}

/// What is said of a scene whose third line is an entity with these fields.
fn problems(fields: &str) -> Vec<Diagnostic> {
    let scene = format!("Scene(\nparticle_budget: 1000, entities: [\n(name: \"thing\", {fields})])");
    let (cube, square) = (cube(1.0), square());
    let flawed = square.clone() + "f 1 1 2\n";
    let files = [
        ("scene.ron", &*scene),
        ("cube.obj", &cube),
        ("square.obj", &square),
        ("flawed.obj", &flawed),
        ("cut.glb", "glTF"),
        ("huge.obj", &self::cube(100.0)),
    ];
    Project::embedded("scene.ron", &files, None).map_or_else(|problems| problems, |project| project.problems())
}

#[track_caller]
fn assert_said(fields: &str, is_error: bool, words: &[&str]) {
    let [problem] = &problems(fields)[..] else { panic!("{fields}: {:?}", problems(fields)) };
    assert!(problem.is_error() == is_error && problem.place().unwrap().starts_with("scene.ron:3:"), "{problem}");
    let said = format!("{} {}", problem.cause, problem.remedy);
    assert!(words.iter().all(|word| said.contains(word)), "{problem}");
}

#[test]
fn mistakes_with_meshes_and_soft_bodies_name_the_line_the_file_and_the_cause() {
    let mistakes: [(&str, &[&str]); 15] = [
        (r#"mesh: (path: "gone.obj")"#, &["gone.obj", "no such file"]),
        (r#"collider: (shape: Mesh("cut.glb"))"#, &["cut.glb", "cannot be used"]),
        (r#"soft_body: (shape: Mesh(path: "square.obj"))"#, &["square.obj", "encloses no volume"]),
        (r#"mesh: (path: "")"#, &["empty"]),
        (r#"mesh: (path: "cube.obj", scale: 0)"#, &["`scale`", "positive"]),
        (r#"mesh: (path: "cube.obj", node: "lid")"#, &["cube.obj", "lid"]),
        (r#"cloth: (mesh: (path: "square.obj", subdivide: 10))"#, &["`subdivide", "particle_budget"]),
        (r#"cloth: (mesh: (path: "square.obj", subdivide: 5))"#, &["`subdivide", "particle_budget"]),
        ("cloth: (columns: 2, rows: 2, tear_strength: 0)", &["`tear_strength`"]),
        ("soft_body: (shape: Plane)", &["`Plane`", "soft body"]),
        ("soft_body: (poisson_ratio: 0.5)", &["`poisson_ratio`", "0.499"]),
        ("soft_body: (cell_size: 0)", &["`cell_size`", "positive"]),
        (r#"soft_body: (shape: Mesh("cube.obj"), cell_size: 1e-5)"#, &["particle_budget", "`cell_size`"]),
        (r#"soft_body: (pins: [(min: (0, 0, 0), max: (1, 1, 1), to: "thong")])"#, &["did you mean \"thing\""]),
        ("soft_body: (), cloth: (columns: 2, rows: 2)", &["both a cloth and a soft_body"]),
    ];
    mistakes.into_iter().for_each(|(fields, words)| assert_said(fields, true, words));
}

#[test]
fn doubtful_meshes_and_pins_are_warnings() {
    let pins = "pins: [(min: (0.4, 2, 0.4), max: (3, 3, 3))]";
    assert_said(&format!(r#"cloth: (mesh: (path: "square.obj"), {pins})"#), false, &["holds nothing", "(0.5, 0, 0.5)"]);
    assert_said(&format!("soft_body: (cell_size: 0.5, {pins})"), false, &["holds nothing", "(0.5, 0.5, 0.5)"]);
    assert_said(r#"cloth: (mesh: (path: "square.obj"), width: 5)"#, false, &["`width`", "no effect"]);
    assert_said(r#"mesh: (path: "flawed.obj"), collider: (shape: Mesh("flawed.obj"))"#, false, &["flawed.obj"]);
    assert_eq!(problems("soft_body: (cell_size: 50, pins: [(min: (0, 0, 0), max: (1, 1, 1))])"), []);
}

#[test]
fn check_reads_meshes_and_tells_what_it_mended() {
    let folder = Folder::with_script("");
    folder.write("scene.ron", "Scene(entities: [\n(name: \"rock\", mesh: (path: \"./ROCK.OBJ\"))])");
    assert!(folder.expect_without_gpu(2, "check scene.ron").errors.contains("scene.ron:2:"));
    folder.write("ROCK.OBJ", cube(1.0) + "f 1 1 2\n");
    let finished = folder.expect_without_gpu(0, "check scene.ron");
    assert!(finished.out.contains("with warnings") && finished.errors.contains("ROCK.OBJ"), "{finished:?}");
}

#[test]
fn scripts_spawn_the_meshes_that_the_scene_has_and_no_others() {
    let scene =
        r#"Scene(entities: [(name: "floor", collider: (shape: Plane)), (name: "model", mesh: (path: "it.obj"))])"#;
    let script = r#"fn tick(world) {
        let mesh = #{ path: if world.tick == 60 { "other.obj" } else { "it.obj" }, scale: 3, up: "Z" };
        if world.tick % 60 == 0 {
            world.spawn(#{ name: `big ${world.tick}`, position: vec3(0, 2, 0), body: "Dynamic", collider: #{ shape: #{ Mesh: mesh } } });
        }
    }"#;
    let mut run = run_with(&cube(1.0), scene, script);
    assert_near(run.ticks(60).position("big 0").y, 1.5, 0.001);
    let said = run.simulation.step().unwrap().problems[0].to_string();
    assert!(said.contains("other.obj") && said.contains("only the files that its scene names"), "{said}");
}

#[test]
fn a_mesh_in_the_wrong_field_or_the_wrong_units_is_told_how_to_be_written() {
    assert_said(r#"mesh: (path: "square.obj"), cloth: (columns: 4, rows: 4)"#, false, &["`cloth: (mesh: (path"]);
    assert_said(r#"mesh: (path: "cube.obj"), soft_body: (cell_size: 1)"#, false, &["`soft_body: (shape: Mesh(path"]);
    assert_said(r#"cloth: (mesh: (path: "huge.obj"))"#, false, &["100 × 100 × 100 m", "scale: 0.01"]);
    assert_said(r#"soft_body: (shape: Mesh("huge.obj"), cell_size: 1)"#, true, &["100 × 100 × 100 m", "`scale`"]);
    assert_eq!(problems(r#"cloth: (mesh: (path: "huge.obj", scale: 0.5))"#), []);
    let [warning] = &problems("body: Dynamic, soft_body: (cell_size: 1)")[..] else { panic!("one warning is due") };
    assert!(!warning.cause.contains("falls through") && warning.remedy.contains("remove `body`"), "{warning}");
}

#[test]
fn a_file_named_in_the_wrong_case_is_suggested() {
    let folder = Folder::with_script("");
    folder.write("Fox.obj", cube(1.0));
    folder.write("scene.ron", r#"(entities: [(name: "fox", mesh: (path: "fox.obj"))])"#);
    // Some file systems find it as it is.
    match Project::open(folder.path("scene.ron")) {
        Ok(_) => assert!(folder.path("fox.obj").exists()),
        Err(problems) => assert!(problems[0].remedy.contains(r#"did you mean "Fox.obj""#), "{}", problems[0]),
    }
}

#[test]
fn cutting_a_cloth_too_far_down_speaks_of_the_cloth() {
    let scene = r#"(entities: [(name: "flag", cloth: (columns: 2, rows: 2))])"#;
    let mut run = Run::scripted(scene, r#"fn start(world) { world["flag"].cut(50); }"#);
    assert!(run.simulation.step().unwrap().problems[0].cause.contains("down a cloth"));
}
