//! How a surface looks, after glTF's metallic-roughness model. Each texture multiplies the value beside it.

use super::fields::Referent;
use super::fields::declaring::{choice, spec};
use super::{Color, Entity, MeshSource, Settings};
use glam::Vec2;
use std::sync::LazyLock;

const IMAGE: Referent = Referent::File(crate::texture::EXTENSIONS);
const WHITE: Color = Color([0xff; 3]);

spec! {
    #[serde(default)]
    pub struct Material {
        /// Its colour in white light. Left out, it is grey, or white under a texture.
        base_color: Option<Color> = None => implied();
        /// A picture or a canvas script, in sRGB, with its alpha.
        base_color_texture: Option<String> = None => names(IMAGE);
        /// From 0 for polished to 1 for matt. Left out, it is 0.7, or 1 under a metallic-roughness texture.
        roughness: Option<f32> = None => share(), implied();
        /// 1 for bare metal, and 0 for anything else. Left out, it is 0, or 1 under a metallic-roughness texture.
        metallic: Option<f32> = None => share(), implied();
        /// Roughness in green and metal in blue.
        metallic_roughness_texture: Option<String> = None => names(IMAGE);
        /// A tangent-space normal map, with green up.
        normal_texture: Option<String> = None => names(IMAGE);
        /// How strongly the normal map tilts the surface.
        normal_scale: f32 = 1.0 => valid(-100.0..=100.0), slider(0.0, 3.0);
        /// In red, the share of the sky's light that arrives.
        occlusion_texture: Option<String> = None => names(IMAGE);
        /// The colour in which it glows. Left out, it is black, or white under an emissive texture.
        emissive: Option<Color> = None => implied();
        /// Multiplies the glow. At 1 a white glow is as bright as white paper in the default sun.
        emissive_strength: f32 = 1.0 => amount(20.0);
        /// Where it glows, in sRGB.
        emissive_texture: Option<String> = None => names(IMAGE);
        /// Times that its textures repeat, across and down.
        tiling: Vec2 = Vec2::ONE => valid(-1e6..=1e6);
        /// What alpha does: nothing, cut holes, or let what is behind show through. Left out, an `opacity`
        /// below 1 blends.
        alpha: Option<Alpha> = None => implied();
        /// Multiplies the texture's alpha.
        opacity: f32 = 1.0 => share();
        /// The alpha below which a cut-out has a hole.
        alpha_cutoff: f32 = 0.5 => share();
        /// The soft shine of fibres at a glancing angle. Left out, cloth has some.
        sheen: Option<f32> = None => share(), absent("automatic"), typical(0.5);
        /// The share of light that comes through from behind. Left out, cloth has some.
        translucency: Option<f32> = None => share(), absent("automatic"), typical(0.3);
        /// Whether back faces are drawn. Left out, they are on cloth and on open meshes.
        double_sided: Option<bool> = None => absent("automatic");
    }
}

choice! {
    #[derive(Copy, Default, Eq, PartialOrd, Ord)]
    pub enum Alpha {
        #[default]
        Opaque,
        CutOut,
        Blend,
    }
}

/// The values in force. One that is left out lets its texture show as it is.
impl Material {
    pub fn base_color(&self) -> Color {
        self.base_color.unwrap_or(if self.base_color_texture.is_some() { WHITE } else { Color([0xa8; 3]) })
    }

    pub fn roughness(&self) -> f32 {
        self.roughness.unwrap_or(if self.metallic_roughness_texture.is_some() { 1.0 } else { 0.7 })
    }

    pub fn metallic(&self) -> f32 {
        self.metallic.unwrap_or(if self.metallic_roughness_texture.is_some() { 1.0 } else { 0.0 })
    }

    pub fn emissive(&self) -> Color {
        self.emissive.unwrap_or(if self.emissive_texture.is_some() { WHITE } else { Color([0; 3]) })
    }

    pub fn alpha(&self) -> Alpha {
        self.alpha.unwrap_or(if self.opacity < 1.0 { Alpha::Blend } else { Alpha::Opaque })
    }

    /// With all of those written in, as the inspector and scripts show it.
    pub fn spelled_out(&self) -> Self {
        Self {
            base_color: Some(self.base_color()),
            roughness: Some(self.roughness()),
            metallic: Some(self.metallic()),
            emissive: Some(self.emissive()),
            alpha: Some(self.alpha()),
            ..self.clone()
        }
    }

    /// For an entity that has no other.
    pub(crate) fn of_kind(entity: &Entity) -> &'static Self {
        static KINDS: LazyLock<[Material; 5]> = LazyLock::new(|| {
            let of = |color, roughness, metallic| Material {
                base_color: Some(Color(color)),
                roughness: Some(roughness),
                metallic,
                ..Material::default()
            };
            [
                of([0xd9, 0xcf, 0xb8], 0.9, None),
                of([0xd8, 0x3a, 0x4c], 0.22, None),
                of([0xb9, 0x8d, 0x52], 0.9, None),
                of([0x9a, 0xa1, 0xab], 0.4, Some(1.0)),
                Material::default(),
            ]
        });
        let [fabric, jelly, hemp, steel, plain] = &*KINDS;
        match entity {
            Entity { cloth: Some(_), .. } => fabric,
            Entity { soft_body: Some(_), .. } => jelly,
            Entity { rope: Some(_), .. } => hemp,
            Entity { spring: Some(_), .. } => steel,
            _ => plain,
        }
    }
}

impl Entity {
    /// The mesh that its cloth or soft body is made from.
    pub(crate) fn deforming_mesh(&self) -> Option<&MeshSource> {
        self.meshes().find(|(place, _)| ["cloth", "soft_body"].contains(&place[0])).map(|(_, source)| source)
    }

    /// Whether both of its sides can be seen, so that both are drawn unless its material says otherwise.
    pub fn is_open(&self) -> bool {
        self.cloth.is_some() || self.rigid_mesh().is_some_and(|source| source.open_edges() > 0)
    }
}

impl Settings {
    /// An entity that names no material has its own: the one that bears its name, or that of the largest part of its
    /// mesh, or else the default for its kind.
    pub fn material_of(&self, entity: &Entity) -> Material {
        let mut material = self.authored_material(entity).clone();
        material.double_sided = Some(self.shows_both_sides(entity, &material));
        material
    }

    /// glTF is one-sided unless it says otherwise, so only a material of the scene's can hide the back of a cloth.
    pub(crate) fn shows_both_sides(&self, entity: &Entity, material: &Material) -> bool {
        entity.cloth.is_some() && !self.materials.contains_key(entity.material_name())
            || material.double_sided.unwrap_or_else(|| entity.is_open())
    }

    /// The same without a copy, and so with its sidedness as it was written.
    pub(crate) fn authored_material<'a>(&'a self, entity: &'a Entity) -> &'a Material {
        let of_file = || {
            let source = if entity.deforms() { entity.deforming_mesh() } else { entity.rigid_mesh() };
            source?.mesh().main_material()
        };
        self.materials.get(entity.material_name()).or_else(of_file).unwrap_or_else(|| Material::of_kind(entity))
    }
}
