//! The topologies, stencils, pins, bindings and render meshes that a new body may share with those built before it.
//! Sharing changes no result.

use super::attachments::pins::{Pins, fingerprint};
use super::body::Deformable;
use super::cloth::Cloth;
use super::cloth::material_maps::MaterialMaps;
use super::cloth::stencil::{Stencil, StencilSource};
use super::garment::Garment;
use super::garment::binding::{Binding, BindingSource};
use super::garment::limits::LimitSource;
use super::render_mesh::RenderMesh;
use super::solver::Rows;
use super::solver::records::SkinParticle;
use super::topology::{Topology, TopologySource};
use halyard_core::digest::Digest;
use halyard_scene::MeshSource;
use std::collections::BTreeMap;
use std::sync::Arc;

/// Each entry is found by a hash, and then compared in full.
#[derive(Default)]
pub struct TopologyCache {
    topologies: Buckets<Topology>,
    stencils: Buckets<Stencil>,
    pins: Buckets<Pins>,
    render_meshes: Buckets<RenderMesh>,
    /// By the address of their topology: one for each set of rows.
    garments: BTreeMap<usize, Vec<Garment>>,
    bodies_added: usize,
}

/// By the address of the topology that the entry is derived from, if any, and a hash.
type Buckets<T> = BTreeMap<(usize, u64), Vec<Arc<T>>>;

fn insert<T>(buckets: &mut Buckets<T>, key: (usize, u64), item: &Arc<T>) {
    let bucket = buckets.entry(key).or_default();
    if !bucket.iter().any(|other| Arc::ptr_eq(other, item)) {
        bucket.push(item.clone());
    }
}

fn topology_key(source: &TopologySource) -> (usize, u64) {
    let digest = match source {
        TopologySource::Grid(grid) => Digest::default().numbers(grid.counts.to_array()).numbers(grid.size.to_array()),
        TopologySource::Mesh(mesh) => mesh.bounds().into_iter().fold(Digest::default(), Digest::vector),
        TopologySource::Panel(it) => Digest::default().numbers(it.counts.to_array()).numbers(it.size.to_array()),
        TopologySource::SoftBody(source) => source.digest(),
    };
    (0, digest.0)
}

fn stencil_key(topology: &Arc<Topology>, source: StencilSource) -> (usize, u64) {
    (Arc::as_ptr(topology).addr(), source.grain.to_bits().into())
}

impl TopologyCache {
    /// Adds the bodies at the end of a growing list that it has not yet seen.
    pub fn add(&mut self, bodies: &[Deformable]) {
        for body in bodies[self.bodies_added..].iter().filter(|body| !body.topology.is_split) {
            let (topology, pins) = (&body.topology, &body.attachments.pins);
            insert(&mut self.topologies, topology_key(&topology.source), topology);
            insert(&mut self.pins, (Arc::as_ptr(topology).addr(), pins.fingerprint), pins);
            if let Some(garment) = &body.garment {
                let known = self.garments.entry(Arc::as_ptr(topology).addr()).or_default();
                if !known.iter().any(|other| Arc::ptr_eq(&other.rows, &garment.rows)) {
                    known.push(garment.clone());
                }
            }
            if let Some(Cloth { stencil, render_mesh, .. }) = body.cloth() {
                insert(&mut self.stencils, stencil_key(topology, stencil.source), stencil);
                render_mesh
                    .iter()
                    .for_each(|it| insert(&mut self.render_meshes, (Arc::as_ptr(topology).addr(), 0), it));
            }
        }
        self.bodies_added = bodies.len();
    }

    pub fn topology(&self, source: TopologySource) -> Arc<Topology> {
        let mut bucket = self.topologies.get(&topology_key(&source)).into_iter().flatten();
        let found = bucket.find(|topology| topology.source == source);
        found.cloned().unwrap_or_else(|| Arc::new(Topology::new(source)))
    }

    pub fn stencil(
        &self,
        topology: &Arc<Topology>,
        source: StencilSource,
        maps: Option<Arc<MaterialMaps>>,
    ) -> Arc<Stencil> {
        let mut bucket = self.stencils.get(&stencil_key(topology, source)).into_iter().flatten();
        let found = bucket.find(|stencil| stencil.source == source && stencil.maps == maps);
        found.cloned().unwrap_or_else(|| Arc::new(Stencil::new(topology, source, maps)))
    }

    pub fn render_mesh(&self, topology: &Arc<Topology>, source: &MeshSource) -> Arc<RenderMesh> {
        let mut bucket = self.render_meshes.get(&(Arc::as_ptr(topology).addr(), 0)).into_iter().flatten();
        let found = bucket.find(|mesh| mesh.source() == source);
        found.cloned().unwrap_or_else(|| Arc::new(RenderMesh::new(source, topology)))
    }

    pub fn binding(&self, topology: &Arc<Topology>, source: BindingSource) -> Arc<Binding> {
        let mut known = self.garments.get(&Arc::as_ptr(topology).addr()).into_iter().flatten();
        let found = known.find(|garment| garment.binding.source == source);
        found.map_or_else(|| Arc::new(Binding::new(source, topology)), |garment| garment.binding.clone())
    }

    pub fn limit_rows(&self, binding: &Arc<Binding>, limits: &LimitSource) -> Option<Rows<SkinParticle>> {
        let is_alike = |garment: &&Garment| Arc::ptr_eq(&garment.binding, binding) && garment.limits == *limits;
        Some(self.garments.values().flatten().find(is_alike)?.rows.clone())
    }

    /// The arguments are those of [`Pins::new`].
    pub fn pins(&self, topology: &Arc<Topology>, anchors: &[u32], shape_indices: &[u32]) -> Arc<Pins> {
        let key = (Arc::as_ptr(topology).addr(), fingerprint(shape_indices));
        let found = self.pins.get(&key).into_iter().flatten().find(|pins| pins.follows_shapes(shape_indices));
        found.cloned().unwrap_or_else(|| Arc::new(Pins::new(topology, anchors, shape_indices)))
    }
}
