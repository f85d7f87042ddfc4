//! The questions that the document asks: which side of a conflict to keep, and what to do with a dead editor's work.

use crate::window::engine::{Command, Link, Offer, Published, Rescue};
use crate::window::theme;
use egui::{Context, Grid, Id, Label, RichText, ScrollArea};
use halyard_runtime::diagnostic::printable;
use halyard_runtime::physics::TICK_SECONDS;
use halyard_runtime::project::{Conflict, Version};

const MOST_ROWS: usize = 50;

/// Shows whichever question is waiting.
pub fn document_questions(context: &Context, state: &Published, has_unsaved_code: bool, link: &mut Link) {
    let id = Id::unique("conflict put off");
    let mut put_off = context.data(|data| data.get_temp::<Option<(Conflict, u64)>>(id)).flatten();
    // A refused save is a reason to ask again.
    let current = state.conflict.clone().map(|conflict| (conflict, state.refused_saves));
    put_off.take_if(|put_off| current.as_ref() != Some(put_off));
    let answer = match (state.offers.first(), &state.conflict) {
        (Some(offer), _) => {
            offered(context, offer, state.modified || has_unsaved_code).map(|it| Command::Rescue(offer.number, it))
        }
        (None, Some(conflict)) if put_off.is_none() => {
            let (choice, is_dismissed) = conflicting(context, conflict, &state.title);
            put_off = current.filter(|_| is_dismissed);
            choice.map(Command::Resolve)
        }
        _ => None,
    };
    context.data_mut(|data| _ = data.insert_temp(id, put_off));
    // The question stays up until the engine has taken the answer, which must not be given twice.
    if let Some(answer) = answer.filter(|_| link.is_settled(state)) {
        link.send(answer);
    }
}

/// The side chosen, and whether the question was put off.
fn conflicting(context: &Context, conflict: &Conflict, title: &str) -> (Option<Version>, bool) {
    let (mut choice, mut is_put_off) = (None, false);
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
                for difference in conflict.differences.iter().take(MOST_ROWS) {
                    for text in [&difference.place, &difference.ours, &difference.theirs] {
                        ui.add(Label::new(printable(text)).truncate());
                    }
                    ui.end_row();
                }
            });
            if conflict.differences.len() > MOST_ROWS {
                ui.weak(format!("and {} more", conflict.differences.len() - MOST_ROWS));
            }
        });
        theme::dialog_buttons(ui, |ui| {
            let mine = theme::main_button(ui, "Keep mine").clicked().then_some(Version::Editor);
            let theirs = ui.button("Take the file's").on_hover_text("Undo brings yours back").clicked();
            choice = mine.or(theirs.then_some(Version::File));
            is_put_off = ui.button("Not now").clicked();
        });
    });
    (choice, is_dismissed || is_put_off)
}

fn offered(context: &Context, offer: &Offer, is_modified: bool) -> Option<Rescue> {
    let mut choice = None;
    let is_dismissed = theme::dialog(context, "Halyard did not close properly", 500.0, |ui| {
        ui.label("It kept your work on");
        ui.label(RichText::new(printable(&offer.scene)).color(theme::NOTE));
        let edits = offer.has_edits.then(|| "Unsaved edits to the scene".to_owned());
        let code = (!offer.code.is_empty()).then(|| format!("Unsaved text in {}", printable(&offer.code.join(", "))));
        let run = (offer.ticks > 0).then(|| format!("A recording of {:.1} s", offer.ticks as f32 * TICK_SECONDS));
        [edits, code, run].into_iter().flatten().for_each(|item| _ = ui.label(format!("•  {item}")));
        theme::dialog_buttons(ui, |ui| {
            let mut button = |clicked: bool, rescue| choice = choice.or(clicked.then_some(rescue));
            if offer.has_edits || !offer.code.is_empty() {
                let restore = ui.add_enabled_ui(!is_modified, |ui| theme::main_button(ui, "Restore the edits")).inner;
                let why_not = "The open scene has unsaved edits of its own. These are offered again at the next start";
                button(restore.on_disabled_hover_text(why_not).clicked(), Rescue::Edits);
            }
            if offer.ticks > 0 {
                button(ui.button("Save the recording").clicked(), Rescue::Recording);
            }
            button(ui.button("Not now").on_hover_text("Ask again at the next start").clicked(), Rescue::Later);
            button(ui.button("Discard").clicked(), Rescue::Discard);
        });
    });
    choice.or(is_dismissed.then_some(Rescue::Later))
}
