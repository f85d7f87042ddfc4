//! Which files of a shader folder are overrides, and when.

use super::desk::{EditorContext, SCENE, counting};
use halyard_runtime::Diagnostic;
use halyard_shaders::{BUILT_IN, built_in};
use parking_lot::Mutex;
use std::fs;
use std::sync::mpsc;
use std::time::Duration;

/// A project whose `wgsl` folder holds every built-in shader, as a Windows editor would save it.
pub fn with_shader_folder() -> EditorContext {
    let mut desk = EditorContext::standard();
    for (name, text) in BUILT_IN {
        desk.write(
            &format!("wgsl/{name}"),
            &format!("\u{feff}{}", text.lines().map(|line| format!("{line}\r\n")).collect::<String>()),
        );
    }
    desk.write("scene.ron", &SCENE.replace("scripts:", "shaders: \"wgsl\", scripts:"));
    assert_eq!(desk.next_reload(), ["scene.ron"]);
    desk
}

fn extended(name: &str, line: &str) -> String {
    format!("{line}\n{}", built_in(name).unwrap())
}

fn overrides(desk: &EditorContext) -> Vec<String> {
    desk.project.sources().shaders.into_keys().collect()
}

#[test]
fn only_edited_shaders_and_their_imports_are_overrides() {
    let mut desk = with_shader_folder();
    assert!(overrides(&desk).is_empty());
    desk.write("wgsl/render/.sky.wgsl.swp", "nonsense");
    desk.write("wgsl/mine/tint.wgsl", "const MY_TINT = 1.0;");
    desk.write("wgsl/render/sky.wgsl", &extended("render/sky.wgsl", "#import \"../mine/tint.wgsl\""));
    desk.next_reload();
    assert_eq!(overrides(&desk), ["mine/tint.wgsl", "render/sky.wgsl"]);
    desk.write("wgsl/mine/tint.wgsl", "const MY_TINT = 2.0;");
    assert_eq!(desk.next_reload(), ["tint.wgsl"]);
    desk.write("wgsl/render/sky.wgsl", built_in("render/sky.wgsl").unwrap());
    desk.next_reload();
    assert!(overrides(&desk).is_empty());
}

#[test]
fn an_override_outlasts_a_save_but_not_its_deletion() {
    let mut desk = with_shader_folder();
    let edited = extended("render/sky.wgsl", "// Mine.");
    desk.write("wgsl/render/sky.wgsl", &edited);
    desk.next_reload();
    desk.write("wgsl/render/sky.wgsl", "");
    desk.write("wgsl/sim/wind.wgsl", "");
    desk.look_after(Duration::from_millis(50));
    assert_eq!(desk.project.sources().shaders, [("render/sky.wgsl".to_owned(), edited)].into());
    fs::remove_file(desk.path("wgsl/render/sky.wgsl")).unwrap();
    desk.next_reload();
    assert!(overrides(&desk).is_empty());
}

#[test]
fn a_shader_folder_may_go_and_come_back_with_bare_names() {
    let mut desk = with_shader_folder();
    desk.write("wgsl/render/sky.wgsl", &extended("render/sky.wgsl", "// First."));
    desk.next_reload();
    fs::remove_dir_all(desk.path("wgsl")).unwrap();
    desk.look_after(Duration::from_millis(100));
    assert_eq!(overrides(&desk), ["render/sky.wgsl"]);
    desk.write("wgsl/sky.wgsl", &extended("render/sky.wgsl", "// Second."));
    assert_eq!(desk.next_reload(), ["sky.wgsl"]);
    assert!(desk.project.sources().shaders["render/sky.wgsl"].starts_with("// Second."));
}

#[test]
fn a_broken_shader_holds_up_nothing_else() {
    let mut desk = with_shader_folder();
    desk.write("wgsl/render/sky.wgsl", &extended("render/sky.wgsl", "\nconst = ;"));
    let problem = desk.next_problem();
    assert_eq!(fs::canonicalize(problem.file.unwrap()).ok(), fs::canonicalize(desk.path("wgsl/render/sky.wgsl")).ok());
    assert_eq!(problem.location.unwrap().line, 2);
    desk.write("wgsl/render/view.wgsl", &extended("render/view.wgsl", "// Mine."));
    assert_eq!(desk.next_reload(), ["view.wgsl"]);
    desk.write("wind.rhai", &counting(2));
    assert_eq!(desk.next_reload(), ["wind.rhai"]);
    assert_eq!((overrides(&desk), desk.project.problems().len()), (vec!["render/view.wgsl".to_owned()], 1));
}

#[test]
fn scripts_reload_while_a_shader_is_being_built_and_the_last_save_wins() {
    let mut desk = with_shader_folder();
    let ((began, builds), (finish, verdicts)) = (mpsc::channel(), mpsc::channel());
    let verdicts = Mutex::new(verdicts);
    desk.project.prepare_shaders_with(move |_| {
        began.send(()).unwrap();
        verdicts.lock().recv_timeout(Duration::from_secs(30)).unwrap()
    });
    let sky = |line: &str| extended("render/sky.wgsl", line);
    for (round, line) in [(2, "// First."), (3, "// Skipped."), (4, "// Last.")] {
        desk.write("wgsl/render/sky.wgsl", &sky(line));
        desk.write("wind.rhai", &counting(round));
        assert_eq!(desk.next_reload(), ["wind.rhai"]);
    }
    assert!(overrides(&desk).is_empty());
    finish.send(Err(Diagnostic::error("the driver refuses it", "undo it"))).unwrap();
    assert_eq!(desk.next_problem().cause, "the driver refuses it");
    assert!(overrides(&desk).is_empty());
    finish.send(Ok(())).unwrap();
    assert_eq!(desk.next_reload(), ["sky.wgsl"]);
    assert_eq!(desk.project.sources().shaders["render/sky.wgsl"], sky("// Last."));
    assert_eq!((builds.try_iter().count(), desk.project.problems()), (2, vec![]));
}
