//! Makes a garment in one step: from one of a character's own meshes, or from a separate mesh or cloth.

use super::NodePart;
use crate::window::context::EditorContext;
use crate::window::hierarchy;
use crate::window::posed_shape::PosedShape;
use egui::{ScrollArea, Ui};
use halyard_runtime::diagnostic::printable;
use halyard_runtime::geometry::mesh::Mesh;
use halyard_runtime::physics::{Frame, LiveEntity, World};
use halyard_runtime::scene::{Body, ClothSpec, Collider, Edit, Entity, Fabric, MeshSource, Pinning};
use halyard_runtime::scene::{SkinSpec, fresh_name};
use halyard_runtime::simulation::view::PosedCharacter;
use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

pub const MAKE_HELP: &str = "Turns this mesh into cloth that the character wears";
/// A garment is subdivided until about this many particles span its longest side.
const PARTICLES_ACROSS: f32 = 30.0;

/// The items of the selection's menu, where they apply.
pub fn menu(ui: &mut Ui, editor: &mut EditorContext) {
    let world = &editor.state.frame.world;
    let parts = editor.selected().filter_map(|live| NodePart::of(world, &live.spec));
    let meshes: Vec<_> = parts.filter(|part| part.mesh().is_some_and(|mesh| is_drawn(part.character, mesh))).collect();
    if !meshes.is_empty() && ui.button("Make Garment").on_hover_text(MAKE_HELP).clicked() {
        make(editor, &meshes);
    }
    let names = wearable(editor);
    let can_wear = |name: &&Arc<str>| !names.is_empty() && hierarchy::can_be_parent(world, name, &names);
    if world.poses.keys().any(|name| can_wear(&name)) {
        let list = |ui: &mut Ui| {
            for name in world.poses.keys().filter(can_wear) {
                if ui.button(printable(name)).clicked() {
                    wear(editor, &names, name);
                }
            }
        };
        let opener = ui.menu_button("Wear on", |ui| ScrollArea::vertical().max_height(300.0).show(ui, list));
        opener
            .response
            .on_hover_text("Makes it a garment of a character, bound where it is now to that one's rest pose");
    }
}

pub fn is_drawn(character: PosedCharacter, mesh: usize) -> bool {
    !character.spec.hidden_meshes().contains(&mesh)
}

/// Adds a cloth for each part's mesh, to be selected once they are there. The scene then leaves those meshes out of the character.
pub fn make(editor: &mut EditorContext, parts: &[NodePart]) {
    let (world, index, mut made) = (&editor.state.frame.world, editor.state.document.scene.entities.len(), Vec::new());
    for &part in parts {
        let (character, model) = (part.character, part.character.model());
        let Some((path, mesh)) = written_path(editor, character).zip(part.mesh()) else { continue };
        let (skinned, node) = (&model.meshes[mesh], &model.nodes[part.node].name);
        let at_rest =
            Mesh { positions: skinned.posed_positions(model, &model.posed(&model.rest)), ..Mesh::clone(&skinned.mesh) };
        let mut source = MeshSource::new(&path);
        (source.node, source.subdivide) = (Some(node.clone()), subdivisions(&at_rest));
        let is_taken = |name: &str| world.entities.contains_key(name) || made.iter().any(|it: &Entity| it.name == name);
        let name = fresh_name(&stem(node, &path), &mut Default::default(), is_taken);
        let owner =
            character.meshes().find(|drawn| drawn.index == mesh).map(|drawn| drawn.material_owner.material_name());
        let material = owner.filter(|name| editor.state.document.scene.settings.materials.contains_key(*name));
        let cloth = ClothSpec { skin: Some(skin(character.name)), ..cotton(source) };
        let (parent, material) = (Some(character.name.to_string()), material.map(Into::into));
        made.push(Entity { name, parent, material, cloth: Some(cloth), ..Entity::default() });
    }
    // Their pre-roll can take seconds, in which the button may be clicked again.
    made.retain(|entity| editor.selection.awaited.iter().all(|name| **name != entity.name));
    editor.selection.awaited.extend(made.iter().map(|entity| entity.name.as_str().into()));
    let edits = (index..).zip(made).map(|(index, entity)| Edit::Insert { index, entity: entity.into() });
    editor.edit("Make garment", edits.collect());
}

/// The selected entities of the scene's own that are a mesh, or a cloth that nobody wears.
fn wearable(editor: &EditorContext) -> BTreeSet<Arc<str>> {
    let document = &editor.state.document;
    let is_suited = |entity: &Arc<Entity>| match &entity.cloth {
        Some(cloth) => cloth.skin.as_ref().is_none_or(|skin| skin.to.is_none()),
        None => entity.rigid_mesh().is_some() && !entity.deforms() && !entity.has_parts(),
    };
    let names = editor.selection.members().iter();
    names.filter(|name| document.index.find(&document.scene, name).is_some_and(is_suited)).cloned().collect()
}

fn wear(editor: &mut EditorContext, names: &BTreeSet<Arc<str>>, character: &str) {
    let moved = hierarchy::reparented(editor, names, Some(character));
    let edits = names.iter().filter_map(|name| {
        let mut entity = moved.iter().find(|it| *it.name == **name).or(editor.entity(name).map(|it| &**it))?.clone();
        if entity.cloth.is_none() {
            let mut source = entity.rigid_mesh()?.clone();
            source.subdivide += subdivisions(editor.state.frame.world.entities.get(name)?.spec.rigid_mesh()?.mesh());
            (entity.mesh, entity.collider, entity.body, entity.cloth) = (None, None, Body::Fixed, Some(cotton(source)));
        }
        let cloth = entity.cloth.as_mut()?;
        cloth.skin.get_or_insert_default().to = Some(character.into());
        // Those pins would follow the character's entity, and not its skin.
        if cloth.pinning() != Pinning::None {
            cloth.pinning = Some(Pinning::None);
        }
        Some(Edit::Replace(entity.into()))
    });
    editor.edit(&format!("Wear on {character}"), edits.collect());
}

fn cotton(source: MeshSource) -> ClothSpec {
    ClothSpec { mesh: Some(source), fabric: Some(Fabric::Cotton), ..ClothSpec::default() }
}

fn skin(character: &str) -> SkinSpec {
    SkinSpec { to: Some(character.into()), ..SkinSpec::default() }
}

/// Each level halves the spacing.
fn subdivisions(mesh: &Mesh) -> u32 {
    let ([min, max], spacing) = (mesh.bounds(), (2.0 * mesh.area() / mesh.triangles.len() as f32).sqrt());
    (PARTICLES_ACROSS * spacing / (max - min).max_element()).log2().round() as u32
}

/// Its file, as the scene would name it.
fn written_path(editor: &EditorContext, character: PosedCharacter) -> Option<String> {
    Some(editor.written_entity(character.name)?.character.as_ref()?.path.clone())
}

/// "cape", for `Knight_Cape` in `Knight.glb`.
fn stem(node: &str, path: &str) -> String {
    let file = Path::new(path).file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
    let words = node.to_lowercase().replace(['_', '/'], " ");
    words.strip_prefix(&format!("{file} ")).filter(|rest| !rest.trim().is_empty()).unwrap_or(&words).trim().into()
}

/// For a ghost at tick 0: each selected garment that is a mesh or a cloth of its own, and its wearer, as they are bound.
pub fn bind_pose(editor: &EditorContext) -> Option<Frame> {
    let (live, mut world) = (Some(&editor.state.frame.world).filter(|world| world.tick == 0)?, World::default());
    for garment in editor.selected() {
        let wearer = garment.spec.cloth.as_ref().and_then(|cloth| cloth.skin.as_ref()?.to.as_deref());
        let Some(wearer) = wearer.and_then(|name| PosedCharacter::named(live, name)) else { continue };
        let Some(PosedShape { pose, shape: Some(shape), .. }) = PosedShape::of(&garment.spec, garment.world_from_local)
        else {
            continue;
        };
        if garment.spec.mesh_from(wearer.name, wearer.spec).is_none() {
            world.entities.insert(wearer.name.clone(), wearer.entity.clone());
            world.poses.insert(wearer.name.clone(), wearer.model().posed(&wearer.model().rest).into());
            let spec = Entity { collider: Some(Collider { shape, ..Collider::default() }), ..Entity::default() };
            // Under its own name it would count as standing still, and be left out.
            let at_rest = LiveEntity { spec: spec.into(), world_from_local: pose, readings: Vec::new() };
            world.entities.insert(format!("{}/at rest", garment.spec.name).into(), at_rest);
        }
    }
    (world.settings, world.assets, world.textures) =
        (live.settings.clone(), live.assets.clone(), live.textures.clone());
    (!world.entities.is_empty()).then(|| Frame { world: world.into(), surfaces: None, strands: Vec::new() })
}
