//! A graph over time for each plotted reading and each series that scripts plot, with the previous take faintly behind
//! it. Each has its own scale, and all share one time axis.

use super::inspector::format_number;
use super::parameters::empty_hint;
use super::readings::plot_unit;
use crate::window::context::EditorContext;
use crate::window::engine::{Command, EngineState, PlottedReading, ReadingKey, Series, TimelineCommand};
use crate::window::theme;
use egui::{Align, Button, Checkbox, Color32, Id, Label, Layout, RichText, ScrollArea, Ui, vec2};
use egui_plot::{AxisHints, GridInput, GridMark, Line, Plot, VLine};
use halyard_runtime::diagnostic::printable;
use halyard_runtime::physics::TICK_SECONDS;

const COLORS: [Color32; 5] = [theme::ACCENT, theme::NOTE, theme::AXES[1], theme::ERROR, theme::WARNING];
const MIN_WIDTH: f32 = 240.0;
/// With its time axis.
const MIN_HEIGHT: f32 = 60.0;
const HEADING_HEIGHT: f32 = 18.0;
/// The previous take is a broad, pale band, which shows even where this take's line runs over it.
const PREVIOUS_OPACITY: f32 = 0.5;
const PREVIOUS_WIDTH: f32 = 3.5;

type Points<'a> = &'a [(u64, f32)];

#[derive(Default)]
pub struct PlotsPanel {
    /// How many readings were plotted in the last pass.
    readings: usize,
    /// The generation of the last replay whose unplayed ticks were asked for.
    looked_ahead: Option<u64>,
}

struct Graph<'a> {
    title: String,
    /// `None` for a script's series.
    key: Option<&'a ReadingKey>,
    unit: &'static str,
    /// Turns a value into that unit.
    scale: f64,
    lines: Vec<Points<'a>>,
    previous_lines: Vec<Points<'a>>,
}

impl PlotsPanel {
    /// Call in every pass. Returns whether a reading has been plotted since the last.
    pub fn has_new_reading(&mut self, state: &EngineState) -> bool {
        std::mem::replace(&mut self.readings, state.takes.readings.len()) < self.readings
    }

    pub fn show(&mut self, ui: &mut Ui, editor: &mut EditorContext) {
        let state = editor.state;
        let graphs = graphs(state);
        if !state.replay.withheld_shaders.is_empty() {
            ui.weak("The recorded motion has no readings. Run the sender's shaders, or branch, to plot them.");
            return;
        }
        if graphs.is_empty() {
            let hint = "Click a reading in the inspector to plot it. A script draws a graph here with";
            return empty_hint(ui, hint, "plot(\"pull\", world[\"line\"].tension);");
        }
        let generation = Some(state.document.generation);
        if !editor.can_edit() && std::mem::replace(&mut self.looked_ahead, generation) != generation {
            editor.engine.send(Command::LookAhead);
        }
        if state.output.plots.has_dropped_series {
            let count = state.output.plots.series.len();
            ui.colored_label(theme::WARNING, format!("Only the first {count} names are shown."));
        }
        if state.replay.showing.is_some() {
            ui.colored_label(theme::WARNING, "These are from the run here, which differs from the sender's.");
        }
        let columns = ((ui.available_width() / MIN_WIDTH) as usize).clamp(1, graphs.len());
        let rows = graphs.len().div_ceil(columns) as f32;
        let height = (ui.available_height() / rows - HEADING_HEIGHT - 5.0).max(MIN_HEIGHT);
        let lines = graphs.iter().flat_map(|graph| graph.lines.iter().chain(&graph.previous_lines));
        let end = lines.filter_map(|line| line.last()).fold(state.timeline.ticks, |end, last| end.max(last.0));
        ScrollArea::vertical().auto_shrink(false).min_scrolled_height(0.0).show(ui, |ui| {
            ui.spacing_mut().item_spacing = vec2(14.0, 2.0);
            ui.columns(columns, |cells| {
                for (index, graph) in graphs.iter().enumerate() {
                    let (ui, color) = (&mut cells[index % columns], COLORS[index % COLORS.len()]);
                    graph.heading(ui, color, editor);
                    graph.plot(ui, color, (height, end), editor);
                }
            });
        });
    }
}

/// The switch for the previous take's ghost in the viewport.
pub fn ghost_toggle(ui: &mut Ui, editor: &mut EditorContext) {
    let mut is_on = editor.state.takes.shows_ghost;
    let help = "A ghost of the run before the last Reset, branch or edited loop";
    let none = if editor.state.takes.previous_plots.is_none() { ". There is none yet" } else { "" };
    if ui.add(Checkbox::new(&mut is_on, "Previous take")).on_hover_text(format!("{help}{none}")).changed() {
        editor.engine.send(Command::ShowGhost(is_on));
    }
}

/// Readings first, with the newest in sight at the top, and then the scripts' series of either take.
fn graphs(state: &EngineState) -> Vec<Graph<'_>> {
    let readings = state.takes.readings.iter().rev().map(|PlottedReading { key, lines, previous_lines }| Graph {
        title: format!("{} {}", key.entity.as_deref().unwrap_or("wind"), key.name),
        key: Some(key),
        unit: plot_unit(key.name).0,
        scale: plot_unit(key.name).1,
        lines: lines.iter().map(Vec::as_slice).collect(),
        previous_lines: previous_lines.iter().map(Vec::as_slice).collect(),
    });
    let current = &state.output.plots.series[..];
    let previous = state.takes.previous_plots.as_ref().map_or(&[][..], |plots| &plots.series);
    let only_previous = previous.iter().filter(|series| points_of(current, &series.name).is_empty());
    let of_script = |series: &Series| Graph {
        title: series.name.to_string(),
        key: None,
        unit: "",
        scale: 1.0,
        lines: points_of(current, &series.name),
        previous_lines: points_of(previous, &series.name),
    };
    readings.chain(current.iter().chain(only_previous).map(of_script)).collect()
}

fn points_of<'a>(all: &'a [Series], name: &str) -> Vec<Points<'a>> {
    all.iter().filter(|series| *series.name == *name).map(|series| &series.points[..]).collect()
}

fn seconds(tick: u64) -> f64 {
    tick as f64 * f64::from(TICK_SECONDS)
}

fn to_four_digits(value: f64) -> f64 {
    format!("{value:.3e}").parse().unwrap_or(value)
}

/// The value axis of a graph of this height, and how many labels fit on it. egui_plot shows none if they would overlap.
pub(super) fn value_axis(height: f32) -> (AxisHints<'static>, f32) {
    let axis = AxisHints::new_y()
        .label_spacing(6.0..=8.0)
        .min_thickness(32.0)
        .tick_label_font(egui::FontId::proportional(10.5));
    (axis.formatter(|mark, _| format_number(mark.value)), ((height - 18.0) / 13.0).min(4.0 + height / 60.0))
}

/// At most `count` marks, at multiples of 1, 2 or 5. egui_plot's go by tens, which gives a short axis one label.
pub(super) fn grid_marks(input: &GridInput, count: f32) -> Vec<GridMark> {
    let (low, high) = input.bounds;
    let least = (high - low) / f64::from(count.max(2.0));
    let power = libm::exp10(libm::log10(least).floor());
    let Some(step) = [1.0, 2.0, 5.0, 10.0].into_iter().map(|digit| digit * power).find(|&it| it >= least && it > 0.0)
    else {
        return Vec::new();
    };
    let values = (0..=count as u32).map(|index| ((low / step).ceil() + f64::from(index)) * step);
    values.filter(|value| *value <= high).map(|value| GridMark { value, step_size: step }).collect()
}

impl Graph<'_> {
    /// A vector's lines have the colours of their axes.
    fn color(lines: &[Points], index: usize, own: Color32) -> Color32 {
        if lines.len() == theme::AXES.len() { theme::AXES[index] } else { own }
    }

    fn heading(&self, ui: &mut Ui, color: Color32, editor: &mut EditorContext) {
        let (now, title) = (editor.state.frame.world.tick, printable(&self.title));
        let size = vec2(ui.available_width(), HEADING_HEIGHT);
        ui.allocate_ui_with_layout(size, Layout::right_to_left(Align::Center), |ui| {
            ui.spacing_mut().item_spacing.x = 5.0;
            if let Some(key) = self.key {
                let remove = ui.add(Button::new("×").small().frame_when_inactive(false));
                ui.ctx().accesskit_node_builder(remove.id, |node| node.set_label(format!("Remove {title}")));
                if remove.on_hover_text("Remove this plot").clicked() {
                    editor.engine.send(Command::PlotReading(key.clone(), false));
                }
            }
            if !self.unit.is_empty() {
                ui.weak(self.unit);
            }
            for (index, line) in self.lines.iter().enumerate().rev() {
                if let Some((_, value)) = line[..line.partition_point(|point| point.0 <= now)].last() {
                    let value = f64::from(*value) * self.scale;
                    let text = if self.lines.len() > 1 {
                        format!("{:.2}", (value * 100.0).round() / 100.0 + 0.0)
                    } else {
                        format_number(to_four_digits(value))
                    };
                    ui.label(RichText::new(text).monospace().color(Self::color(&self.lines, index, theme::TEXT)));
                }
            }
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                let color = if self.lines.len() > 1 { theme::TEXT } else { color };
                ui.add(Label::new(RichText::new(&title).color(color)).truncate());
            });
        });
    }

    /// A click moves the playhead.
    fn plot(&self, ui: &mut Ui, color: Color32, (height, end): (f32, u64), editor: &mut EditorContext) {
        let (shared, now) = (Id::unique("plots"), editor.state.frame.world.tick);
        let time = AxisHints::new_x().label_spacing(20.0..=24.0).min_thickness(14.0);
        let time = time.formatter(|mark, _| format!("{} s", format_number(mark.value)));
        let (columns, (values, rows)) = (ui.available_width() / 56.0, value_axis(height));
        let plot = Plot::new((&self.title, self.key)).height(height).include_x(0.0).include_x(seconds(end).max(1.0));
        let plot = plot.allow_scroll(false).link_cursor(shared, [true, false]).link_axis(shared, [true, false]);
        let plot =
            plot.x_grid_spacer(move |it| grid_marks(&it, columns)).y_grid_spacer(move |it| grid_marks(&it, rows));
        let shown =
            plot.grid_color(theme::RAISED).custom_x_axes(vec![time]).custom_y_axes(vec![values]).show(ui, |plot| {
                for (lines, name, is_previous) in
                    [(&self.previous_lines, "Previous take", true), (&self.lines, "This take", false)]
                {
                    for (index, line) in lines.iter().enumerate() {
                        let point = |&(tick, value): &(u64, f32)| [seconds(tick), f64::from(value) * self.scale];
                        let axis = if lines.len() > 1 { [", x", ", y", ", z"][index % 3] } else { "" };
                        let line = Line::new(format!("{name}{axis}"), line.iter().map(point).collect::<Vec<_>>());
                        let color = Self::color(lines, index, color);
                        let pale = color.lerp_to_gamma(theme::TEXT, 0.4).gamma_multiply(PREVIOUS_OPACITY);
                        plot.line(line.stroke(if is_previous { (PREVIOUS_WIDTH, pale) } else { (1.5, color) }));
                    }
                }
                plot.vline(VLine::new("", seconds(now)).color(theme::TEXT).width(1.0).allow_hover(false));
                plot.pointer_coordinate()
            });
        if let Some(at) = shown.inner.filter(|_| shown.response.clicked() && !shown.response.double_clicked()) {
            let tick = (at.x / f64::from(TICK_SECONDS)).round() as u64;
            editor.engine.send(Command::Timeline(TimelineCommand::SeekTo(tick)));
        }
    }
}
