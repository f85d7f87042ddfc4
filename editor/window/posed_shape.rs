//! An entity's drawn shape at a pose, with the queries that placing things needs. Cloths and soft bodies are taken at
//! rest, since that is what an edit moves.

use glam::{Vec3, vec3};
use halyard_runtime::physics::PickRay;
use halyard_runtime::scene::{Entity, Pose, Shape};
use halyard_runtime::simulation::view::{Bounds, has_own_position};
use std::borrow::Cow;

#[derive(Clone)]
pub struct PosedShape {
    pub pose: Pose,
    /// `None` for a point, such as a hook or a lamp.
    pub shape: Option<Shape>,
    /// The gap in metres that a cloth or a soft body needs from a collider.
    pub margin: f32,
}

impl PosedShape {
    /// `None` for a connection, which is wherever its ends are.
    pub fn of(entity: &Entity, mut pose: Pose) -> Option<Self> {
        let (shape, margin) = if let Some(cloth) = &entity.cloth {
            let shape = cloth.mesh.clone().map(Shape::Mesh).unwrap_or_else(|| {
                let [min, max] = cloth.bounds();
                pose.translation = pose.transform_point(min.midpoint(max));
                Shape::Box { size: max - min }
            });
            (Some(shape), 2.0 * cloth.thickness())
        } else if let Some(body) = &entity.soft_body {
            (Some(body.shape.clone()), body.thickness.unwrap_or(0.01))
        } else {
            (entity.mesh.clone().map(Shape::Mesh).or_else(|| Some(entity.solid()?.shape.clone())), 0.0)
        };
        (has_own_position(entity) && pose.is_finite()).then_some(Self { pose, shape, margin })
    }

    /// The support function: how far it reaches from the world's origin along a unit `direction`.
    pub fn reach(&self, direction: Vec3) -> f32 {
        let local = self.pose.rotation.inverse() * direction;
        let from_origin = match &self.shape {
            None | Some(Shape::Plane) => 0.0,
            Some(Shape::Sphere { radius }) => *radius,
            Some(Shape::Box { size }) => local.abs().dot(*size) / 2.0,
            Some(Shape::Capsule { radius, height }) => radius + local.y.abs() * (height / 2.0 - radius).max(0.0),
            Some(Shape::Cylinder { radius, height }) => {
                radius * local.with_y(0.0).length() + local.y.abs() * height / 2.0
            }
            Some(Shape::Mesh(source)) => {
                source.mesh().positions.iter().map(|it| it.dot(local)).reduce(f32::max).unwrap_or_default()
            }
        };
        self.pose.translation.dot(direction) + from_origin
    }

    /// It may be too large if the shape is turned, but it visits no vertex.
    pub fn loose_bounds(&self) -> Bounds {
        Bounds::posed(self.shape.as_ref().and_then(Shape::bounds).unwrap_or_default(), self.pose)
    }

    /// The points to snap to, in its own space: a mesh's vertices, a box's corners, and the poles and quarters of a round
    /// shape.
    pub fn vertices(&self) -> Cow<'_, [Vec3]> {
        let rim = |radius: f32, y: f32| [Vec3::X, Vec3::Z, -Vec3::X, -Vec3::Z].map(|it| (it * radius).with_y(y));
        let round = |radius: f32, rims: f32, poles: f32| {
            [&rim(radius, rims)[..], &rim(radius, -rims), &[Vec3::Y * poles, Vec3::Y * -poles]].concat()
        };
        Cow::Owned(match self.shape.as_ref() {
            None => vec![Vec3::ZERO],
            Some(Shape::Plane) => Vec::new(),
            Some(Shape::Mesh(source)) => return Cow::Borrowed(&source.mesh().positions),
            Some(&Shape::Box { size }) => Bounds::around(Vec3::ZERO, size / 2.0).corners().into(),
            Some(&Shape::Sphere { radius }) => round(radius, 0.0, radius),
            Some(&Shape::Capsule { radius, height }) => round(radius, (height / 2.0 - radius).max(0.0), height / 2.0),
            Some(&Shape::Cylinder { radius, height }) => round(radius, height / 2.0, height / 2.0),
        })
    }

    /// The unit normal, on the ray's side, where `ray` meets it after `distance`.
    pub fn normal(&self, ray: PickRay, distance: f32) -> Vec3 {
        let direction = self.pose.rotation.inverse() * ray.direction;
        let ray = PickRay { origin: self.pose.inverse_transform_point(ray.origin), direction };
        let point = ray.at(distance);
        let normal = match &self.shape {
            None | Some(Shape::Plane) => Vec3::Y,
            Some(Shape::Sphere { .. }) => point,
            Some(Shape::Box { size }) => Vec3::AXES[(point.abs() - *size / 2.0).max_position()],
            Some(Shape::Capsule { radius, height }) => {
                let shaft = (height / 2.0 - radius).max(0.0);
                point - Vec3::Y * point.y.clamp(-shaft, shaft)
            }
            Some(Shape::Cylinder { radius, height }) => {
                let outward = vec3(point.x, 0.0, point.z);
                if point.y.abs() - height / 2.0 > outward.length() - radius { Vec3::Y } else { outward }
            }
            Some(Shape::Mesh(source)) => {
                let mesh = source.mesh();
                let faces = mesh.faces().map(|face| face.map(|corner| mesh.positions[corner as usize]));
                let hits = faces.filter_map(|face| Some((ray.cast_triangle(face)?, face)));
                hits.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(Vec3::Y, |(_, [a, b, c])| (b - a).cross(c - a))
            }
        };
        self.pose.rotation * normal.normalize_or(Vec3::Y) * -normal.dot(direction).signum()
    }
}

/// The shapes that give a set its size. Points count only if there is nothing else.
pub fn without_points(mut shapes: Vec<PosedShape>) -> Vec<PosedShape> {
    if shapes.iter().any(|it| it.shape.is_some()) {
        shapes.retain(|it| it.shape.is_some());
    }
    shapes
}

/// How far the shapes and their margins reach along `direction`.
pub fn reach_with_margin(shapes: &[PosedShape], direction: Vec3) -> f32 {
    shapes.iter().map(|it| it.reach(direction) + it.margin).reduce(f32::max).unwrap_or_default()
}

/// The tightest box around the shapes.
pub fn bounds(shapes: &[PosedShape]) -> Bounds {
    let reach = |direction| shapes.iter().map(|it| it.reach(direction)).reduce(f32::max).unwrap_or_default();
    Bounds { min: -Vec3::from(Vec3::AXES.map(|axis| reach(-axis))), max: Vec3::AXES.map(reach).into() }
}
