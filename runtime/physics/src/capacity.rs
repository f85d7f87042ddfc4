//! What a scene asks of the GPU's largest buffer. It is judged from specs, so a refusal comes before anything is built.
//!
//! A capacity is counted in particles of a plain grid, and every other particle weighs as many of those as it may take.

use halyard_core::Diagnostic;
use halyard_geometry::mesh::Mesh;
use halyard_scene::{Entity, MeshSource, Shape};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};

/// The most particles that a run may have. It differs between GPUs, so a run that it stops is not the same on all.
#[derive(Clone, Debug)]
pub struct Capacity {
    pub particles: u64,
    /// Shared by all copies, since a script can catch a refusal and leave no other trace of it.
    has_refused: Arc<AtomicBool>,
}

impl Capacity {
    pub fn new(particles: u64) -> Self {
        Self { particles, has_refused: Arc::default() }
    }

    /// Whether anything has been refused for want of room.
    pub fn has_refused(&self) -> bool {
        self.has_refused.load(Ordering::Relaxed)
    }

    /// Whether so many particles fit. If not, that is noted as a refusal.
    pub fn admits(&self, particles: u64) -> bool {
        self.has_refused.fetch_or(particles > self.particles, Ordering::Relaxed);
        particles <= self.particles
    }
}

/// A grid's particle and its three edges each have a list of what they may meet.
const MEETING_GRID: u64 = 2;
/// A particle of a mesh, or of a grid that has been torn or cut, has its own links.
pub const FACES: u64 = 6;
/// A soft body has up to six cells for each particle.
const SOLID: u64 = 8;

/// Of one particle. `may_meet` is whether any body in the scene has `self_collision`.
pub fn weight(is_solid: bool, has_faces: bool, may_meet: bool) -> u64 {
    match (is_solid, has_faces, may_meet) {
        (true, ..) => SOLID,
        (_, true, _) => FACES,
        (.., true) => MEETING_GRID,
        _ => 1,
    }
}

/// The weight of each of a body's particles, and the cost of the whole.
fn weigh(body: &Entity, may_meet: bool) -> (u64, u64) {
    let mesh = match (&body.cloth, &body.soft_body) {
        (Some(cloth), _) => cloth.mesh.as_ref(),
        (_, solid) => solid.as_ref().and_then(|solid| mesh_of(&solid.shape)),
    };
    let weight = weight(body.cloth.is_none(), mesh.is_some(), may_meet);
    let vertices = mesh.map_or(0, |source| source.mesh().vertices.len() as u64);
    (weight, body.particles().saturating_mul(weight).max(vertices))
}

fn mesh_of(shape: &Shape) -> Option<&MeshSource> {
    if let Shape::Mesh(source) = shape { Some(source) } else { None }
}

/// No less than [`check`] would count of the entities that were added, which spares each newcomer a walk over the rest.
#[derive(Clone, Default)]
pub struct Demand {
    /// The bodies' cost if none may meet another, and if they may.
    costs: [u64; 2],
    may_meet: bool,
    triangles: u64,
    /// The colliders' meshes by their addresses, which no other can take while they are held here.
    meshes: BTreeMap<usize, Weak<Mesh>>,
}

impl Demand {
    pub fn of<'a>(entities: impl IntoIterator<Item = &'a Entity>) -> Self {
        let mut demand = Self::default();
        entities.into_iter().for_each(|entity| demand.add(entity));
        demand
    }

    pub fn add(&mut self, entity: &Entity) {
        if entity.deforms() {
            self.may_meet |= entity.has_self_collision();
            for (cost, may_meet) in self.costs.iter_mut().zip([false, true]) {
                *cost = cost.saturating_add(weigh(entity, may_meet).1);
            }
        }
        let mesh = entity.collider.as_ref().and_then(|collider| mesh_of(&collider.shape)).map(MeshSource::mesh);
        if let Some(terrain) = &entity.terrain {
            self.triangles += 2 * u64::from(terrain.resolution - 1).pow(2);
        } else if let Some(mesh) = mesh
            && self.meshes.insert(Arc::as_ptr(mesh).addr(), Arc::downgrade(mesh)).is_none()
        {
            self.triangles += mesh.triangles.len() as u64;
        }
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        (self.costs, self.may_meet, self.triangles) == (other.costs, other.may_meet, other.triangles)
            && self.meshes.keys().eq(other.meshes.keys())
    }

    /// If not, only [`check`] can tell.
    pub fn surely_fits(&self, capacity: u64) -> bool {
        let cost = self.costs[usize::from(self.may_meet)];
        cost == 0 || cost.max(self.triangles) <= capacity
    }
}

/// Refuses the entity that takes the scene past `capacity`. Their meshes must be loaded.
pub fn check<'a>(
    entities: impl Iterator<Item = &'a Arc<Entity>> + Clone,
    capacity: &Capacity,
) -> Result<(), Diagnostic> {
    let bodies = entities.clone().filter(|entity| entity.deforms());
    let may_meet = bodies.clone().any(|body| body.has_self_collision());
    let mut taken = 0_u64;
    for body in bodies {
        let (weight, cost) = weigh(body, may_meet);
        taken = taken.saturating_add(cost);
        if !capacity.admits(taken) {
            let weighting =
                if weight > 1 { format!(", with each of its own counted as {weight}") } else { String::new() };
            let cause = format!(
                "\"{}\" brings the scene to {taken} particles{weighting}, and this GPU's buffers hold {}",
                body.name, capacity.particles
            );
            return Err(Diagnostic::error(cause, body.particle_budget_hint().1));
        }
    }
    if taken == 0 { Ok(()) } else { check_colliders(entities, capacity) }
}

/// Mesh colliders share a buffer of their own, in which a triangle takes less than a particle does in any.
fn check_colliders<'a>(entities: impl Iterator<Item = &'a Arc<Entity>>, capacity: &Capacity) -> Result<(), Diagnostic> {
    let (mut seen, mut triangles) = (BTreeSet::new(), 0);
    for entity in entities {
        let Some(solid) = entity.solid() else { continue };
        let Some(source) = mesh_of(&solid.shape) else { continue };
        if seen.insert(Arc::as_ptr(source.mesh())) {
            triangles += source.mesh().triangles.len() as u64;
        }
        if !capacity.admits(triangles) {
            let cause = format!(
                "\"{}\" brings the colliders that cloth can meet to {triangles} triangles, \
                 and this GPU's buffers hold {}",
                entity.name, capacity.particles
            );
            return Err(Diagnostic::error(cause, "collide with a coarser mesh, or lower a terrain's `resolution`"));
        }
    }
    Ok(())
}
