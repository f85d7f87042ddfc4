//! `export`: a pose or a range of a scene or a replay, for other programs.

use super::arguments::Export;
use super::headless::Headless;
use super::params::{self, Setting};
use super::play::reach;
use super::terminal::Terminal;
use super::{Status, Stop, inputs};
use crate::window::Opened;
use halyard_runtime::Diagnostic;
use halyard_runtime::diagnostic::printable;
use halyard_runtime::export::{Bake, Format, Span, Target};
use halyard_runtime::physics::{Event, Frame};
use halyard_runtime::scene::TextureCache;
use halyard_runtime::simulation::replay::{Recording, Showing};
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
    let span = span_of(options, &opened)?;
    let target = Target::new(&options.out, opened.input_files().into())?;
    let (format, mut headless) = (target.format(), Headless::new(terminal, false)?);
    let mut taker = Taker { bake: Bake::new(&headless.gpu, target, span)?, problem: None };
    match opened {
        Opened::Project(mut project) => {
            let session = headless.play_scene_with(&mut project, span.last(), None, &mut |session| {
                let ticks = session.simulation().tick();
                let events = session.recording().events_before(ticks).to_vec();
                taker.offer(ticks, &events, || session.simulation_mut().frame())
            })?;
            headless.doubt_params(session.simulation(), params);
        }
        Opened::Replay(recording) => {
            let wants_events = format == Format::Events;
            let withheld = recording.withheld_shaders().filter(|_| !wants_events).inspect(|it| terminal.tell(it));
            if wants_events || withheld.is_some() || options.show == Some(Showing::Recorded) {
                take_track(&recording, span, &mut taker, &mut headless, terminal);
            } else {
                take_playback(recording, span, options.show, &mut taker, &mut headless, terminal)?;
            }
        }
    }
    if let Some(problem) = taker.problem {
        return Err(headless.refusal(problem));
    }
    let status = if taker.bake.is_whole() { Status::BadInput } else { Status::Failed };
    let baked = taker.bake.finish().map_err(|problem| status.because(problem))?;
    baked.warnings.iter().for_each(|warning| terminal.tell(warning));
    let files: Vec<_> = baked.files.iter().map(|file| printable(&file.display().to_string())).collect();
    terminal.say(&format!("Wrote {} to {}.", described(format, span), files.join(", ")));
    headless.verdict()
}

/// What was recorded, with nothing simulated.
fn take_track(recording: &Recording, span: Span, taker: &mut Taker, headless: &mut Headless, terminal: &Terminal) {
    // With a textures of its own, every frame would decode and paint its textures again.
    let textures = TextureCache::default();
    terminal.begin_progress(span.last() - span.first());
    for ticks in span.first()..=span.last() {
        let frame = || {
            let mut frame = recording.track.frame(ticks, &recording.sources_at(ticks).assets);
            Arc::make_mut(&mut frame.world).textures = textures.clone();
            frame
        };
        if !taker.offer(ticks, recording.events_before(ticks), frame) || ticks < span.last() && !headless.advance(ticks)
        {
            break;
        }
    }
    terminal.end_progress();
}

fn take_playback(
    recording: Recording,
    span: Span,
    show: Option<Showing>,
    taker: &mut Taker,
    headless: &mut Headless,
    terminal: &Terminal,
) -> Result<(), Stop> {
    let mut has_taken_track = false;
    headless.play_recording_with(recording, span.last(), false, &mut |playback| {
        playback.preferred = show;
        playback.take_inputs();
        taker.offer(playback.simulation().tick(), &[], || {
            has_taken_track |= playback.showing() == Showing::Recorded;
            playback.frame(false)
        })
    })?;
    if has_taken_track {
        terminal.remark("This holds the recorded track. `--show simulated` exports this build's own run.");
    }
    Ok(())
}

fn span_of(options: &Export, opened: &Opened) -> Result<Span, Stop> {
    let (format, first, every) = (Format::of(&options.out)?, options.from_tick, options.every);
    let ticks = match (options.ticks, format, opened) {
        (Some(ticks), ..) => ticks,
        (None, Format::Events | Format::Pc2, Opened::Replay(recording)) => recording.ticks().saturating_sub(first),
        (None, Format::Events, Opened::Project(_)) => {
            return Err(inputs::about(&options.out, "a still pose has no events", "give `--ticks N`"));
        }
        (None, ..) if every > 1 => {
            return Err(inputs::about(&options.out, "`--every` does nothing to a still pose", "give `--ticks N`"));
        }
        (None, ..) => 0,
    };
    let span = Span::new(format, first, ticks, every);
    if ticks > 0 && span.last() == first {
        let cause = format!("`--every {every}` leaves no second frame in {ticks} ticks");
        return Err(Diagnostic::error(cause, "give more `--ticks`, or a smaller `--every`").into());
    }
    if let Opened::Replay(recording) = opened {
        reach(recording, &options.file, Some(span.last()))?;
    } else if options.show.is_some() {
        return Err(inputs::about(&options.file, "this is a scene, and `--show` is for replays", "leave it out"));
    }
    Ok(span)
}

fn described(format: Format, span: Span) -> String {
    let (first, last) = (span.first(), span.last());
    match (format, span.frames()) {
        (Format::Events, _) => format!("the events between ticks {first} and {last}"),
        (_, 1) => format!("tick {last}"),
        (_, frames) => format!("{frames} frames, of ticks {first} to {last},"),
    }
}

/// Keeps a bake's refusal until the run has stopped.
struct Taker {
    bake: Bake,
    problem: Option<Diagnostic>,
}

impl Taker {
    /// Returns whether to go on.
    fn offer(&mut self, ticks: u64, events: &[Event], frame: impl FnOnce() -> Frame) -> bool {
        self.problem = self.bake.offer(ticks, events, frame).err();
        self.problem.is_none()
    }
}
