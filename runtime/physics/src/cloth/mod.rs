//! All the cloths and soft bodies of a scene, in name order, which is also their order on the GPU.

mod batch;
mod clusters;
mod coupling;
mod fabric;
mod faces;
mod figure;
mod footprint;
mod grid;
mod kin;
mod meetings;
mod movers;
mod patches;
mod pins;
mod rips;
mod scenery;
mod sheet;
mod soft;
mod state;
mod stitching;
mod substeps;
mod tailoring;
mod tiles;
mod weave;

pub use batch::Surroundings;
pub use coupling::Coupling;
pub use figure::Figure;
pub use pins::tacks::PinOrder;
pub use rips::blade::Blade;
pub use state::ClothState;

use super::Event;
use super::hierarchy::{Hierarchy, Jumps};
use super::solver::Topology;
use super::solver::records::ANCHOR_JUMPED;
use glam::Vec3;
use halyard_core::Diagnostic;
use halyard_scene::{ClothSpec, Entity};
use kin::Kin;
use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

#[derive(Clone)]
pub struct Blast {
    center: Vec3,
    radius: f32,
    impulse_per_square_metre: f32,
}

#[derive(Clone, Default)]
pub struct Cloths {
    pub list: Vec<ClothState>,
    next_serial: u64,
    faces: meetings::Faces,
    scenery: scenery::Scenery,
    expected: BTreeMap<Arc<str>, coupling::Expected>,
    /// By node.
    starting_velocities: Vec<[Vec3; 2]>,
    /// Yet to be carried out.
    pub blasts: VecDeque<Blast>,
    /// The GPU's tables are out of date.
    pub rearranged: bool,
    /// The particles, or what is known of them, are out of date.
    pub disturbed: bool,
    /// Some cloth may have an event or a problem waiting.
    pub has_damage_to_tell: bool,
    has_pin_orders: bool,
}

impl Cloths {
    /// Builds, revises and drops cloths to match the nodes. Only a new size or resolution starts one afresh.
    pub fn match_nodes(&mut self, hierarchy: &Hierarchy, jumps: &Jumps, is_start: bool) {
        self.list.iter_mut().for_each(|cloth| cloth.moorings.renumber(hierarchy));
        self.follow(jumps);
        let mut old: BTreeMap<_, _> = self.list.drain(..).map(|cloth| (cloth.name.clone(), cloth)).collect();
        let (mut changed, mut kin) = (false, Kin::default());
        for (index, node) in hierarchy.nodes.iter().enumerate() {
            let soft_body = node.spec.soft_body.as_ref();
            let shared = soft_body.map(soft::solid::as_cloth);
            let Some(spec) = node.spec.cloth.as_ref().or(shared.as_ref()) else { continue };
            // Before the first tick, a cloth whose supports have moved apart shows what the scene would load as.
            let mut cloth = match old.remove(&node.name).filter(|cloth| !is_start || cloth.flags & ANCHOR_JUMPED == 0) {
                Some(cloth) if cloth.spec == *spec && cloth.soft_body.as_ref() == soft_body => cloth,
                Some(mut cloth) if cloth.keeps_particles_under(spec, soft_body) => {
                    changed = true;
                    cloth.revise(index, spec, hierarchy);
                    cloth
                }
                _ => {
                    changed = true;
                    self.next_serial += 1;
                    kin.meet(&self.list);
                    ClothState::new(self.next_serial, index, spec, hierarchy, &kin)
                }
            };
            cloth.node = index;
            if cloth.moorings.has_lost_an_anchor(hierarchy) {
                changed = true;
                cloth.pin(hierarchy);
            }
            self.list.push(cloth);
        }
        self.rearranged |= changed || !old.is_empty();
        self.scenery.prune(hierarchy);
    }

    /// Whether the entity, if it deforms, would keep its particles and pins with these fields.
    pub fn can_tune(&self, entity: &Entity) -> bool {
        let cloth = self.index_of(&entity.name).map(|index| &self.list[index]);
        cloth.zip(cloth_of(entity)).is_none_or(|(cloth, spec)| {
            (cloth.spec.pinning, &cloth.spec.pins) == (spec.pinning, &spec.pins)
                && cloth.keeps_particles_under(&spec, entity.soft_body.as_ref())
        })
    }

    /// Takes on a node's fields, which have passed [`Self::can_tune`].
    pub fn tune(&mut self, node: usize, hierarchy: &Hierarchy) {
        let entity = &hierarchy.nodes[node].spec;
        let cloth = self.index_of(&entity.name).map(|index| &mut self.list[index]);
        let Some((cloth, spec)) = cloth.zip(cloth_of(entity)) else { return };
        let (weave, met_itself) = (cloth.weave.clone(), cloth.spec.self_collision);
        cloth.revise(node, &spec, hierarchy);
        self.rearranged |= !Arc::ptr_eq(&weave, &cloth.weave) || met_itself != spec.self_collision;
    }

    pub fn topologies(&mut self) -> Vec<Topology<'_>> {
        self.faces.update(&self.list);
        self.list.iter().map(|cloth| cloth.topology(&self.faces)).collect()
    }

    pub fn follow(&mut self, jumps: &Jumps) {
        if !jumps.is_empty() {
            self.list.iter_mut().for_each(|cloth| self.disturbed |= cloth.follow(jumps));
        }
    }

    /// Throws cloth outward from `center`, less and less out to `radius`.
    pub fn blast(&mut self, center: Vec3, radius: f32, impulse_per_square_metre: f32) {
        self.blasts.push_back(Blast { center, radius, impulse_per_square_metre });
    }

    /// Each cloth's node, with each node that it is pinned to.
    pub fn ties(&self) -> Vec<(usize, usize)> {
        let ties = self.list.iter().flat_map(|cloth| {
            cloth.moorings.anchors.iter().filter(|anchor| anchor.holds_pins).map(move |anchor| (cloth, anchor))
        });
        ties.filter_map(|(cloth, anchor)| Some((cloth.node, anchor.node?))).collect()
    }

    /// The cloth of that name, to be changed in any way.
    pub fn alter(&mut self, name: &str) -> Option<&mut ClothState> {
        let index = self.index_of(name)?;
        self.rearranged = true;
        Some(&mut self.list[index])
    }

    /// Hands over what tears and cuts have left to tell.
    pub fn tell_of_damage(&mut self, tick: u64, events: &mut Vec<Event>, problems: &mut Vec<Diagnostic>) {
        if std::mem::take(&mut self.has_damage_to_tell) {
            for cloth in &mut self.list {
                events.extend(cloth.damage.events.drain(..).map(|event| Event { tick, ..event }));
                problems.extend(cloth.damage.problem.take());
            }
        }
    }

    fn index_of(&self, name: &str) -> Option<usize> {
        self.list.binary_search_by(|cloth| (*cloth.name).cmp(name)).ok()
    }
}

fn cloth_of(entity: &Entity) -> Option<ClothSpec> {
    entity.cloth.clone().or_else(|| entity.soft_body.as_ref().map(soft::solid::as_cloth))
}
