//! Skins and morph targets, in the pose that a glTF file stores.

use super::gltf::{BYTE, Model};
use super::{assert_refused, assert_solid, import};
use glam::{Mat4, Vec3, vec3};
use halyard_runtime::geometry::mesh::Mesh;
use halyard_runtime::scene::MeshSource;
use serde_json::json;

#[track_caller]
fn assert_bounds(mesh: &Mesh, least: Vec3, most: Vec3) {
    let bounds = mesh.bounds();
    assert!(bounds[0].abs_diff_eq(least, 1e-5) && bounds[1].abs_diff_eq(most, 1e-5), "{bounds:?}");
}

/// Gives every vertex the same joints and weights in one set.
fn bind(model: &mut Model, set: u32, joints: [u8; 4], weights: [u8; 4]) {
    let count = model.json["accessors"][0]["count"].as_u64().unwrap() as usize;
    model.primitive()["attributes"][format!("JOINTS_{set}")] =
        model.accessor(&joints.repeat(count), count, BYTE, "VEC4");
    model.primitive()["attributes"][format!("WEIGHTS_{set}")] = model.normalized(&weights.repeat(count), count, "VEC4");
    model.json["nodes"][0]["skin"] = 0.into();
}

#[test]
fn a_skin_follows_the_nodes_above_its_joints_and_not_its_own() {
    let (mut model, half) = (Model::square(), 0.5_f32.sqrt());
    model.json["nodes"] = json!([
        {"mesh": 0, "translation": [7, 7, 7]}, {}, {"children": [1], "rotation": [-half, 0, 0, half], "scale": [0.01, 0.01, 0.01]},
    ]);
    model.json["skins"] = json!([{"joints": [1]}]);
    model.primitive()["attributes"]["NORMAL"] = model.vectors(&[Vec3::Z; 4]);
    bind(&mut model, 0, [0; 4], [255, 0, 0, 0]);
    let mesh = model.mesh();
    assert_bounds(&mesh, vec3(0.0, 0.0, -0.01), vec3(0.01, 0.0, 0.0));
    assert!(mesh.vertices.iter().all(|vertex| vertex.normal.abs_diff_eq(Vec3::Y, 1e-5)));
}

#[test]
fn inverse_bind_matrices_undo_quantisation_and_may_mirror() {
    let mut model = Model::cube();
    let matrix = model.floats(&Mat4::from_scale(vec3(-2.0, 1.0, 0.5)).to_cols_array(), "MAT4");
    model.json["nodes"] = json!([{"mesh": 0}, {"translation": [0, 3, 0]}]);
    model.json["skins"] = json!([{"joints": [1], "inverseBindMatrices": matrix}]);
    bind(&mut model, 0, [0; 4], [255, 0, 0, 0]);
    assert_solid(&model.mesh(), 1.0);
    assert_bounds(&model.mesh(), vec3(-2.0, 3.0, 0.0), vec3(0.0, 4.0, 0.5));
}

#[test]
fn every_set_of_joints_counts_and_weights_are_normalised() {
    let mut model = Model::square();
    model.json["nodes"] = json!([{"mesh": 0}, {"translation": [4, 0, 0]}, {"translation": [0, 0, 8]}]);
    model.json["skins"] = json!([{"joints": [1, 2]}]);
    bind(&mut model, 0, [0, 9, 0, 0], [180, 0, 0, 0]);
    bind(&mut model, 1, [0, 0, 1, 0], [0, 0, 60, 0]);
    assert_bounds(&model.mesh(), vec3(3.0, 0.0, 2.0), vec3(4.0, 1.0, 2.0));
    bind(&mut model, 1, [2, 0, 0, 0], [60, 0, 0, 0]);
    assert_refused(&MeshSource::new("model.glb"), model.glb(), "uses joint 2, but its skin has only 2");
}

#[test]
fn morph_targets_take_the_nodes_weights_or_else_the_meshs_and_come_before_the_skin() {
    let mut model = Model::square();
    let (raised, place, moved) =
        (model.vectors(&[Vec3::Z; 4]), model.accessor(&[2], 1, BYTE, "SCALAR"), model.vectors(&[Vec3::X * 4.0]));
    model.json["accessors"][moved.as_u64().unwrap() as usize] = json!({
        "componentType": 5126, "count": 4, "type": "VEC3",
        "sparse": {"count": 1, "indices": {"bufferView": place, "componentType": BYTE}, "values": {"bufferView": moved}},
    });
    model.primitive()["targets"] = json!([{"POSITION": raised}, {"POSITION": moved}]);
    let (mesh, warnings) = import(&MeshSource::new("model.glb"), model.glb(), &[]).unwrap();
    assert_bounds(&mesh, Vec3::ZERO, vec3(1.0, 1.0, 0.0));
    assert!(warnings[0].cause.contains("morph targets"), "{warnings:?}");

    model.json["meshes"][0]["weights"] = json!([0.5, 0.25]);
    assert_bounds(&model.mesh(), vec3(0.0, 0.0, 0.5), vec3(2.0, 1.0, 0.5));
    model.json["nodes"] = json!([{"mesh": 0, "weights": [-1, 1]}, {"scale": [2, 2, 2]}]);
    assert_bounds(&model.mesh(), vec3(0.0, 0.0, -1.0), vec3(5.0, 1.0, -1.0));
    model.json["skins"] = json!([{"joints": [1]}]);
    bind(&mut model, 0, [0; 4], [255, 0, 0, 0]);
    assert_bounds(&model.mesh(), vec3(0.0, 0.0, -2.0), vec3(10.0, 2.0, -2.0));
}
