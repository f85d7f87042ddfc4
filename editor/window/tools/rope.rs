//! The rope tool: strings a rope between two clicks and through any eyelets, lays a deck on two ropes, or lashes a body to them.

use super::picking::{self, Hit, Polyline};
use super::planks::{self, Additions};
use super::{Pointer, mark, route, tie_points};
use crate::window::add_menu::ROPES;
use crate::window::context::EditorContext;
use crate::window::number_field::NumberField;
use crate::window::placement::rounded;
use crate::window::projection::Projection;
use crate::window::theme;
use egui::{Painter, Pos2, Ui};
use glam::Vec3;
use halyard_runtime::physics::GrabPoint;
use halyard_runtime::scene::{End, Entity, Eyelet, RopeSpec, Winch};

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
    /// Percent by which a rope is longer than its way from end to end.
    slack: f32,
    plank_metres: f32,
    has_winch: bool,
    /// Whether a plain click adds an eyelet. Shift does the opposite.
    adds_eyelets: bool,
    first: Option<Hit>,
    eyelets: Vec<Hit>,
    /// What is under the pointer. Picking cloth reads the GPU, so it is done once in a pass.
    hovered: Option<Hit>,
    /// Where the press that chose `first` was, until its release.
    pressed: Option<Pos2>,
}

impl Default for Rope {
    fn default() -> Self {
        Self {
            mode: Mode::String,
            preset: 0,
            slack: 2.0,
            plank_metres: 0.35,
            has_winch: false,
            adds_eyelets: false,
            first: None,
            eyelets: Vec::new(),
            hovered: None,
            pressed: None,
        }
    }
}

impl Rope {
    pub fn reset(&mut self) -> bool {
        (self.pressed, self.hovered, self.eyelets, self.adds_eyelets) = Default::default();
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
            let slack = NumberField::new(&mut self.slack).range(-50.0..=300.0).speed(0.1).max_decimals(1).suffix(" %");
            ui.add(slack)
                .labelled_by(label.id)
                .on_hover_text("How much longer the rope is than its shortest way from end to end");
            ui.checkbox(&mut self.has_winch, "Winch")
                .on_hover_text("Puts a winch at its start. Set its speed in the inspector");
            let eyelets =
                ui.add_enabled(self.first.is_some(), egui::Button::new("Eyelets").selected(self.adds_eyelets));
            let help = "While this is on, each click adds a point that the rope runs through, as Shift+click does";
            self.adds_eyelets ^=
                eyelets.on_hover_text(help).on_disabled_hover_text("Click the rope's start first").clicked();
        } else if self.mode == Mode::Deck {
            let label = ui.label("Plank width");
            let width = NumberField::new(&mut self.plank_metres).range(0.1..=2.0).speed(0.005).suffix(" m");
            ui.add(width).labelled_by(label.id);
        }
    }

    pub fn hint(&self) -> &'static str {
        match (self.mode, self.first.is_some()) {
            (Mode::String, false) => {
                "Click where the rope starts: on a solid, a marker, a cloth, a soft body or another rope"
            }
            (Mode::String, true) if self.adds_eyelets => {
                "Click a solid or a marker to run the rope through   ·   Turn Eyelets off to end it   ·   Esc cancels"
            }
            (Mode::String, true) => {
                "Click where it ends   ·   Shift+click adds an eyelet   ·   The sky leaves it hanging   ·   Esc cancels"
            }
            (Mode::Deck, false) => "Click one of two ropes that run side by side",
            (Mode::Deck, true) => "Click the other rope   ·   Esc cancels",
            (Mode::Lash, _) => "Click a plank to tie its corners to the two nearest ropes",
        }
    }

    /// Picks an attachment point. Only authored entities can be attached to.
    fn pick(&self, pointer: Pointer, projection: &Projection, editor: &EditorContext, at: Pos2) -> Option<Hit> {
        if self.is_threading(pointer) {
            return tie_points::eyelet(projection, editor, at);
        } else if self.mode == Mode::String {
            return tie_points::any(projection, editor, at, None);
        }
        let hit = picking::rigid_or_rope(projection, editor, at).filter(|hit| editor.entity(&hit.entity).is_some())?;
        let is_rope = matches!(hit.spot, GrabPoint::Along(_));
        (is_rope == (self.mode == Mode::Deck)).then_some(hit)
    }

    /// Whether a click would add an eyelet.
    fn is_threading(&self, pointer: Pointer) -> bool {
        self.mode == Mode::String && self.first.is_some() && self.adds_eyelets != pointer.with_shift
    }

    pub fn needs_particles(&self) -> bool {
        self.mode == Mode::String
    }

    /// The start and the eyelets so far, and then `last`.
    fn route_to(&self, last: Vec3) -> Vec<Vec3> {
        self.first.iter().chain(&self.eyelets).map(|hit| hit.point).chain([last]).collect()
    }

    pub fn interact(&mut self, pointer: Pointer, projection: &Projection, editor: &mut EditorContext) {
        self.first = self.first.as_ref().and_then(|first| first.now(&editor.state.frame));
        self.eyelets = self.eyelets.iter().filter_map(|it| it.now(&editor.state.frame)).collect();
        self.eyelets.retain(|_| self.first.is_some());
        if let Some(at) = pointer.pressed.filter(|_| self.first.is_none() && self.mode != Mode::Lash) {
            (self.first, self.pressed) = (self.pick(pointer, projection, editor, at), Some(at));
        }
        self.hovered = pointer.released.or(pointer.at).and_then(|at| self.pick(pointer, projection, editor, at));
        let Some(at) = pointer.released else { return };
        if self.pressed.take().is_some_and(|pressed| pressed.distance(at) < MIN_DRAG_DISTANCE) {
            return;
        }
        if self.is_threading(pointer) {
            let last = self.eyelets.last().or(self.first.as_ref()).map(|hit| hit.point);
            let is_apart = |hit: &Hit| last.is_some_and(|last| last.distance(hit.point) >= MIN_SPAN);
            self.eyelets.extend(self.hovered.clone().filter(is_apart));
        } else if let Some(additions) = self.additions(projection, editor, at) {
            self.reset();
            additions.apply(editor);
        }
    }

    /// What a click at `at` would add.
    fn additions(&self, projection: &Projection, editor: &EditorContext, at: Pos2) -> Option<Additions> {
        let (frame, hit) = (&editor.state.frame, self.hovered.clone());
        match self.mode {
            Mode::Lash => planks::lash(editor, &hit?.entity),
            Mode::Deck => {
                let ropes = [Polyline::of(frame, &self.first.as_ref()?.entity)?, Polyline::of(frame, &hit?.entity)?];
                planks::deck(editor, ropes, self.plank_metres)
            }
            Mode::String => {
                let first = self.first.as_ref()?;
                let previous = self.eyelets.last().unwrap_or(first).point;
                let in_the_air = || picking::probe(projection, at).at(picking::depth(projection, previous));
                let last = hit.as_ref().map_or_else(in_the_air, |hit| hit.point);
                let points = route::round_colliders(&frame.world, &self.route_to(last), &ROPES[self.preset].spec());
                let span = (previous.distance(last) >= MIN_SPAN).then(|| route::length(&points))?;
                let length = rounded(span * if hit.is_some() { 1.0 + self.slack / 100.0 } else { 1.0 }, 1e-3);
                let (from, to) = (Some(first.end()), hit.as_ref().map(Hit::end));
                let eyelet = |End { entity, offset, .. }| Eyelet { entity, offset, ..Eyelet::default() };
                let through = self.eyelets.iter().map(Hit::end).map(eyelet).collect();
                let winch = self.has_winch.then(Winch::default);
                let rope = RopeSpec { from, to, through, winch, length: Some(length), ..ROPES[self.preset].spec() };
                let caption = match &hit {
                    Some(hit) => format!("{length:.2} m to {}", hit.entity),
                    None => format!("{length:.2} m, hanging free"),
                };
                let mut additions = Additions::new("String a rope", caption);
                additions.add(editor, "rope", Entity { rope: Some(rope), ..Entity::default() });
                additions.outlines.push(route::curve(&points, length));
                Some(additions)
            }
        }
    }

    pub fn paint(&self, painter: &Painter, pointer: Pointer, projection: &Projection, editor: &EditorContext) {
        if let Some(first) = &self.first {
            if let Some(line) = Polyline::of(&editor.state.frame, &first.entity).filter(|_| self.mode == Mode::Deck) {
                line.paint(painter, projection, 3.0, theme::ACCENT);
            }
            let placed = [first].into_iter().chain(&self.eyelets).filter_map(|hit| projection.project_world(hit.point));
            placed.for_each(|at| mark(painter, at, ""));
        }
        let Some(at) = pointer.at else { return };
        let hit = self.hovered.as_ref();
        let anchor = hit.and_then(|hit| projection.project_world(hit.point)).unwrap_or(at);
        if self.is_threading(pointer) {
            let mut points = self.route_to(hit.map_or(Vec3::ZERO, |hit| hit.point));
            points.truncate(points.len() - usize::from(hit.is_none()));
            picking::draw_polyline(painter, projection, points, 2.0, theme::ACCENT);
            let through = hit.map(|hit| format!("Through {}", hit.entity));
            mark(painter, anchor, through.as_deref().unwrap_or("An eyelet needs a solid or a marker"));
        } else if let Some(additions) = self.additions(projection, editor, at) {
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
