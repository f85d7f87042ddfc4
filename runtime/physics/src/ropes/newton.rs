//! One round of backward Euler for an island of ropes and bodies, by Newton's method.
//!
//! Each segment's tension is an unknown of its own, kept between solves. It gives the stiffness across the segment,
//! T / l, which is what keeps a heavy load on a light rope stable (Tournier et al. 2015, "Stable constrained dynamics").

use super::ROUND_SECONDS;
use super::bodies::BodyCopy;
use super::braces::Brace;
use super::forces::Damping;
use super::links::Link;
use super::rope::{Rope, SHORTEST};
use crate::matrix::{Matrix, Pattern, directed, uniform};
use glam::{DMat3, DVec3};

const MOST_ITERATIONS: usize = 24;
const MOST_FRICTION_ITERATIONS: usize = 4;
/// The error in a segment's length, as a strain, at which a solve has settled.
const SETTLED: f64 = 1e-6;
const PER_ROUND: f64 = 1.0 / ROUND_SECONDS;

/// A particle's pull towards where it would go by itself.
#[derive(Clone, Copy)]
struct Inertia {
    stiffness: f64,
    /// At the first guess, which is where its velocity takes it.
    force: DVec3,
    guess: DVec3,
}

/// A segment in a solve. Its tension is `stiffness × (length − slack_at)`, damping included.
#[derive(Clone, Copy)]
pub struct Element {
    block: usize,
    stiffness: f64,
    slack_at: f64,
    /// Newtons for each metre that its ends move across it in the round.
    viscosity: f64,
    start_span: DVec3,
    pushes: bool,
    pub tension: f64,
    /// As of the last assembly.
    direction: DVec3,
    length: f64,
    is_taut: bool,
}

impl Element {
    /// Too short to have a direction, it holds its ends together alike in all three.
    fn is_knot(&self) -> bool {
        self.length < 0.0
    }
}

/// Scratch space, used by one island after another. Ropes come first; then each body has a move and a turn.
#[derive(Clone, Default)]
pub struct System {
    pub places: Vec<DVec3>,
    inertias: Vec<Inertia>,
    pub elements: Vec<Element>,
    pub bodies: Vec<BodyCopy>,
    pub links: Vec<Link>,
    pub braces: Vec<Brace>,
    matrix: Matrix,
}

impl System {
    pub fn clear(&mut self) {
        self.places.clear();
        self.inertias.clear();
        self.elements.clear();
        self.bodies.clear();
        self.links.clear();
        self.braces.clear();
    }

    pub fn add_rope(&mut self, rope: &Rope, damping: Damping, gravity: DVec3) {
        let first = self.places.len();
        self.inertias.extend(rope.particles.iter().map(|particle| Inertia {
            stiffness: ((particle.mass + particle.inert_mass) * PER_ROUND + particle.drag) * PER_ROUND,
            force: gravity * particle.mass + particle.force - particle.velocity * particle.drag,
            guess: particle.position + particle.velocity * ROUND_SECONDS,
        }));
        self.places.extend(self.inertias[first..].iter().map(|inertia| inertia.guess));
        let (stiffening, lag) = (1.0 + damping.along * PER_ROUND, damping.lag());
        for (index, segment) in rope.segments.iter().enumerate().filter(|(_, segment)| !segment.is_parted()) {
            let (per_metre, rest) = (1.0 / segment.length, segment.rest_length());
            let is_knot = rest < 1.5 * SHORTEST;
            self.elements.push(Element {
                block: first + index,
                stiffness: rope.material.rigidity * per_metre * stiffening,
                slack_at: if is_knot { lag } else { rest + segment.stretch * lag },
                viscosity: damping.across * PER_ROUND * per_metre,
                start_span: rope.span(index),
                pushes: rope.material.is_spring,
                tension: segment.tension,
                direction: DVec3::Y,
                length: if is_knot { -1.0 } else { rest },
                is_taut: false,
            });
        }
    }

    pub fn add_body(&mut self, body: &BodyCopy) {
        self.places.extend([body.center + body.velocity * ROUND_SECONDS, body.spin * ROUND_SECONDS]);
        self.bodies.push(body.clone());
    }

    /// The force and torque that ropes and braces must have put on a body, to move it as they did.
    pub fn load_on(&self, index: usize) -> (DVec3, DVec3) {
        let (body, block) = (&self.bodies[index], self.inertias.len() + 2 * index);
        let gained = (self.places[block] - body.center) * PER_ROUND - body.velocity;
        let spun = self.places[block + 1] * PER_ROUND - body.spin;
        (gained * (body.mass * PER_ROUND) - body.force, body.inertia * spun * PER_ROUND - body.torque)
    }

    /// The braces' share of that, for each body.
    pub fn braced_loads(&self) -> Vec<[DVec3; 2]> {
        let mut loads = vec![[DVec3::ZERO; 2]; self.bodies.len()];
        for (block, load) in self.braces.iter().flat_map(|brace| brace.loads(&self.places)) {
            loads.as_flattened_mut()[block - self.inertias.len()] += load;
        }
        loads
    }

    pub fn solve(&mut self, pattern: &Pattern) {
        let mut has_tightened = false;
        for iteration in 0..MOST_ITERATIONS {
            self.matrix.clear(pattern);
            self.assemble_inertia(pattern);
            // Tension would spread through nearly taut segments by only one an iteration, so they are tried at once.
            self.assemble_segments(pattern, if has_tightened && iteration % 8 == 1 { 0.99 } else { 1.0 });
            self.links.iter_mut().for_each(|link| link.assemble(&self.places, pattern, &mut self.matrix));
            self.braces.iter().for_each(|brace| brace.assemble(&self.places, pattern, &mut self.matrix));
            self.matrix.solve(pattern);
            self.places.iter_mut().enumerate().for_each(|(block, place)| *place += self.matrix.step(pattern, block));
            let mut is_settled;
            (is_settled, has_tightened) = self.update_segments();
            for link in &mut self.links {
                is_settled &= link.update(pattern, &self.matrix, iteration + 1 < MOST_FRICTION_ITERATIONS);
            }
            let mut turns = (self.inertias.len() + 1..self.places.len()).step_by(2);
            if is_settled && turns.all(|block| self.matrix.step(pattern, block).length_squared() < 2.0 * SETTLED) {
                break;
            }
        }
    }

    fn assemble_inertia(&mut self, pattern: &Pattern) {
        for (block, (inertia, place)) in self.inertias.iter().zip(&self.places).enumerate() {
            let force = inertia.force + (inertia.guess - *place) * inertia.stiffness;
            self.matrix.set(pattern, block, uniform(inertia.stiffness), force);
        }
        for (index, body) in self.bodies.iter().enumerate() {
            let ((force, torque), block) = (self.load_on(index), self.inertias.len() + 2 * index);
            self.matrix.set(pattern, block, uniform(body.mass * PER_ROUND * PER_ROUND), -force);
            self.matrix.set(pattern, block + 1, body.inertia * (PER_ROUND * PER_ROUND), -torque);
        }
    }

    fn assemble_segments(&mut self, pattern: &Pattern, taut_share: f64) {
        for element in &mut self.elements {
            let span = self.places[element.block + 1] - self.places[element.block];
            let (stiffness, pull): (DMat3, DVec3) = if element.is_knot() {
                (uniform(element.stiffness), (span - element.start_span * element.slack_at) * element.stiffness)
            } else {
                element.length = span.length().max(1e-9);
                let per_metre = 1.0 / element.length;
                element.direction = span * per_metre;
                element.is_taut =
                    element.pushes || element.tension > 0.0 || element.length > element.slack_at * taut_share;
                if !element.is_taut {
                    continue;
                }
                let across = element.tension.max(0.0) * per_metre + element.viscosity;
                let drag = element.start_span.reject_from_normalized(element.direction) * -element.viscosity;
                let pull = element.direction * (element.stiffness * (element.length - element.slack_at)) + drag;
                (directed(element.direction, element.stiffness, across), pull)
            };
            self.matrix.add(pattern, element.block, stiffness, pull);
            self.matrix.add(pattern, element.block + 1, stiffness, -pull);
            self.matrix.couple(pattern, element.block, element.block + 1, -stiffness);
        }
    }

    /// Returns whether every segment acted as it should have, and whether any slack one has come taut.
    fn update_segments(&mut self) -> (bool, bool) {
        let (mut is_settled, mut has_tightened) = (true, false);
        for element in &mut self.elements {
            let span = self.places[element.block + 1] - self.places[element.block];
            let tolerance = SETTLED * element.slack_at.max(0.1);
            if element.is_knot() {
                element.tension = (span - element.start_span * element.slack_at).length() * element.stiffness;
            } else if element.is_taut {
                let along = span.dot(element.direction);
                let tension = element.stiffness * (along - element.slack_at);
                let swing = (span - element.direction * along).length_squared();
                let has_pushed =
                    !element.pushes && -tension > 20.0 * tolerance * self.inertias[element.block].stiffness;
                is_settled &= swing < 2.0 * tolerance * element.length && !has_pushed;
                element.tension = if element.pushes { tension } else { tension.max(0.0) };
            } else {
                let most = element.slack_at + 10.0 * tolerance;
                has_tightened |= span.length_squared() > most * most;
            }
        }
        (is_settled && !has_tightened, has_tightened)
    }
}
