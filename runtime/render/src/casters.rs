//! What the shadow passes of lamps and of the sky need to know of an instance, to choose whether to draw it.

use super::draw_items::{DrawItem, MeshSource};
use super::instance::flag;
use super::{Bounds, Camera};
use glam::Vec3;
use halyard_physics::LiveEntity;
use halyard_scene::Shape;

/// Room for a deforming body to be drawn outside the bounds that its readings give, as between two ticks. In metres.
const DEFORMING_MARGIN: f32 = 0.5;

pub struct Caster {
    /// An index into the draw list's entities.
    pub entity: usize,
    /// In eye space. `None` if they are unknown.
    pub bounds: Option<Bounds>,
    /// The middle one of its three dimensions, in metres: small for a pole, and large for a wall.
    pub breadth: f32,
    pub is_rigid: bool,
    pub is_emissive: bool,
    /// A digest of the material parameters that decide where it has holes.
    pub coverage: u32,
}

impl Caster {
    /// `entity` is the one at `index` in the draw list's entities.
    pub fn new(item: &DrawItem, index: usize, entity: &LiveEntity, camera: &Camera) -> Self {
        let (instance, source) = (&item.material.instance, item.mesh_range.source);
        let deforming = || {
            let bounds = Bounds::of(entity)?;
            Some(Bounds::around(camera.to_eye(bounds.center()), (bounds.max - bounds.min) / 2.0 + DEFORMING_MARGIN))
        };
        // Its own size, and not that of its bounds, which changes as it turns.
        let shape = entity.spec.collider.as_ref().map(|collider| &collider.shape);
        let corners = entity.spec.rigid_mesh().map(|mesh| mesh.bounds()).or_else(|| shape.and_then(Shape::bounds));
        let breadth = match (source, corners) {
            (MeshSource::Tubes, _) => 0.0,
            (MeshSource::Surfaces | MeshSource::Skinned(_), _) | (_, None) => f32::MAX,
            (_, Some([min, max])) => median(max - min),
        };
        let alpha = [instance.opacity, instance.alpha_cutoff, instance.tiling.x, instance.tiling.y];
        let words = alpha.map(f32::to_bits).into_iter().chain([item.material.group as u32]);
        let flags = instance.flags & (flag::CUT_OUT | flag::BLENDED);
        Self {
            entity: index,
            bounds: if source.is_rigid() { item.bounds } else { item.bounds.or_else(deforming) },
            breadth,
            is_rigid: source.is_rigid(),
            is_emissive: instance.emissive != Vec3::ZERO,
            coverage: words.fold(flags, |digest, word| (digest ^ word).wrapping_mul(0x9e37_79b1).rotate_left(13)),
        }
    }
}

fn median(size: Vec3) -> f32 {
    size.x.min(size.y).max(size.x.max(size.y).min(size.z))
}
