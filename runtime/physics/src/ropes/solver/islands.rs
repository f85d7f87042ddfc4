//! Partitions ropes into islands by union-find, with the ropes and bodies that they are attached to or touch, and the
//! bodies jointed to those.

use super::body_proxy::{BodyProxy, dynamic_host};
use crate::hierarchy::Hierarchy;
use crate::rigid::RigidWorld;
use crate::ropes::Ropes;
use crate::ropes::rope::Target;
use halyard_core::UnionFind;
use rapier3d_f64::prelude::{ImpulseJointHandle, RigidBodyHandle};
use std::collections::BTreeMap;

/// Members are numbered with the ropes first, in list order, and then the bodies.
pub struct Islands {
    /// The nodes of the bodies.
    pub bodies: Vec<usize>,
    /// Sorted pairs of an island, named by its first rope, and one of its members.
    pub sorted: Vec<(usize, usize)>,
    /// Sorted by island.
    pub joints: Vec<IslandJoint>,
}

pub struct IslandJoint {
    pub island: usize,
    pub handle: ImpulseJointHandle,
    /// The member at each end that is free to move.
    pub ends: [Option<usize>; 2],
}

impl Ropes {
    pub fn find_islands(&mut self, hierarchy: &Hierarchy, rigid: &RigidWorld) -> Islands {
        let Self { list, bodies: proxies, gravity, .. } = self;
        let (mut groups, mut bodies) = (UnionFind::new(list.len() + hierarchy.bodies.len()), Vec::new());
        proxies.values_mut().for_each(|proxy| proxy.member = None);
        let mut add_body = |node: usize, bodies: &mut Vec<usize>| {
            let (host, body) = dynamic_host(node, hierarchy, rigid)?;
            let proxy = proxies.entry(host).or_default();
            if proxy.member.is_none() {
                proxy.read(body, *gravity);
                proxy.member = Some(list.len() + bodies.len());
                bodies.push(host);
            }
            proxy.member
        };
        for (index, rope) in list.iter().enumerate().filter(|(_, rope)| !rope.diverged) {
            let touched = rope.collision.contacts.iter().map(|contact| Target::Node(contact.node));
            let eyelets = rope.eyelets.iter().map(|eyelet| Target::Node(eyelet.node));
            let knots = rope.knots.iter().map(|knot| Target::Rope { index: knot.rope, along: knot.places[1] });
            for target in rope.targets().into_iter().flatten().chain(eyelets).chain(knots).chain(touched) {
                let other = match target {
                    Target::Rope { index, .. } => Some(index).filter(|&index| !list[index].diverged),
                    Target::Deformable(_) => None,
                    Target::Node(node) => add_body(node, &mut bodies),
                };
                other.into_iter().for_each(|other| groups.union(index, other));
            }
            rope.collision.rope_contacts.iter().for_each(|contact| groups.union(index, contact.rope));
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
                let ends = [first, second].map(|body| add_body(node_of(body)?, &mut bodies));
                ends.iter().flatten().for_each(|&other| groups.union(member, other));
                // A joint is visited from both ends, and listed from the first.
                if ends[0].or(ends[1]) == Some(member) {
                    joints.push(IslandJoint { island: member, handle, ends });
                }
            }
            next += 1;
        }
        joints.iter_mut().for_each(|joint| joint.island = groups.find(joint.island));
        joints.sort_by_key(|joint| joint.island);

        proxies.retain(|_, proxy| proxy.member.is_some());
        if !joints.is_empty() {
            let count = list.len() + bodies.len();
            let (mut assemblies, mut masses) = (UnionFind::new(count), vec![0.0; count]);
            for joint in &joints {
                if let [Some(first), Some(second)] = joint.ends {
                    assemblies.union(first, second);
                }
            }
            let mut assembly_of = |proxy: &BodyProxy| assemblies.find(proxy.member.unwrap_or_default());
            proxies.values().for_each(|proxy| masses[assembly_of(proxy)] += proxy.mass);
            proxies.values_mut().for_each(|proxy| proxy.jointed_mass = masses[assembly_of(proxy)]);
        }
        let live = (0..list.len() + bodies.len()).filter(|&member| list.get(member).is_none_or(|rope| !rope.diverged));
        let mut sorted: Vec<_> = live.map(|member| (groups.find(member), member)).collect();
        sorted.sort_unstable();
        Islands { bodies, sorted, joints }
    }
}
