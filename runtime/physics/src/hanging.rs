//! A jump carries along what hangs from it alone.
//!
//! Dynamic bodies, ropes and cloths that are tied to each other make a load. A load goes along, unharmed, when
//! everything else that it is tied to has jumped as one.

use super::hierarchy::{Hierarchy, Jump, Jumps};
use super::state::State;
use halyard_core::UnionFind;
use std::collections::BTreeMap;

/// A node stands for two things, since a rope or a cloth may hang from its own entity.
#[derive(Clone, Copy)]
pub enum Thing {
    Frame(usize),
    /// The rope, spring or cloth of a node.
    Soft(usize),
}

pub type Tie = [Thing; 2];

impl Thing {
    /// The same thing after the nodes have changed, if it is still there.
    pub fn renumbered(self, numbers: &[Option<usize>]) -> Option<Self> {
        match self {
            Self::Frame(node) => numbers[node].map(Self::Frame),
            Self::Soft(node) => numbers[node].map(Self::Soft),
        }
    }
}

impl State {
    pub fn ties(&self) -> Vec<Tie> {
        let soft = self.ropes.ties().into_iter().chain(self.deformables.ties()).map(|(node, holder)| {
            let is_rope = holder != node && self.hierarchy.nodes[holder].spec.rope.is_some();
            [Thing::Soft(node), if is_rope { Thing::Soft(holder) } else { Thing::Frame(holder) }]
        });
        soft.chain(self.joints.ties().map(|ends| ends.map(Thing::Frame))).collect()
    }
}

/// Moves the dynamic bodies that go along with `jumps`, and adds them to it. Returns the ropes, springs and cloths that
/// must go along too.
pub fn carry_along(ties: &[Tie], hierarchy: &mut Hierarchy, jumps: &mut Jumps) -> Jumps {
    let mut soft = Jumps::new();
    // A carried body takes its children with it, and more may hang from those.
    while !jumps.is_empty() && !ties.is_empty() {
        let mut bodies = BTreeMap::new();
        for (thing, jump) in loads(ties, hierarchy, jumps) {
            match thing {
                Thing::Frame(node) => _ = bodies.insert(node, jump.carry(hierarchy.nodes[node].pose)),
                Thing::Soft(node) => _ = soft.insert(node, jump),
            }
        }
        if bodies.is_empty() {
            break;
        }
        hierarchy.place_bodies(bodies, jumps);
    }
    soft
}

/// The members of each load whose supports have all jumped as one.
fn loads(ties: &[Tie], hierarchy: &Hierarchy, jumps: &Jumps) -> Vec<(Thing, Jump)> {
    let count = hierarchy.nodes.len();
    // The number of a thing that could be carried, or else the jump of a support, if it made one.
    let role = |thing: Thing| match thing {
        Thing::Soft(node) => Ok(count + node),
        Thing::Frame(node) => hierarchy.nodes[node].host.filter(|_| !jumps.contains_key(&node)).ok_or(jumps.get(&node)),
    };
    let mut groups = UnionFind::new(2 * count);
    let mut supports = Vec::new();
    for tie in ties {
        match tie.map(role) {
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
    let thing = |member: usize| member.checked_sub(count).map_or(Thing::Frame(member), Thing::Soft);
    (0..2 * count).filter_map(|member| Some((thing(member), *(*shared.get(&groups.find(member))?)?))).collect()
}
