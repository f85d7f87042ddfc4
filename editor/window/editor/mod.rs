//! One pass of the whole interface: shortcuts, the menu bar, the docked panels, then what they requested, and dialogs.

mod performing;

use super::action::Action;
use super::desk::Desk;
use super::engine::{Command, Link, Published};
use super::filing::{Filing, document_name};
use super::layout::{Layout, Tab};
use super::panels::{Code, Console, Inspector, Outliner, Parameters, Parting, TimelinePanel, plots, statistics};
use super::preferences::Preferences;
use super::selection::Selection;
use super::viewport::Viewport;
use super::{adding, clipboard, dock, help, menus, theme};
use egui::{CentralPanel, Context, Event, Panel, Popup, Ui};
use halyard_runtime::Gpu;
use halyard_runtime::render::Renderer;
use std::collections::BTreeSet;
use std::sync::Arc;

pub struct Editor {
    pub link: Link,
    pub selection: Selection,
    pub hidden: BTreeSet<Arc<str>>,
    pub viewport: Viewport,
    pub layout: Layout,
    /// For the window's title bar.
    pub title: String,
    outliner: Outliner,
    inspector: Inspector,
    console: Console,
    timeline: TimelinePanel,
    code: Code,
    parameters: Parameters,
    filing: Filing,
    adapter: String,
    /// The last of [`Published::openings`] that was seen.
    openings: u64,
    times_passes: bool,
    shows_help: bool,
    opens_add_menu: bool,
    /// Whether keys belonged to a text field or a popup when the last pass ended. egui closes those on Escape before
    /// a pass begins, so it is too late to ask then.
    keys_taken: bool,
}

impl Editor {
    pub fn new(gpu: &Gpu, link: Link, renderer: Renderer, preferences: &Preferences) -> Self {
        Self {
            link,
            selection: Selection::default(),
            hidden: BTreeSet::new(),
            viewport: Viewport::new(gpu, renderer),
            layout: Layout::load(preferences),
            title: String::new(),
            outliner: Outliner::default(),
            inspector: Inspector::default(),
            console: Console::default(),
            timeline: TimelinePanel::default(),
            code: Code::default(),
            parameters: Parameters::default(),
            filing: Filing::new(gpu, preferences),
            adapter: gpu.description(),
            openings: 0,
            times_passes: false,
            shows_help: false,
            opens_add_menu: false,
            keys_taken: false,
        }
    }

    pub fn has_quit(&self) -> bool {
        self.filing.has_quit
    }

    pub fn show(&mut self, ui: &mut Ui, textures: &mut egui_wgpu::Renderer) {
        let ((state, renderer), context) = (self.link.latest(), &ui.ctx().clone());
        if let Some(renderer) = renderer {
            self.viewport.picture.adopt(renderer);
        }
        let state = self.viewport.picture.present(context, state);
        self.follow(&state);
        if context.memory(|memory| memory.top_modal_layer().is_none()) {
            for action in Action::take_pressed(context, self.keys_taken) {
                match action {
                    // What was typed in this same pass must reach its field first.
                    Action::Save => action.request(context),
                    _ => self.perform(action, context, &state),
                }
            }
            self.take_clipboard_keys(context, &state);
            self.take_dropped_files(context, &state);
        }
        self.panels(ui, textures, &state);
        if let Some(problem) = self.console.wanted.take() {
            self.code.go_to(&problem);
            Action::Code.request(context);
        }
        for action in Action::take_requested(context) {
            self.perform(action, context, &state);
            context.request_repaint();
        }
        super::panels::document_questions(context, &state, self.code.is_modified(), &mut self.link);
        self.dialogs(context, &state);
        self.code.back_up(&mut self.link);
        if self.times_passes != self.layout.is_in_sight(Tab::Statistics) {
            self.times_passes ^= true;
            self.link.send(Command::TimePasses(self.times_passes));
        }
        self.keys_taken = context.text_edit_focused() || Popup::is_any_open(context);
    }

    /// Forgets whatever the engine no longer has.
    fn follow(&mut self, state: &Published) {
        if std::mem::replace(&mut self.openings, state.openings) != state.openings {
            (self.selection, self.hidden, self.outliner) = Default::default();
            self.timeline = TimelinePanel::default();
            self.viewport.frame_selection();
        }
        // A name that is just being added stays selected until the engine has caught up.
        if self.link.is_settled(state) {
            self.selection.retain(|name| state.frame.world.entities.contains_key(name));
            self.hidden.retain(|name| state.frame.world.entities.contains_key(name));
        }
        self.code.follow(state);
        if self.code.restore(state) {
            self.layout.reveal(Tab::Code);
        }
        let is_modified = state.modified || self.code.is_modified();
        self.title = format!("{}{} - Halyard", if is_modified { "*" } else { "" }, document_name(state));
    }

    fn panels(&mut self, ui: &mut Ui, textures: &mut egui_wgpu::Renderer, state: &Published) {
        let at = self.looked_at();
        let opening = std::mem::take(&mut self.opens_add_menu).then_some(egui::SetOpenCommand::Bool(true));
        let Self { link, selection, hidden, viewport, layout, outliner, inspector, console, filing, adapter, .. } =
            self;
        let desk = &mut Desk { state, selection, hidden, link };
        let top = Panel::top("menus").frame(theme::bar()).show_separator_line(false);
        top.show(ui, |ui| menus::bar(ui, desk, filing, layout, viewport, |ui, desk| adding::menu(ui, desk, at)));
        let pointer = egui::PopupAnchor::PointerFixed;
        let popup = Popup::new(egui::Id::unique("add"), ui.ctx().clone(), pointer, ui.layer_id()).open_memory(opening);
        let layout_of_menu = egui::Layout::top_down_justified(egui::Align::Min);
        let popup = popup.kind(egui::PopupKind::Menu).layout(layout_of_menu).style(egui::containers::menu::menu_style);
        popup.show(|ui| adding::menu(ui, desk, at));
        CentralPanel::no_frame().show(ui, |ui| {
            ui.painter().rect_filled(ui.max_rect(), 0, theme::BACKDROP);
            dock::show(ui, layout, |ui, tab| match tab {
                Tab::Viewport => viewport.show(ui, textures, desk),
                Tab::Outliner => outliner.show(ui, desk),
                Tab::Inspector => inspector.show(ui, desk),
                Tab::Console => console.show(ui, desk),
                Tab::Timeline => self.timeline.show(ui, desk),
                Tab::Code => self.code.show(ui, desk),
                Tab::Parameters => self.parameters.show(ui, desk),
                Tab::Plots => plots(ui, desk),
                Tab::Statistics => statistics(ui, desk, adapter),
            });
        });
    }

    fn dialogs(&mut self, context: &Context, state: &Published) {
        self.shows_help = self.shows_help && !help::show(context);
        self.timeline.ask_for_note(context, &mut self.link);
        let Self { link, selection, hidden, filing, .. } = self;
        let desk = &mut Desk { state, selection, hidden, link };
        if filing.export.show(context, desk) {
            self.layout.reveal(Tab::Console);
        }
        let parting = self.code.dialogs(context, desk, filing.is_leaving());
        if parting == Parting::Stay {
            filing.stay();
        } else if parting == Parting::Go
            && let Some(path) = filing.show(context, desk)
        {
            self.add_file(&path, state);
        }
    }

    fn looked_at(&self) -> glam::Vec3 {
        self.viewport.lens.map_or(glam::Vec3::ZERO, |lens| lens.camera.target)
    }

    fn add_file(&mut self, path: &std::path::Path, state: &Published) {
        let at = self.looked_at();
        let Self { link, selection, hidden, .. } = self;
        adding::add_file(&mut Desk { state, selection, hidden, link }, path, at);
    }

    /// The system turns its own keys for these into events, which a text field or selected text has first claim on.
    fn take_clipboard_keys(&mut self, context: &Context, state: &Published) {
        if self.keys_taken {
            return;
        }
        let has_text = context.plugin::<egui::text_selection::LabelSelectionState>().lock().has_selection();
        let is_wanted = |event: &&Event| matches!(event, Event::Copy | Event::Cut | Event::Paste(_));
        for event in context.input(|input| input.events.iter().filter(is_wanted).cloned().collect::<Vec<_>>()) {
            let Self { link, selection, hidden, .. } = self;
            let desk = &mut Desk { state, selection, hidden, link };
            match event {
                Event::Copy if !has_text => clipboard::copy(context, desk),
                Event::Cut if !has_text => clipboard::cut(context, desk),
                Event::Paste(text) => clipboard::paste(&text, desk),
                _ => {}
            }
        }
    }

    fn take_dropped_files(&mut self, context: &Context, state: &Published) {
        let (dropped, hovering) =
            context.input(|input| (input.raw.dropped_files.clone(), !input.raw.hovered_files.is_empty()));
        if hovering {
            let painter = context.layer_painter(egui::LayerId::new(egui::Order::Tooltip, egui::Id::unique("dropping")));
            let (whole, told) = (
                context.content_rect(),
                "Drop a scene or a replay to open it, a mesh to add it, or an image for the selection",
            );
            painter.rect_stroke(whole, 0, (3.0, theme::ACCENT), egui::StrokeKind::Inside);
            theme::caption(&painter, whole.center(), egui::Align2::CENTER_CENTER, told);
        }
        for file in dropped {
            if let Some(path) = self.filing.take_dropped(file.path().into()) {
                self.add_file(&path, state);
            }
        }
    }
}
