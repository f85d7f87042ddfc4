//! Ropes and springs, solved on the CPU with the rigid bodies that they carry. `docs/ropes.md` gives the method.
//!
//! The list is in the order of the nodes, which is that of their names; so are the events of one tick.

mod bodies;
mod braces;
mod building;
mod catenary;
mod commands;
mod contacts;
mod damage;
mod draping;
mod facets;
mod following;
mod footprint;
mod forces;
mod heaping;
mod islands;
mod links;
mod material;
mod members;
mod newton;
mod obstacle;
mod readings;
mod rope;

use super::Event;
use super::hierarchy::Hierarchy;
use super::rigid::{ROUND_SECONDS, RigidWorld};
use super::wind::Air;
use glam::{DVec3, Vec3};
use std::collections::BTreeMap;
use std::sync::Arc;

/// What something that hangs on a rope does to it through a tick.
#[derive(Clone, Copy)]
pub struct RopeLoad {
    /// The rope's node.
    pub rope: usize,
    pub along: f32,
    pub force: Vec3,
    /// Inertia that is added there, with no weight.
    pub inert_mass: f32,
}

#[derive(Clone, Default)]
pub struct Ropes {
    list: Vec<rope::Rope>,
    /// By node.
    bodies: BTreeMap<usize, bodies::BodyCopy>,
    /// Of the nodes as last matched, by which state is carried over when they are numbered anew.
    names: Vec<Arc<str>>,
    gravity: DVec3,
    colliders_changed: bool,
    blown_up: Vec<usize>,
    /// Made since the last tick. They are told even if their ropes have since been removed or reset.
    cuts: Vec<Event>,
    /// By each island's first rope.
    plans: Vec<islands::Plan>,
    system: newton::System,
}

impl Ropes {
    fn index_of(&self, node: usize) -> Option<usize> {
        self.list.binary_search_by_key(&node, |rope| rope.node).ok()
    }

    pub fn begin_tick(&mut self, hierarchy: &Hierarchy, rigid: &mut RigidWorld, air: &Air, loads: &[RopeLoad]) {
        if self.list.is_empty() {
            return;
        }
        self.gravity = rigid.physics.gravity;
        self.follow_ends(hierarchy, |node| node.precise_start, |_| true);
        self.drape(hierarchy, rigid, |node| node.precise_start);
        for rope in self.list.iter_mut().filter(|rope| !rope.is_set_aside) {
            (rope.has_run, rope.needs_draping) = (true, false);
            rope.take_up();
            rope.meet_air(air);
        }
        for load in loads {
            let Some(index) = self.index_of(load.rope) else { continue };
            self.list[index].spread(load.along, |particle, share| {
                particle.force += load.force.as_dvec3() * share;
                particle.inert_mass += f64::from(load.inert_mass) * share;
            });
        }
        self.find_nearby(hierarchy, rigid);
    }

    /// Solves one round, counted from 1, and adds the forces to rapier's bodies.
    pub fn before_round(&mut self, round: u32, hierarchy: &Hierarchy, rigid: &mut RigidWorld) {
        if self.list.is_empty() {
            return self.bodies.clear();
        }
        let starts: Vec<_> = self.list.iter().map(|rope| rope.places_by_meshes(rigid)).collect();
        for rope in self.list.iter_mut().filter(|rope| !rope.is_set_aside) {
            rope.spread_heaps();
            rope.winch(round);
            rope.find_contacts(round, hierarchy, rigid);
        }
        self.solve_islands(round, hierarchy, rigid);
        for (rope, starts) in self.list.iter_mut().zip(starts) {
            rope.undo_crossings(&starts, round, hierarchy, rigid);
        }
        self.list.iter_mut().for_each(rope::Rope::suffer);
        for (&node, copy) in &mut self.bodies {
            let Some(body) = rigid.body(node) else { continue };
            copy.foreseen[0] += body.user_force();
            copy.foreseen[1] += body.user_torque();
        }
    }

    pub fn after_round(&mut self, rigid: &RigidWorld) {
        for (&node, copy) in &mut self.bodies {
            rigid.body(node).into_iter().for_each(|body| copy.feel(body, self.gravity));
        }
    }

    /// Reports breaks and yields, cuts included. Returns the nodes that went non-finite and were set aside.
    pub fn end_tick(&mut self, tick: u64, hierarchy: &Hierarchy, events: &mut Vec<Event>) -> Vec<usize> {
        events.extend(self.cuts.drain(..).map(|cut| Event { tick, ..cut }));
        for index in 0..self.list.len() {
            let ends = [0, 1].map(|side| self.end_point(&self.list[index], side, hierarchy, |node| node.precise_pose));
            let rope = &mut self.list[index];
            for (tie, end) in rope.ties.iter_mut().zip(ends) {
                tie.iter_mut().zip(end).for_each(|(tie, end)| tie.seen = end);
            }
            events.extend(rope.take_events(tick));
        }
        std::mem::take(&mut self.blown_up)
    }
}
