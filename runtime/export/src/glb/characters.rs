//! Writes a character as a tree of nodes with skins and morph targets. Its poses are sampled, so blends are included.

use super::animation::Animation;
use super::document::{BufferUsage, Document};
use super::materials::Materials;
use crate::animated_mesh::AnimatedMesh;
use crate::characters::Binding;
use crate::clip::Clip;
use glam::{DMat4, Vec3};
use halyard_geometry::character::{Model, SkinnedMesh};
use serde_json::{Map, Value, json};
use std::collections::{BTreeMap, BTreeSet};
use std::io;

type BoundMesh<'a> = (&'a AnimatedMesh, &'a Binding);

/// The meshes that share a skeleton. A skinned mesh can be hidden only by its joints, so they also share their frames.
pub fn by_skeleton(clip: &Clip) -> impl Iterator<Item = Vec<BoundMesh<'_>>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for (mesh, binding) in clip.meshes.iter().filter_map(|mesh| Some((mesh, mesh.binding.as_ref()?))) {
        groups.entry((mesh.first_frame, &binding.character, mesh.keyframes.len())).or_default().push((mesh, binding));
    }
    groups.into_values()
}

/// Returns the index of the character's own node.
pub fn add(
    (document, materials, animation): (&mut Document, &mut Materials, &mut Animation),
    meshes: &[BoundMesh],
    clip: &Clip,
) -> io::Result<usize> {
    let (lead, Binding { character, model, poses, .. }) = meshes[0];
    let root = document.count("nodes");
    let mut nodes = vec![super::node_json(character, lead, model.scale as f32)];
    animation.add(document, root, lead, model.scale as f32)?;
    let keys =
        || (0..clip.ticks.len()).map(|frame| &poses[frame.saturating_sub(lead.first_frame).min(poses.len() - 1)]);
    for (index, node) in model.nodes.iter().enumerate() {
        let (name, (translation, rotation, scale)) = (format!("{character}/{}", node.name), poses[0].transforms[index]);
        nodes.push(json!({ "name": name, "translation": translation, "rotation": rotation, "scale": scale }));
        match &mut nodes[node.parent.map_or(0, |parent| 1 + parent)]["children"] {
            Value::Array(children) => children.push((root + 1 + index).into()),
            none => *none = json!([root + 1 + index]),
        }
        animation.add_transforms(document, root + 1 + index, keys().map(|keys| keys.transforms[index]), "LINEAR")?;
    }
    for &(mesh, binding) in meshes {
        let (skinned, mut object) = (&model.meshes[binding.mesh], super::mesh_json(document, materials, mesh, clip)?);
        let (node, mut attributes) = (&mut nodes[1 + skinned.node], Map::new());
        if skinned.has_skin {
            let bones = bones_of(model, skinned);
            attributes = skin_attributes(document, skinned, &bones)?;
            let bones = || bones.iter().map(|&bone| &model.bones[bone as usize]);
            let matrices: Vec<_> = bones().map(|bone| DMat4::from(bone.node_from_mesh).as_mat4()).collect();
            let joints: Vec<_> = bones().map(|bone| root + 1 + bone.node).collect();
            let matrices = document.floats(&matrices, BufferUsage::Other)?;
            let skin = json!({ "name": &**character, "joints": joints, "inverseBindMatrices": matrices });
            node["skin"] = document.push_once("skins", skin).into();
        }
        let targets = morph_targets(document, skinned)?;
        for primitive in object["primitives"].as_array_mut().into_iter().flatten() {
            attributes.iter().for_each(|(name, accessor)| primitive["attributes"][name] = accessor.clone());
            if !targets.is_empty() {
                primitive["targets"] = targets.clone().into();
            }
        }
        if !targets.is_empty() {
            let weights: Vec<_> = keys().map(|keys| &keys.weights[model.nodes[skinned.node].weights.clone()]).collect();
            object["weights"] = weights[0].into();
            animation.add_weights(document, root + 1 + skinned.node, &weights)?;
        }
        node["mesh"] = document.push("meshes", object).into();
    }
    nodes.into_iter().for_each(|node| _ = document.push("nodes", node));
    Ok(root)
}

/// In order, and at most one for each node: those that it uses, and then the model's other joints, so that meshes which
/// shared a skin still do.
fn bones_of(model: &Model, skinned: &SkinnedMesh) -> Vec<u32> {
    let mut bones: BTreeSet<_> = skinned.influences.iter().map(|influence| influence.bone).collect();
    let mut taken: BTreeSet<_> = bones.iter().map(|&bone| model.bones[bone as usize].node).collect();
    taken.extend(model.meshes.iter().map(|mesh| mesh.node));
    bones.extend((0..).zip(&model.bones).filter(|(_, bone)| taken.insert(bone.node)).map(|(index, _)| index));
    bones.into_iter().collect()
}

/// `JOINTS_n` and `WEIGHTS_n`, as many as its vertices need.
fn skin_attributes(document: &mut Document, skinned: &SkinnedMesh, bones: &[u32]) -> io::Result<Map<String, Value>> {
    let influences = || skinned.mesh.vertices.iter().map(|vertex| skinned.influences_of(vertex.position as usize));
    let mut attributes = Map::new();
    for set in 0..influences().map(<[_]>::len).max().unwrap_or(0).div_ceil(4) {
        let slots = || influences().map(|own| [0, 1, 2, 3].map(|slot| own.get(4 * set + slot)));
        let joint = |bone: u32| bones.partition_point(|&other| other < bone) as u16;
        let joints: Vec<_> = slots().map(|slots| slots.map(|slot| slot.map_or(0, |it| joint(it.bone)))).collect();
        let weights: Vec<_> = slots().map(|slots| slots.map(|slot| slot.map_or(0.0, |it| it.weight))).collect();
        attributes.insert(format!("JOINTS_{set}"), document.joints(&joints)?.into());
        attributes.insert(format!("WEIGHTS_{set}"), document.floats(&weights, BufferUsage::Vertices)?.into());
    }
    Ok(attributes)
}

fn morph_targets(document: &mut Document, skinned: &SkinnedMesh) -> io::Result<Vec<Value>> {
    let by_vertex = |all: &[Vec3]| Vec::from_iter(skinned.mesh.vertices.iter().map(|it| all[it.position as usize]));
    let mut targets = Vec::new();
    for target in &skinned.morph_targets {
        let positions = document.positions(&by_vertex(&target.positions))?;
        let normals = document.floats(&by_vertex(&target.normals), BufferUsage::Vertices)?;
        targets.push(json!({ "POSITION": positions, "NORMAL": normals }));
    }
    Ok(targets)
}
