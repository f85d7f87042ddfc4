//! `replay --describe`: prints what a replay contains, with no GPU and without running any of it.

use super::summary::{MAX_LISTED, event_line, format_reading};
use super::terminal::Terminal;
use halyard_runtime::physics::{Reading, TICK_SECONDS};
use halyard_runtime::simulation::Input;
use halyard_runtime::simulation::replay::Recording;
use serde_json::{Map, Value, json};
use std::collections::{BTreeMap, BTreeSet};

pub fn describe(recording: &Recording, is_json: bool, terminal: &Terminal) {
    let (start, ticks, files, inputs) =
        (&recording.start, recording.ticks(), count_versions(recording), count_inputs(recording));
    let (entities, shaders) = (recording.sources_at(0).scene.entities.len(), recording.changed_shaders());
    if is_json {
        let description = json!({
            "build": start.build, "adapter": start.adapter, "ticks": ticks, "entities": entities, "files": files,
            "changed_shaders": shaders, "inputs": inputs, "camera": recording.camera, "markers": recording.markers,
            "events": recording.events().collect::<Vec<_>>(), "crash": recording.crash,
        });
        return terminal.print_raw(&format!("{description:#}"));
    }
    let section = |heading: &str, lines: Vec<String>| {
        let more =
            (lines.len() > MAX_LISTED).then(|| format!("and {} more, which --json lists", lines.len() - MAX_LISTED));
        for (index, line) in lines.into_iter().take(MAX_LISTED).chain(more).enumerate() {
            terminal.print_line(&format!("{:<10}{line}", if index == 0 { heading } else { "" }));
        }
    };
    let point = |point| format_reading(Reading::Vector(point));
    let file = |(name, &count): (&&str, &usize)| {
        if count > 1 { format!("{name} ({count} versions)") } else { name.to_string() }
    };
    section("build", vec![start.build.clone()]);
    section("adapter", vec![start.adapter.clone()]);
    section("length", vec![format!("{ticks} ticks ({:.1} s)", ticks as f32 * TICK_SECONDS)]);
    section("crash", recording.crash.iter().cloned().collect());
    section("entities", vec![format!("{entities} at the start")]);
    section("files", files.iter().map(file).collect());
    section("shaders", shaders.iter().map(|name| format!("{name} is changed, and needs --allow-shaders")).collect());
    section("inputs", inputs.iter().map(|(kind, count)| format!("{count} × {kind}")).collect());
    section(
        "camera",
        recording.camera.iter().map(|it| format!("at {}, facing {}", point(it.eye()), point(it.target))).collect(),
    );
    section(
        "markers",
        recording.markers.iter().map(|marker| format!("tick {}: {}", marker.tick, marker.note)).collect(),
    );
    section("events", recording.events().map(event_line).collect());
}

/// Prints the recorded positions after `ticks` ticks, and the events up to then.
pub fn print_track(recording: &Recording, ticks: u64, is_json: bool, terminal: &Terminal) {
    let world = recording.track.frame(ticks, &recording.sources_at(ticks).assets).world;
    let positions = world.entities.iter().map(|(name, entity)| (name, entity.world_from_local.translation));
    let events: Vec<_> = recording.events().filter(|event| event.tick < ticks).collect();
    if is_json {
        let entities: Map<_, _> =
            positions.map(|(name, position)| (name.to_string(), json!({ "position": position }))).collect();
        return terminal.print_raw(&format!("{:#}", json!({ "ticks": ticks, "entities": entities, "events": events })));
    }
    terminal.print_line(&format!("the recorded track after {ticks} ticks"));
    positions.take(MAX_LISTED).for_each(|(name, position)| {
        terminal.print_line(&format!("{name} at {}", format_reading(Reading::Vector(position))))
    });
    events.into_iter().for_each(|event| terminal.print_line(&event_line(event)));
}

/// How many versions there are of each file.
fn count_versions(recording: &Recording) -> BTreeMap<&str, usize> {
    let start = &recording.start.sources;
    let (mut texts, mut assets) = (vec![&start.scripts.files, &start.shaders], vec![&start.assets]);
    for input in recording.inputs() {
        match input {
            Input::Scripts(scripts) => texts.push(&scripts.files),
            Input::Shaders(shaders) => texts.push(shaders),
            Input::Assets { files, .. } => assets.push(files),
            _ => {}
        }
    }
    let texts = texts.into_iter().flatten().map(|(name, text)| (&**name, &**text));
    let all: BTreeSet<_> =
        texts.chain(assets.into_iter().flatten().map(|(name, it)| (&**name, &**it.digest()))).collect();
    count_each(all.into_iter().map(|(name, _)| name))
}

fn count_inputs(recording: &Recording) -> BTreeMap<String, usize> {
    count_each(recording.inputs().filter_map(|input| match serde_json::to_value(input).ok()? {
        Value::String(kind) => Some(kind),
        tagged => tagged.as_object()?.keys().next().cloned(),
    }))
}

fn count_each<T: Ord>(items: impl Iterator<Item = T>) -> BTreeMap<T, usize> {
    let mut counts = BTreeMap::new();
    items.for_each(|item| *counts.entry(item).or_default() += 1);
    counts
}
