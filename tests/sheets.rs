//! Cloth made from meshes, and cloth that is torn or cut.

mod cutting;
mod meshes;
mod tearing;

use crate::harness::{Run, gpu, sources};
use glam::{Vec2, Vec3, vec2};
use halyard_runtime::Sources;
use halyard_runtime::physics::Vertex;
use halyard_runtime::render::{DrawOptions, Quality, Renderer};
use halyard_runtime::scene::assets::Asset;
use halyard_runtime::simulation::view::Camera;
use std::fmt::Write;

/// An OBJ file of a grid of triangles, with `place` giving each point from its UV.
fn surface(columns: u32, rows: u32, place: impl Fn(Vec2) -> Vec3) -> String {
    let mut text = String::new();
    for (column, row) in (0..rows).flat_map(|row| (0..columns).map(move |column| (column, row))) {
        let Vec3 { x, y, z } = place(vec2(column as f32 / (columns - 1) as f32, row as f32 / (rows - 1) as f32));
        writeln!(text, "v {x} {y} {z}").unwrap();
        if column > 0 && row > 0 {
            let last = row * columns + column + 1;
            let [a, b, c, d] = [last - columns - 1, last - 1, last, last - columns];
            writeln!(text, "f {a} {b} {c}\nf {a} {c} {d}").unwrap();
        }
    }
    text
}

/// It lies as a grid of that size does.
fn rectangle(columns: u32, rows: u32, size: Vec2) -> String {
    surface(columns, rows, |uv| (vec2(uv.x - 0.5, -uv.y) * size).extend(0.0))
}

/// The mesh is `it.obj`.
fn with_mesh(scene: &str, script: &str, mesh: &str) -> Sources {
    let mut sources = sources(scene, script);
    sources.assets.insert("it.obj".into(), Asset::new(mesh.as_bytes()));
    sources
}

/// Of a scene with one cloth, in the world.
fn vertices(run: &mut Run, count: usize) -> Vec<Vertex> {
    let surfaces = run.simulation.frame().surfaces.unwrap();
    let (size, usage) =
        ((count * size_of::<Vertex>()) as u64, wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST);
    let copy =
        gpu().device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false });
    let mut encoder = gpu().device.create_command_encoder(&Default::default());
    encoder.copy_buffer_to_buffer(&surfaces.vertices, 0, &copy, 0, size);
    gpu().submit([encoder.finish()]);
    let placed = |vertex: Vertex| Vertex { position: vertex.position + surfaces.list[0].origin, ..vertex };
    gpu().read(&copy, size).unwrap().into_iter().map(placed).collect()
}

/// Whether each point is covered by something red, seen from in front.
fn is_red_at<const N: usize>(run: &mut Run, points: [Vec3; N]) -> [bool; N] {
    let mut renderer = Renderer::new(gpu(), &Default::default()).unwrap();
    let frame = run.simulation.frame();
    points.map(|target| {
        let camera = Camera { target, yaw: 0.0, pitch: 0.0, distance: 3.0, ..Camera::default() };
        let pixels = renderer
            .pixels(&frame, &DrawOptions { quality: Quality::Draft, ..DrawOptions::new(camera, (33, 33)) })
            .unwrap();
        let middle = &pixels[(16 * 33 + 16) * 4..];
        middle[0] / 2 > middle[1].max(middle[2])
    })
}
