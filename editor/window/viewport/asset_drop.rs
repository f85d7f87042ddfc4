//! Takes what is dragged in from the asset browser, and previews where it will land.

use crate::window::add_menu::{self, Addition};
use crate::window::context::EditorContext;
use crate::window::gizmo::Snap;
use crate::window::placement::rounded;
use crate::window::projection::{Projection, released_at};
use crate::window::theme;
use crate::window::tools::picking::{depth, draw_box, draw_polyline, probe};
use crate::window::tools::snap_targets;
use egui::{Align2, DragAndDrop, Painter, Pos2, Response, vec2};
use glam::Vec3;
use halyard_runtime::diagnostic::printable;
use halyard_runtime::simulation::view::Bounds;

/// The ground is not followed further than this many times the distance of the camera's target.
const MAX_GROUND_DISTANCE: f32 = 20.0;

/// The drag-and-drop payload.
pub enum DraggedAsset {
    Entity(Box<Addition>),
    /// By its path from the scene's folder.
    Image(String),
}

pub fn take(
    response: &Response,
    painter: &Painter,
    projection: &Projection,
    editor: &mut EditorContext,
    grid: Option<Snap>,
) {
    let Some(dragged) = response.dnd_hover_payload::<DraggedAsset>().filter(|_| editor.can_edit()) else { return };
    let (released, latest) = response.ctx.input(|input| (released_at(input), input.pointer.latest_pos()));
    let Some(at) = released.or(latest).filter(|at| projection.rect.contains(*at)) else { return };
    let caption = match &*dragged {
        DraggedAsset::Entity(addition) => {
            let (point, normal, surface) = spot(projection, editor, at, grid);
            let (entity, [min, max]) = (addition.landed(&editor.state.frame.world, point, normal), addition.extent);
            draw_box(painter, projection, Bounds { min, max }, entity.parent_from_local());
            draw_polyline(painter, projection, [point, entity.position], 1.0, theme::TEXT);
            painter.circle_filled(projection.project_world(point).unwrap_or(at), 3.0, theme::ACCENT);
            if released.is_some() {
                add_menu::add_at(editor, addition, entity);
            }
            format!("{}{}", addition.stem, surface.map(|name| format!(" on {name}")).unwrap_or_default())
        }
        DraggedAsset::Image(path) => {
            let under = snap_targets::drawn_entity(projection, editor, at).map(|live| live.spec.name.as_str());
            if released.is_some() {
                add_menu::drop_image(editor, path, under);
            }
            match under {
                _ if add_menu::is_sky(path) => "Use as the sky".into(),
                Some(name) => format!("Use as a texture of {name}"),
                None => "Drop it on a surface".into(),
            }
        }
    };
    theme::caption(painter, at + vec2(24.0, 24.0), Align2::LEFT_TOP, &printable(&caption));
    if released.is_some() {
        DragAndDrop::clear_payload(&response.ctx);
    }
}

/// The point under the pointer, with its normal and its entity. Over nothing, it is at height 0, or else beside the
/// camera's target.
fn spot<'a>(
    projection: &Projection,
    editor: &EditorContext<'a>,
    at: Pos2,
    grid: Option<Snap>,
) -> (Vec3, Vec3, Option<&'a str>) {
    let step = grid.map_or(0.01, |grid| grid.metres);
    if let Some(hit) = snap_targets::surface(projection, editor, at, &|_| true) {
        return (hit.rounded(step), hit.normal, Some(&hit.entity.spec.name));
    }
    let (ray, to_target) = (probe(projection, at), depth(projection, projection.camera.target));
    let reach = MAX_GROUND_DISTANCE * projection.camera.distance;
    let to_ground = Some(-ray.origin.y / ray.direction.y).filter(|it| *it > 0.0 && (it - to_target).abs() < reach);
    (ray.at(to_ground.unwrap_or(to_target)).map(|metres| rounded(metres, step)), Vec3::Y, None)
}
