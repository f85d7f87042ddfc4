//! What joins a point of a rope to something else in a solve: a knot, or a contact with friction.
//!
//! Both are springs far stiffer than the rope. Their forces are read from the linear model that was solved, since that
//! stiffness would turn what the model leaves out into noise.

use super::contacts::Contact;
use crate::matrix::{Matrix, Pattern, crossing, directed, uniform};
use glam::{DQuat, DVec3};

/// Metres that a rope may be found inside a surface, in a solve that counts as settled.
const OVERLAP: f64 = 1e-5;

/// A point less another: the sum of up to four blocks with weights, less a lever on a body, plus a constant.
#[derive(Clone, Copy, Default)]
pub struct Separation {
    terms: [(usize, f64); 4],
    count: usize,
    /// The block of a body's turn, and the arm from its centre when the round began.
    lever: Option<(usize, DVec3)>,
    pub constant: DVec3,
}

impl Separation {
    /// Adds `sign` times the point a share of the way from one block to the next.
    pub fn with_rope(mut self, block: usize, share: f64, sign: f64) -> Self {
        for term in [(block, sign * (1.0 - share)), (block + 1, sign * share)] {
            if term.1.abs() > 1e-9 {
                self.terms[self.count] = term;
                self.count += 1;
            }
        }
        self
    }

    pub fn less_body(self, block: usize, arm: DVec3) -> Self {
        Self { lever: Some((block + 1, arm)), ..self.with_rope(block, 0.0, -1.0) }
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
    Knot {
        side: usize,
    },
    /// `segment` is the block of its first particle and its stiffness against turning, for a contact within one.
    Contact {
        index: usize,
        contact: Contact,
        segment: Option<(usize, f64)>,
    },
}

#[derive(Clone, Copy)]
pub struct Link {
    /// By its place in the list of ropes.
    pub rope: usize,
    pub kind: Kind,
    pub separation: Separation,
    pub stiffness: f64,
    /// On the rope.
    pub force: DVec3,
    /// As of the last [`Self::assemble`].
    apart: DVec3,
    arm: DVec3,
    is_active: bool,
    sliding_stiffness: f64,
}

impl Link {
    pub fn new(rope: usize, kind: Kind, separation: Separation, stiffness: f64, force: DVec3) -> Self {
        let (apart, arm) = (DVec3::ZERO, DVec3::ZERO);
        Self { rope, kind, separation, stiffness, force, apart, arm, is_active: true, sliding_stiffness: 0.0 }
    }

    pub fn assemble(&mut self, places: &[DVec3], pattern: &Pattern, matrix: &mut Matrix) {
        let separation = &self.separation;
        if let Some((block, arm)) = separation.lever {
            // rapier turns a body by the same normalised first-order step.
            self.arm = DQuat::from_vec4((0.5 * places[block]).extend(1.0)).normalize() * arm;
        }
        let sum: DVec3 = separation.terms().iter().map(|&(block, weight)| places[block] * weight).sum();
        self.apart = sum - self.arm + separation.constant;
        let (stiffness, force) = match &self.kind {
            Kind::Knot { .. } => (uniform(self.stiffness), self.apart * -self.stiffness),
            Kind::Contact { contact, segment, .. } => {
                let gap = contact.gap + contact.normal.dot(self.apart);
                self.is_active = contact.push > 0.0 || gap < 0.0;
                if !self.is_active {
                    return;
                }
                if let Some((block, stiffness)) = *segment {
                    // The point of contact rolls as the segment tilts, and is found a round late. This steadies it.
                    let steadying = directed(contact.normal, stiffness, 0.0);
                    matrix.add(pattern, block, steadying, DVec3::ZERO);
                    matrix.add(pattern, block + 1, steadying, DVec3::ZERO);
                    matrix.couple(pattern, block, block + 1, -steadying);
                }
                // Friction is a spring that slips: past the limit, its secant stands in for it.
                let slip = self.slip(contact, self.apart);
                self.sliding_stiffness = self.stiffness.min(contact.friction * contact.push / slip.length().max(1e-30));
                let force = contact.normal * (-gap * self.stiffness) - slip * self.sliding_stiffness;
                (directed(contact.normal, self.stiffness, self.sliding_stiffness), force)
            }
        };
        let terms = separation.terms();
        for (count, &(block, weight)) in terms.iter().enumerate() {
            matrix.add(pattern, block, stiffness * (weight * weight), force * weight);
            for &(other, other_weight) in &terms[..count] {
                matrix.couple(pattern, block, other, stiffness * (weight * other_weight));
            }
        }
        if let Some((turn, _)) = separation.lever {
            let cross = crossing(self.arm);
            let levered = cross.transpose() * stiffness;
            // A pull on an arm resists turning, as tension resists a segment's.
            let righting =
                0.5 * ((self.force.length_squared() * self.arm.length_squared()).sqrt() - self.force.dot(self.arm));
            matrix.add(pattern, turn, levered * cross + uniform(righting), force.cross(self.arm));
            terms.iter().for_each(|&(block, weight)| matrix.couple(pattern, turn, block, levered * weight));
        }
    }

    fn slip(&self, contact: &Contact, apart: DVec3) -> DVec3 {
        apart.reject_from_normalized(contact.normal) - contact.grip / self.stiffness
    }

    /// Takes in a solved step. Returns whether the link acted as it should have; `is_strict` asks that of friction too.
    pub fn update(&mut self, pattern: &Pattern, matrix: &Matrix, is_strict: bool) -> bool {
        let moved = |&(block, weight): &(usize, f64)| matrix.step(pattern, block) * weight;
        let mut apart = self.apart + self.separation.terms().iter().map(moved).sum::<DVec3>();
        if let Some((turn, _)) = self.separation.lever {
            apart += self.arm.cross(matrix.step(pattern, turn));
        }
        let Kind::Contact { mut contact, index, segment } = self.kind else {
            self.force = apart * -self.stiffness;
            return true;
        };
        let gap = contact.gap + contact.normal.dot(apart);
        if !self.is_active {
            self.force = DVec3::ZERO;
            return gap > -OVERLAP;
        }
        contact.push = (-gap * self.stiffness).max(0.0);
        let slip = self.slip(&contact, apart);
        let limit = contact.friction * contact.push;
        let grip = (slip * -self.stiffness).clamp_length_max(limit);
        self.force = contact.normal * contact.push + grip;
        self.kind = Kind::Contact { contact, index, segment };
        let misjudged = (grip + slip * self.sliding_stiffness).length() > 0.05 * limit + 0.01;
        gap * self.stiffness < 0.01
            && !(is_strict && misjudged && self.sliding_stiffness < self.stiffness
                || is_strict && slip.length() * self.sliding_stiffness > 1.05 * limit + 0.01)
    }
}
