//! The joints' part in one round: a first guess before each of rapier's steps, then the loads, and the breaks that they cause.
//!
//! A joint passes on no more than its rating. So the weakest of a chain protects the rest, and what breaks free
//! keeps the speed that its joint could not take from it.

use super::Joints;
use super::assembly::{self, Placed};
use super::joint::Joint;
use super::rows::{Rows, Screw, free_motion};
use crate::hierarchy::Hierarchy;
use crate::rigid::{Motion, ROUND_SECONDS, RigidWorld};
use halyard_core::UnionFind;
use rapier3d_f64::prelude::{ImpulseJoint, RigidBody};
use std::collections::BTreeMap;

/// How near to the first to fail a joint must be to fail with it, by the rounds for which it has been spared.
/// Without this, a wall would come apart at one joint a round.
const NEARNESS: [f64; 5] = [0.999, 0.9, 0.7, 0.4, 0.0];

/// What a step's second half needs of its first.
pub struct Step {
    /// By joint, if it was awake.
    rows: Vec<Option<Rows>>,
    /// By joint and axis, the impulses that were given ahead of rapier's.
    guesses: Vec<[f64; 6]>,
    /// The nodes whose bodies they were given to, with the loads that those had before.
    pushed: Vec<(usize, Screw)>,
}

/// By joint, the mean load over the round so far, if it has been awake.
pub struct RoundLoads(Vec<Option<Screw>>);

impl Joints {
    pub fn begin_round(&self) -> RoundLoads {
        RoundLoads(vec![None; self.list.len()])
    }

    /// To be called once all other forces are on the bodies.
    pub fn before_step(&self, nodes: usize, rigid: &mut RigidWorld) -> Step {
        let seconds = rigid.step_seconds();
        let rows: Vec<_> =
            self.list.iter().map(|joint| awake(joint, rigid).map(|(held, ends)| Rows::new(&held.data, ends))).collect();
        let (mut guesses, mut pushed) = (vec![[0.0; 6]; rows.len()], Vec::new());
        // rapier alone is exact for a joint that shares its bodies with no other.
        for members in self.assemblies(&rows, nodes, rigid).filter(|members| members.len() > 1) {
            let mut bodies: Vec<_> = members.iter().flat_map(|(_, _, bodies)| *bodies).collect();
            bodies.sort_unstable();
            bodies.dedup();
            let (mut placed, mut owners) = (Vec::<Placed>::new(), Vec::new());
            for (index, rows, ends) in members {
                let places = ends.map(|node| bodies.partition_point(|&other| other < node));
                placed.extend(rows.list.iter().map(|row| (row, places)));
                owners.resize(placed.len(), index);
            }
            let motion = |&node: &usize| rigid.body(node).map(|body| free_motion(body, rigid.physics.gravity, seconds));
            let motions: Vec<_> = bodies.iter().map(|node| motion(node).unwrap_or_default()).collect();
            let mut loads = vec![Screw::default(); bodies.len()];
            for (((row, places), owner), impulse) in placed.iter().zip(owners).zip(assembly::solve(&placed, &motions)) {
                guesses[owner][row.axis] = impulse;
                for (&place, push) in places.iter().zip(row.push) {
                    loads[place] = loads[place] + push * (impulse / seconds);
                }
            }
            for (node, load) in bodies.into_iter().zip(loads) {
                if let Some(body) = rigid.dynamic_body_mut(node) {
                    pushed.push((node, Screw { linear: body.user_force(), angular: body.user_torque() }));
                    body.add_force(load.linear, false);
                    body.add_torque(load.angular, false);
                }
            }
        }
        Step { rows, guesses, pushed }
    }

    /// The awake joints that dynamic bodies link, each with its number, rows and bodies.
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
                if let (Some(grip), Some(rows), Some(body)) = (&joint.grip, rows, free_body(joint, rigid)) {
                    assemblies.entry(groups.find(body)).or_default().push((index, rows, grip.bodies));
                }
            }
        }
        assemblies.into_values()
    }

    fn linked_bodies(&self, nodes: usize, rigid: &RigidWorld) -> UnionFind {
        let mut groups = UnionFind::new(nodes);
        for grip in self.list.iter().flat_map(|joint| &joint.grip) {
            if grip.bodies.iter().all(|&body| rigid.motion(body).is_some()) {
                groups.union(grip.bodies[0], grip.bodies[1]);
            }
        }
        groups
    }

    /// Takes the guesses off the bodies again, and adds the step's impulses to `loads`.
    pub fn after_step(&self, step: Step, loads: &mut RoundLoads, rigid: &mut RigidWorld) {
        for (node, load) in step.pushed {
            if let Some(body) = rigid.body_mut(node) {
                body.reset_forces(false);
                body.reset_torques(false);
                body.add_force(load.linear, false);
                body.add_torque(load.angular, false);
            }
        }
        for (((joint, rows), guess), sum) in self.list.iter().zip(step.rows).zip(step.guesses).zip(&mut loads.0) {
            let Some((held, ends)) = awake(joint, rigid) else { continue };
            // Something may have struck it awake within the step.
            let rows = rows.unwrap_or_else(|| Rows::new(&held.data, ends));
            let load = match joint.grip.as_ref().and_then(|grip| rigid.direct_impulse(grip.handle?)) {
                Some([linear, angular]) => {
                    rows.load(|row| guess[row.axis]) + Screw { linear, angular } * ROUND_SECONDS.recip()
                }
                None => rows.load(|row| guess[row.axis] + held.impulses[row.axis]),
            };
            *sum = Some(sum.unwrap_or_default() + load);
        }
    }

    /// `before` holds the motions that the round began with.
    pub fn after_round(&mut self, loads: RoundLoads, before: &[Motion], hierarchy: &Hierarchy, rigid: &mut RigidWorld) {
        let mut overloaded = BTreeMap::new();
        for (index, (joint, load)) in self.list.iter_mut().zip(loads.0).enumerate() {
            // One that fell asleep in the round keeps the load that it last bore through a whole one.
            let Some(load) = load.filter(|_| awake(joint, rigid).is_some()) else { continue };
            joint.carry(load);
            match joint.bearable_share() {
                Some(share) => _ = overloaded.insert(index, share),
                None => joint.spared = 0,
            }
        }
        if !overloaded.is_empty() {
            self.give_way(&overloaded, before, hierarchy, rigid);
        }
    }

    /// Takes each heap of bodies back to its speeds at the moment when its first joint failed, and breaks that one.
    fn give_way(
        &mut self,
        overloaded: &BTreeMap<usize, f64>,
        before: &[Motion],
        hierarchy: &Hierarchy,
        rigid: &mut RigidWorld,
    ) {
        let mut heaps = self.linked_bodies(before.len(), rigid);
        for (ends, _) in rigid.contacts() {
            if let [Some(first), Some(second)] = ends.map(|node| hierarchy.nodes[node].host) {
                heaps.union(first, second);
            }
        }
        let heap_of: Vec<_> = self.list.iter().map(|joint| Some(heaps.find(free_body(joint, rigid)?))).collect();
        let mut firsts = BTreeMap::new();
        for (&index, &share) in overloaded {
            firsts.entry(heap_of[index]).and_modify(|first: &mut f64| *first = first.min(share)).or_insert(share);
        }
        for (node, &(velocity, spin)) in before.iter().enumerate() {
            if let Some(&share) = firsts.get(&Some(heaps.find(node)))
                && let Some(body) = rigid.dynamic_body_mut(node)
            {
                body.set_linvel(velocity.lerp(body.linvel(), share), true);
                body.set_angvel(spin.lerp(body.angvel(), share), true);
            }
        }
        for (index, heap) in heap_of.iter().enumerate() {
            let Some(&first) = firsts.get(heap) else { continue };
            let joint = &mut self.list[index];
            match overloaded.get(&index) {
                Some(share) if share * NEARNESS[joint.spared] <= first => self.part(index, hierarchy, rigid),
                share => {
                    joint.spared += usize::from(share.is_some());
                    joint.ease(first);
                }
            }
        }
    }
}

/// rapier's joint and its bodies, if it is being solved.
fn awake<'a>(joint: &Joint, rigid: &'a RigidWorld) -> Option<(&'a ImpulseJoint, [&'a RigidBody; 2])> {
    let held = rigid.physics.impulse_joints.get(joint.grip.as_ref()?.handle?)?;
    let ends = [held.body1(), held.body2()].map(|body| &rigid.physics.bodies[body]);
    let moves = ends.iter().any(|body| body.is_dynamic() && !body.is_sleeping());
    (moves && ends.iter().all(|body| body.is_enabled())).then_some((held, ends))
}

/// The node of one of a joint's dynamic bodies.
fn free_body(joint: &Joint, rigid: &RigidWorld) -> Option<usize> {
    joint.grip.as_ref()?.bodies.into_iter().find(|&body| rigid.motion(body).is_some())
}
