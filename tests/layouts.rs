//! Wherever a project keeps its files, its replay is the same run, and holds and reads no more than it should.

use crate::commands::Folder;
use crate::harness::gpu;
use halyard_runtime::Project;
use halyard_runtime::scene::assets::Asset;
use halyard_runtime::scene::{Edit, Entity, MeshSource};
use halyard_runtime::simulation::replay::{Playback, Recording};
use halyard_runtime::simulation::session::Session;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use std::fs;

const TRIANGLE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";
const BALL: &str = r#"(name: "ball", body: Dynamic, collider: (shape: Sphere(0.2)))"#;

fn with_files(files: &[(&str, &str)]) -> Folder {
    let folder = Folder::with_script("");
    files.iter().for_each(|(name, text)| put(&folder, name, text));
    folder
}

fn put(folder: &Folder, name: &str, text: &str) {
    fs::create_dir_all(folder.path(name).parent().unwrap()).unwrap();
    folder.write(name, text);
}

/// The session after five ticks, and what its scripts printed.
fn played(project: &Project) -> (Session, Vec<String>) {
    let (mut session, mut prints) = (Session::new(gpu(), project.sources()).unwrap().without_snapshots(), Vec::new());
    for _ in 0..5 {
        let outcome = session.step().unwrap();
        assert_eq!(outcome.problems, []);
        prints.extend(outcome.prints.into_iter().map(|print| print.text));
    }
    (session, prints)
}

/// Records a scene, and checks that its replay and its unpacked copy are the same run. Returns all that the replay holds.
fn round_trip(folder: &Folder, scene: &str) -> String {
    let (session, prints) = played(&Project::open(folder.path(scene)).unwrap());
    session.recording().save(&folder.path("run.halyard")).unwrap();
    let recording = Recording { file: None, ..Recording::load(&folder.path("run.halyard")).unwrap() };
    let mut playback = Playback::new(gpu(), recording.clone()).unwrap();
    while playback.step().unwrap().is_some() {}
    assert_eq!((playback.divergence(), playback.simulation().hash()), (None, session.simulation().hash()));

    let copy = Project::open(recording.unpack(0, &folder.path("a/copy")).unwrap()).unwrap();
    let (again, prints_again) = played(&copy);
    assert_eq!((again.simulation().hash(), prints_again), (session.simulation().hash(), prints));
    let assets = recording.start.sources.assets.values().map(|asset| String::from_utf8_lossy(asset.bytes()));
    format!("{recording:?}{}", assets.collect::<String>())
}

#[test]
fn scripts_of_one_file_name_draw_their_own_numbers_and_verify() {
    let script = "fn start(world) { print(random()); }";
    let scene = r#"(scripts: ["../wind/main.rhai", "../kick/main.rhai"])"#;
    let folder = with_files(&[("level/it.ron", scene), ("wind/main.rhai", script), ("kick/main.rhai", script)]);
    round_trip(&folder, "level/it.ron");
    let (_, prints) = played(&Project::open(folder.path("level/it.ron")).unwrap());
    assert_ne!(prints[0], prints[1]);
}

#[test]
fn a_path_that_a_script_puts_together_finds_its_file_and_material() {
    let script = r#"fn start(world) {
        world.spawn(#{ mesh: #{ path: "../" + "art" + "/rock.obj" }, material: `../${"art"}/ball.ron/paint` });
        world.materials["../art" + "/ball.ron/paint"].roughness = 0.25;
        assert(world["it/ball"].material.roughness == 0.25);
    }"#;
    let scene = r#"(scripts: ["it.rhai"], entities: [
        (name: "rock", mesh: (path: "../art/rock.obj")), (name: "it", prefab: (path: "../art/ball.ron"))])"#;
    let prefab =
        format!(r#"(materials: {{ "paint": () }}, entities: [{}])"#, BALL.replace("body", "material: \"paint\", body"));
    let files =
        [("level/it.ron", scene), ("level/it.rhai", script), ("art/rock.obj", TRIANGLE), ("art/ball.ron", &prefab)];
    round_trip(&with_files(&files), "level/it.ron");
}

/// The scene is in `home/level`. Only the folders outside it are secret.
const FOLDERS: [&str; 7] =
    ["home/level", "home/level/in", "home/level/outside", "home", "home/secret é", "secret/deep", "secret/secret é"];

/// How a file in the folder `from` writes the way to one in `to`.
fn way(folder: &Folder, [from, to]: [&str; 2], file: &str, style: u8) -> String {
    let [from, to] = [from, to].map(|path| path.split('/').collect::<Vec<_>>());
    let shared = from.iter().zip(&to).take_while(|(one, other)| one == other).count();
    let relative = format!("{}{}", "../".repeat(from.len() - shared), [&to[shared..], &[file]].concat().join("/"));
    match style {
        0 if to.iter().any(|part| part.starts_with("secret")) => {
            folder.path(&to.join("/")).join(file).display().to_string().replace('\\', "/")
        }
        1 => format!("./{relative}"),
        2 => relative.replace('/', "\\\\"),
        _ => relative,
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_layout_records_and_verifies_and_tells_no_outside_folder(
        places in prop::array::uniform6(prop::sample::select(&FOLDERS[..])),
        styles in prop::array::uniform7(0..4_u8),
    ) {
        let ([first, second, module, mesh, outer, inner], home) = (places, FOLDERS[0]);
        prop_assume!(first != second);
        let folder = Folder::with_script("");
        let way = |ends, file, style: usize| way(&folder, ends, file, styles[style]);
        // A scene's own paths are relative, so a script names the same files by relative paths too.
        let from_home = |to, file| self::way(&folder, [home, to], file, 3);
        let (rock, paint) = (from_home(mesh, "rock.obj"), from_home(outer, "outer.ron") + "/paint");
        let files = [
            (home, "it.ron", format!(
                r#"(scripts: ["{}", "{}"], entities: [{BALL}, (name: "rock", mesh: (path: "{}"), material: "{paint}"),
                    (name: "placed", prefab: (path: "{}", overrides: {{ "stone": (mesh: (path: "{rock}")) }}))])"#,
                way([home, first], "main.rhai", 0), way([home, second], "main.rhai", 1),
                way([home, mesh], "rock.obj", 2), from_home(outer, "outer.ron"),
            )),
            (first, "main.rhai", format!(
                r#"/* From {rock} */ import "{}" as tools; fn state() {{ #{{ rock: "{rock}" }} }} fn tick(world) {{
                    try {{ tools::fail(); }} catch (error) {{ this.error = error; print(error); }}
                    try {{ world.spawn(#{{ mesh: #{{ path: this.rock + ".obj" }} }}); }} catch (error) {{ print(error); }}
                    world.spawn(#{{ mesh: #{{ path: this.rock }} }});
                    world.materials["{paint}"].roughness = random();
                    this.seen = [world.rock.mesh.path, `${{world.rock.material}}`, world["placed/nested/pebble"].mesh.path];
                }}"#,
                way([first, module], "tools", 3),
            )),
            (second, "main.rhai", "fn tick(world) { world.ball.apply_impulse(random_direction()); }".into()),
            (module, "tools.rhai", "fn fail() { [1][3] }".into()),
            (mesh, "rock.obj", format!("# Made in {}\n{TRIANGLE}", folder.path("secret/a.blend").display())),
            (outer, "outer.ron", format!(
                r#"(materials: {{ "paint": () }}, entities: [(name: "stone", mesh: (path: "{}")),
                    (name: "nested", prefab: (path: "{}"))])"#,
                way([outer, mesh], "rock.obj", 4), way([outer, inner], "inner.ron", 5),
            )),
            (inner, "inner.ron", format!(
                r#"(materials: {{ "pebble": () }}, entities: [(name: "pebble", mesh: (path: "{}"))])"#,
                way([inner, mesh], "rock.obj", 6),
            )),
        ];
        files.iter().for_each(|(place, name, text)| put(&folder, &format!("{place}/{name}"), text));
        let held = round_trip(&folder, "home/level/it.ron");
        prop_assert!(!held.contains("secret"), "{held}");
    }
}

#[test]
fn an_edit_of_an_outside_prefab_is_saved_with_paths_and_a_missing_file_is_told_by_its_path() {
    let scene = r#"(entities: [(name: "it", prefab: (path: "../art/part.ron"))])"#;
    let part = r#"(entities: [(name: "rock", mesh: (path: "deep/rock.obj"))])"#;
    let files =
        [("level/it.ron", scene), ("art/part.ron", part), ("art/deep/rock.obj", TRIANGLE), ("art/other.obj", TRIANGLE)];
    let folder = with_files(&files);
    let mut project = Project::open(folder.path("level/it.ron")).unwrap();
    let mut session = Session::new(gpu(), project.sources()).unwrap();
    let part = Entity::clone(&session.simulation().world().entities["it/rock"].spec);
    let copy = Edit::Insert { index: 1, entity: Entity { name: "copy".into(), ..part.clone() }.into() };
    let other = MeshSource::new(&folder.path("art/other.obj").to_string_lossy());
    let edits = vec![copy, Edit::Replace(Entity { mesh: Some(other), ..part }.into())];
    project.edit(edits, &mut |input| session.apply(input)).unwrap();
    project.save(&mut |input| session.apply(input)).unwrap();
    let saved = fs::read_to_string(folder.path("level/it.ron")).unwrap();
    assert!(saved.contains("\"../art/deep/rock.obj\"") && saved.contains("\"../art/other.obj\""), "{saved}");
    assert!(!format!("{:?}", session.recording().last_inputs).contains("art/"));

    fs::remove_file(folder.path("art/deep/rock.obj")).unwrap();
    let errors = folder.expect_without_gpu(2, "check level/it.ron").errors;
    assert!(errors.contains("../art/deep/rock.obj") && !errors.contains("outside/"), "{errors}");
}

#[test]
fn a_recording_holds_only_what_was_used_and_lists_what_came_from_outside() {
    let scene = r#"(scripts: ["../wind.rhai"], shaders: ".", materials: { "it": (base_color_texture: "../notes.txt") },
        entities: [(name: "it", mesh: (path: "it.obj")), (name: "other", mesh: (path: "../other.obj"))])"#;
    let shader = format!("// #import \"../../notes.txt\"\n{}", halyard_shaders::built_in("sim/wind.wgsl").unwrap());
    let folder = with_files(&[
        ("level/it.ron", scene),
        ("level/it.obj", &format!("mtllib ../notes.txt\n{TRIANGLE}")),
        ("level/sim/wind.wgsl", &shader),
        ("wind.rhai", "// import \"notes\" as notes;\nfn tick(world) {}"),
        ("other.obj", TRIANGLE),
        ("notes.txt", "// Private"),
        ("notes.rhai", "// Private"),
    ]);
    let errors = folder.expect(0, "run level/it.ron --ticks 1 --record run.halyard").errors;
    assert!(errors.contains("from outside the scene's folder: other.obj, wind.rhai\n"), "{errors}");
    let recording = Recording::load(&folder.path("run.halyard")).unwrap();
    assert_eq!(Vec::from_iter(recording.file_names()), ["it.obj", "outside/up-1/other.obj", "outside/up-1/wind.rhai"]);
    assert_eq!(Vec::from_iter(recording.changed_shaders()), ["sim/wind.wgsl"]);
}

#[test]
fn an_unpacked_replay_reads_nothing_outside_its_folder() {
    let folder =
        with_files(&[("secret.rhai", r#"print("found"); fn draw() { canvas(1, 1) }"#), ("secret.obj", TRIANGLE)]);
    let honest = Session::new(gpu(), crate::harness::sources("()", "")).unwrap().recording().clone();
    let absolute = folder.path("secret").display().to_string().replace('\\', "/");
    let attempts = [
        (r#"(scripts: ["it.rhai"])"#, r#"import /**/ "../secret" as it;"#.into()),
        (r#"(scripts: ["it.rhai"])"#, format!("import \"{absolute}\" as it;")),
        (r#"(scripts: ["it.rhai"])"#, r#"import "outside/up-1/secret" as it;"#.into()),
        (r#"(entities: [(name: "it", mesh: (path: "../secret.obj"))])"#, String::new()),
        (
            r#"(sky: (image: "it.rhai"))"#,
            r#"fn draw() { let c = canvas(1, 1); c.image("." + "./secret.rhai", 0, 0); c }"#.into(),
        ),
    ];
    for (index, (scene, script)) in attempts.into_iter().enumerate() {
        let mut recording = honest.clone();
        recording.start.sources.scene = crate::harness::parse(scene);
        recording.start.sources.assets.insert("it.rhai".into(), Asset::new(script.as_bytes()));
        let scene = recording.unpack(0, &folder.path(&format!("copy-{index}"))).unwrap();
        let problems = Project::open(scene).map_or_else(|refusal| refusal.to_vec(), |project| project.problems());
        let is_told = problems.iter().any(|problem| problem.cause.contains("outside the folder that a replay"));
        assert!(is_told, "{script}: {problems:?}");
    }
}
