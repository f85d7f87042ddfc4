//! `replay`: plays a recording, unpacks it, or plays its inputs against edited files.

use super::arguments::Replay;
use super::headless::Headless;
use super::run::check_tick_is_recorded;
use super::terminal::Terminal;
use super::{Failure, describe, inputs};
use halyard_runtime::simulation::Input;
use halyard_runtime::simulation::replay::Recording;
use halyard_runtime::{Diagnostic, Sources, files, script};
use std::path::Path;

pub fn replay(
    options: &Replay,
    shaders: Option<&Path>,
    allow_shaders: bool,
    terminal: &Terminal,
) -> Result<(), Failure> {
    let script =
        options.against.as_deref().filter(|path| path.extension().is_some_and(|it| it.eq_ignore_ascii_case("rhai")));
    let scene = options.against.as_deref().filter(|_| script.is_none());
    let recording = inputs::replay(&options.file, shaders.filter(|_| scene.is_none()), allow_shaders)?;
    let ticks = options.to_tick.unwrap_or(recording.ticks());
    let damage = check_tick_is_recorded(&recording, &options.file, options.to_tick)?;
    let outcome = if options.describe {
        describe::describe(&recording, options.json, terminal);
        Ok(())
    } else if let Some(folder) = &options.unpack {
        unpack(&recording, options.to_tick.unwrap_or(0), folder, terminal)
    } else if let Some(scene) = scene {
        let project = inputs::scene(scene, shaders)?;
        play_against(&recording, &project.sources(), |problem| project.locate(problem), (ticks, options.json), terminal)
    } else if let Some(withheld) = recording.withheld_shaders() {
        describe::print_track(&recording, ticks, options.json, terminal);
        Err(Diagnostic::error(withheld.cause, withheld.remedy).in_file(options.file.display().to_string()).into())
    } else if let Some(script) = script {
        recording.unmatched_shaders().inspect(|warning| terminal.print_problem(warning));
        play_against(&recording, &with_script(&recording, script)?, |problem| problem, (ticks, options.json), terminal)
    } else {
        play(recording, ticks, options, terminal)
    };
    match damage {
        Some(damage) => Err(outcome
            .err()
            .into_iter()
            .flat_map(|failure| failure.problems)
            .chain([damage])
            .collect::<Vec<_>>()
            .into()),
        None => outcome,
    }
}

fn play(recording: Recording, ticks: u64, options: &Replay, terminal: &Terminal) -> Result<(), Failure> {
    let mut headless = Headless::new(terminal, options.json)?;
    let playback = headless.play_recording(recording, ticks, options.verify)?;
    headless.report(playback.simulation());
    if let Some(crash) = &playback.recording().crash {
        headless.announce(&format!("the recording ends where its sender's run did: {crash}"));
    }
    let is_verified = options.verify && playback.divergence().is_none();
    if is_verified {
        headless.announce(&format!("verified: {} ticks match the recording", playback.simulation().world().tick));
    }
    match playback.divergence().filter(|_| options.verify) {
        Some(divergence) => headless.announce(&format!("failed: {}", divergence.cause)),
        None => headless.repeat_failure(if is_verified { "the recorded run itself" } else { "the run" }),
    }
    headless.exit_result()
}

fn unpack(recording: &Recording, tick: u64, folder: &Path, terminal: &Terminal) -> Result<(), Failure> {
    let scene = recording.unpack(tick, folder)?;
    terminal.print_line(&format!("Wrote {} and its files as they were at tick {tick}.", scene.display()));
    if !recording.allows_shaders && !recording.sources_at(tick).shaders.is_empty() {
        let cause = "the sender's shaders are in `shaders`, but the scene does not use them";
        terminal.print_problem(&Diagnostic::warning(cause, "read them, then add `shaders: \"shaders\"` to the scene"));
    }
    Ok(())
}

fn play_against(
    recording: &Recording,
    edited: &Sources,
    locate: impl Fn(Diagnostic) -> Diagnostic,
    (ticks, is_json): (u64, bool),
    terminal: &Terminal,
) -> Result<(), Failure> {
    let (mut headless, (start, inputs)) = (Headless::new(terminal, is_json)?, recording.rebase_inputs(edited));
    let reloads = recording.inputs().filter(|input| matches!(input, Input::Shaders(_))).count();
    if reloads > 0 {
        terminal.print_note(&format!("Recorded reloads of shaders are left out: {reloads}."));
    }
    let simulation = headless.play_inputs(&start, &inputs[..ticks as usize], locate)?;
    headless.report(&simulation);
    if let Some(last) = recording.timeline[..simulation.world().tick as usize].last() {
        let which = if last.after.hash == simulation.hash() { "the recorded" } else { "another" };
        terminal.print_note(&format!("This run ends on {which} hash."));
    }
    headless.repeat_failure("the run");
    headless.exit_result()
}

/// The recorded sources at tick 0, with this script replacing the one of the same name, or appended if there is none.
fn with_script(recording: &Recording, path: &Path) -> Result<Sources, Failure> {
    let text =
        files::read_text(path)?.ok_or_else(|| inputs::file_error(path, "there is no such script", "check its path"))?;
    let (mut sources, file_name) = (recording.sources_at(0), path.file_name().unwrap_or_default().to_string_lossy());
    let scripts = &mut sources.scripts;
    let known =
        scripts.roots.iter().chain(scripts.files.keys()).find(|name| name.rsplit('/').next() == Some(&file_name));
    let name = known.cloned().unwrap_or_else(|| scripts.roots.push_mut(file_name.into()).clone());
    scripts.files.insert(name, text);
    script::check(scripts)?;
    Ok(sources)
}
