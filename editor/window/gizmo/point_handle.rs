//! The move gizmo on a bare point, for a tool that needs a place and not an entity.

use super::drag::Drag;
use super::handles::{Handle, Handles};
use super::{Snap, Tool};
use crate::window::projection::{Projection, released_at};
use egui::{Painter, PointerButton, Response};
use glam::Vec3;
use halyard_runtime::scene::Pose;

#[derive(Default)]
pub struct PointHandle {
    hovered: Option<Handle>,
    /// With the point as it was at the start.
    drag: Option<(Drag, Vec3)>,
}

impl PointHandle {
    pub fn is_dragging(&self) -> bool {
        self.drag.is_some()
    }

    /// Returns where `point` has been dragged to.
    pub fn interact(
        &mut self,
        response: &Response,
        projection: &Projection,
        point: Vec3,
        snap: Option<Snap>,
    ) -> Option<Vec3> {
        let (pressed_at, pointer) = response
            .ctx
            .input(|input| (input.pointer.press_origin(), released_at(input).or(input.pointer.latest_pos())));
        let pose = Pose::from_translation(point);
        self.hovered = pressed_at.or(pointer).and_then(|at| Handles::new(projection, pose, Tool::Move)?.at(at));
        if response.drag_started_by(PointerButton::Primary) {
            self.drag = self.hovered.zip(pressed_at).map(|(it, at)| (Drag::new(*projection, it, pose, at), point));
        }
        let moved =
            self.drag.as_mut().zip(pointer).map(|((drag, start), at)| *start + drag.update(at, snap).translation);
        self.drag.take_if(|_| !response.dragged());
        moved
    }

    pub fn paint(&self, painter: &Painter, projection: &Projection, point: Vec3) {
        if let Some(handles) = Handles::new(projection, Pose::from_translation(point), Tool::Move) {
            handles.paint(painter, self.drag.as_ref().map(|(drag, _)| drag.handle).or(self.hovered));
        }
    }
}
