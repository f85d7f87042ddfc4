//! How a surface looks, after glTF's metallic-roughness model. Each texture multiplies the value beside it.

use glam::Vec2;
use halyard_core::Color;
use halyard_core::fields::Referent;
use halyard_core::{choice, spec};

const IMAGE: Referent = Referent::File(crate::image::EXTENSIONS);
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
}

impl Material {
    /// Each image that it names, with its field.
    pub fn images(&self) -> impl Iterator<Item = (&'static str, &str)> {
        let slots = [
            ("base_color_texture", &self.base_color_texture),
            ("metallic_roughness_texture", &self.metallic_roughness_texture),
            ("normal_texture", &self.normal_texture),
            ("occlusion_texture", &self.occlusion_texture),
            ("emissive_texture", &self.emissive_texture),
        ];
        slots.into_iter().filter_map(|(field, name)| Some((field, name.as_deref()?)))
    }

    pub fn image_slots(&self) -> [Option<&str>; 5] {
        [
            &self.base_color_texture,
            &self.metallic_roughness_texture,
            &self.normal_texture,
            &self.occlusion_texture,
            &self.emissive_texture,
        ]
        .map(Option::as_deref)
    }

    pub fn image_slots_mut(&mut self) -> [&mut Option<String>; 5] {
        [
            &mut self.base_color_texture,
            &mut self.metallic_roughness_texture,
            &mut self.normal_texture,
            &mut self.occlusion_texture,
            &mut self.emissive_texture,
        ]
    }

    /// The path of each image that it names.
    pub fn file_paths_mut(&mut self, mut change: impl FnMut(&mut String)) {
        self.image_slots_mut().into_iter().flatten().for_each(|name| crate::image::visit_path(name, &mut change));
    }
}
