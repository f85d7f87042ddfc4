//! Lays out the panels, and turns shortcuts into commands.

use super::engine::{Command, Link};
use super::gizmo::Tool;
use super::panels::{Details, Outliner, console, toolbar};
use super::theme;
use super::viewport::Viewport;
use egui::{CentralPanel, Event, Key, Modifiers, Panel, Ui};
use halyard_runtime::Gpu;
use halyard_runtime::render::Renderer;
use std::sync::Arc;

/// The name of the selected entity.
pub type Selection = Option<Arc<str>>;

pub struct Editor {
    pub link: Link,
    selection: Selection,
    viewport: Viewport,
    outliner: Outliner,
    details: Details,
    /// Whether keys belonged to a text field or a popup when the last pass ended. egui closes those on Escape before
    /// a pass begins, so it is too late to ask then.
    keys_taken: bool,
}

impl Editor {
    pub fn new(gpu: &Gpu, link: Link, renderer: Renderer) -> Self {
        let viewport = Viewport::new(gpu, renderer);
        let (outliner, details) = Default::default();
        Self { link, selection: None, viewport, outliner, details, keys_taken: false }
    }

    pub fn show(&mut self, ui: &mut Ui, textures: &mut egui_wgpu::Renderer) {
        let (state, renderer) = self.link.latest();
        if let Some(renderer) = renderer {
            self.viewport.picture.adopt(renderer);
        }
        if let Some(picked) = self.viewport.picture.picked() {
            self.selection = picked;
        }
        self.selection.take_if(|name| !state.frame.world.entities.contains_key(name));
        self.shortcuts(ui);

        let Self { link, selection, viewport, outliner, details, .. } = self;
        Panel::top("toolbar").frame(theme::bar()).show(ui, |ui| toolbar(ui, &state, viewport, link));
        let side = |panel: Panel, width: f32| panel.frame(theme::panel()).default_size(width).size_range(150.0..=440.0);
        side(Panel::left("outliner"), 190.0).show(ui, |ui| {
            if outliner.show(ui, &state.frame.world, selection) {
                viewport.frame_selection();
            }
        });
        side(Panel::right("details"), 290.0).min_size(270.0).show(ui, |ui| details.show(ui, &state, selection, link));
        let bottom = Panel::bottom("console").frame(theme::panel()).resizable(true);
        bottom.default_size(130.0).size_range(70.0..=400.0).show(ui, |ui| console(ui, &state, link));
        CentralPanel::no_frame().show(ui, |ui| viewport.show(ui, textures, &state, selection, link));
        self.keys_taken = ui.ctx().text_edit_focused() || egui::Popup::is_any_open(ui.ctx());
    }

    fn shortcuts(&mut self, ui: &mut Ui) {
        // Of the shortcuts, only stepping repeats while its key is held.
        let is_repeat =
            |event: &Event| matches!(event, Event::Key { key: Key::Space | Key::Home | Key::R, repeat: true, .. });
        ui.input_mut(|input| input.events.retain(|event| !is_repeat(event)));
        if ui.input_mut(|input| input.consume_key(Modifiers::COMMAND | Modifiers::SHIFT, Key::R)) {
            self.link.send(Command::SaveReplay);
        }
        if self.keys_taken {
            return;
        }
        let pressed = |key| ui.input_mut(|input| input.consume_key(Modifiers::NONE, key));
        for (key, command) in
            [(Key::Space, Command::TogglePlaying), (Key::Period, Command::Step), (Key::Home, Command::Restart)]
        {
            if pressed(key) {
                self.link.send(command);
            }
        }
        for (key, tool) in [(Key::W, Tool::Move), (Key::E, Tool::Rotate)] {
            if pressed(key) {
                self.viewport.gizmo.tool = tool;
            }
        }
        if pressed(Key::F) {
            self.viewport.frame_selection();
        }
        // Ctrl may be down for snapping.
        if ui.input(|input| input.key_pressed(Key::Escape)) && !self.viewport.gizmo.cancel(&mut self.link) {
            self.selection = None;
        }
    }
}
