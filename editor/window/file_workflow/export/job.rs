//! The export thread. It plays a copy of the recording on its own device, so the run in the window is neither blocked
//! nor changed. A cancelled or failed export writes nothing.

use halyard_runtime::export::{Bake, Baked, Target, TickRange};
use halyard_runtime::physics::Frame;
use halyard_runtime::simulation::replay::{FrameSource, Playback, Recording};
use halyard_runtime::{Diagnostic, Gpu, script};
use std::path::PathBuf;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, mpsc};
use std::thread::JoinHandle;

pub enum Subject {
    Pose(Frame),
    /// Ticks beyond the recording run with no input.
    Run {
        recording: mpsc::Receiver<Recording>,
        span: TickRange,
        /// Which run the window shows, for a replay that has diverged.
        showing: Option<FrameSource>,
    },
}

#[derive(Default)]
struct Progress {
    tick: AtomicU64,
    is_cancelled: AtomicBool,
}

/// `None` if it was cancelled.
type Outcome = Result<Option<Baked>, Diagnostic>;

pub struct Job {
    pub path: PathBuf,
    last_tick: u64,
    progress: Arc<Progress>,
    thread: Option<JoinHandle<Outcome>>,
}

impl Job {
    pub fn start(gpu: &Gpu, subject: Subject, target: Target) -> Result<Self, Diagnostic> {
        let last_tick = if let Subject::Run { span, .. } = &subject { span.last() } else { 0 };
        let progress = Arc::<Progress>::default();
        let (gpu, path, shared) = (gpu.clone(), target.path().to_owned(), progress.clone());
        let work = move || match subject {
            Subject::Pose(frame) => {
                let mut bake = Bake::new(&gpu, target, TickRange::pose(frame.world.tick))?;
                bake.add_tick(frame.world.tick, &[], || frame)?;
                bake.finish().map(Some)
            }
            Subject::Run { recording, span, showing } => match recording.recv() {
                Ok(recording) => {
                    let gpu = gpu.another()?;
                    let mut playback = Playback::new(&gpu, recording)?;
                    playback.preferred = showing;
                    bake_run(Bake::new(&gpu, target, span)?, playback, span.last(), &shared)
                }
                Err(_) => Ok(None),
            },
        };
        let thread = std::thread::Builder::new().name("export".into()).spawn(|| script::with_large_stack(work));
        let thread = thread
            .map_err(|error| Diagnostic::error(format!("cannot start the export: {error}"), "close some programs"))?;
        Ok(Self { path, last_tick, progress, thread: Some(thread) })
    }

    /// The completed fraction, and a status text.
    pub fn progress(&self) -> (f32, String) {
        let (tick, last) = (self.progress.tick.load(Relaxed), self.last_tick);
        let status = match self.progress.is_cancelled.load(Relaxed) {
            _ if tick == last => "Writing…".into(),
            true => "Stopping…".into(),
            false => format!("Tick {tick} of {last}"),
        };
        ((tick + 1) as f32 / (last + 1) as f32, status)
    }

    pub fn can_cancel(&self) -> bool {
        self.progress.tick.load(Relaxed) < self.last_tick && !self.progress.is_cancelled.load(Relaxed)
    }

    pub fn cancel(&self) {
        self.progress.is_cancelled.store(true, Relaxed);
    }

    pub fn has_ended(&self) -> bool {
        self.thread.as_ref().is_none_or(JoinHandle::is_finished)
    }

    /// Waits for the end, and returns the lines for the console.
    pub fn outcome(mut self) -> Vec<Result<String, Diagnostic>> {
        let Some(thread) = self.thread.take() else { return Vec::new() };
        match thread.join() {
            Ok(Ok(Some(Baked { files, warnings, .. }))) => {
                let files: Vec<_> = files.iter().map(|file| file.display().to_string()).collect();
                warnings.into_iter().map(Err).chain([Ok(format!("Exported {}", files.join(", ")))]).collect()
            }
            Ok(Ok(None)) => vec![Ok("The export was cancelled, and nothing was written.".into())],
            Ok(Err(problem)) => vec![Err(problem)],
            Err(panic) => {
                let remedy = "only the export has stopped; report this with a replay";
                vec![Err(Diagnostic::error(crate::panic_cause(&*panic), remedy))]
            }
        }
    }
}

impl Drop for Job {
    /// Waits, so that files which are being written are finished.
    fn drop(&mut self) {
        self.cancel();
        _ = self.thread.take().map(JoinHandle::join);
    }
}

fn bake_run(mut bake: Bake, mut playback: Playback, last_tick: u64, progress: &Progress) -> Outcome {
    let (mut events, mut used_recorded_track) = (Vec::new(), false);
    for tick in 0..=last_tick {
        if tick > 0 {
            events = playback.step()?.map_or_else(|| playback.simulation_mut().step(), Ok)?.events;
        }
        playback.take_inputs();
        bake.add_tick(tick, &events, || {
            used_recorded_track |= playback.frame_source() == FrameSource::Recorded;
            playback.frame(false)
        })?;
        if progress.is_cancelled.load(Relaxed) {
            return Ok(None);
        }
        progress.tick.store(tick, Relaxed);
    }
    let mut baked = bake.finish()?;
    if let Some(reason) = playback.withheld_shaders().or(playback.divergence()) {
        let contents = if used_recorded_track { "the coarse recorded track" } else { "the run made here" };
        baked
            .warnings
            .push(Diagnostic::warning(format!("the export holds {contents}: {}", reason.cause), &reason.remedy));
    }
    Ok(Some(baked))
}
