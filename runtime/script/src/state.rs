//! A script's `this` between calls. It holds only plain data, so a clone is independent and the digest covers all of
//! it.

use super::engine::MAX_DEPTH;
use super::errors::type_of;
use super::meter::Size;
use super::world::EntityHandle;
use glam::DVec3;
use halyard_core::Diagnostic;
use rhai::{Array, Blob, Dynamic, ImmutableString, Map};
use std::ops::{Range, RangeInclusive};
use xxhash_rust::xxh3::Xxh3Default;

#[derive(Clone, Default)]
pub struct ScriptState {
    values: Map,
    digest: u64,
    /// The metered size, which unlike [`Self::bytes`] is the same on every platform.
    metered_bytes: u64,
}

impl ScriptState {
    pub fn from_this(this: Dynamic) -> Result<Self, Diagnostic> {
        let this = this.flatten();
        let mut hasher = Hasher::default();
        hasher.value(&this, 0)?;
        let size = Size::of(&this);
        size.problem().map_or(Ok(()), Err)?;
        let cause = format!("`this` must be a map, not {}", type_of(&this));
        let values: Map = this.try_cast().ok_or(Diagnostic::error(cause, "write `fn state() { #{ count: 0 } }`"))?;
        Ok(Self { digest: if values.is_empty() { 0 } else { hasher.0.digest() }, values, metered_bytes: size.bytes })
    }

    pub fn digest(&self) -> u64 {
        self.digest
    }

    /// The work of copying it for a call and hashing it afterwards.
    pub fn work(&self) -> u64 {
        2 * self.metered_bytes
    }

    pub fn bytes(&self) -> usize {
        map_bytes(&self.values)
    }

    /// A copy for a call to modify, with missing keys filled in from `defaults`.
    pub fn to_this(&self, defaults: Option<&Self>) -> Map {
        let mut this = defaults.map(|defaults| defaults.values.clone()).unwrap_or_default();
        this.extend(self.values.clone());
        this
    }
}

/// B-tree nodes have room for eleven entries, and may be half empty.
fn map_bytes(map: &Map) -> usize {
    let entries = (2 * map.len()).max(11) * size_of::<(String, Dynamic)>();
    entries + map.iter().map(|(key, item)| key.len() + heap_bytes(item)).sum::<usize>()
}

fn heap_bytes(value: &Dynamic) -> usize {
    const BOX: usize = 64;
    if let Some(array) = value.read_lock::<Array>() {
        BOX + array.iter().map(|item| size_of::<Dynamic>() + heap_bytes(item)).sum::<usize>()
    } else if let Some(map) = value.read_lock::<Map>() {
        BOX + map_bytes(&map)
    } else if let Some(text) = value.read_lock::<ImmutableString>() {
        BOX + text.len()
    } else if let Some(blob) = value.read_lock::<Blob>() {
        BOX + blob.len()
    } else {
        BOX * usize::from(value.is_variant())
    }
}

/// Hashes each value with a type tag and length, in a form that is independent of the platform and the Rhai version.
#[derive(Default)]
struct Hasher(Xxh3Default);

impl Hasher {
    fn value(&mut self, value: &Dynamic, depth: usize) -> Result<(), Diagnostic> {
        if depth > MAX_DEPTH {
            return Err(Diagnostic::error(format!("`this` is nested past the limit of {MAX_DEPTH}"), "flatten it"));
        }
        if value.tag() != 0 {
            self.words(b'#', [value.tag() as u64]);
        }
        if value.is_shared() {
            return Err(not_plain_data("a variable that a closure has captured"));
        } else if value.is_unit() {
            self.words(b'u', []);
        } else if let Ok(flag) = value.as_bool() {
            self.words(b'b', [u64::from(flag)]);
        } else if let Ok(integer) = value.as_int() {
            self.words(b'i', [integer as u64]);
        } else if let Ok(number) = value.as_float() {
            self.words(b'f', [canonical_bits(number)]);
        } else if let Ok(character) = value.as_char() {
            self.words(b'c', [u64::from(character)]);
        } else if let Some(text) = value.read_lock::<ImmutableString>() {
            self.bytes(b's', text.as_bytes());
        } else if let Some(blob) = value.read_lock::<Blob>() {
            self.bytes(b'x', &blob);
        } else if let Some(vector) = value.read_lock::<DVec3>() {
            self.words(b'v', vector.to_array().map(canonical_bits));
        } else if let Some(entity) = value.read_lock::<EntityHandle>() {
            self.bytes(b'e', entity.0.as_bytes());
        } else if let Some(range) = value.read_lock::<Range<i64>>() {
            self.words(b'r', [range.start as u64, range.end as u64]);
        } else if let Some(range) = value.read_lock::<RangeInclusive<i64>>() {
            self.words(b'R', [*range.start() as u64, *range.end() as u64]);
        } else if let Some(array) = value.read_lock::<Array>() {
            self.words(b'a', [array.len() as u64]);
            array.iter().try_for_each(|item| self.value(item, depth + 1))?;
        } else if let Some(map) = value.read_lock::<Map>() {
            self.words(b'm', [map.len() as u64]);
            for (key, item) in map.iter() {
                self.bytes(b'k', key.as_bytes());
                self.value(item, depth + 1)?;
            }
        } else {
            return Err(not_plain_data(if value.is_fnptr() { "a closure or function" } else { type_of(value) }));
        }
        Ok(())
    }

    fn words<const COUNT: usize>(&mut self, kind: u8, words: [u64; COUNT]) {
        self.0.update(&[kind]);
        self.0.update(words.map(u64::to_le_bytes).as_flattened());
    }

    fn bytes(&mut self, kind: u8, bytes: &[u8]) {
        self.words(kind, [bytes.len() as u64]);
        self.0.update(bytes);
    }
}

/// The bits of a NaN differ between processors, and Rust leaves the sign of `min(0.0, -0.0)` open.
fn canonical_bits(number: f64) -> u64 {
    if number.is_nan() { u64::MAX } else { (number + 0.0).to_bits() }
}

fn not_plain_data(what: &str) -> Diagnostic {
    Diagnostic::error(
        format!("this hook leaves {what} in `this`, which a snapshot cannot hold"),
        "keep only numbers, text, vectors, entities, arrays and maps there",
    )
}
