//! The cut tool: a straight stroke on the screen, which cuts at every depth. It acts on the run alone.

use super::aim::{self, Hit, Line};
use super::{Pointer, mark};
use crate::window::desk::Desk;
use crate::window::engine::Change;
use crate::window::lens::Lens;
use crate::window::theme;
use egui::{Painter, Pos2, Rect};
use halyard_runtime::physics::Spot;
use halyard_runtime::simulation::Input;
use halyard_runtime::simulation::view::Bounds;

/// Points. A shorter stroke is a click, and cuts nothing.
const SHORTEST: f32 = 4.0;

#[derive(Default)]
pub struct Cut {
    start: Option<Pos2>,
}

impl Cut {
    pub fn abandon(&mut self) -> bool {
        self.start.take().is_some()
    }

    pub fn interact(&mut self, pointer: Pointer, lens: &Lens, desk: &mut Desk) {
        self.start = pointer.pressed.or(self.start);
        let Some(end) = pointer.released else { return };
        let Some(start) = self.start.take().filter(|start| start.distance(end) >= SHORTEST) else { return };
        let severed = crossings(lens, desk, [start, end]).into_iter().filter_map(|hit| match hit.spot {
            Spot::Along(along) => Some(Input::Sever { entity: hit.entity.to_string(), along }),
            _ => None,
        });
        let frame = &desk.state.frame;
        let slashed = aim::surfaces(desk).filter_map(|surface| {
            frame.world.entities.get(&surface.entity)?.spec.cloth.as_ref()?;
            let [min, max] = aim::bounds(frame, surface)?;
            let corners = Bounds { min, max }.corners();
            let outline: Option<Vec<_>> = corners.iter().map(|&corner| aim::seen(lens, corner)).collect();
            let stroke = Rect::from_two_pos(start, end);
            // With a metre to spare, since the cloth moves on before the cut reaches it.
            let reach = corners.iter().map(|&corner| aim::depth(lens, corner)).fold(0.0, f32::max) + 1.0;
            let [from, to] = [start, end].map(|at| aim::probe(lens, at));
            let blade = [from.origin, from.at(reach), to.at(reach)];
            let is_near = outline.is_none_or(|outline| Rect::from_points(&outline).intersects(stroke));
            is_near.then(|| Input::Slash { entity: surface.entity.to_string(), blade })
        });
        for input in severed.chain(slashed).collect::<Vec<_>>() {
            desk.link.change(Change::Input(input));
        }
    }

    pub fn paint(&self, painter: &Painter, pointer: Pointer, lens: &Lens, desk: &Desk) {
        let (Some(start), Some(end)) = (self.start, pointer.at) else { return };
        painter.line_segment([start, end], (4.0, theme::BACKDROP));
        painter.line_segment([start, end], (2.0, theme::ERROR));
        let crossings = crossings(lens, desk, [start, end]);
        crossings.iter().filter_map(|hit| aim::seen(lens, hit.point)).for_each(|at| mark(painter, at, ""));
    }
}

/// Where ropes and springs pass under a stroke.
fn crossings(lens: &Lens, desk: &Desk, [start, end]: [Pos2; 2]) -> Vec<Hit> {
    let (way, mut hits) = (end - start, Vec::new());
    for line in Line::all(&desk.state.frame).filter(|line| !desk.hidden.contains(line.entity)) {
        for ends in line.segments() {
            let [Some(near), Some(far)] = ends.map(|end| aim::seen(lens, end.0)) else { continue };
            let [before, after] = [near, far].map(|at| (at - start).dot(way.rot90()));
            let share = before / (before - after);
            let is_under = (0.0..=way.length_sq()).contains(&(near.lerp(far, share) - start).dot(way));
            if (before > 0.0) != (after > 0.0) && is_under {
                hits.push(line.within(ends, aim::unforeshortened(lens, ends.map(|end| end.0), share)));
            }
        }
    }
    hits
}
