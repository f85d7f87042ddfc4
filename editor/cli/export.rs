//! `export`: writes one pose or a range of ticks of a scene or a replay, in a format for other programs.

use super::arguments::Export;
use super::headless::Headless;
use super::params::{self, ParamOverride};
use super::run::check_tick_is_recorded;
use super::terminal::Terminal;
use super::{ExitStatus, Failure, inputs};
use crate::window::Opened;
use halyard_runtime::Diagnostic;
use halyard_runtime::diagnostic::printable;
use halyard_runtime::export::{Bake, Format, Target, TickRange};
use halyard_runtime::physics::{Event, Frame};
use halyard_runtime::scene::TextureCache;
use halyard_runtime::simulation::replay::{FrameSource, Recording};
use std::path::Path;
use std::sync::Arc;

pub fn export(
    options: &Export,
    shaders: Option<&Path>,
    allow_shaders: bool,
    params: &[ParamOverride],
    terminal: &Terminal,
) -> Result<(), Failure> {
    let mut opened = inputs::scene_or_replay(&options.file, shaders, allow_shaders)?;
    params::set_in(&mut opened, params)?;
    let span = span_of(options, &opened)?;
    let target = Target::new(&options.out, opened.input_files().into())?;
    let (format, mut headless) = (target.format(), Headless::new(terminal, false)?);
    let mut exporter = Exporter { bake: Bake::new(&headless.gpu, target, span)?, problem: None };
    match opened {
        Opened::Project(mut project) => {
            let session = headless.play_scene_with(&mut project, span.last(), None, &mut |session| {
                let ticks = session.simulation().tick();
                let events = session.recording().events_before(ticks).to_vec();
                exporter.offer(ticks, &events, || session.simulation_mut().frame())
            })?;
            headless.warn_of_unused_params(session.simulation(), params);
        }
        Opened::Replay(recording) => {
            let wants_events = format == Format::Events;
            let withheld =
                recording.withheld_shaders().filter(|_| !wants_events).inspect(|it| terminal.print_problem(it));
            if wants_events || withheld.is_some() || options.show == Some(FrameSource::Recorded) {
                export_track(&recording, span, &mut exporter, &mut headless, terminal);
            } else {
                export_playback(recording, span, options.show, &mut exporter, &mut headless, terminal)?;
            }
        }
    }
    if let Some(problem) = exporter.problem {
        return Err(headless.failure_from(problem));
    }
    let status = if exporter.bake.is_complete() { ExitStatus::BadInput } else { ExitStatus::Failed };
    let baked = exporter.bake.finish().map_err(|problem| status.with_problem(problem))?;
    baked.warnings.iter().for_each(|warning| terminal.print_problem(warning));
    let files: Vec<_> = baked.files.iter().map(|file| printable(&file.display().to_string())).collect();
    terminal.print_line(&format!("Wrote {} to {}.", describe_output(format, span), files.join(", ")));
    headless.exit_result()
}

/// Exports the recorded track, without simulating.
fn export_track(
    recording: &Recording,
    span: TickRange,
    exporter: &mut Exporter,
    headless: &mut Headless,
    terminal: &Terminal,
) {
    // Share one cache, or every frame would decode and paint its textures again.
    let textures = TextureCache::default();
    terminal.begin_progress(span.last() - span.first());
    for ticks in span.first()..=span.last() {
        let frame = || {
            let mut frame = recording.track.frame(ticks, &recording.sources_at(ticks).assets);
            Arc::make_mut(&mut frame.world).textures = textures.clone();
            frame
        };
        if !exporter.offer(ticks, recording.events_before(ticks), frame)
            || ticks < span.last() && !headless.advance(ticks)
        {
            break;
        }
    }
    terminal.end_progress();
}

fn export_playback(
    recording: Recording,
    span: TickRange,
    show: Option<FrameSource>,
    exporter: &mut Exporter,
    headless: &mut Headless,
    terminal: &Terminal,
) -> Result<(), Failure> {
    let mut used_recorded_track = false;
    headless.play_recording_with(recording, span.last(), false, &mut |playback| {
        playback.preferred = show;
        playback.take_inputs();
        exporter.offer(playback.simulation().tick(), &[], || {
            used_recorded_track |= playback.frame_source() == FrameSource::Recorded;
            playback.frame(false)
        })
    })?;
    if used_recorded_track {
        terminal.print_note("This holds the recorded track. `--show simulated` exports this build's own run.");
    }
    Ok(())
}

fn span_of(options: &Export, opened: &Opened) -> Result<TickRange, Failure> {
    let (format, first, every) = (Format::of(&options.out)?, options.from_tick, options.every);
    let ticks = match (options.ticks, format, opened) {
        (Some(ticks), ..) => ticks,
        (None, Format::Events | Format::Pc2, Opened::Replay(recording)) => recording.ticks().saturating_sub(first),
        (None, Format::Events, Opened::Project(_)) => {
            return Err(inputs::file_error(&options.out, "a still pose has no events", "give `--ticks N`"));
        }
        (None, ..) if every > 1 => {
            return Err(inputs::file_error(&options.out, "`--every` does nothing to a still pose", "give `--ticks N`"));
        }
        (None, ..) => 0,
    };
    let span = TickRange::new(format, first, ticks, every);
    if ticks > 0 && span.last() == first {
        let cause = format!("`--every {every}` leaves no second frame in {ticks} ticks");
        return Err(Diagnostic::error(cause, "give more `--ticks`, or a smaller `--every`").into());
    }
    if let Opened::Replay(recording) = opened {
        check_tick_is_recorded(recording, &options.file, Some(span.last()))?;
    } else if options.show.is_some() {
        return Err(inputs::file_error(&options.file, "this is a scene, and `--show` is for replays", "leave it out"));
    }
    Ok(span)
}

fn describe_output(format: Format, span: TickRange) -> String {
    let (first, last) = (span.first(), span.last());
    match (format, span.frames()) {
        (Format::Events, _) => format!("the events between ticks {first} and {last}"),
        (_, 1) => format!("tick {last}"),
        (_, frames) => format!("{frames} frames, of ticks {first} to {last},"),
    }
}

/// A bake with its first error, which is reported once the run has stopped.
struct Exporter {
    bake: Bake,
    problem: Option<Diagnostic>,
}

impl Exporter {
    /// Returns whether to continue.
    fn offer(&mut self, ticks: u64, events: &[Event], frame: impl FnOnce() -> Frame) -> bool {
        self.problem = self.bake.add_tick(ticks, events, frame).err();
        self.problem.is_none()
    }
}
