//! Sorts ropes into islands, with the ropes and bodies that they are tied to or touch, and what is jointed to those.

use super::Ropes;
use super::bodies::{BodyCopy, free_body};
use super::rope::Target;
use crate::hierarchy::Hierarchy;
use crate::rigid::RigidWorld;
use halyard_core::UnionFind;
use rapier3d_f64::prelude::{ImpulseJointHandle, RigidBodyHandle};
use std::collections::BTreeMap;

/// Members are the ropes, by their places in the list, and then the bodies.
pub struct Members {
    /// The nodes of the bodies.
    pub bodies: Vec<usize>,
    /// Pairs of an island's first rope and one of its members, in order.
    pub sorted: Vec<(usize, usize)>,
    /// By island.
    pub joints: Vec<Jointed>,
}

pub struct Jointed {
    pub island: usize,
    pub handle: ImpulseJointHandle,
    /// The member at each end that is free to move.
    pub ends: [Option<usize>; 2],
}

impl Ropes {
    pub(super) fn gather(&mut self, hierarchy: &Hierarchy, rigid: &RigidWorld) -> Members {
        let Self { list, bodies: copies, gravity, .. } = self;
        let (mut groups, mut bodies) = (UnionFind::new(list.len() + hierarchy.bodies.len()), Vec::new());
        copies.values_mut().for_each(|copy| copy.member = None);
        let mut enrol = |node: usize, bodies: &mut Vec<usize>| {
            let (host, body) = free_body(node, hierarchy, rigid)?;
            let copy = copies.entry(host).or_default();
            if copy.member.is_none() {
                copy.read(body, *gravity);
                copy.member = Some(list.len() + bodies.len());
                bodies.push(host);
            }
            copy.member
        };
        for (index, rope) in list.iter().enumerate().filter(|(_, rope)| !rope.is_set_aside) {
            let touched = rope.contacts.iter().map(|contact| Target::Node(contact.node));
            for target in rope.targets().into_iter().flatten().chain(touched) {
                let other = match target {
                    Target::Rope { index, .. } => Some(index).filter(|&index| !list[index].is_set_aside),
                    Target::Node(node) => enrol(node, &mut bodies),
                };
                other.into_iter().for_each(|other| groups.union(index, other));
            }
        }

        let (all_joints, mut joints, mut next) = (&rigid.physics.impulse_joints, Vec::new(), 0);
        let mut nodes = None;
        let mut node_of = |handle: RigidBodyHandle| {
            let keyed = |node| Some((rigid.handle(node)?.into_raw_parts(), node));
            let nodes: &BTreeMap<_, _> =
                nodes.get_or_insert_with(|| hierarchy.bodies.iter().copied().filter_map(keyed).collect());
            nodes.get(&handle.into_raw_parts()).copied()
        };
        while let Some(&node) = bodies.get(next) {
            let member = list.len() + next;
            for (first, second, handle, _) in
                rigid.handle(node).into_iter().flat_map(|body| all_joints.attached_joints(body))
            {
                let ends = [first, second].map(|body| enrol(node_of(body)?, &mut bodies));
                ends.iter().flatten().for_each(|&other| groups.union(member, other));
                // Both of its ends come upon it.
                if ends[0].or(ends[1]) == Some(member) {
                    joints.push(Jointed { island: member, handle, ends });
                }
            }
            next += 1;
        }
        joints.iter_mut().for_each(|joint| joint.island = groups.find(joint.island));
        joints.sort_by_key(|joint| joint.island);

        copies.retain(|_, copy| copy.member.is_some());
        if !joints.is_empty() {
            let count = list.len() + bodies.len();
            let (mut assemblies, mut masses) = (UnionFind::new(count), vec![0.0; count]);
            for joint in &joints {
                if let [Some(first), Some(second)] = joint.ends {
                    assemblies.union(first, second);
                }
            }
            let mut assembly_of = |copy: &BodyCopy| assemblies.find(copy.member.unwrap_or_default());
            copies.values().for_each(|copy| masses[assembly_of(copy)] += copy.mass);
            copies.values_mut().for_each(|copy| copy.jointed_mass = masses[assembly_of(copy)]);
        }
        let live =
            (0..list.len() + bodies.len()).filter(|&member| list.get(member).is_none_or(|rope| !rope.is_set_aside));
        let mut sorted: Vec<_> = live.map(|member| (groups.find(member), member)).collect();
        sorted.sort_unstable();
        Members { bodies, sorted, joints }
    }
}
