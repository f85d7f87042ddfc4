//! Sorts and batches a frame's draw items into instanced draw calls, which every pass shares.
//!
//! Items with the same triangles and textures make one call, whatever their material parameters. Blended items are
//! sorted back to front. Every `record` method expects bind group 0 to be set, and the lit ones group 1 too. Each takes
//! the projection of its pass, and frustum-culls the rigid instances.

use super::attributes::AttributeCache;
use super::casters::Caster;
use super::draw_items::{DrawCollector, DrawItem, MeshRange, MeshSource};
use super::frustum::Frustum;
use super::instance::flag;
use super::materials::MaterialBinder;
use super::meshes::{MeshBuffers, MeshCache};
use super::shapes::PrimitiveMeshes;
use super::surface_pipelines::{DrawMode, PipelineKey, SurfacePipelines};
use super::textures::TextureCache;
use super::tubes::Tubes;
use super::{Bounds, DrawOptions};
use glam::Mat4;
use halyard_gpu::Gpu;
use halyard_physics::{Frame, Surfaces, Vertex};
use std::cmp::Reverse;
use std::ops::Range;
use std::sync::Arc;
use wgpu::util::{BufferInitDescriptor, DeviceExt};

/// The flags by which passes select draws. All the instances of a batch must agree on them.
const BATCH_FLAGS: u32 = flag::SELECTED | flag::GROUND | flag::CUT_OUT;

/// The geometry and textures that stay on the GPU between draws.
pub struct GpuAssets {
    shapes: PrimitiveMeshes,
    meshes: MeshCache,
    attributes: AttributeCache,
    textures: TextureCache,
}

impl GpuAssets {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            shapes: PrimitiveMeshes::new(&gpu.device),
            meshes: MeshCache::default(),
            attributes: AttributeCache::new(&gpu.device),
            textures: TextureCache::new(gpu),
        }
    }

    /// Call once for each image drawn.
    pub fn free_unused(&self) {
        self.meshes.free_unused();
        self.attributes.free_unused();
        self.textures.free_unused();
    }
}

struct Batch {
    mode: DrawMode,
    mesh_range: MeshRange,
    group: usize,
    /// The first instance's flags. All instances share those in [`BATCH_FLAGS`].
    flags: u32,
    instances: Range<u32>,
}

impl Batch {
    fn is_outlined(&self) -> bool {
        self.flags & (flag::SELECTED | flag::GROUND) == flag::SELECTED
    }

    fn shadow_key(&self) -> Option<PipelineKey> {
        let is_masked = self.flags & flag::CUT_OUT != 0 || self.mode >= DrawMode::Fading;
        let key = if is_masked { PipelineKey::MaskedShadow } else { PipelineKey::Shadow };
        (self.flags & flag::GROUND == 0).then_some(key)
    }
}

pub struct DrawList<'a> {
    pipelines: &'a SurfacePipelines,
    shapes: &'a PrimitiveMeshes,
    surfaces: Option<&'a Surfaces>,
    imported: Vec<MeshBuffers>,
    tubes: MeshBuffers,
    instances: wgpu::Buffer,
    /// The culling bounds of each instance.
    bounds: Vec<Option<Bounds>>,
    /// One for each instance. The ground casts no shadow.
    casters: Vec<Option<Caster>>,
    /// The materials' textures.
    pub groups: Vec<wgpu::BindGroup>,
    no_attributes: &'a wgpu::BindGroup,
    samples: u32,
    list: Vec<Batch>,
    /// The world bounds of the shadow casters.
    pub extents: Vec<Bounds>,
    /// The entity of id `n` is at `n - 1`; 0 is the sky.
    pub entities: Vec<Arc<str>>,
}

impl<'a> DrawList<'a> {
    /// Ropes and springs are at least `min_rope_pixels` wide.
    pub fn new(
        device: &wgpu::Device,
        (assets, pipelines): (&'a GpuAssets, &'a SurfacePipelines),
        frame: &'a Frame,
        options: &DrawOptions,
        min_rope_pixels: f32,
    ) -> Self {
        let materials = MaterialBinder::new(&frame.world, &assets.textures, options.quality);
        let (items, imported, casters, entities) = Default::default();
        let attributes = &assets.attributes;
        let mut collector = DrawCollector { frame, options, materials, attributes, items, imported, casters, entities };
        let mut tubes = Tubes::new(options, min_rope_pixels, device.limits().max_buffer_size);
        collector.add_surfaces();
        collector.add_strands(&mut tubes);
        collector.add_rigid(device, &assets.shapes, &assets.meshes);
        collector.add_grid(&assets.shapes);

        let sort_key = |DrawItem { mode, distance, mesh_range, material, .. }: &DrawItem| {
            // Non-negative floats sort as their bits do.
            let depth_order = (*mode, Reverse(distance.to_bits()), mesh_range.source);
            (
                depth_order,
                mesh_range.indices.start,
                mesh_range.indices.end,
                mesh_range.base_vertex,
                material.group,
                material.instance.flags & BATCH_FLAGS,
            )
        };
        let items = &collector.items;
        let mut order: Vec<_> = items.iter().map(sort_key).zip(0..).collect();
        order.sort_unstable();
        let (mut instances, mut list) = (Vec::with_capacity(order.len()), Vec::new());
        for same in order.chunk_by(|a, b| a.0 == b.0) {
            let (DrawItem { mode, mesh_range, material, .. }, first) =
                (items[same[0].1].clone(), instances.len() as u32);
            instances.extend(same.iter().map(|&(_, at): &(_, usize)| items[at].material.instance));
            let instances = first..instances.len() as u32;
            list.push(Batch { mode, mesh_range, group: material.group, flags: material.instance.flags, instances });
        }
        list.retain(|draw| !draw.mesh_range.indices.is_empty());

        let entities: Vec<_> = collector.entities.iter().map(|name| &frame.world.entities[name]).collect();
        let caster = |item: &DrawItem| {
            let instance = &item.material.instance;
            let index = (instance.id as usize).checked_sub(1).filter(|_| !instance.has(flag::GROUND))?;
            Some(Caster::new(item, index, entities[index], &options.camera))
        };
        let upload = |label, contents, usage| {
            device.create_buffer_init(&BufferInitDescriptor { label: Some(label), contents, usage })
        };
        Self {
            pipelines,
            shapes: &assets.shapes,
            surfaces: frame.surfaces.as_ref(),
            imported: collector.imported,
            tubes: [
                upload("tubes", bytemuck::cast_slice(&tubes.vertices), wgpu::BufferUsages::VERTEX),
                upload("tubes", bytemuck::cast_slice(&tubes.indices), wgpu::BufferUsages::INDEX),
            ],
            instances: upload("instances", bytemuck::cast_slice(&instances), wgpu::BufferUsages::VERTEX),
            bounds: order.iter().map(|&(_, at)| items[at].bounds).collect(),
            casters: order.iter().map(|&(_, at)| caster(&items[at])).collect(),
            groups: collector.materials.groups,
            no_attributes: &attributes.blank,
            samples: options.quality.samples(),
            list,
            extents: collector.casters,
            entities: collector.entities,
        }
    }

    pub fn record_shadows(&self, pass: &mut wgpu::RenderPass, clip_from_eye: &Mat4) {
        self.record(pass, clip_from_eye, Batch::shadow_key);
    }

    pub fn casters(&self) -> impl Iterator<Item = &Caster> {
        self.casters.iter().flatten()
    }

    /// As [`Self::record_shadows`], but the caller does the culling.
    pub fn record_casters(&self, pass: &mut wgpu::RenderPass, is_drawn: impl Fn(&Caster) -> bool) {
        self.record_where(pass, |instance| self.casters[instance].as_ref().is_some_and(&is_drawn), Batch::shadow_key);
    }

    /// The depth prepass, of rigid opaque meshes with no alpha test.
    pub fn record_depth(&self, pass: &mut wgpu::RenderPass, clip_from_eye: &Mat4) {
        let samples = self.samples;
        self.record(pass, clip_from_eye, |&Batch { mode, flags, ref mesh_range, .. }| {
            let is_occluder = mode < DrawMode::Fading && flags & flag::CUT_OUT == 0 && mesh_range.source.is_rigid();
            is_occluder.then_some(PipelineKey::Depth { mode, samples })
        });
    }

    /// The opaque draws, which precede the sky.
    pub fn record_opaque(&self, pass: &mut wgpu::RenderPass, clip_from_eye: &Mat4) {
        let samples = self.samples;
        self.record(pass, clip_from_eye, |&Batch { mode, .. }| {
            (mode < DrawMode::Fading).then_some(PipelineKey::Lit { mode, samples })
        });
    }

    /// The blended draws and the reference grid, which follow the sky.
    pub fn record_blended(&self, pass: &mut wgpu::RenderPass, clip_from_eye: &Mat4) {
        let samples = self.samples;
        self.record(pass, clip_from_eye, |&Batch { mode, .. }| {
            (mode >= DrawMode::Fading).then_some(PipelineKey::Lit { mode, samples })
        });
    }

    /// Everything but the ground, translucent and unlit. It is last in the forward pass.
    pub fn record_ghost(&self, pass: &mut wgpu::RenderPass, clip_from_eye: &Mat4) {
        let key = PipelineKey::Ghost { samples: self.samples };
        self.record(pass, clip_from_eye, |draw| (draw.flags & flag::GROUND == 0).then_some(key));
    }

    pub fn record_ids(&self, pass: &mut wgpu::RenderPass, clip_from_eye: &Mat4) {
        self.record(pass, clip_from_eye, |draw| (draw.mode != DrawMode::Grid).then_some(PipelineKey::Id));
    }

    pub fn has_outlines(&self) -> bool {
        self.list.iter().any(Batch::is_outlined)
    }

    /// The selection's mask, for its outline.
    pub fn record_mask(&self, pass: &mut wgpu::RenderPass, clip_from_eye: &Mat4) {
        self.record(pass, clip_from_eye, |draw| draw.is_outlined().then_some(PipelineKey::Mask));
    }

    fn record(
        &self,
        pass: &mut wgpu::RenderPass,
        clip_from_eye: &Mat4,
        key_of: impl Fn(&Batch) -> Option<PipelineKey>,
    ) {
        let frustum = Frustum::new(clip_from_eye);
        self.record_where(pass, |instance| self.bounds[instance].is_none_or(|it| frustum.may_contain(it)), key_of);
    }

    /// Records the draws for which `key_of` names a pipeline, and skips redundant state changes.
    fn record_where(
        &self,
        pass: &mut wgpu::RenderPass,
        is_visible: impl Fn(usize) -> bool,
        key_of: impl Fn(&Batch) -> Option<PipelineKey>,
    ) {
        let (mut last_key, mut last_source, mut last_group, mut last_attributes) = (None, None, None, None);
        let mut visible = Vec::new();
        for draw in &self.list {
            let Some(key) = key_of(draw) else { continue };
            visible.clear();
            visible.extend(draw.instances.clone().map(|instance| is_visible(instance as usize)));
            if !visible.contains(&true) {
                continue;
            }
            if last_key.is_none() {
                pass.set_vertex_buffer(1, self.instances.slice(..));
            }
            if last_key.replace(key) != Some(key) {
                let Some(pipeline) = self.pipelines.get(key) else { return };
                pass.set_pipeline(pipeline);
            }
            let group = if matches!(key, PipelineKey::Shadow | PipelineKey::Depth { .. }) { 0 } else { draw.group };
            if last_group.replace(group) != Some(group) {
                pass.set_bind_group(2, &self.groups[group], &[]);
            }
            let attributes =
                draw.mesh_range.attributes.as_ref().map_or(self.no_attributes, |attributes| &attributes.group);
            if last_attributes.replace(attributes) != Some(attributes) {
                pass.set_bind_group(3, attributes, &[]);
            }
            // The shader looks attributes up by vertex index, which must therefore start at the body's own first
            // vertex.
            let vertex_offset = if draw.mesh_range.attributes.is_some() { draw.mesh_range.base_vertex } else { 0 };
            if last_source.replace((draw.mesh_range.source, vertex_offset))
                != Some((draw.mesh_range.source, vertex_offset))
            {
                let (vertices, indices) = match (draw.mesh_range.source, self.surfaces) {
                    (MeshSource::Surfaces, Some(surfaces)) => (&*surfaces.vertices, &surfaces.indices),
                    (MeshSource::Imported(index), _) => (&self.imported[index][0], &self.imported[index][1]),
                    (MeshSource::Tubes, _) => (&self.tubes[0], &self.tubes[1]),
                    _ => (&self.shapes.vertices, &self.shapes.indices),
                };
                pass.set_vertex_buffer(0, vertices.slice(vertex_offset as u64 * Vertex::LAYOUT.array_stride..));
                pass.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint32);
            }
            let mut first = draw.instances.start;
            for same in visible.chunk_by(|a, b| a == b) {
                let end = first + same.len() as u32;
                if same[0] {
                    pass.draw_indexed(
                        draw.mesh_range.indices.clone(),
                        draw.mesh_range.base_vertex - vertex_offset,
                        first..end,
                    );
                }
                first = end;
            }
        }
    }
}
