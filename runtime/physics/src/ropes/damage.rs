//! Plastic yielding, breaking and cutting.

use super::chain::{Chain, Segment};
use super::material::Material;
use crate::{Event, EventKind};
use glam::DVec3;

/// Rounds after a break in which the recoil cannot yield or break the rope again: half a second.
const BREAK_COOLDOWN_ROUNDS: u32 = 120;
/// Segments within this fraction of the highest strain yield too. Otherwise one segment would take all the plastic flow.
const YIELD_SPREAD: f64 = 0.8;

/// A break or a yield that has not been reported yet.
#[derive(Clone, Copy)]
struct PendingEvent {
    kind: EventKind,
    force: f64,
    position: DVec3,
}

#[derive(Clone, Default)]
pub struct Damage {
    has_yielded: bool,
    is_broken: bool,
    cooldown: u32,
    events: Vec<PendingEvent>,
}

impl Damage {
    pub fn has_yielded(&self) -> bool {
        self.has_yielded
    }

    pub fn is_broken(&self) -> bool {
        self.is_broken
    }

    /// The rounds that are left of the pause after a break.
    pub fn cooldown(&self) -> u32 {
        self.cooldown
    }

    /// Applies one round's yielding and breaking. Returns whether the chain broke.
    pub fn update(&mut self, chain: &mut Chain, material: &Material, carries_ropes: bool) -> bool {
        self.cooldown = self.cooldown.saturating_sub(1);
        if material.yield_strain.is_finite() {
            self.yield_beyond(chain, material.yield_strain);
        }
        // A broken rope with nothing attached along it is strained only by whipping, which must not break it again.
        if material.break_strain.is_finite() && (!self.is_broken || carries_ropes && self.cooldown == 0) {
            let (index, strain) = max_strain(chain, |segment| segment.stretch + segment.plastic);
            if strain > material.break_strain {
                self.break_at(chain, material, index, 0.5);
                return true;
            }
        }
        false
    }

    fn yield_beyond(&mut self, chain: &mut Chain, limit: f64) {
        let (index, strain) = max_strain(chain, |segment| segment.stretch);
        if strain <= limit || self.cooldown > 0 {
            return;
        }
        if !std::mem::replace(&mut self.has_yielded, true) {
            self.record(EventKind::Yield, chain, index, 0.5);
        }
        for segment in
            chain.segments.iter_mut().filter(|segment| segment.stretch.abs() > YIELD_SPREAD * strain * segment.length)
        {
            let flow = (segment.stretch * (1.0 - limit / strain)).max(-0.9 * segment.length - segment.plastic);
            segment.plastic += flow;
            segment.stretch -= flow;
        }
    }

    /// Returns false, and does nothing, if there is already a gap within one segment of that point.
    pub fn cut(&mut self, chain: &mut Chain, material: &Material, along: f64) -> bool {
        let distance = chain.particles[0].distance + along.clamp(0.0, 1.0) * chain.length();
        let is_near_gap = |index: usize| {
            chain.segments[index].is_gap() && (chain.particles[index].distance - distance).abs() <= chain.spacing()
        };
        if (0..chain.segments.len()).any(is_near_gap) {
            return false;
        }
        match chain.locate(distance) {
            (index, _) if index == chain.segments.len() => self.break_at(chain, material, index - 1, 1.0),
            (index, fraction) => self.break_at(chain, material, index, fraction),
        }
        true
    }

    /// Breaks the chain within a segment, or at a particle close by. No length is lost, and no sliver is left.
    fn break_at(&mut self, chain: &mut Chain, material: &Material, index: usize, fraction: f64) {
        self.record(EventKind::Break, chain, index, fraction);
        let is_whole = |index: usize| chain.segments.get(index).is_some_and(|segment| !segment.is_gap());
        let particle = if fraction < 0.25 && is_whole(index.wrapping_sub(1)) {
            index
        } else if fraction > 0.75 && is_whole(index + 1) {
            index + 1
        } else {
            chain.subdivide(index, fraction.clamp(0.25, 0.75), material.density);
            index + 1
        };
        chain.particles.insert(particle, chain.particles[particle]);
        let duplicate = &mut chain.particles[particle];
        (duplicate.force, duplicate.drag, duplicate.added_mass) = (DVec3::ZERO, 0.0, 0.0);
        chain.segments.insert(particle, Segment::default());
        chain.update_lengths(material.density);
        (self.is_broken, self.cooldown) = (true, BREAK_COOLDOWN_ROUNDS);
    }

    pub fn take_events(&mut self, entity: &str, tick: u64) -> Vec<Event> {
        let event = |PendingEvent { kind, force, position }| Event {
            tick,
            kind,
            entity: entity.to_owned(),
            force: force as f32,
            torque: None,
            position: position.as_vec3(),
        };
        self.events.drain(..).map(event).collect()
    }

    fn record(&mut self, kind: EventKind, chain: &Chain, index: usize, fraction: f64) {
        let position = chain.interpolate((index, fraction)).position;
        self.events.push(PendingEvent { kind, force: chain.segments[index].tension.abs(), position });
    }
}

/// The most strained segment and its strain, where `extension` gives a segment's change of length.
fn max_strain(chain: &Chain, extension: fn(&Segment) -> f64) -> (usize, f64) {
    let whole = chain.segments.iter().enumerate().filter(|(_, segment)| !segment.is_gap());
    let strains = whole.map(|(index, segment)| (index, extension(segment).abs() / segment.length));
    strains.fold((0, 0.0), |max, next| if next.1 > max.1 { next } else { max })
}
