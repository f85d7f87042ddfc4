//! Read-only views of ropes: readings, digests, strands to draw, and points along them.

use super::Ropes;
use super::rope::{Attachment, Rope, Target};
use crate::{Reading, Strand};
use glam::{DVec3, Vec3};
use halyard_core::digest::Digest;

impl Ropes {
    fn rope(&self, node: usize) -> Option<&Rope> {
        self.index_of(node).map(|index| &self.list[index])
    }

    /// Adds a node's readings, and its state to its digest, if it is a rope or a spring.
    pub fn describe(&self, node: usize, readings: &mut Vec<(&'static str, Reading)>, mut digest: Digest) -> Digest {
        if let Some(body) = self.bodies.get(&node) {
            digest = digest.numbers(body.contact_force.to_array()).numbers(body.contact_torque.to_array());
        }
        let Some(rope) = self.rope(node) else { return digest };
        rope.read(readings);
        rope.digest_ties(rope.digest(digest))
    }

    pub fn strands(&self) -> Vec<Strand> {
        let mut strands = Vec::new();
        for rope in self.list.iter().filter(|rope| !rope.diverged) {
            let mut passed = 0;
            for piece in rope.chain.particles.chunk_by(|near, far| near.distance != far.distance) {
                strands.push(Strand {
                    entity: rope.name.clone(),
                    is_spring: rope.material.is_spring,
                    radius: rope.material.radius as f32,
                    points: piece
                        .iter()
                        .map(|particle| (particle.position.as_vec3(), particle.distance as f32))
                        .collect(),
                    frayed: [passed > 0, passed + piece.len() < rope.chain.particles.len()],
                });
                passed += piece.len();
            }
        }
        strands
    }

    pub fn particles(&self) -> u64 {
        self.list.iter().filter(|rope| !rope.material.is_spring).map(|rope| rope.chain.particles.len() as u64).sum()
    }

    /// Pairs of a rope's node and a node that it is attached to. A broken rope counts only its `from` end.
    pub fn connections(&self) -> Vec<(usize, usize)> {
        let mut attachments = Vec::new();
        for rope in self.list.iter().filter(|rope| !rope.diverged) {
            for target in rope.targets().into_iter().take(if rope.damage.is_broken() { 1 } else { 2 }).flatten() {
                attachments.push(match target {
                    Target::Node(node) | Target::Deformable(node) => (rope.node, node),
                    Target::Rope { index, .. } => (rope.node, self.list[index].node),
                });
            }
            attachments.extend(rope.eyelets.iter().filter(|_| !rope.damage.is_broken()).map(|it| (rope.node, it.node)));
            attachments.extend(rope.knots.iter().map(|knot| (rope.node, self.list[knot.rope].node)));
        }
        attachments
    }

    /// The world position at a fraction of a rope's length.
    pub fn point(&self, rope: usize, along: f32) -> Option<Vec3> {
        let rope = self.rope(rope).filter(|rope| !rope.diverged)?;
        Some(rope.chain.interpolate(rope.chain.locate_along(along)).position.as_vec3())
    }

    /// The velocity at a fraction of a rope's length, and the mass of the whole rope.
    pub fn velocity_and_mass(&self, rope: usize, along: f32) -> Option<(Vec3, f32)> {
        let rope = self.rope(rope).filter(|rope| !rope.diverged)?;
        let mass = rope.material.density * rope.chain.length();
        Some((rope.chain.interpolate(rope.chain.locate_along(along)).velocity.as_vec3(), mass as f32))
    }

    /// The fraction of a rope's length that lies nearest to `point`, and the rope's rest length.
    pub fn nearest(&self, rope: usize, point: Vec3) -> Option<(f32, f32)> {
        let (rope, point) = (self.rope(rope).filter(|rope| !rope.diverged)?, point.as_dvec3());
        let nearest_on = |index: usize| {
            let span = rope.chain.span(index);
            let fraction = (point - rope.chain.particles[index].position).dot(span) / span.length_squared().max(1e-30);
            let nearest = rope.chain.interpolate((index, fraction.clamp(0.0, 1.0)));
            (nearest.position.distance_squared(point), nearest.distance)
        };
        let whole = (0..rope.chain.segments.len()).filter(|&index| !rope.chain.segments[index].is_gap());
        let (_, distance) = whole.map(nearest_on).min_by(|a, b| a.0.total_cmp(&b.0))?;
        Some(((distance / rope.chain.reference_length()) as f32, rope.chain.reference_length() as f32))
    }
}

impl Rope {
    fn read(&self, readings: &mut Vec<(&'static str, Reading)>) {
        let number = |number: f64| Reading::Number(number as f32);
        let vector = |vector: DVec3| Reading::Vector(vector.as_vec3());
        let forces = self
            .attachments
            .each_ref()
            .map(|attachment| attachment.as_ref().map_or(DVec3::ZERO, |attachment| attachment.force));
        let (mut length, mut rest_length, mut pieces, mut tension) = (0.0, 0.0, 1, f64::NEG_INFINITY);
        for (index, segment) in self.chain.segments.iter().enumerate() {
            if segment.is_gap() {
                pieces += 1;
            } else {
                length += self.chain.span(index).length();
                rest_length += segment.length + segment.plastic;
                tension = tension.max(segment.tension);
            }
        }
        if !self.material.is_spring {
            // A segment's tension is that at its middle; the attachment also bears the weight of the outer half.
            tension = tension.max(self.peak_tension).max(forces[0].length()).max(forces[1].length());
            let mass = self.material.density * self.chain.length();
            let moment: DVec3 = self.chain.particles.iter().map(|particle| particle.position * particle.mass).sum();
            let (min, max) = self.chain.bounds();
            readings.extend([
                ("particles", Reading::Count(self.chain.particles.len() as u32)),
                ("mass", number(mass)),
                ("center", vector(moment / mass)),
                ("min", vector(min)),
                ("max", vector(max)),
                ("pieces", Reading::Count(pieces)),
            ]);
        }
        readings.extend([
            ("length", number(length)),
            ("rest_length", number(rest_length)),
            ("tension", number(tension)),
            ("from_force", vector(forces[0])),
            ("to_force", vector(forces[1])),
            ("broken", Reading::Flag(self.damage.is_broken())),
        ]);
    }

    fn digest(&self, digest: Digest) -> Digest {
        let flags = [self.has_run, self.damage.has_yielded(), self.damage.is_broken(), self.diverged];
        let mut digest = digest
            .bytes(bytemuck::cast_slice(&self.chain.particles))
            .bytes(bytemuck::cast_slice(&self.chain.segments))
            .bytes(&flags.map(u8::from))
            .numbers([
                self.chain.reference_length(),
                self.chain.spacing(),
                self.winch.goal().unwrap_or(0.0),
                self.damage.recoil(),
            ]);
        for attachment in &self.attachments {
            digest = attachment.as_ref().map_or(digest.word(0), |Attachment { end, force, .. }| {
                let place = end.offset.extend(end.along.unwrap_or(-1.0));
                digest.bytes(end.entity.as_bytes()).bytes(bytemuck::bytes_of(&place)).bytes(bytemuck::bytes_of(force))
            });
        }
        self.collision.contacts.iter().fold(digest, |digest, contact| {
            digest.bytes(bytemuck::bytes_of(&contact.friction_force.extend(contact.normal_force)))
        })
    }
}
