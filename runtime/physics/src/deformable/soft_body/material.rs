//! A soft body's FEM material: its Lamé parameters μ and λ, and its damping.

use crate::TICK_SECONDS;
use crate::deformable::topology::Topology;
use halyard_scene::SoftBodySpec;
use std::f32::consts::FRAC_PI_2;

/// The fraction of the energy of a block's slowest bounce on a floor that is not rigid motion: 1 - 8/π².
pub const NON_RIGID_FRACTION: f32 = 0.19;

#[derive(Clone, Copy)]
pub struct FemMaterial {
    /// 2 μ and λ, each over the density.
    pub moduli: [f32; 2],
    /// What each of those adds to the bound on the square of the highest angular frequency.
    pub frequencies_squared: [f32; 2],
    /// The fraction of its non-rigid motion that a tick removes.
    pub damping: f32,
}

impl FemMaterial {
    pub fn new(spec: &SoftBodySpec, topology: &Topology) -> Self {
        let [by_shear, by_bulk] = topology.fem_mesh().expect("a soft body has tetrahedra").frequency_bounds;
        let ratio = spec.poisson_ratio;
        let shear = spec.young_modulus / (spec.density * (1.0 + ratio));
        let bulk = shear * ratio / (1.0 - 2.0 * ratio);
        let size = (topology.bounds[1] - topology.bounds[0]).max_element();
        let lowest_frequency = FRAC_PI_2 * (shear * (1.0 + ratio)).sqrt() / size;
        Self {
            moduli: [shear, bulk],
            frequencies_squared: [shear * by_shear, bulk * by_bulk],
            damping: 1.0 - libm::expf(-2.0 * spec.damping_ratio * lowest_frequency * TICK_SECONDS / NON_RIGID_FRACTION),
        }
    }
}
