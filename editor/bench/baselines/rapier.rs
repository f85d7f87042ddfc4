//! The rapier baseline: its own cloth and soft bodies, on one core.
//!
//! Only `PhysicsWorld::step` is timed. rapier has no aerodynamics, so Halyard's wind and drag are computed before each
//! tick, untimed, and applied as particle forces.

use super::scene::{Feature, Grid};
use super::{Baseline, BaselineScene, NORMAL_DRAG, SKIN_FRICTION, Solver};
use crate::bench::meter::{Edge, Stretch, StretchMeter};
use crate::bench::results::SolverSetting;
use crate::bench::timed;
use glam::{UVec2, Vec2, Vec3, vec2};
use halyard_runtime::Diagnostic;
use halyard_runtime::physics::{Air, TICK_SECONDS, World};
use halyard_runtime::scene::{Pose, Shape, SoftBodySpec};
use rapier3d::prelude::{
    ColliderBuilder, Group, InteractionGroups, PhysicsWorld, SharedShape, SoftBody, SoftBodyBuilder, SoftBodyCellModel,
    SoftBodyHandle, SpringCoefficients, TriMeshFlags,
};

pub const RAPIER: Baseline = Baseline {
    name: "rapier",
    features: &[Feature::SelfCollision, Feature::OtherColliders, Feature::WindZones, Feature::SoftBlocks],
    passes: &[1, 2, 4, 8],
    max_substeps: 256,
    substep_cost: 2,
    start: |_, scene, setting| Box::new(Rapier::new(scene, setting)),
};

/// Edge spring frequency in Hz. Far above the substep rate, it makes edges as stiff as rapier allows.
const EDGE_FREQUENCY: f32 = 1e4;

/// Collision groups. As in Halyard, two bodies collide only if at least one of them has self-collision on.
const STATIC_COLLIDERS: Group = Group::GROUP_1;
const WITHOUT_SELF_COLLISION: Group = Group::GROUP_2;
const WITH_SELF_COLLISION: Group = Group::GROUP_3;

struct Rapier {
    physics: PhysicsWorld,
    /// Only its wind field is advanced.
    world: World,
    grids: Vec<Grid>,
    /// One for each of `grids`, followed by the soft blocks.
    bodies: Vec<SoftBodyHandle>,
}

impl Rapier {
    fn new(scene: &BaselineScene, setting: SolverSetting) -> Self {
        let (mut physics, world) = (PhysicsWorld::new(), World::clone(&scene.world));
        physics.gravity = world.settings.gravity;
        physics.integration_parameters.dt = TICK_SECONDS;
        physics.integration_parameters.num_solver_iterations = setting.substeps as usize;
        physics.integration_parameters.num_internal_pgs_iterations = setting.passes as usize;

        let has_self_collision = scene.needs.contains(&Feature::SelfCollision);
        // These sweeps are wasted work without self-collision.
        let recovery = &mut physics.integration_parameters.soft_bodies.recovery;
        (recovery.self_crossing_detection, recovery.cross_body_detection) = (has_self_collision, has_self_collision);

        let mut add_static_collider = |shape, pose, friction| {
            let collider = ColliderBuilder::new(shape).position(pose).friction(friction);
            physics.insert_collider(collider.collision_groups(groups(STATIC_COLLIDERS, Group::ALL)), None);
        };
        for live in world.entities.values() {
            let Some(collider) = live.spec.solid() else { continue };
            if let Some(shape) = shape_of(&collider.shape) {
                add_static_collider(shape, live.world_from_local, collider.friction);
            }
        }
        // All cloths share the lowest ground, so that none is stopped earlier than in Halyard.
        if let Some(height) = scene.grids.iter().filter_map(|grid| grid.spec.ground_height).reduce(f32::min) {
            add_static_collider(SharedShape::halfspace(Vec3::Y), Pose::from_translation(Vec3::Y * height), 0.5);
        }

        let collides = !physics.colliders.is_empty() || has_self_collision;
        let blocks = world.entities.values();
        let blocks = blocks.filter_map(|live| block(live.spec.soft_body.as_ref()?, live.world_from_local));
        let insert = |body: SoftBodyBuilder| {
            let body = body.can_sleep(false).additional_pgs_iterations(0);
            physics.insert_soft_body(if collides { body } else { body.no_surface_collider() })
        };
        let bodies = scene.grids.iter().map(cloth).chain(blocks).map(insert).collect();
        Self { physics, world, grids: scene.grids.clone(), bodies }
    }
}

/// In f32, which is rapier's faster build. `None` for a mesh with no triangles.
fn shape_of(shape: &Shape) -> Option<SharedShape> {
    Some(match *shape {
        Shape::Plane => SharedShape::halfspace(Vec3::Y),
        Shape::Sphere { radius } => SharedShape::ball(radius),
        Shape::Box { size } => SharedShape::cuboid(size.x / 2.0, size.y / 2.0, size.z / 2.0),
        Shape::Capsule { radius, height } => SharedShape::capsule_y(height / 2.0 - radius, radius),
        Shape::Cylinder { radius, height } => SharedShape::cylinder(height / 2.0, radius),
        Shape::Mesh(ref source) => {
            let (mesh, flags) = (source.mesh(), TriMeshFlags::FIX_INTERNAL_EDGES_TWO_SIDED);
            SharedShape::trimesh_with_flags(mesh.positions.clone(), mesh.faces().collect(), flags).ok()?
        }
    })
}

fn groups(memberships: Group, filter: Group) -> InteractionGroups {
    InteractionGroups::all().with_memberships(memberships).with_filter(filter)
}

fn with_contacts(body: SoftBodyBuilder, radius: f32, friction: f32, self_collides: bool) -> SoftBodyBuilder {
    let groups = if self_collides {
        groups(WITH_SELF_COLLISION, Group::ALL)
    } else {
        groups(WITHOUT_SELF_COLLISION, STATIC_COLLIDERS | WITH_SELF_COLLISION)
    };
    // Only the template's material and groups are used.
    let collider = ColliderBuilder::ball(1.0).friction(friction).collision_groups(groups);
    // rapier's default radius is half the spacing. With a larger one, neighbours would touch at rest.
    let radius = radius.min(body.particle_radius);
    body.particle_radius(radius).surface_collider(collider).self_contacts(self_collides)
}

fn particle_mass(grid: &Grid, cell: UVec2) -> f32 {
    let on_border = cell.cmpeq(UVec2::ZERO) | cell.cmpeq(grid.counts - 1);
    grid.spec.material().density * Vec2::select(on_border, grid.spacing / 2.0, grid.spacing).element_product()
}

fn cloth(grid: &Grid) -> SoftBodyBuilder {
    let (pose, spec) = (grid.world_from_local, &grid.spec);
    let corner = pose.transform_point(grid.rest_position(UVec2::ZERO));
    let [down, across] = [Vec3::NEG_Y * grid.spacing.y, Vec3::X * grid.spacing.x].map(|side| pose.rotation * side);
    let mut body = SoftBodyBuilder::cloth(corner, down, across, spec.rows as usize, spec.columns as usize)
        .masses(grid.cells().map(|cell| particle_mass(grid, cell)).collect())
        .pinned_particles(grid.pinned.iter().copied())
        .linear_damping(grid.damping_rate());
    body.material.edge_softness = SpringCoefficients::new(EDGE_FREQUENCY, 1.0);
    with_contacts(body, spec.thickness(), spec.material().friction, spec.self_collision)
}

fn block(spec: &SoftBodySpec, pose: Pose) -> Option<SoftBodyBuilder> {
    let [_, half] = spec.shape.bounds()?;
    let [x, y, z] = (2.0 * half / spec.cell_size()).round().to_array().map(|cells| cells as usize + 1);
    let mut body = SoftBodyBuilder::cuboid(Vec3::ZERO, half, x, y, z)
        .cell_model(SoftBodyCellModel::Corotational)
        .mass(spec.density * 8.0 * half.element_product());
    body.positions.iter_mut().for_each(|position| *position = pose.transform_point(*position));
    (body.material.young_modulus, body.material.poisson_ratio) = (spec.young_modulus, spec.poisson_ratio);
    Some(with_contacts(body, spec.thickness(), spec.friction, spec.self_collision))
}

/// Applies aerodynamic drag, and the cloth's gravity override, as particle forces for the next tick.
fn apply_air_forces(body: &mut SoftBody, grid: &Grid, air: &Air, scene_gravity: Vec3) {
    let positions: Vec<_> = body.particle_positions().collect();
    let at = |cell: UVec2| positions[(cell.y * grid.counts.x + cell.x) as usize];
    let extra_gravity = grid.spec.gravity.map_or(Vec3::ZERO, |gravity| gravity - scene_gravity);
    let drag = vec2(NORMAL_DRAG, SKIN_FRICTION) * (0.5 * air.density / grid.spec.material().density);
    body.reset_forces(false);
    for (particle, cell) in grid.cells().enumerate() {
        let side = |axis: UVec2| at((cell + axis).min(grid.counts - 1)) - at(cell.saturating_sub(axis));
        let normal = side(UVec2::X).cross(side(UVec2::Y)).normalize_or_zero();
        let airflow =
            air.wind_at(positions[particle]) * grid.spec.wind_response.max() - body.particle_velocity(particle);
        // The force acts for a whole tick, so clamp it to keep the particle from overshooting the wind speed.
        let rate = (drag * airflow.length()).min(Vec2::splat(1.0 / TICK_SECONDS));
        let across = normal * airflow.dot(normal);
        let acceleration = across * rate.x + (airflow - across) * rate.y + extra_gravity;
        body.add_particle_force(particle, acceleration * particle_mass(grid, cell), false);
    }
}

impl Solver for Rapier {
    fn edges(&self) -> Vec<Edge> {
        let (mut edges, mut first) = (Grid::edges(&self.grids), 0);
        for block in self.bodies[self.grids.len()..].iter().map(|&body| &self.physics.soft_bodies[body]) {
            let sides = block.boundary().iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
            let rest: Vec<_> = block.particles().iter().map(|particle| particle.rest_position()).collect();
            edges.extend(Edge::from_pairs(sides.filter(|[from, to]| from < to), &rest, first));
            first += rest.len() as u32;
        }
        edges
    }

    fn tick(&mut self) -> Result<f64, Diagnostic> {
        let air = self.world.air();
        for (grid, &body) in self.grids.iter().zip(&self.bodies) {
            apply_air_forces(&mut self.physics.soft_bodies[body], grid, &air, self.physics.gravity);
        }
        self.world.wind_field.advance(&self.world.wind);
        Ok(timed(|| self.physics.step()).1)
    }

    fn stretch(&self, meter: &StretchMeter) -> Result<Stretch, Diagnostic> {
        meter.read_positions(&self.positions()?)
    }

    /// rapier freezes a body that diverges. Its positions are reported as NaN so that it fails the stretch test.
    fn positions(&self) -> Result<Vec<Vec3>, Diagnostic> {
        let bodies = self.bodies.iter().map(|&body| &self.physics.soft_bodies[body]);
        let positions = bodies.flat_map(|body| {
            body.particle_positions().map(|position| if body.is_enabled() { position } else { Vec3::NAN })
        });
        Ok(positions.collect())
    }
}
