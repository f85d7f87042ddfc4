//! Dynamic pins, which scripts add, move and release one by one.
//!
//! Each is an anchor of its own with one particle, so teleports, loads and removed holders work as for any pin.
//! Particles are identified by their rest positions, which survive a tear. Moving a pin leaves the GPU's tables as they
//! are.

use super::anchors::Anchor;
use crate::deformable::Deformables;
use crate::deformable::body::Deformable;
use crate::deformable::solver::Solver;
use crate::deformable::solver::records::ANCHOR_TELEPORTED;
use crate::hierarchy::Hierarchy;
use glam::Vec3;
use halyard_core::Diagnostic;
use halyard_core::digest::Digest;
use halyard_scene::Pose;
use std::sync::Arc;

/// A change to one particle's pin. The names of its variants and fields are part of the replay format.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum PinCommand {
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
pub struct DynamicPin {
    pub rest_position: Vec3,
    /// The point of the rest pose that was asked for, to which that particle is the nearest.
    rest_point: Vec3,
    /// The anchor's frame when the current or last tick began.
    pub start: Pose,
    goal: Option<Goal>,
}

#[derive(Clone, Copy)]
enum Goal {
    Offset(Vec3),
    World(Vec3),
}

impl Deformables {
    pub fn queue_pin_command(&mut self, name: &str, rest_point: Vec3, command: PinCommand) {
        if let Some(index) = self.index_of(name) {
            self.has_pin_commands = true;
            self.list[index].attachments.commands.push((rest_point, command));
        }
    }

    /// Needs the particles on the GPU to be up to date. Returns whether any particle was pinned or released.
    pub fn apply_pin_commands(&mut self, hierarchy: &Hierarchy, solver: &Solver) -> Result<bool, Diagnostic> {
        if !std::mem::take(&mut self.has_pin_commands) {
            return Ok(false);
        }
        let mut any_changed = false;
        for (index, body) in self.list.iter_mut().enumerate() {
            let (mut particles, mut changed) = (None, false);
            for (rest_point, command) in std::mem::take(&mut body.attachments.commands) {
                let Some(particle) = body.topology.nearest_particle(rest_point).filter(|_| !body.diverged) else {
                    continue;
                };
                let rest_position = body.topology.positions[particle];
                let (holder, goal) = match command {
                    PinCommand::Hold { holder, offset } => (holder, offset.map(Goal::Offset)),
                    PinCommand::MoveTo(point) => (body.name.clone(), Some(Goal::World(point))),
                    PinCommand::Release => {
                        changed |= body.free(rest_position);
                        continue;
                    }
                };
                let mut dynamic_pins = body.attachments.anchors.iter_mut().filter(|anchor| anchor.entity == holder);
                if let Some(dynamic_pin) =
                    dynamic_pins.find_map(|it| it.dynamic_pin.as_mut().filter(|it| it.rest_position == rest_position))
                {
                    dynamic_pin.goal = goal;
                    continue;
                }
                let Some(node) = hierarchy.find(&holder) else { continue };
                let particles = match &mut particles {
                    Some(particles) => particles,
                    unread => unread.insert(solver.read_body(index)?),
                };
                let holder_pose = hierarchy.nodes[node].pose.append_translation(-body.origin);
                let offset = holder_pose.inverse_transform_point(particles[particle].position);
                let start = Pose::from_translation(offset - rest_position);
                let dynamic_pin = Some(DynamicPin { rest_position, rest_point, start, goal });
                body.free(rest_position);
                body.attachments.anchors.push(Anchor {
                    entity: holder,
                    node: Some(node),
                    anchor_from_body: start,
                    holds_pins: true,
                    dynamic_pin,
                });
                changed = true;
            }
            if changed {
                body.pin(hierarchy);
            }
            any_changed |= changed;
        }
        Ok(any_changed)
    }
}

impl Deformable {
    /// Takes over what scripts did to the pins of the body that this one replaces, at another size or resolution.
    pub fn inherit_dynamic_pins(&mut self, old: &Self, hierarchy: &Hierarchy) {
        let (topology, attachments) = (&self.topology, &mut self.attachments);
        let nearest = |point: Vec3| topology.nearest_particle(point).map(|particle| topology.positions[particle]);
        // A freed particle stood for the material within half a spacing of it.
        let reach = 0.5 * old.topology.spacing.min_element();
        for point in old.attachments.freed.iter().map(|bits| Vec3::from(bits.map(f32::from_bits))) {
            let around = topology.positions.iter().copied().filter(|position| position.distance(point) < reach);
            attachments.freed.extend(around.chain(nearest(point)).map(key));
        }
        for mut anchor in old.attachments.anchors.iter().filter(|anchor| anchor.dynamic_pin.is_some()).cloned() {
            if let Some(pin) = &mut anchor.dynamic_pin {
                pin.rest_position = nearest(pin.rest_point).unwrap_or(pin.rest_position);
            }
            attachments.anchors.push(anchor);
            self.flags |= ANCHOR_TELEPORTED;
        }
        attachments.commands.clone_from(&old.attachments.commands);
        if !attachments.freed.is_empty() {
            self.pin(hierarchy);
        }
    }

    /// Releases a particle from its dynamic pin and from any authored one. Returns whether anything changed.
    fn free(&mut self, rest_position: Vec3) -> bool {
        let attachments = &mut self.attachments;
        let count = attachments.anchors.len();
        attachments.anchors.retain(|anchor| {
            anchor.dynamic_pin.as_ref().is_none_or(|dynamic_pin| dynamic_pin.rest_position != rest_position)
        });
        attachments.freed.insert(key(rest_position)) || attachments.anchors.len() < count
    }

    /// Sets where each dynamic pin will be at the end of the tick that is beginning.
    pub fn move_dynamic_pins(&mut self, hierarchy: &Hierarchy) {
        for anchor in &mut self.attachments.anchors {
            let Some(dynamic_pin) = &mut anchor.dynamic_pin else { continue };
            dynamic_pin.start = anchor.anchor_from_body;
            let offset = match dynamic_pin.goal.take().zip(anchor.node) {
                Some((Goal::Offset(offset), _)) => offset,
                Some((Goal::World(point), node)) => hierarchy.nodes[node].pose.inverse_transform_point(point),
                None => continue,
            };
            anchor.anchor_from_body = Pose::from_translation(offset - dynamic_pin.rest_position);
        }
    }

    /// Adds nothing for a body that has neither dynamic pins nor freed particles.
    pub fn digest_dynamic_pins(&self, digest: Digest) -> Digest {
        let digest = digest.numbers(self.attachments.freed.iter().flatten().copied());
        let dynamic_pins = self.attachments.anchors.iter().filter(|anchor| anchor.dynamic_pin.is_some());
        dynamic_pins
            .fold(digest, |digest, anchor| digest.bytes(anchor.entity.as_bytes()).pose(&anchor.anchor_from_body))
    }
}

/// A rest position in a form that can be sorted.
pub fn key(rest_position: Vec3) -> [u32; 3] {
    rest_position.to_array().map(f32::to_bits)
}
