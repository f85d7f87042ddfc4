//! What a body's pins follow: entities (anchors), and points on ropes.

use super::dynamic_pins;
use super::dynamic_pins::{DynamicPin, PinCommand};
use super::loose_pins::{self, Ring, StitchedPin};
use super::pins::Pins;
use crate::deformable::garment::Garment;
use crate::deformable::solver::records::NO_INDEX;
use crate::deformable::spec::Spec;
use crate::deformable::topology::Topology;
use crate::deformable::topology_cache::TopologyCache;
use crate::hierarchy::Hierarchy;
use crate::ropes::Ropes;
use glam::Vec3;
use halyard_scene::{Pose, Slide};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// An entity that pins follow.
#[derive(Clone)]
pub struct Anchor {
    pub entity: Arc<str>,
    /// `None` while the entity is absent.
    pub node: Option<usize>,
    pub anchor_from_body: Pose,
    pub holds_pins: bool,
    /// Set if a script made this anchor to hold one particle.
    pub dynamic_pin: Option<DynamicPin>,
}

/// One particle pinned to a rope.
#[derive(Clone)]
pub struct RopeAttachment {
    pub rope: Arc<str>,
    /// `None` while the rope is absent.
    pub node: Option<usize>,
    pub rest_position: Vec3,
    /// Its position as a fraction of the rope's length; `None` until [`Attachments::attach_to_ropes`].
    pub along: Option<f32>,
    /// From that point of the rope.
    pub offset: Vec3,
    /// Where the last tick left it, in the world.
    pub position: Vec3,
    /// The predicted force on the rope.
    pub force: Vec3,
}

impl RopeAttachment {
    pub fn target_position(&self, ropes: &Ropes) -> Option<Vec3> {
        Some(ropes.point(self.node?, self.along?)? + self.offset)
    }
}

/// On the GPU, anchors, rope attachments and then the pins on a skin are the body's first kinematic shapes.
#[derive(Clone, Default)]
pub struct Attachments {
    /// The body's own entity or its wearer, then one for each pin box, then one for each dynamic pin.
    pub anchors: Vec<Anchor>,
    pub rope_attachments: Vec<RopeAttachment>,
    /// The particles that follow their skinned positions.
    pub skin_pins: Vec<u32>,
    pub pins: Arc<Pins>,
    pub stitched_pins: Vec<StitchedPin>,
    pub rings: Vec<Ring>,
    pub released: bool,
    /// The rest positions of particles that the scene's pins no longer hold.
    pub freed: BTreeSet<[u32; 3]>,
    /// Not yet applied, each with a point of the rest pose.
    pub commands: Vec<(Vec3, PinCommand)>,
}

impl Attachments {
    /// To be called whenever the nodes have changed.
    pub fn renumber(&mut self, hierarchy: &Hierarchy) {
        self.anchors.iter_mut().for_each(|anchor| anchor.node = hierarchy.find(&anchor.entity));
        self.rope_attachments.iter_mut().for_each(|attachment| attachment.node = hierarchy.find(&attachment.rope));
    }

    /// Makes the authored anchors. An existing one keeps its relative pose; a new one takes the current relative pose.
    pub fn bind(&mut self, node: usize, spec: Spec, hierarchy: &Hierarchy, garment: Option<&Garment>) {
        let own = &hierarchy.nodes[node];
        let bind = |to: Option<&str>| {
            let to = to.or(spec.wearer());
            let target = to.and_then(|name| hierarchy.find(name)).filter(|&target| target != node);
            let anchor_from_body = target.map_or(Pose::IDENTITY, |target| match garment {
                Some(garment) => garment.anchor_from_body(target, hierarchy),
                None => hierarchy.nodes[target].pose.inv_mul(&own.pose),
            });
            let entity = to.map_or(own.name.clone(), Arc::from);
            let held =
                self.anchors.iter().find(|anchor| anchor.entity == entity && anchor.dynamic_pin.is_none()).cloned();
            held.unwrap_or(Anchor {
                node: hierarchy.find(&entity),
                entity,
                anchor_from_body,
                holds_pins: false,
                dynamic_pin: None,
            })
        };
        let authored = std::iter::once(None).chain(spec.pins().iter().map(|pins| pins.to.as_deref())).map(bind);
        self.anchors =
            authored.chain(self.anchors.iter().filter(|anchor| anchor.dynamic_pin.is_some()).cloned()).collect();
        self.released = false;
        self.freed.clear();
    }

    /// Undoes all that scripts have done to single pins.
    pub fn clear_dynamic_pins(&mut self) {
        self.anchors.retain(|anchor| anchor.dynamic_pin.is_none());
        self.freed.clear();
        self.commands.clear();
    }

    /// Rebuilds the pins from the anchors that are left. Where boxes overlap, or cover a cloth's own pinning, the last
    /// one wins.
    pub fn pin(
        &mut self,
        topology: &Arc<Topology>,
        (spec, garment): (Spec, Option<&Garment>),
        hierarchy: &Hierarchy,
        cache: &TopologyCache,
    ) {
        self.anchors.retain(|anchor| anchor.dynamic_pin.is_none() || anchor.node.is_some());
        let dynamic_pin = |(index, anchor): (usize, &Anchor)| {
            Some((dynamic_pins::key(anchor.dynamic_pin.as_ref()?.rest_position), index))
        };
        let dynamic_anchors: BTreeMap<_, _> = self.anchors.iter().enumerate().filter_map(dynamic_pin).collect();
        let holder = |anchor: &Anchor| anchor.node.filter(|_| !self.released || anchor.dynamic_pin.is_some());
        let holders: Vec<_> = self.anchors.iter().map(holder).collect();
        let pinned = topology.pinned_by(spec.pinning());
        let held = topology.held_by(spec.pins());
        let anchor_of = |(particle, position): (usize, &Vec3)| {
            let boxed = held.iter().rposition(|held| held[particle]);
            let own = (pinned[particle] || garment.is_some_and(|garment| garment.pins(particle))).then_some(0);
            let key = dynamic_pins::key(*position);
            let authored = boxed.map(|index| index + 1).or(own).filter(|_| !self.freed.contains(&key));
            (dynamic_anchors.get(&key).copied().or(authored))
                .filter(|&anchor| holders[anchor].is_some() && !topology.is_torn_from_pin(particle))
                .map_or(NO_INDEX, |anchor| anchor as u32)
        };
        let mut groups: Vec<_> = topology.positions.iter().enumerate().map(anchor_of).collect();
        self.loosen(&mut groups, topology, spec, hierarchy);

        let mut shape_indices = groups.clone();
        let old_attachments = std::mem::take(&mut self.rope_attachments);
        let first_rope_attachment = self.anchors.len();
        self.anchors.iter_mut().for_each(|anchor| anchor.holds_pins = false);
        for (shape_index, &rest_position) in
            shape_indices.iter_mut().zip(&topology.positions).filter(|(shape_index, _)| **shape_index != NO_INDEX)
        {
            let anchor = &mut self.anchors[*shape_index as usize];
            anchor.holds_pins = true;
            if holders[*shape_index as usize].is_some_and(|node| hierarchy.nodes[node].spec.rope.is_some()) {
                *shape_index = (first_rope_attachment + self.rope_attachments.len()) as u32;
                let (rope, node, zero) = (anchor.entity.clone(), anchor.node, Vec3::ZERO);
                self.rope_attachments.push(RopeAttachment {
                    rope,
                    node,
                    rest_position,
                    along: None,
                    offset: zero,
                    position: zero,
                    force: zero,
                });
            }
        }
        let identity =
            |attachment: &RopeAttachment| (attachment.rope.clone(), dynamic_pins::key(attachment.rest_position));
        let old_attachments: BTreeMap<_, _> =
            old_attachments.iter().rev().map(|attachment| (identity(attachment), attachment)).collect();
        if let Some(kept) = self
            .rope_attachments
            .iter()
            .map(|attachment| old_attachments.get(&identity(attachment)).copied().cloned())
            .collect()
        {
            self.rope_attachments = kept;
        }
        for ring in &mut self.rings {
            let particle = ring.particle as usize;
            ring.rope_attachment = (shape_indices[particle] as usize).checked_sub(first_rope_attachment);
            (groups[particle], shape_indices[particle]) = (NO_INDEX, NO_INDEX);
        }
        self.add_carriers(&groups, topology);
        self.pin_to_skin(&mut shape_indices, garment);
        if !self.pins.follows_shapes(&shape_indices) {
            self.pins = cache.pins(topology, &groups, &shape_indices);
        }
    }

    /// Gives a shape of its own to each particle that is pinned to a wearer whose bones move it.
    fn pin_to_skin(&mut self, shape_indices: &mut [u32], garment: Option<&Garment>) {
        self.skin_pins.clear();
        let Some(garment) = garment.filter(|garment| garment.binding.has_bones()) else { return };
        let is_wearer = |anchor: &Anchor| anchor.node == Some(garment.wearer) && anchor.dynamic_pin.is_none();
        for (particle, shape) in (0..).zip(shape_indices) {
            if self.anchors.get(*shape as usize).is_some_and(is_wearer) {
                *shape = (self.anchors.len() + self.rope_attachments.len() + self.skin_pins.len()) as u32;
                self.skin_pins.push(particle);
            }
        }
    }

    /// Lists the stitched pins and the rings, given each particle's anchor. Only a ring's particle keeps its anchor there.
    fn loosen(&mut self, groups: &mut [u32], topology: &Topology, spec: Spec, hierarchy: &Hierarchy) {
        (self.stitched_pins, self.rings) = Default::default();
        for anchor in 1..self.anchors.len() {
            let is_stitched = self.is_on_material(&self.anchors[anchor], hierarchy);
            let slide = spec.pins().get(anchor - 1).and_then(|pins| pins.slide);
            if !is_stitched && slide.is_none() {
                continue;
            }
            let held: Vec<_> = (0..).zip(&*groups).filter(|(_, it)| **it == anchor as u32).map(|(it, _)| it).collect();
            held.iter().for_each(|&particle| groups[particle as usize] = NO_INDEX);
            let Some(Slide { friction }) = slide else {
                self.stitched_pins.extend(held.into_iter().map(|particle| StitchedPin { particle, anchor }));
                continue;
            };
            for particle in if held.is_empty() { held } else { loose_pins::choose_rings(topology, &held) } {
                groups[particle as usize] = anchor as u32;
                let position = Vec3::ZERO;
                self.rings.push(Ring {
                    particle,
                    anchor,
                    rope_attachment: None,
                    friction,
                    is_carrier: false,
                    position,
                });
            }
        }
    }

    fn add_carriers(&mut self, groups: &[u32], topology: &Topology) {
        let mut rails = BTreeMap::<_, Vec<_>>::new();
        self.rings.iter().for_each(|&ring| rails.entry(self.anchors[ring.anchor].node).or_default().push(ring));
        for rings in rails.values() {
            let pinned = (0..).zip(groups).filter(|(_, anchor)| **anchor != NO_INDEX).map(|(particle, _)| particle);
            self.rings.extend(loose_pins::carriers(topology, rings, pinned));
        }
    }

    /// Whether an anchor is another cloth or soft body.
    fn is_on_material(&self, anchor: &Anchor, hierarchy: &Hierarchy) -> bool {
        anchor.entity != self.anchors[0].entity && anchor.node.is_some_and(|node| hierarchy.nodes[node].spec.deforms())
    }

    /// Whether its rings run on that node.
    pub fn slides_on(&self, node: usize) -> bool {
        self.rings.iter().any(|ring| self.anchors[ring.anchor].node == Some(node))
    }

    /// Places new rope attachments on the nearest part of their rope, as far apart as they are on the fabric. Returns
    /// the offset to the last such part from where its attachments were authored.
    pub fn attach_to_ropes(&mut self, world_from_body: Pose, ropes: &Ropes) -> Option<Vec3> {
        let mut gap = None;
        for anchor in &self.anchors {
            let is_unplaced =
                |attachment: &&mut RopeAttachment| attachment.along.is_none() && attachment.rope == anchor.entity;
            let rope_attachments: Vec<_> = self.rope_attachments.iter_mut().filter(is_unplaced).collect();
            let Some(rope) = anchor.node.filter(|_| !rope_attachments.is_empty()) else { continue };
            let authored = |attachment: &RopeAttachment| world_from_body.transform_point(attachment.rest_position);
            let middle = rope_attachments.iter().map(|attachment| authored(attachment)).sum::<Vec3>()
                / rope_attachments.len() as f32;
            let Some((along, length)) = ropes.nearest(rope, middle) else { continue };
            let point = |along: f32| ropes.point(rope, along.clamp(0.0, 1.0)).unwrap_or(middle);
            // The direction of the row of attachments, signed to agree with the rope's.
            let tangent = point(along + 0.05) - point(along - 0.05);
            let arms = rope_attachments.iter().map(|attachment| authored(attachment) - middle);
            let row: Vec3 = arms.map(|arm| arm * arm.dot(tangent)).sum();
            let direction = row.normalize_or(tangent.normalize_or_zero());
            for attachment in rope_attachments {
                let arm = authored(attachment) - middle;
                attachment.along = Some((along + arm.dot(direction) / length).clamp(0.0, 1.0));
                attachment.offset = arm - direction * arm.dot(direction);
                attachment.position = attachment.target_position(ropes).unwrap_or(middle);
            }
            gap = Some(point(along) - middle);
        }
        gap
    }

    pub fn has_lost_an_anchor(&self, hierarchy: &Hierarchy) -> bool {
        let is_rope =
            |attachment: &RopeAttachment| attachment.node.is_some_and(|node| hierarchy.nodes[node].spec.rope.is_some());
        let is_lost = |anchor: &Anchor| anchor.node.is_none() || self.is_on_material(anchor, hierarchy);
        self.anchors.iter().any(|anchor| anchor.holds_pins && is_lost(anchor))
            || self.stitched_pins.iter().any(|pin| !self.is_on_material(&self.anchors[pin.anchor], hierarchy))
            || self.rope_attachments.iter().any(|attachment| !is_rope(attachment))
    }

    /// The nodes that the body hangs from; with no pins, its own.
    pub fn supports(&self) -> Vec<(usize, &Anchor)> {
        let pinned = self.anchors.iter().any(|anchor| anchor.holds_pins);
        let anchors =
            self.anchors.iter().enumerate().filter(|(index, anchor)| anchor.holds_pins || !pinned && *index == 0);
        anchors.filter_map(|(_, anchor)| Some((anchor.node?, anchor))).collect()
    }

    /// Whether one of its kinematic shapes is an entity that no force moves.
    pub fn is_driven(&self, shape: usize, hierarchy: &Hierarchy) -> bool {
        self.anchors.get(shape).and_then(|anchor| anchor.node).is_some_and(|node| hierarchy.nodes[node].host.is_none())
    }

    /// Whether such entities leave it no way to move as a whole.
    pub fn is_clamped(&self, hierarchy: &Hierarchy) -> bool {
        self.pins.fix_every_piece
            && self.pins.holders.iter().flatten().all(|&it| self.is_driven(it as usize, hierarchy))
    }

    pub fn is_pinned_to_other_than(&self, entity: &str) -> bool {
        self.anchors.iter().any(|anchor| anchor.holds_pins && *anchor.entity != *entity)
    }

    pub fn is_pinned_only_to_ropes(&self) -> bool {
        self.anchors.iter().all(|anchor| {
            !anchor.holds_pins || self.rope_attachments.iter().any(|attachment| attachment.rope == anchor.entity)
        })
    }
}
