//! What a replay says of itself, with no GPU and without running anything that it holds.

use super::summary::{LISTED, event_line, shown};
use super::terminal::Terminal;
use halyard_runtime::physics::{Reading, TICK_SECONDS};
use halyard_runtime::simulation::Input;
use halyard_runtime::simulation::replay::Recording;
use serde_json::{Map, Value, json};
use std::collections::{BTreeMap, BTreeSet};

pub fn describe(recording: &Recording, is_json: bool, terminal: &Terminal) {
    let (start, ticks, files, inputs) = (&recording.start, recording.ticks(), versions(recording), kinds(recording));
    let (entities, shaders) = (recording.sources_at(0).scene.entities.len(), recording.changed_shaders());
    if is_json {
        let description = json!({
            "build": start.build, "adapter": start.adapter, "ticks": ticks, "entities": entities, "files": files,
            "changed_shaders": shaders, "inputs": inputs, "camera": recording.camera, "markers": recording.markers,
            "events": recording.events().collect::<Vec<_>>(), "crash": recording.crash,
        });
        return terminal.output(&format!("{description:#}"));
    }
    let say = |heading: &str, lines: Vec<String>| {
        let more = (lines.len() > LISTED).then(|| format!("and {} more, which --json lists", lines.len() - LISTED));
        for (index, line) in lines.into_iter().take(LISTED).chain(more).enumerate() {
            terminal.say(&format!("{:<10}{line}", if index == 0 { heading } else { "" }));
        }
    };
    let point = |point| shown(Reading::Vector(point));
    let file = |(name, &count): (&&str, &usize)| {
        if count > 1 { format!("{name} ({count} versions)") } else { name.to_string() }
    };
    say("build", vec![start.build.clone()]);
    say("adapter", vec![start.adapter.clone()]);
    say("length", vec![format!("{ticks} ticks ({:.1} s)", ticks as f32 * TICK_SECONDS)]);
    say("crash", recording.crash.iter().cloned().collect());
    say("entities", vec![format!("{entities} at the start")]);
    say("files", files.iter().map(file).collect());
    say("shaders", shaders.iter().map(|name| format!("{name} is changed, and needs --allow-shaders")).collect());
    say("inputs", inputs.iter().map(|(kind, count)| format!("{count} × {kind}")).collect());
    say(
        "camera",
        recording.camera.iter().map(|it| format!("at {}, facing {}", point(it.eye()), point(it.target))).collect(),
    );
    say("markers", recording.markers.iter().map(|marker| format!("tick {}: {}", marker.tick, marker.note)).collect());
    say("events", recording.events().map(event_line).collect());
}

/// Where the recorded track has things after `ticks`, and the events until then.
pub fn track(recording: &Recording, ticks: u64, is_json: bool, terminal: &Terminal) {
    let world = recording.track.frame(ticks, &recording.sources_at(ticks).assets).world;
    let places = world.entities.iter().map(|(name, entity)| (name, entity.world_from_local.translation));
    let events: Vec<_> = recording.events().filter(|event| event.tick < ticks).collect();
    if is_json {
        let entities: Map<_, _> =
            places.map(|(name, place)| (name.to_string(), json!({ "position": place }))).collect();
        return terminal.output(&format!("{:#}", json!({ "ticks": ticks, "entities": entities, "events": events })));
    }
    terminal.say(&format!("the recorded track after {ticks} ticks"));
    places.take(LISTED).for_each(|(name, place)| terminal.say(&format!("{name} at {}", shown(Reading::Vector(place)))));
    events.into_iter().for_each(|event| terminal.say(&event_line(event)));
}

/// How many versions there are of each file.
fn versions(recording: &Recording) -> BTreeMap<&str, usize> {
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
    counted(all.into_iter().map(|(name, _)| name))
}

fn kinds(recording: &Recording) -> BTreeMap<String, usize> {
    counted(recording.inputs().filter_map(|input| match serde_json::to_value(input).ok()? {
        Value::String(kind) => Some(kind),
        tagged => tagged.as_object()?.keys().next().cloned(),
    }))
}

fn counted<T: Ord>(items: impl Iterator<Item = T>) -> BTreeMap<T, usize> {
    let mut counts = BTreeMap::new();
    items.for_each(|item| *counts.entry(item).or_default() += 1);
    counts
}
