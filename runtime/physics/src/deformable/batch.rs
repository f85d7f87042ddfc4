//! Builds the solver's inputs for one tick.

use super::body::{Deformable, Kind};
use super::cloth::Loads;
use super::collision::pairs;
use super::collision::shapes::ShapeList;
use super::coupling::{Coupling, CouplingTarget};
use super::solver::Batch;
use super::solver::records::{
    ANCHORS_STILL, BlastRecord, BodyRecord, CollisionRecord, HAS_FREE_PIECE, KinematicShape, NO_INDEX, PINNED_TO_PROXY,
    TeleportRecord, ZoneRecord,
};
use super::substeps::SubstepDemand;
use super::{Deformables, substeps};
use crate::TICK_SECONDS;
use crate::air::wind::{self, Air};
use crate::grab::Grab;
use crate::hierarchy::Hierarchy;
use crate::rigid::RigidWorld;
use crate::ropes::Ropes;
use glam::Vec3;
use halyard_core::Diagnostic;
use halyard_scene::Settings;

/// A ground height that nothing reaches.
const NO_GROUND: f32 = -1e12;
/// In m/s. A blast that moves particles faster than this is beyond the solver.
const MAX_BLAST_SPEED: f32 = 30.0;
/// In m/s, as in `sim/attachments/grab.wgsl`.
const MAX_GRAB_SPEED: f32 = 12.0;

/// The rest of the world, as cloths and soft bodies see it in a tick.
pub struct Environment<'a> {
    pub tick: u64,
    pub settings: &'a Settings,
    pub air: &'a Air,
    pub hierarchy: &'a Hierarchy,
    pub rigid: &'a RigidWorld,
    pub ropes: &'a Ropes,
    pub grab: Option<&'a Grab>,
}

impl Deformables {
    /// With `ticking` false no time passes: the GPU only applies teleports, resets and one blast, and measures.
    pub fn batch(&mut self, environment: &Environment, ticking: bool) -> (Batch, Vec<Coupling>) {
        let Environment { air, hierarchy, rigid, .. } = *environment;
        let mut list = ShapeList::new(environment, ticking, self.list.len());
        let mut ranges = Vec::with_capacity(self.list.len());
        for (index, body) in self.list.iter().enumerate() {
            let first = list.shapes.len();
            list.add_anchors(index, body);
            let colliders = list.shapes.len();
            let meshes =
                if ticking && !body.diverged { list.add_colliders(index, body, &mut self.mesh_colliders) } else { 0 };
            ranges.push([first, colliders, list.shapes.len() - meshes, meshes]);
        }
        let ShapeList { couplings, shapes, has_sharp_colliders, .. } = list;
        let paired = if ticking { pairs::find(&self.list) } else { vec![Vec::new(); self.list.len()] };
        if ticking {
            self.prepare_for_tick(&couplings, environment);
        }
        let counts = self.substep_counts(&couplings, &paired);
        let querying = (0..self.list.len()).filter(|&index| !paired[index].is_empty());
        let query_interval = querying.map(|index| pairs::query_interval(&self.list[index], counts[index])).min();
        let query_interval = query_interval.unwrap_or(1);

        let (mut pairs, mut frames) = (Vec::new(), Vec::with_capacity(self.list.len()));
        let mut zones = vec![ZoneRecord::default()];
        let blast = self.blasts.pop_front();
        let goal = environment.grab.map(|grab| grab.goal);
        let last_goal = if ticking { std::mem::replace(&mut self.last_grab_goal, goal) } else { goal };
        let hand_velocity = goal.zip(last_goal).map_or(Vec3::ZERO, |(goal, last)| (goal - last) / TICK_SECONDS);
        let hand_velocity = hand_velocity.clamp_length_max(MAX_GRAB_SPEED);
        let complete_record = |(index, body): (usize, &Deformable)| {
            let [first, colliders, end, meshes] = ranges[index];
            let mut record = body_record(body, environment, counts[index]);
            record.substeps *= u32::from(ticking && !body.diverged);
            let others = paired[index].iter().map(|&other| &self.list[other]);
            let seconds = query_interval as f32 * record.dt;
            record.collision = CollisionRecord {
                first_shape: first as u32,
                anchor_count: (colliders - first) as u32,
                shape_count: (end - first) as u32,
                mesh_count: meshes as u32,
                first_pair: pairs.len() as u32,
                pair_count: paired[index].len() as u32,
                query_interval,
                query_margin: pairs::query_margin(body, others, &shapes[first..end + meshes], seconds),
                ..record.collision
            };
            pairs.extend(paired[index].iter().map(|&other| pairs::record(body, other, &self.list[other])));
            record.flags |= anchor_flags(&shapes[first..colliders]);
            let is_grabbed = record.grab.max_delta_velocity > 0.0;
            let hand =
                is_grabbed.then(|| (body.topology.pieces.of(record.grab.particle as usize) as usize, hand_velocity));
            if body.add_frames(&mut frames, &shapes[first..colliders], hand, hierarchy) {
                record.flags |= HAS_FREE_PIECE;
            }
            if record.substeps > 0 && !air.zones.is_empty() {
                record.first_zone = add_zones(&mut zones, body, air);
            }
            if let Some(blast) = &blast {
                record.blast = blast_record(blast, body);
            }
            record
        };
        let bodies: Vec<_> = self.list.iter().enumerate().map(complete_record).collect();
        for (body, record) in self.list.iter_mut().zip(&bodies) {
            if record.substeps > 0 {
                body.last_substeps = record.substeps;
            }
            if let Some(cloth) = body.cloth_mut() {
                cloth.damage.begin_run(record, blast.is_some());
            }
        }
        let proxy = |coupling: &Coupling| self.proxy(coupling, counts[coupling.deformables[0]], hierarchy, rigid);
        let proxies = couplings.iter().map(proxy).collect();
        let wind = wind::record(&air.wind, environment.settings.air_density);
        let mesh_colliders = self.mesh_colliders.list.clone();
        (Batch { bodies, frames, shapes, proxies, pairs, mesh_colliders, wind, zones, has_sharp_colliders }, couplings)
    }

    /// Chooses how each body is solved in this tick, given what holds it and the dynamic rigid bodies that act on it.
    fn prepare_for_tick(&mut self, couplings: &[Coupling], Environment { rigid, hierarchy, .. }: &Environment) {
        let mut loads = vec![Loads::default(); self.list.len()];
        for coupling in couplings {
            let CouplingTarget::RigidBody(node) = coupling.target else { continue };
            let Some(load) = rigid.body(node) else { continue };
            let (mass, velocity) = (load.mass() as f32, load.linvel().as_vec3());
            for &index in &coupling.deformables {
                let (body, loads) = (&self.list[index], &mut loads[index]);
                loads.mass = loads.mass.max(mass);
                loads.energy = loads.energy.max(0.5 * mass * velocity.distance_squared(body.velocity));
                loads.hangs_from_it |= coupling.is_pinned_to
                    && mass > body.mass()
                    && body.attachments.is_pinned_to_other_than(&hierarchy.nodes[node].name);
            }
        }
        for (body, loads) in self.list.iter_mut().zip(loads) {
            let is_too_stiff = match &mut body.kind {
                Kind::Cloth(cloth) => cloth.prepare_for_tick(&body.topology, loads),
                Kind::SoftBody(soft_body) => soft_body.prepare_for_tick(body.attachments.is_clamped(hierarchy)),
            };
            if !std::mem::replace(&mut body.is_too_stiff, is_too_stiff) && is_too_stiff {
                self.warnings.push(too_stiff(body));
            }
        }
    }

    fn substep_counts(&self, couplings: &[Coupling], paired: &[Vec<usize>]) -> Vec<u32> {
        let demand = |(body, others): (&Deformable, &Vec<usize>)| {
            let is_fixed = body.cloth().is_some_and(|cloth| cloth.spec.substeps.is_some());
            let contacts = (!is_fixed && !others.is_empty()).then(|| pairs::contact_demand(body));
            SubstepDemand { material: body.substep_count(), contacts }
        };
        let demands: Vec<_> = self.list.iter().zip(paired).map(demand).collect();
        let coupled = couplings.iter().flat_map(|it| it.deformables.iter().map(|&body| [body, it.deformables[0]]));
        let touching = paired.iter().enumerate().flat_map(|(body, others)| others.iter().map(move |&it| [body, it]));
        substeps::counts(&demands, coupled.chain(touching))
    }
}

fn too_stiff(body: &Deformable) -> Diagnostic {
    let (limit, remedy) = match body.kind {
        Kind::Cloth(_) => (substeps::MAX_FOR_CLOTH, "give it fewer particles, or less stiffness"),
        Kind::SoftBody(_) => {
            (substeps::MAX_FOR_SOFT_BODY, "raise `cell_size`, lower `poisson_ratio`, or use a `Dynamic` body")
        }
    };
    let cause = format!(
        "\"{}\" is too stiff for the limit of {limit} substeps a tick, so it gives more than its material would",
        body.name
    );
    Diagnostic::warning(cause, remedy)
}

fn anchor_flags(anchors: &[KinematicShape]) -> u32 {
    if anchors.iter().any(|anchor| anchor.proxy != NO_INDEX) {
        PINNED_TO_PROXY
    } else if anchors.iter().all(|anchor| anchor.velocity == Vec3::ZERO && anchor.rotation == anchor.end_rotation) {
        ANCHORS_STILL
    } else {
        0
    }
}

/// Appends the zones that may touch a body and a terminator, and returns where they start.
/// `zones` must begin with a terminator, which is the empty list.
fn add_zones(zones: &mut Vec<ZoneRecord>, body: &Deformable, air: &Air) -> u32 {
    let (first, bounds) = (zones.len(), [body.summary.min, body.summary.max].map(|corner| body.origin + corner));
    zones.extend(air.zones.overlapping(bounds).map(|zone| zone.record(body.origin)));
    if zones.len() == first {
        return 0;
    }
    zones.push(ZoneRecord::default());
    first as u32
}

fn blast_record(blast: &super::Blast, body: &Deformable) -> BlastRecord {
    let mass_per_square_metre = match &body.kind {
        Kind::Cloth(cloth) => cloth.material.density,
        Kind::SoftBody(soft_body) => soft_body.spec.density * libm::cbrtf(body.topology.area),
    };
    let speed = (blast.impulse_per_square_metre / mass_per_square_metre).clamp(-MAX_BLAST_SPEED, MAX_BLAST_SPEED);
    BlastRecord { center: blast.center - body.origin, radius: blast.radius, speed, padding: [0; 3] }
}

/// The part of a body's record that does not depend on other bodies.
fn body_record(body: &Deformable, environment: &Environment, substeps: u32) -> BodyRecord {
    let (spec, air) = (body.spec(), environment.air);
    let dt = TICK_SECONDS / substeps as f32;
    let phase = air.field.phase_at(&air.wind, body.origin);
    let mut record = BodyRecord {
        gravity: environment.settings.gravity,
        weight_ratio: 1.0,
        origin: body.origin,
        flags: body.flags,
        broad_eddies: phase.broad_eddies,
        gust_phase: phase.gust,
        fine_eddies: phase.fine_eddies,
        wind_response: spec.wind_response(),
        dt,
        inv_dt: 1.0 / dt,
        substeps,
        start_time: environment.tick as f32 * TICK_SECONDS,
        velocity: body.velocity,
        density: body.density(),
        teleport: TeleportRecord {
            rotation: body.teleport.rotation.to_array(),
            translation: body.teleport.translation,
            padding: 0,
        },
        grab: environment.grab.and_then(|grab| body.grab_record(grab, dt)).unwrap_or_default(),
        collision: CollisionRecord {
            thickness: spec.clearance(),
            friction: body.friction(),
            ground_height: NO_GROUND,
            ..CollisionRecord::default()
        },
        ..BodyRecord::default()
    };
    match &body.kind {
        Kind::Cloth(cloth) => cloth.fill_record(&body.topology, &mut record),
        Kind::SoftBody(soft_body) => soft_body.fill_record(&mut record),
    }
    record
}
