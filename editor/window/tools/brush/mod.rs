//! The brush: paints any field of the selected cloth that takes a map, and shows it as a heat map.
//!
//! A stroke is a gesture of ordinary edits, each of which holds the whole map.

mod canvas;
mod settings;
mod stroke;

use super::overlays::Legend;
use super::picking::{self, ParticleReadback, min_by_score};
use super::{Pointer, mark};
use crate::window::context::EditorContext;
use crate::window::engine::{Command, EngineHandle};
use crate::window::panels::{format_number, title};
use crate::window::projection::Projection;
use crate::window::theme;
use canvas::Canvas;
use egui::{Align2, Id, Painter, Pos2, Ui, vec2};
use glam::Vec3;
use halyard_runtime::render::HeatMap;
use halyard_runtime::scene::{Edit, Entity, MAPPABLE_FIELDS};
use settings::{Mode, Settings};
use std::sync::Arc;
use std::time::{Duration, Instant};
use stroke::{Spot, Stroke};

/// The cloth feels a stroke this often while it is drawn, and less often if it has more than so many particles. Each time
/// rebuilds its tables, and adds the map to the recording.
const EDIT_INTERVAL: Duration = Duration::from_millis(200);
const PARTICLES_PER_INTERVAL: f32 = 3000.0;

#[derive(Default)]
pub struct Brush {
    settings: Settings,
    canvas: Option<Canvas>,
    /// With the time of its last edit.
    stroke: Option<(Stroke, Instant)>,
    /// The point under the pointer, and the map's value there.
    hovered: Option<(Spot, f32)>,
}

impl Brush {
    /// Cancels the stroke. Returns whether there was one.
    pub fn reset(&mut self, engine: &mut EngineHandle) -> bool {
        let Some((stroke, _)) = self.stroke.take() else { return false };
        engine.send(Command::CancelGesture);
        self.canvas.iter_mut().for_each(|canvas| canvas.map = stroke.before.clone());
        true
    }

    /// Follows the selection, the chosen field, and changes from elsewhere such as an undo.
    fn refresh(&mut self, editor: &EditorContext) -> Option<()> {
        let old = self.canvas.take();
        let surface = picking::surfaces(editor).find(|it| editor.selection.active() == Some(&it.entity))?;
        let (authored, live) =
            (editor.entity(&surface.entity)?, &editor.state.frame.world.entities.get(&surface.entity)?.spec);
        let is_new_cloth = old.as_ref().is_none_or(|old| old.entity != surface.entity);
        let chosen = self.settings.field.filter(|field| field.metadata(live).is_some());
        let mapped = live.maps().next().map(|(field, _)| field);
        let field =
            chosen.or(mapped).or_else(|| MAPPABLE_FIELDS.iter().find(|field| field.metadata(live).is_some()))?;
        self.settings.field = Some(field);
        let old = old.filter(|old| !is_new_cloth && old.field.path == field.path);
        let is_new_map = old.is_none();
        let kept = old.filter(|old| old.is_current(live) || !editor.engine.is_settled(editor.state));
        let canvas = self.canvas.insert(kept.or_else(|| Canvas::new(field, authored, live, &surface.topology))?);
        if is_new_map {
            self.settings.value = opposite_end(canvas, canvas.map.median());
        }
        if is_new_cloth {
            let size = (canvas.bounds[1] - canvas.bounds[0]).max_element();
            self.settings.radius = format!("{:.0e}", size / 10.0).parse().unwrap_or(0.1);
        }
        Some(())
    }

    pub fn interact(&mut self, pointer: Pointer, projection: &Projection, editor: &mut EditorContext) {
        if self.stroke.is_none() {
            self.refresh(editor);
        }
        let at = pointer.released.or(pointer.at);
        let readback = self.canvas.as_ref().filter(|_| at.or(pointer.pressed).is_some()).and_then(|canvas| {
            ParticleReadback::read(
                &editor.state.frame,
                picking::surfaces(editor).find(|it| it.entity == canvas.entity)?,
            )
        });
        let under = |at: Pos2| spot_under(readback.as_ref()?, projection, at);
        let hovered = at.and_then(under);
        if let Some(pressed) = pointer.pressed.filter(|&pressed| under(pressed).is_none())
            && let Some((other, _)) = picking::particle_within(projection, editor, pressed, 0.0)
        {
            return editor.selection.only(other.surface.entity);
        }
        let Some(canvas) = &mut self.canvas else { return };
        if pointer.pressed.is_some() {
            let Settings { mode, value, radius, .. } = self.settings;
            let value = if pointer.with_command { opposite_end(canvas, value) } else { value };
            let mode = if pointer.with_shift { Mode::Smooth } else { mode };
            self.stroke = Some((Stroke::begin(canvas, mode, value, radius), Instant::now()));
        }
        if let Some((stroke, last_edit)) = &mut self.stroke {
            for at in pointer.pressed.into_iter().chain(at) {
                // Edges are the usual targets, so the brush reaches them from outside. A gradient's ends snap to them.
                let reach = if stroke.mode == Mode::Gradient { f32::MAX } else { self.settings.radius };
                match under(at).map(|(spot, _)| spot).or_else(|| spot_beside(readback.as_ref()?, projection, at, reach))
                {
                    Some(spot) => stroke.extend_to(spot, canvas, &self.settings),
                    None => stroke.last = None,
                }
            }
            let interval = EDIT_INTERVAL.mul_f32((canvas.positions.len() as f32 / PARTICLES_PER_INTERVAL).max(1.0));
            if stroke.first.is_some() && (pointer.released.is_some() || last_edit.elapsed() > interval) {
                send(canvas, editor, Some(Id::unique("brush").value()));
                *last_edit = Instant::now();
            }
        }
        if self.stroke.take_if(|_| pointer.released.is_some()).is_some() {
            editor.engine.send(Command::EndGesture);
            canvas.invalidate();
        }
        let value = |particle: usize| Some(canvas.map.value_at(*canvas.map.fractions.get(particle)?));
        self.hovered = hovered.and_then(|(spot, particle)| Some((spot, value(particle)?)));
    }

    pub fn settings(&mut self, ui: &mut Ui, editor: &mut EditorContext) {
        let Some((entity, canvas)) = self.canvas.as_mut().and_then(|it| Some((editor.entity(&it.entity)?, it))) else {
            ui.weak("Click a cloth to paint it");
            return;
        };
        if ui.vertical(|ui| self.settings.show(ui, entity)).inner {
            Stroke::begin(canvas, Mode::Paint, self.settings.value, 0.0).fill(canvas, self.settings.strength);
            send(canvas, editor, None);
            canvas.invalidate();
        }
    }

    pub fn heat_map(&self) -> Option<HeatMap> {
        let canvas = self.canvas.as_ref()?;
        let (map, shows_pins) = (&canvas.map, canvas.can_pin());
        let shown = |&fraction: &f32| match shows_pins {
            true => ramp_with_pins(map.value_at(fraction) / map.low.max(map.high)),
            false => fraction,
        };
        Some(HeatMap { entity: canvas.entity.clone(), fractions: map.fractions.iter().map(shown).collect() })
    }

    pub fn legend(&self, editor: &EditorContext) -> Option<Legend> {
        let canvas = self.canvas.as_ref()?;
        let field = canvas.field.metadata(editor.entity(&canvas.entity)?)?;
        let unit = if field.unit.is_empty() { String::new() } else { format!(" ({})", field.unit) };
        let (title, ends) = (title(field.name, true) + unit.as_str(), [canvas.map.low, canvas.map.high]);
        Some(match canvas.can_pin() {
            // The first eighth of the bar is the pinned colour.
            true => Legend {
                title,
                ends: ["0, pinned".into(), short(ends[0].max(ends[1]))],
                ramp: |along| ramp_with_pins((8.0 * along - 1.0) / 7.0),
            },
            false => Legend { title, ends: ends.map(short), ramp: |along| along },
        })
    }

    pub fn paint(&self, painter: &Painter, pointer: Pointer, projection: &Projection) {
        let Some(at) = pointer.at.filter(|_| self.canvas.is_some()) else { return };
        let stroke = self.stroke.as_ref().map(|(stroke, _)| stroke);
        let mut radius = 0.0;
        if stroke.map_or(self.settings.mode, |stroke| stroke.mode) == Mode::Gradient {
            if let Some(start) = stroke.and_then(|stroke| projection.project_world(stroke.first?.world)) {
                painter.line_segment([start, at], (4.0, theme::BACKDROP));
                painter.line_segment([start, at], (2.0, theme::TEXT));
                mark(painter, start, "");
            }
        } else if let Some(spot) = self.hovered.map(|(spot, _)| spot).or(stroke.and_then(|stroke| stroke.last)) {
            radius = self.settings.radius / projection.metres_per_point(projection.camera.to_eye(spot.world)).abs();
            painter.circle_stroke(at, radius, (3.0, theme::BACKDROP.gamma_multiply(0.6)));
            painter.circle_stroke(at, radius, (1.3, theme::TEXT));
        }
        if let Some((_, value)) = self.hovered {
            theme::caption(painter, at + vec2(radius + 14.0, 0.0), Align2::LEFT_CENTER, &short(value));
        }
    }

    pub fn hint(&self) -> &'static str {
        match (&self.canvas, self.settings.mode) {
            (None, _) => "Click the cloth to paint",
            (_, Mode::Paint) => {
                "Drag to paint  ·  Ctrl paints the other end of the range  ·  Shift smooths  ·  Esc cancels"
            }
            (_, Mode::Smooth) => "Drag to smooth  ·  Esc cancels",
            (_, Mode::Gradient) => "Drag from where the value starts to where it is full  ·  Esc cancels",
        }
    }
}

fn send(canvas: &Canvas, editor: &mut EditorContext, gesture: Option<u64>) {
    let Some(mut entity) = editor.entity(&canvas.entity).map(|it| Entity::clone(it)) else { return };
    canvas.map.write_to(canvas.field, &mut entity);
    let label = format!("Paint {}", canvas.field.metadata(&entity).map_or("", |it| it.name).replace('_', " "));
    editor.edit_in_gesture(&label, vec![Edit::Replace(Arc::new(entity))], gesture);
}

/// The end of the map's range that is further from a value.
fn opposite_end(canvas: &Canvas, value: f32) -> f32 {
    if canvas.map.fraction_of(value) > 0.5 { canvas.map.low } else { canvas.map.high }
}

/// The place on the colour ramp of a share of the largest max distance. Only 0 is blue, and a square root spreads the
/// small distances, which matter most.
fn ramp_with_pins(share: f32) -> f32 {
    if share > 0.0 { 0.25 + 0.75 * share.sqrt() } else { 0.0 }
}

/// To three significant digits.
fn short(value: f32) -> String {
    format_number(format!("{value:.2e}").parse().unwrap_or_default())
}

/// With the nearest particle of the intact cloth.
fn spot_under(cloth: &ParticleReadback, projection: &Projection, at: Pos2) -> Option<(Spot, usize)> {
    let (probe, view) = (picking::probe(projection, at), &cloth.surface.topology);
    let (distance, corners) = min_by_score(view.triangles().into_iter().filter_map(|corners| {
        let distance = probe.cast_triangle(corners.map(|corner| cloth.positions[corner as usize]))?;
        Some((distance, (distance, corners.map(|corner| corner as usize))))
    }))?;
    let world = probe.at(distance);
    let [a, b, c] = corners.map(|corner| cloth.positions[corner] - world);
    let areas = Vec3::from([b.cross(c), c.cross(a), a.cross(b)].map(Vec3::length)) + 1e-20;
    let weights = areas / areas.element_sum();
    let rest = (0..3).map(|corner| view.rest_positions()[corners[corner]] * weights[corner]).sum();
    Some((Spot { rest, world }, view.original(corners[weights.max_position()])))
}

/// The particle that appears nearest to a point off the cloth, if it is within `reach` metres.
fn spot_beside(cloth: &ParticleReadback, projection: &Projection, at: Pos2, reach: f32) -> Option<Spot> {
    let spots = cloth.positions.iter().zip(cloth.surface.topology.rest_positions());
    min_by_score(spots.filter_map(|(&world, &rest)| {
        let gap = projection.project_world(world)?.distance(at);
        let metres = gap * projection.metres_per_point(projection.camera.to_eye(world)).abs();
        (metres < reach / 2.0).then_some((gap, Spot { rest, world }))
    }))
}
