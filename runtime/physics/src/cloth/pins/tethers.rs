//! Each particle's nearest pins, and how far they are along the fabric.
//!
//! Pins that touch and share an anchor form an island. Dijkstra's search runs from all pins at once, and each island
//! reaches a particle once. Where the way may bend, round a cut or over a curve, it is measured by unfolding each
//! triangle on to the last. That errs on the long side, which only leaves a tether slack.

use crate::cloth::faces::Faces;
use crate::cloth::sheet::{Adjacency, Sheet};
use crate::solver::records::NOBODY;
use glam::{DVec2, dvec2};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

const MOST_TETHERS: usize = 4;

#[derive(Clone, Copy)]
pub struct Tether {
    /// Or [`NOBODY`].
    pub pin: u32,
    pub length: f32,
}

struct Search<'a> {
    sheet: &'a Sheet,
    anchors: &'a [u32],
    islands: Vec<u32>,
    found: Vec<[Tether; MOST_TETHERS]>,
    /// By particle, the last tether that was queued for it.
    offered: Vec<Tether>,
    queue: BinaryHeap<Reverse<u128>>,
}

/// Sorts by length, particle and pin. Lengths are never negative, so their bits sort as they do.
fn packed(particle: u32, Tether { pin, length }: Tether) -> Reverse<u128> {
    Reverse(u128::from(length.to_bits()) << 64 | u128::from(particle) << 32 | u128::from(pin))
}

/// Nearest first.
pub fn nearest_pins(sheet: &Sheet, adjacency: &Adjacency, anchors: &[u32]) -> Vec<[Tether; MOST_TETHERS]> {
    let pins = (0..anchors.len() as u32).filter(|&pin| anchors[pin as usize] != NOBODY);
    let mut search = Search {
        sheet,
        anchors,
        islands: islands(adjacency, anchors),
        found: vec![[Tether { pin: NOBODY, length: 0.0 }; MOST_TETHERS]; anchors.len()],
        offered: vec![Tether { pin: NOBODY, length: 0.0 }; anchors.len()],
        queue: pins.map(|pin| packed(pin, Tether { pin, length: 0.0 })).collect(),
    };
    let fans = sheet.faces.as_ref().map(fans);
    while let Some(Reverse(bits)) = search.queue.pop() {
        let (length, particle, pin) = ((bits >> 64) as u32, (bits >> 32) as u32, bits as u32);
        let Some(slot) = search.vacancy(particle, pin) else { continue };
        let tether = Tether { pin, length: f32::from_bits(length) };
        search.found[particle as usize][slot] = tether;
        if let Some(fans) = &fans {
            for &[_, one, other] in
                fans[fans.partition_point(|fan| fan[0] < particle)..].iter().take_while(|fan| fan[0] == particle)
            {
                search.cross(tether, particle, one, other);
                search.cross(tether, particle, other, one);
            }
        } else {
            for &(other, _) in adjacency.of(particle) {
                if search.is_open(other, pin) {
                    search.offer(other, Tether { pin, length: search.straight(pin, other) });
                }
            }
        }
    }
    search.found
}

/// Each triangle once from each of its particles, sorted.
fn fans(faces: &Faces) -> Vec<[u32; 3]> {
    let triangles = faces.triangles().map(|corners| corners.map(|corner| faces.corners[corner].particle));
    let mut fans: Vec<_> = triangles.flat_map(|[a, b, c]| [[a, b, c], [b, c, a], [c, a, b]]).collect();
    fans.sort_unstable();
    fans
}

impl Search<'_> {
    fn straight(&self, from: u32, to: u32) -> f32 {
        self.sheet.positions[from as usize].distance(self.sheet.positions[to as usize])
    }

    /// The place of the pin's island among a particle's tethers, taken or not.
    fn slot(&self, particle: u32, pin: u32) -> Option<usize> {
        let island = self.islands[pin as usize];
        self.found[particle as usize]
            .iter()
            .position(|known| known.pin == NOBODY || self.islands[known.pin as usize] == island)
    }

    fn vacancy(&self, particle: u32, pin: u32) -> Option<usize> {
        self.slot(particle, pin).filter(|&slot| self.found[particle as usize][slot].pin == NOBODY)
    }

    fn is_open(&self, particle: u32, pin: u32) -> bool {
        self.anchors[particle as usize] == NOBODY && self.vacancy(particle, pin).is_some()
    }

    /// Queues a tether, unless one from the same island is known to come before it.
    fn offer(&mut self, particle: u32, tether: Tether) {
        let last = self.offered[particle as usize];
        let is_rival = last.pin != NOBODY && self.islands[last.pin as usize] == self.islands[tether.pin as usize];
        if !is_rival || packed(particle, tether).0 < packed(particle, last).0 {
            self.offered[particle as usize] = tether;
            self.queue.push(packed(particle, tether));
        }
    }

    /// Offers `to` a tether by way of a triangle, whose corner `from` has just been reached.
    fn cross(&mut self, tether: Tether, from: u32, beside: u32, to: u32) {
        if !self.is_open(to, tether.pin) {
            return;
        }
        let mut best = Tether { length: tether.length + self.straight(from, to), ..tether };
        let known = self.slot(beside, tether.pin).map(|slot| self.found[beside as usize][slot]);
        if let Some(known) = known.filter(|known| known.pin != NOBODY) {
            for pin in [tether.pin, known.pin] {
                // The way to another pin of the island is taken to go as far round.
                let reach = [(tether, from), (known, beside)]
                    .map(|(tether, at)| tether.length + (self.straight(pin, at) - self.straight(tether.pin, at)));
                let onward = [from, beside].map(|at| self.straight(at, to));
                if let Some(length) =
                    unfolded(self.straight(from, beside), reach, onward).filter(|&length| length < best.length)
                {
                    best = Tether { pin, length };
                }
            }
        }
        self.offer(to, Tether { length: best.length.max(self.straight(best.pin, to)), ..best });
    }
}

/// The distance between two points on either side of an edge, given theirs from its ends; unless the line misses it.
fn unfolded(edge: f32, source: [f32; 2], target: [f32; 2]) -> Option<f32> {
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

/// Names each pinned particle's island after its first member.
fn islands(adjacency: &Adjacency, anchors: &[u32]) -> Vec<u32> {
    let mut islands = vec![u32::MAX; anchors.len()];
    for seed in (0..anchors.len()).filter(|&seed| anchors[seed] != NOBODY) {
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
