//! Finds each particle's long-range attachments: its nearest pins, and its geodesic distances to them.
//!
//! Adjacent pins that share an anchor form an island. Dijkstra's algorithm runs from all pins at once, and each island
//! reaches a particle once. Where a path may bend, round a cut or over a curve, it is measured by unfolding each
//! triangle on to the last. That overestimates, which only leaves a tether slack.

use crate::deformable::cloth::face_mesh::FaceMesh;
use crate::deformable::solver::records::NO_INDEX;
use crate::deformable::topology::{Adjacency, Topology};
use glam::{DVec2, dvec2};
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
    topology: &'a Topology,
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

/// Nearest first.
pub fn nearest_pins(topology: &Topology, adjacency: &Adjacency, anchors: &[u32]) -> Vec<[Tether; MAX_TETHERS]> {
    let pins = (0..anchors.len() as u32).filter(|&pin| anchors[pin as usize] != NO_INDEX);
    let mut search = Dijkstra {
        topology,
        anchors,
        islands: islands(adjacency, anchors),
        found: vec![[Tether { pin: NO_INDEX, length: 0.0 }; MAX_TETHERS]; anchors.len()],
        last_queued: vec![Tether { pin: NO_INDEX, length: 0.0 }; anchors.len()],
        queue: pins.map(|pin| queue_key(pin, Tether { pin, length: 0.0 })).collect(),
    };
    let fans = topology.face_mesh().map(fans);
    while let Some(Reverse(bits)) = search.queue.pop() {
        let (length, particle, pin) = ((bits >> 64) as u32, (bits >> 32) as u32, bits as u32);
        let Some(slot) = search.free_slot(particle, pin) else { continue };
        let tether = Tether { pin, length: f32::from_bits(length) };
        search.found[particle as usize][slot] = tether;
        if let Some(fans) = &fans {
            for &[_, one, other] in
                fans[fans.partition_point(|fan| fan[0] < particle)..].iter().take_while(|fan| fan[0] == particle)
            {
                search.relax_across_triangle(tether, particle, one, other);
                search.relax_across_triangle(tether, particle, other, one);
            }
        } else {
            for &(other, _) in adjacency.of(particle) {
                if search.is_open(other, pin) {
                    search.enqueue(other, Tether { pin, length: search.euclidean(pin, other) });
                }
            }
        }
    }
    search.found
}

/// Each triangle once from each of its particles, sorted.
fn fans(faces: &FaceMesh) -> Vec<[u32; 3]> {
    let triangles = faces.triangles().map(|corners| corners.map(|corner| faces.corners[corner].particle));
    let mut fans: Vec<_> = triangles.flat_map(|[a, b, c]| [[a, b, c], [b, c, a], [c, a, b]]).collect();
    fans.sort_unstable();
    fans
}

impl Dijkstra<'_> {
    fn euclidean(&self, from: u32, to: u32) -> f32 {
        self.topology.positions[from as usize].distance(self.topology.positions[to as usize])
    }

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

    /// Queues a tether for `to` across a triangle whose corner `from` has just been reached.
    fn relax_across_triangle(&mut self, tether: Tether, from: u32, beside: u32, to: u32) {
        if !self.is_open(to, tether.pin) {
            return;
        }
        let mut best = Tether { length: tether.length + self.euclidean(from, to), ..tether };
        let known = self.slot(beside, tether.pin).map(|slot| self.found[beside as usize][slot]);
        if let Some(known) = known.filter(|known| known.pin != NO_INDEX) {
            for pin in [tether.pin, known.pin] {
                // The path to another pin of the island is assumed to make the same detour.
                let from_pin = [(tether, from), (known, beside)]
                    .map(|(tether, at)| tether.length + (self.euclidean(pin, at) - self.euclidean(tether.pin, at)));
                let to_target = [from, beside].map(|at| self.euclidean(at, to));
                if let Some(length) = unfolded_distance(self.euclidean(from, beside), from_pin, to_target)
                    .filter(|&length| length < best.length)
                {
                    best = Tether { pin, length };
                }
            }
        }
        self.enqueue(to, Tether { length: best.length.max(self.euclidean(best.pin, to)), ..best });
    }
}

/// The distance between two points on either side of an edge, given theirs from its ends; unless the line misses it.
fn unfolded_distance(edge: f32, source: [f32; 2], target: [f32; 2]) -> Option<f32> {
    let edge = f64::from(edge);
    let place = |distances: [f32; 2]| -> DVec2 {
        let [first, second] = distances.map(|distance| f64::from(distance) * f64::from(distance));
        let along = (first - second + edge * edge) / (2.0 * edge);
        dvec2(along, (first - along * along).max(0.0).sqrt())
    };
    let (source, target) = (place(source) * dvec2(1.0, -1.0), place(target));
    let crossing = source.x + (target.x - source.x) * source.y / (source.y - target.y);
    (0.0..=edge).contains(&crossing).then(|| source.distance(target) as f32)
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
