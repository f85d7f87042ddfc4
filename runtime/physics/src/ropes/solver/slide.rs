//! The travel of rope through an eyelet or into a winch, as one more unknown of the solve: an Eulerian node on a
//! Lagrangian strand (Sueda et al. 2011, "Large-scale dynamic simulation of highly constrained strands").
//!
//! The unknown is the x of a block: the metres by which the particle's material coordinate grows in the step. Friction
//! and a winch's strength are bounds on the force that holds it, which are found by an active set.

use super::element::{Element, HOLD_STIFFNESS};
use crate::math::matrix::{Matrix, Pattern};
use glam::{DMat3, DVec3, dvec3};

#[derive(Clone, Copy)]
pub enum Law {
    /// The capstan equation, between the segment before it and the one after.
    Eyelet { friction: f64 },
    /// It travels by `goal` if `max_force` allows, and is never pulled back.
    Winch { goal: f64, max_force: f64 },
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    /// At its goal.
    Held,
    /// At the bound of its force, on this side of its goal.
    Slipping(f64),
    Stalled,
}

#[derive(Clone, Copy)]
pub struct Slide {
    block: usize,
    /// The element that follows it.
    element: usize,
    law: Law,
    state: State,
    /// As of the last assembly.
    bound: f64,
}

impl Slide {
    /// `speed` is that of the last step.
    pub fn new(block: usize, element: usize, law: Law, speed: f64) -> Self {
        let state = match law {
            Law::Eyelet { friction } if speed != 0.0 || friction == 0.0 => State::Slipping(speed.signum()),
            _ => State::Held,
        };
        Self { block, element, law, state, bound: 0.0 }
    }

    fn goal(&self) -> f64 {
        match self.law {
            Law::Eyelet { .. } => 0.0,
            Law::Winch { goal, .. } => goal,
        }
    }

    fn bound(&self, elements: &[Element]) -> f64 {
        match self.law {
            Law::Eyelet { friction: 0.0 } => 0.0,
            Law::Eyelet { friction } => {
                let (before, after) = (&elements[self.element - 1], &elements[self.element]);
                let wrap = libm::acos(before.direction.dot(after.direction).clamp(-1.0, 1.0));
                (before.tension.max(0.0) + after.tension.max(0.0)) * libm::tanh(0.5 * friction * wrap)
            }
            Law::Winch { goal, max_force } => {
                if goal > 0.0 {
                    max_force
                } else {
                    f64::INFINITY
                }
            }
        }
    }

    /// Metres, in the step that was solved.
    pub fn travel(&self, positions: &[DVec3]) -> f64 {
        match self.state {
            State::Held => self.goal(),
            State::Slipping(_) => positions[self.block].x,
            State::Stalled => 0.0,
        }
    }

    /// The force of the spring that holds it, when it is not slipping.
    fn holding_force(&self, positions: &[DVec3], elements: &[Element]) -> f64 {
        (self.travel(positions) - positions[self.block].x) * HOLD_STIFFNESS * elements[self.element].stiffness
    }

    /// Call after the elements.
    pub fn assemble(&mut self, positions: &[DVec3], elements: &[Element], pattern: &Pattern, matrix: &mut Matrix) {
        self.bound = self.bound(elements);
        let (stiffness, force) = match self.state {
            State::Slipping(side) => (0.0, -side * self.bound),
            _ => (HOLD_STIFFNESS * elements[self.element].stiffness, self.holding_force(positions, elements)),
        };
        matrix.add(pattern, self.block, DMat3::from_diagonal(dvec3(stiffness, 0.0, 0.0)), DVec3::X * force);
    }

    /// Call after the elements. Returns whether it has converged.
    pub fn update(&mut self, positions: &[DVec3], elements: &[Element]) -> bool {
        let (bound, force, travel) =
            (self.bound(elements), self.holding_force(positions, elements), positions[self.block].x);
        let next = match (self.state, self.law) {
            (_, Law::Eyelet { friction: 0.0 }) => return true,
            (State::Held, _) if force.abs() > bound => State::Slipping(-force.signum()),
            (State::Slipping(side), _) if (travel - self.goal()) * side < 0.0 => State::Held,
            (State::Slipping(_), Law::Winch { .. }) if travel < 0.0 => State::Stalled,
            (State::Stalled, _) if force < bound => State::Slipping(-1.0),
            (State::Slipping(_), _) => return (bound - self.bound).abs() <= 0.01 * bound + 1e-3,
            _ => return true,
        };
        self.state = next;
        false
    }
}
