//! The pins tool: pins and unpins particles where they now lie, and attaches pins to other entities.

use super::aim::{self, Lying};
use super::pin_boxes::{self, Holder};
use super::{Pointer, mark};
use crate::window::desk::Desk;
use crate::window::engine::Command;
use crate::window::lens::Lens;
use crate::window::theme;
use egui::{Painter, Pos2, Rect, StrokeKind, Ui};
use glam::Vec3;
use halyard_runtime::physics::Surface;
use halyard_runtime::scene::Edit;
use std::sync::Arc;

/// Points that a press must travel to draw a box, and within which a click finds a pin.
const REACH: f32 = 8.0;

#[derive(Clone, Copy, Default, PartialEq)]
enum Mode {
    #[default]
    Pin,
    Unpin,
    Attach,
}

/// The pins that were last added or boxed, which are the ones to attach.
struct Chosen {
    surface: Surface,
    /// Each with where it lay.
    particles: Vec<(usize, Vec3)>,
}

#[derive(Default)]
pub struct Pins {
    mode: Mode,
    start: Option<Pos2>,
    /// The body under the box that is being drawn, as it lay at the press.
    boxed: Option<Lying>,
    chosen: Option<Chosen>,
}

impl Pins {
    pub fn abandon(&mut self) -> bool {
        self.boxed = None;
        self.start.take().is_some()
    }

    pub fn settings(&mut self, ui: &mut Ui) {
        ui.selectable_value(&mut self.mode, Mode::Pin, "Pin");
        ui.selectable_value(&mut self.mode, Mode::Unpin, "Unpin");
        ui.selectable_value(&mut self.mode, Mode::Attach, "Attach");
    }

    pub fn hint(&self) -> &'static str {
        match self.mode {
            Mode::Pin => "Click or drag a box to pin a cloth or a soft body   ·   Ctrl unpins   ·   Esc cancels",
            Mode::Unpin => "Click a pin, or drag a box around pins, to remove them   ·   Esc cancels",
            Mode::Attach => "Click a pin or drag a box around some, then click the entity or rope that is to hold them",
        }
    }

    pub fn interact(&mut self, pointer: Pointer, lens: &Lens, desk: &mut Desk) {
        let is_current = |chosen: &Chosen| {
            selected(desk).is_some_and(|surface| {
                surface.entity == chosen.surface.entity
                    && std::ptr::eq(surface.figure.rest_positions(), chosen.surface.figure.rest_positions())
            })
        };
        self.chosen = self.chosen.take().filter(is_current);
        self.start = pointer.pressed.or(self.start);
        let (Some(start), Some(at)) = (self.start, pointer.released.or(pointer.at)) else { return };
        let area = (start.distance(at) >= REACH).then(|| Rect::from_two_pos(start, at));
        if let Some(area) = area.filter(|_| self.boxed.is_none() || pointer.released.is_some()) {
            self.boxed = under_box(lens, desk, area, pointer.released.is_some());
        }
        if pointer.released.is_none() {
            return;
        }
        let mode = if self.mode == Mode::Pin && pointer.with_command { Mode::Unpin } else { self.mode };
        let found = match area {
            Some(area) => self.boxed.take().map(|lying| (within(lens, &lying, area), lying)),
            None => {
                // A second click on the chosen pin is meant for the holder behind it.
                let is_chosen =
                    |pin| self.chosen.iter().any(|chosen| chosen.particles.iter().any(|(own, _)| *own == pin));
                let pin = pin_at(lens, desk, at).filter(|(pins, _)| mode != Mode::Attach || !is_chosen(pins[0]));
                match (mode, pin) {
                    (Mode::Unpin | Mode::Attach, Some(pin)) => Some(pin),
                    (Mode::Attach, None) => self.attach(lens, desk, at).and(None),
                    _ => aim::particle(lens, desk, at).map(|(lying, index)| (vec![index], lying)),
                }
            }
        };
        self.abandon();
        let Some((mut particles, Lying { surface, places })) = found else { return };
        let Some(entity) = desk.entity(&surface.entity) else { return };
        let holders = pin_boxes::holders(entity, &surface.figure);
        desk.selection.only(surface.entity.clone());
        match mode {
            Mode::Pin => {
                let free: Vec<_> =
                    particles.iter().copied().filter(|&index| holders[index] == Holder::Nobody).collect();
                hold(desk, "Pin", &surface, &free, Holder::Itself);
            }
            Mode::Unpin => hold(desk, "Unpin", &surface, &std::mem::take(&mut particles), Holder::Nobody),
            Mode::Attach => particles.retain(|&index| holders[index] != Holder::Nobody),
        }
        let particles: Vec<_> = particles.into_iter().map(|index| (index, places[index])).collect();
        self.chosen = (!particles.is_empty()).then_some(Chosen { surface, particles });
    }

    /// The chosen pins, or else all of the selected body's.
    fn to_attach(&self, desk: &Desk) -> Option<(Surface, Vec<usize>)> {
        let surface = selected(desk)?;
        let particles = match &self.chosen {
            Some(chosen) => chosen.particles.iter().map(|(index, _)| *index).collect(),
            None => surface.figure.pinned().map(|pin| pin as usize).collect::<Vec<_>>(),
        };
        (!particles.is_empty()).then(|| (surface.clone(), particles))
    }

    fn attach(&mut self, lens: &Lens, desk: &mut Desk, at: Pos2) -> Option<()> {
        let (surface, particles) = self.to_attach(desk)?;
        let hit = aim::rigid_or_rope(lens, desk, at).filter(|hit| desk.entity(&hit.entity).is_some())?;
        hold(desk, "Attach pins", &surface, &particles, Holder::Other(&hit.entity));
        let note = format!("Attached {} of {} to {}", counted(particles.len()), surface.entity, hit.entity);
        desk.link.send(Command::Note(note));
        self.chosen = None;
        Some(())
    }

    pub fn paint(&self, painter: &Painter, pointer: Pointer, lens: &Lens, desk: &Desk) {
        let is_attaching = self.mode == Mode::Attach;
        let dots = |places: &mut dyn ExactSizeIterator<Item = Vec3>| {
            let stride = places.len() / 2000 + 1;
            let seen = places.step_by(stride).filter_map(|place| aim::seen(lens, place));
            seen.for_each(|at| _ = painter.circle_filled(at, 2.0, theme::TEXT));
        };
        if let Some(chosen) = self.chosen.as_ref().filter(|_| is_attaching) {
            dots(&mut chosen.particles.iter().map(|(_, place)| *place));
        }
        let Some(at) = pointer.at else { return };
        if let Some(start) = self.start.filter(|start| start.distance(at) >= REACH) {
            let is_removing = self.mode == Mode::Unpin || self.mode == Mode::Pin && pointer.with_command;
            let (area, color) = (Rect::from_two_pos(start, at), if is_removing { theme::ERROR } else { theme::ACCENT });
            painter.rect(area, 0, color.gamma_multiply(0.12), (1.0, color), StrokeKind::Inside);
            if let Some(lying) = self.boxed.as_ref().filter(|_| !desk.state.playing) {
                dots(&mut within(lens, lying, area).into_iter().map(|index| lying.places[index]));
            }
        } else if let Some(hit) = is_attaching.then(|| aim::rigid_or_rope(lens, desk, at)).flatten() {
            let words = match self.to_attach(desk).map(|(_, particles)| particles.len()) {
                Some(count @ 2..) if self.chosen.is_none() => {
                    format!("Click one pin, or attach all {count} to {}", hit.entity)
                }
                Some(count) => format!("Attach {} to {}", counted(count), hit.entity),
                None => "First click a pin".into(),
            };
            mark(painter, at, &words);
        } else {
            mark(painter, at, "");
        }
    }
}

fn counted(pins: usize) -> String {
    format!("{pins} pin{}", if pins == 1 { "" } else { "s" })
}

fn selected<'a>(desk: &'a Desk) -> Option<&'a Surface> {
    aim::surfaces(desk).find(|surface| Some(&surface.entity) == desk.selection.active())
}

/// The pin that is within reach of the pointer, on the body under it or else on the selected one.
fn pin_at(lens: &Lens, desk: &Desk, at: Pos2) -> Option<(Vec<usize>, Lying)> {
    let under = aim::particle(lens, desk, at).map(|(lying, _)| lying);
    let lying = under.or_else(|| Lying::read(&desk.state.frame, selected(desk)?))?;
    let pins = lying.surface.figure.pinned().map(|pin| pin as usize);
    let gaps = pins.filter_map(|pin| Some((aim::seen(lens, lying.places[pin])?.distance(at), pin)));
    Some((vec![aim::least(gaps.filter(|(gap, _)| *gap < REACH))?], lying))
}

fn within(lens: &Lens, lying: &Lying, area: Rect) -> Vec<usize> {
    let is_within = |&index: &usize| aim::seen(lens, lying.places[index]).is_some_and(|at| area.contains(at));
    (0..lying.places.len()).filter(is_within).collect()
}

/// The selected body if the box takes any of it, or else the nearest that it does. Only a `thorough` search reads more
/// than one.
fn under_box(lens: &Lens, desk: &Desk, area: Rect, thorough: bool) -> Option<Lying> {
    let frame = &desk.state.frame;
    let ranked = aim::surfaces(desk).filter_map(|surface| {
        let [min, max] = aim::bounds(frame, surface)?;
        let corners = halyard_runtime::simulation::view::Bounds { min, max }.corners();
        let outline: Option<Vec<_>> = corners.iter().map(|&corner| aim::seen(lens, corner)).collect();
        let rank =
            if desk.selection.contains(&surface.entity) { f32::MIN } else { aim::depth(lens, min.midpoint(max)) };
        outline.is_none_or(|outline| Rect::from_points(&outline).intersects(area)).then_some((rank, surface))
    });
    let mut ranked: Vec<_> = ranked.collect();
    ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut read = ranked.into_iter().filter_map(|(_, surface)| Lying::read(frame, surface));
    read.find(|lying| !thorough || !within(lens, lying, area).is_empty())
}

fn hold(desk: &mut Desk, label: &str, surface: &Surface, particles: &[usize], holder: Holder) {
    let Some(entity) = desk.entity(&surface.entity) else { return };
    let repinned = pin_boxes::repinned(entity, &surface.figure, particles, holder);
    if repinned != **entity {
        desk.edit(label, vec![Edit::Replace(Arc::new(repinned))]);
    }
}
