//! What is drawn of a sheet of faces: vertices that keep their authored normals and UVs, and the look of its rims.
//!
//! Cloth parts along the sides of faces. So that this does not show as stairs, a vertex on a rim is drawn a little way
//! from its particle: on the blade's path, or on a ragged line through the middle of the steps.

use crate::cloth::faces::{Corner, Faces, Rim, scatter};
use crate::solver::records::VertexSource;
use glam::{Mat2, Mat3, Vec2, Vec3, vec2};
use halyard_geometry::mesh::VertexAttributes;

/// Share of the spacing by which a torn rim strays.
const RAGGEDNESS: f32 = 0.22;

/// Vertices, their attributes, and three indices for each triangle. `authored` goes with [`Faces::looks`].
pub fn surface(
    faces: &Faces,
    authored: &VertexAttributes,
    spacing: f32,
) -> (Vec<VertexSource>, VertexAttributes, Vec<u32>) {
    let (frames, shifts) = (frames(faces), shifts(faces, spacing));
    let source = |corner: usize| {
        let Corner { particle, look } = faces.corners[corner];
        let (look, knot) = (&faces.looks[look as usize], &faces.knots[particle as usize]);
        let (frame_from_rest, shift) = (frames[particle as usize].transpose(), shifts[particle as usize]);
        let fray = if knot.rim == Rim::Torn { 0.85 + 0.15 * scatter(knot.original).z } else { 0.0 };
        let in_frame = frame_from_rest * shift;
        VertexSource {
            particle,
            uv: look.uv + uv_change(faces, corner, shift),
            normal: pack(frame_from_rest * look.normal, fray),
            tangent: pack(frame_from_rest * look.tangent, look.handedness),
            shift: [in_frame.x, in_frame.y].map(|metres| (metres.to_bits() >> 16) as u16),
        }
    };
    let mut order: Vec<_> = (0..faces.corners.len()).collect();
    order.sort_by_key(|&corner| faces.corners[corner]);
    let (mut vertices, mut numbers) = (Vec::new(), vec![0; order.len()]);
    let mut attributes = VertexAttributes::default();
    for alike in order.chunk_by(|&a, &b| faces.corners[a] == faces.corners[b]) {
        alike.iter().for_each(|&corner| numbers[corner] = vertices.len() as u32);
        vertices.push(source(alike[0]));
        if !authored.is_empty() {
            let corner = alike[0];
            let triangle = [corner, faces.next(corner), faces.previous(corner)].map(|it| faces.corners[it].look);
            let shares = shares(faces, corner, shifts[faces.particle(corner)]);
            attributes.push_interpolated(authored, triangle, if shares.is_finite() { shares } else { Vec2::ZERO });
        }
    }
    (vertices, attributes, faces.triangles().flatten().map(|corner| numbers[corner]).collect())
}

fn pack(direction: Vec3, last: f32) -> [i8; 4] {
    direction.extend(last).to_array().map(|share| (share * 127.0).round() as i8)
}

/// The frame that `sim/surface.wgsl` finds at each particle of the sheet at rest.
fn frames(faces: &Faces) -> Vec<Mat3> {
    let slopes = faces.slopes();
    let mut tangents = vec![[Vec3::ZERO; 2]; faces.knots.len()];
    for ends in faces.edges().map(|sides| sides[0].ends.map(|end| end as usize)) {
        let apart = faces.knots[ends[1]].position - faces.knots[ends[0]].position;
        for end in ends {
            tangents[end] = [0, 1].map(|axis| tangents[end][axis] + apart * slopes[end][axis].dot(apart));
        }
    }
    let frame = |[along_u, along_v]: [Vec3; 2]| {
        let (tangent, normal) = (along_u.normalize_or_zero(), along_u.cross(along_v).normalize_or_zero());
        Mat3::from_cols(tangent, normal.cross(tangent), normal)
    };
    tangents.into_iter().map(frame).collect()
}

/// From each particle to where it is drawn, at rest. The two sides of a rip match.
fn shifts(faces: &Faces, spacing: f32) -> Vec<Vec3> {
    let mut along_rim = vec![(0, Vec3::ZERO); faces.knots.len()];
    for ends in faces.edges().filter(|sides| sides.len() == 1).map(|sides| sides[0].ends.map(|end| end as usize)) {
        for (end, other) in [(ends[0], &faces.knots[ends[1]]), (ends[1], &faces.knots[ends[0]])] {
            if other.rim != Rim::Whole {
                along_rim[end] = (along_rim[end].0 + 1, along_rim[end].1 + other.position - faces.knots[end].position);
            }
        }
    }
    let shifts = faces.knots.iter().zip(along_rim).map(|(knot, (neighbours, apart))| match knot.rim {
        Rim::Cut(shift) => shift,
        Rim::Torn if neighbours == 2 => apart / 4.0 + scatter(knot.original) * (RAGGEDNESS * spacing),
        _ => Vec3::ZERO,
    });
    shifts.collect()
}

/// `shift` from a corner, as shares of the sides to the next corner and to the previous one.
fn shares(faces: &Faces, corner: usize, shift: Vec3) -> Vec2 {
    let arms = [faces.next(corner), faces.previous(corner)].map(|other| faces.position(other) - faces.position(corner));
    let along_arms = |vector: Vec3| vec2(arms[0].dot(vector), arms[1].dot(vector));
    Mat2::from_cols(along_arms(arms[0]), along_arms(arms[1])).inverse() * along_arms(shift)
}

/// How the UV changes over `shift` from a corner.
fn uv_change(faces: &Faces, corner: usize, shift: Vec3) -> Vec2 {
    if shift == Vec3::ZERO {
        return Vec2::ZERO;
    }
    let uv = |corner: usize| faces.looks[faces.corners[corner].look as usize].uv;
    let others = [faces.next(corner), faces.previous(corner)];
    let shares = shares(faces, corner, shift);
    let change = (uv(others[0]) - uv(corner)) * shares.x + (uv(others[1]) - uv(corner)) * shares.y;
    if change.is_finite() { change } else { Vec2::ZERO }
}
