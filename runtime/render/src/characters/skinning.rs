//! Poses characters' vertices in a compute pass, once for each picture. Every later pass draws them as plain meshes.

use super::tables::{Segment, SkinTables};
use crate::{layouts, mesh_vertices};
use glam::{DMat4, Vec4};
use halyard_core::Diagnostic;
use halyard_core::sources::ShaderSources;
use halyard_geometry::character::{Model, ModelPose, SkinnedMesh};
use halyard_geometry::mesh::VertexAttributes;
use halyard_gpu::Gpu;
use halyard_gpu::shader::Shader;
use halyard_physics::Vertex;
use parking_lot::Mutex;
use std::collections::BTreeMap;
use std::sync::{Arc, Weak};
use wgpu::BufferUsages;
use wgpu::util::{BufferInitDescriptor, DeviceExt};

const SHADER: &str = "render/skinning.wgsl";
const WORKGROUP_SIZE: u32 = 64;
const WORKGROUPS_PER_ROW: u32 = 1 << 15;

/// `Counts` of `render/skinning.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Counts {
    pub vertices: u32,
    pub bones: u32,
    pub weights: u32,
    pub characters: u32,
}

pub fn skinning_pipeline(gpu: &Gpu, sources: &ShaderSources) -> Result<wgpu::ComputePipeline, Diagnostic> {
    Shader::load(gpu, SHADER, sources)?.make("skinning", |module| {
        gpu.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(SHADER),
            layout: None,
            module,
            entry_point: Some("skin_vertices"),
            compilation_options: Default::default(),
            cache: None,
        })
    })
}

/// A mesh's vertices in its model's space, computed on the CPU.
pub fn posed_vertices(model: &Model, mesh: &SkinnedMesh, pose: &ModelPose) -> Vec<Vertex> {
    let (positions, mut vertices) = (mesh.posed_positions(model, pose), mesh_vertices(&mesh.mesh));
    let sources = mesh.mesh.vertices.iter().map(|vertex| vertex.position as usize);
    for ((vertex, source), [normal, tangent]) in vertices.iter_mut().zip(sources).zip(mesh.posed_frames(model, pose)) {
        let orientation = pose.blend(mesh.influences_of(source)).matrix3.determinant().signum() as f32;
        let handedness = vertex.handedness * orientation;
        *vertex = Vertex { position: positions[source], normal, tangent, handedness, ..*vertex };
    }
    vertices
}

/// A model on the GPU.
pub struct Skin {
    pub vertex_count: usize,
    pub indices: wgpu::Buffer,
    pub attributes: Arc<VertexAttributes>,
    pub segments: Vec<Segment>,
    /// The most characters whose vertices and bones fit in one buffer.
    pub capacity: usize,
    /// Bindings 1 to 4. `None` if one is more than the device can bind, and the CPU must pose the vertices.
    tables: Option<[wgpu::Buffer; 4]>,
    /// Posed vertices. One is reused once no draw list holds it.
    pool: Mutex<Vec<Arc<wgpu::Buffer>>>,
}

impl Skin {
    /// `None` if it has no vertices, or exceeds the device's buffer size.
    fn upload(device: &wgpu::Device, model: &Model) -> Option<Self> {
        use bytemuck::cast_slice as bytes;
        let (source, limits) = (SkinTables::of(model), device.limits());
        let largest = size_of_val(&source.vertices[..]).max(size_of_val(&source.indices[..]));
        if !(1..=limits.max_buffer_size).contains(&(largest as u64)) {
            return None;
        }
        let max_bytes =
            limits.max_storage_buffer_binding_size.min(limits.max_buffer_size).min(i32::MAX as u64) as usize;
        let tables: [&[u8]; 4] =
            [bytes(&source.vertices), bytes(&source.starts), bytes(&source.influences), bytes(&source.displacements)];
        let fits = tables.iter().all(|table| table.len() <= max_bytes);
        let each = tables[0].len().max(model.bones.len() * size_of::<[Vec4; 3]>()).max(4 * model.rest.weights.len());
        Some(Self {
            vertex_count: source.vertices.len(),
            indices: upload(device, bytes(&source.indices), BufferUsages::INDEX),
            tables: fits.then(|| tables.map(|table| upload(device, table, BufferUsages::STORAGE))),
            capacity: (max_bytes / each).max(1),
            attributes: source.attributes.into(),
            segments: source.segments,
            pool: Mutex::default(),
        })
    }

    /// Submits the work, and returns the vertices of each pose in turn. There are from one to `capacity` poses.
    pub fn pose(
        &self,
        (gpu, pipeline): (&Gpu, &wgpu::ComputePipeline),
        model: &Model,
        poses: &[&ModelPose],
    ) -> Arc<wgpu::Buffer> {
        let device = &gpu.device;
        let Some([bound, starts, influences, displacements]) = &self.tables else {
            let posed = |pose| model.meshes.iter().flat_map(move |mesh| posed_vertices(model, mesh, pose));
            let vertices: Vec<_> = poses.iter().copied().flat_map(posed).collect();
            return upload(device, bytemuck::cast_slice(&vertices), BufferUsages::VERTEX).into();
        };
        let bones = poses.iter().flat_map(|pose| &pose.bones).map(|&bone| DMat4::from(bone).as_mat4());
        let bones: Vec<_> = bones.map(|matrix| [0, 1, 2].map(|row| matrix.row(row))).collect();
        let weights: Vec<_> = poses.iter().flat_map(|pose| &pose.weights).map(|&weight| weight as f32).collect();
        let counts = Counts {
            vertices: self.vertex_count as u32,
            bones: model.bones.len() as u32,
            weights: model.rest.weights.len() as u32,
            characters: poses.len() as u32,
        };
        let posed = self.pooled_buffer(device, (poses.len() * self.vertex_count * size_of::<Vertex>()) as u64);
        let uniform = upload(device, bytemuck::bytes_of(&counts), BufferUsages::UNIFORM);
        let bones = upload(device, bytemuck::cast_slice(&bones), BufferUsages::STORAGE);
        let weights = upload(device, bytemuck::cast_slice(&weights), BufferUsages::STORAGE);
        let buffers = [&uniform, bound, starts, influences, displacements, &bones, &weights, &*posed];
        let resources = std::array::from_fn::<_, 8, _>(|at| (at as u32, buffers[at].as_entire_binding()));
        let group = layouts::group(device, &pipeline.get_bind_group_layout(0), resources);

        let mut encoder = device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        let workgroups = (counts.vertices * counts.characters).div_ceil(WORKGROUP_SIZE);
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.dispatch_workgroups(workgroups.min(WORKGROUPS_PER_ROW), workgroups.div_ceil(WORKGROUPS_PER_ROW), 1);
        drop(pass);
        gpu.submit([encoder.finish()]);
        posed
    }

    fn pooled_buffer(&self, device: &wgpu::Device, size: u64) -> Arc<wgpu::Buffer> {
        let mut pool = self.pool.lock();
        let is_free = |buffer: &Arc<wgpu::Buffer>| Arc::strong_count(buffer) == 1;
        if let Some(buffer) = pool.iter().find(|buffer| is_free(buffer) && buffer.size() >= size) {
            return buffer.clone();
        }
        pool.retain(|buffer| !is_free(buffer));
        let usage = BufferUsages::STORAGE | BufferUsages::VERTEX;
        pool.push_mut(layouts::buffer(device, "posed vertices", size as usize, usage).into()).clone()
    }
}

fn upload(device: &wgpu::Device, bytes: &[u8], usage: BufferUsages) -> wgpu::Buffer {
    // A binding must hold at least one element.
    let contents = if bytes.is_empty() { &[0; 64] } else { bytes };
    device.create_buffer_init(&BufferInitDescriptor { label: Some("skinning"), contents, usage })
}

/// Each model is uploaded when first drawn. Keyed by address, which the `Weak` keeps from being reused.
#[derive(Default)]
pub struct SkinCache(Mutex<BTreeMap<usize, CachedSkin>>);

type CachedSkin = (Weak<Model>, Option<Arc<Skin>>);

impl SkinCache {
    pub fn skin(&self, device: &wgpu::Device, model: &Arc<Model>) -> Option<Arc<Skin>> {
        let upload = || (Arc::downgrade(model), Skin::upload(device, model).map(Arc::new));
        self.0.lock().entry(Arc::as_ptr(model).addr()).or_insert_with(upload).1.clone()
    }

    pub fn free_unused(&self) {
        self.0.lock().retain(|_, (model, _)| model.strong_count() > 0);
    }
}
