//! The command line. Results go to standard output and all else to standard error; the exit status tells how it went.
//!
//! Files are checked before a GPU is sought, so bad input is reported as such on any machine.

mod arguments;
mod benching;
mod describing;
mod exporting;
mod headless;
mod inputs;
mod params;
mod play;
mod recording;
mod rendering;
mod replaying;
mod scaffold;
mod summary;
mod terminal;
mod watch;

use crate::window::{self, Opened, WindowError};
use arguments::{Arguments, Command};
use clap::{CommandFactory, Parser};
use halyard_runtime::Diagnostic;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use terminal::Terminal;

#[derive(Clone, Copy)]
enum Status {
    Failed = 1,
    BadInput = 2,
    NoAdapter = 3,
}

/// Why a command did not succeed, with whatever has not been told yet.
struct Stop {
    status: Status,
    problems: Vec<Diagnostic>,
}

impl Status {
    fn because(self, problem: Diagnostic) -> Stop {
        Stop { status: self, problems: vec![problem] }
    }
}

impl From<Vec<Diagnostic>> for Stop {
    fn from(problems: Vec<Diagnostic>) -> Self {
        Self { status: Status::BadInput, problems }
    }
}

impl From<Diagnostic> for Stop {
    fn from(problem: Diagnostic) -> Self {
        Status::BadInput.because(problem)
    }
}

pub fn main() -> ExitCode {
    let terminal = Terminal::default();
    let arguments = Arguments::parse();
    // A window's events must be met on the thread's own stack.
    let outcome = match arguments.command {
        Some(_) => halyard_runtime::script::with_room(|| dispatch(arguments, &terminal)),
        None => dispatch(arguments, &terminal),
    };
    match outcome.and_then(|()| terminal.delivered()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(stop) => {
            stop.problems.iter().for_each(|problem| terminal.tell(problem));
            ExitCode::from(stop.status as u8)
        }
    }
}

fn dispatch(
    Arguments { file, shaders, allow_shaders, params, command }: Arguments,
    terminal: &Terminal,
) -> Result<(), Stop> {
    let shaders = shaders.as_deref();
    let Some(command) = command else { return edit(file.as_deref(), shaders, allow_shaders, &params, terminal) };
    if let Some(file) = file {
        let cause = format!("\"{}\" stands before the command", file.display());
        return Err(Diagnostic::error(cause, "write the command first, as in `halyard check scene.ron`").into());
    }
    if !matches!(command, Command::Run(_) | Command::Render(_) | Command::Export(_) | Command::Bench(_)) {
        params::refuse_for("this command", &params)?;
    }
    match command {
        Command::New { .. } | Command::Shaders { .. } | Command::Completions { .. } if shaders.is_some() => {
            Err(Diagnostic::error("this command has no use for `--shaders`", "leave it out").into())
        }
        Command::New { folder } => scaffold::project(&folder, terminal),
        Command::Shaders { folder } => scaffold::shaders(&folder, terminal),
        Command::Completions { shell } => {
            terminal.output(completions(shell).trim_end());
            Ok(())
        }
        Command::Check { scenes } => check(&scenes, shaders, terminal),
        Command::Bench(bench) => benching::bench(&bench, shaders, &params, terminal),
        Command::Run(run) => play::run(&run, shaders, &params, terminal),
        Command::Replay(replay) => replaying::replay(&replay, shaders, allow_shaders, terminal),
        Command::Export(export) => exporting::export(&export, shaders, allow_shaders, &params, terminal),
        Command::Render(render) => rendering::render(&render, shaders, allow_shaders, &params, terminal),
    }
}

/// Made in memory, since the generator panics if its reader goes away.
fn completions(shell: clap_complete::Shell) -> String {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "halyard", &mut script);
    String::from_utf8_lossy(&script).into_owned()
}

fn edit(
    file: Option<&Path>,
    shaders: Option<&Path>,
    allow_shaders: bool,
    params: &[params::Setting],
    terminal: &Terminal,
) -> Result<(), Stop> {
    halyard_runtime::gpu::shader::compile_ahead();
    let mut opened = match file {
        Some(file) => inputs::scene_or_replay(file, shaders, allow_shaders)?,
        None => Opened::Project(inputs::demo(shaders)?),
    };
    params::set_in(&mut opened, params)?;
    if let Opened::Replay(recording) = &opened {
        recording.damage.iter().for_each(|damage| terminal.tell(damage));
    }
    window::run(opened).map_err(|error| match error {
        WindowError::NoDisplay(problem) | WindowError::BadInput(problem) => Status::BadInput.because(problem),
        WindowError::NoAdapter(problem) => Status::NoAdapter.because(problem),
        WindowError::Failed(problem) => Status::Failed.because(problem),
    })
}

fn check(scenes: &[PathBuf], shaders: Option<&Path>, terminal: &Terminal) -> Result<(), Stop> {
    let mut problems = Vec::new();
    for scene in scenes {
        match inputs::scene(scene, shaders) {
            Ok(project) if project.script_mistakes().iter().any(|mistake| mistake.is_error()) => {
                problems.extend(project.script_mistakes());
            }
            Ok(project) => {
                let warnings = project.problems();
                warnings.iter().for_each(|warning| terminal.tell(warning));
                let but = if warnings.is_empty() { "" } else { ", with warnings" };
                terminal.say(&format!("{}: ok{but}", scene.display()));
            }
            Err(stop) => problems.extend(stop.problems),
        }
    }
    if problems.is_empty() { Ok(()) } else { Err(problems.into()) }
}
