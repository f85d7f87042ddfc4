//! The toolbar above the viewport: the active tool, the gizmo's options and the overlays.

use super::Viewport;
use crate::window::action::Action;
use crate::window::context::EditorContext;
use crate::window::gizmo::{Snap, Tool};
use crate::window::icons::Icon;
use crate::window::theme;
use egui::containers::menu::{MenuButton, MenuConfig};
use egui::{Button, DragValue, Frame, Grid, Margin, PopupCloseBehavior, Ui};

const TOOLS: [(Tool, Icon, Action, &str); 4] = [
    (Tool::Select, Icon::Select, Action::SelectTool, "Select, with no handles in the way"),
    (Tool::Move, Icon::Move, Action::MoveTool, "Move the selection"),
    (Tool::Rotate, Icon::Rotate, Action::RotateTool, "Rotate the selection"),
    (Tool::Size, Icon::Size, Action::SizeTool, "Resize a shape, a cloth or a mesh"),
];

impl Viewport {
    pub(super) fn toolbar(&mut self, ui: &mut Ui, editor: &mut EditorContext) {
        Frame::new().fill(theme::PANEL).inner_margin(Margin::symmetric(6, 4)).show(ui, |ui| {
            ui.set_min_width(ui.available_width());
            ui.spacing_mut().item_spacing.x = 3.0;
            ui.spacing_mut().interact_size.y = 26.0;
            ui.horizontal_wrapped(|ui| {
                if editor.can_edit() {
                    self.tool_buttons(ui);
                    ui.add_space(8.0);
                    self.tools.buttons(ui, editor);
                    ui.add_space(8.0);
                    self.gizmo_options(ui);
                }
                let help =
                    format!("Fit the selection, or else the scene, into the view ({})", Action::Frame.keys(ui.ctx()));
                if Icon::Frame.square(ui, "Frame", false).on_hover_text(help).clicked() {
                    self.frame_selection();
                }
                let config = MenuConfig::new().close_behavior(PopupCloseBehavior::CloseOnClickOutside);
                MenuButton::new("Overlays").config(config).ui(ui, |ui| {
                    self.overlays.menu(ui);
                    crate::window::panels::ghost_toggle(ui, editor);
                });
            });
        });
    }

    fn tool_buttons(&mut self, ui: &mut Ui) {
        for (tool, icon, action, help) in TOOLS {
            let button = icon.square(ui, action.label(), self.gizmo.tool == tool && self.tools.active.is_none());
            if button.on_hover_text(format!("{help} ({})", action.keys(ui.ctx()))).clicked() {
                self.choose(tool);
            }
        }
    }

    fn gizmo_options(&mut self, ui: &mut Ui) {
        let gizmo = &mut self.gizmo;
        let space = Button::new(if gizmo.local { "Local" } else { "World" }).min_size(egui::vec2(54.0, 0.0));
        let help = format!(
            "Whether handles follow the world's axes or the entity's ({})",
            Action::ToggleLocalAxes.keys(ui.ctx())
        );
        gizmo.local ^= ui.add(space).on_hover_text(help).clicked();

        let snap = ui.add(Button::new("Snap").selected(gizmo.snapping));
        gizmo.snapping ^=
            snap.on_hover_text("Move, rotate and resize in steps. Holding Ctrl does the opposite").clicked();
        let Snap { metres, degrees } = &mut gizmo.steps;
        let config = MenuConfig::new().close_behavior(PopupCloseBehavior::CloseOnClickOutside);
        let (button, _) = MenuButton::new(format!("{metres} m")).config(config).ui(ui, |ui| {
            Grid::new("steps").show(ui, |ui| {
                let label = ui.label("Distance");
                let distance = DragValue::new(metres).range(0.001..=100.0).speed(0.01).max_decimals(3);
                ui.add(distance.suffix(" m")).labelled_by(label.id);
                ui.end_row();
                let label = ui.label("Angle");
                ui.add(DragValue::new(degrees).range(0.1..=180.0).max_decimals(1).suffix("°")).labelled_by(label.id);
            });
        });
        button.on_hover_text("The steps of snapping");
    }
}
