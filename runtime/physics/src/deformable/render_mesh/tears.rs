//! Parts a render mesh where its cloth is torn or cut.
//!
//! Each triangle of the mesh goes with the cloth under its middle. A corner that lies beyond a tear from there gets a
//! copy of its vertex, bound to the last cloth before the tear. No triangle is lost, and none spans a gap.

use super::{Binding, bvh_of};
use crate::deformable::topology::Topology;
use glam::Vec3;
use halyard_core::UnionFind;
use halyard_geometry::mesh::{ClosestPoint, TriangleBvh};
use std::collections::BTreeMap;

/// A path is halved until the cloth's triangles at its ends touch. Those of two separate panels never do.
const MAX_HALVINGS: u32 = 10;

/// For each corner of the mesh, the cloth's triangles from the middle of the corner's triangle out to it.
pub struct Paths {
    bvh: TriangleBvh,
    starts: Vec<u32>,
    triangles: Vec<u32>,
}

pub struct VertexCopy {
    pub vertex: u32,
    pub point: ClosestPoint,
    /// The places in the mesh's list of indices that take it.
    pub corners: Vec<usize>,
}

#[derive(PartialEq)]
enum Relation {
    /// They never shared a particle.
    Unrelated,
    Joined,
    Parted,
}

/// Of two triangles of the cloth.
fn relation(topology: &Topology, triangles: &[[u32; 3]], pair: [u32; 2]) -> Relation {
    let [one, other] = pair.map(|triangle| triangles[triangle as usize]);
    let pairs = one.into_iter().flat_map(|own| other.map(|theirs| [own as usize, theirs as usize]));
    let mut shared = pairs.filter(|&[own, theirs]| topology.original(own) == topology.original(theirs)).peekable();
    match (shared.peek().is_some(), shared.all(|[own, theirs]| own == theirs)) {
        (false, _) => Relation::Unrelated,
        (true, true) => Relation::Joined,
        (true, false) => Relation::Parted,
    }
}

impl Paths {
    fn new(binding: &Binding, topology: &Topology, triangles: &[[u32; 3]]) -> Self {
        let (mesh, mut paths) =
            (binding.source.mesh(), Self { bvh: bvh_of(topology), starts: vec![0], triangles: vec![] });
        let touch = |pair| relation(topology, triangles, pair) != Relation::Unrelated;
        for face in mesh.faces() {
            let middle = face.map(|corner| mesh.positions[corner as usize]).iter().sum::<Vec3>() / 3.0;
            let start = (middle, paths.bvh.closest(middle).triangle);
            for corner in face.map(|corner| corner as usize) {
                paths.triangles.push(start.1);
                paths.trace(start, (mesh.positions[corner], binding.points[corner].triangle), MAX_HALVINGS, &touch);
                paths.starts.push(paths.triangles.len() as u32);
            }
        }
        paths
    }

    /// Adds the triangles after that of `from`, up to that of `to`. Each is a point and the triangle under it.
    fn trace(&mut self, from: (Vec3, u32), to: (Vec3, u32), halvings: u32, touch: &impl Fn([u32; 2]) -> bool) {
        if halvings == 0 || touch([from.1, to.1]) {
            return self.triangles.extend((from.1 != to.1).then_some(to.1));
        }
        let middle = from.0.midpoint(to.0);
        let middle = (middle, self.bvh.closest(middle).triangle);
        self.trace(from, middle, halvings - 1, touch);
        self.trace(middle, to, halvings - 1, touch);
    }
}

/// `triangles` are the cloth's, as they are now.
pub fn copies(binding: &Binding, topology: &Topology, triangles: &[[u32; 3]]) -> Vec<VertexCopy> {
    let (mesh, paths) = (binding.source.mesh(), binding.paths.get_or_init(|| Paths::new(binding, topology, triangles)));
    let relation = |pair| relation(topology, triangles, pair);
    // By position: each corner that a tear cuts off from it, and the last triangle on that corner's side.
    let mut cut_off = BTreeMap::<u32, Vec<(usize, u32)>>::new();
    for (corner, (span, position)) in paths.starts.windows(2).zip(mesh.faces().flatten()).enumerate() {
        let mut steps = paths.triangles[span[0] as usize..span[1] as usize].windows(2);
        if let Some(step) = steps.find(|step| relation([step[0], step[1]]) == Relation::Parted) {
            cut_off.entry(position).or_default().push((corner, step[0]));
        }
    }
    let mut copies = Vec::new();
    for (position, corners) in cut_off {
        // Corners on one side of the tear share one binding, or cracks would open between them.
        let mut sides = UnionFind::new(corners.len());
        for (one, other) in (0..corners.len()).flat_map(|one| (0..one).map(move |other| (one, other))) {
            if relation([corners[one].1, corners[other].1]) == Relation::Joined {
                sides.union(one, other);
            }
        }
        let (mut points, mut users) = (BTreeMap::new(), BTreeMap::<_, Vec<_>>::new());
        for (index, &(corner, triangle)) in corners.iter().enumerate() {
            let (side, point) = (sides.find(index), paths.bvh.closest_on(triangle, mesh.positions[position as usize]));
            let nearest = points.entry(side).or_insert(point);
            if point.offset.length_squared() < nearest.offset.length_squared() {
                *nearest = point;
            }
            users.entry((side, mesh.triangles.as_flattened()[corner])).or_default().push(corner);
        }
        let copy = |((side, vertex), corners)| VertexCopy { vertex, point: points[&side], corners };
        copies.extend(users.into_iter().map(copy));
    }
    copies
}
