//! Converts materials to shader inputs: an instance's parameters, and a bind group of textures.
//!
//! Within one draw, a material's textures are looked up once, however many entities share it.

use super::Quality;
use super::instance::{Instance, flag};
use super::mips::{TexelKind, linear_rgb};
use super::textures::{Sampling, Slots, TextureCache};
use glam::{Quat, Vec2, Vec3};
use halyard_geometry::image::Image;
use halyard_geometry::mesh::{DrawnPart, Samplers};
use halyard_physics::World;
use halyard_scene::{Alpha, Entity, Material, Outline, Shape};
use halyard_texture::WorldImages;
use std::collections::BTreeMap;
use std::sync::Arc;

const CLOTH_SHEEN: f32 = 0.5;
const CLOTH_TRANSLUCENCY: f32 = 0.3;

#[derive(Clone, Copy)]
pub struct MaterialInstance {
    pub instance: Instance,
    /// An index into [`MaterialBinder::groups`].
    pub group: usize,
}

/// The bind group and the instance flags of a material's textures.
#[derive(Clone, Copy, Default)]
struct TextureBinding {
    group: usize,
    flags: u32,
    shows_placeholder: bool,
}

pub struct MaterialBinder<'a> {
    world: &'a World,
    textures: &'a TextureCache,
    quality: Quality,
    /// Keyed by the addresses of the material, which outlives this, and of a terrain's normal map.
    bindings: BTreeMap<(usize, Option<usize>, Sampling), TextureBinding>,
    group_indices: BTreeMap<wgpu::BindGroup, usize>,
    /// The first has no textures.
    pub groups: Vec<wgpu::BindGroup>,
}

impl<'a> MaterialBinder<'a> {
    pub fn new(world: &'a World, textures: &'a TextureCache, quality: Quality) -> Self {
        let untextured = textures.group(&Slots::default(), Sampling::default());
        Self {
            world,
            textures,
            quality,
            bindings: BTreeMap::new(),
            group_indices: BTreeMap::new(),
            groups: vec![untextured],
        }
    }

    /// An instance with the identity transform.
    pub fn instance(
        &mut self,
        entity: &Entity,
        material: &'a Material,
        terrain_normals: Option<&Arc<Image>>,
    ) -> MaterialInstance {
        self.instance_with_samplers(entity, material, Samplers::default(), terrain_normals)
    }

    pub fn part_instance(&mut self, entity: &Entity, part: &DrawnPart<'a>) -> MaterialInstance {
        self.instance_with_samplers(entity, part.material, part.samplers, None)
    }

    fn instance_with_samplers(
        &mut self,
        entity: &Entity,
        material: &'a Material,
        samplers: Samplers,
        terrain_normals: Option<&Arc<Image>>,
    ) -> MaterialInstance {
        let tiling = material.tiling * entity.cloth.as_ref().map_or(Vec2::ONE, |cloth| cloth.texture_tiling);
        let repeats = uv_repeats(entity, tiling);
        let TextureBinding { group, flags, shows_placeholder } =
            self.bind(material, terrain_normals, samplers.map(|sampler| sampler.repeating(repeats)));
        let cloth_default = |value: f32| if entity.cloth.is_some() { value } else { 0.0 };
        let disables_emission = shows_placeholder && material.emissive.is_none();
        let disables_metallic = shows_placeholder && material.metallic.is_none();
        let emissive_strength = if disables_emission { 0.0 } else { material.emissive_strength };
        let instance = Instance {
            rotation: Quat::IDENTITY.to_array(),
            scale: Vec3::ONE,
            base_color: if shows_placeholder { Vec3::ONE } else { linear_rgb(material.base_color()) },
            opacity: material.opacity,
            roughness: material.roughness(),
            metallic: if disables_metallic { 0.0 } else { material.metallic() },
            sheen: material.sheen.unwrap_or(cloth_default(CLOTH_SHEEN)),
            translucency: material.translucency.unwrap_or(cloth_default(CLOTH_TRANSLUCENCY)),
            emissive: linear_rgb(material.emissive()) * emissive_strength,
            tiling: material.tiling,
            // A mirrored normal map has mirrored slopes.
            normal_scale: material.normal_scale * tiling.signum(),
            alpha_cutoff: material.alpha_cutoff,
            flags: flags
                | flag::when(!self.world.settings.shows_both_sides(entity, material), flag::HIDES_BACK)
                | flag::when(material.alpha() == Alpha::CutOut, flag::CUT_OUT)
                | flag::when(material.alpha() == Alpha::Blend, flag::BLENDED)
                | flag::when(self.quality.samples() > 1, flag::MULTISAMPLED),
            ..Instance::default()
        };
        MaterialInstance { instance, group }
    }

    fn bind(
        &mut self,
        material: &'a Material,
        terrain_normals: Option<&Arc<Image>>,
        samplers: Samplers,
    ) -> TextureBinding {
        let color = if material.alpha() == Alpha::Opaque { TexelKind::Color } else { TexelKind::PremultipliedColor };
        let named = [
            (&material.base_color_texture, color),
            (&material.metallic_roughness_texture, TexelKind::Data),
            (&material.normal_texture, TexelKind::Data),
            (&material.occlusion_texture, TexelKind::Data),
            (&material.emissive_texture, TexelKind::Color),
        ];
        if terrain_normals.is_none() && named.iter().all(|(name, _)| name.is_none()) {
            return TextureBinding::default();
        }
        let sampling = Sampling { samplers, is_anisotropic: self.quality == Quality::Full };
        let key = (std::ptr::from_ref(material).addr(), terrain_normals.map(|map| Arc::as_ptr(map).addr()), sampling);
        *self.bindings.entry(key).or_insert_with(|| {
            let mut slots = Slots::default();
            for (slot, (name, kind)) in slots.iter_mut().zip(named) {
                *slot = name.as_ref().map(|name| (self.world.image(name), kind));
            }
            // A missing texture's placeholder is shown as the base colour: in another slot it would look like a
            // lighting bug.
            let missing = slots.iter_mut().filter_map(|slot| slot.take_if(|(image, _)| image.is_placeholder));
            let placeholder = missing.reduce(|first, _| first);
            let shows_placeholder = placeholder.is_some();
            let [base_color, .., terrain_slot, coverage_slot] = &mut slots;
            *base_color = placeholder.map(|(image, _)| (image, color)).or(base_color.take());
            *terrain_slot = terrain_normals.map(|map| (map.clone(), TexelKind::Data));
            if let Some((image, _)) = base_color.as_ref().filter(|_| material.alpha() == Alpha::CutOut) {
                let threshold = (255.0 * material.alpha_cutoff / material.opacity).ceil() as u8;
                *coverage_slot = Some((image.clone(), TexelKind::Coverage(threshold)));
            }

            let bits = (0..).zip(&slots).map(|(at, slot)| flag::when(slot.is_some(), flag::HAS_BASE_COLOR << at));
            let group = *self.group_indices.entry(self.textures.group(&slots, sampling)).or_insert_with_key(|group| {
                self.groups.push(group.clone());
                self.groups.len() - 1
            });
            TextureBinding { group, flags: bits.sum::<u32>() & flag::HAS_ANY_TEXTURE, shows_placeholder }
        })
    }
}

/// Whether an entity's textures must repeat along u and v, because its UVs leave the unit square or meet at a seam.
pub fn uv_repeats(entity: &Entity, tiling: Vec2) -> [bool; 2] {
    let shape_is_clamped = |shape: &Shape| match shape {
        Shape::Box { .. } => [true; 2],
        Shape::Sphere { .. } | Shape::Capsule { .. } | Shape::Cylinder { .. } => [false, true],
        Shape::Plane | Shape::Mesh(_) => [false; 2],
    };
    let is_clamped = match entity {
        Entity { cloth: Some(cloth), .. } => {
            let has_own_uvs = entity.deforming_mesh().is_none();
            [has_own_uvs && cloth.outline != Outline::Tube, has_own_uvs]
        }
        Entity { soft_body: Some(body), .. } => shape_is_clamped(&body.shape),
        Entity { rope: None, spring: None, mesh: None, collider: Some(collider), .. } => {
            shape_is_clamped(&collider.shape)
        }
        _ => [entity.terrain.is_some() && entity.mesh.is_none(); 2],
    };
    [0, 1].map(|axis| !(is_clamped[axis] && (0.0..=1.0).contains(&tiling[axis])))
}
