//! Users' mesh files, written here with each kind of awkwardness, and the tetrahedra that fill them.

mod appearance;
mod compression;
mod drawing;
pub mod gltf;
mod lattice;
mod mtl;
mod playing;
mod posing;
pub mod samples;
mod wavefront;

use crate::harness::assert_near;
use glam::Vec3;
use halyard_runtime::Diagnostic;
use halyard_runtime::geometry::mesh;
use halyard_runtime::geometry::mesh::Mesh;
use halyard_runtime::scene::MeshSource;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};
use std::collections::BTreeSet;

type Imported = Result<(Mesh, Vec<Diagnostic>), Diagnostic>;

/// The corners of a unit cube's sides, anticlockwise from outside. A corner's bits are its x, y and z.
const CUBE_SIDES: [[u32; 4]; 6] = [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]];

fn cube_corner(corner: u32) -> Vec3 {
    Vec3::from([0, 1, 2].map(|axis| (corner >> axis & 1) as f32))
}

/// A box as OBJ quads. Its indices are relative, so that several can follow each other.
fn cuboid(least: Vec3, size: Vec3) -> String {
    let corners = (0..8).map(|corner| least + cube_corner(corner) * size);
    let faces = CUBE_SIDES.map(|side| side.map(|corner| (corner as i32 - 8).to_string()).join(" "));
    let vertices = corners.map(|at| format!("v {} {} {}\n", at.x, at.y, at.z));
    vertices.chain(faces.iter().map(|face| format!("f {face}\n"))).collect()
}

fn import(source: &MeshSource, bytes: impl AsRef<[u8]>, beside: &[(&str, &[u8])]) -> Imported {
    let imported = mesh::import(source, &mut |name| {
        let mut files = beside.iter().copied().chain([(source.path.as_str(), bytes.as_ref())]);
        let found = files.find(|file| file.0 == name).map(|file| file.1.into());
        found.ok_or_else(|| Diagnostic::error("there is no such file", "add it").in_file(name))
    });
    match &imported {
        Ok((mesh, _)) => assert_sound(mesh),
        Err(problem) => assert_eq!(problem.file.as_ref(), Some(&source.path), "{problem}"),
    }
    imported
}

/// The mesh of a file that needs no warning.
#[track_caller]
fn clean(source: &MeshSource, bytes: impl AsRef<[u8]>) -> Mesh {
    let (mesh, warnings) = import(source, bytes, &[]).unwrap_or_else(|problem| panic!("{problem}"));
    assert_eq!(warnings, []);
    mesh
}

fn obj(text: &str) -> Mesh {
    clean(&MeshSource::new("model.obj"), text)
}

#[track_caller]
fn assert_refused(source: &MeshSource, bytes: impl AsRef<[u8]>, words: &str) {
    let problem = import(source, bytes, &[]).expect_err(words).to_string();
    assert!(problem.contains(words), "{problem}");
}

/// What every mesh promises.
fn assert_sound(mesh: &Mesh) {
    assert!(mesh.positions.iter().all(|position| position.is_finite()));
    assert_eq!(mesh.faces().flatten().collect::<BTreeSet<_>>().len(), mesh.positions.len());
    assert_eq!(mesh.faces().map(BTreeSet::from).collect::<BTreeSet<_>>().len(), mesh.triangles.len());
    for [a, b, c] in mesh.faces().map(|face| face.map(|corner| mesh.positions[corner as usize].as_dvec3())) {
        assert!((b - a).cross(c - a).length() > 0.0);
    }
    let mesh::VertexAttributes { colors, slot_uvs } = &*mesh.attributes;
    assert!([colors.len(), slot_uvs.len()].iter().all(|count| [0, mesh.vertices.len()].contains(count)));
    assert!(colors.iter().all(|color| color.is_finite()) && slot_uvs.as_flattened().iter().all(|uv| uv.is_finite()));
    for vertex in &mesh.vertices {
        assert!(vertex.normal.is_normalized() && vertex.tangent.is_normalized() && vertex.uv.is_finite(), "{vertex:?}");
        assert!(vertex.normal.dot(vertex.tangent).abs() < 1e-3 && vertex.handedness.abs() == 1.0, "{vertex:?}");
    }
}

#[track_caller]
fn assert_solid(mesh: &Mesh, volume: f32) {
    assert_eq!(mesh.open_edges(), 0);
    assert_near(mesh.volume(), volume, 1e-5);
    for triangle in &mesh.triangles {
        let corners = triangle.map(|vertex| mesh.vertices[vertex as usize]);
        let [a, b, c] = corners.map(|corner| mesh.positions[corner.position as usize]);
        assert!(corners.iter().all(|corner| corner.normal.dot((b - a).cross(c - a)) > 0.0));
    }
}

/// How many groups `count` things fall into, when those in each link are joined.
fn pieces<const N: usize>(count: usize, links: impl IntoIterator<Item = [u32; N]>) -> usize {
    let mut parents: Vec<usize> = (0..count).collect();
    for link in links {
        let roots = link.map(|member| {
            let mut at = member as usize;
            while parents[at] != at {
                parents[at] = parents[parents[at]];
                at = parents[at];
            }
            at
        });
        roots.into_iter().for_each(|root| parents[root] = roots[0]);
    }
    (0..count).filter(|&at| parents[at] == at).count()
}

#[test]
fn files_that_are_not_meshes_are_refused_by_name() {
    assert_refused(&MeshSource::new("model.fbx"), "anything", ".obj, .gltf or .glb");
    for source in ["model.obj", "model.gltf", "model.GLB"].map(MeshSource::new) {
        assert_refused(&source, "\u{feff} \r\n", "empty");
        assert_refused(&source, b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "this is not a");
        assert_refused(&source, "version https://git-lfs.github.com/spec/v1\n", "git lfs pull");
    }
}

proptest! {
    #![proptest_config(Config { cases: 1500, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Config::default() })]

    /// `import` checks both outcomes.
    #[test]
    fn a_mutated_file_gives_a_sound_mesh_or_an_error_that_names_it(
        is_binary: bool,
        changes in prop::collection::vec((any::<Index>(), select(&b"0123456789-e./ \n\\\0\x7f\xff"[..])), 1..4),
        cut in prop::option::weighted(0.1, any::<Index>()),
    ) {
        let (name, mut bytes) = match is_binary {
            true => ("model.glb", gltf::Model::cube().glb()),
            false => ("model.obj", [wavefront::TEXTURED_QUADS, &cuboid(Vec3::ZERO, Vec3::ONE)].concat().into_bytes()),
        };
        for (place, byte) in changes {
            // Digits are hit most, since a file that still parses gets further.
            let place = place.index(bytes.len());
            let digit = bytes[place..].iter().take(12).position(u8::is_ascii_digit);
            bytes[place + digit.unwrap_or(0)] = byte;
        }
        bytes.truncate(cut.map_or(usize::MAX, |cut| cut.index(bytes.len())));
        if let Ok((mesh, _)) = import(&MeshSource::new(name), bytes, &[]) {
            let [least, most] = mesh.bounds();
            prop_assert_eq!(mesh::TetMesh::fill(&mesh, (most - least).max_element() / 2.0).embedding.len(), mesh.positions.len());
        }
    }
}
