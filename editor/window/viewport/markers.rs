//! Markers for entities with no visible geometry: an icon for a light or a camera, a dot for an unbroken joint, and
//! otherwise a diamond.

use crate::window::context::EditorContext;
use crate::window::icons::Icon;
use crate::window::projection::Projection;
use crate::window::theme;
use egui::{Align2, Color32, Mesh, Painter, Pos2, Rect, Shape, Vec2, vec2};
use halyard_runtime::physics::Reading;
use halyard_runtime::simulation::view::{end_points, has_own_position};
use std::sync::Arc;

const RADIUS: f32 = 6.0;
/// With more than this in view, markers shrink to dots in one mesh, so that they neither hide the scene nor slow the
/// frame.
const MAX_FULL_SIZE_MARKERS: usize = 400;
/// With more lamps than this in view, each is a faint ring unless it is selected.
const MAX_LAMP_ICONS: usize = 12;

struct Marker<'a> {
    name: &'a Arc<str>,
    at: Pos2,
    is_selected: bool,
    is_joint: bool,
    icon: Option<Icon>,
}

/// The markers that are in view.
pub struct Markers<'a>(Vec<Marker<'a>>);

impl<'a> Markers<'a> {
    pub fn new(projection: &Projection, editor: &EditorContext<'a>) -> Self {
        let world = &editor.state.frame.world;
        let hidden = super::selector::with_parts(world, editor.hidden);
        let bare = world.entities.iter().filter(|(name, entity)| !entity.spec.has_surface() && !hidden.contains(*name));
        let markers = bare.filter_map(|(name, entity)| {
            let (is_selected, is_joint) = (editor.selection.contains(name), entity.spec.joint.is_some());
            let position = if is_joint {
                let is_intact = entity.reading("broken") != Some(Reading::Flag(true));
                end_points(world, entity).next().filter(|_| is_intact || is_selected)
            } else {
                has_own_position(&entity.spec).then_some(entity.world_from_local.translation)
            };
            let at = projection.project_world(position?).filter(|at| projection.rect.contains(*at))?;
            Some(Marker { name, at, is_selected, is_joint, icon: Icon::of_lamp_or_camera(&entity.spec) })
        });
        Self(markers.collect())
    }

    fn radius(&self) -> f32 {
        if self.0.len() > MAX_FULL_SIZE_MARKERS { 2.0 } else { RADIUS }
    }

    fn nearest(&self, point: Pos2) -> Option<&Marker<'a>> {
        let near = self.0.iter().filter(|marker| marker.at.distance(point) < self.radius() + 4.0);
        near.min_by(|a, b| a.at.distance_sq(point).total_cmp(&b.at.distance_sq(point)))
    }

    pub fn at(&self, point: Pos2) -> Option<Arc<str>> {
        self.nearest(point).map(|marker| marker.name.clone())
    }

    pub fn within(&self, rect: Rect) -> Vec<Arc<str>> {
        self.0.iter().filter(|marker| rect.contains(marker.at)).map(|marker| marker.name.clone()).collect()
    }

    /// The one under the pointer shows its name.
    pub fn paint(&self, painter: &Painter, pointer: Option<Pos2>) {
        let (radius, mut dots) = (self.radius(), Mesh::default());
        let is_lamp = |marker: &Marker| matches!(marker.icon, Some(Icon::Lamp | Icon::Spot));
        let has_many_lamps = self.0.iter().filter(|marker| is_lamp(marker)).count() > MAX_LAMP_ICONS;
        for marker in &self.0 {
            let fill = if marker.is_selected { theme::ACCENT } else { Color32::from_white_alpha(210) };
            if radius < RADIUS {
                dots.add_colored_rect(Rect::from_center_size(marker.at, Vec2::splat(2.0 * radius)), fill);
            } else if has_many_lamps && is_lamp(marker) && !marker.is_selected {
                painter.circle(marker.at, 2.5, theme::BACKDROP.gamma_multiply(0.25), (1.0, fill.gamma_multiply(0.5)));
            } else if let Some(icon) = marker.icon {
                painter.circle_filled(marker.at, RADIUS + 4.0, theme::BACKDROP.gamma_multiply(0.55));
                icon.paint(painter, marker.at, fill);
            } else if marker.is_joint {
                painter.circle(marker.at, 0.55 * radius, fill, (1.0, theme::BACKDROP));
            } else {
                let corners =
                    [Vec2::UP, Vec2::RIGHT, Vec2::DOWN, Vec2::LEFT].map(|direction| marker.at + direction * radius);
                painter.add(Shape::convex_polygon(corners.to_vec(), fill, (1.0, theme::BACKDROP)));
            }
        }
        painter.add(dots);
        if let Some(marker) = pointer.and_then(|pointer| self.nearest(pointer)) {
            theme::caption(painter, marker.at + vec2(16.0, 0.0), Align2::LEFT_CENTER, marker.name);
        }
    }
}
