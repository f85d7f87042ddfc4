//! Turns a frame into instances and draw calls, which every pass shares.
//!
//! Pieces with the same triangles and textures are one call, whatever the numbers of their materials. What blends is
//! ordered from back to front. Every `record` method expects group 0 to be set, and the lit ones group 1 too.
//! Each takes the projection of its pass, and leaves out the rigid things that lie outside it.

use super::attributes::Attributes;
use super::frustum::Frustum;
use super::gathering::{Gathering, Piece, Run, Source};
use super::instance::flag;
use super::looks::Looks;
use super::meshes::{Buffers, Meshes};
use super::shapes::Shapes;
use super::surface_pipelines::{Purpose, Style, SurfacePipelines};
use super::textures::Textures;
use super::tubes::Tubes;
use super::{Bounds, Shot};
use glam::Mat4;
use halyard_gpu::Gpu;
use halyard_physics::{Frame, Surfaces, Vertex};
use std::cmp::Reverse;
use std::ops::Range;
use std::sync::Arc;
use wgpu::util::{BufferInitDescriptor, DeviceExt};

/// The flags by which passes choose their draws.
const TELLING: u32 = flag::SELECTED | flag::GROUND | flag::CUT_OUT;

/// What stays on the GPU from one picture to the next.
pub struct Stock {
    shapes: Shapes,
    meshes: Meshes,
    attributes: Attributes,
    textures: Textures,
}

impl Stock {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            shapes: Shapes::new(&gpu.device),
            meshes: Meshes::default(),
            attributes: Attributes::new(&gpu.device),
            textures: Textures::new(gpu),
        }
    }

    /// To be called once for each picture.
    pub fn free_unused(&self) {
        self.meshes.free_unused();
        self.attributes.free_unused();
        self.textures.free_unused();
    }
}

struct Draw {
    style: Style,
    run: Run,
    group: usize,
    /// Of these, all of its instances share those that are [`TELLING`].
    flags: u32,
    instances: Range<u32>,
}

impl Draw {
    fn is_outlined(&self) -> bool {
        self.flags & (flag::SELECTED | flag::GROUND) == flag::SELECTED
    }
}

pub struct Draws<'a> {
    pipelines: &'a SurfacePipelines,
    shapes: &'a Shapes,
    surfaces: Option<&'a Surfaces>,
    imported: Vec<Buffers>,
    tubes: Buffers,
    instances: wgpu::Buffer,
    /// Of each instance.
    bounds: Vec<Option<Bounds>>,
    groups: Vec<wgpu::BindGroup>,
    no_attributes: &'a wgpu::BindGroup,
    samples: u32,
    list: Vec<Draw>,
    /// In the world.
    pub casters: Vec<Bounds>,
    /// The entity of id `n` is at `n - 1`; 0 is the sky.
    pub entities: Vec<Arc<str>>,
}

impl<'a> Draws<'a> {
    /// Ropes and springs are at least `least_width` pixels wide.
    pub fn new(
        device: &wgpu::Device,
        (stock, pipelines): (&'a Stock, &'a SurfacePipelines),
        frame: &'a Frame,
        shot: &Shot,
        least_width: f32,
    ) -> Self {
        let looks = Looks::new(&frame.world, &stock.textures, shot.quality);
        let (pieces, imported, casters, entities) = Default::default();
        let attributes = &stock.attributes;
        let mut gathering = Gathering { frame, shot, looks, attributes, pieces, imported, casters, entities };
        let mut tubes = Tubes::new(shot, least_width, device.limits().max_buffer_size);
        gathering.add_surfaces();
        gathering.add_strands(&mut tubes);
        gathering.add_solids(device, &stock.shapes, &stock.meshes);
        gathering.add_grid(&stock.shapes);

        let batch = |Piece { style, distance, run, look, .. }: &Piece| {
            // The bits of a distance, which is never negative, are in its own order.
            let place = (*style, Reverse(distance.to_bits()), run.source);
            (place, run.indices.start, run.indices.end, run.base_vertex, look.group, look.instance.flags & TELLING)
        };
        let pieces = &gathering.pieces;
        let mut order: Vec<_> = pieces.iter().map(batch).zip(0..).collect();
        order.sort_unstable();
        let (mut instances, mut list) = (Vec::with_capacity(order.len()), Vec::new());
        for alike in order.chunk_by(|a, b| a.0 == b.0) {
            let (Piece { style, run, look, .. }, first) = (pieces[alike[0].1].clone(), instances.len() as u32);
            instances.extend(alike.iter().map(|&(_, at): &(_, usize)| pieces[at].look.instance));
            let instances = first..instances.len() as u32;
            list.push(Draw { style, run, group: look.group, flags: look.instance.flags, instances });
        }
        list.retain(|draw| !draw.run.indices.is_empty());

        let upload = |label, contents, usage| {
            device.create_buffer_init(&BufferInitDescriptor { label: Some(label), contents, usage })
        };
        Self {
            pipelines,
            shapes: &stock.shapes,
            surfaces: frame.surfaces.as_ref(),
            imported: gathering.imported,
            tubes: [
                upload("tubes", bytemuck::cast_slice(&tubes.vertices), wgpu::BufferUsages::VERTEX),
                upload("tubes", bytemuck::cast_slice(&tubes.indices), wgpu::BufferUsages::INDEX),
            ],
            instances: upload("instances", bytemuck::cast_slice(&instances), wgpu::BufferUsages::VERTEX),
            bounds: order.iter().map(|&(_, at)| pieces[at].bounds).collect(),
            groups: gathering.looks.groups,
            no_attributes: &attributes.blank,
            samples: shot.quality.samples(),
            list,
            casters: gathering.casters,
            entities: gathering.entities,
        }
    }

    pub fn record_shadows(&self, pass: &mut wgpu::RenderPass, clip_from_eye: &Mat4) {
        self.record(pass, clip_from_eye, |draw| {
            let has_holes = draw.flags & flag::CUT_OUT != 0 || draw.style >= Style::Fading;
            (draw.flags & flag::GROUND == 0).then_some(if has_holes {
                Purpose::ShadowWithHoles
            } else {
                Purpose::Shadow
            })
        });
    }

    /// The depth of whatever is rigid and has no holes, so that what it hides is never shaded.
    pub fn record_depth(&self, pass: &mut wgpu::RenderPass, clip_from_eye: &Mat4) {
        let samples = self.samples;
        self.record(pass, clip_from_eye, |&Draw { style, flags, ref run, .. }| {
            let is_whole = style < Style::Fading && flags & flag::CUT_OUT == 0 && run.source.is_rigid();
            is_whole.then_some(Purpose::Depth { style, samples })
        });
    }

    /// What goes before the sky.
    pub fn record_opaque(&self, pass: &mut wgpu::RenderPass, clip_from_eye: &Mat4) {
        let samples = self.samples;
        self.record(pass, clip_from_eye, |&Draw { style, .. }| {
            (style < Style::Fading).then_some(Purpose::Lit { style, samples })
        });
    }

    /// What goes after the sky, with the grid that stands in for a floor.
    pub fn record_blended(&self, pass: &mut wgpu::RenderPass, clip_from_eye: &Mat4) {
        let samples = self.samples;
        self.record(pass, clip_from_eye, |&Draw { style, .. }| {
            (style >= Style::Fading).then_some(Purpose::Lit { style, samples })
        });
    }

    pub fn record_ids(&self, pass: &mut wgpu::RenderPass, clip_from_eye: &Mat4) {
        self.record(pass, clip_from_eye, |draw| (draw.style != Style::Grid).then_some(Purpose::Id));
    }

    pub fn has_outlines(&self) -> bool {
        self.list.iter().any(Draw::is_outlined)
    }

    /// Where the selection lies.
    pub fn record_mask(&self, pass: &mut wgpu::RenderPass, clip_from_eye: &Mat4) {
        self.record(pass, clip_from_eye, |draw| draw.is_outlined().then_some(Purpose::Mask));
    }

    /// Records the draws that have a purpose in this pass, changing only the state that differs from one to the next.
    fn record(&self, pass: &mut wgpu::RenderPass, clip_from_eye: &Mat4, purpose_of: impl Fn(&Draw) -> Option<Purpose>) {
        let (mut last_purpose, mut last_source, mut last_group, mut last_attributes) = (None, None, None, None);
        let (sides, mut shown) = (Frustum::of(clip_from_eye), Vec::new());
        for draw in &self.list {
            let Some(purpose) = purpose_of(draw) else { continue };
            let bounds = &self.bounds[draw.instances.start as usize..draw.instances.end as usize];
            shown.clear();
            shown.extend(bounds.iter().map(|it| it.is_none_or(|it| sides.may_show(it))));
            if !shown.contains(&true) {
                continue;
            }
            if last_purpose.is_none() {
                pass.set_vertex_buffer(1, self.instances.slice(..));
            }
            if last_purpose.replace(purpose) != Some(purpose) {
                let Some(pipeline) = self.pipelines.get(purpose) else { return };
                pass.set_pipeline(pipeline);
            }
            let group = if matches!(purpose, Purpose::Shadow | Purpose::Depth { .. }) { 0 } else { draw.group };
            if last_group.replace(group) != Some(group) {
                pass.set_bind_group(2, &self.groups[group], &[]);
            }
            let attributes = draw.run.attributes.as_ref().map_or(self.no_attributes, |attributes| &attributes.group);
            if last_attributes.replace(attributes) != Some(attributes) {
                pass.set_bind_group(3, attributes, &[]);
            }
            // The shader finds attributes by vertex index, so that must count from the body's own first vertex.
            let skipped = if draw.run.attributes.is_some() { draw.run.base_vertex } else { 0 };
            if last_source.replace((draw.run.source, skipped)) != Some((draw.run.source, skipped)) {
                let (vertices, indices) = match (draw.run.source, self.surfaces) {
                    (Source::Surfaces, Some(surfaces)) => (&*surfaces.vertices, &surfaces.indices),
                    (Source::Imported(number), _) => (&self.imported[number][0], &self.imported[number][1]),
                    (Source::Tubes, _) => (&self.tubes[0], &self.tubes[1]),
                    _ => (&self.shapes.vertices, &self.shapes.indices),
                };
                pass.set_vertex_buffer(0, vertices.slice(skipped as u64 * Vertex::LAYOUT.array_stride..));
                pass.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint32);
            }
            let mut first = draw.instances.start;
            for alike in shown.chunk_by(|a, b| a == b) {
                let end = first + alike.len() as u32;
                if alike[0] {
                    pass.draw_indexed(draw.run.indices.clone(), draw.run.base_vertex - skipped, first..end);
                }
                first = end;
            }
        }
    }
}
