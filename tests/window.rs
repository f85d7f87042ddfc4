//! The main workflows, driven in a real window with real input.

use crate::desktop::{Desktop, Point};
use glam::vec3;
use halyard_runtime::simulation::Input;
use halyard_runtime::simulation::replay::Recording;
use std::fs;
use std::path::Path;
use std::process::Command;

const SCENE: &str = r##"Scene(
    scripts: ["wind.rhai"],
    shaders: "shaders",
    materials: { "curtain": (base_color: "#c010c0", roughness: 1) },
    entities: [
        (name: "curtain", position: (0, 2, 0), cloth: (columns: 6, rows: 6, width: 2, height: 1.5)),
        (name: "hook", position: (2.5, 3, 0)),
    ],
)"##;

fn script(strength: f32) -> String {
    format!(
        "fn tick(world) {{
            if world.wind.strength != {strength} {{ print(\"blowing at {strength}\"); }}
            world.wind.strength = {strength};
        }}"
    )
}

fn curtain(desktop: &Desktop) -> Option<Point> {
    desktop.find(|[red, green, blue]| red.min(blue) > 90 && green < red.min(blue) / 2)
}

fn x_arrow(desktop: &Desktop) -> Option<Point> {
    desktop.find(|color| color == [0xf5, 0x4a, 0x55])
}

fn problem_card(desktop: &Desktop) -> Option<Point> {
    desktop.find(|color| color.into_iter().zip([0x31, 0x29, 0x30]).all(|(seen, card)| seen.abs_diff(card) <= 1))
}

/// Drags the gizmo's X arrow to the right, and keeps the button down.
fn pull_x_arrow(desktop: &mut Desktop) -> Point {
    let from = desktop.until("the gizmo shows", x_arrow);
    desktop.point_at(from);
    desktop.until("the arrow lights up", |desktop| x_arrow(desktop).is_none().then_some(()));
    let y_arrow = |desktop: &Desktop| desktop.find(|color| color == [0x7b, 0xdc, 0x4a]);
    let (start, _) = desktop.until("the other arrows show", y_arrow);
    let cloth = desktop.until("the curtain shows", curtain);
    desktop.input("mousedown 1");
    for offset in [30, 60, 90] {
        desktop.point_at((from.0 + offset, from.1));
        desktop.until("the gizmo follows", |desktop| y_arrow(desktop).filter(|(x, _)| *x > start + offset - 12));
    }
    desktop.until("the cloth follows", |desktop| curtain(desktop).filter(|(x, _)| *x > cloth.0 + 50));
    from
}

fn inputs(replay: &Path) -> Vec<Input> {
    let recording = Recording::load(replay).unwrap();
    recording.timeline.into_iter().flat_map(|tick| tick.inputs).chain(recording.last_inputs).collect()
}

#[test]
fn a_session_with_a_drag_and_a_script_reload_saves_a_replay_that_verifies() {
    let project = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| fs::write(project.path().join(name), text).unwrap();
    fs::create_dir_all(project.path().join("shaders/render")).unwrap();
    write("scene.ron", SCENE);
    write("wind.rhai", &script(0.25));
    let mut desktop = Desktop::open(&project.path().join("scene.ron"));
    desktop.until_said("blowing at 0.25");
    let (width, height) = desktop.window_size();
    assert!((1000..1280).contains(&width) && (600..740).contains(&height), "{width} × {height} on 1280 × 800");

    let cloth = desktop.until("the curtain shows", curtain);
    desktop.point_at(cloth);
    desktop.input("click 1");

    // Escape takes a drag back.
    let from = pull_x_arrow(&mut desktop);
    desktop.input("key Escape mouseup 1");
    desktop.until("the gizmo is back", |desktop| x_arrow(desktop).filter(|(x, _)| x.abs_diff(from.0) < 4));
    let cancelled = desktop.save_replay();
    let home = Input::Drag { entity: "curtain".into(), position: vec3(0.0, 2.0, 0.0), rotation: vec3(0.0, 0.0, 0.0) };
    assert_eq!(inputs(&cancelled).last(), Some(&home));

    pull_x_arrow(&mut desktop);
    desktop.input("mouseup 1");

    write("wind.rhai", "fn tick(world) { world[\"no such thing\"].reset(); }");
    desktop.until_said("no such thing");
    desktop.until("the run-time error stands", problem_card);
    write("wind.rhai", &script(0.75));
    desktop.until_said("blowing at 0.75");
    desktop.until("the fix clears the error", |desktop| problem_card(desktop).is_none().then_some(()));

    // A render shader reloads too, and a bad save of it leaves the picture as it was.
    let cyan_sky = |desktop: &Desktop| desktop.find(|[red, green, blue]| red == 0 && green.min(blue) > 150);
    let sky = halyard_shaders::built_in("render/background.wgsl").unwrap();
    write("shaders/render/background.wgsl", &sky.replace("sky(direction)", "vec3f(0.0, 0.5, 0.5)"));
    desktop.until("the sky changes", cyan_sky);
    write("shaders/render/background.wgsl", &sky.replace("sky(direction)", "nonsense"));
    desktop.until_said("nonsense");
    desktop.until("the problem shows", problem_card);
    assert!(cyan_sky(&desktop).is_some());
    write("shaders/render/background.wgsl", &sky.replace("sky(direction)", "vec3f(0.0, 0.6, 0.6)"));
    desktop.until("the fix clears the problem", |desktop| problem_card(desktop).is_none().then_some(()));

    let replay = desktop.save_replay();
    drop(desktop);
    assert_ne!(replay, cancelled);
    assert_eq!(replay.parent().unwrap(), project.path().join("replays"));
    assert_eq!(fs::read_to_string(project.path().join("scene.ron")).unwrap(), SCENE);

    let inputs = inputs(&replay);
    let Some(Input::Drag { entity, position, .. }) = inputs.iter().rfind(|input| matches!(input, Input::Drag { .. }))
    else {
        panic!("no drag among {inputs:?}");
    };
    assert!(entity == "curtain" && position.x > 0.2 && (position.y, position.z) == (2.0, 0.0), "{entity} {position}");
    assert!(inputs.iter().any(|input| matches!(input, Input::Scripts(new) if new.files["wind.rhai"] == script(0.75))));

    let verified = Command::new(env!("CARGO_BIN_EXE_halyard"))
        .arg("replay")
        .arg(&replay)
        .args(["--verify", "--allow-shaders"])
        .output()
        .unwrap();
    assert!(verified.status.success(), "{}", String::from_utf8_lossy(&verified.stderr));

    let mut desktop = Desktop::open(&replay);
    desktop.until_said("so the recorded track is shown");
    desktop.until_said("The replay has ended");
    assert!(!desktop.console().contains("blowing at 0.75"));
}

#[test]
fn a_rope_is_cut_and_made_whole_from_the_inspector() {
    let project = tempfile::tempdir().unwrap();
    let scene = project.path().join("scene.ron");
    let text = r##"(scripts: ["watch.rhai"], materials: { "line": (base_color: "#c010c0") },
        entities: [(name: "line", rope: (length: 2, area: 0.02))])"##;
    fs::write(&scene, text).unwrap();
    let watch = r#"fn state() { #{ broken: false } }
        fn tick(world) { if this.broken && !world["line"].broken { print("whole"); } this.broken = world["line"].broken; }"#;
    fs::write(project.path().join("watch.rhai"), watch).unwrap();
    let mut desktop = Desktop::open(&scene);
    let rope = desktop.until("the rope shows", curtain);
    desktop.point_at(rope);
    desktop.input("click 1");
    // The active tool has this colour too, but far less of it than a row of the outliner.
    let highlight = |desktop: &Desktop| desktop.find(|color| color == [0x5a, 0x43, 0x22]);
    desktop.until("its row is highlighted", |desktop| highlight(desktop).filter(|&(x, _)| x < 200));
    let (width, _) = desktop.window_size();
    for (from_right, said) in [(270, "\"line\" broke"), (220, "whole")] {
        desktop.point_at((width - from_right, 98));
        desktop.input("click 1");
        desktop.until_said(said);
    }
    let entity = || "line".to_owned();
    assert_eq!(inputs(&desktop.save_replay()), [Input::Cut { entity: entity() }, Input::Reset { entity: entity() }]);
}
