//! The move and rotate gizmo. Its handles lie along the world's axes and keep one size on screen.

mod drag;
mod handles;

use super::engine::{Change, Command, Link, Placement};
use super::lens::{Lens, released_at};
use super::placing::placement;
use super::theme;
use drag::Drag;
use egui::{Align2, CursorIcon, Painter, PointerButton, Response, vec2};
use halyard_runtime::scene::Pose;
use halyard_runtime::sim::{LiveEntity, World};
use handles::{Handle, Handles};

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Tool {
    #[default]
    Move,
    Rotate,
}

#[derive(Default)]
pub struct Gizmo {
    pub tool: Tool,
    hovered: Option<Handle>,
    held: Option<Held>,
}

struct Held {
    drag: Drag,
    tool: Tool,
    /// Where the pointer has it now, which the simulation may not have reached.
    world_from_local: Pose,
    start: Placement,
    sent: Placement,
}

impl Gizmo {
    pub fn is_dragging(&self) -> bool {
        self.held.is_some()
    }

    /// Puts the entity back where the drag found it. Returns whether there was a drag.
    pub fn cancel(&mut self, link: &mut Link) -> bool {
        let Some(held) = self.held.take() else { return false };
        if held.sent != held.start {
            link.change(Change::Drag(vec![held.start]));
        }
        link.send(Command::LetGo);
        true
    }

    /// Follows the pointer. Returns whether it is on a handle.
    pub fn interact(
        &mut self,
        response: &Response,
        lens: &Lens,
        world: &World,
        entity: Option<&LiveEntity>,
        link: &mut Link,
    ) -> bool {
        let (pressed_at, pointer, snap) = response.ctx.input(|input| {
            (input.pointer.press_origin(), released_at(input).or(input.pointer.latest_pos()), input.modifiers.command)
        });
        let handles = entity.and_then(|entity| Handles::new(lens, entity.world_from_local.translation, self.tool));
        // The pointer has left the handle by the time that a press counts as a drag.
        let under = pressed_at.or(pointer).filter(|_| response.hovered() || response.drag_started());
        self.hovered = handles.zip(under).and_then(|(handles, point)| handles.at(point));

        if response.drag_started_by(PointerButton::Primary)
            && let (Some(entity), Some(handle), Some(point)) = (entity, self.hovered, pressed_at)
        {
            let world_from_local = entity.world_from_local;
            let start = placement(world, entity, world_from_local);
            let drag = Drag::new(*lens, handle, world_from_local, point);
            self.held = Some(Held { drag, tool: self.tool, world_from_local, sent: start.clone(), start });
        }
        let Some(held) = &mut self.held else { return self.hovered.is_some() };
        let entity = entity.filter(|entity| entity.spec.name == held.start.entity);
        if let Some((entity, pointer)) = entity.zip(pointer) {
            held.world_from_local = held.drag.follow(pointer, snap);
            let mut to = placement(world, entity, held.world_from_local);
            if held.tool == Tool::Move {
                to.rotation = held.start.rotation;
            }
            if to != held.sent {
                held.sent = to.clone();
                link.change(Change::Drag(vec![to]));
            }
        }
        response.ctx.set_cursor_icon(CursorIcon::Grabbing);
        if entity.is_none() || !response.dragged() {
            self.held = None;
            link.send(Command::LetGo);
        }
        true
    }

    pub fn paint(&self, painter: &Painter, lens: &Lens, entity: Option<&LiveEntity>) {
        let (pose, tool, lit) = match (&self.held, entity) {
            (Some(held), _) => (held.world_from_local, held.tool, Some(held.drag.handle)),
            (None, Some(entity)) => (entity.world_from_local, self.tool, self.hovered),
            (None, None) => return,
        };
        let Some(handles) = Handles::new(lens, pose.translation, tool) else { return };
        handles.paint(painter, lit);
        if let Some(Held { sent, .. }) = &self.held {
            let (value, unit) = if tool == Tool::Move { (sent.position, " m") } else { (sent.rotation, "°") };
            let text = format!("{}, {}, {}{unit}", value.x, value.y, value.z);
            theme::caption(painter, handles.center + vec2(22.0, 26.0), Align2::LEFT_TOP, &text);
        }
    }
}
