//! Loads textures from image files and canvas scripts. The simulation never depends on a texture.

mod decode;
mod load;

pub use halyard_geometry::image::is_canvas;
pub use load::load;

use halyard_geometry::image::Image;
use halyard_physics::World;
use halyard_scene::assets;
use std::sync::Arc;

/// The images that a world's materials and sky name.
pub trait WorldImages {
    /// Returns the same `Arc` while the image's files are unchanged, or the placeholder if they cannot be used.
    fn image(&self, name: &str) -> Arc<Image>;

    /// Loads every image now, so that the render thread does not have to.
    fn prepare_images(&self);
}

impl WorldImages for World {
    fn image(&self, name: &str) -> Arc<Image> {
        self.textures.get_or_load(name, &self.assets, || load(name, &mut assets::reader(&self.assets)))
    }

    fn prepare_images(&self) {
        let of_meshes = self.entities.values().flat_map(|entity| entity.spec.images()).map(|(_, name)| name);
        let of_materials =
            self.settings.materials.values().flat_map(|material| material.images()).map(|(_, name)| name);
        of_meshes.chain(of_materials).chain(self.settings.sky.image.as_deref()).for_each(|name| drop(self.image(name)));
    }
}
