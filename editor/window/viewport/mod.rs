//! The 3D viewport. Pointer input goes to the first that takes it: the camera, a tool, a handle, then selection.

mod asset_drop;
mod cameras;
mod keyboard;
mod markers;
mod navigation;
mod orientation_gizmo;
mod selector;
mod toolbar;

pub(super) use asset_drop::DraggedAsset;
pub(super) use selector::with_parts;

use super::arrange::Repeat;
use super::characters::skeleton::Skeletons;
use super::context::EditorContext;
use super::engine::{Command, EngineHandle};
use super::gizmo::{Gizmo, Tool};
use super::projection::Projection;
use super::scene_texture::SceneTexture;
use super::theme;
use super::tools::{EndHandles, Overlays, PinOverlay, Tools};
use egui::emath::GuiRounding;
use egui::{Align2, Color32, FontId, Painter, Pos2, Rect, Response, Sense, Ui, pos2, vec2};
use glam::Vec3;
use halyard_runtime::Gpu;
use halyard_runtime::render::Renderer;
use halyard_runtime::simulation::view::Camera;
use markers::Markers;
use navigation::Gesture;
use selector::Selector;

const SELECT_HINT: &str =
    "Click or drag a box to select  ·  Middle or Alt drag orbits, with Shift pans  ·  Right button flies  ·  F frames";
const BOX_HINT: &str = "Shift adds to the selection  ·  Ctrl takes from it  ·  Esc cancels";

pub struct Viewport {
    pub scene_texture: SceneTexture,
    pub gizmo: Gizmo,
    pub tools: Tools,
    end_handles: EndHandles,
    overlays: Overlays,
    pin_overlay: PinOverlay,
    repeat: Option<Repeat>,
    selector: Selector,
    keyboard: keyboard::Keyboard,
    camera: Camera,
    followed: Option<cameras::Followed>,
    /// Whether the engine has yet to put the followed camera where the view is.
    awaits_camera: bool,
    gesture: Option<Gesture>,
    wants_framing: bool,
    /// The document generation that was last shown.
    generation: Option<u64>,
    has_asked_for_particles: bool,
    /// The projection of the last pass.
    pub projection: Option<Projection>,
}

impl Viewport {
    pub fn new(gpu: &Gpu, renderer: Renderer) -> Self {
        let (gizmo, selector, camera, gesture, projection, tools, overlays) = Default::default();
        Self {
            scene_texture: SceneTexture::new(gpu, renderer),
            gizmo,
            tools,
            end_handles: EndHandles::default(),
            overlays,
            pin_overlay: PinOverlay::default(),
            repeat: None,
            selector,
            keyboard: Default::default(),
            camera,
            followed: None,
            awaits_camera: false,
            gesture,
            has_asked_for_particles: false,
            wants_framing: true,
            generation: None,
            projection,
        }
    }

    /// Fits the selection into the view, or the whole scene when there is none.
    pub fn frame_selection(&mut self) {
        self.wants_framing = !self.gizmo.is_dragging();
    }

    pub fn look_from(&mut self, side: Vec3) {
        orientation_gizmo::look_from(&mut self.camera, side);
    }

    pub fn choose(&mut self, tool: Tool) {
        (self.gizmo.tool, self.tools.active, self.repeat) = (tool, None, None);
    }

    pub fn begin_repeat(&mut self, editor: &EditorContext) {
        if !self.gizmo.is_dragging() {
            (self.repeat, self.tools.active) = (Repeat::new(editor, self.camera.rotation() * Vec3::X), None);
        }
    }

    /// Cancels the drag in progress. Returns whether there was one.
    pub fn cancel(&mut self, engine: &mut EngineHandle) -> bool {
        self.repeat.take().is_some()
            || self.gizmo.cancel(engine)
            || self.end_handles.cancel()
            || self.selector.cancel()
            || self.tools.cancel(engine)
    }

    /// Whether a click or a box has yet to change the selection.
    pub fn is_picking(&self) -> bool {
        self.selector.is_waiting()
    }

    pub fn show(&mut self, ui: &mut Ui, textures: &mut egui_wgpu::Renderer, editor: &mut EditorContext) {
        self.keyboard.forward(ui, editor);
        let was_picking = self.is_picking();
        self.selector.collect(editor);
        if was_picking != self.is_picking() {
            // Panels that came earlier in this pass showed the old selection.
            ui.ctx().request_repaint();
        }
        ui.spacing_mut().item_spacing.y = 0.0;
        self.toolbar(ui, editor);
        let rect = ui.available_rect_before_wrap().round_to_pixels(ui.pixels_per_point());
        if rect.size().min_elem() < 1.0 {
            return;
        }
        let response = ui.allocate_rect(rect, Sense::CLICK | Sense::DRAG);
        let is_new_document =
            self.generation.replace(editor.state.document.generation) != Some(editor.state.document.generation);
        if is_new_document {
            self.camera = Camera::default();
        }
        if std::mem::take(&mut self.wants_framing) {
            self.frame(editor, rect.aspect_ratio());
        }
        if is_new_document {
            let recorded_camera = editor.state.replay.camera;
            self.camera = recorded_camera.unwrap_or(self.camera);
            self.look_through(editor.state.frame.world.cameras().next().filter(|_| recorded_camera.is_none()).cloned());
        }
        let navigating = self.navigate(&response);
        // A camera that is dragged while it is looked through would run away from the pointer.
        if !self.gizmo.is_dragging() {
            self.follow_camera(editor);
        }
        let projection = Projection { camera: self.camera, rect };
        self.projection = Some(projection);
        editor.engine.set_camera(self.camera);

        let skeletons = Skeletons::of_selection(editor);
        let markers = Markers::new(&projection, editor, &skeletons);
        let is_transforming = self.gizmo.is_dragging() || self.end_handles.is_dragging() || self.selector.is_boxing();
        let has_tool = !is_transforming && self.tools.interact(ui, &response, &projection, editor);
        self.repeat.take_if(|_| has_tool || is_new_document);
        if let Some(repeat) = self.repeat.as_mut().filter(|_| !navigating) {
            repeat.interact(&response, &projection, self.gizmo.grid(ui.ctx()));
        }
        let is_free = !navigating && !has_tool && self.repeat.is_none();
        let is_on_handle =
            is_free && !self.gizmo.is_dragging() && self.end_handles.interact(&response, &projection, editor);
        if is_free && !is_on_handle && !self.gizmo.interact(&response, &projection, editor) {
            self.selector.picks_all_colliders = self.overlays.layers(&self.tools).colliders;
            self.selector.interact(ui, &response, (&projection, &self.scene_texture, &markers), editor);
        }

        let painter = ui.painter_at(rect);
        let layers = self.overlays.layers(&self.tools);
        let needs_particles = layers.pins
            || layers.wireframe
            || layers.strain
            || layers.contacts
            || self.tools.needs_particles()
            || PinOverlay::needs_particles(editor)
            || self.end_handles.is_dragging();
        if std::mem::replace(&mut self.has_asked_for_particles, needs_particles) != needs_particles {
            editor.engine.send(Command::ShowParticles(needs_particles));
        }
        let texture = self.scene_texture.update(ui, textures, (&projection, layers, self.tools.heat_map()), editor);
        painter.image(texture, rect, Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0)), Color32::WHITE);
        self.overlays.paint(&painter, &projection, editor, &self.tools);
        self.pin_overlay.paint(&painter, &projection, editor, layers.pins);
        skeletons.paint(&painter, &projection);
        markers.paint(&painter, response.hover_pos().filter(|_| !response.dragged() && !has_tool && !is_on_handle));
        if has_tool {
            self.tools.paint(&painter, &projection, editor);
            self.tools.settings(ui, rect.left_top() + vec2(8.0, 8.0), editor);
        } else if let Some(repeat) = &mut self.repeat {
            repeat.paint(&painter, &projection);
            if repeat.settings(ui, rect.left_top() + vec2(8.0, 8.0), editor) {
                self.repeat = None;
                ui.ctx().request_repaint();
            }
        } else {
            self.gizmo.paint(&painter, &projection, editor);
            self.end_handles.paint(&painter, &projection, editor);
        }
        self.selector.paint(&painter);
        asset_drop::take(&response, &painter, &projection, editor, self.gizmo.grid(ui.ctx()));
        paint_hint(&painter, rect, self.hint(editor));
        self.paint_camera_name(&painter, rect);
        orientation_gizmo::show(ui, rect, &mut self.camera);
        super::panels::replay_notice(ui, rect, editor);
    }

    fn frame(&mut self, editor: &EditorContext, aspect: f32) {
        let world = &editor.state.frame.world;
        let (selected, hidden) = (with_parts(world, editor.selection.members()), with_parts(world, editor.hidden));
        let wanted = |name: &str| if selected.is_empty() { !hidden.contains(name) } else { selected.contains(name) };
        let entities = world.entities.iter().filter(|(name, _)| wanted(name));
        self.camera.frame(world, entities.map(|(_, entity)| entity), aspect);
    }

    /// Returns whether the camera has the pointer.
    fn navigate(&mut self, response: &Response) -> bool {
        if self.gizmo.is_dragging()
            || self.end_handles.is_dragging()
            || self.selector.is_boxing()
            || self.tools.is_busy()
            || self.repeat.as_ref().is_some_and(Repeat::is_dragging)
        {
            return false;
        }
        let mut projection = Projection { camera: self.camera, rect: response.rect };
        if response.hovered() || response.is_pointer_button_down_on() {
            self.gesture = response.ctx.input(Gesture::begun).or(self.gesture);
        }
        let gesture = self.gesture;
        gesture.inspect(|gesture| gesture.follow(&mut projection, response));
        self.gesture.take_if(|_| !response.ctx.input(|input| input.pointer.any_down()));
        navigation::scroll(&mut projection, response);
        self.camera = projection.camera;
        gesture.is_some()
    }

    fn hint(&self, editor: &EditorContext) -> &'static str {
        let boxing = self.selector.is_boxing().then_some(BOX_HINT);
        self.gesture
            .map(Gesture::hint)
            .or(boxing)
            .or(self.repeat.as_ref().map(|_| Repeat::HINT))
            .or(self.tools.hint(editor))
            .or_else(|| self.end_handles.hint(editor))
            .or_else(|| self.gizmo.hint(editor))
            .unwrap_or(SELECT_HINT)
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
