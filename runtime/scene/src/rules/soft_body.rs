//! The rules for a soft body.

use super::names::Names;
use super::{cloth, shapes};
use crate::validator::Validator;
use crate::{MeshSource, Shape, SoftBodySpec};
use halyard_core::diagnostic::shortened;

pub fn check(check: &mut Validator, body: &SoftBodySpec, names: &Names) {
    check.within("shape", |check| {
        shapes::shape(check, &body.shape);
        match &body.shape {
            Shape::Plane => {
                check.report("a `Plane` is endless, so it cannot be a soft body", "use a flat `Box`, or a `cloth`");
            }
            Shape::Mesh(source) if source.is_loaded() => encloses_volume(check, source),
            _ => {}
        }
    });
    cloth::pins(check, &body.pins, names);
    names.colliders(check, body.colliders.as_deref());
}

fn encloses_volume(check: &mut Validator, source: &MeshSource) {
    let [min, max] = source.bounds();
    if source.solid_volume() <= 1e-7 * (max - min).max_element() * (max - min).length_squared() {
        let cause = format!("a soft body needs a solid, and \"{}\" encloses no volume", shortened(&source.path));
        check.report_field(
            "path",
            cause,
            "thicken it in your modelling program, pick another `node`, or use it as `cloth`",
        );
    }
}
