//! The rope tool: strings a rope between two clicks, lays a deck on two ropes, or lashes a body to them.

use super::aim::{self, Hit, Line};
use super::bridging::{self, Additions};
use super::{Pointer, mark};
use crate::window::adding::ROPES;
use crate::window::desk::Desk;
use crate::window::lens::Lens;
use crate::window::placing::rounded;
use crate::window::theme;
use egui::{DragValue, Painter, Pos2, Ui};
use glam::Vec3;
use halyard_runtime::physics::Spot;
use halyard_runtime::scene::{Entity, RopeSpec};

/// Metres. A second click nearer than this to the first is a double click.
const SHORTEST: f32 = 0.02;
/// Points that a press must travel to be a drag from one end to the other.
const DRAG: f32 = 12.0;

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
    pub fn abandon(&mut self) -> bool {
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
                self.abandon();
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

    /// Only what is in the document can be tied to.
    fn aimed(&self, lens: &Lens, desk: &Desk, at: Pos2) -> Option<Hit> {
        let hit = aim::rigid_or_rope(lens, desk, at).filter(|hit| desk.entity(&hit.entity).is_some())?;
        let is_rope = matches!(hit.spot, Spot::Along(_));
        (self.mode == Mode::String || is_rope == (self.mode == Mode::Deck)).then_some(hit)
    }

    pub fn interact(&mut self, pointer: Pointer, lens: &Lens, desk: &mut Desk) {
        self.first = self.first.as_ref().and_then(|first| first.now(&desk.state.frame));
        if let Some(at) = pointer.pressed.filter(|_| self.first.is_none() && self.mode != Mode::Lash) {
            (self.first, self.pressed) = (self.aimed(lens, desk, at), Some(at));
        }
        let Some(at) = pointer.released else { return };
        if self.pressed.take().is_some_and(|pressed| pressed.distance(at) < DRAG) {
            return;
        }
        if let Some(additions) = self.additions(lens, desk, at) {
            self.first = None;
            additions.make(desk);
        }
    }

    /// What a click at `at` would add.
    fn additions(&self, lens: &Lens, desk: &Desk, at: Pos2) -> Option<Additions> {
        let (frame, hit) = (&desk.state.frame, self.aimed(lens, desk, at));
        match self.mode {
            Mode::Lash => bridging::lash(desk, &hit?.entity),
            Mode::Deck => {
                let ropes = [Line::of(frame, &self.first.as_ref()?.entity)?, Line::of(frame, &hit?.entity)?];
                bridging::deck(desk, ropes, self.plank_metres)
            }
            Mode::String => {
                let first = self.first.as_ref()?;
                let in_the_air = || aim::probe(lens, at).at(aim::depth(lens, first.point));
                let last = hit.as_ref().map_or_else(in_the_air, |hit| hit.point);
                let span = Some(first.point.distance(last)).filter(|span| *span >= SHORTEST)?;
                let length = rounded(span * if hit.is_some() { 1.0 + self.slack / 100.0 } else { 1.0 }, 1e-3);
                let (from, to) = (Some(first.end()), hit.as_ref().map(Hit::end));
                let rope =
                    ROPES[self.preset].applied(RopeSpec { from, to, length: Some(length), ..RopeSpec::default() });
                let words = match &hit {
                    Some(hit) => format!("{length:.2} m to {}", hit.entity),
                    None => format!("{length:.2} m, hanging free"),
                };
                let mut additions = Additions::new("String a rope", words);
                additions.add(desk, "rope", Entity { rope: Some(rope), ..Entity::default() });
                additions.outlines.push(sagging(first.point, last, length));
                Some(additions)
            }
        }
    }

    pub fn paint(&self, painter: &Painter, pointer: Pointer, lens: &Lens, desk: &Desk) {
        if let Some(first) = &self.first {
            if let Some(line) = Line::of(&desk.state.frame, &first.entity).filter(|_| self.mode == Mode::Deck) {
                line.paint(painter, lens, 3.0, theme::ACCENT);
            }
            aim::seen(lens, first.point).into_iter().for_each(|at| mark(painter, at, ""));
        }
        let Some(at) = pointer.at else { return };
        let hit = self.aimed(lens, desk, at);
        let place = hit.as_ref().and_then(|hit| aim::seen(lens, hit.point)).unwrap_or(at);
        if let Some(additions) = self.additions(lens, desk, at) {
            for outline in additions.outlines {
                aim::trace(painter, lens, outline, 2.0, theme::ACCENT);
            }
            mark(painter, place, &additions.words);
        } else if let Some(hit) = hit {
            mark(
                painter,
                place,
                if self.mode == Mode::Lash { "Needs a box with a rope each side" } else { &hit.entity },
            );
        }
    }
}

/// A parabola of about that length.
fn sagging(from: Vec3, to: Vec3, length: f32) -> Vec<Vec3> {
    let span = from.distance(to);
    let sag = (3.0 / 8.0 * length * (length - span).max(0.0)).sqrt().min(length / 2.0);
    let point = |share: f32| from.lerp(to, share) - Vec3::Y * (4.0 * sag * share * (1.0 - share));
    (0..=24).map(|step| point(step as f32 / 24.0)).collect()
}
