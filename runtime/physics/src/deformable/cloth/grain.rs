//! The directions of a cloth's threads. They follow its texture coordinates, as they follow a sewing pattern.

use super::face_mesh::FaceMesh;
use glam::{DMat2, DVec2, DVec3, dvec2};

/// The sine of the shear at which threads jam against each other, 45°.
const MAX_SHEAR: f64 = std::f64::consts::FRAC_1_SQRT_2;
/// How much longer that makes a line on the bias: √(1 + `MAX_SHEAR`).
pub const MAX_BIAS_STRETCH: f32 = 1.306_563;

/// One of the drawn triangles, at rest.
pub struct WovenTriangle {
    pub particles: [u32; 3],
    pub positions: [DVec3; 3],
    /// Of its corners: about how many metres they lie across the warp, and along it.
    pub coordinates: [DVec2; 3],
}

/// A face mesh's triangles, with the warp along V and then turned anticlockwise by `grain` degrees.
pub fn weave(faces: &FaceMesh, grain: f32) -> Vec<WovenTriangle> {
    let triangle = |corners: [usize; 3]| WovenTriangle {
        particles: corners.map(|corner| faces.corners[corner].particle),
        positions: corners.map(|corner| faces.position(corner).as_dvec3()),
        coordinates: corners.map(|corner| faces.vertices[faces.corners[corner].vertex as usize].uv.as_dvec2()),
    };
    let mut triangles: Vec<_> = faces.triangles().map(triangle).collect();
    // UVs often stretch a panel over the unit square, so each axis is scaled by its mean metres.
    let (mut area, mut units) = (0.0, DVec2::ZERO);
    for triangle in &triangles {
        if let Some(tangents) = triangle.tangents() {
            area += triangle.area();
            units += DVec2::from(tangents.map(DVec3::length_recip)) * triangle.area();
        }
    }
    let scale = if area > 0.0 { area / units } else { DVec2::ONE };
    let (sine, cosine) = libm::sincos(f64::from(grain).to_radians());
    let turn = dvec2(cosine, sine);
    let turn = if grain % 90.0 == 0.0 { turn.round() } else { turn };
    for triangle in &mut triangles {
        triangle.coordinates = triangle.coordinates.map(|uv| turn.rotate(uv * scale));
    }
    triangles
}

impl WovenTriangle {
    /// From the first corner to the others.
    pub fn sides(&self) -> [DVec3; 2] {
        [1, 2].map(|corner| self.positions[corner] - self.positions[0])
    }

    pub fn area(&self) -> f64 {
        let [first, second] = self.sides();
        first.cross(second).length() / 2.0
    }

    pub fn normal(&self) -> DVec3 {
        let [first, second] = self.sides();
        first.cross(second).normalize_or(DVec3::Z)
    }

    /// The derivatives of position by each coordinate, unless its UVs have no area.
    pub fn tangents(&self) -> Option<[DVec3; 2]> {
        let [first, second] = [1, 2].map(|corner| self.coordinates[corner] - self.coordinates[0]);
        let has_area = first.perp_dot(second).abs() > 1e-6 * first.length() * second.length() && self.area() > 0.0;
        let (inverse, sides) = (has_area.then(|| DMat2::from_cols(first, second).inverse())?, self.sides());
        Some([inverse.x_axis, inverse.y_axis].map(|weights| sides[0] * weights.x + sides[1] * weights.y))
    }

    /// The unit directions of its warp and its weft. With no UVs to follow, the warp runs along Y.
    pub fn axes(&self) -> [DVec3; 2] {
        let normal = self.normal();
        let fallback = if normal.y.abs() < 0.95 { DVec3::Y } else { DVec3::Z };
        let along = self.tangents().map_or(fallback, |[_, along]| along);
        let weft = normal.cross(along).normalize_or(normal.any_orthonormal_vector());
        [weft.cross(normal), weft]
    }
}

/// The longest that shear can make an edge which lies in the plane of these axes, with no thread stretched.
pub fn max_length(edge: DVec3, axes: [DVec3; 2]) -> f32 {
    let [along, across] = axes.map(|axis| axis.dot(edge).abs());
    (edge.length_squared() + 2.0 * MAX_SHEAR * along * across).sqrt() as f32
}
