//! The lists that collision passes fill: pairs of leaves, from them candidates, and from those contacts.
//!
//! A list grows as it needs to, and the passes that read it are left out while it stays empty. Neither changes a result:
//! a tick that finds a list too short or unread is run again, from a copy of its particles.

use super::empty_buffer;
use crate::deformable::solver::records::{FACES_PER_LEAF, LIST_ENTRY_BYTES, LISTS, ListCounts, WORKGROUP_SIZE};
use crate::deformable::solver::table;
use halyard_gpu::Gpu;

/// The threads that each entry takes.
const THREADS: [u32; LISTS] = [FACES_PER_LEAF as u32, 1, 1];
const FIRST_ROOM: u64 = 1 << 10;
/// Enough workgroups to fill any GPU. Each thread loops over its share of a list.
const MAX_WORKGROUPS: u32 = 4096;
/// A GPU runs this many as quickly as one, so contacts that come all at once find them ready.
const MIN_GPU_WORKGROUPS: u32 = 128;
/// The ticks for which a list is still read after it was last in use.
const LINGERING_TICKS: u32 = 8;

pub struct Lists {
    pub counts: wgpu::Buffer,
    pub entries: [wgpu::Buffer; LISTS],
    /// The particles as the tick began.
    pub backup: wgpu::Buffer,
    /// The longest that each was in the last tick.
    peaks: [u32; LISTS],
    /// For how many more ticks each will be read.
    lingering: [u32; LISTS],
}

/// How the lists served a tick.
#[derive(PartialEq)]
pub enum Outcome {
    Complete,
    /// It must be run again.
    Incomplete,
    /// It needs more than they can ever hold.
    Exhausted,
}

impl Lists {
    pub fn new(gpu: &Gpu) -> Self {
        let (entries, counts, backup) =
            (std::array::from_fn(|_| empty_buffer(gpu)), empty_buffer(gpu), empty_buffer(gpu));
        Self { counts, entries, backup, peaks: [0; LISTS], lingering: [0; LISTS] }
    }

    pub fn is_read(&self, list: usize) -> bool {
        self.lingering[list] > 0
    }

    /// Takes the counts of the tick just run, in which no list could take more than `max_bytes`.
    pub fn review(&mut self, counts: ListCounts, max_bytes: u64) -> Outcome {
        self.peaks = std::array::from_fn(|list| counts.lengths[list].max(counts.peaks[list]));
        let was_unread = (0..LISTS).any(|list| self.peaks[list] > 0 && !self.is_read(list));
        let overflowed = (0..LISTS).find(|&list| self.needed_bytes(list) > self.entries[list].size().min(max_bytes));
        for (ticks, peak) in self.lingering.iter_mut().zip(self.peaks) {
            *ticks = if peak > 0 || was_unread { LINGERING_TICKS } else { ticks.saturating_sub(1) };
        }
        // An overflow drops contacts, and the run after that may ask for anything. So the lists are exhausted only once
        // each that overflowed is as large as it can be, and all were read.
        let is_full = |list: usize| self.entries[list].size() >= max_bytes;
        let others_fit = (0..LISTS).all(|list| is_full(list) || self.needed_bytes(list) <= self.entries[list].size());
        match overflowed {
            Some(_) if others_fit && !was_unread => Outcome::Exhausted,
            None if !was_unread => Outcome::Complete,
            _ => Outcome::Incomplete,
        }
    }

    fn needed_bytes(&self, list: usize) -> u64 {
        u64::from(self.peaks[list]) * LIST_ENTRY_BYTES[list]
    }

    /// Keeps room for half as much again as the last tick needed, up to `max_bytes`. Returns whether a buffer was replaced.
    pub fn reserve(&mut self, gpu: &Gpu, particle_bytes: u64, max_bytes: u64) -> bool {
        let mut replaced = false;
        for (list, bytes) in LIST_ENTRY_BYTES.into_iter().enumerate() {
            let wanted = (self.needed_bytes(list) * 3 / 2).max(FIRST_ROOM * bytes).min(max_bytes);
            if self.entries[list].size() < wanted {
                self.entries[list] = table::storage(gpu, "list", (wanted * 3 / 2).next_multiple_of(4).min(max_bytes));
                replaced = true;
            }
        }
        if self.backup.size() < particle_bytes {
            (self.backup, replaced) = (table::storage(gpu, "backup", particle_bytes), true);
        }
        replaced
    }

    /// For the passes over each list. It changes seldom, so commands can be reused.
    pub fn workgroups(&self, gpu: &Gpu) -> [u32; LISTS] {
        let (min, max) = if gpu.is_software() { (1, 32) } else { (MIN_GPU_WORKGROUPS, MAX_WORKGROUPS) };
        let wanted = |list: usize| self.peaks[list].saturating_mul(THREADS[list]).div_ceil(WORKGROUP_SIZE);
        std::array::from_fn(|list| wanted(list).clamp(min, max).next_power_of_two())
    }
}
