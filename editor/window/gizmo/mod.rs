//! The gizmo that moves, rotates and resizes the selection. A drag is one gesture of the engine, so it is one undo
//! step, and every pose in it is worked out afresh from where the drag began.

mod drag;
mod group;
mod handles;
mod sizing;

use super::desk::Desk;
use super::engine::{Command, Link};
use super::lens::{Lens, released_at};
use super::theme;
use drag::Drag;
use egui::{Align2, CursorIcon, Painter, PointerButton, Response, vec2};
use group::{Group, Moving};
use handles::{Handle, Handles};
use sizing::Sizing;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Tool {
    Select,
    #[default]
    Move,
    Rotate,
    Size,
}

#[derive(Clone, Copy)]
pub struct Snap {
    pub metres: f64,
    pub degrees: f64,
}

impl Default for Snap {
    fn default() -> Self {
        Self { metres: 0.25, degrees: 15.0 }
    }
}

#[derive(Default)]
pub struct Gizmo {
    pub tool: Tool,
    /// Whether the handles follow the active entity's axes. Those for size always do.
    pub local: bool,
    pub snapping: bool,
    pub steps: Snap,
    hovered: Option<Handle>,
    held: Option<Held>,
}

struct Held {
    drag: Drag,
    tool: Tool,
    work: Work,
    /// The numbers to show beside the pointer.
    caption: String,
}

enum Work {
    Moving(Moving),
    Sizing(Sizing),
}

impl Gizmo {
    pub fn is_dragging(&self) -> bool {
        self.held.is_some()
    }

    /// Puts everything back as the drag found it. Returns whether there was a drag.
    pub fn cancel(&mut self, link: &mut Link) -> bool {
        self.held.take().inspect(|_| link.send(Command::Cancel)).is_some()
    }

    /// Follows the pointer. Returns whether it has it.
    pub fn interact(&mut self, response: &Response, lens: &Lens, desk: &mut Desk) -> bool {
        let (pressed_at, pointer, modifiers) = response.ctx.input(|input| {
            (input.pointer.press_origin(), released_at(input).or(input.pointer.latest_pos()), input.modifiers)
        });
        // The pointer has left the handle by the time that a press counts as a drag.
        let may_grab = response.drag_started() || (response.hovered() && !response.dragged());
        let under = pressed_at.or(pointer).filter(|_| may_grab);
        self.hovered = under.and_then(|point| self.handles(lens, desk)?.at(point));
        if response.drag_started_by(PointerButton::Primary)
            && let Some((handle, point)) = self.hovered.zip(pressed_at)
        {
            self.held = self.grab(lens, desk, handle, point);
        }
        // A click that adds to the selection is meant for what lies behind the handle.
        let adds = response.clicked() && (modifiers.shift || modifiers.command || response.double_clicked());
        let Some(held) = &mut self.held else { return self.hovered.is_some() && !adds };
        if let Some(pointer) = pointer {
            let snap = (self.snapping != modifiers.command).then_some(self.steps);
            held.caption = match &mut held.work {
                Work::Moving(moving) => moving.follow(held.drag.follow(pointer, snap), held.tool, desk),
                Work::Sizing(sizing) => {
                    sizing.follow(held.drag.travel(pointer), held.drag.step_metres(snap), modifiers.shift, desk)
                }
            };
        }
        response.ctx.set_cursor_icon(CursorIcon::Grabbing);
        if !response.dragged() {
            self.held = None;
            desk.link.send(Command::LetGo);
        }
        true
    }

    fn grab(&self, lens: &Lens, desk: &Desk, handle: Handle, point: egui::Pos2) -> Option<Held> {
        let (drag, work) = if let Handle::Face { axis, high } = handle {
            let sizing = Sizing::new(desk, axis, high)?;
            (Drag::new(*lens, handle, sizing.grip, point), Work::Sizing(sizing))
        } else {
            let group = Group::new(desk, self.local)?;
            let drag = Drag::new(*lens, handle, group.pivot, point).snapping_from(group.lead_position());
            (drag, Work::Moving(Moving::new(&group, desk)))
        };
        Some(Held { drag, tool: self.tool, work, caption: String::new() })
    }

    fn handles(&self, lens: &Lens, desk: &Desk) -> Option<Handles> {
        match (&self.held, self.tool) {
            // The simulation may not yet have reached where the pointer has it.
            (Some(Held { work: Work::Moving(moving), tool, .. }), _) => Handles::new(lens, moving.pivot, *tool),
            (Some(_), _) | (None, Tool::Size) => Handles::around(lens, &sizing::Extent::of_active(desk)?),
            (None, Tool::Select) => None,
            (None, tool) => Handles::new(lens, Group::new(desk, self.local)?.pivot, tool),
        }
    }

    pub fn paint(&self, painter: &Painter, lens: &Lens, desk: &Desk) {
        let Some(handles) = self.handles(lens, desk) else { return };
        handles.paint(painter, self.held.as_ref().map(|held| held.drag.handle).or(self.hovered));
        if let Some(held) = &self.held {
            let at = painter.ctx().pointer_latest_pos().unwrap_or(handles.center);
            theme::caption(painter, at + vec2(24.0, 28.0), Align2::LEFT_TOP, &held.caption);
        }
    }

    /// What can be done now, unless that is only to select.
    pub fn hint(&self, desk: &Desk) -> Option<&'static str> {
        // A new entity is selected before the simulation has it.
        let has_arrived = desk.selection.names().iter().any(|name| desk.state.frame.world.entities.contains_key(name));
        if !has_arrived || !desk.can_edit() {
            return None;
        }
        Some(match self.tool {
            Tool::Select => return None,
            Tool::Size if sizing::Extent::of_active(desk).is_none() => "Select a shape, a cloth or a mesh to resize it",
            Tool::Size => "Drag a square to resize  ·  Shift keeps the centre  ·  Ctrl flips Snap  ·  Esc cancels",
            _ if Group::new(desk, false).is_none() => "To move this, move what it is tied to",
            Tool::Move => {
                "Drag an arrow, a square or the dot to move  ·  Ctrl flips Snap  ·  Esc cancels  ·  Alt drag orbits"
            }
            Tool::Rotate => "Drag a ring to rotate  ·  Ctrl flips Snap  ·  Esc cancels  ·  Alt drag orbits",
        })
    }
}
