//! The nodes in depth-first pre-order. Each subtree is contiguous, so a move visits only the nodes that it affects.

use std::ops::Range;

#[derive(Clone, Default)]
pub struct Preorder {
    pub parents_first: Vec<usize>,
    /// By node, the range of its subtree in `parents_first`.
    spans: Vec<Range<u32>>,
}

impl Preorder {
    /// `parents` must have no cycle.
    pub fn new(parents: &[Option<usize>]) -> Self {
        let (mut children, mut stack) = (vec![Vec::new(); parents.len()], Vec::new());
        for (node, parent) in parents.iter().enumerate().rev() {
            parent.map_or(&mut stack, |parent| &mut children[parent]).push(node);
        }
        let (mut parents_first, mut spans) = (Vec::with_capacity(parents.len()), vec![0..0; parents.len()]);
        while let Some(node) = stack.pop() {
            spans[node] = parents_first.len() as u32..parents_first.len() as u32 + 1;
            parents_first.push(node);
            stack.append(&mut children[node]);
        }
        for &node in parents_first.iter().rev() {
            if let Some(parent) = parents[node] {
                spans[parent].end = spans[parent].end.max(spans[node].end);
            }
        }
        Self { parents_first, spans }
    }

    /// Each of `roots` and of their descendants once, parents first.
    pub fn subtrees(&self, roots: impl Iterator<Item = usize>) -> Vec<usize> {
        let mut spans: Vec<_> = roots.map(|root| self.spans[root].clone()).collect();
        spans.sort_unstable_by_key(|span| span.start);
        let (mut nodes, mut reached) = (Vec::new(), 0);
        for span in spans {
            if span.start >= reached {
                nodes.extend_from_slice(&self.parents_first[span.start as usize..span.end as usize]);
                reached = span.end;
            }
        }
        nodes
    }
}
