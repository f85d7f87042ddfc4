//! Describes one tick to the GPU.

use super::Cloths;
use super::coupling::{Coupling, Partner};
use super::fabric::LOCKED_STIFFNESS;
use super::meetings;
use super::movers::Movers;
use super::state::ClothState;
use crate::TICK_SECONDS;
use crate::hand::Hand;
use crate::hierarchy::Hierarchy;
use crate::rigid::RigidWorld;
use crate::ropes::Ropes;
use crate::solver::records::{ANCHORS_STILL, BodyRecord, NOBODY, PINNED_TO_PROXY, TETHERED, ZoneRecord};
use crate::solver::{Batch, MOST_SUBSTEPS};
use crate::wind;
use crate::wind::Air;
use glam::Vec3;
use halyard_core::UnionFind;
use halyard_scene::Settings;

/// Stands for a ground that nothing reaches.
const NO_GROUND: f32 = -1e12;
/// Each round locks the links that the last one drew past their reach, and so hands the pull on to the next.
const LOCKING_ROUNDS: u32 = 3;
/// m/s. Air that moves cloth faster than this is beyond the solver.
const FASTEST_BLAST: f32 = 30.0;

pub struct Surroundings<'a> {
    pub settings: &'a Settings,
    pub air: &'a Air,
    pub hierarchy: &'a Hierarchy,
    pub rigid: &'a RigidWorld,
    pub ropes: &'a Ropes,
    pub hand: Option<&'a Hand>,
}

impl Cloths {
    /// With `ticking` false no time passes: the GPU only carries out jumps, resets and one blast, and measures.
    pub fn batch(&mut self, around: &Surroundings, ticking: bool) -> (Batch, Vec<Coupling>) {
        let mut movers = Movers::new(around, ticking, self.list.len());
        let mut ranges = Vec::with_capacity(self.list.len());
        for (index, cloth) in self.list.iter().enumerate() {
            let first = movers.list.len();
            movers.add_anchors(index, cloth);
            let colliders = movers.list.len();
            let meshes =
                if ticking && !cloth.set_aside { movers.add_colliders(index, cloth, &mut self.scenery) } else { 0 };
            ranges.push([first, colliders, movers.list.len() - meshes, meshes]);
        }
        let Movers { couplings, list: movers, has_sharp_colliders, .. } = movers;
        let meeting = if ticking { meetings::partners(&self.list) } else { vec![Vec::new(); self.list.len()] };
        let substeps = self.agree_on_substeps(&couplings, &meeting, around.rigid);
        let searching = (0..self.list.len()).filter(|&index| !meeting[index].is_empty());
        let search_every = searching.map(|index| meetings::search_every(&self.list[index], substeps[index])).min();
        let mut partners = Vec::new();
        let mut zones = vec![ZoneRecord::default()];
        let blast = self.blasts.pop_front();
        let body = |(index, cloth): (usize, &ClothState)| {
            let [first, colliders, end, meshes] = ranges[index];
            let mut body = record(cloth, around, substeps[index]);
            body.substeps *= u32::from(ticking && !cloth.set_aside);
            [body.first_mover, body.anchor_count, body.mover_count, body.mesh_count] =
                [first, colliders - first, end - first, meshes].map(|count| count as u32);
            (body.first_partner, body.partner_count) = (partners.len() as u32, meeting[index].len() as u32);
            body.search_every = search_every.unwrap_or(1);
            let others = meeting[index].iter().map(|&other| &self.list[other]);
            body.stray =
                meetings::stray(cloth, others, &movers[first..end + meshes], body.search_every as f32 * body.step);
            partners.extend(meeting[index].iter().map(|&other| meetings::record(cloth, other, &self.list[other])));
            if movers[first..colliders].iter().any(|mover| mover.proxy != NOBODY) {
                body.flags |= PINNED_TO_PROXY | TETHERED;
            } else if movers[first..colliders]
                .iter()
                .all(|it| it.velocity == Vec3::ZERO && it.rotation == it.end_rotation)
            {
                body.flags |= ANCHORS_STILL;
            }
            if body.substeps > 0 && !around.air.zones.is_empty() {
                body.first_zone = add_zones(&mut zones, cloth, around.air);
            }
            if let Some(blast) = &blast {
                body.blast = (blast.center - cloth.origin).extend(blast.radius).to_array();
                let depth = cloth.solid.map_or(1.0, |_| libm::cbrtf(cloth.sheet.area));
                let speed = blast.impulse_per_square_metre / (body.density * depth);
                body.blast_speed = speed.clamp(-FASTEST_BLAST, FASTEST_BLAST);
            }
            body
        };
        let bodies: Vec<_> = self.list.iter().enumerate().map(body).collect();
        for (cloth, body) in self.list.iter_mut().zip(&bodies) {
            if body.substeps > 0 {
                cloth.substeps.taken = body.substeps;
            }
            if body.substeps > 0 && body.tear_pull > 0.0 {
                cloth.damage.strained = Some(Box::new(*body));
            } else {
                cloth.damage.strained = None;
            }
        }
        let proxy =
            |coupling: &Coupling| self.proxy(coupling, substeps[coupling.cloths[0]], around.hierarchy, around.rigid);
        let proxies = couplings.iter().map(proxy).collect();
        let wind = wind::record(&around.air.wind, around.settings.air_density);
        (
            Batch {
                bodies,
                movers,
                proxies,
                partners,
                scenery: self.scenery.list.clone(),
                wind,
                zones,
                has_sharp_colliders,
            },
            couplings,
        )
    }

    /// Each cloth's count for this tick. Those that meet, or bear on one body, keep in step.
    fn agree_on_substeps(&mut self, couplings: &[Coupling], meeting: &[Vec<usize>], rigid: &RigidWorld) -> Vec<u32> {
        for coupling in couplings {
            if let Partner::Body(node) = coupling.partner
                && let Some(body) = rigid.body(node)
            {
                for &cloth in &coupling.cloths {
                    let cloth = &mut self.list[cloth];
                    let (mass, velocity) = (body.mass() as f32, body.linvel().as_vec3());
                    cloth.substeps.bear(mass);
                    cloth.substeps.brace(0.5 * mass * velocity.distance_squared(cloth.velocity));
                }
            }
        }
        let mut groups = UnionFind::new(self.list.len());
        for together in couplings.iter().map(|coupling| &coupling.cloths) {
            together.iter().for_each(|&cloth| groups.union(cloth, together[0]));
        }
        for (cloth, partners) in meeting.iter().enumerate() {
            partners.iter().for_each(|&other| groups.union(cloth, other));
        }
        let mut counts = vec![0; self.list.len()];
        for (index, cloth) in self.list.iter().enumerate() {
            let is_free_to_rise = cloth.spec.substeps.is_none() || cloth.solid.is_some();
            let for_speed =
                (is_free_to_rise && !meeting[index].is_empty()).then(|| meetings::substeps_for_speed(cloth));
            let most = &mut counts[groups.find(index)];
            *most = cloth.substep_count().max(for_speed.unwrap_or(0)).max(*most).min(MOST_SUBSTEPS);
        }
        (0..self.list.len()).map(|index| counts[groups.find(index)]).collect()
    }
}

/// Lists the zones that may touch a cloth, then one of no kind, and returns where they start.
/// `zones` opens with the empty list.
fn add_zones(zones: &mut Vec<ZoneRecord>, cloth: &ClothState, air: &Air) -> u32 {
    let (first, bounds) = (zones.len(), [cloth.summary.low, cloth.summary.high].map(|corner| cloth.origin + corner));
    zones.extend(air.zones.touching(bounds).map(|zone| zone.record(cloth.origin)));
    if zones.len() == first {
        return 0;
    }
    zones.push(ZoneRecord::default());
    first as u32
}

fn record(cloth: &ClothState, around: &Surroundings, substeps: u32) -> BodyRecord {
    let (spec, fabric) = (&cloth.spec, &cloth.weave.fabric);
    let step = TICK_SECONDS / substeps as f32;
    let phase = around.air.field.phase_at(&around.air.wind, cloth.origin);
    let mut body = BodyRecord {
        gravity: spec.gravity.unwrap_or(around.settings.gravity),
        kept: libm::powf(spec.damping, 240.0 * step),
        carry_rotation: cloth.carry.rotation.to_array(),
        carry_shift: cloth.carry.translation,
        flags: cloth.flags,
        broad_eddies: phase.broad_eddies,
        gust_phase: phase.gust,
        fine_eddies: phase.fine_eddies,
        wind_response: spec.wind_response,
        drift: cloth.velocity,
        tear_pull: fabric.strength.map_or(0.0, |strength| (strength * step * step / fabric.density).max(1e-20)),
        spacing: cloth.sheet.spacing.min_element(),
        tiling: spec.texture_tiling,
        step,
        rate: 1.0 / step,
        substeps,
        density: fabric.density,
        compliance: fabric.density / (fabric.stretch * step * step),
        reach: fabric.reach(spec.strain_limit),
        strain_limit: spec.strain_limit,
        stencil: cloth.weave.stencil,
        bend_delay: cloth.weave.bend_delay,
        thickness: spec.thickness,
        friction: spec.friction,
        ground: spec.ground_height.map_or(NO_GROUND, |height| height - cloth.origin.y),
        ..BodyRecord::default()
    };
    if let Some(grid) = cloth.yarns() {
        body.yarn_gaps = grid.spacing();
        body.locked_compliance = fabric.density / (LOCKED_STIFFNESS * step * step);
        body.tension_rounds = if fabric.locks_readily(spec.strain_limit) { LOCKING_ROUNDS } else { 1 };
    }
    if cloth.moorings.pins.has_slanting_tethers {
        body.flags |= TETHERED;
    }
    around.hand.and_then(|hand| cloth.pinch(hand, &mut body));
    if let Some(solid) = &cloth.solid {
        let [velocity, spin] = cloth.motion;
        solid.describe(&mut body, [velocity - spin.cross(cloth.summary.moment / cloth.sheet.area), spin]);
    }
    body
}
