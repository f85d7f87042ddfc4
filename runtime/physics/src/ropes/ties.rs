//! A rope's side of an end that is tied to a cloth or a soft body.
//!
//! The two solvers take turns, each with a model of the other. The rope goes first, with that end free under the force
//! that the material last gave it. The GPU then solves the material against a [`TieModel`]: a spring about the path that
//! the end took. Last, the end is put where the material is, and what hangs from the other end is given its drift.

use super::Ropes;
use super::placement::following::PoseOf;
use super::rope::{Attachment, Rope, Target};
use super::solver::body_proxy::dynamic_host;
use crate::TICK_SECONDS;
use crate::hierarchy::{Hierarchy, Node};
use crate::rigid::{ROUND_SECONDS, RigidWorld, inertia_at};
use glam::{DVec3, Vec3};
use halyard_core::digest::Digest;
use halyard_scene::End;
use std::collections::BTreeMap;
use std::ops::Range;

const TICK: f64 = TICK_SECONDS as f64;
/// Metres in which something of unknown stiffness is taken to shed its load. Too soft a guess is stable.
const UNLOADING_DISTANCE: f64 = 0.05;
/// The cosine of the angle past which a rope has turned a corner, and no longer follows its end sideways.
const CORNER_COSINE: f64 = 0.8;

/// The state of an end whose place on the material is known.
#[derive(Clone)]
pub struct Tie {
    /// What it was found for.
    end: End,
    /// Where the material has jumped to, until the rope has followed.
    jump: Option<DVec3>,
    /// On the rope, as the last tick ended.
    force: DVec3,
    /// As this tick began: the end's velocity, and the speed of the other end along the rope towards it.
    start_velocity: DVec3,
    far_start_speed: f64,
    /// Of the whole cloth or soft body.
    body_mass: f64,
}

impl Tie {
    /// Inertia with no weight, which stands for the material's stiffness within a tick.
    fn added_mass(&self) -> f64 {
        self.force.length() * TICK * TICK / (2.0 * UNLOADING_DISTANCE)
    }
}

/// An end of a rope that is tied to the material of `node`.
#[derive(Clone, Copy)]
pub struct TiedEnd {
    /// An index into the list of ropes.
    rope: usize,
    side: usize,
    pub node: usize,
    pub offset: Vec3,
}

/// How a rope acts on the material in one tick. `RopeResponse` in `sim/ties/ties.wgsl` documents most of it.
#[derive(Clone, Copy, Default)]
pub struct TieModel {
    /// The end's place at the start and the end of the tick, and its pull while it keeps to that path.
    pub path: [DVec3; 2],
    pub force: DVec3,
    pub axis: DVec3,
    pub slack: f64,
    pub taut_stiffness: f64,
    pub sagging_stiffness: f64,
    pub transverse_stiffness: f64,
    pub damping_time: f64,
    pub tension: f64,
    pub far_inverse_mass: f64,
    /// The pull that its winch could add before it stalls, and the metres of its latest hauling that it then gives back.
    pub winch_reserve: f64,
    pub hauled: f64,
    /// The speed towards this end that a free or dynamic other end gained in the tick.
    pub far_gain: f64,
    /// The dynamic body, cloth or soft body at the other end.
    pub far_node: Option<usize>,
    far_body: Option<FarBody>,
}

impl TieModel {
    /// The metres that its winch was too weak to haul, which the rope could not know until the material had answered.
    fn overhaul(&self, outcome: &TieOutcome) -> f64 {
        let stretch = self.axis.dot(self.path[1] - outcome.position) - outcome.far_shift;
        let when_taut = self.slack + self.winch_reserve / self.taut_stiffness;
        (stretch - when_taut.min(self.winch_reserve / self.sagging_stiffness)).max(0.0).min(self.hauled)
    }
}

/// A dynamic body at the other end.
#[derive(Clone, Copy)]
struct FarBody {
    node: usize,
    /// The changes of its velocity and its spin for each N·s of added pull.
    response: [DVec3; 2],
    arm: DVec3,
}

/// What the material did in a tick.
pub struct TieOutcome {
    pub position: DVec3,
    pub body_mass: f64,
    /// On the material: through the tick, and as it ended.
    pub mean_force: DVec3,
    pub recent_force: DVec3,
    pub far_shift: f64,
    pub far_speed: f64,
}

impl Rope {
    fn tie(&self, side: usize) -> Option<&Tie> {
        let attachment = self.attachments[side].as_ref().filter(|it| matches!(it.target, Target::Deformable(_)))?;
        self.coupling.ties[side].as_ref().filter(|tie| tie.end == attachment.end)
    }

    /// Where an end that is tied to the material of `node` belongs. Until that has been found, it is where it was authored.
    pub(super) fn tie_point(&self, side: usize, node: &Node, pose_of: PoseOf) -> Option<DVec3> {
        let attachment = self.attachments[side].as_ref()?;
        Some(match self.tie(side) {
            Some(tie) => tie.jump.unwrap_or(attachment.last_position),
            None if self.has_run => attachment.last_position,
            None => pose_of(node).transform_point(attachment.end.offset.as_dvec3()),
        })
    }

    pub(super) fn is_tied_to_material(&self) -> bool {
        self.targets().iter().any(|target| matches!(target, Some(Target::Deformable(_))))
    }

    /// Takes the material's drift out of its stretch. Short steps must mend that as a misfit, or it would throw the end.
    pub(super) fn forget_drift(&mut self) {
        if self.is_tied_to_material() {
            for segment in &mut self.chain.segments {
                segment.stretch = segment.stretch.min(segment.tension * segment.length / self.material.axial_stiffness);
            }
        }
    }

    pub(super) fn is_tied_to(&self, entity: &str) -> bool {
        (0..2).any(|side| self.tie(side).is_some_and(|tie| tie.end.entity == entity))
    }

    /// Call after the air has set the particles' forces.
    pub(super) fn begin_ties(&mut self) {
        for side in 0..2 {
            self.coupling.ties[side] =
                self.tie(side).map(|tie| Tie { far_start_speed: self.far_speed(side), ..tie.clone() });
            let (Some(tie), end) = (&mut self.coupling.ties[side], self.chain.end_particle(side)) else { continue };
            let particle = &mut self.chain.particles[end];
            particle.force += tie.force;
            particle.added_mass += tie.added_mass();
            tie.start_velocity = particle.velocity;
        }
    }

    /// The sum over the bodies that it is tied to.
    pub(super) fn inverse_tied_mass(&self) -> f64 {
        let masses = (0..2).filter_map(|side| self.tie(side)).map(|tie| tie.body_mass);
        masses.filter(|&mass| mass > 0.0).map(f64::recip).sum()
    }

    /// Adds nothing for a rope with no tie.
    pub(super) fn digest_ties(&self, digest: Digest) -> Digest {
        digest.numbers((0..2).filter_map(|side| self.tie(side)).flat_map(|tie| tie.force.to_array()))
    }

    /// The particle that is `steps` from an end.
    fn inward(&self, side: usize, steps: usize) -> usize {
        if side == 0 { steps } else { self.chain.segments.len() - steps }
    }

    /// The segments from an end to the other, or to a break.
    fn piece_at(&self, side: usize) -> Range<usize> {
        self.chain.piece_around(self.inward(side, 0))
    }

    /// The direction, away from an end, of the segment that is `steps` from it.
    fn heading(&self, side: usize, steps: usize) -> DVec3 {
        let [near, far] = [steps, steps + 1].map(|steps| self.chain.particles[self.inward(side, steps)].position);
        (far - near).normalize_or(DVec3::Y)
    }

    /// For the piece at an end: the pull there at which its winch stalls, if that is hauling.
    fn stalling_pull(&self, side: usize) -> Option<f64> {
        let (piece, material) = (self.piece_at(side), &self.material);
        let [at_winch, at_end] = [0, (piece.end - 1) * side].map(|segment| self.chain.segments[segment].tension);
        // Eyelets take their share on the way.
        let share = if at_winch > 0.0 && at_end > 0.0 { at_end / at_winch } else { 1.0 };
        let may_stall = piece.start == 0 && self.winch.speed > 0.0 && material.winch_force.is_finite();
        may_stall.then_some(material.winch_force * share)
    }

    /// The body at the other end of a piece of `count` segments, and its inverse mass along the rope.
    fn far_body(&self, side: usize, count: usize, hierarchy: &Hierarchy, rigid: &RigidWorld) -> Option<(FarBody, f64)> {
        let Some(Target::Node(node)) = self.targets()[1 - side] else { return None };
        let (node, body) = dynamic_host(node, hierarchy, rigid)?;
        let pull = -self.heading(side, count - 1);
        let center = body.position().transform_point(body.local_center_of_mass());
        let arm = self.chain.particles[self.inward(side, count)].position - center;
        let inertia = inertia_at(body, body.position());
        let spin = if inertia.determinant() > 0.0 { inertia.inverse() * arm.cross(pull) } else { DVec3::ZERO };
        let response = [pull / body.mass(), spin];
        Some((FarBody { node, response, arm }, pull.dot(response[0] + spin.cross(arm))))
    }
}

impl Ropes {
    pub fn tied_ends(&self) -> impl Iterator<Item = TiedEnd> {
        self.list.iter().enumerate().filter(|(_, rope)| !rope.diverged).flat_map(|(index, rope)| {
            (0..2).filter_map(move |side| {
                let attachment = rope.attachments[side].as_ref()?;
                let Target::Deformable(node) = attachment.target else { return None };
                Some(TiedEnd { rope: index, side, node, offset: attachment.end.offset })
            })
        })
    }

    /// Whether some end has yet to be given its place with [`Self::locate_ties`].
    pub fn has_new_ties(&self) -> bool {
        self.tied_ends().any(|end| self.list[end.rope].tie(end.side).is_none())
    }

    /// Gives ends the places of their material between ticks, and moves the ropes whose ends have jumped.
    pub fn locate_ties(&mut self, places: &[(TiedEnd, DVec3)], hierarchy: &Hierarchy, rigid: &RigidWorld) {
        for &(TiedEnd { rope, side, .. }, place) in places {
            let rope = &mut self.list[rope];
            let (force, body_mass) = rope.tie(side).map(|tie| (tie.force, tie.body_mass)).unwrap_or_default();
            let tie = |end: End| Tie {
                end,
                jump: Some(place),
                force,
                start_velocity: DVec3::ZERO,
                far_start_speed: 0.0,

                body_mass,
            };
            rope.coupling.ties[side] = rope.attachments[side].as_ref().map(|attachment| tie(attachment.end.clone()));
        }
        if !places.is_empty() {
            self.follow(hierarchy, rigid);
            self.list.iter_mut().flat_map(|rope| &mut rope.coupling.ties).flatten().for_each(|tie| tie.jump = None);
        }
    }

    /// For material that has diverged, and pulls no more.
    pub fn unload_tie(&mut self, TiedEnd { rope, side, .. }: TiedEnd) {
        let rope = &mut self.list[rope];
        rope.coupling.ties[side].iter_mut().for_each(|tie| tie.force = DVec3::ZERO);
        rope.attachments[side].iter_mut().for_each(|attachment| attachment.force = DVec3::ZERO);
    }

    /// Call after the CPU's part of a tick. `body_mass` is that of the whole cloth or soft body, and `shrinkage`
    /// the metres by which more substeps may tighten it in this tick. A winch takes those as hauled.
    pub fn tie_model(
        &self,
        end: TiedEnd,
        [body_mass, shrinkage]: [f64; 2],
        hierarchy: &Hierarchy,
        rigid: &RigidWorld,
    ) -> TieModel {
        let (rope, side) = (&self.list[end.rope], end.side);
        let (material, index, piece) = (&rope.material, rope.chain.end_particle(side), rope.piece_at(side));
        let particle = rope.chain.particles[index];
        let path = [rope.start_of_end(side), particle.position];
        let Some(tie) = rope.tie(side).filter(|_| !piece.is_empty()) else {
            return TieModel { path, axis: DVec3::Y, ..TieModel::default() };
        };
        let force = (particle.velocity - tie.start_velocity) * (tie.added_mass() / TICK) - tie.force;
        let segments = &rope.chain.segments[piece.clone()];
        let length: f64 = segments.iter().map(|segment| segment.rest_length()).sum();
        let (mass, pull) = (material.density * length, force.length());
        let is_held = piece.len() == rope.chain.segments.len() && rope.attachments[1 - side].is_some();

        // A parabola's length beyond its chord. A rope that is taut round corners has far less slack than its chord shows.
        let chord = rope.chain.particles[rope.inward(side, piece.len())].position - particle.position;
        let droop = mass * self.gravity.length() / pull.max(1e-9);
        let sag = length * droop * droop / 24.0;
        let spare = if material.is_spring { 0.0 } else { (length - chord.length()).max(0.0) };
        let axis = if spare <= sag { chord.normalize_or(DVec3::Y) } else { rope.heading(side, 0) };
        let (slack, tension) = (spare.min(sag), force.dot(axis).max(0.0));

        let own_stiffness = material.axial_stiffness / length;
        let far_body = rope.far_body(side, piece.len(), hierarchy, rigid).filter(|_| is_held);
        let far_inverse_mass = match far_body {
            // Its mass is split among the ties that pull on it at once (Tonge et al. 2012).
            Some((body, inverse_mass)) => 1.0 / (1.0 / (inverse_mass * self.ties_on(body.node, hierarchy)) + mass),
            None if is_held => 0.0,
            None => 1.0 / mass,
        };
        // Half of the stiffness that a mass has over a tick. All of it would leave the exchange barely damped.
        let inertia = |mass: f64| mass / (TICK * TICK);
        let far_target = rope.targets()[1 - side].filter(|_| is_held);
        let mut eyelets = hierarchy.nodes[rope.node].spec.rope.iter().flat_map(|spec| &spec.through);
        let yields = matches!(far_target, Some(Target::Rope { .. } | Target::Deformable(_)))
            || eyelets.any(|it| hierarchy.find(&it.entity).is_some_and(|node| hierarchy.nodes[node].host.is_some()));
        let taut_stiffness =
            if yields { in_series(own_stiffness, pull / UNLOADING_DISTANCE + inertia(mass)) } else { own_stiffness };
        // The rope that a wave from this end reaches within the tick moves with it.
        let moved_mass = (particle.mass + 0.5 * TICK * (pull * material.density).sqrt()).min(mass / 2.0);
        let load = body_mass.max(pull / self.gravity.length().max(1.0));
        let load = 1.0 / (1.0 / load + far_inverse_mass);
        let hauling = rope.stalling_pull(side).map(|pull| (pull, rope.winch.returnable(shrinkage)));
        let (stalling_pull, hauled) = hauling.unwrap_or_default();
        TieModel {
            path,
            force,
            axis,
            slack,
            taut_stiffness,
            sagging_stiffness: in_series(taut_stiffness, tension / (2.0 * slack).max(1e-12) + inertia(moved_mass)),
            transverse_stiffness: tension / length + inertia(moved_mass),
            damping_time: (2.0 * material.damping_ratio * (load / own_stiffness).sqrt()).max(ROUND_SECONDS),
            tension: if material.is_spring { f64::from(f32::MAX) } else { tension },
            far_inverse_mass,
            winch_reserve: (stalling_pull - tension).max(0.0),
            hauled,
            far_gain: if far_inverse_mass > 0.0 { rope.far_speed(side) - tie.far_start_speed } else { 0.0 },
            far_node: match far_target {
                Some(Target::Deformable(node)) => Some(node),
                _ => far_body.map(|(body, _)| body.node),
            },
            far_body: far_body.map(|(body, _)| body),
        }
    }

    /// How many tied ropes have their other ends on a dynamic body.
    fn ties_on(&self, body: usize, hierarchy: &Hierarchy) -> f64 {
        let is_on_it = |end: &TiedEnd| {
            let target = self.list[end.rope].targets()[1 - end.side];
            matches!(target, Some(Target::Node(node)) if hierarchy.nodes[node].host == Some(body))
        };
        self.tied_ends().filter(is_on_it).count() as f64
    }

    /// Puts ends where their material is, and gives the ropes and their loads their parts of the drift.
    pub fn finish_ties(
        &mut self,
        ties: &[(TiedEnd, &TieModel, TieOutcome)],
        hierarchy: &mut Hierarchy,
        rigid: &mut RigidWorld,
    ) {
        let changes = move_far_bodies(ties, hierarchy, rigid);
        let moved_point = |attachment: &Attachment| {
            let Target::Node(node) = attachment.target else { return None };
            let node = Some(&hierarchy.nodes[node]).filter(|it| it.host.is_some_and(|it| changes.contains_key(&it)))?;
            Some(node.precise_pose.transform_point(attachment.end.offset.as_dvec3()))
        };
        for &(TiedEnd { rope, side, .. }, model, ref outcome) in ties {
            // A tie that shares a load corrects only its part of an error, and would overshoot if it learnt all at once.
            let gain = model.far_body.map_or(1.0, |body| 1.0 / self.ties_on(body.node, hierarchy));
            let rope = &mut self.list[rope];
            if let Some((tie, attachment)) = rope.coupling.ties[side].as_mut().zip(rope.attachments[side].as_mut()) {
                (tie.force, tie.body_mass) = (tie.force.lerp(-outcome.recent_force, gain), outcome.body_mass);
                (attachment.force, attachment.last_position) = (outcome.mean_force, outcome.position);
            }
            let far = match model.far_body.zip(rope.attachments[1 - side].as_ref()) {
                Some((FarBody { node, arm, .. }, attachment)) => {
                    let [velocity, spin] = changes[&node];
                    let shift = moved_point(attachment).map_or(DVec3::ZERO, |point| point - attachment.last_position);
                    [shift, velocity + spin.cross(arm)]
                }
                None => [outcome.far_shift, outcome.far_speed].map(|it| -rope.far_heading(side) * it),
            };
            let overhaul = model.overhaul(outcome);
            rope.winch.give_back(overhaul, model.hauled);
            rope.spread_drift(side, outcome.position, far, overhaul);
        }
        // No rope on those bodies may take their drift for a jump.
        for attachment in self.list.iter_mut().flat_map(|rope| &mut rope.attachments).flatten() {
            attachment.last_position = moved_point(attachment).unwrap_or(attachment.last_position);
        }
    }
}

/// Returns the change of each body's velocity and spin, by node.
fn move_far_bodies(
    ties: &[(TiedEnd, &TieModel, TieOutcome)],
    hierarchy: &mut Hierarchy,
    rigid: &mut RigidWorld,
) -> BTreeMap<usize, [DVec3; 2]> {
    let mut sums = BTreeMap::<_, [[DVec3; 2]; 2]>::new();
    for (_, model, outcome) in ties {
        let Some(FarBody { node, response, .. }) = model.far_body else { continue };
        for (sum, drift) in sums.entry(node).or_default().iter_mut().zip([outcome.far_shift, outcome.far_speed]) {
            *sum = [0, 1].map(|part| sum[part] + response[part] * (drift / model.far_inverse_mass));
        }
    }
    for (&node, &[[shift, turn], [velocity, spin]]) in &sums {
        if let Some(body) = rigid.body_mut(node) {
            body.set_linvel(body.linvel() + velocity, true);
            body.set_angvel(body.angvel() + spin, true);
        }
        rigid.displace(node, shift, turn).into_iter().for_each(|pose| hierarchy.nodes[node].set_pose(pose));
    }
    if !sums.is_empty() {
        hierarchy.update_children();
    }
    sums.into_iter().map(|(node, [_, change])| (node, change)).collect()
}

impl Rope {
    fn far_heading(&self, side: usize) -> DVec3 {
        self.piece_at(side).len().checked_sub(1).map_or(DVec3::ZERO, |last| self.heading(side, last))
    }

    fn far_speed(&self, side: usize) -> f64 {
        -self.chain.particles[self.inward(side, self.piece_at(side).len())].velocity.dot(self.far_heading(side))
    }

    /// Moves an end to `goal`. The drift along the rope is shared by its whole piece, each part moving along itself so that
    /// it keeps to its path, and that across it by the part up to the first corner. `far` is the other end's shift and
    /// change of velocity, and `overhaul` the metres that come back out of its winch.
    fn spread_drift(&mut self, side: usize, goal: DVec3, far: [DVec3; 2], overhaul: f64) {
        let piece = self.piece_at(side);
        let (count, drift) = (piece.len(), goal - self.chain.particles[self.inward(side, 0)].position);
        let headings: Vec<_> = (0..count).map(|steps| self.heading(side, steps)).collect();
        let (Some(&first), Some(&last)) = (headings.first(), headings.last()) else { return };
        let touches = |steps: usize| self.collision.contacts.iter().any(|it| it.particle == self.inward(side, steps));
        let is_eyelet = |steps: usize| self.chain.eyelets.contains(&self.inward(side, steps));
        let is_corner = |&steps: &usize| {
            headings[steps].dot(headings[steps - 1]) < CORNER_COSINE || touches(steps) || is_eyelet(steps)
        };
        let reach = (1..count).find(is_corner).unwrap_or(count);
        let lengths: Vec<_> = piece.clone().map(|index| self.chain.excess(index)).collect();
        for steps in 0..=count {
            let (heading, fraction) = (headings[steps.min(count - 1)], steps as f64 / count as f64);
            let sideways = drift.reject_from_normalized(first) * (1.0 - steps as f64 / reach as f64).max(0.0);
            let index = self.inward(side, steps);
            let paid_out = if index == 0 { 0.0 } else { overhaul * ((1 - side) as f64 - fraction) };
            let own = sideways + heading * (drift.dot(first) * (1.0 - fraction) + paid_out);
            let [shift, velocity] =
                far.map(|far| if steps == count { far } else { heading * far.dot(last) * fraction });
            if self.chain.eyelets.contains(&index) {
                // The rope moves through it instead, so the segments on either side keep their strain.
                let [before, after] = [index - 1, index].map(|segment| self.chain.segments[segment].length);
                let travel = (own + shift).dot(heading) * if side == 0 { -1.0 } else { 1.0 };
                self.chain.particles[index].distance += travel.clamp(-0.5 * before, 0.5 * after);
                continue;
            }
            self.chain.particles[index].position += own + shift;
            self.chain.particles[index].velocity += own / TICK + velocity;
        }
        self.chain.particles[0].distance -= overhaul;
        self.chain.update_lengths(self.material.density);
        for (index, length) in piece.zip(lengths) {
            let (gained, segment) = (self.chain.excess(index) - length, &mut self.chain.segments[index]);
            if self.material.is_spring {
                segment.stretch += gained;
            } else if segment.tension > 0.0 {
                segment.stretch = (segment.stretch + gained).max(0.0);
            }
        }
    }
}

fn in_series(one: f64, other: f64) -> f64 {
    one * other / (one + other)
}
