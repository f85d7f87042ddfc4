//! What ropes show of themselves: readings, digests, strands to draw, and places along them.

use super::Ropes;
use super::rope::{Rope, Target, Tie};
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
            digest = digest.numbers(body.felt_force.to_array()).numbers(body.felt_torque.to_array());
        }
        let Some(rope) = self.rope(node) else { return digest };
        rope.read(readings);
        rope.digest(digest)
    }

    pub fn strands(&self) -> Vec<Strand> {
        let mut strands = Vec::new();
        for rope in self.list.iter().filter(|rope| !rope.is_set_aside) {
            let mut passed = 0;
            for piece in rope.particles.chunk_by(|near, far| near.distance != far.distance) {
                strands.push(Strand {
                    entity: rope.name.clone(),
                    is_spring: rope.material.is_spring,
                    radius: rope.material.radius as f32,
                    points: piece
                        .iter()
                        .map(|particle| (particle.position.as_vec3(), particle.distance as f32))
                        .collect(),
                    frayed: [passed > 0, passed + piece.len() < rope.particles.len()],
                });
                passed += piece.len();
            }
        }
        strands
    }

    pub fn particles(&self) -> u64 {
        self.list.iter().filter(|rope| !rope.material.is_spring).map(|rope| rope.particles.len() as u64).sum()
    }

    /// Pairs of a rope or spring and a node that it is tied to. A broken one belongs to its `from` end alone.
    pub fn ties(&self) -> Vec<(usize, usize)> {
        let mut ties = Vec::new();
        for rope in self.list.iter().filter(|rope| !rope.is_set_aside) {
            for target in rope.targets().into_iter().take(if rope.is_broken { 1 } else { 2 }).flatten() {
                ties.push(match target {
                    Target::Node(node) => (rope.node, node),
                    Target::Rope { index, .. } => (rope.node, self.list[index].node),
                });
            }
        }
        ties
    }

    /// Where a share of a rope's length now is.
    pub fn point(&self, rope: usize, along: f32) -> Option<Vec3> {
        let rope = self.rope(rope).filter(|rope| !rope.is_set_aside)?;
        Some(rope.between(rope.locate_along(along)).position.as_vec3())
    }

    /// How fast a share of a rope's length moves, and what the whole rope weighs.
    pub fn velocity_and_mass(&self, rope: usize, along: f32) -> Option<(Vec3, f32)> {
        let rope = self.rope(rope).filter(|rope| !rope.is_set_aside)?;
        let mass = rope.material.density * rope.authored_length();
        Some((rope.between(rope.locate_along(along)).velocity.as_vec3(), mass as f32))
    }

    /// The share of a rope's length that lies nearest to `point`, and the rope's rest length.
    pub fn nearest(&self, rope: usize, point: Vec3) -> Option<(f32, f32)> {
        let (rope, point) = (self.rope(rope).filter(|rope| !rope.is_set_aside)?, point.as_dvec3());
        let nearest_on = |index: usize| {
            let span = rope.span(index);
            let share = (point - rope.particles[index].position).dot(span) / span.length_squared().max(1e-30);
            let nearest = rope.between((index, share.clamp(0.0, 1.0)));
            (nearest.position.distance_squared(point), nearest.distance)
        };
        let whole = (0..rope.segments.len()).filter(|&index| !rope.segments[index].is_parted());
        let (_, distance) = whole.map(nearest_on).min_by(|a, b| a.0.total_cmp(&b.0))?;
        Some(((distance / rope.laid_length) as f32, rope.laid_length as f32))
    }
}

impl Rope {
    fn read(&self, readings: &mut Vec<(&'static str, Reading)>) {
        let number = |number: f64| Reading::Number(number as f32);
        let vector = |vector: DVec3| Reading::Vector(vector.as_vec3());
        let forces = self.ties.each_ref().map(|tie| tie.as_ref().map_or(DVec3::ZERO, |tie| tie.force));
        let (mut length, mut rest_length, mut pieces, mut tension) = (0.0, 0.0, 1, f64::NEG_INFINITY);
        for (index, segment) in self.segments.iter().enumerate() {
            if segment.is_parted() {
                pieces += 1;
            } else {
                length += self.span(index).length();
                rest_length += segment.length + segment.set;
                tension = tension.max(segment.tension);
            }
        }
        if !self.material.is_spring {
            // A segment's tension is that of its middle; the knot also bears the half beyond.
            tension = tension.max(forces[0].length()).max(forces[1].length());
            let mass = self.material.density * self.authored_length();
            let moment: DVec3 = self.particles.iter().map(|particle| particle.position * particle.mass).sum();
            let (min, max) = self.bounds();
            readings.extend([
                ("particles", Reading::Count(self.particles.len() as u32)),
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
            ("broken", Reading::Flag(self.is_broken)),
        ]);
    }

    fn digest(&self, digest: Digest) -> Digest {
        let flags = [self.has_run, self.has_yielded, self.is_broken, self.is_set_aside];
        let mut digest = digest
            .bytes(bytemuck::cast_slice(&self.particles))
            .bytes(bytemuck::cast_slice(&self.segments))
            .bytes(&flags.map(u8::from))
            .numbers([self.laid_length, self.spacing, self.winch_goal.unwrap_or(0.0), self.recoil.into()]);
        for tie in &self.ties {
            digest = tie.as_ref().map_or(digest.word(0), |Tie { end, force, .. }| {
                let place = end.offset.extend(end.along.unwrap_or(-1.0));
                digest.bytes(end.entity.as_bytes()).bytes(bytemuck::bytes_of(&place)).bytes(bytemuck::bytes_of(force))
            });
        }
        self.contacts
            .iter()
            .fold(digest, |digest, contact| digest.bytes(bytemuck::bytes_of(&contact.grip.extend(contact.push))))
    }
}
