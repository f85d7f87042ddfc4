//! Drops the selection onto whatever is below it, by shape casts. The lowest goes first, so a column becomes a stack.
//! Something that is sunk in the floor, or less than halfway into anything else, is lifted out.

use super::{Assemblies, shift};
use crate::window::context::EditorContext;
use crate::window::posed_shape::{self, PosedShape};
use glam::Vec3;
use halyard_runtime::Diagnostic;
use halyard_runtime::scene::{Pose, Shape};
use halyard_runtime::simulation::view::Bounds;
use rapier3d::parry::query::{ShapeCastOptions, cast_shapes};
use rapier3d::parry::shape::{self, SharedShape, Triangle};

/// In metres. Things that overlap sideways by less than this slide past each other.
const SKIN: f32 = 1e-3;

struct Obstacle {
    shape: PosedShape,
    bounds: Bounds,
    is_floor: bool,
}

impl Obstacle {
    fn new(shape: PosedShape, is_floor: bool) -> Self {
        Self { bounds: shape.loose_bounds(), shape, is_floor }
    }
}

pub fn drop_to_floor(editor: &mut EditorContext) {
    let (world, Assemblies { mut moving, names }) = (&editor.state.frame.world, Assemblies::of_selection(editor));
    let staying = world.entities.iter().filter(|(name, _)| !names.contains(*name) && !editor.hidden.contains(*name));
    // Cloth holds nothing up, and a soft body is known to be at its rest shape only before the first tick.
    let firm = staying.filter(|(_, it)| it.spec.cloth.is_none() && (it.spec.soft_body.is_none() || world.tick == 0));
    let mut obstacles: Vec<_> = firm
        .filter_map(|(_, it)| Some(Obstacle::new(PosedShape::of(&it.spec, it.world_from_local)?, it.spec.is_floor())))
        .collect();
    // A scene with no floor shows a grid at height 0.
    let has_grid = world.entities.values().all(|entity| !entity.spec.is_floor());
    moving.retain(|it| !it.root.spec.is_floor());
    moving.sort_by_cached_key(|it| (posed_shape::bounds(&it.shapes).min.y / SKIN) as i64);
    let (mut offsets, mut unsupported) = (Vec::new(), Vec::new());
    for assembly in moving {
        let bounds = posed_shape::bounds(&assembly.shapes);
        let falls = assembly.shapes.iter().filter_map(|shape| Some(fall(shape, bounds, &obstacles)? - shape.margin));
        let to_grid = || has_grid.then(|| -posed_shape::reach_with_margin(&assembly.shapes, Vec3::NEG_Y));
        let Some(distance) = falls.reduce(f32::min).or_else(to_grid) else {
            unsupported.push(&assembly.root.spec.name);
            continue;
        };
        offsets.push((assembly.root, Vec3::NEG_Y * distance));
        for mut shape in assembly.shapes.into_iter().filter(|_| assembly.root.spec.cloth.is_none()) {
            shape.pose.translation.y -= distance;
            obstacles.push(Obstacle::new(shape, false));
        }
    }
    if let Some(name) = unsupported.first() {
        let others = if unsupported.len() > 1 { format!(" or {} more", unsupported.len() - 1) } else { String::new() };
        let cause = format!("there is nothing below \"{name}\"{others} to drop onto");
        editor.engine.report(Diagnostic::warning(cause, "move it over a floor, or show what is hidden"));
    }
    shift(editor, "Drop to the floor", offsets);
}

/// How far `falling` goes down before it touches an obstacle. `whole` bounds all that falls with it.
fn fall(falling: &PosedShape, whole: Bounds, obstacles: &[Obstacle]) -> Option<f32> {
    let (own, collider) = (posed_shape::bounds(std::slice::from_ref(falling)), collider_of(falling)?);
    let is_in_column = |other: Bounds| {
        let overlaps = |axis: usize| other.min[axis] < own.max[axis] - SKIN && other.max[axis] > own.min[axis] + SKIN;
        // A point or a hanging cloth has no width to overlap by.
        let holds = |axis: usize| (other.min[axis]..=other.max[axis]).contains(&own.center()[axis]);
        [0, 2].into_iter().all(|axis| overlaps(axis) || holds(axis))
    };
    let onto = |other: &dyn shape::Shape, pose: &Pose, bounds: Bounds, is_floor: bool| {
        let from_height = |lift: f32| {
            let start = Pose::from_parts(falling.pose.translation + Vec3::Y * lift, falling.pose.rotation);
            let hit =
                cast_shapes(&start, Vec3::NEG_Y, &*collider, pose, Vec3::ZERO, other, ShapeCastOptions::default());
            Some(hit.ok()??.time_of_impact)
        };
        let is_underfoot = is_floor || bounds.max.y <= whole.center().y + SKIN;
        let lift = if is_underfoot { (bounds.max.y - own.min.y + 0.1).max(0.0) } else { 0.0 };
        // What it starts inside, and cannot be lifted out of, is a wall that it is stuck in.
        Some(
            from_height(lift).filter(|distance| *distance > 0.0).or_else(|| {
                let resting = from_height(lift + 2.0 * SKIN).filter(|distance| *distance > 0.0)?;
                Some(resting - 2.0 * SKIN)
            })? - lift,
        )
    };
    let distances = obstacles.iter().filter_map(|Obstacle { shape, bounds, is_floor }| match shape.shape.as_ref()? {
        Shape::Plane => {
            let normal = Some(shape.pose.rotation * Vec3::Y).filter(|normal| normal.y > 0.1)?;
            Some((-falling.reach(-normal) - shape.pose.translation.dot(normal)) / normal.y)
        }
        _ if !is_in_column(*bounds) => None,
        // By triangle, since one mesh may be floor, wall and roof.
        Shape::Mesh(source) => {
            let mesh = source.mesh();
            let placed: Vec<_> = mesh.positions.iter().map(|&point| shape.pose.transform_point(point)).collect();
            let distances = mesh.faces().filter_map(|face| {
                let [a, b, c] = face.map(|corner| placed[corner as usize]);
                let bounds =
                    Some(Bounds { min: a.min(b).min(c), max: a.max(b).max(c) }).filter(|it| is_in_column(*it))?;
                onto(&Triangle::new(a, b, c), &Pose::IDENTITY, bounds, *is_floor)
            });
            distances.reduce(f32::min)
        }
        _ => onto(&*collider_of(shape)?, &shape.pose, *bounds, *is_floor),
    });
    distances.reduce(f32::min)
}

fn collider_of(posed: &PosedShape) -> Option<SharedShape> {
    Some(match posed.shape {
        None => SharedShape::ball(0.0),
        Some(Shape::Plane) => return None,
        Some(Shape::Sphere { radius }) => SharedShape::ball(radius),
        Some(Shape::Box { size }) => SharedShape::cuboid(size.x / 2.0, size.y / 2.0, size.z / 2.0),
        Some(Shape::Capsule { radius, height }) => SharedShape::capsule_y((height / 2.0 - radius).max(0.0), radius),
        Some(Shape::Cylinder { radius, height }) => SharedShape::cylinder(height / 2.0, radius),
        Some(Shape::Mesh(ref source)) => {
            SharedShape::trimesh(source.mesh().positions.clone(), source.mesh().faces().collect()).ok()?
        }
    })
}
