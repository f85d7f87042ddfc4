//! The cape and the skirt: single sheets of quads, clear of the body and of each other at rest.

use crate::loft::{Material, Mesh, spline};
use crate::skeleton::{SIDES, Weights, smoothstep, trunk_weights};
use glam::{Vec2, Vec3, Vec4, vec2, vec3};

/// An arc of an ellipse about the spine: its height, its radii along X and Z, and its degrees to each side of the back.
type Arc = [f32; 4];

const CAPE: &[Arc] = &[
    [1.505, 0.078, 0.078, 125.0],
    [1.478, 0.135, 0.09, 92.0],
    [1.435, 0.215, 0.108, 56.0],
    [1.36, 0.27, 0.125, 48.0],
    [1.2, 0.3, 0.15, 51.0],
    [0.95, 0.335, 0.21, 57.0],
    [0.65, 0.385, 0.322, 62.0],
    [0.36, 0.45, 0.43, 64.0],
];
const SKIRT: &[Arc] = &[
    [1.075, 0.143, 0.106, 180.0],
    [0.96, 0.195, 0.148, 180.0],
    [0.75, 0.27, 0.24, 180.0],
    [0.54, 0.345, 0.335, 180.0],
];

pub fn cape() -> Mesh {
    sheet(CAPE, Material::Cape, [19, 25], |point| trunk_weights(point.y))
}

/// Lower down it follows the nearer thigh, in part.
pub fn skirt() -> Mesh {
    sheet(SKIRT, Material::Skirt, [48, 19], |point| {
        let legs = 0.7 * smoothstep(0.98, 0.6, point.y);
        let mut weights = trunk_weights(point.y).map(|weight| weight * (1.0 - legs));
        for side in SIDES {
            weights[side.leg[0]] = legs * smoothstep(-0.2, 0.2, side.sign * point.x);
        }
        weights
    })
}

fn point_on(arc: Vec4, across: f32) -> Vec3 {
    let turn = Vec2::from_angle((arc.w * (2.0 * across - 1.0)).to_radians());
    vec3(-arc.y * turn.y, arc.x, -arc.z * turn.x)
}

/// Its rows are evenly spaced down the fabric.
fn sheet(arcs: &[Arc], material: Material, [columns, rows]: [usize; 2], weigh: impl Fn(Vec3) -> Weights) -> Mesh {
    const SAMPLES: usize = 2000;
    let samples: Vec<_> =
        (0..=SAMPLES).map(|it| spline(arcs, (it * (arcs.len() - 1)) as f32 / SAMPLES as f32)).collect();
    let mut lengths = vec![0.0];
    for (index, pair) in samples.windows(2).enumerate() {
        lengths.push(lengths[index] + point_on(pair[0], 0.2).distance(point_on(pair[1], 0.2)));
    }
    let mut mesh = Mesh::default();
    for (row, column) in (0..=rows).flat_map(|row| (0..=columns).map(move |column| (row, column))) {
        let uv = vec2(column as f32 / columns as f32, row as f32 / rows as f32);
        let arc = samples[lengths.partition_point(|&length| length < uv.y * lengths[SAMPLES])];
        // A tube's last column is its first again, with other UVs.
        let point = point_on(arc, if arcs[0][3] == 180.0 { uv.x.fract() } else { uv.x });
        mesh.positions.push(point);
        mesh.uvs.push(uv);
        mesh.weights.push(weigh(point));
        if row > 0 && column > 0 {
            let (here, above) = (mesh.positions.len() - 1, mesh.positions.len() - 2 - columns);
            let mut quad = [here - 1, here, above, above - 1];
            // Diagonals alternate, so that it folds as readily to the left as to the right.
            quad.rotate_left((row + column) % 2);
            mesh.add_quad(material, quad);
        }
    }
    mesh
}
