//! Edits, undo and saving, on a project with no simulation.

mod properties;

use glam::{Vec3, vec3};
use halyard_editor::undo::UndoableProject;
use halyard_runtime::project::Version;
use halyard_runtime::scene;
use halyard_runtime::scene::{Edit, Entity, MeshSource};
use halyard_runtime::simulation::Input;
use halyard_runtime::{Diagnostic, Project};
use std::fs;
use std::path::PathBuf;
use tempfile::TempDir;

const SCENE: &str = r#"// A yard.
Scene(
    wind: (strength: 0.1), // light
    entities: [
        // Things that hold.

        // The hook.
        (name: "hook", position: (1.0, 2.50, 0.1)), // high up
        (name: "crate", /* heavy */ body: Dynamic(mass: 2),
         collider: (shape: Sphere(0.5))),
        (
            name: "line",
            rope: (to: (entity: "hook")),
        )
    ],
)
"#;
const TRIANGLE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";

fn agree(_: &Input) -> Result<(), Diagnostic> {
    Ok(())
}

fn moved(entity: &str, position: Vec3) -> Edit {
    Edit::Move { entity: entity.into(), position, rotation: Vec3::ZERO }
}

fn added(text: &str) -> Edit {
    Edit::Insert { index: usize::MAX, entity: scene::parse_entity(text).unwrap().into() }
}

struct File {
    project: UndoableProject,
    path: PathBuf,
    folder: TempDir,
}

impl File {
    fn new(text: &str) -> Self {
        let folder = TempDir::new().unwrap();
        let path = folder.path().join("scene.ron");
        fs::write(&path, text).unwrap();
        Self { project: Project::open(&path).unwrap().into(), path, folder }
    }

    fn edit(&mut self, edit: Edit) -> &mut Self {
        self.project.edit("Edit", vec![edit], None, &mut agree).unwrap();
        self
    }

    fn undo(&mut self) -> &mut Self {
        self.project.undo(&mut agree).unwrap();
        self
    }

    fn saved(&mut self) -> String {
        self.project.save(&mut agree).unwrap();
        assert!(!self.project.is_modified());
        fs::read_to_string(&self.path).unwrap()
    }
}

#[test]
fn saving_changes_only_what_was_edited_and_keeps_the_files_form() {
    let forms: [fn(&str) -> String; 3] = [
        str::to_owned,
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n").replace("    ", "\t")),
        |text| text.replace('\n', "\r"),
    ];
    let lamp = r#"(name: "lamp", cloth: (pinning: None, density: 0.3))"#;
    let cases = [
        (moved("hook", vec3(1.0, 2.5, 0.3)), SCENE.replace("2.50, 0.1", "2.50, 0.3")),
        (moved("crate", Vec3::Y), SCENE.replace("\"crate\",", "\"crate\", position: (0, 1, 0),")),
        (moved("line", Vec3::X), SCENE.replace("\"line\",", "\"line\",\n            position: (1, 0, 0),")),
        (Edit::Rename { entity: "hook".into(), to: "pég \"1\"".into() }, SCENE.replace("\"hook\"", r#""pég \"1\"""#)),
        (added(lamp), SCENE.replace("        )\n", &format!("        ),\n        {lamp}\n"))),
    ];
    for form in forms {
        let mut file = File::new(&form(SCENE));
        assert_eq!(file.saved(), form(SCENE));
        for (edit, expected) in &cases {
            assert_eq!(file.edit(edit.clone()).saved(), form(expected));
            assert_eq!(file.project.poll(|_| panic!("our own save is no news")), [""; 0]);
            assert_eq!(file.undo().saved(), form(SCENE));
        }
    }
}

#[test]
fn an_entity_takes_its_own_comments_with_it() {
    let hook = "        // The hook.\n        (name: \"hook\", position: (1.0, 2.50, 0.1)), // high up\n";
    let mut file = File::new(SCENE);
    let reordered = file.edit(Edit::Reorder { entity: "hook".into(), index: 1 }).saved();
    assert!(reordered.find("crate") < Some(reordered.find(hook).unwrap()), "{reordered}");
    let text = file.edit(Edit::Remove { entity: "line".into() }).edit(Edit::Remove { entity: "hook".into() }).saved();
    let rest = "[\n        // Things that hold.\n\n        (name: \"crate\", /* heavy */ body";
    assert!(text.contains(rest) && !text.contains("hook") && !text.contains("high up"), "{text}");
    assert_eq!(file.undo().undo().undo().saved(), SCENE);
}

#[test]
fn a_gesture_is_one_step_and_none_if_it_is_cancelled_or_goes_nowhere() {
    let mut project = File::new(SCENE).project;
    let start = project.scene().clone();
    let drag = |project: &mut UndoableProject, to| {
        project.edit("Move", vec![moved("crate", to)], Some(1), &mut agree).unwrap()
    };
    (1..=200).for_each(|frame| drag(&mut project, Vec3::X * 0.013 * frame as f32));
    let end = project.scene().clone();
    project.undo(&mut agree).unwrap();
    assert_eq!((project.scene(), project.undo_label()), (&start, None));

    drag(&mut project, Vec3::Y);
    project.cancel(&mut agree).unwrap();
    [Vec3::Y, Vec3::ZERO].into_iter().for_each(|to| drag(&mut project, to));
    project.end_gesture();
    assert_eq!((project.scene(), project.undo_label(), project.is_modified()), (&start, None, false));
    project.redo(&mut agree).unwrap();
    assert_eq!((project.scene(), project.undo_label()), (&end, Some("Move")));
}

#[test]
fn changes_on_disk_merge_and_a_true_conflict_asks() {
    let mut file = File::new(SCENE);
    file.edit(moved("hook", vec3(1.0, 2.5, 7.0)));
    let theirs = SCENE.replace("mass: 2", "mass: 3");
    fs::write(&file.path, &theirs).unwrap();
    assert_eq!(file.saved(), theirs.replace("2.50, 0.1", "2.50, 7"));
    assert_eq!(file.project.undo_label(), Some("Reload from disk"));
    assert_eq!(file.undo().saved(), SCENE.replace("2.50, 0.1", "2.50, 7"));

    for (version, kept) in [(Version::Editor, "2.50, 7"), (Version::File, "2.50, 8")] {
        let mut file = File::new(SCENE);
        file.edit(moved("hook", vec3(1.0, 2.5, 7.0))).edit(moved("crate", Vec3::Y));
        let theirs = theirs.replace("2.50, 0.1", "2.50, 8");
        fs::write(&file.path, &theirs).unwrap();
        file.project.save(&mut agree).unwrap_err();
        assert_eq!(fs::read_to_string(&file.path).unwrap(), theirs);
        let [clash] = &file.project.conflict().unwrap().differences[..] else { panic!("one value clashes") };
        assert_eq!([&clash.place, &clash.ours, &clash.theirs], ["hook: position", "(1, 2.5, 7)", "(1, 2.5, 8)"]);
        file.project.resolve(version, &mut agree);
        let text = file.saved();
        assert!([kept, "mass: 3", "(0, 1, 0)"].iter().all(|part| text.contains(part)), "{text}");
    }
}

#[test]
fn a_save_that_fails_loses_nothing() {
    let mut file = File::new(SCENE);
    file.edit(moved("hook", Vec3::ONE));
    file.project.save_as(&file.folder.path().join("nowhere/scene.ron"), &mut agree).unwrap_err();
    fs::write(&file.path, "Scene(half typed").unwrap();
    file.project.save(&mut agree).unwrap_err();
    assert_eq!(fs::read_to_string(&file.path).unwrap(), "Scene(half typed");
    fs::remove_file(&file.path).unwrap();
    assert_eq!(file.saved(), SCENE.replace("2.50, 0.1", "1, 1"));
}

#[test]
fn an_edit_loads_its_mesh_or_fails_whole_and_save_as_keeps_the_way_to_it() {
    let mut file = File::new(SCENE);
    let mesh = file.folder.path().join("sail.obj");
    let sail = Entity { name: "sail".into(), mesh: Some(MeshSource::new(mesh.to_str().unwrap())), ..Entity::default() };
    let edits = vec![moved("hook", Vec3::ONE), Edit::Insert { index: 0, entity: sail.into() }];
    let problem = file.project.edit("Add", edits.clone(), None, &mut agree).unwrap_err();
    assert!(problem.cause.contains("sail.obj") && !file.project.is_modified(), "{problem}");
    fs::write(&mesh, TRIANGLE).unwrap();
    file.project.edit("Add", edits, None, &mut agree).unwrap();
    assert!(file.saved().contains("(name: \"sail\", mesh: (path: \"sail.obj\")),"));

    file.edit(Edit::Remove { entity: "sail".into() });
    fs::create_dir(file.folder.path().join("inner")).unwrap();
    file.path = file.folder.path().join("inner/copy.ron");
    file.project.save_as(&file.path, &mut agree).unwrap();
    assert!(file.undo().saved().contains("\"../sail.obj\""));
    assert_eq!(Project::open(&file.path).unwrap().scene(), file.project.scene());
}

#[test]
fn a_renamed_entity_keeps_its_own_material() {
    let mut file = File::new(r##"(materials: {"a": (base_color: "#ff0000")}, entities: [(name: "a")])"##);
    let scene = file.edit(Edit::Rename { entity: "a".into(), to: "b".into() }).project.scene();
    assert_eq!(scene.settings.material_of(&scene.entities[0]).base_color().0, [255, 0, 0]);
}

/// The test runs itself under a limit on the size of files, which stands for a full disk. Unless the limit's signal is
/// ignored, it kills the writer half way.
#[cfg(unix)]
#[test]
fn a_full_disk_or_a_kill_while_saving_leaves_the_old_file_whole() {
    const SAVED: &str = "HALYARD_TEST_SAVED_SCENE";
    if let Some(path) = std::env::var_os(SAVED) {
        let mut project = UndoableProject::from(Project::open(&path).unwrap());
        project.edit("Edit", vec![moved("hook", Vec3::ONE)], None, &mut agree).unwrap();
        assert!(project.save(&mut agree).unwrap_err().cause.contains("cannot write") && project.is_modified());
        return;
    }
    let text = format!("{SCENE}{}", "// A long comment.\n".repeat(200));
    for (signal, is_killed) in [("trap '' XFSZ;", false), ("", true)] {
        let file = File::new(&text);
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", &format!("{signal} ulimit -f 1; exec \"$0\" a_full_disk_or_a_kill_while_saving")]);
        let output = shell.arg(std::env::current_exe().unwrap()).env(SAVED, &file.path).output().unwrap();
        assert_eq!(output.status.code(), (!is_killed).then_some(0), "{output:?}");
        // On Linux a draft has no name until it is whole.
        let drafts = usize::from(is_killed && !cfg!(target_os = "linux"));
        assert_eq!(file.folder.path().read_dir().unwrap().count(), 1 + drafts);
        assert_eq!(fs::read_to_string(&file.path).unwrap(), text);
    }
}
