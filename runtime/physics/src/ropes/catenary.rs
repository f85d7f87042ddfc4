//! The shape in which a rope's own particles hang still, so that it starts with no bounce at any stiffness.

use super::rope::Rope;
use glam::{DVec2, DVec3, dvec2};

/// A vertical plane through two points, with x level and y up.
pub struct Upright {
    origin: DVec3,
    pub level: DVec3,
    pub up: DVec3,
}

impl Upright {
    pub fn through(from: DVec3, to: DVec3, gravity: DVec3) -> Self {
        let up = (-gravity).normalize_or(DVec3::Y);
        let level = (to - from).reject_from_normalized(up);
        let level = if level.length() > 1e-9 { level.normalize() } else { up.any_orthonormal_vector() };
        Self { origin: from, level, up }
    }

    pub fn flatten(&self, point: DVec3) -> DVec2 {
        dvec2((point - self.origin).dot(self.level), (point - self.origin).dot(self.up))
    }

    pub fn raise(&self, point: DVec2) -> DVec3 {
        self.origin + self.level * point.x + self.up * point.y
    }
}

/// Where a rising function crosses zero.
pub fn bisect(mut low: f64, mut high: f64, mut function: impl FnMut(f64) -> f64) -> f64 {
    for _ in 0..48 {
        let middle = 0.5 * (low + high);
        *(if function(middle) < 0.0 { &mut low } else { &mut high }) = middle;
    }
    0.5 * (low + high)
}

impl Rope {
    /// Hangs the rope at rest from one end or both.
    pub fn hang(&mut self, ends: [Option<DVec3>; 2], gravity: DVec3) {
        let Some(origin) = ends[0].or(ends[1]) else { return };
        let plane = Upright::through(origin, ends[1].unwrap_or(origin), gravity);
        // Slack has to go somewhere even with no gravity.
        let weight = gravity.length().max(1e-6);
        let (rigidity, count) = (self.material.rigidity, self.segments.len());
        let mut passed = 0.0;
        let weigh = |particle: &super::rope::Particle| {
            passed += particle.mass * weight;
            passed
        };
        let weights: Vec<f64> = self.particles.iter().map(weigh).collect();
        // `pull` is the force on the `from` end.
        let tension = |pull: DVec2, index: usize| pull + DVec2::Y * weights[index];
        let span = |pull: DVec2, index: usize| {
            let (tension, segment) = (tension(pull, index), &self.segments[index]);
            tension * ((segment.length + segment.set) / tension.length().max(1e-300) + segment.length / rigidity)
        };
        let reach = |pull: DVec2| (0..count).map(|index| span(pull, index)).sum::<DVec2>();
        let goal = plane.flatten(ends[1].unwrap_or(origin));
        let pull = match ends {
            [Some(_), Some(_)] if count > 1 => {
                let most = weights[count] + rigidity * goal.length() / self.authored_length();
                let lift = |level: f64| bisect(-most, most, |up| reach(dvec2(level, up)).y - goal.y);
                let level = bisect(0.0, most, |level| reach(dvec2(level, lift(level))).x - goal.x);
                dvec2(level, lift(level))
            }
            [Some(_), None] => -DVec2::Y * weights[count],
            _ => DVec2::ZERO,
        };
        let spans: Vec<_> = (0..count).map(|index| span(pull, index)).collect();
        // Laid from both ends, a rope that folds double leaves what is over in the slack segment at the fold.
        let slackest = |&a: &usize, &b: &usize| tension(pull, a).length().total_cmp(&tension(pull, b).length());
        let from_start = match ends {
            [Some(_), Some(_)] => (0..count).min_by(slackest).unwrap_or(0) + 1,
            [Some(_), None] => count + 1,
            _ => 0,
        };
        let mut at = DVec2::ZERO;
        for (index, particle) in self.particles.iter_mut().enumerate().take(from_start) {
            particle.position = plane.raise(at);
            at += spans.get(index).unwrap_or(&DVec2::ZERO);
        }
        at = goal;
        for index in (from_start..=count).rev() {
            self.particles[index].position = plane.raise(at);
            at -= spans[index.saturating_sub(1)];
        }
        self.particles.iter_mut().for_each(|particle| particle.velocity = DVec3::ZERO);
        self.segments.iter_mut().for_each(|segment| segment.give = 0.0);
        self.tension_from_shape();
    }

    /// Sets tensions, and the forces on the ends, to what the stretch alone gives.
    pub fn tension_from_shape(&mut self) {
        let least = if self.material.is_spring { f64::NEG_INFINITY } else { 0.0 };
        for index in 0..self.segments.len() {
            let span = self.span(index).length();
            let segment = &mut self.segments[index];
            if !segment.is_parted() {
                segment.stretch = (span - segment.rest_length()).max(least);
                segment.tension = segment.stretch * self.material.rigidity / segment.length;
            }
        }
        for (side, index, sign) in [(0, 0, 1.0), (1, self.segments.len() - 1, -1.0)] {
            let force = self.span(index).normalize_or_zero() * self.segments[index].tension * sign;
            self.ties[side].iter_mut().for_each(|tie| tie.force = force);
        }
        self.contacts.clear();
    }
}
