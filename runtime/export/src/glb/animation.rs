//! The single animation of a GLB. Every track has a key at every frame, from time 0. A constant property has no track.

use super::document::{BufferUsage, Document};
use crate::animated_mesh::AnimatedMesh;
use crate::clip::Clip;
use glam::Vec3;
use halyard_physics::TICKS_PER_SECOND;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::io;

pub struct Animation {
    seconds: Vec<f32>,
    channels: Vec<Value>,
    samplers: Vec<Value>,
    /// Weight accessors, keyed by the shape in each frame. They are quadratic in the frame count, and most meshes can
    /// share one.
    weights: BTreeMap<Vec<usize>, usize>,
}

impl Animation {
    pub fn new(clip: &Clip) -> Self {
        let seconds =
            clip.ticks.iter().map(|tick| ((tick - clip.ticks[0]) as f64 / f64::from(TICKS_PER_SECOND)) as f32);
        Self { seconds: seconds.collect(), channels: Vec::new(), samplers: Vec::new(), weights: BTreeMap::new() }
    }

    pub fn add(&mut self, document: &mut Document, node: usize, mesh: &AnimatedMesh) -> io::Result<()> {
        let (mut translations, mut rotations, mut scales, mut shapes) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for (keyframe, is_present) in (0..self.seconds.len()).map(|frame| mesh.at(frame)) {
            let unit_rotation = keyframe.world_from_local.rotation.normalize();
            // Of a rotation's two quaternions, takes the one nearer to the last key, so that importers interpolate the
            // short way.
            rotations.push(if rotations.last().is_some_and(|last| unit_rotation.dot(*last) < 0.0) {
                -unit_rotation
            } else {
                unit_rotation
            });
            translations.push(keyframe.world_from_local.translation);
            scales.push(if is_present { Vec3::ONE } else { Vec3::ZERO });
            shapes.push(keyframe.shape);
        }
        let mut tracks = Vec::new();
        if varies(&translations) {
            tracks.push(("translation", "LINEAR", document.floats(&translations, BufferUsage::Other)?));
        }
        if varies(&rotations) {
            tracks.push(("rotation", "LINEAR", document.floats(&rotations, BufferUsage::Other)?));
        }
        if varies(&scales) {
            tracks.push(("scale", "STEP", document.floats(&scales, BufferUsage::Other)?));
        }
        if varies(&shapes) {
            tracks.push(("weights", "LINEAR", self.weights(document, shapes, mesh.morph_count())?));
        }
        for (path, interpolation, output) in tracks {
            self.channels.push(json!({ "sampler": self.samplers.len(), "target": { "node": node, "path": path } }));
            let input = document.times(&self.seconds)?;
            self.samplers.push(json!({ "input": input, "output": output, "interpolation": interpolation }));
        }
        Ok(())
    }

    /// In each frame, 1 for that frame's morph target and 0 for the rest. The base shape has no target.
    fn weights(&mut self, document: &mut Document, shapes: Vec<usize>, targets: usize) -> io::Result<usize> {
        if let Some(&known) = self.weights.get(&shapes) {
            return Ok(known);
        }
        let mut weights = vec![0_f32; shapes.len() * targets];
        for (row, shape) in weights.chunks_mut(targets).zip(&shapes).filter(|(_, shape)| **shape > 0) {
            row[shape - 1] = 1.0;
        }
        Ok(*self.weights.entry(shapes).or_insert(document.floats(&weights, BufferUsage::Other)?))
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
