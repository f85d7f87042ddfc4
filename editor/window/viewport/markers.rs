//! A mark for each entity that has nothing else to show: an icon for a lamp or a camera, a dot for a joint that holds,
//! and otherwise a diamond.

use crate::window::desk::Desk;
use crate::window::icons::Icon;
use crate::window::lens::Lens;
use crate::window::theme;
use egui::{Align2, Color32, Mesh, Painter, Pos2, Rect, Shape, Vec2, vec2};
use halyard_runtime::physics::Reading;
use halyard_runtime::simulation::view::{end_points, has_own_place};
use std::sync::Arc;

const RADIUS: f32 = 6.0;
/// With more than this in view they shrink to specks in one mesh, which neither hide the scene nor slow the frame.
const CROWD: usize = 400;
/// With more lamps than this in view, each is a faint ring unless it is selected.
const MANY_LAMPS: usize = 12;

struct Marker<'a> {
    name: &'a Arc<str>,
    at: Pos2,
    is_selected: bool,
    is_joint: bool,
    icon: Option<Icon>,
}

/// Those that are in view.
pub struct Markers<'a>(Vec<Marker<'a>>);

impl<'a> Markers<'a> {
    pub fn new(lens: &Lens, desk: &Desk<'a>) -> Self {
        let world = &desk.state.frame.world;
        let hidden = super::selecting::with_parts(world, desk.hidden);
        let bare = world.entities.iter().filter(|(name, entity)| !entity.spec.has_surface() && !hidden.contains(*name));
        let markers = bare.filter_map(|(name, entity)| {
            let (is_selected, is_joint) = (desk.selection.contains(name), entity.spec.joint.is_some());
            let place = if is_joint {
                let holds = entity.reading("broken") != Some(Reading::Flag(true));
                end_points(world, entity).next().filter(|_| holds || is_selected)
            } else {
                has_own_place(&entity.spec).then_some(entity.world_from_local.translation)
            };
            let at = lens.project(lens.camera.to_eye(place?)).filter(|at| lens.rect.contains(*at))?;
            Some(Marker { name, at, is_selected, is_joint, icon: Icon::of_lamp_or_camera(&entity.spec) })
        });
        Self(markers.collect())
    }

    fn radius(&self) -> f32 {
        if self.0.len() > CROWD { 2.0 } else { RADIUS }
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
        let (radius, mut specks) = (self.radius(), Mesh::default());
        let is_lamp = |marker: &Marker| matches!(marker.icon, Some(Icon::Lamp | Icon::Spot));
        let has_many_lamps = self.0.iter().filter(|marker| is_lamp(marker)).count() > MANY_LAMPS;
        for marker in &self.0 {
            let fill = if marker.is_selected { theme::ACCENT } else { Color32::from_white_alpha(210) };
            if radius < RADIUS {
                specks.add_colored_rect(Rect::from_center_size(marker.at, Vec2::splat(2.0 * radius)), fill);
            } else if has_many_lamps && is_lamp(marker) && !marker.is_selected {
                painter.circle(marker.at, 2.5, theme::BACKDROP.gamma_multiply(0.25), (1.0, fill.gamma_multiply(0.5)));
            } else if let Some(icon) = marker.icon {
                painter.circle_filled(marker.at, RADIUS + 4.0, theme::BACKDROP.gamma_multiply(0.55));
                icon.paint(painter, marker.at, fill);
            } else if marker.is_joint {
                painter.circle(marker.at, 0.55 * radius, fill, (1.0, theme::BACKDROP));
            } else {
                let corners = [Vec2::UP, Vec2::RIGHT, Vec2::DOWN, Vec2::LEFT].map(|way| marker.at + way * radius);
                painter.add(Shape::convex_polygon(corners.to_vec(), fill, (1.0, theme::BACKDROP)));
            }
        }
        painter.add(specks);
        if let Some(marker) = pointer.and_then(|pointer| self.nearest(pointer)) {
            theme::caption(painter, marker.at + vec2(16.0, 0.0), Align2::LEFT_CENTER, marker.name);
        }
    }
}
