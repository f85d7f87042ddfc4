//! Encodes a recording as it grows. Every byte of a replay passes here, and so loses the sender's paths.

use super::{Chunk, Notes, SIGNATURE, VERSION, pack};
use crate::Diagnostic;
use crate::render::Camera;
use crate::replay::names::{Names, without_paths};
use crate::replay::track::Sketch;
use crate::replay::{Marker, Recording};
use std::collections::BTreeSet;
use std::sync::Arc;

const TICKS_PER_CHUNK: usize = 120;

#[derive(Default)]
pub(in crate::replay) struct Encoder {
    /// How many are encoded; `None` until the start is.
    ticks: Option<usize>,
    last_hash: Option<u64>,
    last_sketch: Option<Sketch>,
    names: Names,
    stored: BTreeSet<Arc<str>>,
    unpacked: u64,
}

impl Encoder {
    /// Whether `recording` still begins with what has been encoded, as it does not after a branch.
    pub fn can_follow(&self, recording: &Recording) -> bool {
        let last = self.ticks.and_then(|ticks| recording.timeline.get(ticks.checked_sub(1)?));
        last.map(|tick| tick.after.hash) == self.last_hash
    }

    /// The bytes that follow those of the last call, and apart from them the chunk that ends the file for now.
    pub fn catch_up(&mut self, recording: &Recording) -> Result<(Vec<u8>, Vec<u8>), Diagnostic> {
        let marker = |marker: &Marker| Marker { note: without_paths(&marker.note), ..*marker };
        let notes = Some(Notes {
            camera: recording.camera.filter(Camera::is_usable),
            markers: recording.markers.iter().map(marker).collect(),
            crash: recording.crash.as_deref().map(without_paths),
        });
        let mut bytes = Vec::new();
        if self.ticks.is_none() {
            bytes = [&SIGNATURE[..], &VERSION.to_le_bytes()].concat();
            let chunk = Chunk { start: Some(recording.start.clone()), notes: notes.clone(), ..Chunk::default() };
            self.append(chunk, &mut bytes)?;
        }
        let done = self.ticks.replace(recording.timeline.len()).unwrap_or(0);
        self.last_hash = recording.timeline.last().map(|tick| tick.after.hash);
        for (first_tick, ticks) in
            (done..).step_by(TICKS_PER_CHUNK).zip(recording.timeline[done..].chunks(TICKS_PER_CHUNK))
        {
            let track = recording.track.between(first_tick as u64, (first_tick + ticks.len()) as u64).into();
            self.append(Chunk { first_tick, ticks: ticks.into(), track, ..Chunk::default() }, &mut bytes)?;
        }
        let (first_tick, last_inputs) = (recording.timeline.len(), Some(recording.last_inputs.clone()));
        let last = self.prepare(Chunk { first_tick, last_inputs, notes, ..Chunk::default() }, &mut bytes)?;
        let end = pack(&last, &mut { self.unpacked })?;
        Ok((bytes, end))
    }

    fn append(&mut self, chunk: Chunk, bytes: &mut Vec<u8>) -> Result<(), Diagnostic> {
        let chunk = self.prepare(chunk, bytes)?;
        bytes.extend(pack(&chunk, &mut self.unpacked)?);
        Ok(())
    }

    /// Renames the files in a chunk, and appends those that are not stored yet.
    fn prepare(&mut self, mut chunk: Chunk, bytes: &mut Vec<u8>) -> Result<Chunk, Diagnostic> {
        chunk.start.iter_mut().for_each(|start| self.names.sources(&mut start.sources));
        let inputs = chunk.ticks.iter_mut().map(|tick| &mut tick.inputs).chain(&mut chunk.last_inputs);
        inputs.flatten().for_each(|input| self.names.input(input));
        for sketch in &mut chunk.track {
            let is_repeated = self.last_sketch.replace(sketch.clone()).is_some_and(|last| last.has_cast_of(sketch));
            let cast = sketch.cast.take().filter(|_| !is_repeated);
            sketch.cast = cast.map(|cast| cast.iter().map(|actor| self.names.actor(actor.clone())).collect());
        }
        for asset in chunk.files().flat_map(|files| files.values()) {
            if self.stored.insert(asset.digest().clone()) {
                bytes.extend(pack(&Chunk { asset: Some(asset.clone()), ..Chunk::default() }, &mut self.unpacked)?);
            }
        }
        Ok(chunk)
    }
}
