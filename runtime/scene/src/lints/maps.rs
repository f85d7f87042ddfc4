//! Warns of paint that was made on another shape, and so lands in the wrong place.

use crate::ClothSpec;
use crate::validator::Validator;
use glam::vec3;

/// How far a corner of the bounds may have moved, as a fraction of their diagonal.
const MAX_SHIFT: f32 = 0.3;

/// The validator must be within the cloth.
pub fn check(check: &mut Validator, cloth: &ClothSpec) {
    for (field, painted) in cloth.maps().filter_map(|(field, map)| Some((field, map.painted()?.bounds()))) {
        let size =
            cloth.mesh.as_ref().map_or(vec3(cloth.width, cloth.height, cloth.width), |it| glam::Vec3::splat(it.scale));
        let own = cloth.bounds().map(|corner| corner / size);
        if (0..2).any(|corner| own[corner].distance(painted[corner]) > MAX_SHIFT * own[0].distance(own[1])) {
            let path = field.path.trim_start_matches("cloth.");
            check.report_field(
                path.split('.').next().unwrap_or(path),
                format!("the map of `{path}` was painted on a shape of another size, or in another place"),
                "export the mesh with its old origin and units, or paint the map again",
            );
        }
    }
}
