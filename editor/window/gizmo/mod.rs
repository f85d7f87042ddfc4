//! The gizmo that moves, rotates and resizes the selection. A drag is one gesture and so one undo step. Every pose is
//! computed from the start of the drag, so errors do not accumulate.

mod drag;
mod group;
mod handles;
mod point_handle;
mod resize;
mod snapping;

pub use group::Group;
pub use point_handle::PointHandle;
pub use snapping::{SnapTo, Turn, facing};

use super::characters::NodePart;
use super::context::EditorContext;
use super::engine::{Command, EngineHandle};
use super::hierarchy::self_and_ancestors;
use super::projection::{Projection, released_at};
use super::theme;
use super::tools::picking::PICK_RADIUS;
use super::tools::snap_targets;
use drag::Drag;
use egui::{Align2, Context, CursorIcon, Key, Painter, PointerButton, Response, vec2};
use glam::Vec3;
use group::GroupDrag;
use handles::{Handle, Handles};
use resize::ResizeDrag;
use snapping::{SnapSource, Snapped};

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
    pub snaps_to: SnapTo,
    pub turn: Turn,
    hovered: Option<Handle>,
    /// The vertex of the selection that a drag would pick it up by.
    hovered_vertex: Option<Vec3>,
    active: Option<ActiveDrag>,
}

struct ActiveDrag {
    drag: Drag,
    tool: Tool,
    operation: Operation,
    /// The numbers to show beside the pointer.
    caption: String,
    /// Only for a move.
    source: Option<SnapSource>,
    snapped: Option<Snapped>,
    /// What it snapped to in the last pass.
    move_snap: Option<SnapTo>,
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

    /// The grid's steps, if snapping is on. Ctrl inverts the setting.
    pub fn grid(&self, context: &Context) -> Option<Snap> {
        (self.snapping != context.input(|input| input.modifiers.command)).then_some(self.steps)
    }

    /// What a move snaps to now. Holding V or Shift overrules the settings.
    fn move_snap(&self, context: &Context) -> Option<SnapTo> {
        match context.input(|input| (input.key_down(Key::V), input.modifiers.shift)) {
            (true, _) => Some(SnapTo::Vertex),
            (_, true) => Some(SnapTo::Surface),
            _ => self.grid(context).map(|_| self.snaps_to),
        }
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
        let move_snap = self.move_snap(&response.ctx).filter(|_| self.tool == Tool::Move);
        let may_grip = move_snap == Some(SnapTo::Vertex) && Group::exists(editor);
        self.hovered_vertex = under.filter(|_| may_grip).and_then(|point| self.grip_at(projection, editor, point));
        self.hovered.take_if(|_| self.hovered_vertex.is_some());
        if response.drag_started_by(PointerButton::Primary)
            && let Some((handle, point)) = self.hovered.or(self.hovered_vertex.map(|_| Handle::Center)).zip(pressed_at)
        {
            self.active = self.begin_drag(projection, editor, handle, point);
        }
        // A click that adds to the selection is meant for what lies behind the handle.
        let adds = response.clicked() && (modifiers.shift || modifiers.command || response.double_clicked());
        // The key and the button are often let go together, which must not undo the snap.
        let last = self.active.as_ref().filter(|_| !response.dragged()).and_then(|active| active.move_snap);
        let move_snap = last.or(move_snap);
        let is_off_grid = move_snap.is_some_and(|to| to != SnapTo::Grid);
        // With Snap on the grid, Shift keeps to the grid along the surface.
        let grid = self.grid(&response.ctx).filter(|_| self.snaps_to == SnapTo::Grid);
        let snap = self.grid(&response.ctx).filter(|_| !is_off_grid);
        let Some(active) = &mut self.active else { return self.hovered.is_some() && !adds };
        if let Some(pointer) = pointer {
            active.caption = match &mut active.operation {
                Operation::Transform(group_drag) => {
                    let step = active.drag.step_metres(grid);
                    let source = active.source.as_ref().zip(move_snap);
                    let found =
                        source.and_then(|(it, to)| it.motion((to, self.turn, step), (projection, pointer), editor));
                    let (motion, snapped) = found.unzip();
                    let motion = motion.unwrap_or_else(|| active.drag.update(pointer, snap));
                    let target = snapped.as_ref().map(|it| format!("  ·  on {}", it.entity)).unwrap_or_default();
                    (active.snapped, active.move_snap) = (snapped, move_snap);
                    group_drag.update(motion, active.tool, editor) + target.as_str()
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

    /// The vertex of the selection near `point`. A small entity's corners are among the handles, so one that is right
    /// under the pointer takes priority over any but the dot.
    fn grip_at(&self, projection: &Projection, editor: &EditorContext, point: egui::Pos2) -> Option<Vec3> {
        let world = &editor.state.frame.world;
        let moves = |name: &str| self_and_ancestors(world, name).any(|it| editor.selection.contains(it));
        let (_, vertex) = snap_targets::vertex(projection, editor, point, &moves)?;
        let is_under = projection.project_world(vertex)?.distance(point) < PICK_RADIUS;
        self.hovered.is_none_or(|handle| is_under && handle != Handle::Center).then_some(vertex)
    }

    fn begin_drag(
        &self,
        projection: &Projection,
        editor: &EditorContext,
        handle: Handle,
        point: egui::Pos2,
    ) -> Option<ActiveDrag> {
        let mut source = None;
        let (drag, operation) = if let Handle::Face { axis, high } = handle {
            let resize_drag = ResizeDrag::new(editor, axis, high)?;
            (Drag::new(*projection, handle, resize_drag.grip, point), Operation::Resize(resize_drag))
        } else {
            let group = Group::new(editor, self.local)?;
            let drag = Drag::new(*projection, handle, group.pivot, point).snapping_from(group.lead_position());
            source =
                (self.tool == Tool::Move).then(|| SnapSource::new(editor, group.pivot, handle, self.hovered_vertex));
            (drag, Operation::Transform(GroupDrag::new(&group, editor)))
        };
        Some(ActiveDrag {
            drag,
            tool: self.tool,
            operation,
            caption: String::new(),
            source,
            snapped: None,
            move_snap: None,
        })
    }

    fn handles(&self, projection: &Projection, editor: &EditorContext) -> Option<Handles> {
        match (&self.active, self.tool) {
            // Use the drag's own pivot, since the simulation may lag behind the pointer.
            (Some(ActiveDrag { operation: Operation::Transform(group_drag), tool, .. }), _) => {
                Handles::new(projection, group_drag.pivot, *tool)
            }
            (Some(_), _) | (None, Tool::Size) => Handles::around(projection, &resize::Extent::of_active(editor)?),
            (None, Tool::Select) => None,
            (None, tool) => Handles::new(projection, Group::pivot(editor, self.local)?, tool),
        }
    }

    pub fn paint(&self, painter: &Painter, projection: &Projection, editor: &EditorContext) {
        let Some(handles) = self.handles(projection, editor) else { return };
        handles.paint(painter, self.active.as_ref().map(|active| active.drag.handle).or(self.hovered));
        if let Some(vertex) = self.hovered_vertex {
            snapping::paint_vertex(painter, projection, vertex);
        }
        if let Some(active) = &self.active {
            active.snapped.iter().for_each(|snapped| snapped.paint(painter, projection));
            let at = painter.ctx().pointer_latest_pos().unwrap_or(handles.center);
            theme::caption(painter, at + vec2(24.0, 28.0), Align2::LEFT_TOP, &active.caption);
        }
    }

    /// A hint for the current tool, if it can act on the selection.
    pub fn hint(&self, editor: &EditorContext) -> Option<&'static str> {
        // A new entity is selected before the simulation has it.
        if editor.selected().next().is_none() || !editor.can_edit() {
            return None;
        }
        Some(match self.tool {
            Tool::Select => return None,
            Tool::Size if resize::Extent::of_active(editor).is_none() => {
                "Select a shape, a cloth or a mesh to resize it"
            }
            Tool::Size => "Drag a square to resize  ·  Shift keeps the centre  ·  Ctrl flips Snap  ·  Esc cancels",
            _ if editor.selected().all(|it| NodePart::of(&editor.state.frame.world, &it.spec).is_some()) => {
                "Its character's clips move this  ·  Parent things to it, or attach pins and ropes to it"
            }
            _ if !Group::exists(editor) => "To move this, move what it is tied to",
            Tool::Move => {
                "Drag an arrow, a square or the dot  ·  Shift snaps to surfaces, V to vertices  ·  Ctrl flips Snap  ·  Esc cancels"
            }
            Tool::Rotate => "Drag a ring to rotate  ·  Ctrl flips Snap  ·  Esc cancels  ·  Alt drag orbits",
        })
    }
}
