//! A soft body's material: how many substeps it needs, and what it tells `sim/cells.wgsl`.
//!
//! To everything else a soft body is a cloth with no links, whose density is in kg/m³.

use crate::TICK_SECONDS;
use crate::cloth::sheet::Sheet;
use crate::solver::records::{BodyRecord, Summary};
use glam::{DMat3, DVec3, Vec3};
use halyard_scene::{ClothSpec, Pinning, SoftBodySpec};
use std::f32::consts::FRAC_PI_2;

const LEAST_SUBSTEPS: u32 = 4;
/// A body that would need more is made softer.
const MOST_SUBSTEPS: u32 = 1024;
/// Radians of the quickest vibration in one substep. The bound on it is generous, and 1.63 is stable at the bound.
const STRIDE: f32 = 1.7;
/// Squeeze that the generosity of that bound leaves room for.
const FREE_SQUEEZE: f32 = 1.4;
const MOST_SQUEEZE: f32 = 30.0;
/// Share of the squeeze that is remembered through a tick.
const SQUEEZE_KEPT: f32 = 0.97;
/// Share of the energy of a block's slowest bounce on a floor that is not motion of the whole: 1 - 8/π².
const INNER_SHARE: f32 = 0.19;

/// The fields that a soft body shares with a cloth.
pub fn as_cloth(spec: &SoftBodySpec) -> ClothSpec {
    ClothSpec {
        pinning: Some(Pinning::None),
        pins: spec.pins.clone(),
        density: spec.density,
        damping: 1.0,
        substeps: Some(LEAST_SUBSTEPS),
        wind_response: spec.wind_response,
        thickness: spec.thickness,
        friction: spec.friction,
        colliders: spec.colliders.clone(),
        self_collision: spec.self_collision,
        ..ClothSpec::default()
    }
}

#[derive(Clone, Copy, PartialEq)]
pub struct Solid {
    /// Twice the shear modulus, and Lamé's other modulus, each over the density.
    moduli: [f32; 2],
    /// What each of those adds to the square of the quickest vibration's angular frequency.
    quickness: [f32; 2],
    /// Share of its inner motion that a tick takes.
    calming: f32,
    /// The most by which any cell has lately been stiffened.
    pub squeeze: f32,
}

impl Solid {
    pub fn of(spec: &SoftBodySpec, sheet: &Sheet) -> Option<Self> {
        let [by_shear, by_bulk] = sheet.flesh.as_ref()?.quickness;
        let ratio = spec.poisson_ratio;
        let shear = spec.young_modulus / (spec.density * (1.0 + ratio));
        let bulk = shear * ratio / (1.0 - 2.0 * ratio);
        let softening = (bearable(MOST_SUBSTEPS) / (shear * by_shear + bulk * by_bulk)).min(1.0);
        let [shear, bulk] = [shear * softening, bulk * softening];
        let slowest = FRAC_PI_2 * (shear * (1.0 + ratio)).sqrt() / (sheet.bounds[1] - sheet.bounds[0]).max_element();
        Some(Self {
            moduli: [shear, bulk],
            quickness: [shear * by_shear, bulk * by_bulk],
            calming: 1.0 - libm::expf(-2.0 * spec.damping_ratio * slowest * TICK_SECONDS / INNER_SHARE),
            squeeze: 1.0,
        })
    }

    pub fn substeps(&self) -> u32 {
        let [shear, bulk] = self.quickness;
        let quickest = (shear + bulk * (self.squeeze / FREE_SQUEEZE).max(1.0)).sqrt();
        ((quickest * TICK_SECONDS / STRIDE).ceil() as u32).clamp(LEAST_SUBSTEPS, MOST_SUBSTEPS)
    }

    pub fn absorb(&mut self, summary: &Summary) {
        self.squeeze = summary.raw_strain.max(self.squeeze * SQUEEZE_KEPT).clamp(1.0, MOST_SQUEEZE);
    }

    pub fn describe(&self, body: &mut BodyRecord, [drift, whirl]: [Vec3; 2]) {
        [body.shear_kick, body.bulk_kick] = self.moduli.map(|modulus| modulus * body.step);
        let [shear, bulk] = self.quickness;
        body.most_squeeze = (FREE_SQUEEZE * (bearable(body.substeps) - shear) / bulk.max(1e-6)).max(FREE_SQUEEZE);
        (body.drift, body.whirl, body.calming) = (drift, whirl, self.calming);
    }
}

/// The square of the greatest angular frequency that this many substeps can follow.
fn bearable(substeps: u32) -> f32 {
    let frequency = STRIDE * substeps as f32 / TICK_SECONDS;
    frequency * frequency
}

/// The rigid motion with a body's momentum and angular momentum: the velocity of its centre, and its spin.
pub fn rigid_motion(summary: &Summary, volume: f32) -> [Vec3; 2] {
    let [momentum, angular, squares, products] = summary.motion.map(|sum| sum.0.as_dvec3() / f64::from(volume));
    let center = summary.moment.as_dvec3() / f64::from(volume);
    let squares = squares - center * center;
    let DVec3 { x: xy, y: yz, z: zx } = -(products - center * DVec3::new(center.y, center.z, center.x));
    let DVec3 { x, y, z } = squares.element_sum() - squares;
    let inertia = DMat3::from_cols_array(&[x, xy, zx, xy, y, yz, zx, yz, z]);
    let spin = inertia.try_inverse().unwrap_or(DMat3::ZERO) * (angular - center.cross(momentum));
    [momentum.as_vec3(), spin.as_vec3()]
}
