//! Converts scene shapes to rapier's. A mesh becomes a triangle mesh, or its convex hull if it belongs to a dynamic
//! body.

use crate::math::precision::DPose;
use glam::DVec3;
use halyard_geometry::mesh::Mesh;
use halyard_scene::Shape;
use rapier3d_f64::parry::transformation::try_convex_hull;
use rapier3d_f64::prelude::{SharedShape, TriMeshFlags};

/// The minimum thickness of a hull over its length. A flat mesh needs a volume to hold its mass.
const MIN_THICKNESS_RATIO: f64 = 0.005;

pub fn shape_of(shape: &Shape, is_dynamic: bool) -> SharedShape {
    match *shape {
        Shape::Plane => SharedShape::halfspace(DVec3::Y),
        Shape::Sphere { radius } => SharedShape::ball(radius.into()),
        Shape::Box { size } => cuboid(size.as_dvec3()),
        Shape::Capsule { radius, height } => SharedShape::capsule_y((height / 2.0 - radius).into(), radius.into()),
        Shape::Cylinder { radius, height } => SharedShape::cylinder((height / 2.0).into(), radius.into()),
        Shape::Mesh(ref source) => {
            let (mesh, [min, max]) = (source.mesh(), source.bounds().map(|corner| corner.as_dvec3()));
            let thickness = MIN_THICKNESS_RATIO * (max - min).max_element();
            let exact = if is_dynamic { hull(mesh, thickness) } else { triangles(mesh, source.open_edges() == 0) };
            exact.unwrap_or_else(|| {
                let bounds = cuboid((max - min).max(DVec3::splat(thickness)));
                SharedShape::compound(vec![(DPose::from_translation(min.midpoint(max)), bounds)])
            })
        }
    }
}

fn cuboid(size: DVec3) -> SharedShape {
    SharedShape::cuboid(size.x / 2.0, size.y / 2.0, size.z / 2.0)
}

fn positions(mesh: &Mesh) -> Vec<DVec3> {
    mesh.positions.iter().map(|position| position.as_dvec3()).collect()
}

/// Two-sided, so that a closed mesh can contain bodies as well as exclude them.
fn triangles(mesh: &Mesh, is_closed: bool) -> Option<SharedShape> {
    let mut flags = TriMeshFlags::FIX_INTERNAL_EDGES_TWO_SIDED;
    flags.set(TriMeshFlags::ORIENTED, is_closed);
    SharedShape::trimesh_with_flags(positions(mesh), mesh.faces().collect(), flags).ok()
}

fn hull(mesh: &Mesh, thickness: f64) -> Option<SharedShape> {
    let positions = positions(mesh);
    let normals = mesh.faces().map(|face| {
        let [a, b, c] = face.map(|corner| positions[corner as usize]);
        (b - a).cross(c - a)
    });
    let normal = normals.max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()))?.try_normalize()?;
    let heights = positions.iter().map(|&point| normal.dot(point - positions[0]));
    let (low, high) = heights.fold((0.0_f64, 0.0_f64), |(low, high), height| (low.min(height), high.max(height)));
    let points = if high - low < thickness {
        let offset = normal * (thickness / 2.0);
        positions.iter().flat_map(|&point| [point - offset, point + offset]).collect()
    } else {
        positions
    };
    let (corners, faces) = try_convex_hull(&points).ok()?;
    SharedShape::convex_mesh(corners, &faces).filter(|hull| hull.mass_properties(1.0).mass().is_normal())
}
