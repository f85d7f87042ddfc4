//! The notice over a replay that has diverged or whose shaders are withheld, with the buttons that change what is
//! shown.

use crate::window::context::EditorContext;
use crate::window::engine::Command;
use egui::{Align2, Area, Frame, Id, Rect, Ui, vec2};
use halyard_runtime::diagnostic::printable;
use halyard_runtime::simulation::replay::FrameSource;

pub fn replay_notice(ui: &Ui, viewport: Rect, editor: &mut EditorContext) {
    let status = &editor.state.replay;
    if status.withheld_shaders.is_empty() && status.showing.is_none() {
        return;
    }
    let area = Area::new(Id::unique("replay notice")).pivot(Align2::CENTER_TOP);
    area.fixed_pos(viewport.center_top() + vec2(0.0, 10.0)).show(ui.ctx(), |ui| {
        Frame::popup(ui.style()).inner_margin(10).show(ui, |ui| {
            ui.set_max_width(380.0);
            if let Some(showing) = status.showing {
                ui.label("The run here differs from the sender's. The console says where.");
                ui.horizontal(|ui| {
                    for (choice, label) in [(FrameSource::Recorded, "As recorded"), (FrameSource::Simulated, "As simulated here")] {
                        if ui.selectable_label(showing == choice, label).clicked() {
                            editor.engine.send(Command::Show(choice));
                        }
                    }
                });
                return;
            }
            ui.label("This is the coarse recorded track, because the sender changed shaders. A shader can hang a GPU, so run them only if you trust the sender.");
            let names = printable(&status.withheld_shaders.join(", "));
            if ui.button("Run the sender's shaders").on_hover_text(names).clicked() {
                editor.engine.send(Command::AllowShaders);
            }
        });
    });
}
