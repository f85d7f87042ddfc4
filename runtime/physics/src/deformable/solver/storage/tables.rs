//! The read-only tables, which change only with a body's topology, material or pins, and each body's place in them.

use crate::deformable::solver::records::{
    BufferRanges, Cell, DistanceConstraint, GridRecord, Leaf, NO_INDEX, Neighbour, Padded, Pin, PinConstraint,
    RenderVertex, RestState, SkinInfluence, SkinMorph, SkinParticle, SkinVertex, Triangle, VertexSource, YarnNode,
};
use crate::deformable::solver::table::{Rows, Table};
use crate::deformable::solver::{Batch, bvh};
use glam::UVec2;
use halyard_gpu::Gpu;
use std::ops::Range;

/// The rows that describe a body's elements. A body leaves empty those that its kind has no use for.
#[derive(Default)]
pub struct ElementTables {
    pub rest_states: Rows<RestState>,
    pub neighbours: Rows<Neighbour>,
    /// Where each patch starts in `patch_words`.
    pub patch_starts: Vec<u32>,
    pub patch_words: Rows<u32>,
    pub patch_constraints: Rows<DistanceConstraint>,
    pub triangles: Rows<Triangle>,
    pub yarn_nodes: Rows<YarnNode>,
    /// Where each yarn ends in `yarn_nodes`.
    pub yarn_ends: Vec<u32>,
    pub cells: Rows<Cell>,
    pub skin_vertices: Rows<SkinVertex>,
}

/// All empty unless the body is a garment.
#[derive(Default)]
pub struct GarmentTables {
    pub particles: Rows<SkinParticle>,
    pub influences: Rows<SkinInfluence>,
    pub morphs: Rows<SkinMorph>,
}

/// One body's rows of each table.
pub struct BodyTables<'a> {
    /// A body keeps its particles for as long as this is the same.
    pub serial: u64,
    pub elements: &'a ElementTables,
    pub pins: &'a Rows<Pin>,
    pub pin_constraints: &'a Rows<PinConstraint>,
    /// The particles in each piece, and all of them in that order unless there is only one.
    pub piece_counts: &'a [u32],
    pub piece_order: &'a Rows<u32>,
    /// Its columns and rows, if it is an intact grid. Its `sources` then need not go to the GPU.
    pub grid: Option<UVec2>,
    /// Whether the line solver takes that grid.
    pub uses_lines: bool,
    /// A cloth's drawn vertices are one of these two, and the other is empty.
    pub sources: Rows<VertexSource>,
    pub render_vertices: Rows<RenderVertex>,
    pub indices: &'a Rows<u32>,
    /// Empty if its faces collide with nothing.
    pub leaves: Rows<Leaf>,
    pub garment: GarmentTables,
}

impl BodyTables<'_> {
    pub fn line_counts(&self) -> Option<[u32; 2]> {
        self.grid.filter(|_| self.uses_lines).map(Into::into)
    }
}

/// Where one body lies in the shared buffers.
pub struct Allocation {
    pub serial: u64,
    pub ranges: BufferRanges,
    pub grid: GridRecord,
    pub indices: Range<u32>,
}

impl BufferRanges {
    pub fn end_of_particles(&self) -> u32 {
        self.first_particle + self.particle_count
    }

    pub fn end_of_vertices(&self) -> u32 {
        self.first_vertex + self.vertex_count
    }

    pub fn end_of_bounded_leaves(&self) -> u32 {
        self.first_bounded_leaf + self.leaf_count
    }

    pub fn end_of_bvh_nodes(&self) -> u32 {
        self.first_bvh_node + bvh::levels(self.leaf_count).sum::<u32>()
    }
}

pub struct Tables {
    pub rest_states: Table<RestState>,
    pub neighbours: Table<Neighbour>,
    pub pins: Table<Pin>,
    pub pin_constraints: Table<PinConstraint>,
    pub patch_words: Table<u32>,
    pub patch_constraints: Table<DistanceConstraint>,
    pub sources: Table<VertexSource>,
    pub indices: Table<u32>,
    pub triangles: Table<Triangle>,
    pub yarn_nodes: Table<YarnNode>,
    pub piece_order: Table<u32>,
    pub cells: Table<Cell>,
    pub skin_vertices: Table<SkinVertex>,
    pub render_vertices: Table<RenderVertex>,
    pub leaves: Table<Leaf>,
    pub skin_particles: Table<SkinParticle>,
    pub skin_influences: Table<SkinInfluence>,
    pub skin_morphs: Table<SkinMorph>,
    pub mesh_data: Table<Padded>,
}

impl Tables {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            rest_states: Table::new(gpu),
            neighbours: Table::new(gpu),
            pins: Table::new(gpu),
            pin_constraints: Table::new(gpu),
            patch_words: Table::new(gpu),
            patch_constraints: Table::new(gpu),
            sources: Table::new(gpu),
            indices: Table::new(gpu),
            triangles: Table::new(gpu),
            yarn_nodes: Table::new(gpu),
            piece_order: Table::new(gpu),
            cells: Table::new(gpu),
            skin_vertices: Table::new(gpu),
            render_vertices: Table::new(gpu),
            leaves: Table::new(gpu),
            skin_particles: Table::new(gpu),
            skin_influences: Table::new(gpu),
            skin_morphs: Table::new(gpu),
            mesh_data: Table::new(gpu),
        }
    }

    /// Uploads the rows that the GPU lacks, and lays the bodies out one after another.
    pub fn place_bodies(&mut self, gpu: &Gpu, bodies: &[BodyTables]) -> Vec<Allocation> {
        let rest_states = self.rest_states.place(gpu, bodies.iter().map(|body| &body.elements.rest_states));
        let neighbours = self.neighbours.place(gpu, bodies.iter().map(|body| &body.elements.neighbours));
        let pins = self.pins.place(gpu, bodies.iter().map(|body| body.pins));
        let pin_constraints = self.pin_constraints.place(gpu, bodies.iter().map(|body| body.pin_constraints));
        let patch_words = self.patch_words.place(gpu, bodies.iter().map(|body| &body.elements.patch_words));
        let patch_constraints =
            self.patch_constraints.place(gpu, bodies.iter().map(|body| &body.elements.patch_constraints));
        let none = Rows::default();
        let sources = self.sources.place(gpu, bodies.iter().map(|body| body.grid.map_or(&body.sources, |_| &none)));
        let indices = self.indices.place(gpu, bodies.iter().map(|body| body.indices));
        let triangles = self.triangles.place(gpu, bodies.iter().map(|body| &body.elements.triangles));
        let yarn_nodes = self.yarn_nodes.place(gpu, bodies.iter().map(|body| &body.elements.yarn_nodes));
        let piece_order = self.piece_order.place(gpu, bodies.iter().map(|body| body.piece_order));
        let cells = self.cells.place(gpu, bodies.iter().map(|body| &body.elements.cells));
        let skin_vertices = self.skin_vertices.place(gpu, bodies.iter().map(|body| &body.elements.skin_vertices));
        let render_vertices = self.render_vertices.place(gpu, bodies.iter().map(|body| &body.render_vertices));
        let leaves = self.leaves.place(gpu, bodies.iter().map(|body| &body.leaves));
        let skin_particles = self.skin_particles.place(gpu, bodies.iter().map(|body| &body.garment.particles));
        let skin_influences = self.skin_influences.place(gpu, bodies.iter().map(|body| &body.garment.influences));
        let skin_morphs = self.skin_morphs.place(gpu, bodies.iter().map(|body| &body.garment.morphs));

        let (mut ranges, mut frames) = (BufferRanges::default(), 0);
        let allocate = |(index, body): (usize, &BodyTables)| {
            let previous = ranges;
            ranges = BufferRanges {
                first_particle: previous.end_of_particles(),
                particle_count: body.elements.rest_states.len() as u32,
                first_rest: rest_states[index],
                first_neighbour: neighbours[index],
                first_pin: pins[index],
                first_pin_constraint: pin_constraints[index],
                first_patch_word: patch_words[index],
                first_patch_constraint: patch_constraints[index],
                first_source: sources[index],
                first_vertex: previous.end_of_vertices(),
                vertex_count: (body.sources.len() + body.render_vertices.len() + body.elements.skin_vertices.len())
                    as u32,
                first_cell: cells[index],
                cell_count: body.elements.cells.len() as u32,
                first_skin_vertex: skin_vertices[index],
                first_render_vertex: render_vertices[index],
                first_leaf: leaves[index],
                leaf_count: body.leaves.len() as u32,
                first_bvh_node: previous.end_of_bvh_nodes(),
                first_bounded_leaf: previous.end_of_bounded_leaves(),
                first_triangle: triangles[index],
                triangle_count: body.elements.triangles.len() as u32,
                first_yarn_node: yarn_nodes[index],
                yarn_node_count: body.elements.yarn_nodes.len() as u32,
                first_frame: frames,
                first_ordered: if body.piece_order.is_empty() { NO_INDEX } else { piece_order[index] },
                first_skin_particle: skin_particles[index],
                first_skin_influence: skin_influences[index],
                first_skin_morph: skin_morphs[index],
            };
            frames += body.piece_counts.len() as u32;
            let grid = body.grid.map_or_else(GridRecord::default, |counts| GridRecord {
                columns: counts.x,
                rows: counts.y,
                uv_step: (counts - 1).as_vec2().recip(),
            });
            let indices = indices[index]..indices[index] + body.indices.len() as u32;
            Allocation { serial: body.serial, ranges, grid, indices }
        };
        bodies.iter().enumerate().map(allocate).collect()
    }

    /// Uploads the batch's mesh colliders, and tells its shapes where they lie. It takes them out of the batch, so
    /// loading that again changes nothing. Returns whether the buffer was replaced.
    pub fn place_mesh_colliders(&mut self, gpu: &Gpu, batch: &mut Batch) -> bool {
        let before = self.mesh_data.buffer.clone();
        let starts = self.mesh_data.place(gpu, std::mem::take(&mut batch.mesh_colliders).iter());
        for shape in batch.shapes.iter_mut().filter(|shape| shape.triangle_count > 0 && !starts.is_empty()) {
            shape.mesh_offset = starts[shape.mesh_offset as usize];
        }
        self.mesh_data.buffer != before
    }
}
