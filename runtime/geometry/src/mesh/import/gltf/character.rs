//! Imports a glTF scene as an animated model: its nodes, and its meshes in their bind spaces with skins and morph targets.

use super::accessors::AccessorReader;
use super::container::{self, Buffers};
use super::nodes::{Hierarchy, Instance};
use super::primitive::PrimitiveReader;
use super::schema::{Document, Integer, Node, item};
use super::skinning::{self, PosedVertex};
use super::{Builder, clips};
use crate::character::{Bone, Influence, LocalPose, Model, ModelNode, MorphTarget, SkinnedMesh, Transform};
use crate::mesh::import::{ImportLog, Read, damaged};
use glam::{DAffine3, DMat4, DQuat, DVec3, Vec3};
use halyard_core::Diagnostic;
use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};

const MAX_NODES: usize = 10_000;
/// On the vertices times the morph targets of all meshes.
const MAX_DISPLACEMENTS: usize = 1 << 25;

/// What a mesh's vertices have besides their surface, in the order of the file.
#[derive(Default)]
struct Deformers {
    influences: Vec<Vec<Influence>>,
    morph_targets: Vec<MorphTarget>,
}

pub fn parse(bytes: &[u8], path: &str, scale: f32, read: &mut Read, log: &mut ImportLog) -> Result<Model, Diagnostic> {
    let (document, binary_chunk) = container::open(bytes)?;
    if document.nodes.is_empty() || document.nodes.len() > MAX_NODES {
        let cause = format!("it has {} nodes, and a character needs from 1 to {MAX_NODES}", document.nodes.len());
        return Err(Diagnostic::error(cause, "export the character alone, with its armature"));
    }
    let hierarchy = Hierarchy::of(&document, None)?;
    super::check_total_size(&document, &hierarchy)?;
    super::note_unused(&document, &hierarchy, true, log);
    let (mut model, indices) = nodes(&document, scale)?;
    let accessors = AccessorReader::new(Buffers::new(&document, binary_chunk, path, read));
    let mut builder = Builder::new(accessors, &hierarchy, path, log);
    let (mut first_bones, mut displacements) = (BTreeMap::new(), 0);
    for instance in &hierarchy.instances {
        let mut skin = None;
        if let Some(index) = instance.skin {
            skin = Some(match first_bones.entry(index) {
                Entry::Occupied(known) => Clone::clone(known.get()),
                Entry::Vacant(new) => {
                    new.insert(add_bones(&mut model, &mut builder.accessors, index, &indices)?).clone()
                }
            });
        }
        let mesh = builder.skinned_mesh(&mut model, instance, (indices[instance.node], skin), &mut displacements)?;
        model.meshes.extend(Some(mesh).filter(|mesh| !mesh.mesh.triangles.is_empty()));
    }
    model.clips = clips::read(&mut builder.accessors, &model, &indices, builder.log)?;
    Ok(model)
}

/// A model with only its nodes, parents first, and the index there of each node of the file. They must form trees.
fn nodes(document: &Document, scale: f32) -> Result<(Model, Vec<usize>), Diagnostic> {
    let children: BTreeSet<_> = document.nodes.iter().flat_map(|node| node.children.iter().flatten()).collect();
    let roots = (0..document.nodes.len()).rev().filter(|&index| !children.contains(&Integer(index as u64)));
    let mut pending: Vec<_> = roots.map(|index| (index, None)).collect();
    let (mut nodes, mut rest, names) = (Vec::new(), LocalPose::default(), super::nodes::unique_names(document));
    let mut indices = vec![0; document.nodes.len()];
    while let Some((index, parent)) = pending.pop() {
        let (node, first_weight) = (&document.nodes[index], rest.weights.len());
        if let Some(mesh) = node.mesh.map(|mesh| item(&document.meshes, mesh, "mesh")).transpose()? {
            let count = mesh.primitives.iter().map(|it| it.targets.as_ref().map_or(0, Vec::len)).max().unwrap_or(0);
            let given = node.weights.as_deref().or(mesh.weights.as_deref()).unwrap_or_default();
            rest.weights.extend((0..count).map(|target| given.get(target).copied().unwrap_or(0.0)));
        }
        let name = names[index].clone();
        let not_finite = || damaged(format!("the transform of the node `{name}` is not finite"));
        rest.transforms.push(transform(node).ok_or_else(not_finite)?);
        indices[index] = nodes.len();
        pending.extend(node.children.iter().flatten().rev().map(|child| (child.index(), Some(indices[index]))));
        nodes.push(ModelNode { name, file_name: node.name.clone(), parent, weights: first_weight..rest.weights.len() });
    }
    Ok((Model { nodes, rest, scale: scale.into(), ..Model::default() }, indices))
}

fn transform(node: &Node) -> Option<Transform> {
    let (scale, rotation, translation) = match node.matrix.map(|it| DMat4::from_cols_array(&it.map(f64::from))) {
        Some(matrix) if matrix.determinant() == 0.0 => (DVec3::ZERO, DQuat::IDENTITY, matrix.w_axis.truncate()),
        Some(matrix) => matrix.to_scale_rotation_translation(),
        None => super::nodes::scale_rotation_translation(node),
    };
    let rotation = rotation.normalize();
    (scale.is_finite() && rotation.is_finite() && translation.is_finite()).then_some(Transform {
        translation,
        rotation,
        scale,
    })
}

/// Returns the range of a skin's bones.
fn add_bones(
    model: &mut Model,
    accessors: &mut AccessorReader,
    skin: Integer,
    indices: &[usize],
) -> Result<std::ops::Range<usize>, Diagnostic> {
    let (document, first) = (accessors.buffers.document, model.bones.len());
    let matrices = skinning::joint_matrices(accessors, skin, &vec![DMat4::IDENTITY; indices.len()])?;
    for (joint, matrix) in document.skins[skin.index()].joints.iter().zip(matrices) {
        let node = indices[joint.index()];
        if !matrix.is_finite() || matrix.determinant() == 0.0 {
            let name = &model.nodes[node].name;
            return Err(damaged(format!(
                "the inverse bind matrix of the joint `{name}` is not finite, or has no inverse"
            )));
        }
        model.bones.push(Bone { node, node_from_mesh: DAffine3::from_mat4(matrix) });
    }
    Ok(first..model.bones.len())
}

impl<'a> Builder<'a, '_> {
    fn skinned_mesh(
        &mut self,
        model: &mut Model,
        instance: &Instance,
        (node, skin): (usize, Option<std::ops::Range<usize>>),
        displacements: &mut usize,
    ) -> Result<SkinnedMesh, Diagnostic> {
        let own = Influence { bone: model.bones.len() as u32, weight: 1.0 };
        model.bones.push(Bone { node, node_from_mesh: DAffine3::IDENTITY });
        let targets = model.nodes[node].weights.len();
        let mut deformers = Deformers { morph_targets: vec![MorphTarget::default(); targets], ..Deformers::default() };
        let orientation = instance.scene_from_mesh.determinant().signum();
        let document = self.accessors.buffers.document;
        for primitive in &document.meshes[instance.mesh.index()].primitives {
            let bones = skin.clone().filter(|_| primitive.attributes.contains_key("JOINTS_0"));
            self.add_primitive(primitive, &[], |reader, vertices, log| {
                *displacements += vertices.len() * targets;
                if *displacements > MAX_DISPLACEMENTS {
                    let cause =
                        format!("its morph targets move more than the limit of {MAX_DISPLACEMENTS} vertices in all");
                    return Err(Diagnostic::error(cause, "export it without those that no clip uses"));
                }
                vertices.iter_mut().for_each(|vertex: &mut PosedVertex| vertex.orientation = orientation);
                deformers.add(reader, vertices.len(), (bones, own), log)
            })?;
        }
        let mut surface = std::mem::take(&mut self.surface);
        self.mappings.clear();
        surface.repair_attributes();
        for corner in surface.faces.iter_mut().flatten() {
            (corner.normal, corner.uv) =
                (corner.normal.and_then(Vec3::try_normalize), corner.uv.filter(|uv| uv.is_finite()));
        }
        let (mesh, sources) = surface.into_mesh_with_sources();
        let picked = |all: &[Vec3]| sources.iter().map(|&source| all[source as usize]).collect();
        let pick = |target: &MorphTarget| MorphTarget {
            positions: picked(&target.positions),
            normals: picked(&target.normals),
        };
        let (mut influence_starts, mut influences) = (vec![0], Vec::new());
        for &source in &sources {
            influences.extend(&deformers.influences[source as usize]);
            influence_starts.push(influences.len() as u32);
        }
        let morph_targets = deformers.morph_targets.iter().map(pick).collect();
        Ok(SkinnedMesh {
            node,
            mesh: mesh.into(),
            has_skin: skin.is_some(),
            influence_starts,
            influences,
            morph_targets,
        })
    }
}

impl Deformers {
    /// Reads those of a primitive. `bones` are its skin's, and `own` ties a vertex to the mesh's node.
    fn add(
        &mut self,
        reader: &mut PrimitiveReader,
        count: usize,
        (bones, own): (Option<std::ops::Range<usize>>, Influence),
        log: &mut ImportLog,
    ) -> Result<(), Diagnostic> {
        let mut influences = vec![Vec::new(); count];
        if let Some(bones) = &bones {
            skinning::for_each_weight(reader, bones.len(), |vertex, joint, weight| {
                influences[vertex].push(Influence { bone: (bones.start + joint) as u32, weight: weight as f32 });
            })?;
        }
        for influences in &mut influences {
            if influences.iter().any(|it| !(it.weight.is_finite() && it.weight > 0.0)) {
                return Err(damaged("a vertex has a skin weight that is negative, or is not a number"));
            }
            if influences.is_empty() {
                influences.push(own);
                let cause = "some skinned vertices have no weights, and no joint moves them";
                let remedy = "give every vertex a joint, and export the mesh again";
                bones.iter().for_each(|_| log.warn(Diagnostic::warning(cause, remedy)));
            }
            let total: f32 = influences.iter().map(|it| it.weight).sum();
            influences.iter_mut().for_each(|it| it.weight /= total);
        }
        self.influences.append(&mut influences);
        for (index, target) in self.morph_targets.iter_mut().enumerate() {
            for (name, all) in [("POSITION", &mut target.positions), ("NORMAL", &mut target.normals)] {
                let read = reader.displacements(index, name)?.unwrap_or_else(|| vec![[0.0; 3]; count]);
                all.extend(read.into_iter().map(|it| DVec3::from(it).as_vec3()));
                if !all[all.len() - count..].iter().all(|it| it.is_finite()) {
                    return Err(damaged(format!("morph target {index} has a displacement that is not a number")));
                }
            }
        }
        Ok(())
    }
}
