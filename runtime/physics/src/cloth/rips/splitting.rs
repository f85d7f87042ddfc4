//! Opens a sheet where edges have been severed. Faces are never lost, so neither is mass.
//!
//! A face with severed sides stays with some of its corners and lets go of the rest. Each fan of faces that is still
//! joined by edges around a particle then gets a particle of its own.

use crate::cloth::faces::{Faces, Rim};
use halyard_core::UnionFind;
use std::cmp::Reverse;
use std::ops::Range;

/// What decides which corners a face stays with.
#[derive(Clone, Copy)]
pub struct Claim {
    pub is_pinned: bool,
    pub weight: f32,
}

pub struct Split {
    /// The same corners in the same order. Particles keep their numbers, and new ones follow.
    pub faces: Faces,
    /// The particle that each came from.
    pub parents: Vec<usize>,
    /// Those on the new rim.
    pub rim: Vec<usize>,
}

impl Faces {
    /// Which corners their faces let go of. `severed` tells, for each corner, of the side to the next.
    pub fn detach(&self, severed: &[bool], claim: impl Fn(usize) -> Claim) -> Vec<bool> {
        let mut detached = vec![false; self.corners.len()];
        let mut is_let_go = vec![false; self.knots.len()];
        let count = |face: &Range<usize>| severed[face.clone()].iter().filter(|&&side| side).count();
        let mut struck: Vec<_> = self.iter().filter(|face| count(face) > 0).collect();
        // A face at the tip of a rip has a free choice, so it follows its neighbours.
        struck.sort_by_key(|face| count(face) == 1);
        for face in struck {
            let breaks: Vec<_> = face.clone().filter(|&corner| severed[corner]).collect();
            let run_after = |&start: &usize| {
                let onward = |&corner: &usize| (!severed[corner]).then(|| self.next(corner));
                std::iter::successors(Some(self.next(start)), onward).collect()
            };
            let mut runs: Vec<Vec<usize>> = match breaks[..] {
                [corner] => vec![vec![corner], vec![self.next(corner)]],
                _ => breaks.iter().map(run_after).collect(),
            };
            runs.sort_by_key(|run| {
                let particles = || run.iter().map(|&corner| self.particle(corner));
                let let_go = particles().filter(|&particle| is_let_go[particle]).count();
                (
                    particles().any(|particle| claim(particle).is_pinned),
                    breaks.len() > 1 || let_go == 0,
                    particles().map(|particle| claim(particle).weight).sum::<f32>().to_bits(),
                    Reverse((let_go, particles().map(|particle| self.knots[particle].original).min())),
                )
            });
            runs.pop();
            for corner in runs.into_iter().flatten() {
                (detached[corner], is_let_go[self.particle(corner)]) = (true, true);
            }
        }
        detached
    }

    /// With `bursts`, a particle that all of its faces let go of leaves a hole among them.
    pub fn split(&self, detached: &[bool], bursts: bool) -> Split {
        let (mut is_let_go, mut is_kept) = (vec![false; self.knots.len()], vec![!bursts; self.knots.len()]);
        for (corner, &detached) in detached.iter().enumerate() {
            (if detached { &mut is_let_go } else { &mut is_kept })[self.particle(corner)] = true;
        }
        let mut is_touched = is_let_go.clone();
        let mut fans = UnionFind::new(self.corners.len());
        for sides in self.edges() {
            for (index, side) in sides.iter().enumerate() {
                for other in &sides[index + 1..] {
                    let pairs = || self.corners_of(side).into_iter().zip(self.corners_of(other));
                    if pairs().all(|(one, other)| detached[one] == detached[other] && is_kept[self.particle(one)]) {
                        pairs().for_each(|(one, other)| fans.union(one, other));
                    } else {
                        side.ends.iter().for_each(|&end| is_touched[end as usize] = true);
                    }
                }
            }
        }
        let (mut corners, mut knots) = (self.corners.clone(), self.knots.clone());
        let mut parents: Vec<_> = (0..knots.len()).collect();
        let (mut is_used, mut is_rim) = (vec![false; knots.len()], is_let_go);
        for corner in (0..corners.len()).filter(|&corner| is_touched[self.particle(corner)]) {
            let (first, particle) = (fans.find(corner), self.particle(corner));
            if first != corner {
                corners[corner].particle = corners[first].particle;
            } else if std::mem::replace(&mut is_used[particle], true) {
                corners[corner].particle = knots.len() as u32;
                knots.push(knots[particle]);
                parents.push(particle);
                is_rim[particle] = true;
            }
        }
        let rim = (0..knots.len()).filter(|&particle| is_rim[parents[particle]]).collect();
        Split { faces: Self::new(self.order, corners, knots, self.looks.clone()), parents, rim }
    }
}

impl Split {
    pub fn mark_rim(&mut self, rim: impl Fn(usize) -> Rim) {
        self.rim.iter().for_each(|&particle| self.faces.knots[particle].rim = rim(self.parents[particle]));
    }
}
