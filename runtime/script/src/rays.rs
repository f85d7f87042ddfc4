//! Ray casts against colliders, at the poses that scripts have given them so far in this tick.

use super::errors::{ScriptResult, fail};
use super::maths::{self, number};
use super::staged_world::StagedWorld;
use super::world::{WorldHandle, with_staged_world};
use super::{costs, meter, vector};
use glam::DVec3;
use halyard_physics::{shape_of, widen_pose};
use halyard_scene::MAX_COORDINATE;
use rapier3d_f64::parry::query::{Ray, RayIntersection};
use rhai::{Dynamic, Engine, Map};
use std::sync::Arc;

/// The metered size of the map that describes a hit.
const HIT_BYTES: u64 = 1024;

pub fn register(engine: &mut Engine) {
    engine
        .register_fn("raycast", |_: WorldHandle, from: Dynamic, direction: DVec3| {
            cast(&from, direction, MAX_COORDINATE)
        })
        .register_fn("raycast", |_: WorldHandle, from: Dynamic, direction: DVec3, max_distance: Dynamic| match number(
            &max_distance,
            "a ray's reach",
        )? {
            max_distance if max_distance < 0.0 => {
                fail(format!("a ray's reach cannot be {max_distance}"), "turn its direction round")
            }
            max_distance => cast(&from, direction, (max_distance as f32).min(MAX_COORDINATE)),
        });
}

fn cast(from: &Dynamic, direction: DVec3, max_distance: f32) -> ScriptResult<Dynamic> {
    let direction = vector::unit(direction, "a ray's direction")?;
    let ray = Ray::new(vector::point(from, "the start of a ray")?.as_dvec3(), direction);
    let Some((entity, hit)) = with_staged_world(|staged| nearest(staged, &ray, max_distance.into())) else {
        return Ok(Dynamic::UNIT);
    };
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

/// Ignores a collider that contains the ray's origin, so that a body can cast from its own centre.
fn nearest(staged: &StagedWorld, ray: &Ray, max_distance: f64) -> Option<(Arc<str>, RayIntersection)> {
    meter::work_each(staged.world.entities.len(), costs::VISIT);
    let hits = staged.world.entities.iter().filter_map(|(name, live)| {
        let collider = live.spec.solid()?;
        let built = staged.world.collider_shapes.get(name).cloned();
        if built.is_none() {
            costs::meshes(&live.spec);
        }
        meter::check().ok()?;
        let shape = built.unwrap_or_else(|| shape_of(&collider.shape, staged.dynamic_body_of(name).is_some()));
        let hit = shape.cast_ray_and_get_normal(&widen_pose(staged.pose(name)), ray, max_distance, true)?;
        (hit.time_of_impact > 0.0).then_some((name, hit))
    });
    let (name, hit) = hits.min_by(|first, second| first.1.time_of_impact.total_cmp(&second.1.time_of_impact))?;
    Some((name.clone(), hit))
}
