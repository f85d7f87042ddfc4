//! Rings: pins that run along a rod or a rope. All that are on one rail keep their order, whichever cloth they are of.

use super::{Builder, Purpose};
use crate::deformable::attachments::loose_pins::Ring;
use crate::deformable::body::Deformable;
use crate::deformable::solver::records::NO_INDEX;
use crate::deformable::solver::tie_records::{RAIL, RING, RingRecord, TieRecord, TieTerm};
use crate::ropes::Ropes;
use glam::Vec3;
use std::collections::BTreeMap;

/// Of a cloth's thickness: the least distance between two rings, which has the two layers of a pleat in it.
const RING_GAP: f32 = 2.5;
/// In metres, beyond a ring's radius. A carrier that is further from the rail has been lifted off it.
const CARRIER_REACH: f32 = 0.15;

/// A ring's record, and what places it among the others.
struct Placed {
    record: TieRecord,
    /// In metres along the rail.
    coordinate: f32,
    /// From the rail.
    distance: f32,
}

impl Builder<'_> {
    pub(super) fn add_rings(&mut self) {
        // By node, and the start of a rope's piece. Carriers that are off their rails are only measured.
        let mut rails = BTreeMap::<_, Vec<_>>::new();
        for (index, body) in self.bodies.iter().enumerate().filter(|(_, body)| !body.diverged) {
            for (number, ring) in body.attachments.rings.iter().enumerate() {
                let Some(node) = body.attachments.anchors[ring.anchor].node else { continue };
                let placed =
                    self.on_rod(body, ring, node).or_else(|| on_rope(body, ring, node, self.environment.ropes));
                let Some(mut placed) = placed else { continue };
                placed.record.ring.gap = RING_GAP * body.spec().thickness();
                placed.record.ring.friction = ring.friction;
                let is_on_rail = !ring.is_carrier || placed.distance < placed.record.slack + CARRIER_REACH;
                let rail = is_on_rail.then_some((node, placed.record.ring.min.to_bits()));
                rails.entry(rail).or_default().push((placed, index, number));
            }
        }
        for (rail, mut rings) in rails {
            rings.sort_by(|a, b| a.0.coordinate.total_cmp(&b.0.coordinate));
            let (first_term, term_count) = (self.batch.records.len() as u32, rings.len() as u32);
            for (Placed { record, .. }, body, ring) in rings {
                let particle = self.bodies[body].attachments.rings[ring].particle;
                let term = TieTerm { body: body as u32, particle, weight: 1.0 };
                self.add(TieRecord { kind: RING, is_pin: 1, ..record }, [term], Purpose::Ring { body, ring });
            }
            if rail.is_some() {
                self.batch.records.push(TieRecord { kind: RAIL, first_term, term_count, ..TieRecord::default() });
                self.purposes.push(Purpose::None);
            }
        }
    }

    /// Its anchor's shape is the body's own frame, so the rod is given in that.
    fn on_rod(&self, body: &Deformable, ring: &Ring, node: usize) -> Option<Placed> {
        let rod = &self.environment.hierarchy.nodes[node];
        let half = rod.spec.rod_length().filter(|_| rod.spec.rope.is_none())? / 2.0;
        let rod_from_body = body.attachments.anchors[ring.anchor].anchor_from_body;
        let authored = rod_from_body.transform_point(body.topology.positions[ring.particle as usize]);
        let now = rod.start.inverse_transform_point(ring.position);
        let record = TieRecord {
            point: rod_from_body.inverse_transform_point(Vec3::ZERO),
            axis: rod_from_body.rotation.inverse() * Vec3::Y,
            shape: ring.anchor as u32,
            slack: authored.with_y(0.0).length(),
            ring: RingRecord { min: -half, max: half, ..RingRecord::default() },
            ..TieRecord::default()
        };
        Some(Placed { record, coordinate: now.y, distance: now.with_y(0.0).length() })
    }
}

/// Within a tick, the rail is the tangent through the ring's own attachment to the rope.
fn on_rope(body: &Deformable, ring: &Ring, node: usize, ropes: &Ropes) -> Option<Placed> {
    let attachments = &body.attachments;
    let (along, point, shape) = match ring.rope_attachment {
        Some(index) => {
            let attachment = &attachments.rope_attachments[index];
            (attachment.along?, attachment.rest_position, (attachments.anchors.len() + index) as u32)
        }
        None => {
            let (along, _) = ropes.nearest(node, ring.position)?;
            (along, ropes.point(node, along)? - body.origin, NO_INDEX)
        }
    };
    let (axis, coordinate, [min, max]) = ropes.rail_at(node, along)?;
    let record = TieRecord {
        point,
        axis,
        shape,
        ring: RingRecord { coordinate, min, max, ..Default::default() },
        ..Default::default()
    };
    Some(Placed { record, coordinate, distance: ropes.point(node, along)?.distance(ring.position) })
}

impl Deformable {
    /// Notes where a ring is. After a tick, one on a rope takes its attachment along with it.
    pub(super) fn place_ring(&mut self, ring: usize, record: &TieRecord, ticked: bool, ropes: &Ropes) -> Option<()> {
        let ring = &mut self.attachments.rings[ring];
        ring.position = self.origin + record.measured;
        let attachment = &mut self.attachments.rope_attachments[ring.rope_attachment.filter(|_| ticked)?];
        let RingRecord { coordinate, min, max, .. } = record.ring;
        let reached = (coordinate + (ring.position - attachment.position).dot(record.axis)).max(min).min(max);
        attachment.along = Some(ropes.along_at(attachment.node?, reached)?);
        attachment.position += record.axis * (reached - coordinate);
        Some(())
    }
}
