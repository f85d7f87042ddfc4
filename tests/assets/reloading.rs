//! Mesh files that change under a run, and that run's replay.

use super::{cube, square};
use crate::commands::Folder;
use crate::harness::{assert_near, gpu};
use halyard_runtime::geometry::mesh::Mesh;
use halyard_runtime::physics::Reading;
use halyard_runtime::simulation::Input;
use halyard_runtime::simulation::replay::{Playback, Recording};
use halyard_runtime::simulation::session::Session;
use halyard_runtime::{Project, Simulation};
use std::fs;
use std::sync::Arc;

const SCENE: &str = r#"Scene(scripts: ["wind.rhai"], entities: [
    (name: "plinth", collider: (shape: Mesh("plinth.obj"))),
    (name: "twin", position: (5, 0, 0), mesh: (path: "./plinth.obj")),
    (name: "stone", position: (0, 1.2, 0), body: Dynamic, collider: (shape: Mesh("stone.obj"))),
])"#;

struct Bench {
    folder: Folder,
    project: Project,
    session: Session,
}

impl Bench {
    fn new() -> Self {
        let folder =
            Folder::with_script(r#"fn start(world) { world.spawn(`(name: "copy", mesh: (path: "plinth.obj"))`); }"#);
        folder.write("scene.ron", SCENE);
        folder.write("plinth.obj", cube(2.0));
        folder.write("stone.obj", cube(0.2));
        let project = Project::open(folder.path("scene.ron")).unwrap();
        let mut bench = Self { session: Session::new(gpu(), project.sources()).unwrap(), project, folder };
        bench.ticks(2);
        bench
    }

    /// Returns how many files were reloaded.
    fn save(&mut self, name: &str, contents: impl AsRef<[u8]>) -> usize {
        self.folder.write(name, contents);
        self.project.poll(|input| self.session.apply(input)).len()
    }

    fn ticks(&mut self, count: u32) {
        (0..count).for_each(|_| assert_eq!(self.session.step().unwrap().problems, []));
    }

    fn mesh(&self, entity: &str) -> Arc<Mesh> {
        self.session.simulation().world().entities[entity].spec.rigid_mesh().unwrap().mesh().clone()
    }

    fn height(&self) -> f32 {
        self.session.simulation().world().entities["stone"].world_from_local.translation.y
    }
}

#[test]
fn saved_mesh_changes_the_entities_that_use_it_and_no_others() {
    let mut bench = Bench::new();
    bench.ticks(60);
    assert_near(bench.height(), 1.1, 0.003);
    let (stone, height) = (bench.mesh("stone"), bench.height());
    assert_eq!(bench.save("plinth.obj", cube(1.0)), 1);
    assert!(Arc::ptr_eq(&stone, &bench.mesh("stone")) && bench.height() == height);
    assert!(["twin", "copy"].iter().all(|other| Arc::ptr_eq(&bench.mesh("plinth"), &bench.mesh(other))));
    bench.ticks(60);
    assert_near(bench.height(), 0.6, 0.005);
    assert!(!bench.project.is_modified());
}

#[test]
fn bad_or_half_saved_mesh_keeps_the_last_good_one_while_other_files_reload() {
    let mut bench = Bench::new();
    assert_eq!((bench.save("plinth.obj", ""), bench.project.problems()), (0, vec![]));
    assert_eq!(bench.save("plinth.obj", "v 0 0 0\nf 1 2 3"), 0);
    assert_eq!(bench.save("stone.obj", cube(0.4)), 1);
    assert_eq!(bench.save("scene.ron", SCENE.replace("(5, 0, 0)", "(6, 0, 0)")), 1);
    let problem = &bench.project.problems()[0];
    assert!(problem.cause.contains("plinth.obj") && problem.location.as_ref().unwrap().line == 2, "{problem}");
    assert_near(bench.mesh("plinth").volume(), 8.0, 1e-5);
    assert_near(bench.mesh("stone").volume(), 0.064, 1e-5);
    assert_eq!((bench.save("plinth.obj", square()), bench.project.problems()), (1, vec![]));
}

#[test]
fn soft_body_follows_its_file_but_not_into_an_open_mesh() {
    let mut bench = Bench::new();
    bench.folder.write("jelly.obj", cube(0.5));
    let jelly = r#"(name: "jelly", position: (9, 0, 0), soft_body: (shape: Mesh("jelly.obj"), cell_size: 5)),"#;
    assert_eq!(bench.save("scene.ron", SCENE.replace("entities: [", &format!("entities: [{jelly}"))), 2);
    for (mesh, problems, kilograms) in [(cube(0.2), 0, 8.0), (square(), 1, 8.0), (cube(0.3), 0, 27.0)] {
        bench.save("jelly.obj", mesh);
        bench.ticks(1);
        let mass = bench.session.simulation().world().entities["jelly"].reading("mass");
        assert!(matches!(mass, Some(Reading::Number(mass)) if (mass - kilograms).abs() < 0.01), "{mass:?}");
        assert_eq!(bench.project.problems().len(), problems);
    }
}

#[test]
fn scene_that_names_a_missing_mesh_waits_for_it() {
    let mut bench = Bench::new();
    assert_eq!(bench.save("scene.ron", SCENE.replace("stone.obj", "rock.obj")), 0);
    assert!(bench.project.problems()[0].cause.contains("rock.obj"));
    assert_eq!((bench.save("rock.obj", cube(0.1)), bench.project.problems()), (2, vec![]));
    assert_near(bench.mesh("stone").volume(), 0.001, 1e-5);
    assert_eq!(bench.project.sources().assets.into_keys().collect::<Vec<_>>(), ["plinth.obj", "rock.obj"]);
}

#[test]
fn watcher_follows_the_side_file_of_a_gltf() {
    let gltf = r#"{"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [0, 0, 0], "max": [1, 1, 0]}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}], "buffers": [{"uri": "sail.bin", "byteLength": 36}]}"#;
    let triangle = |side: f32| [0.0, 0.0, 0.0, side, 0.0, 0.0, 0.0, side, 0.0].map(f32::to_le_bytes).concat();
    let folder = Folder::with_script("");
    fs::create_dir(folder.path("art")).unwrap();
    folder.write("scene.ron", r#"Scene(entities: [(name: "sail", mesh: (path: "art/sail.gltf"))])"#);
    folder.write("art/sail.gltf", gltf);
    folder.write("art/sail.bin", triangle(1.0));
    let mut project = Project::open(folder.path("scene.ron")).unwrap();
    let mut simulation = Simulation::new(gpu(), &project.sources()).unwrap();
    let (wake, wakes) = std::sync::mpsc::channel();
    project.watch(move || _ = wake.send(())).unwrap();
    let mut look = || {
        wakes.recv_timeout(std::time::Duration::from_secs(30)).expect("the watcher should have noticed");
        project.poll(|input| simulation.apply(input))
    };
    look();
    folder.write("art/sail.bin", triangle(0.5));
    while look().is_empty() {}
    assert_near(simulation.world().entities["sail"].spec.rigid_mesh().unwrap().mesh().area(), 0.125, 1e-6);
}

#[test]
fn replay_holds_each_version_of_a_mesh_once_and_needs_no_project() {
    // A comment that cannot be compressed.
    let scrambled = |n: u64| n.wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let noise: String = (0..4000).map(|n| format!("# {:016x}\n", scrambled(n))).collect();
    let mut bench = Bench::new();
    for round in 0..6 {
        assert_eq!(bench.save("plinth.obj", if round % 2 == 0 { cube(1.0) + noise.as_str() } else { cube(1.5) }), 1);
        bench.ticks(45);
    }
    let shelf = Folder::with_script("");
    bench.session.recording().save(&shelf.path("run.halyard")).unwrap();
    let hash = bench.session.simulation().hash();
    drop(bench);

    assert!((32_000..64_000).contains(&fs::metadata(shelf.path("run.halyard")).unwrap().len()));
    let recording = Recording::load(&shelf.path("run.halyard")).unwrap();
    let inputs = recording.timeline.iter().flat_map(|tick| &tick.inputs);
    assert_eq!(inputs.filter(|input| matches!(input, Input::Assets { .. })).count(), 6);
    let mut playback = Playback::new(gpu(), recording).unwrap();
    while playback.step().unwrap().is_some() {}
    assert_eq!((playback.divergence(), playback.simulation().hash()), (None, hash));
}

#[test]
fn snapshot_brings_back_the_meshes_of_its_moment() {
    let mut bench = Bench::new();
    let snapshot = bench.session.simulation().snapshot().unwrap();
    bench.ticks(30);
    let hash = bench.session.simulation().hash();
    bench.save("plinth.obj", cube(1.0));
    bench.session.simulation_mut().restore(&snapshot).unwrap();
    bench.session.apply(&Input::Edits(Vec::new())).unwrap();
    bench.ticks(30);
    assert_eq!(bench.session.simulation().hash(), hash);
}
