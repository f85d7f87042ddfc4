//! The recording as a strip, with its inputs, events, markers and loop. Dragging it scrubs.

use super::{RUN_FROM_HERE, can_run_from_here, playhead, seconds, snapshot_budget};
use crate::window::context::EditorContext;
use crate::window::engine::{Command, EngineState, InputMark, Message, TimelineCommand};
use crate::window::theme;
use egui::containers::menu::MenuConfig;
use egui::{Align2, CursorIcon, FontId, Painter, Popup, Rect, Response, Sense, Shape, Stroke, Ui, pos2, vec2};
use halyard_runtime::diagnostic::printable;
use halyard_runtime::physics::{EventKind, TICKS_PER_SECOND};

const RATE: u64 = TICKS_PER_SECOND as u64;
const MIN_SPAN_TICKS: u64 = 10 * RATE;
const LABEL_SPACING: f32 = 56.0;
const MARK_RADIUS: f32 = 5.0;
const MAX_TOOLTIP_LINES: usize = 8;

#[derive(Clone, Copy)]
enum DragTarget {
    Playhead,
    /// One end of the loop, whose other end stays at this tick.
    Loop(u64),
}

#[derive(Default)]
pub struct Ruler {
    /// What is being dragged, and the ruler's span at the press, which stays fixed during the drag.
    dragging: Option<(DragTarget, u64)>,
    last_sent: Option<u64>,
}

#[derive(Clone, Copy)]
struct Scale {
    rect: Rect,
    span: u64,
}

impl Scale {
    fn x(self, tick: u64) -> f32 {
        self.rect.left() + MARK_RADIUS + (self.rect.width() - 2.0 * MARK_RADIUS) * (tick as f32 / self.span as f32)
    }

    fn tick(self, x: f32) -> u64 {
        (((x - self.x(0)) / (self.x(self.span) - self.x(0))).clamp(0.0, 1.0) * self.span as f32).round() as u64
    }
}

impl Ruler {
    /// Returns the number of ticks across it.
    pub fn show(&mut self, ui: &mut Ui, editor: &mut EditorContext, height: f32) -> u64 {
        let (state, size) = (editor.state, vec2(ui.available_width().max(20.0), height));
        let (rect, response) = ui.allocate_exact_size(size, Sense::click_and_drag());
        response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Slider, true, "Ruler"));
        let end = state.timeline.looped.as_ref().map_or(0, |range| range.end).max(state.timeline.ticks);
        // A branch keeps the scale of its replay for as long as it fits.
        let replay_ticks = state.timeline.later_inputs.as_ref().map(|later| later.ticks).filter(|&ticks| ticks >= end);
        // A live run's ruler doubles its span when it fills, so that marks do not move on every tick.
        let growing =
            end.max(super::keys::last_tick(editor)).div_ceil(MIN_SPAN_TICKS).next_power_of_two() * MIN_SPAN_TICKS;
        let span =
            self.dragging.map_or(state.replay.ticks.or(replay_ticks).unwrap_or(growing), |dragging| dragging.1).max(1);
        let scale = Scale { rect, span };
        self.follow_pointer(ui, &response, scale, editor);

        let painter = ui.painter_at(rect);
        paint_scale(&painter, scale, state);
        let pointer_x = response.hover_pos().map(|at| at.x);
        let inputs = input_marks(&painter, scale, state, pointer_x);
        let mut tooltip = marks(&painter, scale, state, pointer_x);
        tooltip.extend(inputs);
        let shown = state.frame.world.tick;
        if shown != playhead(state) {
            painter.vline(scale.x(shown), rect.y_range(), (1.0, theme::MUTED));
        }
        painter.vline(scale.x(playhead(state)), rect.y_range(), (2.0, theme::ACCENT));
        let stays_open = egui::PopupCloseBehavior::CloseOnClickOutside;
        let config = MenuConfig::new().close_behavior(stays_open);
        let info = egui::UiStackInfo::new(egui::UiKind::Menu).with_tag_value(MenuConfig::MENU_CONFIG_TAG, config);
        Popup::context_menu(&response).close_behavior(stays_open).info(info).show(|ui| menu(ui, editor));
        if !tooltip.is_empty() && self.dragging.is_none() {
            response.on_hover_ui_at_pointer(|ui| tooltip.iter().for_each(|line| _ = ui.label(printable(line))));
        }
        span
    }

    fn follow_pointer(&mut self, ui: &Ui, response: &Response, scale: Scale, editor: &mut EditorContext) {
        let timeline = &editor.state.timeline;
        let other_end = |x: f32| {
            let range = timeline.looped.as_ref()?;
            let ends = [(range.start, range.end), (range.end, range.start)];
            Some(ends.into_iter().find(|(end, _)| (scale.x(*end) - x).abs() < MARK_RADIUS)?.1)
        };
        if response.hover_pos().and_then(|at| other_end(at.x)).is_some() {
            ui.ctx().set_cursor_icon(CursorIcon::ResizeHorizontal);
        }
        let (is_down, shift, origin) =
            ui.input(|input| (input.pointer.primary_down(), input.modifiers.shift, input.pointer.press_origin()));
        let is_pressed = (is_down && response.is_pointer_button_down_on()) || response.clicked();
        let Some(at) = response.interact_pointer_pos().filter(|_| is_pressed) else { return *self = Self::default() };
        let from = origin.unwrap_or(at).x;
        let fixed = if shift { Some(scale.tick(from)) } else { other_end(from) };
        let (target, _) =
            *self.dragging.get_or_insert((fixed.map_or(DragTarget::Playhead, DragTarget::Loop), scale.span));
        // A press near a marker snaps to it, and a drag does not.
        let mut markers = timeline.markers.iter().map(|marker| marker.tick);
        let near = markers.find(|&tick| at.x == from && (scale.x(tick) - at.x).abs() < MARK_RADIUS);
        let tick = near.unwrap_or(scale.tick(at.x));
        if self.last_sent.replace(tick) != Some(tick) {
            editor.engine.send(Command::Timeline(match target {
                DragTarget::Playhead => TimelineCommand::SeekTo(tick),
                DragTarget::Loop(fixed) => TimelineCommand::SetLoop(Some(fixed.min(tick)..fixed.max(tick))),
            }));
        }
    }
}

fn paint_scale(painter: &Painter, scale: Scale, state: &EngineState) {
    let rect = scale.rect;
    painter.rect_filled(rect, 4, theme::BACKDROP);
    painter.rect_filled(rect.with_max_x(scale.x(state.timeline.ticks)), 4, theme::CONTROL.gamma_multiply(0.6));
    painter.rect_filled(rect.with_max_x(scale.x(playhead(state))), 4, theme::CONTROL);
    if let Some(range) = &state.timeline.looped {
        let looped = rect.with_min_x(scale.x(range.start)).with_max_x(scale.x(range.end));
        painter.rect_filled(looped, 0, theme::NOTE.gamma_multiply(0.18));
        [looped.left(), looped.right()]
            .into_iter()
            .for_each(|x| _ = painter.vline(x, rect.y_range(), (2.0, theme::NOTE)));
    }
    let mut steps = (0..12).flat_map(|power| [1, 2, 5].map(|digit| digit * 10_u64.pow(power)));
    let step = steps.find(|seconds| scale.x(seconds * RATE) - scale.x(0) >= LABEL_SPACING).unwrap_or(scale.span);
    for seconds in (0..=scale.span / RATE).step_by(step as usize) {
        let x = scale.x(seconds * RATE);
        painter.vline(x, rect.top()..=rect.top() + 12.0, (1.0, theme::RAISED));
        if x + 30.0 < rect.right() {
            let at = pos2(x + 4.0, rect.top() + 1.0);
            painter.text(at, Align2::LEFT_TOP, format!("{seconds} s"), FontId::proportional(10.5), theme::MUTED);
        }
    }
}

/// Paints a bar for each input, dim if it has yet to happen in a branch, and returns tooltip lines as [`marks`] does.
fn input_marks(painter: &Painter, scale: Scale, state: &EngineState, pointer_x: Option<f32>) -> Vec<String> {
    let (timeline, rect) = (&state.timeline, scale.rect);
    let later = timeline.later_inputs.iter().filter(|later| later.is_on).flat_map(|later| later.marks.iter());
    let later = later.filter(|mark| mark.last_tick > timeline.ticks).map(|mark| (mark, true));
    // A short strip has no row to spare between its labels and its events.
    let y = (rect.bottom() - 17.0).max(rect.top() + 15.0).min(rect.bottom() - 3.0);
    let (mut hovered, mut last_x) = (Vec::new(), f32::MIN);
    for (mark, is_later) in timeline.inputs.iter().map(|mark| (mark, false)).chain(later) {
        let first_tick = if is_later { mark.first_tick.max(timeline.ticks) } else { mark.first_tick };
        let (left, right) = (scale.x(first_tick) - 2.5, scale.x(mark.last_tick) + 2.5);
        if right - last_x >= 1.0 {
            let color = theme::AXES[1].gamma_multiply(if is_later { 0.45 } else { 1.0 });
            painter.rect_filled(Rect::from_x_y_ranges(left..=right, y - 2.5..=y + 2.5), 2.5, color);
            last_x = right;
        }
        if pointer_x.is_some_and(|x| (left - 3.0..=right + 3.0).contains(&x)) {
            hovered.push((mark, is_later));
        }
    }
    let line = |&(mark, is_later): &(&InputMark, bool)| {
        let InputMark { first_tick, last_tick, description, .. } = mark;
        let ticks = if first_tick == last_tick {
            format!("Tick {first_tick}")
        } else {
            format!("Ticks {first_tick}–{last_tick}")
        };
        format!("{ticks}{}: {description}", if is_later { ", to come" } else { "" })
    };
    let more = (hovered.len() > MAX_TOOLTIP_LINES).then(|| format!("and {} more", hovered.len() - MAX_TOOLTIP_LINES));
    hovered.iter().take(MAX_TOOLTIP_LINES).map(line).chain(more).collect()
}

/// Paints markers and events, and returns tooltip lines for those under the pointer.
fn marks(painter: &Painter, scale: Scale, state: &EngineState, pointer_x: Option<f32>) -> Vec<String> {
    let (y, markers) = (scale.rect.bottom() - 7.0, &state.timeline.markers);
    let is_hovered = |x: f32| pointer_x.is_some_and(|pointer| (pointer - x).abs() < MARK_RADIUS);
    let (mut tooltip, mut last_x) = (Vec::new(), f32::MIN);
    for (index, marker) in markers.iter().enumerate() {
        let x = scale.x(marker.tick);
        let corners = vec![pos2(x, y - 5.0), pos2(x + 5.0, y), pos2(x, y + 5.0), pos2(x - 5.0, y)];
        painter.add(Shape::convex_polygon(corners, theme::TEXT, Stroke::NONE));
        let next_x = markers.get(index + 1).map_or(f32::MAX, |next| scale.x(next.tick) - 7.0);
        let note = painter.with_clip_rect(scale.rect.with_max_x(next_x.min(scale.rect.right())));
        let is_at_end = x > scale.rect.right() - 60.0;
        let (side, from) = if is_at_end { (Align2::RIGHT_CENTER, x - 8.0) } else { (Align2::LEFT_CENTER, x + 8.0) };
        note.text(pos2(from, y), side, printable(&marker.note), FontId::proportional(11.0), theme::TEXT);
        tooltip.extend(is_hovered(x).then(|| format!("Marker at {}: {}", seconds(marker.tick), marker.note)));
    }
    for event in state.replay.events.as_ref().unwrap_or(&state.output.events).iter() {
        let x = scale.x(event.tick);
        if x - last_x >= 1.0 {
            let color = if matches!(event.kind, EventKind::Yield) { theme::WARNING } else { theme::ERROR };
            painter.rect_filled(Rect::from_center_size(pos2(x, y), vec2(3.0, 10.0)), 1.5, color);
            last_x = x;
        }
        if tooltip.len() < MAX_TOOLTIP_LINES
            && is_hovered(x)
            && let Message::Note(note) = Message::of_event(event)
        {
            tooltip.push(format!("Tick {}: {note}", event.tick));
        }
    }
    tooltip
}

fn menu(ui: &mut Ui, editor: &mut EditorContext) {
    let (timeline, tick) = (&editor.state.timeline, playhead(editor.state));
    let (start, end) = timeline.looped.as_ref().map_or((0, timeline.ticks), |range| (range.start, range.end));
    let is_marked = editor.can_edit() && timeline.markers.iter().any(|marker| marker.tick == tick);
    let items = [
        ("Start the Loop at the Playhead", tick < end, TimelineCommand::SetLoop(Some(tick..end))),
        ("End the Loop at the Playhead", tick > start, TimelineCommand::SetLoop(Some(start..tick))),
        ("Remove the Marker at the Playhead", is_marked, TimelineCommand::SetMarker(tick, None)),
    ];
    for (label, is_enabled, command) in items {
        if ui.add_enabled(is_enabled, egui::Button::new(label)).clicked() {
            editor.engine.send(Command::Timeline(command));
            ui.close();
        }
    }
    if ui.add_enabled(can_run_from_here(editor), egui::Button::new(RUN_FROM_HERE)).clicked() {
        editor.engine.send(Command::RunFromHere);
        ui.close();
    }
    ui.separator();
    snapshot_budget(ui, editor);
}
