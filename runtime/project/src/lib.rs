//! A scene and the files that it uses, kept in sync with the disk (hot reload).
//!
//! A project holds only versions that passed validation and that the simulation accepted, so a bad save changes nothing
//! but the list of problems. Changes are detected by comparing contents; file events only say when and where to scan.

mod assets;
mod code;
mod compile_worker;
mod conflict;
mod document;
mod editing;
mod folder;
mod images;
pub mod outputs;
mod paint_files;
mod saving;
mod scan;
mod scripts;
mod shaders;
mod versions;
mod watcher;

pub use code::{CodeFile, CodeFiles, CodeOrigin};
pub use conflict::{Conflict, Version};
pub use paint_files::SavedPaint;
pub use saving::Relocation;

use compile_worker::CompileWorker;
use document::Document;
use folder::Folder;
use halyard_core::{Diagnostic, Diagnostics, Severity};
use halyard_gpu::Gpu;
use halyard_scene::Scene;
use halyard_scene::Sources;
use halyard_simulation::Input;
use halyard_simulation::Simulation;
use halyard_simulation::replay::Recording;
use halyard_simulation::{Control, session::Session};
use scan::{PendingSaves, Scan};
use scripts::ScriptFiles;
use shaders::ShaderFiles;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, mem};
use watcher::{FileChanges, Watcher};

/// Applies a change to the running simulation. If it returns an error, the project keeps its previous version.
pub type Accept<'a> = &'a mut dyn FnMut(&Input) -> Result<(), Diagnostic>;

/// A scene file with its scripts, shaders, meshes and images.
pub struct Project {
    path: Option<PathBuf>,
    document: Document,
    scripts: ScriptFiles,
    shaders: ShaderFiles,
    code: Arc<CodeFiles>,
    watcher: Option<Watcher>,
    awaits_files: bool,
    /// The paths that the last scan depended on.
    paths: BTreeSet<PathBuf>,
    pending_saves: PendingSaves,
    problems: Vec<Diagnostic>,
    /// The paths and problems from the last scan of the scene and its assets. `None` if one of them was being saved.
    document_scan: Option<(BTreeSet<PathBuf>, Vec<Diagnostic>)>,
    saved_paint: Option<SavedPaint>,
}

impl fmt::Debug for Project {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Project").field("path", &self.path).finish_non_exhaustive()
    }
}

impl Project {
    /// Reads and checks a scene and the files that it uses.
    ///
    /// It needs no GPU. A refusal lists every problem that was found, of which at least one is an error.
    pub fn open(scene: impl AsRef<Path>) -> Result<Self, Diagnostics> {
        Self::open_with_shaders(scene.as_ref(), None).map_err(Diagnostics::from)
    }

    /// Starts a simulation at tick 0. It reads no file, and is independent of this project and of any other.
    pub fn start(&self, gpu: &Gpu) -> Result<Simulation, Diagnostic> {
        Simulation::new(gpu, &self.sources()).map_err(|problem| self.locate(problem))
    }

    /// Like [`Self::start`], but the run is recorded. It keeps no snapshots, so its memory grows only with the
    /// recording.
    pub fn record(&self, gpu: &Gpu) -> Result<Session, Diagnostic> {
        Session::new(gpu, self.sources()).map(Session::without_snapshots).map_err(|problem| self.locate(problem))
    }

    /// Applies changes on disk to a run of this project, and returns the files that were reloaded. An invalid file
    /// keeps its last good version, and is reported by [`Self::problems`].
    pub fn reload(&mut self, run: &mut impl Control) -> Vec<String> {
        self.poll(|input| run.apply(input))
    }

    /// The problems that are not errors, and so did not stop the project from opening.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        self.problems().into_iter().filter(|problem| !problem.is_error()).collect()
    }

    /// The last good version of everything, which is what a simulation starts from.
    pub fn sources(&self) -> Sources {
        Sources {
            scene: self.document.scene_for_run(),
            scripts: self.scripts.versions.good.clone(),
            shaders: self.shaders.versions.good.clone(),
            assets: self.document.files.good.clone(),
        }
    }
}

impl Project {
    /// Like [`Self::open`]. `shaders`, if given, replaces the scene's shader override folder.
    pub fn open_with_shaders(scene: &Path, shaders: Option<&Path>) -> Result<Self, Vec<Diagnostic>> {
        let (folder, name) = split(scene).map_err(|problem| vec![problem])?;
        Ok(Self { path: Some(scene.to_owned()), ..Self::load(folder, name, shaders)? })
    }

    /// A project that is built into the program. `scene` is the name of one of `files`.
    pub fn embedded(
        scene: &str,
        files: &[(&str, impl AsRef<[u8]>)],
        shaders: Option<&Path>,
    ) -> Result<Self, Vec<Diagnostic>> {
        Self::load(Folder::embedded(scene, files), scene.rsplit('/').next().unwrap_or(scene), shaders)
    }

    /// The scene, including unsaved edits.
    pub fn scene(&self) -> &Arc<Scene> {
        &self.document.scene
    }

    /// The scene as it was last read from or written to its file.
    pub fn saved_scene(&self) -> &Arc<Scene> {
        &self.document.saved
    }

    /// The scene file, or `None` for an embedded project that has not been saved.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// Every file on disk that the project is read from: the scene, and its scripts, shaders, prefabs, meshes and
    /// images with all that they refer to. Some may not exist.
    pub fn input_paths(&self) -> Vec<PathBuf> {
        self.paths.iter().filter(|path| !path.ends_with(watcher::ANY_SHADER)).cloned().collect()
    }

    /// Whether the document differs from the scene file.
    pub fn is_modified(&self) -> bool {
        self.document.is_modified()
    }

    /// The scene file's name, without its folder.
    pub fn name(&self) -> &str {
        &self.document.name
    }

    /// Set while the scene file has changes that conflict with unsaved edits.
    pub fn conflict(&self) -> Option<&Conflict> {
        self.document.conflict.as_ref()
    }

    /// Resolves a [`Conflict`]. Changes made by only one side are kept either way. Returns the files reloaded.
    pub fn resolve(&mut self, preferred: Version, accept: Accept) -> Vec<String> {
        self.rescan(Some(preferred), accept)
    }

    /// Calls `wake`, from another thread, whenever [`Self::poll`] may have something to do.
    #[cfg(feature = "watch")]
    pub fn watch(&mut self, wake: impl Fn() + Send + Sync + 'static) -> Result<(), Diagnostic> {
        let watcher = watcher::SystemWatcher::start(self.paths.clone(), wake).map_err(|error| {
            let remedy = "close other programs that watch files, or raise the system's limit on them";
            Diagnostic::error(format!("cannot watch for saved files: {error}"), remedy)
        })?;
        self.watcher = Some(Box::new(watcher));
        Ok(())
    }

    /// Moves shader compilation to a worker thread while watching. Saved shaders are validated there and passed to
    /// `prepare`, with the scene but not its scripts. A later [`Self::poll`] applies those that passed.
    pub fn prepare_shaders_with(
        &mut self,
        prepare: impl Fn(&Sources) -> Result<(), Diagnostic> + Send + Sync + 'static,
    ) {
        self.shaders.worker = Some(CompileWorker::new(Arc::new(prepare)));
    }

    /// While watching, whether an edit refers to new files that no [`Self::poll`] has read yet. Reading waits for the
    /// watcher, which knows whether a save is in progress.
    pub fn awaits_files(&self) -> bool {
        self.awaits_files
    }

    /// Passes each change on disk to `accept`, keeps those that it accepts, and returns the files reloaded. While
    /// watching, this costs nothing until a file has changed; otherwise it reads every file.
    pub fn poll(&mut self, mut accept: impl FnMut(&Input) -> Result<(), Diagnostic>) -> Vec<String> {
        let Some(changes) = self.watcher.as_ref().map_or(Some(FileChanges::Anything), |watcher| watcher.take_changes())
        else {
            return Vec::new();
        };
        match (changes, &self.document_scan) {
            // Only scripts or shaders changed, so skip reading every mesh and expanding every prefab again.
            (FileChanges::Only(changed), Some((paths, problems))) if changed.is_disjoint(paths) => {
                let mut scan = Scan::new(mem::take(&mut self.pending_saves));
                (scan.paths, scan.problems) = (paths.clone(), problems.clone());
                self.reload_named_files(scan, &mut accept)
            }
            _ => self.rescan(None, &mut accept),
        }
    }

    fn rescan(&mut self, preferred: Option<Version>, accept: Accept) -> Vec<String> {
        let mut scan = Scan::new(mem::take(&mut self.pending_saves));
        self.awaits_files = false;
        // The scene goes first, since it names the other files and a script may name its new entities.
        let mut reloaded = self.document.reload(&mut scan, preferred, accept);
        reloaded.extend(self.reload_named_files(scan, accept));
        reloaded
    }

    /// The current errors and warnings. Each is cleared when its cause is fixed.
    pub fn problems(&self) -> Vec<Diagnostic> {
        let refusals = self.scripts.versions.problems.iter().chain(&self.shaders.versions.problems);
        let refusals = refusals.map(|problem| self.locate(problem.clone()));
        let warnings = self.document.warnings.iter().cloned().chain(self.script_lints());
        let warnings = warnings.map(|problem| Diagnostic { severity: Severity::Warning, ..problem });
        let problems = self.problems.iter().cloned().chain(refusals).chain(warnings);
        problems.map(|problem| self.document.folder.with_user_paths(problem)).collect()
    }

    /// The results of static analysis of the scripts. An error marks a line that would fail if it ran. Lints never stop
    /// a script from loading, so [`Self::problems`] lists them all as warnings.
    pub fn script_lints(&self) -> Vec<Diagnostic> {
        self.scripts.review.for_scene(&self.document.files.loaded).into_iter().map(|it| self.locate(it)).collect()
    }

    /// The project's scripts and shaders, for a code editor.
    pub fn code(&self) -> &Arc<CodeFiles> {
        &self.code
    }

    /// Replaces the source name in a diagnostic, such as `wind.rhai` or `sim/wind.wgsl`, with a path that the user can
    /// open.
    pub fn locate(&self, problem: Diagnostic) -> Diagnostic {
        let path = match problem.file.as_deref() {
            Some(name) if self.scripts.knows(name) => Some(self.document.folder.display_path(name)),
            Some(name) => self.shaders.display_path(name),
            None => None,
        };
        self.document.folder.with_user_paths(if let Some(path) = path { problem.in_file(path) } else { problem })
    }

    /// A message that lists the files in `recording` that came from outside the scene's folder, if there are any.
    pub fn outside_files_note(&self, recording: &Recording) -> Option<String> {
        let real = |path: PathBuf| path.canonicalize().unwrap_or(path);
        let folder = &self.document.folder;
        let scene_folder = folder.path_of("").map(real);
        let own = recording
            .file_names()
            .into_iter()
            .filter_map(|name| Some((folder.path_of(name)?, folder.display_path(name))));
        let shaders = recording.changed_shaders().into_iter();
        let shaders = shaders.filter_map(|name| self.shaders.path_of(name).zip(self.shaders.display_path(name)));
        let is_outside =
            |path: PathBuf| scene_folder.as_ref().is_none_or(|scene_folder| !real(path).starts_with(scene_folder));
        let outside: Vec<_> =
            own.chain(shaders).filter_map(|(path, display_path)| is_outside(path).then_some(display_path)).collect();
        (!outside.is_empty())
            .then(|| format!("The replay holds files from outside the scene's folder: {}", outside.join(", ")))
    }

    fn load(folder: Folder, name: &str, shaders: Option<&Path>) -> Result<Self, Vec<Diagnostic>> {
        let mut scan = Scan::new(PendingSaves::new());
        let with_user_paths =
            |problems: Vec<_>| problems.into_iter().map(|problem| folder.with_user_paths(problem)).collect::<Vec<_>>();
        let mut project = Self {
            path: None,
            document: Document::open(folder.clone(), name, &mut scan).map_err(with_user_paths)?,
            scripts: ScriptFiles::default(),
            shaders: ShaderFiles::default(),
            code: Arc::default(),
            watcher: None,
            awaits_files: false,
            paths: BTreeSet::new(),
            pending_saves: PendingSaves::new(),
            problems: Vec::new(),
            document_scan: None,
            saved_paint: None,
        };
        project.shaders.cli_folder = shaders.map(Folder::on_disk);
        project.reload_named_files(scan, &mut |_| Ok(()));
        let problems = project.problems();
        if problems.iter().any(Diagnostic::is_error) { Err(problems) } else { Ok(project) }
    }

    fn reload_named_files(&mut self, mut scan: Scan, accept: Accept) -> Vec<String> {
        self.document_scan = scan.pending_saves.is_empty().then(|| (scan.paths.clone(), scan.problems.clone()));
        let mut reloaded = self.scripts.reload(&self.document, &mut scan, accept);
        reloaded.extend(self.shaders.reload(&self.document, &mut scan, self.watcher.as_ref(), accept));
        if let Some(watcher) = &self.watcher {
            if scan.paths != self.paths {
                watcher.follow(scan.paths.clone());
            }
            if let Some(due) = scan.next_deadline() {
                watcher.wake_at(due);
            }
        }
        (self.paths, self.pending_saves, self.problems) = (scan.paths, scan.pending_saves, scan.problems);
        self.code = Arc::new(self.list_code());
        reloaded
    }
}

fn split(scene: &Path) -> Result<(Folder, &str), Diagnostic> {
    let (Some(folder), Some(name)) = (scene.parent(), scene.file_name().and_then(|name| name.to_str())) else {
        let problem = Diagnostic::error("this is not the name of a scene file", "name a `.ron` file, in Unicode");
        return Err(problem.in_file(scene.display().to_string()));
    };
    Ok((Folder::on_disk(folder), name))
}
