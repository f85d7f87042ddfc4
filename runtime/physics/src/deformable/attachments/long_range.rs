//! Finds each particle's long-range attachments: its nearest pins, and its distances to them along the edges.
//!
//! Adjacent pins that share an anchor form an island. Dijkstra's algorithm runs from all pins at once, and each island
//! reaches a particle once. A path along the threads is the furthest that shear could take a particle, so a tether never
//! stops cloth from giving on the bias.

use crate::deformable::cloth::grain::MAX_BIAS_STRETCH;
use crate::deformable::solver::records::NO_INDEX;
use crate::deformable::topology::{Adjacency, Topology, TopologySource};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

const MAX_TETHERS: usize = 4;

#[derive(Clone, Copy)]
pub struct Tether {
    /// Or [`NO_INDEX`].
    pub pin: u32,
    pub length: f32,
}

struct Dijkstra<'a> {
    anchors: &'a [u32],
    islands: Vec<u32>,
    found: Vec<[Tether; MAX_TETHERS]>,
    /// By particle, the last tether that was queued for it.
    last_queued: Vec<Tether>,
    queue: BinaryHeap<Reverse<u128>>,
}

/// Sorts by length, particle and pin. Lengths are never negative, so their bits sort as they do.
fn queue_key(particle: u32, Tether { pin, length }: Tether) -> Reverse<u128> {
    Reverse(u128::from(length.to_bits()) << 64 | u128::from(particle) << 32 | u128::from(pin))
}

/// The factor by which shear could lengthen an edge. A grid's edges follow its threads, unless its grain is turned.
pub fn bias_allowance(topology: &Topology) -> f32 {
    if matches!(topology.source, TopologySource::Grid(_)) { 1.0 } else { MAX_BIAS_STRETCH }
}

/// Nearest first.
pub fn nearest_pins(topology: &Topology, adjacency: &Adjacency, anchors: &[u32]) -> Vec<[Tether; MAX_TETHERS]> {
    let pins = (0..anchors.len() as u32).filter(|&pin| anchors[pin as usize] != NO_INDEX);
    let mut search = Dijkstra {
        anchors,
        islands: islands(adjacency, anchors),
        found: vec![[Tether { pin: NO_INDEX, length: 0.0 }; MAX_TETHERS]; anchors.len()],
        last_queued: vec![Tether { pin: NO_INDEX, length: 0.0 }; anchors.len()],
        queue: pins.map(|pin| queue_key(pin, Tether { pin, length: 0.0 })).collect(),
    };
    let allowance = bias_allowance(topology);
    while let Some(Reverse(bits)) = search.queue.pop() {
        let (length, particle, pin) = ((bits >> 64) as u32, (bits >> 32) as u32, bits as u32);
        let Some(slot) = search.free_slot(particle, pin) else { continue };
        let tether = Tether { pin, length: f32::from_bits(length) };
        search.found[particle as usize][slot] = tether;
        for &(other, edge) in adjacency.of(particle) {
            if search.is_open(other, pin) {
                let length = tether.length + topology.edges[edge as usize].length * allowance;
                search.enqueue(other, Tether { pin, length });
            }
        }
    }
    search.found
}

impl Dijkstra<'_> {
    /// The slot for the pin's island among a particle's tethers, whether filled or free.
    fn slot(&self, particle: u32, pin: u32) -> Option<usize> {
        let island = self.islands[pin as usize];
        self.found[particle as usize]
            .iter()
            .position(|known| known.pin == NO_INDEX || self.islands[known.pin as usize] == island)
    }

    fn free_slot(&self, particle: u32, pin: u32) -> Option<usize> {
        self.slot(particle, pin).filter(|&slot| self.found[particle as usize][slot].pin == NO_INDEX)
    }

    fn is_open(&self, particle: u32, pin: u32) -> bool {
        self.anchors[particle as usize] == NO_INDEX && self.free_slot(particle, pin).is_some()
    }

    /// Queues a tether, unless a shorter one from the same island is known to be queued.
    fn enqueue(&mut self, particle: u32, tether: Tether) {
        let last = self.last_queued[particle as usize];
        let is_same_island =
            last.pin != NO_INDEX && self.islands[last.pin as usize] == self.islands[tether.pin as usize];
        if !is_same_island || queue_key(particle, tether).0 < queue_key(particle, last).0 {
            self.last_queued[particle as usize] = tether;
            self.queue.push(queue_key(particle, tether));
        }
    }
}

/// Labels each pinned particle with the first member of its island.
fn islands(adjacency: &Adjacency, anchors: &[u32]) -> Vec<u32> {
    let mut islands = vec![u32::MAX; anchors.len()];
    for seed in (0..anchors.len()).filter(|&seed| anchors[seed] != NO_INDEX) {
        let mut frontier = vec![seed];
        while let Some(pin) = frontier.pop() {
            if islands[pin] == u32::MAX && anchors[pin] == anchors[seed] {
                islands[pin] = seed as u32;
                frontier.extend(adjacency.of(pin as u32).iter().map(|&(other, _)| other as usize));
            }
        }
    }
    islands
}
