//! World-space bounding boxes, for framing the camera, fitting shadow maps and culling.

use super::PosedCharacter;
use glam::{BVec3, Mat3, Vec3};
use halyard_physics::{LiveEntity, Reading, World};
use halyard_scene::{End, Entity, Pose, Shape};

/// A finite axis-aligned bounding box.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub min: Vec3,
    pub max: Vec3,
}

impl Bounds {
    pub fn around(center: Vec3, half_size: Vec3) -> Self {
        Self { min: center - half_size, max: center + half_size }
    }

    /// The bounds of a box whose corners are given in the space of `pose`.
    pub fn posed([min, max]: [Vec3; 2], pose: Pose) -> Self {
        let half_size = Mat3::from_quat(pose.rotation).abs() * (max - min) / 2.0;
        Self::around(pose.transform_point(min.midpoint(max)), half_size)
    }

    /// The bounds of what is drawn of an entity. `None` for a plane, and for an entity with nothing to draw.
    pub fn of(entity: &LiveEntity) -> Option<Self> {
        let pose = entity.world_from_local;
        let in_world = |corners| Self::posed(corners, pose);
        let shape = match (&entity.spec.mesh, entity.spec.collider.as_ref().map(|collider| &collider.shape)) {
            (Some(source), _) => Some(in_world(source.bounds())),
            (_, Some(&Shape::Sphere { radius })) => Some(Self::around(pose.translation, Vec3::splat(radius))),
            (_, shape) => shape.and_then(Shape::bounds).map(in_world),
        };
        let shape = shape.or_else(|| Some(in_world(entity.spec.terrain.as_ref()?.geometry().bounds())));
        let particles = match (entity.reading("min"), entity.reading("max")) {
            (Some(Reading::Vector(min)), Some(Reading::Vector(max))) => Some(Self { min, max }),
            _ => None,
        };
        shape.into_iter().chain(particles).filter(|part| (part.max - part.min).is_finite()).reduce(Self::union)
    }

    /// As [`Self::of`], and around the ends of a spring or a joint, which have no particles, and around a posed
    /// character or the mesh that one of its parts stands for.
    pub fn with_ends(world: &World, entity: &LiveEntity) -> Option<Self> {
        Self::of_ends(world, entity).chain(Self::of(entity)).chain(Self::of_skin(world, entity)).reduce(Self::union)
    }

    fn of_skin(world: &World, entity: &LiveEntity) -> Option<Self> {
        let name = &entity.spec.name;
        let character = PosedCharacter::containing(world, name)?;
        let Some(node) = name.get(character.name.len() + 1..) else { return character.bounds() };
        let (mesh, _) = character.spec.meshes().find(|(_, mesh)| character.model().nodes[mesh.node].name == node)?;
        character.mesh_bounds(mesh)
    }

    pub fn of_ends<'a>(world: &'a World, entity: &'a LiveEntity) -> impl Iterator<Item = Self> + 'a {
        end_points(world, entity).map(|point| Self::around(point, Vec3::splat(0.1)))
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn center(self) -> Vec3 {
        self.min.midpoint(self.max)
    }

    pub fn corners(self) -> [Vec3; 8] {
        std::array::from_fn(|bits| {
            Vec3::select(BVec3::new(bits & 1 != 0, bits & 2 != 0, bits & 4 != 0), self.max, self.min)
        })
    }
}

/// The world positions of a spring's or a joint's ends, except any that is on a rope.
pub fn end_points<'a>(world: &'a World, entity: &'a LiveEntity) -> impl Iterator<Item = Vec3> + 'a {
    let spring = entity.spec.spring.iter().flat_map(|spring| [spring.from.as_ref(), spring.to.as_ref()]);
    let joint = entity.spec.joint.iter().flat_map(|joint| [Some(&joint.from), Some(&joint.to)]);
    let position = |end: Option<&End>| match end {
        None => Some(entity.world_from_local.translation),
        Some(End { along: Some(_), .. }) => None,
        Some(end) => Some(world.entities.get(&*end.entity)?.world_from_local.transform_point(end.offset)),
    };
    spring.chain(joint).filter_map(position).filter(|point| point.is_finite())
}

/// Whether an entity's own position means anything. A rope, spring, joint or seam is wherever what it joins is.
pub fn has_own_position(entity: &Entity) -> bool {
    let names_its_start = entity.rope.as_ref().is_some_and(|rope| rope.from.is_some())
        || entity.spring.as_ref().is_some_and(|spring| spring.from.is_some())
        || entity.joint.is_some()
        || entity.seam.is_some();
    entity.has_surface() || !names_its_start
}
