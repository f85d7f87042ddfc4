//! Tracks which entities have stood unchanged, so that their share of the sky's depth maps can be kept.

use crate::draw_list::DrawList;
use halyard_physics::World;
use halyard_scene::{Entity, Pose};
use std::collections::BTreeMap;
use std::sync::Arc;

/// An entity that has moved is counted as still again after this many draws without a change.
const DRAWS_TO_SETTLE: u32 = 120;

struct Record {
    spec: Arc<Entity>,
    pose: Pose,
    /// A digest of its casters' `coverage`.
    coverage: u32,
    unchanged_draws: u32,
    is_still: bool,
}

#[derive(Default)]
pub struct Stillness {
    records: BTreeMap<Arc<str>, Record>,
    /// The textures in use, any of which may cut holes.
    groups: Vec<wgpu::BindGroup>,
    /// By index into [`DrawList::entities`].
    pub is_still: Vec<bool>,
}

/// What differs from the last draw.
pub struct Changes {
    /// The set of still entities, or one of them.
    pub still: bool,
    /// Any entity, other than by deforming.
    pub any: bool,
}

impl Stillness {
    /// With `redraws_still`, the caller draws the still entities again whatever the result.
    pub fn update(&mut self, world: &World, draws: &DrawList, redraws_still: bool) -> Changes {
        let (mut coverages, mut deforms) = (vec![0_u32; draws.entities.len()], vec![false; draws.entities.len()]);
        for caster in draws.casters() {
            coverages[caster.entity] = coverages[caster.entity].wrapping_add(caster.coverage);
            deforms[caster.entity] |= !caster.is_rigid;
        }
        let has_new_textures = self.groups != draws.groups;
        self.groups.clone_from(&draws.groups);
        let mut changes = Changes { still: redraws_still || has_new_textures, any: false };
        let mut earlier = std::mem::take(&mut self.records);
        let is_first = earlier.is_empty();
        let mut records = Vec::with_capacity(draws.entities.len());
        for (name, coverage) in draws.entities.iter().zip(coverages) {
            let (spec, pose) = (world.entities[name].spec.clone(), world.entities[name].world_from_local);
            let mut record = Record { spec, pose, coverage, unchanged_draws: 0, is_still: false };
            match earlier.remove(name) {
                Some(old) if Arc::ptr_eq(&old.spec, &record.spec) && (old.pose, old.coverage) == (pose, coverage) => {
                    (record.unchanged_draws, record.is_still) = (old.unchanged_draws.saturating_add(1), old.is_still);
                }
                Some(old) => (changes.still, changes.any) = (changes.still || old.is_still, true),
                // Most of a scene never moves, but what appears later usually does.
                None => (record.unchanged_draws, changes.any) = (if is_first { DRAWS_TO_SETTLE } else { 0 }, true),
            }
            records.push(record);
        }
        changes.any |= !earlier.is_empty();
        changes.still |= is_first || earlier.values().any(|removed| removed.is_still);

        // Settled entities rejoin in bulk, since each time costs a redraw of all that are still.
        let is_settled = |record: &Record, deforms: bool| !deforms && record.unchanged_draws >= DRAWS_TO_SETTLE;
        let mut waiting =
            records.iter().zip(&deforms).filter(|&(it, &deforms)| !it.is_still && is_settled(it, deforms));
        changes.still |= waiting.any(|(record, _)| record.unchanged_draws >= 2 * DRAWS_TO_SETTLE);
        if changes.still {
            records.iter_mut().zip(deforms).for_each(|(record, deforms)| record.is_still = is_settled(record, deforms));
        }
        self.is_still = records.iter().map(|record| record.is_still).collect();
        self.records = draws.entities.iter().cloned().zip(records).collect();
        changes
    }
}
