//! The menu bar, and the menu of a selection. An item only requests its [`Action`], as its shortcut does.

use super::action::Action;
use super::desk::Desk;
use super::engine::{Command, examples};
use super::filing::{Filing, Leaving, document_name};
use super::layout::{Layout, Tab};
use super::viewport::Viewport;
use super::{family, prefabs, theme};
use egui::{Align, Button, Label, MenuBar, RichText, ScrollArea, Ui};
use halyard_runtime::diagnostic::printable;
use halyard_runtime::physics::TICK_SECONDS;

/// The most entities that the Parent menu lists.
const MOST_PARENTS: usize = 200;

pub fn bar(
    ui: &mut Ui,
    desk: &mut Desk,
    filing: &mut Filing,
    layout: &mut Layout,
    viewport: &mut Viewport,
    add: impl FnOnce(&mut Ui, &mut Desk),
) {
    MenuBar::new().ui(ui, |ui| {
        ui.spacing_mut().button_padding = egui::vec2(8.0, 3.0);
        ui.spacing_mut().item_spacing.x = 0.0;
        ui.menu_button("File", |ui| file(ui, desk, filing));
        ui.menu_button("Edit", |ui| edit(ui, desk));
        ui.add_enabled_ui(desk.can_edit(), |ui| ui.menu_button("Add", |ui| add(ui, desk)));
        ui.menu_button("View", |ui| view(ui, desk, viewport));
        ui.menu_button("Play", |ui| play(ui, desk));
        ui.menu_button("Window", |ui| window(ui, layout));
        ui.menu_button("Help", |ui| items(ui, desk, &[Action::Shortcuts]));
        ui.with_layout(egui::Layout::right_to_left(Align::Center), |ui| status(ui, desk, layout));
    });
}

pub fn items(ui: &mut Ui, desk: &Desk, actions: &[Action]) {
    ui.set_min_width(200.0);
    for &action in actions {
        let step = match action {
            Action::Undo => desk.state.undo.as_deref(),
            Action::Redo => desk.state.redo.as_deref(),
            _ => None,
        };
        let label = step.map_or(action.label().into(), |step| format!("{} {}", action.label(), printable(step)));
        let button = Button::new(label).shortcut_text(action.keys(ui.ctx()));
        if ui.add_enabled(is_possible(action, desk), button).clicked() {
            action.request(ui.ctx());
        }
    }
}

pub fn is_possible(action: Action, desk: &Desk) -> bool {
    let selected = desk.selection.names().len();
    match action {
        Action::Undo => desk.state.undo.is_some(),
        Action::Redo => desk.state.redo.is_some(),
        Action::Save | Action::SaveAs | Action::SaveReplay | Action::Import | Action::Paste | Action::Add => {
            desk.can_edit()
        }
        Action::UnpackPrefab | Action::RevertPrefab => desk.can_edit() && prefabs::is_selected(desk),
        Action::Cut
        | Action::Duplicate
        | Action::Delete
        | Action::SavePrefab
        | Action::Rename
        | Action::ClearParent => desk.can_edit() && selected > 0,
        Action::ParentToActive => desk.can_edit() && selected > 1,
        Action::Copy | Action::Deselect | Action::Hide => selected > 0,
        Action::Mark | Action::AddCamera | Action::MoveCamera => desk.can_edit(),
        Action::CameraView => desk.state.frame.world.cameras().next().is_some(),
        Action::ShowAll => !desk.hidden.is_empty(),
        _ => true,
    }
}

fn file(ui: &mut Ui, desk: &mut Desk, filing: &mut Filing) {
    items(ui, desk, &[Action::New, Action::Open]);
    ui.menu_button("Recent", |ui| {
        if filing.recent.paths.is_empty() {
            ui.weak("Nothing yet");
        }
        for path in filing.recent.paths.clone() {
            let folder = printable(&path.parent().and_then(|it| it.file_name()).unwrap_or_default().to_string_lossy());
            let button = Button::new(printable(&path.file_name().unwrap_or_default().to_string_lossy()));
            if ui.add(button.shortcut_text(folder)).on_hover_text(printable(&path.to_string_lossy())).clicked() {
                filing.leave(Leaving::Open(path));
            }
        }
    });
    ui.menu_button("Examples", |ui| {
        for name in examples() {
            let (first, rest) = name.split_at(1);
            if ui.button(first.to_uppercase() + rest.replace('_', " ").as_str()).clicked() {
                filing.leave(Leaving::Example(name));
            }
        }
    });
    ui.separator();
    items(ui, desk, &[Action::Save, Action::SaveAs]);
    ui.separator();
    items(ui, desk, &[Action::Import]);
    ui.add_enabled_ui(!filing.export.is_running(), |ui| items(ui, desk, &[Action::Export]));
    ui.separator();
    items(ui, desk, &[Action::SaveReplay]);
    ui.add_enabled_ui(!desk.state.earlier_runs.is_empty(), |ui| {
        ui.menu_button("Save an Earlier Run", |ui| runs(ui, desk))
    });
    ui.separator();
    items(ui, desk, &[Action::Quit]);
}

fn play(ui: &mut Ui, desk: &Desk) {
    items(ui, desk, &[Action::Play, Action::Step, Action::StepBack, Action::Restart]);
    ui.separator();
    items(ui, desk, &[Action::PreviousEvent, Action::NextEvent, Action::Latest]);
    ui.separator();
    items(ui, desk, &[Action::Mark, Action::Loop]);
}

fn runs(ui: &mut Ui, desk: &mut Desk) {
    ScrollArea::vertical().max_height(320.0).show(ui, |ui| {
        for (index, &ticks) in desk.state.earlier_runs.iter().enumerate().rev() {
            if ui.button(format!("Run {} ({:.2} s)", index + 1, ticks as f32 * TICK_SECONDS)).clicked() {
                desk.link.send(Command::SaveEarlierRun(index));
            }
        }
    });
}

fn edit(ui: &mut Ui, desk: &mut Desk) {
    items(ui, desk, &[Action::Undo, Action::Redo]);
    ui.separator();
    changes(ui, desk);
    ui.separator();
    items(ui, desk, &[Action::SelectAll, Action::Deselect]);
}

pub fn of_selection(ui: &mut Ui, desk: &mut Desk) {
    changes(ui, desk);
    ui.separator();
    items(ui, desk, &[Action::Frame, Action::Hide]);
}

fn changes(ui: &mut Ui, desk: &mut Desk) {
    items(ui, desk, &[Action::Cut, Action::Copy, Action::Paste, Action::Duplicate, Action::Delete]);
    ui.separator();
    items(ui, desk, &[Action::Rename]);
    ui.add_enabled_ui(desk.can_edit() && !desk.selection.is_empty(), |ui| {
        ui.menu_button("Parent", |ui| parents(ui, desk));
        ui.menu_button("Prefab", |ui| {
            items(ui, desk, &[Action::SavePrefab, Action::UnpackPrefab, Action::RevertPrefab])
        });
    });
}

fn parents(ui: &mut Ui, desk: &mut Desk) {
    items(ui, desk, &[Action::ParentToActive, Action::ClearParent]);
    ui.separator();
    let (state, names) = (desk.state, desk.selection.members().clone());
    let mut candidates = state.document.entities.iter().filter(|entity| {
        halyard_runtime::simulation::view::has_own_place(entity)
            && family::can_adopt(&state.frame.world, &entity.name, &names)
    });
    ScrollArea::vertical().max_height(300.0).show(ui, |ui| {
        for parent in candidates.by_ref().take(MOST_PARENTS) {
            if ui.button(printable(&parent.name)).clicked() {
                family::reparent(desk, &names, Some(&parent.name));
            }
        }
        if candidates.next().is_some() {
            ui.weak("For another, drag in the outliner");
        }
    });
}

fn view(ui: &mut Ui, desk: &mut Desk, viewport: &mut Viewport) {
    items(ui, desk, &[Action::Frame, Action::FrontView, Action::SideView, Action::TopView]);
    ui.separator();
    viewport.camera_menu(ui, desk);
    ui.separator();
    items(ui, desk, &[Action::Hide, Action::ShowAll]);
}

fn window(ui: &mut Ui, layout: &mut Layout) {
    for tab in Tab::CLOSABLE {
        let mut in_sight = layout.is_in_sight(tab);
        if ui.checkbox(&mut in_sight, tab.title()).changed() {
            if in_sight { layout.reveal(tab) } else { layout.close(tab) }
        }
    }
    ui.separator();
    if ui.button("Reset Layout").clicked() {
        layout.reset();
    }
}

/// From the right: the document, then whatever needs attention.
fn status(ui: &mut Ui, desk: &Desk, layout: &mut Layout) {
    let state = desk.state;
    ui.spacing_mut().item_spacing.x = 10.0;
    if state.modified {
        let mark =
            Button::new(RichText::new("Unsaved changes").color(theme::ACCENT)).fill(ui.visuals().selection.bg_fill);
        if ui.add(mark).on_hover_text(format!("Save them ({})", Action::Save.keys(ui.ctx()))).clicked() {
            Action::Save.request(ui.ctx());
        }
    } else if !desk.can_edit() {
        ui.colored_label(theme::NOTE, "Read-only")
            .on_hover_text("A replay plays as it was recorded, and cannot be changed");
    }
    let name = ui.add(Label::new(RichText::new(document_name(state)).weak()).truncate());
    state.path.as_ref().map(|path| name.on_hover_text(printable(&path.to_string_lossy())));

    let errors = state.problems.iter().filter(|problem| problem.is_error()).count();
    if errors > 0 {
        let button = Button::new(RichText::new(format!("{errors} to fix")).color(theme::ERROR));
        if ui.add(button).on_hover_text("See the console. The last good version runs, if there is one").clicked() {
            layout.reveal(Tab::Console);
        }
    }
    if let Some(share) = state.slowed_to.filter(|_| state.playing) {
        let notice = RichText::new(format!("Running at {:.0}% of real time", share * 100.0)).color(theme::WARNING);
        ui.add(Label::new(notice).truncate())
            .on_hover_text("This computer cannot keep up. No tick is skipped, so the result is the same");
    }
}
