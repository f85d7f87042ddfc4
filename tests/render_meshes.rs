//! A fine or thick mesh that rides on a coarse cloth.

use crate::commands::Folder;
use crate::export::bake;
use crate::harness::{Run, assert_near, gpu, sources};
use glam::{Quat, Vec3, vec3};
use halyard_runtime::scene::assets::Asset;
use halyard_runtime::{Sources, Vertex};
use std::fmt::Write;

const GRID: &str = "columns: 7, rows: 7, width: 1, height: 1";
const MESH: &str = r#"mesh: (path: "coarse.obj"), pinning: TopRow"#;
const QUILT: &str = r#"render_mesh: (path: "quilt.obj")"#;
const THICKNESS: f32 = 0.04;
/// The quilt's vertices along a side.
const FINE: usize = 24;

/// An OBJ file of metre squares that lie as a grid does, at these depths. Each has its own UVs, normal and colour.
fn sheets(count: usize, depths: &[f32]) -> String {
    let (mut text, mut last) = (String::new(), 0);
    for &depth in depths {
        for (row, column) in (0..count).flat_map(|row| (0..count).map(move |column| (row, column))) {
            let [u, v] = [column, row].map(|step| step as f32 / (count - 1) as f32);
            writeln!(text, "v {} {} {depth} {u} 0 1\nvt {} {}\nvn 0.6 0 0.8", u - 0.5, -v, 2.0 * u, 1.0 - v).unwrap();
            last += 1;
            if row > 0 && column > 0 {
                let [a, b, c, d] = [last - count - 1, last - 1, last, last - count].map(|it| format!("{it}/{it}/{it}"));
                writeln!(text, "f {a} {b} {c}\nf {a} {c} {d}").unwrap();
            }
        }
    }
    text
}

fn scene(fields: &str, others: &str) -> String {
    format!(r#"Scene(entities: [(name: "cloth", position: (0, 2, 0), cloth: ({fields})), {others}])"#)
}

fn with_files(scene: &str, script: &str) -> Sources {
    let mut sources = sources(scene, script);
    let quilt = sheets(FINE, &[THICKNESS / 2.0, -THICKNESS / 2.0]);
    for (name, text) in [("coarse.obj", sheets(7, &[0.0])), ("quilt.obj", quilt), ("plate.obj", sheets(3, &[0.0]))] {
        sources.assets.insert(name.into(), Asset::new(text.as_bytes()));
    }
    sources
}

/// The corners of the first surface's triangles, in the world.
fn corners(run: &mut Run) -> Vec<Vertex> {
    let surfaces = run.simulation.frame().surfaces.unwrap();
    let ((vertices, indices), surface) = (surfaces.read(gpu()).unwrap(), &surfaces.list[0]);
    let corner = |index: u32| vertices[surface.base_vertex as usize + indices[index as usize] as usize];
    surface.indices.clone().map(corner).map(|it| Vertex { position: surface.origin + it.position, ..it }).collect()
}

#[test]
fn at_rest_it_is_the_mesh_with_its_own_uvs_normals_and_colours() {
    let turn = Quat::from_rotation_y(50_f32.to_radians());
    for fields in [GRID, MESH, "columns: 9, rows: 9, width: 1, height: 1, outline: Disc"] {
        let scene = scene(&format!("{fields}, {QUILT}"), "").replace("cloth: ", "rotation: (0, 50, 0), cloth: ");
        let mut run = Run::of(with_files(&scene, ""));
        let (drawn, frame) = (corners(&mut run), run.simulation.frame());
        let mesh = frame.world.entities["cloth"].spec.deforming_mesh().unwrap().mesh();
        assert_eq!(drawn.len(), 12 * (FINE - 1) * (FINE - 1));
        for (drawn, &index) in drawn.iter().zip(mesh.triangles.as_flattened()) {
            let authored = mesh.vertices[index as usize];
            let at = mesh.positions[authored.position as usize];
            assert!(drawn.position.distance(turn * at + 2.0 * Vec3::Y) < 1e-5, "{fields}: {drawn:?}");
            assert!(drawn.normal.distance(turn * vec3(0.6, 0.0, 0.8)) < 1e-4, "{fields}: {drawn:?}");
            assert!((drawn.u - 2.0 * (at.x + 0.5)).abs() < 1e-5 && (drawn.v + at.y).abs() < 1e-5, "{drawn:?}");
        }
        let colors = &frame.surfaces.as_ref().unwrap().list[0].topology.attributes().colors;
        assert!(!colors.is_empty() && *colors == mesh.attributes.colors);
    }
}

#[test]
fn on_an_arc_it_is_round_and_keeps_its_thickness() {
    // A strip is pinned, particle by particle, to a quarter of a circle. Its six chords turn by 15° each.
    let step = 15_f32.to_radians();
    let radius = 1.0 / 12.0 / libm::sinf(step / 2.0);
    let (mut pins, mut hooks, mut script) = (String::new(), String::new(), String::new());
    for row in 0..7 {
        let (y, Vec3 { y: up, z: out, .. }) =
            (-row as f32 / 6.0, Quat::from_rotation_x(step * row as f32) * Vec3::Z * radius);
        write!(pins, r#"(min: (-1, {}, -1), max: (1, {}, 1), to: "{row}"),"#, y - 0.01, y + 0.01).unwrap();
        write!(hooks, r#"(name: "{row}", position: (0, {}, 0)),"#, 2.0 + y).unwrap();
        write!(script, r#"world["{row}"].position = vec3(0, {}, {});"#, 2.0 + up, out - radius).unwrap();
    }
    for fields in [GRID, r#"mesh: (path: "coarse.obj")"#] {
        let scene = scene(&format!("{fields}, pinning: None, pins: [{pins}], {QUILT}"), &hooks);
        let mut run = Run::of(with_files(&scene, &format!("fn tick(world) {{ {script} }}")));
        let drawn = corners(run.ticks(3));
        let inner = drawn.iter().filter(|it| (0.17..0.83).contains(&it.v) && (0.34..1.66).contains(&it.u));
        let heights: Vec<_> =
            inner.map(|it| (it.position - vec3(it.position.x, 2.0, -radius)).length() - radius).collect();
        assert!(heights.iter().any(|height| *height > 0.0) && heights.iter().any(|height| *height < 0.0));
        // Flat facets would sink by this much between the particles.
        let sagitta = radius * (1.0 - libm::cosf(step / 2.0));
        let error = heights.iter().map(|height| (height.abs() - THICKNESS / 2.0).abs()).fold(0.0, f32::max);
        assert!(error < 0.2 * sagitta, "{fields}: {error} against {sagitta}");
    }
}

#[test]
fn it_changes_no_physics_and_can_be_put_on_and_taken_off_while_playing() {
    let [plain, quilted] = [GRID.into(), format!("{GRID}, {QUILT}")]
        .map(|fields| scene(&fields, "").replace("Scene(", "Scene(wind: (strength: 5), "));
    let [mut bare, mut dressed] = [&plain, &quilted].map(|scene| Run::of(with_files(scene, "")));
    assert_eq!(bare.ticks(20).simulation.hash(), dressed.ticks(20).simulation.hash());
    let (coarse, fine) = (bare.triangles("cloth"), dressed.triangles("cloth"));
    assert_eq!(bare.save(&quilted).triangles("cloth"), fine);
    assert_eq!(dressed.save(&plain).triangles("cloth"), coarse);
}

#[test]
fn a_cut_parts_it_with_no_triangle_lost_or_stretched_and_a_reset_heals_it() {
    let script = r#"fn tick(world) {
        if world.tick == 1 { world["cloth"].cut(vec3(-2, 1.9, 0), vec3(2, 1.1, 0)); }
        if world.tick == 30 { world["cloth"].reset(); }
    }"#;
    let sides = |triangles: &[[Vec3; 3]]| {
        Vec::from_iter(triangles.iter().flat_map(|&[a, b, c]| [a.distance(b), b.distance(c), c.distance(a)]))
    };
    // The plate's triangles are larger than the cloth's.
    for (fields, drawn) in [(GRID, QUILT), (MESH, QUILT), (GRID, r#"render_mesh: (path: "plate.obj")"#)] {
        let mut run = Run::of(with_files(&scene(&format!("{fields}, {drawn}"), ""), script));
        let (whole, before) = (run.triangles("cloth"), run.snapshot());
        let parted = run.ticks(30).triangles("cloth");
        assert_eq!((run.number("cloth", "pieces"), parted.len()), (2.0, whole.len()));
        assert!(parted.as_flattened().iter().any(|corner| corner.y < 0.5));
        sides(&parted).into_iter().zip(sides(&whole)).for_each(|(now, rest)| assert_near(now, rest, 0.1));
        let count = run.simulation.frame().surfaces.unwrap().list[0].topology.attributes().colors.len();
        assert_eq!(count, run.simulation.frame().surfaces.unwrap().list[0].topology.gauges().len());
        let healed = run.ticks(1).triangles("cloth");
        assert!(healed.as_flattened().iter().zip(whole.as_flattened()).all(|(now, rest)| now.distance(*rest) < 0.01));
        run.restore(&before);
        assert_eq!(run.triangles("cloth"), whole);
    }
}

#[test]
fn it_is_what_is_exported() {
    let folder = tempfile::tempdir().unwrap();
    let mut run = Run::of(with_files(&scene(&format!("{GRID}, {QUILT}"), ""), ""));
    bake(&mut run, 0, folder.path(), ["cloth.obj"]);
    let files = std::fs::read_dir(folder.path()).unwrap().map(|file| file.unwrap().path());
    let text: String = files.filter_map(|path| std::fs::read_to_string(path).ok()).collect();
    assert_eq!(text.lines().filter(|line| line.starts_with("f ")).count(), 4 * (FINE - 1) * (FINE - 1));
}

#[test]
fn from_its_wearers_file_it_is_hidden_on_the_wearer_and_takes_its_scale() {
    let scene = r#"Scene(entities: [(name: "hero", character: (path: "runner.glb", scale: 2)),
        (name: "cape", cloth: (columns: 4, rows: 4, skin: (to: "hero", pre_roll: 0),
            render_mesh: (path: "runner.glb", node: "Cape")))])"#;
    let mut sources = sources(scene, "");
    sources.assets.insert("runner.glb".into(), Asset::new(&include_bytes!("../scenes/meshes/runner.glb")[..]));
    let run = Run::of(sources);
    let entities = &run.simulation.world().entities;
    let hero = entities["hero"].spec.character.as_ref().unwrap();
    let shown: Vec<_> = hero.meshes().map(|(_, mesh)| hero.model().nodes[mesh.node].name.as_str()).collect();
    assert_eq!(shown, ["Body", "Skirt"]);
    // The collar is 1.5 m high in the file.
    assert_near(entities["cape"].spec.deforming_mesh().unwrap().bounds()[1].y, 3.0, 0.01);
}

#[test]
fn one_far_from_its_cloth_gets_a_warning_and_a_missing_one_an_error() {
    let folder = Folder::with_script("");
    folder.write("scene.ron", scene(&format!("{GRID}, {QUILT}"), ""));
    assert!(folder.expect_without_gpu(2, "check scene.ron").errors.contains("quilt.obj"));
    folder.write("quilt.obj", sheets(4, &[0.02]));
    assert_eq!(folder.expect_without_gpu(0, "check scene.ron").errors, "");
    folder.write("quilt.obj", sheets(4, &[0.5]));
    let errors = folder.expect_without_gpu(0, "check scene.ron").errors;
    assert!(errors.contains("0.500 m from the cloth") && errors.contains("`scale`"), "{errors}");
}
