//! Ray casts against what a frame draws, for picking. Distances are in multiples of the ray's direction.

use crate::deformable::solver::records::Particle;
use crate::{LiveEntity, Surface, Surfaces};
use glam::Vec3;
use halyard_core::Diagnostic;
use halyard_scene::{Shape, Terrain};
use parry3d::bounding_volume::Aabb;
use parry3d::query::{Ray, RayCast};
use parry3d::shape::{Ball, Capsule, Cuboid, Cylinder, Triangle};

#[derive(Clone, Copy)]
pub struct PickRay {
    pub origin: Vec3,
    pub direction: Vec3,
}

impl PickRay {
    pub fn at(&self, distance: f32) -> Vec3 {
        self.origin + self.direction * distance
    }

    fn cast(&self, shape: &impl RayCast) -> Option<f32> {
        shape.cast_local_ray(&Ray::new(self.origin, self.direction), f32::MAX, false)
    }

    pub fn cast_triangle(&self, [a, b, c]: [Vec3; 3]) -> Option<f32> {
        self.cast(&Triangle::new(a, b, c))
    }

    pub fn cast_box(&self, [min, max]: [Vec3; 2]) -> Option<f32> {
        self.cast(&Aabb::new(min, max))
    }

    /// Casts against the entity's terrain, mesh or collider, whichever is drawn.
    pub fn cast_solid(&self, entity: &LiveEntity) -> Option<f32> {
        let pose = Some(entity.world_from_local).filter(|pose| pose.is_finite())?;
        let direction = pose.rotation.inverse() * self.direction;
        let local = Self { origin: pose.inverse_transform_point(self.origin), direction };
        let ground = entity.spec.terrain.as_ref().map(Terrain::geometry);
        let ground = ground.as_ref().map(|ground| (&ground.mesh, ground.bounds()));
        if let Some((mesh, bounds)) = ground.or(entity.spec.rigid_mesh().map(|it| (it.mesh(), it.bounds()))) {
            local.cast_box(bounds)?;
            let faces = mesh.faces().map(|face| face.map(|corner| mesh.positions[corner as usize]));
            return faces.filter_map(|face| local.cast_triangle(face)).min_by(f32::total_cmp);
        }
        match entity.spec.collider.as_ref()?.shape {
            Shape::Plane => (local.origin.y > 0.0 && direction.y < 0.0).then(|| -local.origin.y / direction.y),
            Shape::Sphere { radius } => {
                // From far away the quadratic would cancel to noise, so the ray starts again just short of the sphere.
                let skipped = ((local.origin.length() - 2.0 * radius) / direction.length()).max(0.0);
                Some(skipped + Self { origin: local.at(skipped), direction }.cast(&Ball::new(radius))?)
            }
            Shape::Box { size } => local.cast(&Cuboid::new(size / 2.0)),
            Shape::Capsule { radius, height } => local.cast(&Capsule::new_y((height / 2.0 - radius).max(0.0), radius)),
            Shape::Cylinder { radius, height } => local.cast(&Cylinder::new(height / 2.0, radius)),
            Shape::Mesh(_) => None,
        }
    }
}

impl Surfaces {
    /// The stride of `particles`. Each particle begins with its position.
    pub const PARTICLE_BYTES: usize = size_of::<Particle>();

    /// Waits for the world positions of one body's particles. `None` if the frame has no copy of them.
    pub fn read_particles(&self, surface: &Surface) -> Result<Option<Vec<Vec3>>, Diagnostic> {
        let Some(copy) = &self.particles else { return Ok(None) };
        let bytes = |particles: usize| (particles * size_of::<Particle>()) as u64;
        let (start, size) = (bytes(surface.first_particle as usize), bytes(surface.topology.rest_positions().len()));
        let particles: Vec<Particle> = self.gpu.download(copy, start..start + size)?;
        Ok(Some(particles.iter().map(|particle| surface.origin + particle.position).collect()))
    }
}
