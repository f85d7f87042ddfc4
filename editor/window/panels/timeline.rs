//! The transport, the clock, and the run so far as a track with a mark for each break, yield and tear.

use crate::window::action::Action;
use crate::window::desk::Desk;
use crate::window::engine::{Message, Published};
use crate::window::icons::Icon;
use crate::window::theme;
use egui::{Align2, FontId, Rect, RichText, Sense, Ui, pos2, vec2};
use halyard_runtime::diagnostic::printable;
use halyard_runtime::sim::{EventKind, TICKS_PER_SECOND};

const SHORTEST_SECONDS: u64 = 10;
const LABEL_SPACING: f32 = 56.0;
const MARK_REACH: f32 = 5.0;

pub fn timeline(ui: &mut Ui, desk: &mut Desk) {
    let state = desk.state;
    let height = ui.available_height().clamp(26.0, 64.0);
    ui.allocate_ui_with_layout(
        vec2(ui.available_width(), height),
        egui::Layout::left_to_right(egui::Align::Center),
        |ui| {
            ui.spacing_mut().item_spacing.x = 3.0;
            let (icon, label) = if state.playing { (Icon::Pause, "Pause") } else { (Icon::Play, "Play") };
            let buttons = [
                (Action::Restart, Icon::Restart.square(ui, "Back to the start", false), "Start again from tick 0"),
                (Action::Play, icon.button(ui, label, 76.0, !state.playing), "Play or pause"),
                (Action::Step, Icon::Step.square(ui, "Step", false), "Run one tick"),
            ];
            for (action, button, help) in buttons {
                if button.on_hover_text(format!("{help} ({})", action.keys(ui.ctx()))).clicked() {
                    action.request(ui.ctx());
                }
            }
            let world = &state.frame.world;
            let length = state.replay_ticks.map(|ticks| format!(" of {ticks}")).unwrap_or_default();
            ui.label(RichText::new(format!("{:>7.2} s", world.time())).monospace());
            ui.label(RichText::new(format!(" tick {:<5}", format!("{}{length} ", world.tick))).monospace().weak());
            track(ui, state, height);
        },
    );
}

fn track(ui: &mut Ui, state: &Published, height: f32) {
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width().max(20.0), height), Sense::hover());
    let (painter, inner) = (ui.painter_at(rect), rect.shrink2(vec2(5.0, 0.0)));
    let (tick, rate) = (state.frame.world.tick, u64::from(TICKS_PER_SECOND));
    // A live run's track doubles when it is full, so that marks stay still between times.
    let growing = (tick / (SHORTEST_SECONDS * rate) + 1).next_power_of_two() * SHORTEST_SECONDS * rate;
    let span = state.replay_ticks.unwrap_or(growing).max(1);
    let x_of = |tick: u64| inner.left() + inner.width() * (tick as f32 / span as f32);
    painter.rect_filled(rect, 4, theme::BACKDROP);
    painter.rect_filled(rect.with_max_x(x_of(tick)), 4, theme::CONTROL);

    let mut steps = (0..12).flat_map(|power| [1, 2, 5].map(|digit| digit * 10_u64.pow(power)));
    let step = steps.find(|seconds| x_of(seconds * rate) - inner.left() >= LABEL_SPACING).unwrap_or(span);
    for seconds in (0..=span / rate).step_by(step as usize) {
        let x = x_of(seconds * rate);
        painter.vline(x, rect.top()..=rect.top() + 12.0, (1.0, theme::RAISED));
        if x + 30.0 < rect.right() {
            let at = pos2(x + 4.0, rect.top() + 1.0);
            painter.text(at, Align2::LEFT_TOP, format!("{seconds} s"), FontId::proportional(10.5), theme::MUTED);
        }
    }

    let (mut pointed, mut last_x) = (Vec::new(), f32::MIN);
    for event in state.events.iter() {
        let x = x_of(event.tick);
        if x - last_x >= 1.0 {
            let color = if matches!(event.kind, EventKind::Yield) { theme::WARNING } else { theme::ERROR };
            painter.rect_filled(Rect::from_center_size(pos2(x, rect.bottom() - 7.0), vec2(3.0, 10.0)), 1.5, color);
            last_x = x;
        }
        if pointed.len() < 8 && response.hover_pos().is_some_and(|at| (at.x - x).abs() < MARK_REACH) {
            pointed.push(event);
        }
    }
    painter.vline(x_of(tick), rect.y_range(), (2.0, theme::ACCENT));
    if !pointed.is_empty() {
        response.on_hover_ui_at_pointer(|ui| {
            for event in pointed {
                if let Message::Note(told) = Message::of_event(event) {
                    ui.label(format!("Tick {}: {}", event.tick, printable(&told)));
                }
            }
        });
    }
}
