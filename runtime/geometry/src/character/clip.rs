//! Samples an animation clip, by the formulas in appendix C of the glTF 2.0 specification.

use super::pose::slerp;
use super::{LocalPose, Model};
use glam::{DQuat, DVec3, DVec4};
use std::sync::Arc;

pub struct Clip {
    pub name: String,
    /// Seconds to its last key.
    pub duration: f64,
    pub channels: Vec<Channel>,
}

pub struct Channel {
    pub node: usize,
    pub property: Property,
    pub interpolation: Interpolation,
    /// In order, and at least one.
    pub times: Arc<[f64]>,
    /// The components of each key in turn. A cubic key has its in-tangent, its value and its out-tangent.
    pub values: Vec<f64>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Property {
    Translation,
    Rotation,
    Scale,
    Weights,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Interpolation {
    Step,
    Linear,
    Cubic,
}

impl Model {
    /// What the clip does not animate is at rest. Outside its keys, it has the first or the last.
    pub fn sample(&self, clip: usize, seconds: f64) -> LocalPose {
        let mut pose = self.rest.clone();
        for channel in &self.clips[clip].channels {
            let (place, transform) = (channel.locate(seconds), &mut pose.transforms[channel.node]);
            let vector = || DVec3::from([0, 1, 2].map(|component| channel.component(place, component, 3)));
            match channel.property {
                Property::Translation => transform.translation = vector(),
                Property::Scale => transform.scale = vector(),
                Property::Rotation => transform.rotation = channel.rotation(place),
                Property::Weights => {
                    let weights = &mut pose.weights[self.nodes[channel.node].weights.clone()];
                    let count = weights.len();
                    weights.iter_mut().enumerate().for_each(|(index, it)| *it = channel.component(place, index, count));
                }
            }
        }
        pose
    }
}

/// A key, and the fraction of the way from it to the next.
type Place = (usize, f64);

impl Channel {
    fn locate(&self, seconds: f64) -> Place {
        // Times are stored as `f32`, so a key that is meant to be on a tick is compared as one.
        let next = self.times.partition_point(|&time| time as f32 <= seconds as f32);
        match self.times.get(next).filter(|_| next > 0 && self.interpolation != Interpolation::Step) {
            Some(end) => (next - 1, ((seconds - self.times[next - 1]) / (end - self.times[next - 1])).max(0.0)),
            None => (next.saturating_sub(1), 0.0),
        }
    }

    fn component(&self, (key, t): Place, component: usize, width: usize) -> f64 {
        let is_cubic = self.interpolation == Interpolation::Cubic;
        let element = |index: usize| self.values[index * width + component];
        let value = |key: usize| element(if is_cubic { 3 * key + 1 } else { key });
        if t == 0.0 {
            return value(key);
        }
        if !is_cubic {
            return value(key) + (value(key + 1) - value(key)) * t;
        }
        let tangents = (element(3 * key + 2) * (1.0 - t) - element(3 * key + 3) * t) * t * (1.0 - t);
        let span = self.times[key + 1] - self.times[key];
        value(key) + (value(key + 1) - value(key)) * t * t * (3.0 - 2.0 * t) + tangents * span
    }

    fn rotation(&self, (key, t): Place) -> DQuat {
        let at = |place: Place| {
            DQuat::from_vec4(DVec4::from([0, 1, 2, 3].map(|it| self.component(place, it, 4))).normalize_or(DVec4::W))
        };
        if self.interpolation == Interpolation::Linear && t > 0.0 {
            return slerp(at((key, 0.0)), at((key + 1, 0.0)), t);
        }
        at((key, t))
    }
}
