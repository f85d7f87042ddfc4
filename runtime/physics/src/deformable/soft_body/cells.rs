//! A soft body's elements: one for each cube of its tetrahedral mesh, as `sim/soft_body/cells.wgsl` reads them.
//!
//! A cell's strain is the mean over its volume, and the rest of its motion is split into hourglass modes (Flanagan and
//! Belytschko 1981). Both are defined by whichever corners it has, so a cube that the surface cuts is no special case.

use crate::deformable::solver::records::{Cell, Padded};
use glam::{Mat3, Mat4, Vec2, Vec3, Vec4, vec3, vec4};
use halyard_geometry::mesh::{Cube, TetMesh};

/// The two ways to split a cube into five tetrahedra. Their mean is the trilinear hexahedron.
const SPLITS: [[usize; 4]; 10] = [
    [0, 1, 2, 4],
    [3, 2, 1, 7],
    [5, 1, 4, 7],
    [6, 4, 2, 7],
    [1, 2, 4, 7],
    [1, 3, 0, 5],
    [2, 0, 3, 6],
    [4, 5, 0, 6],
    [7, 3, 5, 6],
    [0, 5, 3, 6],
];

pub struct Cells {
    /// Their volumes are the mesh's own.
    pub list: Vec<Cell>,
    /// By particle.
    pub volumes: Vec<f32>,
    /// With these as [a, b], every vibration has ω² ≤ (2 μ a + λ b) / density, for the Lamé parameters μ and λ.
    pub frequency_bounds: [f32; 2],
}

/// A tetrahedron's signed volume, and its derivative by each corner.
pub fn volume_and_derivatives([first, others @ ..]: [Vec3; 4]) -> (f32, [Vec3; 4]) {
    let [a, b, c] = others.map(|other| other - first);
    let [second, third, fourth] = [b.cross(c), c.cross(a), a.cross(b)].map(|side| side / 6.0);
    (fourth.dot(c), [-(second + third + fourth), second, third, fourth])
}

impl Cells {
    pub fn of(mesh: &TetMesh) -> Self {
        let (mut volumes, mut bounds) = (vec![0.0; mesh.positions.len()], vec![Vec2::ZERO; mesh.positions.len()]);
        let mut list = Vec::with_capacity(mesh.cubes.len());
        for cube in &mesh.cubes {
            let (cell, shares) = cell(mesh, cube);
            let own_bounds = frequency_bounds(&cell, shares);
            for (corner, share) in cell.corners.into_iter().zip(shares) {
                volumes[corner as usize] += share;
                bounds[corner as usize] += own_bounds * share;
            }
            list.push(cell);
        }
        for cell in &mut list {
            for (gradient, corner) in cell.gradients.iter_mut().zip(cell.corners) {
                gradient.1 = cell.volume / volumes[corner as usize];
            }
        }
        let frequency_bounds =
            bounds.iter().zip(&volumes).map(|(sum, volume)| sum / volume).fold(Vec2::ZERO, Vec2::max);
        Self { list, volumes, frequency_bounds: frequency_bounds.into() }
    }
}

/// Also returns each corner's share of its volume.
fn cell(mesh: &TetMesh, cube: &Cube) -> (Cell, [f32; 8]) {
    let tets = &mesh.tets[cube.tets.clone()];
    let corners = cube.corners.map(|corner| corner.unwrap_or(tets[0][0]));
    let positions = corners.map(|corner| mesh.positions[corner as usize] - mesh.positions[corners[0] as usize]);
    let is_whole = tets.len() == SPLITS.len() / 2;
    let slots = |tet: &[u32; 4]| tet.map(|node| cube.corners.iter().position(|it| *it == Some(node)).unwrap_or(0));
    let (parts, weight): (Vec<_>, _) =
        if is_whole { (SPLITS.into(), 0.5) } else { (tets.iter().map(slots).collect(), 1.0) };

    let (mut volume, mut derivatives, mut shares) = (0.0, [Vec3::ZERO; 8], [0.0; 8]);
    for part in parts {
        let (own, by_corner) = volume_and_derivatives(part.map(|slot| positions[slot]));
        volume += own * weight;
        for (slot, derivative) in part.into_iter().zip(by_corner) {
            derivatives[slot] += derivative * weight;
            shares[slot] += own / 4.0;
        }
    }
    let gradients = derivatives.map(|derivative| derivative / volume);

    let present = || (0..8).filter(|&slot| cube.corners[slot].is_some());
    let pattern = |slot: usize| {
        let [x, y, z] = [1, 2, 4].map(|bit| if slot & bit == 0 { -1.0 } else { 1.0 });
        vec4(y * z, z * x, x * y, x * y * z) / 8.0
    };
    let mean = present().map(pattern).sum::<Vec4>() / present().count() as f32;
    // Whatever a pattern has in common with a uniform strain is taken out of it.
    let moments =
        [0, 1, 2].map(|axis| present().map(|slot| (pattern(slot) - mean) * positions[slot][axis]).sum::<Vec4>());
    let mut hourglass_weights = [[0.0; 4]; 8];
    for slot in present() {
        let uniform: Vec4 = (0..3).map(|axis| moments[axis] * gradients[slot][axis]).sum();
        hourglass_weights[slot] = (pattern(slot) - mean - uniform).into();
    }
    let squares = 8.0 * gradients.iter().map(|gradient| gradient * gradient).sum::<Vec3>();
    let inverse_half_size = vec3(squares.x.sqrt(), squares.y.sqrt(), squares.z.sqrt());
    let cell =
        Cell { corners, gradients: gradients.map(|it| Padded(it, 0.0)), hourglass_weights, inverse_half_size, volume };
    (cell, if is_whole { [volume / 8.0; 8] } else { shares })
}

/// Of one cell on its own, by Gershgorin's theorem.
fn frequency_bounds(cell: &Cell, shares: [f32; 8]) -> Vec2 {
    let (mut strain, mut hourglass) = (Mat3::ZERO, Mat4::ZERO);
    for slot in (0..8).filter(|&slot| shares[slot] > 0.0) {
        let (g, h) = (cell.gradients[slot].0, Vec4::from(cell.hourglass_weights[slot]));
        strain += Mat3::from_cols(g * g.x, g * g.y, g * g.z) * (cell.volume / shares[slot]);
        hourglass += Mat4::from_cols(h * h.x, h * h.y, h * h.z, h * h.w) * (cell.volume / shares[slot]);
    }
    let by_strain = (0..3).map(|axis| strain.col(axis).abs().element_sum()).fold(0.0, f32::max);
    let by_hourglass = (0..4).map(|mode| hourglass.col(mode).abs().element_sum()).fold(0.0, f32::max);
    let scale = cell.inverse_half_size.max_element();
    Vec2::new(by_strain + by_hourglass * scale * scale, strain.diagonal().element_sum())
}
