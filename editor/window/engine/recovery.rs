//! Keeps unsaved edits, unsaved code and the recording on disk while the editor runs, and finds those of editors that
//! ended in any way but a confirmed quit.
//!
//! Each editor has a folder of its own and holds a lock in it, which the system lets go however the process ends.
//! So a folder whose lock can be taken has no owner, and whoever takes it is alone in offering what is there.

use super::live::Live;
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
use std::time::{Duration, Instant};

/// The most that a kill can lose of a finished edit or of typing.
pub const EDIT_DELAY: Duration = Duration::from_millis(250);
/// The same for play and drags, which frequent writes would make stutter.
pub const PLAY_DELAY: Duration = Duration::from_secs(1);
const LOCK: &str = "lock";
const WORK: &str = "work.json";
const RUN: &str = "run.halyard";

/// `recovery` in `HALYARD_DATA_DIR`, or else in Halyard's part of the user's data folder.
pub fn recovery_folder() -> Option<PathBuf> {
    let chosen = std::env::var_os("HALYARD_DATA_DIR").filter(|folder| !folder.is_empty()).map(PathBuf::from);
    let usual = || Some(etcetera::base_strategy::choose_native_strategy().ok()?.data_dir().join("halyard"));
    Some(chosen.or_else(usual)?.join("recovery"))
}

#[derive(Clone, Debug, PartialEq)]
pub struct Offer {
    pub number: usize,
    /// The scene's path, or its name if it had none.
    pub scene: String,
    pub has_edits: bool,
    /// The names of the scripts and shaders that had unsaved text.
    pub code: Vec<String>,
    /// Of the recording; zero if there is none.
    pub ticks: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rescue {
    /// Opens the scene with its unsaved edits and code.
    Edits,
    /// Saves the recording as a replay.
    Recording,
    Discard,
    /// Leaves it for the next start.
    Later,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Work {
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
    /// What the file held when the editing began, which tells whether another program has saved it since.
    pub base: String,
    pub text: String,
}

/// What an editor left.
pub struct Remains {
    pub work: Work,
    ticks: u64,
    folder: PathBuf,
    lock: File,
}

pub struct Recovery {
    folder: PathBuf,
    lock: File,
    code: Vec<UnsavedText>,
    kept: Option<Work>,
    journal: Journal,
    due: Option<Instant>,
    is_failing: bool,
    found: BTreeMap<usize, Remains>,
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
        let mut found: BTreeMap<_, _> = others.into_iter().filter_map(Remains::take).enumerate().collect();
        found.extract_if(.., |_, remains| remains.is_spent()).for_each(|(_, remains)| remains.remove());
        let mut number = 0;
        let folder = loop {
            let folder = shared.join(format!("{}-{number}", std::process::id()));
            match fs::create_dir(&folder) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => number += 1,
                made => break made.map(|()| folder)?,
            }
        };
        let lock = File::create(folder.join(LOCK))?;
        lock.lock()?;
        let (code, kept, journal, due, is_failing) = Default::default();
        Ok(Self { folder, lock, code, kept, journal, due, is_failing, found })
    }

    /// Asks for a write within `delay`.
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

    /// `None` while everything is kept.
    pub fn until_due(&self) -> Option<Duration> {
        self.due.map(|due| due.saturating_duration_since(Instant::now()))
    }

    /// Returns a failure, unless the last try failed too. A replay has nothing to keep.
    pub fn keep(&mut self, open: Option<(&Origin, &Live)>) -> Option<Diagnostic> {
        self.due = None;
        let edits = open.map(|(_, live)| live.project.unsaved_edits()).unwrap_or_default();
        let work = Work { origin: open.map_or(Origin::New, |open| open.0.clone()), edits, code: self.code.clone() };
        let mut outcome = if self.kept.as_ref() == Some(&work) { Ok(()) } else { work.write(&self.folder) };
        self.kept = outcome.is_ok().then_some(work);
        match open {
            Some((_, live)) => {
                outcome = outcome.and(self.journal.keep(live.session.recording(), &self.folder.join(RUN)))
            }
            None => {
                self.note_new_run();
                _ = fs::remove_file(self.folder.join(RUN));
            }
        }
        let was_failing = std::mem::replace(&mut self.is_failing, outcome.is_err());
        outcome.err().filter(|_| !was_failing).map(|mut problem| {
            problem.cause = format!("unsaved work is not being kept against a crash: {}", problem.cause);
            problem
        })
    }

    /// For a confirmed quit.
    pub fn remove(self) {
        drop(self.journal);
        remove(&self.folder, self.lock);
    }

    pub fn offers(&self) -> Vec<Offer> {
        let offer = |(&number, Remains { work, ticks, .. }): (&usize, &Remains)| {
            let scene = work.origin.path().map_or_else(|| work.origin.title(), |path| path.display().to_string());
            let code = work.code.iter().map(|text| text.name.clone()).collect();
            Offer { number, scene, has_edits: !work.edits.is_empty(), code, ticks: *ticks }
        };
        self.found.iter().map(offer).collect()
    }

    pub fn remains(&self, number: usize) -> Option<&Remains> {
        self.found.get(&number)
    }

    /// Stops offering the code, for when the scene could not be restored with it.
    pub fn settle_code(&mut self, number: usize) {
        let Some(remains) = self.found.get_mut(&number) else { return };
        remains.work.code.clear();
        _ = remains.work.write(&remains.folder);
        if remains.is_spent() {
            self.settle(number, Rescue::Discard);
        }
    }

    /// Stops offering what `rescue` has dealt with.
    pub fn settle(&mut self, number: usize, rescue: Rescue) {
        let Some(mut remains) = self.found.remove(&number) else { return };
        // If a file stays, the worst that follows is that it is offered again.
        match rescue {
            Rescue::Later => return,
            Rescue::Discard => return remains.remove(),
            Rescue::Edits => {
                remains.work.edits.clear();
                remains.work.code.clear();
                _ = remains.work.write(&remains.folder);
            }
            Rescue::Recording => {
                remains.ticks = 0;
                _ = fs::remove_file(remains.folder.join(RUN));
            }
        }
        if remains.is_spent() { remains.remove() } else { _ = self.found.insert(number, remains) }
    }
}

impl Work {
    fn write(&self, folder: &Path) -> Result<(), Diagnostic> {
        let bytes = serde_json::to_vec(self)
            .map_err(|error| Diagnostic::error(error.to_string(), "save the scene under a name in Unicode"))?;
        write_atomically(&folder.join(WORK), &bytes)
    }
}

impl Remains {
    /// An owner locks before it writes its work, so one that is only starting is not mistaken for dead.
    fn take(folder: PathBuf) -> Option<Self> {
        let lock = folder.join(WORK).exists().then(|| File::options().write(true).open(folder.join(LOCK)))?.ok()?;
        lock.try_lock().ok()?;
        let mut work: Work = serde_json::from_slice(&fs::read(folder.join(WORK)).ok()?).ok()?;
        // The editor may have died just after saving.
        work.code.retain(|unsaved| read_text(&unsaved.path).ok().flatten().as_ref() != Some(&unsaved.text));
        let ticks = Recording::load(&folder.join(RUN)).map_or(0, |recording| recording.ticks());
        Some(Self { work, ticks, folder, lock })
    }

    /// A kill in the middle of a write is no fault of the ticks before it.
    pub fn recording(&self) -> Result<Recording, Diagnostic> {
        Ok(Recording { damage: None, ..Recording::load(&self.folder.join(RUN))? })
    }

    fn is_spent(&self) -> bool {
        self.work.edits.is_empty() && self.work.code.is_empty() && self.ticks == 0
    }

    fn remove(self) {
        remove(&self.folder, self.lock);
    }
}

/// The work goes while the lock is held, so that nobody takes it; Windows wants the lock closed before its folder goes.
fn remove(folder: &Path, lock: File) {
    _ = fs::remove_file(folder.join(WORK));
    drop(lock);
    _ = fs::remove_dir_all(folder);
}
