//! What is read of a glTF file's UVs, colours and samplers, and what is said of the rest.

use super::gltf::{Model, SQUARE};
use super::{clean, import};
use glam::{Vec2, Vec3, Vec3Swizzles, Vec4, vec2, vec4};
use halyard_runtime::geometry::mesh;
use halyard_runtime::geometry::mesh::{Filter, Mesh, Sampler, Wrap};
use halyard_runtime::scene::{Color, MeshSource};
use serde_json::{Value, json};
use std::f32::consts::FRAC_PI_2;

/// A square whose first UVs are its x and y, and whose second are twice that.
fn textured(material: Value) -> Model {
    let mut model = Model::square();
    for (set, scale) in [("TEXCOORD_0", 1.0), ("TEXCOORD_1", 2.0)] {
        let uvs = SQUARE.map(|at| (at.xy() * scale).to_array());
        model.primitive()["attributes"][set] = model.floats(uvs.as_flattened(), "VEC2");
    }
    model.primitive()["material"] = 0.into();
    model.json["materials"] = json!([material]);
    (model.json["textures"], model.json["images"]) = (json!([{"source": 0}]), json!([{"uri": "atlas.png"}]));
    model
}

fn places(mesh: &Mesh) -> impl Iterator<Item = (usize, Vec2)> {
    mesh.vertices.iter().map(|vertex| mesh.positions[vertex.position as usize].xy()).enumerate()
}

#[test]
fn each_slot_has_its_own_uv_set_and_transform() {
    let moved = |transform: Value| json!({"index": 0, "extensions": {"KHR_texture_transform": transform}});
    let model = textured(json!({
        "pbrMetallicRoughness": {"baseColorTexture": moved(json!({"offset": [0.55, 0.1], "scale": [0.4, 0.8]}))},
        "normalTexture": moved(json!({"rotation": FRAC_PI_2, "scale": [1, 3], "offset": [0, 1]})),
        "occlusionTexture": {"index": 0, "texCoord": 1},
        "emissiveTexture": moved(json!({"texCoord": 1, "offset": [1, 0]})),
    }));
    let mut source = MeshSource::new("model.glb");
    source.subdivide = 1;
    let mesh = clean(&source, model.glb());
    assert_eq!(mesh.vertices.len(), 9);
    for (index, at) in places(&mesh) {
        let (vertex, [_, normal, occlusion, emissive]) = (mesh.vertices[index], mesh.attributes.slot_uvs[index]);
        assert!(vertex.uv.abs_diff_eq(vec2(0.55 + 0.4 * at.x, 0.1 + 0.8 * at.y), 1e-6), "{vertex:?}");
        assert!(normal.abs_diff_eq(vec2(3.0 * at.y, 1.0 - at.x), 1e-6), "{normal}");
        assert!(vertex.tangent.abs_diff_eq(Vec3::Y, 1e-6), "{vertex:?}");
        assert_eq!([occlusion, emissive], [2.0 * at, 2.0 * at + Vec2::X]);
    }
    assert_eq!(mesh.main_material().unwrap().tiling, Vec2::ONE);
}

#[test]
fn samplers_are_read() {
    let mut model = textured(json!({"emissiveTexture": {"index": 0, "texCoord": 1}}));
    model.json["textures"][0]["sampler"] = 0.into();
    model.json["samplers"] = json!([{"wrapS": 33071, "wrapT": 33648, "magFilter": 9728, "minFilter": 9729}]);
    let (mesh, _) = import(&MeshSource::new("model.glb"), model.glb(), &[]).unwrap();
    let expected =
        Sampler { wrap: [Wrap::Clamp, Wrap::Mirror], mag: Filter::Nearest, min: Filter::Linear, mipmap: None };
    assert_eq!(mesh.parts[0].samplers[4], expected);
    assert!(mesh.attributes.is_empty() && places(&mesh).all(|(index, at)| mesh.vertices[index].uv == 2.0 * at));
}

#[test]
fn vertex_colours_come_in_every_form_and_are_not_tinted_by_a_default() {
    let mut model = Model::square();
    let shorts: Vec<_> = [65535_u16, 13107, 0, 26214].repeat(4).into_iter().flat_map(u16::to_le_bytes).collect();
    let shorts = model.accessor(&shorts, 4, 5123, "VEC4");
    model.json["accessors"][shorts.as_u64().unwrap() as usize]["normalized"] = true.into();
    for (colors, alpha) in [
        (shorts, 0.4),
        (model.floats(&[1.0, 0.2, 0.0].repeat(4), "VEC3"), 1.0),
        (model.floats(&[3.0, 0.2, -1.0, 0.4].repeat(4), "VEC4"), 0.4),
        (model.normalized(&[255, 51, 0].repeat(4), 4, "VEC3"), 1.0),
    ] {
        model.primitive()["attributes"]["COLOR_0"] = colors;
        let mesh = model.mesh();
        assert_eq!(mesh.attributes.colors, [vec4(1.0, 0.2, 0.0, alpha); 4]);
        assert_eq!(mesh.main_material().unwrap().base_color(), Color([255; 3]));
    }
}

#[test]
fn welding_keeps_a_hard_edge_between_colours() {
    let mut model = Model::of(&[0, 1, 2, 0, 2, 3].map(|corner| SQUARE[corner]));
    let colors = [[Vec4::X + Vec4::W; 3], [Vec4::Y + Vec4::W; 3]];
    model.primitive()["attributes"]["COLOR_0"] = model.floats(bytemuck::cast_slice(&colors), "VEC4");
    let mesh = model.mesh();
    assert_eq!((mesh.positions.len(), &mesh.attributes.colors[..]), (4, colors.as_flattened()));
}

#[test]
fn extras_may_hold_anything_and_whole_numbers_may_have_a_point() {
    fn loosen(value: &mut Value, extras: &Value) {
        match value {
            Value::Number(number) => *value = number.as_f64().into(),
            Value::Array(items) => items.iter_mut().for_each(|item| loosen(item, extras)),
            Value::Object(object) => {
                object.values_mut().for_each(|item| loosen(item, extras));
                if !object.contains_key("POSITION") {
                    object.insert("extras".into(), extras.clone());
                }
            }
            _ => {}
        }
    }
    for extras in [json!("note"), json!(-1.5), json!([1, {}]), json!(null), json!(true), json!({"count": "x"})] {
        let mut model =
            textured(json!({"normalTexture": {"index": 0}, "emissiveTexture": {"index": 0, "texCoord": 1}}));
        let expected = model.mesh();
        loosen(&mut model.json, &extras);
        assert_eq!(model.mesh(), expected);
    }
}

#[test]
fn all_that_is_not_used_is_named_in_one_warning() {
    let mut model = textured(json!({
        "occlusionTexture": {"index": 0, "strength": 0.5},
        "extensions": {"KHR_materials_clearcoat": {}, "KHR_materials_sheen": {"sheenRoughnessFactor": 1}},
    }));
    model.primitive()["attributes"]["_HEAT"] = 0.into();
    let lines = json!({"attributes": {"POSITION": 0}, "mode": 1});
    model.json["meshes"] = json!([{"primitives": [model.primitive(), lines]}, {"primitives": []}]);
    (model.json["animations"], model.json["cameras"]) = (json!([{}, {}]), json!([{}]));
    model.json["extensionsUsed"] = json!(["KHR_lights_punctual", "KHR_texture_transform"]);
    let (_, warnings) = import(&MeshSource::new("model.glb"), model.glb(), &[]).unwrap();
    let [warning] = &warnings[..] else { panic!("{warnings:?}") };
    let named = "2 animations|1 camera|points and lines|mesh 1|TEXCOORD_1|_HEAT|`strength`|KHR_materials_clearcoat|\
                 sheenRoughnessFactor|KHR_lights_punctual";
    assert!(named.split('|').all(|name| warning.cause.contains(name)), "{warning}");
    assert!(!warning.cause.contains("KHR_texture_transform") && !warning.cause.contains("TEXCOORD_0"), "{warning}");
}

#[test]
fn only_buffers_in_use_are_asked_for_and_only_images_are_textures() {
    for uri in ["../notes.txt", "paint.rhai", "atlas.ktx2"] {
        let mut model = textured(json!({"emissiveTexture": {"index": 0}}));
        model.json["images"][0]["uri"] = uri.into();
        model.json["buffers"].as_array_mut().unwrap().push(json!({"uri": "../diary.bin", "byteLength": 1}));
        let (mesh, warnings) = mesh::import(&MeshSource::new("model.glb"), &mut |name| {
            assert_eq!(name, "model.glb");
            Ok(model.glb().into())
        })
        .unwrap();
        assert_eq!(mesh.main_material().unwrap().images().count(), 0);
        assert!(warnings[0].cause.contains(uri), "{warnings:?}");
    }
}
