//! A grid rolled about Y. Its last column is its first, so only its UVs have a seam, which is at -X.

use super::Panel;
use crate::mesh::Mesh;
use crate::mesh::surface::{Corner, Surface};
use glam::{DVec3, Vec3, dvec3, vec2};
use std::f64::consts::{PI, TAU};

pub fn sides(panel: &Panel) -> u32 {
    panel.counts.x.max(4) - 1
}

/// At which the flat sides add up to the girth.
pub fn radius(panel: &Panel) -> f64 {
    let sides = f64::from(sides(panel));
    f64::from(panel.size.x) / (2.0 * sides * libm::sin(PI / sides))
}

fn outward(panel: &Panel, column: u32) -> DVec3 {
    let (sine, cosine) = libm::sincos(TAU * f64::from(column % sides(panel)) / f64::from(sides(panel)));
    dvec3(-cosine, 0.0, sine)
}

pub fn position(panel: &Panel, column: u32, row: u32) -> Vec3 {
    let depth = f64::from(panel.size.y) * f64::from(row) / panel.cells().y;
    (outward(panel, column) * radius(panel) - DVec3::Y * depth).as_vec3()
}

pub fn mesh(panel: &Panel) -> Mesh {
    let (sides, rows) = (sides(panel), panel.counts.y);
    let cells = |rows: u32| (0..rows).flat_map(move |row| (0..sides).map(move |column| (column, row)));
    let corner = |(column, row): (u32, u32)| Corner {
        position: row * sides + column % sides,
        normal: Some(outward(panel, column).as_vec3()),
        uv: Some(vec2(column as f32 / sides as f32, row as f32 / (rows - 1) as f32)),
        attributes: None,
        material: None,
    };
    let faces = cells(rows - 1).flat_map(|(column, row)| {
        let mut quad = [(column, row), (column, row + 1), (column + 1, row + 1), (column + 1, row)].map(corner);
        // Alternating diagonals give folds no favoured direction.
        quad.rotate_left((column + row) as usize % 2);
        [[quad[0], quad[1], quad[2]], [quad[0], quad[2], quad[3]]]
    });
    let positions = cells(rows).map(|(column, row)| position(panel, column, row)).collect();
    Surface { positions, faces: faces.collect(), ..Surface::default() }.into_mesh()
}
