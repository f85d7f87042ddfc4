//! The rules for a cloth, its outline and its pins.

use super::names::Names;
use super::shapes;
use crate::validator::Validator;
use crate::{ClothSpec, Outline, PinBox};
use glam::{Vec2, vec2};
use halyard_core::diagnostic::shortened;
use halyard_geometry::panel::{MAX_POLYGON_POINTS, PolygonError, check_polygon};

pub fn check(check: &mut Validator, cloth: &ClothSpec, names: &Names) {
    for (field, source) in [("mesh", &cloth.mesh), ("render_mesh", &cloth.render_mesh)] {
        if let Some(source) = source {
            check.within(field, |check| shapes::mesh(check, source));
        }
    }
    if let Outline::Polygon { points } = &cloth.outline {
        check.within("outline", |check| check.within("points", |check| polygon(check, points, cloth)));
    }
    if cloth.outline == Outline::Tube && matches!(cloth.columns, 2..4) {
        let cause =
            format!("a `Tube` of {} `columns` would be flat, since its last column is its first", cloth.columns);
        check.report_field("columns", cause, "give it 4 or more");
    }
    if let Some(wearer) = cloth.skin.as_ref().and_then(|skin| skin.to.as_ref()) {
        check.within("skin", |check| check.within("to", |check| _ = names.find(check, wearer)));
    }
    super::maps::check(check, cloth);
    pins(check, &cloth.pins, names);
    names.colliders(check, cloth.colliders.as_deref());
}

fn polygon(check: &mut Validator, points: &[Vec2], cloth: &ClothSpec) {
    let Err(error) = check_polygon(points, vec2(cloth.width, cloth.height)) else { return };
    let text = |index: usize| format!("({}, {})", points[index % points.len()].x, points[index % points.len()].y);
    match error {
        PolygonError::TooFewPoints => check.report(
            "this outline has fewer than 3 corners, so it encloses no cloth",
            "list 3 or more, as in `Polygon(points: [(-0.5, 0), (0.5, 0), (0, -1)])`",
        ),
        PolygonError::TooManyPoints => check.report(
            format!("this outline has {} points, past the limit of {MAX_POLYGON_POINTS}", points.len()),
            "use fewer, or make the cloth from a `mesh`",
        ),
        PolygonError::OutsideBox { point } => check.within(point, |check| {
            let (half, height) = (cloth.width / 2.0, cloth.height);
            check.report(
                format!("the outline's point {} is outside the cloth's `width` and `height`", text(point)),
                format!("keep x from -{half} to {half} and y from 0 down to -{height}, or make the cloth larger"),
            )
        }),
        PolygonError::RepeatedPoint { point } => check.within(point, |check| {
            check.report(format!("the outline has the point {} twice in a row", text(point)), "remove one of the two")
        }),
        PolygonError::SidesMeet { sides } => check.within(sides[1], |check| {
            let [first, second] = sides.map(|side| format!("from {} to {}", text(side), text(side + 1)));
            check.report(
                format!("the outline crosses itself: its side {first} meets the one {second}"),
                "list the points in order around the edge, with no side touching another",
            )
        }),
    }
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
