//! A replay as a bug report: what it holds, what it keeps to itself, and what its receiver can do with it.

use crate::commands::{Folder, SCENE};
use crate::editor::Rig;
use crate::harness::gpu;
use glam::{Vec3, vec3};
use halyard_editor::window::engine::Command;
use halyard_runtime::physics::{EventKind, GrabPoint};
use halyard_runtime::project::Project;
use halyard_runtime::scene::Edit;
use halyard_runtime::scene::assets::Asset;
use halyard_runtime::scene::sources::ScriptSources;
use halyard_runtime::simulation::Input;
use halyard_runtime::simulation::replay::{FrameSource, Playback, Recording};
use halyard_runtime::simulation::session::Session;
use halyard_runtime::simulation::view::Camera;
use std::fs;

fn start(folder: &Folder, scene: &str) -> (Project, Session) {
    let project = Project::open(folder.path(scene)).unwrap();
    let session = Session::new(gpu(), project.sources()).unwrap();
    (project, session)
}

fn advance(session: &mut Session, ticks: u64) {
    (0..ticks).for_each(|_| assert_eq!(session.step().unwrap().problems, []));
}

fn drag(entity: &str, x: f32) -> Input {
    Input::Drag { entity: entity.into(), position: vec3(x, 2.0, 0.0), rotation: Vec3::ZERO }
}

#[test]
fn a_drag_an_undo_a_slider_and_reloads_verify_without_the_project_once_shaders_are_allowed() {
    let script = r#"fn tick(world) { world.wind.strength = 4; }"#;
    let (folder, elsewhere) = (Folder::with_script(script), Folder::with_script(""));
    let scene = SCENE.replace("scripts:", "shaders: \".\", scripts:");
    folder.write("scene.ron", &scene);
    let (project, mut session) = start(&folder, "scene.ron");
    let mut project = halyard_editor::undo::UndoableProject::from(project);
    let mut settings = project.scene().settings.clone();
    settings.params.insert("gale".into(), 9.0);
    let moved = Edit::Move { entity: "curtain".into(), position: Vec3::ONE, rotation: Vec3::ZERO };
    project.edit("Move", vec![moved], None, &mut |input| session.apply(input)).unwrap();
    advance(&mut session, 3);
    project.undo(&mut |input| session.apply(input)).unwrap();
    project.edit("Slide", vec![Edit::Settings(settings.into())], None, &mut |input| session.apply(input)).unwrap();
    session.apply(&drag("curtain", 0.1)).unwrap();
    session.apply(&drag("nothing", 0.0)).unwrap_err();
    let shader = format!("// Edited.\n{}", halyard_shaders::built_in("sim/wind.wgsl").unwrap());
    for (name, text) in
        [("scene.ron", scene.replace("120", "9")), ("wind.rhai", script.replace('4', "7")), ("wind.wgsl", shader)]
    {
        advance(&mut session, 5);
        folder.write(name, text);
        assert_eq!(project.poll(|input| session.apply(input)).len(), 1, "{name}");
    }
    advance(&mut session, 5);
    let camera = Camera::look_at(vec3(4.0, 2.0, 6.0), Vec3::Y);
    session.set_camera(camera);
    session.mark(7, Some("look here".into()));
    session.recording().save(&elsewhere.path("run.halyard")).unwrap();
    drop(folder);

    let recording = Recording::load(&elsewhere.path("run.halyard")).unwrap();
    for allows_shaders in [true, true, false] {
        let mut playback = Playback::new(gpu(), Recording { allows_shaders, ..recording.clone() }).unwrap();
        while playback.step().unwrap().is_some() {}
        assert_eq!((playback.divergence(), playback.shaders().len()), (None, allows_shaders.into()));
        assert_eq!(playback.frame_source() == FrameSource::Simulated, allows_shaders);
        assert!(!allows_shaders || playback.simulation().hash() == session.simulation().hash());
    }
    let refused = elsewhere.expect_without_gpu(2, "replay run.halyard --verify");
    assert!(refused.errors.contains("--allow-shaders") && refused.out.contains("curtain at"), "{refused:?}");
    let described = elsewhere.expect_without_gpu(0, "replay run.halyard --describe").out;
    assert!(described.contains("tick 7: look here") && described.contains("wind.rhai (2 versions)"), "{described}");

    let mut rig = Rig::new("Scene()");
    rig.send(Command::Open(elsewhere.path("run.halyard")));
    rig.until("the sender's view", |rig| rig.editor().viewport.projection.is_some_and(|lens| lens.camera == camera));
    assert!(rig.state().frame.surfaces.is_none());
    rig.settle();
    rig.click("Run the sender's shaders");
    rig.until("it is simulated", |rig| rig.state().frame.surfaces.is_some());
}

#[test]
fn no_path_of_the_sender_is_in_the_file_and_it_unpacks_to_the_same_run() {
    let folder = Folder::with_script("");
    ["private/deep", "project"].iter().for_each(|name| fs::create_dir_all(folder.path(name)).unwrap());
    let private = folder.path("private").display().to_string().replace('\\', "/");
    folder.write("private/deep/rock.obj", format!("# From {private}/a.blend\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"));
    folder.write("private/part.ron", r#"(entities: [(name: "rock", mesh: (path: "../private/deep/rock.obj"))])"#);
    folder.write("private/deep/wind.rhai", "fn gale() { 5 }");
    let script = "as it; // See ../private/notes\nfn tick(world) { world.wind.strength = it::gale(); }";
    folder.write("private/wind.rhai", format!("import \"{private}/deep/wind\" {script}"));
    let scene = SCENE.replace("wind.rhai", "../private/wind.rhai");
    folder.write(
        "project/scene.ron",
        scene.replace("\"marker\",", &format!("\"marker\", prefab: (path: \"{private}/part.ron\"),")),
    );
    let hash =
        folder.expect(0, "run project/scene.ron --ticks 12 --json --record run.halyard").report()["hash"].clone();
    fs::remove_dir_all(folder.path("private")).unwrap();

    let recording = Recording { file: None, ..Recording::load(&folder.path("run.halyard")).unwrap() };
    let assets = recording.start.sources.assets.values().map(|asset| String::from_utf8_lossy(asset.bytes()));
    let all = format!("{recording:?}{}", assets.collect::<String>());
    assert!(all.contains("a.blend") && !all.contains("private"), "{all}");
    assert!(recording.file_names().iter().all(|name| name.starts_with("outside/") && !name.contains("..")));
    folder.expect(0, "replay run.halyard --verify");
    folder.expect_without_gpu(0, "replay run.halyard --unpack copy");
    assert_eq!(folder.expect(0, "run copy/scene.ron --ticks 12 --json").report()["hash"], hash);
    assert!(folder.expect_without_gpu(2, "replay run.halyard --unpack .").errors.contains("already exists"));
    assert!(!folder.path("outside").exists());

    let mut odd = recording;
    odd.start.sources.scripts.files.insert("../escaped.rhai".into(), String::new());
    odd.unpack(0, &folder.path("odd")).unwrap();
    assert!(folder.path("odd/outside/up-1/escaped.rhai").exists() && !folder.path("escaped.rhai").exists());
}

#[test]
fn recorded_reloads_are_played_for_the_scripts_that_were_not_edited_since() {
    let folder = Folder::with_script(r#"fn tick(world) { print("first"); }"#);
    let (mut project, mut session) = start(&folder, "scene.ron");
    advance(&mut session, 2);
    folder.write("wind.rhai", r#"fn tick(world) { print("second"); world.wind.strength = 9; }"#);
    project.poll(|input| session.apply(input));
    advance(&mut session, 2);
    session.recording().save(&folder.path("run.halyard")).unwrap();
    folder.expect_without_gpu(0, "replay run.halyard --unpack copy");
    let same = folder.expect(0, "replay run.halyard --against copy/scene.ron");
    assert!(same.out.contains("[2] second") && same.errors.contains("on the recorded hash"), "{same:?}");
    folder.write("copy/wind.rhai", r#"fn tick(world) { print("mended"); }"#);
    let mended = folder.expect(0, "replay run.halyard --against copy/scene.ron");
    assert!(mended.out.contains("[3] mended") && mended.errors.contains("on another hash"), "{mended:?}");
}

#[test]
fn the_last_picture_of_a_replay_has_the_edits_of_its_final_pause() {
    let (folder, ball) =
        (Folder::with_script(""), r#"(entities: [(name: "ball", collider: (shape: Sphere(radius: 1)))])"#);
    folder.write("ball.ron", ball);
    folder.write("empty.ron", "()");
    let (_, mut session) = start(&folder, "ball.ron");
    advance(&mut session, 1);
    session.apply(&Input::Edits(vec![Edit::Remove { entity: "ball".into() }])).unwrap();
    session.recording().save(&folder.path("run.halyard")).unwrap();
    let pictures = ["run.halyard --tick 1", "empty.ron"].map(|what| {
        folder.expect(0, &format!("render {what} --size 16x16 --camera 0,0,4:0,0,0 --out frame.png"));
        fs::read(folder.path("frame.png")).unwrap()
    });
    assert_eq!(pictures[0], pictures[1]);
}

#[test]
fn recorded_inputs_fail_an_assert_that_is_added_later() {
    let folder = Folder::with_script("");
    let (_, mut session) = start(&folder, "scene.ron");
    advance(&mut session, 2);
    session.apply(&Input::Edits(vec![Edit::Remove { entity: "marker".into() }])).unwrap();
    advance(&mut session, 2);
    session.recording().save(&folder.path("run.halyard")).unwrap();
    assert_eq!([1, 2].map(|tick| session.recording().sources_at(tick).scene.entities.len()), [2, 1]);
    folder.expect(0, "replay run.halyard --against scene.ron");
    folder.write("wind.rhai", r#"fn tick(world) { assert("marker" in world, "it went"); }"#);
    for edited in ["scene.ron", "wind.rhai"] {
        let out = folder.expect(1, &format!("replay run.halyard --against {edited}")).out;
        assert!(out.contains("at tick 2") && out.contains("it went"), "{out}");
    }
}

#[test]
fn a_script_that_only_asserts_ends_on_the_recorded_hash() {
    let folder = Folder::with_script("fn tick(world) { world.wind.strength = random(1, 5); }");
    let hash = folder.expect(0, "run scene.ron --ticks 4 --json --record run.halyard").report()["hash"].clone();
    folder
        .write("check.rhai", "fn state() { #{ n: 0 } } fn tick(world) { assert(this.n == world.tick); this.n += 1; }");
    folder.write("checked.ron", SCENE.replace("[\"wind.rhai", "[\"check.rhai\", \"wind.rhai"));
    for edited in ["check.rhai", "checked.ron"] {
        let tried = folder.expect(0, &format!("replay run.halyard --against {edited} --json"));
        assert!(tried.report()["hash"] == hash && tried.errors.contains("on the recorded hash"), "{tried:?}");
    }
}

#[test]
fn what_was_built_before_play_is_unpacked_and_tried_again() {
    let folder = Folder::with_script("fn tick(world) { world.wind.strength = 4; }");
    folder.write("empty.ron", "()");
    let (mut project, mut session) = start(&folder, "empty.ron");
    folder.write("empty.ron", SCENE);
    project.poll(|input| session.apply(input));
    advance(&mut session, 2);
    folder.write("wind.rhai", "fn tick(world) { world.wind.strength = 9; }");
    project.poll(|input| session.apply(input));
    advance(&mut session, 2);
    session.recording().save(&folder.path("run.halyard")).unwrap();

    folder.expect_without_gpu(0, "replay run.halyard --unpack copy");
    assert!(fs::read_to_string(folder.path("copy/wind.rhai")).unwrap().contains("= 4"));
    folder.write("empty.ron", "()");
    for scene in ["copy/scene.ron", "empty.ron"] {
        let errors = folder.expect(0, &format!("replay run.halyard --against {scene}")).errors;
        assert!(errors.contains("on the recorded hash") && !errors.contains("passed over"), "{errors}");
    }
    folder.write("copy/wind.rhai", r#"fn tick(world) { assert(!("curtain" in world), "it is there"); }"#);
    assert!(folder.expect(1, "replay run.halyard --against copy/scene.ron").out.contains("it is there"));
}

/// The file is never made again. Nothing here depends on what today's solver makes of it.
#[test]
fn a_replay_of_format_1_still_shows_what_its_sender_saw() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/reports/format-1.halyard");
    let mut recording = Recording::load(path.as_ref()).unwrap();
    assert_eq!((recording.ticks(), &recording.damage), (40, &None));
    assert!(recording.events().any(|event| event.kind == EventKind::Break && event.entity == "line"));
    recording.timeline[0].after.hash ^= 1;
    let mut playback = Playback::new(gpu(), recording).unwrap();
    (0..30).for_each(|_| drop(playback.step().unwrap()));
    assert!(playback.divergence().unwrap().cause.contains("at tick 0"));
    let frame = playback.frame(false);
    assert!(frame.surfaces.is_none() && !frame.strands.is_empty());
    // Half a second of free fall from 3 m, and a hanging square metre.
    let ball = frame.world.entities["ball"].world_from_local.translation;
    assert!((ball.y - (3.0 - 9.81 / 8.0)).abs() < 0.03, "{ball}");
    let area = frame.world.entities["curtain"].spec.rigid_mesh().unwrap().mesh().area();
    assert!((area - 1.0).abs() < 0.05, "{area}");
}

/// One of each kind that format 1 began with.
fn every_input() -> Vec<Input> {
    let (entity, point) = (|| "it".to_owned(), vec3(1.0, 2.0, 3.0));
    // That format wrote out every field, with the defaults of its day.
    let cloth = "cloth: (rows: 5, density: 0.2, thickness: 0.01, friction: 0.5, self_collision: false)";
    let scene = crate::harness::sources(&format!(r#"Scene(seed: 7, entities: [(name: "it", {cloth})])"#), "").scene;
    let edits = vec![
        Edit::Insert { index: 1, entity: scene.entities[0].clone() },
        Edit::Remove { entity: entity() },
        Edit::Replace(scene.entities[0].clone()),
        Edit::Move { entity: entity(), position: point, rotation: -point },
        Edit::Settings(scene.settings.clone().into()),
        Edit::Rename { entity: entity(), to: "other".into() },
        Edit::Reorder { entity: entity(), index: 2 },
    ];
    let grabs = [GrabPoint::Offset(point), GrabPoint::Along(0.5), GrabPoint::Rest(point)];
    let others = [
        Input::Edits(edits),
        Input::Drag { entity: entity(), position: point, rotation: -point },
        Input::Assets { files: [("a.obj".into(), Asset::new(&b"v 0 0 0"[..]))].into(), edits: Vec::new() },
        Input::Scripts(ScriptSources {
            roots: vec!["a.rhai".into()],
            files: [("a.rhai".into(), "1".into())].into(),
            ..Default::default()
        }),
        Input::Shaders([("sim/a.wgsl".into(), "const A = 1;".into())].into()),
        Input::ReleasePins { entity: entity() },
        Input::Reset { entity: entity() },
        Input::Cut { entity: entity() },
        Input::Slash { entity: entity(), blade: Vec3::AXES },
        Input::Sever { entity: entity(), along: 0.25 },
        Input::Release,
        Input::Key { key: "J".into(), is_down: true },
    ];
    grabs.map(|spot| Input::Grab { entity: entity(), spot, goal: -point }).into_iter().chain(others).collect()
}

/// Nor is this file made again, so it fails if a name in the format changes.
#[test]
fn every_input_of_format_1_is_still_read() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/reports/format-1-inputs.halyard");
    let recording = Recording::load(path.as_ref()).unwrap();
    assert_eq!((recording.last_inputs, recording.damage), (every_input(), None));
}

/// Nor this one, which has the inputs that format 2 added.
#[test]
fn every_input_of_format_2_is_still_read() {
    use halyard_runtime::physics::PinCommand;
    let (entity, point) = (|| "it".to_owned(), vec3(1.0, 2.0, 3.0));
    let orders = [
        PinCommand::Hold { holder: "it".into(), offset: Some(-point) },
        PinCommand::MoveTo(-point),
        PinCommand::Release,
    ];
    let mut inputs = Vec::from(orders.map(|order| Input::Pin { entity: entity(), point, order }));
    inputs.push(Input::Impulse { entity: entity(), impulse: -point, point: Some(point) });
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/reports/format-2.halyard");
    let recording = Recording::load(path.as_ref()).unwrap();
    assert_eq!((recording.ticks(), recording.last_inputs, recording.damage), (3, inputs, None));
}
