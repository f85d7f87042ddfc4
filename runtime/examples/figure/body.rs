//! The body: a wooden mannequin in a tunic, leggings and boots, lofted limb by limb.

use crate::loft::Material::{Cape, Hair, Leather, Leggings, Tunic, Wood};
use crate::loft::{Loft, Material, Mesh, Section};
use crate::skeleton::{CHEST, HEAD, HIPS, NECK, SIDES, Side, chain_weights, trunk_weights};
use glam::{Affine3A, Quat, Vec3, vec3};
use std::f32::consts::FRAC_PI_2;

const TRUNK: &[Section] = &[
    [0.835, -0.005, 0.0, 0.0],
    [0.85, -0.008, 0.08, 0.058],
    [0.895, -0.014, 0.138, 0.096],
    [0.955, -0.012, 0.152, 0.103],
    [1.02, -0.003, 0.134, 0.091],
    [1.074, 0.0, 0.119, 0.083],
    [1.078, 0.0, 0.124, 0.088],
    [1.112, 0.001, 0.122, 0.087],
    [1.116, 0.001, 0.117, 0.082],
    [1.18, 0.004, 0.127, 0.09],
    [1.26, 0.01, 0.143, 0.106],
    [1.33, 0.008, 0.152, 0.106],
    [1.4, -0.005, 0.162, 0.082],
    [1.44, -0.01, 0.142, 0.062],
    [1.472, -0.01, 0.062, 0.051],
    [1.495, -0.008, 0.051, 0.05],
    [1.496, -0.008, 0.0, 0.0],
];
const THROAT: &[Section] = &[
    [1.46, -0.01, 0.0, 0.0],
    [1.47, -0.01, 0.045, 0.045],
    [1.53, -0.004, 0.04, 0.043],
    [1.6, 0.0, 0.045, 0.048],
    [1.61, 0.0, 0.0, 0.0],
];
const SKULL: &[Section] = &[
    [1.523, 0.058, 0.0, 0.0],
    [1.532, 0.05, 0.025, 0.03],
    [1.562, 0.029, 0.053, 0.062],
    [1.61, 0.012, 0.069, 0.085],
    [1.66, 0.006, 0.074, 0.092],
    [1.705, 0.003, 0.063, 0.079],
    [1.733, 0.0, 0.035, 0.045],
    [1.74, 0.0, 0.0, 0.0],
];
const NOSE: &[Section] =
    &[[1.592, 0.092, 0.0, 0.0], [1.6, 0.094, 0.013, 0.018], [1.622, 0.09, 0.009, 0.016], [1.66, 0.088, 0.0, 0.0]];
/// About the middle of the skull, and tipped back: a cap, a band and a bun.
const HAIR: &[Section] = &[
    [-0.012, 0.0, 0.0, 0.0],
    [-0.01, 0.0, 0.076, 0.094],
    [0.012, 0.0, 0.083, 0.101],
    [0.055, 0.0, 0.074, 0.088],
    [0.09, 0.0, 0.046, 0.054],
    [0.103, 0.0, 0.024, 0.024],
    [0.114, 0.0, 0.027, 0.027],
    [0.138, 0.0, 0.042, 0.042],
    [0.166, 0.0, 0.029, 0.029],
    [0.176, 0.0, 0.0, 0.0],
];
/// About the shoulder, hanging straight down with its palm inwards.
const ARM: &[Section] = &[
    [-0.675, 0.002, 0.0, 0.0],
    [-0.662, 0.002, 0.014, 0.025],
    [-0.615, 0.002, 0.021, 0.04],
    [-0.565, 0.001, 0.02, 0.034],
    [-0.528, 0.0, 0.018, 0.024],
    [-0.46, 0.0, 0.025, 0.029],
    [-0.36, 0.0, 0.036, 0.038],
    [-0.28, 0.0, 0.034, 0.035],
    [-0.205, 0.0, 0.038, 0.04],
    [-0.203, 0.0, 0.046, 0.048],
    [-0.12, 0.0, 0.047, 0.05],
    [-0.03, 0.0, 0.051, 0.054],
    [0.02, 0.0, 0.045, 0.047],
    [0.044, 0.0, 0.024, 0.026],
    [0.05, 0.0, 0.0, 0.0],
];
const THUMB: &[Section] =
    &[[-0.625, 0.058, 0.0, 0.0], [-0.615, 0.054, 0.01, 0.011], [-0.575, 0.034, 0.013, 0.016], [-0.54, 0.012, 0.0, 0.0]];
const LEG: &[Section] = &[
    [0.03, -0.004, 0.0, 0.0],
    [0.04, -0.004, 0.033, 0.045],
    [0.115, -0.002, 0.033, 0.04],
    [0.2, -0.005, 0.038, 0.043],
    [0.31, -0.012, 0.052, 0.058],
    [0.362, -0.012, 0.055, 0.061],
    [0.366, -0.012, 0.06, 0.066],
    [0.412, -0.009, 0.06, 0.065],
    [0.414, -0.009, 0.049, 0.054],
    [0.465, -0.002, 0.046, 0.049],
    [0.515, 0.004, 0.048, 0.052],
    [0.6, 0.005, 0.058, 0.063],
    [0.73, 0.004, 0.072, 0.079],
    [0.85, -0.002, 0.078, 0.087],
    [0.93, -0.004, 0.072, 0.08],
    [0.985, -0.002, 0.044, 0.052],
    [1.0, 0.0, 0.0, 0.0],
];
/// From the heel to the toes, with Z downwards, so that each section stands on the ground.
const FOOT: &[Section] = &[
    [-0.062, -0.036, 0.0, 0.0],
    [-0.053, -0.036, 0.026, 0.034],
    [-0.015, -0.052, 0.036, 0.052],
    [0.035, -0.052, 0.037, 0.052],
    [0.085, -0.034, 0.042, 0.034],
    [0.135, -0.025, 0.044, 0.025],
    [0.18, -0.022, 0.031, 0.02],
    [0.2, -0.02, 0.0, 0.0],
];

fn round<'a>(sections: &'a [Section], materials: &'a [(usize, Material)], sides: usize) -> Loft<'a> {
    Loft { model_from_loft: Affine3A::IDENTITY, sections, materials, sides, squareness: 0.0 }
}

pub fn body() -> Mesh {
    let mut mesh = Mesh::default();
    let trunk = round(TRUNK, &[(0, Leggings), (5, Leather), (8, Tunic)], 24);
    mesh.add_loft(Loft { squareness: 0.2, ..trunk }, |point| trunk_weights(point.y));
    let neck = |point: Vec3| chain_weights(point.y, CHEST, &[(1.48, 1.53, NECK), (1.53, 1.58, HEAD)]);
    mesh.add_loft(round(THROAT, &[(0, Wood)], 16), neck);
    let head = |_| chain_weights(0.0, HEAD, &[]);
    mesh.add_loft(round(SKULL, &[(0, Wood)], 24), head);
    mesh.add_loft(round(NOSE, &[(0, Wood)], 8), head);
    let model_from_loft = Affine3A::from_rotation_translation(Quat::from_rotation_x(-0.8), vec3(0.0, 1.652, 0.002));
    mesh.add_loft(Loft { model_from_loft, ..round(HAIR, &[(0, Hair), (5, Cape), (6, Hair)], 24) }, head);
    for side in SIDES {
        add_arm(&mut mesh, side);
        add_leg(&mut mesh, side);
    }
    mesh
}

fn add_arm(mesh: &mut Mesh, side: Side) {
    let model_from_loft = Affine3A::from_rotation_translation(side.spread(), side.shoulder());
    let [upper_arm, forearm, hand] = side.arm;
    let weigh = |point: Vec3| chain_weights(-point.y, upper_arm, &[(0.24, 0.32, forearm), (0.505, 0.555, hand)]);
    mesh.add_loft(Loft { model_from_loft, ..round(ARM, &[(0, Wood), (8, Tunic)], 16) }, weigh);
    mesh.add_loft(Loft { model_from_loft, ..round(THUMB, &[(0, Wood)], 8) }, weigh);
}

fn add_leg(mesh: &mut Mesh, side: Side) {
    let model_from_loft = Affine3A::from_translation(Vec3::X * side.hip().x);
    let [thigh, shin, foot, toes] = side.leg;
    let bends = [(1.02, 0.86, thigh), (0.56, 0.445, shin), (0.14, 0.07, foot)];
    let leg = Loft { model_from_loft, ..round(LEG, &[(0, Leather), (8, Leggings)], 16) };
    mesh.add_loft(leg, |point| chain_weights(point.y, HIPS, &bends));
    let model_from_loft = model_from_loft * Affine3A::from_rotation_x(FRAC_PI_2);
    let boot = Loft { model_from_loft, squareness: 0.7, ..round(FOOT, &[(0, Leather)], 16) };
    mesh.add_loft(boot, |point| chain_weights(point.y, foot, &[(0.1, 0.15, toes)]));
}
