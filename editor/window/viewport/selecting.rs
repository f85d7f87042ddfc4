//! Selecting by click and by box. Answers from the GPU take effect in the order that they were asked for.

use super::markers::Markers;
use crate::window::desk::Desk;
use crate::window::lens::{Lens, released_at};
use crate::window::picture::{Answer, Picture};
use crate::window::theme;
use egui::{Modifiers, Painter, PointerButton, Pos2, Rect, Response, StrokeKind, Ui};
use halyard_runtime::physics::World;
use halyard_runtime::render::Hit;
use std::collections::{BTreeSet, VecDeque};
use std::sync::Arc;

type Names = BTreeSet<Arc<str>>;

enum Question {
    /// A marker lies over whatever the GPU finds.
    Click {
        answer: Answer<Option<Hit>>,
        marked: Option<Arc<str>>,
        is_double: bool,
    },
    Box {
        answer: Answer<Names>,
        marked: Vec<Arc<str>>,
    },
}

#[derive(Default)]
pub struct Selecting {
    /// Where the box began, and where the pointer has it.
    corners: Option<[Pos2; 2]>,
    asked: VecDeque<(Question, Modifiers)>,
}

impl Selecting {
    /// Drops the box. Returns whether there was one.
    pub fn cancel(&mut self) -> bool {
        self.corners.take().is_some()
    }

    pub fn is_boxing(&self) -> bool {
        self.corners.is_some()
    }

    pub fn is_waiting(&self) -> bool {
        !self.asked.is_empty()
    }

    pub fn interact(
        &mut self,
        ui: &Ui,
        response: &Response,
        (lens, picture, markers): (&Lens, &Picture, &Markers),
        desk: &Desk,
    ) {
        let (pressed_at, pointer, modifiers) = ui.input(|input| {
            (input.pointer.press_origin(), released_at(input).or(input.pointer.latest_pos()), input.modifiers)
        });
        if response.drag_started_by(PointerButton::Primary) {
            self.corners = pressed_at.map(|point| [point; 2]);
        }
        if let Some([_, corner]) = &mut self.corners {
            *corner = lens.rect.clamp(pointer.unwrap_or(*corner));
        }
        if let Some([from, to]) = self.corners.take_if(|_| !response.dragged()) {
            let rect = Rect::from_two_pos(from, to);
            let (answer, marked) = (picture.pick_within(ui, desk.state, lens, rect), markers.within(rect));
            self.asked.push_back((Question::Box { answer, marked }, modifiers));
        } else if let Some(point) = pointer.filter(|_| response.clicked()) {
            let (answer, marked) = (picture.pick(ui, desk.state, lens, point), markers.at(point));
            let is_double = response.double_clicked() || response.triple_clicked();
            self.asked.push_back((Question::Click { answer, marked, is_double }, modifiers));
        }
    }

    /// Changes the selection by the answers that have come.
    pub fn collect(&mut self, desk: &mut Desk) {
        let world = &desk.state.frame.world;
        while let Some((question, modifiers)) = self.asked.front() {
            match question {
                Question::Click { answer, marked, is_double } => {
                    let Some(hit) = answer.take() else { return };
                    let name = marked.clone().or(hit.map(|hit| hit.entity));
                    let name = name.map(|name| if *is_double { name } else { whole(world, name) });
                    if modifiers.shift || modifiers.command {
                        name.into_iter().for_each(|name| desk.selection.toggle(name));
                    } else {
                        desk.selection.set(name);
                    }
                }
                Question::Box { answer, marked } => {
                    let Some(shown) = answer.take() else { return };
                    // Nearly every box has the floor behind it.
                    let names = shown.into_iter().filter(|name| !is_floor(world, name)).chain(marked.iter().cloned());
                    let names: Names = names.map(|name| whole(world, name)).collect();
                    match (modifiers.shift, modifiers.command) {
                        (true, _) => desk.selection.extend(names),
                        (_, true) => desk.selection.retain(|name| !names.contains(name)),
                        _ => desk.selection.set(names),
                    }
                }
            }
            self.asked.pop_front();
        }
    }

    pub fn paint(&self, painter: &Painter) {
        if let Some([from, to]) = self.corners {
            let (rect, fill) = (Rect::from_two_pos(from, to), theme::ACCENT.gamma_multiply(0.12));
            painter.rect(rect, 0, fill, (1.0, theme::ACCENT), StrokeKind::Inside);
        }
    }
}

fn is_floor(world: &World, name: &str) -> bool {
    world.entities.get(name).is_some_and(|entity| entity.spec.is_floor())
}

fn is_placer(world: &World, name: &str) -> bool {
    world.entities.get(name).is_some_and(|entity| entity.spec.prefab.is_some())
}

/// The outermost placed prefab that `name` is a part of, or else itself.
fn whole(world: &World, name: Arc<str>) -> Arc<str> {
    let placer = name.match_indices('/').map(|(end, _)| &name[..end]).find(|start| is_placer(world, start));
    placer.map_or_else(|| name.clone(), Arc::from)
}

/// `names`, and the parts of those that place a prefab.
pub fn with_parts(world: &World, names: &Names) -> Names {
    let parts = names.iter().filter(|name| is_placer(world, name)).flat_map(|placer| {
        let start: Arc<str> = format!("{placer}/").into();
        world.entities.range(start.clone()..).map(|(name, _)| name).take_while(move |name| name.starts_with(&*start))
    });
    names.iter().chain(parts).cloned().collect()
}
