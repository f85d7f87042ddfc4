//! Click and box selection. GPU picks are applied in the order that they were requested.

use super::markers::Markers;
use crate::window::characters;
use crate::window::context::EditorContext;
use crate::window::projection::{Projection, released_at};
use crate::window::scene_texture::{PendingPick, SceneTexture};
use crate::window::selection::live_entities;
use crate::window::theme;
use egui::{Modifiers, Painter, PointerButton, Pos2, Rect, Response, StrokeKind, Ui};
use glam::Vec3;
use halyard_runtime::physics::World;
use halyard_runtime::render::Hit;
use halyard_runtime::simulation::view::PosedCharacter;
use std::collections::{BTreeSet, VecDeque};
use std::sync::Arc;

type Names = BTreeSet<Arc<str>>;

enum PickRequest {
    /// A marker takes priority over the GPU's result.
    Click {
        pick: PendingPick<Option<Hit>>,
        marked: Option<Arc<str>>,
        /// The invisible collider under the pointer, if it is shown, with where it is hit.
        collider: Option<(Arc<str>, Vec3)>,
        forward: Vec3,
        is_double: bool,
    },
    Box {
        pick: PendingPick<Names>,
        marked: Vec<Arc<str>>,
    },
}

#[derive(Default)]
pub struct Selector {
    /// The box's starting corner and current corner.
    corners: Option<[Pos2; 2]>,
    pending: VecDeque<(PickRequest, Modifiers)>,
    /// Whether the overlay shows the invisible colliders that the selection does not.
    pub picks_all_colliders: bool,
}

impl Selector {
    /// Cancels the box. Returns whether there was one.
    pub fn cancel(&mut self) -> bool {
        self.corners.take().is_some()
    }

    pub fn is_boxing(&self) -> bool {
        self.corners.is_some()
    }

    pub fn is_waiting(&self) -> bool {
        !self.pending.is_empty()
    }

    pub fn interact(
        &mut self,
        ui: &Ui,
        response: &Response,
        (projection, scene_texture, markers): (&Projection, &SceneTexture, &Markers),
        editor: &EditorContext,
    ) {
        let (pressed_at, pointer, modifiers) = ui.input(|input| {
            (input.pointer.press_origin(), released_at(input).or(input.pointer.latest_pos()), input.modifiers)
        });
        if response.drag_started_by(PointerButton::Primary) {
            self.corners = pressed_at.map(|point| [point; 2]);
        }
        if let Some([_, corner]) = &mut self.corners {
            *corner = projection.rect.clamp(pointer.unwrap_or(*corner));
        }
        if let Some([from, to]) = self.corners.take_if(|_| !response.dragged()) {
            let rect = Rect::from_two_pos(from, to);
            let (pick, marked) = (scene_texture.pick_within(ui, editor.state, projection, rect), markers.within(rect));
            self.pending.push_back((PickRequest::Box { pick, marked }, modifiers));
        } else if let Some(point) = pointer.filter(|_| response.clicked()) {
            let (pick, marked) = (scene_texture.pick(ui, editor.state, projection, point), markers.at(point));
            let is_double = response.double_clicked() || response.triple_clicked();
            let collider = characters::collider_at(projection, editor, point, self.picks_all_colliders);
            let request = PickRequest::Click { pick, marked, collider, forward: projection.forward(), is_double };
            self.pending.push_back((request, modifiers));
        }
    }

    /// Applies the picks that have completed.
    pub fn collect(&mut self, editor: &mut EditorContext) {
        let world = &editor.state.frame.world;
        while let Some((request, modifiers)) = self.pending.front() {
            match request {
                PickRequest::Click { pick, marked, collider, forward, is_double } => {
                    let Some(hit) = pick.take() else { return };
                    let (toggles, owner) =
                        (modifiers.shift || modifiers.command, |name: &str| character_of(world, name));
                    // A character's colliders lie in its skin. A double click reaches the mesh.
                    let collider = collider.clone().filter(|(name, point)| match &hit {
                        Some(hit) if owner(name).is_some() && owner(name) == owner(&hit.entity) => !is_double,
                        Some(hit) => (*point - hit.point).dot(*forward) < 0.0,
                        None => true,
                    });
                    let shown = marked.clone().or(collider.map(|(name, _)| name));
                    // One click takes a joint or a collider of a character that is open, unless it drops the whole.
                    let is_open = shown.as_deref().and_then(owner).is_some_and(|character| {
                        let is_selected = characters::selected(editor).iter().any(|it| *it.name == character);
                        is_selected && !(toggles && editor.selection.contains(&character))
                    });
                    let name = shown.or(hit.map(|hit| hit.entity));
                    let name =
                        name.map(|name| if *is_double || is_open { name } else { outermost_instance(world, name) });
                    if toggles {
                        name.into_iter().for_each(|name| editor.selection.toggle(name));
                    } else {
                        editor.selection.set(name);
                    }
                }
                PickRequest::Box { pick, marked } => {
                    let Some(shown) = pick.take() else { return };
                    // Skip the floor, which is behind nearly every box.
                    let names = shown.into_iter().filter(|name| !is_floor(world, name)).chain(marked.iter().cloned());
                    let names: Names = names.map(|name| outermost_instance(world, name)).collect();
                    match (modifiers.shift, modifiers.command) {
                        (true, _) => editor.selection.extend(names),
                        (_, true) => editor.selection.retain(|name| !names.contains(name)),
                        _ => editor.selection.set(names),
                    }
                }
            }
            self.pending.pop_front();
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

fn character_of(world: &World, name: &str) -> Option<Arc<str>> {
    PosedCharacter::containing(world, name).map(|character| character.name.clone())
}

fn is_instance(world: &World, name: &str) -> bool {
    world.entities.get(name).is_some_and(|entity| entity.spec.has_parts())
}

/// The outermost prefab instance that contains `name`, or else `name` itself.
fn outermost_instance(world: &World, name: Arc<str>) -> Arc<str> {
    let instance = name.match_indices('/').map(|(end, _)| &name[..end]).find(|start| is_instance(world, start));
    instance.map_or_else(|| name.clone(), Arc::from)
}

/// `names`, plus the parts of any prefab instances among them.
pub fn with_parts(world: &World, names: &Names) -> Names {
    let parts = live_entities(world, names).filter(|entity| entity.spec.has_parts()).flat_map(|instance| {
        let start: Arc<str> = format!("{}/", instance.spec.name).into();
        world.entities.range(start.clone()..).map(|(name, _)| name).take_while(move |name| name.starts_with(&*start))
    });
    let mut all = names.clone();
    all.extend(parts.cloned());
    all
}
