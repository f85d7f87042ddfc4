//! Turns materials into what the shaders take: the numbers of an instance, and a bind group of textures.
//!
//! Within a picture, a material's textures are looked up once, however many entities share it.

use super::Quality;
use super::instance::{Instance, flag};
use super::mips::{Meaning, linear};
use super::textures::{Sampling, Slots, Textures};
use glam::{Quat, Vec2, Vec3};
use halyard_geometry::image::Image;
use halyard_geometry::mesh::{DrawnPart, Samplers};
use halyard_physics::World;
use halyard_scene::{Alpha, Entity, Material, Shape};
use halyard_texture::WorldImages;
use std::collections::BTreeMap;
use std::sync::Arc;

const CLOTH_SHEEN: f32 = 0.5;
const CLOTH_TRANSLUCENCY: f32 = 0.3;

#[derive(Clone, Copy)]
pub struct Look {
    pub instance: Instance,
    /// Into [`Looks::groups`].
    pub group: usize,
}

/// What a material's textures come to.
#[derive(Clone, Copy, Default)]
struct Bound {
    group: usize,
    flags: u32,
    shows_placeholder: bool,
}

pub struct Looks<'a> {
    world: &'a World,
    textures: &'a Textures,
    quality: Quality,
    /// By the addresses of the material, which outlives this, and of a terrain's normal map.
    bound: BTreeMap<(usize, Option<usize>, Sampling), Bound>,
    numbers: BTreeMap<wgpu::BindGroup, usize>,
    /// The first has no textures.
    pub groups: Vec<wgpu::BindGroup>,
}

impl<'a> Looks<'a> {
    pub fn new(world: &'a World, textures: &'a Textures, quality: Quality) -> Self {
        let plain = textures.group(&Slots::default(), Sampling::default());
        Self { world, textures, quality, bound: BTreeMap::new(), numbers: BTreeMap::new(), groups: vec![plain] }
    }

    /// At the eye and unturned. `relief` is a terrain's normal map.
    pub fn of(&mut self, entity: &Entity, material: &'a Material, relief: Option<&Arc<Image>>) -> Look {
        self.sampled(entity, material, Samplers::default(), relief)
    }

    pub fn of_part(&mut self, entity: &Entity, part: &DrawnPart<'a>) -> Look {
        self.sampled(entity, part.material, part.samplers, None)
    }

    fn sampled(
        &mut self,
        entity: &Entity,
        material: &'a Material,
        samplers: Samplers,
        relief: Option<&Arc<Image>>,
    ) -> Look {
        let tiling = material.tiling * entity.cloth.as_ref().map_or(Vec2::ONE, |cloth| cloth.texture_tiling);
        let repeats = repeats(entity, tiling);
        let Bound { group, flags, shows_placeholder } =
            self.bind(material, relief, samplers.map(|sampler| sampler.repeating(repeats)));
        let of_cloth = |value: f32| if entity.cloth.is_some() { value } else { 0.0 };
        let has_lost_glow = shows_placeholder && material.emissive.is_none();
        let has_lost_metal = shows_placeholder && material.metallic.is_none();
        let glow = if has_lost_glow { 0.0 } else { material.emissive_strength };
        let instance = Instance {
            rotation: Quat::IDENTITY.to_array(),
            scale: Vec3::ONE,
            base_color: if shows_placeholder { Vec3::ONE } else { linear(material.base_color()) },
            opacity: material.opacity,
            roughness: material.roughness(),
            metallic: if has_lost_metal { 0.0 } else { material.metallic() },
            sheen: material.sheen.unwrap_or(of_cloth(CLOTH_SHEEN)),
            translucency: material.translucency.unwrap_or(of_cloth(CLOTH_TRANSLUCENCY)),
            emissive: linear(material.emissive()) * glow,
            tiling: material.tiling,
            // A mirrored picture has mirrored slopes.
            normal_scale: material.normal_scale * tiling.signum(),
            alpha_cutoff: material.alpha_cutoff,
            flags: flags
                | flag::when(!self.world.settings.shows_both_sides(entity, material), flag::HIDES_BACK)
                | flag::when(material.alpha() == Alpha::CutOut, flag::CUT_OUT)
                | flag::when(material.alpha() == Alpha::Blend, flag::BLENDED)
                | flag::when(self.quality.samples() > 1, flag::MULTISAMPLED),
            ..Instance::default()
        };
        Look { instance, group }
    }

    fn bind(&mut self, material: &'a Material, relief: Option<&Arc<Image>>, samplers: Samplers) -> Bound {
        let color = if material.alpha() == Alpha::Opaque { Meaning::Color } else { Meaning::ColorWithAlpha };
        let named = [
            (&material.base_color_texture, color),
            (&material.metallic_roughness_texture, Meaning::Numbers),
            (&material.normal_texture, Meaning::Numbers),
            (&material.occlusion_texture, Meaning::Numbers),
            (&material.emissive_texture, Meaning::Color),
        ];
        if relief.is_none() && named.iter().all(|(name, _)| name.is_none()) {
            return Bound::default();
        }
        let sampling = Sampling { samplers, is_anisotropic: self.quality == Quality::Full };
        let key = (std::ptr::from_ref(material).addr(), relief.map(|map| Arc::as_ptr(map).addr()), sampling);
        *self.bound.entry(key).or_insert_with(|| {
            let mut slots = Slots::default();
            for (slot, (name, meaning)) in slots.iter_mut().zip(named) {
                *slot = name.as_ref().map(|name| (self.world.image(name), meaning));
            }
            // In any other slot a placeholder could pass for a fault of the lighting, so it is shown as the colour.
            let lost = slots.iter_mut().filter_map(|slot| slot.take_if(|(image, _)| image.is_placeholder));
            let placeholder = lost.reduce(|first, _| first);
            let shows_placeholder = placeholder.is_some();
            let [base_color, .., own_normals, cover] = &mut slots;
            *base_color = placeholder.map(|(image, _)| (image, color)).or(base_color.take());
            *own_normals = relief.map(|map| (map.clone(), Meaning::Numbers));
            if let Some((image, _)) = base_color.as_ref().filter(|_| material.alpha() == Alpha::CutOut) {
                let least = (255.0 * material.alpha_cutoff / material.opacity).ceil() as u8;
                *cover = Some((image.clone(), Meaning::Cover(least)));
            }

            let bits = (0..).zip(&slots).map(|(at, slot)| flag::when(slot.is_some(), flag::HAS_BASE_COLOR << at));
            let group = *self.numbers.entry(self.textures.group(&slots, sampling)).or_insert_with_key(|group| {
                self.groups.push(group.clone());
                self.groups.len() - 1
            });
            Bound { group, flags: bits.sum::<u32>() & flag::HAS_ANY_TEXTURE, shows_placeholder }
        })
    }
}

/// Whether an entity's texture coordinates may leave the picture, or meet themselves at a seam, along u and v.
pub fn repeats(entity: &Entity, tiling: Vec2) -> [bool; 2] {
    let of_shape = |shape: &Shape| match shape {
        Shape::Box { .. } => [true; 2],
        Shape::Sphere { .. } | Shape::Capsule { .. } | Shape::Cylinder { .. } => [false, true],
        Shape::Plane | Shape::Mesh(_) => [false; 2],
    };
    let has_edges = match entity {
        Entity { cloth: Some(cloth), .. } => [cloth.mesh.is_none(); 2],
        Entity { soft_body: Some(body), .. } => of_shape(&body.shape),
        Entity { rope: None, spring: None, mesh: None, collider: Some(collider), .. } => of_shape(&collider.shape),
        _ => [entity.terrain.is_some() && entity.mesh.is_none(); 2],
    };
    [0, 1].map(|axis| !(has_edges[axis] && (0.0..=1.0).contains(&tiling[axis])))
}
