//! Crash recovery. Autosaves unsaved edits, unsaved code and the recording while the editor runs, and finds the
//! autosaves of editors that ended without a confirmed quit.
//!
//! Each editor has its own folder and holds a file lock in it, which the OS releases however the process ends. A folder
//! whose lock can be taken is therefore orphaned, and only the editor that takes the lock offers its contents.

use super::live::LiveRun;
use super::origin::Origin;
use etcetera::BaseStrategy;
use halyard_runtime::Diagnostic;
use halyard_runtime::files::{read_text, write_atomically};
use halyard_runtime::scene::Edit;
use halyard_runtime::simulation::replay::{Journal, Recording};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

/// The longest delay before a finished edit or typed text is autosaved.
pub const EDIT_DELAY: Duration = Duration::from_millis(250);
/// The same during play and drags, which frequent writes would make stutter.
pub const PLAY_DELAY: Duration = Duration::from_secs(1);
const LOCK_FILE: &str = "lock";
const WORK_FILE: &str = "work.json";
const RUN_FILE: &str = "run.halyard";

/// `recovery` in `HALYARD_DATA_DIR`, or else in Halyard's part of the user's data folder.
pub fn recovery_folder() -> Option<PathBuf> {
    let chosen = std::env::var_os("HALYARD_DATA_DIR").filter(|folder| !folder.is_empty()).map(PathBuf::from);
    let default = || Some(etcetera::base_strategy::choose_native_strategy().ok()?.data_dir().join("halyard"));
    Some(chosen.or_else(default)?.join("recovery"))
}

#[derive(Clone, Default)]
pub struct RecoveryState {
    /// Unsaved work that other editors left when they crashed.
    pub offers: Vec<RecoveryOffer>,
    /// Replaced whenever an offer's code is restored, for the Code panel to load.
    pub restored_code: Arc<Vec<UnsavedText>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct RecoveryOffer {
    pub number: usize,
    /// The scene's path, or its name if it had none.
    pub scene: String,
    pub has_edits: bool,
    /// The names of the scripts and shaders that had unsaved text.
    pub code: Vec<String>,
    /// The length of the recording, or zero if there is none.
    pub ticks: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RecoveryChoice {
    /// Opens the scene with its unsaved edits and code.
    RestoreEdits,
    /// Saves the recording as a replay.
    SaveRecording,
    Discard,
    /// Leaves it for the next start.
    Later,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct UnsavedWork {
    pub origin: Origin,
    pub edits: Vec<Edit>,
    #[serde(default)]
    pub code: Vec<UnsavedText>,
}

/// A file that has been changed in the Code panel.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct UnsavedText {
    pub path: PathBuf,
    /// As the scene or an import names it.
    pub name: String,
    /// The file's contents when editing began, used to detect saves by another program.
    pub base: String,
    pub text: String,
}

/// The autosave of an editor that is no longer running.
pub struct Orphan {
    pub work: UnsavedWork,
    ticks: u64,
    folder: PathBuf,
    lock: File,
}

pub struct Recovery {
    folder: PathBuf,
    lock: File,
    code: Vec<UnsavedText>,
    last_written: Option<UnsavedWork>,
    journal: Journal,
    due: Option<Instant>,
    is_failing: bool,
    orphans: BTreeMap<usize, Orphan>,
}

impl Recovery {
    pub fn start(shared: &Path) -> Result<Self, Diagnostic> {
        Self::claim(shared).map_err(|error| {
            let cause = format!("unsaved work cannot be kept against a crash: {error}");
            Diagnostic::warning(cause, "make this folder writable, or name another in HALYARD_DATA_DIR")
                .in_file(shared.display().to_string())
        })
    }

    fn claim(shared: &Path) -> io::Result<Self> {
        let shared = std::path::absolute(shared)?;
        fs::create_dir_all(&shared)?;
        let mut others: Vec<_> = fs::read_dir(&shared)?.flatten().map(|entry| entry.path()).collect();
        others.sort();
        let mut orphans: BTreeMap<_, _> = others.into_iter().filter_map(Orphan::take).enumerate().collect();
        orphans.extract_if(.., |_, orphan| orphan.is_empty()).for_each(|(_, orphan)| orphan.remove());
        let mut number = 0;
        let folder = loop {
            let folder = shared.join(format!("{}-{number}", std::process::id()));
            match fs::create_dir(&folder) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => number += 1,
                made => break made.map(|()| folder)?,
            }
        };
        let lock = File::create(folder.join(LOCK_FILE))?;
        lock.lock()?;
        let (code, last_written, journal, due, is_failing) = Default::default();
        Ok(Self { folder, lock, code, last_written, journal, due, is_failing, orphans })
    }

    /// Schedules an autosave within `delay`.
    pub fn note_change(&mut self, delay: Duration) {
        let due = Instant::now() + delay;
        self.due = Some(self.due.map_or(due, |earlier| earlier.min(due)));
    }

    pub fn note_code(&mut self, code: Vec<UnsavedText>) {
        self.code = code;
        self.note_change(EDIT_DELAY);
    }

    /// Whether the last write failed.
    pub fn is_failing(&self) -> bool {
        self.is_failing
    }

    pub fn note_new_run(&mut self) {
        self.journal = Journal::default();
    }

    /// The time until the next autosave, or `None` if nothing has changed.
    pub fn until_due(&self) -> Option<Duration> {
        self.due.map(|due| due.saturating_duration_since(Instant::now()))
    }

    /// Writes the autosave. Only the first of consecutive failures is returned. `open` is `None` for a replay.
    pub fn autosave(&mut self, open: Option<(&Origin, &LiveRun)>) -> Option<Diagnostic> {
        self.due = None;
        let edits = open.map(|(_, live)| live.project.unsaved_edits()).unwrap_or_default();
        let work =
            UnsavedWork { origin: open.map_or(Origin::New, |open| open.0.clone()), edits, code: self.code.clone() };
        let mut outcome = if self.last_written.as_ref() == Some(&work) { Ok(()) } else { work.write(&self.folder) };
        self.last_written = outcome.is_ok().then_some(work);
        match open {
            Some((_, live)) => {
                outcome = outcome.and(self.journal.sync(live.session.recording(), &self.folder.join(RUN_FILE)))
            }
            None => {
                self.note_new_run();
                _ = fs::remove_file(self.folder.join(RUN_FILE));
            }
        }
        let was_failing = std::mem::replace(&mut self.is_failing, outcome.is_err());
        outcome.err().filter(|_| !was_failing).map(|mut problem| {
            problem.cause = format!("unsaved work is not being kept against a crash: {}", problem.cause);
            problem
        })
    }

    /// Deletes the autosave, after a confirmed quit.
    pub fn remove(self) {
        drop(self.journal);
        remove(&self.folder, self.lock);
    }

    pub fn offers(&self) -> Vec<RecoveryOffer> {
        let offer = |(&number, Orphan { work, ticks, .. }): (&usize, &Orphan)| {
            let scene = work.origin.path().map_or_else(|| work.origin.title(), |path| path.display().to_string());
            let code = work.code.iter().map(|text| text.name.clone()).collect();
            RecoveryOffer { number, scene, has_edits: !work.edits.is_empty(), code, ticks: *ticks }
        };
        self.orphans.iter().map(offer).collect()
    }

    pub fn orphan(&self, number: usize) -> Option<&Orphan> {
        self.orphans.get(&number)
    }

    /// Stops offering the code, which was restored although the scene could not be.
    pub fn resolve_code(&mut self, number: usize) {
        let Some(orphan) = self.orphans.get_mut(&number) else { return };
        orphan.work.code.clear();
        _ = orphan.work.write(&orphan.folder);
        if orphan.is_empty() {
            self.resolve(number, RecoveryChoice::Discard);
        }
    }

    /// Stops offering whatever `choice` has dealt with.
    pub fn resolve(&mut self, number: usize, choice: RecoveryChoice) {
        let Some(mut orphan) = self.orphans.remove(&number) else { return };
        // Errors are ignored: at worst, the work is offered again.
        match choice {
            RecoveryChoice::Later => return,
            RecoveryChoice::Discard => return orphan.remove(),
            RecoveryChoice::RestoreEdits => {
                orphan.work.edits.clear();
                orphan.work.code.clear();
                _ = orphan.work.write(&orphan.folder);
            }
            RecoveryChoice::SaveRecording => {
                orphan.ticks = 0;
                _ = fs::remove_file(orphan.folder.join(RUN_FILE));
            }
        }
        if orphan.is_empty() { orphan.remove() } else { _ = self.orphans.insert(number, orphan) }
    }
}

impl UnsavedWork {
    fn write(&self, folder: &Path) -> Result<(), Diagnostic> {
        let bytes = serde_json::to_vec(self)
            .map_err(|error| Diagnostic::error(error.to_string(), "save the scene under a name in Unicode"))?;
        write_atomically(&folder.join(WORK_FILE), &bytes)
    }
}

impl Orphan {
    /// An editor takes its lock before it writes its work, so one that is starting up is not mistaken for an orphan.
    fn take(folder: PathBuf) -> Option<Self> {
        let lock =
            folder.join(WORK_FILE).exists().then(|| File::options().write(true).open(folder.join(LOCK_FILE)))?.ok()?;
        lock.try_lock().ok()?;
        let mut work: UnsavedWork = serde_json::from_slice(&fs::read(folder.join(WORK_FILE)).ok()?).ok()?;
        // The editor may have died just after saving.
        work.code.retain(|unsaved| read_text(&unsaved.path).ok().flatten().as_ref() != Some(&unsaved.text));
        let ticks = Recording::load(&folder.join(RUN_FILE)).map_or(0, |recording| recording.ticks());
        Some(Self { work, ticks, folder, lock })
    }

    /// Loads the recording. A truncated last write is expected, and is not reported as damage.
    pub fn recording(&self) -> Result<Recording, Diagnostic> {
        Ok(Recording { damage: None, ..Recording::load(&self.folder.join(RUN_FILE))? })
    }

    fn is_empty(&self) -> bool {
        self.work.edits.is_empty() && self.work.code.is_empty() && self.ticks == 0
    }

    fn remove(self) {
        remove(&self.folder, self.lock);
    }
}

/// Deletes the work while the lock is held, so that no other editor takes it. Windows needs the lock closed before its
/// folder is deleted.
fn remove(folder: &Path, lock: File) {
    _ = fs::remove_file(folder.join(WORK_FILE));
    drop(lock);
    _ = fs::remove_dir_all(folder);
}
