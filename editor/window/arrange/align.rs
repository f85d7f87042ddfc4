//! Aligns and distributes the selection by its bounding boxes, along the world's axes.

use super::{Assemblies, shift};
use crate::window::context::EditorContext;
use crate::window::{posed_shape, theme};
use egui::{Button, Grid, RichText, Ui, vec2};
use glam::Vec3;
use halyard_runtime::physics::LiveEntity;
use halyard_runtime::simulation::view::Bounds;

const AXIS_NAMES: [&str; 3] = ["X", "Y", "Z"];
/// Each with how far across the bounds it is.
const SIDES: [(&str, f32); 3] = [("Min", 0.0), ("Centre", 0.5), ("Max", 1.0)];

pub fn menu(ui: &mut Ui, editor: &mut EditorContext) {
    let count = if editor.can_edit() { editor.selection.names().len() } else { 0 };
    let sides = SIDES.map(|(name, _)| name);
    if let Some((axis, side)) = buttons(ui, ("Align", "to the last selected"), &sides, (count, 2)) {
        align(editor, axis, SIDES[side].1);
    }
    ui.separator();
    if let Some((axis, kind)) = buttons(ui, ("Distribute", "between the outer two"), &["Centres", "Gaps"], (count, 3)) {
        distribute(editor, axis, kind == 1);
    }
}

/// A row of `choices` for each axis. Returns the axis and the choice that were clicked.
fn buttons(
    ui: &mut Ui,
    (verb, detail): (&str, &str),
    choices: &[&str],
    (count, needed): (usize, usize),
) -> Option<(usize, usize)> {
    let (mut clicked, width) = (None, 186.0 / choices.len() as f32);
    ui.weak(format!("{verb} {detail}"));
    Grid::new(verb).min_col_width(14.0).spacing([3.0, 3.0]).show(ui, |ui| {
        for (axis, axis_name) in AXIS_NAMES.into_iter().enumerate() {
            ui.label(RichText::new(axis_name).color(theme::AXES[axis].gamma_multiply(0.95)));
            for (index, choice) in choices.iter().enumerate() {
                let button = Button::new((egui::Atom::grow(), *choice, egui::Atom::grow())).fill(theme::CONTROL);
                let button = ui.add_enabled(count >= needed, button.min_size(vec2(width, 22.0)));
                ui.ctx().accesskit_node_builder(button.id, |it| it.set_label(format!("{verb} {axis_name} {choice}")));
                if button.on_disabled_hover_text(format!("Select {needed} or more entities")).clicked() {
                    clicked = Some((axis, index));
                }
            }
            ui.end_row();
        }
    });
    clicked
}

fn boxes<'a>(editor: &EditorContext<'a>) -> Vec<(&'a LiveEntity, Bounds)> {
    Assemblies::of_selection(editor).moving.iter().map(|it| (it.root, posed_shape::bounds(&it.shapes))).collect()
}

fn align(editor: &mut EditorContext, axis: usize, side: f32) {
    let (boxes, level) = (boxes(editor), |bounds: &Bounds| bounds.min.lerp(bounds.max, side)[axis]);
    let Some((_, last)) = boxes.last() else { return };
    let offsets = boxes.iter().map(|(entity, bounds)| (*entity, Vec3::AXES[axis] * (level(last) - level(bounds))));
    shift(editor, &format!("Align along {}", AXIS_NAMES[axis]), offsets);
}

/// Evens out the gaps between the boxes, or else the distances between their centres.
fn distribute(editor: &mut EditorContext, axis: usize, by_gaps: bool) {
    let mut boxes = boxes(editor);
    boxes.sort_by(|a, b| a.1.center()[axis].total_cmp(&b.1.center()[axis]));
    let width = |bounds: &Bounds| if by_gaps { (bounds.max - bounds.min)[axis] } else { 0.0 };
    let start = |bounds: &Bounds| bounds.center()[axis] - width(bounds) / 2.0;
    let [(_, first), inner @ .., (_, last)] = &boxes[..] else { return };
    let mut edge = start(first) + width(first);
    let gap = (start(last) - edge - inner.iter().map(|(_, it)| width(it)).sum::<f32>()) / (inner.len() + 1) as f32;
    let offsets = inner.iter().map(|(entity, bounds)| {
        let offset = edge + gap - start(bounds);
        edge += gap + width(bounds);
        (*entity, Vec3::AXES[axis] * offset)
    });
    shift(editor, &format!("Distribute along {}", AXIS_NAMES[axis]), offsets);
}
