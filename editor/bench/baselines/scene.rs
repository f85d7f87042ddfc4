//! A scene at tick 0 in the form that the baselines share, with the optional features that it needs.

use crate::bench::meter::Edge;
use glam::{UVec2, Vec2, Vec3, uvec2, vec2};
use halyard_runtime::physics::{Frame, TopologyView, World};
use halyard_runtime::scene::{ClothSpec, Entity, Pose, Shape, SoftBodySpec};
use std::collections::BTreeSet;
use std::sync::Arc;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Feature {
    Scripts,
    Connections,
    DynamicBodies,
    MeshCloth,
    Tearing,
    SelfCollision,
    OtherColliders,
    ColliderLists,
    WindZones,
    SoftBlocks,
    OtherSoftBodies,
    NoBodies,
}

impl Feature {
    /// Completes the sentence "this baseline has no …".
    pub fn name(self) -> &'static str {
        match self {
            Self::Scripts => "scripts",
            Self::Connections => "ropes or joints",
            Self::DynamicBodies => "dynamic bodies",
            Self::MeshCloth => "cloth from meshes",
            Self::Tearing => "tearing",
            Self::SelfCollision => "self-collision",
            Self::OtherColliders => "colliders beyond planes and spheres",
            Self::ColliderLists => "lists of colliders",
            Self::WindZones => "wind zones",
            Self::SoftBlocks => "soft bodies",
            Self::OtherSoftBodies => "soft bodies that are pinned, beside cloth or not boxes",
            Self::NoBodies => "cloth to simulate here",
        }
    }

    fn needed_by(entity: &Entity, has_cloth: bool) -> impl Iterator<Item = Self> {
        let (cloth, soft) = (entity.cloth.as_ref(), entity.soft_body.as_ref());
        let is_block = |soft: &SoftBodySpec| matches!(soft.shape, Shape::Box { .. }) && soft.pins.is_empty();
        let is_plain = |shape: &Shape| matches!(shape, Shape::Plane | Shape::Sphere { .. });
        let has_other_collider = entity.collider.as_ref().is_some_and(|collider| !is_plain(&collider.shape));
        let self_collides = cloth.is_some_and(|it| it.self_collision) || soft.is_some_and(|it| it.self_collision);
        let has_list = cloth.is_some_and(|it| it.colliders.is_some()) || soft.is_some_and(|it| it.colliders.is_some());
        let needs = [
            (Self::Connections, entity.rope.is_some() || entity.spring.is_some() || entity.joint.is_some()),
            (Self::DynamicBodies, entity.is_dynamic()),
            (Self::MeshCloth, cloth.is_some_and(|cloth| cloth.mesh.is_some())),
            (Self::Tearing, cloth.is_some_and(|cloth| cloth.tear_strength.is_some())),
            (Self::SelfCollision, self_collides),
            (Self::OtherColliders, has_other_collider || entity.terrain.is_some()),
            (Self::ColliderLists, has_list),
            (Self::WindZones, entity.wind_zone.is_some()),
            (Self::SoftBlocks, soft.is_some_and(|soft| is_block(soft) && !has_cloth)),
            (Self::OtherSoftBodies, soft.is_some_and(|soft| !is_block(soft) || has_cloth)),
        ];
        needs.into_iter().filter_map(|(feature, is_needed)| is_needed.then_some(feature))
    }
}

pub struct BaselineScene {
    pub world: Arc<World>,
    pub grids: Vec<Grid>,
    pub needs: BTreeSet<Feature>,
}

impl BaselineScene {
    /// `frame` must be at tick 0.
    pub fn of(frame: &Frame, has_scripts: bool) -> Self {
        let entities = || frame.world.entities.values().map(|live| &*live.spec);
        let has_cloth = entities().any(|entity| entity.cloth.is_some());
        let mut needs: BTreeSet<_> = entities().flat_map(|entity| Feature::needed_by(entity, has_cloth)).collect();
        needs.extend(has_scripts.then_some(Feature::Scripts));
        needs.extend(frame.surfaces.is_none().then_some(Feature::NoBodies));
        let grids = frame.surfaces.iter().flat_map(|surfaces| &surfaces.list).filter_map(|surface| {
            let live = frame.world.entities.get(&surface.entity)?;
            let spec = live.spec.cloth.as_ref().filter(|spec| spec.mesh.is_none())?;
            Some(Grid::new(spec, live.world_from_local, &surface.topology))
        });
        Self { world: frame.world.clone(), grids: grids.collect(), needs }
    }
}

/// A cloth whose particles are numbered row by row from its top left.
#[derive(Clone)]
pub struct Grid {
    pub spec: ClothSpec,
    pub world_from_local: Pose,
    pub counts: UVec2,
    pub spacing: Vec2,
    pub pinned: Vec<u32>,
}

impl Grid {
    fn new(spec: &ClothSpec, world_from_local: Pose, figure: &TopologyView) -> Self {
        let counts = uvec2(spec.columns, spec.rows);
        let (spacing, rest) = (vec2(spec.width, spec.height) / (counts - 1).as_vec2(), figure.rest_positions());
        let grid_index = |particle: u32| {
            let Vec3 { x, y, .. } = rest[particle as usize];
            let cell = (vec2(x + spec.width / 2.0, -y) / spacing).round().as_uvec2().min(counts - 1);
            cell.y * counts.x + cell.x
        };
        Self {
            spec: spec.clone(),
            world_from_local,
            counts,
            spacing,
            pinned: figure.pinned().map(grid_index).collect(),
        }
    }

    pub fn particle_count(&self) -> u32 {
        self.counts.element_product()
    }

    pub fn cells(&self) -> impl Iterator<Item = UVec2> + use<> {
        let UVec2 { x: columns, y: rows } = self.counts;
        (0..rows).flat_map(move |row| (0..columns).map(move |column| uvec2(column, row)))
    }

    /// In the entity's space.
    pub fn rest_position(&self, cell: UVec2) -> Vec3 {
        Vec3::new(cell.x as f32 * self.spacing.x - self.spec.width / 2.0, -(cell.y as f32) * self.spacing.y, 0.0)
    }

    /// The exponential decay rate, per second, that is equivalent to `damping`.
    pub fn damping_rate(&self) -> f32 {
        -240.0 * self.spec.damping.max(1e-6).ln()
    }

    /// The structural edges of all `grids`, whose particles are numbered consecutively.
    pub fn edges(grids: &[Self]) -> Vec<Edge> {
        let (mut edges, mut first) = (Vec::new(), 0);
        for grid in grids {
            let (columns, count) = (grid.counts.x, grid.particle_count());
            let across = (0..count).filter(|particle| (particle + 1) % columns != 0).map(|left| [left, left + 1]);
            let down = (0..count - columns).map(|upper| [upper, upper + columns]);
            let rest: Vec<_> = grid.cells().map(|cell| grid.rest_position(cell)).collect();
            edges.extend(Edge::from_pairs(across.chain(down), &rest, first));
            first += count;
        }
        edges
    }
}
