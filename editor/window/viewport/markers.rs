//! Markers for entities with no visible geometry: an icon for a light, a camera or a seam, a dot for an unbroken joint, and
//! otherwise a diamond. A character's joints are dots, while its skeleton is shown.

use crate::window::characters::NodePart;
use crate::window::characters::skeleton::Skeletons;
use crate::window::context::EditorContext;
use crate::window::icons::Icon;
use crate::window::projection::Projection;
use crate::window::theme;
use egui::{Align2, Color32, Mesh, Painter, Pos2, Rect, Shape, Vec2, vec2};
use glam::Vec3;
use halyard_runtime::physics::{Reading, World};
use halyard_runtime::scene::SeamSpec;
use halyard_runtime::simulation::view::{Bounds, end_points, has_own_position};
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
    pub fn new(projection: &Projection, editor: &EditorContext<'a>, skeletons: &Skeletons) -> Self {
        let world = &editor.state.frame.world;
        let hidden = super::selector::with_parts(world, editor.hidden);
        let bare = world.entities.iter().filter(|(name, entity)| !entity.spec.has_surface() && !hidden.contains(*name));
        let markers = bare.filter_map(|(name, entity)| {
            let (is_selected, is_joint) = (editor.selection.contains(name), entity.spec.joint.is_some());
            let position = if is_joint {
                let is_intact = entity.reading("broken") != Some(Reading::Flag(true));
                end_points(world, entity).next().filter(|_| is_intact || is_selected)
            } else if let Some(seam) = &entity.spec.seam {
                seam_position(world, seam)
            } else {
                has_own_position(&entity.spec).then_some(entity.world_from_local.translation)
            };
            let at = projection.project_world(position?).filter(|at| projection.rect.contains(*at))?;
            let icon = entity.spec.seam.as_ref().map(|_| Icon::Seam).or(Icon::of_lamp_or_camera(&entity.spec));
            let part = NodePart::of(world, &entity.spec).filter(|_| icon.is_none());
            let is_shown = |part: NodePart| skeletons.joints.contains(&**name) || is_selected && part.mesh().is_none();
            part.is_none_or(is_shown).then_some(Marker {
                name,
                at,
                is_selected,
                is_joint: is_joint || part.is_some(),
                icon,
            })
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

/// Between its two edges. The frame has no particles to follow, so each edge is kept within its cloth's bounds.
fn seam_position(world: &World, seam: &SeamSpec) -> Option<Vec3> {
    let [first, second] = seam.cloths()?.map(|name| world.entities.get(name));
    let cloths = [first?, second?];
    let bounds = [Bounds::of(cloths[0])?, Bounds::of(cloths[1])?];
    let [first, second] = [0, 1].map(|side| {
        let near = seam.near.get(side).map(|&near| cloths[side].world_from_local.transform_point(near));
        near.unwrap_or(bounds[0].center().midpoint(bounds[1].center())).max(bounds[side].min).min(bounds[side].max)
    });
    Some(first.midpoint(second))
}
