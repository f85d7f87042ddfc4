//! What tools and overlays may know of a cloth's or a soft body's particles: all but where they now are.

use super::pins::pinning::Pins;
use super::sheet::{Adjacency, Sheet};
use super::state::ClothState;
use crate::solver::records::NOBODY;
use glam::Vec3;
use halyard_geometry::mesh::VertexAttributes;
use halyard_scene::Pinning;
use std::ops::Range;
use std::sync::Arc;

/// Two figures are equal while the body has been neither rebuilt nor pinned afresh.
#[derive(Clone)]
pub struct Figure {
    sheet: Arc<Sheet>,
    pins: Arc<Pins>,
    /// Of a cloth: its limit, or the strain at which it tears if that comes while it still gives.
    pub bearable_strain: Option<f32>,
}

/// Two particles whose distance shows strain. One of no length is unused.
#[repr(C)]
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Gauge {
    ends: [u32; 2],
    rest_length: f32,
}

impl ClothState {
    pub fn figure(&self) -> Figure {
        let (fabric, limit) = (&self.weave.fabric, self.spec.strain_limit);
        let tears = fabric.strength.map(|strength| strength / fabric.stretch);
        let tears = tears.filter(|strain| 1.0 + strain < fabric.reach(limit));
        let bearable_strain = self.soft_body.is_none().then(|| tears.unwrap_or(limit - 1.0).max(1e-3));
        Figure { sheet: self.sheet.clone(), pins: self.moorings.pins.clone(), bearable_strain }
    }
}

impl Figure {
    /// In the entity's own space.
    pub fn rest_positions(&self) -> &[Vec3] {
        &self.sheet.positions
    }

    /// Of the drawn vertices.
    pub fn attributes(&self) -> &Arc<VertexAttributes> {
        &self.sheet.attributes
    }

    /// A soft body's drawn triangles for each part of its mesh. A cloth draws the mesh's own, however it is torn.
    pub fn skin_parts(&self) -> &[Range<u32>] {
        self.sheet.flesh.as_ref().map_or(&[], |flesh| &flesh.parts)
    }

    pub fn pinned_by(&self, pinning: Pinning) -> Vec<bool> {
        self.sheet.pinned_by(pinning)
    }

    /// Each particle that is pinned now.
    pub fn pinned(&self) -> impl Iterator<Item = u32> {
        (0..).zip(self.pins.pins.iter()).filter(|(_, pin)| pin.anchor != NOBODY).map(|(particle, _)| particle)
    }

    /// The surface, by particle.
    pub fn triangles(&self) -> Vec<[u32; 3]> {
        let particle = |vertex: u32| self.sheet.vertices[vertex as usize].particle;
        match &self.sheet.flesh {
            Some(flesh) => flesh.boundary.clone(),
            None => self.sheet.indices.as_chunks().0.iter().map(|corners| corners.map(particle)).collect(),
        }
    }

    /// Pairs of particles: a cloth's structural links, or the edges of a soft body's outer cells.
    pub fn edges(&self) -> Vec<[u32; 2]> {
        match &self.sheet.flesh {
            Some(flesh) => {
                let sides = flesh.boundary.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
                sides.filter(|[from, to]| from < to).collect()
            }
            None => self.sheet.edges.iter().map(|edge| edge.ends).collect(),
        }
    }

    /// For each drawn vertex, the links at its particle, or the edges of the cell that carries it.
    pub fn gauges(&self) -> Vec<[Gauge; 6]> {
        let sheet = &self.sheet;
        if let Some(flesh) = &sheet.flesh {
            let gauge = |ends: [u32; 2]| {
                let [from, to] = ends.map(|end| sheet.positions[end as usize]);
                Gauge { ends, rest_length: from.distance(to) }
            };
            let edges = |[a, b, c, d]: [u32; 4]| [[a, b], [a, c], [a, d], [b, c], [b, d], [c, d]].map(gauge);
            return flesh.skins.iter().map(|skin| edges(skin.corners)).collect();
        }
        let adjacency = Adjacency::new(sheet.positions.len(), &sheet.edges);
        let gauge = |&(_, edge): &(u32, u32)| {
            let edge = &sheet.edges[edge as usize];
            Gauge { ends: edge.ends, rest_length: edge.length }
        };
        let at = |particle| std::array::from_fn(|link| adjacency.of(particle).get(link).map(gauge).unwrap_or_default());
        sheet.vertices.iter().map(|vertex| at(vertex.particle)).collect()
    }
}

impl PartialEq for Figure {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.sheet, &other.sheet) && Arc::ptr_eq(&self.pins, &other.pins)
    }
}

impl std::fmt::Debug for Figure {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "Figure({} particles)", self.sheet.positions.len())
    }
}
