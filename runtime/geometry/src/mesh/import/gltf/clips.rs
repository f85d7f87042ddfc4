//! Reads a glTF file's animations, and checks all that sampling them relies on.

use super::accessors::AccessorReader;
use super::nodes::UniqueNames;
use super::schema::{Integer, item};
use crate::character::{Channel, Clip, Interpolation, Model, Property};
use crate::mesh::import::{ImportLog, damaged};
use halyard_core::Diagnostic;
use serde::Deserialize;
use std::collections::BTreeMap;
use std::sync::Arc;

/// On the numbers in all of a file's keys.
const MAX_NUMBERS: u64 = 1 << 26;

#[derive(Deserialize)]
struct Animation {
    name: Option<String>,
    channels: Vec<ChannelEntry>,
    samplers: Vec<Sampler>,
}

#[derive(Deserialize)]
struct ChannelEntry {
    sampler: Integer,
    target: Target,
}

#[derive(Deserialize)]
struct Target {
    node: Option<Integer>,
    path: String,
}

#[derive(Deserialize)]
struct Sampler {
    input: Integer,
    output: Integer,
    interpolation: Option<String>,
}

struct ClipReader<'p, 'a, 'r> {
    accessors: &'p mut AccessorReader<'a, 'r>,
    model: &'p Model,
    times: BTreeMap<Integer, Arc<[f64]>>,
    numbers: u64,
}

/// `indices` gives the model's node for each of the file's.
pub fn read(
    accessors: &mut AccessorReader,
    model: &Model,
    indices: &[usize],
    log: &mut ImportLog,
) -> Result<Vec<Clip>, Diagnostic> {
    let (document, mut names, mut clips) = (accessors.buffers.document, UniqueNames::default(), Vec::new());
    let mut reader = ClipReader { accessors, model, times: BTreeMap::new(), numbers: 0 };
    for (number, written) in document.animations.iter().flatten().enumerate() {
        let animation = Animation::deserialize(written)
            .map_err(|error| damaged(format!("animation {number} is damaged: {error}")))?;
        let name = animation.name.filter(|name| !name.trim().is_empty()).unwrap_or_else(|| format!("clip {number}"));
        let (mut channels, mut duration) = (Vec::new(), 0.0_f64);
        for ChannelEntry { sampler, target } in &animation.channels {
            let property = match &*target.path {
                "translation" => Some(Property::Translation),
                "rotation" => Some(Property::Rotation),
                "scale" => Some(Property::Scale),
                "weights" => Some(Property::Weights),
                _ => None,
            };
            let Some((node, property)) = target.node.zip(property) else {
                log.unused.insert("animation of anything but nodes".into());
                continue;
            };
            let channel = item(indices, node, "node")
                .and_then(|&node| reader.channel(node, property, item(&animation.samplers, *sampler, "sampler")?))
                .map_err(|problem| Diagnostic {
                    cause: format!("in the clip `{name}`, {}", problem.cause),
                    ..problem
                })?;
            duration = duration.max(channel.times[channel.times.len() - 1]);
            channels.push(constant_shortened(channel));
        }
        clips.push(Clip { name: names.take(&name), duration, channels });
    }
    Ok(clips)
}

/// Exporters key every property of every joint, and most never change.
fn constant_shortened(mut channel: Channel) -> Channel {
    let width = (channel.values.len() / channel.times.len()).max(1);
    if channel.interpolation != Interpolation::Cubic
        && channel.values.chunks(width).all(|key| *key == channel.values[..width])
    {
        channel.values.truncate(width);
        channel.times = [0.0].into();
    }
    channel
}

impl ClipReader<'_, '_, '_> {
    fn channel(&mut self, node: usize, property: Property, sampler: &Sampler) -> Result<Channel, Diagnostic> {
        let (interpolation, elements_per_key) = match sampler.interpolation.as_deref() {
            None | Some("LINEAR") => (Interpolation::Linear, 1),
            Some("STEP") => (Interpolation::Step, 1),
            Some("CUBICSPLINE") => (Interpolation::Cubic, 3),
            Some(_) => return Err(damaged("a sampler has an unknown interpolation")),
        };
        let (times, joint) = (self.times(sampler.input)?, &self.model.nodes[node]);
        let (values, width) = match property {
            Property::Translation | Property::Scale => (self.numbers::<3>(sampler.output)?, 3),
            Property::Rotation => (self.numbers::<4>(sampler.output)?, 4),
            Property::Weights => (self.numbers::<1>(sampler.output)?, joint.weights.len()),
        };
        if values.len() != times.len() * width * elements_per_key {
            let (name, keys) = (&joint.name, times.len());
            return Err(damaged(format!("the node `{name}` has {keys} times, and values for another number of keys")));
        }
        Ok(Channel { node, property, interpolation, times, values })
    }

    fn times(&mut self, accessor: Integer) -> Result<Arc<[f64]>, Diagnostic> {
        if !self.times.contains_key(&accessor) {
            let times = self.numbers::<1>(accessor)?;
            if times.is_empty() || !times.is_sorted() {
                return Err(damaged("a sampler has no keys, or its times are out of order"));
            }
            self.times.insert(accessor, times.into());
        }
        Ok(self.times[&accessor].clone())
    }

    fn numbers<const N: usize>(&mut self, accessor: Integer) -> Result<Vec<f64>, Diagnostic> {
        let count = self.accessors.buffers.document.accessor(accessor)?.count.0;
        self.numbers = self.numbers.saturating_add(count.saturating_mul(N as u64));
        if self.numbers > MAX_NUMBERS {
            let cause = format!("the keys pass the limit of {MAX_NUMBERS} numbers in a file");
            return Err(Diagnostic::error(cause, "export fewer clips, or sample them less often"));
        }
        let numbers = self.accessors.read::<N>(accessor)?.into_flattened();
        // Far beyond any real key, and small enough that a chain of a few scales stays finite.
        match numbers.iter().all(|number| number.abs() < 1e12) {
            true => Ok(numbers),
            false => Err(damaged("a key is not a finite number")),
        }
    }
}
