//! The entities as a tree, in order of name. Only the rows in sight are laid out.

use crate::window::action::Action;
use crate::window::desk::Desk;
use crate::window::icons::Icon;
use crate::window::selection::Selection;
use crate::window::theme;
use egui::{Align2, ScrollArea, Sense, TextStyle, Ui, vec2};
use halyard_runtime::diagnostic::printable;
use halyard_runtime::scene::{Entity, Shape};
use halyard_runtime::sim::World;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

const ROW_HEIGHT: f32 = 23.0;
const INDENT: f32 = 14.0;

#[derive(Default)]
pub struct Outliner {
    folded: BTreeSet<Arc<str>>,
}

struct Row<'a> {
    name: &'a Arc<str>,
    depth: usize,
    has_children: bool,
}

impl Outliner {
    pub fn show(&mut self, ui: &mut Ui, desk: &mut Desk) {
        let (world, selection) = (&desk.state.frame.world, &mut *desk.selection);
        theme::title(ui, "Scene");
        let rows = self.rows(world);
        if rows.is_empty() {
            ui.weak("No entities yet. Add some to the scene file.");
        }
        ui.spacing_mut().item_spacing.y = 0.0;
        let mut double_clicked = false;
        ScrollArea::vertical().auto_shrink(false).show_rows(ui, ROW_HEIGHT, rows.len(), |ui, in_sight| {
            for row in &rows[in_sight] {
                double_clicked |= self.row(ui, row, &world.entities[row.name].spec, selection);
            }
        });
        if double_clicked {
            Action::Frame.request(ui.ctx());
        }
    }

    fn rows<'a>(&self, world: &'a World) -> Vec<Row<'a>> {
        let mut children = BTreeMap::<Option<&str>, Vec<&Arc<str>>>::new();
        for (name, entity) in &world.entities {
            children.entry(entity.spec.parent.as_deref()).or_default().push(name);
        }
        let below = |parent, depth| children.get(&parent).into_iter().flatten().rev().map(move |&name| (name, depth));
        let (mut rows, mut pending) = (Vec::new(), below(None, 0).collect::<Vec<_>>());
        while let Some((name, depth)) = pending.pop() {
            rows.push(Row { name, depth, has_children: children.contains_key(&Some(&**name)) });
            if !self.folded.contains(name) {
                pending.extend(below(Some(&**name), depth + 1));
            }
        }
        rows
    }

    fn row(&mut self, ui: &mut Ui, row: &Row, entity: &Entity, selection: &mut Selection) -> bool {
        let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT), Sense::click());
        let selected = selection.contains(row.name);
        let visuals = ui.style().interact_selectable(&response, selected);
        let painter = ui.painter_at(rect);
        if selected || response.hovered() {
            painter.rect_filled(rect, visuals.corner_radius, visuals.weak_bg_fill);
        }
        let arrow = rect.left_center() + vec2(8.0 + (INDENT * row.depth as f32).min(rect.width() / 2.0), 0.0);
        let folded = self.folded.contains(row.name);
        if row.has_children {
            (if folded { Icon::Folded } else { Icon::Unfolded }).paint(&painter, arrow, theme::MUTED);
        }
        icon_of(entity).paint(&painter, arrow + vec2(15.0, 0.0), if selected { theme::ACCENT } else { theme::MUTED });
        let font = TextStyle::Body.resolve(ui.style());
        painter.text(arrow + vec2(28.0, 0.0), Align2::LEFT_CENTER, printable(row.name), font, visuals.text_color());

        let on_arrow = row.has_children && response.interact_pointer_pos().is_some_and(|at| at.x < arrow.x + 8.0);
        match (response.clicked(), on_arrow) {
            (true, true) if folded => _ = self.folded.remove(row.name),
            (true, true) => _ = self.folded.insert(row.name.clone()),
            (true, false) => selection.only(row.name.clone()),
            (false, _) => {}
        }
        response.double_clicked() && !on_arrow
    }
}

fn icon_of(entity: &Entity) -> Icon {
    match entity.collider.as_ref().map(|collider| &collider.shape) {
        _ if entity.cloth.is_some() => Icon::Cloth,
        _ if entity.soft_body.is_some() => Icon::SoftBody,
        _ if entity.rope.is_some() => Icon::Rope,
        _ if entity.spring.is_some() => Icon::Spring,
        _ if entity.joint.is_some() => Icon::Joint,
        _ if entity.mesh.is_some() => Icon::Mesh,
        Some(Shape::Mesh(_)) => Icon::Mesh,
        Some(Shape::Plane) => Icon::Ground,
        Some(_) => Icon::Solid,
        None => Icon::Point,
    }
}
