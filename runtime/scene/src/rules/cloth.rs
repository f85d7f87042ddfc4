//! The rules for a cloth and its pins.

use super::names::Names;
use super::shapes;
use crate::validator::Validator;
use crate::{ClothSpec, PinBox};
use halyard_core::diagnostic::shortened;

pub fn check(check: &mut Validator, cloth: &ClothSpec, names: &Names) {
    if let Some(source) = &cloth.mesh {
        check.within("mesh", |check| shapes::mesh(check, source));
    }
    pins(check, &cloth.pins, names);
    names.colliders(check, cloth.colliders.as_deref());
}

pub fn pins(check: &mut Validator, boxes: &[PinBox], names: &Names) {
    check.each("pins", boxes, |check, pin| {
        if let Some(axis) = (0..3).find(|&axis| pin.min[axis] > pin.max[axis]) {
            let cause = format!("this pin box has its `min` above its `max` along {}", ["X", "Y", "Z"][axis]);
            check.report_field("min", cause, "swap the two numbers; a grid runs down from y = 0 to y = -height");
        }
        if let Some(target) = &pin.to {
            check.within("to", |check| _ = names.find(check, target));
        }
        if pin.slide.is_some() {
            slide(check, pin, names);
        }
    });
}

fn slide(check: &mut Validator, pin: &PinBox, names: &Names) {
    let remedy = "name a rope in `to`, or an entity whose collider is a `Capsule` or a `Cylinder`";
    match pin.to.as_deref().map(|name| names.get(name)) {
        None => check.report_field("slide", "these pins have no `to`, so there is nothing to slide along", remedy),
        Some(Some(target)) if target.rope.is_none() && target.rod_length().is_none() => {
            check.report_field("slide", format!("pins cannot slide along \"{}\"", shortened(&target.name)), remedy);
        }
        Some(_) => {}
    }
}
