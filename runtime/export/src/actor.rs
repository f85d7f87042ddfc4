//! One mesh through an unbroken run of frames: where it stands in each, and which of its shapes it has.
//!
//! Once it is settled, every shape has the same vertices in the same order. What deforms keeps its first origin, so
//! that its numbers stay small however far that is from the world's.

use super::lineage;
use super::sighting::{Geometry, Kind, Part, Sighting};
use super::spool::Spool;
use glam::{DVec3, Vec3};
use halyard_physics::Vertex;
use halyard_scene::Pose;
use std::io;
use std::sync::Arc;

#[derive(Clone, Copy)]
pub struct Moment {
    pub world_from_local: Pose,
    /// 0 is the actor's `base`, and the rest are its morphs.
    pub shape: usize,
}

/// A shape in the spool.
struct Morph {
    start: u64,
    vertices: usize,
    /// How many splits came before it.
    generation: usize,
}

pub struct Actor {
    pub name: Arc<str>,
    pub kind: Kind,
    pub is_free: bool,
    pub parts: Vec<Part>,
    pub base: Arc<Geometry>,
    pub first_frame: usize,
    pub moments: Vec<Moment>,
    /// How many of position, normal and tangent its morphs hold.
    pub channels: usize,
    morphs: Vec<Morph>,
    /// For each split, the vertex before it of each vertex after it; once settled, of each final vertex.
    splits: Vec<Vec<u32>>,
    /// As it was last seen, with its offset from the actor's origin.
    latest: (Arc<Geometry>, Vec3),
}

impl Actor {
    pub fn new(seen: Sighting, first_frame: usize, keeps_normals: bool) -> Self {
        let Sighting { name, kind, is_free, world_from_local, geometry, parts } = seen;
        let has_tangents = parts.iter().any(|part| part.finish.needs_tangents());
        Self {
            name,
            kind,
            is_free,
            parts,
            base: geometry.clone(),
            first_frame,
            moments: vec![Moment { world_from_local, shape: 0 }],
            channels: if keeps_normals { 2 + usize::from(has_tangents) } else { 1 },
            morphs: Vec::new(),
            splits: Vec::new(),
            latest: (geometry, Vec3::ZERO),
        }
    }

    /// Takes the next frame, and returns true, unless that shows another mesh.
    pub fn follow(&mut self, seen: &Sighting, spool: &mut Spool) -> io::Result<bool> {
        let (old, new, mut world_from_local) = (&self.latest.0, &seen.geometry, seen.world_from_local);
        let mut offset = Vec3::ZERO;
        if self.kind != Kind::Solid {
            world_from_local = self.moments[0].world_from_local;
            offset = seen.world_from_local.translation - world_from_local.translation;
        }
        let is_kept = Arc::ptr_eq(old, new);
        let is_split = !is_kept && (old.indices != new.indices || old.vertices.len() != new.vertices.len());
        if is_split {
            let Some(parents) = lineage::parents(self.kind, old, new) else { return Ok(false) };
            self.splits.push(parents);
        }
        let bytes = bytemuck::cast_slice::<Vertex, u8>;
        if offset != self.latest.1 || !is_kept && bytes(&old.vertices) != bytes(&new.vertices) {
            let start = spool.push(&channels(&new.vertices, offset, self.channels))?;
            self.morphs.push(Morph { start, vertices: new.vertices.len(), generation: self.splits.len() });
        }
        self.latest = (new.clone(), offset);
        self.moments.push(Moment { world_from_local, shape: self.morphs.len() });
        Ok(true)
    }

    /// Gives every shape the triangles of the last.
    pub fn settle(&mut self) {
        for later in (1..self.splits.len()).rev() {
            self.splits[later - 1] = picked(&self.splits[later - 1], &self.splits[later]);
        }
        if let Some(origins) = self.splits.first() {
            let indices = self.latest.0.indices.clone();
            // A rope that parts gains triangles. A cloth, which alone can have several parts, keeps its own.
            if let [whole] = &mut self.parts[..] {
                whole.indices = 0..indices.len();
            }
            let attributes = self.base.attributes.picked(origins).into();
            self.base = Geometry { vertices: picked(&self.base.vertices, origins), attributes, indices }.into();
        }
    }

    pub fn vertex_count(&self) -> usize {
        self.latest.0.vertices.len()
    }

    pub fn morph_count(&self) -> usize {
        self.morphs.len()
    }

    pub fn has_moved(&self) -> bool {
        self.moments
            .iter()
            .any(|moment| moment.shape > 0 || moment.world_from_local != self.moments[0].world_from_local)
    }

    /// The moment nearest to a frame, and whether it is that frame's own.
    pub fn at(&self, frame: usize) -> (Moment, bool) {
        let nearest = frame.saturating_sub(self.first_frame).min(self.moments.len() - 1);
        (self.moments[nearest], self.first_frame + nearest == frame)
    }

    /// Of a settled actor: the positions of a shape, and then its other channels.
    pub fn shape(&self, shape: usize, spool: &Spool) -> io::Result<Vec<Vec3>> {
        let Some(morph) = shape.checked_sub(1).map(|morph| &self.morphs[morph]) else {
            return Ok(channels(&self.base.vertices, Vec3::ZERO, self.channels));
        };
        let values = spool.read(morph.start, morph.vertices * self.channels)?;
        Ok(match self.splits.get(morph.generation) {
            Some(origins) => values.chunks(morph.vertices).flat_map(|channel| picked(channel, origins)).collect(),
            None => values,
        })
    }
}

impl Moment {
    pub fn in_world(self, local: Vec3) -> DVec3 {
        self.world_from_local.translation.as_dvec3() + (self.world_from_local.rotation * local).as_dvec3()
    }
}

/// A crushed face can leave a vertex with no normal, and importers want one of unit length.
pub fn unit_normal(vertex: &Vertex) -> Vec3 {
    vertex.normal.normalize_or(Vec3::Y)
}

fn channels(vertices: &[Vertex], offset: Vec3, count: usize) -> Vec<Vec3> {
    let positions = vertices.iter().map(|vertex| vertex.position + offset);
    let tangents = vertices.iter().map(|vertex| vertex.tangent.normalize_or(Vec3::X));
    positions.chain(vertices.iter().map(unit_normal)).chain(tangents).take(count * vertices.len()).collect()
}

fn picked<T: Copy>(values: &[T], places: &[u32]) -> Vec<T> {
    places.iter().map(|&place| values[place as usize]).collect()
}
