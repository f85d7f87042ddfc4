//! One mesh over consecutive frames: its pose in each, and which of its shapes it has.
//!
//! After `finalize`, every shape has the same vertices in the same order. A deforming mesh keeps its first origin, so
//! that its coordinates stay small however far it is from the world's origin.

use super::characters::Binding;
use super::sampling::{Geometry, MeshKind, MeshSample, Part};
use super::spill_file::SpillFile;
use super::vertex_map;
use glam::{DVec3, Vec3};
use halyard_physics::Vertex;
use halyard_scene::Pose;
use std::io;
use std::sync::Arc;

#[derive(Clone, Copy)]
pub struct Keyframe {
    pub world_from_local: Pose,
    /// 0 is the mesh's `base`, and `n` is morph target `n - 1`.
    pub shape: usize,
}

/// A morph target in the spill file.
struct MorphTarget {
    start: u64,
    vertices: usize,
    /// How many splits came before it.
    generation: usize,
}

pub struct AnimatedMesh {
    pub name: Arc<str>,
    pub kind: MeshKind,
    pub is_movable: bool,
    pub parts: Vec<Part>,
    pub base: Arc<Geometry>,
    pub binding: Option<Binding>,
    pub first_frame: usize,
    pub keyframes: Vec<Keyframe>,
    /// How many of position, normal and tangent its morph targets hold.
    pub channels: usize,
    morphs: Vec<MorphTarget>,
    /// For each topology change, the old index of each new vertex. After `finalize`, that of each final vertex.
    splits: Vec<Vec<u32>>,
    /// The geometry of the last frame, and its offset from the mesh's origin.
    latest: (Arc<Geometry>, Vec3),
}

impl AnimatedMesh {
    pub fn new(sample: MeshSample, first_frame: usize, keeps_normals: bool) -> Self {
        let MeshSample { name, kind, is_movable, world_from_local, geometry, parts, binding } = sample;
        let has_tangents = parts.iter().any(|part| part.material.needs_tangents());
        Self {
            name,
            kind,
            is_movable,
            parts,
            base: geometry.clone(),
            binding,
            first_frame,
            keyframes: vec![Keyframe { world_from_local, shape: 0 }],
            channels: if keeps_normals { 2 + usize::from(has_tangents) } else { 1 },
            morphs: Vec::new(),
            splits: Vec::new(),
            latest: (geometry, Vec3::ZERO),
        }
    }

    /// Appends the next frame. Returns false, and appends nothing, if its topology is unrelated.
    pub fn append(&mut self, sample: &MeshSample, spill: &mut SpillFile) -> io::Result<bool> {
        let (old, new, mut world_from_local) = (&self.latest.0, &sample.geometry, sample.world_from_local);
        let mut offset = Vec3::ZERO;
        if let Some((own, next)) = self.binding.as_mut().zip(sample.binding.as_ref()) {
            if own.model.digest != next.model.digest {
                return Ok(false);
            }
            own.poses.extend_from_slice(&next.poses);
        }
        if matches!(self.kind, MeshKind::Surface | MeshKind::Strand) {
            world_from_local = self.keyframes[0].world_from_local;
            offset = sample.world_from_local.translation - world_from_local.translation;
        }
        let is_cached = Arc::ptr_eq(old, new);
        let is_split = !is_cached && (old.indices != new.indices || old.vertices.len() != new.vertices.len());
        if is_split {
            let Some(parents) = vertex_map::parents(self.kind, old, new) else { return Ok(false) };
            self.splits.push(parents);
        }
        let bytes = bytemuck::cast_slice::<Vertex, u8>;
        if offset != self.latest.1 || !is_cached && bytes(&old.vertices) != bytes(&new.vertices) {
            let start = spill.push(&channels(&new.vertices, offset, self.channels))?;
            self.morphs.push(MorphTarget { start, vertices: new.vertices.len(), generation: self.splits.len() });
        }
        self.latest = (new.clone(), offset);
        self.keyframes.push(Keyframe { world_from_local, shape: self.morphs.len() });
        Ok(true)
    }

    /// Converts every shape to the last frame's topology.
    pub fn finalize(&mut self) {
        for later in (1..self.splits.len()).rev() {
            self.splits[later - 1] = gather(&self.splits[later - 1], &self.splits[later]);
        }
        if let Some(origins) = self.splits.first() {
            let indices = self.latest.0.indices.clone();
            // A rope that breaks gains triangles. Only a cloth can have several parts, and its triangles stay the same.
            if let [whole] = &mut self.parts[..] {
                whole.indices = 0..indices.len();
            }
            let attributes = self.base.attributes.picked(origins).into();
            self.base = Geometry { vertices: gather(&self.base.vertices, origins), attributes, indices }.into();
        }
    }

    pub fn vertex_count(&self) -> usize {
        self.latest.0.vertices.len()
    }

    pub fn morph_count(&self) -> usize {
        self.morphs.len()
    }

    pub fn has_moved(&self) -> bool {
        self.keyframes
            .iter()
            .any(|keyframe| keyframe.shape > 0 || keyframe.world_from_local != self.keyframes[0].world_from_local)
    }

    /// The keyframe nearest to a frame, and whether the mesh exists in that frame.
    pub fn at(&self, frame: usize) -> (Keyframe, bool) {
        let nearest = frame.saturating_sub(self.first_frame).min(self.keyframes.len() - 1);
        (self.keyframes[nearest], self.first_frame + nearest == frame)
    }

    /// The positions of a shape, followed by its other channels. Call only after [`Self::finalize`].
    pub fn shape(&self, shape: usize, spill: &SpillFile) -> io::Result<Vec<Vec3>> {
        let Some(morph) = shape.checked_sub(1).map(|morph| &self.morphs[morph]) else {
            return Ok(channels(&self.base.vertices, Vec3::ZERO, self.channels));
        };
        let values = spill.read(morph.start, morph.vertices * self.channels)?;
        Ok(match self.splits.get(morph.generation) {
            Some(origins) => values.chunks(morph.vertices).flat_map(|channel| gather(channel, origins)).collect(),
            None => values,
        })
    }
}

impl Keyframe {
    pub fn to_world(self, local: Vec3) -> DVec3 {
        self.world_from_local.translation.as_dvec3() + (self.world_from_local.rotation * local).as_dvec3()
    }
}

/// A degenerate face can leave a vertex with no normal, and importers need one of unit length.
pub fn unit_normal(vertex: &Vertex) -> Vec3 {
    vertex.normal.normalize_or(Vec3::Y)
}

fn channels(vertices: &[Vertex], offset: Vec3, count: usize) -> Vec<Vec3> {
    let positions = vertices.iter().map(|vertex| vertex.position + offset);
    let tangents = vertices.iter().map(|vertex| vertex.tangent.normalize_or(Vec3::X));
    positions.chain(vertices.iter().map(unit_normal)).chain(tangents).take(count * vertices.len()).collect()
}

fn gather<T: Copy>(values: &[T], indices: &[u32]) -> Vec<T> {
    indices.iter().map(|&index| values[index as usize]).collect()
}
