//! Binary glTF: a node for each actor, with morph targets for its shapes and tracks for its poses.
//!
//! Nodes have no parents, and a node that is absent from a frame has a scale of 0 there.

mod animation;
mod document;
mod materials;

use super::actor::Actor;
use super::blame;
use super::finish::{Slot, enlist};
use super::sighting::{Kind, Part};
use super::spool::Spool;
use super::take::Take;
use animation::Animation;
use document::{Document, Use};
use glam::{Vec2, Vec3, vec2};
use halyard_core::Diagnostic;
use halyard_core::files::{Draft, cannot_write};
use materials::Materials;
use serde_json::{Map, Value, json};
use std::io;
use std::path::Path;

/// The header counts the file's bytes in 32 bits.
const LIMIT: u64 = u32::MAX as u64;
/// About what the JSON takes to describe one channel of one morph target.
const TARGET_TEXT: u64 = 250;
const CHANNELS: [&str; 3] = ["POSITION", "NORMAL", "TANGENT"];

/// Refuses a take whose animation would pass the limit by the time it has `frames`.
pub fn check_size(take: &Take, frames: u64) -> Result<(), Diagnostic> {
    let (taken, mut bytes, mut most_morphs) = (take.ticks.len(), 0_f64, 0_f64);
    for actor in &take.actors {
        let is_present = actor.at(taken - 1).1;
        let to_come = if is_present { (frames - taken as u64) as f64 } else { 0.0 };
        let morphs = actor.morph_count() as f64 + if actor.kind == Kind::Solid { 0.0 } else { to_come };
        bytes += morphs * (actor.channels as u64 * (12 * actor.vertex_count() as u64 + TARGET_TEXT)) as f64;
        bytes += if actor.is_free && actor.kind == Kind::Solid { 28.0 * frames as f64 } else { 0.0 };
        most_morphs = most_morphs.max(morphs);
    }
    // Each frame has a time, and a weight for each target.
    bytes += 4.0 * frames as f64 * (1.0 + most_morphs);
    if bytes > LIMIT as f64 { Err(too_large(bytes)) } else { Ok(()) }
}

fn too_large(bytes: f64) -> Diagnostic {
    let cause = format!("this would take {:.1} GB, and the limit of a GLB is 4 GB", bytes / f64::from(1 << 30));
    Diagnostic::error(cause, "export fewer ticks or fewer frames a second, or a .pc2, which has no such limit")
}

pub fn write(out: &Path, take: &Take) -> Result<Draft, Diagnostic> {
    let (mut text, binary) = describe(out, take).map_err(|error| cannot_write(out, &error))?;
    text.resize(text.len().next_multiple_of(4), b' ');
    let length = 28 + text.len() as u64 + binary.bytes;
    if length > LIMIT {
        return Err(blame(out, too_large(length as f64)));
    }
    let word = |number: u64| (number as u32).to_le_bytes();
    Draft::write(out, |file| {
        file.write_all([*b"glTF", word(2), word(length), word(text.len() as u64), *b"JSON"].as_flattened())?;
        file.write_all(&text)?;
        file.write_all([word(binary.bytes), *b"BIN\0"].as_flattened())?;
        binary.copy_to(file)
    })
}

fn describe(out: &Path, take: &Take) -> io::Result<(Vec<u8>, Spool)> {
    let (mut document, mut materials) = (Document::new(Spool::beside(out)?), Materials::default());
    let (mut animation, mut nodes) = (Animation::new(take), Vec::new());
    for actor in &take.actors {
        let mesh = mesh(&mut document, &mut materials, actor, take)?;
        let pose = actor.moments[0].world_from_local;
        let mut node = json!({ "name": &*actor.name, "mesh": mesh, "translation": pose.translation, "rotation": pose.rotation.normalize() });
        if actor.first_frame > 0 {
            node["scale"] = json!(Vec3::ZERO);
        }
        nodes.push(document.push("nodes", node));
        animation.add(&mut document, nodes.len() - 1, actor)?;
    }
    let name = out.file_stem().unwrap_or_default().to_string_lossy();
    animation.finish(&mut document, &name);
    let extras = json!({ "from_tick": take.ticks[0], "frames": take.ticks.len(), "ticks_per_frame": take.span.every });
    document.push("scenes", json!({ "name": name, "nodes": nodes, "extras": extras }));
    document.finish()
}

fn mesh(document: &mut Document, materials: &mut Materials, actor: &Actor, take: &Take) -> io::Result<usize> {
    let (base, count) = (actor.shape(0, &take.spool)?, actor.vertex_count());
    let mut primitives = Vec::new();
    for part in &actor.parts {
        let (uv_sets, set_of_slot) = uv_sets(actor, part);
        let mut attributes = attributes(document, actor, part, &uv_sets, &base)?;
        attributes["POSITION"] = document.positions(&base[..count])?.into();
        attributes["NORMAL"] = document.floats(&base[count..2 * count], Use::Vertices)?.into();
        let indices = document.indices(&actor.base.indices[part.indices.clone()])?;
        let material = materials.number(document, part, set_of_slot)?;
        primitives.push(json!({ "attributes": attributes, "indices": indices, "material": material }));
    }
    let mut targets = vec![Vec::new(); primitives.len()];
    for shape in 1..=actor.morph_count() {
        let mut changes = actor.shape(shape, &take.spool)?;
        changes.iter_mut().zip(&base).for_each(|(value, base)| *value -= *base);
        let mut target = Map::new();
        target.insert(CHANNELS[0].into(), document.positions(&changes[..count])?.into());
        target.insert(CHANNELS[1].into(), document.floats(&changes[count..2 * count], Use::Vertices)?.into());
        for (part, targets) in actor.parts.iter().zip(&mut targets) {
            let target = targets.push_mut(target.clone());
            if part.finish.needs_tangents() {
                let turned: Vec<_> = changes[2 * count..].iter().map(|change| *change * mirroring(part).x).collect();
                target.insert(CHANNELS[2].into(), document.floats(&turned, Use::Vertices)?.into());
            }
        }
    }
    let mut mesh = json!({ "name": &*actor.name });
    if actor.morph_count() > 0 {
        primitives.iter_mut().zip(targets).for_each(|(primitive, targets)| primitive["targets"] = targets.into());
        let first_frame = |shape| actor.first_frame + actor.moments.partition_point(|moment| moment.shape < shape);
        let names: Vec<_> =
            (1..=actor.morph_count()).map(|shape| format!("tick {}", take.ticks[first_frame(shape)])).collect();
        mesh["weights"] = vec![0.0; names.len()].into();
        mesh["extras"] = json!({ "targetNames": names });
    }
    mesh["primitives"] = primitives.into();
    Ok(document.push("meshes", mesh))
}

/// The distinct sets of UVs that a part's textures use, and the set of each [`Slot`]. The material's tiling goes into
/// them, since every importer reads UVs.
fn uv_sets(actor: &Actor, part: &Part) -> (Vec<Vec<Vec2>>, [usize; 6]) {
    let (tiling, slot_uvs) = (part.finish.material.tiling, &actor.base.attributes.slot_uvs);
    let own = |tiling: Vec2| actor.base.vertices.iter().map(|vertex| vec2(vertex.u, vertex.v) * tiling).collect();
    let (mut sets, mut set_of_slot) = (vec![own(tiling)], [0; 6]);
    for &(slot, _) in &part.finish.pictures {
        let uvs: Vec<_> = match slot {
            Slot::Relief => own(Vec2::ONE),
            _ if slot == Slot::BaseColor || slot_uvs.is_empty() => continue,
            _ => slot_uvs.iter().map(|uvs| uvs[slot as usize - 1] * tiling).collect(),
        };
        set_of_slot[slot as usize] = enlist(&mut sets, &uvs).0;
    }
    (sets, set_of_slot)
}

/// All but positions and normals.
fn attributes(
    document: &mut Document,
    actor: &Actor,
    part: &Part,
    uv_sets: &[Vec<Vec2>],
    base: &[Vec3],
) -> io::Result<Value> {
    let (vertices, colors, mut attributes) = (&actor.base.vertices, &actor.base.attributes.colors, json!({}));
    for (set, uvs) in uv_sets.iter().enumerate() {
        attributes[format!("TEXCOORD_{set}")] = document.floats(uvs, Use::Vertices)?.into();
    }
    if !colors.is_empty() {
        attributes["COLOR_0"] = document.floats(colors, Use::Vertices)?.into();
    }
    if part.finish.needs_tangents() {
        let signs = mirroring(part);
        let sides = vertices.iter().map(|vertex| if vertex.handedness < 0.0 { -1.0 } else { 1.0 } * signs.x * signs.y);
        let tangents = base[2 * vertices.len()..].iter().zip(sides);
        let tangents: Vec<_> = tangents.map(|(tangent, side)| (*tangent * signs.x).extend(side)).collect();
        attributes["TANGENT"] = document.floats(&tangents, Use::Vertices)?.into();
    }
    Ok(attributes)
}

/// -1 along each axis on which a part's normal map is mirrored.
fn mirroring(part: &Part) -> Vec2 {
    if part.finish.has(Slot::Normal) { part.finish.material.tiling.signum() } else { Vec2::ONE }
}
