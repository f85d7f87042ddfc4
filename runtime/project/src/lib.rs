//! A scene with the files that it uses, kept in step with the disk.
//!
//! A project only ever holds versions that passed their checks and that the simulation accepted, so a bad save
//! changes nothing but the list of problems. Changes are found by comparing contents; file events only say when
//! and where to look.

mod assets;
mod code;
mod conflict;
mod document;
mod editing;
mod folder;
mod images;
mod look;
pub mod outputs;
mod saving;
mod scripts;
mod shaders;
mod versions;
mod watcher;
mod workshop;

pub use code::{CodeFile, CodeFiles, Home};
pub use conflict::{Conflict, Version};
pub use saving::Relocation;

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
use look::{Lapses, Look};
use scripts::ScriptFiles;
use shaders::ShaderFiles;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, mem};
use watcher::{FileChanges, Watcher};
use workshop::Workshop;

/// Whoever runs the project, with the last word on each change.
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
    /// What the last look at the files found.
    paths: BTreeSet<PathBuf>,
    lapses: Lapses,
    problems: Vec<Diagnostic>,
    /// The paths and problems that came of the scene and its assets, unless one of those was in the middle of a save.
    of_document: Option<(BTreeSet<PathBuf>, Vec<Diagnostic>)>,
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

    /// The same, recording itself. It keeps no snapshots, so its memory grows only with the recording.
    pub fn record(&self, gpu: &Gpu) -> Result<Session, Diagnostic> {
        Session::new(gpu, self.sources()).map(Session::without_snapshots).map_err(|problem| self.locate(problem))
    }

    /// Gives a run of this project whatever has changed on disk, and returns the files that were reloaded. A file that
    /// will not do is left as it was, and is among the [`Self::problems`].
    pub fn reload(&mut self, run: &mut impl Control) -> Vec<String> {
        self.poll(|input| run.apply(input))
    }

    /// What is doubtful in the files, but did not keep them from opening.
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
    /// A `shaders` folder is used in place of the scene's own.
    pub fn open_with_shaders(scene: &Path, shaders: Option<&Path>) -> Result<Self, Vec<Diagnostic>> {
        let (folder, name) = split(scene).map_err(|problem| vec![problem])?;
        Ok(Self { path: Some(scene.to_owned()), ..Self::load(folder, name, shaders)? })
    }

    /// A project that is built into the program. `scene` is the name of one of `files`.
    pub fn embedded(scene: &str, files: &[(&str, &str)], shaders: Option<&Path>) -> Result<Self, Vec<Diagnostic>> {
        Self::load(Folder::embedded(scene, files), scene.rsplit('/').next().unwrap_or(scene), shaders)
    }

    pub fn scene(&self) -> &Arc<Scene> {
        &self.document.scene
    }

    /// As it was last read from its file, or written there.
    pub fn saved_scene(&self) -> &Arc<Scene> {
        &self.document.saved
    }

    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// Every file on disk that the project is read from: the scene, and its scripts, shaders, prefabs, meshes and
    /// images with all that they refer to. Some may not exist.
    pub fn input_paths(&self) -> Vec<PathBuf> {
        self.paths.iter().cloned().collect()
    }

    /// Whether the document differs from the scene file.
    pub fn is_modified(&self) -> bool {
        self.document.is_modified()
    }

    /// The scene file's name, without its folder.
    pub fn name(&self) -> &str {
        &self.document.name
    }

    pub fn conflict(&self) -> Option<&Conflict> {
        self.document.conflict.as_ref()
    }

    /// Settles a [`Conflict`]. What only one side changed is kept either way. Returns the files reloaded.
    pub fn resolve(&mut self, preferred: Version, accept: Accept) -> Vec<String> {
        self.look(Some(preferred), accept)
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

    /// While watching, saved shaders are then checked and given to `prepare` on another thread, with the scene but
    /// not its scripts. A later [`Self::poll`] offers those that passed.
    pub fn prepare_shaders_with(
        &mut self,
        prepare: impl Fn(&Sources) -> Result<(), Diagnostic> + Send + Sync + 'static,
    ) {
        self.shaders.workshop = Some(Workshop::new(Arc::new(prepare)));
    }

    /// While watching, whether an edit has named other files and no [`Self::poll`] has read them yet. They wait for the
    /// watcher, which knows whether one is in the middle of a save.
    pub fn awaits_files(&self) -> bool {
        self.awaits_files
    }

    /// Offers each change on disk to `accept`, takes on those that it accepts, and returns the files reloaded.
    /// While watching, this costs nothing until something has happened; otherwise it reads every file.
    pub fn poll(&mut self, mut accept: impl FnMut(&Input) -> Result<(), Diagnostic>) -> Vec<String> {
        let Some(news) = self.watcher.as_ref().map_or(Some(FileChanges::Anything), |watcher| watcher.take_alarm())
        else {
            return Vec::new();
        };
        match (news, &self.of_document) {
            // A saved script does not wait for every mesh to be read and every prefab to be placed again.
            (FileChanges::Only(changed), Some((paths, problems))) if changed.is_disjoint(paths) => {
                let mut look = Look::after(mem::take(&mut self.lapses));
                (look.paths, look.problems) = (paths.clone(), problems.clone());
                self.reload_named_files(look, &mut accept)
            }
            _ => self.look(None, &mut accept),
        }
    }

    fn look(&mut self, preferred: Option<Version>, accept: Accept) -> Vec<String> {
        let mut look = Look::after(mem::take(&mut self.lapses));
        self.awaits_files = false;
        // The scene goes first, since it names the other files and a script may name its new entities.
        let mut reloaded = self.document.reload(&mut look, preferred, accept);
        reloaded.extend(self.reload_named_files(look, accept));
        reloaded
    }

    /// What is wrong now. Each problem goes when its cause does.
    pub fn problems(&self) -> Vec<Diagnostic> {
        let refusals = self.scripts.versions.problems.iter().chain(&self.shaders.versions.problems);
        let refusals = refusals.map(|problem| self.locate(problem.clone()));
        let warnings = self.document.warnings.iter().cloned().chain(self.script_mistakes());
        let warnings = warnings.map(|problem| Diagnostic { severity: Severity::Warning, ..problem });
        let problems = self.problems.iter().cloned().chain(refusals).chain(warnings);
        problems.map(|problem| self.document.folder.explain(problem)).collect()
    }

    /// What can be told of the scripts without running them. An error is a line that would fail. None of it stops a
    /// script from loading, so among the [`Self::problems`] all are warnings.
    pub fn script_mistakes(&self) -> Vec<Diagnostic> {
        self.scripts.review.against(&self.document.files.loaded).into_iter().map(|it| self.locate(it)).collect()
    }

    pub fn code(&self) -> &Arc<CodeFiles> {
        &self.code
    }

    /// Turns a source's name, such as `wind.rhai` or `sim/solve.wgsl`, into the path that the user can open.
    pub fn locate(&self, problem: Diagnostic) -> Diagnostic {
        let path = match problem.file.as_deref() {
            Some(name) if self.scripts.knows(name) => Some(self.document.folder.shown(name)),
            Some(name) => self.shaders.shown(name),
            None => None,
        };
        self.document.folder.explain(if let Some(path) = path { problem.in_file(path) } else { problem })
    }

    /// Tells which files in a recording of this project came from outside the scene's folder, if any did.
    pub fn outside_files_note(&self, recording: &Recording) -> Option<String> {
        let real = |path: PathBuf| path.canonicalize().unwrap_or(path);
        let folder = &self.document.folder;
        let home = folder.path_of("").map(real);
        let own =
            recording.file_names().into_iter().filter_map(|name| Some((folder.path_of(name)?, folder.shown(name))));
        let shaders = recording.changed_shaders().into_iter();
        let shaders = shaders.filter_map(|name| self.shaders.path_of(name).zip(self.shaders.shown(name)));
        let is_outside = |path: PathBuf| home.as_ref().is_none_or(|home| !real(path).starts_with(home));
        let outside: Vec<_> =
            own.chain(shaders).filter_map(|(path, shown)| is_outside(path).then_some(shown)).collect();
        (!outside.is_empty())
            .then(|| format!("The replay holds files from outside the scene's folder: {}", outside.join(", ")))
    }

    fn load(folder: Folder, name: &str, shaders: Option<&Path>) -> Result<Self, Vec<Diagnostic>> {
        let mut look = Look::after(Lapses::new());
        let explain =
            |problems: Vec<_>| problems.into_iter().map(|problem| folder.explain(problem)).collect::<Vec<_>>();
        let mut project = Self {
            path: None,
            document: Document::open(folder.clone(), name, &mut look).map_err(explain)?,
            scripts: ScriptFiles::default(),
            shaders: ShaderFiles::default(),
            code: Arc::default(),
            watcher: None,
            awaits_files: false,
            paths: BTreeSet::new(),
            lapses: Lapses::new(),
            problems: Vec::new(),
            of_document: None,
        };
        project.shaders.chosen = shaders.map(Folder::on_disk);
        project.reload_named_files(look, &mut |_| Ok(()));
        let problems = project.problems();
        if problems.iter().any(Diagnostic::is_error) { Err(problems) } else { Ok(project) }
    }

    fn reload_named_files(&mut self, mut look: Look, accept: Accept) -> Vec<String> {
        self.of_document = look.lapses.is_empty().then(|| (look.paths.clone(), look.problems.clone()));
        let mut reloaded = self.scripts.reload(&self.document, &mut look, accept);
        reloaded.extend(self.shaders.reload(&self.document, &mut look, self.watcher.as_ref(), accept));
        if let Some(watcher) = &self.watcher {
            if look.paths != self.paths {
                watcher.follow(look.paths.clone());
            }
            if let Some(due) = look.next_due() {
                watcher.alarm_at(due);
            }
        }
        (self.paths, self.lapses, self.problems) = (look.paths, look.lapses, look.problems);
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
