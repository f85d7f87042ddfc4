//! Reads glTF materials. An invalid property takes its default.

use super::schema::{Document, Integer};
use super::textures::{Texture, UvMapping};
use crate::mesh::MeshMaterial;
use crate::mesh::import::ImportLog;
use crate::{Alpha, Material};
use halyard_core::Color;
use halyard_core::color::linear_to_srgb;
use serde_json::Value;

const EMISSIVE_STRENGTH: &str = "KHR_materials_emissive_strength";
const SHEEN: &str = "KHR_materials_sheen";
const TRANSMISSION: &str = "KHR_materials_diffuse_transmission";
const SPECULAR_GLOSSINESS: &str = "KHR_materials_pbrSpecularGlossiness";

/// The supported extensions, each with the properties that are read.
const EXTENSIONS: [(&str, &[&str]); 4] = [
    (EMISSIVE_STRENGTH, &["emissiveStrength"]),
    (SHEEN, &["sheenColorFactor"]),
    (TRANSMISSION, &["diffuseTransmissionFactor"]),
    (SPECULAR_GLOSSINESS, &["diffuseFactor", "diffuseTexture", "glossinessFactor"]),
];

pub fn reads_extension(name: &str) -> bool {
    EXTENSIONS.iter().any(|(known, _)| *known == name)
}

/// The material, and the UV mapping of each texture slot. An empty slot takes the mapping of the first filled one.
///
/// `path` is relative to the scene's folder, as are the texture names returned.
pub fn read(
    document: &Document,
    index: Integer,
    path: &str,
    log: &mut ImportLog,
) -> Option<(MeshMaterial, [UvMapping; 5])> {
    let written = document.materials.get(index.index())?;
    note_unused(written, log);
    let (base, extensions) = (&written["pbrMetallicRoughness"], &written["extensions"]);
    let number = |value: &Value, default: f32, max: f32| value.as_f64().map_or(default, |it| it as f32).clamp(0.0, max);
    let fraction = |value: &Value, default: f32| number(value, default, 1.0);
    let color =
        |value: &Value, default: f32| Color([0, 1, 2].map(|part| linear_to_srgb(fraction(&value[part], default))));
    let (base_color, base_color_texture, roughness, metallic) = match extensions.get(SPECULAR_GLOSSINESS) {
        Some(old) => {
            (&old["diffuseFactor"], &old["diffuseTexture"], 1.0 - fraction(&old["glossinessFactor"], 1.0), 0.0)
        }
        None => {
            let [roughness, metallic] = ["roughnessFactor", "metallicFactor"].map(|key| fraction(&base[key], 1.0));
            (&base["baseColorFactor"], &base["baseColorTexture"], roughness, metallic)
        }
    };
    let sheen = &extensions[SHEEN]["sheenColorFactor"];
    let translucency = &extensions[TRANSMISSION]["diffuseTransmissionFactor"];
    let mut material = Material {
        base_color: Some(color(base_color, 1.0)),
        roughness: Some(roughness),
        metallic: Some(metallic),
        normal_scale: written["normalTexture"]["scale"].as_f64().map_or(1.0, |scale| scale.clamp(-100.0, 100.0) as f32),
        emissive: Some(color(&written["emissiveFactor"], 0.0)),
        emissive_strength: number(&extensions[EMISSIVE_STRENGTH]["emissiveStrength"], 1.0, 1e6),
        alpha: Some(match written["alphaMode"].as_str() {
            Some("MASK") => Alpha::CutOut,
            Some("BLEND") => Alpha::Blend,
            _ => Alpha::Opaque,
        }),
        opacity: fraction(&base_color[3], 1.0),
        alpha_cutoff: fraction(&written["alphaCutoff"], 0.5),
        sheen: sheen.is_array().then(|| (0..3).map(|part| fraction(&sheen[part], 0.0)).fold(0.0, f32::max)),
        translucency: translucency.is_number().then(|| fraction(translucency, 0.0)),
        double_sided: Some(written["doubleSided"] == true),
        ..Material::default()
    };
    let slots = [
        base_color_texture,
        &base["metallicRoughnessTexture"],
        &written["normalTexture"],
        &written["occlusionTexture"],
        &written["emissiveTexture"],
    ];
    let textures = slots.map(|info| Texture::of(document, info, path, log));
    let first = textures.iter().flatten().next().map(|texture| texture.mapping).unwrap_or_default();
    let mappings = textures.each_ref().map(|texture| texture.as_ref().map_or(first, |texture| texture.mapping));
    let samplers = textures.each_ref().map(|texture| texture.as_ref().map(|it| it.sampler).unwrap_or_default());
    for (slot, texture) in material.image_slots_mut().into_iter().zip(textures) {
        *slot = texture.map(|texture| texture.image);
    }
    Some((MeshMaterial { material, samplers }, mappings))
}

fn note_unused(material: &Value, log: &mut ImportLog) {
    if material["occlusionTexture"]["strength"].as_f64().is_some_and(|strength| strength != 1.0) {
        log.unused.insert("the `strength` of an occlusion texture".into());
    }
    for (name, properties) in material["extensions"].as_object().into_iter().flatten() {
        let Some((_, read)) = EXTENSIONS.iter().find(|(known, _)| known == name) else {
            log.unused.insert(format!("`{name}`"));
            continue;
        };
        let keys = properties.as_object().into_iter().flatten().map(|(key, _)| key.as_str());
        let unread = keys.filter(|key| *key != "extras" && !read.contains(key));
        log.unused.extend(unread.map(|key| format!("`{key}` of `{name}`")));
    }
}
