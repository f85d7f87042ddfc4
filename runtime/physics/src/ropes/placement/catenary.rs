//! Solves for a rope's discrete elastic catenary by nested bisection, so that it starts at rest at any stiffness.

use crate::ropes::chain::{Chain, Particle};
use glam::{DVec2, DVec3, dvec2};

/// A vertical plane through two points, with x horizontal and y up.
pub struct VerticalPlane {
    origin: DVec3,
    pub horizontal: DVec3,
    pub up: DVec3,
}

impl VerticalPlane {
    pub fn through(from: DVec3, to: DVec3, gravity: DVec3) -> Self {
        let up = (-gravity).normalize_or(DVec3::Y);
        let horizontal = (to - from).reject_from_normalized(up);
        let horizontal = if horizontal.length() > 1e-9 { horizontal.normalize() } else { up.any_orthonormal_vector() };
        Self { origin: from, horizontal, up }
    }

    pub fn project(&self, point: DVec3) -> DVec2 {
        dvec2((point - self.origin).dot(self.horizontal), (point - self.origin).dot(self.up))
    }

    pub fn to_world(&self, point: DVec2) -> DVec3 {
        self.origin + self.horizontal * point.x + self.up * point.y
    }
}

/// The root of an increasing function.
pub fn bisect(mut low: f64, mut high: f64, mut function: impl FnMut(f64) -> f64) -> f64 {
    for _ in 0..48 {
        let middle = 0.5 * (low + high);
        *(if function(middle) < 0.0 { &mut low } else { &mut high }) = middle;
    }
    0.5 * (low + high)
}

impl Chain {
    /// Hangs the rope at rest from one end or both.
    pub fn hang(&mut self, ends: [Option<DVec3>; 2], axial_stiffness: f64, gravity: DVec3) {
        let Some(origin) = ends[0].or(ends[1]) else { return };
        let plane = VerticalPlane::through(origin, ends[1].unwrap_or(origin), gravity);
        // Slack has to go somewhere even with no gravity.
        let weight = gravity.length().max(1e-6);
        let count = self.segments.len();
        let mut passed = 0.0;
        let accumulate = |particle: &Particle| {
            passed += particle.mass * weight;
            passed
        };
        let weights: Vec<f64> = self.particles.iter().map(accumulate).collect();
        // `pull` is the force on the `from` end.
        let tension = |pull: DVec2, index: usize| pull + DVec2::Y * weights[index];
        let span = |pull: DVec2, index: usize| {
            let (tension, segment) = (tension(pull, index), &self.segments[index]);
            tension
                * ((segment.length + segment.plastic) / tension.length().max(1e-300) + segment.length / axial_stiffness)
        };
        let reach = |pull: DVec2| (0..count).map(|index| span(pull, index)).sum::<DVec2>();
        let goal = plane.project(ends[1].unwrap_or(origin));
        let pull = match ends {
            [Some(_), Some(_)] if count > 1 => {
                // Its weight, what that pulls it taut with if it has no slack, and what it is stretched by.
                let max = weights[count]
                    + libm::cbrt(weights[count] * weights[count] * axial_stiffness)
                    + axial_stiffness * (goal.length() / self.length() - 1.0).max(0.0);
                let lift = |horizontal: f64| bisect(-max, max, |up| reach(dvec2(horizontal, up)).y - goal.y);
                let horizontal = bisect(0.0, max, |horizontal| reach(dvec2(horizontal, lift(horizontal))).x - goal.x);
                dvec2(horizontal, lift(horizontal))
            }
            [Some(_), None] => -DVec2::Y * weights[count],
            _ => DVec2::ZERO,
        };
        let spans: Vec<_> = (0..count).map(|index| span(pull, index)).collect();
        // Built from both ends towards the slackest segment, which takes up the remainder if the rope folds double.
        let slackest = |&a: &usize, &b: &usize| tension(pull, a).length().total_cmp(&tension(pull, b).length());
        let from_start = match ends {
            [Some(_), Some(_)] => (0..count).min_by(slackest).unwrap_or(0) + 1,
            [Some(_), None] => count + 1,
            _ => 0,
        };
        let mut at = DVec2::ZERO;
        for (index, particle) in self.particles.iter_mut().enumerate().take(from_start) {
            particle.position = plane.to_world(at);
            at += spans.get(index).unwrap_or(&DVec2::ZERO);
        }
        at = goal;
        for index in (from_start..=count).rev() {
            self.particles[index].position = plane.to_world(at);
            at -= spans[index.saturating_sub(1)];
        }
        self.particles.iter_mut().for_each(|particle| particle.velocity = DVec3::ZERO);
        self.segments.iter_mut().for_each(|segment| segment.extra_length = 0.0);
    }
}
