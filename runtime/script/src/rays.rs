//! Ray casts against colliders, where this tick's scripts have left them.

use super::errors::{Fallible, refuse};
use super::maths::{self, number};
use super::stage::Stage;
use super::world::{WorldHandle, on_stage};
use super::{costs, meter, vector};
use glam::DVec3;
use halyard_physics::{shape_of, widen_pose};
use halyard_scene::FARTHEST;
use rapier3d_f64::parry::query::{Ray, RayIntersection};
use rhai::{Dynamic, Engine, Map};
use std::sync::Arc;

/// The map that describes a hit.
const HIT_BYTES: u64 = 1024;

pub fn register(engine: &mut Engine) {
    engine
        .register_fn("raycast", |_: WorldHandle, from: Dynamic, direction: DVec3| cast(&from, direction, FARTHEST))
        .register_fn("raycast", |_: WorldHandle, from: Dynamic, direction: DVec3, reach: Dynamic| {
            match number(&reach, "a ray's reach")? {
                reach if reach < 0.0 => refuse(format!("a ray's reach cannot be {reach}"), "turn its direction round"),
                reach => cast(&from, direction, (reach as f32).min(FARTHEST)),
            }
        });
}

fn cast(from: &Dynamic, direction: DVec3, reach: f32) -> Fallible<Dynamic> {
    let direction = vector::unit(direction, "a ray's direction")?;
    let ray = Ray::new(vector::point(from, "the start of a ray")?.as_dvec3(), direction);
    let Some((entity, hit)) = on_stage(|stage| nearest(stage, &ray, reach.into())) else { return Ok(Dynamic::UNIT) };
    meter::allocate(HIT_BYTES + entity.len() as u64);
    let normal = hit.normal.normalize_or(-direction);
    Ok(Dynamic::from_map(Map::from([
        ("entity".into(), (*entity).into()),
        ("position".into(), Dynamic::from(vector::widen(ray.point_at(hit.time_of_impact).as_vec3()))),
        (
            "normal".into(),
            Dynamic::from(vector::widen(if normal.dot(direction) > 0.0 { -normal } else { normal }.as_vec3())),
        ),
        ("distance".into(), maths::widen(hit.time_of_impact as f32).into()),
    ])))
}

/// A solid that the ray starts in is passed over, so that a body can look out from its own centre.
fn nearest(stage: &Stage, ray: &Ray, reach: f64) -> Option<(Arc<str>, RayIntersection)> {
    meter::work_each(stage.world.entities.len(), costs::VISIT);
    let hits = stage.world.entities.iter().filter_map(|(name, live)| {
        let collider = live.spec.solid()?;
        let built = stage.world.solids.get(name).cloned();
        if built.is_none() {
            costs::meshes(&live.spec);
        }
        meter::check().ok()?;
        let shape = built.unwrap_or_else(|| shape_of(&collider.shape, stage.host(name).is_some()));
        let hit = shape.cast_ray_and_get_normal(&widen_pose(stage.pose(name)), ray, reach, true)?;
        (hit.time_of_impact > 0.0).then_some((name, hit))
    });
    let (name, hit) = hits.min_by(|first, second| first.1.time_of_impact.total_cmp(&second.1.time_of_impact))?;
    Some((name.clone(), hit))
}
