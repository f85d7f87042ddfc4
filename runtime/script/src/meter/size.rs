//! The size of a value, in bytes that are close to what a 64-bit build uses and are the same on every platform.

use super::{MAX_WORK, OPERATION};
use crate::errors::ScriptResult;
use halyard_core::Diagnostic;
use rhai::{Array, Blob, Dynamic, DynamicReadLock, FnPtr, ImmutableString, Map};
use std::collections::BTreeSet;

/// The limit on all text in one value, including map keys.
pub const MAX_STRING_BYTES: usize = 1_000_000;
/// The limit on array and blob items in one value, and separately on its map entries.
pub const MAX_ITEMS: usize = 20_000;
/// Rhai copies, prints and drops a value by recursion. This also ends the walk of a closure that has captured itself.
const MAX_VALUE_DEPTH: u64 = 1000;

/// A slot in an array.
pub const ITEM: u64 = 16;
/// A key and a value in a B-tree whose nodes may be half empty.
pub const ENTRY: u64 = 96;
/// Any value that lives on the heap.
pub const BOX: u64 = 48;
/// The root of a B-tree, which has room for eleven entries.
const MAP: u64 = 384;
/// Rhai sleeps for 50 ms before it gives up on a captured variable that is being changed.
pub const LOCK_TIMEOUT: u64 = 50_000_000;

#[derive(Default)]
pub struct Size {
    /// The size of a copy.
    pub bytes: u64,
    /// The extra work of printing or comparing it: closures' captures, and one pass per level of nesting.
    indirect: u64,
    text: usize,
    items: usize,
    entries: usize,
    is_too_deep: bool,
    /// If present, captured variables count towards `bytes`, once each, and this holds their addresses.
    captures: Option<BTreeSet<usize>>,
}

impl Size {
    pub fn of(value: &Dynamic) -> Self {
        let mut size = Self::default();
        size.add(value, 0);
        size
    }

    /// For adding up several values that may share captured variables.
    pub fn of_heap() -> Self {
        Self { captures: Some(BTreeSet::new()), ..Self::default() }
    }

    /// The bytes visited while measuring, which exclude string contents.
    pub fn walked_bytes(&self) -> u64 {
        self.bytes - self.text as u64
    }

    /// Whether the walk reached everything.
    pub fn is_complete(&self) -> bool {
        !self.is_too_deep && self.indirect <= MAX_WORK
    }

    pub fn add(&mut self, value: &Dynamic, depth: u64) {
        self.indirect += depth;
        if value.is_shared() {
            if let Some(captured) = unlock(value) {
                self.add_captured(&captured, depth);
            }
        } else if is_scalar(value) {
        } else if depth > MAX_VALUE_DEPTH {
            self.is_too_deep = true;
        } else if let Some(array) = value.read_lock::<Array>() {
            self.items += array.len();
            self.add_all(array.iter(), BOX + ITEM * array.len() as u64, depth);
        } else if let Some(text) = value.read_lock::<ImmutableString>() {
            self.add_text(BOX, text.len());
        } else if let Some(map) = value.read_lock::<Map>() {
            self.entries += map.len();
            self.add_text(MAP, map.keys().map(|key| key.len()).sum());
            self.add_all(map.values(), ENTRY * map.len() as u64, depth);
        } else if let Some(blob) = value.read_lock::<Blob>() {
            self.items += blob.len();
            self.bytes += BOX + blob.len() as u64;
        } else if let Some(function) = value.read_lock::<FnPtr>() {
            self.add_text(BOX, function.fn_name().len());
            self.add_all(function.iter_curry(), ITEM * function.curry().len() as u64, depth);
        } else if let Some(problem) = value.read_lock::<Diagnostic>() {
            self.bytes += 4 * BOX + (problem.cause.len() + problem.remedy.len()) as u64;
        } else {
            self.bytes += BOX;
        }
    }

    fn add_text(&mut self, overhead: u64, length: usize) {
        self.text += length;
        self.bytes += overhead + length as u64;
    }

    fn add_all<'a>(&mut self, parts: impl Iterator<Item = &'a Dynamic>, bytes: u64, depth: u64) {
        self.bytes += bytes;
        for part in parts {
            if !self.is_complete() {
                break;
            }
            self.add(part, depth + 1);
        }
    }

    pub fn add_captured(&mut self, value: &Dynamic, depth: u64) {
        if let Some(captures) = &mut self.captures {
            if captures.insert(std::ptr::from_ref(value).addr()) {
                self.bytes += BOX;
                self.add(value, depth);
            }
        } else if depth == 0 {
            self.add(value, depth);
        } else {
            // A copy of a closure shares what it captured, so that is no part of this value.
            let own = (self.bytes, self.text, self.items, self.entries);
            self.add(value, depth);
            self.indirect += OPERATION + self.bytes - own.0;
            (self.bytes, self.text, self.items, self.entries) = own;
        }
    }

    /// The per-value limit that it exceeds, if any.
    pub fn problem(&self) -> Option<Diagnostic> {
        if self.is_too_deep {
            let cause = format!("a value is nested past the limit of {MAX_VALUE_DEPTH}");
            return Some(Diagnostic::error(cause, "flatten it, and copy no closure that has captured itself"));
        }
        (self.text > MAX_STRING_BYTES || self.items.max(self.entries) > MAX_ITEMS).then(too_large)
    }

    /// Counts `count` copies.
    pub fn charge(&self, count: u64) -> ScriptResult<()> {
        if let Some(problem) = self.problem() {
            return super::stop(problem);
        }
        super::allocate(self.bytes.saturating_mul(count));
        super::work(self.indirect.saturating_mul(count));
        super::check()
    }

    /// Counts the work of `count` copies that are each dropped before the next is made.
    pub fn charge_work(&self, count: u64) -> ScriptResult<()> {
        super::work((self.bytes + self.indirect).saturating_mul(count));
        super::check()
    }
}

/// `value` must not be shared.
fn is_scalar(value: &Dynamic) -> bool {
    value.is_int() || value.is_float() || value.is_bool() || value.is_unit() || value.is_char()
}

/// The contents of a captured variable, unless a method is changing it.
pub fn unlock(value: &Dynamic) -> Option<DynamicReadLock<'_, Dynamic>> {
    // Each further attempt would wait again.
    super::check().ok()?;
    value.read_lock::<Dynamic>().or_else(|| {
        super::work(LOCK_TIMEOUT);
        None
    })
}

/// Charges one copy of a value, and checks the per-value limits.
pub fn copy(value: &Dynamic) -> ScriptResult<()> {
    if !value.is_shared() && is_scalar(value) { Ok(()) } else { Size::of(value).charge(1) }
}

/// Checks the per-value limits for a value that is about to be created, or that grows in place.
pub fn check_lengths(text: usize, items: usize) -> ScriptResult<()> {
    if text > MAX_STRING_BYTES || items > MAX_ITEMS { super::stop(too_large()) } else { Ok(()) }
}

fn too_large() -> Diagnostic {
    Diagnostic::error(
        format!("a value grew past the limit of {MAX_STRING_BYTES} bytes of text or {MAX_ITEMS} items"),
        "keep less in it",
    )
}
