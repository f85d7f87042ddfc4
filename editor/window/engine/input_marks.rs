//! The recording's inputs as marks for the timeline, each with a description. The inputs of one gesture share a mark.

use halyard_runtime::scene::fields::{Reflect, Step, Value};
use halyard_runtime::scene::sources::ScriptSources;
use halyard_runtime::scene::{Edit, Entity, Settings};
use halyard_runtime::simulation::Input;
use halyard_runtime::simulation::replay::Recording;
use std::collections::BTreeMap;
use std::mem;
use std::sync::Arc;

/// Inputs of one kind that are no further apart than this are one gesture.
const MAX_GAP_TICKS: u64 = 20;
const MAX_LISTED: usize = 3;

#[derive(Clone, Debug, PartialEq)]
pub struct InputMark {
    pub first_tick: u64,
    pub last_tick: u64,
    pub description: Arc<str>,
    /// The same for the inputs of one gesture.
    subject: Arc<str>,
}

#[derive(Default)]
pub struct InputMarks {
    pub marks: Arc<Vec<InputMark>>,
    /// Those of the replay that this run branched from.
    pub later: Arc<Vec<InputMark>>,
    /// The tick of the next input to read, and its index within that tick. `None` before the first reading.
    next: Option<(usize, usize)>,
    /// As the inputs so far have left them, so that an edit can be described by what it changed.
    entities: BTreeMap<String, Arc<Entity>>,
    settings: Settings,
    scripts: ScriptSources,
}

impl InputMarks {
    /// Call when the recording has been cut short.
    pub fn forget(&mut self) {
        *self = Self { later: self.later.clone(), ..Self::default() };
    }

    pub fn keep_as_later(&mut self, replay: &Recording) {
        self.update(replay);
        self.later = self.marks.clone();
    }

    /// Reads the inputs that have been recorded since the last call.
    pub fn update(&mut self, recording: &Recording) {
        let (first, mut read) = self.next.unwrap_or_else(|| {
            let sources = &recording.start.sources;
            self.entities = sources.scene.entities.iter().map(|entity| (entity.name.clone(), entity.clone())).collect();
            (self.settings, self.scripts) = (sources.scene.settings.clone(), sources.scripts.clone());
            (0, 0)
        });
        for tick in first..=recording.timeline.len() {
            let inputs = recording.timeline.get(tick).map_or(&recording.last_inputs, |tick| &tick.inputs);
            inputs.iter().skip(mem::take(&mut read)).for_each(|input| self.add(tick as u64, input));
        }
        self.next = Some((recording.timeline.len(), recording.last_inputs.len()));
    }

    fn add(&mut self, tick: u64, input: &Input) {
        let (subject, description) = self.describe(input);
        let marks = Arc::make_mut(&mut self.marks);
        let continues = |last: &&mut InputMark| match input {
            // A grab sends nothing while the pointer rests.
            Input::Grab { .. } => *last.subject == subject,
            Input::Release => last.subject.starts_with("Grab"),
            _ => *last.subject == subject && tick <= last.last_tick + MAX_GAP_TICKS,
        };
        match marks.last_mut().filter(continues) {
            Some(last) if *input == Input::Release => (last.last_tick, last.subject) = (tick, subject.into()),
            Some(last) if matches!(input, Input::Drag { .. }) => {
                last.last_tick = tick;
                if *last.description != description && !last.description.ends_with(" and others") {
                    last.description = format!("{} and others", last.description).into();
                }
            }
            Some(last) => (last.last_tick, last.description) = (tick, description.into()),
            None => {
                let (subject, description) = (subject.into(), description.into());
                marks.push(InputMark { first_tick: tick, last_tick: tick, description, subject });
            }
        }
    }

    /// Its subject and its description.
    fn describe(&mut self, input: &Input) -> (String, String) {
        let description = match input {
            Input::Drag { entity, .. } => return ("Drag".into(), format!("Drag \"{entity}\"")),
            Input::Assets { edits, .. } if edits.is_empty() => "Reload meshes, images or prefabs".into(),
            Input::Edits(edits) | Input::Assets { edits, .. } => {
                let mut changes = Vec::new();
                edits.iter().for_each(|edit| self.follow_edit(edit, &mut changes));
                let subject = changes.iter().take(MAX_LISTED).map(|change| change.0.as_str()).collect();
                let listed: Vec<_> = changes.iter().take(MAX_LISTED).map(|(what, to)| format!("{what}{to}")).collect();
                let more = if changes.len() > MAX_LISTED { "; and more" } else { "" };
                return (subject, if listed.is_empty() { "Edit the scene".into() } else { listed.join("; ") + more });
            }
            Input::Scripts(new) => {
                let old = mem::replace(&mut self.scripts, new.clone());
                let changed = new.files.iter().filter(|(name, text)| old.files.get(*name) != Some(text));
                let names: Vec<_> = changed.map(|(name, _)| name.as_str()).collect();
                format!("Reload {}", if names.is_empty() { "the scripts".into() } else { names.join(", ") })
            }
            Input::Shaders(_) => "Reload the shaders".into(),
            Input::ReleasePins { entity } => format!("Release the pins of \"{entity}\""),
            Input::Reset { entity } => format!("Reset \"{entity}\""),
            Input::Cut { entity } | Input::Slash { entity, .. } | Input::Sever { entity, .. } => {
                format!("Cut \"{entity}\"")
            }
            Input::Grab { entity, .. } => format!("Grab \"{entity}\""),
            Input::Release => "Let go".into(),
            Input::Key { key, is_down } => format!("Key {key} {}", if *is_down { "down" } else { "up" }),
            Input::Pin { entity, .. } => format!("Change a pin of \"{entity}\""),
            Input::Impulse { entity, impulse, .. } => format!("Push \"{entity}\" with {:.1} N·s", impulse.length()),
        };
        (description.clone(), description)
    }

    /// Adds to `changes` what the edit changes, each with its new value.
    fn follow_edit(&mut self, edit: &Edit, changes: &mut Vec<(String, String)>) {
        let what = match edit {
            Edit::Insert { entity, .. } => {
                self.entities.insert(entity.name.clone(), entity.clone());
                format!("Add \"{}\"", entity.name)
            }
            Edit::Replace(new) => match self.entities.insert(new.name.clone(), new.clone()) {
                Some(old) => return differences(&*old, &**new, &format!("Set \"{}\" ", new.name), changes),
                None => format!("Edit \"{}\"", new.name),
            },
            Edit::Settings(new) => {
                let old = mem::replace(&mut self.settings, Settings::clone(new));
                return differences(&old, &**new, "Set ", changes);
            }
            Edit::Move { entity, position, rotation } => {
                if let Some(moved) = self.entities.get_mut(entity).map(Arc::make_mut) {
                    (moved.position, moved.rotation) = (*position, *rotation);
                }
                return changes.push((format!("Move \"{entity}\""), format!(" to {position:.2}")));
            }
            Edit::Remove { entity } => format!("Delete \"{entity}\""),
            Edit::Rename { entity, to } => format!("Rename \"{entity}\" to \"{to}\""),
            Edit::Reorder { entity, .. } => format!("Reorder \"{entity}\""),
        };
        changes.push((what, String::new()));
    }
}

fn differences(old: &dyn Reflect, new: &dyn Reflect, path: &str, changes: &mut Vec<(String, String)>) {
    let mut old_parts = Vec::new();
    old.parts(&mut |step, part, _| old_parts.push((step, part)));
    new.parts(&mut |step: Step, part, _| {
        if changes.len() > MAX_LISTED {
            return;
        }
        let path = format!("{path}{}", step.name().unwrap_or("item"));
        match old_parts.iter().find(|old| old.0 == step).filter(|old| old.1.value() == part.value()) {
            Some((_, old)) => differences(*old, part, &(path + "."), changes),
            None => changes.push((path, new_value(part.value()))),
        }
    });
}

fn new_value(value: Value) -> String {
    match value {
        Value::Absent => " to none".into(),
        Value::Flag(flag) => format!(" to {flag}"),
        Value::Count(count) => format!(" to {count}"),
        Value::Number(number) => format!(" to {number}"),
        Value::Pair(pair) => format!(" to {pair:.2}"),
        Value::Vector(vector) => format!(" to {vector:.2}"),
        Value::Text(text) | Value::Choice(text) => format!(" to {text}"),
        _ => String::new(),
    }
}
