//! The editor's number field: egui's `DragValue`, which also takes arithmetic, and says why when it refuses or limits
//! what was typed.

mod arithmetic;

pub use arithmetic::Entry;

use super::theme;
use egui::emath::Numeric;
use egui::{Area, DragValue, Frame, Id, Key, Order, Response, RichText, StrokeKind, Ui, Widget, vec2};
use std::cell::RefCell;
use std::ops::RangeInclusive;

pub struct NumberField<'a, Number> {
    value: &'a mut Number,
    range: RangeInclusive<f64>,
    speed: f64,
    suffix: String,
    max_decimals: Option<usize>,
    format: Option<&'a dyn Fn(f64) -> String>,
}

/// Kept in egui's memory while a field is being typed in.
#[derive(Clone, Default)]
struct Typing;

#[derive(Clone, Default)]
struct Complaint(String);

impl<'a, Number: Numeric> NumberField<'a, Number> {
    pub fn new(value: &'a mut Number) -> Self {
        let (range, speed) = (f64::NEG_INFINITY..=f64::INFINITY, if Number::INTEGRAL { 0.25 } else { 1.0 });
        Self { value, range, speed, suffix: String::new(), max_decimals: None, format: None }
    }

    pub fn range(self, range: RangeInclusive<impl Numeric>) -> Self {
        Self { range: range.start().to_f64()..=range.end().to_f64(), ..self }
    }

    /// The change for each point of a drag.
    pub fn speed(self, speed: f64) -> Self {
        Self { speed, ..self }
    }

    /// The unit, which may also be typed.
    pub fn suffix(self, suffix: impl Into<String>) -> Self {
        Self { suffix: suffix.into(), ..self }
    }

    pub fn max_decimals(self, decimals: usize) -> Self {
        Self { max_decimals: Some(decimals), ..self }
    }

    pub fn format(self, format: &'a dyn Fn(f64) -> String) -> Self {
        Self { format: Some(format), ..self }
    }

    /// Also returns what was typed, in the pass that applies it.
    pub fn show(self, ui: &mut Ui) -> (Response, Option<Entry>) {
        let Self { value, range, speed, suffix, max_decimals, format } = self;
        let (id, before, typed) = (ui.next_auto_id(), value.to_f64(), RefCell::new(None));
        // egui parses the text again in the next pass, which would apply `+=1` twice.
        let is_typing = ui.data(|data| data.get_temp::<Typing>(id).is_some());
        let parse = |text: &str| {
            let entry = is_typing.then(|| Entry::parse(text.trim().trim_end_matches(suffix.trim())))?;
            typed.replace(Some(entry.clone()));
            entry.ok().map(|entry| entry.applied(before)).map(|it| if Number::INTEGRAL { it.round() } else { it })
        };
        let mut widget = DragValue::new(value).speed(speed).suffix(suffix.as_str()).custom_parser(parse);
        widget = widget.range(range.clone()).update_while_editing(false);
        if let Some(decimals) = max_decimals {
            widget = widget.max_decimals(decimals);
        }
        if let Some(format) = format {
            widget = widget.custom_formatter(move |value, _| format(value));
        }
        let (response, typed) = (ui.add(widget), typed.take());

        let (is_escaped, is_pressed) = ui.input(|input| (input.key_pressed(Key::Escape), input.pointer.any_pressed()));
        let complaint = match &typed {
            Some(Err(cause)) => Some(format!("Not changed: {cause}. Type a number, a sum such as 2*(3+1), or +=1.")),
            Some(Ok(entry)) if !range.contains(&entry.applied(before)) => {
                Some(format!("Limited to the range from {} to {}{suffix}.", range.start(), range.end()))
            }
            _ => None,
        };
        let has_focus = response.has_focus();
        ui.data_mut(|data| {
            if has_focus {
                data.insert_temp(id, Typing);
            } else if typed.is_some() || is_escaped {
                data.remove::<Typing>(id);
            }
            if let Some(complaint) = complaint {
                data.insert_temp(id, Complaint(complaint));
            } else if has_focus || is_escaped || is_pressed {
                data.remove::<Complaint>(id);
            }
        });
        show_complaint(ui, id, &response);
        (response, typed.and_then(Result::ok))
    }
}

impl<Number: Numeric> Widget for NumberField<'_, Number> {
    fn ui(self, ui: &mut Ui) -> Response {
        self.show(ui).0
    }
}

/// It floats below the field, which may be in a toolbar or a row with no room for it.
fn show_complaint(ui: &Ui, id: Id, field: &Response) {
    let Some(Complaint(text)) = ui.data(|data| data.get_temp(id)).filter(|_| ui.is_rect_visible(field.rect)) else {
        return;
    };
    ui.painter().rect_stroke(field.rect, 4, (1.0, theme::ERROR), StrokeKind::Inside);
    let area = Area::new(id.with("complaint")).order(Order::Tooltip).interactable(false).fade_in(false);
    area.fixed_pos(field.rect.left_bottom() + vec2(0.0, 3.0)).show(ui.ctx(), |ui| {
        Frame::popup(ui.style()).stroke((1.0, theme::ERROR)).show(ui, |ui| {
            ui.set_max_width(240.0);
            ui.label(RichText::new(text).small().color(theme::ERROR));
        })
    });
}
