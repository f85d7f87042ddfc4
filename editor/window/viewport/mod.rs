//! The view of the scene. The pointer goes to the first that wants it: the camera, a tool, the gizmo, then selection.

mod cameras;
mod compass;
mod header;
mod keyboard;
mod markers;
mod navigation;
mod selecting;

pub(super) use selecting::with_parts;

use super::desk::Desk;
use super::engine::{Command, Link};
use super::gizmo::{Gizmo, Tool};
use super::lens::Lens;
use super::picture::Picture;
use super::theme;
use super::tools::{Overlays, Tools};
use egui::emath::GuiRounding;
use egui::{Align2, Color32, FontId, Painter, Pos2, Rect, Response, Sense, Ui, pos2, vec2};
use glam::Vec3;
use halyard_runtime::Gpu;
use halyard_runtime::render::Renderer;
use halyard_runtime::simulation::view::Camera;
use markers::Markers;
use navigation::Gesture;
use selecting::Selecting;

const SELECTING: &str =
    "Click or drag a box to select  ·  Middle or Alt drag orbits, with Shift pans  ·  Right button flies  ·  F frames";
const BOXING: &str = "Shift adds to the selection  ·  Ctrl takes from it  ·  Esc cancels";

pub struct Viewport {
    pub picture: Picture,
    pub gizmo: Gizmo,
    pub tools: Tools,
    overlays: Overlays,
    selecting: Selecting,
    keyboard: keyboard::Keyboard,
    camera: Camera,
    followed: Option<cameras::Followed>,
    /// Whether the engine has yet to put the followed camera where the view is.
    awaits_camera: bool,
    gesture: Option<Gesture>,
    wants_framing: bool,
    /// The last of the engine's openings that was shown.
    opening: Option<u64>,
    has_asked_for_particles: bool,
    /// As last shown.
    pub lens: Option<Lens>,
}

impl Viewport {
    pub fn new(gpu: &Gpu, renderer: Renderer) -> Self {
        let (gizmo, selecting, camera, gesture, lens, tools, overlays) = Default::default();
        Self {
            picture: Picture::new(gpu, renderer),
            gizmo,
            tools,
            overlays,
            selecting,
            keyboard: Default::default(),
            camera,
            followed: None,
            awaits_camera: false,
            gesture,
            has_asked_for_particles: false,
            wants_framing: true,
            opening: None,
            lens,
        }
    }

    /// Fits the selection into the view, or the whole scene when there is none.
    pub fn frame_selection(&mut self) {
        self.wants_framing = !self.gizmo.is_dragging();
    }

    pub fn look_from(&mut self, side: Vec3) {
        compass::look_from(&mut self.camera, side);
    }

    pub fn choose(&mut self, tool: Tool) {
        (self.gizmo.tool, self.tools.in_hand) = (tool, None);
    }

    /// Takes back the drag under way. Returns whether there was one.
    pub fn cancel(&mut self, link: &mut Link) -> bool {
        self.gizmo.cancel(link) || self.selecting.cancel() || self.tools.cancel(link)
    }

    /// Whether a click or a box has yet to change the selection.
    pub fn is_picking(&self) -> bool {
        self.selecting.is_waiting()
    }

    pub fn show(&mut self, ui: &mut Ui, textures: &mut egui_wgpu::Renderer, desk: &mut Desk) {
        self.keyboard.forward(ui, desk);
        let was_picking = self.is_picking();
        self.selecting.collect(desk);
        if was_picking != self.is_picking() {
            // Panels that came earlier in this pass showed the old selection.
            ui.ctx().request_repaint();
        }
        ui.spacing_mut().item_spacing.y = 0.0;
        self.header(ui, desk);
        let rect = ui.available_rect_before_wrap().round_to_pixels(ui.pixels_per_point());
        if rect.size().min_elem() < 1.0 {
            return;
        }
        let response = ui.allocate_rect(rect, Sense::CLICK | Sense::DRAG);
        let is_opening = self.opening.replace(desk.state.openings) != Some(desk.state.openings);
        if is_opening {
            self.camera = Camera::default();
        }
        if std::mem::take(&mut self.wants_framing) {
            self.frame(desk, rect.aspect_ratio());
        }
        if is_opening {
            let senders = desk.state.replay.camera;
            self.camera = senders.unwrap_or(self.camera);
            self.look_through(desk.state.frame.world.cameras().next().filter(|_| senders.is_none()).cloned());
        }
        let navigating = self.navigate(&response);
        // A camera that is dragged while it is looked through would run away from the pointer.
        if !self.gizmo.is_dragging() {
            self.follow_camera(desk);
        }
        let lens = Lens { camera: self.camera, rect };
        self.lens = Some(lens);
        desk.link.note_camera(self.camera);

        let markers = Markers::new(&lens, desk);
        let is_transforming = self.gizmo.is_dragging() || self.selecting.is_boxing();
        let has_tool = !is_transforming && self.tools.interact(ui, &response, &lens, desk);
        if !navigating && !has_tool && !self.gizmo.interact(&response, &lens, desk) {
            self.selecting.interact(ui, &response, (&lens, &self.picture, &markers), desk);
        }

        let painter = ui.painter_at(rect);
        let layers = self.overlays.layers(&self.tools);
        let needs_particles = layers.pins || layers.wireframe || layers.strain || self.tools.needs_particles();
        if std::mem::replace(&mut self.has_asked_for_particles, needs_particles) != needs_particles {
            desk.link.send(Command::ShowParticles(needs_particles));
        }
        let texture = self.picture.update(ui, textures, (&lens, layers), desk);
        painter.image(texture, rect, Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0)), Color32::WHITE);
        self.overlays.paint(&painter, &lens, desk);
        markers.paint(&painter, response.hover_pos().filter(|_| !response.dragged() && !has_tool));
        if has_tool {
            self.tools.paint(&painter, &lens, desk);
            self.tools.settings(ui, rect.left_top() + vec2(8.0, 8.0));
        } else {
            self.gizmo.paint(&painter, &lens, desk);
        }
        self.selecting.paint(&painter);
        paint_hint(&painter, rect, self.hint(desk));
        self.paint_camera_name(&painter, rect);
        compass::show(ui, rect, &mut self.camera);
        super::panels::replay_notice(ui, rect, desk);
    }

    fn frame(&mut self, desk: &Desk, aspect: f32) {
        let world = &desk.state.frame.world;
        let (selected, hidden) = (with_parts(world, desk.selection.members()), with_parts(world, desk.hidden));
        let wanted = |name: &str| if selected.is_empty() { !hidden.contains(name) } else { selected.contains(name) };
        let entities = world.entities.iter().filter(|(name, _)| wanted(name));
        self.camera.frame(world, entities.map(|(_, entity)| entity), aspect);
    }

    /// Returns whether the camera has the pointer.
    fn navigate(&mut self, response: &Response) -> bool {
        if self.gizmo.is_dragging() || self.selecting.is_boxing() || self.tools.is_busy() {
            return false;
        }
        let mut lens = Lens { camera: self.camera, rect: response.rect };
        if response.hovered() || response.is_pointer_button_down_on() {
            self.gesture = response.ctx.input(Gesture::begun).or(self.gesture);
        }
        let gesture = self.gesture;
        gesture.inspect(|gesture| gesture.follow(&mut lens, response));
        self.gesture.take_if(|_| !response.ctx.input(|input| input.pointer.any_down()));
        navigation::scroll(&mut lens, response);
        self.camera = lens.camera;
        gesture.is_some()
    }

    fn hint(&self, desk: &Desk) -> &'static str {
        let boxing = self.selecting.is_boxing().then_some(BOXING);
        self.gesture
            .map(Gesture::hint)
            .or(boxing)
            .or(self.tools.hint(desk))
            .or_else(|| self.gizmo.hint(desk))
            .unwrap_or(SELECTING)
    }
}

/// Shows as many of the hint's clauses as fit.
fn paint_hint(painter: &Painter, rect: Rect, hint: &str) {
    let width = |text: &str| painter.layout_no_wrap(text.into(), FontId::proportional(12.0), theme::TEXT).size().x;
    let mut shorter = std::iter::successors(Some(hint), |text| Some(text.rsplit_once('·')?.0.trim_end()));
    if let Some(text) = shorter.find(|text| width(text) < rect.width() - 28.0) {
        theme::caption(painter, rect.left_bottom() + vec2(14.0, -12.0), Align2::LEFT_BOTTOM, text);
    }
}
