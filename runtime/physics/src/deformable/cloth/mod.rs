//! Cloth: one orthotropic material, with stretch along the warp and the weft, shear and bending.
//!
//! An intact grid is solved by whole rows and columns. Any other cloth is solved by its triangles, and yarns laid over
//! them carry its tension. See [`Method`].
//!
//! Stretch is linear up to 85% of the strain limit, and nearly rigid beyond it. Long-range attachments keep each particle
//! within reach of up to four groups of pins, and strain limiting removes sudden peaks. Shear and bending are explicit,
//! and lag their load by up to 0.04 s and 0.1 s, which stands for the friction between threads.

pub mod face_mesh;
mod face_topology;
pub mod grain;
pub mod grid;
mod grid_patches;
pub mod material_maps;
mod patches;
pub mod stencil;
pub mod stiffness;
mod triangles;
mod vertices;
mod yarns;

use super::air::airfoil::Flutter;
use super::air::enclosures::Inside;
use super::render_mesh::RenderMesh;
use super::solver::Summary;
use super::solver::records::{BodyRecord, HAS_MAPS};
use super::substeps::MAX_FOR_CLOTH;
use super::substeps::adaptive::{AdaptiveSubsteps, Strain};
use super::tearing::Damage;
use super::topology::Topology;
use super::topology_cache::TopologyCache;
use crate::TICK_SECONDS;
use halyard_geometry::mesh::VertexAttributes;
use halyard_scene::{ClothMaterial, ClothSpec, Mappable, MeshSource};
use material_maps::MaterialMaps;
use std::sync::Arc;
use stencil::{Stencil, StencilSource};
use stiffness::Method;

/// With more triangles, a cloth's tables are built on several threads.
const PARALLEL_TRIANGLES: usize = 4096;

/// The dynamic rigid bodies that act on a cloth in a tick.
#[derive(Clone, Copy, Default)]
pub struct Loads {
    /// The largest mass, and the largest kinetic energy relative to the cloth. Zero if there is none.
    pub mass: f32,
    pub energy: f32,
    /// One that is heavier than the cloth is pinned to it, and something else holds the cloth.
    pub hangs_from_it: bool,
}

/// The part of a body's state that only cloth has.
#[derive(Clone)]
pub struct Cloth {
    pub spec: ClothSpec,
    /// With the reference value of each field that has a map.
    pub material: ClothMaterial,
    pub render_mesh: Option<Arc<RenderMesh>>,
    /// What is drawn in place of the drawn mesh's attributes, if its vertex colours are a map.
    pub untinted: Option<Arc<VertexAttributes>>,
    /// In 1/s, from its `damping`.
    damping_rate: f32,
    pub stencil: Arc<Stencil>,
    method: Method,
    pub substeps: AdaptiveSubsteps,
    pub damage: Damage,
    pub flutter: Flutter,
    /// `None` unless it is closed, alone or by seams.
    pub inside: Option<Inside>,
    /// It is to hold gas but is not closed, and that has been reported.
    pub is_reported_open: bool,
}

impl Cloth {
    pub fn new(spec: &ClothSpec, topology: &Arc<Topology>, cache: &TopologyCache) -> Self {
        let maps = MaterialMaps::of(spec, topology).map(Arc::new);
        let render_mesh = spec.render_mesh.as_ref().map(|source| cache.render_mesh(topology, source));
        let mut cloth = Self {
            spec: spec.clone(),
            material: material(spec, maps.as_deref()),
            untinted: untinted(spec, topology, render_mesh.as_deref()),
            render_mesh,
            damping_rate: damping_rate(spec),
            stencil: cache.stencil(topology, StencilSource::of(spec, false), maps),
            method: Method::Triangles,
            substeps: AdaptiveSubsteps::of(spec, topology, false, 0),
            damage: Damage::default(),
            flutter: Flutter::default(),
            inside: None,
            is_reported_open: false,
        };
        cloth.reset(topology);
        cloth
    }

    /// Returns whether the stencil or the render mesh was rebuilt, or the particles' masses changed.
    pub fn update_spec(&mut self, spec: &ClothSpec, topology: &Topology) -> bool {
        let maps = match MaterialMaps::sources(spec) == MaterialMaps::sources(&self.spec) {
            true => self.stencil.maps.clone(),
            false => MaterialMaps::of(spec, topology).map(Arc::new),
        };
        let old = std::mem::replace(&mut self.material, material(spec, maps.as_deref()));
        let is_redrawn = spec.render_mesh != self.spec.render_mesh;
        if is_redrawn {
            self.render_mesh = spec.render_mesh.as_ref().map(|source| RenderMesh::new(source, topology).into());
        }
        if is_redrawn || spec.maps_vertex_colors() != self.untinted.is_some() {
            self.untinted = untinted(spec, topology, self.render_mesh.as_deref());
        }
        (self.spec, self.damping_rate) = (spec.clone(), damping_rate(spec));
        let source = StencilSource::of(spec, self.inside.is_some()).with_tearing(self.stencil.source.is_tearing);
        let is_stale = self.stencil.source != source || self.stencil.maps != maps;
        if is_stale {
            self.stencil = Arc::new(Stencil::new(topology, source, maps));
        }
        self.adopt(self.best_method(false), topology);
        is_stale || is_redrawn || old.density != self.material.density
    }

    /// Rebuilds what depends on the topology.
    pub fn rebuild_for(&mut self, topology: &Topology) {
        self.rebuild_stencil(topology);
        self.render_mesh = self.render_mesh.as_ref().map(|mesh| mesh.rebuilt_for(topology).into());
        self.untinted = untinted(&self.spec, topology, self.render_mesh.as_deref());
        self.adopt(self.best_method(false), topology);
    }

    fn rebuild_stencil(&mut self, topology: &Topology) {
        let source = self.stencil.source.with_tearing(topology.is_split && self.is_ready_to_tear());
        self.stencil = Arc::new(Stencil::new(topology, source, self.stencil.maps.clone()));
    }

    /// Lays its yarns again if it has stopped tearing, and returns whether it has.
    pub fn end_tearing(&mut self, topology: &Topology) -> bool {
        let has_stopped = self.stencil.source.is_tearing && !self.is_ready_to_tear();
        if has_stopped {
            self.rebuild_stencil(topology);
        }
        has_stopped
    }

    fn is_ready_to_tear(&self) -> bool {
        self.spec.tear_strength.is_some() && self.damage.is_watched()
    }

    pub fn reset(&mut self, topology: &Topology) {
        (self.damage, self.flutter) = Default::default();
        self.inside.iter_mut().for_each(Inside::empty);
        self.method = self.best_method(false);
        self.substeps = self.fresh_substeps(topology);
    }

    /// Yarns cannot pull on a body's proxy with their whole length, so a cloth that one hangs from does without them.
    /// Nor do they spread a tension evenly enough for gas, which bulges wherever they leave a triangle weak.
    fn best_method(&self, carries_a_body: bool) -> Method {
        if self.is_ready_to_tear() || self.inside.is_some_and(Inside::has_gas) {
            Method::Triangles
        } else if self.stencil.has_lines {
            Method::Lines
        } else if self.stencil.tables.yarn_nodes.is_empty() || carries_a_body {
            Method::Triangles
        } else {
            Method::Yarns
        }
    }

    fn fresh_substeps(&self, topology: &Topology) -> AdaptiveSubsteps {
        AdaptiveSubsteps::of(&self.spec, topology, self.method != Method::Triangles, self.material_substeps(topology))
    }

    fn adopt(&mut self, method: Method, topology: &Topology) {
        self.method = method;
        self.substeps = self.fresh_substeps(topology).continue_from(&self.substeps);
    }

    /// Returns whether its material needs more substeps than there can be.
    pub fn prepare_for_tick(&mut self, topology: &Topology, loads: Loads) -> bool {
        if loads.mass > 0.0 {
            self.damage.watch(true);
        }
        if self.method != self.best_method(loads.hangs_from_it) {
            self.adopt(self.best_method(loads.hangs_from_it), topology);
        }
        if loads.mass > 0.0 {
            self.substeps.raise_for_load(loads.mass);
            self.substeps.raise_for_impact(loads.energy);
        }
        if loads.hangs_from_it {
            self.substeps.raise_to(self.wave_substeps(topology));
        }
        self.substeps.min == MAX_FOR_CLOTH && self.material_substeps(topology) > MAX_FOR_CLOTH
    }

    /// The tension at which its weakest part tears.
    pub fn strength(&self) -> Option<f32> {
        let mapped = self.stencil.maps.as_ref().and_then(|maps| maps.strength.as_ref());
        mapped.map(|map| map.reference).or(self.spec.tear_strength.as_ref().map(Mappable::min))
    }

    /// Its strain limit, or the strain at which it tears if that comes before it locks.
    pub fn max_strain(&self) -> f32 {
        let tearing_strain = self.strength().map(|strength| strength / self.material.warp.max(self.material.weft));
        let tearing_strain = tearing_strain.filter(|strain| *strain < self.locking_strain());
        tearing_strain.unwrap_or(self.spec.strain_limit - 1.0).max(1e-3)
    }

    /// Whether it takes the strain limit step twice, for the peaks of its flutter.
    pub fn flutters_freely(&self) -> bool {
        self.flutter.is_strong() && !self.spec.self_collision && self.substeps.limits_every_peak()
    }

    pub fn apply_summary(&mut self, summary: &Summary) {
        let limit = (self.spec.strain_limit - 1.0).max(0.002);
        let strain = Strain {
            // Triangles have no error below the locking strain.
            elastic: if self.method == Method::Triangles { 1.0 } else { summary.elastic_strain / limit },
            before_limit: summary.strain_before_limit / limit,
            after_limit: summary.strain / limit,
        };
        self.substeps.adapt(strain, summary.overstretched, summary.touching > 0, summary.speed_squared.sqrt());
        self.damage.watch(1.0 + summary.elastic_strain > self.warning_stretch());
    }

    /// Adds what is particular to cloth, to a record that already has the fields common to both kinds.
    pub fn fill_record(&self, topology: &Topology, record: &mut BodyRecord) {
        let spec = &self.spec;
        record.gravity = spec.gravity.unwrap_or(record.gravity);
        record.damping = 1.0 - libm::expf(-self.damping_rate * TICK_SECONDS);
        if let Some(height) = spec.ground_height {
            record.collision.ground_height = height - record.origin.y;
        }
        record.texture_tiling = spec.texture_tiling;
        if let Some(maps) = &self.stencil.maps {
            record.flags |= HAS_MAPS;
            record.wind_response = maps.wind_response.as_ref().map_or(record.wind_response, |map| map.reference);
        }
        self.fill_stiffness(topology, record);
    }
}

fn material(spec: &ClothSpec, maps: Option<&MaterialMaps>) -> ClothMaterial {
    maps.map_or(spec.material(), |maps| maps.references_in(spec.material()))
}

fn untinted(spec: &ClothSpec, topology: &Topology, render_mesh: Option<&RenderMesh>) -> Option<Arc<VertexAttributes>> {
    // A render mesh's colours are the map only if it is the simulated mesh again, as when it is that subdivided.
    let is_other = |(own, drawn): (&MeshSource, &MeshSource)| (&own.path, &own.node) != (&drawn.path, &drawn.node);
    let is_map = spec.maps_vertex_colors() && !spec.mesh.as_ref().zip(spec.render_mesh.as_ref()).is_some_and(is_other);
    let drawn = render_mesh.map_or(&topology.attributes, |mesh| &mesh.attributes);
    is_map.then(|| VertexAttributes { colors: Vec::new(), slot_uvs: drawn.slot_uvs.clone() }.into())
}

fn damping_rate(spec: &ClothSpec) -> f32 {
    -240.0 * libm::logf(spec.damping.max(1e-6))
}
