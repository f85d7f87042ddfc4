//! Chooses what is drawn of a ghost: a second frame, shown faintly over the scene for comparison.

use super::DrawOptions;
use halyard_physics::Frame;
use halyard_scene::Pose;
use std::collections::BTreeSet;

/// A rigid thing that has moved less than this, in metres and in each component of its quaternion, has no ghost.
const MAX_STILL_DIFFERENCE: f32 = 1e-3;
/// The same for a character's joints, along which the recorded track's rounding adds up.
const MAX_STILL_JOINT_DISTANCE: f32 = 5e-3;

/// The options to collect `ghost` with. They hide each rigid thing that stands where it does in `frame`.
pub fn options(frame: &Frame, ghost: &Frame, options: &DrawOptions) -> DrawOptions {
    let surfaces = ghost.surfaces.iter().flat_map(|surfaces| &surfaces.list).map(|surface| &surface.entity);
    let deforming: BTreeSet<_> = surfaces.chain(ghost.strands.iter().map(|strand| &strand.entity)).collect();
    let still = ghost.world.entities.iter().filter(|(name, then)| {
        let now = frame.world.entities.get(*name);
        let poses = ghost.world.poses.get(*name).zip(frame.world.poses.get(*name));
        let is_posed_alike = poses.is_none_or(|(then, now)| then.distance(now) <= MAX_STILL_JOINT_DISTANCE);
        is_posed_alike
            && !deforming.contains(name)
            && now.is_some_and(|now| is_same_pose(then.world_from_local, now.world_from_local))
    });
    DrawOptions {
        quality: options.quality,
        hidden: still.map(|(name, _)| name).chain(&options.hidden).cloned().collect(),
        ..DrawOptions::new(options.camera, options.size)
    }
}

fn is_same_pose(one: Pose, other: Pose) -> bool {
    one.translation.abs_diff_eq(other.translation, MAX_STILL_DIFFERENCE)
        && [other.rotation, -other.rotation].iter().any(|&it| one.rotation.abs_diff_eq(it, MAX_STILL_DIFFERENCE))
}
