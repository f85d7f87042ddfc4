//! Shows the panels in the dock, and styles it.

use super::layout::{Layout, Tab};
use super::theme;
use egui::{CornerRadius, Id, Margin, Stroke, Ui, WidgetText};
use egui_dock::{DockArea, Style, TabStyle, TabViewer};

pub fn show(ui: &mut Ui, layout: &mut Layout, panel: impl FnMut(&mut Ui, Tab)) {
    DockArea::new(&mut layout.dock)
        .style(style(ui.style()))
        .show_leaf_collapse_buttons(false)
        .show_leaf_close_all_buttons(false)
        .show_inside(ui, &mut Viewer(panel));
    if !ui.input(|input| input.pointer.any_down()) {
        let had_code = layout.is_arranged_for_code();
        layout.save_if_changed();
        if had_code != layout.is_arranged_for_code() {
            ui.ctx().request_repaint();
        }
    }
}

struct Viewer<F>(F);

impl<F: FnMut(&mut Ui, Tab)> TabViewer for Viewer<F> {
    type Tab = Tab;

    fn id(&mut self, tab: &mut Tab) -> Id {
        Id::unique(*tab)
    }

    fn title(&mut self, tab: &mut Tab) -> WidgetText {
        egui::RichText::new(tab.title()).size(12.5).into()
    }

    fn ui(&mut self, ui: &mut Ui, tab: &mut Tab) {
        (self.0)(ui, *tab);
    }

    fn is_closeable(&self, tab: &Tab) -> bool {
        *tab != Tab::Viewport
    }

    fn allowed_in_windows(&self, _: &mut Tab) -> bool {
        false
    }

    fn scroll_bars(&self, _: &Tab) -> [bool; 2] {
        [false; 2]
    }

    fn tab_style_override(&self, tab: &Tab, base: &TabStyle) -> Option<TabStyle> {
        let mut style = base.clone();
        style.tab_body.inner_margin = match tab {
            Tab::Viewport => Margin::ZERO,
            Tab::Inspector | Tab::Statistics | Tab::Parameters => Margin::symmetric(10, 8),
            Tab::Outliner | Tab::Console | Tab::Timeline | Tab::Code | Tab::Plots | Tab::Curves | Tab::Assets => {
                Margin::symmetric(8, 6)
            }
        };
        Some(style)
    }
}

fn style(base: &egui::Style) -> Style {
    let mut style = Style::from_egui(base);
    style.main_surface_border_stroke = Stroke::NONE;
    let separator = &mut style.separator;
    (separator.width, separator.extra_interact_width, separator.extra) = (3.0, 4.0, 62.0);
    (separator.color_idle, separator.color_hovered) = (theme::BACKDROP, theme::RAISED);
    separator.color_dragged = theme::ACCENT;
    let bar = &mut style.tab_bar;
    (bar.bg_fill, bar.hline_color, bar.corner_radius) = (theme::BACKDROP, theme::PANEL, CornerRadius::ZERO);
    let tab = &mut style.tab;
    (tab.tab_body.stroke, tab.tab_body.bg_fill) = (Stroke::NONE, theme::PANEL);
    tab.tab_body.corner_radius = CornerRadius::ZERO;
    for (look, fill, text) in [
        (&mut tab.active, theme::PANEL, theme::TEXT),
        (&mut tab.focused, theme::PANEL, theme::TEXT),
        (&mut tab.hovered, theme::CONTROL, theme::TEXT),
        (&mut tab.inactive, theme::BACKDROP, theme::MUTED),
        (&mut tab.active_with_kb_focus, theme::PANEL, theme::ACCENT),
        (&mut tab.focused_with_kb_focus, theme::PANEL, theme::ACCENT),
        (&mut tab.inactive_with_kb_focus, theme::BACKDROP, theme::ACCENT),
    ] {
        (look.bg_fill, look.outline_color, look.text_color) = (fill, fill, text);
        look.corner_radius = CornerRadius { nw: 5, ne: 5, sw: 0, se: 0 };
    }
    let buttons = &mut style.buttons;
    (buttons.close_tab_color, buttons.close_tab_active_color) = (theme::MUTED.gamma_multiply(0.45), theme::TEXT);
    buttons.close_tab_bg_fill = theme::RAISED;
    style.overlay.selection_color = theme::ACCENT.gamma_multiply(0.3);
    style
}
