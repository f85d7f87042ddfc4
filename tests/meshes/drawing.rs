//! The colours of a mesh's file reach the picture, and an export, whether the mesh is rigid, cloth or a soft body.

use super::gltf::Model;
use super::{CUBE_SIDES, cube_corner, import};
use crate::export::bake;
use crate::harness::{Run, sources};
use crate::materials::easel::{BLUE, Easel, GREEN, MIDDLE, RED, YELLOW, hue, png};
use glam::{Vec3, vec3};
use halyard_runtime::scene::MeshSource;
use halyard_runtime::scene::assets::Asset;
use serde_json::{Value, json};
use tempfile::TempDir;

const KINDS: [&str; 3] = [
    r#"mesh: (path: "it.glb")"#,
    r#"cloth: (mesh: (path: "it.glb", subdivide: 2), substeps: 2, colliders: [])"#,
    r#"soft_body: (shape: Mesh(path: "it.glb"), cell_size: 1, colliders: [])"#,
];

/// A vertex attribute's name, and its value at a corner.
type Attribute<'a> = (&'a str, &'a dyn Fn(Vec3) -> Vec<f32>);

/// A closed slab whose front is 2 m square, and whose corners have an attribute for each of `attributes`.
fn slab(material: Value, attributes: &[Attribute]) -> Model {
    let corners = CUBE_SIDES.iter().flat_map(|side| [0, 1, 2, 0, 2, 3].map(|corner| cube_corner(side[corner])));
    let corners: Vec<_> = corners.collect();
    let mut model = Model::of(&Vec::from_iter(corners.iter().map(|at| *at * vec3(2.0, 2.0, 1.0) - 1.0)));
    for (name, value) in attributes {
        let values: Vec<_> = corners.iter().flat_map(|at| value(*at)).collect();
        model.primitive()["attributes"][name] = model.floats(&values, &format!("VEC{}", values.len() / corners.len()));
    }
    model.primitive()["material"] = 0.into();
    (model.json["materials"], model.json["images"]) = (json!([material]), json!([{"uri": "stripes.png"}]));
    model.json["textures"] = json!([{"source": 0}]);
    model
}

fn matt() -> Value {
    json!({"pbrMetallicRoughness": {"metallicFactor": 0}})
}

fn red_to_green() -> Model {
    slab(matt(), &[("COLOR_0", &|at| vec![0.6 * (1.0 - at.x), 0.6 * at.x, 0.0])])
}

/// Black, and glowing with the stripes by second UVs, in which u runs from 0 to 2.
fn glowing(sampler: Value) -> Model {
    let material = json!({
        "pbrMetallicRoughness": {"baseColorFactor": [0, 0, 0, 1], "baseColorTexture": {"index": 0}},
        "emissiveFactor": [1, 1, 1], "emissiveTexture": {"index": 1, "texCoord": 1},
    });
    let mut model = slab(material, &[("TEXCOORD_0", &|_| vec![0.0; 2]), ("TEXCOORD_1", &|at| vec![2.0 * at.x, at.y])]);
    (model.json["textures"], model.json["samplers"]) =
        (json!([{"source": 0}, {"source": 0, "sampler": 0}]), json!([sampler]));
    model
}

/// Another cloth comes first, so that the subject's vertices do not start at 0.
fn run(model: &Model, kind: &str, script: &str) -> Run {
    let scene = format!(
        r#"Scene(air_density: 0, gravity: (0, 0, 0), entities: [
            (name: "first", position: (50, 0, 0), cloth: (columns: 3, rows: 3, substeps: 2)),
            (name: "it", position: (0, 2, 0), {kind}),
        ])"#
    );
    let mut sources = sources(&scene, script);
    sources.assets.insert("it.glb".into(), Asset::new(model.glb()));
    sources.assets.insert("stripes.png".into(), png((2, 1), |x, _| [RED, BLUE][x as usize]));
    Run::of(sources)
}

fn hues<const N: usize>(run: &mut Run, places: [f32; N]) -> [Option<[u8; 4]>; N] {
    let picture = Easel::of(run.simulation.frame()).draw();
    places.map(|x| hue(picture.on_square(x, 0.0)))
}

#[test]
fn vertex_colours_are_drawn() {
    for kind in KINDS {
        assert_eq!(
            hues(&mut run(&red_to_green(), kind, ""), [-0.9, 0.0, 0.9]),
            [RED, YELLOW, GREEN].map(Some),
            "{kind}"
        );
    }
}

#[test]
fn vertex_alpha_cuts_holes_that_are_not_picked() {
    let model = slab(json!({"alphaMode": "MASK"}), &[("COLOR_0", &|at| vec![1.0, 1.0, 1.0, at.x])]);
    let picture = Easel::of(run(&model, KINDS[0], "").simulation.frame()).draw();
    assert_eq!([-0.5, 0.5].map(|x| picture.picked(MIDDLE + Vec3::X * x)), [None, Some("it".into())]);
}

#[test]
fn second_uvs_and_wrap_modes_are_drawn() {
    let cases = [(10497, [RED, BLUE, RED, BLUE]), (33648, [RED, BLUE, BLUE, RED]), (33071, [RED, BLUE, BLUE, BLUE])];
    for (kind, (wrap, expected)) in KINDS.into_iter().zip(cases) {
        // These are near the stripes' edges, where only a nearest filter keeps them pure.
        let mut run = run(&glowing(json!({"wrapS": wrap, "magFilter": 9728})), kind, "");
        assert_eq!(hues(&mut run, [-0.57, -0.43, 0.43, 0.57]), expected.map(Some), "{kind}");
    }
}

#[test]
fn each_part_is_drawn_with_its_own_material() {
    let mut model = slab(matt(), &[]);
    let paint = |color| json!({"pbrMetallicRoughness": {"baseColorFactor": color, "metallicFactor": 0}});
    model.json["materials"] = json!([paint([0.0, 0.0, 0.6, 1.0]), paint([0.6, 0.0, 0.0, 1.0])]);
    // The second part starts halfway through the front.
    let parts = [(0..9, 0), (9..36, 1)].map(|(corners, material)| {
        let indices = model.accessor(&Vec::from_iter(corners.clone()), corners.len(), 5121, "SCALAR");
        json!({"attributes": {"POSITION": 0}, "indices": indices, "material": material})
    });
    model.json["meshes"][0]["primitives"] = json!(parts);
    for kind in KINDS {
        assert_eq!(hues(&mut run(&model, kind, ""), [-0.5, 0.5]), [RED, BLUE].map(Some), "{kind}");
    }
}

#[test]
fn colours_stay_on_a_cloth_that_is_cut_and_survive_export() {
    let script = r#"fn tick(world) { if world.tick == 1 { world["it"].cut(); } }"#;
    let (mut run, folder) = (run(&red_to_green(), KINDS[1], script), TempDir::new().unwrap());
    bake(&mut run, 3, folder.path(), ["out.glb"]);
    assert!(run.number("it", "pieces") > 1.0);
    assert_eq!(hues(&mut run, [-0.9, 0.9]), [RED, GREEN].map(Some));
    bake(&mut run, 0, folder.path(), ["out.obj"]);
    let read = |name: &str| std::fs::read(folder.path().join(name)).unwrap();
    for name in ["out.glb", "out.obj"] {
        let mut source = MeshSource::new(name);
        source.node = Some("it".into());
        let (mesh, _) = import(&source, read(name), &[("out.mtl", &read("out.mtl"))]).unwrap();
        for (index, vertex) in mesh.vertices.iter().enumerate() {
            let (x, color) = (mesh.positions[vertex.position as usize].x, mesh.attributes.colors[index]);
            assert!((color.y - 0.3 * (x + 1.0)).abs() < 0.01, "{name}: {color} at {x}");
        }
    }
}

#[test]
fn second_uvs_and_samplers_survive_a_glb_and_an_obj_says_that_it_loses_them() {
    let model = glowing(json!({"wrapS": 33648, "wrapT": 33071, "magFilter": 9728, "minFilter": 9986}));
    let folder = TempDir::new().unwrap();
    let [glb, obj] = bake(&mut run(&model, KINDS[0], ""), 0, folder.path(), ["out.glb", "out.obj"]);
    assert!(glb.warnings.is_empty() && obj.warnings[0].cause.contains("one set of UVs"));
    let mut source = MeshSource::new("out.glb");
    source.node = Some("it".into());
    let (back, _) = import(&source, std::fs::read(folder.path().join("out.glb")).unwrap(), &[]).unwrap();
    let before = model.mesh();
    assert_eq!((&back.attributes, back.parts[0].samplers), (&before.attributes, before.parts[0].samplers));
}
