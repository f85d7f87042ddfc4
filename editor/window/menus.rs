//! The menu bar and the selection's context menu. An item only queues its [`Action`], as its shortcut does.

use super::action::Action;
use super::context::EditorContext;
use super::engine::{Command, examples};
use super::file_workflow::{CloseReason, FileWorkflow, document_name};
use super::gizmo::Group;
use super::layout::{Layout, Tab};
use super::viewport::Viewport;
use super::{arrange, characters, hierarchy, prefabs, theme};
use egui::{Align, Button, Label, MenuBar, RichText, ScrollArea, Ui};
use halyard_runtime::diagnostic::printable;
use halyard_runtime::physics::TICK_SECONDS;

/// The most entities that the Parent menu lists.
const MAX_PARENTS: usize = 200;

pub fn bar(
    ui: &mut Ui,
    editor: &mut EditorContext,
    file_workflow: &mut FileWorkflow,
    layout: &mut Layout,
    viewport: &mut Viewport,
    add: impl FnOnce(&mut Ui, &mut EditorContext),
) {
    MenuBar::new().ui(ui, |ui| {
        ui.spacing_mut().button_padding = egui::vec2(8.0, 3.0);
        ui.spacing_mut().item_spacing.x = 0.0;
        ui.menu_button("File", |ui| file(ui, editor, file_workflow));
        ui.menu_button("Edit", |ui| edit(ui, editor));
        ui.add_enabled_ui(editor.can_edit(), |ui| ui.menu_button("Add", |ui| add(ui, editor)));
        ui.menu_button("View", |ui| view(ui, editor, viewport));
        ui.menu_button("Play", |ui| play(ui, editor));
        ui.menu_button("Window", |ui| window(ui, layout));
        ui.menu_button("Help", |ui| items(ui, editor, &[Action::Shortcuts]));
        ui.with_layout(egui::Layout::right_to_left(Align::Center), |ui| status(ui, editor, layout));
    });
}

pub fn items(ui: &mut Ui, editor: &EditorContext, actions: &[Action]) {
    ui.set_min_width(200.0);
    for &action in actions {
        let step = match action {
            Action::Undo => editor.state.document.undo.as_deref(),
            Action::Redo => editor.state.document.redo.as_deref(),
            _ => None,
        };
        let label = step.map_or(action.label().into(), |step| format!("{} {}", action.label(), printable(step)));
        let button = Button::new(label).shortcut_text(action.keys(ui.ctx()));
        if ui.add_enabled(is_enabled(action, editor), button).clicked() {
            action.request(ui.ctx());
        }
    }
}

pub fn is_enabled(action: Action, editor: &EditorContext) -> bool {
    let selected = editor.selection.names().len();
    match action {
        Action::Undo => editor.state.document.undo.is_some(),
        Action::Redo => editor.state.document.redo.is_some(),
        Action::Save | Action::SaveAs | Action::SaveReplay | Action::Import | Action::Paste | Action::Add => {
            editor.can_edit()
        }
        Action::UnpackPrefab => editor.can_edit() && prefabs::is_selected(editor),
        Action::RevertPrefab => {
            editor.can_edit() && (prefabs::is_selected(editor) || !characters::selected(editor).is_empty())
        }
        Action::Cut
        | Action::Duplicate
        | Action::Delete
        | Action::SavePrefab
        | Action::Rename
        | Action::ClearParent => editor.can_edit() && selected > 0,
        Action::Drop | Action::Repeat => Group::exists(editor),
        Action::ParentToActive => editor.can_edit() && selected > 1,
        Action::Copy | Action::Deselect | Action::Hide => selected > 0,
        Action::KeepDrag => editor.state.document.has_recorded_drag,
        Action::AddKey | Action::Mark | Action::AddCamera | Action::AddNet | Action::MoveCamera => editor.can_edit(),
        Action::CameraView => editor.state.frame.world.cameras().next().is_some(),
        Action::ShowAll => !editor.hidden.is_empty(),
        _ => true,
    }
}

fn file(ui: &mut Ui, editor: &mut EditorContext, file_workflow: &mut FileWorkflow) {
    items(ui, editor, &[Action::New, Action::Open]);
    ui.menu_button("Recent", |ui| {
        if file_workflow.recent.paths.is_empty() {
            ui.weak("Nothing yet");
        }
        for path in file_workflow.recent.paths.clone() {
            let folder = printable(&path.parent().and_then(|it| it.file_name()).unwrap_or_default().to_string_lossy());
            let button = Button::new(printable(&path.file_name().unwrap_or_default().to_string_lossy()));
            if ui.add(button.shortcut_text(folder)).on_hover_text(printable(&path.to_string_lossy())).clicked() {
                file_workflow.request_close(CloseReason::Open(path));
            }
        }
    });
    ui.menu_button("Examples", |ui| {
        for name in examples() {
            let (first, rest) = name.split_at(1);
            if ui.button(first.to_uppercase() + rest.replace('_', " ").as_str()).clicked() {
                file_workflow.request_close(CloseReason::Example(name));
            }
        }
    });
    ui.separator();
    items(ui, editor, &[Action::Save, Action::SaveAs]);
    ui.separator();
    items(ui, editor, &[Action::Import]);
    ui.add_enabled_ui(!file_workflow.export.is_running(), |ui| items(ui, editor, &[Action::Export]));
    ui.separator();
    items(ui, editor, &[Action::SaveReplay]);
    ui.add_enabled_ui(!editor.state.timeline.earlier_runs.is_empty(), |ui| {
        ui.menu_button("Save an Earlier Run", |ui| earlier_runs(ui, editor))
    });
    ui.separator();
    items(ui, editor, &[Action::Quit]);
}

fn play(ui: &mut Ui, editor: &EditorContext) {
    items(ui, editor, &[Action::Play, Action::Step, Action::StepBack, Action::Restart]);
    ui.separator();
    items(ui, editor, &[Action::PreviousEvent, Action::NextEvent, Action::Latest]);
    ui.separator();
    items(ui, editor, &[Action::Mark, Action::Loop]);
    ui.separator();
    items(ui, editor, &[Action::AddKey, Action::KeepDrag, Action::Curves]);
}

fn earlier_runs(ui: &mut Ui, editor: &mut EditorContext) {
    ScrollArea::vertical().max_height(320.0).show(ui, |ui| {
        for (index, &ticks) in editor.state.timeline.earlier_runs.iter().enumerate().rev() {
            if ui.button(format!("Run {} ({:.2} s)", index + 1, ticks as f32 * TICK_SECONDS)).clicked() {
                editor.engine.send(Command::SaveEarlierRun(index));
            }
        }
    });
}

fn edit(ui: &mut Ui, editor: &mut EditorContext) {
    items(ui, editor, &[Action::Undo, Action::Redo]);
    ui.separator();
    selection_items(ui, editor);
    ui.separator();
    items(ui, editor, &[Action::SelectAll, Action::Deselect]);
}

pub fn of_selection(ui: &mut Ui, editor: &mut EditorContext) {
    selection_items(ui, editor);
    ui.separator();
    items(ui, editor, &[Action::Frame, Action::Hide]);
}

fn selection_items(ui: &mut Ui, editor: &mut EditorContext) {
    items(ui, editor, &[Action::Cut, Action::Copy, Action::Paste, Action::Duplicate, Action::Delete]);
    ui.separator();
    items(ui, editor, &[Action::Rename]);
    ui.add_enabled_ui(editor.can_edit() && !editor.selection.is_empty(), |ui| {
        characters::garments::menu(ui, editor);
        ui.menu_button("Arrange", |ui| arrange::menu(ui, editor));
        ui.menu_button("Parent", |ui| parents(ui, editor));
        ui.menu_button("Prefab", |ui| {
            items(ui, editor, &[Action::SavePrefab, Action::UnpackPrefab, Action::RevertPrefab])
        });
    });
}

fn parents(ui: &mut Ui, editor: &mut EditorContext) {
    items(ui, editor, &[Action::ParentToActive, Action::ClearParent]);
    ui.separator();
    let (state, names) = (editor.state, editor.selection.members().clone());
    let mut candidates = state.document.scene.entities.iter().filter(|entity| {
        halyard_runtime::simulation::view::has_own_position(entity)
            && hierarchy::can_be_parent(&state.frame.world, &entity.name, &names)
    });
    ScrollArea::vertical().max_height(300.0).show(ui, |ui| {
        for parent in candidates.by_ref().take(MAX_PARENTS) {
            if ui.button(printable(&parent.name)).clicked() {
                hierarchy::reparent(editor, &names, Some(&parent.name));
            }
        }
        if candidates.next().is_some() {
            ui.weak("For another, drag in the outliner");
        }
    });
}

fn view(ui: &mut Ui, editor: &mut EditorContext, viewport: &mut Viewport) {
    items(
        ui,
        editor,
        &[Action::Frame, Action::FrontView, Action::SideView, Action::TopView, Action::ToggleOrthographic],
    );
    ui.separator();
    viewport.camera_menu(ui, editor);
    ui.separator();
    items(ui, editor, &[Action::Hide, Action::ShowAll]);
}

fn window(ui: &mut Ui, layout: &mut Layout) {
    for tab in Tab::CLOSABLE {
        let mut visible = layout.is_visible(tab);
        if ui.checkbox(&mut visible, tab.title()).changed() {
            if visible { layout.reveal(tab) } else { layout.close(tab) }
        }
    }
    ui.separator();
    if ui.button("Reset Layout").clicked() {
        layout.reset();
    }
}

/// The right end of the bar: the document's name, then anything that needs attention.
fn status(ui: &mut Ui, editor: &EditorContext, layout: &mut Layout) {
    let state = editor.state;
    ui.spacing_mut().item_spacing.x = 10.0;
    if state.document.modified {
        let mark =
            Button::new(RichText::new("Unsaved changes").color(theme::ACCENT)).fill(ui.visuals().selection.bg_fill);
        if ui.add(mark).on_hover_text(format!("Save them ({})", Action::Save.keys(ui.ctx()))).clicked() {
            Action::Save.request(ui.ctx());
        }
    } else if !editor.can_edit() {
        ui.colored_label(theme::NOTE, "Read-only")
            .on_hover_text("A replay plays as it was recorded. Branch Here makes it editable");
    }
    let name = ui.add(Label::new(RichText::new(document_name(state)).weak()).truncate());
    state.document.path.as_ref().map(|path| name.on_hover_text(printable(&path.to_string_lossy())));

    let errors = state.problems.iter().filter(|problem| problem.is_error()).count();
    if errors > 0 {
        let button = Button::new(RichText::new(format!("{errors} to fix")).color(theme::ERROR));
        if ui.add(button).on_hover_text("See the console. The last good version runs, if there is one").clicked() {
            layout.reveal(Tab::Console);
        }
    }
    if let Some(fraction) = state.transport.slowed_to.filter(|_| state.transport.playing) {
        let notice = RichText::new(format!("Running at {:.0}% of real time", fraction * 100.0)).color(theme::WARNING);
        ui.add(Label::new(notice).truncate())
            .on_hover_text("This computer cannot keep up. No tick is skipped, so the result is the same");
    }
}
