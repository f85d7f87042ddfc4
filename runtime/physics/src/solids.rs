//! The shapes that rapier is given. A mesh is its own triangles, unless it is of a dynamic body: then it is their hull.

use super::precision::DPose;
use glam::DVec3;
use halyard_geometry::mesh::Mesh;
use halyard_scene::Shape;
use rapier3d_f64::parry::transformation::try_convex_hull;
use rapier3d_f64::prelude::{SharedShape, TriMeshFlags};

/// The least thickness of a hull, as a share of its length. A flat mesh needs a volume to hold its mass.
const THINNEST: f64 = 0.005;

pub fn shape_of(shape: &Shape, is_dynamic: bool) -> SharedShape {
    match *shape {
        Shape::Plane => SharedShape::halfspace(DVec3::Y),
        Shape::Sphere { radius } => SharedShape::ball(radius.into()),
        Shape::Box { size } => cuboid(size.as_dvec3()),
        Shape::Capsule { radius, height } => SharedShape::capsule_y((height / 2.0 - radius).into(), radius.into()),
        Shape::Cylinder { radius, height } => SharedShape::cylinder((height / 2.0).into(), radius.into()),
        Shape::Mesh(ref source) => {
            let (mesh, [least, most]) = (source.mesh(), source.bounds().map(|corner| corner.as_dvec3()));
            let thickness = THINNEST * (most - least).max_element();
            let exact = if is_dynamic { hull(mesh, thickness) } else { triangles(mesh, source.open_edges() == 0) };
            exact.unwrap_or_else(|| {
                let bounds = cuboid((most - least).max(DVec3::splat(thickness)));
                SharedShape::compound(vec![(DPose::from_translation(least.midpoint(most)), bounds)])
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

/// Both sides stop a body, so a closed mesh serves as a room as well as a rock.
fn triangles(mesh: &Mesh, is_closed: bool) -> Option<SharedShape> {
    let mut flags = TriMeshFlags::FIX_INTERNAL_EDGES_TWO_SIDED;
    flags.set(TriMeshFlags::ORIENTED, is_closed);
    SharedShape::trimesh_with_flags(positions(mesh), mesh.faces().collect(), flags).ok()
}

fn hull(mesh: &Mesh, thickness: f64) -> Option<SharedShape> {
    let positions = positions(mesh);
    let spans = mesh.faces().map(|face| {
        let [a, b, c] = face.map(|corner| positions[corner as usize]);
        (b - a).cross(c - a)
    });
    let normal = spans.max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()))?.try_normalize()?;
    let heights = positions.iter().map(|&point| normal.dot(point - positions[0]));
    let (low, high) = heights.fold((0.0_f64, 0.0_f64), |(low, high), height| (low.min(height), high.max(height)));
    let points = if high - low < thickness {
        let lift = normal * (thickness / 2.0);
        positions.iter().flat_map(|&point| [point - lift, point + lift]).collect()
    } else {
        positions
    };
    let (corners, faces) = try_convex_hull(&points).ok()?;
    SharedShape::convex_mesh(corners, &faces).filter(|hull| hull.mass_properties(1.0).mass().is_normal())
}
