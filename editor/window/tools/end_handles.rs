//! Handles on the ends and eyelets of the selected rope or spring, and on the pivot of a joint.
//!
//! A drag is only previewed, and its drop is one edit. So a running rope is not dragged over all that the pointer passes.

use super::picking::{self, Hit, Polyline};
use super::{mark, route, tie_points};
use crate::window::context::EditorContext;
use crate::window::placement::rounded;
use crate::window::projection::{Projection, released_at};
use crate::window::theme;
use egui::{Align2, CursorIcon, Painter, PointerButton, Pos2, Response, vec2};
use glam::Vec3;
use halyard_runtime::physics::Reading;
use halyard_runtime::scene::{Edit, End, Entity, Eyelet};
use std::sync::Arc;

/// In points.
const GRAB_RADIUS: f32 = 10.0;

#[derive(Clone, Copy, PartialEq)]
enum Handle {
    From,
    Eyelet(usize),
    To,
    Pivot,
}

struct Drag {
    entity: Arc<str>,
    handle: Handle,
    at: Pos2,
    target: Option<Hit>,
    /// The button is up, but the frame has no particles to pick yet.
    is_dropped: bool,
}

#[derive(Default)]
pub struct EndHandles {
    hovered: Option<Handle>,
    drag: Option<Drag>,
}

impl EndHandles {
    pub fn is_dragging(&self) -> bool {
        self.drag.is_some()
    }

    /// Returns whether there was a drag.
    pub fn cancel(&mut self) -> bool {
        self.drag.take().is_some()
    }

    /// Returns whether a handle has the pointer.
    pub fn interact(&mut self, response: &Response, projection: &Projection, editor: &mut EditorContext) -> bool {
        let (pressed_at, pointer) = response
            .ctx
            .input(|input| (input.pointer.press_origin(), released_at(input).or(input.pointer.latest_pos())));
        let entity = selected(editor);
        self.drag.take_if(|drag| entity.is_none_or(|entity| *entity.name != *drag.entity));
        self.hovered = None;
        let Some(entity) = entity else { return false };
        let handles = handles(editor, entity);
        // Hit-test at the press, since the pointer has left the handle by the time that egui reports a drag.
        let may_grab = response.drag_started() || response.hovered() && !response.dragged();
        if let Some(at) = pressed_at.or(pointer).filter(|_| may_grab) {
            let gaps = handles.iter().filter_map(|it| Some((projection.project_world(it.1)?.distance(at), it.0)));
            self.hovered = picking::min_by_score(gaps.filter(|(gap, _)| *gap < GRAB_RADIUS));
            if let Some(handle) = self.hovered.filter(|_| response.drag_started_by(PointerButton::Primary)) {
                self.drag =
                    Some(Drag { entity: entity.name.as_str().into(), handle, at, target: None, is_dropped: false });
            }
        }
        let Some(drag) = &mut self.drag else {
            self.hovered.inspect(|_| response.ctx.set_cursor_icon(CursorIcon::Grab));
            // A click is meant for what the handle is on.
            return self.hovered.is_some() && !response.clicked();
        };
        response.ctx.set_cursor_icon(CursorIcon::Grabbing);
        if !drag.is_dropped {
            (drag.at, drag.is_dropped) = (pointer.unwrap_or(drag.at), !response.dragged());
        }
        drag.target = match drag.handle {
            Handle::From | Handle::To => tie_points::any(projection, editor, drag.at, Some(&entity.name)),
            Handle::Eyelet(_) | Handle::Pivot => tie_points::eyelet(projection, editor, drag.at),
        };
        if let Some(drag) = self.drag.take_if(|drag| drag.is_dropped && picking::has_particles(editor))
            && let Some(edited) = dropped(editor, entity, &handles, &drag).filter(|edited| edited != &**entity)
        {
            let label = match drag.handle {
                Handle::From | Handle::To => "Move an end",
                Handle::Eyelet(_) => "Move an eyelet",
                Handle::Pivot => "Move a pivot",
            };
            editor.edit(label, vec![Edit::Replace(edited.into())]);
        }
        true
    }

    pub fn paint(&self, painter: &Painter, projection: &Projection, editor: &EditorContext) {
        let Some(entity) = selected(editor) else { return };
        let handles = handles(editor, entity);
        if let Some(drag) = &self.drag {
            let points = moved_route(&handles, drag);
            if entity.joint.is_none() {
                picking::draw_polyline(painter, projection, points, 2.0, theme::ACCENT);
            }
            let caption = match (&drag.target, drag.handle) {
                (Some(hit), Handle::Eyelet(_)) => format!("Through {}", hit.entity),
                (Some(hit), Handle::Pivot) => format!("Pivot on {}", hit.entity),
                (Some(hit), _) => format!("Tie to {}", hit.entity),
                (None, Handle::Eyelet(_)) => "Remove this eyelet".into(),
                (None, Handle::To) if entity.rope.is_some() => "Leave it hanging".into(),
                (None, _) => "Nothing here to hold it".into(),
            };
            let at = drag.target.as_ref().and_then(|hit| projection.project_world(hit.point));
            mark(painter, at.unwrap_or(drag.at), &caption);
        }
        for (handle, point) in handles {
            let Some(at) = projection.project_world(point) else { continue };
            if self.drag.as_ref().is_some_and(|drag| drag.handle == handle) {
                continue;
            }
            let is_hovered = self.hovered == Some(handle);
            let (radius, color) = if is_hovered { (7.0, theme::TEXT) } else { (5.5, theme::ACCENT) };
            if let Handle::Eyelet(_) = handle {
                painter.circle_stroke(at, radius, (5.0, theme::BACKDROP));
                painter.circle_stroke(at, radius, (2.5, color));
            } else {
                painter.circle(at, radius, color, (1.5, theme::BACKDROP));
            }
            if is_hovered {
                theme::caption(painter, at + vec2(20.0, -16.0), Align2::LEFT_CENTER, &title(entity, handle));
            }
        }
    }

    pub fn hint(&self, editor: &EditorContext) -> Option<&'static str> {
        Some(match (&self.drag, selected(editor)?.joint.is_some()) {
            (Some(_), true) => "Drop the pivot on a solid or a marker  ·  Esc cancels",
            (Some(_), false) => "Drop it on what is to hold it, or on the sky to take it off  ·  Esc cancels",
            (None, true) => "Drag the dot to move the pivot",
            (None, false) => "Drag a dot to tie that end elsewhere, or a ring to move that eyelet",
        })
    }
}

fn selected<'a>(editor: &EditorContext<'a>) -> Option<&'a Arc<Entity>> {
    let [name] = editor.selection.names() else { return None };
    let is_connection = |it: &&Arc<Entity>| it.rope.is_some() || it.spring.is_some() || it.joint.is_some();
    editor.entity(name).filter(is_connection).filter(|_| editor.can_edit() && !editor.hidden.contains(name))
}

fn title(entity: &Entity, handle: Handle) -> String {
    match handle {
        Handle::From if entity.rope.as_ref().is_some_and(|rope| rope.winch.is_some()) => "Start, with the winch".into(),
        Handle::From => "Start".into(),
        Handle::Eyelet(index) => format!("Eyelet {}", index + 1),
        Handle::To => "End".into(),
        Handle::Pivot => "Pivot".into(),
    }
}

/// In order along it, with their places in the world. A start at the entity's own position has the gizmo instead.
fn handles(editor: &EditorContext, entity: &Entity) -> Vec<(Handle, Vec3)> {
    let frame = &editor.state.frame;
    let on = |name: &str, offset| Some(frame.world.entities.get(name)?.world_from_local.transform_point(offset));
    if let Some(joint) = &entity.joint {
        return Vec::from_iter(on(&joint.from.entity, joint.from.offset).map(|point| (Handle::Pivot, point)));
    }
    let Some(line) = Polyline::of(frame, &entity.name) else { return Vec::new() };
    let eyelets = entity.rope.iter().flat_map(|rope| &rope.through).enumerate();
    let eyelets = eyelets.filter_map(|(index, it)| Some((Handle::Eyelet(index), on(&it.entity, it.offset)?)));
    let has_start = entity.rope.as_ref().map(|it| &it.from).or(entity.spring.as_ref().map(|it| &it.from));
    let start = has_start.and_then(Option::as_ref).map(|_| (Handle::From, line.at(0.0).point));
    start.into_iter().chain(eyelets).chain([(Handle::To, line.at(1.0).point)]).collect()
}

/// The places of the handles if the drag ended now.
fn moved_route(handles: &[(Handle, Vec3)], drag: &Drag) -> Vec<Vec3> {
    let moved = |&(handle, point): &(Handle, Vec3)| match &drag.target {
        _ if handle != drag.handle => Some(point),
        Some(hit) => Some(hit.point),
        None => (!matches!(handle, Handle::Eyelet(_))).then_some(point),
    };
    handles.iter().filter_map(moved).collect()
}

/// The entity after the drop. A length that it gives grows or shrinks with its route, so it keeps its slack.
fn dropped(editor: &EditorContext, entity: &Entity, handles: &[(Handle, Vec3)], drag: &Drag) -> Option<Entity> {
    let (world, mut edited) = (&editor.state.frame.world, entity.clone());
    let (live, end) = (world.entities.get(entity.name.as_str())?, drag.target.as_ref().map(Hit::end));
    if let Some(joint) = &mut edited.joint {
        let pose = world.entities.get(joint.from.entity.as_str())?.world_from_local;
        joint.from.offset = pose.inverse_transform_point(drag.target.as_ref()?.point).map(|it| rounded(it, 1e-3));
        return Some(edited);
    }
    let own_start = (handles.first()?.0 != Handle::From).then_some(live.world_from_local.translation);
    let [before, after] = [handles.iter().map(|it| it.1).collect(), moved_route(handles, drag)]
        .map(|points: Vec<_>| Vec::from_iter(own_start.into_iter().chain(points)))
        .map(|points| entity.rope.as_ref().map(|rope| route::round_colliders(world, &points, rope)).unwrap_or(points))
        .map(|points| route::length(&points));
    let refit = |length: f32| rounded(length * after / before.max(1e-3), 1e-3).max(1e-3);
    if let Some(spring) = &mut edited.spring {
        *(if drag.handle == Handle::From { &mut spring.from } else { &mut spring.to }) = Some(end?);
        spring.length = spring.length.map(refit);
        return Some(edited);
    }
    let rope = edited.rope.as_mut()?;
    // How a loose end happens to lie says nothing of the slack that is wanted.
    rope.length = rope.length.map(|length| match rope.to {
        Some(_) => refit(length),
        None if drag.handle == Handle::To && end.is_some() => length.max(rounded(after, 1e-3)),
        None => length,
    });
    match (drag.handle, end) {
        (Handle::Eyelet(index), Some(End { entity, offset, .. })) => {
            let eyelet = rope.through.get_mut(index)?;
            *eyelet = Eyelet { entity, offset, ..*eyelet };
        }
        (Handle::Eyelet(index), None) => _ = (index < rope.through.len()).then(|| rope.through.remove(index)),
        (Handle::To, None) => {
            let Some(Reading::Number(length)) = live.reading("rest_length") else { return None };
            (rope.to, rope.length) = (None, rope.length.or(Some(rounded(length, 1e-3))));
        }
        (Handle::To, end) => rope.to = end,
        (_, end) => rope.from = Some(end?),
    }
    Some(edited)
}
