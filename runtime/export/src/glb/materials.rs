//! Finishes as glTF materials, with their pictures as PNG in the buffer.

use super::document::{Document, Use};
use crate::finish::{Finish, Picture, Slot, enlist};
use crate::sighting::Part;
use halyard_geometry::mesh::{Filter, Sampler, Samplers, Wrap};
use halyard_render::linear;
use halyard_scene::Alpha;
use serde_json::{Value, json};
use std::io;

const EMISSIVE_STRENGTH: &str = "KHR_materials_emissive_strength";

/// Those that the document has, in its order.
#[derive(Default)]
pub struct Materials {
    materials: Vec<(Finish, Samplers, [usize; 6])>,
    pictures: Vec<Picture>,
}

impl Materials {
    /// `uv_sets` has the `n` of `TEXCOORD_n` for each [`Slot`].
    pub fn number(&mut self, document: &mut Document, part: &Part, uv_sets: [usize; 6]) -> io::Result<usize> {
        let (number, is_new) = enlist(&mut self.materials, &(part.finish.clone(), part.samplers, uv_sets));
        if is_new {
            let described = self.describe(document, part, uv_sets)?;
            document.push("materials", described);
        }
        Ok(number)
    }

    fn describe(&mut self, document: &mut Document, part: &Part, uv_sets: [usize; 6]) -> io::Result<Value> {
        let finish = &part.finish;
        let material = &finish.material;
        let glow = linear(material.emissive()) * material.emissive_strength.min(1.0);
        let mut described = json!({
            "name": finish.name,
            "pbrMetallicRoughness": {
                "baseColorFactor": linear(material.base_color()).extend(material.opacity).min(glam::Vec4::ONE),
                "metallicFactor": material.metallic(),
                "roughnessFactor": material.roughness(),
            },
            "emissiveFactor": glow.min(glam::Vec3::ONE),
            "doubleSided": finish.is_double_sided,
        });
        match material.alpha() {
            Alpha::Opaque => {}
            Alpha::Blend => described["alphaMode"] = "BLEND".into(),
            Alpha::CutOut => {
                (described["alphaMode"], described["alphaCutoff"]) = ("MASK".into(), material.alpha_cutoff.into())
            }
        }
        if material.emissive_strength > 1.0 && glow.max_element() > 0.0 {
            described["extensions"][EMISSIVE_STRENGTH]["emissiveStrength"] = material.emissive_strength.into();
            document.push_once("extensionsUsed", EMISSIVE_STRENGTH.into());
        }
        for (slot, picture) in &finish.pictures {
            let relief = Sampler::default().repeating([false; 2]);
            let sampler = part.samplers.get(*slot as usize).copied().unwrap_or(relief);
            let mut info = json!({ "index": self.texture(document, picture, sampler)? });
            if uv_sets[*slot as usize] > 0 {
                info["texCoord"] = uv_sets[*slot as usize].into();
            }
            if *slot == Slot::Normal {
                info["scale"] = material.normal_scale.into();
            }
            match slot {
                Slot::BaseColor => described["pbrMetallicRoughness"]["baseColorTexture"] = info,
                Slot::MetallicRoughness => described["pbrMetallicRoughness"]["metallicRoughnessTexture"] = info,
                Slot::Normal | Slot::Relief => described["normalTexture"] = info,
                Slot::Occlusion => described["occlusionTexture"] = info,
                Slot::Emissive => described["emissiveTexture"] = info,
            }
        }
        Ok(described)
    }

    fn texture(&mut self, document: &mut Document, picture: &Picture, sampler: Sampler) -> io::Result<usize> {
        let (source, is_new) = enlist(&mut self.pictures, picture);
        if is_new {
            let mut png = Vec::new();
            picture.write_png(&mut png)?;
            let view = document.view(&png, Use::Other)?;
            let name = picture.name.rsplit('/').next();
            document.push("images", json!({ "name": name, "mimeType": "image/png", "bufferView": view }));
        }
        let sampler = document.push_once("samplers", described_sampler(sampler));
        Ok(document.push_once("textures", json!({ "source": source, "sampler": sampler })))
    }
}

/// The numbers are OpenGL's.
fn described_sampler(Sampler { wrap, mag, min, mipmap }: Sampler) -> Value {
    let [across, down] = wrap.map(|wrap| match wrap {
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
    json!({ "magFilter": mag, "minFilter": min, "wrapS": across, "wrapT": down })
}
