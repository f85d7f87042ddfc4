//! Updates the fields that depend on one that was changed, so that each single change leaves the entity valid.

use crate::window::placement::rounded;
use glam::{Vec2, Vec3, vec2};
use halyard_runtime::physics::{Reading, World};
use halyard_runtime::scene::{ClothSpec, Entity, JointKind, JointSpec, Limits, Outline, SeamSpec};

pub fn update(entity: &mut Entity, before: &Entity, world: &World) {
    ends(entity, world);
    paint(entity, before);
    if let Some((rope, old)) = entity.rope.as_mut().zip(before.rope.as_ref()) {
        strength([&mut rope.break_force, &mut rope.break_strain], old.break_force.is_some());
    }
    if let Some((spring, old)) = entity.spring.as_mut().zip(before.spring.as_ref()) {
        strength([&mut spring.break_force, &mut spring.break_strain], old.break_force.is_some());
    }
    entity.cloth.iter_mut().zip(&before.cloth).for_each(|(cloth, old)| polygon(cloth, old));
    entity.joint.iter_mut().zip(&before.joint).for_each(|(joint, old)| drive(joint, old));
    entity.seam.iter_mut().for_each(|seam| edges(seam, before.seam.as_ref()));
}

/// Unsaved paint would hide the file that has just been chosen.
fn paint(entity: &mut Entity, before: &Entity) {
    for (field, old) in before.maps() {
        if let Some(map) = field.map_mut(entity).filter(|map| map.map != old.map && map.paint == old.paint) {
            map.paint = None;
        }
    }
}

/// A strength is given as a force or as a strain, and the one that was set last stays.
fn strength([force, strain]: [&mut Option<f32>; 2], had_force: bool) {
    if force.is_some() && strain.is_some() {
        *(if had_force { force } else { strain }) = None;
    }
}

/// A new polygon fills the box, its points scale with the box, and a new point goes on its last side.
fn polygon(cloth: &mut ClothSpec, old: &ClothSpec) {
    let Outline::Polygon { points } = &mut cloth.outline else { return };
    let size = vec2(cloth.width, cloth.height);
    let Outline::Polygon { points: old_points } = &old.outline else {
        let kite = [vec2(0.0, 0.0), vec2(0.5, -0.25), vec2(0.0, -1.0), vec2(-0.5, -0.25)];
        return *points = kite.map(|point| point * size).into();
    };
    if size != vec2(old.width, old.height) {
        let scaled = |point: Vec2| (point * size / vec2(old.width, old.height)).map(|it| rounded(it, 1e-6));
        points.iter_mut().for_each(|point| *point = scaled(*point));
    } else if points.len() > old_points.len()
        && let [first, .., last, new] = &mut points[..]
    {
        *new = first.midpoint(*last);
    }
}

/// Limits start at a likely size for their unit, and go with the axis.
fn drive(joint: &mut JointSpec, old: &JointSpec) {
    let is_new = old.limits.is_none() || std::mem::discriminant(&joint.kind) != std::mem::discriminant(&old.kind);
    match (joint.kind, &mut joint.limits) {
        (JointKind::Fixed | JointKind::Ball, _) => (joint.limits, joint.motor) = (None, None),
        (JointKind::Slider { .. }, Some(limits)) if is_new => *limits = Limits { least: -0.5, most: 0.5 },
        (JointKind::Hinge { .. }, Some(limits)) if is_new => *limits = Limits::default(),
        _ => {}
    }
}

/// A new seam has two blanks for its cloths, and its points come and go as a pair.
fn edges(seam: &mut SeamSpec, old: Option<&SeamSpec>) {
    if old.is_none() {
        seam.between.resize(2, String::new());
    }
    if seam.near.len() == 1 {
        seam.near.resize(if old.is_some_and(|old| old.near.is_empty()) { 2 } else { 0 }, Vec3::ZERO);
    }
}

fn ends(entity: &mut Entity, world: &World) {
    if let Some(rope) = entity.rope.as_mut().filter(|rope| rope.to.is_none() && rope.length.is_none()) {
        rope.length = match world.entities.get(entity.name.as_str()).and_then(|live| live.reading("rest_length")) {
            Some(Reading::Number(length)) if length > 0.01 => Some((length * 100.0).round() / 100.0),
            _ => Some(1.5),
        };
    }
    let of_rope = entity.rope.iter_mut().flat_map(|rope| [&mut rope.from, &mut rope.to]);
    let of_spring = entity.spring.iter_mut().flat_map(|spring| [&mut spring.from, &mut spring.to]);
    for end in of_rope.chain(of_spring).flatten() {
        match world.entities.get(end.entity.as_str()).map(|live| live.spec.rope.is_some()) {
            Some(true) => (end.along, end.offset) = (end.along.or(Some(0.5)), Vec3::ZERO),
            Some(false) => end.along = None,
            None => {}
        }
    }
}
