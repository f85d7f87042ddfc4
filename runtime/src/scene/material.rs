//! How a surface looks, after glTF's metallic-roughness model. Each texture multiplies the value beside it.

use super::fields::Referent;
use super::fields::declaring::{choice, spec};
use super::{Color, Entity, Settings};
use glam::Vec2;

const IMAGE: Referent = Referent::File(crate::texture::EXTENSIONS);

spec! {
    #[serde(default)]
    pub struct Material {
        /// Its colour in white light. Left out, it is grey, or white under a texture.
        base_color: Color = Color([0xa8, 0xa8, 0xa8]);
        /// A picture or a canvas script, in sRGB, with its alpha.
        base_color_texture: Option<String> = None => names(IMAGE);
        /// From 0 for polished to 1 for matt.
        roughness: f32 = 0.7 => share();
        /// 1 for bare metal, and 0 for anything else.
        metallic: f32 = 0.0 => share();
        /// Roughness in green and metal in blue.
        metallic_roughness_texture: Option<String> = None => names(IMAGE);
        /// A tangent-space normal map, with green up.
        normal_texture: Option<String> = None => names(IMAGE);
        /// How strongly the normal map tilts the surface.
        normal_scale: f32 = 1.0 => valid(-100.0..=100.0), slider(0.0, 3.0);
        /// In red, the share of the sky's light that arrives.
        occlusion_texture: Option<String> = None => names(IMAGE);
        /// The colour in which it glows.
        emissive: Color = Color([0, 0, 0]);
        /// Multiplies the glow. At 1 a white glow is as bright as white paper in the default sun.
        emissive_strength: f32 = 1.0 => amount(20.0);
        /// Where it glows, in sRGB.
        emissive_texture: Option<String> = None => names(IMAGE);
        /// Times that its textures repeat, across and down.
        tiling: Vec2 = Vec2::ONE => valid(-1e6..=1e6);
        /// What alpha does: nothing, cut holes, or let what is behind show through.
        alpha: Alpha = Alpha::Opaque;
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
    #[derive(Copy, Eq, PartialOrd, Ord)]
    pub enum Alpha {
        Opaque,
        CutOut,
        Blend,
    }
}

impl Settings {
    /// An entity that names no material has its own: the one that bears its name, or else the default for its kind.
    pub fn material_of(&self, entity: &Entity) -> Material {
        let is_open = entity.cloth.is_some() || entity.rigid_mesh().is_some_and(|source| source.open_edges() > 0);
        let mut material = self.materials.get(entity.material_name()).cloned().unwrap_or_else(|| {
            let of = |color, roughness, metallic| Material {
                base_color: Color(color),
                roughness,
                metallic,
                ..Material::default()
            };
            match entity {
                Entity { cloth: Some(_), .. } => of([0xd9, 0xcf, 0xb8], 0.9, 0.0),
                Entity { soft_body: Some(_), .. } => of([0xd8, 0x3a, 0x4c], 0.22, 0.0),
                Entity { rope: Some(_), .. } => of([0xb9, 0x8d, 0x52], 0.9, 0.0),
                Entity { spring: Some(_), .. } => of([0x9a, 0xa1, 0xab], 0.4, 1.0),
                _ => Material::default(),
            }
        });
        material.double_sided.get_or_insert(is_open);
        material
    }
}
