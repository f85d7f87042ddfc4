//! Reports each rigid contact when it begins, with the closing speed.
//!
//! rapier's contacts are speculative, so one counts as begun at its first impulse, and as ended once a gap has opened.

use super::{RigidWorld, StepStart};
use crate::Contact;
use crate::hierarchy::Hierarchy;
use glam::DVec3;
use rapier3d_f64::prelude::ContactPair;
use std::collections::BTreeSet;

/// Metres. Wider than the jitter of a body that is coming to rest.
const SEPARATION_GAP: f64 = 0.005;

#[derive(Clone, Default)]
pub struct ContactTracker {
    /// Pairs of collider handles, which stay valid when nodes are renumbered.
    touching: BTreeSet<[(u32, u32); 2]>,
}

impl ContactTracker {
    pub fn after_step(
        &mut self,
        tick: u64,
        start: &StepStart,
        hierarchy: &Hierarchy,
        rigid: &RigidWorld,
        begun: &mut Vec<Contact>,
    ) {
        let mut touching = Vec::with_capacity(self.touching.len());
        for (nodes, pair) in rigid.contacts() {
            let mut key = [pair.collider1, pair.collider2].map(|collider| collider.into_raw_parts());
            key.sort_unstable();
            let (touched, pushes) = (self.touching.contains(&key), pair.total_impulse_magnitude() > 0.0);
            if pushes || touched && points(pair, rigid).any(|point| point.gap < SEPARATION_GAP) {
                touching.push(key);
            }
            if pushes && !touched {
                begun.extend(contact_event(tick, nodes, pair, start, hierarchy, rigid));
            }
        }
        self.touching = touching.into_iter().collect();
    }
}

struct Point {
    position: DVec3,
    /// From the pair's first collider to its second.
    normal: DVec3,
    gap: f64,
}

fn points<'a>(pair: &'a ContactPair, rigid: &'a RigidWorld) -> impl Iterator<Item = Point> + 'a {
    pair.solver_manifolds().iter().flat_map(move |manifold| {
        let normal = manifold.data.normal;
        manifold.data.solver_contacts.iter().map(move |contact| {
            let (first, second) = manifold.data.solver_contact_world_points(contact, &rigid.physics.bodies);
            Point { position: first.midpoint(second), normal, gap: (second - first).dot(normal) }
        })
    })
}

fn contact_event(
    tick: u64,
    nodes: [usize; 2],
    pair: &ContactPair,
    start: &StepStart,
    hierarchy: &Hierarchy,
    rigid: &RigidWorld,
) -> Option<Contact> {
    let nearest = points(pair, rigid).min_by(|first, second| first.gap.total_cmp(&second.gap))?;
    // Averaged, so that a face which lands flat reports its centre.
    let nearest_points = || points(pair, rigid).filter(|point| point.gap <= nearest.gap + SEPARATION_GAP);
    let position = nearest_points().map(|point| point.position).sum::<DVec3>() / nearest_points().count() as f64;
    let velocity = |node: usize| {
        let host = hierarchy.nodes[node].host.unwrap_or(node);
        let body = rigid.body(host)?;
        let (velocity, spin) = start.of(rigid.handle(host)?, &rigid.physics.bodies).motion;
        Some(if body.is_fixed() { DVec3::ZERO } else { velocity + spin.cross(position - body.center_of_mass()) })
    };
    let closing = (velocity(nodes[0])? - velocity(nodes[1])?).dot(nearest.normal);
    // A body that was already approaching also gains this step's gravity.
    let fall = |node: usize| hierarchy.nodes[node].host.map_or(DVec3::ZERO, |_| rigid.physics.gravity * rigid.dt());
    let gained = (fall(nodes[0]) - fall(nodes[1])).dot(nearest.normal);
    let speed = if closing > 0.0 { (closing + gained).max(0.0) } else { 0.0 };
    let [first, second] = nodes.map(|node| &hierarchy.nodes[node]);
    let (entity, other, normal) = if (first.host.is_none(), &first.name) < (second.host.is_none(), &second.name) {
        (first, second, -nearest.normal)
    } else {
        (second, first, nearest.normal)
    };
    (position.is_finite() && normal.is_finite()).then(|| Contact {
        tick,
        entity: entity.name.clone(),
        other: other.name.clone(),
        position: position.as_vec3(),
        normal: normal.as_vec3() + 0.0,
        speed: speed as f32,
    })
}
