//! One track's value over time, with a handle on each component of each key.

use crate::window::context::EditorContext;
use crate::window::keying::{self, SelectedKey, TrackId, paint_key};
use crate::window::panels::inspector::format_number;
use crate::window::panels::plots::{grid_marks, value_axis};
use crate::window::placement::rounded;
use crate::window::theme;
use egui::{Color32, CursorIcon, PointerButton, Pos2, Response, Ui, Vec2};
use egui_plot::{AxisHints, Line, Plot, PlotBounds, PlotPoint, PlotTransform};
use glam::Vec3;
use halyard_runtime::physics::TICKS_PER_SECOND;
use halyard_runtime::scene::fields::Field;
use halyard_runtime::scene::{Edit, Key, KeyValue, Track};

const RATE: f64 = TICKS_PER_SECOND as f64;
const MIN_SECONDS: f64 = 10.0;
/// Keys that would take up less than this share of the usual view get a view of their own.
const MIN_KEYS_SHARE: f64 = 0.3;
const CURVE_SAMPLES: u32 = 500;
const HANDLE_RADIUS: f32 = 4.5;
const PICK_RADIUS: f32 = 9.0;

#[derive(Default)]
pub struct Graph {
    /// The view that the user has panned or zoomed to, or that a drag holds still. Otherwise it fits the track.
    view: Option<(TrackId, PlotBounds)>,
    is_view_chosen: bool,
    /// The component that was last pressed.
    axis: usize,
}

impl Graph {
    pub fn show(
        &mut self,
        ui: &mut Ui,
        editor: &mut EditorContext,
        (track, field): (&Track, &Field),
        selected: &mut SelectedKey,
    ) {
        let id = TrackId::of(track);
        let is_held = ui.input(|input| input.pointer.any_down());
        let kept = self.view.take().filter(|(of, _)| *of == id && (self.is_view_chosen || is_held));
        self.is_view_chosen &= kept.is_some();
        let bounds = kept.map_or_else(|| fitted(track, field), |(_, bounds)| bounds);

        let height = ui.available_height().max(40.0);
        let (columns, (values, rows)) = (ui.available_width() / 56.0, value_axis(height));
        let plot = Plot::new("curve").height(height).min_size(Vec2::ZERO).custom_y_axes(vec![values]);
        let times = AxisHints::new_x().formatter(|mark, _| format!("{} s", format_number(mark.value)));
        let plot = plot.custom_x_axes(vec![times.label_spacing(20.0..=24.0)]).grid_color(theme::RAISED);
        let plot =
            plot.x_grid_spacer(move |it| grid_marks(&it, columns)).y_grid_spacer(move |it| grid_marks(&it, rows));
        let plot = plot
            .allow_drag(false)
            .allow_zoom(false)
            .allow_scroll(false)
            .allow_boxed_zoom(false)
            .allow_axis_zoom_drag(false);
        let shown = plot.allow_double_click_reset(false).show_x(false).show_y(false).show(ui, |plot| {
            plot.set_plot_bounds(bounds);
            for axis in 0..track.keys[0].value.dimensions() {
                plot.line(Line::new("", curve(track, axis, &bounds)).color(color(track, axis)).width(1.5));
            }
        });
        let (response, mut transform) = (shown.response, shown.transform);
        response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Slider, true, "Curve"));

        let painter = ui.painter_at(*transform.frame());
        let now = keying::playhead(editor.state) as f64 / RATE;
        painter.vline(transform.position_from_point_x(now), transform.frame().y_range(), (1.5, theme::ACCENT));
        for (index, axis, at) in handles(track, &transform) {
            let fill = if selected.index_in(&id) == Some(index) { theme::TEXT } else { color(track, axis) };
            paint_key(&painter, at, HANDLE_RADIUS, fill, theme::BACKDROP);
        }
        if editor.can_edit() {
            self.edit(ui, (&response, &transform), editor, (track, field), selected);
        }
        self.is_view_chosen |= navigate(ui, &response, &mut transform);
        response.context_menu(|ui| {
            if ui.add_enabled(!selected.is_empty(), egui::Button::new("Delete Key")).clicked() {
                selected.delete(editor);
            }
            self.is_view_chosen &= !ui.button("Show the Whole Track").clicked();
        });
        self.view = Some((id, *transform.bounds()));
    }

    fn edit(
        &mut self,
        ui: &Ui,
        (response, transform): (&Response, &PlotTransform),
        editor: &mut EditorContext,
        (track, field): (&Track, &Field),
        selected: &mut SelectedKey,
    ) {
        let (id, Some(pointer)) = (TrackId::of(track), response.interact_pointer_pos().or(response.hover_pos())) else {
            return;
        };
        let near = handles(track, transform).filter(|(.., at)| at.distance(pointer) < PICK_RADIUS);
        let hovered = near.min_by(|one, other| one.2.distance(pointer).total_cmp(&other.2.distance(pointer)));
        hovered.inspect(|_| ui.ctx().set_cursor_icon(CursorIcon::Move));
        if ui.input(|input| input.pointer.primary_pressed() || input.pointer.secondary_pressed()) {
            selected.select(hovered.map(|(index, ..)| (id.clone(), index)).into_iter().collect());
            self.axis = hovered.map_or(self.axis, |(_, axis, _)| axis);
        }
        let PlotPoint { x: seconds, y } = transform.value_from_position(pointer);
        let with_pointer = |value: KeyValue, axis: usize| {
            // The nearest power of ten to a pixel, so that values are short to write.
            let step = 10_f64.powf(transform.dvalue_dpos()[1].abs().log10().round());
            let mut components = value.components();
            components[axis] = rounded(y as f32, step).clamp(*field.valid.start(), *field.valid.end());
            value.with_components(components)
        };
        if response.dragged_by(PointerButton::Primary)
            && (response.drag_delta() != Vec2::ZERO || response.drag_started())
            && let Some(key) = selected.index_in(&id).and_then(|index| track.keys.get(index))
        {
            // Shift keeps the drag to the direction in which it has gone further.
            let travel = response.total_drag_delta().unwrap_or_default().abs();
            let is_locked = ui.input(|input| input.modifiers.shift);
            let origin = ui.input(|input| input.pointer.press_origin()).unwrap_or(pointer);
            let tick =
                if is_locked && travel.y > travel.x { transform.value_from_position(origin).x } else { seconds } * RATE;
            let value = (!is_locked || travel.y > travel.x).then(|| with_pointer(key.value, self.axis));
            selected.move_to(ui, editor, Some(tick), value);
        }
        if response.double_clicked() && hovered.is_none() {
            let tick = (seconds * RATE).round() as u64;
            let sampled = track.sample(tick as f64);
            let gap = |axis: &usize| (f64::from(sampled.components()[*axis]) - y).abs();
            self.axis = (0..sampled.dimensions()).min_by(|one, other| gap(one).total_cmp(&gap(other))).unwrap_or(0);
            let mut settings = editor.state.document.scene.settings.clone();
            let key = Key::on_tick(tick, with_pointer(sampled, self.axis));
            let index = id.entry(&mut settings, &editor.state.frame.world).insert(key);
            selected.select(vec![(id, index)]);
            editor.edit("Add key", vec![Edit::Settings(settings.into())]);
        }
    }
}

/// Pans with the middle button. The wheel zooms time, or with Ctrl the values. Returns whether the view changed.
fn navigate(ui: &Ui, response: &Response, transform: &mut PlotTransform) -> bool {
    let before = *transform.bounds();
    if response.dragged_by(PointerButton::Middle) {
        transform.translate_bounds((-f64::from(response.drag_delta().x), -f64::from(response.drag_delta().y)));
    }
    if let Some(pointer) = response.hover_pos() {
        let zoom = ui.input(|input| Vec2::new((input.smooth_scroll_delta.y / 200.0).exp(), input.zoom_delta()));
        if zoom != Vec2::ONE {
            transform.zoom(zoom, pointer);
        }
    }
    *transform.bounds() != before
}

/// The bounds that show every key, with room to add more: after the last, and over a number's usual range.
fn fitted(track: &Track, field: &Field) -> PlotBounds {
    let dimensions = track.keys[0].value.dimensions();
    let values = track.keys.iter().flat_map(|key| key.value.components().to_array().into_iter().take(dimensions));
    let usual = field.slider.iter().filter(|_| !field.is_logarithmic).flat_map(|range| [*range.start(), *range.end()]);
    let (min, max) = values.chain(usual).fold((f32::MAX, f32::MIN), |(min, max), it| (min.min(it), max.max(it)));
    let margin = f64::from(if max > min { 0.12 * (max - min) } else { max.abs().max(1.0) });
    let [first, last] = track.tick_range().map(|tick| tick / RATE);
    let (span, seconds) = (last - first, (1.25 * last).max(MIN_SECONDS));
    let is_short = span > 0.0 && span < MIN_KEYS_SHARE * seconds;
    let (start, end) = if is_short { (first - 0.05 * span, last + 0.25 * span) } else { (-0.02 * seconds, seconds) };
    PlotBounds::from_min_max([start, f64::from(min) - margin], [end, f64::from(max) + margin])
}

fn curve(track: &Track, axis: usize, bounds: &PlotBounds) -> Vec<[f64; 2]> {
    let (start, end) = (bounds.min()[0].max(0.0), bounds.max()[0].max(0.0));
    let even = (0..=CURVE_SAMPLES).map(|step| start + (end - start) * f64::from(step) / f64::from(CURVE_SAMPLES));
    let mut times: Vec<_> = even.chain(track.keys.iter().map(|key| key.tick() / RATE)).collect();
    times.sort_by(f64::total_cmp);
    times.into_iter().map(|time| [time, track.sample(time * RATE).components()[axis].into()]).collect()
}

/// The index, the component and the place of each handle.
fn handles(track: &Track, transform: &PlotTransform) -> impl Iterator<Item = (usize, usize, Pos2)> {
    track.keys.iter().enumerate().flat_map(move |(index, key)| {
        let place =
            move |value: Vec3, axis: usize| transform.position_from_point(&PlotPoint::new(key.time, value[axis]));
        (0..key.value.dimensions()).map(move |axis| (index, axis, place(key.value.components(), axis)))
    })
}

fn color(track: &Track, axis: usize) -> Color32 {
    match track.keys[0].value {
        KeyValue::Number(_) => track.path().1.map_or(theme::NOTE, |axis| theme::AXES[axis]),
        _ => theme::AXES[axis],
    }
}
