//! Gives an image file to the selection's materials, or to the sky.

use crate::window::desk::Desk;
use halyard_runtime::Diagnostic;
use halyard_runtime::scene::{Edit, Material};
use std::path::Path;

/// `name` is the way to it from the scene's folder.
pub fn give(desk: &mut Desk, path: &Path, name: &str) -> Result<(), Diagnostic> {
    let (mut settings, world) = (desk.state.document.settings.clone(), &desk.state.frame.world);
    if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("hdr")) {
        settings.sky.image = Some(name.into());
        desk.edit("Set the sky", vec![Edit::Settings(settings.into())]);
        return Ok(());
    }
    let selected = desk.selection.names().iter().filter_map(|name| desk.entity(name));
    let drawn: Vec<_> = selected.filter(|it| it.has_surface() || it.rope.is_some() || it.spring.is_some()).collect();
    if drawn.is_empty() {
        let cause = "this image was not used, because nothing with a surface is selected";
        return Err(Diagnostic::warning(cause, "select what should wear it, and drop it again"));
    }
    let stem = path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
    for entity in drawn {
        // Only the running entity has its mesh, and so that mesh's own material.
        let running = world.entities.get(entity.name.as_str()).map_or(entity, |live| &live.spec);
        let shown = || Material { double_sided: None, ..world.settings.material_of(running) };
        dress(settings.materials.entry(entity.material_name().into()).or_insert_with(shown), &stem, name);
    }
    desk.edit("Set texture", vec![Edit::Settings(settings.into())]);
    Ok(())
}

/// The slot goes by the usual endings of the files in a set of textures. What would tint the image is left out.
fn dress(material: &mut Material, stem: &str, name: &str) {
    let is_label =
        |word: &&str| word.contains(char::is_alphabetic) && !matches!(*word, "1k" | "2k" | "4k" | "8k" | "gl" | "map");
    let name = Some(name.to_owned());
    match stem.rsplit(['_', '-', ' ', '.']).find(is_label).unwrap_or_default() {
        "normal" | "normals" | "normalgl" | "nor" | "nrm" => material.normal_texture = name,
        "ao" | "occlusion" | "ambientocclusion" => material.occlusion_texture = name,
        "emissive" | "emission" => (material.emissive_texture, material.emissive) = (name, None),
        "orm" | "arm" | "metallicroughness" => {
            (material.metallic_roughness_texture, material.roughness, material.metallic) = (name, None, None);
        }
        // It is grey, so its blue says nothing of metal.
        "rough" | "roughness" => {
            (material.metallic, material.roughness) = (Some(material.metallic()), None);
            material.metallic_roughness_texture = name;
        }
        _ => (material.base_color_texture, material.base_color) = (name, None),
    }
}
