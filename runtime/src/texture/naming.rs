//! Every place where a scene names an image, and the form of those names.

use crate::scene::{Entity, Material, Settings, Step};

/// The file that a name leads to, and which of a glTF file's images it means, as in `model.glb#2`.
pub fn split(name: &str) -> (&str, Option<usize>) {
    let is_model = |file: &str| [".glb", ".gltf"].iter().any(|ending| file.to_ascii_lowercase().ends_with(ending));
    match name.rsplit_once('#').map(|(file, index)| (file, index.parse())) {
        Some((file, Ok(index))) if is_model(file) => (file, Some(index)),
        _ => (name, None),
    }
}

/// Lets `visit` change the path in a name.
pub fn visit_path(name: &mut String, visit: &mut dyn FnMut(&mut String)) {
    let index = name.split_off(split(name).0.len());
    visit(name);
    name.push_str(&index);
}

impl Material {
    /// Each image that it names, with its field.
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

    /// The path of each image that it names.
    pub fn file_paths_mut(&mut self, mut change: impl FnMut(&mut String)) {
        self.image_slots_mut().into_iter().flatten().for_each(|name| visit_path(name, &mut change));
    }
}

impl Settings {
    /// The images of the sky and the materials, each with the way to its field.
    pub fn images(&self) -> impl Iterator<Item = (Vec<Step>, &str)> {
        let sky = self.sky.image.as_deref().map(|name| (vec!["sky".into(), "image".into()], name));
        sky.into_iter().chain(self.materials.iter().flat_map(|(key, material)| {
            let way = |field: &'static str| vec!["materials".into(), Step::Field(key.clone().into()), field.into()];
            material.images().map(move |(field, name)| (way(field), name))
        }))
    }
}

impl Entity {
    /// The images that its meshes' own materials name, each with the fields that lead to that mesh.
    pub fn images(&self) -> impl Iterator<Item = (&'static [&'static str], &str)> {
        self.meshes().flat_map(|(place, source)| {
            let materials = source.mesh().parts.iter().filter_map(|part| part.material.as_ref());
            materials.flat_map(Material::images).map(move |(_, name)| (place, name))
        })
    }
}
