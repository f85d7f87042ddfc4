//! One egui pass of the whole interface, in order: shortcuts, the menu bar, the docked panels, queued actions, dialogs.

mod actions;

use super::action::Action;
use super::context::EditorContext;
use super::engine::{Command, EngineHandle, EngineState};
use super::file_workflow::{FileWorkflow, document_name};
use super::keying::SelectedKey;
use super::layout::{Layout, Tab};
use super::panels::{
    Assets, CloseDecision, Code, Console, Curves, Inspector, Outliner, Parameters, PlotsPanel, TimelinePanel,
    statistics,
};
use super::preferences::Preferences;
use super::selection::{Selection, live_entities};
use super::viewport::Viewport;
use super::{add_menu, clipboard, dock, help, menus, theme};
use egui::{CentralPanel, Context, Event, Panel, Popup, Ui};
use halyard_runtime::Gpu;
use halyard_runtime::render::Renderer;
use std::collections::BTreeSet;
use std::sync::Arc;

pub struct Editor {
    pub engine: EngineHandle,
    pub selection: Selection,
    pub hidden: BTreeSet<Arc<str>>,
    pub viewport: Viewport,
    pub layout: Layout,
    /// For the window's title bar.
    pub title: String,
    outliner: Outliner,
    assets: Assets,
    inspector: Inspector,
    console: Console,
    timeline: TimelinePanel,
    code: Code,
    parameters: Parameters,
    plots: PlotsPanel,
    curves: Curves,
    selected_key: SelectedKey,
    file_workflow: FileWorkflow,
    net_dialog: add_menu::NetDialog,
    adapter: String,
    /// The document generation that was last seen.
    generation: u64,
    times_passes: bool,
    shows_curves: bool,
    shows_help: bool,
    opens_add_menu: bool,
    /// Whether a text field or a popup had the keyboard at the end of the last pass. egui closes them on Escape before
    /// the next pass begins, so it is too late to ask then.
    keyboard_captured: bool,
}

impl Editor {
    pub fn new(gpu: &Gpu, engine: EngineHandle, renderer: Renderer, preferences: &Preferences) -> Self {
        Self {
            engine,
            selection: Selection::default(),
            hidden: BTreeSet::new(),
            viewport: Viewport::new(gpu, renderer),
            layout: Layout::load(preferences),
            title: String::new(),
            outliner: Outliner::default(),
            assets: Assets::new(gpu),
            inspector: Inspector::default(),
            console: Console::default(),
            timeline: TimelinePanel::default(),
            code: Code::default(),
            parameters: Parameters::default(),
            plots: PlotsPanel::default(),
            curves: Curves::default(),
            selected_key: SelectedKey::default(),
            file_workflow: FileWorkflow::new(gpu, preferences),
            net_dialog: Default::default(),
            adapter: gpu.description(),
            generation: 0,
            times_passes: false,
            shows_curves: false,
            shows_help: false,
            opens_add_menu: false,
            keyboard_captured: false,
        }
    }

    pub fn has_quit(&self) -> bool {
        self.file_workflow.has_quit
    }

    pub fn show(&mut self, ui: &mut Ui, textures: &mut egui_wgpu::Renderer) {
        let ((state, renderer), context) = (self.engine.latest(), &ui.ctx().clone());
        if let Some(renderer) = renderer {
            self.viewport.scene_texture.replace_renderer(renderer);
        }
        let state = self.viewport.scene_texture.interpolate(context, state);
        self.sync(&state);
        if context.memory(|memory| memory.top_modal_layer().is_none()) {
            let is_scripted = state.transport.playing && state.document.scripts_read_keys;
            for action in Action::take_pressed(context, self.keyboard_captured, is_scripted) {
                match action {
                    // Deferred, so that text typed in this pass reaches its field first.
                    Action::Save => action.request(context),
                    _ => self.perform(action, context, &state),
                }
            }
            self.take_clipboard_keys(context, &state);
            self.take_dropped_files(context);
        }
        self.panels(ui, textures, &state);
        if let Some(problem) = self.console.requested_problem.take() {
            self.code.go_to(&problem);
            Action::Code.request(context);
        }
        for action in Action::take_requested(context) {
            self.perform(action, context, &state);
            context.request_repaint();
        }
        super::panels::busy_sign(context, &state, &self.engine);
        super::panels::document_dialogs(context, &state, self.code.is_modified(), &mut self.engine);
        self.dialogs(context, &state);
        self.code.back_up(&mut self.engine);
        if self.times_passes != self.layout.is_visible(Tab::Statistics) {
            self.times_passes ^= true;
            self.engine.send(Command::TimePasses(self.times_passes));
        }
        self.keyboard_captured = context.text_edit_focused() || Popup::is_any_open(context);
    }

    /// Brings the panels up to date with `state`, and drops references to entities that no longer exist.
    fn sync(&mut self, state: &EngineState) {
        if std::mem::replace(&mut self.generation, state.document.generation) != state.document.generation {
            (self.selection, self.hidden, self.outliner, self.selected_key) = Default::default();
            self.timeline = TimelinePanel::default();
            self.viewport.frame_selection();
        }
        // A new entity stays selected until the engine has caught up.
        if self.engine.is_settled(state) {
            let world = &state.frame.world;
            let added = std::mem::take(&mut self.selection.awaited);
            if added.iter().any(|name| world.entities.contains_key(name)) {
                self.selection.set(added);
            }
            if live_entities(world, self.selection.members()).count() < self.selection.names().len() {
                self.selection.retain(|name| world.entities.contains_key(name));
            }
            self.hidden.retain(|name| world.entities.contains_key(name));
        }
        if self.plots.has_new_reading(state) {
            self.layout.reveal(Tab::Plots);
        }
        // A click on its tab makes room for it too.
        if !std::mem::replace(&mut self.shows_curves, self.layout.is_visible(Tab::Curves)) && self.shows_curves {
            self.layout.reveal(Tab::Curves);
        }
        self.code.sync(state);
        if self.code.restore(state) {
            self.layout.reveal(Tab::Code);
        }
        let is_modified = state.document.modified || self.code.is_modified();
        self.title = format!("{}{} - Halyard", if is_modified { "*" } else { "" }, document_name(state));
    }

    fn panels(&mut self, ui: &mut Ui, textures: &mut egui_wgpu::Renderer, state: &EngineState) {
        let at = self.camera_target();
        let opening = std::mem::take(&mut self.opens_add_menu).then_some(egui::SetOpenCommand::Bool(true));
        let Self {
            engine,
            selection,
            hidden,
            viewport,
            layout,
            outliner,
            inspector,
            console,
            file_workflow,
            adapter,
            ..
        } = self;
        let editor = &mut EditorContext { state, selection, hidden, engine };
        let top = Panel::top("menus").frame(theme::bar()).show_separator_line(false);
        top.show(ui, |ui| {
            menus::bar(ui, editor, file_workflow, layout, viewport, |ui, editor| add_menu::menu(ui, editor, at))
        });
        let pointer = egui::PopupAnchor::PointerFixed;
        let popup = Popup::new(egui::Id::unique("add"), ui.ctx().clone(), pointer, ui.layer_id()).open_memory(opening);
        let layout_of_menu = egui::Layout::top_down_justified(egui::Align::Min);
        let popup = popup.kind(egui::PopupKind::Menu).layout(layout_of_menu).style(egui::containers::menu::menu_style);
        popup.show(|ui| add_menu::menu(ui, editor, at));
        CentralPanel::no_frame().show(ui, |ui| {
            ui.painter().rect_filled(ui.max_rect(), 0, theme::BACKDROP);
            dock::show(ui, layout, |ui, tab| match tab {
                Tab::Viewport => viewport.show(ui, textures, editor),
                Tab::Outliner => outliner.show(ui, editor),
                Tab::Inspector => inspector.show(ui, editor),
                Tab::Console => console.show(ui, editor),
                Tab::Timeline => self.timeline.show(ui, editor, &mut self.selected_key),
                Tab::Code => self.code.show(ui, editor),
                Tab::Parameters => self.parameters.show(ui, editor),
                Tab::Plots => self.plots.show(ui, editor),
                Tab::Curves => self.curves.show(ui, editor, &mut self.selected_key),
                Tab::Assets => self.assets.show(ui, editor, at),
                Tab::Statistics => statistics(ui, editor, adapter),
            });
        });
        self.selected_key.end_pass(ui, editor);
    }

    fn dialogs(&mut self, context: &Context, state: &EngineState) {
        self.shows_help = self.shows_help && !help::show(context);
        self.timeline.ask_for_note(context, &mut self.engine);
        let at = self.camera_target();
        let Self { engine, selection, hidden, file_workflow, .. } = self;
        let editor = &mut EditorContext { state, selection, hidden, engine };
        self.net_dialog.show(context, editor, at);
        if file_workflow.export.show(context, editor) {
            self.layout.reveal(Tab::Console);
        }
        let decision = self.code.dialogs(context, editor, file_workflow.is_closing());
        if decision == CloseDecision::Cancel {
            file_workflow.cancel_close();
        } else if decision == CloseDecision::Proceed {
            file_workflow.show(context, editor);
            file_workflow.import.show(context, editor, at);
        }
    }

    fn camera_target(&self) -> glam::Vec3 {
        self.viewport.projection.map_or(glam::Vec3::ZERO, |projection| projection.camera.target)
    }

    /// Handles the platform's clipboard events, unless a text field or selected text should get them.
    fn take_clipboard_keys(&mut self, context: &Context, state: &EngineState) {
        if self.keyboard_captured {
            return;
        }
        let has_text = context.plugin::<egui::text_selection::LabelSelectionState>().lock().has_selection();
        let is_wanted = |event: &&Event| matches!(event, Event::Copy | Event::Cut | Event::Paste(_));
        for event in context.input(|input| input.events.iter().filter(is_wanted).cloned().collect::<Vec<_>>()) {
            let Self { engine, selection, hidden, .. } = self;
            let editor = &mut EditorContext { state, selection, hidden, engine };
            match event {
                Event::Copy if !has_text => clipboard::copy(context, editor),
                Event::Cut if !has_text => clipboard::cut(context, editor),
                Event::Paste(text) => clipboard::paste(&text, editor),
                _ => {}
            }
        }
    }

    fn take_dropped_files(&mut self, context: &Context) {
        let (dropped, hovering) =
            context.input(|input| (input.raw.dropped_files.clone(), !input.raw.hovered_files.is_empty()));
        if hovering {
            let painter = context.layer_painter(egui::LayerId::new(egui::Order::Tooltip, egui::Id::unique("dropping")));
            let (whole, hint) = (
                context.content_rect(),
                "Drop a scene or a replay to open it, a mesh to add it, or an image for the selection",
            );
            painter.rect_stroke(whole, 0, (3.0, theme::ACCENT), egui::StrokeKind::Inside);
            theme::caption(&painter, whole.center(), egui::Align2::CENTER_CENTER, hint);
        }
        for file in dropped {
            self.file_workflow.take_dropped(file.path().into());
        }
    }
}
