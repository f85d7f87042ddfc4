//! Cloth: XPBD distance constraints for stretch, with explicit forces for bending and shear.
//!
//! An intact grid is solved by whole rows and columns (the line solver). Any other cloth is a face mesh, which is
//! solved in patches.

mod bending;
pub mod fabric;
pub mod face_mesh;
mod face_topology;
pub mod grid;
mod grid_patches;
pub mod patches;
mod shear;
pub mod stencil;
mod vertices;

use super::solver::Summary;
use super::solver::records::{BodyRecord, StretchRecord};
use super::substeps::adaptive::AdaptiveSubsteps;
use super::tearing::Damage;
use super::topology::Topology;
use super::topology_cache::TopologyCache;
use fabric::{Fabric, LOCKED_STIFFNESS};
use grid::Grid;
use halyard_scene::ClothSpec;
use std::sync::Arc;
use stencil::Stencil;

/// Each iteration of the line solver locks the edges that the last one drew past their locking length, and so passes
/// the load on to the next.
const LOCKING_ITERATIONS: u32 = 3;

/// The part of a body's state that only cloth has.
#[derive(Clone)]
pub struct Cloth {
    pub spec: ClothSpec,
    pub stencil: Arc<Stencil>,
    pub substeps: AdaptiveSubsteps,
    pub damage: Damage,
}

impl Cloth {
    pub fn new(spec: &ClothSpec, topology: &Arc<Topology>, cache: &TopologyCache) -> Self {
        let substeps = AdaptiveSubsteps::of(spec, topology);
        let stencil = cache.stencil(topology, Fabric::of(spec), substeps.min);
        Self { spec: spec.clone(), stencil, substeps, damage: Damage::default() }
    }

    /// Returns whether the stencil was rebuilt.
    pub fn update_spec(&mut self, spec: &ClothSpec, topology: &Topology) -> bool {
        self.spec = spec.clone();
        self.substeps = AdaptiveSubsteps::of(spec, topology).continue_from(&self.substeps);
        let fabric = Fabric::of(spec);
        let is_stale = !self.stencil.is_for(fabric, self.substeps.min);
        if is_stale {
            self.stencil = Arc::new(Stencil::new(topology, fabric, self.substeps.min));
        }
        is_stale
    }

    /// Rebuilds what depends on the topology.
    pub fn rebuild_for(&mut self, topology: &Topology) {
        // A cut moves a grid from the line solver to patches. Tearable cloth is always solved in patches.
        if self.stencil.fabric.strength.is_none() {
            self.substeps = AdaptiveSubsteps::of(&self.spec, topology).continue_from(&self.substeps);
        }
        self.stencil = Arc::new(Stencil::new(topology, self.stencil.fabric, self.substeps.min));
    }

    pub fn reset(&mut self, topology: &Topology) {
        self.damage = Damage::default();
        self.substeps = AdaptiveSubsteps::of(&self.spec, topology);
    }

    /// Its grid, if the line solver takes it.
    pub fn line_grid(&self, topology: &Topology) -> Option<Grid> {
        topology.line_grid(self.stencil.fabric.strength.is_some())
    }

    fn locking_stretch(&self) -> f32 {
        self.stencil.fabric.locking_stretch(self.spec.strain_limit)
    }

    /// Its strain limit, or the strain at which it tears if that comes before it locks.
    pub fn max_strain(&self) -> f32 {
        let fabric = &self.stencil.fabric;
        let tearing_strain = fabric.strength.map(|strength| strength / fabric.stretch);
        let tearing_strain = tearing_strain.filter(|strain| 1.0 + strain < self.locking_stretch());
        tearing_strain.unwrap_or(self.spec.strain_limit - 1.0).max(1e-3)
    }

    /// Takes the results of a tick that had `last_substeps`.
    pub fn adapt_substeps(&mut self, summary: &Summary, last_substeps: u32) {
        let locking = self.locking_stretch();
        let normalised = |strain: f32| (1.0 + strain - locking) / (self.spec.strain_limit - locking).max(0.002);
        let [before, after] = [summary.strain_before_limit, summary.strain].map(normalised);
        self.substeps.adapt(before, after, summary.overstretched, summary.overlap, last_substeps);
    }

    /// Adds what is particular to cloth, to a record that already has the fields common to both kinds.
    pub fn fill_record(&self, topology: &Topology, record: &mut BodyRecord) {
        let (spec, fabric, dt) = (&self.spec, &self.stencil.fabric, record.dt);
        record.gravity = spec.gravity.unwrap_or(record.gravity);
        record.damping_factor = libm::powf(spec.damping, 240.0 * dt);
        if let Some(height) = spec.ground_height {
            record.collision.ground_height = height - record.origin.y;
        }
        record.texture_tiling = spec.texture_tiling;
        (record.bending, record.shear) = (self.stencil.bending, self.stencil.shear);
        record.stretch = StretchRecord {
            compliance: fabric.density / (fabric.stretch * dt * dt),
            locking_stretch: self.locking_stretch(),
            strain_limit: spec.strain_limit,
            tear_threshold: fabric.strength.map_or(0.0, |strength| (strength * dt * dt / fabric.density).max(1e-20)),
            spacing: topology.spacing.min_element(),
            ..StretchRecord::default()
        };
        if let Some(grid) = self.line_grid(topology) {
            let stretch = &mut record.stretch;
            stretch.line_spacing = grid.spacing();
            stretch.locked_compliance = fabric.density / (LOCKED_STIFFNESS * dt * dt);
            stretch.line_iterations = if fabric.locks_readily(spec.strain_limit) { LOCKING_ITERATIONS } else { 1 };
        }
    }
}
