//! Encodes a recording as it grows. Its sources and inputs are stored just as the simulation was given them.

use super::{Chunk, MAX_JSON_BYTES, Notes, SIGNATURE, VERSION, pack};
use crate::replay::track::Keyframe;
use crate::replay::{Marker, RecordedTick, Recording};
use crate::view::Camera;
use halyard_core::Diagnostic;
use halyard_scene::redaction::without_paths;
use std::collections::BTreeSet;
use std::sync::Arc;

const TICKS_PER_CHUNK: usize = 120;

#[derive(Default)]
pub(in crate::replay) struct Encoder {
    /// The number of ticks encoded, or `None` before the start chunk is.
    ticks: Option<usize>,
    last_hash: Option<u64>,
    last_keyframe: Option<Keyframe>,
    stored: BTreeSet<Arc<str>>,
    unpacked: u64,
}

impl Encoder {
    /// Whether `recording` still begins with what has been encoded, as it does not after a branch.
    pub fn can_continue(&self, recording: &Recording) -> bool {
        let last = self.ticks.and_then(|ticks| recording.timeline.get(ticks.checked_sub(1)?));
        last.map(|tick| tick.after.hash) == self.last_hash
    }

    /// Returns the bytes to append to those of earlier calls, and a final chunk, which the next call supersedes.
    pub fn encode_new(&mut self, recording: &Recording) -> Result<(Vec<u8>, Vec<u8>), Diagnostic> {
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
        let mut first_tick = done;
        while first_tick < recording.timeline.len() {
            let ticks = next_ticks(&recording.timeline[first_tick..]);
            let track = recording.track.between(first_tick as u64, (first_tick + ticks.len()) as u64).into();
            self.append(Chunk { first_tick, ticks: ticks.into(), track, ..Chunk::default() }, &mut bytes)?;
            first_tick += ticks.len();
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

    /// Drops object lists that repeat the previous keyframe's, and appends the assets that are not stored yet.
    fn prepare(&mut self, mut chunk: Chunk, bytes: &mut Vec<u8>) -> Result<Chunk, Diagnostic> {
        for keyframe in &mut chunk.track {
            let is_repeated =
                self.last_keyframe.replace(keyframe.clone()).is_some_and(|last| last.shares_objects_with(keyframe));
            keyframe.objects.take_if(|_| is_repeated);
        }
        for asset in chunk.files().flat_map(|files| files.values()) {
            if self.stored.insert(asset.digest().clone()) {
                bytes.extend(pack(&Chunk { asset: Some(asset.clone()), ..Chunk::default() }, &mut self.unpacked)?);
            }
        }
        Ok(chunk)
    }
}

/// The first of `ticks`, as many as go in one chunk. Only inputs can make them large.
fn next_ticks(ticks: &[RecordedTick]) -> &[RecordedTick] {
    let mut bytes = 0;
    let fits = |tick: &&RecordedTick| {
        bytes += serde_json::to_vec(&tick.inputs).map_or(0, |json| json.len());
        bytes <= MAX_JSON_BYTES / 2
    };
    &ticks[..ticks.iter().take(TICKS_PER_CHUNK).take_while(fits).count().max(1)]
}
