//! Public files that users really bring. They are not ours to ship, so these tests are reported as ignored unless
//! `tools/test` finds their folder in `HALYARD_SAMPLE_MESHES`.

use super::lattice::fill;
use super::{import, pieces, playing};
use crate::harness::assert_near;
use halyard_runtime::geometry::mesh::Mesh;
use halyard_runtime::scene::MeshSource;
use std::path::PathBuf;

pub fn sample(name: &str) -> Vec<u8> {
    let folder = PathBuf::from(std::env::var_os("HALYARD_SAMPLE_MESHES").expect("HALYARD_SAMPLE_MESHES is not set"));
    std::fs::read(folder.join(name)).unwrap()
}

#[test]
#[ignore = "needs HALYARD_SAMPLE_MESHES"]
fn real_files_give_their_known_figures() {
    let load = |name: &str| import(&MeshSource::new(name), sample(name), &[]).unwrap();
    let counts = |mesh: &Mesh| (mesh.positions.len(), pieces(mesh.positions.len(), mesh.faces()));

    let (plane, _) = import(&MeshSource::new("plane.obj"), sample("plane_30x30.obj"), &[]).unwrap();
    assert_eq!(counts(&plane), (961, 1));
    assert_near(plane.area(), 1.0, 1e-4);

    let [(text, _), (binary, _)] = ["banner_red.obj", "banner_red.gltf.glb"].map(load);
    for banner in [&text, &binary] {
        assert_eq!(counts(banner), (67, 3));
        assert_near(banner.area(), 5.0098, 1e-4);
    }
    assert!(text.positions.iter().all(|at| binary.positions.iter().any(|other| other.distance(*at) < 1e-5)));

    let (_, warnings) = load("tshirt_0.obj");
    let mended = &warnings.last().unwrap().cause;
    assert!(mended.contains("dropped 88 triangles of no area") && mended.contains("turned over"), "{mended}");

    let (cube, _) = load("rounded_cube.obj");
    assert_eq!((counts(&cube), cube.open_edges()), ((294, 1), 0));
    assert_near(cube.volume(), 0.12417, 1e-4);
    assert_near(fill(&cube, 0.0625).volume, 0.12417, 0.02);

    let (knight, warnings) = load("Knight.glb");
    assert_near(knight.bounds()[1].y - knight.bounds()[0].y, 2.47, 0.01);
    assert!(warnings[0].cause.contains("76 animations"), "{warnings:?}");

    let (colored, _) = load("BoxVertexColors.gltf");
    for (index, vertex) in colored.vertices.iter().enumerate() {
        assert_eq!(colored.attributes.colors[index].truncate(), colored.positions[vertex.position as usize]);
    }

    let library = sample("banner_patternA_red.mtl");
    let (name, beside) = ("banner_patternA_red.obj", [("banner_patternA_red.mtl", &library[..])]);
    let (banner, _) = import(&MeshSource::new(name), sample(name), &beside).unwrap();
    assert_eq!(banner.main_material().unwrap().base_color_texture.as_deref(), Some("dungeon_texture.png"));

    let (skirt, _) = load("skirt.obj");
    assert_eq!(skirt.positions.len(), 270);
    assert_near(skirt.area() / 1e4, 0.625, 0.02);

    let (fox, _) = load("Fox.glb");
    assert_eq!((counts(&fox), fox.open_edges()), ((290, 1), 0));
    for cells_along in [8.0, 12.0, 16.0, 24.0, 40.0] {
        assert_eq!(fill(&fox, 155.0 / cells_along).pieces, 1);
    }
}

#[test]
#[ignore = "needs HALYARD_SAMPLE_MESHES"]
fn real_files_play_as_cloth_and_as_soft_bodies() {
    playing::assert_comes_to_rest(&sample("tshirt_0.obj"), 0);
    playing::assert_keeps_volume(&sample("rounded_cube.obj"), 0.12417);
    playing::assert_no_seam_opens(&sample("Fox.glb"), 0.01);
    playing::assert_same_points_are_pinned(sample("banner_red.obj"), sample("banner_red.gltf.glb"), 3.4);
}
