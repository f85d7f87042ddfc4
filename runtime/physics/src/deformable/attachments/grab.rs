//! The user's grab: which particles it holds, and how hard `sim/attachments/grab.wgsl` may pull them.

use crate::deformable::body::{Deformable, Kind};
use crate::deformable::solver::records::GrabRecord;
use crate::grab::{Grab, GrabPoint};
use std::f32::consts::PI;

/// The largest force, in newtons for each kilogram of the whole body.
const STRENGTH: f32 = 50.0;

impl Deformable {
    /// `None` unless the grab holds this body.
    pub fn grab_record(&self, grab: &Grab, dt: f32) -> Option<GrabRecord> {
        let (GrabPoint::Rest(rest_point), true) = (grab.point, grab.entity == self.name) else { return None };
        let topology = &self.topology;
        let particle = topology.nearest_particle(rest_point)?;
        let fraction = match self.kind {
            Kind::Cloth(_) => 0.025,
            Kind::SoftBody(_) => 0.2,
        };
        let diagonal = topology.bounds[0].distance(topology.bounds[1]);
        let radius = (fraction * diagonal).max(1.1 * topology.spacing.max_element());
        let factors = self.cloth().and_then(|cloth| cloth.stencil.factors.as_ref());
        let held = topology.positions.iter().zip(factors.map_or(&topology.areas, |it| &it.mass_areas));
        let held = held.filter(|(position, _)| position.distance(topology.positions[particle]) <= radius);
        let mass = held.map(|(_, area)| area).sum::<f32>() * self.density();
        let max_force = match &self.kind {
            Kind::Cloth(_) => f32::MAX,
            // Any more would stretch the held region far out of the body.
            Kind::SoftBody(soft_body) => soft_body.spec.young_modulus * PI * radius * radius,
        };
        Some(GrabRecord {
            goal: grab.goal - self.origin,
            particle: particle as u32,
            radius,
            max_delta_velocity: (STRENGTH * self.mass()).min(max_force) / mass * dt,
            padding: [0; 2],
        })
    }
}
