//! Finds the velocities nearest to the free ones, in kinetic energy, that meet every constraint.
//!
//! The method is the augmented Lagrangian. Each inner problem is convex, and is solved by Newton's method with a sparse
//! Cholesky factorisation and an exact line search, so its cost and accuracy do not depend on the ratios of the masses.

use super::constraint::Constraint;
use crate::math::matrix::{Matrix, Pattern};
use glam::{DMat3, DVec3};

/// The penalty over the island's whole mass. Each update of the multipliers divides the error by about this.
const PENALTY_RATIO: f64 = 1e3;
/// m/s and rad/s.
const TOLERANCE: f64 = 1e-7;
const MAX_MULTIPLIER_UPDATES: usize = 12;
const MAX_NEWTON_ITERATIONS: usize = 24;
const BISECTIONS: usize = 30;

/// Each body has two blocks: of its velocity, and of its spin.
pub struct System {
    masses: Vec<DMat3>,
    /// What each block would end the step with if nothing held it.
    momenta: Vec<DVec3>,
    pub velocities: Vec<DVec3>,
    pub constraints: Vec<Constraint>,
    /// kg for a point, and kg·m² for rotation.
    penalties: [f64; 2],
    pattern: Pattern,
    matrix: Matrix,
}

impl System {
    /// `velocities` are the first guess.
    pub fn new(masses: Vec<DMat3>, momenta: Vec<DVec3>, velocities: Vec<DVec3>, constraints: Vec<Constraint>) -> Self {
        let own = (0..masses.len() as u32).step_by(2).map(|block| [block, block + 1]);
        let mut pairs: Vec<_> = constraints.iter().filter_map(|it| it.members[0].zip(it.members[1])).collect();
        pairs.dedup();
        let shared = pairs.into_iter().flat_map(|(first, second)| {
            [[0, 0], [0, 1], [1, 0], [1, 1]].map(|[a, b]| [2 * first as u32 + a, 2 * second as u32 + b])
        });
        let pattern = Pattern::new(masses.len(), own.chain(shared));
        let mass: f64 = masses.iter().step_by(2).map(|mass| mass.x_axis.x).sum();
        let trace = |inertia: &DMat3| inertia.x_axis.x + inertia.y_axis.y + inertia.z_axis.z;
        let arms = constraints.iter().flat_map(|it| [0, 1].map(|side| it.members[side].and(it.arms?[side].into())));
        let longest_squared = arms.flatten().map(DVec3::length_squared).fold(0.0, f64::max);
        let inertia = masses.iter().skip(1).step_by(2).map(trace).sum::<f64>() + mass * longest_squared;
        let penalties = [mass * PENALTY_RATIO, inertia * PENALTY_RATIO];
        Self { masses, momenta, velocities, constraints, penalties, pattern, matrix: Matrix::default() }
    }

    fn penalty(&self, constraint: &Constraint) -> f64 {
        self.penalties[usize::from(constraint.arms.is_none())]
    }

    pub fn solve(&mut self) {
        for update in 0..MAX_MULTIPLIER_UPDATES {
            let iterations = (0..MAX_NEWTON_ITERATIONS).take_while(|_| self.newton_step()).count();
            for index in 0..self.constraints.len() {
                let constraint = &self.constraints[index];
                let impulse = constraint.project(constraint.trial(&self.velocities, self.penalty(constraint)));
                self.constraints[index].impulse = impulse;
            }
            // The last multipliers changed nothing.
            if update > 0 && iterations == 0 {
                break;
            }
        }
    }

    /// Returns whether it changed the velocities by more than the tolerance.
    fn newton_step(&mut self) -> bool {
        let unbalanced = |block: usize| self.momenta[block] - self.masses[block] * self.velocities[block];
        let unbalanced: Vec<_> = (0..self.masses.len()).map(unbalanced).collect();
        self.matrix.clear(&self.pattern);
        for (block, (&mass, &impulse)) in self.masses.iter().zip(&unbalanced).enumerate() {
            self.matrix.set(&self.pattern, block, mass, impulse);
        }
        let trials: Vec<_> = self.constraints.iter().map(|it| it.trial(&self.velocities, self.penalty(it))).collect();
        for (constraint, &trial) in self.constraints.iter().zip(&trials) {
            let (impulse, slope) = (constraint.project(trial), constraint.projection_slope(trial));
            if impulse == DVec3::ZERO && slope == DMat3::ZERO {
                continue;
            }
            let stiffness = slope * self.penalty(constraint);
            for (count, (block, jacobian)) in constraint.jacobian().enumerate() {
                let weighted = jacobian.transpose() * stiffness;
                self.matrix.add(&self.pattern, block, weighted * jacobian, jacobian.transpose() * impulse);
                for (other, theirs) in constraint.jacobian().take(count) {
                    self.matrix.couple(&self.pattern, block, other, weighted * theirs);
                }
            }
        }
        self.matrix.solve(&self.pattern);
        let step: Vec<_> = (0..self.masses.len()).map(|block| self.matrix.step(&self.pattern, block)).collect();
        let fraction = self.line_search(&step, &unbalanced, &trials);
        self.velocities.iter_mut().zip(&step).for_each(|(velocity, step)| *velocity += *step * fraction);
        step.iter().any(|step| step.abs().max_element() > TOLERANCE)
    }

    /// The fraction of `step` at which the cost is least, or just past it, so that a contact met there is then active.
    fn line_search(&self, step: &[DVec3], unbalanced: &[DVec3], trials: &[DVec3]) -> f64 {
        let curvature: f64 = step.iter().zip(&self.masses).map(|(&step, &mass)| step.dot(mass * step)).sum();
        let pull: f64 = step.iter().zip(unbalanced).map(|(step, &impulse)| step.dot(impulse)).sum();
        let changes: Vec<_> = self.constraints.iter().map(|constraint| constraint.free_velocity(step)).collect();
        let slope = |fraction: f64| {
            let work = self.constraints.iter().zip(trials).zip(&changes).map(|((constraint, &trial), &change)| {
                constraint.project(trial - change * (fraction * self.penalty(constraint))).dot(change)
            });
            fraction * curvature - pull - work.sum::<f64>()
        };
        let is_tiny = step.iter().all(|step| step.abs().max_element() <= TOLERANCE);
        if is_tiny || slope(1.0) <= 1e-3 * slope(0.0).abs() {
            return 1.0;
        }
        let (mut low, mut high) = (0.0, 1.0);
        for _ in 0..BISECTIONS {
            let middle = 0.5 * (low + high);
            *(if slope(middle) < 0.0 { &mut low } else { &mut high }) = middle;
        }
        high
    }
}
