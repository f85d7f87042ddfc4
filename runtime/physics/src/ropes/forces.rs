//! Air drag on a rope, and its internal damping.

use super::chain::Chain;
use super::material::Material;
use super::rope::{Rope, Target};
use super::solver::body_proxy::BodyProxy;
use crate::air::probe::Probe;
use crate::air::shelter::Shelter;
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
/// Metres between probes of shelter, and the most on one rope.
const PROBE_SPACING: f64 = 1.5;
const MAX_PROBES: usize = 64;

/// In rad/s. The slowest bending of a long hose is slower, but damping that would make it creep like lead.
const MIN_BENDING_FREQUENCY: f64 = 4.0;

/// The damping ratio that ties give to the slowest wave of a rope that carries them, as in a bridge or a net.
const RUBBING_RATIO: f64 = 0.1;

#[derive(Clone, Copy, Default)]
pub struct Damping {
    /// Kelvin-Voigt damping, in seconds: a force gains this times its elastic rate of change.
    stretching: f64,
    bending: f64,
    /// Friction in the ties between ropes: newtons across a segment for each radian a second at which it turns.
    pub rubbing: f64,
}

impl Damping {
    /// The damping that gives `damping_ratio` to the slowest bounce of the rope with its load, and to its slowest bending.
    pub fn of(rope: &Rope, gravity: DVec3, hierarchy: &Hierarchy, bodies: &BTreeMap<usize, BodyProxy>) -> Self {
        let (material, length) = (&rope.material, rope.chain.length());
        let ends = rope.targets().into_iter().filter_map(|target| match target? {
            Target::Node(node) => Some((hierarchy.nodes[node].host?, 1.0)),
            _ => None,
        });
        // The parts of rope that hold each body. A tackle of n parts moves its load n times less.
        let holds = ends.chain(rope.eyelets.iter().filter_map(|it| Some((hierarchy.nodes[it.node].host?, 2.0))));
        let parts = |host: usize| holds.clone().filter(|hold| hold.0 == host).map(|hold| hold.1).sum::<f64>();
        let inverse_masses =
            holds.clone().filter_map(|(host, own)| Some(own * parts(host) / bodies.get(&host)?.jointed_mass));
        let inverse_mass = inverse_masses.sum::<f64>() + rope.inverse_tied_mass();
        let end_mass = if inverse_mass > 0.0 && !rope.damage.is_broken() { 1.0 / inverse_mass } else { 0.0 };
        // The weight on its ends includes any load that hangs along it.
        let weight = rope.attachments.iter().flatten().map(|attachment| attachment.force.dot(gravity)).sum::<f64>();
        let mass = (material.density * length).max(weight / gravity.length_squared().max(1.0));
        let tension = || rope.chain.segments.iter().map(|it| it.tension * it.length).sum::<f64>().max(0.0) / length;
        let rubbing = if rope.carries_ropes && rope.eyelets.is_empty() {
            std::f64::consts::FRAC_2_PI * (tension() * mass * length).sqrt()
        } else if rope.targets().iter().any(|target| matches!(target, Some(Target::Rope { .. }))) {
            // This settles a load on a short tie, and is negligible on a long one.
            tension() * (0.1 / length).min(0.3)
        } else {
            0.0
        };
        // That of a cantilever.
        let bending_frequency = 3.516 * (material.bending_stiffness / material.density).sqrt() / (length * length);
        let bounce_time = ((end_mass + mass / 3.0) * length / material.axial_stiffness).sqrt();
        // Cloth answers a tied end once a tick. Its drift would ring in short steps, without the damping of a whole round.
        let least = if rope.is_tied_to_material() { ROUND_SECONDS } else { 0.0 };
        Self {
            stretching: (2.0 * material.damping_ratio * bounce_time).max(least),
            bending: 2.0 * material.damping_ratio / bending_frequency.max(MIN_BENDING_FREQUENCY),
            rubbing: RUBBING_RATIO * rubbing,
        }
    }

    /// Seconds in which an unloaded segment loses all but 1 / e of its stretch.
    pub fn relaxation_time(&self) -> f64 {
        self.stretching.max(ROUND_SECONDS)
    }

    /// The fraction of its stretch that an unloaded segment keeps after a step of `dt` seconds.
    pub fn lag(&self, dt: f64) -> f64 {
        lag(self.stretching, dt)
    }

    pub fn bending_lag(&self, dt: f64) -> f64 {
        lag(self.bending, dt)
    }
}

/// Backward Euler already adds one step's worth of this damping.
fn lag(seconds: f64, dt: f64) -> f64 {
    1.0 - dt / seconds.max(dt)
}

impl Chain {
    /// The shelter at the middles of equal runs of its segments. Empty if there is none.
    fn update_probes(&self, probes: &mut Vec<Probe>, air: &Air) -> Vec<Shelter> {
        let segments = self.segments.len();
        let count = ((self.spacing() * segments as f64 / PROBE_SPACING).ceil() as usize).min(segments).min(MAX_PROBES);
        probes.resize(if air.has_shelter() { count } else { 0 }, Probe::default());
        let update = |(index, probe): (usize, &mut Probe)| {
            let [near, far] = [0, 1].map(|end| self.particles[(2 * index + 1) * segments / (2 * count) + end].position);
            probe.update(air, near.midpoint(far).as_vec3(), None)
        };
        probes.iter_mut().enumerate().map(update).collect()
    }

    /// Replaces the last tick's forces with the air's.
    pub fn apply_air_drag(&mut self, material: &Material, air: &Air, probes: &mut Vec<Probe>) {
        let last = self.segments.len();
        let shelters = if material.is_spring { Vec::new() } else { self.update_probes(probes, air) };
        let shelter = |index: usize| {
            let Some(last_probe) = shelters.len().checked_sub(1) else { return Shelter::OPEN };
            let place = ((index * shelters.len()) as f32 / last as f32 - 0.5).max(0.0);
            let [before, after] = [0, 1].map(|next| shelters[last_probe.min(place as usize + next)]);
            before.lerp(after, place.fract())
        };
        let density = if material.is_spring { 0.0 } else { f64::from(air.density) };
        let per_kilogram = density * material.radius / material.density;
        let stride = ((WIND_SPACING / self.spacing()) as usize).max(1);
        let sample = |chain: &Self, index: usize| {
            air.velocity_in(chain.particles[index].position, shelter(index)) * material.wind_response
        };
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
