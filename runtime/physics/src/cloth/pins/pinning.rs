//! Which particles are pinned, and what holds the rest to them: links, and tethers (Kim et al. 2012).
//!
//! A free particle is tethered to the nearest pin of each of its nearest few islands of pins, so a load between several
//! supports is carried by them all.

use super::tethers::{Tether, nearest_pins};
use crate::cloth::sheet::{Adjacency, Sheet};
use crate::solver::Rows;
use crate::solver::records::{Hold, NOBODY, Pin};
use glam::Vec3;

#[derive(Default)]
pub struct Pins {
    pub pins: Rows<Pin>,
    pub holds: Rows<Hold>,
    pub fingerprint: u64,
    /// Some particle is tethered to a pin that is in neither its row nor its column.
    pub has_slanting_tethers: bool,
}

/// The same for the same movers.
pub fn fingerprint(movers: &[u32]) -> u64 {
    xxhash_rust::xxh3::xxh3_64(bytemuck::cast_slice(movers))
}

impl Pins {
    /// `anchors` gives each particle's anchor, and `movers` what it follows; or [`NOBODY`].
    pub fn new(sheet: &Sheet, anchors: &[u32], movers: &[u32]) -> Self {
        if anchors.iter().all(|&anchor| anchor == NOBODY) {
            let pins = vec![Pin { anchor: NOBODY, first_hold: 0, end_hold: 0 }; anchors.len()];
            return Self { pins: pins.into(), fingerprint: fingerprint(movers), ..Self::default() };
        }
        let adjacency = Adjacency::new(anchors.len(), &sheet.edges);
        let tethers = nearest_pins(sheet, &adjacency, anchors);
        let mut holds = Vec::with_capacity(anchors.len());
        let pin = |(particle, &anchor): (usize, &u32)| {
            let first_hold = holds.len() as u32;
            if anchor == NOBODY {
                let links =
                    || adjacency.of(particle as u32).iter().filter(|(other, _)| anchors[*other as usize] != NOBODY);
                let far = tethers[particle]
                    .iter()
                    .rev()
                    .filter(|far| far.pin != NOBODY && links().all(|link| link.0 != far.pin));
                holds.extend(far.map(|&Tether { pin, length }| Hold { pin, length, compliance: 0.0 }));
                holds.extend(links().map(|&(pin, edge)| {
                    let edge = &sheet.edges[edge as usize];
                    Hold { pin, length: edge.length, compliance: edge.compliance(1.0 / sheet.areas[particle]) }
                }));
            }
            Pin { anchor: movers[particle], first_hold, end_hold: holds.len() as u32 }
        };
        let pins: Vec<_> = anchors.iter().enumerate().map(pin).collect();
        let slants = |(pin, at): (&Pin, &Vec3)| {
            let own = &holds[pin.first_hold as usize..pin.end_hold as usize];
            own.iter().map(|hold| sheet.positions[hold.pin as usize]).any(|pin| pin.x != at.x && pin.y != at.y)
        };
        let has_slanting_tethers = pins.iter().zip(&sheet.positions).any(slants);
        Self { pins: pins.into(), holds: holds.into(), fingerprint: fingerprint(movers), has_slanting_tethers }
    }

    pub fn has_movers(&self, movers: &[u32]) -> bool {
        self.pins.iter().map(|pin| &pin.anchor).eq(movers)
    }
}
