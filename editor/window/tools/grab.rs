//! The grab tool. It changes the simulation and is recorded, but does not change the document.

use super::picking::{self, Hit};
use super::{Pointer, mark};
use crate::window::context::EditorContext;
use crate::window::engine::{Change, Command, EngineHandle};
use crate::window::projection::Projection;
use crate::window::theme;
use egui::{Painter, Pos2};
use glam::Vec3;
use halyard_runtime::physics::{GrabPoint, World};
use halyard_runtime::simulation::Input;

struct Grabbed {
    hit: Hit,
    /// The goal stays at the view depth of the first press.
    depth: f32,
    goal: Option<Vec3>,
}

#[derive(Default)]
pub struct Grab {
    grabbed: Option<Grabbed>,
}

impl Grab {
    /// Returns whether anything was held.
    pub fn release(&mut self, engine: &mut EngineHandle) -> bool {
        self.grabbed.take().inspect(|_| engine.change(Change::Input(Input::Release))).is_some()
    }

    pub fn interact(&mut self, pointer: Pointer, projection: &Projection, editor: &mut EditorContext) {
        if let Some(at) = pointer.pressed {
            self.grabbed = nearest(projection, editor, at).map(|hit| Grabbed {
                depth: picking::depth(projection, hit.point),
                hit,
                goal: None,
            });
            if self.grabbed.is_some() && !editor.state.transport.playing && editor.engine.is_settled(editor.state) {
                editor.engine.send(Command::TogglePlaying);
            }
        }
        if pointer.released.is_some() {
            self.release(editor.engine);
        }
        let (Some(grabbed), Some(at)) = (&mut self.grabbed, pointer.at) else { return };
        let goal = picking::probe(projection, at).at(grabbed.depth);
        if grabbed.goal.replace(goal) != Some(goal) {
            let (entity, spot) = (grabbed.hit.entity.to_string(), grabbed.hit.spot);
            editor.engine.change(Change::Input(Input::Grab { entity, spot, goal }));
        }
    }

    pub fn paint(&self, painter: &Painter, pointer: Pointer, projection: &Projection, editor: &EditorContext) {
        let (Some(at), frame) = (pointer.at, &editor.state.frame) else { return };
        if let Some(grabbed) = &self.grabbed {
            let spot = grabbed.hit.now(frame).filter(|hit| !matches!(hit.spot, GrabPoint::Rest(_)));
            if let Some(spot) = spot.and_then(|hit| projection.project_world(hit.point)) {
                painter.line_segment([spot, at], (2.0, theme::ACCENT));
                painter.circle_filled(spot, 3.5, theme::ACCENT);
            }
            mark(painter, at, "");
        } else if let Some(hit) =
            picking::rigid_or_rope(projection, editor, at).filter(|hit| can_move(&frame.world, hit))
        {
            mark(painter, projection.project_world(hit.point).unwrap_or(at), &hit.entity);
        }
    }
}

/// The frontmost hit, if it can move.
fn nearest(projection: &Projection, editor: &EditorContext, at: Pos2) -> Option<Hit> {
    let deforming = picking::particle(projection, editor, at).map(|(readback, index)| Hit {
        spot: GrabPoint::Rest(readback.surface.topology.rest_positions()[index]),
        point: readback.positions[index],
        entity: readback.surface.entity,
    });
    // Bias towards particles: on a table, a cloth's nearest particle may be slightly deeper than the table under the
    // pointer.
    let deforming = deforming.map(|hit| (picking::biased_depth(projection, hit.point, -0.03), hit));
    let rigid = picking::rigid_or_rope(projection, editor, at).map(|hit| (picking::depth(projection, hit.point), hit));
    picking::min_by_score(deforming.into_iter().chain(rigid)).filter(|hit| can_move(&editor.state.frame.world, hit))
}

fn can_move(world: &World, hit: &Hit) -> bool {
    let entity = world.entities.get(&hit.entity);
    let mut line = std::iter::successors(entity, |entity| world.entities.get(entity.spec.parent.as_deref()?));
    !matches!(hit.spot, GrabPoint::Offset(_)) || line.any(|entity| entity.spec.is_dynamic())
}
