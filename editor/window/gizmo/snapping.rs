//! Snaps a move to the surface or the vertex under the pointer. The handle's locked axes stay locked.

use super::drag::Motion;
use super::handles::Handle;
use crate::window::arrange::Assemblies;
use crate::window::context::EditorContext;
use crate::window::posed_shape::{PosedShape, reach_with_margin};
use crate::window::projection::Projection;
use crate::window::theme;
use crate::window::tools::picking::min_by_score;
use crate::window::tools::snap_targets;
use egui::{Painter, Pos2};
use glam::{Quat, Vec3};
use halyard_runtime::scene::Pose;
use std::collections::BTreeSet;
use std::sync::Arc;

/// Below this cosine between a surface's normal and the free axes, contact would be too far away to be meant.
const MIN_APPROACH: f32 = 0.2;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum SnapTo {
    #[default]
    Grid,
    Surface,
    Vertex,
}

/// How the selection is turned on a surface.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Turn {
    #[default]
    Keep,
    /// Its Y axis follows the normal.
    Stand,
    /// It turns about the vertical until its Z axis points out of a wall.
    Face,
}

/// The point that a move has snapped to.
pub struct Snapped {
    pub entity: String,
    point: Vec3,
    normal: Option<Vec3>,
}

pub struct SnapSource {
    /// What moves, as it was at the start of the drag.
    shapes: Vec<PosedShape>,
    names: BTreeSet<Arc<str>>,
    pivot: Pose,
    /// The orientation of the last selected member.
    lead: Quat,
    handle: Handle,
    /// The vertex that the selection was picked up by.
    grip: Option<Vec3>,
}

impl SnapSource {
    pub fn new(editor: &EditorContext, pivot: Pose, handle: Handle, grip: Option<Vec3>) -> Self {
        let Assemblies { moving, names } = Assemblies::of_selection(editor);
        let lead = moving.last().map_or(Quat::IDENTITY, |it| it.root.world_from_local.rotation);
        Self { shapes: moving.into_iter().flat_map(|it| it.shapes).collect(), names, pivot, lead, handle, grip }
    }

    /// `None` if there is nothing to snap to at `pointer`. A point on a surface is rounded to `step` metres.
    pub fn motion(
        &self,
        (to, turn, step): (SnapTo, Turn, f64),
        (projection, pointer): (&Projection, Pos2),
        editor: &EditorContext,
    ) -> Option<(Motion, Snapped)> {
        let stays = |name: &str| !self.names.contains(name);
        match to {
            SnapTo::Grid => None,
            SnapTo::Surface => {
                let hit = snap_targets::surface(projection, editor, pointer, &stays)?;
                let snapped =
                    Snapped { entity: hit.entity.spec.name.clone(), point: hit.point, normal: Some(hit.normal) };
                Some((self.onto_surface(hit.rounded(step), hit.normal, turn), snapped))
            }
            SnapTo::Vertex => {
                let (entity, point) = snap_targets::vertex(projection, editor, pointer, &stays)?;
                let translation = self.constrained(point - self.grip.or_else(|| self.vertex_nearest(point))?);
                let snapped = Snapped { entity: entity.spec.name.clone(), point, normal: None };
                Some((Motion { translation, rotation: Quat::IDENTITY }, snapped))
            }
        }
    }

    fn vertex_nearest(&self, point: Vec3) -> Option<Vec3> {
        min_by_score(self.shapes.iter().filter_map(|shape| {
            let local = shape.pose.inverse_transform_point(point);
            let vertex = min_by_score(shape.vertices().iter().map(|it| (it.distance_squared(local), *it)))?;
            Some((vertex.distance_squared(local), shape.pose.transform_point(vertex)))
        }))
    }

    /// Puts the pivot over `point`, with the selection just touching the surface's tangent plane.
    fn onto_surface(&self, point: Vec3, normal: Vec3, turn: Turn) -> Motion {
        let rotation = match turn {
            Turn::Keep => Quat::IDENTITY,
            Turn::Stand => Quat::from_rotation_arc(self.lead * Vec3::Y, normal),
            Turn::Face => facing(self.lead * Vec3::Z, normal),
        };
        let inward = rotation.inverse() * -normal;
        let depth = reach_with_margin(&self.shapes, inward) - self.pivot.translation.dot(inward);
        let wanted = point + normal * depth - self.pivot.translation;
        let (mut translation, approach) = (self.constrained(wanted), self.constrained(normal));
        if approach.length() > MIN_APPROACH {
            translation += approach * (wanted - translation).dot(normal) / approach.length_squared();
        }
        Motion { translation, rotation }
    }

    fn constrained(&self, vector: Vec3) -> Vec3 {
        match self.handle {
            Handle::Axis(axis) => vector.project_onto_normalized(self.pivot.rotation * Vec3::AXES[axis]),
            Handle::Plane(normal) => vector.reject_from_normalized(self.pivot.rotation * Vec3::AXES[normal]),
            _ => vector,
        }
    }
}

/// The turn about the vertical that points `front` out of a wall. On a floor or a ceiling there is none.
pub fn facing(front: Vec3, normal: Vec3) -> Quat {
    let heading = |direction: Vec3| libm::atan2f(direction.x, direction.z);
    let is_level = |direction: &Vec3| direction.y.abs() < std::f32::consts::FRAC_1_SQRT_2;
    Quat::from_rotation_y(if [front, normal].iter().all(is_level) { heading(normal) - heading(front) } else { 0.0 })
}

impl Snapped {
    pub fn paint(&self, painter: &Painter, projection: &Projection) {
        paint_vertex(painter, projection, self.point);
        let length = 30.0 * projection.metres_per_point(projection.camera.to_eye(self.point));
        let tip = self.normal.and_then(|normal| projection.project_world(self.point + normal * length));
        if let Some((foot, tip)) = projection.project_world(self.point).zip(tip) {
            painter.line_segment([foot, tip], (2.0, theme::NOTE));
        }
    }
}

pub fn paint_vertex(painter: &Painter, projection: &Projection, point: Vec3) {
    if let Some(at) = projection.project_world(point) {
        painter.circle_stroke(at, 7.0, (4.0, theme::BACKDROP));
        painter.circle_stroke(at, 7.0, (2.0, theme::NOTE));
    }
}
