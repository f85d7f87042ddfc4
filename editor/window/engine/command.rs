//! The messages that the window sends to the simulation thread.

use super::{ReadingKey, RecoveryChoice, TimelineCommand, UnsavedText};
use glam::Vec3;
use halyard_runtime::Diagnostic;
use halyard_runtime::project::Version;
use halyard_runtime::scene::{Edit, Scene};
use halyard_runtime::simulation::Input;
use halyard_runtime::simulation::replay::{FrameSource, Recording};
use std::path::PathBuf;
use std::sync::{Arc, mpsc};

/// An entity's transform as a scene file stores it: in its parent's space, in metres and degrees.
#[derive(Clone, Debug, PartialEq)]
pub struct Placement {
    pub entity: String,
    pub position: Vec3,
    pub rotation: Vec3,
}

#[derive(Clone, Debug)]
pub enum Command {
    TogglePlaying,
    Step,
    /// Starts again from the document, or from the start of the replay.
    Restart,
    /// In the past, drops the rest of the recording and plays on with the latest scene, scripts and shaders.
    RunFromHere,
    Timeline(TimelineCommand),
    SaveReplay,
    /// Sends back a copy of the recording so far.
    CopyRecording(mpsc::Sender<Recording>),
    /// Reopens the replay with its changed shaders enabled.
    AllowShaders,
    /// Chooses between the simulated and the recorded run of a replay.
    Show(FrameSource),
    /// Makes the replay a live run from its current tick.
    BranchReplay,
    /// In the branch of a replay, whether that replay's later inputs happen.
    RepeatLaterInputs(bool),
    /// Runs the replay's unplayed ticks whenever it is paused, to complete its plots.
    LookAhead,
    /// Adds a reading to [`super::TakeState::readings`], or removes it.
    PlotReading(ReadingKey, bool),
    /// Whether to fill [`super::TakeState::ghost`].
    ShowGhost(bool),
    /// Takes an index into [`super::Timeline::earlier_runs`].
    SaveEarlierRun(usize),
    Change(Change),
    /// Ends the open gesture, which becomes one undo step unless it changed nothing.
    EndGesture,
    /// Reverts the open gesture without adding an undo step.
    CancelGesture,
    /// Turns the gizmo's drags during play into tracks.
    KeepDrags,
    Undo,
    Redo,
    /// Needs the document to have a path. It succeeded if the document is unmodified once the engine has settled.
    Save,
    SaveAs(PathBuf),
    /// Opens a scene or a replay. On success, this and the next two discard unsaved edits without asking.
    Open(PathBuf),
    New,
    /// Takes one of [`super::examples`].
    OpenExample(&'static str),
    /// Whether to fill [`super::TickProfile::pass_times`].
    TimePasses(bool),
    /// Whether frames include particle positions, which only overlays and tools need.
    ShowParticles(bool),
    /// Resolves [`super::DocumentState::conflict`].
    Resolve(Version),
    /// Starts autosaving in this folder, and offers the work that crashed editors left there.
    StartRecovery(PathBuf),
    /// Answers the offer with this [`super::RecoveryOffer::number`].
    Recover(usize, RecoveryChoice),
    /// Gives all unsaved text of the Code panel, to include in the autosave.
    BackUpCode(Vec<UnsavedText>),
    /// Ends the thread without the user's confirmation, so the recovery files stay.
    Close,
    /// Like `Close`, and also saves a replay.
    CloseAfterCrash,
    ClearConsole,
    /// Logs a problem to the console.
    Report(Diagnostic),
    Note(String),
    /// Reloads files that have changed on disk.
    Poll,
    /// Ends the thread and removes the recovery files. See [`super::EngineHandle::confirm_quit`].
    Quit,
}

impl Command {
    /// What to tell a user who is kept waiting for it.
    pub(super) fn activity(&self, is_playing: bool) -> Option<&'static str> {
        Some(match self {
            Self::TogglePlaying if is_playing => "Pausing",
            Self::Save | Self::SaveAs(_) | Self::SaveReplay | Self::SaveEarlierRun(_) => "Saving",
            Self::Open(_) | Self::OpenExample(_) | Self::AllowShaders => "Opening",
            Self::Restart => "Resetting",
            Self::BranchReplay => "Branching",
            _ => return None,
        })
    }
}

/// A change to a live run. Replays ignore these.
#[derive(Clone, Debug)]
pub enum Change {
    /// Applied atomically, as one undo step. Edits of one gesture merge until [`Command::EndGesture`].
    /// `base` holds the settings and the replaced entities that `edits` started from. Only what they change in it is
    /// applied, so they keep what has happened to the document since.
    Edit { label: String, edits: Vec<Edit>, gesture: Option<u64>, base: Option<Arc<Scene>> },
    /// A gizmo drag. It is smoothed over the next few ticks while playing, and applied at once while paused.
    Drag(Vec<Placement>),
    /// Changes the simulation and not the document.
    Input(Input),
}

impl Change {
    /// The old and new name of each entity that it renames.
    pub(super) fn renames(&self) -> Vec<(String, String)> {
        let (Self::Edit { edits, .. } | Self::Input(Input::Edits(edits))) = self else { return Vec::new() };
        let names = |edit: &Edit| match edit {
            Edit::Rename { entity, to } => Some((entity.clone(), to.clone())),
            _ => None,
        };
        edits.iter().filter_map(names).collect()
    }

    /// Stands in for `skipped`, which it [supersedes](Self::supersedes).
    pub(super) fn take_over(&mut self, skipped: Self) {
        if let (Self::Edit { base, .. }, Self::Edit { base: earlier, .. }) = (self, skipped) {
            *base = earlier;
        }
    }

    /// Whether this completely overwrites `earlier`, so that a slow simulation can skip that one.
    pub(super) fn supersedes(&self, earlier: &Self) -> bool {
        let overwrites = |edits: (&Edit, &Edit)| match edits {
            (Edit::Replace(new), Edit::Replace(old)) => new.name == old.name,
            (Edit::Move { entity: new, .. }, Edit::Move { entity: old, .. }) => new == old,
            edits => matches!(edits, (Edit::Settings(_), Edit::Settings(_))),
        };
        match (self, earlier) {
            (Self::Drag(new), Self::Drag(old)) => new.iter().map(|to| &to.entity).eq(old.iter().map(|to| &to.entity)),
            (
                Self::Edit { edits: new, gesture: Some(one), .. },
                Self::Edit { edits: old, gesture: Some(other), .. },
            ) => one == other && new.len() == old.len() && new.iter().zip(old).all(overwrites),
            _ => false,
        }
    }
}
