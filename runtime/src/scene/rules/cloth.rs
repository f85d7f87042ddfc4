//! The rules for a cloth and its pins.

use super::names::Names;
use super::{FINITE, NOT_NEGATIVE, PLACE, SHARE, SIZE, shapes};
use crate::scene::checker::Checker;
use crate::scene::{ClothSpec, PinBox};

pub fn check(check: &mut Checker, cloth: &ClothSpec, names: &Names) {
    check.count("columns", cloth.columns, 2..=u32::MAX);
    check.count("rows", cloth.rows, 2..=u32::MAX);
    check.number("width", cloth.width, SIZE);
    check.number("height", cloth.height, SIZE);
    check.number("density", cloth.density, SIZE);
    check.number("stiffness", cloth.stiffness, SHARE);
    check.number("strain_limit", cloth.strain_limit, 1.0..=f32::MAX);
    check.number("damping", cloth.damping, SHARE);
    check.count("substeps", cloth.substeps.unwrap_or(1), 1..=256);
    check.count("solver_iterations", cloth.solver_iterations.unwrap_or(1), 1..=16);
    check.vector("gravity", cloth.gravity.unwrap_or_default().as_ref(), FINITE);
    check.number("wind_response", cloth.wind_response, NOT_NEGATIVE);
    check.number("ground_height", cloth.ground_height.unwrap_or_default(), PLACE);
    check.number("thickness", cloth.thickness, 0.0..=*SIZE.end());
    check.number("friction", cloth.friction, NOT_NEGATIVE);
    check.vector("texture_tiling", cloth.texture_tiling.as_ref(), FINITE);
    check.number("tear_strength", cloth.tear_strength.unwrap_or(1.0), 1e-6..=1e12);
    if let Some(source) = &cloth.mesh {
        check.within("mesh", |check| shapes::mesh(check, source));
    }
    pins(check, &cloth.pins, names);
    names.colliders(check, cloth.colliders.as_deref());
}

pub fn pins(check: &mut Checker, boxes: &[PinBox], names: &Names) {
    check.each("pins", boxes, |check, pin| {
        check.vector("min", pin.min.as_ref(), FINITE);
        check.vector("max", pin.max.as_ref(), FINITE);
        if let Some(axis) = (0..3).find(|&axis| pin.min[axis] > pin.max[axis]) {
            let cause = format!("this pin box has its `min` above its `max` along {}", ["X", "Y", "Z"][axis]);
            check.refuse_field("min", cause, "swap the two numbers; a grid runs down from y = 0 to y = -height");
        }
        if let Some(holder) = &pin.to {
            check.within("to", |check| _ = names.find(check, holder));
        }
    });
}
