//! Lists what holds a rope in a round: its ends, eyelets, knots and contacts. Their forces are kept as the next round's
//! first guesses.

use super::body_proxy::dynamic_host;
use super::point_constraint::{Kind, PointConstraint, Separation};
use crate::hierarchy::Hierarchy;
use crate::rigid::RigidWorld;
use crate::ropes::Ropes;
use crate::ropes::collision::rope_contacts::RopeContact;
use crate::ropes::rope::{Rope, Target};
use glam::DVec3;

impl Ropes {
    /// `blocks` holds the first block of each member of an island.
    pub(super) fn add_constraints(
        &self,
        index: usize,
        round: u32,
        blocks: &[usize],
        hierarchy: &Hierarchy,
        rigid: &RigidWorld,
        constraints: &mut Vec<PointConstraint>,
    ) {
        let rope = &self.list[index];
        let own =
            |particle: usize, fraction: f64| Separation::default().with_rope(blocks[index] + particle, fraction, 1.0);
        let minus_body = |separation: Separation, host: usize, point: DVec3| {
            let proxy = &self.bodies[&host];
            proxy.member.map_or(separation, |member| separation.minus_body(blocks[member], point - proxy.center))
        };
        let minus_node = |separation: Separation, node: usize, offset: DVec3| match dynamic_host(node, hierarchy, rigid)
        {
            Some((host, body)) => {
                let host_from_local = hierarchy.nodes[node].host_from_local;
                let local = host_from_local.transform_point(offset.as_vec3()).as_dvec3() - body.local_center_of_mass();
                minus_body(separation, host, self.bodies[&host].center + *body.rotation() * local)
            }
            None => {
                let [start, end] =
                    [round - 1, round].map(|it| hierarchy.nodes[node].pose_after(it).transform_point(offset));
                separation.minus_point(start, end)
            }
        };
        let minus_rope = |separation: Separation, other: usize, along: f32| {
            let (particle, fraction) = self.list[other].chain.locate_along(along);
            (!self.list[other].diverged).then(|| separation.with_rope(blocks[other] + particle, fraction, -1.0))
        };
        // An attachment adds a two-thousandth to the rope's own stretch.
        let stiffness = (2000.0 * rope.material.axial_stiffness / rope.chain.length()).clamp(1e7, 1e12);
        let mut add = |kind, separation, stiffness, force| {
            constraints.push(PointConstraint::new(index, kind, separation, stiffness, force))
        };
        for (side, attachment) in rope.attachments.iter().enumerate() {
            let Some(attachment) = attachment else { continue };
            let (end, offset) = (own(rope.chain.end_particle(side), 0.0), attachment.end.offset.as_dvec3());
            let separation = match attachment.target {
                Target::Deformable(_) => None,
                Target::Rope { index, along } => minus_rope(end, index, along),
                Target::Node(node) => Some(minus_node(end, node, offset)),
            };
            let Some(separation) = separation else { continue };
            add(Kind::Attachment { side }, separation, stiffness, -attachment.force);
            if let (Target::Node(node), Some(clamp)) = (attachment.target, rope.clamp(side)) {
                let separation = minus_node(own(clamp.particle, 0.0), node, offset + clamp.reach);
                add(Kind::Clamp { side }, separation, clamp.stiffness, DVec3::ZERO);
            }
        }
        for (slot, (eyelet, &particle)) in rope.eyelets.iter().zip(&rope.chain.eyelets).enumerate() {
            let separation = minus_node(own(particle, 0.0), eyelet.node, eyelet.offset);
            add(Kind::Eyelet { index: slot }, separation, stiffness, -eyelet.force);
        }
        for knot in &rope.knots {
            let (particle, fraction) = rope.chain.locate_along(knot.places[0]);
            if let Some(separation) = minus_rope(own(particle, fraction), knot.rope, knot.places[1]) {
                add(Kind::Knot, separation.minus_point(knot.gap, knot.gap), stiffness, DVec3::ZERO);
            }
        }
        for (slot, &contact) in rope.collision.contacts.iter().enumerate() {
            let point = rope.chain.interpolate((contact.particle, contact.fraction)).position;
            let separation = match dynamic_host(contact.node, hierarchy, rigid) {
                Some((host, _)) => minus_body(own(contact.particle, contact.fraction), host, point),
                None => own(contact.particle, contact.fraction).minus_point(point, point + contact.travel),
            };
            let segment = rope.chain.segments.get(contact.particle).filter(|_| contact.fraction > 0.0);
            let segment = segment.map(|segment| (blocks[index] + contact.particle, segment.tension / segment.length));
            let kind = Kind::Contact { index: slot, contact, segment };
            add(kind, separation, rope.contact_stiffness(), contact.normal * contact.normal_force);
        }
        for (slot, &RopeContact { contact, rope: other, segment, fraction }) in (0..).zip(&rope.collision.rope_contacts)
        {
            let apart = rope.chain.interpolate((contact.particle, contact.fraction)).position
                - self.list[other].chain.interpolate((segment, fraction)).position;
            let separation = own(contact.particle, contact.fraction).with_rope(blocks[other] + segment, fraction, -1.0);
            let kind = Kind::Contact { index: rope.collision.contacts.len() + slot, contact, segment: None };
            add(
                kind,
                separation.minus_point(apart, apart),
                rope.contact_stiffness(),
                contact.normal * contact.normal_force,
            );
        }
    }
}

impl Rope {
    pub(super) fn store_force(&mut self, constraint: &PointConstraint) {
        match constraint.kind {
            Kind::Attachment { side } => self.attachments[side].iter_mut().for_each(|it| it.force = -constraint.force),
            Kind::Clamp { side } => self.attachments[side].iter_mut().for_each(|it| it.force -= constraint.force),
            Kind::Eyelet { index } => self.eyelets[index].force = -constraint.force,
            Kind::Knot => {}
            Kind::Contact { index, contact, .. } => {
                let stored = match index.checked_sub(self.collision.contacts.len()) {
                    Some(index) => &mut self.collision.rope_contacts[index].contact,
                    None => &mut self.collision.contacts[index],
                };
                (stored.normal_force, stored.friction_force) = (contact.normal_force, contact.friction_force);
            }
        }
    }
}
