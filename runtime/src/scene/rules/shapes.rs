//! The rules for shapes and for the meshes that they name. Those about a mesh's contents wait until it is loaded.

use super::{PLACE, SIZE};
use crate::scene::checker::Checker;
use crate::scene::fault::shortened;
use crate::scene::{MeshSource, Shape};

pub fn shape(check: &mut Checker, shape: &Shape) {
    match *shape {
        Shape::Plane => {}
        Shape::Mesh(ref source) => mesh(check, source),
        Shape::Sphere { radius } => check.number("radius", radius, SIZE),
        Shape::Box { size } => check.vector("size", size.as_ref(), SIZE),
        Shape::Capsule { radius, height } | Shape::Cylinder { radius, height } => {
            check.number("radius", radius, SIZE);
            check.number("height", height, SIZE);
            if matches!(shape, Shape::Capsule { .. }) && height > 0.0 && height < 2.0 * radius {
                let cause = format!("a capsule's `height` includes its caps, so it cannot be {height}");
                check.refuse_field("height", cause, format!("write at least twice the radius: {}", 2.0 * radius));
            }
        }
    }
}

pub fn mesh(check: &mut Checker, source: &MeshSource) {
    if source.path.trim().is_empty() {
        check.refuse_field("path", "this mesh's path is empty", "name a file, as in \"rock.obj\"");
    }
    check.number("scale", source.scale, SIZE);
    check.count("subdivide", source.subdivide, 0..=10);
    if source.is_loaded() {
        let ([least, most], name) = (source.bounds(), shortened(&source.path));
        let (size, reach) = ((most - least).max_element(), least.abs().max(most.abs()).max_element());
        if !SIZE.contains(&size) {
            let remedy = format!("set `scale` so that it is from {} to {} m", SIZE.start(), SIZE.end());
            check.refuse_field("scale", format!("the mesh \"{name}\" is {size:?} m across"), remedy);
        } else if !PLACE.contains(&reach) {
            let cause = format!("the mesh \"{name}\" lies {reach:?} m from its origin");
            check.refuse_field("path", cause, "export it near the origin, and place it with `position`");
        }
    }
}
