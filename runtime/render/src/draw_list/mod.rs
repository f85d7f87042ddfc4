//! Sorts and batches a frame's draw items into instanced draw calls, which every pass shares.
//!
//! Items with the same triangles and textures make one call, whatever their material parameters. Blended items are
//! sorted back to front.

mod passes;

use super::attributes::AttributeCache;
use super::casters::Caster;
use super::characters::skinning::SkinCache;
use super::draw_items::{DrawCollector, DrawItem, MeshRange};
use super::instance::flag;
use super::materials::MaterialBinder;
use super::meshes::{MeshBuffers, MeshCache};
use super::shapes::PrimitiveMeshes;
use super::surface_pipelines::{DrawMode, PipelineKey, SurfacePipelines};
use super::textures::TextureCache;
use super::tubes::Tubes;
use super::{Bounds, DrawOptions};
use halyard_gpu::Gpu;
use halyard_physics::{Frame, Surfaces};
use std::cmp::Reverse;
use std::ops::Range;
use std::sync::Arc;
use wgpu::util::{BufferInitDescriptor, DeviceExt};

/// The flags by which passes select draws. All the instances of a batch must agree on them.
const BATCH_FLAGS: u32 = flag::SELECTED | flag::GROUND | flag::CUT_OUT;

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Picture,
    /// Ropes are wider, and each mesh of a character has an id of its own.
    Picking,
}

impl Purpose {
    /// The minimum width of a rope, so that it stays visible from afar and a click need not be exact.
    fn min_rope_pixels(self) -> f32 {
        match self {
            Self::Picture => 1.7,
            Self::Picking => 7.0,
        }
    }
}

/// The geometry and textures that stay on the GPU between draws.
pub struct GpuAssets {
    shapes: PrimitiveMeshes,
    meshes: MeshCache,
    skins: SkinCache,
    attributes: AttributeCache,
    textures: TextureCache,
}

impl GpuAssets {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            shapes: PrimitiveMeshes::new(&gpu.device),
            meshes: MeshCache::default(),
            skins: SkinCache::default(),
            attributes: AttributeCache::new(&gpu.device),
            textures: TextureCache::new(gpu),
        }
    }

    /// Call once for each image drawn.
    pub fn free_unused(&self) {
        self.meshes.free_unused();
        self.skins.free_unused();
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
    /// Held so that no other list poses its characters into them.
    _posed: Vec<Arc<wgpu::Buffer>>,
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
    pub fn new(
        gpu: &Gpu,
        (assets, pipelines): (&'a GpuAssets, &'a SurfacePipelines),
        frame: &'a Frame,
        options: &DrawOptions,
        purpose: Purpose,
    ) -> Self {
        let device = &gpu.device;
        let materials = MaterialBinder::new(&frame.world, &assets.textures, options.quality);
        let (items, imported, casters, entities) = Default::default();
        let attributes = &assets.attributes;
        let mut collector = DrawCollector { frame, options, materials, attributes, items, imported, casters, entities };
        let mut tubes = Tubes::new(options, purpose.min_rope_pixels(), device.limits().max_buffer_size);
        collector.add_surfaces();
        collector.add_strands(&mut tubes);
        let posed = collector.add_characters((gpu, &pipelines.skinning), &assets.skins, purpose);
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
            _posed: posed,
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

    pub fn casters(&self) -> impl Iterator<Item = &Caster> {
        self.casters.iter().flatten()
    }
}
