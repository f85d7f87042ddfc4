//! The rules for shapes and for the meshes that they name. Those about a mesh's contents wait until it is loaded.

use crate::validator::Validator;
use crate::{MeshSource, Shape};
use halyard_core::diagnostic::shortened;
use halyard_core::fields::field::{POSITION, SIZE};

pub fn shape(check: &mut Validator, shape: &Shape) {
    match *shape {
        Shape::Mesh(ref source) => mesh(check, source),
        Shape::Capsule { radius, height } if height > 0.0 && height < 2.0 * radius => {
            let cause = format!("a capsule's `height` includes its caps, so it cannot be {height}");
            check.report_field("height", cause, format!("write at least twice the radius: {}", 2.0 * radius));
        }
        _ => {}
    }
}

pub fn mesh(check: &mut Validator, source: &MeshSource) {
    if source.path.trim().is_empty() && !source.is_generated() {
        check.report_field("path", "this mesh's path is empty", "name a file, as in \"rock.obj\"");
    }
    if source.is_loaded() {
        let ([min, max], name) = (source.bounds(), shortened(&source.path));
        let (size, reach) = ((max - min).max_element(), min.abs().max(max.abs()).max_element());
        if !SIZE.contains(&size) {
            let remedy = format!("set `scale` so that it is from {} to {} m", SIZE.start(), SIZE.end());
            check.report_field("scale", format!("the mesh \"{name}\" is {size:?} m across"), remedy);
        } else if !POSITION.contains(&reach) {
            let cause = format!("the mesh \"{name}\" lies {reach:?} m from its origin");
            check.report_field("path", cause, "export it near the origin, and place it with `position`");
        }
    }
}
