//! The bending of a hose or a cable at one particle. Its energy is ½ EI |t₂ − t₁|² / l, where each tangent is a span
//! over its rest length, so the force is linear in the positions (Bergou et al. 2006, "A quadratic bending model for
//! inextensible surfaces").

use crate::math::matrix::{Matrix, Pattern, isotropic};
use crate::ropes::rope::Rope;
use glam::DVec3;

#[derive(Clone, Copy)]
pub struct Bend {
    /// The first of its three.
    block: usize,
    weights: [f64; 3],
    stiffness: f64,
    /// The difference of tangents at which it has no moment in this step, which damping leaves behind.
    relaxed: DVec3,
}

impl Bend {
    /// Between segment `index` and the next, of a rope whose first block is `first`. There is none across a break.
    pub fn new(rope: &Rope, index: usize, first: usize, dt: f64) -> Option<Self> {
        let segments = [index, index + 1].map(|index| rope.chain.segments[index]);
        let [before, after] = segments.map(|segment| segment.rest_length());
        let lag = rope.damping.bending_lag(dt);
        segments.iter().all(|segment| !segment.is_gap()).then(|| Self {
            block: first + index,
            weights: [1.0 / before, -1.0 / before - 1.0 / after, 1.0 / after],
            stiffness: rope.material.bending_stiffness / (before.midpoint(after) * (1.0 - lag)),
            relaxed: (rope.chain.span(index + 1) / after - rope.chain.span(index) / before) * lag,
        })
    }

    pub fn assemble(&self, positions: &[DVec3], pattern: &Pattern, matrix: &mut Matrix) {
        let [first, middle, last] = [0, 1, 2].map(|step| positions[self.block + step]);
        let turn = (first - middle) * self.weights[0] + (last - middle) * self.weights[2];
        let moment = (turn - self.relaxed) * self.stiffness;
        for (step, weight) in self.weights.into_iter().enumerate() {
            matrix.add(pattern, self.block + step, isotropic(self.stiffness * weight * weight), moment * -weight);
            for (other, other_weight) in self.weights[..step].iter().enumerate() {
                let coupling = isotropic(self.stiffness * weight * other_weight);
                matrix.couple(pattern, self.block + step, self.block + other, coupling);
            }
        }
    }
}
