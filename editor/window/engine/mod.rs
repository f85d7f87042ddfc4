//! The simulation's thread, and the window's link to it. The lock on what is published is held only to swap or copy
//! it, never through a tick.

mod hold;
mod live;
mod log;
mod opening;
mod origin;
mod plots;
mod recovery;
mod rehearsal;
mod replays;
mod stage;
mod travel;
mod worker;

pub use log::{Line, Log, Message};
pub use origin::{examples, open_example};
pub use plots::{Plots, Series};
pub use recovery::{Offer, Rescue, UnsavedText, recovery_folder};
pub use travel::{Timeline, Travel};
pub(super) use worker::SOFTWARE_REPAINT_DELAY;

use super::Opened;
use super::gliding::Glide;
use glam::Vec3;
use halyard_runtime::physics::{Event, Frame, PassTime};
use halyard_runtime::project::outputs::InputFiles;
use halyard_runtime::project::{CodeFiles, Conflict, Version};
use halyard_runtime::render::Renderer;
use halyard_runtime::scene::{Edit, Scene};
use halyard_runtime::simulation::Input;
use halyard_runtime::simulation::replay::{Recording, Showing};
use halyard_runtime::simulation::view::Camera;
use halyard_runtime::{Diagnostic, Gpu};
use parking_lot::Mutex;
use std::path::PathBuf;
use std::sync::{Arc, mpsc};
use std::thread::JoinHandle;
use worker::Worker;

/// An entity's transform as a scene file gives it: in its parent's space, in metres and degrees.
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
    Travel(Travel),
    SaveReplay,
    /// Asks for the run so far, to be played elsewhere.
    CopyRecording(mpsc::Sender<Recording>),
    /// Opens the replay again with the shaders that its sender changed.
    AllowShaders,
    /// What to show of a replay.
    Show(Showing),
    /// By its place in [`Published::earlier_runs`].
    SaveEarlierRun(usize),
    Change(Change),
    /// Ends the open gesture, which becomes one undo step unless it changed nothing.
    LetGo,
    /// Undoes the open gesture, and leaves no undo step.
    Cancel,
    Undo,
    Redo,
    /// Needs a [`Published::path`]. It worked if [`Published::modified`] is false once the link has settled.
    Save,
    SaveAs(PathBuf),
    /// A scene or a replay. This and the next two drop unsaved edits without asking, unless they fail.
    Open(PathBuf),
    New,
    /// One of [`examples`].
    OpenExample(&'static str),
    /// Whether to fill [`Published::pass_times`].
    TimePasses(bool),
    /// Whether frames carry the particles, which only overlays and tools look at.
    ShowParticles(bool),
    /// Settles [`Published::conflict`].
    Resolve(Version),
    /// Starts keeping unsaved work in this folder, and offers what editors that died have left there.
    KeepWorkIn(PathBuf),
    /// By [`Offer::number`].
    Rescue(usize, Rescue),
    /// All that is unsaved in the Code panel now, to be kept with the rest of the work.
    KeepCode(Vec<UnsavedText>),
    /// Ends the thread without the user's say, so the work is left for the next editor.
    Close,
    /// The same after a crash, which also saves a replay.
    Abandon,
    ClearConsole,
    /// Puts a problem that a panel met in the console.
    Report(Diagnostic),
    Note(String),
    /// Files have changed on disk.
    Poll,
    /// Ends the thread and removes the recovery files. See [`Link::confirm_quit`].
    Quit,
}

/// What a live run accepts and a replay does not.
#[derive(Clone, Debug)]
pub enum Change {
    /// Whole or not at all, and one undo step. Those of one gesture merge until [`Command::LetGo`].
    Edit { label: String, edits: Vec<Edit>, gesture: Option<u64> },
    /// A gesture that moves through the next few ticks while playing, and jumps while paused.
    Drag(Vec<Placement>),
    /// Acts on the run and not on the document.
    Input(Input),
}

impl Change {
    /// Whether `earlier` would leave no trace, so that a slow simulation can skip it.
    fn replaces(&self, earlier: &Self) -> bool {
        let covers = |edits: (&Edit, &Edit)| match edits {
            (Edit::Replace(new), Edit::Replace(old)) => new.name == old.name,
            (Edit::Move { entity: new, .. }, Edit::Move { entity: old, .. }) => new == old,
            edits => matches!(edits, (Edit::Settings(_), Edit::Settings(_))),
        };
        match (self, earlier) {
            (Self::Drag(new), Self::Drag(old)) => new.iter().map(|to| &to.entity).eq(old.iter().map(|to| &to.entity)),
            (
                Self::Edit { edits: new, gesture: Some(one), .. },
                Self::Edit { edits: old, gesture: Some(other), .. },
            ) => one == other && new.len() == old.len() && new.iter().zip(old).all(covers),
            _ => false,
        }
    }
}

/// The state of the run after one and the same tick.
#[derive(Clone)]
pub struct Published {
    pub frame: Frame,
    /// As authored, with unsaved edits. Its meshes are not loaded; those of `frame.world` are.
    pub document: Arc<Scene>,
    /// The file of the scene or the replay. A new scene and an example have none until they are saved.
    pub path: Option<PathBuf>,
    /// The name to show for what is open.
    pub title: String,
    pub conflict: Option<Conflict>,
    /// Grows whenever a save fails.
    pub refused_saves: u64,
    /// Work that was not saved when an editor died.
    pub offers: Vec<Offer>,
    /// Made anew whenever an offer's code is restored, for the Code panel to take up.
    pub restored_code: Arc<Vec<UnsavedText>>,
    /// Grows whenever another scene or replay is opened.
    pub openings: u64,
    /// The labels of the steps that Undo and Redo would take.
    pub undo: Option<String>,
    pub redo: Option<String>,
    pub pass_times: Vec<PassTime>,
    /// How long the last tick took.
    pub tick_seconds: f32,
    pub playing: bool,
    pub timeline: Timeline,
    /// The share of real time that the simulation manages, when it falls short.
    pub slowed_to: Option<f32>,
    /// `None` in a live run.
    pub replay_ticks: Option<u64>,
    pub replay: ReplayStatus,
    /// The length in ticks of each run that a restart or a branch ended, oldest first.
    pub earlier_runs: Vec<u64>,
    /// Whether the document differs from its file.
    pub modified: bool,
    /// Problems that stand until they are fixed.
    pub problems: Vec<Diagnostic>,
    pub log: Log,
    pub plots: Plots,
    /// Empty in a replay.
    pub code: Arc<CodeFiles>,
    /// What no export or prefab may be written over.
    pub input_files: Arc<InputFiles>,
    /// The breaks, yields and tears of this run, oldest first.
    pub events: Arc<Vec<Event>>,
    /// Grows whenever `frame` changes.
    pub revision: u64,
    /// While motion is to be drawn between the tick before and this one.
    pub glide: Option<Glide>,
    /// How far `frame` has come from the tick before. The engine publishes 1.
    pub share: f32,
    commands_done: u64,
    /// An edit has named files that are still to be read.
    awaits_files: bool,
}

/// All empty in a live run.
#[derive(Clone, Default)]
pub struct ReplayStatus {
    /// Where its sender looked from.
    pub camera: Option<Camera>,
    /// The sender's shaders, while they are not allowed to run.
    pub withheld_shaders: Vec<String>,
    /// Once there is a choice, because the run here differs from the recording.
    pub showing: Option<Showing>,
}

struct Mailbox {
    /// The window's, for replays that are saved.
    camera: Option<Camera>,
    published: Arc<Published>,
    /// Built from shaders that have just been reloaded.
    renderer: Option<Renderer>,
}

pub struct Link {
    commands: mpsc::Sender<Command>,
    commands_sent: u64,
    mailbox: Arc<Mutex<Mailbox>>,
    thread: Option<JoinHandle<()>>,
    is_quit_confirmed: bool,
}

impl Link {
    /// Starts paused at tick 0. The thread asks `context` for a repaint whenever it publishes.
    pub fn start(gpu: &Gpu, opened: Opened, context: &egui::Context) -> Result<(Self, Renderer), Diagnostic> {
        let (commands, received) = mpsc::channel();
        let (stage, renderer) = stage::Stage::open(gpu, opened)?;
        let worker = Worker::new(gpu, stage, commands.clone(), context.clone());
        let mailbox = worker.mailbox.clone();
        let builder = std::thread::Builder::new().name("simulation".into());
        let thread =
            builder.spawn(move || halyard_runtime::script::with_room(|| worker.run(&received))).map_err(|error| {
                Diagnostic::error(format!("cannot start the simulation's thread: {error}"), "close some programs")
            })?;
        Ok((Self { commands, commands_sent: 0, mailbox, thread: Some(thread), is_quit_confirmed: false }, renderer))
    }

    /// The user has saved or given up all work. Unless this is called, dropping the link leaves the recovery files.
    pub fn confirm_quit(&mut self) {
        self.is_quit_confirmed = true;
    }

    pub fn report(&mut self, problem: Diagnostic) {
        self.send(Command::Report(problem));
    }

    pub fn send(&mut self, command: Command) {
        self.commands_sent += 1;
        _ = self.commands.send(command);
    }

    pub fn change(&mut self, change: Change) {
        self.send(Command::Change(change));
    }

    pub fn note_camera(&self, camera: Camera) {
        self.mailbox.lock().camera = Some(camera);
    }

    pub fn latest(&self) -> (Arc<Published>, Option<Renderer>) {
        let mut mailbox = self.mailbox.lock();
        (mailbox.published.clone(), mailbox.renderer.take())
    }

    pub fn is_playing(&self) -> bool {
        self.mailbox.lock().published.playing
    }

    /// Whether `state` shows the effect of every command sent so far.
    pub fn is_settled(&self, state: &Published) -> bool {
        state.commands_done == self.commands_sent && !state.awaits_files && state.timeline.seeking.is_none()
    }
}

impl Drop for Link {
    /// Waits for the commands already sent, since one may be saving a replay.
    fn drop(&mut self) {
        let last = if self.is_quit_confirmed { Command::Quit } else { Command::Close };
        self.send(if std::thread::panicking() { Command::Abandon } else { last });
        _ = self.thread.take().map(JoinHandle::join);
    }
}
