//! Finds what a teleport carries along.
//!
//! Connected dynamic bodies, ropes and cloths form a group. A group is carried rigidly when all its supports have made
//! the same jump.

use super::{Hierarchy, Jump, Jumps};
use halyard_core::UnionFind;
use std::collections::BTreeMap;

/// One end of a connection. A node's frame and its rope or cloth are distinct, since the latter may hang from the
/// former.
#[derive(Clone, Copy)]
pub enum Endpoint {
    Node(usize),
    /// The rope, spring or cloth of a node.
    Flexible(usize),
}

pub type Connection = [Endpoint; 2];

impl Endpoint {
    /// The same endpoint after the nodes have been renumbered, unless it was removed.
    pub fn renumbered(self, new_indices: &[Option<usize>]) -> Option<Self> {
        match self {
            Self::Node(node) => new_indices[node].map(Self::Node),
            Self::Flexible(node) => new_indices[node].map(Self::Flexible),
        }
    }
}

/// Moves the dynamic bodies that go along with `jumps`, and adds them to it. Returns the ropes, springs and cloths that
/// must go along too.
pub fn carry_along(connections: &[Connection], hierarchy: &mut Hierarchy, jumps: &mut Jumps) -> Jumps {
    let mut flexible = Jumps::new();
    // A carried body takes its children with it, and more may hang from those.
    while !jumps.is_empty() && !connections.is_empty() {
        let mut bodies = BTreeMap::new();
        for (endpoint, jump) in carried_members(connections, hierarchy, jumps) {
            match endpoint {
                Endpoint::Node(node) => _ = bodies.insert(node, jump.carry(hierarchy.nodes[node].pose)),
                Endpoint::Flexible(node) => _ = flexible.insert(node, jump),
            }
        }
        if bodies.is_empty() {
            break;
        }
        hierarchy.place_bodies(bodies, jumps);
    }
    flexible
}

/// The members of each group whose supports have all made the same jump.
fn carried_members(connections: &[Connection], hierarchy: &Hierarchy, jumps: &Jumps) -> Vec<(Endpoint, Jump)> {
    let count = hierarchy.nodes.len();
    // The union-find index of what could be carried, or else the jump of a support, if it made one.
    let role = |endpoint: Endpoint| match endpoint {
        Endpoint::Flexible(node) => Ok(count + node),
        Endpoint::Node(node) => {
            hierarchy.nodes[node].host.filter(|_| !jumps.contains_key(&node)).ok_or(jumps.get(&node))
        }
    };
    let mut groups = UnionFind::new(2 * count);
    let mut supports = Vec::new();
    for connection in connections {
        match connection.map(role) {
            [Ok(first), Ok(second)] => groups.union(first, second),
            [Ok(member), Err(jump)] | [Err(jump), Ok(member)] => supports.push((member, jump)),
            [Err(_), Err(_)] => {}
        }
    }
    let mut shared: BTreeMap<usize, Option<&Jump>> = BTreeMap::new();
    for (member, jump) in supports {
        let so_far = shared.entry(groups.find(member)).or_insert(jump);
        *so_far = so_far.filter(|first| jump.is_some_and(|jump| first.agrees_with(jump)));
    }
    let endpoint = |member: usize| member.checked_sub(count).map_or(Endpoint::Node(member), Endpoint::Flexible);
    (0..2 * count).filter_map(|member| Some((endpoint(member), *(*shared.get(&groups.find(member))?)?))).collect()
}
