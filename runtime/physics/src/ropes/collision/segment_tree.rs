//! A binary tree of boxes over a rope's segments, in their order along it, for one round.

use crate::rigid::ROUND_SECONDS;
use crate::ropes::chain::Chain;
use rapier3d_f64::prelude::{Aabb, BoundingVolume};

/// Node n has the children 2 n and 2 n + 1. The root is 1, and the second half are the leaves.
pub struct SegmentTree(Vec<Aabb>);

impl SegmentTree {
    /// Each leaf holds where its segment is heading in the round, and `reach` around that.
    pub fn new(chain: &Chain, reach: f64) -> Self {
        let leaves = chain.segments.len().next_power_of_two();
        let mut nodes = vec![Aabb::new_invalid(); 2 * leaves];
        for index in (0..chain.segments.len()).filter(|&index| chain.is_whole(index)) {
            let ends = chain.particles[index..index + 2].iter();
            let points = ends.flat_map(|end| [end.position, end.position + end.velocity * ROUND_SECONDS]);
            nodes[leaves + index] = Aabb::from_points(points).loosened(reach);
        }
        (1..leaves).rev().for_each(|node| nodes[node] = nodes[2 * node].merged(&nodes[2 * node + 1]));
        Self(nodes)
    }

    fn segment(&self, node: usize) -> Option<usize> {
        node.checked_sub(self.0.len() / 2)
    }

    /// Reports each segment of this tree and of `other` whose boxes overlap.
    pub fn overlaps_with(&self, other: &Self, report: &mut impl FnMut(usize, usize)) {
        self.descend(1, other, 1, report);
    }

    /// Reports each two of its own segments whose boxes overlap, the earlier first.
    pub fn own_overlaps(&self, report: &mut impl FnMut(usize, usize)) {
        (1..self.0.len() / 2).for_each(|node| self.descend(2 * node, self, 2 * node + 1, report));
    }

    fn descend(&self, node: usize, other: &Self, theirs: usize, report: &mut impl FnMut(usize, usize)) {
        if !self.0[node].intersects(&other.0[theirs]) {
            return;
        }
        match (self.segment(node), other.segment(theirs)) {
            (Some(own), Some(theirs)) => report(own, theirs),
            (None, is_leaf) if is_leaf.is_some() || node < theirs => {
                (2 * node..2 * node + 2).for_each(|child| self.descend(child, other, theirs, report))
            }
            _ => (2 * theirs..2 * theirs + 2).for_each(|child| self.descend(node, other, child, report)),
        }
    }
}
