//! The rope tool: strings a rope between two clicks, lays a deck on two ropes, or lashes a body to them.

use super::picking::{self, Hit, Polyline};
use super::planks::{self, Additions};
use super::{Pointer, mark};
use crate::window::add_menu::ROPES;
use crate::window::context::EditorContext;
use crate::window::placement::rounded;
use crate::window::projection::Projection;
use crate::window::theme;
use egui::{DragValue, Painter, Pos2, Ui};
use glam::Vec3;
use halyard_runtime::physics::GrabPoint;
use halyard_runtime::scene::{Entity, RopeSpec};

/// Metres. A second click nearer than this to the first is a double click.
const MIN_SPAN: f32 = 0.02;
/// The distance, in points, at which a press becomes a drag from one end to the other.
const MIN_DRAG_DISTANCE: f32 = 12.0;

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    String,
    Deck,
    Lash,
}

pub struct Rope {
    mode: Mode,
    preset: usize,
    /// Percent by which a rope is longer than its span.
    slack: f32,
    plank_metres: f32,
    first: Option<Hit>,
    /// Where the press that chose `first` was, until its release.
    pressed: Option<Pos2>,
}

impl Default for Rope {
    fn default() -> Self {
        Self { mode: Mode::String, preset: 0, slack: 2.0, plank_metres: 0.35, first: None, pressed: None }
    }
}

impl Rope {
    pub fn reset(&mut self) -> bool {
        self.pressed = None;
        self.first.take().is_some()
    }

    pub fn settings(&mut self, ui: &mut Ui) {
        for (mode, label, help) in [
            (Mode::String, "String", "A rope between two points"),
            (Mode::Deck, "Lay planks", "A deck of planks, tied to two ropes"),
            (Mode::Lash, "Lash", "Tie a body by its four corners to the two nearest ropes"),
        ] {
            if ui.selectable_value(&mut self.mode, mode, label).on_hover_text(help).changed() {
                self.reset();
            }
        }
        if self.mode == Mode::String {
            let presets = egui::ComboBox::from_id_salt("rope preset");
            presets.show_index(ui, &mut self.preset, ROPES.len(), |index| ROPES[index].name);
            let label = ui.label("Slack");
            let slack = DragValue::new(&mut self.slack).range(-50.0..=300.0).speed(0.1).max_decimals(1).suffix(" %");
            ui.add(slack).labelled_by(label.id).on_hover_text("How much longer the rope is than its span");
        } else if self.mode == Mode::Deck {
            let label = ui.label("Plank width");
            let width = DragValue::new(&mut self.plank_metres).range(0.1..=2.0).speed(0.005).suffix(" m");
            ui.add(width).labelled_by(label.id);
        }
    }

    pub fn hint(&self) -> &'static str {
        match (self.mode, self.first.is_some()) {
            (Mode::String, false) => "Click where the rope starts: on a solid, a marker or another rope",
            (Mode::String, true) => "Click where it ends, or the sky to leave it hanging   ·   Esc cancels",
            (Mode::Deck, false) => "Click one of two ropes that run side by side",
            (Mode::Deck, true) => "Click the other rope   ·   Esc cancels",
            (Mode::Lash, _) => "Click a plank to tie its corners to the two nearest ropes",
        }
    }

    /// Picks an attachment point. Only authored entities can be attached to.
    fn pick_attachment(&self, projection: &Projection, editor: &EditorContext, at: Pos2) -> Option<Hit> {
        let hit = picking::rigid_or_rope(projection, editor, at).filter(|hit| editor.entity(&hit.entity).is_some())?;
        let is_rope = matches!(hit.spot, GrabPoint::Along(_));
        (self.mode == Mode::String || is_rope == (self.mode == Mode::Deck)).then_some(hit)
    }

    pub fn interact(&mut self, pointer: Pointer, projection: &Projection, editor: &mut EditorContext) {
        self.first = self.first.as_ref().and_then(|first| first.now(&editor.state.frame));
        if let Some(at) = pointer.pressed.filter(|_| self.first.is_none() && self.mode != Mode::Lash) {
            (self.first, self.pressed) = (self.pick_attachment(projection, editor, at), Some(at));
        }
        let Some(at) = pointer.released else { return };
        if self.pressed.take().is_some_and(|pressed| pressed.distance(at) < MIN_DRAG_DISTANCE) {
            return;
        }
        if let Some(additions) = self.additions(projection, editor, at) {
            self.first = None;
            additions.apply(editor);
        }
    }

    /// What a click at `at` would add.
    fn additions(&self, projection: &Projection, editor: &EditorContext, at: Pos2) -> Option<Additions> {
        let (frame, hit) = (&editor.state.frame, self.pick_attachment(projection, editor, at));
        match self.mode {
            Mode::Lash => planks::lash(editor, &hit?.entity),
            Mode::Deck => {
                let ropes = [Polyline::of(frame, &self.first.as_ref()?.entity)?, Polyline::of(frame, &hit?.entity)?];
                planks::deck(editor, ropes, self.plank_metres)
            }
            Mode::String => {
                let first = self.first.as_ref()?;
                let in_the_air = || picking::probe(projection, at).at(picking::depth(projection, first.point));
                let last = hit.as_ref().map_or_else(in_the_air, |hit| hit.point);
                let span = Some(first.point.distance(last)).filter(|span| *span >= MIN_SPAN)?;
                let length = rounded(span * if hit.is_some() { 1.0 + self.slack / 100.0 } else { 1.0 }, 1e-3);
                let (from, to) = (Some(first.end()), hit.as_ref().map(Hit::end));
                let rope =
                    ROPES[self.preset].applied(RopeSpec { from, to, length: Some(length), ..RopeSpec::default() });
                let caption = match &hit {
                    Some(hit) => format!("{length:.2} m to {}", hit.entity),
                    None => format!("{length:.2} m, hanging free"),
                };
                let mut additions = Additions::new("String a rope", caption);
                additions.add(editor, "rope", Entity { rope: Some(rope), ..Entity::default() });
                additions.outlines.push(sag_curve(first.point, last, length));
                Some(additions)
            }
        }
    }

    pub fn paint(&self, painter: &Painter, pointer: Pointer, projection: &Projection, editor: &EditorContext) {
        if let Some(first) = &self.first {
            if let Some(line) = Polyline::of(&editor.state.frame, &first.entity).filter(|_| self.mode == Mode::Deck) {
                line.paint(painter, projection, 3.0, theme::ACCENT);
            }
            projection.project_world(first.point).into_iter().for_each(|at| mark(painter, at, ""));
        }
        let Some(at) = pointer.at else { return };
        let hit = self.pick_attachment(projection, editor, at);
        let anchor = hit.as_ref().and_then(|hit| projection.project_world(hit.point)).unwrap_or(at);
        if let Some(additions) = self.additions(projection, editor, at) {
            for outline in additions.outlines {
                picking::draw_polyline(painter, projection, outline, 2.0, theme::ACCENT);
            }
            mark(painter, anchor, &additions.caption);
        } else if let Some(hit) = hit {
            mark(
                painter,
                anchor,
                if self.mode == Mode::Lash { "Needs a box with a rope each side" } else { &hit.entity },
            );
        }
    }
}

/// A parabola of roughly `length`, as a preview of the hanging rope.
fn sag_curve(from: Vec3, to: Vec3, length: f32) -> Vec<Vec3> {
    let span = from.distance(to);
    let sag = (3.0 / 8.0 * length * (length - span).max(0.0)).sqrt().min(length / 2.0);
    let point = |fraction: f32| from.lerp(to, fraction) - Vec3::Y * (4.0 * sag * fraction * (1.0 - fraction));
    (0..=24).map(|step| point(step as f32 / 24.0)).collect()
}
