//! Repeats the selection along a line. The copies are previewed as boxes, and the scene is untouched until they are
//! applied.

use super::Assemblies;
use crate::window::clipboard::{expanded_scene, selected};
use crate::window::context::EditorContext;
use crate::window::gizmo::{PointHandle, Snap};
use crate::window::number_field::NumberField;
use crate::window::placement::rounded;
use crate::window::projection::Projection;
use crate::window::tools::picking::{draw_box, draw_polyline};
use crate::window::{posed_shape, theme};
use egui::{Area, Id, Key, Painter, Pos2, Response, RichText, Ui};
use glam::{Quat, Vec3};
use halyard_runtime::scene::{Edit, Entity, IncludeConnections, MAX_COORDINATE, Pose, Scene};
use halyard_runtime::simulation::view::{Bounds, has_own_position};
use std::collections::BTreeSet;
use std::sync::Arc;

const MAX_COUNT: u32 = 1000;

pub struct Repeat {
    /// The selection that it was begun on.
    names: Vec<Arc<str>>,
    bounds: Bounds,
    /// The position of the last selected entity, which is where the line starts.
    start: Vec3,
    /// With the original.
    count: u32,
    step: Vec3,
    /// Whether a change of count keeps the end point, and not the step.
    keeps_end: bool,
    handle: PointHandle,
}

impl Repeat {
    pub const HINT: &str =
        "Drag the arrows to place the last copy  ·  Enter applies  ·  Esc cancels  ·  Ctrl flips Snap";

    /// It starts along the level axis that is nearest to `right`.
    pub fn new(editor: &EditorContext, right: Vec3) -> Option<Self> {
        let moving = Assemblies::of_selection(editor).moving;
        let start = moving.last()?.root.world_from_local.translation;
        let bounds = moving.iter().map(|it| posed_shape::bounds(&it.shapes)).reduce(Bounds::union)?;
        let axis = if right.x.abs() >= right.z.abs() { 0 } else { 2 };
        let spacing = rounded(1.25 * (bounds.max - bounds.min)[axis] + 0.125, 0.25).max(0.5);
        let (names, step) = (editor.selection.names().into(), Vec3::AXES[axis] * spacing * right[axis].signum() + 0.0);
        Some(Self { names, bounds, start, count: 4, step, keeps_end: true, handle: PointHandle::default() })
    }

    pub fn is_dragging(&self) -> bool {
        self.handle.is_dragging()
    }

    fn end(&self) -> Vec3 {
        self.start + self.step * (self.count - 1) as f32
    }

    fn set_end(&mut self, end: Vec3) {
        self.step = (end - self.start) / (self.count - 1) as f32;
    }

    pub fn interact(&mut self, response: &Response, projection: &Projection, snap: Option<Snap>) {
        if let Some(end) = self.handle.interact(response, projection, self.end(), snap) {
            self.set_end(end);
        }
    }

    pub fn paint(&self, painter: &Painter, projection: &Projection) {
        draw_polyline(painter, projection, [self.start, self.end()], 1.0, theme::TEXT);
        for copy in 1..self.count {
            draw_box(painter, projection, self.bounds, Pose::from_translation(self.step * copy as f32));
        }
        self.handle.paint(painter, projection, self.end());
    }

    /// Shows its settings in a panel whose top left corner is `at`. Returns whether it is finished.
    pub fn settings(&mut self, ui: &Ui, at: Pos2, editor: &mut EditorContext) -> bool {
        let mut is_applied = ui.input(|input| input.key_pressed(Key::Enter))
            && ui.memory(|it| it.focused().is_none() && it.top_modal_layer().is_none());
        let mut is_cancelled = self.names != editor.selection.names() || !editor.can_edit();
        Area::new(Id::unique("repeat")).fixed_pos(at).fade_in(false).show(ui.ctx(), |ui| {
            theme::bar().corner_radius(6).inner_margin(6).show(ui, |ui| {
                ui.horizontal(|ui| {
                    self.fields(ui);
                    is_applied |= theme::main_button(ui, "Apply").clicked();
                    is_cancelled |= ui.button("Cancel").clicked();
                })
            })
        });
        if is_applied && !is_cancelled {
            self.apply(editor);
        }
        is_applied || is_cancelled
    }

    fn fields(&mut self, ui: &mut Ui) {
        let (label, end) = (ui.label("Count"), self.end());
        let count = ui.add(NumberField::new(&mut self.count).range(2..=MAX_COUNT).speed(0.05)).labelled_by(label.id);
        if count.on_hover_text("How many there will be, with the original").changed() && self.keeps_end {
            self.set_end(end);
        }
        ui.selectable_value(&mut self.keeps_end, true, "End").on_hover_text("The copies share the way to this point");
        ui.selectable_value(&mut self.keeps_end, false, "Step").on_hover_text("Each copy is this far from the last");
        ui.separator();
        ui.label(if self.keeps_end { "Last copy at" } else { "Each moves by" });
        let (name, mut vector) = if self.keeps_end { ("End", self.end()) } else { ("Step", self.step) };
        for (axis, letter) in ["X", "Y", "Z"].into_iter().enumerate() {
            ui.label(RichText::new(letter).color(theme::AXES[axis].gamma_multiply(0.95)));
            let field = ui.add(
                NumberField::new(&mut vector[axis]).range(-MAX_COORDINATE..=MAX_COORDINATE).speed(0.02).max_decimals(3),
            );
            ui.ctx().accesskit_node_builder(field.id, |node| node.set_label(format!("{name} {letter}")));
            match (field.changed(), self.keeps_end) {
                (true, true) => self.set_end(vector),
                (true, false) => self.step = vector,
                (false, _) => {}
            }
        }
    }

    fn apply(&self, editor: &mut EditorContext) {
        let (world, mut document) = (&editor.state.frame.world, Scene::clone(&editor.state.document.scene));
        let excerpt = expanded_scene(editor).excerpt(&selected(editor), IncludeConnections::Within);
        let (mut edits, mut roots, mut added) = (Vec::new(), Vec::new(), BTreeSet::new());
        for copy in 1..self.count {
            let pasted = document.paste_edits(&excerpt, |it| added.contains(it) || world.entities.contains_key(it));
            let inserted = pasted.edits.iter().filter_map(|edit| match edit {
                Edit::Insert { entity, .. } => Some(entity.name.clone()),
                _ => None,
            });
            added.extend(inserted);
            for mut edit in pasted.edits {
                if let Edit::Insert { entity, .. } = &mut edit
                    && has_own_position(entity)
                    && entity.parent.as_ref().is_none_or(|parent| world.entities.contains_key(parent.as_str()))
                {
                    let parent = entity.parent.as_deref().and_then(|parent| world.entities.get(parent));
                    let turn = parent.map_or(Quat::IDENTITY, |parent| parent.world_from_local.rotation.inverse());
                    let offset = turn * self.step * copy as f32;
                    let moved = (entity.position + offset).map(|metres| rounded(metres, 1e-4));
                    let position = Vec3::select(offset.abs().cmplt(Vec3::splat(1e-6)), entity.position, moved);
                    *entity = Entity { position, ..Entity::clone(entity) }.into();
                }
                // The next copy's indices and materials follow from this one's.
                _ = document.apply(edit.clone());
                edits.push(edit);
            }
            roots.extend(pasted.roots);
        }
        if edits.is_empty() {
            let cause = "nothing selected is part of the scene's file, so there is nothing to repeat";
            editor.engine.report(halyard_runtime::Diagnostic::warning(cause, "select what a script did not make"));
        }
        editor.edit("Repeat along a line", edits);
        editor.selection.extend(roots);
    }
}
