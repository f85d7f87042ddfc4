//! Ambient occlusion from depth maps: the scene is drawn from directions spread over the sky, and a surface gets the
//! sky's light from those in which it is not shadowed. The maps are in world space, so what is off screen counts too.
//!
//! Still entities are drawn once into an atlas that is kept. Moving ones are drawn over a copy of it whenever the frame
//! changes, so a picture never shows an earlier frame's occlusion.

mod maps;
mod stillness;

use super::DrawOptions;
use super::casters::Caster;
use super::depth_atlas::Tiling;
use super::draw_list::DrawList;
use super::frustum::Frustum;
use super::layouts::Layouts;
use super::targets::begin;
use super::view::{View, Views};
use halyard_gpu::Gpu;
use halyard_physics::World;
pub use maps::SkyMapUniform;
use maps::SkyMaps;
#[cfg(test)]
pub use maps::SkyRing;
use std::sync::{Arc, Weak};
use stillness::Stillness;
use wgpu::{LoadOp, StoreOp};

#[derive(Default)]
pub struct SkyOcclusion {
    /// The maps and the world that the atlases hold.
    drawn: Option<(SkyMaps, Weak<World>)>,
    stillness: Stillness,
    still_atlas: Option<wgpu::TextureView>,
    whole_atlas: Option<wgpu::TextureView>,
    views: Views,
}

impl SkyOcclusion {
    /// Brings the maps up to date. Returns their atlas and their part of the `Lights` uniform.
    pub fn record(
        &mut self,
        (gpu, layouts): (&Gpu, &Layouts),
        encoder: &mut wgpu::CommandEncoder,
        (world, options, view): (&Arc<World>, &DrawOptions, &View),
        draws: &DrawList,
    ) -> (wgpu::TextureView, SkyMapUniform) {
        let (sky, drawn) = (&world.settings.sky, self.drawn.take());
        let is_wanted = sky.occlusion > 0.0 && sky.intensity > 0.0;
        let Some(maps) = is_wanted.then(|| SkyMaps::fit(&draws.extents, options)).flatten() else {
            return (Tiling::UNUSED.texture(&gpu.device, &mut self.still_atlas), SkyMapUniform::default());
        };
        let changes = self.stillness.update(world, draws, drawn.as_ref().is_none_or(|(old, _)| *old != maps));
        let is_same_world = drawn.is_some_and(|(_, old)| old.as_ptr() == Arc::as_ptr(world));
        self.drawn = Some((maps, Arc::downgrade(world)));

        let is_still = &self.stillness.is_still;
        // Ropes, and things that span less than a texel, would only add flicker.
        let is_large = |caster: &Caster| caster.breadth > maps.texel;
        let projections = maps.projections(&options.camera);
        let groups = self.views.write((gpu, layouts), view, &projections);
        let draw = |encoder: &mut wgpu::CommandEncoder, atlas: &wgpu::TextureView, load, wants_still: bool| {
            let mut pass = begin(encoder, &groups[0], None, Some((atlas, load, StoreOp::Store)));
            for (tile, projection) in projections.iter().enumerate() {
                let frustum = Frustum::new(&projection.shadow_from_eye);
                maps.tiling.select(&mut pass, tile);
                pass.set_bind_group(0, &groups[tile], &[]);
                draws.record_casters(&mut pass, |caster| {
                    is_still[caster.entity] == wants_still
                        && is_large(caster)
                        && caster.bounds.is_none_or(|bounds| frustum.may_contain(bounds))
                });
            }
        };
        let (still, uniform) =
            (maps.tiling.texture(&gpu.device, &mut self.still_atlas), maps.uniform(&options.camera, sky.occlusion));
        if changes.still {
            draw(encoder, &still, LoadOp::Clear(1.0), true);
        }
        if !draws.casters().any(|caster| !is_still[caster.entity] && is_large(caster)) {
            self.whole_atlas = None;
            return (still, uniform);
        }
        let is_current = self.whole_atlas.is_some() && is_same_world && !changes.still && !changes.any;
        let whole = maps.tiling.texture(&gpu.device, &mut self.whole_atlas);
        if !is_current {
            let (from, to) = (still.texture(), whole.texture());
            encoder.copy_texture_to_texture(from.as_image_copy(), to.as_image_copy(), from.size());
            draw(encoder, &whole, LoadOp::Load, false);
        }
        (whole, uniform)
    }
}
