//! Dialogs that the engine's state calls for: resolving a conflict with the file on disk, and recovering work after a
//! crash.

use crate::window::engine::{Command, EngineHandle, EngineState, RecoveryChoice, RecoveryOffer};
use crate::window::theme;
use egui::{Context, Grid, Id, Label, RichText, ScrollArea};
use halyard_runtime::diagnostic::printable;
use halyard_runtime::physics::TICK_SECONDS;
use halyard_runtime::project::{Conflict, Version};

const MAX_ROWS: usize = 50;

/// Shows whichever dialog is pending.
pub fn document_dialogs(context: &Context, state: &EngineState, has_unsaved_code: bool, engine: &mut EngineHandle) {
    let id = Id::unique("conflict put off");
    let mut postponed = context.data(|data| data.get_temp::<Option<(Conflict, u64)>>(id)).flatten();
    // A failed save asks again.
    let current = state.document.conflict.clone().map(|conflict| (conflict, state.document.failed_saves));
    postponed.take_if(|postponed| current.as_ref() != Some(postponed));
    let answer = match (state.recovery.offers.first(), &state.document.conflict) {
        (Some(offer), _) => recovery_dialog(context, offer, state.document.modified || has_unsaved_code)
            .map(|it| Command::Recover(offer.number, it)),
        (None, Some(conflict)) if postponed.is_none() => {
            let (choice, is_dismissed) = conflict_dialog(context, conflict, &state.document.title);
            postponed = current.filter(|_| is_dismissed);
            choice.map(Command::Resolve)
        }
        _ => None,
    };
    context.data_mut(|data| _ = data.insert_temp(id, postponed));
    // The dialog stays up until the engine has processed the answer, which must not be sent twice.
    if let Some(answer) = answer.filter(|_| engine.is_settled(state)) {
        engine.send(answer);
    }
}

/// Returns the version chosen, and whether the dialog was postponed.
fn conflict_dialog(context: &Context, conflict: &Conflict, title: &str) -> (Option<Version>, bool) {
    let (mut choice, mut is_postponed) = (None, false);
    let is_dismissed = theme::dialog(context, "The file has changed on disk", 540.0, |ui| {
        let title = printable(title);
        ui.label(match &conflict.broken_rule {
            Some(rule) => format!("{title} no longer fits your edits: {}. Keep one version whole.", printable(rule)),
            None => format!("{title} and your edits disagree on these values. All other changes are kept either way."),
        });
        ScrollArea::vertical().max_height(260.0).show(ui, |ui| {
            Grid::new("differences").striped(true).min_col_width(170.0).max_col_width(170.0).show(ui, |ui| {
                ["Value", "Mine", "The file's"].into_iter().for_each(|heading| _ = ui.weak(heading));
                ui.end_row();
                for difference in conflict.differences.iter().take(MAX_ROWS) {
                    for text in [&difference.place, &difference.ours, &difference.theirs] {
                        ui.add(Label::new(printable(text)).truncate());
                    }
                    ui.end_row();
                }
            });
            if conflict.differences.len() > MAX_ROWS {
                ui.weak(format!("and {} more", conflict.differences.len() - MAX_ROWS));
            }
        });
        theme::dialog_buttons(ui, |ui| {
            let mine = theme::main_button(ui, "Keep mine").clicked().then_some(Version::Editor);
            let theirs = ui.button("Take the file's").on_hover_text("Undo brings yours back").clicked();
            choice = mine.or(theirs.then_some(Version::File));
            is_postponed = ui.button("Not now").clicked();
        });
    });
    (choice, is_dismissed || is_postponed)
}

fn recovery_dialog(context: &Context, offer: &RecoveryOffer, is_modified: bool) -> Option<RecoveryChoice> {
    let mut choice = None;
    let is_dismissed = theme::dialog(context, "Halyard did not close properly", 500.0, |ui| {
        ui.label("It kept your work on");
        ui.label(RichText::new(printable(&offer.scene)).color(theme::NOTE));
        let edits = offer.has_edits.then(|| "Unsaved edits to the scene".to_owned());
        let code = (!offer.code.is_empty()).then(|| format!("Unsaved text in {}", printable(&offer.code.join(", "))));
        let run = (offer.ticks > 0).then(|| format!("A recording of {:.1} s", offer.ticks as f32 * TICK_SECONDS));
        [edits, code, run].into_iter().flatten().for_each(|item| _ = ui.label(format!("•  {item}")));
        theme::dialog_buttons(ui, |ui| {
            let mut button = |clicked: bool, action| choice = choice.or(clicked.then_some(action));
            if offer.has_edits || !offer.code.is_empty() {
                let restore = ui.add_enabled_ui(!is_modified, |ui| theme::main_button(ui, "Restore the edits")).inner;
                let why_not = "The open scene has unsaved edits of its own. These are offered again at the next start";
                button(restore.on_disabled_hover_text(why_not).clicked(), RecoveryChoice::RestoreEdits);
            }
            if offer.ticks > 0 {
                button(ui.button("Save the recording").clicked(), RecoveryChoice::SaveRecording);
            }
            button(ui.button("Not now").on_hover_text("Ask again at the next start").clicked(), RecoveryChoice::Later);
            button(ui.button("Discard").clicked(), RecoveryChoice::Discard);
        });
    });
    choice.or(is_dismissed.then_some(RecoveryChoice::Later))
}
