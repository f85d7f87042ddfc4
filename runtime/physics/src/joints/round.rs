//! The joints' part of a round: a first guess before each rapier step, then measuring loads and breaking joints.
//!
//! A joint transmits no more than its break limit. So the weakest joint of a chain protects the rest, and what breaks
//! free keeps the momentum that its joint could not absorb.

use super::Joints;
use super::assembly::{self, IndexedRow};
use super::joint::Joint;
use super::rows::{Rows, SpatialVector, free_motion};
use crate::hierarchy::Hierarchy;
use crate::rigid::{Motion, ROUND_SECONDS, RigidWorld};
use halyard_core::UnionFind;
use rapier3d_f64::prelude::{ImpulseJoint, RigidBody};
use std::collections::BTreeMap;

/// How close to the first failure a joint must be to break with it, indexed by `deferred_rounds`. Without this, a wall
/// would come apart at one joint a round.
const FAILURE_CLOSENESS: [f64; 5] = [0.999, 0.9, 0.7, 0.4, 0.0];

/// What [`Joints::after_step`] needs from [`Joints::before_step`].
pub struct PendingStep {
    /// By joint, if it was awake.
    rows: Vec<Option<Rows>>,
    /// By joint and axis, the impulses applied ahead of rapier's.
    guesses: Vec<[f64; 6]>,
    /// The nodes whose bodies received those impulses, with the external loads that they had before.
    saved_loads: Vec<(usize, SpatialVector)>,
}

/// By joint, the mean load over the round so far, if it has been awake.
pub struct RoundLoads(Vec<Option<SpatialVector>>);

impl Joints {
    pub fn begin_round(&self) -> RoundLoads {
        RoundLoads(vec![None; self.list.len()])
    }

    /// To be called once all other forces are on the bodies.
    pub fn before_step(&self, nodes: usize, rigid: &mut RigidWorld) -> PendingStep {
        let dt = rigid.dt();
        let rows: Vec<_> = self
            .list
            .iter()
            .map(|joint| awake(joint, rigid).map(|(rapier_joint, ends)| Rows::new(&rapier_joint.data, ends)))
            .collect();
        let (mut guesses, mut saved_loads) = (vec![[0.0; 6]; rows.len()], Vec::new());
        // rapier alone is exact for a joint that shares its bodies with no other.
        for members in self.assemblies(&rows, nodes, rigid).filter(|members| members.len() > 1) {
            let mut bodies: Vec<_> = members.iter().flat_map(|(_, _, bodies)| *bodies).collect();
            bodies.sort_unstable();
            bodies.dedup();
            let (mut indexed, mut owners) = (Vec::<IndexedRow>::new(), Vec::new());
            for (index, rows, ends) in members {
                let slots = ends.map(|node| bodies.partition_point(|&other| other < node));
                indexed.extend(rows.list.iter().map(|row| (row, slots)));
                owners.resize(indexed.len(), index);
            }
            let motion = |&node: &usize| rigid.body(node).map(|body| free_motion(body, rigid.physics.gravity, dt));
            let motions: Vec<_> = bodies.iter().map(|node| motion(node).unwrap_or_default()).collect();
            let mut loads = vec![SpatialVector::default(); bodies.len()];
            for (((row, slots), owner), impulse) in indexed.iter().zip(owners).zip(assembly::solve(&indexed, &motions))
            {
                guesses[owner][row.axis] = impulse;
                for (&slot, jacobian) in slots.iter().zip(row.jacobian) {
                    loads[slot] = loads[slot] + jacobian * (impulse / dt);
                }
            }
            for (node, load) in bodies.into_iter().zip(loads) {
                if let Some(body) = rigid.dynamic_body_mut(node) {
                    saved_loads.push((node, SpatialVector { linear: body.user_force(), angular: body.user_torque() }));
                    body.add_force(load.linear, false);
                    body.add_torque(load.angular, false);
                }
            }
        }
        PendingStep { rows, guesses, saved_loads }
    }

    /// Groups the awake joints that are connected through dynamic bodies. Each comes with its index, rows and bodies.
    fn assemblies<'a>(
        &self,
        rows: &'a [Option<Rows>],
        nodes: usize,
        rigid: &RigidWorld,
    ) -> impl Iterator<Item = Vec<(usize, &'a Rows, [usize; 2])>> + use<'a> {
        let mut assemblies = BTreeMap::<_, Vec<_>>::new();
        if rows.iter().any(Option::is_some) {
            let mut groups = self.linked_bodies(nodes, rigid);
            for (index, (joint, rows)) in self.list.iter().zip(rows).enumerate() {
                if let (Some(attachment), Some(rows), Some(body)) =
                    (&joint.attachment, rows, dynamic_body(joint, rigid))
                {
                    assemblies.entry(groups.find(body)).or_default().push((index, rows, attachment.bodies));
                }
            }
        }
        assemblies.into_values()
    }

    fn linked_bodies(&self, nodes: usize, rigid: &RigidWorld) -> UnionFind {
        let mut groups = UnionFind::new(nodes);
        for attachment in self.list.iter().flat_map(|joint| &joint.attachment) {
            if attachment.bodies.iter().all(|&body| rigid.motion(body).is_some()) {
                groups.union(attachment.bodies[0], attachment.bodies[1]);
            }
        }
        groups
    }

    /// Removes the guessed forces from the bodies, adds the step's impulses to `loads`, and measures the free axes.
    pub fn after_step(&mut self, step: PendingStep, loads: &mut RoundLoads, rigid: &mut RigidWorld) {
        for (node, load) in step.saved_loads {
            if let Some(body) = rigid.body_mut(node) {
                body.reset_forces(false);
                body.reset_torques(false);
                body.add_force(load.linear, false);
                body.add_torque(load.angular, false);
            }
        }
        for (((joint, rows), guess), sum) in self.list.iter().zip(step.rows).zip(step.guesses).zip(&mut loads.0) {
            let Some((rapier_joint, ends)) = awake(joint, rigid) else { continue };
            // An impact may have woken it during the step.
            let rows = rows.unwrap_or_else(|| Rows::new(&rapier_joint.data, ends));
            let load = match joint.attachment.as_ref().and_then(|attachment| rigid.direct_impulse(attachment.handle?)) {
                Some([linear, angular]) => {
                    rows.load(|row| guess[row.axis]) + SpatialVector { linear, angular } * ROUND_SECONDS.recip()
                }
                None => rows.load(|row| guess[row.axis] + rapier_joint.impulses[row.axis]),
            };
            *sum = Some(sum.unwrap_or_default() + load);
        }
        for joint in &mut self.list {
            let Some(handle) = joint.handle().filter(|_| awake(joint, rigid).is_some()) else { continue };
            joint.measure_position(rigid);
            if joint.has_drive() {
                joint.store_drive(Some(rigid.drive_forces(handle)), rigid);
            }
        }
    }

    /// `before` holds the motions that the round began with.
    pub fn after_round(&mut self, loads: RoundLoads, before: &[Motion], hierarchy: &Hierarchy, rigid: &mut RigidWorld) {
        let mut overloaded = BTreeMap::new();
        for (index, (joint, load)) in self.list.iter_mut().zip(loads.0).enumerate() {
            // One that fell asleep during the round keeps the load of its last full round.
            let Some(load) = load.filter(|_| awake(joint, rigid).is_some()) else { continue };
            joint.record_load(load);
            match joint.failure_fraction() {
                Some(fraction) => _ = overloaded.insert(index, fraction),
                None => joint.deferred_rounds = 0,
            }
        }
        if !overloaded.is_empty() {
            self.break_overloaded(&overloaded, before, hierarchy, rigid);
        }
    }

    /// Rewinds each island's velocities to the moment when its first joint failed, and breaks that joint.
    fn break_overloaded(
        &mut self,
        overloaded: &BTreeMap<usize, f64>,
        before: &[Motion],
        hierarchy: &Hierarchy,
        rigid: &mut RigidWorld,
    ) {
        let mut islands = self.linked_bodies(before.len(), rigid);
        for (ends, _) in rigid.contacts() {
            if let [Some(first), Some(second)] = ends.map(|node| hierarchy.nodes[node].host) {
                islands.union(first, second);
            }
        }
        let island_of: Vec<_> = self.list.iter().map(|joint| Some(islands.find(dynamic_body(joint, rigid)?))).collect();
        let mut first_failures = BTreeMap::new();
        for (&index, &fraction) in overloaded {
            first_failures
                .entry(island_of[index])
                .and_modify(|first: &mut f64| *first = first.min(fraction))
                .or_insert(fraction);
        }
        for (node, &(velocity, spin)) in before.iter().enumerate() {
            if let Some(&fraction) = first_failures.get(&Some(islands.find(node)))
                && let Some(body) = rigid.dynamic_body_mut(node)
            {
                body.set_linvel(velocity.lerp(body.linvel(), fraction), true);
                body.set_angvel(spin.lerp(body.angvel(), fraction), true);
            }
        }
        for (index, island) in island_of.iter().enumerate() {
            let Some(&first) = first_failures.get(island) else { continue };
            let joint = &mut self.list[index];
            match overloaded.get(&index) {
                Some(fraction) if fraction * FAILURE_CLOSENESS[joint.deferred_rounds] <= first => {
                    self.break_joint(index, hierarchy, rigid)
                }
                fraction => {
                    joint.deferred_rounds += usize::from(fraction.is_some());
                    joint.scale_last_load(first);
                }
            }
        }
    }
}

/// rapier's joint and its bodies, if it is being solved.
fn awake<'a>(joint: &Joint, rigid: &'a RigidWorld) -> Option<(&'a ImpulseJoint, [&'a RigidBody; 2])> {
    let rapier_joint = rigid.physics.impulse_joints.get(joint.attachment.as_ref()?.handle?)?;
    let ends = [rapier_joint.body1(), rapier_joint.body2()].map(|body| &rigid.physics.bodies[body]);
    let moves = ends.iter().any(|body| body.is_dynamic() && !body.is_sleeping());
    (moves && ends.iter().all(|body| body.is_enabled())).then_some((rapier_joint, ends))
}

/// The node of one of a joint's dynamic bodies.
fn dynamic_body(joint: &Joint, rigid: &RigidWorld) -> Option<usize> {
    joint.attachment.as_ref()?.bodies.into_iter().find(|&body| rigid.motion(body).is_some())
}
