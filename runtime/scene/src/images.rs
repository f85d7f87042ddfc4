//! Every place where a scene names an image.

use crate::{Entity, Material, Settings, Step};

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
