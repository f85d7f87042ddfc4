//! Reads a glTF file's materials. Whatever is wrong in one is left at its default.

use super::schema::{Document, Integer};
use super::textures::{Texture, UvMapping};
use crate::mesh::MeshMaterial;
use crate::mesh::import::Notes;
use crate::{Alpha, Material};
use halyard_core::Color;
use halyard_core::color::encoded;
use serde_json::Value;

const EMISSIVE_STRENGTH: &str = "KHR_materials_emissive_strength";
const SHEEN: &str = "KHR_materials_sheen";
const TRANSMISSION: &str = "KHR_materials_diffuse_transmission";
const SPECULAR_GLOSSINESS: &str = "KHR_materials_pbrSpecularGlossiness";

/// The extensions that are read, each with those of its properties that are.
const EXTENSIONS: [(&str, &[&str]); 4] = [
    (EMISSIVE_STRENGTH, &["emissiveStrength"]),
    (SHEEN, &["sheenColorFactor"]),
    (TRANSMISSION, &["diffuseTransmissionFactor"]),
    (SPECULAR_GLOSSINESS, &["diffuseFactor", "diffuseTexture", "glossinessFactor"]),
];

pub fn reads_extension(name: &str) -> bool {
    EXTENSIONS.iter().any(|(known, _)| *known == name)
}

/// The material, and the UVs of each texture slot. An empty slot has those of the first that is filled.
///
/// `path` is the file's name from the scene's folder, as the names of its textures are.
pub fn read(
    document: &Document,
    index: Integer,
    path: &str,
    notes: &mut Notes,
) -> Option<(MeshMaterial, [UvMapping; 5])> {
    let written = document.materials.get(index.index())?;
    note_unused(written, notes);
    let (base, extensions) = (&written["pbrMetallicRoughness"], &written["extensions"]);
    let number =
        |value: &Value, default: f32, most: f32| value.as_f64().map_or(default, |it| it as f32).clamp(0.0, most);
    let share = |value: &Value, default: f32| number(value, default, 1.0);
    let color = |value: &Value, default: f32| Color([0, 1, 2].map(|part| encoded(share(&value[part], default))));
    let (base_color, base_color_texture, roughness, metallic) = match extensions.get(SPECULAR_GLOSSINESS) {
        Some(old) => (&old["diffuseFactor"], &old["diffuseTexture"], 1.0 - share(&old["glossinessFactor"], 1.0), 0.0),
        None => {
            let [roughness, metallic] = ["roughnessFactor", "metallicFactor"].map(|key| share(&base[key], 1.0));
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
        opacity: share(&base_color[3], 1.0),
        alpha_cutoff: share(&written["alphaCutoff"], 0.5),
        sheen: sheen.is_array().then(|| (0..3).map(|part| share(&sheen[part], 0.0)).fold(0.0, f32::max)),
        translucency: translucency.is_number().then(|| share(translucency, 0.0)),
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
    let textures = slots.map(|info| Texture::of(document, info, path, notes));
    let first = textures.iter().flatten().next().map(|texture| texture.mapping).unwrap_or_default();
    let mappings = textures.each_ref().map(|texture| texture.as_ref().map_or(first, |texture| texture.mapping));
    let samplers = textures.each_ref().map(|texture| texture.as_ref().map(|it| it.sampler).unwrap_or_default());
    for (slot, texture) in material.image_slots_mut().into_iter().zip(textures) {
        *slot = texture.map(|texture| texture.image);
    }
    Some((MeshMaterial { material, samplers }, mappings))
}

fn note_unused(material: &Value, notes: &mut Notes) {
    if material["occlusionTexture"]["strength"].as_f64().is_some_and(|strength| strength != 1.0) {
        notes.unused.insert("the `strength` of an occlusion texture".into());
    }
    for (name, properties) in material["extensions"].as_object().into_iter().flatten() {
        let Some((_, read)) = EXTENSIONS.iter().find(|(known, _)| known == name) else {
            notes.unused.insert(format!("`{name}`"));
            continue;
        };
        let keys = properties.as_object().into_iter().flatten().map(|(key, _)| key.as_str());
        let unread = keys.filter(|key| *key != "extras" && !read.contains(key));
        notes.unused.extend(unread.map(|key| format!("`{key}` of `{name}`")));
    }
}
