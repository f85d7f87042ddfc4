//! Ties: constraints that hold a point of a body's material, and leave its particles free. They are the stitches of
//! [`seams`] and of pins on other bodies, the ends of ropes, and [`rings`].
//!
//! The list is built afresh for each run of the solver, so it follows any edit, tear or command. Bodies that share a tie
//! are in one island.
//!
//! `sim/ties/` solves them in one pass, after a substep's elastic forces and before its contacts.

mod material_point;
mod rings;
mod schedule;
mod seams;

use super::Deformables;
use super::batch::Environment;
use super::body::Deformable;
use super::cloth::Loads;
use super::coupling::MEAN_VELOCITY_FRACTION;
use super::solver::Solver;
use super::solver::tie_records::{ROPE_END, RopeResponse, STITCH, TieBatch, TieRecord, TieTerm};
use crate::hierarchy::Hierarchy;
use crate::rigid::RigidWorld;
use crate::ropes::{Ropes, TieModel, TieOutcome, TiedEnd};
use crate::{Event, TICK_SECONDS};
use glam::Vec3;
use halyard_core::Diagnostic;
use material_point::{Locator, MaterialPoint, MaterialPoints, Surroundings};
use seams::{Seam, StitchOutcome};
use std::collections::BTreeMap;
use std::sync::Arc;

/// The numbers that are left out between two rows of stitches, so that their ends are not taken for neighbours.
const STITCH_NUMBER_GAP: u32 = 2;

#[derive(Clone, Default)]
pub struct Ties {
    /// In node order.
    seams: Vec<Seam>,
    points: MaterialPoints,
    /// Events with no place yet, each with a body and a point of its rest pose.
    rips: Vec<(Event, usize, Vec3)>,
    /// Not yet reported.
    pub events: Vec<Event>,
}

/// What the result of a record is for.
pub enum Purpose {
    None,
    Stitch { seam: usize, stitch: usize },
    RopeEnd { body: usize, end: TiedEnd, model: Box<TieModel> },
    Ring { body: usize, ring: usize },
}

struct Builder<'a> {
    bodies: &'a [Deformable],
    environment: &'a Environment<'a>,
    locator: Locator<'a>,
    batch: TieBatch,
    purposes: Vec<Purpose>,
    stitch_number: u32,
}

fn terms(body: usize, particles: &[(u32, f32)], scale: f32) -> impl Iterator<Item = TieTerm> {
    particles.iter().map(move |&(particle, weight)| TieTerm { body: body as u32, particle, weight: weight * scale })
}

/// The most metres by which a cloth tightens in the coming tick. The stretch that its substeps leave unsolved falls with the
/// square of their count.
fn shrinkage(body: &Deformable) -> f32 {
    let unsolved = (body.summary.strain_before_limit - body.summary.elastic_strain).max(0.0);
    let ratio = (body.last_substeps as f32 / body.substep_count() as f32).min(1.0);
    unsolved * (1.0 - ratio * ratio) * body.topology.bounds[0].distance(body.topology.bounds[1])
}

impl Builder<'_> {
    /// The last `record.patch_count` of the terms are its patch.
    fn add(&mut self, record: TieRecord, terms: impl IntoIterator<Item = TieTerm>, purpose: Purpose) {
        let first_term = self.batch.terms.len() as u32;
        self.batch.terms.extend(terms);
        let term_count = self.batch.terms.len() as u32 - first_term - record.patch_count;
        self.batch.records.push(TieRecord { first_term, term_count, ..record });
        self.purposes.push(purpose);
    }

    /// Finds a stitch's two points, and exempts the faces around them from meeting each other.
    fn mark_stitch(&mut self, bodies: [usize; 2], points: [Vec3; 2]) -> [Arc<MaterialPoint>; 2] {
        self.stitch_number += 1;
        [0, 1].map(|side| {
            let found = self.locator.locate(bodies[side], points[side], Surroundings::Contact);
            let particles = found.weights.iter().chain(&found.surroundings);
            let marks = particles.map(|&(particle, _)| [bodies[side] as u32, particle, self.stitch_number]);
            self.batch.stitch_marks.extend(marks);
            found
        })
    }

    fn add_stitch(&mut self, bodies: [usize; 2], sides: [&[(u32, f32)]; 2], record: TieRecord, purpose: Purpose) {
        let mut all: Vec<_> = terms(bodies[0], sides[0], 1.0).collect();
        // At the tip of a dart, the two sides share particles.
        for term in terms(bodies[1], sides[1], -1.0) {
            match all.iter_mut().find(|it| (it.body, it.particle) == (term.body, term.particle)) {
                Some(same) => same.weight += term.weight,
                None => all.push(term),
            }
        }
        let point = self.bodies[bodies[0]].origin - self.bodies[bodies[1]].origin;
        self.add(TieRecord { kind: STITCH, point, ..record }, all, purpose);
    }

    fn add_seam(&mut self, index: usize, seam: &Seam) {
        if seam.is_broken() || seam.pair.cloths.iter().any(|&body| self.bodies[body].diverged) {
            return;
        }
        self.stitch_number += STITCH_NUMBER_GAP;
        for (stitch, &(points, _)) in seam.stitches.iter().enumerate() {
            let [first, second] = self.mark_stitch(seam.pair.cloths, points);
            if !seam.is_ripped[stitch] {
                let purpose = Purpose::Stitch { seam: index, stitch };
                self.add_stitch(seam.pair.cloths, [&first.weights, &second.weights], TieRecord::default(), purpose);
            }
        }
    }

    /// A pin that was authored away from the other body keeps within that distance of it.
    fn add_pins(&mut self, index: usize) {
        let body = &self.bodies[index];
        for pin in body.attachments.stitched_pins.iter().filter(|_| !body.diverged) {
            let anchor = &body.attachments.anchors[pin.anchor];
            let Some(holder) = anchor.node.and_then(|node| self.body_at(node)) else { continue };
            let own = body.topology.positions[pin.particle as usize];
            let [_, held] = self.mark_stitch([index, holder], [own, anchor.anchor_from_body.transform_point(own)]);
            let record = TieRecord { slack: held.distance, is_pin: 1, ..TieRecord::default() };
            self.add_stitch([index, holder], [&[(pin.particle, 1.0)], &held.weights], record, Purpose::None);
        }
    }

    /// `None` if it has diverged.
    fn body_at(&self, node: usize) -> Option<usize> {
        self.bodies.binary_search_by_key(&node, |body| body.node).ok().filter(|&body| !self.bodies[body].diverged)
    }

    fn add_rope_end(&mut self, end: TiedEnd, ticking: bool) {
        let Environment { ropes, hierarchy, rigid, .. } = self.environment;
        let Some(index) = self.body_at(end.node) else { return };
        let (body, point) = (&self.bodies[index], self.locator.locate(index, end.offset, Surroundings::Patch));
        let of_body = [body.mass(), shrinkage(body)].map(f64::from);
        let model = if ticking { ropes.tie_model(end, of_body, hierarchy, rigid) } else { TieModel::default() };
        let record = TieRecord {
            kind: ROPE_END,
            point: (model.path[0] - body.origin.as_dvec3()).as_vec3(),
            velocity: (model.path[1] - model.path[0]).as_vec3() / TICK_SECONDS,
            axis: model.axis.as_vec3(),
            force: model.force.as_vec3(),
            recent_force: model.force.as_vec3(),
            slack: model.slack as f32,
            patch_count: point.surroundings.len() as u32,
            rope: RopeResponse {
                taut_stiffness: model.taut_stiffness as f32,
                sagging_stiffness: model.sagging_stiffness as f32,
                transverse_stiffness: model.transverse_stiffness as f32,
                damping_time: model.damping_time as f32,
                tension: model.tension as f32,
                far_inverse_mass: model.far_inverse_mass as f32,
                winch_reserve: model.winch_reserve as f32,
                hauled: model.hauled as f32,
                far_acceleration: model.far_gain as f32 / TICK_SECONDS,
                far_shift: 0.0,
                far_speed: -MEAN_VELOCITY_FRACTION * model.far_gain as f32,
            },
            ..TieRecord::default()
        };
        let all = terms(index, &point.weights, 1.0).chain(terms(index, &point.surroundings, 1.0));
        self.add(record, all, Purpose::RopeEnd { body: index, end, model: model.into() });
    }
}

impl Deformables {
    /// Lists the ties of one run of the solver, and notes in each body how it is tied.
    pub(super) fn tie_batch(&mut self, environment: &Environment, ticking: bool) -> (TieBatch, Vec<Purpose>) {
        let locator = Locator::new(&self.list, std::mem::take(&mut self.ties.points));
        let (batch, purposes) = Default::default();
        let mut builder = Builder { bodies: &self.list, environment, locator, batch, purposes, stitch_number: 0 };
        self.ties.seams.iter().enumerate().for_each(|(index, seam)| builder.add_seam(index, seam));
        builder.stitch_number += STITCH_NUMBER_GAP;
        (0..self.list.len()).for_each(|index| builder.add_pins(index));
        environment.ropes.tied_ends().for_each(|end| builder.add_rope_end(end, ticking));
        builder.add_rings();
        let Builder { locator, mut batch, purposes, .. } = builder;
        self.ties.points = locator.found;

        self.list.iter_mut().for_each(|body| body.tied = Tied::default());
        if !batch.records.is_empty() {
            batch.make_schedule(self.list.len());
        }
        for tie in &batch.records {
            for term in batch.terms_of(tie) {
                let body = &mut self.list[term.body as usize];
                let piece = body.topology.pieces.of(term.particle as usize);
                body.tied.has_stitches |= tie.kind == STITCH;
                body.tied.has_ropes |= tie.kind == ROPE_END;
                if tie.kind != ROPE_END && !body.tied.pieces.contains(&piece) {
                    body.tied.pieces.push(piece);
                }
            }
        }
        self.note_loads(&batch, &purposes, environment.rigid);
        (batch, purposes)
    }

    /// A change in the count of substeps changes a tie's stiffness, and would jolt a heavy thing that hangs by it. So a
    /// cloth must know of one, as of a body that rests on it.
    fn note_loads(&mut self, batch: &TieBatch, purposes: &[Purpose], rigid: &RigidWorld) {
        let soft = |body: &Deformable| body.cloth().is_none().then(|| (body.mass(), body.velocity));
        let on_ropes = purposes.iter().filter_map(|purpose| {
            let Purpose::RopeEnd { body, model, .. } = purpose else { return None };
            let load = match self.list.binary_search_by_key(&model.far_node?, |body| body.node) {
                Ok(other) => soft(&self.list[other]),
                Err(_) => rigid.body(model.far_node?).map(|it| (it.mass() as f32, it.linvel().as_vec3())),
            };
            Some((*body, load?))
        });
        let pairs = batch.links().flat_map(|[one, other]| [(one, other), (other, one)]);
        let pinned = pairs.filter_map(|(body, other)| Some((body, soft(&self.list[other])?)));
        for (body, (mass, velocity)) in on_ropes.chain(pinned).collect::<Vec<_>>() {
            let body = &mut self.list[body];
            if mass > body.mass() {
                let loads = &mut body.tied.loads;
                loads.mass = loads.mass.max(mass);
                loads.energy = loads.energy.max(0.5 * mass * velocity.distance_squared(body.velocity));
            }
        }
    }

    /// Applies what the GPU found of the ties. With `ticked` false they were only measured.
    pub(super) fn apply_ties(
        &mut self,
        (purposes, records): (&[Purpose], &[TieRecord]),
        ticked: bool,
        hierarchy: &mut Hierarchy,
        rigid: &mut RigidWorld,
        ropes: &mut Ropes,
    ) {
        let (mut places, mut seams, mut ends) = (Vec::new(), BTreeMap::<_, Vec<_>>::new(), Vec::new());
        for (purpose, record) in purposes.iter().zip(records) {
            match *purpose {
                Purpose::Stitch { seam, stitch } => {
                    let bodies = self.ties.seams[seam].pair.cloths.map(|body| &self.list[body]);
                    if !bodies.iter().any(|body| body.diverged) {
                        let force = (ticked && !bodies[0].rest.is_asleep).then(|| record.impulse / TICK_SECONDS);
                        let gap = (record.measured + record.point).length();
                        seams.entry(seam).or_default().push(StitchOutcome { stitch, force, gap });
                    }
                }
                Purpose::RopeEnd { body, end, .. } if self.list[body].diverged => ropes.unload_tie(end),
                Purpose::RopeEnd { body, end, ref model } => {
                    let position = self.list[body].origin.as_dvec3() + record.measured.as_dvec3();
                    if !ticked {
                        places.push((end, position));
                        continue;
                    }
                    let outcome = TieOutcome {
                        position,
                        body_mass: self.list[body].mass().into(),
                        mean_force: (record.impulse / TICK_SECONDS).as_dvec3(),
                        recent_force: record.recent_force.as_dvec3(),
                        far_shift: record.rope.far_shift.into(),
                        far_speed: f64::from(record.rope.far_speed)
                            - f64::from(1.0 - MEAN_VELOCITY_FRACTION) * model.far_gain,
                    };
                    ends.push((end, &**model, outcome));
                }
                Purpose::Ring { body, ring } if !self.list[body].diverged => {
                    self.list[body].place_ring(ring, record, ticked, ropes);
                }
                Purpose::Ring { .. } | Purpose::None => {}
            }
        }
        if !ends.is_empty() {
            ropes.finish_ties(&ends, hierarchy, rigid);
        }
        ropes.locate_ties(&places, hierarchy, rigid);
        for (index, outcomes) in seams {
            let seam = &mut self.ties.seams[index];
            if let Some((event, stitch)) = seam.finish_tick(&outcomes) {
                self.ties.rips.push((event, seam.pair.cloths[0], seam.stitches[stitch].0[0]));
            }
        }
    }

    /// Gives the events of seams that have just ripped their places, which takes their cloths' particles.
    pub(super) fn report_rips(&mut self, solver: &Solver) -> Result<(), Diagnostic> {
        for (event, index, rest_point) in std::mem::take(&mut self.ties.rips) {
            let (body, particles) = (&self.list[index], solver.read_body(index)?);
            let place = body.topology.nearest_particle(rest_point).map_or(Vec3::ZERO, |it| particles[it].position);
            self.ties.events.push(Event { position: body.origin + place, ..event });
        }
        Ok(())
    }
}

/// How a body is tied in the current or last run of the solver.
#[derive(Clone, Default)]
pub struct Tied {
    pub has_stitches: bool,
    pub has_ropes: bool,
    /// Those that have stitches or rings.
    pub pieces: Vec<u32>,
    /// Of the heavier bodies that it is tied to.
    pub loads: Loads,
}

impl Tied {
    pub fn is_held(&self) -> bool {
        self.has_ropes || !self.pieces.is_empty()
    }
}
