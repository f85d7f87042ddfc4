//! The numbers that pass between a script and its user: `world.param` in, and `plot` out.

use super::errors::{Fallible, refuse};
use super::ledger::with_ledger;
use super::maths::{self, number};
use super::meter;
use super::values::refusal;
use super::world::{WorldHandle, on_stage};
use halyard_core::Diagnostic;
use halyard_core::diagnostic::closest;
use halyard_core::sources::ScriptSources;
use halyard_physics::Param;
use rhai::{Dynamic, Engine};
use std::sync::Arc;

/// Of a script's params, and of a tick's plots. More would be names made by mistake, such as from the time.
const MOST_NAMES: usize = 256;

pub fn register(engine: &mut Engine) {
    engine.register_fn("param", param).register_fn("plot", plot);
}

fn too_many<T>(what: &str) -> Fallible<T> {
    refuse(format!("there are more {what} than the limit of {MOST_NAMES}"), "use the same names in every tick")
}

fn param(_: WorldHandle, name: &str, default: Dynamic, least: Dynamic, most: Dynamic) -> Fallible<f64> {
    meter::check_name(name).or_else(refusal)?;
    let what = "an argument of `param`";
    let (default, least, most) = (number(&default, what)?, number(&least, what)?, number(&most, what)?);
    if !(least..=most).contains(&default) {
        let cause = format!("the default of \"{name}\", {default}, is not between {least} and {most}");
        return refuse(cause, "write world.param(name, default, least, most)");
    }
    let chosen = on_stage(|stage| stage.world.settings.params.get(name).copied());
    let value = chosen.map_or(default, |chosen| maths::widen(chosen).clamp(least, most));
    let narrow = |number| maths::narrow(number, what);
    let (default, least, most) = (narrow(default)?, narrow(least)?, narrow(most)?);
    let asked = Param { name: name.into(), default, least, most, value: default };
    with_ledger("param", |ledger| {
        meter::work_each(ledger.params.len(), 4);
        match ledger.params.iter().position(|known| known.name == asked.name) {
            Some(index) if ledger.params[index] == asked => {}
            Some(index) => Arc::make_mut(&mut ledger.params)[index] = asked,
            None if ledger.params.len() == MOST_NAMES => return too_many("params"),
            None => Arc::make_mut(&mut ledger.params).push(asked),
        }
        Ok(value)
    })
}

fn plot(name: &str, value: Dynamic) -> Fallible<()> {
    meter::check_name(name).or_else(refusal)?;
    let what = "a plotted value";
    let value = value.as_bool().map(f32::from).or_else(|_| maths::narrow(number(&value, what)?, what))?;
    on_stage(|stage| {
        meter::work_each(stage.plots.len(), 4);
        match stage.plots.iter().position(|(known, _)| **known == *name) {
            Some(index) => stage.plots[index].1 = value,
            None if stage.plots.len() == MOST_NAMES => return too_many("plots"),
            None => stage.plots.push((name.into(), value)),
        }
        Ok(())
    })
}

/// The name in each call of `param` in a script's text, or `None` where it is computed.
pub fn written_in(text: &str) -> impl Iterator<Item = Option<&str>> {
    let starts = text.match_indices("param").map(|(start, word)| (&text[..start], &text[start + word.len()..]));
    let calls = starts.filter(|(before, _)| before.trim_end().ends_with('.'));
    calls.filter_map(|(_, after)| after.trim_start().strip_prefix('(')).map(|arguments| {
        let (name, rest) = arguments.trim_start().strip_prefix('"')?.split_once('"')?;
        (rest.trim_start().starts_with(',') && !name.contains('\\')).then_some(name)
    })
}

/// Refuses a name that no script can ask for. Any name passes if a script computes one.
pub fn check_param(sources: &ScriptSources, name: &str) -> Result<(), Diagnostic> {
    let known: Option<Vec<_>> = sources.files.values().flat_map(|text| written_in(text)).collect();
    known.filter(|known| !known.contains(&name)).map_or(Ok(()), |known| Err(unasked_param(name, known)))
}

pub fn unasked_param(name: &str, mut known: Vec<&str>) -> Diagnostic {
    known.sort_unstable();
    known.dedup();
    let remedy = match closest(name, known.iter().copied()) {
        Some(meant) => format!("did you mean \"{meant}\"?"),
        None if known.is_empty() => format!("ask for it with world.param(\"{name}\", default, least, most)"),
        None => format!("use one of \"{}\"", known.join("\", \"")),
    };
    Diagnostic::error(format!("no script asks for a param named \"{name}\""), remedy)
}
