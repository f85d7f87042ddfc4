//! Soft bodies: explicit FEM on a tetrahedral mesh. They share cloth's particles, pins and collisions.

pub mod fem_mesh;
mod material;

use super::solver::Summary;
use super::solver::records::{BodyRecord, FemRecord};
use super::topology::Topology;
use crate::deformable::substeps;
use glam::{DMat3, DVec3, Vec3};
use halyard_scene::SoftBodySpec;
use material::FemMaterial;

/// The bound on the highest frequency is loose enough to cover this much stiffening with no more substeps.
const FREE_STIFFENING: f32 = 1.4;
const MAX_STIFFENING: f32 = 30.0;
/// The factor by which the remembered stiffening falls in a tick.
const STIFFENING_DECAY: f32 = 0.97;

/// The part of a body's state that only a soft body has.
#[derive(Clone)]
pub struct SoftBody {
    pub spec: SoftBodySpec,
    material: FemMaterial,
    /// The largest factor by which deformation has recently stiffened any tetrahedron against change of volume.
    stiffening: f32,
    /// As last measured: the velocity of its centre of mass, and its angular velocity.
    rigid_motion: [Vec3; 2],
}

impl SoftBody {
    pub fn new(spec: &SoftBodySpec, topology: &Topology) -> Self {
        let material = FemMaterial::new(spec, topology);
        Self { spec: spec.clone(), material, stiffening: 1.0, rigid_motion: [Vec3::ZERO; 2] }
    }

    /// Returns whether the particles' masses changed.
    pub fn update_spec(&mut self, spec: &SoftBodySpec, topology: &Topology) -> bool {
        let masses_changed = self.spec.density != spec.density;
        *self = Self { rigid_motion: self.rigid_motion, ..Self::new(spec, topology) };
        masses_changed
    }

    pub fn substep_count(&self) -> u32 {
        let [shear, bulk] = self.material.frequencies_squared;
        substeps::for_vibration(shear + bulk * (self.stiffening / FREE_STIFFENING).max(1.0))
    }

    pub fn apply_summary(&mut self, summary: &Summary, volume: f32) {
        self.stiffening = summary.max_stiffening.max(self.stiffening * STIFFENING_DECAY).clamp(1.0, MAX_STIFFENING);
        self.rigid_motion = rigid_motion(summary, volume);
    }

    /// Adds what is particular to a soft body, to a record that already has the fields common to both kinds.
    /// `center` is its centre of mass, relative to its origin.
    pub fn fill_record(&self, center: Vec3, record: &mut BodyRecord) {
        let [velocity, angular_velocity] = self.rigid_motion;
        let [shear_factor, bulk_factor] = self.material.moduli.map(|modulus| modulus * record.dt);
        let [shear, bulk] = self.material.frequencies_squared;
        let headroom = substeps::max_frequency_squared(record.substeps) - shear;
        record.velocity = velocity - angular_velocity.cross(center);
        record.fem = FemRecord {
            angular_velocity,
            damping: self.material.damping,
            max_stiffening: (FREE_STIFFENING * headroom / bulk.max(1e-6)).max(FREE_STIFFENING),
            shear_factor,
            bulk_factor,
            padding: 0,
        };
    }
}

/// The rigid motion that has a body's linear and angular momentum.
fn rigid_motion(summary: &Summary, volume: f32) -> [Vec3; 2] {
    let [momentum, angular, squares, products] = summary.motion.map(|sum| sum.as_dvec3() / f64::from(volume));
    let center = summary.moment.as_dvec3() / f64::from(volume);
    let squares = squares - center * center;
    let DVec3 { x: xy, y: yz, z: zx } = -(products - center * DVec3::new(center.y, center.z, center.x));
    let DVec3 { x, y, z } = squares.element_sum() - squares;
    let inertia = DMat3::from_cols_array(&[x, xy, zx, xy, y, yz, zx, yz, z]);
    let angular_velocity = inertia.try_inverse().unwrap_or(DMat3::ZERO) * (angular - center.cross(momentum));
    [momentum.as_vec3(), angular_velocity.as_vec3()]
}
