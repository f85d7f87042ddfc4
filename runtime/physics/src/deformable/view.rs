//! A read-only view of a body's topology and pins, for tools, overlays and exporters.

use super::attachments::pins::Pins;
use super::body::Deformable;
use super::cloth::Cloth;
use super::cloth::stencil::Stencil;
use super::render_mesh::RenderMesh;
use super::solver::Rows;
use super::solver::records::{NO_INDEX, SkinParticle};
use super::topology::{Adjacency, Topology};
use glam::Vec3;
use halyard_geometry::mesh::VertexAttributes;
use halyard_scene::{Map, Mappable, Paint, Pinning};
use std::ops::Range;
use std::sync::Arc;

/// Two views are equal while the body has been neither rebuilt, pinned again nor given another render mesh.
#[derive(Clone)]
pub struct TopologyView {
    topology: Arc<Topology>,
    pins: Arc<Pins>,
    /// The particles that run along a rod or a rope.
    pub rings: Vec<u32>,
    stencil: Option<Arc<Stencil>>,
    render_mesh: Option<Arc<RenderMesh>>,
    untinted: Option<Arc<VertexAttributes>>,
    skin_rows: Option<Rows<SkinParticle>>,
    /// Of a cloth: its strain limit, or the strain at which it tears if that comes before it locks.
    pub max_strain: Option<f32>,
}

/// Two particles whose distance shows strain. An unused gauge has zero length.
#[repr(C)]
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
pub struct StrainGauge {
    ends: [u32; 2],
    rest_length: f32,
}

impl Deformable {
    pub fn view(&self) -> TopologyView {
        let max_strain = self.cloth().map(Cloth::max_strain);
        let stencil = self.cloth().map(|cloth| cloth.stencil.clone());
        let rings = self.attachments.rings.iter().filter(|ring| !ring.is_carrier).map(|ring| ring.particle).collect();
        TopologyView {
            topology: self.topology.clone(),
            pins: self.attachments.pins.clone(),
            rings,
            stencil,
            render_mesh: self.cloth().and_then(|cloth| cloth.render_mesh.clone()),
            untinted: self.cloth().and_then(|cloth| cloth.untinted.clone()),
            skin_rows: self.garment.as_ref().map(|garment| garment.intact_rows.clone()),
            max_strain,
        }
    }
}

impl TopologyView {
    /// In the entity's own space.
    pub fn rest_positions(&self) -> &[Vec3] {
        &self.topology.positions
    }

    /// Of the drawn vertices.
    pub fn attributes(&self) -> &Arc<VertexAttributes> {
        let drawn = self.render_mesh.as_ref().map_or(&self.topology.attributes, |mesh| &mesh.attributes);
        self.untinted.as_ref().unwrap_or(drawn)
    }

    /// The value of one of a cloth's fields at each particle. A map must be loaded, as those of a running entity are.
    pub fn values_of(&self, field: &Mappable) -> Vec<f32> {
        self.topology.values_of(field)
    }

    /// A map from 0 to 1, at each particle of the cloth as it was before any tear.
    pub fn fractions_of(&self, map: &Map) -> Vec<f32> {
        self.topology.source.fractions_of(map)
    }

    /// Of a garment whose `max_distance` is unset, for each particle of the cloth as it was before any tear.
    pub fn automatic_max_distances(&self) -> Option<Vec<f32>> {
        Some(self.skin_rows.as_ref()?.iter().map(|particle| particle.max_distance).collect())
    }

    /// The cloth before any tear, with nothing painted on it.
    pub fn blank_paint(&self) -> Paint {
        self.topology.source.blank_paint()
    }

    /// The particle of the intact cloth that this one is, or was split from.
    pub fn original(&self, particle: usize) -> usize {
        self.topology.original(particle)
    }

    /// At each of a cloth's drawn vertices, a value that is given for each [`Self::original`] particle.
    pub fn at_vertices(&self, value: impl Fn(usize) -> f32) -> Vec<f32> {
        let value = |particle: u32| value(self.original(particle as usize));
        match &self.render_mesh {
            Some(mesh) => mesh.vertices.iter().map(|it| it.weights.dot(it.corners.map(value).into())).collect(),
            None => self.topology.vertices.iter().map(|vertex| value(vertex.particle)).collect(),
        }
    }

    /// A soft body's drawn triangles for each part of its mesh. A cloth draws the mesh's own, however it is torn.
    pub fn skin_parts(&self) -> &[Range<u32>] {
        self.topology.fem_mesh().map_or(&[], |fem_mesh| &fem_mesh.parts)
    }

    pub fn pinned_by(&self, pinning: Pinning) -> Vec<bool> {
        self.topology.pinned_by(pinning)
    }

    /// Each particle that is pinned now.
    pub fn pinned(&self) -> impl Iterator<Item = u32> {
        (0..).zip(self.pins.pins.iter()).filter(|(_, pin)| pin.anchor != NO_INDEX).map(|(particle, _)| particle)
    }

    /// The surface's triangles, as indices of particles.
    pub fn triangles(&self) -> Vec<[u32; 3]> {
        self.topology.surface_triangles()
    }

    /// Pairs of particles: a cloth's edges, or the edges of a soft body's boundary.
    pub fn edges(&self) -> Vec<[u32; 2]> {
        match self.topology.fem_mesh() {
            Some(fem_mesh) => {
                let sides = fem_mesh.boundary.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
                sides.filter(|[from, to]| from < to).collect()
            }
            None => self.topology.edges.iter().map(|edge| edge.ends).collect(),
        }
    }

    /// Of the same edges, the longest that each can be with no strain. Shear alone lengthens one that lies on the bias.
    pub fn unstrained_lengths(&self) -> Vec<f32> {
        let (topology, positions) = (&self.topology, &self.topology.positions);
        let length = |(index, [from, to]): (usize, [u32; 2])| match &self.stencil {
            Some(stencil) => stencil.max_length(topology, index),
            None => positions[from as usize].distance(positions[to as usize]),
        };
        self.edges().into_iter().enumerate().map(length).collect()
    }

    /// For each drawn vertex, the edges at its nearest particle, or those of the tetrahedron that it is embedded in.
    pub fn gauges(&self) -> Vec<[StrainGauge; 6]> {
        let topology = &self.topology;
        if let Some(fem_mesh) = topology.fem_mesh() {
            let gauge = |ends: [u32; 2]| {
                let [from, to] = ends.map(|end| topology.positions[end as usize]);
                StrainGauge { ends, rest_length: from.distance(to) }
            };
            let edges = |[a, b, c, d]: [u32; 4]| [[a, b], [a, c], [a, d], [b, c], [b, d], [c, d]].map(gauge);
            return fem_mesh.tables.skin_vertices.iter().map(|skin| edges(skin.corners)).collect();
        }
        let adjacency = Adjacency::new(topology.positions.len(), &topology.edges);
        let gauge = |&(_, index): &(u32, u32)| {
            let edge = &topology.edges[index as usize];
            let rest_length = self.stencil.as_ref().map_or(edge.length, |it| it.max_length(topology, index as usize));
            StrainGauge { ends: edge.ends, rest_length }
        };
        let at = |particle| std::array::from_fn(|slot| adjacency.of(particle).get(slot).map(gauge).unwrap_or_default());
        match &self.render_mesh {
            Some(mesh) => mesh.vertices.iter().map(|it| at(it.corners[it.weights.max_position()])).collect(),
            None => topology.vertices.iter().map(|vertex| at(vertex.particle)).collect(),
        }
    }
}

impl PartialEq for TopologyView {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.topology, &other.topology)
            && Arc::ptr_eq(&self.pins, &other.pins)
            && self.render_mesh.as_ref().map(Arc::as_ptr) == other.render_mesh.as_ref().map(Arc::as_ptr)
    }
}

impl std::fmt::Debug for TopologyView {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "TopologyView({} particles)", self.topology.positions.len())
    }
}
