//! Yielding and parting.

use super::rope::{Mishap, Rope, Segment};
use crate::{Event, EventKind};

/// Rounds after a break in which a rope cannot break again: half a second.
const RECOIL: u32 = 120;
/// Segments strained to this share of the worst yield with it. Left to itself, the worst would take all of the set.
const YIELDING_SHARE: f64 = 0.8;

impl Rope {
    /// Yields and parts as the last round's stretch demands.
    pub fn suffer(&mut self) {
        self.recoil = self.recoil.saturating_sub(1);
        let (yield_strain, break_strain) = (self.material.yield_strain, self.material.break_strain);
        if yield_strain.is_finite() {
            self.yield_beyond(yield_strain);
        }
        // A piece with a free end and nothing tied along it can only be whipping about.
        if break_strain.is_finite() && (!self.is_broken || self.has_riders && self.recoil == 0) {
            let (index, strain) = self.worst(|segment| segment.stretch + segment.set);
            if strain > break_strain {
                self.part(index, 0.5);
            }
        }
    }

    fn worst(&self, metres: fn(&Segment) -> f64) -> (usize, f64) {
        let whole = self.segments.iter().enumerate().filter(|(_, segment)| !segment.is_parted());
        let strains = whole.map(|(index, segment)| (index, metres(segment).abs() / segment.length));
        strains.fold((0, 0.0), |worst, next| if next.1 > worst.1 { next } else { worst })
    }

    fn yield_beyond(&mut self, limit: f64) {
        let (index, strain) = self.worst(|segment| segment.stretch);
        if strain <= limit || self.recoil > 0 {
            return;
        }
        if !std::mem::replace(&mut self.has_yielded, true) {
            self.note(EventKind::Yield, index, 0.5);
        }
        for segment in
            self.segments.iter_mut().filter(|segment| segment.stretch.abs() > YIELDING_SHARE * strain * segment.length)
        {
            let flow = (segment.stretch * (1.0 - limit / strain)).max(-0.9 * segment.length - segment.set);
            segment.set += flow;
            segment.stretch -= flow;
        }
    }

    /// Cuts it a share of the way along, unless it has already parted there.
    pub fn cut(&mut self, along: f64) {
        let distance = self.particles[0].distance + along.clamp(0.0, 1.0) * self.authored_length();
        let is_gap = |index: usize| {
            self.segments[index].is_parted() && (self.particles[index].distance - distance).abs() <= self.spacing
        };
        if !(0..self.segments.len()).any(is_gap) {
            match self.locate(distance) {
                (index, _) if index == self.segments.len() => self.part(index - 1, 1.0),
                (index, share) => self.part(index, share),
            }
        }
    }

    /// Parts it within a segment, or at a particle close by. No length is lost, and no sliver is left.
    fn part(&mut self, index: usize, share: f64) {
        self.note(EventKind::Break, index, share);
        let is_whole = |index: usize| self.segments.get(index).is_some_and(|segment| !segment.is_parted());
        let particle = if share < 0.25 && is_whole(index.wrapping_sub(1)) {
            index
        } else if share > 0.75 && is_whole(index + 1) {
            index + 1
        } else {
            self.divide(index, share.clamp(0.25, 0.75));
            index + 1
        };
        self.particles.insert(particle, self.particles[particle]);
        let twin = &mut self.particles[particle];
        (twin.force, twin.drag, twin.inert_mass) = (glam::DVec3::ZERO, 0.0, 0.0);
        self.segments.insert(particle, Segment::default());
        self.measure();
        self.contacts.clear();
        (self.is_broken, self.recoil) = (true, RECOIL);
        if self.material.is_spring {
            // With no mass to carry them on, its halves just close up.
            for (segment, tip, knot) in
                [(0, 1, 0), (self.segments.len() - 1, self.segments.len() - 1, self.segments.len())]
            {
                let (knot, rest) = (self.particles[knot], self.segments[segment].rest_length());
                let tip = &mut self.particles[tip];
                tip.position = knot.position + (tip.position - knot.position).normalize_or_zero() * rest;
                tip.velocity = knot.velocity;
            }
            self.tension_from_shape();
        }
    }

    pub fn take_events(&mut self, tick: u64) -> Vec<Event> {
        let event = |Mishap { kind, force, position }| Event {
            tick,
            kind,
            entity: self.name.to_string(),
            force: force as f32,
            torque: None,
            position: position.as_vec3(),
        };
        self.mishaps.drain(..).map(event).collect()
    }

    fn note(&mut self, kind: EventKind, index: usize, share: f64) {
        let position = self.between((index, share)).position;
        self.mishaps.push(Mishap { kind, force: self.segments[index].tension.abs(), position });
    }
}
