//! The entity tree, with search, selection, renaming, hiding and drag-to-reparent. Only visible rows are laid out.

mod rename_field;
mod rows;

use crate::window::action::Action;
use crate::window::context::EditorContext;
use crate::window::icons::Icon;
use crate::window::{characters, hierarchy, menus, theme};
use egui::{Align2, DragAndDrop, Key, Rect, Response, Role, ScrollArea, Sense, StrokeKind, Ui, WidgetInfo, vec2};
use halyard_runtime::diagnostic::printable;
use rename_field::RenameField;
use rows::{Row, Rows};
use std::collections::BTreeSet;
use std::sync::Arc;

const ROW_HEIGHT: f32 = 22.0;
const INDENT: f32 = 13.0;
const EYE_WIDTH: f32 = 30.0;

/// The drag-and-drop payload.
struct DraggedEntities(BTreeSet<Arc<str>>);

#[derive(Default)]
pub struct Outliner {
    rows: Rows,
    search: String,
    renaming: Option<RenameField>,
    /// The start of a Shift-click range.
    anchor: Option<Arc<str>>,
    /// The active entity that was last scrolled into view.
    revealed: Option<Arc<str>>,
}

impl Outliner {
    pub fn rename(&mut self, editor: &EditorContext) {
        let authored = editor.selection.active().filter(|name| editor.can_edit() && editor.entity(name).is_some());
        (self.renaming, self.revealed) = (authored.map(RenameField::new), None);
        self.search.clear();
    }

    pub fn show(&mut self, ui: &mut Ui, editor: &mut EditorContext) {
        theme::search_field(ui, &mut self.search, "Search entities", f32::INFINITY);
        let world = &editor.state.frame.world;
        let active = editor.selection.active().filter(|name| world.entities.contains_key(*name)).cloned();
        let newly_active = active.clone().filter(|_| active != self.revealed);
        self.renaming.take_if(|renaming| Some(&renaming.name) != active.as_ref());
        if let Some(name) = &newly_active {
            self.rows.reveal(world, name);
            self.anchor = Some(name.clone());
        }
        self.revealed = active;
        self.rows.update(editor.state, self.search.trim());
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
        // The extra row is a drop target for clearing an entity's parent.
        ScrollArea::vertical().auto_shrink(false).show_rows(ui, ROW_HEIGHT, rows.len() + 1, |ui, visible| {
            if let Some(index) = newly_active.and_then(|name| rows.iter().position(|row| row.name == name)) {
                let corner = ui.cursor().min + vec2(0.0, (index as f32 - visible.start as f32) * ROW_HEIGHT);
                ui.scroll_to_rect(Rect::from_min_size(corner, vec2(1.0, ROW_HEIGHT)), None);
            }
            for row in rows.iter().take(visible.end).skip(visible.start) {
                over_row |= self.row(ui, row, editor);
            }
            scroll_near_edges(ui, whole);
        });
        if blank.clicked() {
            editor.selection.clear();
        }
        if !over_row && ui.rect_contains_pointer(whole) {
            self.drop_target(ui, whole, None, editor);
        }
    }

    /// Returns whether the pointer is over it.
    fn row(&mut self, ui: &mut Ui, row: &Row, editor: &mut EditorContext) -> bool {
        let (_, rect) = ui.allocate_space(vec2(ui.available_width(), ROW_HEIGHT));
        let Some(entity) = editor.state.frame.world.entities.get(&row.name) else { return false };
        let response = ui.interact(rect, ui.make_persistent_id(&row.name), Sense::CLICK | Sense::DRAG);
        let (selected, hidden) = (editor.selection.contains(&row.name), editor.hidden.contains(&row.name));
        response.widget_info(|| WidgetInfo::selected(Role::TreeItem, true, selected, &*row.name));
        let (painter, is_hovered) = (ui.painter_at(rect), ui.rect_contains_pointer(rect));
        if selected || is_hovered {
            painter.rect_filled(rect, 4, if selected { ui.visuals().selection.bg_fill } else { theme::CONTROL });
        }
        let arrow = rect.left_center() + vec2(7.0 + (INDENT * row.depth as f32).min(rect.width() / 2.0), 0.0);
        let opacity = if hidden || !row.matches { 0.45 } else { 1.0 };
        let tint = if selected { theme::ACCENT } else { theme::MUTED };
        let world = &editor.state.frame.world;
        characters::icon(world, &entity.spec).paint(&painter, arrow + vec2(14.0, 0.0), tint.gamma_multiply(opacity));
        let text = rect.with_min_x(arrow.x + 26.0);
        if let Some(renaming) = self.renaming.as_mut().filter(|renaming| renaming.name == row.name) {
            let finished = renaming.show(ui, text, editor);
            self.renaming.take_if(|_| finished);
            return is_hovered;
        }
        let color = if editor.selection.active() == Some(&row.name) { theme::ACCENT } else { theme::TEXT };
        let text = text.with_max_x(text.max.x - if is_hovered || hidden { EYE_WIDTH } else { 0.0 });
        theme::truncated_text(
            ui,
            text,
            &printable(characters::short_name(world, &row.name)),
            color.gamma_multiply(opacity),
        );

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
        if (is_hovered || hidden) && part(rect.with_min_x(rect.max.x - EYE_WIDTH), icon, verb) {
            let names = if selected { editor.selection.members().clone() } else { [row.name.clone()].into() };
            hierarchy::set_hidden(editor, &names, !hidden);
        }
        self.respond(ui, &response, &row.name, editor);
        if is_hovered {
            self.drop_target(ui, rect, Some(&row.name), editor);
        }
        is_hovered
    }

    fn respond(&mut self, ui: &Ui, response: &Response, name: &Arc<str>, editor: &mut EditorContext) {
        let (modifiers, selected) = (ui.input(|input| input.modifiers), editor.selection.contains(name));
        if response.clicked() && modifiers.shift {
            self.select_range(name, modifiers.command, editor);
        } else if response.clicked() && modifiers.command {
            editor.selection.toggle(name.clone());
        } else if response.clicked() || (response.secondary_clicked() && !selected) {
            if response.double_clicked() && selected {
                Action::Frame.request(ui.ctx());
            }
            editor.selection.only(name.clone());
            self.anchor = Some(name.clone());
        }
        if response.drag_started_by(egui::PointerButton::Primary) && editor.can_edit() {
            let names = if selected { editor.selection.members().clone() } else { [name.clone()].into() };
            DragAndDrop::set_payload(ui.ctx(), DraggedEntities(names));
        }
        response.context_menu(|ui| menus::of_selection(ui, editor));
    }

    fn select_range(&mut self, to: &Arc<str>, extends: bool, editor: &mut EditorContext) {
        let rows = &self.rows.listed;
        let index = |name: &Arc<str>| rows.iter().position(|row| row.name == *name);
        let Some(end) = index(to) else { return };
        let start = self.anchor.as_ref().and_then(index).unwrap_or(end);
        let between = rows[start.min(end)..=start.max(end)].iter().filter(|row| row.matches && row.name != *to);
        if !extends {
            editor.selection.clear();
        }
        editor.selection.extend(between.map(|row| row.name.clone()).chain([to.clone()]));
        // The anchor stays for the next range.
        self.revealed = editor.selection.active().cloned();
    }

    fn drop_target(&mut self, ui: &Ui, rect: Rect, parent: Option<&str>, editor: &mut EditorContext) {
        let Some(dragged) = DragAndDrop::payload::<DraggedEntities>(ui.ctx()) else { return };
        if parent.is_some_and(|parent| !hierarchy::can_be_parent(&editor.state.frame.world, parent, &dragged.0)) {
            return;
        }
        ui.painter().rect_stroke(rect, 4, (1.0, theme::ACCENT), StrokeKind::Inside);
        if let Some(at) = ui.ctx().pointer_interact_pos() {
            let caption = parent.map_or("No parent".into(), |parent| format!("Under {}", printable(parent)));
            let above = ui.ctx().layer_painter(egui::LayerId::new(egui::Order::Tooltip, ui.make_persistent_id("drop")));
            theme::caption(&above, at + vec2(24.0, 16.0), Align2::LEFT_TOP, &caption);
        }
        if ui.input(|input| input.pointer.any_released() && !input.key_down(Key::Escape)) {
            DragAndDrop::clear_payload(ui.ctx());
            parent.inspect(|parent| self.rows.fold(parent, false));
            hierarchy::reparent(editor, &dragged.0, parent);
        }
    }
}

/// Scrolls while a drag is near the edge, so that it can reach any row.
fn scroll_near_edges(ui: &Ui, whole: Rect) {
    let is_dragging = DragAndDrop::has_payload_of_type::<DraggedEntities>(ui.ctx());
    let Some(at) = ui.ctx().pointer_latest_pos().filter(|at| is_dragging && whole.x_range().contains(at.x)) else {
        return;
    };
    let beyond = whole.shrink(ROW_HEIGHT / 2.0).clamp(at).y - at.y;
    if beyond != 0.0 {
        let step = vec2(0.0, beyond * 30.0 * ui.input(|input| input.stable_dt.min(0.05)));
        ui.scroll_with_delta_animation(step, egui::style::ScrollAnimation::none());
        ui.ctx().request_repaint();
    }
}
