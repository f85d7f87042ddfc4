//! Lays a rope out from its start, through its eyelets, to its end. Each span between two of those is placed on its own.

use crate::ropes::chain::Chain;
use crate::ropes::rope::Rope;
use crate::ropes::running::STOP_LENGTH;
use glam::DVec3;

/// Metres that hang free, for a rope with one end and no length.
const FREE_LENGTH: f64 = 1.0;

impl Rope {
    /// Creates its particles, with one at each eyelet and at each of `attachment_points`. `stops` are its start, its
    /// eyelets and its end. Slack is shared out in proportion, or hangs from the last eyelet if the end is free.
    pub(super) fn discretise(&mut self, stops: &[Option<DVec3>], attachment_points: &[f32]) {
        let least = if self.eyelets.is_empty() { 0.0 } else { STOP_LENGTH };
        let chord = |pair: &[Option<DVec3>]| Some(pair[0]?.distance(pair[1]?).max(least));
        let tied: f64 = stops.windows(2).filter_map(chord).sum();
        let free = self.material.length.map_or(FREE_LENGTH, |length| (length - tied).max(STOP_LENGTH));
        let chords: Vec<_> = stops.windows(2).map(|pair| chord(pair).unwrap_or(free)).collect();
        let (route, mut passed) = (chords.iter().sum::<f64>(), 0.0);
        let reach = |chord: &f64| {
            passed += chord;
            passed / route
        };
        let eyelets: Vec<_> = chords[..self.eyelets.len()].iter().map(reach).collect();
        let (length, density) = (self.material.length.unwrap_or(route), self.material.density);
        let points: Vec<_> =
            eyelets.iter().map(|&along| along as f32).chain(attachment_points.iter().copied()).collect();
        self.chain.discretise(length, self.material.segment_count(length), &points, density);
        for along in eyelets {
            let particle = match self.chain.locate_along(along as f32) {
                (index, 0.0)
                    if index > self.chain.eyelets.last().copied().unwrap_or(0) && self.chain.is_whole(index) =>
                {
                    index
                }
                (index, fraction) => {
                    let index = index.max(self.chain.eyelets.last().copied().unwrap_or(0));
                    let index = index.min(self.chain.segments.len() - 1);
                    self.chain.subdivide(index, fraction.clamp(0.01, 0.99), density);
                    index + 1
                }
            };
            self.chain.eyelets.push(particle);
        }
        self.chain.renumbering.clear();
    }
}

impl Chain {
    /// Calls `place` with the number of each span between eyelets, and a chain of that span alone.
    pub(super) fn for_each_span(&mut self, mut place: impl FnMut(usize, &mut Self)) {
        if self.eyelets.is_empty() {
            return place(0, self);
        }
        let whole = self.clone();
        let stops: Vec<_> =
            [0].into_iter().chain(whole.eyelets.iter().copied()).chain([whole.segments.len()]).collect();
        for (number, pair) in stops.windows(2).enumerate() {
            let mut span = whole.part(pair[0], pair[1]);
            place(number, &mut span);
            self.particles[pair[0]..=pair[1]].copy_from_slice(&span.particles);
            self.segments[pair[0]..pair[1]].copy_from_slice(&span.segments);
        }
    }

    /// Lays it at rest along a straight line, stretched or shortened evenly.
    pub(super) fn lay_straight(&mut self, from: DVec3, to: DVec3) {
        let (start, length) = (self.particles[0].distance, self.length());
        for particle in &mut self.particles {
            (particle.position, particle.velocity) = (from.lerp(to, (particle.distance - start) / length), DVec3::ZERO);
        }
    }
}
