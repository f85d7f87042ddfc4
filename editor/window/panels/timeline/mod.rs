//! The Timeline panel: transport buttons, the clock, a status line, the ruler and the keys.

mod keys;
mod ruler;

use crate::window::action::Action;
use crate::window::context::EditorContext;
use crate::window::engine::{Command, EngineHandle, EngineState, TimelineCommand};
use crate::window::icons::Icon;
use crate::window::keying::{SelectedKey, playhead};
use crate::window::number_field::NumberField;
use crate::window::theme;
use egui::{Color32, Context, Key, Label, RichText, TextEdit, Ui, vec2};
use halyard_runtime::physics::{TICK_SECONDS, TICKS_PER_SECOND};
use halyard_runtime::simulation::replay::Marker;
use ruler::Ruler;
use std::ops::Range;

const SPEEDS: [(u32, &str); 4] = [(1, "1×"), (2, "0.5×"), (4, "0.25×"), (10, "0.1×")];
const DEFAULT_LOOP_TICKS: u64 = 3 * TICKS_PER_SECOND as u64;
const MEGABYTE: usize = 1_000_000;
/// In a lower panel, the ruler and the keys go beside the buttons.
const MIN_FULL_HEIGHT: f32 = 64.0;
const COMPACT_KEYS_HEIGHT: f32 = 11.0;
const RUN_FROM_HERE: &str = "Run from Here";
const RUN_FROM_HERE_HELP: &str = "Play on from the playhead with your current scene, scripts and shaders, in place of \
    the rest of the recording. That is kept as an earlier run";

#[derive(Default)]
pub struct TimelinePanel {
    ruler: Ruler,
    /// The range to bring back when looping is switched on again.
    last_loop: Option<Range<u64>>,
    /// The marker whose note is being written.
    draft: Option<Marker>,
}

impl TimelinePanel {
    pub fn show(&mut self, ui: &mut Ui, editor: &mut EditorContext, selected_key: &mut SelectedKey) {
        ui.spacing_mut().item_spacing = vec2(3.0, 3.0);
        let has_keys = editor.can_edit() || !editor.state.frame.world.settings.tracks.is_empty();
        let (height, is_compact) = (ui.available_height(), ui.available_height() < MIN_FULL_HEIGHT);
        ui.horizontal(|ui| {
            transport(ui, editor);
            if editor.state.document.has_recorded_drag {
                let help = "Keep the drag as a track, so that it happens again in every run";
                let help = format!("{help} ({})", Action::KeepDrag.keys(ui.ctx()));
                if theme::main_button(ui, "Keep Drag").on_hover_text(help).clicked() {
                    Action::KeepDrag.request(ui.ctx());
                }
            }
            if is_compact {
                ui.vertical(|ui| {
                    ui.spacing_mut().item_spacing.y = 1.0;
                    let room = height - if has_keys { COMPACT_KEYS_HEIGHT + 1.0 } else { 0.0 };
                    let span = self.ruler.show(ui, editor, room.max(18.0));
                    if has_keys {
                        keys::show(ui, editor, selected_key, (span, COMPACT_KEYS_HEIGHT));
                    }
                });
            } else {
                ui.spacing_mut().interact_size.y = 26.0;
                if can_run_from_here(editor) && ui.button(RUN_FROM_HERE).on_hover_text(RUN_FROM_HERE_HELP).clicked() {
                    editor.engine.send(Command::RunFromHere);
                }
                let (text, color) = status(editor);
                ui.add(Label::new(RichText::new(text).color(color)).truncate());
            }
        });
        if !is_compact {
            let room = ui.available_height() - if has_keys { keys::HEIGHT + 3.0 } else { 0.0 };
            let span = self.ruler.show(ui, editor, room.clamp(20.0, 64.0));
            if has_keys {
                keys::show(ui, editor, selected_key, (span, keys::HEIGHT));
            }
        }
    }

    /// Opens the dialog for a marker at the playhead.
    pub fn mark(&mut self, state: &EngineState) {
        let tick = playhead(state);
        let old = state.timeline.markers.iter().find(|marker| marker.tick == tick);
        self.draft = Some(old.cloned().unwrap_or(Marker { tick, note: String::new() }));
    }

    pub fn toggle_loop(&mut self, editor: &mut EditorContext) {
        let timeline = &editor.state.timeline;
        let start = playhead(editor.state).min(timeline.ticks.saturating_sub(DEFAULT_LOOP_TICKS));
        let range = std::mem::replace(&mut self.last_loop, timeline.looped.clone());
        let range = timeline.looped.is_none().then(|| range.unwrap_or(start..start + DEFAULT_LOOP_TICKS));
        editor.engine.send(Command::Timeline(TimelineCommand::SetLoop(range)));
    }

    pub fn ask_for_note(&mut self, context: &Context, engine: &mut EngineHandle) {
        let Some(Marker { tick, note }) = &mut self.draft else { return };
        let (mut is_confirmed, mut is_cancelled) = (false, false);
        // Drop the text event of the key that opened the dialog, which arrives in the same pass.
        let id = egui::Id::unique("marker note");
        if !context.memory(|memory| memory.has_focus(id)) {
            context.input_mut(|input| input.events.retain(|event| !matches!(event, egui::Event::Text(_))));
        }
        let is_dismissed = theme::dialog(context, &format!("Marker at {}", seconds(*tick)), 360.0, |ui| {
            is_confirmed = ui.input(|input| input.key_pressed(Key::Enter));
            let field = TextEdit::singleline(note).id(id).hint_text("What happens here?").desired_width(f32::INFINITY);
            if !ui.add(field).has_focus() {
                ui.memory_mut(|memory| memory.request_focus(id));
            }
            theme::dialog_buttons(ui, |ui| {
                is_confirmed |= theme::main_button(ui, "Keep").clicked();
                is_cancelled = ui.button("Cancel").clicked();
            });
        });
        if is_confirmed {
            engine.send(Command::Timeline(TimelineCommand::SetMarker(*tick, Some(note.trim().into()))));
        }
        self.draft.take_if(|_| is_confirmed || is_cancelled || is_dismissed);
    }
}

fn transport(ui: &mut Ui, editor: &mut EditorContext) {
    let state = editor.state;
    let (icon, label) = if state.transport.playing { (Icon::Pause, "Pause") } else { (Icon::Play, "Play") };
    let buttons = [
        (Action::Restart, Icon::Restart.square(ui, "Back to the start", false), "Start again from tick 0"),
        (Action::PreviousEvent, Icon::Previous.square(ui, "Previous event", false), "Previous event or marker"),
        (Action::StepBack, Icon::StepBack.square(ui, "Step back", false), "Go back one tick"),
        (Action::Play, icon.button(ui, label, 76.0, !state.transport.playing), "Play or pause"),
        (Action::Step, Icon::Step.square(ui, "Step", false), "Run one tick"),
        (Action::NextEvent, Icon::Next.square(ui, "Next event", false), "Next event or marker"),
        (
            Action::Loop,
            Icon::Loop.square(ui, "Loop a range", state.timeline.looped.is_some()),
            "Loop a range; Shift+drag on the ruler sets it",
        ),
        (
            Action::Mark,
            ui.add_enabled_ui(editor.can_edit(), |ui| Icon::Flag.square(ui, "Add a marker", false)).inner,
            "Add a marker with a note",
        ),
    ];
    for (action, button, help) in buttons {
        if button.on_hover_text(format!("{help} ({})", action.keys(ui.ctx()))).clicked() {
            action.request(ui.ctx());
        }
    }
    let speed = SPEEDS.iter().find(|speed| speed.0 == state.timeline.slowdown).map_or("Slow", |speed| speed.1);
    ui.spacing_mut().interact_size.y = 26.0;
    ui.menu_button(speed, |ui| {
        for (slowdown, label) in SPEEDS {
            if ui.selectable_label(slowdown == state.timeline.slowdown, label).clicked() {
                editor.engine.send(Command::Timeline(TimelineCommand::SetSlowdown(slowdown)));
            }
        }
    })
    .response
    .on_hover_text("Slow motion");
    let world = &state.frame.world;
    ui.label(RichText::new(format!("{:>6.2} s", world.time())).monospace());
    ui.label(RichText::new(format!(" tick {:<5}", world.tick)).monospace().weak());
}

/// A loop that is playing takes up changes by itself.
fn can_run_from_here(editor: &EditorContext) -> bool {
    let EngineState { timeline, transport, .. } = editor.state;
    editor.can_edit() && playhead(editor.state) < timeline.ticks && !(timeline.looped.is_some() && transport.playing)
}

fn status(editor: &EditorContext) -> (String, Color32) {
    let (timeline, tick) = (&editor.state.timeline, playhead(editor.state));
    match &timeline.looped {
        Some(range) => {
            let edits = if editor.can_edit() && editor.state.transport.playing { "; edits play it again" } else { "" };
            (format!("Loop {:.1}–{:.1} s{edits}", time(range.start), time(range.end)), theme::NOTE)
        }
        None if !editor.can_edit() => (format!("Replay of {}", seconds(timeline.ticks)), theme::MUTED),
        None if timeline.has_outdated_scripts => ("In the past, with an earlier script".into(), theme::WARNING),
        None if tick < timeline.ticks => ("In the past: an edit branches here".into(), theme::WARNING),
        None => ("Recording".into(), theme::MUTED),
    }
}

fn snapshot_budget(ui: &mut Ui, editor: &mut EditorContext) {
    let timeline = &editor.state.timeline;
    ui.horizontal(|ui| {
        ui.label(format!("Snapshots take {} MB of", timeline.snapshot_bytes.div_ceil(MEGABYTE)));
        let mut limit = timeline.snapshot_limit_bytes / MEGABYTE;
        if ui.add(NumberField::new(&mut limit).range(16..=65_536).suffix(" MB")).changed() {
            editor.engine.send(Command::Timeline(TimelineCommand::LimitSnapshots(limit.saturating_mul(MEGABYTE))));
        }
    });
}

fn time(tick: u64) -> f32 {
    tick as f32 * TICK_SECONDS
}

fn seconds(tick: u64) -> String {
    format!("{:.2} s", time(tick))
}
