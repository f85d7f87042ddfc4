//! Finishes as glTF materials, with their pictures as PNG in the buffer.

use super::document::{Document, Use};
use crate::export::finish::{Finish, Picture, Slot, enlist};
use crate::render::linear;
use crate::scene::Alpha;
use serde_json::{Value, json};
use std::io;

const REPEAT: u32 = 10497;
const CLAMP_TO_EDGE: u32 = 33071;
const LINEAR: u32 = 9729;
const LINEAR_MIPMAP_LINEAR: u32 = 9987;
const EMISSIVE_STRENGTH: &str = "KHR_materials_emissive_strength";

/// Those that the document has, in its order.
#[derive(Default)]
pub struct Materials {
    finishes: Vec<Finish>,
    pictures: Vec<Picture>,
}

impl Materials {
    pub fn number(&mut self, document: &mut Document, finish: &Finish) -> io::Result<usize> {
        let (number, is_new) = enlist(&mut self.finishes, finish);
        if is_new {
            let described = self.describe(document, finish)?;
            document.push("materials", described);
        }
        Ok(number)
    }

    fn describe(&mut self, document: &mut Document, finish: &Finish) -> io::Result<Value> {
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
            let index =
                self.texture(document, picture, if *slot == Slot::Relief { [false; 2] } else { finish.repeats })?;
            match slot {
                Slot::BaseColor => described["pbrMetallicRoughness"]["baseColorTexture"]["index"] = index.into(),
                Slot::MetallicRoughness => {
                    described["pbrMetallicRoughness"]["metallicRoughnessTexture"]["index"] = index.into()
                }
                Slot::Normal => described["normalTexture"] = json!({ "index": index, "scale": material.normal_scale }),
                Slot::Occlusion => described["occlusionTexture"]["index"] = index.into(),
                Slot::Emissive => described["emissiveTexture"]["index"] = index.into(),
                Slot::Relief => described["normalTexture"] = json!({ "index": index, "texCoord": 1 }),
            }
        }
        Ok(described)
    }

    fn texture(&mut self, document: &mut Document, picture: &Picture, repeats: [bool; 2]) -> io::Result<usize> {
        let (source, is_new) = enlist(&mut self.pictures, picture);
        if is_new {
            let mut png = Vec::new();
            picture.write_png(&mut png)?;
            let view = document.view(&png, Use::Other)?;
            let name = picture.name.rsplit('/').next();
            document.push("images", json!({ "name": name, "mimeType": "image/png", "bufferView": view }));
        }
        let [across, down] = repeats.map(|repeats| if repeats { REPEAT } else { CLAMP_TO_EDGE });
        let sampler = json!({ "magFilter": LINEAR, "minFilter": LINEAR_MIPMAP_LINEAR, "wrapS": across, "wrapT": down });
        let sampler = document.push_once("samplers", sampler);
        Ok(document.push_once("textures", json!({ "source": source, "sampler": sampler })))
    }
}
