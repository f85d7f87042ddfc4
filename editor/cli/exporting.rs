//! `export`: a pose or a range of a scene or a replay, for other programs.
//!
//! A run that does not reach its last tick writes nothing, so that a short file never passes for a whole one.

use super::arguments::Export;
use super::headless::Headless;
use super::params::{self, Setting};
use super::play::reach;
use super::terminal::Terminal;
use super::{Status, Stop, inputs};
use crate::window::Opened;
use halyard_runtime::Diagnostic;
use halyard_runtime::diagnostic::printable;
use halyard_runtime::export::{self, Bake, Format};
use halyard_runtime::replay::{Recording, Showing};
use halyard_runtime::sim::{Event, Frame};
use halyard_runtime::texture::Shelf;
use std::path::Path;
use std::sync::Arc;

pub fn export(
    options: &Export,
    shaders: Option<&Path>,
    allow_shaders: bool,
    params: &[Setting],
    terminal: &Terminal,
) -> Result<(), Stop> {
    let mut opened = inputs::scene_or_replay(&options.file, shaders, allow_shaders)?;
    params::set_in(&mut opened, params)?;
    let span = Span::of(options, &opened)?;
    export::check_target(&options.out)?;
    spare_assets(options, &opened)?;
    let mut headless = Headless::new(terminal, false)?;
    let mut bake = Bake::new(&headless.gpu, &options.out)?;
    bake.plan(span.frames());
    let mut taker = Taker { span, bake, events: Vec::new(), is_whole: false, problem: None };
    match opened {
        Opened::Project(mut project) => {
            let session = headless.play_scene_with(&mut project, span.last, None, &mut |session| {
                let tick = session.simulation().world().tick;
                taker.listen(tick, session.recording());
                !span.wants(tick) || taker.add(&session.simulation_mut().frame())
            })?;
            headless.doubt_params(session.simulation(), params);
        }
        Opened::Replay(recording) => take_replay(recording, options.show, &mut taker, &mut headless, terminal)?,
    }
    if let Some(problem) = taker.problem {
        return Err(headless.refusal(problem));
    }
    if !taker.is_whole {
        let cause = format!("nothing was written, because the run ended before tick {}", span.last);
        let problem = Diagnostic::error(cause, "any earlier file is as it was; export again, or export fewer ticks");
        return Err(Status::Failed.because(problem.in_file(options.out.display().to_string())));
    }
    let baked = taker.bake.finish()?;
    baked.warnings.iter().for_each(|warning| terminal.tell(warning));
    let files: Vec<_> = baked.files.iter().map(|file| printable(&file.display().to_string())).collect();
    terminal.say(&format!("Wrote {} to {}.", span.described(), files.join(", ")));
    headless.verdict()
}

/// A scene and its mesh often share a name, and one slip would bake the result over the original.
fn spare_assets(options: &Export, opened: &Opened) -> Result<(), Stop> {
    let (Opened::Project(project), Ok(out)) = (opened, options.out.canonicalize()) else { return Ok(()) };
    let is_target = |name: &String| options.file.with_file_name("").join(name).canonicalize().is_ok_and(|it| it == out);
    if project.sources().assets.keys().any(is_target) {
        return Err(inputs::about(&options.out, "the scene is made from this file", "export under another name"));
    }
    Ok(())
}

fn take_replay(
    recording: Recording,
    show: Option<Showing>,
    taker: &mut Taker,
    headless: &mut Headless,
    terminal: &Terminal,
) -> Result<(), Stop> {
    let (span, wants_events) = (taker.span, taker.span.format == Format::Events);
    let withheld = recording.withheld_shaders().filter(|_| !wants_events).inspect(|withheld| terminal.tell(withheld));
    if wants_events || withheld.is_some() || show == Some(Showing::Recorded) {
        // With a shelf of its own, every frame would decode and paint its textures again.
        let shelf = Shelf::default();
        terminal.begin_progress(span.last - span.first + 1);
        for tick in span.first..=span.last {
            taker.listen(tick, &recording);
            let frame = || {
                let mut frame = recording.track.frame(tick, &recording.sources_at(tick).assets);
                Arc::make_mut(&mut frame.world).shelf = shelf.clone();
                frame
            };
            if span.wants(tick) && !taker.add(&frame()) || tick < span.last && !headless.advance(tick) {
                break;
            }
        }
        terminal.end_progress();
        return Ok(());
    }
    let mut has_taken_track = false;
    headless.play_recording_with(recording, span.last, false, &mut |playback| {
        let tick = playback.simulation().world().tick;
        playback.preferred = show;
        playback.take_inputs();
        has_taken_track |= span.wants(tick) && playback.showing() == Showing::Recorded;
        !span.wants(tick) || taker.add(&playback.frame(false))
    })?;
    if has_taken_track {
        terminal.remark("This holds the recorded track. `--show simulated` exports this build's own run.");
    }
    Ok(())
}

/// The ticks after which frames are taken: `first`, `last`, and those evenly between.
#[derive(Clone, Copy)]
struct Span {
    format: Format,
    first: u64,
    last: u64,
    every: u64,
}

impl Span {
    fn of(options: &Export, opened: &Opened) -> Result<Self, Stop> {
        let (format, first) = (Format::of(&options.out)?, options.from_tick);
        let ticks = match (options.ticks, format, opened) {
            (Some(ticks), ..) => ticks,
            (None, Format::Events, Opened::Replay(recording)) => recording.ticks().saturating_sub(first),
            (None, Format::Events, Opened::Project(_)) => {
                return Err(inputs::about(&options.out, "a still pose has no events", "give `--ticks N`"));
            }
            (None, ..) => 0,
        };
        let every = if matches!(format, Format::Obj | Format::Events) { ticks.max(1) } else { options.every };
        if (1..every).contains(&ticks) {
            let cause = format!("`--every {every}` leaves no second frame in {ticks} ticks");
            return Err(Diagnostic::error(cause, "give more `--ticks`, or a smaller `--every`").into());
        }
        let last = first.saturating_add(ticks / every * every);
        if let Opened::Replay(recording) = opened {
            reach(recording, &options.file, Some(last))?;
        } else if options.show.is_some() {
            return Err(inputs::about(&options.file, "this is a scene, and `--show` is for replays", "leave it out"));
        }
        Ok(Self { format, first: if format == Format::Obj { last } else { first }, last, every })
    }

    fn wants(self, tick: u64) -> bool {
        tick.checked_sub(self.first).is_some_and(|since| since.is_multiple_of(self.every))
    }

    fn frames(self) -> u64 {
        ((self.last - self.first) / self.every).saturating_add(1)
    }

    fn described(self) -> String {
        let Self { first, last, .. } = self;
        match (self.format, self.frames()) {
            (Format::Events, _) => format!("the events between ticks {first} and {last}"),
            (_, 1) => format!("tick {last}"),
            (_, frames) => format!("{frames} frames, of ticks {first} to {last},"),
        }
    }
}

struct Taker {
    span: Span,
    bake: Bake,
    /// Since the last frame.
    events: Vec<Event>,
    is_whole: bool,
    problem: Option<Diagnostic>,
}

impl Taker {
    /// Notes the events of the tick that has brought the count to `ticks`.
    fn listen(&mut self, ticks: u64, recording: &Recording) {
        if ticks > self.span.first {
            self.events.extend_from_slice(&recording.timeline[ticks as usize - 1].events);
        }
    }

    /// Returns whether to go on.
    fn add(&mut self, frame: &Frame) -> bool {
        self.problem = self.bake.add(frame, &std::mem::take(&mut self.events)).err();
        self.is_whole = frame.world.tick == self.span.last;
        self.problem.is_none()
    }
}
