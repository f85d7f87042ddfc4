//! Tearing and cutting. Between runs of the GPU, a cloth's particles are read back, its severed edges are split, and
//! its topology is rebuilt.

mod cohesive_zone;
pub mod cutting;
mod fragments;
mod splitting;

use super::body::{Deformable, Kind};
use super::cloth::Cloth;
use super::cloth::face_mesh::FaceMesh;
use super::cloth::material_maps::least;
use super::solver::records::{BodyRecord, MembraneRecord, Particle, StretchRecord, USES_TRIANGLES, USES_YARNS};
use super::topology::{Edge, Elements, Topology};
use crate::capacity::{self, Capacity};
use crate::hierarchy::Hierarchy;
use crate::{Event, EventKind};
use cohesive_zone::{MIN_TEARING_STRAIN, Tear};
use cutting::Blade;
use glam::{Vec3, Vec4};
use halyard_core::Diagnostic;
use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

/// After this many ticks with no tearing, a tear that resumes is reported as a new one.
const RESUME_TICKS: u64 = 120;
/// Separate tears that start within this many ticks are reported as one.
const MERGE_TICKS: u64 = 12;
/// The ticks for which a cloth stays ready to tear, after the last sign that it might.
const WATCH_TICKS: u32 = 90;

#[derive(Clone, Default)]
pub struct Damage {
    /// Not yet applied.
    pub cuts: Vec<Blade>,
    /// The parameters of the tick just run, if the cloth can tear and has not yet been checked for it.
    unchecked_tick: Option<(StretchRecord, MembraneRecord)>,
    /// The ticks for which it stays ready to tear. Lines and yarns cannot, so its triangles then take all its tension.
    watch_ticks: u32,
    /// Not yet reported.
    pub events: Vec<Event>,
    pub problem: Option<Diagnostic>,
    last_tear_tick: Option<u64>,
    last_report_tick: u64,
    is_out_of_capacity: bool,
}

impl Damage {
    /// To be called after each tick, and whenever something may be about to tear the cloth.
    pub fn watch(&mut self, is_threatened: bool) {
        self.watch_ticks = if is_threatened { WATCH_TICKS } else { self.watch_ticks.saturating_sub(1) };
    }

    pub fn is_watched(&self) -> bool {
        self.watch_ticks > 0
    }

    /// Takes the record with which the solver is about to run.
    pub fn begin_run(&mut self, record: &BodyRecord, has_blast: bool) {
        let can_tear = self.is_watched() && record.has_flag(USES_TRIANGLES) && !record.has_flag(USES_YARNS);
        self.unchecked_tick = (record.substeps > 0 && can_tear).then_some((record.stretch, record.membrane));
        if has_blast {
            self.watch(true);
        }
    }
}

impl Deformable {
    /// Queues a cut. A soft body cannot be cut, and ignores it.
    pub fn cut(&mut self, blade: Blade) {
        if let Some(cloth) = self.cloth_mut() {
            cloth.damage.cuts.push(blade);
        }
    }

    /// Whether [`Self::split`] may have anything to do.
    pub fn may_split(&self) -> bool {
        self.cloth().is_some_and(|Cloth { damage, .. }| {
            let may_have_torn = damage.unchecked_tick.is_some() && self.summary.strain > MIN_TEARING_STRAIN;
            (may_have_torn || !damage.cuts.is_empty()) && !self.diverged && !damage.is_out_of_capacity
        })
    }

    /// How much of the solver's [`Capacity`] it uses.
    pub fn cost(&self) -> u64 {
        let each = match self.topology.elements {
            Elements::Grid(_) => self.cloth().map_or(1, |it| capacity::grid_particle_cost(&it.spec)),
            Elements::Faces(_) => capacity::FACE_MESH_PARTICLE_COST,
            Elements::Tetrahedra(_) => capacity::SOFT_BODY_PARTICLE_COST,
        };
        u64::from(self.particle_count()) * each
    }

    /// Applies tears and cuts, given the current particles. Returns those of the new topology, if there is one.
    /// It must fit in `capacity` beside what other bodies have `used`.
    pub fn split(
        &mut self,
        mut particles: Vec<Particle>,
        tick: u64,
        (capacity, used): (&Capacity, u64),
        hierarchy: &Hierarchy,
    ) -> Option<Vec<Particle>> {
        let strength = self.cloth()?.strength();
        let Kind::Cloth(Cloth { stencil, damage, .. }) = &mut self.kind else { return None };
        let topology = &*self.topology;
        let failed = damage.unchecked_tick.take().filter(|_| strength.is_some());
        let failed = failed.map(|it| cohesive_zone::failed_edges(topology, stencil, &particles, &it));
        let (failed, cuts) = (failed.unwrap_or_default(), std::mem::take(&mut damage.cuts));
        if failed.is_empty() && cuts.is_empty() {
            return None;
        }
        let event = |kind: EventKind, force: f32, position: Vec3| Event {
            tick: 0,
            kind,
            entity: self.name.to_string(),
            force,
            torque: None,
            position,
        };
        let mut faces = faces_of(topology)?;
        let (mut events, mut is_changed) = (Vec::new(), false);
        if !failed.is_empty() {
            let tear = Tear::new(&faces, &particles, &failed, topology.spacing.min_element());
            let is_resumed = damage.last_tear_tick.replace(tick).is_none_or(|last| tick > last + RESUME_TICKS);
            if is_resumed || (tear.is_new_tear && tick > damage.last_report_tick + MERGE_TICKS) {
                damage.last_report_tick = tick;
                let factor = |edge: &Edge| stencil.factors.as_ref().map_or(1.0, |it| least(&it.strength, edge.ends));
                let width: f32 = failed.iter().map(|(edge, _)| edge.width * factor(edge)).sum();
                let force = width * strength.unwrap_or_default();
                events.push(event(EventKind::Tear, force, self.origin + tear.position));
            }
            (faces, particles, is_changed) = (Cow::Owned(tear.faces), tear.particles, true);
        }
        for blade in cuts {
            if let Some((split, position)) = blade.cut(topology, &faces, &particles, self.origin) {
                events.push(event(EventKind::Break, 0.0, position));
                particles = split.parents.iter().map(|&parent| particles[parent]).collect();
                (faces, is_changed) = (Cow::Owned(split.faces), true);
            }
        }
        if !is_changed {
            return None;
        }
        if !capacity.admits(used + particles.len() as u64 * capacity::FACE_MESH_PARTICLE_COST) {
            let cause = format!(
                "\"{}\" cannot tear or be cut further: this GPU's buffers hold {} particles, with each of its own counted as {}",
                self.name,
                capacity.particles,
                capacity::FACE_MESH_PARTICLE_COST
            );
            damage.problem = Some(Diagnostic::error(cause, "give the scene's cloth fewer particles"));
            damage.is_out_of_capacity = true;
            return None;
        }
        damage.events.extend(events);
        part_lips(&faces, &mut particles, topology.positions.len());
        let topology = topology.with_faces(faces.into_owned());
        self.set_topology(topology, hierarchy);
        Some(particles)
    }
}

/// Draws each particle that has just been split a little way into its own faces. Contact can tell two sides apart only
/// where they start apart. The particles from `first_new` on are the copies.
fn part_lips(faces: &FaceMesh, particles: &mut [Particle], first_new: usize) {
    const FRACTION: f32 = 0.01;
    let place = |particle: &Particle| particle.position.to_array().map(f32::to_bits);
    let places: BTreeSet<_> = particles[first_new..].iter().map(place).collect();
    let mut sums = BTreeMap::<usize, Vec4>::new();
    for face in faces.iter() {
        let corners = || face.clone().map(|corner| faces.particle(corner));
        for particle in corners().filter(|&particle| places.contains(&place(&particles[particle]))) {
            let offsets = corners().map(|other| (particles[other].position - particles[particle].position).extend(1.0));
            *sums.entry(particle).or_default() += offsets.sum::<Vec4>();
        }
    }
    sums.into_iter().for_each(|(particle, sum)| particles[particle].position += sum.truncate() * (FRACTION / sum.w));
}

fn faces_of(topology: &Topology) -> Option<Cow<'_, FaceMesh>> {
    match &topology.elements {
        Elements::Grid(grid) => Some(Cow::Owned(FaceMesh::from_grid(*grid, &topology.positions))),
        Elements::Faces(faces) => Some(Cow::Borrowed(faces)),
        Elements::Tetrahedra(_) => None,
    }
}
