//! Cuts any graph of structural links into patches that fit in workgroup memory, for `sim/solve.wgsl`.
//!
//! Links are coloured once for the whole cloth. A patch takes every link that can reach one of its own particles by
//! the end of the sweep, so how the cloth is cut never shows in the result.

use super::sheet::{Adjacency, Edge};
use crate::sim::solver::Rows;
use crate::sim::solver::records::{PATCH_SLOTS, PatchLink};
use glam::Vec3;

/// Particles that a patch should own, which leaves room for those that it borrows.
const OWNED: usize = 370;
const UNUSED: u16 = u16::MAX;

#[derive(Default)]
pub struct Patches {
    /// Where each patch starts in `words`.
    pub starts: Vec<u32>,
    pub words: Rows<u32>,
    pub links: Rows<PatchLink>,
}

impl Patches {
    pub fn new(positions: &[Vec3], areas: &[f32], edges: &[Edge]) -> Self {
        let adjacency = Adjacency::new(positions.len(), edges);
        let colours = colour(edges, &adjacency);
        let mut builder = Builder {
            positions,
            areas,
            edges,
            adjacency,
            colour_count: colours.iter().max().map_or(0, |last| last + 1),
            colours,
            slots: vec![UNUSED; positions.len()],
            starts: Vec::new(),
            words: Vec::new(),
            links: Vec::new(),
        };
        builder.cover(&mut (0..positions.len() as u32).collect::<Vec<_>>());
        Self { starts: builder.starts, words: builder.words.into(), links: builder.links.into() }
    }
}

/// Gives each edge the lowest colour that no earlier edge at either end has.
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

struct Builder<'a> {
    positions: &'a [Vec3],
    areas: &'a [f32],
    edges: &'a [Edge],
    adjacency: Adjacency,
    colours: Vec<u32>,
    colour_count: u32,
    /// Each particle's slot in the patch being built.
    slots: Vec<u16>,
    starts: Vec<u32>,
    words: Vec<u32>,
    links: Vec<PatchLink>,
}

impl Builder<'_> {
    /// Splits `particles` across their longest extent until each part fits a patch.
    fn cover(&mut self, particles: &mut [u32]) {
        if particles.len() <= PATCH_SLOTS && self.add_patch(particles) {
            return;
        }
        let position = |particle: &u32| self.positions[*particle as usize];
        let (low, high) =
            particles.iter().map(position).fold((Vec3::MAX, Vec3::MIN), |(low, high), at| (low.min(at), high.max(at)));
        let axis = (high - low).max_position();
        let parts = particles.len().div_ceil(OWNED).max(2);
        let middle = particles.len() * (parts / 2) / parts;
        particles.select_nth_unstable_by(middle, |a, b| position(a)[axis].total_cmp(&position(b)[axis]).then(a.cmp(b)));
        let (first, second) = particles.split_at_mut(middle);
        self.cover(first);
        self.cover(second);
    }

    /// Returns false if `owned` and all that reaches them do not fit.
    fn add_patch(&mut self, owned: &mut [u32]) -> bool {
        owned.sort_unstable();
        let mut members = owned.to_vec();
        members.iter().enumerate().for_each(|(slot, &particle)| self.slots[particle as usize] = slot as u16);
        let mut by_colour = Vec::new();
        let mut fits = true;
        for colour in (0..self.colour_count).rev() {
            let mut links = Vec::new();
            for slot in 0..members.len() {
                let mut edges = self.adjacency.of(members[slot]).iter();
                let Some(&(other, edge)) = edges.find(|(_, edge)| self.colours[*edge as usize] == colour) else {
                    continue;
                };
                let other_slot = &mut self.slots[other as usize];
                if *other_slot == UNUSED && members.len() < PATCH_SLOTS {
                    *other_slot = members.len() as u16;
                    members.push(other);
                }
                if *other_slot == UNUSED {
                    fits = false;
                } else if usize::from(*other_slot) > slot {
                    links.push(self.link(&self.edges[edge as usize]));
                }
            }
            by_colour.extend((!links.is_empty()).then_some(links));
        }
        members.iter().for_each(|&particle| self.slots[particle as usize] = UNUSED);
        // A lone particle cannot be split further, so it goes without its farthest influences.
        if !fits && owned.len() > 1 {
            return false;
        }
        self.starts.push(self.words.len() as u32);
        self.words.extend([owned.len(), members.len(), by_colour.len(), self.links.len()].map(|count| count as u32));
        for links in by_colour.into_iter().rev() {
            self.links.extend(links);
            self.words.push(self.links.len() as u32);
        }
        self.words.extend(members);
        true
    }

    fn link(&self, edge: &Edge) -> PatchLink {
        let [first, second] = edge.ends.map(|end| 1.0 / self.areas[end as usize]);
        PatchLink {
            ends: edge.ends.map(|end| self.slots[end as usize]),
            length: edge.length,
            share: first / (first + second),
            compliance: edge.compliance(first + second),
        }
    }
}
