//! Air drag on a rope, and its internal damping.

use super::chain::Chain;
use super::material::Material;
use super::rope::{Rope, Target};
use super::solver::body_proxy::BodyProxy;
use crate::air::wind::Air;
use crate::hierarchy::Hierarchy;
use crate::rigid::ROUND_SECONDS;
use glam::DVec3;
use std::collections::BTreeMap;

/// Drag coefficients of a laid rope, across it and along it, on its diameter times its length.
const NORMAL_DRAG: f64 = 1.2;
const TANGENTIAL_DRAG: f64 = 0.03;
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
    /// The damping that gives `damping_ratio` to the slowest bounce of the rope with its load, and to its slowest wave.
    pub fn of(rope: &Rope, gravity: DVec3, hierarchy: &Hierarchy, bodies: &BTreeMap<usize, BodyProxy>) -> Self {
        let (ratio, length) = (rope.material.damping_ratio, rope.chain.length());
        let inverse_mass = |target: &Option<Target>| match target {
            Some(Target::Node(node)) => hierarchy.nodes[*node]
                .host
                .and_then(|host| bodies.get(&host))
                .map_or(0.0, |proxy| 1.0 / proxy.jointed_mass),
            _ => 0.0,
        };
        let inverse_mass: f64 = rope.targets().iter().map(inverse_mass).sum::<f64>() + rope.inverse_tied_mass();
        let end_mass = if inverse_mass > 0.0 && !rope.damage.is_broken() { 1.0 / inverse_mass } else { 0.0 };
        // The weight on its ends includes any load that hangs along it.
        let weight = rope.attachments.iter().flatten().map(|attachment| attachment.force.dot(gravity)).sum::<f64>();
        let mass = (rope.material.density * length).max(weight / gravity.length_squared().max(1.0));
        let tension =
            rope.chain.segments.iter().map(|segment| segment.tension * segment.length).sum::<f64>().max(0.0) / length;
        // Friction at the attachments, which settles a load on a short rope and is negligible on a long one.
        let attachment_friction = tension * (0.1 / length).min(0.3);
        Self {
            // Backward Euler already adds one round's worth of this damping.
            along: (2.0 * ratio * ((end_mass + mass / 3.0) * length / rope.material.axial_stiffness).sqrt()
                - ROUND_SECONDS)
                .max(0.0),
            across: ratio * (std::f64::consts::FRAC_2_PI * (tension * mass * length).sqrt() + attachment_friction),
        }
    }

    /// The fraction of its stretch that an unloaded segment keeps after a round.
    pub fn lag(&self) -> f64 {
        self.along / (self.along + ROUND_SECONDS)
    }
}

impl Chain {
    /// Replaces the last tick's forces with the air's.
    pub fn apply_air_drag(&mut self, material: &Material, air: &Air) {
        let last = self.segments.len();
        let density = if material.is_spring { 0.0 } else { f64::from(air.density) };
        let per_kilogram = density * material.radius / material.density;
        let stride = ((WIND_SPACING / self.spacing()) as usize).max(1);
        let sample =
            |chain: &Self, index: usize| air.velocity_at(chain.particles[index].position) * material.wind_response;
        let (mut near, mut far) = (DVec3::ZERO, sample(self, 0));
        for first in (0..=last).step_by(stride) {
            let end = (first + stride).min(last);
            (near, far) = (far, if end > first { sample(self, end) } else { near });
            let slope = (far - near) / (end - first).max(1) as f64;
            for index in first..(first + stride).min(last + 1) {
                let neighbour = |segment: usize, other: usize| match self.segments.get(segment) {
                    Some(segment) if !segment.is_gap() => self.particles[other].position,
                    _ => self.particles[index].position,
                };
                let tangent = neighbour(index, index + 1) - neighbour(index.wrapping_sub(1), index.wrapping_sub(1));
                let particle = &mut self.particles[index];
                let relative = near + slope * (index - first) as f64 - particle.velocity;
                let along = tangent * (relative.dot(tangent) / tangent.length_squared().max(1e-30));
                let (across, size) = (relative - along, per_kilogram * particle.mass);
                let (pressure, friction) = (NORMAL_DRAG * across.length(), TANGENTIAL_DRAG * relative.length());
                // Drag is implicit: the solve subtracts `drag` times the new velocity, which keeps the lightest thread
                // stable.
                particle.drag = size * (pressure + friction);
                particle.force = (across * pressure + along * friction) * size + particle.velocity * particle.drag;
                particle.added_mass = 0.0;
            }
        }
    }
}
