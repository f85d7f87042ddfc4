//! One cloth or soft body as the CPU knows it. Its particles are on the GPU, as offsets from `origin`.

use super::fabric::Fabric;
use super::grid::Grid;
use super::kin::Kin;
use super::meetings::Faces;
use super::pins::moorings::Moorings;
use super::rips::damage::Damage;
use super::sheet::{Pattern, Sheet};
use super::soft::solid::{self, Solid};
use super::substeps::Substeps;
use super::weave::Weave;
use crate::hierarchy::{Hierarchy, Jump, Jumps};
use crate::ropes::Ropes;
use crate::solver::Topology;
use crate::solver::records::{ANCHOR_JUMPED, FROM_REST, Summary};
use crate::{Reading, TICK_SECONDS};
use glam::Vec3;
use halyard_core::digest::Digest;
use halyard_scene::{ClothSpec, Pose, SoftBodySpec};
use parry3d::bounding_volume::{Aabb, BoundingVolume};
use std::sync::Arc;

#[derive(Clone)]
pub struct ClothState {
    pub name: Arc<str>,
    pub node: usize,
    pub spec: ClothSpec,
    pub soft_body: Option<SoftBodySpec>,
    pub solid: Option<Solid>,
    serial: u64,
    pub sheet: Arc<Sheet>,
    pub weave: Arc<Weave>,
    pub moorings: Moorings,
    pub substeps: Substeps,
    /// Whole metres, near the middle of the cloth.
    pub origin: Vec3,
    /// What the GPU has yet to do to the particles.
    pub carry: Pose,
    pub flags: u32,
    /// As last measured, relative to `origin`.
    pub summary: Summary,
    /// Of the centre of mass, through the last tick.
    pub velocity: Vec3,
    /// Of a soft body as a whole, as last measured: its centre's velocity, and its spin.
    pub motion: [Vec3; 2],
    pub set_aside: bool,
    pub damage: Damage,
}

impl ClothState {
    pub fn new(serial: u64, node: usize, spec: &ClothSpec, hierarchy: &Hierarchy, kin: &Kin) -> Self {
        let soft_body = hierarchy.nodes[node].spec.soft_body.clone();
        let sheet = kin.sheet(Pattern::of(spec, soft_body.as_ref()));
        let substeps = Substeps::of(spec, &sheet);
        let mut cloth = Self {
            name: hierarchy.nodes[node].name.clone(),
            node,
            spec: spec.clone(),
            solid: soft_body.as_ref().and_then(|soft_body| Solid::of(soft_body, &sheet)),
            soft_body,
            serial,
            weave: kin.weave(&sheet, Fabric::of(spec), substeps.least),
            sheet,
            moorings: Moorings::default(),
            substeps,
            origin: Vec3::ZERO,
            carry: Pose::IDENTITY,
            flags: 0,
            summary: Summary::default(),
            velocity: Vec3::ZERO,
            motion: [Vec3::ZERO; 2],
            set_aside: false,
            damage: Damage::default(),
        };
        cloth.moorings.bind(node, spec, hierarchy);
        cloth.moorings.pin(&cloth.sheet, spec, hierarchy, kin);
        cloth.lay_at(hierarchy.nodes[node].pose);
        cloth
    }

    pub fn keeps_particles_under(&self, spec: &ClothSpec, soft_body: Option<&SoftBodySpec>) -> bool {
        self.sheet.pattern == Pattern::of(spec, soft_body) && !self.set_aside
    }

    /// Takes on changed fields and keeps its motion.
    pub fn revise(&mut self, node: usize, spec: &ClothSpec, hierarchy: &Hierarchy) {
        let pins_changed = (self.spec.pinning, &self.spec.pins) != (spec.pinning, &spec.pins);
        self.spec = spec.clone();
        self.soft_body.clone_from(&hierarchy.nodes[node].spec.soft_body);
        self.solid = self.soft_body.as_ref().and_then(|soft_body| Solid::of(soft_body, &self.sheet));
        self.substeps = Substeps::of(spec, &self.sheet).continue_from(&self.substeps);
        let (fabric, substeps) = (Fabric::of(spec), self.substeps.least);
        if (self.weave.fabric, self.weave.substeps) != (fabric, substeps) {
            self.weave = Arc::new(Weave::new(&self.sheet, fabric, substeps));
        }
        if pins_changed {
            self.moorings.bind(node, spec, hierarchy);
            self.pin(hierarchy);
        }
    }

    pub fn release_pins(&mut self, hierarchy: &Hierarchy) {
        self.moorings.released = true;
        self.moorings.forget_tacks();
        self.pin(hierarchy);
    }

    pub fn pin(&mut self, hierarchy: &Hierarchy) {
        self.moorings.pin(&self.sheet, &self.spec, hierarchy, &Kin::default());
    }

    /// Takes another sheet of the same pattern.
    pub(super) fn wear(&mut self, sheet: Sheet, hierarchy: &Hierarchy) {
        self.sheet = Arc::new(sheet);
        if self.weave.fabric.strength.is_none() {
            self.substeps = Substeps::of(&self.spec, &self.sheet).continue_from(&self.substeps);
        }
        self.weave = Arc::new(Weave::new(&self.sheet, self.weave.fabric, self.substeps.least));
        self.moorings.pins = Arc::default();
        self.pin(hierarchy);
    }

    /// Whole again, back to the rest pose and onto its pins, wherever they now are.
    pub fn reset(&mut self, hierarchy: &Hierarchy) {
        (self.moorings.released, self.set_aside) = (false, false);
        self.moorings.pegs.clear();
        self.moorings.forget_tacks();
        self.damage = Damage::default();
        if self.sheet.is_split {
            self.wear(Sheet::new(self.sheet.pattern.clone()), hierarchy);
        }
        self.substeps = Substeps::of(&self.spec, &self.sheet);
        self.pin(hierarchy);
        if let Some(&(node, anchor)) = self.moorings.supports().first() {
            self.lay_at(hierarchy.nodes[node].pose * anchor.anchor_from_cloth);
        }
        self.flags |= ANCHOR_JUMPED;
    }

    /// Puts the pegs on their ropes, after any change between ticks. Fresh washing is hung right on the line.
    pub fn hang(&mut self, hierarchy: &Hierarchy, ropes: &Ropes) {
        if self.moorings.pegs.is_empty() {
            return;
        }
        let pose = hierarchy.nodes[self.node].pose;
        let gap = self.moorings.hang(pose, ropes);
        if let Some(gap) = gap.filter(|_| self.flags & FROM_REST != 0 && self.moorings.is_on_ropes_alone()) {
            self.lay_at(pose.append_translation(gap));
        }
        if self.flags != 0 {
            self.flags |= ANCHOR_JUMPED;
            for peg in &mut self.moorings.pegs {
                peg.position = peg.place(ropes).unwrap_or(peg.position);
            }
        }
    }

    fn lay_at(&mut self, world_from_cloth: Pose) {
        self.origin = world_from_cloth.transform_point(self.sheet.bounds[0].midpoint(self.sheet.bounds[1])).round();
        self.carry = world_from_cloth.append_translation(-self.origin);
        self.flags = FROM_REST;
        self.summary = Summary::default();
    }

    /// Goes along if all that it hangs from jumped as one; else only its pins do. Returns whether any did.
    pub fn follow(&mut self, jumps: &Jumps) -> bool {
        let supports: Vec<_> = self.moorings.supports().iter().map(|(node, _)| jumps.get(node)).collect();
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
        for peg in &mut self.moorings.pegs {
            peg.position = jump.carry(Pose::from_translation(peg.position)).translation;
        }
        self.carry = Pose::from_parts((landed - self.origin.as_dvec3()).as_vec3(), turn) * self.carry;
    }

    /// Brings the origin back near a cloth that has wandered, so that small moves are not rounded away.
    /// Of a cloth in pieces, those on its pins matter more than those that have blown away.
    pub fn recentre(&mut self, hierarchy: &Hierarchy) {
        let mut middle = (self.summary.low + self.summary.high) / 2.0;
        if self.sheet.pieces > 1
            && let Some((node, anchor)) = self.moorings.supports().first().filter(|(_, anchor)| anchor.holds_pins)
        {
            let world_from_cloth = hierarchy.nodes[*node].pose * anchor.anchor_from_cloth;
            let held = world_from_cloth.transform_point(self.sheet.bounds[0].midpoint(self.sheet.bounds[1]));
            middle = self.moorings.pegs.first().map_or(held, |peg| peg.position) - self.origin;
        }
        if middle.abs().max_element() > 1.0 {
            let shift = (self.origin + middle).round() - self.origin;
            self.origin += shift;
            self.carry = self.carry.append_translation(-shift);
            self.summary.low -= shift;
            self.summary.high -= shift;
            self.summary.moment -= shift * self.sheet.area;
        }
    }

    /// Takes in what the GPU measured. Returns true if the cloth has just blown up.
    pub fn absorb(&mut self, summary: Summary, ticked: bool) -> bool {
        (self.carry, self.flags) = (Pose::IDENTITY, 0);
        if self.set_aside || summary.blown_up != 0 {
            return !std::mem::replace(&mut self.set_aside, true);
        }
        let pin_impulse = if ticked { summary.pin_impulse } else { self.summary.pin_impulse };
        let before = std::mem::replace(&mut self.summary, Summary { pin_impulse, ..summary });
        if let Some(solid) = &mut self.solid {
            solid.absorb(&summary);
            self.motion = solid::rigid_motion(&summary, self.sheet.area);
        }
        if ticked {
            self.velocity = (summary.moment - before.moment) / (self.sheet.area * TICK_SECONDS);
            let reach = self.weave.fabric.reach(self.spec.strain_limit);
            let share = |strain: f32| (1.0 + strain - reach) / (self.spec.strain_limit - reach).max(0.002);
            self.substeps.adapt(
                share(summary.raw_strain),
                share(summary.strain),
                summary.overstretched,
                summary.overlap,
            );
        }
        false
    }

    pub fn particle_count(&self) -> u32 {
        self.sheet.positions.len() as u32
    }

    pub fn yarns(&self) -> Option<Grid> {
        self.sheet.yarns(self.weave.fabric.strength.is_some())
    }

    pub fn mass(&self) -> f32 {
        self.sheet.area * self.spec.density
    }

    pub fn substep_count(&self) -> u32 {
        self.solid.map_or(self.substeps.count(), |solid| solid.substeps())
    }

    /// In the world, around all that it could touch in the next tick.
    pub fn reach(&self, margin: f32) -> Aabb {
        let margin = margin + self.spec.thickness + 2.0 * self.summary.speed_squared.sqrt() * TICK_SECONDS;
        Aabb::new(self.origin + self.summary.low, self.origin + self.summary.high).loosened(margin)
    }

    pub fn read(&self, readings: &mut Vec<(&'static str, Reading)>) {
        let summary = &self.summary;
        readings.reserve_exact(10);
        readings.extend([
            ("particles", Reading::Count(self.particle_count())),
            ("mass", Reading::Number(self.mass())),
            ("center", Reading::Vector(self.origin + summary.moment / self.sheet.area)),
            ("min", Reading::Vector(self.origin + summary.low)),
            ("max", Reading::Vector(self.origin + summary.high)),
            ("pieces", Reading::Count(self.sheet.pieces)),
            ("pin_force", Reading::Vector(summary.pin_impulse / TICK_SECONDS)),
            ("substeps", Reading::Count(self.substep_count().max(self.substeps.taken))),
        ]);
        match self.solid {
            Some(_) => readings.extend([
                ("volume", Reading::Number(summary.volume)),
                ("inverted_cells", Reading::Count(summary.inverted_cells)),
            ]),
            None => readings.push(("max_strain", Reading::Number(summary.strain))),
        }
    }

    pub fn digest(&self, digest: Digest) -> Digest {
        let [low, high] = self.summary.hash;
        let state = [low, high, self.substep_count(), self.moorings.released.into(), self.set_aside.into()];
        self.digest_tacks(digest).numbers(state).vector(self.origin).vector(self.summary.pin_impulse)
    }

    pub fn topology(&self, faces: &Faces) -> Topology<'_> {
        let flesh = self.sheet.flesh.as_ref();
        let (faces, edge_count) = faces.of(self);
        Topology {
            serial: self.serial,
            rests: &self.weave.rests,
            links: &self.weave.links,
            pins: &self.moorings.pins.pins,
            holds: &self.moorings.pins.holds,
            patch_starts: &self.sheet.patches.starts,
            patch_words: &self.sheet.patches.words,
            patch_links: &self.sheet.patches.links,
            grid: self.sheet.whole_grid().map(|grid| grid.counts),
            has_yarns: self.yarns().is_some(),
            sources: &self.sheet.vertices,
            indices: &self.sheet.indices,
            cells: flesh.map(|flesh| flesh.cells.clone()).unwrap_or_default(),
            skins: flesh.map(|flesh| flesh.skins.clone()).unwrap_or_default(),
            faces,
            edge_count,
        }
    }
}
