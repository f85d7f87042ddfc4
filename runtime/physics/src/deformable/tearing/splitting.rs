//! Splits particles where edges have been severed. Faces are never lost, so neither is mass.
//!
//! A face with severed edges keeps some of its corners and detaches from the rest. Each fan of faces that is still
//! joined by edges around a particle then gets a particle of its own.

use crate::deformable::cloth::face_mesh::{FaceMesh, Rim};
use halyard_core::UnionFind;
use std::cmp::Reverse;
use std::ops::Range;

/// Decides which corners a face keeps: pinned ones first, and then those of more weight.
#[derive(Clone, Copy)]
pub struct CornerPriority {
    pub is_pinned: bool,
    pub weight: f32,
}

pub struct Split {
    /// The same corners in the same order. Particles keep their indices, and new ones follow.
    pub faces: FaceMesh,
    /// The particle that each came from.
    pub parents: Vec<usize>,
    /// The particles on the new rim.
    pub rim: Vec<usize>,
}

impl FaceMesh {
    /// Which corners their faces detach from. `severed` is true at a corner if its edge to the next is.
    pub fn detach(&self, severed: &[bool], priority: impl Fn(usize) -> CornerPriority) -> Vec<bool> {
        let mut detached = vec![false; self.corners.len()];
        let mut is_detached = vec![false; self.rest_particles.len()];
        let count = |face: &Range<usize>| severed[face.clone()].iter().filter(|&&half_edge| half_edge).count();
        let mut cut_faces: Vec<_> = self.iter().filter(|face| count(face) > 0).collect();
        // A face at the tip of a tear has a free choice, so it goes last and follows its neighbours.
        cut_faces.sort_by_key(|face| count(face) == 1);
        for face in cut_faces {
            let breaks: Vec<_> = face.clone().filter(|&corner| severed[corner]).collect();
            let run_after = |&start: &usize| {
                let next_in_run = |&corner: &usize| (!severed[corner]).then(|| self.next(corner));
                std::iter::successors(Some(self.next(start)), next_in_run).collect()
            };
            let mut runs: Vec<Vec<usize>> = match breaks[..] {
                [corner] => vec![vec![corner], vec![self.next(corner)]],
                _ => breaks.iter().map(run_after).collect(),
            };
            runs.sort_by_key(|run| {
                let particles = || run.iter().map(|&corner| self.particle(corner));
                let detached_count = particles().filter(|&particle| is_detached[particle]).count();
                (
                    particles().any(|particle| priority(particle).is_pinned),
                    breaks.len() > 1 || detached_count == 0,
                    particles().map(|particle| priority(particle).weight).sum::<f32>().to_bits(),
                    Reverse((detached_count, particles().map(|particle| self.rest_particles[particle].original).min())),
                )
            });
            runs.pop();
            for corner in runs.into_iter().flatten() {
                (detached[corner], is_detached[self.particle(corner)]) = (true, true);
            }
        }
        detached
    }

    /// With `opens_holes`, a particle that all of its faces detach from leaves a hole among them.
    pub fn split(&self, detached: &[bool], opens_holes: bool) -> Split {
        let (mut is_detached, mut is_kept) =
            (vec![false; self.rest_particles.len()], vec![!opens_holes; self.rest_particles.len()]);
        for (corner, &detached) in detached.iter().enumerate() {
            (if detached { &mut is_detached } else { &mut is_kept })[self.particle(corner)] = true;
        }
        let mut is_touched = is_detached.clone();
        let mut fans = UnionFind::new(self.corners.len());
        for half_edges in self.edges() {
            for (index, half_edge) in half_edges.iter().enumerate() {
                for other in &half_edges[index + 1..] {
                    let pairs = || self.corners_of(half_edge).into_iter().zip(self.corners_of(other));
                    if pairs().all(|(one, other)| detached[one] == detached[other] && is_kept[self.particle(one)]) {
                        pairs().for_each(|(one, other)| fans.union(one, other));
                    } else {
                        half_edge.ends.iter().for_each(|&end| is_touched[end as usize] = true);
                    }
                }
            }
        }
        let (mut corners, mut rest_particles) = (self.corners.clone(), self.rest_particles.clone());
        let mut parents: Vec<_> = (0..rest_particles.len()).collect();
        let (mut is_used, mut is_rim) = (vec![false; rest_particles.len()], is_detached);
        for corner in (0..corners.len()).filter(|&corner| is_touched[self.particle(corner)]) {
            let (first, particle) = (fans.find(corner), self.particle(corner));
            if first != corner {
                corners[corner].particle = corners[first].particle;
            } else if std::mem::replace(&mut is_used[particle], true) {
                corners[corner].particle = rest_particles.len() as u32;
                rest_particles.push(rest_particles[particle]);
                parents.push(particle);
                is_rim[particle] = true;
            }
        }
        let rim = (0..rest_particles.len()).filter(|&particle| is_rim[parents[particle]]).collect();
        Split { faces: Self::new(self.corners_per_face, corners, rest_particles, self.vertices.clone()), parents, rim }
    }
}

impl Split {
    pub fn mark_rim(&mut self, rim: impl Fn(usize) -> Rim) {
        self.rim.iter().for_each(|&particle| self.faces.rest_particles[particle].rim = rim(self.parents[particle]));
    }
}
