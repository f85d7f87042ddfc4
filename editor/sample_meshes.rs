//! Generated OBJ files that stand in for the meshes that people bring, in the self-test and the benchmarks.

use glam::{UVec2, Vec2, Vec3, uvec2, vec2};
use std::f32::consts::TAU;
use std::fmt::Write;

/// From -1 to 1.
fn noise(seed: u32) -> f32 {
    let mixed = (seed ^ (seed >> 15)).wrapping_add(1).wrapping_mul(0x9e37_79b1);
    ((mixed ^ (mixed >> 15)).wrapping_mul(0x85eb_ca77) >> 8) as f32 / (1 << 23) as f32 - 1.0
}

fn obj(points: impl Iterator<Item = Vec3>, triangles: impl Iterator<Item = [u32; 3]>) -> String {
    let mut text = String::new();
    points.for_each(|Vec3 { x, y, z }| _ = writeln!(text, "v {x} {y} {z}"));
    triangles.for_each(|[a, b, c]| _ = writeln!(text, "f {} {} {}", a + 1, b + 1, c + 1));
    text
}

/// A grid of `counts` points with random diagonals, whose inner points stray by up to `stray` of a cell.
/// `place` gives a point's position from how far across and down the grid it is, from 0 to 1.
pub fn surface(counts: UVec2, stray: f32, place: impl Fn(Vec2) -> Vec3) -> String {
    let cells = |counts: UVec2| (0..counts.y).flat_map(move |row| (0..counts.x).map(move |column| uvec2(column, row)));
    let index = |cell: UVec2| cell.y * counts.x + cell.x;
    let point = |cell: UVec2| {
        let is_inner = cell.min_element() > 0 && (cell + 1).cmplt(counts).all();
        let offset = vec2(noise(3 * index(cell)), noise(3 * index(cell) + 1)) * if is_inner { stray } else { 0.0 };
        place((cell.as_vec2() + offset) / (counts - 1).as_vec2())
    };
    let triangles = |cell: UVec2| {
        let [a, b, c, d] = [(0, 0), (0, 1), (1, 1), (1, 0)].map(|corner| index(cell + UVec2::from(corner)));
        if noise(3 * a + 2) > 0.0 { [[a, b, c], [a, c, d]] } else { [[a, b, d], [b, c, d]] }
    };
    obj(cells(counts).map(point), cells(counts - 1).flat_map(triangles))
}

/// An irregular mesh that lies as a grid of that size does.
pub fn irregular_sheet(counts: UVec2, size: Vec2) -> String {
    surface(counts, 0.25, |at| (vec2(at.x - 0.5, -at.y) * size).extend(0.0))
}

/// Rings of 6, 12, 18 and so on points round one in the middle. `place` gives a point's position from that in a unit disc.
pub fn disc(rings: u32, place: impl Fn(Vec2) -> Vec3) -> String {
    let index = |ring: u32, step: u32| if ring == 0 { 0 } else { 1 + 3 * ring * (ring - 1) + step % (6 * ring) };
    let steps = || (1..=rings).flat_map(|ring| (0..6 * ring).map(move |step| (ring, step)));
    let point = |(ring, step): (u32, u32)| {
        let (sine, cosine) = libm::sincosf(TAU * step as f32 / (6 * ring) as f32);
        vec2(cosine, sine) * (ring as f32 / rings as f32)
    };
    let triangles = |(ring, step): (u32, u32)| {
        let inner = step - step / ring;
        let outward = [index(ring, step), index(ring, step + 1), index(ring - 1, inner)];
        let inward = [index(ring - 1, inner), index(ring, step + 1), index(ring - 1, inner + 1)];
        [outward].into_iter().chain(((step + 1) % ring != 0).then_some(inward))
    };
    obj([Vec2::ZERO].into_iter().chain(steps().map(point)).map(place), steps().flat_map(triangles))
}
