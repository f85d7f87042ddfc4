//! Constraints between a point of a rope and something else: attachments, and contacts with friction.
//!
//! Both are penalty springs far stiffer than the rope. Their forces are read from the linearised model that was solved,
//! since that stiffness would amplify the linearisation error into noise.

use crate::math::matrix::{Matrix, Pattern, axial, cross_matrix, isotropic};
use crate::ropes::collision::contacts::Contact;
use glam::{DQuat, DVec3};

/// Metres of penetration that a converged solve may leave.
const MAX_OVERLAP: f64 = 1e-5;

/// The vector between two points: a weighted sum of up to four blocks, minus a body's rotated arm or a point.
#[derive(Clone, Copy, Default)]
pub struct Separation {
    terms: [(usize, f64); 4],
    count: usize,
    /// The block of a body's rotation, and the arm from its centre of mass at the start of the round.
    lever: Option<(usize, DVec3)>,
    /// A point that is subtracted, as it is at the end of the round, and its travel in the round.
    point: DVec3,
    travel: DVec3,
}

impl Separation {
    /// Adds `sign` times the point a fraction of the way from one block to the next.
    pub fn with_rope(mut self, block: usize, fraction: f64, sign: f64) -> Self {
        for term in [(block, sign * (1.0 - fraction)), (block + 1, sign * fraction)] {
            if term.1.abs() > 1e-9 {
                self.terms[self.count] = term;
                self.count += 1;
            }
        }
        self
    }

    pub fn minus_body(self, block: usize, arm: DVec3) -> Self {
        Self { lever: Some((block + 1, arm)), ..self.with_rope(block, 0.0, -1.0) }
    }

    /// Subtracts a point that moves evenly from `start` to `end` in the round.
    pub fn minus_point(self, start: DVec3, end: DVec3) -> Self {
        Self { point: end, travel: end - start, ..self }
    }

    #[inline]
    fn sum(&self, positions: &[DVec3]) -> DVec3 {
        self.terms().iter().map(|&(block, weight)| positions[block] * weight).sum()
    }

    fn terms(&self) -> &[(usize, f64)] {
        &self.terms[..self.count]
    }

    /// Adds the pairs of blocks that it couples, where the rope's own segments may not.
    pub fn edges(&self, edges: &mut Vec<[u32; 2]>) {
        let blocks = || self.terms().iter().map(|term| term.0).chain(self.lever.map(|lever| lever.0));
        if self.terms().iter().any(|term| term.1 < 0.0) {
            for (count, block) in blocks().enumerate() {
                edges.extend(blocks().take(count).map(|other| [block as u32, other as u32]));
            }
        }
    }
}

#[derive(Clone, Copy)]
pub enum Kind {
    Attachment {
        side: usize,
    },
    Clamp {
        side: usize,
    },
    Eyelet {
        index: usize,
    },
    Knot,
    /// `index` counts the rope's contacts with colliders, and then those with ropes.
    /// `segment` is the block of its first particle and its stiffness against turning, for a contact within one.
    Contact {
        index: usize,
        contact: Contact,
        segment: Option<(usize, f64)>,
    },
}

#[derive(Clone, Copy)]
pub struct PointConstraint {
    /// An index into the list of ropes.
    pub rope: usize,
    pub kind: Kind,
    pub separation: Separation,
    pub stiffness: f64,
    /// On the rope.
    pub force: DVec3,
    /// The fraction of the round at which this step ends.
    pub progress: f64,
    /// What the round must take out of its separation, beyond what its last force accounts for.
    misfit: DVec3,
    /// The separation when this step began, which is zero as the round begins, and as it was last solved.
    start: DVec3,
    solved: DVec3,
    /// As of the last [`Self::assemble`].
    offset: DVec3,
    arm: DVec3,
    is_active: bool,
    sliding_stiffness: f64,
}

impl PointConstraint {
    pub fn new(rope: usize, kind: Kind, separation: Separation, stiffness: f64, force: DVec3) -> Self {
        let [start, solved, offset, arm] = [DVec3::ZERO; 4];
        let misfit = match &kind {
            Kind::Contact { contact, .. } if contact.normal_force > 0.0 || contact.gap < 0.0 => {
                contact.normal * (contact.gap + contact.normal_force / stiffness)
            }
            _ => force * (1.0 / stiffness),
        };
        let (progress, is_active, sliding_stiffness) = (1.0, true, 0.0);
        Self {
            rope,
            kind,
            separation,
            stiffness,
            force,
            progress,
            misfit,
            start,
            solved,
            offset,
            arm,
            is_active,
            sliding_stiffness,
        }
    }

    /// Completes its misfit from the positions at the start of the round.
    pub fn measure_misfit(&mut self, positions: &[DVec3]) {
        let Separation { point, travel, lever, .. } = self.separation;
        if !matches!(self.kind, Kind::Contact { .. } | Kind::Clamp { .. }) {
            self.misfit += self.separation.sum(positions) - lever.map_or(DVec3::ZERO, |lever| lever.1) - point + travel;
        }
    }

    /// Keeps a solved step, from which the next one's friction starts.
    pub fn end_step(&mut self) {
        if let Kind::Contact { contact, .. } = &mut self.kind {
            contact.friction_force = self.force - contact.normal * contact.normal_force;
            self.start = self.solved;
        }
    }

    pub fn assemble(&mut self, positions: &[DVec3], pattern: &Pattern, matrix: &mut Matrix) {
        let separation = &self.separation;
        if let Some((block, arm)) = separation.lever {
            // rapier turns a body by the same normalised first-order step.
            self.arm = DQuat::from_vec4((0.5 * positions[block]).extend(1.0)).normalize() * arm;
        }
        let to_come = (separation.travel - self.misfit) * (1.0 - self.progress);
        self.offset = separation.sum(positions) - self.arm - separation.point + to_come;
        let (stiffness, force) = match &self.kind {
            Kind::Contact { contact, segment, .. } => {
                let gap = contact.gap + contact.normal.dot(self.offset);
                self.is_active = contact.normal_force > 0.0 || gap < 0.0;
                if !self.is_active {
                    return;
                }
                if let Some((block, stiffness)) = *segment {
                    // The contact point rolls as the segment tilts, and is found a round late. This stiffness damps the
                    // oscillation.
                    let stabilisation = axial(contact.normal, stiffness, 0.0);
                    matrix.add(pattern, block, stabilisation, DVec3::ZERO);
                    matrix.add(pattern, block + 1, stabilisation, DVec3::ZERO);
                    matrix.couple(pattern, block, block + 1, -stabilisation);
                }
                // Friction is a spring that slips. Beyond the Coulomb limit, its secant stiffness is used.
                let slip = self.slip(contact, self.offset);
                self.sliding_stiffness =
                    self.stiffness.min(contact.friction * contact.normal_force / slip.length().max(1e-30));
                let force = contact.normal * (-gap * self.stiffness) - slip * self.sliding_stiffness;
                (axial(contact.normal, self.stiffness, self.sliding_stiffness), force)
            }
            _ => (isotropic(self.stiffness), self.offset * -self.stiffness),
        };
        let terms = separation.terms();
        for (count, &(block, weight)) in terms.iter().enumerate() {
            matrix.add(pattern, block, stiffness * (weight * weight), force * weight);
            for &(other, other_weight) in &terms[..count] {
                matrix.couple(pattern, block, other, stiffness * (weight * other_weight));
            }
        }
        if let Some((turn, _)) = separation.lever {
            let cross = cross_matrix(self.arm);
            let levered = cross.transpose() * stiffness;
            // Geometric stiffness: a pull on an arm resists the body's rotation.
            let geometric_stiffness =
                0.5 * ((self.force.length_squared() * self.arm.length_squared()).sqrt() - self.force.dot(self.arm));
            matrix.add(pattern, turn, levered * cross + isotropic(geometric_stiffness), force.cross(self.arm));
            terms.iter().for_each(|&(block, weight)| matrix.couple(pattern, turn, block, levered * weight));
        }
    }

    fn slip(&self, contact: &Contact, offset: DVec3) -> DVec3 {
        (offset - self.start).reject_from_normalized(contact.normal) - contact.friction_force / self.stiffness
    }

    /// Updates the force from a solved step. Returns whether it has converged; `is_strict` requires that of friction
    /// too.
    pub fn update(&mut self, pattern: &Pattern, matrix: &Matrix, is_strict: bool) -> bool {
        let moved = |&(block, weight): &(usize, f64)| matrix.step(pattern, block) * weight;
        let mut offset = self.offset + self.separation.terms().iter().map(moved).sum::<DVec3>();
        if let Some((turn, _)) = self.separation.lever {
            offset += self.arm.cross(matrix.step(pattern, turn));
        }
        self.solved = offset;
        let Kind::Contact { mut contact, index, segment } = self.kind else {
            self.force = offset * -self.stiffness;
            return true;
        };
        let gap = contact.gap + contact.normal.dot(offset);
        if !self.is_active {
            self.force = DVec3::ZERO;
            return gap > -MAX_OVERLAP;
        }
        contact.normal_force = (-gap * self.stiffness).max(0.0);
        let slip = self.slip(&contact, offset);
        let limit = contact.friction * contact.normal_force;
        let friction_force = (slip * -self.stiffness).clamp_length_max(limit);
        self.force = contact.normal * contact.normal_force + friction_force;
        self.kind = Kind::Contact { contact, index, segment };
        let misjudged = (friction_force + slip * self.sliding_stiffness).length() > 0.05 * limit + 0.01;
        gap * self.stiffness < 0.01
            && !(is_strict && misjudged && self.sliding_stiffness < self.stiffness
                || is_strict && slip.length() * self.sliding_stiffness > 1.05 * limit + 0.01)
    }
}
