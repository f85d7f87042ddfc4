//! The selection's transform, material and readings. A value that is only looked at is never changed.

use super::readings::{self, section};
use crate::window::desk::Desk;
use crate::window::engine::{Change, Link, Placement, Published};
use crate::window::theme;
use egui::{DragValue, Label, Rect, RichText, ScrollArea, Slider, SliderClamping, Ui, vec2};
use glam::Vec3;
use halyard_runtime::diagnostic::printable;
use halyard_runtime::render::has_own_place;
use halyard_runtime::scene::{Body, End, Entity, JointKind, Material, MeshSource, Shape};
use halyard_runtime::sim::{LiveEntity, World};

const LABEL_WIDTH: f32 = 72.0;

/// Holds edits that have been sent but not yet published, so that a field does not flick back while a tick runs.
#[derive(Default)]
pub struct Details {
    placement: Option<Placement>,
    material: Option<(String, Material)>,
}

impl Details {
    pub fn show(&mut self, ui: &mut Ui, desk: &mut Desk) {
        let (state, selection, link) = (desk.state, desk.selection.active(), &mut *desk.link);
        if link.is_settled(state) {
            *self = Self::default();
        }
        let world = &state.frame.world;
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            match selection.and_then(|name| world.entities.get(name)) {
                // Half-typed text must not pass to the next entity selected.
                Some(entity) => _ = ui.push_id(&entity.spec.name, |ui| self.entity(ui, state, entity, link)),
                None => {
                    ui.heading(if state.replay_ticks.is_some() { "Replay" } else { "Scene" });
                    ui.weak("Click an entity to see its details");
                    readings::of_world(ui, world);
                }
            }
            ui.add_space(12.0);
            let (notice, color) = match (state.replay_ticks, state.modified) {
                (Some(_), _) => ("A replay plays as it was recorded, and cannot be changed.", theme::MUTED),
                (None, true) => {
                    ("Your changes are not written to the scene file. A saved replay holds them.", theme::WARNING)
                }
                (None, false) => ("Changes made here are not written to the scene file.", theme::MUTED),
            };
            ui.label(RichText::new(notice).small().color(color));
        });
    }

    fn entity(&mut self, ui: &mut Ui, state: &Published, entity: &LiveEntity, link: &mut Link) {
        let spec = &entity.spec;
        ui.add(Label::new(RichText::new(printable(&spec.name)).heading()).truncate());
        ui.weak(summary(spec));
        let is_strand = spec.rope.is_some() || spec.spring.is_some();
        let can_part = is_strand || spec.joint.is_some();
        if state.replay_ticks.is_none() && (spec.deforms() || can_part || matches!(spec.body, Body::Dynamic(_))) {
            ui.add_space(6.0);
            ui.horizontal(|ui| {
                if spec.deforms() && ui.button("Release pins").clicked() {
                    link.change(Change::ReleasePins(spec.name.clone()));
                }
                if (can_part || spec.cloth.is_some())
                    && ui.button("Cut").on_hover_text("Break it now; Reset makes it whole").clicked()
                {
                    link.change(Change::Cut(spec.name.clone()));
                }
                if ui.button("Reset").on_hover_text("Put this entity alone back as it started").clicked() {
                    link.change(Change::Reset(spec.name.clone()));
                }
            });
        }
        ui.add_enabled_ui(state.replay_ticks.is_none(), |ui| {
            if has_own_place(spec) {
                self.transform(ui, spec, link);
            }
            if spec.has_surface() || is_strand {
                self.material(ui, &state.frame.world, spec, link);
            }
        });
        readings::ratings(ui, spec);
        readings::of_entity(ui, entity);
    }

    fn transform(&mut self, ui: &mut Ui, spec: &Entity, link: &mut Link) {
        section(ui, if spec.parent.is_some() { "Transform in parent" } else { "Transform" });
        let authored = Placement { entity: spec.name.clone(), position: spec.position, rotation: spec.rotation };
        let shown = self.placement.clone().filter(|sent| sent.entity == spec.name).unwrap_or(authored);
        let mut edited = shown.clone();
        field(ui, "Position", |ui| vector(ui, &mut edited.position, 0.01, " m"));
        field(ui, "Rotation", |ui| vector(ui, &mut edited.rotation, 0.5, "°"));
        if edited != shown {
            self.placement = Some(edited.clone());
            link.change(Change::Jump(edited));
        }
    }

    fn material(&mut self, ui: &mut Ui, world: &World, spec: &Entity, link: &mut Link) {
        let name = spec.material_name();
        section(ui, "Material");
        let shown = match &self.material {
            Some((sent, material)) if sent == name => material.clone(),
            _ => world.settings.material_of(spec),
        };
        let mut edited = shown.clone();
        field(ui, "Colour", |ui| {
            let mut color = edited.base_color.0;
            if ui.color_edit_button_srgb(&mut color).changed() {
                edited.base_color.0 = color;
            }
            let whose = if spec.material.is_some() { printable(name) } else { "its own".into() };
            ui.add(Label::new(RichText::new(whose).weak()).truncate());
        });
        for (label, share) in [("Roughness", &mut edited.roughness), ("Metallic", &mut edited.metallic)] {
            field(ui, label, |ui| {
                ui.spacing_mut().slider_width = ui.available_width() - 62.0;
                ui.add(Slider::new(share, 0.0..=1.0).clamping(SliderClamping::Edits).custom_formatter(exact));
            });
        }
        field(ui, "", |ui| _ = ui.checkbox(edited.double_sided.get_or_insert(false), "Double-sided"));
        if edited != shown {
            self.material = Some((name.into(), edited.clone()));
            // Left out, sidedness follows each entity that shares the material.
            if edited.double_sided == shown.double_sided {
                edited.double_sided = world.settings.materials.get(name).and_then(|authored| authored.double_sided);
            }
            link.change(Change::Material(name.into(), edited));
        }
    }
}

fn field(ui: &mut Ui, label: &str, contents: impl FnOnce(&mut Ui)) {
    ui.horizontal(|ui| {
        let taken = ui.weak(label).rect.width();
        ui.add_space(LABEL_WIDTH - taken - ui.spacing().item_spacing.x);
        contents(ui);
    });
}

fn vector(ui: &mut Ui, value: &mut Vec3, speed: f64, unit: &str) {
    ui.spacing_mut().item_spacing.x = 3.0;
    ui.spacing_mut().button_padding.x = 2.0;
    let size = vec2(((ui.available_width() - 6.0) / 3.0).floor(), 21.0);
    for (component, color) in value.as_mut().iter_mut().zip(theme::AXES) {
        let mut edited = *component;
        let widget = DragValue::new(&mut edited).speed(speed).suffix(unit).custom_formatter(exact);
        // A child of fixed size, so that a long number cannot widen the panel.
        let (rect, _) = ui.allocate_exact_size(size, egui::Sense::hover());
        let layout = egui::Layout::centered_and_justified(egui::Direction::LeftToRight);
        let mut cell = ui.new_child(egui::UiBuilder::new().max_rect(rect).layout(layout));
        cell.shrink_clip_rect(rect);
        cell.add(widget.update_while_editing(false));
        let underline = Rect::from_min_max(rect.left_bottom() + vec2(3.0, -1.5), rect.right_bottom() - vec2(3.0, 0.0));
        ui.painter().rect_filled(underline, 0, color.gamma_multiply(0.7));
        if edited.is_finite() {
            *component = edited;
        }
    }
}

/// The shortest text that reads back as the same number, so that entering and leaving a field changes nothing.
fn exact(value: f64, _: std::ops::RangeInclusive<usize>) -> String {
    (value as f32).to_string()
}

fn summary(spec: &Entity) -> String {
    if let Some(cloth) = &spec.cloth {
        return match &cloth.mesh {
            Some(source) => format!("Cloth, {}", mesh_name(source)),
            None => {
                format!("Cloth, {} × {} m, {} × {} particles", cloth.width, cloth.height, cloth.columns, cloth.rows)
            }
        };
    }
    if let Some(body) = &spec.soft_body {
        return format!("Soft {}, cells of {:.3} m", shape_name(&body.shape), body.cell_size());
    }
    let span = |kind: &str, from: Option<&End>, to: Option<&End>| {
        let from = printable(from.map_or("here", |end| &end.entity));
        match to {
            Some(to) => format!("{kind} from {from} to {}", printable(&to.entity)),
            None => format!("{kind} hanging from {from}"),
        }
    };
    if let Some(rope) = &spec.rope {
        return span("Rope", rope.from.as_ref(), rope.to.as_ref());
    }
    if let Some(spring) = &spec.spring {
        return span("Spring", spring.from.as_ref(), spring.to.as_ref());
    }
    if let Some(joint) = &spec.joint {
        let kind = match joint.kind {
            JointKind::Fixed => "Fixed joint",
            JointKind::Hinge { .. } => "Hinge",
            JointKind::Ball => "Ball joint",
            JointKind::Slider { .. } => "Slider",
        };
        return span(kind, Some(&joint.from), Some(&joint.to));
    }
    let shape = match (&spec.collider, &spec.mesh) {
        (None, None) => "point".into(),
        (None, Some(scenery)) => format!("scenery, {}", mesh_name(scenery)),
        (Some(collider), None) => shape_name(&collider.shape),
        (Some(collider), Some(scenery)) => format!("{}, drawn as {}", shape_name(&collider.shape), mesh_name(scenery)),
    };
    match spec.body {
        Body::Fixed => format!("Fixed {shape}"),
        Body::Kinematic => format!("Kinematic {shape}"),
        Body::Dynamic(dynamic) => format!("Dynamic {shape}, {} kg", dynamic.mass),
    }
}

fn shape_name(shape: &Shape) -> String {
    match shape {
        Shape::Plane => "plane".into(),
        Shape::Sphere { .. } => "sphere".into(),
        Shape::Box { .. } => "box".into(),
        Shape::Capsule { .. } => "capsule".into(),
        Shape::Cylinder { .. } => "cylinder".into(),
        Shape::Mesh(source) => mesh_name(source),
    }
}

fn mesh_name(source: &MeshSource) -> String {
    format!("mesh {} ({} triangles)", printable(&source.path), source.mesh().triangles.len())
}
