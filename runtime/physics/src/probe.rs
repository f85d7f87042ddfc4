//! Where a ray meets what a frame shows. Distances are in lengths of the ray's direction.

use super::{LiveEntity, Surface, Surfaces};
use crate::deformable::solver::records::Particle;
use glam::Vec3;
use halyard_core::Diagnostic;
use halyard_scene::{Shape, Terrain};
use parry3d::bounding_volume::Aabb;
use parry3d::query::{Ray, RayCast};
use parry3d::shape::{Ball, Capsule, Cuboid, Cylinder, Triangle};

#[derive(Clone, Copy)]
pub struct Probe {
    pub origin: Vec3,
    pub direction: Vec3,
}

impl Probe {
    pub fn at(&self, distance: f32) -> Vec3 {
        self.origin + self.direction * distance
    }

    fn meets(&self, shape: &impl RayCast) -> Option<f32> {
        shape.cast_local_ray(&Ray::new(self.origin, self.direction), f32::MAX, false)
    }

    pub fn meets_triangle(&self, [a, b, c]: [Vec3; 3]) -> Option<f32> {
        self.meets(&Triangle::new(a, b, c))
    }

    pub fn meets_box(&self, [least, most]: [Vec3; 2]) -> Option<f32> {
        self.meets(&Aabb::new(least, most))
    }

    /// Its mesh or its collider, whichever is drawn.
    pub fn meets_solid(&self, entity: &LiveEntity) -> Option<f32> {
        let pose = Some(entity.world_from_local).filter(|pose| pose.is_finite())?;
        let direction = pose.rotation.inverse() * self.direction;
        let local = Self { origin: pose.inverse_transform_point(self.origin), direction };
        let ground = entity.spec.terrain.as_ref().map(Terrain::geometry);
        let ground = ground.as_ref().map(|ground| (&ground.mesh, ground.bounds()));
        if let Some((mesh, bounds)) = ground.or(entity.spec.rigid_mesh().map(|it| (it.mesh(), it.bounds()))) {
            local.meets_box(bounds)?;
            let faces = mesh.faces().map(|face| face.map(|corner| mesh.positions[corner as usize]));
            return faces.filter_map(|face| local.meets_triangle(face)).min_by(f32::total_cmp);
        }
        match entity.spec.collider.as_ref()?.shape {
            Shape::Plane => (local.origin.y > 0.0 && direction.y < 0.0).then(|| -local.origin.y / direction.y),
            Shape::Sphere { radius } => local.meets(&Ball::new(radius)),
            Shape::Box { size } => local.meets(&Cuboid::new(size / 2.0)),
            Shape::Capsule { radius, height } => local.meets(&Capsule::new_y((height / 2.0 - radius).max(0.0), radius)),
            Shape::Cylinder { radius, height } => local.meets(&Cylinder::new(height / 2.0, radius)),
            Shape::Mesh(_) => None,
        }
    }
}

impl Surfaces {
    /// From one of `particles` to the next. Each begins with its position.
    pub const PARTICLE_BYTES: usize = size_of::<Particle>();

    /// Waits for the places in the world of one body's particles. `None` if the frame has no copy of them.
    pub fn read_particles(&self, surface: &Surface) -> Result<Option<Vec<Vec3>>, Diagnostic> {
        let Some(copy) = &self.particles else { return Ok(None) };
        let bytes = |particles: usize| (particles * size_of::<Particle>()) as u64;
        let (start, size) = (bytes(surface.first_particle as usize), bytes(surface.topology.rest_positions().len()));
        let particles: Vec<Particle> = self.gpu.download(copy, start..start + size)?;
        Ok(Some(particles.iter().map(|particle| surface.origin + particle.position).collect()))
    }
}
