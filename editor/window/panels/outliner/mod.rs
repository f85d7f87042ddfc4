//! The entities as a tree, to search, select, rename, hide and drag under each other. Only rows in sight are laid out.

mod renaming;
mod rows;

use crate::window::action::Action;
use crate::window::desk::Desk;
use crate::window::icons::Icon;
use crate::window::{family, menus, theme};
use egui::{Align2, DragAndDrop, Key, Rect, Response, Role, ScrollArea, Sense, StrokeKind, Ui, WidgetInfo, vec2};
use halyard_runtime::diagnostic::printable;
use halyard_runtime::scene::{Entity, Shape};
use renaming::Renaming;
use rows::{Row, Rows};
use std::collections::BTreeSet;
use std::sync::Arc;

const ROW_HEIGHT: f32 = 22.0;
const INDENT: f32 = 13.0;
const EYE_WIDTH: f32 = 30.0;

/// The names that a drag carries.
struct Carried(BTreeSet<Arc<str>>);

#[derive(Default)]
pub struct Outliner {
    rows: Rows,
    search: String,
    renaming: Option<Renaming>,
    /// Where a range picked with Shift starts.
    anchor: Option<Arc<str>>,
    /// The active entity that was last scrolled into sight.
    revealed: Option<Arc<str>>,
}

impl Outliner {
    pub fn rename(&mut self, desk: &Desk) {
        let authored = desk.selection.active().filter(|name| desk.can_edit() && desk.entity(name).is_some());
        (self.renaming, self.revealed) = (authored.map(Renaming::new), None);
        self.search.clear();
    }

    pub fn show(&mut self, ui: &mut Ui, desk: &mut Desk) {
        theme::search_field(ui, &mut self.search, "Search entities", f32::INFINITY);
        let world = &desk.state.frame.world;
        let active = desk.selection.active().filter(|name| world.entities.contains_key(*name)).cloned();
        let newly_active = active.clone().filter(|_| active != self.revealed);
        self.renaming.take_if(|renaming| Some(&renaming.name) != active.as_ref());
        if let Some(name) = &newly_active {
            family::lineage(world, name).skip(1).for_each(|elder| self.rows.fold(elder, false));
            self.anchor = Some(name.clone());
        }
        self.revealed = active;
        self.rows.update(desk.state, self.search.trim());
        let rows = self.rows.listed.clone();
        if rows.is_empty() {
            ui.weak(if world.entities.is_empty() {
                "Nothing here yet. Try the Add menu."
            } else {
                "No name has that in it."
            });
        }

        let whole = ui.available_rect_before_wrap();
        let blank = ui.interact(whole, ui.make_persistent_id("blank"), Sense::CLICK);
        blank.widget_info(|| WidgetInfo::labeled(Role::Tree, true, "Entities"));
        ui.spacing_mut().item_spacing.y = 0.0;
        let mut over_row = false;
        // One row more leaves somewhere to drop an entity out of its parent.
        ScrollArea::vertical().auto_shrink(false).show_rows(ui, ROW_HEIGHT, rows.len() + 1, |ui, in_sight| {
            if let Some(index) = newly_active.and_then(|name| rows.iter().position(|row| row.name == name)) {
                let corner = ui.cursor().min + vec2(0.0, (index as f32 - in_sight.start as f32) * ROW_HEIGHT);
                ui.scroll_to_rect(Rect::from_min_size(corner, vec2(1.0, ROW_HEIGHT)), None);
            }
            for row in rows.iter().take(in_sight.end).skip(in_sight.start) {
                over_row |= self.row(ui, row, desk);
            }
            scroll_near_edges(ui, whole);
        });
        if blank.clicked() {
            desk.selection.clear();
        }
        if !over_row && ui.rect_contains_pointer(whole) {
            self.offer_drop(ui, whole, None, desk);
        }
    }

    /// Returns whether the pointer is over it.
    fn row(&mut self, ui: &mut Ui, row: &Row, desk: &mut Desk) -> bool {
        let (_, rect) = ui.allocate_space(vec2(ui.available_width(), ROW_HEIGHT));
        let Some(entity) = desk.state.frame.world.entities.get(&row.name) else { return false };
        let response = ui.interact(rect, ui.make_persistent_id(&row.name), Sense::CLICK | Sense::DRAG);
        let (selected, hidden) = (desk.selection.contains(&row.name), desk.hidden.contains(&row.name));
        response.widget_info(|| WidgetInfo::selected(Role::TreeItem, true, selected, &*row.name));
        let (painter, pointed) = (ui.painter_at(rect), ui.rect_contains_pointer(rect));
        if selected || pointed {
            painter.rect_filled(rect, 4, if selected { ui.visuals().selection.bg_fill } else { theme::CONTROL });
        }
        let arrow = rect.left_center() + vec2(7.0 + (INDENT * row.depth as f32).min(rect.width() / 2.0), 0.0);
        let strength = if hidden || !row.matches { 0.45 } else { 1.0 };
        let tint = if selected { theme::ACCENT } else { theme::MUTED };
        icon_of(&entity.spec).paint(&painter, arrow + vec2(14.0, 0.0), tint.gamma_multiply(strength));
        let text = rect.with_min_x(arrow.x + 26.0);
        if let Some(renaming) = self.renaming.as_mut().filter(|renaming| renaming.name == row.name) {
            let finished = renaming.show(ui, text, desk);
            self.renaming.take_if(|_| finished);
            return pointed;
        }
        let color = if desk.selection.active() == Some(&row.name) { theme::ACCENT } else { theme::TEXT };
        let text = text.with_max_x(text.max.x - if pointed || hidden { EYE_WIDTH } else { 0.0 });
        theme::cut_to_fit(ui, text, &printable(&row.name), color.gamma_multiply(strength));

        let part = |rect: Rect, icon: Icon, verb: &str| {
            let part = ui.interact(rect, response.id.with(rect.width() as u32), Sense::CLICK);
            part.widget_info(|| WidgetInfo::labeled(Role::Button, true, format!("{verb} {}", row.name)));
            icon.paint(&painter, rect.center(), if part.hovered() { theme::TEXT } else { theme::MUTED });
            part.clicked()
        };
        let folded = self.rows.is_folded(&row.name);
        let (icon, verb) = if folded { (Icon::Folded, "Unfold") } else { (Icon::Unfolded, "Fold") };
        if row.has_children && part(Rect::from_center_size(arrow, vec2(15.0, ROW_HEIGHT)), icon, verb) {
            self.rows.fold(&row.name, !folded);
        }
        let (icon, verb) = if hidden { (Icon::Hidden, "Show") } else { (Icon::Shown, "Hide") };
        if (pointed || hidden) && part(rect.with_min_x(rect.max.x - EYE_WIDTH), icon, verb) {
            let names = if selected { desk.selection.members().clone() } else { [row.name.clone()].into() };
            family::set_hidden(desk, &names, !hidden);
        }
        self.respond(ui, &response, &row.name, desk);
        if pointed {
            self.offer_drop(ui, rect, Some(&row.name), desk);
        }
        pointed
    }

    fn respond(&mut self, ui: &Ui, response: &Response, name: &Arc<str>, desk: &mut Desk) {
        let (modifiers, selected) = (ui.input(|input| input.modifiers), desk.selection.contains(name));
        if response.clicked() && modifiers.shift {
            self.select_range(name, modifiers.command, desk);
        } else if response.clicked() && modifiers.command {
            desk.selection.toggle(name.clone());
        } else if response.clicked() || (response.secondary_clicked() && !selected) {
            if response.double_clicked() && selected {
                Action::Frame.request(ui.ctx());
            }
            desk.selection.only(name.clone());
            self.anchor = Some(name.clone());
        }
        if response.drag_started_by(egui::PointerButton::Primary) && desk.can_edit() {
            let names = if selected { desk.selection.members().clone() } else { [name.clone()].into() };
            DragAndDrop::set_payload(ui.ctx(), Carried(names));
        }
        response.context_menu(|ui| menus::of_selection(ui, desk));
    }

    fn select_range(&mut self, to: &Arc<str>, adding: bool, desk: &mut Desk) {
        let rows = &self.rows.listed;
        let index = |name: &Arc<str>| rows.iter().position(|row| row.name == *name);
        let Some(end) = index(to) else { return };
        let start = self.anchor.as_ref().and_then(index).unwrap_or(end);
        let between = rows[start.min(end)..=start.max(end)].iter().filter(|row| row.matches && row.name != *to);
        if !adding {
            desk.selection.clear();
        }
        desk.selection.extend(between.map(|row| row.name.clone()).chain([to.clone()]));
        // The anchor stays for the next range.
        self.revealed = desk.selection.active().cloned();
    }

    fn offer_drop(&mut self, ui: &Ui, rect: Rect, parent: Option<&str>, desk: &mut Desk) {
        let Some(carried) = DragAndDrop::payload::<Carried>(ui.ctx()) else { return };
        if parent.is_some_and(|parent| !family::can_adopt(&desk.state.frame.world, parent, &carried.0)) {
            return;
        }
        ui.painter().rect_stroke(rect, 4, (1.0, theme::ACCENT), StrokeKind::Inside);
        if let Some(at) = ui.ctx().pointer_interact_pos() {
            let told = parent.map_or("No parent".into(), |parent| format!("Under {}", printable(parent)));
            let above = ui.ctx().layer_painter(egui::LayerId::new(egui::Order::Tooltip, ui.make_persistent_id("drop")));
            theme::caption(&above, at + vec2(24.0, 16.0), Align2::LEFT_TOP, &told);
        }
        if ui.input(|input| input.pointer.any_released() && !input.key_down(Key::Escape)) {
            DragAndDrop::clear_payload(ui.ctx());
            parent.inspect(|parent| self.rows.fold(parent, false));
            family::reparent(desk, &carried.0, parent);
        }
    }
}

/// Lets a drag reach rows that are out of sight.
fn scroll_near_edges(ui: &Ui, whole: Rect) {
    let carrying = DragAndDrop::has_payload_of_type::<Carried>(ui.ctx());
    let Some(at) = ui.ctx().pointer_latest_pos().filter(|at| carrying && whole.x_range().contains(at.x)) else {
        return;
    };
    let beyond = whole.shrink(ROW_HEIGHT / 2.0).clamp(at).y - at.y;
    if beyond != 0.0 {
        let step = vec2(0.0, beyond * 30.0 * ui.input(|input| input.stable_dt.min(0.05)));
        ui.scroll_with_delta_animation(step, egui::style::ScrollAnimation::none());
        ui.ctx().request_repaint();
    }
}

fn icon_of(entity: &Entity) -> Icon {
    match entity.collider.as_ref().map(|collider| &collider.shape) {
        _ if entity.cloth.is_some() => Icon::Cloth,
        _ if entity.soft_body.is_some() => Icon::SoftBody,
        _ if entity.rope.is_some() => Icon::Rope,
        _ if entity.spring.is_some() => Icon::Spring,
        _ if entity.joint.is_some() => Icon::Joint,
        _ if entity.terrain.is_some() => Icon::Terrain,
        _ if entity.mesh.is_some() => Icon::Mesh,
        Some(Shape::Mesh(_)) => Icon::Mesh,
        Some(Shape::Plane) => Icon::Ground,
        Some(_) => Icon::Solid,
        None if entity.wind_zone.is_some() => Icon::Wind,
        None => Icon::of_lamp_or_camera(entity).unwrap_or(Icon::Point),
    }
}
