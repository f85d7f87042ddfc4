//! Plastic yielding, breaking and cutting.

use super::chain::{Chain, Segment};
use super::forces::Damping;
use super::material::Material;
use crate::{Event, EventKind};
use glam::DVec3;

/// A recoil lasts this many times the sum of a wave's time along the rope and the stretch's time to relax.
const RECOIL_SPAN: f64 = 4.0;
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
    /// Seconds until the rest of the rope has felt the last break. Until then it is still strained, and must not part again.
    recoil: f64,
    /// The segment that has parted in this round, and is opened after it.
    parting: Option<usize>,
    events: Vec<PendingEvent>,
}

impl Damage {
    pub fn has_yielded(&self) -> bool {
        self.has_yielded
    }

    pub fn is_broken(&self) -> bool {
        self.is_broken
    }

    pub fn recoil(&self) -> f64 {
        self.recoil
    }

    pub fn parting(&self) -> Option<usize> {
        self.parting
    }

    /// Applies the yielding and breaking of a step of `dt` seconds.
    pub fn update(&mut self, chain: &mut Chain, material: &Material, dt: f64) {
        self.recoil = (self.recoil - dt).max(0.0);
        if self.recoil > 0.0 || self.parting.is_some() {
            return;
        }
        if material.yield_strain.is_finite() {
            self.yield_beyond(chain, material.yield_strain);
        }
        let past = |limit: f64, measure: fn(&Segment) -> f64| {
            let (index, worst) = limit.is_finite().then(|| max_strain(chain, measure))?;
            (worst > limit).then_some(index)
        };
        self.parting = past(material.break_strain, |segment| segment.stretch + segment.plastic)
            .or_else(|| past(material.break_force, |segment| segment.tension * segment.length));
        self.parting.into_iter().for_each(|index| self.record(EventKind::Break, chain, index, 0.5));
    }

    /// Opens the segment that has parted in this round. Returns whether there was one.
    pub fn end_round(&mut self, chain: &mut Chain, material: &Material, damping: &Damping) -> bool {
        let Some(index) = self.parting.take() else { return false };
        // Its two halves have been drawn apart since, so each starts again beside its own particle.
        let (ends, rest) = ([chain.particles[index], chain.particles[index + 1]], chain.segments[index].rest_length());
        let half = chain.span(index).clamp_length_max(rest) * 0.5;
        self.break_at(chain, material, damping, index, 0.5);
        for (tip, end, reach) in [(index + 1, ends[0], half), (index + 2, ends[1], -half)] {
            (chain.particles[tip].position, chain.particles[tip].velocity) = (end.position + reach, end.velocity);
        }
        [index, index + 2].into_iter().for_each(|half| chain.segments[half].stretch = 0.0);
        true
    }

    fn yield_beyond(&mut self, chain: &mut Chain, limit: f64) {
        let (index, strain) = max_strain(chain, |segment| segment.stretch);
        if strain <= limit {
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
    pub fn cut(&mut self, chain: &mut Chain, material: &Material, damping: &Damping, along: f64) -> bool {
        let distance = chain.particles[0].distance + along.clamp(0.0, 1.0) * chain.length();
        let is_near_gap = |index: usize| {
            chain.segments[index].is_gap() && (chain.particles[index].distance - distance).abs() <= chain.spacing()
        };
        if (0..chain.segments.len()).any(is_near_gap) {
            return false;
        }
        let (index, fraction) = match chain.locate(distance) {
            (index, _) if index == chain.segments.len() => (index - 1, 1.0),
            place => place,
        };
        self.record(EventKind::Break, chain, index, fraction);
        self.break_at(chain, material, damping, index, fraction);
        true
    }

    /// Breaks the chain within a segment, or at a particle close by. No length is lost, and no sliver is left.
    fn break_at(&mut self, chain: &mut Chain, material: &Material, damping: &Damping, index: usize, fraction: f64) {
        let particle = if fraction < 0.25 && chain.is_whole(index.wrapping_sub(1)) {
            index
        } else if fraction > 0.75 && chain.is_whole(index + 1) {
            index + 1
        } else {
            chain.subdivide(index, fraction.clamp(0.25, 0.75), material.density);
            index + 1
        };
        chain.open_gap(particle, material.density);
        let transit = chain.length() * (material.density / material.axial_stiffness).sqrt();
        (self.is_broken, self.recoil) = (true, RECOIL_SPAN * (transit + damping.relaxation_time()));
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
