//! Drapes garments unseen: the pre-roll of a new one, and the change of pose when its wearer's clip is cut.
//!
//! The wearer is blended from the old pose to the new one about its pelvis, in ticks that pass for its garments alone, on
//! a copy of the scene. So cloth meets each limb as it would in play, and layers stay in order.

use super::motion::Carried;
use crate::characters::{Character, Cut};
use crate::deformable::body::Deformable;
use crate::deformable::solver::Solver;
use crate::hierarchy::Jump;
use crate::state::State;
use crate::{TICK_SECONDS, TICKS_PER_SECOND};
use halyard_core::{Diagnostic, UnionFind};
use halyard_geometry::character::{LocalPose, ModelPose};
use halyard_scene::Pose;
use std::collections::BTreeMap;
use std::sync::Arc;

/// In m/s, on average, for the joint that has furthest to go in a cut.
const BLEND_SPEED: f32 = 2.5;
const MAX_BLEND_TICKS: u32 = 45;
/// In metres. Cloth takes a smaller change of pose in its stride.
const NEGLIGIBLE_CUT: f32 = 0.002;

/// One wearer's unseen ticks.
struct Settling {
    /// `None` if its pose stays as it is.
    from: Option<Arc<LocalPose>>,
    blend_ticks: u32,
    ticks: u32,
}

impl Settling {
    /// Half the time is for leaving the rest pose, in which the garment was modelled.
    fn pre_roll(seconds: f32, character: Option<&Character>) -> Self {
        let ticks = (seconds * TICKS_PER_SECOND as f32).round() as u32;
        let from = character.filter(|_| ticks > 1).map(|character| character.model().rest.clone().into());
        Self { from, blend_ticks: ticks / 2, ticks }
    }

    fn of_cut(character: &Character, cut: &Cut) -> Option<Self> {
        let distance = character.aligned(&cut.pose).distance(&character.pose);
        let blend_ticks = ((distance / (BLEND_SPEED * TICK_SECONDS)).ceil() as u32).min(MAX_BLEND_TICKS);
        let settling = Self { from: Some(cut.local.clone()), blend_ticks, ticks: blend_ticks + blend_ticks / 2 };
        (distance > NEGLIGIBLE_CUT).then_some(settling)
    }

    /// Eased at both ends.
    fn pose_after(&self, ticks: u32, character: &Character) -> Arc<ModelPose> {
        let Some(from) = self.from.as_ref().filter(|_| ticks < self.blend_ticks) else { return character.pose.clone() };
        let t = f64::from(ticks) / f64::from(self.blend_ticks);
        character.aligned(&character.model().posed(&from.lerp(character.local_pose(), t * t * (3.0 - 2.0 * t)))).into()
    }
}

impl State {
    /// To be called when the GPU is up to date with every other change. Returns the names of bodies that diverged.
    pub fn settle_garments(&mut self, solver: &mut Solver) -> Result<Vec<Arc<str>>, Diagnostic> {
        let (settlings, was_moved) = self.plan_settling();
        self.characters.list.iter_mut().for_each(|character| character.cut = None);
        if settlings.is_empty() {
            return if was_moved { self.run_solver(solver) } else { Ok(Vec::new()) };
        }
        let ticks_of = self.ticks_of_bodies(&settlings);
        let mut copy = self.clone();
        copy.grab = None;
        copy.hierarchy.hold_still();
        copy.characters.list.iter_mut().for_each(|character| character.start = character.pose.clone());
        let mut diverged = Vec::new();
        for tick in 0..=ticks_of.iter().copied().max().unwrap_or(0) {
            for (&wearer, settling) in &settlings {
                if let Some(character) = self.characters.at(wearer) {
                    copy.characters.move_to(wearer, settling.pose_after(tick, character), &mut copy.hierarchy);
                }
            }
            copy.hierarchy.begin_tick();
            // A body that is set aside is neither simulated nor met by others.
            let takes_part = |index: usize| tick <= ticks_of[index] && !self.deformables.list[index].diverged;
            let taking_part: Vec<_> = (0..ticks_of.len()).map(takes_part).collect();
            copy.deformables.list.iter_mut().zip(&taking_part).for_each(|(body, it)| body.diverged = !it);
            diverged.extend(if tick == 0 { copy.run_solver(solver)? } else { copy.run_settling_tick(solver)? });
            for (index, body) in copy.deformables.list.iter().enumerate().filter(|(index, _)| taking_part[*index]) {
                if tick == ticks_of[index] || body.diverged {
                    self.deformables.list[index] = body.clone();
                }
            }
        }
        self.deformables.warnings = copy.deformables.warnings;
        diverged.extend(self.run_solver(solver)?);
        Ok(diverged)
    }

    /// By wearer. It also restarts the garments that are to be pre-rolled, and carries those of a cut with the pelvis.
    /// Returns whether it moved any.
    fn plan_settling(&mut self) -> (BTreeMap<usize, Settling>, bool) {
        let Self { deformables, characters, hierarchy, world, .. } = self;
        let cut_of =
            |wearer: usize| characters.at(wearer).and_then(|character| Some((character, character.cut.as_ref()?)));
        let mut pre_rolls = BTreeMap::<usize, f32>::new();
        for (garment, skin) in deformables.list.iter().filter_map(Deformable::worn) {
            if garment.is_undraped || world.tick == 0 && cut_of(garment.wearer).is_some() {
                let longest = pre_rolls.entry(garment.wearer).or_default();
                *longest = longest.max(skin.pre_roll);
            }
        }
        let (mut settlings, mut was_moved) = (BTreeMap::new(), false);
        for body in deformables.list.iter_mut().filter(|body| !body.diverged) {
            let Some(wearer) = body.worn().map(|(garment, _)| garment.wearer) else { continue };
            let frame = hierarchy.nodes[wearer].pose;
            if let Some(&seconds) = pre_rolls.get(&wearer) {
                settlings.entry(wearer).or_insert_with(|| Settling::pre_roll(seconds, characters.at(wearer)));
                body.undrape(frame);
            } else if let Some((character, cut)) = cut_of(wearer) {
                settlings.extend(Settling::of_cut(character, cut).map(|settling| (wearer, settling)));
                let [from, to] = [&cut.pose, &character.pose].map(|pose| frame * character.pelvis(pose));
                body.teleport_by(&Jump { from, to });
                body.rest.wake();
                was_moved = true;
            }
        }
        (settlings, was_moved)
    }

    /// How many ticks pass for each body: those of its wearer, or of the garments that it is sewn to.
    fn ticks_of_bodies(&mut self, settlings: &BTreeMap<usize, Settling>) -> Vec<u32> {
        let mut groups = UnionFind::new(self.deformables.list.len());
        self.tie_links().into_iter().for_each(|[one, other]| groups.union(one, other));
        let mut ticks = vec![0; self.deformables.list.len()];
        for (index, body) in self.deformables.list.iter().enumerate() {
            let own = body.worn().and_then(|(garment, _)| settlings.get(&garment.wearer)).map_or(0, |it| it.ticks);
            ticks[groups.find(index)] = ticks[groups.find(index)].max(own);
        }
        (0..ticks.len()).map(|index| ticks[groups.find(index)]).collect()
    }
}

impl Deformable {
    fn undrape(&mut self, world_from_wearer: Pose) {
        let Some(garment) = &mut self.garment else { return };
        (garment.is_undraped, garment.carried) = (false, Carried::default());
        let world_from_body = world_from_wearer * garment.binding.source.wearer_from_body;
        self.place_at_rest(world_from_body);
        self.rest.wake();
    }
}
