//! Transport, tools, the clock, and saving replays.

use crate::window::engine::{Command, Link, Published};
use crate::window::gizmo::Tool;
use crate::window::icons::Icon;
use crate::window::theme;
use crate::window::viewport::Viewport;
use egui::{Align, Key, KeyboardShortcut, Label, Layout, Modifiers, Popup, RichText, ScrollArea, Ui};
use halyard_runtime::sim::TICK_SECONDS;

pub fn toolbar(ui: &mut Ui, state: &Published, viewport: &mut Viewport, link: &mut Link) {
    let live = state.replay_ticks.is_none();
    ui.horizontal(|ui| {
        let (icon, label) = if state.playing { (Icon::Pause, "Pause") } else { (Icon::Play, "Play") };
        if icon.button(ui, label, 78.0, !state.playing).on_hover_text("Play or pause (Space)").clicked() {
            link.send(Command::TogglePlaying);
        }
        if Icon::Step.button(ui, "Step", 0.0, false).on_hover_text("Run one tick (.)").clicked() {
            link.send(Command::Step);
        }
        if Icon::Restart.button(ui, "Reset", 0.0, false).on_hover_text("Start again from tick 0 (Home)").clicked() {
            link.send(Command::Restart);
        }
        ui.add_space(14.0);
        let tools = [
            (Tool::Move, Icon::Move, "Move", "Move the selection (W). Ctrl snaps, Esc cancels"),
            (Tool::Rotate, Icon::Rotate, "Rotate", "Rotate the selection (E). Ctrl snaps, Esc cancels"),
        ];
        for (tool, icon, label, help) in tools.into_iter().filter(|_| live) {
            if icon.button(ui, label, 0.0, viewport.gizmo.tool == tool).on_hover_text(help).clicked() {
                viewport.gizmo.tool = tool;
            }
        }
        let help = "Fit the selection, or else the scene, into the view (F)";
        if Icon::Frame.button(ui, "Frame", 0.0, false).on_hover_text(help).clicked() {
            viewport.frame_selection();
        }
        ui.add_space(14.0);
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            if live {
                saving(ui, state, link);
            }
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| clock(ui, state));
        });
    });
}

fn saving(ui: &mut Ui, state: &Published, link: &mut Link) {
    let shortcut = ui.ctx().format_shortcut(&KeyboardShortcut::new(Modifiers::COMMAND | Modifiers::SHIFT, Key::R));
    let help = format!("Write this run, from tick 0, to a new file ({shortcut})");
    if Icon::Record.button(ui, "Save Replay", 0.0, false).on_hover_text(help).clicked() {
        link.send(Command::SaveReplay);
    }
    if state.earlier_runs.is_empty() {
        return;
    }
    let button = Icon::Unfolded.button(ui, "Earlier Runs", 0.0, false).on_hover_text("Save a run that Reset ended");
    Popup::menu(&button).show(|ui| {
        ScrollArea::vertical().max_height(320.0).show(ui, |ui| {
            for (index, &ticks) in state.earlier_runs.iter().enumerate().rev() {
                let seconds = ticks as f32 * TICK_SECONDS;
                if ui.button(format!("Save run {} ({seconds:.2} s)", index + 1)).clicked() {
                    link.send(Command::SaveEarlierRun(index));
                }
            }
        });
    });
}

fn clock(ui: &mut Ui, state: &Published) {
    let world = &state.frame.world;
    let length = state.replay_ticks.map(|ticks| format!(" of {ticks}")).unwrap_or_default();
    ui.add(Label::new(RichText::new(format!("{:.2} s", world.time())).monospace()).truncate());
    ui.add(Label::new(RichText::new(format!(" tick {}{length} ", world.tick)).monospace().weak()).truncate());
    if let Some(share) = state.slowed_to.filter(|_| state.playing) {
        let notice = RichText::new(format!("Running at {:.0}% of real time", share * 100.0)).color(theme::WARNING);
        ui.add(Label::new(notice).truncate())
            .on_hover_text("This computer cannot keep up. No tick is skipped, so the result is the same");
    }
}
