//! Lists the images that a scene refers to.

use crate::{Entity, Material, Settings};
use halyard_core::fields::Step;

impl Settings {
    /// The images of the sky and the materials, each with the path to its field.
    pub fn images(&self) -> impl Iterator<Item = (Vec<Step>, &str)> {
        let sky = self.sky.image.as_deref().map(|name| (vec!["sky".into(), "image".into()], name));
        sky.into_iter().chain(self.materials.iter().flat_map(|(key, material)| {
            let path = |field: &'static str| vec!["materials".into(), Step::Field(key.clone().into()), field.into()];
            material.images().map(move |(field, name)| (path(field), name))
        }))
    }
}

impl Entity {
    /// The images of its meshes' own materials, each with the field path of that mesh.
    pub fn images(&self) -> impl Iterator<Item = (&'static [&'static str], &str)> {
        let skinned = self.character.iter().flat_map(|character| character.meshes());
        let skinned = skinned.map(|(_, skinned)| (&["character"][..], &skinned.mesh));
        self.meshes().map(|(fields, source)| (fields, source.mesh())).chain(skinned).flat_map(|(fields, mesh)| {
            let materials = mesh.parts.iter().filter_map(|part| part.material.as_ref());
            materials.flat_map(Material::images).map(move |(_, name)| (fields, name))
        })
    }
}
