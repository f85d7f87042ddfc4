//! Solves each island of ropes and bodies for one round: builds its system, solves it, and writes the results back.

use super::body_proxy::dynamic_host;
use super::islands::Islands;
use super::joint_constraint::JointConstraint;
use super::point_constraint::{Kind, PointConstraint, Separation};
use crate::hierarchy::Hierarchy;
use crate::math::matrix::Pattern;
use crate::rigid::{BodyLoad, RigidWorld};
use crate::ropes::Ropes;
use crate::ropes::collision::rope_contacts::RopeContact;
use crate::ropes::forces::Damping;
use crate::ropes::rope::{Rope, Target};
use glam::DVec3;

/// Metres from the origin, beyond which a rope has diverged.
const MAX_COORDINATE: f64 = 1e15;

/// A sparsity pattern, with the ropes' block ranges and the couplings that it was built for.
#[derive(Clone, Default)]
pub struct CachedPattern {
    shape: Vec<[u32; 2]>,
    pattern: Pattern,
}

impl Ropes {
    pub fn solve_islands(&mut self, round: u32, hierarchy: &Hierarchy, rigid: &mut RigidWorld) {
        let Islands { bodies, sorted, joints } = self.find_islands(hierarchy, rigid);
        // Each member's first block in its island's system.
        let mut blocks = vec![0; self.list.len() + bodies.len()];
        let mut joints = joints.iter().peekable();
        let (mut system, mut shape) = (std::mem::take(&mut self.system), Vec::new());
        self.patterns.resize_with(self.list.len(), CachedPattern::default);
        for island in sorted.chunk_by(|a, b| a.0 == b.0) {
            let (ropes, others) = island.split_at(island.partition_point(|&(_, member)| member < self.list.len()));
            system.clear();
            shape.clear();
            for &(_, index) in ropes {
                let rope = &mut self.list[index];
                rope.damping = Damping::of(rope, self.gravity, hierarchy, &self.bodies);
                blocks[index] = system.positions.len();
                system.add_rope(rope, rope.damping, self.gravity);
                shape.push([blocks[index] as u32, system.positions.len() as u32]);
            }
            for &(_, member) in others {
                blocks[member] = system.positions.len();
                system.add_body(&self.bodies[&bodies[member - self.list.len()]]);
            }
            for &(_, index) in ropes {
                self.add_constraints(index, round, &blocks, hierarchy, rigid, &mut system.constraints);
            }
            while let Some(jointed) = joints.next_if(|jointed| jointed.island == island[0].0) {
                let Some(joint) = rigid.physics.impulse_joints.get(jointed.handle) else { continue };
                let ends = [joint.body1(), joint.body2()].map(|body| &rigid.physics.bodies[body]);
                system.joints.push(JointConstraint::new(
                    &joint.data,
                    ends,
                    jointed.ends.map(|member| Some(blocks[member?])),
                ));
            }
            shape.push([u32::MAX, system.positions.len() as u32]);
            system.constraints.iter().for_each(|constraint| constraint.separation.edges(&mut shape));
            system.joints.iter().for_each(|joint| joint.edges(&mut shape));
            let cached = &mut self.patterns[island[0].0];
            if cached.shape != shape {
                let chains = shape[..ropes.len()]
                    .iter()
                    .flat_map(|&[first, end]| (first + 1..end).map(|block| [block - 1, block]));
                let edges = chains.chain(shape[ropes.len() + 1..].iter().copied());
                *cached = CachedPattern { pattern: Pattern::new(system.positions.len(), edges), shape: shape.clone() };
            }
            system.solve(&cached.pattern);

            if !system.positions.iter().all(|position| position.abs().cmplt(DVec3::splat(MAX_COORDINATE)).all()) {
                for &(_, index) in ropes {
                    self.list[index].mark_diverged();
                    self.diverged.push(self.list[index].node);
                }
                continue;
            }
            let mut tensions = system.elements.iter().map(|element| element.tension);
            for &(_, index) in ropes {
                self.list[index].advance(&system.positions[blocks[index]..], &mut tensions);
            }
            system.constraints.iter().for_each(|constraint| store_force(&mut self.list[constraint.rope], constraint));
            let joint_loads = system.joint_loads();
            for (index, &(_, member)) in others.iter().enumerate() {
                let (node, (force, torque)) = (bodies[member - self.list.len()], system.load_on(index));
                let (force, torque) = (force - joint_loads[index][0], torque - joint_loads[index][1]);
                self.bodies.entry(node).and_modify(|proxy| proxy.predicted_load = joint_loads[index]);
                // Rounding errors must not wake a body that a rope only passes close to.
                if force.abs().max(torque.abs()).max_element() > 1e-4 * system.bodies[index].mass {
                    rigid.load(&BodyLoad { node, force, torque });
                }
            }
        }
        self.system = system;
    }

    fn add_constraints(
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
        // An attachment adds a two-thousandth to the rope's own stretch.
        let stiffness = (2000.0 * rope.material.axial_stiffness / rope.chain.length()).clamp(1e7, 1e12);
        for (side, attachment) in rope.attachments.iter().enumerate() {
            let Some(attachment) = attachment else { continue };
            let mut separation = own(rope.chain.end_particle(side), 0.0);
            match attachment.target {
                Target::Deformable(_) => continue,
                Target::Rope { index, .. } if self.list[index].diverged => continue,
                Target::Rope { index, along } => {
                    let (particle, fraction) = self.list[index].chain.locate_along(along);
                    separation = separation.with_rope(blocks[index] + particle, fraction, -1.0);
                }
                Target::Node(node) => match (dynamic_host(node, hierarchy, rigid), &hierarchy.nodes[node]) {
                    (Some((host, body)), node) => {
                        let local = node.host_from_local.transform_point(attachment.end.offset).as_dvec3()
                            - body.local_center_of_mass();
                        let arm = *body.rotation() * local;
                        separation = minus_body(separation, host, self.bodies[&host].center + arm);
                    }
                    (None, node) => {
                        separation.constant = -node.pose_after(round).transform_point(attachment.end.offset.as_dvec3())
                    }
                },
            }
            constraints.push(PointConstraint::new(
                index,
                Kind::Attachment { side },
                separation,
                stiffness,
                -attachment.force,
            ));
        }
        for (slot, &contact) in rope.collision.contacts.iter().enumerate() {
            let point = rope.chain.interpolate((contact.particle, contact.fraction)).position;
            let mut separation = own(contact.particle, contact.fraction);
            match dynamic_host(contact.node, hierarchy, rigid) {
                Some((host, _)) => separation = minus_body(separation, host, point),
                None => separation.constant = -point - contact.travel,
            }
            let segment = rope.chain.segments.get(contact.particle).filter(|_| contact.fraction > 0.0);
            let segment = segment.map(|segment| (blocks[index] + contact.particle, segment.tension / segment.length));
            let (kind, force) =
                (Kind::Contact { index: slot, contact, segment }, contact.normal * contact.normal_force);
            constraints.push(PointConstraint::new(index, kind, separation, rope.contact_stiffness(), force));
        }
        for (slot, &RopeContact { contact, rope: other, segment, fraction }) in (0..).zip(&rope.collision.rope_contacts)
        {
            let mut separation =
                own(contact.particle, contact.fraction).with_rope(blocks[other] + segment, fraction, -1.0);
            separation.constant = self.list[other].chain.interpolate((segment, fraction)).position
                - rope.chain.interpolate((contact.particle, contact.fraction)).position;
            let kind = Kind::Contact { index: rope.collision.contacts.len() + slot, contact, segment: None };
            let force = contact.normal * contact.normal_force;
            constraints.push(PointConstraint::new(index, kind, separation, rope.contact_stiffness(), force));
        }
    }
}

/// Keeps a solved force, as the next round's first guess.
fn store_force(rope: &mut Rope, constraint: &PointConstraint) {
    match constraint.kind {
        Kind::Attachment { side } => {
            rope.attachments[side].iter_mut().for_each(|attachment| attachment.force = -constraint.force)
        }
        Kind::Contact { index, contact, .. } => {
            let stored = match index.checked_sub(rope.collision.contacts.len()) {
                Some(index) => &mut rope.collision.rope_contacts[index].contact,
                None => &mut rope.collision.contacts[index],
            };
            stored.normal_force = contact.normal_force;
            stored.friction_force = constraint.force - contact.normal * contact.normal_force;
        }
    }
}
