//! Turns heights into a mesh, and finer heights into a normal map for that mesh.

use super::grid::HeightGrid;
use crate::image::{Image, Pixels};
use crate::mesh::{Mesh, MeshVertex};
use glam::{vec2, vec3};

pub fn mesh(grid: &HeightGrid) -> Mesh {
    let (points, mut mesh) = (grid.points, Mesh::default());
    for (index, &height) in grid.heights.iter().enumerate() {
        let (column, row, at) = (index % points, index / points, index as u32);
        let (across, along) = grid.slope(column, row);
        mesh.positions.push(vec3(grid.coordinate(column), height, grid.coordinate(row)));
        mesh.vertices.push(MeshVertex {
            position: at,
            normal: vec3(-across, 1.0, -along).normalize(),
            tangent: vec3(1.0, across, 0.0).normalize(),
            handedness: 1.0,
            uv: vec2(column as f32, row as f32) / (points - 1) as f32,
        });
        if column + 1 < points && row + 1 < points {
            let [a, b, c, d] = [at, at + points as u32, at + points as u32 + 1, at + 1];
            let rise = |from: u32, to: u32| (grid.heights[from as usize] - grid.heights[to as usize]).abs();
            // Split along the flatter diagonal, which follows a crater's rim instead of notching it.
            mesh.triangles.extend(if rise(a, c) <= rise(b, d) {
                [[a, b, c], [a, c, d]]
            } else {
                [[a, b, d], [b, c, d]]
            });
        }
    }
    mesh
}

/// The normals of `fine`, in the interpolated tangent space of the mesh of `coarse`.
pub fn normal_map(coarse: &HeightGrid, fine: &HeightGrid) -> Image {
    let (texels, cells) = (fine.points, coarse.points - 1);
    let locate = |texel: usize| {
        let coordinate = (texel as f32 + 0.5) / texels as f32 * cells as f32;
        (coordinate as usize, coordinate.fract())
    };
    let coordinates: Vec<_> = (0..texels).map(locate).collect();
    let mix =
        |a: (f32, f32), b: (f32, f32), fraction: f32| (a.0 + (b.0 - a.0) * fraction, a.1 + (b.1 - a.1) * fraction);
    let mut pixels = Vec::with_capacity(texels * texels);
    for (row, &(band, down)) in coordinates.iter().enumerate() {
        let slope = |column| mix(coarse.slope(column, band), coarse.slope(column, band + 1), down);
        let slopes: Vec<_> = (0..=cells).map(slope).collect();
        let slopes = &slopes[..];
        for (column, &(cell, across)) in coordinates.iter().enumerate() {
            let ((x, z), (fine_x, fine_z)) = (mix(slopes[cell], slopes[cell + 1], across), fine.slope(column, row));
            // The normal (-fine_x, 1, -fine_z) along the tangent (1, x, 0), the mesh's normal (-x, 1, -z), and
            // their cross product.
            let (tangent, normal) = ((1.0 + x * x).sqrt(), (1.0 + x * x + z * z).sqrt());
            let scale = 127.5 / (1.0 + fine_x * fine_x + fine_z * fine_z).sqrt();
            let red = (x - fine_x) / tangent;
            let green = (fine_z * (1.0 + x * x) - z * (1.0 + x * fine_x)) / (tangent * normal);
            let blue = (1.0 + x * fine_x + z * fine_z) / normal;
            pixels.push([
                (128.0 + red * scale) as u8,
                (128.0 + green * scale) as u8,
                (128.0 + blue * scale) as u8,
                255,
            ]);
        }
    }
    Image { size: (texels as u32, texels as u32), pixels: Pixels::Bytes(pixels), is_placeholder: false }
}
