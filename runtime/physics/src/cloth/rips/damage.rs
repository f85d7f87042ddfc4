//! Carries out a cloth's tears and cuts, between runs of the GPU, and tells of them.

use super::blade::Blade;
use super::tearing::{self, TELLING_STRAIN, Tear};
use crate::cloth::faces::Faces;
use crate::cloth::sheet::{Pattern, Sheet};
use crate::cloth::state::ClothState;
use crate::hierarchy::Hierarchy;
use crate::solver::records::{BodyRecord, Particle};
use crate::{Event, EventKind, capacity};
use glam::Vec3;
use halyard_core::Diagnostic;
use std::borrow::Cow;

/// Ticks with no tearing after which a rip that runs on counts as a new one.
const PAUSE: u64 = 120;
/// Ticks within which rips that start apart count as one.
const MOMENT: u64 = 12;

#[derive(Clone, Default)]
pub struct Damage {
    /// Yet to be carried out.
    pub cuts: Vec<Blade>,
    /// As the GPU was told of the tick just run, until that has been looked over for tears.
    pub strained: Option<Box<BodyRecord>>,
    /// Yet to be told.
    pub events: Vec<Event>,
    pub problem: Option<Diagnostic>,
    last_tear: Option<u64>,
    last_told: u64,
    has_no_room: bool,
}

impl ClothState {
    /// Whether [`Self::open`] may have anything to do.
    pub fn may_open(&self) -> bool {
        let is_strained = self.damage.strained.is_some() && self.summary.strain > TELLING_STRAIN;
        (is_strained || !self.damage.cuts.is_empty()) && !self.set_aside && !self.damage.has_no_room
    }

    /// Its share of the solver's capacity.
    pub fn cost(&self, may_meet: bool) -> u64 {
        u64::from(self.particle_count()) * capacity::weight(self.solid.is_some(), self.sheet.faces.is_some(), may_meet)
    }

    /// Takes its particles as they are, and returns those of the new sheet if there is one.
    /// It must fit in `capacity` beside what is `taken` by other bodies.
    pub fn open(
        &mut self,
        mut particles: Vec<Particle>,
        tick: u64,
        (capacity, taken): (&capacity::Capacity, u64),
        hierarchy: &Hierarchy,
    ) -> Option<Vec<Particle>> {
        let sheet = self.sheet.clone();
        let parted = self.damage.strained.take().map(|body| tearing::parted(&sheet, &particles, &body));
        let (parted, cuts) = (parted.unwrap_or_default(), std::mem::take(&mut self.damage.cuts));
        if parted.is_empty() && cuts.is_empty() {
            return None;
        }
        let mut faces = faces_of(&sheet)?;
        let (mut events, mut is_changed) = (Vec::new(), false);
        if !parted.is_empty() {
            let tear = Tear::new(&faces, &particles, &parted, sheet.spacing.min_element());
            let is_resumed = self.damage.last_tear.replace(tick).is_none_or(|last| tick > last + PAUSE);
            if is_resumed || (tear.is_apart && tick > self.damage.last_told + MOMENT) {
                self.damage.last_told = tick;
                let force = tear.width * self.spec.tear_strength.unwrap_or_default();
                events.push(self.event(EventKind::Tear, force, self.origin + tear.position));
            }
            (faces, particles, is_changed) = (Cow::Owned(tear.faces), tear.particles, true);
        }
        for blade in cuts {
            if let Some((split, position)) = blade.cut(&sheet, &faces, &particles, self.origin) {
                events.push(self.event(EventKind::Break, 0.0, position));
                particles = split.parents.iter().map(|&parent| particles[parent]).collect();
                (faces, is_changed) = (Cow::Owned(split.faces), true);
            }
        }
        if !is_changed {
            return None;
        }
        if !capacity.admits(taken + particles.len() as u64 * capacity::FACES) {
            let cause = format!(
                "\"{}\" cannot tear or be cut further: this GPU's buffers hold {} particles, with each of its own counted as {}",
                self.name,
                capacity.particles,
                capacity::FACES
            );
            self.damage.problem = Some(Diagnostic::error(cause, "give the scene's cloth fewer particles"));
            self.damage.has_no_room = true;
            return None;
        }
        self.damage.events.extend(events);
        self.wear(sheet.split_into(faces.into_owned()), hierarchy);
        Some(particles)
    }

    fn event(&self, kind: EventKind, force: f32, position: Vec3) -> Event {
        Event { tick: 0, kind, entity: self.name.to_string(), force, torque: None, position }
    }
}

fn faces_of(sheet: &Sheet) -> Option<Cow<'_, Faces>> {
    match (&sheet.faces, &sheet.pattern) {
        (Some(faces), _) => Some(Cow::Borrowed(faces)),
        (None, Pattern::Grid(grid)) => Some(Cow::Owned(Faces::of_grid(*grid, &sheet.positions))),
        _ => None,
    }
}
