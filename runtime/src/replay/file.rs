//! The replay file: a signature, a format version, and chunks of JSON, each compressed and checksummed on its own.
//!
//! Unknown keys of a chunk are ignored, so a later release can add to a format without raising its version. Every
//! version that was ever written must stay readable. Damage loses only the chunks from there on.

use super::{RecordedTick, Recording, Start};
use crate::sim::Input;
use crate::{Diagnostic, files};
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;
use xxhash_rust::xxh3::xxh3_64;

const SIGNATURE: &[u8; 8] = b"HALYARD\0";
const VERSION: u32 = 1;
const UNPACKED_LIMIT: u64 = 2 << 30;
const TICKS_PER_CHUNK: usize = 120;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Chunk<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    start: Option<Cow<'a, Start>>,
    first_tick: usize,
    ticks: Cow<'a, [RecordedTick]>,
    /// Stands in the last chunk alone, and so shows that the file is whole.
    #[serde(skip_serializing_if = "Option::is_none")]
    last_inputs: Option<Cow<'a, [Input]>>,
}

impl Recording {
    /// Whether `path` is named like a replay or begins like one.
    pub fn is_replay(path: &Path) -> bool {
        path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(Self::EXTENSION))
            || read(path, SIGNATURE.len() as u64).is_ok_and(|start| start == SIGNATURE)
    }

    pub fn save(&self, path: &Path) -> Result<(), Diagnostic> {
        files::write_atomically(path, &self.encode().map_err(|problem| problem.in_file(path.display().to_string()))?)
    }

    /// A file whose later part is damaged gives the ticks before it, and sets [`Recording::damage`].
    pub fn load(path: &Path) -> Result<Self, Diagnostic> {
        let blame = |problem: Diagnostic| problem.in_file(path.display().to_string());
        let recording = read_replay(path).and_then(|chunks| Self::decode(&chunks)).map_err(blame)?;
        Ok(Self { damage: recording.damage.map(blame), ..recording })
    }

    fn encode(&self) -> Result<Vec<u8>, Diagnostic> {
        let first = Chunk { start: Some(Cow::Borrowed(&self.start)), ..Chunk::default() };
        let spans = self.timeline.chunks(TICKS_PER_CHUNK).enumerate().map(|(index, ticks)| Chunk {
            first_tick: index * TICKS_PER_CHUNK,
            ticks: ticks.into(),
            ..Chunk::default()
        });
        let last_inputs = Some(Cow::from(&self.last_inputs));
        let last = Chunk { first_tick: self.timeline.len(), last_inputs, ..Chunk::default() };

        let mut bytes = [&SIGNATURE[..], &VERSION.to_le_bytes()].concat();
        let mut unpacked = 0;
        for chunk in [first].into_iter().chain(spans).chain([last]) {
            let json = serde_json::to_vec(&chunk).expect("a chunk has only text for keys");
            unpacked += json.len() as u64;
            check_size(unpacked)?;
            let packed = zstd::bulk::compress(&json, zstd::DEFAULT_COMPRESSION_LEVEL)
                .map_err(|error| Diagnostic::error(format!("cannot compress it: {error}"), "free some memory"))?;
            let body = [&(json.len() as u32).to_le_bytes()[..], &packed].concat();
            bytes.extend((body.len() as u32).to_le_bytes());
            bytes.extend(xxh3_64(&body).to_le_bytes());
            bytes.extend(body);
        }
        Ok(bytes)
    }

    fn decode(mut bytes: &[u8]) -> Result<Self, Diagnostic> {
        let intact: Vec<_> = std::iter::from_fn(|| next_chunk(&mut bytes)).collect();
        check_size(intact.iter().map(|(size, _)| u64::from(*size)).sum())?;
        let mut chunks = intact.into_iter().map(|(size, packed)| unpack(size, packed));

        let start = chunks.next().transpose()?.and_then(|chunk| chunk.start);
        let start = start.ok_or_else(|| damaged("before its first tick".into()))?;
        let mut recording = Self::starting(start.into_owned());
        for chunk in chunks {
            let chunk = chunk?;
            if chunk.first_tick != recording.timeline.len() {
                break;
            }
            recording.timeline.extend(chunk.ticks.into_owned());
            if let Some(inputs) = chunk.last_inputs {
                return Ok(Self { last_inputs: inputs.into_owned(), ..recording });
            }
        }
        Ok(Self { damage: Some(damaged(format!("after {} ticks", recording.ticks()))), ..recording })
    }
}

fn read(path: &Path, most: u64) -> io::Result<Vec<u8>> {
    // Opening a pipe or a device could wait for ever.
    if !fs::metadata(path)?.is_file() {
        return Err(io::Error::other("it is not a file"));
    }
    let mut bytes = Vec::new();
    File::open(path)?.take(most).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The bytes after the header, which is checked before they are read.
fn read_replay(path: &Path) -> Result<Vec<u8>, Diagnostic> {
    const HEADER: usize = SIGNATURE.len() + size_of::<u32>();
    let unreadable =
        |error| Diagnostic::error(format!("cannot read the file: {error}"), "check its path and permissions");
    let header = read(path, HEADER as u64).map_err(unreadable)?;
    let version = header.strip_prefix(SIGNATURE).and_then(|rest| rest.try_into().ok()).map(u32::from_le_bytes);
    let version = version.ok_or_else(|| {
        Diagnostic::error("this is not a Halyard replay", "make one with `halyard run SCENE --ticks N --record FILE`")
    })?;
    if version > VERSION {
        let cause = format!("this replay is in format {version}, and this Halyard reads formats up to {VERSION}");
        return Err(Diagnostic::error(cause, "install a newer Halyard"));
    }
    check_size(fs::metadata(path).map_err(unreadable)?.len())?;
    let mut bytes = read(path, UNPACKED_LIMIT).map_err(unreadable)?;
    bytes.drain(..HEADER.min(bytes.len()));
    Ok(bytes)
}

/// The unpacked size and packed bytes of the next chunk, if it is all there and its checksum holds.
fn next_chunk<'a>(bytes: &mut &'a [u8]) -> Option<(u32, &'a [u8])> {
    let (length, rest) = bytes.split_first_chunk()?;
    let (checksum, rest) = rest.split_first_chunk()?;
    let (body, rest) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
    let (size, packed) = body.split_first_chunk()?;
    *bytes = rest;
    (xxh3_64(body) == u64::from_le_bytes(*checksum)).then_some((u32::from_le_bytes(*size), packed))
}

fn unpack(size: u32, packed: &[u8]) -> Result<Chunk<'static>, Diagnostic> {
    let chunk = zstd::bulk::decompress(packed, size as usize).and_then(|json| Ok(serde_json::from_slice(&json)?));
    chunk.map_err(|error| {
        let remedy = "it may use a feature of a later release: install a newer Halyard";
        Diagnostic::error(format!("this replay holds something that cannot be read: {error}"), remedy)
    })
}

fn check_size(bytes: u64) -> Result<(), Diagnostic> {
    if bytes <= UNPACKED_LIMIT {
        return Ok(());
    }
    let cause = format!("the replay is past the limit of {} GB unpacked", UNPACKED_LIMIT >> 30);
    Err(Diagnostic::error(cause, "record a shorter run"))
}

fn damaged(place: String) -> Diagnostic {
    Diagnostic::error(format!("the replay is cut short or damaged {place}"), "copy it again from where it was made")
}
