//! The rows that say what holds a cloth or a soft body: its wearer, and what its pins follow.

use super::form::{Form, row};
use crate::window::tools::Holder;
use egui::{Button, Label, RichText, Ui};
use halyard_runtime::diagnostic::printable;

/// A click on a holder's name asks for it to be selected.
pub fn show(ui: &mut Ui, form: &mut Form, entity: &str) {
    let frame = &form.state.frame;
    let Some(surface) = frame.surfaces.iter().flat_map(|it| &it.list).find(|it| *it.entity == *entity) else { return };
    let holders = Holder::all(ui.ctx(), &frame.world, surface);
    let skin = frame.world.entities.get(entity).and_then(|live| live.spec.cloth.as_ref()?.skin.as_ref());
    if let Some(skin) = skin {
        let tooltip = "It is a garment, held to its wearer's skin by its max distance";
        row(ui, RichText::new("Held by").weak(), tooltip, None, |ui| link(ui, form, skin.to.as_ref()));
    } else if holders.is_empty() {
        row(ui, RichText::new("Held by").weak(), "The Pins tool adds pins", None, |ui| _ = ui.weak("nothing"));
    }
    for (index, holder) in holders.iter().enumerate() {
        let label = RichText::new(format!("{} on", holder.count_text())).weak();
        ui.push_id(("holder", index), |ui| {
            let tooltip = "What these follow. Attach, in the Pins tool, changes it";
            row(ui, label, tooltip, None, |ui| link(ui, form, holder.entity.as_ref()))
        });
    }
}

fn link(ui: &mut Ui, form: &mut Form, holder: Option<&String>) {
    let Some(name) = holder else {
        ui.add(Label::new("its own entity").truncate());
        return;
    };
    let button = ui.add(Button::new(printable(name)).truncate()).on_hover_text("Select it");
    ui.ctx().accesskit_node_builder(button.id, |node| node.set_label(format!("Select {name}")));
    if button.clicked() {
        form.chosen_entity = Some(name.clone());
    }
}
