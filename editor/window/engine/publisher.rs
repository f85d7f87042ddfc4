//! Keeps the published frame up to date, and hands each new state to the window.

use super::active_run::ActiveRun;
use super::recovery::Recovery;
use super::worker::Worker;
use super::{EngineState, Message};
use crate::window::interpolation::Interpolation;
use halyard_runtime::Gpu;
use halyard_runtime::physics::{Frame, TICK_SECONDS};
use halyard_runtime::render::Renderer;
use halyard_runtime::simulation::view::Camera;
use parking_lot::Mutex;
use std::mem;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// On a software driver, drawing competes with ticks for the cores, so the window repaints less often.
pub const SOFTWARE_REPAINT_DELAY: Duration = Duration::from_millis(80);

/// The simulation thread counts as busy once it has worked for this long with nothing to show.
pub const MIN_BUSY_TIME: Duration = Duration::from_millis(500);

/// How [`EngineState::frame`] relates to earlier frames.
#[derive(Clone)]
pub struct Presentation {
    /// Incremented whenever the frame changes.
    pub revision: u64,
    /// Set while the window should interpolate from the previous tick.
    pub interpolation: Option<Interpolation>,
    /// The frame's position between the previous tick, 0, and its own, 1. The engine always publishes 1.
    pub blend: f32,
}

impl Default for Presentation {
    fn default() -> Self {
        Self { revision: 0, interpolation: None, blend: 1.0 }
    }
}

/// Shared by the window and the simulation thread.
pub struct Mailbox {
    /// The window's camera, to store in saved replays.
    pub camera: Option<Camera>,
    pub state: Arc<EngineState>,
    /// Built from shaders that have just been reloaded.
    pub renderer: Option<Renderer>,
    /// When the thread began the commands or the tick that it is working on.
    pub busy_since: Option<Instant>,
}

pub struct Publisher {
    pub mailbox: Arc<Mutex<Mailbox>>,
    pub is_frame_stale: bool,
    /// Whether the frame is stale because of playback, as opposed to a single step or a seek.
    pub has_just_played: bool,
    pub includes_particles: bool,
    renderer: Option<Renderer>,
    context: egui::Context,
    is_software: bool,
}

impl Publisher {
    pub fn new(gpu: &Gpu, state: &EngineState, context: egui::Context) -> Self {
        Self {
            mailbox: Arc::new(Mutex::new(Mailbox {
                camera: None,
                state: Arc::new(state.clone()),
                renderer: None,
                busy_since: None,
            })),
            is_frame_stale: false,
            has_just_played: false,
            includes_particles: false,
            renderer: None,
            context,
            is_software: gpu.is_software(),
        }
    }

    /// Wakes the window in time to show a sign, should the work take long.
    pub fn begin_work(&self) {
        self.mailbox.lock().busy_since = Some(Instant::now());
        self.context.request_repaint_after(MIN_BUSY_TIME);
    }

    /// Sends `renderer`, if there is one, with the next state.
    pub fn queue_renderer(&mut self, renderer: Option<Renderer>) {
        self.renderer = renderer.or(self.renderer.take());
    }

    /// Call after the transport and the timeline of `state` have been updated.
    pub fn update_frame(&mut self, state: &mut EngineState, run: &mut ActiveRun) {
        if mem::take(&mut self.is_frame_stale) {
            let previous = mem::replace(&mut state.frame, run.frame(self.includes_particles));
            state.presentation.interpolation = self.interpolation_from(previous, state);
            state.presentation.revision += 1;
        }
        state.presentation.interpolation.take_if(|_| !state.transport.playing || state.timeline.seeking.is_some());
    }

    /// An edit between two ticks keeps the interpolation in progress.
    fn interpolation_from(&mut self, previous: Frame, state: &mut EngineState) -> Option<Interpolation> {
        let is_same_tick = state.frame.world.tick == previous.world.tick;
        if !mem::take(&mut self.has_just_played) {
            return state.presentation.interpolation.take().filter(|_| is_same_tick);
        }
        let period = TICK_SECONDS * state.timeline.slowdown as f32;
        let lags = state.transport.slowed_to.is_some() || state.profile.tick_seconds > period;
        let duration = Duration::from_secs_f32(period.max(state.profile.tick_seconds));
        (!(lags && self.is_software)).then(|| Interpolation { previous, start: Instant::now(), duration })
    }

    /// An urgent state is repainted at once, even on a software driver.
    pub fn publish(&mut self, state: &EngineState, is_urgent: bool) {
        let state = Arc::new(state.clone());
        let mut mailbox = self.mailbox.lock();
        (mailbox.state, mailbox.busy_since) = (state, None);
        mailbox.renderer = self.renderer.take().or(mailbox.renderer.take());
        drop(mailbox);
        let is_delayed = self.is_software && !is_urgent;
        self.context.request_repaint_after(if is_delayed { SOFTWARE_REPAINT_DELAY } else { Duration::ZERO });
    }
}

impl Worker {
    /// Brings the state up to date with the run, and hands it to the window.
    pub fn publish(&mut self, is_urgent: bool) {
        self.takes.update(&mut self.state.takes);
        // The rest describes the tick at the playhead.
        if self.look_ahead.is_away() {
            return self.publisher.publish(&self.state, false);
        }
        self.update_input_marks();
        match self.run.updated_replay_renderer(&self.gpu) {
            Ok(renderer) => self.publisher.queue_renderer(renderer),
            Err(problem) => self.log(Message::Problem(problem)),
        }
        // Lints can take longer than a frame, so they wait for the end of a drag.
        if let ActiveRun::Live(live) = &mut self.run
            && !live.is_gesturing
        {
            live.project.lint_edits();
        }
        let state = &mut self.state;
        state.transport = self.clock.transport();
        state.timeline.update(&mut self.run);
        let is_frame_stale = self.publisher.is_frame_stale;
        self.publisher.update_frame(state, &mut self.run);
        if is_frame_stale {
            state.takes.ghost = state
                .takes
                .shows_ghost
                .then(|| self.takes.ghost(&state.frame.world, &self.run.recording().track))
                .flatten();
        }
        let problems = self.run.problems();
        for new in problems.iter().filter(|problem| !state.problems.contains(problem)) {
            Message::Problem(new.clone()).echo();
        }
        state.problems = problems;
        state.replay = self.run.replay_status();
        state.recovery.offers = self.recovery.as_ref().map(Recovery::offers).unwrap_or_default();
        if let ActiveRun::Live(live) = &self.run {
            state.document.update_from_project(&live.project);
            state.document.has_recorded_drag = live.has_recorded_drag();
        }
        self.publisher.publish(state, is_urgent);
    }
}
