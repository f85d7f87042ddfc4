//! A watched project in a temporary folder, with a log of what it reloads.

use halyard_editor::undo::UndoableProject;
use halyard_runtime::simulation::Input;
use halyard_runtime::{Diagnostic, Project};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;
use std::{fs, mem, thread};
use tempfile::TempDir;

pub const SCENE: &str = r#"Scene(
    scripts: ["wind.rhai"],
    wind: (strength: 4),
    entities: [
        (name: "curtain", position: (0, 3, 0), cloth: (columns: 6, rows: 6)),
        (name: "hook", position: (9, 5, 0)),
        (name: "ball", position: (-9, 50, 0), body: Dynamic, collider: (shape: Sphere(radius: 0.5))),
    ],
)"#;

pub fn counting(step: u32) -> String {
    format!("fn state() {{ #{{ count: 0 }} }}\nfn tick(world) {{ this.count += {step}; print(this.count); }}")
}

pub struct EditorContext {
    pub project: UndoableProject,
    pub inputs: Vec<Input>,
    /// File names, without their folders.
    pub reloaded: Vec<String>,
    wakes: Receiver<()>,
    folder: TempDir,
}

impl EditorContext {
    /// The first file is the scene.
    pub fn new(files: &[(&str, &str)]) -> Self {
        let folder = TempDir::new().unwrap();
        for (name, text) in files {
            write(&folder.path().join(name), text);
        }
        let mut project = UndoableProject::from(Project::open(folder.path().join(files[0].0)).unwrap());
        let (wake, wakes) = mpsc::channel();
        project.watch(move || _ = wake.send(())).unwrap();
        let mut desk = Self { project, inputs: Vec::new(), reloaded: Vec::new(), wakes, folder };
        // Past the look that follows the start of watching, so that only events can bring news.
        desk.look_after(Duration::ZERO);
        desk
    }

    pub fn standard() -> Self {
        Self::new(&[("scene.ron", SCENE), ("wind.rhai", &counting(1))])
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        write(&self.path(name), text);
    }

    pub fn script(&self, name: &str) -> String {
        self.project.sources().scripts.files[&halyard_runtime::names::of(name)].clone()
    }

    /// Waits for the watcher, as the editor does, and polls once.
    pub fn look_after(&mut self, pause: Duration) {
        thread::sleep(pause);
        self.wakes.recv_timeout(Duration::from_secs(30)).expect("the watcher should have noticed");
        let reloaded = self.project.poll(|input| {
            self.inputs.push(input.clone());
            Ok(())
        });
        self.reloaded.extend(reloaded.iter().map(|path| Path::new(path).file_name().unwrap().display().to_string()));
    }

    pub fn until(&mut self, is_done: impl Fn(&Self) -> bool) {
        while !is_done(self) {
            self.look_after(Duration::ZERO);
        }
    }

    pub fn next_reload(&mut self) -> Vec<String> {
        self.until(|desk| !desk.reloaded.is_empty());
        mem::take(&mut self.reloaded)
    }

    pub fn next_problem(&mut self) -> Diagnostic {
        self.until(|desk| !desk.project.problems().is_empty());
        self.project.problems().remove(0)
    }
}

fn write(path: &Path, text: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}
