//! Writes glTF materials, with their textures embedded as PNG.

use super::document::{BufferUsage, Document};
use crate::intern::intern;
use crate::material::{ExportMaterial, Texture, TextureSlot};
use crate::sampling::Part;
use halyard_geometry::mesh::{Filter, Sampler, Samplers, Wrap};
use halyard_render::linear_rgb;
use halyard_scene::Alpha;
use serde_json::{Value, json};
use std::io;

const EMISSIVE_STRENGTH: &str = "KHR_materials_emissive_strength";

/// The materials and images already in the document, in its order.
#[derive(Default)]
pub struct Materials {
    materials: Vec<(ExportMaterial, Samplers, [usize; 6])>,
    textures: Vec<Texture>,
}

impl Materials {
    /// Returns the index of a part's material, adding it if it is new. `uv_sets` has the `n` of `TEXCOORD_n` for each
    /// [`TextureSlot`].
    pub fn index_of(&mut self, document: &mut Document, part: &Part, uv_sets: [usize; 6]) -> io::Result<usize> {
        let (index, is_new) = intern(&mut self.materials, &(part.material.clone(), part.samplers, uv_sets));
        if is_new {
            let object = self.material_json(document, part, uv_sets)?;
            document.push("materials", object);
        }
        Ok(index)
    }

    fn material_json(&mut self, document: &mut Document, part: &Part, uv_sets: [usize; 6]) -> io::Result<Value> {
        let exported = &part.material;
        let material = &exported.authored;
        let emissive = linear_rgb(material.emissive()) * material.emissive_strength.min(1.0);
        let mut object = json!({
            "name": exported.name,
            "pbrMetallicRoughness": {
                "baseColorFactor": linear_rgb(material.base_color()).extend(material.opacity).min(glam::Vec4::ONE),
                "metallicFactor": material.metallic(),
                "roughnessFactor": material.roughness(),
            },
            "emissiveFactor": emissive.min(glam::Vec3::ONE),
            "doubleSided": exported.is_double_sided,
        });
        match material.alpha() {
            Alpha::Opaque => {}
            Alpha::Blend => object["alphaMode"] = "BLEND".into(),
            Alpha::CutOut => {
                (object["alphaMode"], object["alphaCutoff"]) = ("MASK".into(), material.alpha_cutoff.into())
            }
        }
        if material.emissive_strength > 1.0 && emissive.max_element() > 0.0 {
            object["extensions"][EMISSIVE_STRENGTH]["emissiveStrength"] = material.emissive_strength.into();
            document.push_once("extensionsUsed", EMISSIVE_STRENGTH.into());
        }
        for (slot, texture) in &exported.textures {
            let clamped = Sampler::default().repeating([false; 2]);
            let sampler = part.samplers.get(*slot as usize).copied().unwrap_or(clamped);
            let mut info = json!({ "index": self.texture(document, texture, sampler)? });
            if uv_sets[*slot as usize] > 0 {
                info["texCoord"] = uv_sets[*slot as usize].into();
            }
            if *slot == TextureSlot::Normal {
                info["scale"] = material.normal_scale.into();
            }
            match slot {
                TextureSlot::BaseColor => object["pbrMetallicRoughness"]["baseColorTexture"] = info,
                TextureSlot::MetallicRoughness => object["pbrMetallicRoughness"]["metallicRoughnessTexture"] = info,
                TextureSlot::Normal | TextureSlot::TerrainNormal => object["normalTexture"] = info,
                TextureSlot::Occlusion => object["occlusionTexture"] = info,
                TextureSlot::Emissive => object["emissiveTexture"] = info,
            }
        }
        Ok(object)
    }

    fn texture(&mut self, document: &mut Document, texture: &Texture, sampler: Sampler) -> io::Result<usize> {
        let (source, is_new) = intern(&mut self.textures, texture);
        if is_new {
            let mut png = Vec::new();
            texture.write_png(&mut png)?;
            let view = document.view(&png, BufferUsage::Other)?;
            let name = texture.name.rsplit('/').next();
            document.push("images", json!({ "name": name, "mimeType": "image/png", "bufferView": view }));
        }
        let sampler = document.push_once("samplers", sampler_json(sampler));
        Ok(document.push_once("textures", json!({ "source": source, "sampler": sampler })))
    }
}

/// The numbers are OpenGL's enum values.
fn sampler_json(Sampler { wrap, mag, min, mipmap }: Sampler) -> Value {
    let [wrap_s, wrap_t] = wrap.map(|wrap| match wrap {
        Wrap::Repeat => 10497,
        Wrap::Mirror => 33648,
        Wrap::Clamp => 33071,
    });
    let [mag, min] = [(mag, None), (min, mipmap)].map(|filters| match filters {
        (Filter::Nearest, None) => 9728,
        (Filter::Linear, None) => 9729,
        (Filter::Nearest, Some(Filter::Nearest)) => 9984,
        (Filter::Linear, Some(Filter::Nearest)) => 9985,
        (Filter::Nearest, Some(Filter::Linear)) => 9986,
        (Filter::Linear, Some(Filter::Linear)) => 9987,
    });
    json!({ "magFilter": mag, "minFilter": min, "wrapS": wrap_s, "wrapT": wrap_t })
}
