//! Materials, following glTF's metallic-roughness model. Each texture multiplies its matching factor.

use glam::Vec2;
use halyard_core::fields::Referent;
use halyard_core::{Color, choice, spec};

const IMAGE: Referent = Referent::File(crate::image::EXTENSIONS);
const WHITE: Color = Color([0xff; 3]);

spec! {
    #[serde(default)]
    pub struct Material {
        /// The surface colour. If unset: grey, or white when there is a texture.
        base_color: Option<Color> = None => implied();
        /// An image or a canvas script, in sRGB with alpha.
        base_color_texture: Option<String> = None => names(IMAGE);
        /// From 0 (polished) to 1 (matt). If unset: 0.7, or 1 with a metallic-roughness texture.
        roughness: Option<f32> = None => fraction(), implied();
        /// 1 for bare metal, 0 for anything else. If unset: 0, or 1 with a metallic-roughness texture.
        metallic: Option<f32> = None => fraction(), implied();
        /// Roughness in the green channel and metalness in the blue.
        metallic_roughness_texture: Option<String> = None => names(IMAGE);
        /// A tangent-space normal map, with green up.
        normal_texture: Option<String> = None => names(IMAGE);
        /// The strength of the normal map.
        normal_scale: f32 = 1.0 => valid(-100.0..=100.0), slider(0.0, 3.0);
        /// Ambient occlusion in the red channel: the fraction of sky light that reaches the surface.
        occlusion_texture: Option<String> = None => names(IMAGE);
        /// The colour of emitted light. If unset: black, or white with an emissive texture.
        emissive: Option<Color> = None => implied();
        /// Scales the emission. At 1, white emission is as bright as white paper in the default sun.
        emissive_strength: f32 = 1.0 => non_negative(20.0);
        /// An emission map, in sRGB.
        emissive_texture: Option<String> = None => names(IMAGE);
        /// How many times the textures repeat, across and down.
        tiling: Vec2 = Vec2::ONE => valid(-1e6..=1e6);
        /// Whether alpha is ignored, cuts holes or blends. If unset, an `opacity` below 1 blends.
        alpha: Option<Alpha> = None => implied();
        /// Multiplies the texture's alpha.
        opacity: f32 = 1.0 => fraction();
        /// In a cut-out, pixels with alpha below this are discarded.
        alpha_cutoff: f32 = 0.5 => fraction();
        /// The soft shine of fibres at grazing angles. If unset, cloth has some.
        sheen: Option<f32> = None => fraction(), absent("automatic"), typical(0.5);
        /// The fraction of light that passes through from behind. If unset, cloth has some.
        translucency: Option<f32> = None => fraction(), absent("automatic"), typical(0.3);
        /// Whether back faces are drawn. If unset, they are for cloth and open meshes.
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

/// Effective values. An unset factor with a texture is 1, so that the texture shows unchanged.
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

    /// A copy with every effective value set, as the inspector and scripts show it.
    pub fn with_implied_values(&self) -> Self {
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
    /// Each image name, with the name of its field.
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

    /// Calls `change` on the path of each image.
    pub fn file_paths_mut(&mut self, mut change: impl FnMut(&mut String)) {
        self.image_slots_mut().into_iter().flatten().for_each(|name| crate::image::visit_path(name, &mut change));
    }
}
