//! Groups a body's faces into the leaves of its BVH, as `sim/collision/leaves.wgsl` reads them.
//!
//! Each leaf lists the neighbours that continue the same sheet. While their normal cones agree, with those of the leaves
//! around them, they cannot touch, so smooth fabric costs no narrow phase (Volino and Thalmann 1994).

use crate::deformable::body::Deformable;
use crate::deformable::cloth::grid::Grid;
use crate::deformable::solver::records::{ABSENT, FACES_PER_LEAF, Leaf, NO_INDEX, OWNED_CORNERS_SHIFT};
use crate::deformable::solver::{Rows, bvh};
use crate::deformable::topology::Topology;
use glam::{UVec2, Vec3, uvec2};
use halyard_core::{UnionFind, parallel};
use std::collections::BTreeMap;
use std::sync::Arc;

/// A box's corner sinks into a face by at most 0.29 of its longest edge, so a finer surface keeps it out by its thickness.
const COARSE_RATIO: f32 = 3.4;
/// A mesh with more has them built on several threads.
const PARALLEL_LEAVES: usize = 512;

/// By the address of a topology, which holding it keeps unique.
#[derive(Clone, Default)]
pub struct LeafCache(BTreeMap<usize, (Arc<Topology>, Rows<Leaf>)>);

impl Deformable {
    /// Whether a collider could pass through one of its faces without touching a particle or an edge.
    pub fn is_coarse(&self) -> bool {
        self.cloth().is_none_or(|cloth| cloth.stencil.longest_edge > COARSE_RATIO * self.spec().clearance())
    }

    /// `has_company` is whether the scene has another cloth or soft body.
    pub fn needs_leaves(&self, has_company: bool) -> bool {
        let meets_others = self.spec().colliders().is_none_or(|names| !names.is_empty());
        self.spec().self_collision() || (meets_others && (has_company || self.is_coarse()))
    }
}

impl LeafCache {
    pub fn update(&mut self, bodies: &[Deformable]) {
        let mut old = std::mem::take(&mut self.0);
        for Deformable { topology, .. } in bodies.iter().filter(|body| body.needs_leaves(bodies.len() > 1)) {
            let key = Arc::as_ptr(topology).addr();
            let build = || (topology.clone(), build(topology).into());
            self.0.entry(key).or_insert_with(|| old.remove(&key).unwrap_or_else(build));
        }
    }

    pub fn rows(&self) -> impl Iterator<Item = &Rows<Leaf>> {
        self.0.values().map(|(_, leaves)| leaves)
    }

    pub fn of(&self, body: &Deformable) -> Rows<Leaf> {
        self.0.get(&Arc::as_ptr(&body.topology).addr()).map(|(_, leaves)| leaves.clone()).unwrap_or_default()
    }
}

fn build(topology: &Topology) -> Vec<Leaf> {
    match topology.intact_grid() {
        Some(grid) => of_grid(grid, &topology.positions),
        None => of_mesh(&topology.positions, topology.surface_triangles()),
    }
}

/// `faces` are triangles with their bits. `ring` includes the leaf itself.
fn leaf(faces: &[[u32; 4]], diameter: [u32; 2], [neighbours, ring]: [Vec<u32>; 2], positions: &[Vec3]) -> Leaf {
    let [a, b, c, _] = faces[0];
    let mut leaf = Leaf {
        faces: std::array::from_fn(|slot| faces.get(slot).copied().unwrap_or([a, b, c, ABSENT])),
        neighbours: [NO_INDEX; 12],
        ring: std::array::from_fn(|slot| ring[slot.min(ring.len() - 1)]),
        rest_center: positions[diameter[0] as usize].midpoint(positions[diameter[1] as usize]),
        diameter,
        ..Leaf::default()
    };
    // A fold in a leaf that the ring has no room for would go unseen.
    if ring.len() <= leaf.ring.len() {
        leaf.neighbours.iter_mut().zip(neighbours).for_each(|(slot, neighbour)| *slot = neighbour);
    }
    leaf
}

/// A leaf is a tile of two cells by two.
fn of_grid(grid: Grid, positions: &[Vec3]) -> Vec<Leaf> {
    let (last, counts) = (grid.counts - 1, grid.counts / 2);
    let tiles = (0..counts.y).flat_map(|row| (0..counts.x).map(move |column| uvec2(column, row)));
    let tiles = bvh::sort(tiles.map(|tile| ((tile.as_vec2() * grid.spacing()).extend(0.0), tile.to_array())).collect());
    let (mut numbers, place) = (vec![0; tiles.len()], |tile: UVec2| (tile.y * counts.x + tile.x) as usize);
    (0..).zip(&tiles).for_each(|(number, &tile)| numbers[place(tile.into())] = number);

    // A cell has the particles and edges of its top and its left, and at the grid's far borders the others too.
    let faces_of = |cell: UVec2| {
        let owns = |at: UVec2| (at.cmpeq(cell) | at.cmpeq(last)).all();
        let corners = Grid::corners(cell);
        [[0, 1, 2], [0, 2, 3]].map(|picks| {
            let (is_first, [a, b, c]) = (picks[1] == 1, picks.map(|pick| corners[pick]));
            let edges = [(a, b), (b, c), (c, a)].map(|(from, to)| match from.cmpne(to).all() {
                true => is_first,
                false => owns(from.min(to)),
            });
            let points = [is_first && owns(a), is_first && owns(b), owns(c)];
            [grid.index(a), grid.index(b), grid.index(c), bits(edges) | bits(points) << OWNED_CORNERS_SHIFT]
        })
    };
    let build = |(number, tile): (u32, [u32; 2])| {
        let (tile, steps) = (UVec2::from(tile), [(0, 0), (1, 0), (0, 1), (1, 1)].map(UVec2::from));
        let cells = steps.map(|step| 2 * tile + step).into_iter().filter(|cell| cell.cmplt(last).all());
        let faces: Vec<_> = cells.flat_map(faces_of).collect();
        let around = (0..9).filter_map(|step| tile.checked_add_signed((step % 3 - 1, step / 3 - 1).into()));
        let ring: Vec<_> = around.filter(|other| other.cmplt(counts).all()).map(|it| numbers[place(it)]).collect();
        let neighbours = ring.iter().copied().filter(|&other| other >= number).collect();
        let diameter = [2 * tile, (2 * tile + 2).min(last)].map(|cell| grid.index(cell));
        leaf(&faces, diameter, [neighbours, ring], positions)
    };
    (0..).zip(tiles).map(build).collect()
}

fn bits(flags: [bool; 3]) -> u32 {
    u32::from(flags[0]) | u32::from(flags[1]) << 1 | u32::from(flags[2]) << 2
}

fn of_mesh(positions: &[Vec3], triangles: Vec<[u32; 3]>) -> Vec<Leaf> {
    let triangles = bvh::sort_triangles(positions, triangles.into_iter());
    let incidence = Incidence::new(positions.len(), &triangles);
    // For each edge of a triangle: the first triangle that has it, and whether that is the only one.
    let sharing = |[a, b, c]: [u32; 3]| {
        [(a, b), (b, c), (c, a)].map(|(from, to)| {
            let mut sharing = incidence.of(from).iter().filter(|&&other| triangles[other as usize].contains(&to));
            (sharing.next().copied(), sharing.next().is_none())
        })
    };
    let (mut faces, mut has_border) = (Vec::new(), vec![false; triangles.len().div_ceil(FACES_PER_LEAF)]);
    for (index, &corners @ [a, b, c]) in (0..).zip(&triangles) {
        let (edges, points) = (sharing(corners), corners.map(|corner| incidence.of(corner)[0] == index));
        has_border[index as usize / FACES_PER_LEAF] |= edges.iter().any(|(_, is_alone)| *is_alone);
        faces.push([a, b, c, bits(edges.map(|(first, _)| first == Some(index))) | bits(points) << OWNED_CORNERS_SHIFT]);
    }
    let is_sheet: Vec<_> = triangles.chunks(FACES_PER_LEAF).map(is_connected).collect();
    let build = |number: usize, faces: &[[u32; 4]], own: &[[u32; 3]]| {
        let around = |particles: &[u32]| sorted(particles.iter().flat_map(|&it| incidence.of(it)).copied());
        let corners = sorted(own.as_flattened().iter().copied());
        let ring = sorted(around(&corners).into_iter().flat_map(|triangle| triangles[triangle as usize]));
        let mut near: Vec<_> = around(&ring).into_iter().map(|triangle| triangle as usize / FACES_PER_LEAF).collect();
        near.dedup();
        // Two borders may be the lips of a cut, which can slide over each other while they stay flat.
        near.retain(|&other| {
            other >= number && is_sheet[number] && is_sheet[other] && !(has_border[number] && has_border[other])
        });
        let furthest = |from: u32| {
            let distance = |to: &u32| positions[*to as usize].distance_squared(positions[from as usize]).to_bits();
            corners.iter().copied().max_by_key(distance).unwrap_or(from)
        };
        let end = furthest(corners[0]);
        let touching = sorted(around(&corners).into_iter().map(|triangle| triangle / FACES_PER_LEAF as u32));
        leaf(faces, [end, furthest(end)], [near.into_iter().map(|other| other as u32).collect(), touching], positions)
    };
    let leaves = Vec::from_iter(faces.chunks(FACES_PER_LEAF).zip(triangles.chunks(FACES_PER_LEAF)).enumerate());
    let runs = Vec::from_iter(leaves.chunks(PARALLEL_LEAVES));
    parallel::map(&runs, |run| Vec::from_iter(run.iter().map(|&(number, (faces, own))| build(number, faces, own))))
        .concat()
}

fn sorted(items: impl Iterator<Item = u32>) -> Vec<u32> {
    let mut items: Vec<_> = items.collect();
    items.sort_unstable();
    items.dedup();
    items
}

/// Through shared particles. Otherwise they may be of two layers.
fn is_connected(triangles: &[[u32; 3]]) -> bool {
    let mut groups = UnionFind::new(triangles.len());
    for (one, corners) in triangles.iter().enumerate() {
        let touching = (0..one).filter(|&other| triangles[other].iter().any(|corner| corners.contains(corner)));
        touching.for_each(|other| groups.union(one, other));
    }
    (1..triangles.len()).all(|other| groups.find(other) == groups.find(0))
}

/// The triangles at each particle, in order.
struct Incidence {
    starts: Vec<u32>,
    triangles: Vec<u32>,
}

impl Incidence {
    fn new(particles: usize, triangles: &[[u32; 3]]) -> Self {
        let mut starts = vec![0; particles + 1];
        triangles.iter().flatten().for_each(|&corner| starts[corner as usize] += 1);
        (0..particles).for_each(|particle| starts[particle + 1] += starts[particle]);
        let mut entries = vec![0; 3 * triangles.len()];
        for (slot, &corner) in triangles.as_flattened().iter().enumerate().rev() {
            starts[corner as usize] -= 1;
            entries[starts[corner as usize] as usize] = slot as u32 / 3;
        }
        Self { starts, triangles: entries }
    }

    fn of(&self, particle: u32) -> &[u32] {
        &self.triangles[self.starts[particle as usize] as usize..self.starts[particle as usize + 1] as usize]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use glam::Vec2;
    use proptest::prelude::*;

    /// The particles, edges and triangles that some leaves test, with any repeats.
    fn tested(leaves: &[Leaf]) -> (Vec<u32>, Vec<[u32; 2]>, Vec<[u32; 3]>) {
        let (mut points, mut edges, mut triangles) = (Vec::new(), Vec::new(), Vec::new());
        for &[a, b, c, bits] in leaves.iter().flat_map(|leaf| &leaf.faces).filter(|face| face[3] != ABSENT) {
            for (k, (from, to)) in (0..).zip([(a, b), (b, c), (c, a)]) {
                points.extend((bits >> (OWNED_CORNERS_SHIFT + k) & 1 == 1).then_some(from));
                edges.extend((bits >> k & 1 == 1).then_some([from.min(to), from.max(to)]));
            }
            triangles.push([a, b, c]);
        }
        points.sort_unstable();
        edges.sort_unstable();
        triangles.sort_unstable();
        (points, edges, triangles)
    }

    proptest! {
        #[test]
        fn every_particle_edge_and_face_is_tested_once(columns in 2..12_u32, rows in 2..12_u32) {
            let topology = Topology::from_grid(Grid { counts: uvec2(columns, rows), size: Vec2::ONE });
            let mut triangles = topology.surface_triangles();
            triangles.sort_unstable();
            let sides = triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
            let edges = std::collections::BTreeSet::from_iter(sides.map(|[from, to]| [from.min(to), from.max(to)]));
            let expected = (Vec::from_iter(0..columns * rows), Vec::from_iter(edges), triangles.clone());
            prop_assert_eq!(&tested(&build(&topology)), &expected);
            prop_assert_eq!(&tested(&of_mesh(&topology.positions, triangles)), &expected);
        }
    }
}
