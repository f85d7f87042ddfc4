//! Each body's faces in BVH order and its edge primitives, as `sim/collision/primitives.wgsl` reads them.

use crate::deformable::body::Deformable;
use crate::deformable::solver::records::Face;
use crate::deformable::solver::{Rows, bvh};
use crate::deformable::topology::Topology;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// Edges longer than this many thicknesses can cross while every particle is clear of every face.
const COARSE_RATIO: f32 = 2.0;
/// The most faces whose edges a candidate's bits can identify.
const MAX_FACES_WITH_EDGES: usize = 1 << 21;

#[derive(Clone)]
struct Primitives {
    /// Holding it keeps its address unique.
    _topology: Arc<Topology>,
    rows: Rows<Face>,
    edge_count: u32,
}

/// By the address of a topology, and whether the body is coarse. It is empty unless some body has `self_collision`.
#[derive(Clone, Default)]
pub struct PrimitiveCache(BTreeMap<(usize, bool), Primitives>);

/// Whether it needs edge-edge tests as well as vertex-face ones.
pub fn is_coarse(body: &Deformable) -> bool {
    body.topology.spacing.max_element() > COARSE_RATIO * body.spec().thickness()
}

fn key(body: &Deformable) -> (usize, bool) {
    (Arc::as_ptr(&body.topology) as usize, is_coarse(body))
}

impl PrimitiveCache {
    pub fn update(&mut self, bodies: &[Deformable]) {
        let mut old = std::mem::take(&mut self.0);
        if bodies.iter().any(|body| body.spec().self_collision()) {
            for body in bodies {
                let key = key(body);
                self.0.entry(key).or_insert_with(|| old.remove(&key).unwrap_or_else(|| build(&body.topology, key.1)));
            }
        }
    }

    pub fn rows(&self) -> impl Iterator<Item = &Rows<Face>> {
        self.0.values().map(|primitives| &primitives.rows)
    }

    /// A body's faces and then its edges, and the count of the edges.
    pub fn of(&self, body: &Deformable) -> (Rows<Face>, u32) {
        self.0.get(&key(body)).map(|primitives| (primitives.rows.clone(), primitives.edge_count)).unwrap_or_default()
    }
}

fn build(topology: &Arc<Topology>, is_coarse: bool) -> Primitives {
    let sorted = bvh::sort_triangles(&topology.positions, topology.surface_triangles().into_iter());
    let mut rows: Vec<_> = sorted.into_iter().map(|[a, b, c]| [a, b, c, 0]).collect();
    let (mut seen, mut edges) = (BTreeSet::new(), Vec::new());
    if is_coarse && rows.len() <= MAX_FACES_WITH_EDGES {
        for [a, b, c, owned_edges] in &mut rows {
            for (edge, (from, to)) in [(*a, *b), (*b, *c), (*c, *a)].into_iter().enumerate() {
                if seen.insert((from.min(to), from.max(to))) {
                    *owned_edges |= 1 << edge;
                    edges.push([from, to, 0, 0]);
                }
            }
        }
    }
    rows.extend(&edges);
    Primitives { _topology: topology.clone(), rows: rows.into(), edge_count: edges.len() as u32 }
}
