//! What a game reads between ticks, in plain types.

use crate::{Deformable, Simulation};
use glam::{Quat, Vec3};
use halyard_core::Diagnostic;
use halyard_geometry::mesh::Mesh;
use halyard_physics::Reading;
use std::sync::Arc;

/// One particle of a cloth or a soft body, in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Particle {
    /// In m.
    pub position: Vec3,
    /// In m/s.
    pub velocity: Vec3,
}

impl Simulation {
    /// How many ticks have run, which is also the number of the next.
    pub fn tick(&self) -> u64 {
        self.world().tick
    }

    /// The name of every entity, in order of name, with the parts of prefabs and what scripts have spawned.
    pub fn entities(&self) -> impl Iterator<Item = &str> {
        self.world().entities.keys().map(|name| &**name)
    }

    /// An entity's position and rotation in the world, or `None` if there is none of that name.
    pub fn pose(&self, entity: &str) -> Option<(Vec3, Quat)> {
        let pose = self.world().entities.get(entity)?.world_from_local;
        Some((pose.translation, pose.rotation))
    }

    /// A measurement by the name that scripts and the JSON report give it, such as `tension` or `max_strain`. It is
    /// `None` if there is no such entity, or it has no such measurement. Position and rotation are in [`Self::pose`].
    pub fn reading(&self, entity: &str, name: &str) -> Option<Reading> {
        self.world().entities.get(entity)?.reading(name)
    }

    /// Waits for a copy of a body's particles. A whole grid's are in rows, from its top left.
    pub fn particles<H: Deformable>(&self, body: &H) -> Result<Vec<Particle>, Diagnostic> {
        self.check_between_ticks()?;
        self.find::<H>(body.name())?;
        let error_guard = self.gpu().error_guard();
        let particles = self.physics().read_particles(body.name())?.into_iter().flatten();
        error_guard.finish().map(|()| particles.map(|(position, velocity)| Particle { position, velocity }).collect())
    }

    /// What is drawn of a rigid entity, in its own space: its mesh, its terrain or its collider's shape. [`Self::pose`]
    /// places it. `None` for a plane, an invisible collider, and for an entity that has none of these. A shape is meshed at each call.
    pub fn rigid_mesh(&self, entity: &str) -> Option<Arc<Mesh>> {
        /// Edges of a meshed shape along its longest side.
        const DIVISIONS: f32 = 12.0;
        let spec = &self.world().entities.get(entity).filter(|live| !live.spec.is_invisible())?.spec;
        if let Some(source) = spec.rigid_mesh() {
            return Some(source.mesh().clone());
        }
        if let Some(terrain) = &spec.terrain {
            return Some(terrain.geometry().mesh.clone());
        }
        let shape = &spec.collider.as_ref()?.shape;
        let [min, max] = shape.bounds()?;
        Mesh::of_shape(shape, (max - min).max_element() / DIVISIONS)
    }
}
