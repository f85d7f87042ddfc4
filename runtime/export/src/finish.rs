//! A material as it is exported: with its pictures found, and all that depends on its entity settled.

use glam::Vec2;
use halyard_core::color::encoded;
use halyard_geometry::image::{Image, Pixels};
use halyard_physics::World;
use halyard_render::repeats;
use halyard_scene::{Entity, Material};
use halyard_texture::WorldImages;
use image::{ExtendedColorType, ImageEncoder};
use std::io::{self, Write};
use std::sync::Arc;

#[derive(Clone, Copy, PartialEq)]
pub enum Slot {
    BaseColor,
    MetallicRoughness,
    Normal,
    Occlusion,
    Emissive,
    /// A terrain's own normal map, which is never tiled.
    Relief,
}

#[derive(Clone)]
pub struct Picture {
    pub name: String,
    pub image: Arc<Image>,
    is_color: bool,
    /// The one of red, green and blue that is written, as grey.
    channel: Option<usize>,
}

impl PartialEq for Picture {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.image, &other.image) && (self.is_color, self.channel) == (other.is_color, other.channel)
    }
}

impl Picture {
    pub fn channel(&self, channel: usize) -> Self {
        Self { channel: Some(channel), ..self.clone() }
    }

    pub fn write_png(&self, out: &mut dyn Write) -> io::Result<()> {
        let byte = |value: f32| if self.is_color { encoded(value) } else { (value * 255.0).round() as u8 };
        let converted: Vec<_>;
        let pixels = match &self.image.pixels {
            Pixels::Bytes(pixels) => pixels,
            Pixels::Radiance(light) => {
                converted = light.iter().map(|&[red, green, blue]| [byte(red), byte(green), byte(blue), 255]).collect();
                &converted
            }
        };
        let ((width, height), encoder) = (self.image.size, image::codecs::png::PngEncoder::new(out));
        let written = match self.channel {
            Some(channel) => {
                let grey: Vec<_> = pixels.iter().map(|pixel| pixel[channel]).collect();
                encoder.write_image(&grey, width, height, ExtendedColorType::L8)
            }
            None => encoder.write_image(pixels.as_flattened(), width, height, ExtendedColorType::Rgba8),
        };
        written.map_err(io::Error::other)
    }
}

#[derive(Clone, PartialEq)]
pub struct Finish {
    pub name: String,
    pub material: Material,
    pub is_double_sided: bool,
    pub repeats: [bool; 2],
    pub pictures: Vec<(Slot, Picture)>,
    /// The textures that could not be read.
    pub lost: Vec<String>,
}

impl Finish {
    pub fn of(world: &World, entity: &Entity, material: &Material) -> Self {
        let named = [
            (Slot::BaseColor, &material.base_color_texture),
            (Slot::MetallicRoughness, &material.metallic_roughness_texture),
            (Slot::Normal, &material.normal_texture),
            (Slot::Occlusion, &material.occlusion_texture),
            (Slot::Emissive, &material.emissive_texture),
        ];
        let (mut pictures, mut lost, mut material) = (Vec::new(), Vec::new(), material.clone());
        for (slot, name) in named.into_iter().filter_map(|(slot, name)| Some((slot, name.clone()?))) {
            let (image, is_color) = (world.image(&name), matches!(slot, Slot::BaseColor | Slot::Emissive));
            if !image.is_placeholder {
                pictures.push((slot, Picture { name, image, is_color, channel: None }));
                continue;
            }
            lost.push(name);
            // With their textures gone, the values that these imply would make all of it glow, or all of it metal.
            material.emissive_texture.take_if(|_| slot == Slot::Emissive);
            material.metallic_roughness_texture.take_if(|_| slot == Slot::MetallicRoughness);
        }
        if let Some(terrain) = entity.terrain.as_ref().filter(|_| material.normal_texture.is_none()) {
            let image = Arc::clone(&terrain.ground().normal_map);
            pictures.push((Slot::Relief, Picture { name: "relief".into(), image, is_color: false, channel: None }));
        }
        let tiling = material.tiling * entity.cloth.as_ref().map_or(Vec2::ONE, |cloth| cloth.texture_tiling);
        Self {
            name: entity.material_name().to_owned(),
            is_double_sided: world.settings.shows_both_sides(entity, &material),
            repeats: repeats(entity, tiling),
            material,
            pictures,
            lost,
        }
    }

    pub fn has(&self, slot: Slot) -> bool {
        self.pictures.iter().any(|(filled, _)| *filled == slot)
    }

    pub fn needs_tangents(&self) -> bool {
        self.has(Slot::Normal) || self.has(Slot::Relief)
    }
}

/// The place of `item` in `list`, and whether it has just been put there.
pub fn enlist<T: PartialEq + Clone>(list: &mut Vec<T>, item: &T) -> (usize, bool) {
    let known = list.iter().position(|other| other == item);
    if known.is_none() {
        list.push(item.clone());
    }
    (known.unwrap_or(list.len() - 1), known.is_none())
}
