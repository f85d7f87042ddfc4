//! Binary glTF: a node for each mesh, with morph targets for its shapes and animation tracks for its poses.
//!
//! Only the nodes of a character have parents. A node that is absent from a frame has a scale of 0 there.

mod animation;
mod characters;
mod document;
mod materials;

use super::animated_mesh::AnimatedMesh;
use super::clip::Clip;
use super::error_in;
use super::intern::intern;
use super::material::TextureSlot;
use super::sampling::{MeshKind, Part};
use super::spill_file::SpillFile;
use animation::Animation;
use document::{BufferUsage, Document};
use glam::{Vec2, Vec3, vec2};
use halyard_core::Diagnostic;
use halyard_core::files::{PendingFile, cannot_write};
use materials::Materials;
use serde_json::{Map, Value, json};
use std::io;
use std::path::Path;

/// The header counts the file's bytes in 32 bits.
const MAX_BYTES: u64 = u32::MAX as u64;
/// The approximate size of the JSON for one channel of one morph target.
const TARGET_JSON_BYTES: u64 = 250;
const CHANNELS: [&str; 3] = ["POSITION", "NORMAL", "TANGENT"];

/// Rejects a clip whose animation would exceed the size limit once it has `frames` frames.
pub fn check_size(clip: &Clip, frames: u64) -> Result<(), Diagnostic> {
    let (recorded, mut bytes, mut max_morphs) = (clip.ticks.len(), 0_f64, 0_f64);
    for mesh in &clip.meshes {
        let is_present = mesh.at(recorded - 1).1;
        let remaining = if is_present { (frames - recorded as u64) as f64 } else { 0.0 };
        let morphs = mesh.morph_count() as f64
            + if matches!(mesh.kind, MeshKind::Rigid | MeshKind::Character) { 0.0 } else { remaining };
        bytes += morphs * (mesh.channels as u64 * (12 * mesh.vertex_count() as u64 + TARGET_JSON_BYTES)) as f64;
        bytes += if mesh.is_movable && mesh.kind == MeshKind::Rigid { 28.0 * frames as f64 } else { 0.0 };
        max_morphs = max_morphs.max(morphs);
    }
    // Each frame has a time, and a weight for each target.
    bytes += 4.0 * frames as f64 * (1.0 + max_morphs);
    if bytes > MAX_BYTES as f64 { Err(too_large(bytes)) } else { Ok(()) }
}

fn too_large(bytes: f64) -> Diagnostic {
    let cause = format!("this would take {:.1} GB, and the limit of a GLB is 4 GB", bytes / f64::from(1 << 30));
    Diagnostic::error(cause, "export fewer ticks or fewer frames a second, or a .pc2, which has no such limit")
}

pub fn write(out: &Path, clip: &Clip) -> Result<PendingFile, Diagnostic> {
    let (mut text, binary) = build_document(out, clip).map_err(|error| cannot_write(out, &error))?;
    text.resize(text.len().next_multiple_of(4), b' ');
    let length = 28 + text.len() as u64 + binary.bytes;
    if length > MAX_BYTES {
        return Err(error_in(out, too_large(length as f64)));
    }
    let word = |number: u64| (number as u32).to_le_bytes();
    PendingFile::write(out, |file| {
        file.write_all([*b"glTF", word(2), word(length), word(text.len() as u64), *b"JSON"].as_flattened())?;
        file.write_all(&text)?;
        file.write_all([word(binary.bytes), *b"BIN\0"].as_flattened())?;
        binary.copy_to(file)
    })
}

fn build_document(out: &Path, clip: &Clip) -> io::Result<(Vec<u8>, SpillFile)> {
    let (mut document, mut materials) = (Document::new(SpillFile::beside(out)?), Materials::default());
    let (mut animation, mut nodes) = (Animation::new(clip), Vec::new());
    for mesh in clip.meshes.iter().filter(|mesh| mesh.binding.is_none()) {
        let (object, mut node) =
            (mesh_json(&mut document, &mut materials, mesh, clip)?, node_json(&mesh.name, mesh, 1.0));
        node["mesh"] = document.push("meshes", object).into();
        nodes.push(document.push("nodes", node));
        animation.add(&mut document, nodes.len() - 1, mesh, 1.0)?;
    }
    for meshes in characters::by_skeleton(clip) {
        nodes.push(characters::add((&mut document, &mut materials, &mut animation), &meshes, clip)?);
    }
    let name = out.file_stem().unwrap_or_default().to_string_lossy();
    animation.finish(&mut document, &name);
    let extras = json!({ "from_tick": clip.ticks[0], "frames": clip.ticks.len(), "ticks_per_frame": clip.range.every });
    document.push("scenes", json!({ "name": name, "nodes": nodes, "extras": extras }));
    document.finish()
}

/// A node where the mesh starts. `scale` is its own while the mesh is present.
fn node_json(name: &str, mesh: &AnimatedMesh, scale: f32) -> Value {
    let (pose, scale) = (mesh.keyframes[0].world_from_local, if mesh.first_frame > 0 { 0.0 } else { scale });
    let mut node = json!({ "name": name, "translation": pose.translation, "rotation": pose.rotation.normalize() });
    if scale != 1.0 {
        node["scale"] = json!(Vec3::splat(scale));
    }
    node
}

fn mesh_json(
    document: &mut Document,
    materials: &mut Materials,
    mesh: &AnimatedMesh,
    clip: &Clip,
) -> io::Result<Value> {
    let (base, count) = (mesh.shape(0, &clip.spill)?, mesh.vertex_count());
    let mut primitives = Vec::new();
    for part in &mesh.parts {
        let (uv_sets, set_of_slot) = uv_sets(mesh, part);
        let mut attributes = attributes(document, mesh, part, &uv_sets, &base)?;
        attributes["POSITION"] = document.positions(&base[..count])?.into();
        attributes["NORMAL"] = document.floats(&base[count..2 * count], BufferUsage::Vertices)?.into();
        let indices = document.indices(&mesh.base.indices[part.indices.clone()])?;
        let material = materials.index_of(document, part, set_of_slot)?;
        primitives.push(json!({ "attributes": attributes, "indices": indices, "material": material }));
    }
    let mut targets = vec![Vec::new(); primitives.len()];
    for shape in 1..=mesh.morph_count() {
        let mut deltas = mesh.shape(shape, &clip.spill)?;
        deltas.iter_mut().zip(&base).for_each(|(value, base)| *value -= *base);
        let mut target = Map::new();
        target.insert(CHANNELS[0].into(), document.positions(&deltas[..count])?.into());
        target.insert(CHANNELS[1].into(), document.floats(&deltas[count..2 * count], BufferUsage::Vertices)?.into());
        for (part, targets) in mesh.parts.iter().zip(&mut targets) {
            let target = targets.push_mut(target.clone());
            if part.material.needs_tangents() {
                let mirrored: Vec<_> = deltas[2 * count..].iter().map(|change| *change * mirroring(part).x).collect();
                target.insert(CHANNELS[2].into(), document.floats(&mirrored, BufferUsage::Vertices)?.into());
            }
        }
    }
    let mut object = json!({ "name": &*mesh.name });
    if mesh.morph_count() > 0 {
        primitives.iter_mut().zip(targets).for_each(|(primitive, targets)| primitive["targets"] = targets.into());
        let first_frame = |shape| mesh.first_frame + mesh.keyframes.partition_point(|keyframe| keyframe.shape < shape);
        let names: Vec<_> =
            (1..=mesh.morph_count()).map(|shape| format!("tick {}", clip.ticks[first_frame(shape)])).collect();
        object["weights"] = vec![0.0; names.len()].into();
        object["extras"] = json!({ "targetNames": names });
    }
    object["primitives"] = primitives.into();
    Ok(object)
}

/// The distinct UV sets that a part's textures use, and the set of each [`TextureSlot`]. Tiling is baked into the UVs,
/// which every importer reads.
fn uv_sets(mesh: &AnimatedMesh, part: &Part) -> (Vec<Vec<Vec2>>, [usize; 6]) {
    let (tiling, slot_uvs) = (part.material.authored.tiling, &mesh.base.attributes.slot_uvs);
    let vertex_uvs = |tiling: Vec2| mesh.base.vertices.iter().map(|vertex| vec2(vertex.u, vertex.v) * tiling).collect();
    let (mut sets, mut set_of_slot) = (vec![vertex_uvs(tiling)], [0; 6]);
    for &(slot, _) in &part.material.textures {
        let uvs: Vec<_> = match slot {
            TextureSlot::TerrainNormal => vertex_uvs(Vec2::ONE),
            _ if slot == TextureSlot::BaseColor || slot_uvs.is_empty() => continue,
            _ => slot_uvs.iter().map(|uvs| uvs[slot as usize - 1] * tiling).collect(),
        };
        set_of_slot[slot as usize] = intern(&mut sets, &uvs).0;
    }
    (sets, set_of_slot)
}

/// Every vertex attribute except positions and normals.
fn attributes(
    document: &mut Document,
    mesh: &AnimatedMesh,
    part: &Part,
    uv_sets: &[Vec<Vec2>],
    base: &[Vec3],
) -> io::Result<Value> {
    let (vertices, colors, mut attributes) = (&mesh.base.vertices, &mesh.base.attributes.colors, json!({}));
    for (set, uvs) in uv_sets.iter().enumerate() {
        attributes[format!("TEXCOORD_{set}")] = document.floats(uvs, BufferUsage::Vertices)?.into();
    }
    if !colors.is_empty() {
        attributes["COLOR_0"] = document.floats(colors, BufferUsage::Vertices)?.into();
    }
    if part.material.needs_tangents() {
        let signs = mirroring(part);
        let sides = vertices.iter().map(|vertex| if vertex.handedness < 0.0 { -1.0 } else { 1.0 } * signs.x * signs.y);
        let tangents = base[2 * vertices.len()..].iter().zip(sides);
        let tangents: Vec<_> = tangents.map(|(tangent, side)| (*tangent * signs.x).extend(side)).collect();
        attributes["TANGENT"] = document.floats(&tangents, BufferUsage::Vertices)?.into();
    }
    Ok(attributes)
}

/// -1 along each axis on which a part's normal map is mirrored.
fn mirroring(part: &Part) -> Vec2 {
    if part.material.has(TextureSlot::Normal) { part.material.authored.tiling.signum() } else { Vec2::ONE }
}
