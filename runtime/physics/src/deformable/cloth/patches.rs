//! Partitions a cloth's edges into patches that fit in workgroup memory, for `sim/cloth/strain_limit.wgsl`.
//!
//! Edges are graph-coloured once for the whole cloth. A patch has every edge at one of its own particles.

use crate::deformable::solver::Rows;
use crate::deformable::solver::records::{DistanceConstraint, PATCH_SLOTS};
use crate::deformable::topology::{Adjacency, Edge};
use glam::Vec3;

/// The particles that a patch should own, which leaves room for its halo.
const TARGET_OWNED: usize = 400;
const UNUSED: u16 = u16::MAX;

#[derive(Default)]
pub struct Patches {
    /// Where each patch starts in `words`.
    pub starts: Vec<u32>,
    pub words: Rows<u32>,
    pub constraints: Rows<DistanceConstraint>,
}

/// The counts of owned slots, all slots and colours, and where the patch's lists start. Its base is added later.
#[derive(Clone, Copy)]
pub struct PatchHeader([u32; 4]);

/// Writes patches as `sim/cloth/patches.wgsl` reads them.
#[derive(Default)]
pub struct PatchesBuilder {
    starts: Vec<u32>,
    words: Vec<u32>,
    constraints: Vec<DistanceConstraint>,
}

impl PatchesBuilder {
    /// Writes a patch's lists. It owns the first `owned` of `particles`. `colours` are in the order of the sweep.
    pub fn lists(
        &mut self,
        owned: usize,
        particles: impl ExactSizeIterator<Item = u32>,
        colours: impl IntoIterator<Item = Vec<DistanceConstraint>>,
    ) -> PatchHeader {
        let start = self.words.len();
        self.words.push(self.constraints.len() as u32);
        for constraints in colours.into_iter().filter(|constraints| !constraints.is_empty()) {
            self.constraints.extend(constraints);
            self.words.push(self.constraints.len() as u32);
        }
        let lists = PatchHeader([owned, particles.len(), self.words.len() - start - 1, start].map(|word| word as u32));
        self.words.extend(particles);
        lists
    }

    /// Adds a patch. `base` is added to each particle in its lists.
    pub fn add(&mut self, PatchHeader(header): PatchHeader, base: u32) {
        self.starts.push(self.words.len() as u32);
        self.words.extend(header.into_iter().chain([base]));
    }

    pub fn finish(self) -> Patches {
        Patches { starts: self.starts, words: self.words.into(), constraints: self.constraints.into() }
    }
}

impl Patches {
    /// `max_lengths` are by edge.
    pub fn new(positions: &[Vec3], edges: &[Edge], adjacency: &Adjacency, max_lengths: &[f32]) -> Self {
        let colours = colour(edges, adjacency);
        let mut partitioner = Partitioner {
            positions,
            max_lengths,
            adjacency,
            colour_count: colours.iter().max().map_or(0, |last| last + 1),
            colours,
            slots: vec![UNUSED; positions.len()],
            patches: PatchesBuilder::default(),
        };
        partitioner.partition(&mut (0..positions.len() as u32).collect::<Vec<_>>());
        partitioner.patches.finish()
    }
}

/// Greedy edge colouring: each edge gets the lowest colour that no earlier edge at either end has.
fn colour(edges: &[Edge], adjacency: &Adjacency) -> Vec<u32> {
    let mut colours = vec![u32::MAX; edges.len()];
    for (index, edge) in edges.iter().enumerate() {
        let touching = || edge.ends.iter().flat_map(|&end| adjacency.of(end));
        let mut colour = 0;
        while touching().any(|&(_, other)| colours[other as usize] == colour) {
            colour += 1;
        }
        colours[index] = colour;
    }
    colours
}

struct Partitioner<'a> {
    positions: &'a [Vec3],
    max_lengths: &'a [f32],
    adjacency: &'a Adjacency,
    colours: Vec<u32>,
    colour_count: u32,
    /// Each particle's slot in the patch being built.
    slots: Vec<u16>,
    patches: PatchesBuilder,
}

impl Partitioner<'_> {
    /// Splits `particles` across their longest extent until each part fits a patch.
    fn partition(&mut self, particles: &mut [u32]) {
        if particles.len() <= PATCH_SLOTS && self.add_patch(particles) {
            return;
        }
        let position = |particle: &u32| self.positions[*particle as usize];
        let (min, max) =
            particles.iter().map(position).fold((Vec3::MAX, Vec3::MIN), |(min, max), at| (min.min(at), max.max(at)));
        let axis = (max - min).max_position();
        let parts = particles.len().div_ceil(TARGET_OWNED).max(2);
        let middle = particles.len() * (parts / 2) / parts;
        particles.select_nth_unstable_by(middle, |a, b| position(a)[axis].total_cmp(&position(b)[axis]).then(a.cmp(b)));
        let (first, second) = particles.split_at_mut(middle);
        self.partition(first);
        self.partition(second);
    }

    /// Returns false if `owned` and their halo do not fit.
    fn add_patch(&mut self, owned: &mut [u32]) -> bool {
        owned.sort_unstable();
        let mut particles = owned.to_vec();
        particles.iter().enumerate().for_each(|(slot, &particle)| self.slots[particle as usize] = slot as u16);
        let mut by_colour = vec![Vec::new(); self.colour_count as usize];
        let mut fits = true;
        for (slot, &particle) in (0..).zip(owned.iter()) {
            for &(other, edge) in self.adjacency.of(particle) {
                let other_slot = &mut self.slots[other as usize];
                if *other_slot == UNUSED && particles.len() < PATCH_SLOTS {
                    *other_slot = particles.len() as u16;
                    particles.push(other);
                }
                fits &= *other_slot != UNUSED;
                if *other_slot != UNUSED && *other_slot > slot {
                    let constraint =
                        DistanceConstraint { ends: [slot, *other_slot], length: self.max_lengths[edge as usize] };
                    by_colour[self.colours[edge as usize] as usize].push(constraint);
                }
            }
        }
        particles.iter().for_each(|&particle| self.slots[particle as usize] = UNUSED);
        // A single particle cannot be split further, so its halo is truncated.
        if !fits && owned.len() > 1 {
            return false;
        }
        let lists = self.patches.lists(owned.len(), particles.into_iter(), by_colour);
        self.patches.add(lists, 0);
        true
    }
}
