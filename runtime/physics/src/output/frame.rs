//! What the renderer is given: the poses and vertices of one tick, which later ticks do not change.

use crate::{TopologyView, World};
use glam::Vec3;
use halyard_core::Diagnostic;
use halyard_geometry::mesh::DrawnPart;
use halyard_gpu::Gpu;
use halyard_scene::{Entity, Settings};
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

/// All that deforms, as it was after one tick. Later ticks leave it alone.
#[derive(Clone)]
pub struct Frame {
    pub world: Arc<World>,
    /// Cloths and soft bodies, or `None` when there are none.
    pub surfaces: Option<Surfaces>,
    /// Ropes and springs.
    pub strands: Vec<Strand>,
}

impl fmt::Debug for Frame {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Frame")
            .field("surfaces", &self.surfaces)
            .field("strands", &self.strands)
            .finish_non_exhaustive()
    }
}

/// One unbroken piece of a rope or a spring.
#[derive(Clone, Debug)]
pub struct Strand {
    /// The name of the rope or the spring. Its pieces share it.
    pub entity: Arc<str>,
    /// A spring is straight, and its coils are left to whoever draws it.
    pub is_spring: bool,
    /// In metres, from the area of its cross-section.
    pub radius: f32,
    /// Two or more world positions, each with its unstretched distance from the `from` end, for texturing.
    pub points: Vec<(Vec3, f32)>,
    /// Whether the first and the last point are broken ends.
    pub frayed: [bool; 2],
}

impl Strand {
    pub fn whole_rope(entity: &str, radius: f32, points: Vec<(Vec3, f32)>) -> Self {
        Self { entity: entity.into(), is_spring: false, radius, points, frayed: [false; 2] }
    }
}

/// Every deforming surface, in buffers that the solver wrote.
///
/// Hold it until the draw is submitted: once every clone is dropped, a later tick writes over its vertices. Either
/// buffer may be another in the next frame, and may be longer than what is in use.
#[derive(Clone, Debug)]
pub struct Surfaces {
    /// The buffer is used again once every clone is dropped.
    pub vertices: Arc<wgpu::Buffer>,
    pub indices: wgpu::Buffer,
    /// A copy of the solver's particles, if one was asked for, which is reused as `vertices` is.
    pub particles: Option<Arc<wgpu::Buffer>>,
    /// One for each cloth and soft body.
    pub list: Vec<Surface>,
    pub gpu: Gpu,
}

impl Surfaces {
    /// The format of [`Self::index_buffer`].
    pub const INDEX_FORMAT: wgpu::IndexFormat = wgpu::IndexFormat::Uint32;

    /// [`Vertex`] values, with the usages `VERTEX`, `STORAGE` and `COPY_SRC`.
    pub fn vertex_buffer(&self) -> &wgpu::Buffer {
        &self.vertices
    }

    /// Triangle lists, anticlockwise from the side that the normals face, with the usages `INDEX`, `STORAGE` and
    /// `COPY_SRC`.
    pub fn index_buffer(&self) -> &wgpu::Buffer {
        &self.indices
    }

    /// Waits for a copy of the vertices and the indices.
    pub fn read(&self, gpu: &Gpu) -> Result<(Vec<Vertex>, Vec<u32>), Diagnostic> {
        let whole_vertices = self.vertices.size() - self.vertices.size() % size_of::<Vertex>() as u64;
        Ok((gpu.download(&self.vertices, 0..whole_vertices)?, gpu.download(&self.indices, 0..self.indices.size())?))
    }
}

/// One cloth or soft body: `draw_indexed(surface.indices.clone(), surface.base_vertex, 0..1)` draws it.
#[derive(Clone, Debug)]
pub struct Surface {
    /// Its name in the scene.
    pub entity: Arc<str>,
    /// Vertex positions are offsets from this point, along the world's axes.
    pub origin: Vec3,
    /// Its part of the index buffer, counted in indices. A tear or a cut changes it.
    pub indices: Range<u32>,
    /// Added to each index.
    pub base_vertex: i32,
    /// Where its particles start in [`Surfaces::particles`].
    pub first_particle: u32,
    /// Its rest pose, edges and pins.
    pub topology: TopologyView,
}

impl Surface {
    /// Its triangles, counted from its own first, by material.
    pub fn parts<'a>(&self, settings: &'a Settings, entity: &'a Entity) -> Vec<DrawnPart<'a>> {
        let count = self.indices.len() as u32 / 3;
        let Some(source) = entity.deforming_mesh() else {
            let material = settings.authored_material(entity);
            return vec![DrawnPart { triangles: 0..count, material, samplers: Default::default() }];
        };
        let mut parts: Vec<_> = settings.drawn_parts(entity, source.mesh()).collect();
        let (last, mut start) = (parts.len() - 1, 0);
        for (index, part) in parts.iter_mut().enumerate() {
            let end = self.topology.skin_parts().get(index).unwrap_or(&part.triangles).end;
            part.triangles = start..if index == last { count } else { end.clamp(start, count) };
            start = part.triangles.end;
        }
        parts
    }
}

/// An element of [`Surfaces::vertex_buffer`]. Shaders depend on these 48 bytes, so it will gain no field.
#[repr(C)]
#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Vertex {
    /// From [`Surface::origin`], along the world's axes.
    pub position: Vec3,
    /// The first texture coordinate.
    pub u: f32,
    /// Of unit length, along the world's axes.
    pub normal: Vec3,
    /// The second texture coordinate.
    pub v: f32,
    /// Along increasing `u`.
    pub tangent: Vec3,
    /// The side of the bitangent, as in glTF, by its sign. Its size rises from 1 towards 2 at a frayed edge.
    pub handedness: f32,
}

impl Vertex {
    /// Three `vec4f`: position and `u` at location 0, normal and `v` at 1, tangent and handedness at 2.
    pub const LAYOUT: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
        array_stride: size_of::<Self>() as u64,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes: &wgpu::vertex_attr_array![0 => Float32x4, 1 => Float32x4, 2 => Float32x4],
    };
}
