//! Breakable joints between rigid bodies, on rapier's impulse joints. They are kept in name order.
//!
//! A joint takes its frames from its ends' poses at the moment it attaches, so it always starts with no error.

mod assembly;
mod axis;
mod joint;
mod round;
mod rows;

use crate::hierarchy::{Hierarchy, Jumps, Node};
use crate::rigid::RigidWorld;
use crate::{Event, EventKind, Reading};
use halyard_core::digest::Digest;
use joint::Joint;
use std::collections::BTreeMap;

#[derive(Clone, Default)]
pub struct Joints {
    list: Vec<Joint>,
    /// Breaks that the coming or current tick has yet to report.
    breaks: Vec<Event>,
}

/// By node, whether a joint names it.
pub fn joined_nodes(hierarchy: &Hierarchy) -> Vec<bool> {
    let mut joined = vec![false; hierarchy.nodes.len()];
    for spec in hierarchy.nodes.iter().flat_map(|node| &node.spec.joint) {
        for node in [&spec.from, &spec.to].into_iter().filter_map(|end| hierarchy.find(&end.entity)) {
            joined[node] = true;
        }
    }
    joined
}

impl Joints {
    /// Builds, updates and drops joints to match the nodes. New limits, ratings or a new motor neither reattach nor
    /// repair a joint.
    pub fn match_nodes(&mut self, hierarchy: &Hierarchy, rigid: &mut RigidWorld) {
        let mut old: BTreeMap<_, _> = self.list.drain(..).map(|joint| (joint.name.clone(), joint)).collect();
        for (index, node) in hierarchy.nodes.iter().enumerate() {
            let Some(spec) = &node.spec.joint else { continue };
            let Some(mut joint) = old.remove(&node.name) else {
                self.list.push(Joint::new(index, spec, hierarchy, rigid));
                continue;
            };
            joint.renumber(index, hierarchy, rigid);
            let was = std::mem::replace(&mut joint.spec, spec.clone());
            if (&was.from, &was.to, was.kind) != (&spec.from, &spec.to, spec.kind) {
                joint.attach(hierarchy, rigid);
            } else if was != *spec {
                joint.attachment.iter().flat_map(|attachment| attachment.bodies).for_each(|body| rigid.wake(body));
            }
            self.list.push(joint);
        }
        old.values_mut().for_each(|gone| gone.detach(rigid));
    }

    /// Takes the names that the nodes have been given.
    pub fn rename(&mut self, hierarchy: &Hierarchy) {
        for joint in &mut self.list {
            let node = &hierarchy.nodes[joint.node];
            joint.name = node.name.clone();
            node.spec.joint.iter().for_each(|spec| joint.spec = spec.clone());
        }
    }

    /// The two ends of each unbroken joint.
    pub fn connections(&self) -> impl Iterator<Item = [usize; 2]> {
        self.list.iter().filter_map(|joint| Some(joint.attachment.as_ref()?.ends))
    }

    /// Reattaches, at their new poses, the joints whose ends did not make the same jump.
    pub fn follow(&mut self, jumps: &Jumps, hierarchy: &Hierarchy, rigid: &mut RigidWorld) {
        for joint in &mut self.list {
            match joint.attachment.as_ref().map(|attachment| attachment.ends.map(|end| jumps.get(&end))) {
                None | Some([None, None]) => {}
                Some([Some(from), Some(to)]) if from.agrees_with(to) => {}
                Some(_) => joint.attach(hierarchy, rigid),
            }
        }
    }

    pub fn cut(&mut self, node: usize, hierarchy: &Hierarchy, rigid: &mut RigidWorld) {
        if let Some(index) = self.index_of(node) {
            self.break_joint(index, hierarchy, rigid);
        }
    }

    pub fn reset(&mut self, node: usize, hierarchy: &Hierarchy, rigid: &mut RigidWorld) {
        if let Some(index) = self.index_of(node) {
            self.list[index].attach(hierarchy, rigid);
        }
    }

    pub fn begin_tick(&mut self, hierarchy: &Hierarchy, rigid: &mut RigidWorld) {
        for joint in &mut self.list {
            joint.sync_rapier(hierarchy, rigid);
            joint.store_drive(None, rigid);
            let Some(attachment) = &joint.attachment else { continue };
            // A slow motor would pass for rest.
            let is_driven = joint.spec.motor.is_some_and(|motor| motor.speed != 0.0);
            if is_driven || attachment.bodies.iter().any(|&body| hierarchy.nodes[body].has_moved()) {
                attachment.bodies.iter().for_each(|&body| rigid.wake(body));
            }
        }
    }

    /// Reattaches the joints whose ends were both fixed or kinematic while one moved, since nothing could hold them
    /// together.
    pub fn reattach_driven(&mut self, hierarchy: &Hierarchy, rigid: &mut RigidWorld) {
        let is_driven = |node: &Node| !node.is_dynamic() || node.kinematic_target.is_some();
        for joint in &mut self.list {
            let Some(bodies) =
                joint.attachment.as_ref().map(|attachment| attachment.bodies.map(|body| &hierarchy.nodes[body]))
            else {
                continue;
            };
            if bodies.into_iter().all(is_driven) && bodies.into_iter().any(Node::has_moved) {
                joint.attach(hierarchy, rigid);
            }
        }
    }

    pub fn end_tick(&mut self, tick: u64, events: &mut Vec<Event>) {
        events.extend(self.breaks.drain(..).map(|event| Event { tick, ..event }));
    }

    /// Adds a node's readings, and its state to its digest, if it is a joint.
    pub fn describe(&self, node: usize, readings: &mut Vec<(&'static str, Reading)>, digest: Digest) -> Digest {
        let Some(joint) = self.index_of(node).map(|index| &self.list[index]) else { return digest };
        let load = joint.load();
        readings.extend([
            ("force", Reading::Number(load.linear.length() as f32)),
            ("torque", Reading::Number(load.angular.length() as f32)),
            ("broken", Reading::Flag(joint.attachment.is_none())),
        ]);
        readings.extend(joint.position_reading());
        joint.digest(digest)
    }

    fn index_of(&self, node: usize) -> Option<usize> {
        self.list.binary_search_by_key(&node, |joint| joint.node).ok()
    }

    fn break_joint(&mut self, index: usize, hierarchy: &Hierarchy, rigid: &mut RigidWorld) {
        let joint = &mut self.list[index];
        let Some(position) = joint.pivot(hierarchy) else { return };
        let load = joint.load();
        let (force, torque) = (load.linear.length() as f32, Some(load.angular.length() as f32));
        self.breaks.push(Event {
            tick: 0,
            kind: EventKind::Break,
            entity: joint.name.to_string(),
            force,
            torque,
            position,
        });
        joint.detach(rigid);
    }
}
