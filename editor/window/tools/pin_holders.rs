//! What holds the pins of a cloth or a soft body, and the overlay that shows it for the selected one.

use super::picking::{self, ParticleReadback};
use super::pin_boxes::{PinTarget, pin_targets};
use crate::window::context::EditorContext;
use crate::window::projection::Projection;
use crate::window::theme;
use egui::{Align2, Context, Id, Painter, Pos2, Shape, Stroke, vec2};
use glam::Vec3;
use halyard_runtime::diagnostic::printable;
use halyard_runtime::physics::{Surface, TopologyView, World};
use halyard_runtime::scene::Entity;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, mpsc};

/// A holder with more pins than this shows an even sample of them.
const MAX_DOTS: usize = 400;
const MAX_CAPTIONS: usize = 6;

/// The pins or the rings that follow one entity.
pub struct Holder {
    /// `None` for the body's own entity.
    pub entity: Option<String>,
    pub are_rings: bool,
    particles: Vec<usize>,
}

impl Holder {
    /// Such as "12 rings".
    pub fn count_text(&self) -> String {
        let (count, noun) = (self.particles.len(), if self.are_rings { "ring" } else { "pin" });
        format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
    }

    /// The holders of the pins that are in force. Finding them visits every particle, so the last result is kept.
    pub fn all(context: &Context, world: &World, surface: &Surface) -> Arc<[Self]> {
        let Some(live) = world.entities.get(&surface.entity) else { return Arc::default() };
        let (id, topology) = (Id::unique("pin holders"), &surface.topology);
        let kept = context.data(|data| data.get_temp::<(Arc<Entity>, TopologyView, Arc<[Self]>)>(id));
        let is_current = |view: &TopologyView| view == topology && view.rings == topology.rings;
        if let Some((.., holders)) = kept.filter(|(spec, view, _)| Arc::ptr_eq(spec, &live.spec) && is_current(view)) {
            return holders;
        }
        let (pinned, mut groups) = (topology.pinned().collect::<BTreeSet<_>>(), BTreeMap::<_, Vec<_>>::new());
        for (particle, target) in pin_targets(&live.spec, topology).into_iter().enumerate() {
            let entity = match target {
                PinTarget::Unpinned => continue,
                PinTarget::OwnEntity => None,
                PinTarget::Other(name) => Some(name),
            };
            let is_ring = topology.rings.contains(&(particle as u32));
            let is_stitched = entity.and_then(|name| world.entities.get(name)).is_some_and(|it| it.spec.deforms());
            if is_ring || is_stitched || pinned.contains(&(particle as u32)) {
                groups.entry((entity, is_ring)).or_default().push(particle);
            }
        }
        let holder = |((entity, are_rings), particles): ((Option<&str>, _), _)| Self {
            entity: entity.map(Into::into),
            are_rings,
            particles,
        };
        let holders: Arc<[_]> = groups.into_iter().map(holder).collect();
        context.data_mut(|data| data.insert_temp(id, (live.spec.clone(), topology.clone(), holders.clone())));
        holders
    }
}

/// Draws the selected body's pins and rings, each group with the name of its holder, and with the overlay of pinned
/// points, every ring.
#[derive(Default)]
pub struct PinOverlay {
    positions: Vec<ParticleReadback>,
    /// A readback queues behind the simulation's work, so a thread waits for it.
    pending: Option<mpsc::Receiver<Vec<ParticleReadback>>>,
    /// The bodies and the revision of the frame that were last asked for.
    requested: (Vec<Arc<str>>, u64),
}

fn selected<'a>(editor: &'a EditorContext) -> Option<&'a Surface> {
    let [name] = editor.selection.names() else { return None };
    picking::surfaces(editor).find(|surface| surface.entity == *name)
}

impl PinOverlay {
    /// Pins on the body's own entity follow from its pose. The rest must be read from the GPU.
    pub fn needs_particles(editor: &EditorContext) -> bool {
        let live = selected(editor).and_then(|surface| editor.state.frame.world.entities.get(&surface.entity));
        live.is_some_and(|live| live.spec.pins().iter().any(|pins| pins.to.is_some()))
    }

    fn read_back(&mut self, context: &Context, editor: &EditorContext, surfaces: Vec<Surface>) {
        if let Some(Ok(positions)) = self.pending.as_ref().map(mpsc::Receiver::try_recv) {
            (self.positions, self.pending) = (positions, None);
        }
        self.positions.retain(|it| surfaces.iter().any(|surface| surface.entity == it.surface.entity));
        let wanted = (surfaces.iter().map(|it| it.entity.clone()).collect(), editor.state.presentation.revision);
        if surfaces.is_empty() {
            self.requested = wanted;
        } else if self.pending.is_none() && self.requested != wanted && picking::has_particles(editor) {
            let ((sender, receiver), context, frame) = (mpsc::channel(), context.clone(), editor.state.frame.clone());
            std::thread::spawn(move || {
                _ = sender
                    .send(surfaces.iter().filter_map(|surface| ParticleReadback::read(&frame, surface)).collect());
                context.request_repaint();
            });
            (self.pending, self.requested) = (Some(receiver), wanted);
        }
    }

    pub fn paint(&mut self, painter: &Painter, projection: &Projection, editor: &EditorContext, shows_all_rings: bool) {
        let held = selected(editor).filter(|_| Self::needs_particles(editor)).map(|surface| &surface.entity);
        let is_wanted = |it: &&Surface| held == Some(&it.entity) || shows_all_rings && !it.topology.rings.is_empty();
        self.read_back(painter.ctx(), editor, picking::surfaces(editor).filter(is_wanted).cloned().collect());
        for ParticleReadback { surface, positions } in &self.positions {
            let rings = surface.topology.rings.iter();
            for at in rings.filter_map(|&ring| projection.project_world(positions[ring as usize])) {
                painter.circle_stroke(at, 4.0, (3.0, theme::BACKDROP));
                painter.circle_stroke(at, 4.0, (1.8, theme::NOTE));
            }
        }
        self.paint_holders(painter, projection, editor);
    }

    fn paint_holders(&self, painter: &Painter, projection: &Projection, editor: &EditorContext) {
        let world = &editor.state.frame.world;
        let Some((surface, live)) = selected(editor).and_then(|it| Some((it, world.entities.get(&it.entity)?))) else {
            return;
        };
        let read = self.positions.iter().find(|it| it.surface.entity == surface.entity);
        for (index, holder) in Holder::all(painter.ctx(), world, surface).iter().enumerate() {
            let position = |&particle: &usize| match holder.entity {
                None => Some(live.world_from_local.transform_point(surface.topology.rest_positions()[particle])),
                Some(_) => read?.positions.get(particle).copied(),
            };
            let sample = holder.particles.iter().step_by(holder.particles.len().div_ceil(MAX_DOTS));
            let points: Vec<Vec3> = sample.filter_map(position).collect();
            let dots: Vec<Pos2> = points.iter().filter_map(|&point| projection.project_world(point)).collect();
            for &dot in dots.iter().filter(|_| !holder.are_rings) {
                painter.circle(dot, 2.5, theme::NOTE, (1.0, theme::BACKDROP));
            }
            let (Some(name), Some(&dot)) = (&holder.entity, dots.first()) else { continue };
            // A line to the holder, unless it has no one place or the pins run along it.
            let held_by = world.entities.get(name.as_str()).filter(|it| it.spec.rope.is_none() && !holder.are_rings);
            if let Some(origin) = held_by.and_then(|it| projection.project_world(it.world_from_local.translation))
                && projection.rect.expand(2000.0).contains_rect(egui::Rect::from_two_pos(dot, origin))
            {
                painter.extend(Shape::dashed_line(&[dot, origin], Stroke::new(1.2, theme::NOTE), 5.0, 4.0));
            }
            if index < MAX_CAPTIONS {
                let caption = format!("{} on {}", holder.count_text(), printable(name));
                theme::caption(painter, dot - vec2(0.0, 16.0), Align2::CENTER_BOTTOM, &caption);
            }
        }
    }
}
