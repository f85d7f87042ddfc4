//! The inspector's rows for a character: the list of its meshes, each of which can become a garment.

use super::form::{Form, row, section};
use crate::window::characters::{NodePart, garments, part_name};
use crate::window::context::EditorContext;
use egui::{Button, RichText, Ui};
use halyard_runtime::diagnostic::printable;
use halyard_runtime::physics::LiveEntity;
use halyard_runtime::scene::Entity;
use halyard_runtime::scene::fields::Value;
use halyard_runtime::simulation::view::PosedCharacter;

impl Form<'_> {
    /// The clips of the character that is shown.
    pub fn clips(&self) -> Vec<Value> {
        let character = self.entity.and_then(|name| PosedCharacter::named(&self.state.frame.world, name));
        character.iter().flat_map(|it| &it.model().clips).map(|clip| Value::Text(clip.name.clone())).collect()
    }

    /// What a garment can be skinned to: the characters, and then all else but their parts.
    pub fn wearers(&self) -> Vec<Value> {
        let world = &self.state.frame.world;
        let others = world.entities.keys().filter(|name| PosedCharacter::containing(world, name).is_none());
        let names = world.poses.keys().chain(others.filter(|name| self.entity != Some(name)));
        names.map(|name| Value::Text(name.to_string())).collect()
    }
}

pub fn meshes(ui: &mut Ui, form: &mut Form, editor: &mut EditorContext, entity: &Entity) {
    let world = &editor.state.frame.world;
    let Some(character) = PosedCharacter::named(world, &entity.name) else { return };
    let model = character.model();
    let worn = |live: &LiveEntity| {
        Some((live.spec.name.clone(), live.spec.mesh_from(character.name, character.spec)?.node.clone()))
    };
    let worn: Vec<_> = world.entities.values().filter_map(worn).collect();
    let mut meshes: Vec<_> = model.meshes.iter().enumerate().collect();
    meshes.sort_by_key(|(_, mesh)| &model.nodes[mesh.node].name);
    section(ui, "Meshes", None, |ui| {
        for &(index, mesh) in &meshes {
            let name = &model.nodes[mesh.node].name;
            let is_under = |node: &String| model.lineage(mesh.node).any(|above| model.nodes[above].name == *node);
            let garment = worn.iter().find(|(_, node)| node.as_ref().is_none_or(is_under)).map(|(garment, _)| garment);
            let tooltip =
                format!("{}: {} triangles", printable(&part_name(character, mesh.node)), mesh.mesh.triangles.len());
            let control = |ui: &mut Ui| match garment {
                Some(garment) => {
                    let button = Button::new(format!("Worn as {}", printable(garment))).truncate();
                    if ui.add(button).on_hover_text("Select it").clicked() {
                        form.chosen_entity = Some(garment.clone());
                    }
                }
                None if garments::is_drawn(character, index) => {
                    let button = ui.button("Make Garment").on_hover_text(garments::MAKE_HELP);
                    ui.ctx()
                        .accesskit_node_builder(button.id, |node| node.set_label(format!("Make Garment of {name}")));
                    if button.clicked() {
                        garments::make(editor, &[NodePart { character, node: mesh.node }]);
                    }
                }
                None => _ = ui.weak("deleted"),
            };
            ui.push_id(index, |ui| row(ui, RichText::new(printable(name)).weak(), &tooltip, None, control));
        }
    });
}
