//! The gizmo that moves, rotates and resizes the selection. A drag is one gesture and so one undo step. Every pose is
//! computed from the start of the drag, so errors do not accumulate.

mod drag;
mod group;
mod handles;
mod resize;

use super::context::EditorContext;
use super::engine::{Command, EngineHandle};
use super::projection::{Projection, released_at};
use super::theme;
use drag::Drag;
use egui::{Align2, CursorIcon, Painter, PointerButton, Response, vec2};
use group::{Group, GroupDrag};
use handles::{Handle, Handles};
use resize::ResizeDrag;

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
    active: Option<ActiveDrag>,
}

struct ActiveDrag {
    drag: Drag,
    tool: Tool,
    operation: Operation,
    /// The numbers to show beside the pointer.
    caption: String,
}

enum Operation {
    Transform(GroupDrag),
    Resize(ResizeDrag),
}

impl Gizmo {
    pub fn is_dragging(&self) -> bool {
        self.active.is_some()
    }

    /// Cancels the drag and restores its start. Returns whether there was a drag.
    pub fn cancel(&mut self, engine: &mut EngineHandle) -> bool {
        self.active.take().inspect(|_| engine.send(Command::CancelGesture)).is_some()
    }

    /// Handles pointer input. Returns whether the gizmo has captured the pointer.
    pub fn interact(&mut self, response: &Response, projection: &Projection, editor: &mut EditorContext) -> bool {
        let (pressed_at, pointer, modifiers) = response.ctx.input(|input| {
            (input.pointer.press_origin(), released_at(input).or(input.pointer.latest_pos()), input.modifiers)
        });
        // Hit-test at the press, since the pointer has left the handle by the time that egui reports a drag.
        let may_grab = response.drag_started() || (response.hovered() && !response.dragged());
        let under = pressed_at.or(pointer).filter(|_| may_grab);
        self.hovered = under.and_then(|point| self.handles(projection, editor)?.at(point));
        if response.drag_started_by(PointerButton::Primary)
            && let Some((handle, point)) = self.hovered.zip(pressed_at)
        {
            self.active = self.begin_drag(projection, editor, handle, point);
        }
        // A click that adds to the selection is meant for what lies behind the handle.
        let adds = response.clicked() && (modifiers.shift || modifiers.command || response.double_clicked());
        let Some(active) = &mut self.active else { return self.hovered.is_some() && !adds };
        if let Some(pointer) = pointer {
            let snap = (self.snapping != modifiers.command).then_some(self.steps);
            active.caption = match &mut active.operation {
                Operation::Transform(group_drag) => {
                    group_drag.update(active.drag.update(pointer, snap), active.tool, editor)
                }
                Operation::Resize(resize_drag) => resize_drag.update(
                    active.drag.displacement(pointer),
                    active.drag.step_metres(snap),
                    modifiers.shift,
                    editor,
                ),
            };
        }
        response.ctx.set_cursor_icon(CursorIcon::Grabbing);
        if !response.dragged() {
            self.active = None;
            editor.engine.send(Command::EndGesture);
        }
        true
    }

    fn begin_drag(
        &self,
        projection: &Projection,
        editor: &EditorContext,
        handle: Handle,
        point: egui::Pos2,
    ) -> Option<ActiveDrag> {
        let (drag, operation) = if let Handle::Face { axis, high } = handle {
            let resize_drag = ResizeDrag::new(editor, axis, high)?;
            (Drag::new(*projection, handle, resize_drag.grip, point), Operation::Resize(resize_drag))
        } else {
            let group = Group::new(editor, self.local)?;
            let drag = Drag::new(*projection, handle, group.pivot, point).snapping_from(group.lead_position());
            (drag, Operation::Transform(GroupDrag::new(&group, editor)))
        };
        Some(ActiveDrag { drag, tool: self.tool, operation, caption: String::new() })
    }

    fn handles(&self, projection: &Projection, editor: &EditorContext) -> Option<Handles> {
        match (&self.active, self.tool) {
            // Use the drag's own pivot, since the simulation may lag behind the pointer.
            (Some(ActiveDrag { operation: Operation::Transform(group_drag), tool, .. }), _) => {
                Handles::new(projection, group_drag.pivot, *tool)
            }
            (Some(_), _) | (None, Tool::Size) => Handles::around(projection, &resize::Extent::of_active(editor)?),
            (None, Tool::Select) => None,
            (None, tool) => Handles::new(projection, Group::new(editor, self.local)?.pivot, tool),
        }
    }

    pub fn paint(&self, painter: &Painter, projection: &Projection, editor: &EditorContext) {
        let Some(handles) = self.handles(projection, editor) else { return };
        handles.paint(painter, self.active.as_ref().map(|active| active.drag.handle).or(self.hovered));
        if let Some(active) = &self.active {
            let at = painter.ctx().pointer_latest_pos().unwrap_or(handles.center);
            theme::caption(painter, at + vec2(24.0, 28.0), Align2::LEFT_TOP, &active.caption);
        }
    }

    /// A hint for the current tool, if it can act on the selection.
    pub fn hint(&self, editor: &EditorContext) -> Option<&'static str> {
        // A new entity is selected before the simulation has it.
        let has_arrived =
            editor.selection.names().iter().any(|name| editor.state.frame.world.entities.contains_key(name));
        if !has_arrived || !editor.can_edit() {
            return None;
        }
        Some(match self.tool {
            Tool::Select => return None,
            Tool::Size if resize::Extent::of_active(editor).is_none() => {
                "Select a shape, a cloth or a mesh to resize it"
            }
            Tool::Size => "Drag a square to resize  ·  Shift keeps the centre  ·  Ctrl flips Snap  ·  Esc cancels",
            _ if Group::new(editor, false).is_none() => "To move this, move what it is tied to",
            Tool::Move => {
                "Drag an arrow, a square or the dot to move  ·  Ctrl flips Snap  ·  Esc cancels  ·  Alt drag orbits"
            }
            Tool::Rotate => "Drag a ring to rotate  ·  Ctrl flips Snap  ·  Esc cancels  ·  Alt drag orbits",
        })
    }
}
