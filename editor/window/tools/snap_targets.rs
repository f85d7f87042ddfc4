//! Finds the surface or the vertex under the pointer, for placing things on it.

use super::picking::{depth, min_by_score, probe};
use crate::window::context::EditorContext;
use crate::window::placement::rounded;
use crate::window::posed_shape::PosedShape;
use crate::window::projection::Projection;
use egui::Pos2;
use glam::Vec3;
use halyard_runtime::physics::{LiveEntity, PickRay};
use halyard_runtime::simulation::view::Bounds;

/// In points.
const VERTEX_RADIUS: f32 = 22.0;
/// Each of the vertices nearest to the pointer costs a ray cast, to learn whether it is hidden.
const MAX_VISIBILITY_TESTS: usize = 12;

#[derive(Clone, Copy)]
pub struct SurfaceHit<'a> {
    pub entity: &'a LiveEntity,
    pub point: Vec3,
    /// Of unit length, on the camera's side.
    pub normal: Vec3,
}

fn shown<'a>(editor: &EditorContext<'a>, wanted: &dyn Fn(&str) -> bool) -> impl Iterator<Item = &'a LiveEntity> {
    let entities = editor.state.frame.world.entities.iter().filter(|(_, entity)| !entity.spec.is_invisible());
    entities.filter(move |(name, _)| !editor.hidden.contains(*name) && wanted(name)).map(|(_, entity)| entity)
}

fn cast<'a>(ray: PickRay, editor: &EditorContext<'a>, wanted: &dyn Fn(&str) -> bool) -> Option<(f32, &'a LiveEntity)> {
    let hits = shown(editor, wanted).filter_map(|entity| Some((ray.cast_solid(entity)?, entity)));
    hits.min_by(|a, b| a.0.total_cmp(&b.0))
}

/// The nearest collider, mesh or terrain of those that are `wanted`.
pub fn surface<'a>(
    projection: &Projection,
    editor: &EditorContext<'a>,
    at: Pos2,
    wanted: &dyn Fn(&str) -> bool,
) -> Option<SurfaceHit<'a>> {
    let ray = probe(projection, at);
    let (distance, entity) = cast(ray, editor, wanted)?;
    // A second cast from close by is precise, however far away the first began.
    let close = PickRay { origin: ray.at(distance * (1.0 - 1e-4)), ..ray };
    let refined = close.cast_solid(entity).filter(|rest| *rest < 2e-4 * distance);
    let (ray, distance) = refined.map_or((ray, distance), |rest| (close, rest));
    let normal = PosedShape::of(&entity.spec, entity.world_from_local)?.normal(ray, distance);
    Some(SurfaceHit { entity, point: ray.at(distance), normal })
}

impl SurfaceHit<'_> {
    /// Its point, slid along the surface's tangent plane to the nearest multiples of `step` metres.
    pub fn rounded(&self, step: f64) -> Vec3 {
        self.point + (self.point.map(|metres| rounded(metres, step)) - self.point).reject_from_normalized(self.normal)
    }
}

/// The visible vertex nearest to `at` on the screen, of the entities that are `wanted`.
pub fn vertex<'a>(
    projection: &Projection,
    editor: &EditorContext<'a>,
    at: Pos2,
    wanted: &dyn Fn(&str) -> bool,
) -> Option<(&'a LiveEntity, Vec3)> {
    let (ray, mut near) = (probe(projection, at), Vec::new());
    // Once it has been simulated, a cloth or a soft body is no longer at its rest shape.
    let has_moved = |entity: &LiveEntity| entity.spec.deforms() && editor.state.frame.world.tick > 0;
    for entity in shown(editor, wanted).filter(|entity| !has_moved(entity)) {
        let Some(shape) = PosedShape::of(&entity.spec, entity.world_from_local) else { continue };
        let bounds = shape.loose_bounds();
        let scales = bounds.corners().map(|corner| projection.metres_per_point(projection.camera.to_eye(corner)));
        let reach = VERTEX_RADIUS * scales.into_iter().fold(0.0, f32::max);
        if ray.cast_box([bounds.min - reach, bounds.max + reach]).is_none() {
            continue;
        }
        // Projecting is slow, so it is left for the vertices near the ray.
        let origin = shape.pose.inverse_transform_point(ray.origin);
        let direction = shape.pose.rotation.inverse() * ray.direction.normalize();
        for &vertex in shape.vertices().iter().filter(|&&it| (it - origin).cross(direction).length() <= reach) {
            let point = shape.pose.transform_point(vertex);
            let on_screen = projection.project_world(point).filter(|it| it.distance(at) <= VERTEX_RADIUS);
            near.extend(on_screen.map(|on_screen| (on_screen, entity, point)));
        }
    }
    near.sort_by(|a, b| a.0.distance_sq(at).total_cmp(&b.0.distance_sq(at)));
    let is_visible = |&(on_screen, _, point): &(Pos2, &LiveEntity, Vec3)| {
        let ray = probe(projection, on_screen);
        let slack = 4.0 * projection.metres_per_point(projection.camera.to_eye(point));
        cast(ray, editor, wanted).is_none_or(|(it, _)| depth(projection, ray.at(it)) > depth(projection, point) - slack)
    };
    near.into_iter().take(MAX_VISIBILITY_TESTS).find(is_visible).map(|(_, entity, point)| (entity, point))
}

/// The entity whose surface is under `at`. A cloth or a soft body is taken as its bounding box.
pub fn drawn_entity<'a>(projection: &Projection, editor: &EditorContext<'a>, at: Pos2) -> Option<&'a LiveEntity> {
    let ray = probe(projection, at);
    min_by_score(shown(editor, &|_| true).filter_map(|entity| {
        let bounds = entity.spec.deforms().then(|| Bounds::of(entity)).flatten();
        Some((
            bounds.map_or_else(|| ray.cast_solid(entity), |it| ray.cast_box([it.min - 0.01, it.max + 0.01]))?,
            entity,
        ))
    }))
}
