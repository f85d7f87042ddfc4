//! `--param name=value`. It is applied as an unsaved scene edit, so it is recorded and the file does not change.

use super::Failure;
use crate::window::Opened;
use halyard_runtime::physics::World;
use halyard_runtime::project::Project;
use halyard_runtime::scene::Edit;
use halyard_runtime::{Diagnostic, script};

pub type ParamOverride = (String, f32);

pub fn parse(text: &str) -> Result<ParamOverride, &'static str> {
    let (name, value) = text.rsplit_once('=').ok_or("write a name and a number, like peak=12")?;
    let value = value.trim().parse().ok().filter(|value: &f32| value.is_finite());
    Ok((name.trim().to_owned(), value.ok_or("write a finite number after the `=`, like peak=12")?))
}

pub fn set(project: &mut Project, params: &[ParamOverride]) -> Result<(), Failure> {
    if params.is_empty() {
        return Ok(());
    }
    let scripts = project.sources().scripts;
    params.iter().try_for_each(|(name, _)| script::check_param(&scripts, name))?;
    let mut settings = project.scene().settings.clone();
    settings.params.extend(params.iter().cloned());
    Ok(project.edit(vec![Edit::Settings(settings.into())], &mut |_| Ok(()))?)
}

pub fn set_in(opened: &mut Opened, params: &[ParamOverride]) -> Result<(), Failure> {
    match opened {
        Opened::Project(project) => set(project, params),
        Opened::Replay(_) => reject_for("a replay", params),
    }
}

pub fn reject_for(what: &str, params: &[ParamOverride]) -> Result<(), Failure> {
    if params.is_empty() {
        return Ok(());
    }
    Err(Diagnostic::error(
        format!("{what} has no use for `--param`"),
        "give it with a scene to run, render, time or edit",
    )
    .into())
}

/// Warns of values that the run clamped or never read.
pub fn warnings(world: &World, params: &[ParamOverride]) -> Vec<Diagnostic> {
    let warning = |name: &String| match world.params.iter().find(|param| *param.name == **name) {
        Some(param) => (Some(&param.value) != world.settings.params.get(name)).then(|| {
            let remedy = format!("keep it from {} to {}, or widen its range in the script", param.min, param.max);
            Diagnostic::warning(format!("the param \"{name}\" was held to {}", param.value), remedy)
        }),
        None => {
            let unused = script::unknown_param(name, world.params.iter().map(|param| &*param.name).collect());
            Some(Diagnostic::warning(format!("in these ticks, {}", unused.cause), unused.remedy))
        }
    };
    params.iter().filter_map(|(name, _)| warning(name)).filter(|_| world.tick > 0).collect()
}
