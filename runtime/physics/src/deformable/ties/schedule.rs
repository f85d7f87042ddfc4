//! Orders the ties for `sim/ties/solve_ties.wgsl`: groups those of bodies that are tied together, and colours each group.

use crate::deformable::solver::tie_records::{RAIL, STITCH, TieBatch, TieRecord, TieTerm};
use halyard_core::UnionFind;
use std::collections::BTreeMap;

/// Of stitches that share particles. One sweep would leave the first of them open.
const STITCH_SWEEPS: usize = 2;

impl TieBatch {
    /// With its patch, or with all the rings of a rail.
    pub fn terms_of(&self, tie: &TieRecord) -> &[TieTerm] {
        let (first, count) = (tie.first_term as usize, (tie.term_count + tie.patch_count) as usize);
        let first = if tie.kind == RAIL { self.records[first].first_term as usize } else { first };
        &self.terms[first..first + count]
    }

    /// Pairs of bodies that share a tie.
    pub fn links(&self) -> impl Iterator<Item = [usize; 2]> {
        let pairs = self.records.iter().flat_map(|tie| self.terms_of(tie).windows(2));
        pairs.map(|pair| [pair[0].body as usize, pair[1].body as usize]).filter(|[one, other]| one != other)
    }

    pub(super) fn make_schedule(&mut self, bodies: usize) {
        let mut joined = UnionFind::new(bodies);
        self.links().for_each(|[one, other]| joined.union(one, other));
        // By group, kind and colour. Kinds are solved in their order, so a rail follows its rings.
        let mut groups = BTreeMap::<usize, BTreeMap<u32, Vec<Vec<u32>>>>::new();
        let mut used = BTreeMap::<_, Vec<usize>>::new();
        for (index, tie) in (0..).zip(&self.records) {
            let keys = self.terms_of(tie).iter().map(|term| (tie.kind, term.body, term.particle));
            let mut taken: Vec<_> = keys.clone().filter_map(|key| used.get(&key)).flatten().copied().collect();
            taken.sort_unstable();
            taken.dedup();
            let colour = (0..taken.len()).find(|&colour| taken[colour] != colour).unwrap_or(taken.len());
            keys.for_each(|key| used.entry(key).or_default().push(colour));
            let group = joined.find(self.terms_of(tie)[0].body as usize);
            let colours = groups.entry(group).or_default().entry(tie.kind).or_default();
            colours.resize(colours.len().max(colour + 1), Vec::new());
            colours[colour].push(index);
        }

        let (mut headers, mut ranges, mut ties) = (Vec::new(), Vec::new(), Vec::new());
        for (&body, kinds) in &groups {
            let first = ranges.len();
            for (&kind, colours) in kinds {
                let start = ranges.len();
                for colour in colours {
                    ranges.extend([ties.len(), ties.len() + colour.len()]);
                    ties.extend(colour);
                }
                let (end, sweeps) = (ranges.len(), if kind == STITCH && colours.len() > 1 { STITCH_SWEEPS } else { 1 });
                (1..sweeps).for_each(|_| ranges.extend_from_within(start..end));
            }
            headers.extend([body, 3 * groups.len() + first, 3 * groups.len() + ranges.len()]);
        }
        let first_tie = headers.len() + ranges.len();
        let words = headers.into_iter().chain(ranges.into_iter().map(|word| first_tie + word));
        self.schedule = words.map(|word| word as u32).chain(ties).collect();
        self.groups = groups.into_keys().collect();
    }
}
