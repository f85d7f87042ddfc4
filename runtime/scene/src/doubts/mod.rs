//! What is allowed in a scene, but is unlikely to be what its author meant. The scene must be valid.

mod connections;
mod meshes;

use super::checker::Checker;
use super::fault::{Fault, Step, shortened};
use super::newcomer::holders_of;
use super::{ClothSpec, Entity, PinBox, Scene, SoftBodySpec};
use glam::{Vec3, uvec2, vec2, vec3};
use halyard_core::diagnostic::closest;
use std::collections::{BTreeMap, BTreeSet};

const EMPTY_PIN_BOX: &str = "this pin box catches no particle, so it holds nothing";

/// Each doubt, with the way to its value in a scene file.
pub fn find(scene: &Scene) -> Vec<(Vec<Step>, Fault)> {
    // Without its parts, a scene may name entities that it does not have.
    if scene.entities.iter().any(|entity| entity.prefab.is_some()) && !super::rules::check_whole(scene).is_empty() {
        return Vec::new();
    }
    let in_touch = bodies_in_touch(scene);
    let places = connections::places(scene);
    let ropes: BTreeSet<_> = scene.entities.iter().filter(|it| it.rope.is_some()).map(|it| it.name.as_str()).collect();
    let mut told = BTreeSet::new();
    let mut check = Checker::default();
    stray_materials(&mut check, scene);
    check.each("entities", &scene.entities, |check, entity| {
        check.entity = Some(&entity.name);
        if entity.is_dynamic() && !in_touch.contains(entity.name.as_str()) {
            let (cause, remedy) = match **entity {
                Entity { cloth: None, soft_body: None, rope: None, .. } => (
                    "the `Dynamic` body has no collider and is tied to nothing, so it falls through everything",
                    "add one, as in `collider: (shape: Sphere(radius: 0.2))`",
                ),
                _ => (
                    "`Dynamic` makes a separate rigid body of the entity, and gives its cloth, soft body or rope no mass",
                    "remove `body`: cloth, soft bodies and rope move without one, and weigh what their `density` says",
                ),
            };
            check.refuse_field("body", cause, remedy);
        }
        if let Some(soft_body) = &entity.soft_body {
            check.within("soft_body", |check| too_stiff(check, soft_body));
        }
        meshes::check(check, entity, &mut told);
        if let Some(prefab) = entity.prefab.as_ref().filter(|it| !it.ignored.is_empty() && told.insert(it.path.clone()))
        {
            let (path, fields) = (shortened(&prefab.path), prefab.ignored.join("`, `"));
            let cause = format!(
                "the prefab \"{path}\" sets `{fields}`, which only the outermost scene can, so that is ignored"
            );
            check.refuse_field("prefab", cause, "set it in this scene if it is wanted, and remove it from the prefab");
        }
        if let Some(cloth @ ClothSpec { mesh: None, .. }) = &entity.cloth {
            check.within("cloth", |check| check.each("pins", &cloth.pins, |check, pins| pin_box(check, cloth, pins)));
            check.within("cloth", |check| pegged_in_mid_air(check, cloth, &ropes));
        }
        connections::check(check, entity, &places);
    });
    check.faults
}

fn too_stiff(check: &mut Checker, spec: &SoftBodySpec) {
    /// Cells that sound crosses in a second, at about the most substeps.
    const QUICKEST: f32 = 24_000.0;
    let ratio = spec.poisson_ratio;
    let sound = QUICKEST * spec.cell_size();
    let most = spec.density * sound * sound * (1.0 + ratio) * (1.0 - 2.0 * ratio) / (1.0 - ratio);
    if spec.young_modulus > most {
        let cause =
            format!("cells of this size cannot be stiffer than about {most:.0e} Pa, so the body will be softer");
        check.refuse_field("young_modulus", cause, "raise `cell_size`, lower `poisson_ratio`, or use a `Dynamic` body");
    }
}

/// Entities that have a collider or are tied to something, and their parents up to the body that they are a part of.
fn bodies_in_touch(scene: &Scene) -> BTreeSet<&str> {
    let by_name: BTreeMap<_, _> = scene.entities.iter().map(|entity| (entity.name.as_str(), entity)).collect();
    let mut waiting = Vec::new();
    for entity in &scene.entities {
        let before = waiting.len();
        waiting.extend(holders_of(entity));
        if entity.is_solid() || waiting.len() > before {
            waiting.push(&entity.name);
        }
    }
    let mut found = BTreeSet::new();
    while let Some(name) = waiting.pop() {
        if found.insert(name) && !by_name[name].is_dynamic() {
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
        let Vec3 { x, y, .. } = rounded(nearest);
        let (half, height) = (cloth.width / 2.0, cloth.height);
        let remedy = format!(
            "move or widen it. It is in the cloth's own space, where the cloth spans (-{half}, -{height}, 0) to \
             ({half}, 0, 0), and the nearest particle is at ({x}, {y}, 0)"
        );
        check.refuse(EMPTY_PIN_BOX, remedy);
    }
}

fn rounded(point: Vec3) -> Vec3 {
    // Adding zero clears a negative zero.
    (point * 1e4).round() / 1e4 + 0.0
}

fn pegged_in_mid_air(check: &mut Checker, cloth: &ClothSpec, ropes: &BTreeSet<&str>) {
    let is_peg = |pins: &PinBox| pins.to.as_deref().is_some_and(|holder| ropes.contains(holder));
    if cloth.pinning.is_some() || !cloth.pins.iter().any(is_peg) {
        return;
    }
    let on_top = |column: u32| vec3((column as f32 / (cloth.columns - 1) as f32 - 0.5) * cloth.width, 0.0, 0.0);
    if (0..cloth.columns).map(on_top).any(|particle| !cloth.pins.iter().any(|pins| pins.holds(particle))) {
        let cause = "the cloth is pegged to a rope, but `pinning` is left out, so the default `TopRow` holds its top in mid-air";
        check.refuse_field(
            "pins",
            cause,
            "add `pinning: None` to hang it from the rope, or `pinning: TopRow` to keep it so",
        );
    }
}

/// Materials that nothing uses, and that look meant for an entity which has none.
fn stray_materials(check: &mut Checker, scene: &Scene) {
    // Each search visits every entity.
    const MOST_SEARCHES: usize = 100;
    let materials = &scene.settings.materials;
    let used: BTreeSet<_> = scene.entities.iter().map(|entity| entity.material_name()).collect();
    let is_drawn = |it: &Entity| it.has_surface() || it.rope.is_some() || it.spring.is_some();
    let bare =
        scene.entities.iter().filter(|entity| is_drawn(entity) && !materials.contains_key(entity.material_name()));
    for name in materials.keys().filter(|name| !used.contains(name.as_str())).take(MOST_SEARCHES) {
        let written = shortened(name);
        let Some(meant) = closest(&written, bare.clone().map(|entity| entity.name.as_str())).map(shortened) else {
            continue;
        };
        let cause = format!("nothing uses the material \"{written}\", and the entity \"{meant}\" has none");
        let remedy = format!("rename it \"{meant}\", or give that entity `material: \"{written}\"`");
        check.within("materials", |check| {
            check.within(Step::Field(name.clone().into()), |check| check.refuse(cause, remedy))
        });
    }
}
