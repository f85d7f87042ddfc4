//! The view of the scene: its camera, clicks that select, markers for entities with no shape, and the gizmo.

use super::desk::Desk;
use super::gizmo::Gizmo;
use super::lens::{Lens, released_at};
use super::picture::{Answer, Picture};
use super::theme;
use egui::emath::GuiRounding;
use egui::{Align2, Color32, Painter, PointerButton, Pos2, Rect, Response, Sense, Shape, Ui, pos2, vec2};
use halyard_runtime::Gpu;
use halyard_runtime::render::{Camera, Hit, Renderer, end_points, has_own_place};
use halyard_runtime::sim::{Reading, World};
use std::sync::Arc;

const RADIANS_PER_POINT: f32 = 0.006;
const ZOOM_PER_POINT: f32 = 0.003;
const MARKER_RADIUS: f32 = 6.0;
const HINT: &str = "Drag to orbit   ·   Shift-drag to pan   ·   Scroll to zoom   ·   Click to select";

pub struct Viewport {
    pub picture: Picture,
    pub gizmo: Gizmo,
    camera: Camera,
    wants_framing: bool,
    asked: Option<Answer<Option<Hit>>>,
    /// As last shown.
    pub lens: Option<Lens>,
}

impl Viewport {
    pub fn new(gpu: &Gpu, renderer: Renderer) -> Self {
        let picture = Picture::new(gpu, renderer);
        Self {
            picture,
            gizmo: Gizmo::default(),
            camera: Camera::default(),
            wants_framing: true,
            asked: None,
            lens: None,
        }
    }

    /// Fits the selection into the view, or the whole scene when there is none.
    pub fn frame_selection(&mut self) {
        self.wants_framing = !self.gizmo.is_dragging();
    }

    pub fn show(&mut self, ui: &mut Ui, textures: &mut egui_wgpu::Renderer, desk: &mut Desk) {
        if let Some(picked) = self.asked.as_ref().and_then(Answer::take) {
            desk.selection.set(picked.map(|hit| hit.entity));
        }
        let (state, selection, link) = (desk.state, &desk.selection.active().cloned(), &mut *desk.link);
        let rect = ui.available_rect_before_wrap().round_to_pixels(ui.pixels_per_point());
        if rect.size().min_elem() < 1.0 {
            return;
        }
        let response = ui.allocate_rect(rect, Sense::CLICK | Sense::DRAG);
        let world = &state.frame.world;
        let selected = selection.as_ref().and_then(|name| world.entities.get(name));
        if std::mem::take(&mut self.wants_framing) {
            match selected {
                Some(entity) => self.camera.frame(world, [entity], rect.aspect_ratio()),
                None => self.camera.frame(world, world.entities.values(), rect.aspect_ratio()),
            }
        }
        let movable = selected.filter(|entity| state.replay_ticks.is_none() && has_own_place(&entity.spec));
        let on_gizmo = self.gizmo.interact(&response, &Lens { camera: self.camera, rect }, world, movable, link);
        if !self.gizmo.is_dragging() {
            self.navigate(ui, &response);
        }

        let lens = Lens { camera: self.camera, rect };
        self.lens = Some(lens);
        let painter = ui.painter_at(rect);
        let texture = self.picture.update(ui, textures, &lens, desk);
        painter.image(texture, rect, Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0)), Color32::WHITE);
        let marked = markers(&painter, &lens, world, selection, ui.input(released_at).or(response.hover_pos()));
        self.gizmo.paint(&painter, &lens, movable);
        if rect.width() > 420.0 {
            theme::caption(&painter, rect.left_bottom() + vec2(14.0, -12.0), Align2::LEFT_BOTTOM, HINT);
        }

        if let Some(point) = ui.input(released_at).filter(|_| response.clicked() && !on_gizmo) {
            match marked {
                Some(name) => desk.selection.only(name),
                None => self.asked = Some(self.picture.pick(ui, state, &lens, point)),
            }
        }
    }

    fn navigate(&mut self, ui: &Ui, response: &Response) {
        let (moved, rect) = (response.drag_delta(), response.rect);
        if response.dragged_by(PointerButton::Middle) || ui.input(|input| input.modifiers.shift) {
            self.camera.pan(Lens { camera: self.camera, rect }.to_screen(moved), rect.aspect_ratio());
        } else {
            self.camera.orbit(glam::vec2(-moved.x, moved.y) * RADIANS_PER_POINT);
        }
        if response.hovered() {
            self.camera.zoom(
                ui.input(|input| input.zoom_delta() * (input.smooth_scroll_delta.y * ZOOM_PER_POINT).exp()),
                glam::Vec2::ZERO,
                1.0,
            );
        }
    }
}

/// Draws a diamond at each entity that has nothing else to show, and a dot at each joint that holds. Returns the one
/// under the pointer.
fn markers(
    painter: &Painter,
    lens: &Lens,
    world: &World,
    selection: &Option<Arc<str>>,
    pointer: Option<Pos2>,
) -> Option<Arc<str>> {
    let mut hovered: Option<(&Arc<str>, Pos2)> = None;
    let bare = world.entities.iter().filter(|(_, entity)| !entity.spec.has_surface());
    for (name, entity) in bare {
        let (is_selected, is_joint) = (selection.as_ref() == Some(name), entity.spec.joint.is_some());
        let place = if is_joint {
            let holds = entity.reading("broken") != Some(Reading::Flag(true));
            end_points(world, entity).next().filter(|_| holds || is_selected)
        } else {
            has_own_place(&entity.spec).then_some(entity.world_from_local.translation)
        };
        let Some(at) = place.and_then(|place| lens.project(lens.camera.to_eye(place))) else { continue };
        let fill = if is_selected { theme::ACCENT } else { Color32::from_white_alpha(210) };
        if is_joint {
            painter.circle(at, 0.55 * MARKER_RADIUS, fill, (1.0, theme::BACKDROP));
        } else {
            let corners = [vec2(0.0, -1.0), vec2(1.0, 0.0), vec2(0.0, 1.0), vec2(-1.0, 0.0)];
            let corners = corners.map(|corner| at + corner * MARKER_RADIUS);
            painter.add(Shape::convex_polygon(corners.to_vec(), fill, (1.0, theme::BACKDROP)));
        }
        let reach = |pointer: Pos2| hovered.map_or(MARKER_RADIUS + 4.0, |(_, nearest)| nearest.distance(pointer));
        if pointer.is_some_and(|pointer| at.distance(pointer) < reach(pointer)) {
            hovered = Some((name, at));
        }
    }
    let (name, at) = hovered?;
    theme::caption(painter, at + vec2(16.0, 0.0), Align2::LEFT_CENTER, name);
    Some(name.clone())
}
