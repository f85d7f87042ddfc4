//! glTF files, as text and as GLB.

use super::{CUBE_SIDES, assert_refused, assert_solid, clean, cube_corner, import};
use glam::{Vec3, vec2, vec3};
use halyard_runtime::geometry::mesh::Mesh;
use halyard_runtime::scene::MeshSource;
use serde_json::{Value, json};

const FLOAT: u32 = 5126;
pub const BYTE: u32 = 5121;
pub const SQUARE: [Vec3; 4] = [Vec3::ZERO, Vec3::X, vec3(1.0, 1.0, 0.0), Vec3::Y];

pub struct Model {
    pub json: Value,
    pub buffer: Vec<u8>,
}

impl Model {
    /// One node, with a mesh that has only these positions.
    pub fn of(positions: &[Vec3]) -> Self {
        let json = json!({
            "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [{"attributes": {}}]}], "accessors": [], "bufferViews": [], "buffers": [{}],
        });
        let mut model = Self { json, buffer: Vec::new() };
        model.primitive()["attributes"]["POSITION"] = model.vectors(positions);
        model
    }

    pub fn square() -> Self {
        let mut model = Self::of(&SQUARE);
        model.primitive()["indices"] = model.accessor(&[0, 1, 2, 0, 2, 3], 6, BYTE, "SCALAR");
        model
    }

    pub fn from_glb(bytes: &[u8]) -> Self {
        let (text, rest) = bytes[20..].split_at(u32::from_le_bytes(*bytes[12..].first_chunk().unwrap()) as usize);
        Self { json: serde_json::from_slice(text).unwrap(), buffer: rest[8..].into() }
    }

    /// A unit cube, with four vertices to a side.
    pub fn cube() -> Self {
        let positions: Vec<_> = CUBE_SIDES.as_flattened().iter().copied().map(cube_corner).collect();
        let normals: Vec<_> = positions.chunks(4).flat_map(|at| [(at[1] - at[0]).cross(at[2] - at[0]); 4]).collect();
        let indices: Vec<u8> = (0..6).flat_map(|side| [0, 1, 2, 0, 2, 3].map(|corner| 4 * side + corner)).collect();
        let mut model = Self::of(&positions);
        model.primitive()["attributes"]["NORMAL"] = model.vectors(&normals);
        model.primitive()["indices"] = model.accessor(&indices, 36, BYTE, "SCALAR");
        model
    }

    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    pub fn vectors(&mut self, vectors: &[Vec3]) -> Value {
        self.floats(bytemuck::cast_slice(vectors), "VEC3")
    }

    pub fn floats(&mut self, numbers: &[f32], shape: &str) -> Value {
        let width = if shape == "MAT4" { 16 } else { shape[3..].parse().unwrap() };
        self.accessor(bytemuck::cast_slice(numbers), numbers.len() / width, FLOAT, shape)
    }

    pub fn normalized(&mut self, bytes: &[u8], count: usize, shape: &str) -> Value {
        let index = self.accessor(bytes, count, BYTE, shape);
        self.json["accessors"][index.as_u64().unwrap() as usize]["normalized"] = true.into();
        index
    }

    /// Adds an accessor and a view of the same index, which it returns.
    pub fn accessor(&mut self, bytes: &[u8], count: usize, component: u32, shape: &str) -> Value {
        let views = self.json["bufferViews"].as_array_mut().unwrap();
        let index = views.len();
        views.push(json!({"buffer": 0, "byteOffset": self.buffer.len(), "byteLength": bytes.len()}));
        let accessor = json!({"bufferView": index, "count": count, "componentType": component, "type": shape});
        self.json["accessors"].as_array_mut().unwrap().push(accessor);
        self.buffer.extend(bytes);
        self.buffer.resize(self.buffer.len().next_multiple_of(4), 0);
        self.json["buffers"][0]["byteLength"] = self.buffer.len().into();
        index.into()
    }

    pub fn glb(&self) -> Vec<u8> {
        let mut text = self.json.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let lengths = [2, 28 + text.len() + self.buffer.len(), text.len(), self.buffer.len()];
        let [version, whole, json, binary] = lengths.map(|length| (length as u32).to_le_bytes());
        [&b"glTF"[..], &version, &whole, &json, b"JSON", &text, &binary, b"BIN\0", &self.buffer].concat()
    }

    #[track_caller]
    pub fn mesh(&self) -> Mesh {
        clean(&MeshSource::new("model.glb"), self.glb())
    }
}

#[test]
fn split_vertices_are_welded_and_hard_normals_survive() {
    let mesh = Model::cube().mesh();
    assert_solid(&mesh, 1.0);
    assert_eq!((mesh.positions.len(), mesh.vertices.len()), (8, 24));
}

#[test]
fn a_buffer_may_be_attached_beside_the_file_or_embedded() {
    let mut model = Model::of(&[Vec3::ZERO, Vec3::X, Vec3::Y]);
    let (expected, source) = (model.mesh(), MeshSource::new("art/model.GLTF"));
    model.json["buffers"][0]["uri"] = "../data/caf%C3%A9%20one.bin".into();
    let text = format!("\u{feff}{:#}", model.json).replace('\n', "\r\n");
    assert_eq!(import(&source, &text, &[("data/café one.bin", &model.buffer)]).unwrap().0, expected);
    assert_refused(&source, &text, "its buffer `../data/café one.bin` cannot be read");
    model.json["buffers"][0]["uri"] =
        "data:application/octet-stream;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA".into();
    assert_eq!(clean(&source, model.json.to_string()), expected);
}

#[test]
fn nodes_move_turn_stretch_and_mirror_their_meshes() {
    let mut model = Model::cube();
    let half = 0.5_f32.sqrt();
    model.json["nodes"] = json!([
        {"matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 10, 0, 0, 1], "children": [1, 2]},
        {"name": "Mirrored", "mesh": 0, "scale": [-2, 3, 1], "rotation": [0, 0, half, half]},
        {"name": "Raised", "mesh": 0, "translation": [0, 5, 0]},
        {"name": "In no scene", "mesh": 0},
    ]);
    assert_solid(&model.mesh(), 7.0);
    let mut source = MeshSource::new("model.glb");
    source.node = Some("Mirrored".into());
    let mesh = clean(&source, model.glb());
    assert_solid(&mesh, 6.0);
    let [least, most] = mesh.bounds();
    assert!(least.abs_diff_eq(vec3(7.0, -2.0, 0.0), 1e-5) && most.abs_diff_eq(vec3(10.0, 0.0, 1.0), 1e-5));
    source.node = Some("raised".into());
    assert_refused(&source, model.glb(), "did you mean `Raised`?");
}

#[test]
fn a_skinned_mesh_without_indices_normals_or_joints_is_taken_as_it_is_stored() {
    let corners = CUBE_SIDES.iter().flat_map(|side| [0, 1, 2, 0, 2, 3].map(|corner| cube_corner(side[corner])));
    let mut model = Model::of(&corners.collect::<Vec<_>>());
    model.json["nodes"] = json!([{"mesh": 0, "skin": 0, "scale": [9, 9, 9]}, {"translation": [4, 0, 0]}]);
    model.json["skins"] = json!([{"joints": [1]}]);
    assert_solid(&model.mesh(), 1.0);
    assert_eq!((model.mesh().bounds(), model.mesh().positions.len()), ([Vec3::ZERO, Vec3::ONE], 8));
}

#[test]
fn strips_and_fans_cover_their_squares() {
    let far = vec3(1.0, 1.0, 0.0);
    for (mode, corners) in [(5, [Vec3::ZERO, Vec3::X, Vec3::Y, far]), (6, [Vec3::ZERO, Vec3::X, far, Vec3::Y])] {
        let mut model = Model::of(&corners);
        model.primitive()["mode"] = mode.into();
        let mesh = model.mesh();
        assert_eq!((mesh.area(), mesh.open_edges()), (1.0, 4));
        assert!(mesh.vertices.iter().all(|vertex| vertex.normal == Vec3::Z));
    }
}

#[test]
fn packed_and_sparse_accessors_are_read() {
    let mut model = Model::of(&[Vec3::ZERO, Vec3::X, Vec3::Y]);
    model.primitive()["attributes"]["TEXCOORD_0"] =
        model.accessor(&[0, 255, 9, 9, 255, 255, 9, 9, 0, 0], 3, BYTE, "VEC2");
    model.json["accessors"][1]["normalized"] = true.into();
    model.json["bufferViews"][1]["byteStride"] = 4.into();
    let (places, values) = (model.accessor(&[2], 1, BYTE, "SCALAR"), model.vectors(&[Vec3::Y * 4.0]));
    model.json["accessors"][0]["sparse"] =
        json!({"count": 1, "indices": {"bufferView": places, "componentType": BYTE}, "values": {"bufferView": values}});
    model.json["extensionsRequired"] = json!(["KHR_mesh_quantization", "KHR_texture_transform"]);
    let mesh = model.mesh();
    assert_eq!(mesh.area(), 2.0);
    let uvs: Vec<_> = mesh.vertices.iter().map(|vertex| vertex.uv).collect();
    assert_eq!(uvs, [vec2(0.0, 1.0), vec2(1.0, 1.0), vec2(0.0, 0.0)]);
}

#[test]
fn damage_is_refused_with_its_cause() {
    let source = MeshSource::new("model.glb");
    for (place, value, cause) in [
        ("/nodes", json!([{"children": [1]}, {"mesh": 0, "children": [0]}]), "cycle"),
        ("/nodes", json!([{"children": [1]}, {"mesh": 0, "children": [1]}]), "cycle"),
        ("/nodes/0/mesh", json!(3), "mesh 3 is used, but the file has only 1"),
        ("/nodes/0", json!({}), "has no triangles"),
        ("/meshes/0/primitives/0/indices", json!(0), "the wrong type"),
        ("/accessors/2/count", json!(35), "do not make whole triangles"),
        ("/accessors/2/count", json!(39), "cut short"),
        ("/accessors/2/count", json!(u64::MAX), "the limit of 8000000 triangles"),
        ("/accessors/1/count", json!(23), "one element for each"),
        ("/accessors/2/bufferView", json!(0), "but there are only 24"),
        ("/bufferViews/0/byteOffset", json!(u64::MAX), "cut short"),
        ("/accessors/0/count", json!("many"), "not valid glTF"),
    ] {
        let mut model = Model::cube();
        *model.json.pointer_mut(place).unwrap() = value;
        assert_refused(&source, model.glb(), cause);
    }
    assert_refused(&source, Model::of(&[Vec3::X, Vec3::Y, Vec3::NAN]).glb(), "not a finite number");
    let mut model = Model::cube();
    let whole = model.glb();
    for length in 4..whole.len() {
        assert_refused(&source, &whole[..length], "cut short");
    }
    model.json["extensionsRequired"] = json!(["EXT_mesh_gpu_instancing"]);
    assert_refused(&source, model.glb(), "needs the extension `EXT_mesh_gpu_instancing`");
}
