//! Takes each island of ropes and bodies through a round.

use super::bodies::free_body;
use super::braces::Brace;
use super::links::{Kind, Link, Separation};
use super::members::Members;
use super::rope::{Rope, Target};
use super::{ROUND_SECONDS, Ropes};
use crate::hierarchy::Hierarchy;
use crate::matrix::Pattern;
use crate::rigid::{BodyLoad, RigidWorld};
use glam::DVec3;

/// Metres from the origin, past which a rope counts as having blown up.
const MAX_COORDINATE: f64 = 1e15;

/// A pattern, with the ropes' sizes and the links that it was made for.
#[derive(Clone, Default)]
pub struct Plan {
    shape: Vec<[u32; 2]>,
    pattern: Pattern,
}

impl Ropes {
    pub(super) fn solve_islands(&mut self, round: u32, hierarchy: &Hierarchy, rigid: &mut RigidWorld) {
        let Members { bodies, sorted, joints } = self.gather(hierarchy, rigid);
        // Each member's first block in its island's system.
        let mut blocks = vec![0; self.list.len() + bodies.len()];
        let mut joints = joints.iter().peekable();
        let (mut system, mut shape) = (std::mem::take(&mut self.system), Vec::new());
        self.plans.resize_with(self.list.len(), Plan::default);
        for island in sorted.chunk_by(|a, b| a.0 == b.0) {
            let (ropes, others) = island.split_at(island.partition_point(|&(_, member)| member < self.list.len()));
            system.clear();
            shape.clear();
            for &(_, index) in ropes {
                let rope = &mut self.list[index];
                rope.damping = rope.damping_now(self.gravity, hierarchy, &self.bodies);
                blocks[index] = system.places.len();
                system.add_rope(rope, rope.damping, self.gravity);
                shape.push([blocks[index] as u32, system.places.len() as u32]);
            }
            for &(_, member) in others {
                blocks[member] = system.places.len();
                system.add_body(&self.bodies[&bodies[member - self.list.len()]]);
            }
            for &(_, index) in ropes {
                self.link(index, round, &blocks, hierarchy, rigid, &mut system.links);
            }
            while let Some(jointed) = joints.next_if(|jointed| jointed.island == island[0].0) {
                let Some(joint) = rigid.physics.impulse_joints.get(jointed.handle) else { continue };
                let ends = [joint.body1(), joint.body2()].map(|body| &rigid.physics.bodies[body]);
                system.braces.push(Brace::new(&joint.data, ends, jointed.ends.map(|member| Some(blocks[member?]))));
            }
            shape.push([u32::MAX, system.places.len() as u32]);
            system.links.iter().for_each(|link| link.separation.edges(&mut shape));
            system.braces.iter().for_each(|brace| brace.edges(&mut shape));
            let plan = &mut self.plans[island[0].0];
            if plan.shape != shape {
                let chains = shape[..ropes.len()]
                    .iter()
                    .flat_map(|&[first, end]| (first + 1..end).map(|block| [block - 1, block]));
                let edges = chains.chain(shape[ropes.len() + 1..].iter().copied());
                *plan = Plan { pattern: Pattern::new(system.places.len(), edges), shape: shape.clone() };
            }
            system.solve(&plan.pattern);

            if !system.places.iter().all(|place| place.abs().cmplt(DVec3::splat(MAX_COORDINATE)).all()) {
                for &(_, index) in ropes {
                    self.list[index].set_aside();
                    self.blown_up.push(self.list[index].node);
                }
                continue;
            }
            let mut tensions = system.elements.iter().map(|element| element.tension);
            for &(_, index) in ropes {
                self.list[index].advance(&system.places[blocks[index]..], &mut tensions);
            }
            system.links.iter().for_each(|link| self.list[link.rope].keep(link));
            let braced = system.braced_loads();
            for (index, &(_, member)) in others.iter().enumerate() {
                let (node, (force, torque)) = (bodies[member - self.list.len()], system.load_on(index));
                let (force, torque) = (force - braced[index][0], torque - braced[index][1]);
                self.bodies.entry(node).and_modify(|copy| copy.foreseen = braced[index]);
                // Rounding alone must not wake a body that a rope only passes by.
                if force.abs().max(torque.abs()).max_element() > 1e-4 * system.bodies[index].mass {
                    rigid.load(&BodyLoad { node, force, torque });
                }
            }
        }
        self.system = system;
    }

    fn link(
        &self,
        index: usize,
        round: u32,
        blocks: &[usize],
        hierarchy: &Hierarchy,
        rigid: &RigidWorld,
        links: &mut Vec<Link>,
    ) {
        let rope = &self.list[index];
        let own = |particle: usize, share: f64| Separation::default().with_rope(blocks[index] + particle, share, 1.0);
        let less_body = |separation: Separation, host: usize, point: DVec3| {
            let copy = &self.bodies[&host];
            copy.member.map_or(separation, |member| separation.less_body(blocks[member], point - copy.center))
        };
        // A knot adds a two-thousandth to the rope's own stretch.
        let stiffness = (2000.0 * rope.material.rigidity / rope.authored_length()).clamp(1e7, 1e12);
        for (side, tie) in rope.ties.iter().enumerate() {
            let Some(tie) = tie else { continue };
            let mut separation = own(rope.end_particle(side), 0.0);
            match tie.target {
                Target::Rope { index, .. } if self.list[index].is_set_aside => continue,
                Target::Rope { index, along } => {
                    let (particle, share) = self.list[index].locate_along(along);
                    separation = separation.with_rope(blocks[index] + particle, share, -1.0);
                }
                Target::Node(node) => match (free_body(node, hierarchy, rigid), &hierarchy.nodes[node]) {
                    (Some((host, body)), node) => {
                        let local = node.host_from_local.transform_point(tie.end.offset).as_dvec3()
                            - body.local_center_of_mass();
                        let arm = *body.rotation() * local;
                        separation = less_body(separation, host, self.bodies[&host].center + arm);
                    }
                    (None, node) => {
                        separation.constant = -node.pose_after(round).transform_point(tie.end.offset.as_dvec3())
                    }
                },
            }
            links.push(Link::new(index, Kind::Knot { side }, separation, stiffness, -tie.force));
        }
        for (place, &contact) in rope.contacts.iter().enumerate() {
            let point = rope.between((contact.particle, contact.share)).position;
            let mut separation = own(contact.particle, contact.share);
            match free_body(contact.node, hierarchy, rigid) {
                Some((host, _)) => separation = less_body(separation, host, point),
                None => separation.constant = -point - contact.travel,
            }
            let segment = rope.segments.get(contact.particle).filter(|_| contact.share > 0.0);
            let segment = segment.map(|segment| (blocks[index] + contact.particle, segment.tension / segment.length));
            let (kind, force) = (Kind::Contact { index: place, contact, segment }, contact.normal * contact.push);
            links.push(Link::new(index, kind, separation, rope.contact_stiffness(), force));
        }
    }
}

impl Rope {
    fn advance(&mut self, places: &[DVec3], tensions: impl Iterator<Item = f64>) {
        for (particle, &place) in self.particles.iter_mut().zip(places) {
            (particle.velocity, particle.position) = ((place - particle.position) * (1.0 / ROUND_SECONDS), place);
        }
        let lag = self.damping.lag();
        let compliance = (1.0 - lag) / self.material.rigidity;
        for (segment, tension) in self.segments.iter_mut().filter(|segment| !segment.is_parted()).zip(tensions) {
            // The damper lets go of its stretch no faster than the rope could recoil.
            segment.stretch = tension * segment.length * compliance + segment.stretch * lag;
            segment.tension = tension;
        }
    }

    fn keep(&mut self, link: &Link) {
        match link.kind {
            Kind::Knot { side } => self.ties[side].iter_mut().for_each(|tie| tie.force = -link.force),
            Kind::Contact { index, contact, .. } => {
                self.contacts[index].push = contact.push;
                self.contacts[index].grip = link.force - contact.normal * contact.push;
            }
        }
    }

    /// It keeps its last finite shape, and holds nothing.
    fn set_aside(&mut self) {
        self.is_set_aside = true;
        self.contacts.clear();
        self.segments.iter_mut().for_each(|segment| (segment.tension, segment.stretch) = (0.0, 0.0));
        self.ties.iter_mut().flatten().for_each(|tie| tie.force = DVec3::ZERO);
    }
}
