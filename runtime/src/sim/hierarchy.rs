//! Where every entity is: parents, moves through a tick, and jumps.
//!
//! Nodes are sorted by name, so their order never depends on the scene file's. A dynamic body lives in world space;
//! anything else follows its parent.

use super::rigid::ROUNDS;
use crate::scene::{Body, Entity, Pose, is_under};
use std::collections::BTreeMap;
use std::sync::Arc;

#[derive(Clone)]
pub struct Node {
    pub name: Arc<str>,
    pub spec: Arc<Entity>,
    pub parent: Option<usize>,
    /// The dynamic body that this is, or is a part of.
    pub host: Option<usize>,
    pub host_from_local: Pose,
    parent_from_local: Pose,
    /// World pose when the current or last tick began.
    pub start: Pose,
    /// World pose.
    pub pose: Pose,
    /// Where a dynamic body is being moved to in this tick, against all forces.
    pub steered_to: Option<Pose>,
}

impl Node {
    pub fn is_dynamic(&self) -> bool {
        matches!(self.spec.body, Body::Dynamic(_))
    }

    /// Where an entity that is moved from outside is after a round of this tick, counted from 1.
    pub fn pose_after(&self, round: u32) -> Pose {
        if round == ROUNDS || !self.has_moved() {
            self.pose
        } else {
            self.start.lerp(&self.pose, round as f32 / ROUNDS as f32)
        }
    }

    pub fn has_moved(&self) -> bool {
        self.start != self.pose
    }
}

/// One entity's jump.
#[derive(Clone, Copy)]
pub struct Jump {
    pub from: Pose,
    pub to: Pose,
}

impl Jump {
    pub fn carry(&self, pose: Pose) -> Pose {
        normalized(self.to * self.from.inv_mul(&pose))
    }

    /// Whether both are the same rigid motion, to within what typed values can tell apart.
    pub fn agrees_with(&self, other: &Jump) -> bool {
        let carried = self.carry(other.from);
        carried.translation.abs_diff_eq(other.to.translation, 1e-3)
            && carried.rotation.dot(other.to.rotation).abs() > 1.0 - 1e-6
    }
}

/// By node index.
pub type Jumps = BTreeMap<usize, Jump>;

/// New specs by name; `None` removes the entity.
pub type Changes = BTreeMap<Arc<str>, Option<Arc<Entity>>>;

#[derive(Clone, Default)]
pub struct Hierarchy {
    pub nodes: Vec<Node>,
    parents_first: Vec<usize>,
}

impl Hierarchy {
    pub fn find(&self, name: &str) -> Option<usize> {
        self.nodes.binary_search_by(|node| (*node.name).cmp(name)).ok()
    }

    /// Adds, replaces and removes entities. Those whose authored place changed jump there.
    pub fn change(&mut self, changes: &Changes) -> Jumps {
        let mut nodes: BTreeMap<_, _> = self.nodes.drain(..).map(|node| (node.name.clone(), node)).collect();
        let (mut placed, mut added) = (Vec::new(), Vec::new());
        for (name, spec) in changes {
            let (old, Some(spec)) = (nodes.remove(name), spec) else { continue };
            let mut node = old.unwrap_or_else(|| {
                added.push(name);
                Node::new(name, spec)
            });
            let was = std::mem::replace(&mut node.spec, spec.clone());
            if (was.position, was.rotation, &was.parent) != (spec.position, spec.rotation, &spec.parent) {
                node.parent_from_local = spec.parent_from_local();
                placed.push(name);
            }
            nodes.insert(name.clone(), node);
        }
        let fallen: Vec<_> = nodes.values().map(|node| node.host.is_some()).collect();
        self.nodes = nodes.into_values().collect();
        self.link();
        let mut roots = vec![false; self.nodes.len()];
        placed.iter().chain(&added).filter_map(|name| self.find(name)).for_each(|index| roots[index] = true);
        for index in (0..roots.len()).filter(|&index| !roots[index]) {
            // A body that is no longer dynamic stays where it fell, and an orphan where its parent left it.
            let node = &self.nodes[index];
            let orphaned = node.parent.is_none() && node.spec.parent.is_some();
            if orphaned || fallen[index] && node.host.is_none() {
                self.nodes[index].parent_from_local = self.parent_pose(index).inv_mul(&node.pose);
            }
        }
        let mut jumps = self.jump(&roots, &BTreeMap::new());
        added.iter().filter_map(|name| self.find(name)).for_each(|index| _ = jumps.remove(&index));
        jumps
    }

    /// Puts entities at world poses at once.
    pub fn teleport(&mut self, places: &[(usize, Pose)]) -> Jumps {
        let mut roots = vec![false; self.nodes.len()];
        for &(index, pose) in places {
            self.nodes[index].parent_from_local = self.parent_pose(index).inv_mul(&pose);
            roots[index] = true;
        }
        let bodies = places.iter().copied().filter(|&(index, _)| self.nodes[index].is_dynamic()).collect();
        self.jump(&roots, &bodies)
    }

    /// Puts dynamic bodies at world poses, and adds them and their children to `jumps`. What has jumped stays put.
    pub fn place_bodies(&mut self, mut bodies: BTreeMap<usize, Pose>, jumps: &mut Jumps) {
        bodies
            .extend(jumps.iter().filter(|(index, _)| self.nodes[**index].is_dynamic()).map(|(i, jump)| (*i, jump.to)));
        for (index, jump) in self.jump(&vec![false; self.nodes.len()], &bodies) {
            jumps.entry(index).or_insert(jump).to = jump.to;
        }
    }

    /// Where dynamic bodies, given in order, were authored. One under another of them goes by that one's authored place.
    pub fn authored_poses(&self, bodies: &[usize]) -> Vec<(usize, Pose)> {
        let mut poses: Vec<_> = self.nodes.iter().map(|node| node.pose).collect();
        for &index in &self.parents_first {
            let node = &self.nodes[index];
            let parent = node.parent.map_or(Pose::IDENTITY, |parent| poses[parent]);
            if bodies.binary_search(&index).is_ok() {
                poses[index] = parent * node.spec.parent_from_local();
            } else if !node.is_dynamic() {
                poses[index] = parent * node.parent_from_local;
            }
        }
        bodies.iter().map(|&index| (index, poses[index])).collect()
    }

    /// Moves an entity to a world pose through the next tick.
    pub fn steer(&mut self, index: usize, pose: Pose) {
        self.steer_locally(index, self.parent_goal(index).inv_mul(&pose));
    }

    pub fn steer_locally(&mut self, index: usize, parent_from_local: Pose) {
        let goal = self.parent_goal(index) * parent_from_local;
        let node = &mut self.nodes[index];
        node.parent_from_local = parent_from_local;
        node.steered_to = node.is_dynamic().then_some(goal);
    }

    /// Steers an entity together with the dynamic parts of any prefab that it, or something under it, places.
    pub fn drag(&mut self, index: usize, parent_from_local: Pose) {
        let goal = |node: &Node| node.steered_to.unwrap_or(node.pose);
        let (above, node) = (self.parent_goal(index), &self.nodes[index]);
        let from = if node.is_dynamic() { goal(node) } else { above * node.parent_from_local };
        let jump = Jump { from, to: above * parent_from_local };
        let comes_along = |part: &Node| {
            let mut is_placed = false;
            std::iter::successors(part.parent, |&above| self.nodes[above].parent).any(|above| {
                let node = &self.nodes[above];
                is_placed |= node.spec.prefab.is_some() || node.name.contains('/') && is_under(&part.name, &node.name);
                is_placed && above == index
            })
        };
        let is_loose_part = |part: &usize| self.nodes[*part].is_dynamic() && self.nodes[*part].name.contains('/');
        let parts = (0..self.nodes.len()).filter(is_loose_part).filter(|&part| comes_along(&self.nodes[part]));
        for part in parts.collect::<Vec<_>>() {
            self.nodes[part].steered_to = Some(jump.carry(goal(&self.nodes[part])));
        }
        self.steer_locally(index, parent_from_local);
    }

    /// Notes where everything is, then gives steered entities the poses that they must reach.
    pub fn begin_tick(&mut self) {
        for node in &mut self.nodes {
            node.start = node.pose;
            node.pose = node.steered_to.unwrap_or(node.pose);
        }
        self.follow_parents();
    }

    pub fn follow_parents(&mut self) {
        for order in 0..self.nodes.len() {
            let index = self.parents_first[order];
            if !self.nodes[index].is_dynamic() {
                self.nodes[index].pose = self.followed_pose(index);
            }
            self.place_on_host(index);
        }
    }

    /// `roots` go to their places under their parents, `bodies` to the poses given, and their children along with them.
    fn jump(&mut self, roots: &[bool], bodies: &BTreeMap<usize, Pose>) -> Jumps {
        let mut jumps = Jumps::new();
        for order in 0..self.nodes.len() {
            let index = self.parents_first[order];
            self.place_on_host(index);
            let node = &self.nodes[index];
            let to = match node.parent.and_then(|parent| jumps.get(&parent)) {
                _ if bodies.contains_key(&index) => bodies[&index],
                Some(jump) if node.is_dynamic() && !roots[index] => jump.carry(node.pose),
                None if !roots[index] => continue,
                _ => self.followed_pose(index),
            };
            jumps.insert(index, Jump { from: node.pose, to });
            let node = &mut self.nodes[index];
            (node.start, node.pose, node.steered_to) = (to, to, None);
        }
        jumps
    }

    fn place_on_host(&mut self, index: usize) {
        let node = &self.nodes[index];
        self.nodes[index].host_from_local = match node.parent {
            Some(parent) if node.host.is_some() && !node.is_dynamic() => {
                self.nodes[parent].host_from_local * node.parent_from_local
            }
            _ => Pose::IDENTITY,
        };
    }

    fn followed_pose(&self, index: usize) -> Pose {
        let node = &self.nodes[index];
        node.parent.map_or(node.parent_from_local, |parent| self.nodes[parent].pose * node.parent_from_local)
    }

    fn parent_pose(&self, index: usize) -> Pose {
        self.nodes[index].parent.map_or(Pose::IDENTITY, |parent| self.nodes[parent].pose)
    }

    /// The parent's pose once the moves asked for so far are made.
    fn parent_goal(&self, index: usize) -> Pose {
        let mut goal = Pose::IDENTITY;
        let mut above = self.nodes[index].parent;
        while let Some(node) = above.map(|index| &self.nodes[index]) {
            if node.is_dynamic() {
                return node.steered_to.unwrap_or(node.pose) * goal;
            }
            goal = node.parent_from_local * goal;
            above = node.parent;
        }
        goal
    }

    fn link(&mut self) {
        let mut children = vec![Vec::new(); self.nodes.len()];
        self.parents_first.clear();
        for index in 0..self.nodes.len() {
            let parent = self.nodes[index].spec.parent.as_deref().and_then(|name| self.find(name));
            self.nodes[index].parent = parent;
            parent.map_or(&mut self.parents_first, |parent| &mut children[parent]).push(index);
        }
        let mut order = 0;
        while let Some(&index) = self.parents_first.get(order) {
            let inherited = self.nodes[index].parent.and_then(|parent| self.nodes[parent].host);
            self.nodes[index].host = if self.nodes[index].is_dynamic() { Some(index) } else { inherited };
            self.parents_first.append(&mut children[index]);
            order += 1;
        }
    }
}

impl Node {
    fn new(name: &Arc<str>, spec: &Arc<Entity>) -> Self {
        let pose = spec.parent_from_local();
        Self {
            name: name.clone(),
            spec: spec.clone(),
            parent: None,
            host: None,
            host_from_local: Pose::IDENTITY,
            parent_from_local: pose,
            start: pose,
            pose,
            steered_to: None,
        }
    }
}

fn normalized(pose: Pose) -> Pose {
    Pose::from_parts(pose.translation, pose.rotation.normalize())
}
