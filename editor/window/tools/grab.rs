//! The grab tool. It acts on the run alone: what it does is recorded, and the document knows nothing of it.

use super::aim::{self, Hit};
use super::{Pointer, mark};
use crate::window::desk::Desk;
use crate::window::engine::{Change, Command, Link};
use crate::window::lens::Lens;
use crate::window::theme;
use egui::{Painter, Pos2};
use glam::Vec3;
use halyard_runtime::physics::{Spot, World};
use halyard_runtime::simulation::Input;

struct Held {
    hit: Hit,
    /// The goal keeps the depth at which it was taken.
    depth: f32,
    goal: Option<Vec3>,
}

#[derive(Default)]
pub struct Grab {
    held: Option<Held>,
}

impl Grab {
    /// Returns whether anything was held.
    pub fn release(&mut self, link: &mut Link) -> bool {
        self.held.take().inspect(|_| link.change(Change::Input(Input::Release))).is_some()
    }

    pub fn interact(&mut self, pointer: Pointer, lens: &Lens, desk: &mut Desk) {
        if let Some(at) = pointer.pressed {
            self.held = nearest(lens, desk, at).map(|hit| Held { depth: aim::depth(lens, hit.point), hit, goal: None });
            if self.held.is_some() && !desk.state.playing && desk.link.is_settled(desk.state) {
                desk.link.send(Command::TogglePlaying);
            }
        }
        if pointer.released.is_some() {
            self.release(desk.link);
        }
        let (Some(held), Some(at)) = (&mut self.held, pointer.at) else { return };
        let goal = aim::probe(lens, at).at(held.depth);
        if held.goal.replace(goal) != Some(goal) {
            let (entity, spot) = (held.hit.entity.to_string(), held.hit.spot);
            desk.link.change(Change::Input(Input::Grab { entity, spot, goal }));
        }
    }

    pub fn paint(&self, painter: &Painter, pointer: Pointer, lens: &Lens, desk: &Desk) {
        let (Some(at), frame) = (pointer.at, &desk.state.frame) else { return };
        if let Some(held) = &self.held {
            let spot = held.hit.now(frame).filter(|hit| !matches!(hit.spot, Spot::Rest(_)));
            if let Some(spot) = spot.and_then(|hit| aim::seen(lens, hit.point)) {
                painter.line_segment([spot, at], (2.0, theme::ACCENT));
                painter.circle_filled(spot, 3.5, theme::ACCENT);
            }
            mark(painter, at, "");
        } else if let Some(hit) = aim::rigid_or_rope(lens, desk, at).filter(|hit| can_move(&frame.world, hit)) {
            mark(painter, aim::seen(lens, hit.point).unwrap_or(at), &hit.entity);
        }
    }
}

/// What is in front, if it can move.
fn nearest(lens: &Lens, desk: &Desk, at: Pos2) -> Option<Hit> {
    let deforming = aim::particle(lens, desk, at).map(|(lying, index)| Hit {
        spot: Spot::Rest(lying.surface.figure.rest_positions()[index]),
        point: lying.places[index],
        entity: lying.surface.entity,
    });
    // The nearest particle of a cloth on a table may be a little deeper than the table is under the pointer.
    let deforming = deforming.map(|hit| (0.97 * aim::depth(lens, hit.point), hit));
    let rigid = aim::rigid_or_rope(lens, desk, at).map(|hit| (aim::depth(lens, hit.point), hit));
    aim::least(deforming.into_iter().chain(rigid)).filter(|hit| can_move(&desk.state.frame.world, hit))
}

fn can_move(world: &World, hit: &Hit) -> bool {
    let entity = world.entities.get(&hit.entity);
    let mut line = std::iter::successors(entity, |entity| world.entities.get(entity.spec.parent.as_deref()?));
    !matches!(hit.spot, Spot::Offset(_)) || line.any(|entity| entity.spec.is_dynamic())
}
