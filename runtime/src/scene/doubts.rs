//! What is allowed in a scene, but is unlikely to be what its author meant. The scene must be valid.

use super::checker::Checker;
use super::fault::{Fault, Step};
use super::newcomer::holders_of;
use super::{Body, ClothSpec, Entity, PinBox, Scene};
use glam::{Vec3, uvec2, vec2};
use std::collections::{BTreeMap, BTreeSet};

/// Each doubt, with the way to its value in a scene file.
pub fn find(scene: &Scene) -> Vec<(Vec<Step>, Fault)> {
    let in_touch = bodies_in_touch(scene);
    let mut check = Checker::default();
    check.each("entities", &scene.entities, |check, entity| {
        check.entity = Some(&entity.name);
        if is_dynamic(entity) && !in_touch.contains(entity.name.as_str()) {
            let cause = "the `Dynamic` body has no collider and is tied to nothing, so it falls through everything";
            let remedy = match **entity {
                Entity { cloth: None, soft_body: None, rope: None, .. } => {
                    "add one, as in `collider: (shape: Sphere(radius: 0.2))`"
                }
                _ => "remove `body`: cloth, soft bodies and rope move without one",
            };
            check.refuse_field("body", cause, remedy);
        }
        if let Some(cloth) = &entity.cloth {
            check.within("cloth", |check| check.each("pins", &cloth.pins, |check, pins| pin_box(check, cloth, pins)));
        }
    });
    check.faults
}

fn is_dynamic(entity: &Entity) -> bool {
    matches!(entity.body, Body::Dynamic(_))
}

/// Entities that have a collider or are tied to something, and their parents up to the body that they are a part of.
fn bodies_in_touch(scene: &Scene) -> BTreeSet<&str> {
    let by_name: BTreeMap<_, _> = scene.entities.iter().map(|entity| (entity.name.as_str(), entity)).collect();
    let mut waiting = Vec::new();
    for entity in &scene.entities {
        let before = waiting.len();
        waiting.extend(holders_of(entity));
        if entity.collider.is_some() || waiting.len() > before {
            waiting.push(&entity.name);
        }
    }
    let mut found = BTreeSet::new();
    while let Some(name) = waiting.pop() {
        if found.insert(name) && !is_dynamic(by_name[name]) {
            waiting.extend(by_name[name].parent.as_deref());
        }
    }
    found
}

fn pin_box(check: &mut Checker, cloth: &ClothSpec, pins: &PinBox) {
    // If any particle is in the box, the one nearest to its middle is.
    let (size, cells) = (vec2(cloth.width, -cloth.height), (uvec2(cloth.columns, cloth.rows) - 1).as_vec2());
    let share = pins.min.midpoint(pins.max).truncate() / size + vec2(0.5, 0.0);
    let cell = (share * cells).round().clamp(glam::Vec2::ZERO, cells);
    let nearest = ((cell / cells - vec2(0.5, 0.0)) * size).extend(0.0);
    if !pins.holds(nearest) {
        // Adding zero clears a negative zero.
        let Vec3 { x, y, .. } = (nearest * 1e4).round() / 1e4 + 0.0;
        let (half, height) = (cloth.width / 2.0, cloth.height);
        let remedy = format!(
            "move or widen it. It is in the cloth's own space, where the cloth spans (-{half}, -{height}, 0) to \
             ({half}, 0, 0), and the nearest particle is at ({x}, {y}, 0)"
        );
        check.refuse("this pin box catches no particle, so it holds nothing", remedy);
    }
}
