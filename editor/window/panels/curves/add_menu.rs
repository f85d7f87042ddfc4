//! The Add Track menu: every field that can have one, of the selected entity and of the scene.

use crate::window::context::EditorContext;
use crate::window::keying::{self, KeyableField, TrackId, keyable_fields};
use crate::window::panels::inspector::title;
use crate::window::theme;
use egui::{Button, ScrollArea, Ui};
use halyard_runtime::diagnostic::printable;
use halyard_runtime::scene::Edit;

pub fn show(ui: &mut Ui, editor: &mut EditorContext) {
    if let Some(entity) = editor.selection.names().last().and_then(|name| editor.entity(name)) {
        theme::title(ui, &printable(&entity.name));
        items(ui, editor, Some(&entity.name), &keyable_fields(&entity.with_implied_values(), ""));
        ui.separator();
    }
    let mut settings = editor.state.document.scene.settings.clone();
    for param in &editor.state.frame.world.params {
        settings.params.insert(param.name.to_string(), param.value);
    }
    theme::title(ui, "Scene");
    let mut fields = keyable_fields(&settings, "");
    fields.sort_by_key(|field| (field.name != "wind", field.name != "params", field.parts.is_empty()));
    items(ui, editor, None, &fields);
}

fn items(ui: &mut Ui, editor: &mut EditorContext, entity: Option<&str>, fields: &[KeyableField]) {
    for field in fields {
        let label = printable(&title(&field.name, true));
        let Some(value) = field.value else {
            ui.menu_button(label, |ui| ScrollArea::vertical().show(ui, |ui| items(ui, editor, entity, &field.parts)));
            continue;
        };
        let id = TrackId { entity: entity.map(Into::into), field: field.path.clone() };
        let settings = &editor.state.document.scene.settings;
        if ui.add_enabled(id.find(settings).is_none(), Button::new(label)).clicked() {
            let mut settings = settings.clone();
            id.set_key(&mut settings, &editor.state.frame.world, keying::playhead(editor.state), value);
            editor.edit("Add track", vec![Edit::Settings(settings.into())]);
        }
    }
}
