//! The toolbar above the viewport: the active tool, the gizmo's options and the overlays.

use super::Viewport;
use crate::window::action::Action;
use crate::window::context::EditorContext;
use crate::window::gizmo::{Gizmo, Snap, SnapTo, Tool, Turn};
use crate::window::icons::Icon;
use crate::window::number_field::NumberField;
use crate::window::{arrange, theme};
use egui::containers::menu::{MenuButton, MenuConfig};
use egui::{Button, Frame, Grid, Margin, PopupCloseBehavior, Ui};

const TOOLS: [(Tool, Icon, Action, &str); 4] = [
    (Tool::Select, Icon::Select, Action::SelectTool, "Select, with no handles in the way"),
    (Tool::Move, Icon::Move, Action::MoveTool, "Move the selection"),
    (Tool::Rotate, Icon::Rotate, Action::RotateTool, "Rotate the selection"),
    (Tool::Size, Icon::Size, Action::SizeTool, "Resize a shape, a cloth or a mesh"),
];

/// In points. In a narrower viewport the tools show only their icons, so that the bar keeps to one row.
const MIN_WIDTH_FOR_NAMES: f32 = 788.0;
/// The last tool gives up its name first.
const MIN_WIDTH_FOR_ALL_NAMES: f32 = 830.0;

impl Viewport {
    pub(super) fn toolbar(&mut self, ui: &mut Ui, editor: &mut EditorContext) {
        Frame::new().fill(theme::PANEL).inner_margin(Margin::symmetric(6, 4)).show(ui, |ui| {
            ui.set_min_width(ui.available_width());
            ui.spacing_mut().item_spacing.x = 3.0;
            ui.spacing_mut().interact_size.y = 26.0;
            ui.spacing_mut().button_padding.x = 6.0;
            let named = match ui.available_width() {
                MIN_WIDTH_FOR_ALL_NAMES.. => usize::MAX,
                MIN_WIDTH_FOR_NAMES.. => 5,
                _ => 0,
            };
            ui.horizontal_wrapped(|ui| {
                if editor.can_edit() {
                    self.tool_buttons(ui);
                    ui.add_space(2.0);
                    self.tools.buttons(ui, named);
                    ui.add_space(2.0);
                    self.gizmo_options(ui);
                    let (button, _) = MenuButton::new("Arrange").ui(ui, |ui| arrange::menu(ui, editor));
                    button.on_hover_text("Drop, repeat, align or distribute the selection");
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
        let space = Button::new(if gizmo.local { "Local" } else { "World" }).min_size(egui::vec2(48.0, 0.0));
        let help = format!(
            "Whether handles follow the world's axes or the entity's ({})",
            Action::ToggleLocalAxes.keys(ui.ctx())
        );
        gizmo.local ^= ui.add(space).on_hover_text(help).clicked();

        let snap = ui.add(Button::new("Snap").selected(gizmo.snapping));
        gizmo.snapping ^= snap.on_hover_text("Snap while dragging. Holding Ctrl does the opposite").clicked();
        let label = match gizmo.snaps_to {
            SnapTo::Grid => format!("{} m", gizmo.steps.metres),
            SnapTo::Surface => "Surface".into(),
            SnapTo::Vertex => "Vertex".into(),
        };
        let config = MenuConfig::new().close_behavior(PopupCloseBehavior::CloseOnClickOutside);
        let button = MenuButton::from_button(Button::new(label).min_size(egui::vec2(58.0, 0.0)));
        button.config(config).ui(ui, |ui| snap_settings(ui, gizmo)).0.on_hover_text("What to snap to");
    }
}

fn snap_settings(ui: &mut Ui, gizmo: &mut Gizmo) {
    // A menu's style would leave the fields and the radio buttons with no background.
    let inactive = &mut ui.visuals_mut().widgets.inactive;
    (inactive.bg_fill, inactive.weak_bg_fill) = (theme::RAISED, theme::CONTROL);
    ui.weak("A move snaps to");
    for (to, label, help) in [
        (SnapTo::Grid, "The grid", "Steps of the distance below"),
        (SnapTo::Surface, "Surfaces", "It rests on what is under the pointer. Holding Shift does this at any time"),
        (SnapTo::Vertex, "Vertices", "Drag one of its corners to another's. Holding V does this at any time"),
    ] {
        gizmo.snapping |= ui.radio_value(&mut gizmo.snaps_to, to, label).on_hover_text(help).clicked();
    }
    ui.separator();
    let Snap { metres, degrees } = &mut gizmo.steps;
    Grid::new("steps").show(ui, |ui| {
        let label = ui.label("Distance");
        let distance = NumberField::new(metres).range(0.001..=100.0).speed(0.01).max_decimals(3);
        ui.add(distance.suffix(" m")).labelled_by(label.id);
        ui.end_row();
        let label = ui.label("Angle");
        ui.add(NumberField::new(degrees).range(0.1..=180.0).max_decimals(1).suffix("°")).labelled_by(label.id);
    });
    ui.separator();
    ui.weak("On a surface it");
    for (turn, label, help) in [
        (Turn::Keep, "Keeps its rotation", "It only moves"),
        (Turn::Stand, "Tilts with the slope", "Its Y axis follows the surface's normal"),
        (Turn::Face, "Faces out of walls", "It stays upright, and its Z axis points out of the wall"),
    ] {
        ui.radio_value(&mut gizmo.turn, turn, label).on_hover_text(help);
    }
}
