//! Shapes as meshes, and the tetrahedra that fill a mesh.

use super::{assert_solid, assert_sound, cuboid, obj, pieces};
use crate::harness::{assert_near, parse};
use glam::{Quat, Vec3, vec3};
use halyard_runtime::geometry::mesh::{Mesh, TetMesh};
use halyard_runtime::scene::Shape;
use halyard_runtime::scene::assets::Asset;
use std::collections::BTreeMap;
use std::f32::consts::PI;

pub struct Filled {
    pub lattice: TetMesh,
    pub volume: f32,
    /// Of cells that join face to face.
    pub pieces: usize,
}

/// Fills a mesh, and checks what every lattice promises.
pub fn fill(mesh: &Mesh, cell_size: f32) -> Filled {
    let lattice = TetMesh::fill(mesh, cell_size);
    assert!(lattice.positions.len() as u64 <= TetMesh::max_particles(mesh.bounds(), cell_size));
    let size = mesh.bounds()[1] - mesh.bounds()[0];
    let regular_altitude = 1.0 / ((size / cell_size).round().max(Vec3::ONE) / size).length();
    let at = |node: u32| lattice.positions[node as usize];
    let span = |[a, b, c]: [u32; 3]| (at(b) - at(a)).cross(at(c) - at(a));
    let (mut volume, mut cells_on) = (0.0, BTreeMap::<_, Vec<u32>>::new());
    for (index, &[a, b, c, d]) in lattice.tets.iter().enumerate() {
        let sixfold = span([a, b, c]).dot(at(d) - at(a));
        volume += f64::from(sixfold) / 6.0;
        for mut face in [[a, b, c], [a, b, d], [a, c, d], [b, c, d]] {
            assert!(sixfold / span(face).length() > 0.399 * regular_altitude);
            face.sort_unstable();
            cells_on.entry(face).or_default().push(index as u32);
        }
    }
    assert_eq!(lattice.boundary.len(), cells_on.values().filter(|cells| cells.len() == 1).count());
    let enclosed: f32 = lattice.boundary.iter().map(|&face| span(face).dot(at(face[0]) - at(0)) / 6.0).sum();
    assert_near(enclosed, volume as f32, 1e-3);
    assert_eq!(lattice.embedding.len(), mesh.positions.len());
    for (&position, &(cell, weights)) in mesh.positions.iter().zip(&lattice.embedding) {
        let carried: Vec3 =
            lattice.tets[cell as usize].iter().zip(weights).map(|(&node, share)| at(node) * share).sum();
        assert!(carried.distance(position) < 1e-4 * size.max_element());
        assert!(weights.iter().all(|&weight| weight > -1.0), "{position} is far from its cell: {weights:?}");
    }
    let pieces =
        pieces(lattice.tets.len(), cells_on.into_values().filter_map(|cells| <[u32; 2]>::try_from(cells).ok()));
    Filled { lattice, volume: volume as f32, pieces }
}

/// Each with its size and volume.
fn shapes() -> [(Shape, Vec3, f32); 5] {
    let size = vec3(1.0, 0.3, 0.7);
    [
        (Shape::Box { size }, size, 0.21),
        (Shape::Sphere { radius: 0.5 }, Vec3::ONE, PI / 6.0),
        (Shape::Capsule { radius: 0.5, height: 1.0 }, Vec3::ONE, PI / 6.0),
        (Shape::Capsule { radius: 0.5, height: 2.0 }, vec3(1.0, 2.0, 1.0), PI / 6.0 + PI / 4.0),
        (Shape::Cylinder { radius: 0.5, height: 0.6 }, vec3(1.0, 0.6, 1.0), 0.15 * PI),
    ]
}

#[test]
fn shapes_are_closed_and_true_to_size() {
    for ((shape, size, volume), edge_length) in shapes().iter().flat_map(|shape| [(shape, 0.1), (shape, f32::INFINITY)])
    {
        let mesh = Mesh::of_shape(shape, edge_length).unwrap();
        assert_sound(&mesh);
        assert_solid(&mesh, mesh.volume());
        assert_near(mesh.volume(), *volume, 0.01);
        assert_eq!(mesh.bounds(), [-*size / 2.0, *size / 2.0]);
        assert!(longest_edge(&mesh) < 1.5 * edge_length);
    }
    assert_eq!(Mesh::of_shape(&Shape::Plane, 1.0), None);
}

fn longest_edge(mesh: &Mesh) -> f32 {
    let corners = mesh.faces().map(|face| face.map(|corner| mesh.positions[corner as usize]));
    corners.flat_map(|[a, b, c]| [a.distance(b), b.distance(c), c.distance(a)]).fold(0.0, f32::max)
}

#[test]
fn a_coarse_mesh_is_divided_until_it_can_bend() {
    let scene = r#"Scene(entities: [(name: "plank", soft_body: (shape: Mesh(path: "plank.obj")))])"#;
    let plank = Asset::new(cuboid(Vec3::ZERO, vec3(2.0, 0.1, 0.5)).as_bytes());
    let Ok(scene) = parse(scene).loaded(&mut |_| Ok(plank.clone())) else { panic!("the plank was refused") };
    let mesh = Mesh::of_shape(&scene.entities[0].soft_body.as_ref().unwrap().shape, 0.2).unwrap();
    assert_sound(&mesh);
    assert_solid(&mesh, 0.1);
    assert!(longest_edge(&mesh) <= 0.3);
}

#[test]
fn a_box_is_filled_exactly_with_five_cells_a_cube() {
    for (size, cubes) in
        [(Vec3::ONE, 512), (vec3(1.0, 0.3, 0.7), 8 * 2 * 6), (vec3(1.0, 0.01, 0.1), 8), (Vec3::splat(0.05), 1)]
    {
        let mesh = Mesh::of_shape(&Shape::Box { size }, 0.3).unwrap();
        let filled = fill(&mesh, 0.125);
        assert_eq!((filled.lattice.tets.len(), filled.pieces), (5 * cubes, 1));
        assert_eq!(filled.lattice.positions.len() as u64, TetMesh::max_particles(mesh.bounds(), 0.125));
        assert_near(filled.volume, size.element_product(), 1e-5);
    }
}

#[test]
fn round_shapes_keep_their_volume() {
    for (shape, _, volume) in shapes() {
        for (cell_size, tolerance) in [(0.125, 0.05), (0.07, 0.02)] {
            let filled = fill(&Mesh::of_shape(&shape, 1.0).unwrap(), cell_size);
            assert_near(filled.volume, volume, tolerance);
            assert_eq!(filled.pieces, 1);
        }
    }
}

#[test]
fn a_ball_is_round_enough_to_roll() {
    let ball = Mesh::of_shape(&Shape::Sphere { radius: 1.0 }, 1.0).unwrap();
    for across in 6..=12 {
        let TetMesh { positions, boundary, .. } = fill(&ball, 2.0 / across as f32).lattice;
        for &node in boundary.iter().flatten() {
            assert_near(positions[node as usize].length(), 1.0, 0.02);
        }
    }
}

#[test]
fn a_tilted_box_keeps_its_volume() {
    let mut mesh = obj(&cuboid(Vec3::ZERO, Vec3::ONE));
    let tilt = Quat::from_scaled_axis(vec3(0.3, 0.5, 0.2));
    mesh.positions.iter_mut().for_each(|position| *position = tilt * *position + 100.0);
    assert_near(fill(&mesh, 0.15).volume, 1.0, 0.05);
}

#[test]
fn legs_thinner_than_a_cell_are_filled_and_joined_on() {
    // The legs run into the seat, as overlapping pieces often do.
    let legs = [(0.1, 0.1), (0.83, 0.1), (0.1, 0.83), (0.83, 0.83)];
    let legs = legs.map(|(x, z)| cuboid(vec3(x, 0.0, z), vec3(0.03, 0.9, 0.03))).concat();
    let stool = obj(&[legs, cuboid(Vec3::Y * 0.7, vec3(1.0, 0.3, 1.0))].concat());
    for cell_size in [0.06, 0.1, 0.125, 0.2] {
        let filled = fill(&stool, cell_size);
        assert_eq!(filled.pieces, 1);
        assert_near(filled.volume, stool.volume(), 0.1);
    }
}

#[test]
fn overlapping_pieces_fuse_and_distant_ones_do_not() {
    let cubes = |offset: f32| obj(&[0.0, offset].map(|x| cuboid(Vec3::X * x, Vec3::ONE)).concat());
    for (offset, volume, pieces) in [(0.5, 1.5, 1), (2.0, 2.0, 2)] {
        let filled = fill(&cubes(offset), 0.25);
        assert_near(filled.volume, volume, 1e-4);
        assert_eq!(filled.pieces, pieces);
    }
}
