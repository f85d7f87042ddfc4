//! One contact point, half of a joint, a stop or a motor: a bound on the relative velocity of two bodies.

use crate::math::matrix::{axial, cross_matrix};
use glam::{DMat3, DVec3};

#[derive(Clone, Copy)]
pub enum ConstraintKind {
    /// It only pushes, along a normal that leads from the first body to the second, and has Coulomb friction.
    Contact { normal: DVec3, friction: f64 },
    /// It holds the directions that `axes` projects onto.
    Lock { axes: DMat3 },
    /// It holds a speed along `axis`, with no more than `max_impulse`. `final_speed` is for the end of the step.
    Motor { axis: DVec3, max_impulse: f64, final_speed: f64 },
}

/// Body `i` has its velocity in block `2 i` of the system, and its spin in the next.
#[derive(Clone, Copy)]
pub struct Constraint {
    /// `None` for a body whose motion is given.
    pub members: [Option<usize>; 2],
    /// From the centres of mass to the point that is held. `None` if it holds rotation.
    pub arms: Option<[DVec3; 2]>,
    /// The relative velocity that given motion adds.
    pub driven: DVec3,
    pub kind: ConstraintKind,
    /// The relative velocity that it asks for.
    pub target: DVec3,
    /// On the second body. It is the multiplier of the augmented Lagrangian.
    pub impulse: DVec3,
}

impl Constraint {
    /// Starts from the part of an earlier impulse that it could give now.
    pub fn warm_start(&mut self, impulse: DVec3) {
        self.impulse = match self.kind {
            ConstraintKind::Contact { normal, .. } if impulse.dot(normal) <= 0.0 => DVec3::ZERO,
            ConstraintKind::Contact { .. } => impulse,
            ConstraintKind::Lock { axes } => axes * impulse,
            ConstraintKind::Motor { .. } => self.project(impulse),
        };
    }

    /// The blocks that it couples, each with the matrix that takes the block to its share of the relative velocity.
    pub fn jacobian(&self) -> impl Iterator<Item = (usize, DMat3)> {
        let sides = [(0, -1.0), (1, 1.0)].into_iter();
        let sides = sides.filter_map(|(side, sign)| Some((side, sign, 2 * self.members[side]?)));
        sides.flat_map(|(side, sign, block)| {
            let whole = DMat3::IDENTITY * sign;
            let turning = self.arms.map_or(whole, |arms| cross_matrix(arms[side] * -sign));
            self.arms.map(|_| (block, whole)).into_iter().chain([(block + 1, turning)])
        })
    }

    /// The relative velocity that the system's own bodies give.
    pub fn free_velocity(&self, blocks: &[DVec3]) -> DVec3 {
        let of = |side: usize| {
            self.members[side].map_or(DVec3::ZERO, |member| {
                let (velocity, spin) = (blocks[2 * member], blocks[2 * member + 1]);
                self.arms.map_or(spin, |arms| velocity + spin.cross(arms[side]))
            })
        };
        of(1) - of(0)
    }

    pub fn velocity(&self, blocks: &[DVec3]) -> DVec3 {
        self.free_velocity(blocks) + self.driven
    }

    /// The impulse that the penalty would give if nothing limited it.
    pub fn trial(&self, blocks: &[DVec3], penalty: f64) -> DVec3 {
        self.impulse - (self.velocity(blocks) - self.target) * penalty
    }

    /// Friction is limited by the push of the last multiplier, which keeps each inner problem convex.
    fn friction_limit(&self, normal: DVec3, friction: f64) -> f64 {
        friction * self.impulse.dot(normal).max(0.0)
    }

    /// The nearest impulse to `trial` that it can give.
    pub fn project(&self, trial: DVec3) -> DVec3 {
        match self.kind {
            ConstraintKind::Lock { axes } => axes * trial,
            ConstraintKind::Motor { axis, max_impulse, .. } => axis * trial.dot(axis).clamp(-max_impulse, max_impulse),
            ConstraintKind::Contact { normal, friction } => {
                let push = trial.dot(normal);
                let (tangential, limit) = (trial - normal * push, self.friction_limit(normal, friction));
                let fraction =
                    if tangential.length_squared() > limit * limit { limit / tangential.length() } else { 1.0 };
                normal * push.max(0.0) + tangential * fraction
            }
        }
    }

    /// The derivative of [`Self::project`].
    pub fn projection_slope(&self, trial: DVec3) -> DMat3 {
        match self.kind {
            ConstraintKind::Lock { axes } => axes,
            ConstraintKind::Motor { axis, max_impulse, .. } => {
                axial(axis, f64::from(trial.dot(axis).abs() < max_impulse), 0.0)
            }
            ConstraintKind::Contact { normal, friction } => {
                let push = trial.dot(normal);
                let (tangential, limit) = (trial - normal * push, self.friction_limit(normal, friction));
                let (along, size) = (f64::from(push >= 0.0), tangential.length());
                if size < limit {
                    axial(normal, along, 1.0)
                } else if limit > 0.0 {
                    axial(normal, along, 0.0) + axial(normal.cross(tangential / size), limit / size, 0.0)
                } else {
                    axial(normal, along, 0.0)
                }
            }
        }
    }

    /// Changes the target from one that moves the bodies, by `moves`, to one for the velocities that they are left
    /// with. Returns the size of the change.
    pub fn retarget_after_move(&mut self, moves: &[DVec3], rebound: f64) -> f64 {
        let target = match self.kind {
            ConstraintKind::Lock { .. } => DVec3::ZERO,
            ConstraintKind::Motor { axis, final_speed, .. } => axis * final_speed,
            ConstraintKind::Contact { normal, .. } if self.impulse.dot(normal) > 0.0 => normal * rebound,
            // It may go on closing whatever gap is left.
            ConstraintKind::Contact { normal, .. } => {
                let allowed = self.target.dot(normal);
                if allowed <= 0.0 && self.velocity(moves).dot(normal) > allowed { self.target } else { DVec3::ZERO }
            }
        };
        std::mem::replace(&mut self.target, target).distance(target)
    }
}
