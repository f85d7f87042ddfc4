//! Builds small animated glTF files: nodes, meshes, skins, morph targets and clips.

use glam::{Mat4, Quat, Vec3, vec3};
use halyard_runtime::Sources;
use halyard_runtime::scene::assets::Asset;
use serde_json::{Value, json};

const UNSIGNED_SHORT: u32 = 5123;
const FLOAT: u32 = 5126;

pub struct Gltf {
    pub json: Value,
    buffer: Vec<u8>,
}

impl Default for Gltf {
    fn default() -> Self {
        Self { json: json!({ "asset": { "version": "2.0" }, "scenes": [{}] }), buffer: Vec::new() }
    }
}

/// Appends to an array, which it makes if need be, and returns the index.
fn push(list: &mut Value, item: Value) -> usize {
    if list.is_null() {
        *list = json!([]);
    }
    list.as_array_mut().unwrap().push(item);
    list.as_array().unwrap().len() - 1
}

impl Gltf {
    pub fn node(&mut self, name: &str, parent: Option<usize>, translation: Vec3) -> usize {
        let node = push(&mut self.json["nodes"], json!({ "name": name, "translation": translation }));
        match parent {
            Some(parent) => push(&mut self.json["nodes"][parent]["children"], node.into()),
            None => push(&mut self.json["scenes"][0]["nodes"], node.into()),
        };
        node
    }

    /// Gives a node a mesh with a matt, linear colour.
    pub fn mesh(&mut self, node: usize, (positions, triangles): (Vec<Vec3>, Vec<[u16; 3]>), color: Vec3) {
        let finish = json!({ "baseColorFactor": color.extend(1.0), "metallicFactor": 0 });
        let material = push(&mut self.json["materials"], json!({ "pbrMetallicRoughness": finish }));
        let attributes = json!({ "POSITION": self.floats(bytemuck::cast_slice(&positions), "VEC3") });
        let indices = self.accessor(bytemuck::cast_slice(&triangles), UNSIGNED_SHORT, "SCALAR");
        let primitives = json!([{ "attributes": attributes, "indices": indices, "material": material }]);
        self.json["nodes"][node]["mesh"] = push(&mut self.json["meshes"], json!({ "primitives": primitives })).into();
    }

    /// Binds a node's mesh in the pose that the nodes have now. `weights` has one for each joint, vertex by vertex.
    pub fn skin(&mut self, node: usize, joints: &[usize], weights: &[f32]) {
        let matrices = joints.iter().flat_map(|&joint| self.scene_from_node(joint).inverse().to_cols_array());
        let matrices = self.floats(&matrices.collect::<Vec<_>>(), "MAT4");
        let skin = push(&mut self.json["skins"], json!({ "joints": joints, "inverseBindMatrices": matrices }));
        self.json["nodes"][node]["skin"] = skin.into();
        for set in 0..joints.len().div_ceil(4) {
            let slots = weights.chunks(joints.len()).flat_map(|own| {
                (4 * set..4 * set + 4).map(|joint| own.get(joint).map_or((0, 0.0), |&weight| (joint as u16, weight)))
            });
            let (indices, shares): (Vec<_>, Vec<_>) = slots.unzip();
            let indices = self.accessor(bytemuck::cast_slice(&indices), UNSIGNED_SHORT, "VEC4");
            self.primitive(node)["attributes"][format!("JOINTS_{set}")] = indices.into();
            self.primitive(node)["attributes"][format!("WEIGHTS_{set}")] = self.floats(&shares, "VEC4").into();
        }
    }

    pub fn morph_target(&mut self, node: usize, displacements: &[Vec3]) {
        let accessor = self.floats(bytemuck::cast_slice(displacements), "VEC3");
        push(&mut self.primitive(node)["targets"], json!({ "POSITION": accessor }));
    }

    /// Adds a channel to a clip, which it makes if need be. `path` and `interpolation` are glTF's words, such as
    /// `rotation` and `CUBICSPLINE`.
    pub fn channel(&mut self, clip: &str, (node, path): (usize, &str), interpolation: &str, keys: (&[f32], &[f32])) {
        let shape = match path {
            "rotation" => "VEC4",
            "weights" => "SCALAR",
            _ => "VEC3",
        };
        let (input, output) = (self.floats(keys.0, "SCALAR"), self.floats(keys.1, shape));
        let clips = &mut self.json["animations"];
        let known = clips.as_array().and_then(|clips| clips.iter().position(|known| known["name"] == clip));
        let index = known.unwrap_or_else(|| push(clips, json!({ "name": clip })));
        let sampler = json!({ "input": input, "output": output, "interpolation": interpolation });
        let sampler = push(&mut clips[index]["samplers"], sampler);
        push(&mut clips[index]["channels"], json!({ "sampler": sampler, "target": { "node": node, "path": path } }));
    }

    pub fn primitive(&mut self, node: usize) -> &mut Value {
        let mesh = self.json["nodes"][node]["mesh"].as_u64().unwrap() as usize;
        &mut self.json["meshes"][mesh]["primitives"][0]
    }

    /// Its JSON and its buffer.
    pub fn parts(&self) -> (Vec<u8>, Vec<u8>) {
        let mut json = self.json.clone();
        json["buffers"] = json!([{ "byteLength": self.buffer.len() }]);
        (json.to_string().into_bytes(), self.buffer.clone())
    }

    pub fn glb(&self) -> Vec<u8> {
        let (mut text, _) = self.parts();
        text.resize(text.len().next_multiple_of(4), b' ');
        let word = |number: usize| (number as u32).to_le_bytes();
        let header = [*b"glTF", word(2), word(28 + text.len() + self.buffer.len()), word(text.len()), *b"JSON"];
        [header.as_flattened(), &text, &word(self.buffer.len()), b"BIN\0", &self.buffer].concat()
    }

    /// A scene and its script, with this as `hero.glb`.
    pub fn sources(&self, scene: &str, script: &str) -> Sources {
        let mut sources = crate::harness::sources(scene, script);
        sources.assets.insert("hero.glb".into(), Asset::new(self.glb()));
        sources
    }

    fn scene_from_node(&self, node: usize) -> Mat4 {
        let nodes = self.json["nodes"].as_array().unwrap();
        let is_parent = |other: &Value| other["children"].as_array().is_some_and(|all| all.contains(&node.into()));
        let vector = |key: &str| serde_json::from_value::<Vec3>(nodes[node][key].clone());
        let rotation = serde_json::from_value(nodes[node]["rotation"].clone()).unwrap_or_default();
        let (scale, translation) = (vector("scale").unwrap_or(Vec3::ONE), vector("translation").unwrap_or_default());
        let above = nodes.iter().position(is_parent).map_or(Mat4::IDENTITY, |parent| self.scene_from_node(parent));
        above * Mat4::from_scale_rotation_translation(scale, rotation, translation)
    }

    fn floats(&mut self, numbers: &[f32], shape: &str) -> usize {
        self.accessor(bytemuck::cast_slice(numbers), FLOAT, shape)
    }

    fn accessor(&mut self, bytes: &[u8], component: u32, shape: &str) -> usize {
        let width = if shape == "MAT4" { 16 } else { shape[3..].parse().unwrap_or(1) };
        let count = bytes.len() / width / if component == FLOAT { 4 } else { 2 };
        let view = json!({ "buffer": 0, "byteOffset": self.buffer.len(), "byteLength": bytes.len() });
        let view = push(&mut self.json["bufferViews"], view);
        self.buffer.extend(bytes);
        self.buffer.resize(self.buffer.len().next_multiple_of(4), 0);
        let accessor = json!({ "bufferView": view, "componentType": component, "count": count, "type": shape });
        push(&mut self.json["accessors"], accessor)
    }
}

/// A closed, square column about the Y axis, with a ring of four vertices at each of the rising `heights`.
pub fn column(width: f32, heights: &[f32]) -> (Vec<Vec3>, Vec<[u16; 3]>) {
    let ring =
        |&y: &f32| [(-0.5, 0.5), (0.5, 0.5), (0.5, -0.5), (-0.5, -0.5)].map(|(x, z)| vec3(x * width, y, z * width));
    let top = 4 * (heights.len() as u16 - 1);
    let sides = (0..top).map(|from| (from, from / 4 * 4 + (from + 1) % 4)).map(|(a, b)| [a, b, b + 4, a + 4]);
    let quads = sides.chain([[3, 2, 1, 0], [top, top + 1, top + 2, top + 3]]);
    (heights.iter().flat_map(ring).collect(), quads.flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]).collect())
}

/// A red `body`, 2 m tall and 0.4 m wide, skinned to the joints `root` and, 1 m up, `waist`. A blue `hat`, a cube of
/// 0.4 m, sits rigidly on top, and a green `cape`, 0.6 m by 0.8 m, hangs from the waist 0.3 m behind.
///
/// Each clip lasts a second. `Bow` turns the waist steadily until the top points along +X, and `Spread` morphs the foot
/// to five times its width along X.
pub fn figure() -> Gltf {
    let mut file = Gltf::default();
    let root = file.node("root", None, Vec3::ZERO);
    let waist = file.node("waist", Some(root), Vec3::Y);
    let (body, shape) = (file.node("body", None, Vec3::ZERO), column(0.4, &[0.0, 0.7, 1.0, 1.3, 2.0]));
    let shares = shape.0.iter().map(|at| ((at.y - 0.7) / 0.6).clamp(0.0, 1.0));
    let weights: Vec<_> = shares.flat_map(|share| [1.0 - share, share]).collect();
    let spread: Vec<_> = shape.0.iter().map(|at| Vec3::X * if at.y == 0.0 { 4.0 * at.x } else { 0.0 }).collect();
    file.mesh(body, shape, Vec3::X);
    file.skin(body, &[root, waist], &weights);
    file.morph_target(body, &spread);
    let hat = file.node("hat", Some(waist), Vec3::Y);
    file.mesh(hat, column(0.4, &[0.0, 0.4]), Vec3::Z);
    let cape = file.node("cape", Some(waist), vec3(0.0, 0.9, -0.3));
    let corners = [(0.3, -0.8), (-0.3, -0.8), (-0.3, 0.0), (0.3, 0.0)].map(|(x, y)| vec3(x, y, 0.0));
    file.mesh(cape, (corners.into(), vec![[0, 1, 2], [0, 2, 3]]), Vec3::Y);
    let turns = [Quat::IDENTITY, Quat::from_rotation_z(-90_f32.to_radians())].map(|turn| turn.to_array());
    file.channel("Bow", (waist, "rotation"), "LINEAR", (&[0.0, 1.0], turns.as_flattened()));
    file.channel("Spread", (body, "weights"), "LINEAR", (&[0.0, 1.0], &[0.0, 1.0]));
    file
}
