//! Writes the skeleton, meshes and clips as binary glTF 2.0.

use crate::clips::Clip;
use crate::loft::{Material, Mesh};
use crate::skeleton::{HIPS, JOINT_COUNT, Weights, joints};
use glam::{Mat4, Quat, Vec3};
use serde_json::{Value, json};

const UNSIGNED_BYTE: u32 = 5121;
const UNSIGNED_SHORT: u32 = 5123;
const FLOAT: u32 = 5126;

/// In the order of [`Material`]: a name, a linear colour and a roughness.
const MATERIALS: [(&str, [f64; 3], f64); 7] = [
    ("Wood", [0.68, 0.42, 0.22], 0.42),
    ("Hair", [0.06, 0.024, 0.012], 0.5),
    ("Tunic", [0.02, 0.13, 0.17], 0.85),
    ("Leggings", [0.035, 0.04, 0.055], 0.9),
    ("Leather", [0.15, 0.06, 0.022], 0.5),
    ("Cape", [0.48, 0.03, 0.025], 0.85),
    ("Skirt", [0.82, 0.72, 0.52], 0.9),
];

#[derive(Default)]
struct Buffer {
    bytes: Vec<u8>,
    views: Vec<Value>,
    accessors: Vec<Value>,
}

impl Buffer {
    /// Returns the accessor's index.
    fn add(&mut self, kind: &str, component: u32, count: usize, bytes: impl Iterator<Item = u8>) -> usize {
        let (start, index) = (self.bytes.len(), self.views.len());
        self.bytes.extend(bytes);
        self.views.push(json!({ "buffer": 0, "byteOffset": start, "byteLength": self.bytes.len() - start }));
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
        self.accessors.push(json!({ "bufferView": index, "componentType": component, "count": count, "type": kind }));
        index
    }

    /// With the bounds that positions and times must have.
    fn floats<const N: usize>(&mut self, rows: impl Iterator<Item = [f32; N]>) -> usize {
        let rows: Vec<_> = rows.collect();
        let kind = match N {
            1 => "SCALAR".to_owned(),
            16 => "MAT4".to_owned(),
            _ => format!("VEC{N}"),
        };
        let index = self.add(&kind, FLOAT, rows.len(), rows.as_flattened().iter().flat_map(|it| it.to_le_bytes()));
        for (key, pick) in [("min", f32::min as fn(f32, f32) -> f32), ("max", f32::max)] {
            let bound = |axis: usize| rows.iter().map(|row| row[axis]).reduce(pick);
            self.accessors[index][key] = (0..N).filter_map(bound).collect();
        }
        index
    }

    fn mesh(&mut self, name: &str, mesh: &Mesh) -> Value {
        let (bones, weights): (Vec<_>, Vec<_>) = mesh.weights.iter().map(heaviest).unzip();
        let mut attributes = json!({
            "POSITION": self.floats(mesh.positions.iter().map(Vec3::to_array)),
            "NORMAL": self.floats(mesh.normals().iter().map(Vec3::to_array)),
            "JOINTS_0": self.add("VEC4", UNSIGNED_BYTE, bones.len(), bones.into_iter().flatten()),
            "WEIGHTS_0": self.floats(weights.into_iter()),
        });
        if !mesh.uvs.is_empty() {
            attributes["TEXCOORD_0"] = self.floats(mesh.uvs.iter().map(|uv| uv.to_array())).into();
        }
        let primitive = |(material, faces): (&Material, &Vec<[u16; 3]>)| {
            let bytes = faces.as_flattened().iter().flat_map(|corner| corner.to_le_bytes());
            let indices = self.add("SCALAR", UNSIGNED_SHORT, 3 * faces.len(), bytes);
            json!({ "attributes": attributes, "indices": indices, "material": *material as usize })
        };
        json!({ "name": name, "primitives": Vec::from_iter(mesh.faces.iter().map(primitive)) })
    }

    fn animation(&mut self, clip: &Clip) -> Value {
        let posed = |frame: usize| (clip.posture)((frame % clip.frames) as f32 / clip.frames as f32).solve();
        let poses: Vec<_> = (0..=clip.frames).map(posed).collect();
        let times = self.floats((0..=clip.frames).map(|frame| [frame as f32 / 60.0]));
        let mut tracks = vec![(HIPS, "translation", self.floats(poses.iter().map(|(hips, _)| hips.to_array())))];
        for joint in 0..JOINT_COUNT {
            // Of a rotation's two quaternions, each key takes the one nearer to the last.
            let keys = poses.iter().scan(Quat::IDENTITY, |last, (_, turns)| {
                *last = if last.dot(turns[joint]) < 0.0 { -turns[joint] } else { turns[joint] };
                Some(last.to_array())
            });
            tracks.push((joint, "rotation", self.floats(keys)));
        }
        let (mut samplers, mut channels) = (Vec::new(), Vec::new());
        for (node, path, output) in tracks {
            channels.push(json!({ "sampler": samplers.len(), "target": { "node": node, "path": path } }));
            samplers.push(json!({ "input": times, "output": output }));
        }
        json!({ "name": clip.name, "samplers": samplers, "channels": channels })
    }
}

/// No vertex has more than four joints.
fn heaviest(weights: &Weights) -> ([u8; 4], [f32; 4]) {
    let mut order: Vec<_> = (0..JOINT_COUNT).collect();
    order.sort_by(|one, other| weights[*other].total_cmp(&weights[*one]));
    let kept = [0, 1, 2, 3].map(|rank| order[rank]);
    (kept.map(|joint| if weights[joint] > 0.0 { joint as u8 } else { 0 }), kept.map(|joint| weights[joint]))
}

pub fn encode(meshes: &[(&str, Mesh)], clips: &[Clip]) -> Vec<u8> {
    let (joints, mut buffer, mut nodes) = (joints(), Buffer::default(), Vec::new());
    for (index, joint) in joints.iter().enumerate() {
        let offset = joint.position - joint.parent.map_or(Vec3::ZERO, |parent| joints[parent].position);
        nodes.push(json!({ "name": joint.name, "translation": offset.to_array() }));
        let children: Vec<_> = (0..JOINT_COUNT).filter(|&child| joints[child].parent == Some(index)).collect();
        if !children.is_empty() {
            nodes[index]["children"] = children.into();
        }
    }
    nodes.extend(meshes.iter().enumerate().map(|(index, (name, _))| json!({ "name": name, "mesh": index, "skin": 0 })));
    let materials = MATERIALS.map(|(name, [red, green, blue], roughness)| {
        let surface =
            json!({ "baseColorFactor": [red, green, blue, 1], "metallicFactor": 0, "roughnessFactor": roughness });
        json!({ "name": name, "pbrMetallicRoughness": surface, "doubleSided": matches!(name, "Cape" | "Skirt") })
    });
    let binds = buffer.floats(joints.iter().map(|joint| Mat4::from_translation(-joint.position).to_cols_array()));
    let document = json!({
        "asset": { "version": "2.0", "generator": "Halyard's example \"figure\"" },
        "scene": 0,
        "scenes": [{ "nodes": Vec::from_iter([HIPS].into_iter().chain(JOINT_COUNT..nodes.len())) }],
        "nodes": nodes,
        "skins": [{ "joints": Vec::from_iter(0..JOINT_COUNT), "inverseBindMatrices": binds }],
        "materials": materials,
        "meshes": Vec::from_iter(meshes.iter().map(|(name, mesh)| buffer.mesh(name, mesh))),
        "animations": Vec::from_iter(clips.iter().map(|clip| buffer.animation(clip))),
        "buffers": [{ "byteLength": buffer.bytes.len() }],
        "bufferViews": buffer.views,
        "accessors": buffer.accessors,
    });
    let mut text = document.to_string().into_bytes();
    text.resize(text.len().next_multiple_of(4), b' ');
    let word = |number: usize| (number as u32).to_le_bytes();
    let chunk = |kind: &[u8], bytes: &[u8]| [&word(bytes.len()), kind, bytes].concat();
    let chunks = [chunk(b"JSON", &text), chunk(b"BIN\0", &buffer.bytes)].concat();
    [b"glTF".as_slice(), &word(2), &word(12 + chunks.len()), &chunks].concat()
}
