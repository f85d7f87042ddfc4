//! The single animation of a GLB. Every track has a key at every frame, from time 0. A constant property has no track.

use super::document::{BufferUsage, Document};
use crate::animated_mesh::{AnimatedMesh, Keyframe};
use crate::clip::Clip;
use glam::{Quat, Vec3};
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

    /// `scale` is the node's while the mesh is present.
    pub fn add(&mut self, document: &mut Document, node: usize, mesh: &AnimatedMesh, scale: f32) -> io::Result<()> {
        let keys: Vec<_> = (0..self.seconds.len()).map(|frame| mesh.at(frame)).collect();
        let transforms = keys.iter().map(|&(Keyframe { world_from_local: pose, .. }, is_present)| {
            (pose.translation, pose.rotation.normalize(), Vec3::splat(if is_present { scale } else { 0.0 }))
        });
        self.add_transforms(document, node, transforms, "STEP")?;
        let shapes: Vec<_> = keys.iter().map(|(keyframe, _)| keyframe.shape).collect();
        if varies(&shapes) {
            let output = self.weights(document, shapes, mesh.morph_count())?;
            self.add_track(document, (node, "weights"), "LINEAR", output)?;
        }
        Ok(())
    }

    /// Takes a translation, a unit rotation and a scale for each frame.
    pub fn add_transforms(
        &mut self,
        document: &mut Document,
        node: usize,
        transforms: impl Iterator<Item = (Vec3, Quat, Vec3)>,
        scale_interpolation: &str,
    ) -> io::Result<()> {
        let (translations, mut rotations, scales): (Vec<_>, Vec<_>, Vec<_>) = transforms.collect();
        // Of a rotation's two quaternions, takes the one nearer to the last key, so that importers interpolate the
        // short way.
        for key in 1..rotations.len() {
            if rotations[key].dot(rotations[key - 1]) < 0.0 {
                rotations[key] = -rotations[key];
            }
        }
        let mut tracks = Vec::new();
        if varies(&translations) {
            tracks.push(("translation", "LINEAR", document.floats(&translations, BufferUsage::Other)?));
        }
        if varies(&rotations) {
            tracks.push(("rotation", "LINEAR", document.floats(&rotations, BufferUsage::Other)?));
        }
        if varies(&scales) {
            tracks.push(("scale", scale_interpolation, document.floats(&scales, BufferUsage::Other)?));
        }
        tracks.into_iter().try_for_each(|(path, how, output)| self.add_track(document, (node, path), how, output))
    }

    /// Takes the weights of a character's morph targets in each frame.
    pub fn add_weights(&mut self, document: &mut Document, node: usize, weights: &[&[f32]]) -> io::Result<()> {
        if varies(weights) {
            let output = document.floats(&weights.concat(), BufferUsage::Other)?;
            self.add_track(document, (node, "weights"), "LINEAR", output)?;
        }
        Ok(())
    }

    fn add_track(
        &mut self,
        document: &mut Document,
        (node, path): (usize, &str),
        interpolation: &str,
        output: usize,
    ) -> io::Result<()> {
        self.channels.push(json!({ "sampler": self.samplers.len(), "target": { "node": node, "path": path } }));
        let input = document.times(&self.seconds)?;
        self.samplers.push(json!({ "input": input, "output": output, "interpolation": interpolation }));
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
