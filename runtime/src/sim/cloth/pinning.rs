//! Which particles are pinned, and what holds the rest to them: links, and tethers (Kim et al. 2012).
//!
//! Pins that touch and share an anchor form an island. A free particle is tethered to the nearest pin of each of its
//! nearest few islands, so a load between several supports is carried by them all.

use super::sheet::{Adjacency, Sheet};
use crate::sim::solver::Rows;
use crate::sim::solver::records::{Hold, NOBODY, Pin};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

const MOST_TETHERS: usize = 4;

#[derive(Default)]
pub struct Pins {
    pub pins: Rows<Pin>,
    pub holds: Rows<Hold>,
}

impl Pins {
    /// `anchors` gives each particle's anchor, and `movers` what it follows; or [`NOBODY`].
    pub fn new(sheet: &Sheet, anchors: &[u32], movers: &[u32]) -> Self {
        let adjacency = Adjacency::new(anchors.len(), &sheet.edges);
        let tethers = nearest_pins(sheet, &adjacency, anchors);
        let mut holds = Vec::new();
        let pin = |(particle, &anchor): (usize, &u32)| {
            let first_hold = holds.len() as u32;
            if anchor == NOBODY {
                let links =
                    || adjacency.of(particle as u32).iter().filter(|(other, _)| anchors[*other as usize] != NOBODY);
                let far =
                    tethers[particle].iter().rev().filter(|&&pin| pin != u32::MAX && links().all(|link| link.0 != pin));
                holds.extend(far.map(|&pin| Hold { pin, length: span(sheet, pin, particle as u32), compliance: 0.0 }));
                holds.extend(links().map(|&(pin, edge)| {
                    let edge = &sheet.edges[edge as usize];
                    Hold { pin, length: edge.length, compliance: edge.compliance(1.0 / sheet.areas[particle]) }
                }));
            }
            Pin { anchor: movers[particle], first_hold, end_hold: holds.len() as u32 }
        };
        Self { pins: Rows::new(anchors.iter().enumerate().map(pin).collect()), holds: holds.into() }
    }

    pub fn has_movers(&self, movers: &[u32]) -> bool {
        self.pins.iter().map(|pin| &pin.anchor).eq(movers)
    }
}

/// The distance along the fabric, which on a flat grid is the straight one.
fn span(sheet: &Sheet, pin: u32, particle: u32) -> f32 {
    sheet.positions[pin as usize].distance(sheet.positions[particle as usize])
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

/// Dijkstra's search from all pins at once, in which each island reaches a particle once. Nearest first.
fn nearest_pins(sheet: &Sheet, adjacency: &Adjacency, anchors: &[u32]) -> Vec<[u32; MOST_TETHERS]> {
    let islands = islands(adjacency, anchors);
    let mut found = vec![[u32::MAX; MOST_TETHERS]; anchors.len()];
    let vacancy = |known: &[u32; MOST_TETHERS], pin: u32| {
        let slot =
            known.iter().position(|&other| other == u32::MAX || islands[other as usize] == islands[pin as usize])?;
        (known[slot] == u32::MAX).then_some(slot)
    };
    let pins = (0..anchors.len() as u32).filter(|&pin| anchors[pin as usize] != NOBODY);
    // Distances are never negative, so their bits sort as they do.
    let mut queue: BinaryHeap<_> = pins.map(|pin| Reverse((0, pin, pin))).collect();
    while let Some(Reverse((_, particle, pin))) = queue.pop() {
        let Some(slot) = vacancy(&found[particle as usize], pin) else { continue };
        found[particle as usize][slot] = pin;
        for &(other, _) in adjacency.of(particle) {
            if anchors[other as usize] == NOBODY && vacancy(&found[other as usize], pin).is_some() {
                queue.push(Reverse((span(sheet, pin, other).to_bits(), other, pin)));
            }
        }
    }
    found
}
