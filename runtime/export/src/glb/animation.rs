//! The one animation of a GLB. Every track has a key at every frame, from time 0; what never changes has no track.

use super::document::{Document, Use};
use crate::actor::Actor;
use crate::take::Take;
use glam::Vec3;
use halyard_physics::TICKS_PER_SECOND;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::io;

pub struct Animation {
    seconds: Vec<f32>,
    channels: Vec<Value>,
    samplers: Vec<Value>,
    /// Accessors of weights, by the shape in each frame. They grow with the square of the frames, and most are alike.
    weights: BTreeMap<Vec<usize>, usize>,
}

impl Animation {
    pub fn new(take: &Take) -> Self {
        let seconds =
            take.ticks.iter().map(|tick| ((tick - take.ticks[0]) as f64 / f64::from(TICKS_PER_SECOND)) as f32);
        Self { seconds: seconds.collect(), channels: Vec::new(), samplers: Vec::new(), weights: BTreeMap::new() }
    }

    pub fn add(&mut self, document: &mut Document, node: usize, actor: &Actor) -> io::Result<()> {
        let (mut places, mut turns, mut scales, mut shapes) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for (moment, is_present) in (0..self.seconds.len()).map(|frame| actor.at(frame)) {
            let turn = moment.world_from_local.rotation.normalize();
            // Of the two quaternions of a rotation, the nearer to the last, so that no importer goes the long way round.
            turns.push(if turns.last().is_some_and(|last| turn.dot(*last) < 0.0) { -turn } else { turn });
            places.push(moment.world_from_local.translation);
            scales.push(if is_present { Vec3::ONE } else { Vec3::ZERO });
            shapes.push(moment.shape);
        }
        let mut tracks = Vec::new();
        if varies(&places) {
            tracks.push(("translation", "LINEAR", document.floats(&places, Use::Other)?));
        }
        if varies(&turns) {
            tracks.push(("rotation", "LINEAR", document.floats(&turns, Use::Other)?));
        }
        if varies(&scales) {
            tracks.push(("scale", "STEP", document.floats(&scales, Use::Other)?));
        }
        if varies(&shapes) {
            tracks.push(("weights", "LINEAR", self.weights(document, shapes, actor.morph_count())?));
        }
        for (path, interpolation, output) in tracks {
            self.channels.push(json!({ "sampler": self.samplers.len(), "target": { "node": node, "path": path } }));
            let input = document.times(&self.seconds)?;
            self.samplers.push(json!({ "input": input, "output": output, "interpolation": interpolation }));
        }
        Ok(())
    }

    /// In each frame, 1 for its own target and 0 for the rest. The base has no target.
    fn weights(&mut self, document: &mut Document, shapes: Vec<usize>, targets: usize) -> io::Result<usize> {
        if let Some(&known) = self.weights.get(&shapes) {
            return Ok(known);
        }
        let mut weights = vec![0_f32; shapes.len() * targets];
        for (row, shape) in weights.chunks_mut(targets).zip(&shapes).filter(|(_, shape)| **shape > 0) {
            row[shape - 1] = 1.0;
        }
        Ok(*self.weights.entry(shapes).or_insert(document.floats(&weights, Use::Other)?))
    }

    pub fn finish(self, document: &mut Document, name: &str) {
        if !self.channels.is_empty() {
            document.push("animations", json!({ "name": name, "channels": self.channels, "samplers": self.samplers }));
        }
    }
}

fn varies<T: PartialEq>(values: &[T]) -> bool {
    values.windows(2).any(|pair| pair[0] != pair[1])
}
