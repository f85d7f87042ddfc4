//! The pins tool: pins and unpins particles at their current positions, and attaches pins to other entities.

use super::picking::{self, ParticleReadback};
use super::pin_boxes::{self, PinTarget};
use super::{Pointer, mark};
use crate::window::context::EditorContext;
use crate::window::engine::Command;
use crate::window::projection::Projection;
use crate::window::theme;
use egui::{Painter, Pos2, Rect, StrokeKind, Ui};
use glam::Vec3;
use halyard_runtime::Diagnostic;
use halyard_runtime::physics::Surface;
use halyard_runtime::scene::Edit;
use std::sync::Arc;

/// In points: the drag distance that starts a box, and the pick radius of a pin.
const PICK_RADIUS: f32 = 8.0;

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
    /// Particle indices, with their positions when chosen.
    particles: Vec<(usize, Vec3)>,
}

#[derive(Default)]
pub struct Pins {
    mode: Mode,
    /// Whether pins that are attached to a rope or a rod run along it.
    slides: bool,
    start: Option<Pos2>,
    /// The body under the box being dragged, as read back at the press.
    boxed: Option<ParticleReadback>,
    chosen: Option<Chosen>,
}

impl Pins {
    pub fn reset(&mut self) -> bool {
        self.boxed = None;
        self.start.take().is_some()
    }

    pub fn settings(&mut self, ui: &mut Ui) {
        ui.selectable_value(&mut self.mode, Mode::Pin, "Pin");
        ui.selectable_value(&mut self.mode, Mode::Unpin, "Unpin");
        ui.selectable_value(&mut self.mode, Mode::Attach, "Attach");
        if self.mode == Mode::Attach {
            ui.checkbox(&mut self.slides, "Slide")
                .on_hover_text("The pins run along a rope, a cylinder or a capsule, as rings do");
        }
    }

    pub fn hint(&self) -> &'static str {
        match self.mode {
            Mode::Pin => "Click or drag a box to pin a cloth or a soft body   ·   Ctrl unpins   ·   Esc cancels",
            Mode::Unpin => "Click a pin, or drag a box around pins, to remove them   ·   Esc cancels",
            Mode::Attach => "Click a pin or drag a box around some, then click the entity or rope that is to hold them",
        }
    }

    pub fn interact(&mut self, pointer: Pointer, projection: &Projection, editor: &mut EditorContext) {
        let is_current = |chosen: &Chosen| {
            selected(editor).is_some_and(|surface| {
                surface.entity == chosen.surface.entity
                    && std::ptr::eq(surface.topology.rest_positions(), chosen.surface.topology.rest_positions())
            })
        };
        self.chosen = self.chosen.take().filter(is_current);
        self.start = pointer.pressed.or(self.start);
        let (Some(start), Some(at)) = (self.start, pointer.released.or(pointer.at)) else { return };
        let area = (start.distance(at) >= PICK_RADIUS).then(|| Rect::from_two_pos(start, at));
        if let Some(area) = area.filter(|_| self.boxed.is_none() || pointer.released.is_some()) {
            self.boxed = under_box(projection, editor, area, pointer.released.is_some());
        }
        if pointer.released.is_none() {
            return;
        }
        let mode = if self.mode == Mode::Pin && pointer.with_command { Mode::Unpin } else { self.mode };
        let found = match area {
            Some(area) => self.boxed.take().map(|readback| (within(projection, &readback, area), readback)),
            None => {
                // A second click on the chosen pin is meant for the entity behind it.
                let is_chosen =
                    |pin| self.chosen.iter().any(|chosen| chosen.particles.iter().any(|(own, _)| *own == pin));
                let pin =
                    pin_at(projection, editor, at).filter(|(pins, _)| mode != Mode::Attach || !is_chosen(pins[0]));
                match (mode, pin) {
                    (Mode::Unpin | Mode::Attach, Some(pin)) => Some(pin),
                    (Mode::Attach, None) => self.attach(projection, editor, at).and(None),
                    _ => picking::particle(projection, editor, at).map(|(readback, index)| (vec![index], readback)),
                }
            }
        };
        self.reset();
        let Some((mut particles, ParticleReadback { surface, positions })) = found else { return };
        let Some(entity) = editor.entity(&surface.entity) else { return };
        let pin_targets = pin_boxes::pin_targets(entity, &surface.topology);
        editor.selection.only(surface.entity.clone());
        match mode {
            Mode::Pin => {
                let free: Vec<_> =
                    particles.iter().copied().filter(|&index| pin_targets[index] == PinTarget::Unpinned).collect();
                set_pins(editor, "Pin", &surface, &free, PinTarget::OwnEntity);
            }
            Mode::Unpin => set_pins(editor, "Unpin", &surface, &std::mem::take(&mut particles), PinTarget::Unpinned),
            Mode::Attach => particles.retain(|&index| pin_targets[index] != PinTarget::Unpinned),
        }
        let particles: Vec<_> = particles.into_iter().map(|index| (index, positions[index])).collect();
        self.chosen = (!particles.is_empty()).then_some(Chosen { surface, particles });
    }

    /// The chosen pins, or else all of the selected body's.
    fn to_attach(&self, editor: &EditorContext) -> Option<(Surface, Vec<usize>)> {
        let surface = selected(editor)?;
        let particles = match &self.chosen {
            Some(chosen) => chosen.particles.iter().map(|(index, _)| *index).collect(),
            None => surface.topology.pinned().map(|pin| pin as usize).collect::<Vec<_>>(),
        };
        (!particles.is_empty()).then(|| (surface.clone(), particles))
    }

    fn attach(&mut self, projection: &Projection, editor: &mut EditorContext, at: Pos2) -> Option<()> {
        let (surface, particles) = self.to_attach(editor)?;
        let hit = picking::rigid_or_rope(projection, editor, at).filter(|hit| editor.entity(&hit.entity).is_some())?;
        let holder = editor.entity(&hit.entity)?;
        if self.slides && holder.rope.is_none() && holder.rod_length().is_none() {
            let cause = format!("pins cannot slide on \"{}\"", hit.entity);
            editor.engine.report(Diagnostic::warning(cause, "click a rope, a cylinder or a capsule, or clear Slide"));
            return None;
        }
        let entity = editor.entity(&surface.entity)?;
        let mut attached = pin_boxes::repinned(entity, &surface.topology, &particles, PinTarget::Other(&hit.entity));
        pin_boxes::set_sliding(&mut attached, &surface.topology, &particles, self.slides);
        if attached != **entity {
            editor.edit("Attach pins", vec![Edit::Replace(Arc::new(attached))]);
        }
        let note = format!("Attached {} of {} to {}", pin_count_text(particles.len()), surface.entity, hit.entity);
        editor.engine.send(Command::Note(note));
        self.chosen = None;
        Some(())
    }

    pub fn paint(&self, painter: &Painter, pointer: Pointer, projection: &Projection, editor: &EditorContext) {
        let is_attaching = self.mode == Mode::Attach;
        let dots = |positions: &mut dyn ExactSizeIterator<Item = Vec3>| {
            let stride = positions.len() / 2000 + 1;
            let seen = positions.step_by(stride).filter_map(|position| projection.project_world(position));
            seen.for_each(|at| _ = painter.circle_filled(at, 2.0, theme::TEXT));
        };
        if let Some(chosen) = self.chosen.as_ref().filter(|_| is_attaching) {
            dots(&mut chosen.particles.iter().map(|(_, position)| *position));
        }
        let Some(at) = pointer.at else { return };
        if let Some(start) = self.start.filter(|start| start.distance(at) >= PICK_RADIUS) {
            let is_removing = self.mode == Mode::Unpin || self.mode == Mode::Pin && pointer.with_command;
            let (area, color) = (Rect::from_two_pos(start, at), if is_removing { theme::ERROR } else { theme::ACCENT });
            painter.rect(area, 0, color.gamma_multiply(0.12), (1.0, color), StrokeKind::Inside);
            if let Some(readback) = self.boxed.as_ref().filter(|_| !editor.state.transport.playing) {
                dots(&mut within(projection, readback, area).into_iter().map(|index| readback.positions[index]));
            }
        } else if let Some(hit) = is_attaching.then(|| picking::rigid_or_rope(projection, editor, at)).flatten() {
            let caption = match self.to_attach(editor).map(|(_, particles)| particles.len()) {
                Some(count @ 2..) if self.chosen.is_none() => {
                    format!("Click one pin, or attach all {count} to {}", hit.entity)
                }
                Some(count) => format!("Attach {} to {}", pin_count_text(count), hit.entity),
                None => "No pin is chosen. Click one to attach it".into(),
            };
            mark(painter, at, &caption);
        } else {
            mark(painter, at, "");
        }
    }
}

fn pin_count_text(pins: usize) -> String {
    format!("{pins} pin{}", if pins == 1 { "" } else { "s" })
}

fn selected<'a>(editor: &'a EditorContext) -> Option<&'a Surface> {
    picking::surfaces(editor).find(|surface| Some(&surface.entity) == editor.selection.active())
}

/// The pin near the pointer, on the body under it or else on the selected one.
fn pin_at(projection: &Projection, editor: &EditorContext, at: Pos2) -> Option<(Vec<usize>, ParticleReadback)> {
    let under = picking::particle(projection, editor, at).map(|(readback, _)| readback);
    let readback = under.or_else(|| ParticleReadback::read(&editor.state.frame, selected(editor)?))?;
    let pins = readback.surface.topology.pinned().map(|pin| pin as usize);
    let gaps = pins.filter_map(|pin| Some((projection.project_world(readback.positions[pin])?.distance(at), pin)));
    Some((vec![picking::min_by_score(gaps.filter(|(gap, _)| *gap < PICK_RADIUS))?], readback))
}

fn within(projection: &Projection, readback: &ParticleReadback, area: Rect) -> Vec<usize> {
    let is_within =
        |&index: &usize| projection.project_world(readback.positions[index]).is_some_and(|at| area.contains(at));
    (0..readback.positions.len()).filter(is_within).collect()
}

/// The selected body if the box overlaps it, or else the nearest one that it does. Only a `thorough` search reads back
/// more than one body.
fn under_box(projection: &Projection, editor: &EditorContext, area: Rect, thorough: bool) -> Option<ParticleReadback> {
    let frame = &editor.state.frame;
    let ranked = picking::surfaces(editor).filter_map(|surface| {
        let [min, max] = picking::bounds(frame, surface)?;
        let corners = halyard_runtime::simulation::view::Bounds { min, max }.corners();
        let outline: Option<Vec<_>> = corners.iter().map(|&corner| projection.project_world(corner)).collect();
        let rank = if editor.selection.contains(&surface.entity) {
            f32::MIN
        } else {
            picking::depth(projection, min.midpoint(max))
        };
        outline.is_none_or(|outline| Rect::from_points(&outline).intersects(area)).then_some((rank, surface))
    });
    let mut ranked: Vec<_> = ranked.collect();
    ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut read = ranked.into_iter().filter_map(|(_, surface)| ParticleReadback::read(frame, surface));
    read.find(|readback| !thorough || !within(projection, readback, area).is_empty())
}

fn set_pins(editor: &mut EditorContext, label: &str, surface: &Surface, particles: &[usize], target: PinTarget) {
    let Some(entity) = editor.entity(&surface.entity) else { return };
    let repinned = pin_boxes::repinned(entity, &surface.topology, particles, target);
    if repinned != **entity {
        editor.edit(label, vec![Edit::Replace(Arc::new(repinned))]);
    }
}
