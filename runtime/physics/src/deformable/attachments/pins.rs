//! Which particles are pinned, and the constraints from free particles to them: edges, and long-range attachments
//! (tethers; Kim et al. 2012).
//!
//! A free particle is tethered to the nearest pin of each of its nearest few islands of pins.

use super::long_range::{Tether, bias_allowance, nearest_pins};
use crate::deformable::solver::Rows;
use crate::deformable::solver::records::{NO_INDEX, Pin, PinConstraint};
use crate::deformable::topology::{Adjacency, Topology};
use glam::Vec3;

#[derive(Default)]
pub struct Pins {
    pub pins: Rows<Pin>,
    pub constraints: Rows<PinConstraint>,
    pub fingerprint: u64,
    /// By piece: the kinematic shapes that it is pinned to, sorted.
    pub holders: Vec<Vec<u32>>,
    /// Each piece has three pins that are not in a line.
    pub fix_every_piece: bool,
}

pub fn fingerprint(shape_indices: &[u32]) -> u64 {
    xxhash_rust::xxh3::xxh3_64(bytemuck::cast_slice(shape_indices))
}

impl Pins {
    /// For each particle, `anchors` gives its anchor and `shape_indices` the kinematic shape that it follows, or
    /// [`NO_INDEX`]. They differ for rope attachments, each of which has a shape of its own.
    pub fn new(topology: &Topology, anchors: &[u32], shape_indices: &[u32]) -> Self {
        if anchors.iter().all(|&anchor| anchor == NO_INDEX) {
            let pins = vec![Pin { anchor: NO_INDEX, first_constraint: 0, end_constraint: 0 }; anchors.len()];
            return Self { pins: pins.into(), fingerprint: fingerprint(shape_indices), ..Self::default() };
        }
        let adjacency = Adjacency::new(anchors.len(), &topology.edges);
        let tethers = nearest_pins(topology, &adjacency, anchors);
        let mut constraints = Vec::with_capacity(anchors.len());
        let pin = |(particle, &anchor): (usize, &u32)| {
            let first_constraint = constraints.len() as u32;
            if anchor == NO_INDEX {
                let adjacent_pins =
                    || adjacency.of(particle as u32).iter().filter(|(other, _)| anchors[*other as usize] != NO_INDEX);
                let distant = tethers[particle].iter().rev().filter(|distant| {
                    distant.pin != NO_INDEX && adjacent_pins().all(|adjacent| adjacent.0 != distant.pin)
                });
                constraints.extend(distant.map(|&Tether { pin, length }| PinConstraint {
                    pin,
                    length,
                    compliance: 0.0,
                }));
                constraints.extend(adjacent_pins().map(|&(pin, edge)| {
                    let edge = &topology.edges[edge as usize];
                    PinConstraint {
                        pin,
                        length: edge.length * bias_allowance(topology),
                        compliance: edge.compliance(1.0 / topology.areas[particle]),
                    }
                }));
            }
            Pin { anchor: shape_indices[particle], first_constraint, end_constraint: constraints.len() as u32 }
        };
        let pins: Vec<_> = anchors.iter().enumerate().map(pin).collect();
        let (mut holders, mut places) =
            (vec![Vec::new(); topology.pieces.counts.len()], vec![Vec::new(); topology.pieces.counts.len()]);
        for (particle, &shape) in shape_indices.iter().enumerate().filter(|(_, shape)| **shape != NO_INDEX) {
            holders[topology.pieces.of(particle) as usize].push(shape);
            places[topology.pieces.of(particle) as usize].push(topology.positions[particle]);
        }
        for shapes in &mut holders {
            shapes.sort_unstable();
            shapes.dedup();
        }
        Self {
            pins: pins.into(),
            constraints: constraints.into(),
            fingerprint: fingerprint(shape_indices),
            holders,
            fix_every_piece: places.iter().all(|points| span_a_plane(points)),
        }
    }

    pub fn follows_shapes(&self, shape_indices: &[u32]) -> bool {
        self.pins.iter().map(|pin| &pin.anchor).eq(shape_indices)
    }
}

fn span_a_plane(points: &[Vec3]) -> bool {
    let [first, .., last] = *points else { return false };
    let along = (last - first).normalize_or_zero();
    points.iter().any(|&point| (point - first).normalize_or_zero().cross(along).length() > 0.1)
}
