//! Describes one tick to the GPU.

use super::Cloths;
use super::coupling::{Coupling, Partner};
use super::movers::Movers;
use super::state::ClothState;
use crate::scene::{Settings, Wind};
use crate::sim::TICK_SECONDS;
use crate::sim::hierarchy::Hierarchy;
use crate::sim::rigid::RigidWorld;
use crate::sim::ropes::Ropes;
use crate::sim::solver::records::{BodyRecord, NOBODY, PINNED_TO_PROXY};
use crate::sim::solver::{Batch, MOST_SUBSTEPS};
use crate::sim::wind::{self, WindField};

/// Stands for a ground that nothing reaches.
const NO_GROUND: f32 = -1e12;
/// m/s. Air that moves cloth faster than this is beyond the solver.
const FASTEST_BLAST: f32 = 30.0;

pub struct Surroundings<'a> {
    pub settings: &'a Settings,
    pub wind: &'a Wind,
    pub wind_field: &'a WindField,
    pub hierarchy: &'a Hierarchy,
    pub rigid: &'a RigidWorld,
    pub ropes: &'a Ropes,
}

impl Cloths {
    /// With `ticking` false no time passes: the GPU only carries out jumps, resets and one blast, and measures.
    pub fn batch(&mut self, around: &Surroundings, ticking: bool) -> (Batch, Vec<Coupling>) {
        let mut movers = Movers::new(around, ticking);
        let mut ranges = Vec::with_capacity(self.list.len());
        for (index, cloth) in self.list.iter().enumerate() {
            let first = movers.list.len();
            movers.add_anchors(index, cloth);
            let colliders = movers.list.len();
            if ticking && !cloth.set_aside {
                movers.add_colliders(index, cloth);
            }
            ranges.push([first, colliders, movers.list.len()]);
        }
        let Movers { couplings, list: movers, .. } = movers;
        let substeps = self.agree_on_substeps(&couplings, around.rigid);
        let blast = self.blasts.pop_front();
        let body = |(index, cloth): (usize, &ClothState)| {
            let [first, colliders, end] = ranges[index];
            let mut body = record(cloth, around, substeps[index]);
            body.substeps *= u32::from(ticking && !cloth.set_aside);
            [body.first_mover, body.anchor_count, body.mover_count] =
                [first, colliders - first, end - first].map(|count| count as u32);
            if movers[first..colliders].iter().any(|mover| mover.proxy != NOBODY) {
                body.flags |= PINNED_TO_PROXY;
            }
            if let Some(blast) = &blast {
                body.blast = (blast.center - cloth.origin).extend(blast.radius).to_array();
                body.blast_speed = (blast.impulse_per_square_metre / body.density).clamp(-FASTEST_BLAST, FASTEST_BLAST);
            }
            body
        };
        let bodies = self.list.iter().enumerate().map(body).collect();
        let proxy =
            |coupling: &Coupling| self.proxy(coupling, substeps[coupling.cloths[0]], around.hierarchy, around.rigid);
        let proxies = couplings.iter().map(proxy).collect();
        (Batch { bodies, movers, proxies, wind: wind::record(around.wind, around.settings.air_density) }, couplings)
    }

    /// Each cloth's count for this tick. Cloths that bear on one body keep in step.
    fn agree_on_substeps(&mut self, couplings: &[Coupling], rigid: &RigidWorld) -> Vec<u32> {
        for coupling in couplings {
            if let Partner::Body(node) = coupling.partner
                && let Some(body) = rigid.body(node)
            {
                for &cloth in &coupling.cloths {
                    let cloth = &mut self.list[cloth];
                    cloth.substeps.brace(0.5 * body.mass() * body.linvel().distance_squared(cloth.velocity));
                }
            }
        }
        let mut counts: Vec<_> = self.list.iter().map(|cloth| cloth.substeps.count().min(MOST_SUBSTEPS)).collect();
        let mut agreed = false;
        while !std::mem::replace(&mut agreed, true) {
            for Coupling { cloths, .. } in couplings {
                let most = cloths.iter().map(|&cloth| counts[cloth]).max().unwrap_or(0);
                cloths.iter().for_each(|&cloth| agreed &= std::mem::replace(&mut counts[cloth], most) == most);
            }
        }
        counts
    }
}

fn record(cloth: &ClothState, around: &Surroundings, substeps: u32) -> BodyRecord {
    let (spec, fabric) = (&cloth.spec, &cloth.weave.fabric);
    let step = TICK_SECONDS / substeps as f32;
    let phase = around.wind_field.phase_at(around.wind, cloth.origin);
    BodyRecord {
        gravity: spec.gravity.unwrap_or(around.settings.gravity),
        kept: libm::powf(spec.damping, 240.0 * step),
        carry_rotation: cloth.carry.rotation.to_array(),
        carry_shift: cloth.carry.translation,
        flags: cloth.flags,
        broad_eddies: phase.broad_eddies,
        gust_phase: phase.gust,
        fine_eddies: phase.fine_eddies,
        wind_response: spec.wind_response,
        tiling: spec.texture_tiling,
        step,
        rate: 1.0 / step,
        substeps,
        density: fabric.density,
        compliance: fabric.density / (fabric.stretch * step * step),
        reach: fabric.reach(spec.strain_limit),
        strain_limit: spec.strain_limit,
        bend_delay: cloth.weave.bend_delay,
        thickness: spec.thickness,
        friction: spec.friction,
        ground: spec.ground_height.map_or(NO_GROUND, |height| height - cloth.origin.y),
        ..BodyRecord::default()
    }
}
