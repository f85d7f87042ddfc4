//! Shader files that override nothing are reported, in a project and in a replay.

use super::desk::{EditorContext, SCENE, counting};
use crate::commands::Folder;
use crate::harness::gpu;
use halyard_runtime::simulation::Input;
use halyard_runtime::simulation::replay::{FrameSource, Playback};
use halyard_runtime::simulation::session::Seekable;
use halyard_runtime::{Diagnostic, Project, Recording};
use halyard_shaders::built_in;
use std::fs;

const MODULE: &str = "const MY_GAIN = 2.0;";
const RETIRED: &str = "sim/retired.wgsl";

/// A watched project whose shader folder is the scene's own.
fn desk() -> EditorContext {
    let scene = SCENE.replace("scripts:", "shaders: \".\", scripts:");
    EditorContext::new(&[("scene.ron", &scene), ("wind.rhai", &counting(1)), ("sim/notes.txt", "")])
}

fn wind_with(lines: &str) -> String {
    format!("{lines}\n{}", built_in("sim/wind.wgsl").unwrap())
}

fn problems_on_opening(files: &[(&str, &str)]) -> Vec<Diagnostic> {
    let desk = desk();
    files.iter().for_each(|(name, text)| desk.write(name, text));
    Project::open(desk.path("scene.ron")).map_or_else(|problems| problems.to_vec(), |project| project.problems())
}

#[test]
fn a_shader_that_overrides_nothing_is_refused_by_name() {
    for name in ["wnid.wgsl", "sim/wnid.wgsl", "sim/old/deep/wind.wgsl", "render/wind.wgsl"] {
        let problems = problems_on_opening(&[(name, MODULE)]);
        let [problem] = &problems[..] else { panic!("{name}: {problems:?}") };
        assert!(problem.is_error() && problem.cause.contains(name), "{problem}");
        assert!(problem.remedy.contains("CHANGELOG.md") && problem.remedy.contains("did you mean"), "{problem}");
        assert!(name.starts_with("render/") || problem.remedy.contains("\"sim/wind.wgsl\""), "{problem}");
    }
}

#[test]
fn check_refuses_a_shader_that_overrides_nothing() {
    let folder = Folder::with_script("");
    folder.write("scene.ron", "(shaders: \".\")");
    folder.write("retired.wgsl", MODULE);
    assert!(folder.expect_without_gpu(2, "check scene.ron").errors.contains("retired.wgsl"));
}

#[test]
fn editors_files_and_other_folders_are_ignored() {
    let names = [".wind.wgsl", "sim/.#wind.wgsl", "sim/#wind.wgsl", "sim/wind.wgsl~", "sim/.old/a.wgsl", "game/a.wgsl"];
    assert_eq!(problems_on_opening(&names.map(|name| (name, "nonsense"))), []);
}

#[test]
fn a_bare_override_and_its_module_are_in_use() {
    assert_eq!(problems_on_opening(&[("wind.wgsl", &wind_with("#import \"gain.wgsl\"")), ("gain.wgsl", MODULE)]), []);
}

#[test]
fn a_bare_override_behind_a_full_one_gives_a_warning() {
    let problems = problems_on_opening(&[("wind.wgsl", &wind_with("// A.")), ("sim/wind.wgsl", &wind_with("// B."))]);
    assert!(matches!(&problems[..], [it] if !it.is_error() && it.cause.contains("precedence")), "{problems:?}");
}

#[test]
fn the_modules_of_a_broken_override_are_not_unused() {
    for mistake in ["const = ;", "#improt", "/* never closed"] {
        let wind = wind_with(&format!("#import \"outer.wgsl\"\n{mistake}"));
        let modules = [("sim/outer.wgsl", "#import \"gain.wgsl\""), ("sim/gain.wgsl", MODULE)];
        let problems = problems_on_opening(&[("sim/wind.wgsl", &wind), modules[0], modules[1]]);
        assert!(matches!(&problems[..], [it] if !it.remedy.contains("CHANGELOG.md")), "{mistake}: {problems:?}");
    }
}

#[test]
fn a_new_unused_shader_is_a_problem_until_it_is_removed_or_imported() {
    let mut desk = desk();
    for (round, name) in (2..).zip(["gain.wgsl", "sim/gain.wgsl", "sim/new/deep/gain.wgsl", "render/gain.wgsl"]) {
        desk.write(name, MODULE);
        assert!(desk.next_problem().cause.contains(name));
        desk.write("wind.rhai", &counting(round));
        assert_eq!((desk.next_reload(), desk.project.problems().len()), (vec!["wind.rhai".to_owned()], 1));
        fs::remove_file(desk.path(name)).unwrap();
        desk.until(|desk| desk.project.problems().is_empty());
    }
    desk.write("sim/gain.wgsl", MODULE);
    desk.next_problem();
    desk.write("sim/wind.wgsl", &wind_with("#import \"gain.wgsl\""));
    assert_eq!((desk.next_reload().len(), desk.project.problems()), (2, vec![]));
}

fn recording(desk: &EditorContext) -> Recording {
    let mut session = Project::open(desk.path("scene.ron")).unwrap().record(gpu()).unwrap();
    (0..4).for_each(|_| _ = session.step().unwrap());
    session.recording().clone()
}

#[test]
fn a_replay_that_overrides_a_retired_shader_diverges_and_shows_its_track() {
    let plain = recording(&desk());
    let (mut from_start, mut reloaded) = (plain.clone(), plain);
    from_start.start.sources.shaders.insert(RETIRED.into(), MODULE.into());
    reloaded.timeline[2].inputs.push(Input::Shaders([(RETIRED.into(), MODULE.into())].into()));
    for (recording, tick) in [(from_start, 0), (reloaded, 2)] {
        assert!(recording.unmatched_shaders().unwrap().cause.contains(RETIRED));
        for allows_shaders in [false, true] {
            let mut playback = Playback::new(gpu(), Recording { allows_shaders, ..recording.clone() }).unwrap();
            [4, 1, 4].into_iter().for_each(|tick| playback.seek(tick).unwrap());
            assert!(playback.frame_source() == FrameSource::Recorded && playback.shaders().is_empty());
            assert!(playback.frame(false).world.entities.contains_key("curtain"));
            let cause = &playback.divergence().or(playback.withheld_shaders()).unwrap().cause;
            assert!(cause.contains(RETIRED) && (!allows_shaders || cause.contains(&format!("tick {tick}"))), "{cause}");
        }
        let folder = Folder::with_script("");
        recording.save(&folder.path("old.halyard")).unwrap();
        assert!(folder.expect(0, "replay old.halyard --allow-shaders").errors.contains(RETIRED));
        recording.unpack(4, &folder.path("out")).unwrap();
        assert_eq!(fs::read_to_string(folder.path("out/shaders").join(RETIRED)).unwrap(), MODULE);
    }
}

#[test]
fn a_replay_whose_override_imports_a_retired_shader_still_opens() {
    let mut recording = recording(&desk());
    recording.start.sources.shaders.insert("sim/wind.wgsl".into(), wind_with("#import \"retired.wgsl\""));
    let playback = Playback::new(gpu(), recording).unwrap();
    assert!(playback.divergence().unwrap().cause.contains("sim/wind.wgsl"));
}

#[test]
fn an_imported_module_in_a_replay_is_not_unmatched() {
    let desk = desk();
    desk.write("sim/gain.wgsl", MODULE);
    desk.write("sim/wind.wgsl", &wind_with("#import \"gain.wgsl\""));
    let recording = recording(&desk);
    assert_eq!((recording.unmatched_shaders(), recording.verify(gpu())), (None, Ok(())));
}
