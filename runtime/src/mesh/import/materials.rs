//! Reads a glTF file's materials, and finds the images that it holds. Whatever is wrong in one is left at its default.

use super::container::{self, Document, item};
use super::{Read, damaged};
use crate::diagnostic::Diagnostic;
use crate::names;
use crate::scene::{Alpha, Color, Material};
use crate::texture::encoded;
use glam::Vec2;
use percent_encoding::percent_decode_str;
use serde_json::Value;
use std::sync::Arc;

/// `path` is the file's name from the scene's folder, as the names of its textures are.
pub fn material(document: &Document, index: usize, path: &str) -> Option<Material> {
    let written = document.materials.get(index)?;
    let (base, extensions) = (&written["pbrMetallicRoughness"], &written["extensions"]);
    let number =
        |value: &Value, default: f32, most: f32| value.as_f64().map_or(default, |it| it as f32).clamp(0.0, most);
    let share = |value: &Value, default: f32| number(value, default, 1.0);
    let color = |value: &Value, default: f32| Color([0, 1, 2].map(|part| encoded(share(&value[part], default))));
    let texture = |slot: &Value| texture(document, slot, path);
    let scale = &base["baseColorTexture"]["extensions"]["KHR_texture_transform"]["scale"];
    let sheen = &extensions["KHR_materials_sheen"]["sheenColorFactor"];
    let translucency = &extensions["KHR_materials_diffuse_transmission"]["diffuseTransmissionFactor"];
    Some(Material {
        base_color: Some(color(&base["baseColorFactor"], 1.0)),
        base_color_texture: texture(&base["baseColorTexture"]),
        roughness: Some(share(&base["roughnessFactor"], 1.0)),
        metallic: Some(share(&base["metallicFactor"], 1.0)),
        metallic_roughness_texture: texture(&base["metallicRoughnessTexture"]),
        normal_texture: texture(&written["normalTexture"]),
        normal_scale: written["normalTexture"]["scale"].as_f64().map_or(1.0, |scale| scale.clamp(-100.0, 100.0) as f32),
        occlusion_texture: texture(&written["occlusionTexture"]),
        emissive: Some(color(&written["emissiveFactor"], 0.0)),
        emissive_strength: number(&extensions["KHR_materials_emissive_strength"]["emissiveStrength"], 1.0, 1e6),
        emissive_texture: texture(&written["emissiveTexture"]),
        tiling: Vec2::from([0, 1].map(|axis| scale[axis].as_f64().map_or(1.0, |it| it.clamp(-1e6, 1e6) as f32))),
        alpha: Some(match written["alphaMode"].as_str() {
            Some("MASK") => Alpha::CutOut,
            Some("BLEND") => Alpha::Blend,
            _ => Alpha::Opaque,
        }),
        opacity: share(&base["baseColorFactor"][3], 1.0),
        alpha_cutoff: share(&written["alphaCutoff"], 0.5),
        sheen: sheen.is_array().then(|| (0..3).map(|part| share(&sheen[part], 0.0)).fold(0.0, f32::max)),
        translucency: translucency.is_number().then(|| share(translucency, 0.0)),
        double_sided: Some(written["doubleSided"] == true),
    })
}

fn index(value: &Value) -> Option<usize> {
    value.as_u64()?.try_into().ok()
}

fn texture(document: &Document, slot: &Value, path: &str) -> Option<String> {
    let texture = &document.textures[index(&slot["index"])?];
    // An image in a format that only an extension allows is named too, so that its warning says why it is not seen.
    let extended = || texture["extensions"].as_object()?.values().find_map(|extension| index(&extension["source"]));
    let image = index(&texture["source"]).or_else(extended)?;
    let uri = document.images[image]["uri"].as_str().map(|uri| percent_decode_str(uri).decode_utf8_lossy());
    Some(match uri.filter(|uri| !uri.contains(':') && !uri.starts_with(['/', '\\'])) {
        Some(uri) => names::beside(path, &uri),
        None => format!("{path}#{image}"),
    })
}

/// The bytes of one of the images of the glTF file `path`.
pub fn embedded_image(path: &str, number: usize, read: &mut Read) -> Result<Arc<[u8]>, Diagnostic> {
    let bytes = read(path)?;
    let (document, buffers) = container::open(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes), path, read)?;
    let image = item(document.images.as_array().map_or(&[][..], Vec::as_slice), number, "image")?;
    if let Some(uri) = image["uri"].as_str() {
        return container::fetch("image", uri, path, read);
    }
    let view = index(&image["bufferView"]).ok_or_else(|| damaged("the image has neither a URI nor a buffer view"))?;
    let view = item(&document.buffer_views, view, "buffer view")?;
    let buffer = item(&buffers, view.buffer.value(), "buffer")?;
    let [start, length] = [view.byte_offset.map_or(0, |offset| offset.0), view.byte_length.0].map(usize::try_from);
    let bytes = start.ok().zip(length.ok()).and_then(|(start, length)| buffer.get(start..)?.get(..length));
    bytes.map(Arc::from).ok_or_else(|| damaged("the image runs past the end of its buffer"))
}
