//! Awkward meshes as cloth and as soft bodies. `samples` gives the same checks real files.

use super::{cuboid, gltf};
use crate::harness::{Run, assert_near, gpu, sources};
use glam::{Vec3, vec3};
use halyard_runtime::physics::{Surfaces, Vertex};
use halyard_runtime::scene::assets::Asset;
use std::collections::BTreeMap;

/// One entity, `it`, with these fields, above a floor at y = 0.
fn play(name: &str, bytes: &[u8], fields: &str) -> Run {
    let scene = format!(r#"Scene(entities: [(name: "floor", collider: (shape: Plane)), (name: "it", {fields})])"#);
    let mut sources = sources(&scene, "");
    sources.assets.insert(name.into(), Asset::new(bytes));
    Run::of(sources)
}

/// The speed of the centre, or of the faster corner of the bounds, at its greatest over half a second.
fn greatest_speed(run: &mut Run) -> f32 {
    let marks = |run: &Run| ["center", "min", "max"].map(|name| run.vector("it", name));
    let mut greatest: f32 = 0.0;
    for _ in 0..30 {
        for (before, after) in marks(run).into_iter().zip(marks(run.ticks(1))) {
            assert!(after.is_finite());
            greatest = greatest.max(before.distance(after) * 60.0);
        }
    }
    greatest
}

fn drawn_positions(run: &mut Run) -> Vec<Vec3> {
    let Surfaces { vertices, list, .. } = run.simulation.frame().surfaces.unwrap();
    let size = vertices.size() - vertices.size() % size_of::<Vertex>() as u64;
    let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
    let copy =
        gpu().device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false });
    let mut encoder = gpu().device.create_command_encoder(&Default::default());
    encoder.copy_buffer_to_buffer(&vertices, 0, &copy, 0, size);
    gpu().submit([encoder.finish()]);
    // The buffer has spare room, in which nothing has a normal.
    let written = gpu().read::<Vertex>(&copy, size).unwrap().into_iter().filter(|vertex| vertex.normal != Vec3::ZERO);
    written.map(|vertex| list[0].origin + vertex.position).collect()
}

#[test]
fn a_mended_garment_comes_to_rest() {
    // A pleat with a fin along its fold, where three faces meet, and with flat, repeated and reversed faces.
    let pleat =
        "v -0.3 0 0\nv 0.3 0 0\nv 0.3 0.3 0.1\nv -0.3 0.3 0.1\nv 0.3 -0.3 0.1\nv -0.3 -0.3 0.1\nv 0 0 -0.3\nv 0 0 0
f 1 2 3\nf 1 4 3\nf 2 1 6 5\nf 1 2 7\nf 7 2 1\nf 1 8 2\nf 3 3 4\n";
    assert_comes_to_rest(pleat.as_bytes(), 2);
}

pub fn assert_comes_to_rest(bytes: &[u8], subdivide: u32) {
    let fields = format!(r#"position: (0, 1, 0), cloth: (mesh: (path: "it.obj", subdivide: {subdivide}))"#);
    let mut run = play("it.obj", bytes, &fields);
    let speed = greatest_speed(run.ticks(570));
    assert!(speed < 0.01, "it still moves at {speed} m/s");
    assert!(run.vector("it", "min").y > 0.0 && run.vector("it", "center").y < 0.3);
}

#[test]
fn a_soft_body_of_very_uneven_triangles_keeps_its_volume() {
    let uneven =
        [cuboid(Vec3::splat(-0.25), vec3(0.5, 0.49, 0.5)), cuboid(vec3(-0.2, 0.245, -0.2), vec3(0.4, 0.005, 0.4))];
    assert_keeps_volume(uneven.concat().as_bytes(), 0.1233);
}

pub fn assert_keeps_volume(bytes: &[u8], volume: f32) {
    let mut run = play("it.obj", bytes, r#"position: (0, 0.3, 0), soft_body: (shape: Mesh(path: "it.obj"))"#);
    assert_near(run.ticks(60).number("it", "volume"), volume, 0.1);
    assert_near(run.number("it", "mass"), 1000.0 * volume, 0.001);
}

#[test]
fn no_seam_opens_when_a_soft_body_is_dropped() {
    assert_no_seam_opens(&gltf::Model::cube().glb(), 0.5);
}

pub fn assert_no_seam_opens(bytes: &[u8], scale: f32) {
    let fields = format!(r#"position: (0, 1, 0), soft_body: (shape: Mesh(path: "it.glb", scale: {scale}))"#);
    let mut run = play("it.glb", bytes, &fields);
    let (mut first_at, volume) = (BTreeMap::new(), run.ticks(1).number("it", "volume"));
    let twins = drawn_positions(&mut run).into_iter().enumerate();
    let twins = twins.map(|(vertex, at)| (*first_at.entry(at.to_array().map(f32::to_bits)).or_insert(vertex), vertex));
    let seams: Vec<_> = twins.filter(|(first, vertex)| first != vertex).collect();
    assert!(seams.len() > 8);
    for _ in 0..4 {
        let positions = drawn_positions(run.ticks(30));
        assert!(seams.iter().all(|&(one, other)| positions[one] == positions[other]));
    }
    assert_eq!(run.number("it", "pieces"), 1.0);
    assert_near(run.number("it", "volume"), volume, 0.1);
    assert!((0.0..0.1).contains(&run.vector("it", "min").y));
}

#[test]
fn one_pin_box_holds_the_same_points_in_either_format() {
    assert_same_points_are_pinned(cuboid(Vec3::ZERO, Vec3::ONE).into_bytes(), gltf::Model::cube().glb(), 0.9);
}

pub fn assert_same_points_are_pinned(text: Vec<u8>, binary: Vec<u8>, height: f32) {
    let [text, binary] = [("it.obj", text), ("it.glb", binary)].map(|(name, bytes)| {
        let pins = format!("pins: [(min: (-1, {height}, -1), max: (2, 4, 2))]");
        let mut run = play(name, &bytes, &format!(r#"position: (0, 5, 0), cloth: (mesh: (path: "{name}"), {pins})"#));
        let start = drawn_positions(run.ticks(1));
        let moves = start.into_iter().zip(drawn_positions(run.ticks(10)));
        let held = moves.filter(|(from, to)| from.distance(*to) < 1e-5);
        held.map(|(at, _)| at).collect::<Vec<_>>()
    });
    assert!(text.len() >= 4);
    for (some, others) in [(&text, &binary), (&binary, &text)] {
        assert!(some.iter().all(|at| others.iter().any(|other| at.distance(*other) < 1e-4)));
    }
}
