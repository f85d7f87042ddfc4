//! What a body's pins follow: entities, and pegs on ropes.

use super::pinning::Pins;
use super::tacks::{self, PinOrder, Tack};
use crate::cloth::kin::Kin;
use crate::cloth::sheet::Sheet;
use crate::hierarchy::Hierarchy;
use crate::ropes::Ropes;
use crate::solver::records::NOBODY;
use glam::Vec3;
use halyard_scene::{ClothSpec, Pose};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// An entity that pins follow.
#[derive(Clone)]
pub struct Anchor {
    pub entity: Arc<str>,
    /// The entity's, while it is there.
    pub node: Option<usize>,
    pub anchor_from_cloth: Pose,
    pub holds_pins: bool,
    /// The one particle that it holds, if a script made it.
    pub tack: Option<Tack>,
}

/// One particle pinned to a rope.
#[derive(Clone)]
pub struct Peg {
    pub rope: Arc<str>,
    /// The rope's, while it is there.
    pub node: Option<usize>,
    pub rest_position: Vec3,
    /// The share of the rope's length at which it sits; `None` until [`Moorings::hang`].
    pub along: Option<f32>,
    /// From the rope.
    pub offset: Vec3,
    /// Where the last tick left it, in the world.
    pub position: Vec3,
    /// What the cloth is expected to do to the rope here.
    pub force: Vec3,
}

impl Peg {
    pub fn place(&self, ropes: &Ropes) -> Option<Vec3> {
        Some(ropes.point(self.node?, self.along?)? + self.offset)
    }
}

/// On the GPU, anchors and then pegs are the body's first movers.
#[derive(Clone, Default)]
pub struct Moorings {
    /// The cloth's own entity, then one for each pin box, then one for each tack.
    pub anchors: Vec<Anchor>,
    pub pegs: Vec<Peg>,
    pub pins: Arc<Pins>,
    pub released: bool,
    /// The rest positions of particles that the scene's pins no longer hold.
    pub freed: BTreeSet<[u32; 3]>,
    /// Yet to be carried out, each at a point of the rest pose.
    pub orders: Vec<(Vec3, PinOrder)>,
}

impl Moorings {
    /// To be called whenever the nodes have changed.
    pub fn renumber(&mut self, hierarchy: &Hierarchy) {
        self.anchors.iter_mut().for_each(|anchor| anchor.node = hierarchy.find(&anchor.entity));
        self.pegs.iter_mut().for_each(|peg| peg.node = hierarchy.find(&peg.rope));
    }

    /// An entity that already holds the cloth keeps its grip; a new one takes hold where it now stands.
    pub fn bind(&mut self, node: usize, spec: &ClothSpec, hierarchy: &Hierarchy) {
        let own = &hierarchy.nodes[node];
        let bind = |to: Option<&str>| {
            let target = to.and_then(|name| hierarchy.find(name)).filter(|&target| target != node);
            let anchor_from_cloth =
                target.map_or(Pose::IDENTITY, |target| hierarchy.nodes[target].pose.inv_mul(&own.pose));
            let entity = to.map_or(own.name.clone(), Arc::from);
            let held = self.anchors.iter().find(|anchor| anchor.entity == entity && anchor.tack.is_none()).cloned();
            held.unwrap_or(Anchor {
                node: hierarchy.find(&entity),
                entity,
                anchor_from_cloth,
                holds_pins: false,
                tack: None,
            })
        };
        let authored = std::iter::once(None).chain(spec.pins.iter().map(|pins| pins.to.as_deref())).map(bind);
        self.anchors = authored.chain(self.anchors.iter().filter(|anchor| anchor.tack.is_some()).cloned()).collect();
        self.released = false;
        self.freed.clear();
    }

    /// Undoes all that scripts have done to single pins.
    pub fn forget_tacks(&mut self) {
        self.anchors.retain(|anchor| anchor.tack.is_none());
        self.freed.clear();
        self.orders.clear();
    }

    /// Works out the pins from the anchors that are left. Where boxes overlap, or cover the cloth's own pinning, the
    /// last one wins.
    pub fn pin(&mut self, sheet: &Arc<Sheet>, spec: &ClothSpec, hierarchy: &Hierarchy, kin: &Kin) {
        self.anchors.retain(|anchor| anchor.tack.is_none() || anchor.node.is_some());
        let tack = |(index, anchor): (usize, &Anchor)| Some((tacks::key(anchor.tack.as_ref()?.rest_position), index));
        let tacked: BTreeMap<_, _> = self.anchors.iter().enumerate().filter_map(tack).collect();
        let holder = |anchor: &Anchor| anchor.node.filter(|_| !self.released || anchor.tack.is_some());
        let holders: Vec<_> = self.anchors.iter().map(holder).collect();
        let pinned = sheet.pinned_by(spec.pinning());
        let anchor_of = |(particle, position): (usize, &Vec3)| {
            let boxed = spec.pins.iter().rposition(|pins| pins.contains(*position));
            let own = pinned[particle].then_some(0);
            let key = tacks::key(*position);
            let authored = boxed.map(|index| index + 1).or(own).filter(|_| !self.freed.contains(&key));
            (tacked.get(&key).copied().or(authored))
                .filter(|&anchor| holders[anchor].is_some() && !sheet.is_loose(particle))
                .map_or(NOBODY, |anchor| anchor as u32)
        };
        let groups: Vec<_> = sheet.positions.iter().enumerate().map(anchor_of).collect();

        let mut movers = groups.clone();
        let old_pegs = std::mem::take(&mut self.pegs);
        let first_peg = self.anchors.len();
        self.anchors.iter_mut().for_each(|anchor| anchor.holds_pins = false);
        for (mover, &rest_position) in movers.iter_mut().zip(&sheet.positions).filter(|(mover, _)| **mover != NOBODY) {
            let anchor = &mut self.anchors[*mover as usize];
            anchor.holds_pins = true;
            if holders[*mover as usize].is_some_and(|node| hierarchy.nodes[node].spec.rope.is_some()) {
                *mover = (first_peg + self.pegs.len()) as u32;
                let (rope, node, zero) = (anchor.entity.clone(), anchor.node, Vec3::ZERO);
                self.pegs.push(Peg {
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
        let place = |peg: &Peg| (peg.rope.clone(), tacks::key(peg.rest_position));
        let old_pegs: BTreeMap<_, _> = old_pegs.iter().rev().map(|peg| (place(peg), peg)).collect();
        if let Some(kept) = self.pegs.iter().map(|peg| old_pegs.get(&place(peg)).copied().cloned()).collect() {
            self.pegs = kept;
        }
        if !self.pins.has_movers(&movers) {
            self.pins = kin.pins(sheet, &groups, &movers);
        }
    }

    /// Puts new pegs on the stretch of their rope that is nearest, as far apart as they are on the fabric.
    /// Returns how far the last such stretch is from where its pegs were authored.
    pub fn hang(&mut self, world_from_cloth: Pose, ropes: &Ropes) -> Option<Vec3> {
        let mut gap = None;
        for anchor in &self.anchors {
            let is_loose = |peg: &&mut Peg| peg.along.is_none() && peg.rope == anchor.entity;
            let pegs: Vec<_> = self.pegs.iter_mut().filter(is_loose).collect();
            let Some(rope) = anchor.node.filter(|_| !pegs.is_empty()) else { continue };
            let authored = |peg: &Peg| world_from_cloth.transform_point(peg.rest_position);
            let middle = pegs.iter().map(|peg| authored(peg)).sum::<Vec3>() / pegs.len() as f32;
            let Some((along, length)) = ropes.nearest(rope, middle) else { continue };
            let point = |along: f32| ropes.point(rope, along.clamp(0.0, 1.0)).unwrap_or(middle);
            // The way that the row of pegs runs, turned to agree with the rope.
            let heading = point(along + 0.05) - point(along - 0.05);
            let arms = pegs.iter().map(|peg| authored(peg) - middle);
            let row: Vec3 = arms.map(|arm| arm * arm.dot(heading)).sum();
            let way = row.normalize_or(heading.normalize_or_zero());
            for peg in pegs {
                let arm = authored(peg) - middle;
                peg.along = Some((along + arm.dot(way) / length).clamp(0.0, 1.0));
                peg.offset = arm - way * arm.dot(way);
                peg.position = peg.place(ropes).unwrap_or(middle);
            }
            gap = Some(point(along) - middle);
        }
        gap
    }

    pub fn has_lost_an_anchor(&self, hierarchy: &Hierarchy) -> bool {
        let is_rope = |peg: &Peg| peg.node.is_some_and(|node| hierarchy.nodes[node].spec.rope.is_some());
        self.anchors.iter().any(|anchor| anchor.holds_pins && anchor.node.is_none())
            || self.pegs.iter().any(|peg| !is_rope(peg))
    }

    /// The nodes that it hangs from; with no pins, its own.
    pub fn supports(&self) -> Vec<(usize, &Anchor)> {
        let pinned = self.anchors.iter().any(|anchor| anchor.holds_pins);
        let anchors =
            self.anchors.iter().enumerate().filter(|(index, anchor)| anchor.holds_pins || !pinned && *index == 0);
        anchors.filter_map(|(_, anchor)| Some((anchor.node?, anchor))).collect()
    }

    /// Whether any pin follows another entity than this.
    pub fn is_held_apart_from(&self, entity: &str) -> bool {
        self.anchors.iter().any(|anchor| anchor.holds_pins && *anchor.entity != *entity)
    }

    pub fn is_on_ropes_alone(&self) -> bool {
        self.anchors.iter().all(|anchor| !anchor.holds_pins || self.pegs.iter().any(|peg| peg.rope == anchor.entity))
    }
}
