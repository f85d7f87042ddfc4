//! What acts on a rope besides its stretch and its weight: the air, and its own damping.

use super::ROUND_SECONDS;
use super::bodies::BodyCopy;
use super::rope::{Rope, Target};
use crate::hierarchy::Hierarchy;
use crate::wind::Air;
use glam::DVec3;
use std::collections::BTreeMap;

/// Drag coefficients of a laid rope, across it and along it, on its diameter times its length.
const DRAG_ACROSS: f64 = 1.2;
const DRAG_ALONG: f64 = 0.03;
/// Metres between samples of the wind: half of its finest eddy.
const WIND_SPACING: f64 = 0.4;

#[derive(Clone, Copy, Default)]
pub struct Damping {
    /// Seconds: tension gains this times its elastic rate of change.
    pub along: f64,
    /// Newtons across a segment for each radian a second at which it turns.
    pub across: f64,
}

impl Damping {
    /// The share of its stretch that an unloaded segment keeps through a round.
    pub fn lag(&self) -> f64 {
        self.along / (self.along + ROUND_SECONDS)
    }
}

impl Rope {
    /// Replaces the last tick's forces with the air's.
    pub fn meet_air(&mut self, air: &Air) {
        let last = self.segments.len();
        let density = if self.material.is_spring { 0.0 } else { f64::from(air.density) };
        let per_kilogram = density * self.material.radius / self.material.density;
        let stride = ((WIND_SPACING / self.spacing) as usize).max(1);
        let sample =
            |rope: &Self, index: usize| air.velocity_at(rope.particles[index].position) * rope.material.wind_response;
        let (mut near, mut far) = (DVec3::ZERO, sample(self, 0));
        for first in (0..=last).step_by(stride) {
            let end = (first + stride).min(last);
            (near, far) = (far, if end > first { sample(self, end) } else { near });
            let slope = (far - near) / (end - first).max(1) as f64;
            for index in first..(first + stride).min(last + 1) {
                let neighbour = |segment: usize, other: usize| match self.segments.get(segment) {
                    Some(segment) if !segment.is_parted() => self.particles[other].position,
                    _ => self.particles[index].position,
                };
                let tangent = neighbour(index, index + 1) - neighbour(index.wrapping_sub(1), index.wrapping_sub(1));
                let particle = &mut self.particles[index];
                let relative = near + slope * (index - first) as f64 - particle.velocity;
                let along = tangent * (relative.dot(tangent) / tangent.length_squared().max(1e-30));
                let (across, size) = (relative - along, per_kilogram * particle.mass);
                let (pressure, friction) = (DRAG_ACROSS * across.length(), DRAG_ALONG * relative.length());
                // The solve takes `drag` times the new velocity off again, which keeps the lightest thread stable.
                particle.drag = size * (pressure + friction);
                particle.force = (across * pressure + along * friction) * size + particle.velocity * particle.drag;
                particle.inert_mass = 0.0;
            }
        }
    }

    /// Gives `damping_ratio` to the slowest bounce of the rope with its load, and to the slowest wave along it.
    pub fn damping_now(&self, gravity: DVec3, hierarchy: &Hierarchy, bodies: &BTreeMap<usize, BodyCopy>) -> Damping {
        let (ratio, length) = (self.material.damping_ratio, self.authored_length());
        let mobility = |target: &Option<Target>| match target {
            Some(Target::Node(node)) => hierarchy.nodes[*node]
                .host
                .and_then(|host| bodies.get(&host))
                .map_or(0.0, |copy| 1.0 / copy.jointed_mass),
            _ => 0.0,
        };
        let mobility: f64 = self.targets().iter().map(mobility).sum();
        let end_mass = if mobility > 0.0 && !self.is_broken { 1.0 / mobility } else { 0.0 };
        // Whatever hangs along it or stands on that shows in the weight on its ends.
        let weight = self.ties.iter().flatten().map(|tie| tie.force.dot(gravity)).sum::<f64>();
        let mass = (self.material.density * length).max(weight / gravity.length_squared().max(1.0));
        let tension =
            self.segments.iter().map(|segment| segment.tension * segment.length).sum::<f64>().max(0.0) / length;
        // Knots rub too, which stills a load on a short rope and is next to nothing on a long one.
        let knots = tension * (0.1 / length).min(0.3);
        Damping {
            // Backward Euler damps as much as one round of this would.
            along: (2.0 * ratio * ((end_mass + mass / 3.0) * length / self.material.rigidity).sqrt() - ROUND_SECONDS)
                .max(0.0),
            across: ratio * (std::f64::consts::FRAC_2_PI * (tension * mass * length).sqrt() + knots),
        }
    }
}
