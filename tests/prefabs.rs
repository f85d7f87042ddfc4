//! Scene files placed in scenes: their parts, overrides, refusals, reloading and moving.

mod copying;
mod editing;

use crate::commands::Folder;
use crate::harness::{Run, gpu, parse, sources};
use glam::{Vec3, vec3};
use halyard_runtime::scene::assets;
use halyard_runtime::scene::assets::{Asset, AssetFiles};
use halyard_runtime::scene::{Edit, Entity, Scene};
use halyard_runtime::simulation::Input;
use halyard_runtime::simulation::replay::{Playback, Recording};
use halyard_runtime::simulation::session::Session;
use halyard_runtime::{Diagnostic, Project};

const STALL: &str = r##"Scene(materials: { "wood": (base_color: "#806040"), "awning": (roughness: 1) }, entities: [
    (name: "post", position: (1, 1, 0), material: "wood", collider: (shape: Box(size: (0.1, 2, 0.1)), friction: 0.9)),
    (name: "awning", position: (0, 2, 0), cloth: (columns: 4, rows: 3, pins: [(min: (1, 0, 0), max: (2, 0, 0), to: "post")])),
    (name: "lamp", position: (3, 1, 0), body: Dynamic(mass: 2), collider: (shape: Sphere(0.1))),
    (name: "cord", position: (3, 2, 0), rope: (to: (entity: "lamp"), segments: 2)),
])"##;

fn market(overrides: &str) -> String {
    format!(
        r#"Scene(materials: {{ "blue": () }}, entities: [
    (name: "one", position: (10, 0, 0), prefab: (path: "stall.ron", overrides: {{
        {overrides}
    }})),
    (name: "two", prefab: (path: "stall.ron")),
    (name: "line", rope: (from: (entity: "one/post"), to: (entity: "two/post"), segments: 2)),
])"#
    )
}

fn files() -> AssetFiles {
    [("stall.ron".into(), Asset::new(STALL.as_bytes()))].into()
}

fn loaded(scene: &Scene, files: &AssetFiles) -> Scene {
    scene.validate().unwrap();
    scene.loaded(&mut assets::reader(files)).unwrap_or_else(|refusals| panic!("{}", refusals[0].problem))
}

fn named<'a>(scene: &'a Scene, name: &str) -> &'a Entity {
    scene.entities.iter().find(|entity| entity.name == name).unwrap_or_else(|| panic!("there is no {name}"))
}

fn applied(scene: &Scene, edits: impl IntoIterator<Item = Edit>) -> Scene {
    let mut scene = scene.clone();
    edits.into_iter().for_each(|edit| _ = scene.apply(scene.authored_edit(edit, &files()).unwrap()).unwrap());
    scene.validate().unwrap();
    scene
}

fn problems(files: &[(&str, &str)]) -> Vec<Diagnostic> {
    Project::embedded("scene.ron", files, None).map_or_else(|problems| problems, |project| project.problems())
}

#[test]
fn an_override_changes_only_what_it_names() {
    let scene = parse(&market(r#""awning": (material: "blue", cloth: (density: 0.3)), "lamp": (material: "wood")"#));
    let whole = loaded(&scene, &files());
    let [one, two] = ["one/awning", "two/awning"].map(|name| named(&whole, name));
    let [cloth, plain] = [one, two].map(|awning| awning.cloth.as_ref().unwrap());
    assert_eq!((&cloth.density, cloth.columns, &plain.density), (&Some(0.3.into()), 4, &None));
    assert_eq!((one.parent.as_deref(), cloth.pins[0].to.as_deref()), (Some("one"), Some("one/post")));
    assert_eq!([one, two].map(|awning| whole.settings.material_of(awning).roughness()), [0.7, 1.0]);
    assert_eq!(named(&whole, "one/lamp").material, named(&whole, "two/post").material);
}

#[test]
fn nested_files_are_found_from_their_own_folders() {
    let cube = crate::assets::cube(1.0);
    let files = [
        (
            "scene.ron",
            r#"(entities: [(name: "a", prefab: (path: "kit/row.ron", overrides: {"b/c": (position: (0, 7, 0))}))])"#,
        ),
        ("kit/row.ron", r#"(entities: [(name: "b", prefab: (path: "small/box.ron"))])"#),
        ("kit/small/box.ron", r#"(entities: [(name: "c", mesh: (path: "../cube.obj"))])"#),
        ("kit/cube.obj", &cube),
    ];
    let sources = Project::embedded("scene.ron", &files, None).unwrap().sources();
    let whole = loaded(&sources.scene, &sources.assets);
    let part = named(&whole, "a/b/c");
    assert_eq!((part.parent.as_deref(), part.position.y), (Some("a/b"), 7.0));
    assert_eq!(part.mesh.as_ref().unwrap().volume().round(), 1.0);
}

#[test]
fn mistakes_are_refused_on_their_lines_with_suggestions() {
    for (overrides, line, said) in [
        (r#""awnig": ()"#, 3, r#"did you mean "awning""#),
        (r#""awning": (cloth: (densty: 1))"#, 3, "did you mean `density`"),
        (r#""awning": (cloth: (density: -1))"#, 3, "`density` cannot be -1"),
        (r#""awning": (material: "bleu")"#, 3, r#"did you mean "blue""#),
        (r#""lamp": (parent: "post")"#, 3, r#"did you mean "one/post""#),
        (r#""lamp": (name: "torch")"#, 3, "cannot be overridden"),
        (r#""lamp": 3"#, 3, "named fields"),
        (r#""post": None"#, 6, r#"no entity named "one/post""#),
    ] {
        let problem = problems(&[("scene.ron", &market(overrides)), ("stall.ron", STALL)]).remove(0).to_string();
        assert!(problem.contains(&format!("scene.ron:{line}:")) && problem.contains(said), "{problem}");
    }
    let said = |scene: &str, stall: &str| problems(&[("scene.ron", scene), ("stall.ron", stall)])[0].to_string();
    assert!(said(&market(""), &STALL.replace("rows", "rowz")).contains("at line 3"));
    assert!(said(&market(""), &market("").replace("\"blue\": ()", "")).contains("cycle"));
    assert!(said(&market("").replace("Scene(", "Scene(particle_budget: 29, "), STALL).contains("`particle_budget`"));
    let warning = said(&market(""), &STALL.replace("Scene(", "Scene(wind: (strength: 3), "));
    assert!(warning.starts_with("warning") && warning.contains("`wind`"), "{warning}");
}

#[test]
fn a_runaway_is_refused_before_it_is_made() {
    let level = |depth: usize| {
        let placers = (0..10).map(|at| format!(r#"(name: "{at}", prefab: (path: "{}.ron")),"#, depth + 1));
        format!("(entities: [{}])", placers.take(if depth < 12 { 10 } else { 0 }).collect::<String>())
    };
    let texts: Vec<_> = (0..=12).map(|depth| (format!("{depth}.ron"), level(depth))).collect();
    let mut files: Vec<_> = texts.iter().map(|(name, text)| (name.as_str(), text.as_str())).collect();
    files[0].0 = "scene.ron";
    assert!(problems(&files)[0].cause.contains("past the limit of 100000"));
}

#[test]
fn a_saved_prefab_changes_only_its_changed_parts_and_is_replayed() {
    let folder = Folder::with_script("");
    folder.write("scene.ron", market(""));
    let falling = STALL.replace(r#"rope: (to: (entity: "lamp"), segments: 2)"#, "");
    folder.write("stall.ron", &falling);
    let mut project = Project::open(folder.path("scene.ron")).unwrap();
    let mut session = Session::new(gpu(), project.sources()).unwrap();
    let place =
        |session: &Session, name: &str| session.simulation().world().entities[name].world_from_local.translation;
    (0..6).for_each(|_| _ = session.step().unwrap());
    let lamp = place(&session, "one/lamp");
    assert!(lamp.y < 0.97);
    for (text, problems) in [(falling.replace("(1, 1, 0)", "(1, 1, 0.5)"), 0), ("Scene(".into(), 1)] {
        folder.write("stall.ron", text);
        project.poll(|input| session.apply(input));
        assert_eq!((place(&session, "one/post"), place(&session, "one/lamp")), (vec3(11.0, 1.0, 0.5), lamp));
        assert_eq!(project.problems().iter().filter(|problem| problem.is_error()).count(), problems);
    }
    session.step().unwrap();
    session.recording().save(&folder.path("run.halyard")).unwrap();
    let mut playback = Playback::new(gpu(), Recording::load(&folder.path("run.halyard")).unwrap()).unwrap();
    while playback.step().unwrap().is_some() {}
    assert_eq!((playback.divergence(), playback.simulation().hash()), (None, session.simulation().hash()));
}

#[test]
fn dynamic_parts_follow_a_jump_and_a_drag_and_scripts_can_name_them() {
    let scene = r#"(entities: [(name: "one", prefab: (path: "stall.ron"))])"#;
    let mut sources = sources(scene, r#"fn start(world) { print(world["one/lamp"].mass); }"#);
    sources.assets = files();
    let mut run = Run::of(sources);
    assert_eq!(run.listen(1).1, ["2.0"]);
    run.save(&scene.replace("prefab", "position: (0, 0, 4), prefab")).ticks(1);
    assert!(run.position("one/lamp").abs_diff_eq(vec3(3.0, 1.0, 4.0), 0.01));
    run.apply(Input::Drag { entity: "one".into(), position: vec3(0.0, 0.0, 4.2), rotation: Vec3::ZERO }).ticks(1);
    assert!(run.position("one/lamp").abs_diff_eq(vec3(3.0, 1.0, 4.2), 0.01));
    // A dragged part stays put when the parts are next made.
    run.apply(Input::Drag { entity: "one/post".into(), position: vec3(1.0, 1.1, 0.0), rotation: Vec3::ZERO }).ticks(1);
    assert_eq!(run.apply(Input::Edits(Vec::new())).position("one/post").y, 1.1);
}

/// Otherwise the snapshots of a long editing run would each hold a copy of every part.
#[test]
fn an_edit_copies_no_part_that_it_leaves_alone() {
    let folder = Folder::with_script("");
    folder.write("scene.ron", market(""));
    folder.write("stall.ron", STALL);
    let mut session = Session::new(gpu(), Project::open(folder.path("scene.ron")).unwrap().sources()).unwrap();
    let before = session.simulation().world().parts.clone();
    session.apply(&Input::Edits(vec![Edit::Remove { entity: "line".into() }])).unwrap();
    let after = &session.simulation().world().parts;
    assert!(after.len() == 8 && after.iter().all(|(name, part)| std::sync::Arc::ptr_eq(part, &before[name])));
}
