//! A rope's side of its contact with cloth and soft bodies, which meet each segment as a capsule with a proxy.
//!
//! A proxy is two equal masses at a segment's ends. It is free for a whole tick, in which a taut rope would resist. So
//! tension adds the inertia that stands for that resistance, to the proxy and to the rope alike, while they touch.

use super::Ropes;
use super::chain::renumbered;
use super::rope::Rope;
use super::ties::Tie;
use crate::TICK_SECONDS;
use glam::DVec3;
use std::collections::BTreeMap;

const TICK: f64 = TICK_SECONDS as f64;

/// What touched a segment in the last tick is predicted to do in the next.
#[derive(Clone, Copy, Default)]
struct SegmentLoad {
    /// On its ends.
    forces: [DVec3; 2],
    added_mass: f64,
}

#[derive(Clone, Default)]
pub struct CouplingState {
    /// Of the particles, as the tick began.
    starts: Vec<DVec3>,
    /// By segment.
    loads: BTreeMap<usize, SegmentLoad>,
    /// At `from` and `to`.
    pub(super) ties: [Option<Tie>; 2],
}

impl CouplingState {
    /// Follows one entry of its rope's renumbering.
    pub(super) fn renumber(&mut self, (from, change): (usize, isize)) {
        let loads = std::mem::take(&mut self.loads).into_iter();
        self.loads = loads.map(|(index, load)| (renumbered(index, (from, change)), load)).collect();
        match self.starts.get(from.saturating_sub(1)..=from) {
            Some(_) if change < 0 => _ = self.starts.remove(from),
            Some(&[before, after]) => self.starts.insert(from, before.midpoint(after)),
            _ => {}
        }
    }
}

/// How one segment moved in a tick.
pub struct SegmentPath {
    pub index: usize,
    /// Its ends, at the start and at the end.
    pub ends: [[DVec3; 2]; 2],
    pub radius: f32,
    pub friction: f32,
}

/// What its proxy did, at each end.
pub struct SegmentDrift {
    pub index: usize,
    pub mass: f64,
    pub velocities: [DVec3; 2],
    pub shifts: [DVec3; 2],
    pub is_touched: bool,
}

impl Rope {
    /// Call after the air has set the particles' forces.
    pub(super) fn begin_coupling(&mut self) {
        let (state, particles) = (&mut self.coupling, &mut self.chain.particles);
        if state.starts.len() != particles.len() || !self.chain.renumbering.is_empty() {
            state.loads.clear();
        }
        self.chain.renumbering.clear();
        state.starts.clear();
        state.starts.extend(particles.iter().map(|particle| particle.position));
        for (&index, load) in &state.loads {
            for (particle, force) in particles[index..].iter_mut().zip(load.forces) {
                particle.force += force;
                particle.added_mass += 0.5 * load.added_mass;
            }
        }
        self.begin_ties();
    }

    pub(super) fn start_of_end(&self, side: usize) -> DVec3 {
        let start = if side == 0 { self.coupling.starts.first() } else { self.coupling.starts.last() };
        start.copied().unwrap_or(self.chain.particles[self.chain.end_particle(side)].position)
    }

    /// A break renumbers the particles, whose velocities must then tell where they came from.
    fn start_of(&self, index: usize) -> DVec3 {
        let (starts, particles) = (&self.coupling.starts, &self.chain.particles);
        let guess = || particles[index].position - particles[index].velocity * TICK;
        if starts.len() == particles.len() { starts[index] } else { guess() }
    }
}

impl Ropes {
    /// The node of each rope that collides, with bounds on where it has been in this tick.
    pub fn swept_bounds(&self) -> impl Iterator<Item = (usize, [DVec3; 2])> {
        self.list.iter().filter(|rope| rope.collides()).map(|rope| {
            let (min, max) = rope.chain.bounds();
            let travel = rope.chain.top_speed() * TICK + rope.material.contact_radius();
            (rope.node, [min - travel, max + travel])
        })
    }

    /// None if the rope's `colliders` leave `entity` out, or it is tied to that.
    pub fn segment_paths(&self, node: usize, entity: &str) -> impl Iterator<Item = SegmentPath> {
        let rope = self.index_of(node).map(|index| &self.list[index]);
        let rope = rope.filter(|it| it.material.collides_with(entity) && !it.is_tied_to(entity));
        rope.into_iter().flat_map(|rope| {
            let segments = (0..rope.chain.segments.len()).filter(|&index| !rope.chain.segments[index].is_gap());
            segments.map(|index| SegmentPath {
                index,
                ends: [
                    [index, index + 1].map(|end| rope.start_of(end)),
                    [index, index + 1].map(|end| rope.chain.particles[end].position),
                ],
                radius: rope.material.contact_radius() as f32,
                friction: rope.material.friction as f32,
            })
        })
    }

    /// A segment's span, the mass of its proxy, and the forces that were predicted on its ends. Tension adds no more
    /// inertia than `partner_mass`, that of what may touch it.
    pub fn segment_proxy(&self, node: usize, index: usize, partner_mass: f64) -> Option<(DVec3, f64, [DVec3; 2])> {
        let rope = &self.list[self.index_of(node)?];
        let segment = rope.chain.segments.get(index)?;
        let added_mass = (2.0 * segment.tension / segment.length * TICK * TICK).min(partner_mass);
        let forces = rope.coupling.loads.get(&index).copied().unwrap_or_default().forces;
        Some((rope.chain.span(index), segment.length * rope.material.density + added_mass, forces))
    }

    /// Gives each rope its proxies' drifts, by node, and updates the predictions. `gain` is the fraction of a drift that
    /// they learn.
    pub fn apply_drifts(&mut self, drifts: &BTreeMap<usize, Vec<SegmentDrift>>, gain: f64) {
        for rope in &mut self.list {
            let old = std::mem::take(&mut rope.coupling.loads);
            let drifts = drifts.get(&rope.node).into_iter().flatten();
            // By particle: its impulse, its added mass, and the longer of its segments' shifts, which clears both.
            let mut sums = BTreeMap::<usize, (DVec3, f64, DVec3)>::new();
            for drift in drifts.filter(|drift| drift.is_touched || old.contains_key(&drift.index)) {
                let impulses = drift.velocities.map(|velocity| 0.5 * drift.mass * velocity);
                let added_mass = drift.mass - rope.chain.segments[drift.index].length * rope.material.density;
                for (end, own) in impulses.into_iter().enumerate() {
                    let (impulse, mass, shift) = sums.entry(drift.index + end).or_default();
                    (*impulse, *mass) = (*impulse + own, *mass + 0.5 * added_mass);
                    if drift.shifts[end].length_squared() > shift.length_squared() {
                        *shift = drift.shifts[end];
                    }
                }
                if drift.is_touched {
                    let before = old.get(&drift.index).copied().unwrap_or_default().forces;
                    let forces = [0, 1].map(|end| before[end] + impulses[end] * (gain / TICK));
                    rope.coupling.loads.insert(drift.index, SegmentLoad { forces, added_mass: added_mass.max(0.0) });
                }
            }
            sums.into_iter().for_each(|(index, (impulse, mass, shift))| rope.displace(index, impulse, mass, shift));
        }
    }
}

impl Rope {
    fn displace(&mut self, index: usize, impulse: DVec3, added_mass: f64, mut shift: DVec3) {
        let contacts = self.collision.contacts.iter();
        for contact in contacts.filter(|it| it.particle == index || (it.fraction > 0.0 && it.particle + 1 == index)) {
            shift -= contact.normal * (contact.gap.max(0.0) + contact.normal.dot(shift)).min(0.0);
        }
        let is_tied = (0..2).any(|side| self.attachments[side].is_some() && index == self.chain.end_particle(side));
        let particle = &mut self.chain.particles[index];
        particle.velocity += impulse / (particle.mass + particle.added_mass.max(added_mass));
        particle.position += if is_tied || self.chain.eyelets.contains(&index) { DVec3::ZERO } else { shift };
    }
}
