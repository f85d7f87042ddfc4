//! The shapes that rapier is given. A mesh is its own triangles, unless it is of a dynamic body: then it is their hull.

use crate::mesh::Mesh;
use crate::scene::{Pose, Shape};
use glam::Vec3;
use rapier3d::parry::transformation::try_convex_hull;
use rapier3d::prelude::{SharedShape, TriMeshFlags};

/// The least thickness of a hull, as a share of its length. A flat mesh needs a volume to hold its mass.
const THINNEST: f32 = 0.005;

pub fn shape_of(shape: &Shape, is_dynamic: bool) -> SharedShape {
    match *shape {
        Shape::Plane => SharedShape::halfspace(Vec3::Y),
        Shape::Sphere { radius } => SharedShape::ball(radius),
        Shape::Box { size } => SharedShape::cuboid(size.x / 2.0, size.y / 2.0, size.z / 2.0),
        Shape::Capsule { radius, height } => SharedShape::capsule_y(height / 2.0 - radius, radius),
        Shape::Cylinder { radius, height } => SharedShape::cylinder(height / 2.0, radius),
        Shape::Mesh(ref source) => {
            let (mesh, [least, most]) = (source.mesh(), source.bounds());
            let thickness = THINNEST * (most - least).max_element();
            let exact = if is_dynamic { hull(mesh, thickness) } else { triangles(mesh, source.open_edges() == 0) };
            exact.unwrap_or_else(|| {
                let half = (most - least).max(Vec3::splat(thickness)) / 2.0;
                let bounds = SharedShape::cuboid(half.x, half.y, half.z);
                SharedShape::compound(vec![(Pose::from_translation(least.midpoint(most)), bounds)])
            })
        }
    }
}

/// Both sides stop a body, so a closed mesh serves as a room as well as a rock.
fn triangles(mesh: &Mesh, is_closed: bool) -> Option<SharedShape> {
    let mut flags = TriMeshFlags::FIX_INTERNAL_EDGES_TWO_SIDED;
    flags.set(TriMeshFlags::ORIENTED, is_closed);
    SharedShape::trimesh_with_flags(mesh.positions.clone(), mesh.faces().collect(), flags).ok()
}

fn hull(mesh: &Mesh, thickness: f32) -> Option<SharedShape> {
    let spans = mesh.faces().map(|face| {
        let [a, b, c] = face.map(|corner| mesh.positions[corner as usize]);
        (b - a).cross(c - a)
    });
    let normal = spans.max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()))?.try_normalize()?;
    let heights = mesh.positions.iter().map(|&point| normal.dot(point - mesh.positions[0]));
    let (low, high) = heights.fold((0.0_f32, 0.0_f32), |(low, high), height| (low.min(height), high.max(height)));
    let points = if high - low < thickness {
        let lift = normal * (thickness / 2.0);
        mesh.positions.iter().flat_map(|&point| [point - lift, point + lift]).collect()
    } else {
        mesh.positions.clone()
    };
    let (corners, faces) = try_convex_hull(&points).ok()?;
    SharedShape::convex_mesh(corners, &faces).filter(|hull| hull.mass_properties(1.0).mass().is_normal())
}
