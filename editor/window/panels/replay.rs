//! The notice over a replay or its branch: the button that branches, the choice of what is shown when the run has
//! diverged or its shaders are withheld, and whether a branch repeats the later inputs.

use crate::window::context::EditorContext;
use crate::window::engine::{Command, LaterInputs};
use crate::window::theme;
use egui::{Align2, Area, Frame, Id, Margin, Rect, Ui, vec2};
use halyard_runtime::diagnostic::printable;
use halyard_runtime::simulation::replay::FrameSource;

const BRANCH_HELP: &str = "Make this a live run from the playhead, with its scene, scripts and parameters editable. \
    Its files go in a new folder beside the replay, which itself is not changed";
const LATER_INPUTS_HELP: &str = "The sender's drags, cuts, keys and edits happen again at their ticks, but leave alone \
    what you have changed. They act on the run, and are not saved with the scene";
const WITHHELD: &str = "This is the coarse recorded motion, because the sender changed shaders. A shader can hang a \
    GPU, so run them only if you trust the sender.";

pub fn replay_notice(ui: &Ui, viewport: Rect, editor: &mut EditorContext) {
    let later = editor.state.timeline.later_inputs.as_ref().filter(|later| !later.marks.is_empty());
    if editor.can_edit() && later.is_none() {
        return;
    }
    // A branch has tools, whose settings are at the top.
    let (pivot, at) = match later {
        Some(_) => (Align2::RIGHT_BOTTOM, viewport.right_bottom() - vec2(8.0, 34.0)),
        None => (Align2::CENTER_TOP, viewport.center_top() + vec2(0.0, 10.0)),
    };
    Area::new(Id::unique(("replay notice", later.is_some()))).pivot(pivot).fixed_pos(at).show(ui.ctx(), |ui| {
        Frame::popup(ui.style()).inner_margin(Margin::symmetric(10, 6)).show(ui, |ui| {
            ui.set_max_width(380.0);
            match later {
                Some(later) => later_inputs(ui, later, editor),
                None => replay(ui, editor),
            }
        });
    });
}

fn later_inputs(ui: &mut Ui, later: &LaterInputs, editor: &mut EditorContext) {
    let mut is_on = later.is_on;
    if ui.checkbox(&mut is_on, "Repeat the replay's inputs").on_hover_text(LATER_INPUTS_HELP).changed() {
        editor.engine.send(Command::RepeatLaterInputs(is_on));
    }
}

fn replay(ui: &mut Ui, editor: &mut EditorContext) {
    let status = &editor.state.replay;
    if status.showing.is_some() {
        ui.label("The run here differs from the sender's. The console says where.");
    } else if !status.withheld_shaders.is_empty() {
        ui.label(WITHHELD);
    }
    ui.horizontal(|ui| {
        if let Some(showing) = status.showing {
            let choices = [(FrameSource::Recorded, "As recorded"), (FrameSource::Simulated, "As simulated here")];
            for (choice, label) in choices {
                if ui.selectable_label(showing == choice, label).clicked() {
                    editor.engine.send(Command::Show(choice));
                }
            }
        } else if status.withheld_shaders.is_empty() {
            ui.label("To try a fix, go to a tick and");
        } else {
            let names = printable(&status.withheld_shaders.join(", "));
            if ui.button("Run the sender's shaders").on_hover_text(names).clicked() {
                editor.engine.send(Command::AllowShaders);
            }
        }
        if theme::main_button(ui, "Branch Here").on_hover_text(BRANCH_HELP).clicked() {
            editor.engine.send(Command::BranchReplay);
        }
    });
}
