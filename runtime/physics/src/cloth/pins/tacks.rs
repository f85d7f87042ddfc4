//! Pins that scripts add, move and release one by one.
//!
//! Each is an anchor of its own with one particle, so jumps, loads and lost holders work as for any pin. Particles are
//! named by their rest positions, which outlast a tear. Moving a tack leaves the GPU's tables as they are.

use super::moorings::Anchor;
use crate::cloth::Cloths;
use crate::cloth::state::ClothState;
use crate::hierarchy::Hierarchy;
use crate::solver::Solver;
use glam::Vec3;
use halyard_core::Diagnostic;
use halyard_core::digest::Digest;
use halyard_scene::Pose;
use std::sync::Arc;

/// What is to become of one particle.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum PinOrder {
    /// It follows an entity, from where it now is or at a point in that entity's space.
    Hold {
        holder: Arc<str>,
        offset: Option<Vec3>,
    },
    /// It goes to a world point through the tick, and follows its own entity from there.
    MoveTo(Vec3),
    Release,
}

#[derive(Clone)]
pub struct Tack {
    pub rest_position: Vec3,
    /// The anchor's frame when the current or last tick began.
    pub start: Pose,
    goal: Option<Goal>,
}

#[derive(Clone, Copy)]
enum Goal {
    Offset(Vec3),
    World(Vec3),
}

impl Cloths {
    pub fn order_pin(&mut self, name: &str, spot: Vec3, order: PinOrder) {
        if let Some(index) = self.index_of(name) {
            self.has_pin_orders = true;
            self.list[index].moorings.orders.push((spot, order));
        }
    }

    /// Needs the particles on the GPU to be up to date. Returns whether any particle was taken or let go.
    pub fn carry_out_pin_orders(&mut self, hierarchy: &Hierarchy, solver: &Solver) -> Result<bool, Diagnostic> {
        if !std::mem::take(&mut self.has_pin_orders) {
            return Ok(false);
        }
        let mut any_changed = false;
        for (index, cloth) in self.list.iter_mut().enumerate() {
            let (mut particles, mut changed) = (None, false);
            for (spot, order) in std::mem::take(&mut cloth.moorings.orders) {
                let Some(particle) = cloth.particle_near(spot).filter(|_| !cloth.set_aside) else { continue };
                let rest_position = cloth.sheet.positions[particle];
                let (holder, goal) = match order {
                    PinOrder::Hold { holder, offset } => (holder, offset.map(Goal::Offset)),
                    PinOrder::MoveTo(point) => (cloth.name.clone(), Some(Goal::World(point))),
                    PinOrder::Release => {
                        changed |= cloth.free(rest_position);
                        continue;
                    }
                };
                let mut tacks = cloth.moorings.anchors.iter_mut().filter(|anchor| anchor.entity == holder);
                if let Some(tack) = tacks.find_map(|it| it.tack.as_mut().filter(|it| it.rest_position == rest_position))
                {
                    tack.goal = goal;
                    continue;
                }
                let Some(node) = hierarchy.find(&holder) else { continue };
                let particles = match &mut particles {
                    Some(particles) => particles,
                    unread => unread.insert(solver.read_body(index)?),
                };
                let holder_pose = hierarchy.nodes[node].pose.append_translation(-cloth.origin);
                let offset = holder_pose.inverse_transform_point(particles[particle].position);
                let start = Pose::from_translation(offset - rest_position);
                let tack = Some(Tack { rest_position, start, goal });
                cloth.free(rest_position);
                cloth.moorings.anchors.push(Anchor {
                    entity: holder,
                    node: Some(node),
                    anchor_from_cloth: start,
                    holds_pins: true,
                    tack,
                });
                changed = true;
            }
            if changed {
                cloth.pin(hierarchy);
            }
            any_changed |= changed;
        }
        Ok(any_changed)
    }
}

impl ClothState {
    fn particle_near(&self, spot: Vec3) -> Option<usize> {
        let distances = self.sheet.positions.iter().map(|position| position.distance_squared(spot));
        Some(distances.enumerate().min_by(|a, b| a.1.total_cmp(&b.1))?.0)
    }

    /// From its tack, and from any pin that the scene gives it. Returns whether that is news.
    fn free(&mut self, rest_position: Vec3) -> bool {
        let moorings = &mut self.moorings;
        let count = moorings.anchors.len();
        moorings.anchors.retain(|anchor| anchor.tack.as_ref().is_none_or(|tack| tack.rest_position != rest_position));
        moorings.freed.insert(key(rest_position)) || moorings.anchors.len() < count
    }

    /// Sets where each tack is to be at the end of the tick that is beginning.
    pub fn steer_tacks(&mut self, hierarchy: &Hierarchy) {
        for anchor in &mut self.moorings.anchors {
            let Some(tack) = &mut anchor.tack else { continue };
            tack.start = anchor.anchor_from_cloth;
            let offset = match tack.goal.take().zip(anchor.node) {
                Some((Goal::Offset(offset), _)) => offset,
                Some((Goal::World(point), node)) => hierarchy.nodes[node].pose.inverse_transform_point(point),
                None => continue,
            };
            anchor.anchor_from_cloth = Pose::from_translation(offset - tack.rest_position);
        }
    }

    /// Adds nothing for a body that has neither tacks nor freed particles.
    pub(in crate::cloth) fn digest_tacks(&self, digest: Digest) -> Digest {
        let digest = digest.numbers(self.moorings.freed.iter().flatten().copied());
        let tacks = self.moorings.anchors.iter().filter(|anchor| anchor.tack.is_some());
        tacks.fold(digest, |digest, anchor| digest.bytes(anchor.entity.as_bytes()).pose(&anchor.anchor_from_cloth))
    }
}

/// A rest position in a form that can be sorted.
pub fn key(rest_position: Vec3) -> [u32; 3] {
    rest_position.to_array().map(f32::to_bits)
}
