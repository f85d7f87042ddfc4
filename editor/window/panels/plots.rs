//! A graph over time for each series that scripts plot. Each has its own scale, and all share one time cursor.

use super::inspector::format_number;
use super::parameters::empty_hint;
use crate::window::context::EditorContext;
use crate::window::engine::Series;
use crate::window::theme;
use egui::{Align, Color32, Id, Label, Layout, RichText, ScrollArea, Ui, vec2};
use egui_plot::{AxisHints, Line, Plot};
use halyard_runtime::diagnostic::printable;
use halyard_runtime::physics::TICK_SECONDS;

const COLORS: [Color32; 5] = [theme::ACCENT, theme::NOTE, theme::AXES[1], theme::ERROR, theme::WARNING];
const MIN_WIDTH: f32 = 230.0;
/// A shorter graph has no room for a time axis.
const MIN_HEIGHT_WITH_TIME_AXIS: f32 = 80.0;
const HEADING_HEIGHT: f32 = 18.0;

#[derive(Default)]
pub struct PlotsPanel {}

impl PlotsPanel {
    pub fn show(&mut self, ui: &mut Ui, editor: &mut EditorContext) {
        plots(ui, editor);
    }
}

fn plots(ui: &mut Ui, editor: &EditorContext) {
    let (plots, now) = (&editor.state.output.plots, editor.state.frame.world.tick);
    let begun: Vec<_> = plots.series.iter().filter(|series| !series.before(now).is_empty()).collect();
    if begun.is_empty() {
        return empty_hint(ui, "A script draws a graph here with", "plot(\"pull\", world[\"line\"].tension);");
    }
    if plots.has_dropped_series {
        ui.colored_label(theme::WARNING, format!("Only the first {} names are shown.", plots.series.len()));
    }
    let columns = ((ui.available_width() / MIN_WIDTH) as usize).clamp(1, begun.len());
    let rows = begun.len().div_ceil(columns) as f32;
    let height = (ui.available_height() / rows - HEADING_HEIGHT - 12.0).max(36.0);
    ScrollArea::vertical().auto_shrink(false).min_scrolled_height(0.0).show(ui, |ui| {
        ui.spacing_mut().item_spacing.x = 14.0;
        ui.columns(columns, |cells| {
            for (index, series) in begun.iter().enumerate() {
                graph(&mut cells[index % columns], series, COLORS[index % COLORS.len()], height, now);
            }
        });
    });
}

fn graph(ui: &mut Ui, series: &Series, color: Color32, height: f32, now: u64) {
    let (name, points) = (&series.name, series.before(now));
    let seconds = |tick: u64| tick as f64 * f64::from(TICK_SECONDS);
    let latest = points.last().map_or(0.0, |point| point.1);
    let heading = vec2(ui.available_width(), HEADING_HEIGHT);
    ui.allocate_ui_with_layout(heading, Layout::right_to_left(Align::Center), |ui| {
        ui.monospace(format_number(latest.into()));
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
            ui.add(Label::new(RichText::new(printable(name)).color(color)).truncate());
        });
    });
    let line: Vec<_> = points.iter().map(|&(tick, value)| [seconds(tick), f64::from(value)]).collect();
    let plot = Plot::new(&**name).height(height).include_x(0.0).include_x(seconds(now).max(1.0));
    let plot = plot.allow_scroll(false).link_cursor(Id::unique("plots"), [true, false]);
    let plot = plot.x_axis_formatter(|mark, _| format!("{} s", format_number(mark.value)));
    let values = AxisHints::new_y().label_spacing(10.0..=14.0).min_thickness(28.0);
    let plot = plot.custom_y_axes(vec![values]).show_axes([height >= MIN_HEIGHT_WITH_TIME_AXIS, true]);
    plot.show(ui, |plot| plot.line(Line::new(printable(name), line).color(color).width(1.5)));
}
