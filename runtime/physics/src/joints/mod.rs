//! All the joints of a scene, in name order, and the changes that edits and commands make to them.
//!
//! A joint holds its ends as they stood when it took hold, so it never starts out of place and never snaps them together.

mod assembly;
mod joint;
mod round;
mod rows;

use super::hierarchy::{Hierarchy, Jumps, Node};
use super::rigid::RigidWorld;
use super::{Event, EventKind, Reading};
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
    /// Builds, revises and drops joints to match the nodes. A new rating leaves a joint as it is, whole or broken.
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
                joint.take_hold(hierarchy, rigid);
            } else if was != *spec {
                joint.grip.iter().flat_map(|grip| grip.bodies).for_each(|body| rigid.wake(body));
            }
            self.list.push(joint);
        }
        old.values_mut().for_each(|gone| gone.let_go(rigid));
    }

    /// The two ends of each whole joint.
    pub fn ties(&self) -> impl Iterator<Item = [usize; 2]> {
        self.list.iter().filter_map(|joint| Some(joint.grip.as_ref()?.ends))
    }

    /// A joint whose ends did not jump as one takes hold of them where they have landed.
    pub fn follow(&mut self, jumps: &Jumps, hierarchy: &Hierarchy, rigid: &mut RigidWorld) {
        for joint in &mut self.list {
            match joint.grip.as_ref().map(|grip| grip.ends.map(|end| jumps.get(&end))) {
                None | Some([None, None]) => {}
                Some([Some(from), Some(to)]) if from.agrees_with(to) => {}
                Some(_) => joint.take_hold(hierarchy, rigid),
            }
        }
    }

    pub fn cut(&mut self, node: usize, hierarchy: &Hierarchy, rigid: &mut RigidWorld) {
        if let Some(index) = self.index_of(node) {
            self.part(index, hierarchy, rigid);
        }
    }

    pub fn reset(&mut self, node: usize, hierarchy: &Hierarchy, rigid: &mut RigidWorld) {
        if let Some(index) = self.index_of(node) {
            self.list[index].take_hold(hierarchy, rigid);
        }
    }

    pub fn begin_tick(&mut self, hierarchy: &Hierarchy, rigid: &mut RigidWorld) {
        for joint in &mut self.list {
            joint.fit(hierarchy, rigid);
            let Some(grip) = &joint.grip else { continue };
            if grip.bodies.iter().any(|&body| hierarchy.nodes[body].has_moved()) {
                grip.bodies.iter().for_each(|&body| rigid.wake(body));
            }
        }
    }

    /// Takes a new hold on ends that were both moved against all forces, since it could not keep them together.
    pub fn release_steered(&mut self, hierarchy: &Hierarchy, rigid: &mut RigidWorld) {
        let is_held = |node: &Node| !node.is_dynamic() || node.steered_to.is_some();
        for joint in &mut self.list {
            let Some(bodies) = joint.grip.as_ref().map(|grip| grip.bodies.map(|body| &hierarchy.nodes[body])) else {
                continue;
            };
            if bodies.into_iter().all(is_held) && bodies.into_iter().any(Node::has_moved) {
                joint.take_hold(hierarchy, rigid);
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
            ("broken", Reading::Flag(joint.grip.is_none())),
        ]);
        joint.digest(digest)
    }

    fn index_of(&self, node: usize) -> Option<usize> {
        self.list.binary_search_by_key(&node, |joint| joint.node).ok()
    }

    fn part(&mut self, index: usize, hierarchy: &Hierarchy, rigid: &mut RigidWorld) {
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
        joint.let_go(rigid);
    }
}
