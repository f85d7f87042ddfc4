//! Cuts any graph of structural links into patches that fit in workgroup memory, for `sim/patches.wgsl`.
//!
//! Links are coloured once for the whole cloth. A patch takes every link that can reach one of its own particles by
//! the end of the sweep, so how the cloth is cut never shows in the result.

use super::sheet::{Adjacency, Edge};
use crate::solver::Rows;
use crate::solver::records::{PATCH_SLOTS, PatchLink};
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

/// A patch but for its base: owned slots, all slots, colours, and where its lists start.
#[derive(Clone, Copy)]
pub struct Lists([u32; 4]);

/// Writes patches as `sim/patches.wgsl` reads them.
#[derive(Default)]
pub struct PatchesBuilder {
    starts: Vec<u32>,
    words: Vec<u32>,
    links: Vec<PatchLink>,
}

impl PatchesBuilder {
    /// The first `owned` of `members` are the patch's own. `colours` are in the order of the sweep.
    pub fn lists(
        &mut self,
        owned: usize,
        members: impl ExactSizeIterator<Item = u32>,
        colours: impl IntoIterator<Item = Vec<PatchLink>>,
    ) -> Lists {
        let start = self.words.len();
        self.words.push(self.links.len() as u32);
        for links in colours.into_iter().filter(|links| !links.is_empty()) {
            self.links.extend(links);
            self.words.push(self.links.len() as u32);
        }
        let lists = Lists([owned, members.len(), self.words.len() - start - 1, start].map(|word| word as u32));
        self.words.extend(members);
        lists
    }

    /// `base` is added to each member.
    pub fn add(&mut self, Lists(header): Lists, base: u32) {
        self.starts.push(self.words.len() as u32);
        self.words.extend(header.into_iter().chain([base]));
    }

    pub fn finish(self) -> Patches {
        Patches { starts: self.starts, words: self.words.into(), links: self.links.into() }
    }
}

impl PatchLink {
    /// `ends` are slots, and `areas` those of the particles in them.
    pub(super) fn of(edge: &Edge, ends: [u16; 2], areas: [f32; 2]) -> Self {
        let [first, second] = areas.map(|area| 1.0 / area);
        Self { ends, length: edge.length, share: first / (first + second), compliance: edge.compliance(first + second) }
    }
}

impl Patches {
    pub fn new(positions: &[Vec3], areas: &[f32], edges: &[Edge]) -> Self {
        let adjacency = Adjacency::new(positions.len(), edges);
        let colours = colour(edges, &adjacency);
        let mut cutter = Cutter {
            positions,
            areas,
            edges,
            adjacency,
            colour_count: colours.iter().max().map_or(0, |last| last + 1),
            colours,
            slots: vec![UNUSED; positions.len()],
            patches: PatchesBuilder::default(),
        };
        cutter.cover(&mut (0..positions.len() as u32).collect::<Vec<_>>());
        cutter.patches.finish()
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

struct Cutter<'a> {
    positions: &'a [Vec3],
    areas: &'a [f32],
    edges: &'a [Edge],
    adjacency: Adjacency,
    colours: Vec<u32>,
    colour_count: u32,
    /// Each particle's slot in the patch being built.
    slots: Vec<u16>,
    patches: PatchesBuilder,
}

impl Cutter<'_> {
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
            by_colour.push(links);
        }
        members.iter().for_each(|&particle| self.slots[particle as usize] = UNUSED);
        // A lone particle cannot be split further, so it goes without its farthest influences.
        if !fits && owned.len() > 1 {
            return false;
        }
        let lists = self.patches.lists(owned.len(), members.into_iter(), by_colour.into_iter().rev());
        self.patches.add(lists, 0);
        true
    }

    fn link(&self, edge: &Edge) -> PatchLink {
        let ends = edge.ends.map(|end| end as usize);
        PatchLink::of(edge, ends.map(|end| self.slots[end]), ends.map(|end| self.areas[end]))
    }
}
