//! Assigns an image file to entities' materials, or to the sky.

use crate::window::context::EditorContext;
use halyard_runtime::Diagnostic;
use halyard_runtime::scene::{Edit, Material};
use std::path::Path;
use std::sync::Arc;

pub fn is_sky(name: &str) -> bool {
    Path::new(name).extension().is_some_and(|extension| extension.eq_ignore_ascii_case("hdr"))
}

/// For an image that was dragged onto an entity, or onto the sky.
pub fn drop_image(editor: &mut EditorContext, name: &str, onto: Option<&str>) {
    if onto.is_some() || is_sky(name) {
        assign(editor, name, &Vec::from_iter(onto.map(Arc::from)));
    }
}

/// `name` is the image's path relative to the scene's folder.
pub fn assign(editor: &mut EditorContext, name: &str, entities: &[Arc<str>]) {
    let (mut settings, world) = (editor.state.document.scene.settings.clone(), &editor.state.frame.world);
    if is_sky(name) {
        settings.sky.image = Some(name.into());
        return editor.edit("Set the sky", vec![Edit::Settings(settings.into())]);
    }
    let selected = entities.iter().filter_map(|name| editor.entity(name));
    let drawn: Vec<_> = selected.filter(|it| it.has_surface() || it.rope.is_some() || it.spring.is_some()).collect();
    if drawn.is_empty() {
        let cause = "this image was not used, because nothing with a surface is selected";
        let remedy = "select what should wear it, or drag it onto that from the Assets panel";
        return editor.engine.report(Diagnostic::warning(cause, remedy).in_file(name));
    }
    let stem = Path::new(name).file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
    for entity in drawn {
        // Only the simulated entity has its mesh loaded, and with it the mesh's own material.
        let running = world.entities.get(entity.name.as_str()).map_or(entity, |live| &live.spec);
        let shown = || Material { double_sided: None, ..world.settings.material_of(running) };
        set_texture(settings.materials.entry(entity.material_name().into()).or_insert_with(shown), &stem, name);
    }
    editor.edit("Set texture", vec![Edit::Settings(settings.into())]);
}

/// Picks the texture slot from the conventional suffix of the file name, and clears factors that would tint the image.
fn set_texture(material: &mut Material, stem: &str, name: &str) {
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
        // The image is greyscale, so its blue channel is not metalness.
        "rough" | "roughness" => {
            (material.metallic, material.roughness) = (Some(material.metallic()), None);
            material.metallic_roughness_texture = name;
        }
        _ => (material.base_color_texture, material.base_color) = (name, None),
    }
}
