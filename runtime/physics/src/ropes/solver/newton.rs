//! One round of backward Euler for an island of ropes and bodies, by Newton's method.
//!
//! Each segment's tension is a separate unknown, kept between solves. It gives the geometric stiffness across the
//! segment, T / l, which keeps a heavy load on a light rope stable (Tournier et al. 2015, "Stable constrained
//! dynamics").

use super::body_proxy::BodyProxy;
use super::joint_constraint::JointConstraint;
use super::point_constraint::PointConstraint;
use crate::math::matrix::{Matrix, Pattern, axial, isotropic};
use crate::rigid::ROUND_SECONDS;
use crate::ropes::chain::MIN_LENGTH;
use crate::ropes::forces::Damping;
use crate::ropes::rope::Rope;
use glam::{DMat3, DVec3};

const MAX_ITERATIONS: usize = 24;
const MAX_FRICTION_ITERATIONS: usize = 4;
/// The error in a segment's strain at which a solve has converged.
const STRAIN_TOLERANCE: f64 = 1e-6;
const INV_DT: f64 = 1.0 / ROUND_SECONDS;

/// The inertial term of a particle, as a spring towards its predicted position.
#[derive(Clone, Copy)]
struct Inertia {
    stiffness: f64,
    /// The external force at `guess`, the position that its velocity alone gives.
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
    /// Too short to have a direction, so it acts as an isotropic spring of zero length.
    fn is_degenerate(&self) -> bool {
        self.length < 0.0
    }
}

/// Scratch space, reused for each island. The particles' blocks come first; then each body has a position and a
/// rotation.
#[derive(Clone, Default)]
pub struct System {
    pub positions: Vec<DVec3>,
    inertias: Vec<Inertia>,
    pub elements: Vec<Element>,
    pub bodies: Vec<BodyProxy>,
    pub constraints: Vec<PointConstraint>,
    pub joints: Vec<JointConstraint>,
    matrix: Matrix,
}

impl System {
    pub fn clear(&mut self) {
        self.positions.clear();
        self.inertias.clear();
        self.elements.clear();
        self.bodies.clear();
        self.constraints.clear();
        self.joints.clear();
    }

    pub fn add_rope(&mut self, rope: &Rope, damping: Damping, gravity: DVec3) {
        let first = self.positions.len();
        self.inertias.extend(rope.chain.particles.iter().map(|particle| Inertia {
            stiffness: ((particle.mass + particle.added_mass) * INV_DT + particle.drag) * INV_DT,
            force: gravity * particle.mass + particle.force - particle.velocity * particle.drag,
            guess: particle.position + particle.velocity * ROUND_SECONDS,
        }));
        self.positions.extend(self.inertias[first..].iter().map(|inertia| inertia.guess));
        let (stiffening, lag) = (1.0 + damping.along * INV_DT, damping.lag());
        for (index, segment) in rope.chain.segments.iter().enumerate().filter(|(_, segment)| !segment.is_gap()) {
            let (per_metre, rest) = (1.0 / segment.length, segment.rest_length());
            let is_degenerate = rest < 1.5 * MIN_LENGTH;
            self.elements.push(Element {
                block: first + index,
                stiffness: rope.material.axial_stiffness * per_metre * stiffening,
                slack_at: if is_degenerate { lag } else { rest + segment.stretch * lag },
                viscosity: damping.across * INV_DT * per_metre,
                start_span: rope.chain.span(index),
                pushes: rope.material.is_spring,
                tension: segment.tension,
                direction: DVec3::Y,
                length: if is_degenerate { -1.0 } else { rest },
                is_taut: false,
            });
        }
    }

    pub fn add_body(&mut self, body: &BodyProxy) {
        self.positions.extend([body.center + body.velocity * ROUND_SECONDS, body.spin * ROUND_SECONDS]);
        self.bodies.push(body.clone());
    }

    /// The force and torque from ropes and joints that account for a body's motion in the solve.
    pub fn load_on(&self, index: usize) -> (DVec3, DVec3) {
        let (body, block) = (&self.bodies[index], self.inertias.len() + 2 * index);
        let gained = (self.positions[block] - body.center) * INV_DT - body.velocity;
        let spun = self.positions[block + 1] * INV_DT - body.spin;
        (gained * (body.mass * INV_DT) - body.force, body.inertia * spun * INV_DT - body.torque)
    }

    /// The joints' part of [`Self::load_on`], for each body.
    pub fn joint_loads(&self) -> Vec<[DVec3; 2]> {
        let mut loads = vec![[DVec3::ZERO; 2]; self.bodies.len()];
        for (block, load) in self.joints.iter().flat_map(|joint| joint.loads(&self.positions)) {
            loads.as_flattened_mut()[block - self.inertias.len()] += load;
        }
        loads
    }

    pub fn solve(&mut self, pattern: &Pattern) {
        let mut has_tightened = false;
        for iteration in 0..MAX_ITERATIONS {
            self.matrix.clear(pattern);
            self.assemble_inertia(pattern);
            // Tension would spread by only one slack segment an iteration, so nearly taut ones are activated together.
            self.assemble_segments(pattern, if has_tightened && iteration % 8 == 1 { 0.99 } else { 1.0 });
            self.constraints
                .iter_mut()
                .for_each(|constraint| constraint.assemble(&self.positions, pattern, &mut self.matrix));
            self.joints.iter().for_each(|joint| joint.assemble(&self.positions, pattern, &mut self.matrix));
            self.matrix.solve(pattern);
            self.positions
                .iter_mut()
                .enumerate()
                .for_each(|(block, position)| *position += self.matrix.step(pattern, block));
            let mut has_converged;
            (has_converged, has_tightened) = self.update_segments();
            for constraint in &mut self.constraints {
                has_converged &= constraint.update(pattern, &self.matrix, iteration + 1 < MAX_FRICTION_ITERATIONS);
            }
            let mut turns = (self.inertias.len() + 1..self.positions.len()).step_by(2);
            if has_converged
                && turns.all(|block| self.matrix.step(pattern, block).length_squared() < 2.0 * STRAIN_TOLERANCE)
            {
                break;
            }
        }
    }

    fn assemble_inertia(&mut self, pattern: &Pattern) {
        for (block, (inertia, position)) in self.inertias.iter().zip(&self.positions).enumerate() {
            let force = inertia.force + (inertia.guess - *position) * inertia.stiffness;
            self.matrix.set(pattern, block, isotropic(inertia.stiffness), force);
        }
        for (index, body) in self.bodies.iter().enumerate() {
            let ((force, torque), block) = (self.load_on(index), self.inertias.len() + 2 * index);
            self.matrix.set(pattern, block, isotropic(body.mass * INV_DT * INV_DT), -force);
            self.matrix.set(pattern, block + 1, body.inertia * (INV_DT * INV_DT), -torque);
        }
    }

    fn assemble_segments(&mut self, pattern: &Pattern, taut_share: f64) {
        for element in &mut self.elements {
            let span = self.positions[element.block + 1] - self.positions[element.block];
            let (stiffness, pull): (DMat3, DVec3) = if element.is_degenerate() {
                (isotropic(element.stiffness), (span - element.start_span * element.slack_at) * element.stiffness)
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
                (axial(element.direction, element.stiffness, across), pull)
            };
            self.matrix.add(pattern, element.block, stiffness, pull);
            self.matrix.add(pattern, element.block + 1, stiffness, -pull);
            self.matrix.couple(pattern, element.block, element.block + 1, -stiffness);
        }
    }

    /// Returns whether every segment has converged, and whether any slack one has become taut.
    fn update_segments(&mut self) -> (bool, bool) {
        let (mut has_converged, mut has_tightened) = (true, false);
        for element in &mut self.elements {
            let span = self.positions[element.block + 1] - self.positions[element.block];
            let tolerance = STRAIN_TOLERANCE * element.slack_at.max(0.1);
            if element.is_degenerate() {
                element.tension = (span - element.start_span * element.slack_at).length() * element.stiffness;
            } else if element.is_taut {
                let along = span.dot(element.direction);
                let tension = element.stiffness * (along - element.slack_at);
                let swing = (span - element.direction * along).length_squared();
                let has_pushed =
                    !element.pushes && -tension > 20.0 * tolerance * self.inertias[element.block].stiffness;
                has_converged &= swing < 2.0 * tolerance * element.length && !has_pushed;
                element.tension = if element.pushes { tension } else { tension.max(0.0) };
            } else {
                let max = element.slack_at + 10.0 * tolerance;
                has_tightened |= span.length_squared() > max * max;
            }
        }
        (has_converged && !has_tightened, has_tightened)
    }
}
