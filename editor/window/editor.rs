//! Lays out the panels, and turns shortcuts into commands.

use super::action::Action;
use super::desk::Desk;
use super::engine::{Command, Link};
use super::gizmo::Tool;
use super::panels::{Details, Outliner, console, toolbar};
use super::selection::Selection;
use super::theme;
use super::viewport::Viewport;
use egui::{CentralPanel, Panel, Ui};
use halyard_runtime::Gpu;
use halyard_runtime::render::Renderer;
use std::collections::BTreeSet;
use std::sync::Arc;

pub struct Editor {
    pub link: Link,
    pub selection: Selection,
    pub hidden: BTreeSet<Arc<str>>,
    pub viewport: Viewport,
    outliner: Outliner,
    details: Details,
    /// Whether keys belonged to a text field or a popup when the last pass ended. egui closes those on Escape before
    /// a pass begins, so it is too late to ask then.
    keys_taken: bool,
}

impl Editor {
    pub fn new(gpu: &Gpu, link: Link, renderer: Renderer) -> Self {
        let viewport = Viewport::new(gpu, renderer);
        let (selection, hidden, outliner, details) = Default::default();
        Self { link, selection, hidden, viewport, outliner, details, keys_taken: false }
    }

    pub fn show(&mut self, ui: &mut Ui, textures: &mut egui_wgpu::Renderer) {
        let (state, renderer) = self.link.latest();
        if let Some(renderer) = renderer {
            self.viewport.picture.adopt(renderer);
        }
        // A name that is just being added stays selected until the engine has caught up.
        if self.link.is_settled(&state) {
            self.selection.retain(|name| state.frame.world.entities.contains_key(name));
        }
        Action::take_pressed(ui.ctx(), self.keys_taken).into_iter().for_each(|action| self.perform(action));

        let Self { link, selection, hidden, viewport, outliner, details, .. } = self;
        Panel::top("toolbar").frame(theme::bar()).show(ui, |ui| toolbar(ui, &state, viewport, link));
        let desk = &mut Desk { state: &state, selection, hidden, link };
        let side = |panel: Panel, width: f32| panel.frame(theme::panel()).default_size(width).size_range(150.0..=440.0);
        side(Panel::left("outliner"), 190.0).show(ui, |ui| outliner.show(ui, desk));
        side(Panel::right("details"), 290.0).min_size(270.0).show(ui, |ui| details.show(ui, desk));
        let bottom = Panel::bottom("console").frame(theme::panel()).resizable(true);
        bottom.default_size(130.0).size_range(70.0..=400.0).show(ui, |ui| console(ui, &state, desk.link));
        CentralPanel::no_frame().show(ui, |ui| viewport.show(ui, textures, desk));
        for action in Action::take_requested(ui.ctx()) {
            self.perform(action);
            ui.ctx().request_repaint();
        }
        self.keys_taken = ui.ctx().text_edit_focused() || egui::Popup::is_any_open(ui.ctx());
    }

    fn perform(&mut self, action: Action) {
        match action {
            Action::Save => self.link.send(Command::Save),
            Action::SaveReplay => self.link.send(Command::SaveReplay),
            Action::Undo => self.link.send(Command::Undo),
            Action::Redo => self.link.send(Command::Redo),
            Action::Deselect => {
                if !self.viewport.cancel(&mut self.link) {
                    self.selection.clear();
                }
            }
            Action::MoveTool => self.viewport.choose(Tool::Move),
            Action::RotateTool => self.viewport.choose(Tool::Rotate),
            Action::SizeTool => self.viewport.choose(Tool::Size),
            Action::SelectTool => self.viewport.choose(Tool::Select),
            Action::Space => self.viewport.gizmo.local ^= true,
            Action::FrontView => self.viewport.look_from(glam::Vec3::Z),
            Action::SideView => self.viewport.look_from(glam::Vec3::X),
            Action::TopView => self.viewport.look_from(glam::Vec3::Y),
            Action::Frame => self.viewport.frame_selection(),
            Action::Play => self.link.send(Command::TogglePlaying),
            Action::Step => self.link.send(Command::Step),
            Action::Restart => self.link.send(Command::Restart),
        }
    }
}
