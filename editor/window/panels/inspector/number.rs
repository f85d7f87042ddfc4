//! A number field that is dragged or typed. Merely viewing or focusing it never changes the value, even one outside the
//! slider's range, and a drag snaps to round values.

use crate::window::number_field::{Entry, NumberField};
use crate::window::theme;
use egui::{Color32, Direction, Layout, Rect, Sense, Ui, UiBuilder, vec2};
use halyard_runtime::scene::fields::Field;

pub const HEIGHT: f32 = 21.0;
/// Pixels of drag from one end of a slider's range to the other.
const FULL_RANGE_PIXELS: f64 = 200.0;

pub struct Number<'a> {
    pub field: &'a Field,
    pub is_count: bool,
    /// Its colour, if it is part of a vector.
    pub axis: Option<Color32>,
}

impl Number<'_> {
    /// The new value, if it was changed.
    pub fn show(&self, ui: &mut Ui, width: f32, value: f64) -> Option<f64> {
        self.entry(ui, width, value).map(|entry| entry.applied(value))
    }

    /// Like [`Self::show`], but a change such as `+=1` is left to be applied to each selected entity.
    pub fn entry(&self, ui: &mut Ui, width: f32, value: f64) -> Option<Entry> {
        // A child of fixed size, so that a long number cannot widen the panel.
        let (rect, _) = ui.allocate_exact_size(vec2(width, HEIGHT), Sense::hover());
        let layout = Layout::centered_and_justified(Direction::LeftToRight);
        let mut cell = ui.new_child(UiBuilder::new().max_rect(rect).layout(layout));
        cell.shrink_clip_rect(rect);
        cell.spacing_mut().button_padding.x = 1.0;
        cell.spacing_mut().interact_size.x = width;
        let suffix = match self.field.unit {
            "°" => "°".into(),
            unit if unit.is_empty() || self.axis.is_some() => String::new(),
            unit => format!(" {unit}"),
        };
        let text = |value: f64| if self.is_count { format!("{value:.0}") } else { format_number(value) };
        let mut typed = value;
        let widget = NumberField::new(&mut typed).speed(self.step(value)).format(&text);
        let (response, entry) = widget.suffix(suffix).show(&mut cell);
        let axis = theme::AXES.iter().position(|&color| Some(color) == self.axis);
        let name = format!("{} {}", self.field.name, axis.map_or("value", |axis| ["x", "y", "z"][axis]));
        ui.ctx().accesskit_node_builder(response.id, |node| node.set_label(name));

        let (fraction, color) = match self.axis {
            Some(color) => (1.0, color),
            None => (self.fraction(value).unwrap_or(0.0).clamp(0.0, 1.0) as f32, theme::ACCENT),
        };
        let bar = Rect::from_min_size(rect.left_bottom() + vec2(3.0, -2.0), vec2((width - 6.0) * fraction, 2.0));
        ui.painter().rect_filled(bar, 0, color.gamma_multiply(0.65));

        let start_id = response.id.with("start");
        let edited = if let Some(delta) = response.total_drag_delta().filter(|_| response.dragged()) {
            let start = ui.data_mut(|data| *data.get_temp_mut_or(start_id, value));
            let sensitivity = if ui.input(|input| input.modifiers.shift) { 0.1 } else { 1.0 };
            self.dragged(start, f64::from(delta.x), sensitivity)
        } else {
            ui.data_mut(|data| data.remove::<f64>(start_id));
            // Entering a field and leaving it reads back the rounded text, which is not an edit.
            if response.drag_stopped() || text(value).parse() == Ok(typed) { value } else { typed }
        };
        let change = entry.filter(|entry| !matches!(entry, Entry::Set(_)));
        change.or((edited as f32 != value as f32).then_some(Entry::Set(edited)))
    }

    fn range(&self) -> Option<(f64, f64)> {
        self.field.slider.as_ref().map(|range| (f64::from(*range.start()), f64::from(*range.end())))
    }

    #[expect(clippy::disallowed_methods, reason = "it only sizes a bar")]
    fn fraction(&self, value: f64) -> Option<f64> {
        let (min, max) = self.range()?;
        Some(match self.field.is_logarithmic {
            true => (value.max(min) / min).ln() / (max / min).ln(),
            false => (value - min) / (max - min),
        })
    }

    /// The drag step for a value of this size: a power of ten.
    fn step(&self, value: f64) -> f64 {
        let rough = match self.range() {
            Some(_) if self.field.is_logarithmic => value.abs().max(1e-12) / 10.0,
            Some((min, max)) => (max - min) / 40.0,
            None if self.field.unit == "°" => 1.0,
            None => 0.01,
        };
        let exponent = format!("{rough:e}").split_once('e').map_or("0".into(), |(_, exponent)| exponent.to_owned());
        let step = format!("1e{exponent}").parse().unwrap_or(1.0);
        if self.is_count { f64::max(step, 1.0) } else { step }
    }

    #[expect(clippy::disallowed_methods, reason = "the result is rounded, and recorded as an edit")]
    fn dragged(&self, start: f64, pixels: f64, sensitivity: f64) -> f64 {
        if pixels == 0.0 {
            return start;
        }
        let fraction = pixels * sensitivity / FULL_RANGE_PIXELS;
        let moved = match self.range() {
            Some((min, max)) if self.field.is_logarithmic => start.max(1e-12) * (max / min).powf(fraction),
            Some((min, max)) => start + fraction * (max - min),
            None => start + pixels * sensitivity * self.step(start),
        };
        let step = self.step(moved) * if self.is_count { 1.0 } else { sensitivity };
        let valid = (f64::from(*self.field.valid.start()), f64::from(*self.field.valid.end()));
        let (min, max) = self.range().unwrap_or(valid);
        // A size dragged towards zero stops at one step, and not at its tiny valid minimum.
        let min = if self.range().is_none() && min > 0.0 { min.max(step) } else { min };
        ((moved / step).round() * step).clamp(min.min(start), max.max(start))
    }
}

/// Formats with at most six significant digits, using an exponent for very large and very small values.
pub fn format_number(value: f64) -> String {
    let rounded: f64 = format!("{value:.5e}").parse().unwrap_or(value);
    if rounded == 0.0 || (1e-3..1e5).contains(&rounded.abs()) {
        (rounded + 0.0).to_string()
    } else {
        format!("{rounded:e}")
    }
}
