//! Records a draw list's batches in each kind of pass.
//!
//! Every `record` method expects bind group 0 to be set, and the lit ones group 1 too. Those that take the projection
//! of their pass frustum-cull the rigid instances.

use super::{Batch, DrawList};
use crate::casters::Caster;
use crate::draw_items::MeshSource;
use crate::frustum::Frustum;
use crate::instance::flag;
use crate::surface_pipelines::{DrawMode, PipelineKey};
use glam::Mat4;
use halyard_physics::Vertex;

impl DrawList<'_> {
    pub fn record_shadows(&self, pass: &mut wgpu::RenderPass, clip_from_eye: &Mat4) {
        self.record(pass, clip_from_eye, Batch::shadow_key);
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
                    (MeshSource::Imported(index) | MeshSource::Skinned(index), _) => {
                        (&self.imported[index][0], &self.imported[index][1])
                    }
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
