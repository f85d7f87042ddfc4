//! Finds the points of a mesh that must be held so as to hold its material within a box, at any resolution.

use glam::{Mat2, Mat3, Vec3, vec2};

/// A corner with less barycentric weight than this hardly moves the material, so it is left free.
const MIN_WEIGHT: f32 = 0.15;

/// Whether each point is held: those in the box, and the corners of the triangles or tetrahedra that the box meets away
/// from any of those.
pub fn points_holding<const N: usize>(
    bounds @ [min, max]: [Vec3; 2],
    points: &[Vec3],
    elements: &[[u32; N]],
) -> Vec<bool> {
    let mut held: Vec<_> = points.iter().map(|point| point.cmpge(min).all() && point.cmple(max).all()).collect();
    let mut is_near = held.clone();
    for element in elements.iter().filter(|element| element.iter().any(|&corner| held[corner as usize])) {
        element.iter().for_each(|&corner| is_near[corner as usize] = true);
    }
    for element in elements.iter().filter(|element| !element.iter().any(|&corner| is_near[corner as usize])) {
        let corners = element.map(|corner| points[corner as usize]);
        let (low, high) = corners.iter().fold((Vec3::MAX, Vec3::MIN), |(low, high), &at| (low.min(at), high.max(at)));
        if low.cmple(max).all() && high.cmpge(min).all() {
            for (&corner, weight) in element.iter().zip(weights_within(bounds, &corners).unwrap_or_default()) {
                held[corner as usize] |= weight >= MIN_WEIGHT;
            }
        }
    }
    held
}

/// The barycentric weights of the middle of what a triangle or a tetrahedron has in the box, if it has anything.
fn weights_within(bounds @ [min, max]: [Vec3; 2], corners: &[Vec3]) -> Option<[f32; 4]> {
    let middle = |points: Vec<Vec3>| (!points.is_empty()).then(|| points.iter().sum::<Vec3>() / points.len() as f32);
    match *corners {
        [a, b, c] => {
            let along_sides = |offset: Vec3| vec2(offset.dot(b - a), offset.dot(c - a));
            let point = middle(clip(bounds, [a, b, c]))?;
            let rest = Mat2::from_cols(along_sides(b - a), along_sides(c - a)).inverse() * along_sides(point - a);
            Some([1.0 - rest.element_sum(), rest.x, rest.y, 0.0])
        }
        [a, b, c, d] => {
            let on_faces = [[a, b, c], [a, b, d], [a, c, d], [b, c, d]].map(|face| clip(bounds, face)).concat();
            let point = middle(on_faces).unwrap_or(min.midpoint(max));
            let rest = Mat3::from_cols(b - a, c - a, d - a).inverse() * (point - a);
            Some([1.0 - rest.element_sum(), rest.x, rest.y, rest.z]).filter(|all| all.iter().all(|&it| it > -1e-3))
        }
        _ => None,
    }
}

/// The polygon that a triangle has in a box (Sutherland and Hodgman 1974).
fn clip([min, max]: [Vec3; 2], triangle: [Vec3; 3]) -> Vec<Vec3> {
    let sides = (0..3).flat_map(|axis| [(axis, min[axis], 1.0), (axis, max[axis], -1.0)]);
    sides.fold(triangle.to_vec(), |polygon, (axis, limit, inward)| {
        let mut kept = Vec::new();
        for (&from, &to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
            let [first, second] = [from, to].map(|point| (point[axis] - limit) * inward);
            kept.extend((first >= 0.0).then_some(from));
            kept.extend(((first >= 0.0) != (second >= 0.0)).then(|| from.lerp(to, first / (first - second))));
        }
        kept
    })
}
