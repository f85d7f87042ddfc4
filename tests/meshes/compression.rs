//! Draco and meshopt, as their reference encoders write them.
//!
//! Every file in `compressed/` holds the same saddle of 8 × 8 quads over the unit square: z = xy/2, UVs of (x, 1 − y),
//! a colour of (x, y, 0.5), and a weight of x on a joint that is raised by 1 along z. The Draco files are from
//! draco3dgltf 1.5.9: Edgebreaker at speeds 5 and 0, and sequential. The others are from gltfpack 1.3, with `-kv -vtf`
//! and then `-c`, `-cc -vpf` and `-cz -vpf`.

use super::gltf::Model;
use super::{assert_refused, clean, import};
use glam::{vec2, vec3, vec4};
use halyard_runtime::scene::MeshSource;
use serde_json::json;

const DRACO: [&[u8]; 3] = [
    include_bytes!("compressed/draco_edgebreaker.glb"),
    include_bytes!("compressed/draco_smallest.glb"),
    include_bytes!("compressed/draco_sequential.glb"),
];
const MESHOPT: [&[u8]; 3] = [
    include_bytes!("compressed/meshopt_ext.glb"),
    include_bytes!("compressed/meshopt_ext_filters.glb"),
    include_bytes!("compressed/meshopt_khr_filters.glb"),
];

#[test]
fn compressed_files_give_their_shape_skin_normals_uvs_and_colours() {
    for (number, file) in DRACO.into_iter().chain(MESHOPT).enumerate() {
        let mesh = clean(&MeshSource::new("model.glb"), file);
        assert_eq!((mesh.positions.len(), mesh.triangles.len(), mesh.open_edges()), (81, 128, 32), "file {number}");
        for (index, vertex) in mesh.vertices.iter().enumerate() {
            let at = mesh.positions[vertex.position as usize];
            let (x, y) = ((at.x * 8.0).round() / 8.0, (at.y * 8.0).round() / 8.0);
            // Weights, normals and colours have 8 bits.
            assert!(at.abs_diff_eq(vec3(x, y, x * y / 2.0 + x), 0.005), "file {number}: {at}");
            assert!(vertex.uv.abs_diff_eq(vec2(x, 1.0 - y), 0.001), "file {number}: {vertex:?}");
            let normal = vec3(-y / 2.0, -x / 2.0, 1.0).normalize();
            assert!(vertex.normal.abs_diff_eq(normal, 0.02), "file {number}: {vertex:?}");
            assert!(mesh.attributes.colors[index].abs_diff_eq(vec4(x, y, 0.5, 1.0), 0.01), "file {number}");
        }
    }
}

#[test]
fn damaged_compressed_data_gives_a_sound_mesh_or_an_error() {
    for file in DRACO.into_iter().chain(MESHOPT) {
        let mut model = Model::from_glb(file);
        for place in (0..model.buffer.len()).step_by(7) {
            let kept = std::mem::replace(&mut model.buffer[place], [0xff, 0, 0x7f][place % 3]);
            _ = import(&MeshSource::new("model.glb"), model.glb(), &[]);
            model.buffer[place] = kept;
        }
    }
}

#[test]
fn compressed_data_cannot_unpack_past_what_is_allowed_or_declared() {
    let source = MeshSource::new("model.glb");
    let mut model = Model::from_glb(MESHOPT[0]);
    for view in model.json["bufferViews"].as_array_mut().unwrap() {
        if let Some(count) = view.pointer_mut("/extensions/EXT_meshopt_compression/count") {
            *count = json!(1_u64 << 40);
        }
    }
    assert_refused(&source, model.glb(), "more than the limit of 1 GB");
    let mut model = Model::from_glb(DRACO[0]);
    model.json["accessors"].as_array_mut().unwrap().iter_mut().for_each(|accessor| accessor["count"] = 3.into());
    assert_refused(&source, model.glb(), "the Draco data in buffer view 0 cannot be decoded");
}
