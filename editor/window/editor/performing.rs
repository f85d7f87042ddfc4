//! What each [`Action`] does.

use super::Editor;
use crate::window::action::Action;
use crate::window::desk::Desk;
use crate::window::engine::{Command, Published, Travel};
use crate::window::filing::{Leaving, Purpose};
use crate::window::gizmo::Tool;
use crate::window::layout::Tab;
use crate::window::{clipboard, family, menus, prefabs};
use egui::{Context, ViewportCommand};
use glam::Vec3;

impl Editor {
    pub(super) fn perform(&mut self, action: Action, context: &Context, state: &Published) {
        let Self { link, selection, hidden, viewport, filing, .. } = self;
        let desk = &mut Desk { state, selection, hidden, link };
        // An edit sent just now may be the one to undo, so only the engine can tell.
        if !matches!(action, Action::Undo | Action::Redo | Action::Deselect) && !menus::is_possible(action, desk) {
            return;
        }
        match action {
            Action::New => filing.leave(Leaving::New),
            Action::Open => filing.choose(Purpose::Open, state),
            Action::Save if self.code.has_focus(context) => self.code.save(),
            Action::Code => self.layout.reveal(Tab::Code),
            Action::Save => filing.save(desk),
            Action::SaveAs => filing.choose(Purpose::SaveAs, state),
            Action::Import => filing.choose(Purpose::Import, state),
            Action::Export => filing.export.open(state),
            Action::SaveReplay => desk.link.send(Command::SaveReplay),
            Action::Quit => filing.leave(Leaving::Quit),
            Action::Shortcuts => self.shows_help = true,
            Action::Undo => desk.link.send(Command::Undo),
            Action::Redo => desk.link.send(Command::Redo),
            Action::Cut => clipboard::cut(context, desk),
            Action::Copy => clipboard::copy(context, desk),
            Action::Paste => context.send_viewport_cmd(ViewportCommand::RequestPaste),
            Action::Duplicate => clipboard::duplicate(desk),
            Action::Delete => clipboard::delete(desk),
            Action::SavePrefab => filing.choose(Purpose::Prefab, state),
            Action::UnpackPrefab => prefabs::unpack(desk),
            Action::RevertPrefab => prefabs::revert(desk),
            Action::Add => self.opens_add_menu = true,
            Action::Rename => {
                self.layout.reveal(Tab::Outliner);
                self.outliner.rename(desk);
            }
            Action::ParentToActive => family::parent_to_active(desk),
            Action::ClearParent => family::reparent(desk, &desk.selection.members().clone(), None),
            Action::Hide => family::toggle_hidden(desk),
            Action::ShowAll => desk.hidden.clear(),
            Action::SelectAll => {
                let authored = state.document.entities.iter().map(|entity| entity.name.as_str());
                desk.selection.set(authored.filter(|name| !desk.hidden.contains(*name)));
            }
            Action::Deselect => {
                if !viewport.cancel(desk.link) {
                    desk.selection.clear();
                }
            }
            Action::MoveTool => viewport.choose(Tool::Move),
            Action::RotateTool => viewport.choose(Tool::Rotate),
            Action::Take(kind) => viewport.tools.in_hand = Some(kind),
            Action::SizeTool => viewport.choose(Tool::Size),
            Action::SelectTool => viewport.choose(Tool::Select),
            Action::Space => viewport.gizmo.local ^= true,
            Action::FrontView => viewport.look_from(Vec3::Z),
            Action::SideView => viewport.look_from(Vec3::X),
            Action::TopView => viewport.look_from(Vec3::Y),
            Action::CameraView => viewport.look_through_next(desk),
            Action::MoveCamera => viewport.move_camera_here(desk),
            Action::AddCamera => viewport.add_camera(desk),
            Action::Frame => viewport.frame_selection(),
            Action::Play => desk.link.send(Command::TogglePlaying),
            Action::Step => desk.link.send(Command::Step),
            Action::StepBack => desk.link.send(Command::Travel(Travel::By(-1))),
            Action::PreviousEvent => desk.link.send(Command::Travel(Travel::Previous)),
            Action::NextEvent => desk.link.send(Command::Travel(Travel::Next)),
            Action::Latest => desk.link.send(Command::Travel(Travel::To(u64::MAX))),
            Action::Mark => self.timeline.mark(state),
            Action::Loop => self.timeline.toggle_loop(desk),
            Action::Restart => desk.link.send(Command::Restart),
        }
    }
}
