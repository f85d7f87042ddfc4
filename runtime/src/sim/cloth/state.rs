//! One cloth as the CPU knows it. Its particles are on the GPU, as offsets from `origin`.

use super::fabric::Fabric;
use super::pinning::Pins;
use super::sheet::{Grid, Sheet};
use super::substeps::Substeps;
use super::weave::Weave;
use crate::scene::{ClothSpec, Pinning, Pose};
use crate::sim::digest::Digest;
use crate::sim::hierarchy::{Hierarchy, Jump, Jumps};
use crate::sim::solver::Topology;
use crate::sim::solver::records::{ANCHOR_JUMPED, FROM_REST, NONE, Summary};
use crate::sim::{Reading, TICK_SECONDS};
use glam::Vec3;
use std::sync::Arc;

/// A pin box takes in particles that lie on its faces, whatever the rounding.
const PIN_BOX_SLACK: f32 = 1e-4;

/// An entity that pins follow.
#[derive(Clone)]
pub struct Anchor {
    pub entity: Arc<str>,
    pub anchor_from_cloth: Pose,
    pub holds_pins: bool,
}

#[derive(Clone)]
pub struct ClothState {
    pub name: Arc<str>,
    pub spec: ClothSpec,
    serial: u64,
    sheet: Arc<Sheet>,
    pub weave: Arc<Weave>,
    pins: Arc<Pins>,
    /// The cloth's own entity, then one for each pin box.
    pub anchors: Vec<Anchor>,
    released: bool,
    pub substeps: Substeps,
    /// Whole metres, near the middle of the cloth.
    pub origin: Vec3,
    /// What the GPU has yet to do to the particles.
    pub carry: Pose,
    pub flags: u32,
    /// As last measured, relative to `origin`.
    pub summary: Summary,
    pub set_aside: bool,
}

/// Cloths whose sheets, weaves and pins a new one may share.
pub type Kin<'a> = &'a [ClothState];

impl ClothState {
    pub fn new(serial: u64, node: usize, spec: &ClothSpec, hierarchy: &Hierarchy, kin: Kin) -> Self {
        let grid = Grid::of(spec);
        let sheet = kin.iter().map(|other| &other.sheet).find(|sheet| sheet.grid == grid).cloned();
        let sheet = sheet.unwrap_or_else(|| Arc::new(Sheet::new(grid)));
        let substeps = Substeps::of(spec);
        let mut anchors = bind_anchors(node, spec, hierarchy, &[]);
        let mut cloth = Self {
            name: hierarchy.nodes[node].name.clone(),
            spec: spec.clone(),
            serial,
            weave: weave_for(&sheet, Fabric::of(spec), substeps.least, kin),
            pins: pins_for(&sheet, spec, &mut anchors, |entity| hierarchy.find(entity).is_some(), kin),
            sheet,
            anchors,
            released: false,
            substeps,
            origin: Vec3::ZERO,
            carry: Pose::IDENTITY,
            flags: 0,
            summary: Summary::default(),
            set_aside: false,
        };
        cloth.lay_at(hierarchy.nodes[node].pose);
        cloth
    }

    pub fn keeps_particles_under(&self, spec: &ClothSpec) -> bool {
        self.sheet.grid == Grid::of(spec) && !self.set_aside
    }

    /// Takes on changed fields and keeps its motion.
    pub fn revise(&mut self, node: usize, spec: &ClothSpec, hierarchy: &Hierarchy) {
        let pins_changed = (self.spec.pinning, &self.spec.pins) != (spec.pinning, &spec.pins);
        self.spec = spec.clone();
        self.substeps = Substeps::of(spec).continue_from(&self.substeps);
        self.weave = weave_for(&self.sheet, Fabric::of(spec), self.substeps.least, std::slice::from_ref(self));
        if pins_changed {
            self.released = false;
            self.anchors = bind_anchors(node, spec, hierarchy, &self.anchors);
            self.pin(hierarchy);
        }
    }

    pub fn has_lost_an_anchor(&self, hierarchy: &Hierarchy) -> bool {
        self.anchors.iter().any(|anchor| anchor.holds_pins && hierarchy.find(&anchor.entity).is_none())
    }

    pub fn release_pins(&mut self, hierarchy: &Hierarchy) {
        self.released = true;
        self.pin(hierarchy);
    }

    /// Works out the pins again, from the anchors that are left.
    pub fn pin(&mut self, hierarchy: &Hierarchy) {
        let mut anchors = self.anchors.clone();
        let holds = |entity: &str| !self.released && hierarchy.find(entity).is_some();
        self.pins = pins_for(&self.sheet, &self.spec, &mut anchors, holds, std::slice::from_ref(self));
        self.anchors = anchors;
    }

    /// Back to the rest pose and onto its pins, wherever they now are.
    pub fn reset(&mut self, hierarchy: &Hierarchy) {
        (self.released, self.set_aside) = (false, false);
        self.substeps = Substeps::of(&self.spec);
        self.pin(hierarchy);
        if let Some(&(node, anchor)) = self.supports(hierarchy).first() {
            self.lay_at(hierarchy.nodes[node].pose * anchor.anchor_from_cloth);
        }
        self.flags |= ANCHOR_JUMPED;
    }

    fn lay_at(&mut self, world_from_cloth: Pose) {
        self.origin = world_from_cloth.transform_point(Vec3::NEG_Y * self.spec.height / 2.0).round();
        self.carry = world_from_cloth.append_translation(-self.origin);
        self.flags = FROM_REST;
        self.summary = Summary::default();
    }

    /// The nodes that it hangs from; with no pins, its own.
    fn supports<'a>(&'a self, hierarchy: &Hierarchy) -> Vec<(usize, &'a Anchor)> {
        let pinned = self.anchors.iter().any(|anchor| anchor.holds_pins);
        let anchors =
            self.anchors.iter().enumerate().filter(|(index, anchor)| anchor.holds_pins || !pinned && *index == 0);
        anchors.filter_map(|(_, anchor)| Some((hierarchy.find(&anchor.entity)?, anchor))).collect()
    }

    /// Goes along if all that it hangs from jumped as one; else only its pins do. Returns whether any did.
    pub fn follow(&mut self, jumps: &Jumps, hierarchy: &Hierarchy) -> bool {
        let supports: Vec<_> = self.supports(hierarchy).iter().map(|(node, _)| jumps.get(node)).collect();
        let Some(first) = supports.iter().flatten().next() else { return false };
        if supports.iter().all(|jump| jump.is_some_and(|jump| first.agrees_with(jump))) {
            self.carry_by(first);
        } else {
            self.flags |= ANCHOR_JUMPED;
        }
        true
    }

    fn carry_by(&mut self, jump: &Jump) {
        // In f64, so that a jump far from the world's origin leaves the cloth on its pins.
        let turn = (jump.to.rotation * jump.from.rotation.inverse()).normalize();
        let arm = self.origin.as_dvec3() - jump.from.translation.as_dvec3();
        let landed = jump.to.translation.as_dvec3() + turn.as_dquat() * arm;
        self.origin = landed.round().as_vec3();
        self.carry = Pose::from_parts((landed - self.origin.as_dvec3()).as_vec3(), turn) * self.carry;
    }

    /// Brings the origin back near a cloth that has wandered, so that small moves are not rounded away.
    pub fn recentre(&mut self) {
        let middle = (self.summary.low + self.summary.high) / 2.0;
        if middle.abs().max_element() > 1.0 {
            let shift = (self.origin + middle).round() - self.origin;
            self.origin += shift;
            self.carry = self.carry.append_translation(-shift);
            self.summary.low -= shift;
            self.summary.high -= shift;
            self.summary.moment -= shift * self.sheet.area();
        }
    }

    /// Takes in what the GPU measured. Returns true if the cloth has just blown up.
    pub fn absorb(&mut self, summary: Summary, ticked: bool) -> bool {
        (self.carry, self.flags) = (Pose::IDENTITY, 0);
        if self.set_aside || summary.blown_up != 0 {
            return !std::mem::replace(&mut self.set_aside, true);
        }
        let pin_impulse = if ticked { summary.pin_impulse } else { self.summary.pin_impulse };
        self.summary = Summary { pin_impulse, ..summary };
        if ticked {
            let reach = self.weave.fabric.reach(self.spec.strain_limit);
            let share = |strain: f32| (1.0 + strain - reach) / (self.spec.strain_limit - reach).max(0.002);
            self.substeps.adapt(share(summary.raw_strain), share(summary.strain));
        }
        false
    }

    pub fn particle_count(&self) -> u32 {
        self.sheet.positions.len() as u32
    }

    pub fn readings(&self) -> [(&'static str, Reading); 9] {
        let summary = &self.summary;
        [
            ("particles", Reading::Count(self.particle_count())),
            ("mass", Reading::Number(self.sheet.area() * self.spec.density)),
            ("center", Reading::Vector(self.origin + summary.moment / self.sheet.area())),
            ("min", Reading::Vector(self.origin + summary.low)),
            ("max", Reading::Vector(self.origin + summary.high)),
            ("pieces", Reading::Count(1)),
            ("max_strain", Reading::Number(summary.strain)),
            ("pin_force", Reading::Vector(summary.pin_impulse / TICK_SECONDS)),
            ("substeps", Reading::Count(self.substeps.count())),
        ]
    }

    pub fn digest(&self, digest: Digest) -> Digest {
        let [low, high] = self.summary.hash;
        let state = [low, high, self.substeps.count(), self.released.into(), self.set_aside.into()];
        digest.numbers(state).vector(self.origin).vector(self.summary.pin_impulse)
    }

    pub fn topology(&self) -> Topology<'_> {
        Topology {
            serial: self.serial,
            rests: &self.weave.rests,
            links: &self.weave.links,
            pins: &self.pins.pins,
            holds: &self.pins.holds,
            patch_starts: &self.sheet.patches.starts,
            patch_words: &self.sheet.patches.words,
            patch_links: &self.sheet.patches.links,
            sources: &self.sheet.vertices,
            indices: &self.sheet.indices,
        }
    }
}

/// An entity that already holds the cloth keeps its grip; a new one takes hold where it now stands.
fn bind_anchors(node: usize, spec: &ClothSpec, hierarchy: &Hierarchy, old: &[Anchor]) -> Vec<Anchor> {
    let own = &hierarchy.nodes[node];
    let bind = |to: Option<&str>| {
        let target = to.and_then(|name| hierarchy.find(name)).filter(|&target| target != node);
        let anchor_from_cloth = target.map_or(Pose::IDENTITY, |target| hierarchy.nodes[target].pose.inv_mul(&own.pose));
        let entity = to.map_or(own.name.clone(), Arc::from);
        let held = old.iter().find(|anchor| anchor.entity == entity).cloned();
        held.unwrap_or(Anchor { entity, anchor_from_cloth, holds_pins: false })
    };
    std::iter::once(None).chain(spec.pins.iter().map(|pins| pins.to.as_deref())).map(bind).collect()
}

fn weave_for(sheet: &Arc<Sheet>, fabric: Fabric, substeps: u32, kin: Kin) -> Arc<Weave> {
    let mut weaves = kin.iter().filter(|other| Arc::ptr_eq(&other.sheet, sheet)).map(|other| &other.weave);
    let alike = weaves.find(|weave| (weave.fabric, weave.substeps) == (fabric, substeps));
    alike.cloned().unwrap_or_else(|| Arc::new(Weave::new(sheet, fabric, substeps)))
}

/// Where boxes overlap, or cover the cloth's own pinning, the last one wins.
fn pins_for(
    sheet: &Arc<Sheet>,
    spec: &ClothSpec,
    anchors: &mut [Anchor],
    holds: impl Fn(&str) -> bool,
    kin: Kin,
) -> Arc<Pins> {
    let holding: Vec<_> = anchors.iter().map(|anchor| holds(&anchor.entity)).collect();
    let anchor_of = |(particle, position): (usize, &Vec3)| {
        let boxed = spec.pins.iter().rposition(|pins| {
            position.cmpge(pins.min - PIN_BOX_SLACK).all() && position.cmple(pins.max + PIN_BOX_SLACK).all()
        });
        let own = sheet.grid.is_pinned(spec.pinning.unwrap_or(Pinning::TopRow), particle).then_some(0);
        boxed.map(|index| index + 1).or(own).filter(|&anchor| holding[anchor]).map_or(NONE, |anchor| anchor as u32)
    };
    let by_particle: Vec<_> = sheet.positions.iter().enumerate().map(anchor_of).collect();
    anchors.iter_mut().for_each(|anchor| anchor.holds_pins = false);
    by_particle.iter().filter(|&&anchor| anchor != NONE).for_each(|&anchor| anchors[anchor as usize].holds_pins = true);
    let mut pins = kin.iter().filter(|other| Arc::ptr_eq(&other.sheet, sheet)).map(|other| &other.pins);
    pins.find(|pins| pins.has_anchors(&by_particle))
        .cloned()
        .unwrap_or_else(|| Arc::new(Pins::new(sheet, &by_particle)))
}
