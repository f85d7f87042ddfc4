//! The cut tool: a straight stroke on the screen, which cuts at every depth. It changes the simulation, not the
//! document.

use super::picking::{self, Hit, Polyline};
use super::{Pointer, mark};
use crate::window::context::EditorContext;
use crate::window::engine::Change;
use crate::window::projection::Projection;
use crate::window::theme;
use egui::{Painter, Pos2, Rect};
use halyard_runtime::physics::GrabPoint;
use halyard_runtime::simulation::Input;
use halyard_runtime::simulation::view::Bounds;

/// In points. A shorter stroke is a click, and cuts nothing.
const MIN_STROKE_LENGTH: f32 = 4.0;

#[derive(Default)]
pub struct Cut {
    start: Option<Pos2>,
}

impl Cut {
    pub fn reset(&mut self) -> bool {
        self.start.take().is_some()
    }

    pub fn interact(&mut self, pointer: Pointer, projection: &Projection, editor: &mut EditorContext) {
        self.start = pointer.pressed.or(self.start);
        let Some(end) = pointer.released else { return };
        let Some(start) = self.start.take().filter(|start| start.distance(end) >= MIN_STROKE_LENGTH) else { return };
        let severed = crossings(projection, editor, [start, end]).into_iter().filter_map(|hit| match hit.spot {
            GrabPoint::Along(along) => Some(Input::Sever { entity: hit.entity.to_string(), along }),
            _ => None,
        });
        let frame = &editor.state.frame;
        let slashed = picking::surfaces(editor).filter_map(|surface| {
            frame.world.entities.get(&surface.entity)?.spec.cloth.as_ref()?;
            let [min, max] = picking::bounds(frame, surface)?;
            let corners = Bounds { min, max }.corners();
            let outline: Option<Vec<_>> = corners.iter().map(|&corner| projection.project_world(corner)).collect();
            let stroke = Rect::from_two_pos(start, end);
            // Add a metre of margin, since the cloth moves before the cut is applied.
            let blade_depth =
                corners.iter().map(|&corner| picking::depth(projection, corner)).fold(0.0, f32::max) + 1.0;
            let [from, to] = [start, end].map(|at| picking::probe(projection, at));
            // Orthographic rays start so far back that a triangle is nearly the strip between them.
            let blade = [from.origin.midpoint(to.origin), from.at(blade_depth), to.at(blade_depth)];
            let is_near = outline.is_none_or(|outline| Rect::from_points(&outline).intersects(stroke));
            is_near.then(|| Input::Slash { entity: surface.entity.to_string(), blade })
        });
        for input in severed.chain(slashed).collect::<Vec<_>>() {
            editor.engine.change(Change::Input(input));
        }
    }

    pub fn paint(&self, painter: &Painter, pointer: Pointer, projection: &Projection, editor: &EditorContext) {
        let (Some(start), Some(end)) = (self.start, pointer.at) else { return };
        painter.line_segment([start, end], (4.0, theme::BACKDROP));
        painter.line_segment([start, end], (2.0, theme::ERROR));
        let crossings = crossings(projection, editor, [start, end]);
        crossings.iter().filter_map(|hit| projection.project_world(hit.point)).for_each(|at| mark(painter, at, ""));
    }
}

/// Where ropes and springs pass under a stroke.
fn crossings(projection: &Projection, editor: &EditorContext, [start, end]: [Pos2; 2]) -> Vec<Hit> {
    let (direction, mut hits) = (end - start, Vec::new());
    for line in Polyline::all(&editor.state.frame).filter(|line| !editor.hidden.contains(line.entity)) {
        for ends in line.segments() {
            let [Some(near), Some(far)] = ends.map(|end| projection.project_world(end.0)) else { continue };
            let [before, after] = [near, far].map(|at| (at - start).dot(direction.rot90()));
            let fraction = before / (before - after);
            let is_under = (0.0..=direction.length_sq()).contains(&(near.lerp(far, fraction) - start).dot(direction));
            if (before > 0.0) != (after > 0.0) && is_under {
                hits.push(line.within(ends, picking::perspective_correct(projection, ends.map(|end| end.0), fraction)));
            }
        }
    }
    hits
}
