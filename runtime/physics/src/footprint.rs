//! Estimates a snapshot's memory: what it owns, and what it shares with other snapshots, which is counted once.
//!
//! Lists are measured. Trees and rapier's structures are estimated from counts, erring on the high side.

use std::collections::BTreeMap;
use std::sync::Arc;

/// The allocator's header and rounding.
const ALLOCATION_BYTES: usize = 32;

#[derive(Default)]
pub struct Footprint {
    pub own_bytes: usize,
    /// By address, which stays unique while the snapshot is held.
    pub shared_bytes: BTreeMap<usize, usize>,
}

impl Footprint {
    pub fn own<T>(&mut self, list: &[T]) {
        self.own_bytes += size_of_val(list) + ALLOCATION_BYTES;
    }

    pub(crate) fn share<T: ?Sized>(&mut self, value: &Arc<T>, heap_bytes: usize) {
        let address = Arc::as_ptr(value).cast::<()>() as usize;
        self.shared_bytes.insert(address, size_of_val(&**value) + heap_bytes + ALLOCATION_BYTES);
    }

    pub(crate) fn share_rows<T>(&mut self, rows: &Arc<Vec<T>>) {
        self.share(rows, rows.capacity() * size_of::<T>());
    }
}
