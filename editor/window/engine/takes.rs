//! The current take's readings, and what is kept of the previous take: the run before the last reset, branch or loop
//! pass.

use super::Plots;
use super::reading_history::{ReadingHistory, ReadingKey};
use halyard_runtime::physics::{Frame, World};
use halyard_runtime::simulation::replay::Track;
use std::mem;
use std::sync::Arc;

/// What the window knows of the takes.
#[derive(Clone, Default)]
pub struct TakeState {
    /// In the order in which they were chosen.
    pub readings: Arc<Vec<PlottedReading>>,
    /// What scripts plotted in the previous take. `None` if there is no such take.
    pub previous_plots: Option<Plots>,
    pub shows_ghost: bool,
    /// The previous take at the frame's tick, while it is shown and reaches so far. It changes only with the frame.
    pub ghost: Option<Frame>,
}

/// Each take has one line of ticks and values for a number, three for a vector, and none if it lacks the reading.
pub struct PlottedReading {
    pub key: ReadingKey,
    pub lines: Vec<Vec<(u64, f32)>>,
    pub previous_lines: Vec<Vec<(u64, f32)>>,
}

struct PreviousTake {
    plots: Plots,
    readings: ReadingHistory,
    track: Track,
}

#[derive(Default)]
pub struct Takes {
    readings: ReadingHistory,
    previous: Option<PreviousTake>,
    plotted: Vec<ReadingKey>,
    /// Whether the current take has run a tick of its own.
    has_played: bool,
}

impl Takes {
    /// Call after each tick.
    pub fn add(&mut self, world: &World) {
        self.has_played |= self.readings.add(world, &self.plotted);
    }

    /// Makes the current take the previous one, unless it never played. One that was cut short, as a pass of a loop is
    /// by an edit, does not replace another.
    pub fn end(&mut self, plots: &Plots, track: Track, is_whole: bool) {
        let has_played = mem::take(&mut self.has_played);
        if self.previous.is_none() && track.end().is_some() || has_played && is_whole {
            self.previous = Some(PreviousTake { plots: plots.clone(), readings: self.readings.clone(), track });
        }
    }

    pub fn truncate(&mut self, tick: u64) {
        if tick == 0 {
            self.readings = ReadingHistory::default();
        }
        self.readings.truncate(tick);
    }

    pub fn set_plotted(&mut self, key: ReadingKey, is_plotted: bool) {
        self.plotted.retain(|other| *other != key);
        self.plotted.extend(is_plotted.then_some(key));
    }

    pub fn update(&self, state: &mut TakeState) {
        let plotted = |key: &ReadingKey| PlottedReading {
            key: key.clone(),
            lines: self.readings.lines(key),
            previous_lines: self.previous.as_ref().map(|take| take.readings.lines(key)).unwrap_or_default(),
        };
        state.readings = Arc::new(self.plotted.iter().map(plotted).collect());
        state.previous_plots = self.previous.as_ref().map(|take| take.plots.clone());
    }

    /// The previous take at the tick of `world`. It leaves out the shapes that are the same in the `current` take, since
    /// their coarse copies would weave in and out of them.
    pub fn ghost(&self, world: &World, current: &Track) -> Option<Frame> {
        let track = &self.previous.as_ref()?.track;
        let mut frame = track.reaches(world.tick).then(|| track.frame(world.tick, &world.assets))?;
        let unchanged = current.shapes_shared_with(track, world.tick);
        frame.strands.retain(|strand| !unchanged.contains(&strand.entity));
        Arc::make_mut(&mut frame.world).entities.retain(|name, _| !unchanged.contains(name));
        Some(frame)
    }
}
