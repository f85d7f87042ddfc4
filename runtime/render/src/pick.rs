//! Reads back the picking pass, which writes an entity id, a depth and a normal for each pixel.

use glam::{Vec3, vec3};
use halyard_core::Diagnostic;
use halyard_gpu::Gpu;
use std::collections::BTreeSet;
use std::sync::Arc;

/// The surface under a pixel, in world space.
#[derive(Clone, Debug, PartialEq)]
pub struct Hit {
    pub entity: Arc<str>,
    pub point: Vec3,
    /// Of unit length, on the side that faces the camera.
    pub normal: Vec3,
}

/// What `shade_id` of `render/silhouette.wgsl` writes.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
struct Texel {
    id: u32,
    depth: f32,
    normal: [i16; 4],
}

/// A pick that has been submitted and not yet read back. Any thread may wait for it.
pub struct Pick {
    pub(super) gpu: Gpu,
    pub(super) readback: wgpu::Buffer,
    pub(super) entities: Vec<Arc<str>>,
    /// Where the first pixel's ray has a view depth of 0.
    pub(super) origin: Vec3,
    /// Through the centre of the first pixel, scaled to a view depth of one metre.
    pub(super) ray: Vec3,
}

impl Pick {
    /// What the first pixel shows, or `None` for the sky.
    pub fn wait(self) -> Result<Option<Hit>, Diagnostic> {
        let texel = self.gpu.read::<Texel>(&self.readback, size_of::<Texel>() as u64)?[0];
        let [x, y, z, _] = texel.normal.map(f32::from);
        Ok(self.entity(texel.id).map(|entity| Hit {
            entity,
            point: self.origin + self.ray * texel.depth,
            normal: vec3(x, y, z).normalize_or(-self.ray.normalize()),
        }))
    }

    /// Every entity that any of the pixels shows.
    pub fn wait_for_all(self) -> Result<BTreeSet<Arc<str>>, Diagnostic> {
        let texels = self.gpu.read::<Texel>(&self.readback, self.readback.size())?;
        let ids: BTreeSet<_> = texels.iter().map(|texel| texel.id).collect();
        Ok(ids.into_iter().filter_map(|id| self.entity(id)).collect())
    }

    fn entity(&self, id: u32) -> Option<Arc<str>> {
        self.entities.get((id as usize).checked_sub(1)?).cloned()
    }
}
