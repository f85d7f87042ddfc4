//! The materials of glTF files.

use super::{BLUE, GREEN, RED, Studio, pixel, png};
use crate::harness::gpu;
use crate::meshes::gltf::Model;
use halyard_runtime::geometry::mesh::Mesh;
use halyard_runtime::scene::{Alpha, Color, MeshSource};
use halyard_runtime::simulation::session::Session;
use serde_json::json;

/// A cube whose first four triangles have one material, whose next six have another, and whose last have none.
pub fn model() -> Model {
    let mut model = Model::cube();
    let whole = model.json["meshes"][0]["primitives"][0].clone();
    let primitives = [(0..2, json!(0)), (2..5, json!(1)), (5..6, json!(null))].map(|(sides, material)| {
        let indices: Vec<u8> = sides.flat_map(|side| [0, 1, 2, 0, 2, 3].map(|corner| 4 * side + corner)).collect();
        let indices = model.accessor(&indices, indices.len(), 5121, "SCALAR");
        json!({"attributes": whole["attributes"], "indices": indices, "material": material})
    });
    model.json["meshes"][0]["primitives"] = json!(primitives);
    let view = model.accessor(&png(RED), 1, 5121, "SCALAR");
    let encoded: String = png(GREEN).chunks(3).flat_map(base64).collect();
    model.json["images"] = json!([{"bufferView": view}, {"uri": format!("data:image/png;base64,{encoded}")}, {"uri": "maps/side%20file.png"}]);
    model.json["textures"] = json!([{"source": 2}, {"source": 0}, {"source": 1}]);
    model.json["materials"] = json!([
        {
            "pbrMetallicRoughness": {
                "baseColorFactor": [1, 0.216, 0, 0.25], "roughnessFactor": 0.5, "metallicFactor": 0,
                "baseColorTexture": {"index": 1}, "metallicRoughnessTexture": {"index": 2},
            },
            "normalTexture": {"index": 0, "scale": 2}, "occlusionTexture": {"index": 2}, "emissiveTexture": {"index": 1},
            "emissiveFactor": [0, 1, 0], "extensions": {"KHR_materials_emissive_strength": {"emissiveStrength": 7}},
            "alphaMode": "MASK", "alphaCutoff": 0.125, "doubleSided": true,
        },
        {"alphaMode": "BLEND", "normalTexture": "nonsense"},
    ]);
    model
}

/// The same, with the UVs that its textures need.
pub fn unwrapped_model() -> Model {
    let mut model = model();
    let uvs = [[0.0_f32, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]].repeat(6);
    let uvs = model.accessor(bytemuck::cast_slice(&uvs), uvs.len(), 5126, "VEC2");
    for primitive in model.json["meshes"][0]["primitives"].as_array_mut().unwrap() {
        primitive["attributes"]["TEXCOORD_0"] = json!(uvs);
    }
    model
}

fn base64(bytes: &[u8]) -> Vec<char> {
    let alphabet: Vec<_> = ('A'..='Z').chain('a'..='z').chain('0'..='9').chain(['+', '/']).collect();
    let word = (0..3).fold(0, |word, at| word << 8 | usize::from(*bytes.get(at).unwrap_or(&0)));
    (0..=bytes.len()).map(|digit| alphabet[word >> (18 - 6 * digit) & 63]).collect()
}

fn imported(model: &Model) -> Mesh {
    halyard_runtime::geometry::mesh::import(&MeshSource::new("art/it.glb"), &mut |_| Ok(model.glb().into())).unwrap().0
}

#[test]
fn each_part_keeps_its_material_and_the_geometry_is_as_without_them() {
    let mesh = imported(&model());
    assert_eq!(Mesh { parts: Vec::new(), ..mesh.clone() }, imported(&Model::cube()));
    assert_eq!(Vec::from_iter(mesh.parts.iter().map(|part| part.triangles.clone())), [0..4, 4..10, 10..12]);
    let [Some(rich), Some(bare), None] = [0, 1, 2].map(|part| mesh.parts[part].material.as_ref()) else { panic!() };
    assert_eq!((rich.base_color(), rich.emissive()), (Color([255, 128, 0]), Color([0, 255, 0])));
    let numbers = [rich.opacity, rich.roughness(), rich.metallic(), rich.normal_scale, rich.emissive_strength];
    assert_eq!((numbers, rich.alpha_cutoff), ([0.25, 0.5, 0.0, 2.0, 7.0], 0.125));
    assert_eq!(
        [rich, bare].map(|it| (it.alpha(), it.double_sided)),
        [(Alpha::CutOut, Some(true)), (Alpha::Blend, Some(false))]
    );
    let names = Vec::from_iter(rich.images().map(|(_, name)| name));
    assert_eq!(names, ["art/it.glb#0", "art/it.glb#1", "art/maps/side file.png", "art/it.glb#1", "art/it.glb#0"]);
    assert_eq!((bare.base_color(), bare.metallic(), bare.images().count()), (Color([255; 3]), 1.0, 0));
}

#[test]
fn images_come_from_buffers_data_uris_and_side_files() {
    let scene = "(entities: [(name: \"it\",\nmesh: (path: \"it.glb\"))])";
    let mut studio = Studio::new(scene, &[("it.glb", &unwrapped_model().glb()), ("maps/other.png", b"")]);
    studio.warning("scene.ron", 2, "maps/side file.png");
    studio.save("maps/side file.png", png(BLUE));
    let found = ["it.glb#0", "it.glb#1", "maps/side file.png"].map(|name| pixel(&studio.clean(name), 0, 0));
    assert_eq!(found, [RED, GREEN, BLUE]);
}

#[test]
fn cloth_takes_a_new_material_from_its_file_and_keeps_its_motion() {
    let (mut model, scene) = (model(), r#"(entities: [(name: "it", cloth: (mesh: (path: "it.glb"), substeps: 2))])"#);
    let mut studio = Studio::new(scene, &[("it.glb", &model.glb())]);
    let [mut session, mut control] = [(); 2].map(|()| Session::new(gpu(), studio.project.sources()).unwrap());
    for roughness in [0.25, 0.5, 0.75] {
        model.json["materials"][1]["pbrMetallicRoughness"] = json!({"roughnessFactor": roughness});
        studio.folder.write("it.glb", model.glb());
        studio.project.poll(|input| session.apply(input));
        assert_eq!(session.step().unwrap().hash, control.step().unwrap().hash);
        let world = session.simulation().world();
        let material = world.settings.material_of(&world.entities["it"].spec);
        assert_eq!((material.roughness(), material.double_sided), (roughness, Some(true)));
    }
}
