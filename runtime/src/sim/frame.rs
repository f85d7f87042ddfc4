//! What the renderer is given: poses and vertices of one and the same tick, which later ticks leave alone.

use super::{Figure, World};
use crate::{Diagnostic, Gpu};
use glam::Vec3;
use std::ops::Range;
use std::sync::Arc;

#[derive(Clone)]
pub struct Frame {
    pub world: Arc<World>,
    /// `None` when nothing deforms.
    pub surfaces: Option<Surfaces>,
    pub strands: Vec<Strand>,
}

/// One unbroken piece of a rope or a spring.
#[derive(Clone, Debug)]
pub struct Strand {
    pub entity: Arc<str>,
    pub is_spring: bool,
    /// Of the material, from its area.
    pub radius: f32,
    /// Two or more world positions, each with its unstretched distance from the `from` end, to which a texture clings.
    pub points: Vec<(Vec3, f32)>,
    /// Whether the first and the last point are broken ends.
    pub frayed: [bool; 2],
}

/// Every deforming surface, in buffers that the solver wrote.
#[derive(Clone)]
pub struct Surfaces {
    /// [`Vertex`] values. The buffer is used again once every clone is dropped, so hold one until the draw is submitted.
    pub vertices: Arc<wgpu::Buffer>,
    /// `u32` triangle lists, anticlockwise from the side that the normals face.
    pub indices: wgpu::Buffer,
    /// A copy of the solver's particles, if one was asked for, to be held as `vertices` is.
    pub particles: Option<Arc<wgpu::Buffer>>,
    pub list: Vec<Surface>,
    pub(super) gpu: Gpu,
}

impl Surfaces {
    /// Waits for a copy of the vertices and the indices.
    pub fn read(&self, gpu: &Gpu) -> Result<(Vec<Vertex>, Vec<u32>), Diagnostic> {
        let whole_vertices = self.vertices.size() - self.vertices.size() % size_of::<Vertex>() as u64;
        Ok((gpu.download(&self.vertices, 0..whole_vertices)?, gpu.download(&self.indices, 0..self.indices.size())?))
    }
}

#[derive(Clone, Debug)]
pub struct Surface {
    pub entity: Arc<str>,
    /// Vertex positions are offsets from this point, along the world's axes.
    pub origin: Vec3,
    pub indices: Range<u32>,
    pub base_vertex: i32,
    pub first_particle: u32,
    pub figure: Figure,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Vertex {
    pub position: Vec3,
    pub u: f32,
    pub normal: Vec3,
    pub v: f32,
    /// Along increasing `u`.
    pub tangent: Vec3,
    /// The side of the bitangent, as in glTF, by its sign. Its size rises from 1 towards 2 at a frayed edge.
    pub handedness: f32,
}
