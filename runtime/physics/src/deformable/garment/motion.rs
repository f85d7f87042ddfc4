//! A garment's part of a tick's inputs: its wearer's poses, its pins, and the motion that it does not feel.
//!
//! To feel only a share of its wearer's motion, cloth is given the rest of that motion's acceleration, and the air around
//! it the rest of its velocity. That is the same as simulating it in a frame that partly follows the wearer.

use super::{Garment, limits};
use crate::TICK_SECONDS;
use crate::deformable::batch::Environment;
use crate::deformable::body::Deformable;
use crate::deformable::solver::records::{
    BodyRecord, FROM_REST, FROM_SKIN, IS_GARMENT, IS_LIMITED_BY_SKIN, KinematicShape, NO_INDEX, TeleportRecord,
};
use crate::math::precision::DPose;
use glam::{DAffine3, Quat, Vec3, Vec4};
use halyard_core::digest::Digest;
use halyard_scene::SkinSpec;

/// The share of its swinging speed that a settling garment loses in a tick.
const SETTLING_DAMPING: f32 = 0.2;

#[derive(Clone, Copy, Default)]
struct Twist {
    linear: Vec3,
    angular: Vec3,
}

#[derive(Clone, Copy, Default)]
pub struct Carried {
    /// The wearer's, in the last tick. `None` before its first, in which the cloth starts at the wearer's speed.
    wearer: Option<Twist>,
    /// What the particles' velocities include, beyond the motion that they feel.
    unfelt: Twist,
}

/// How a garment's wearer moves in a tick.
pub struct WearerMotion {
    /// Its pose at the start and at the end, as [`super::binding::Binding::add_pose`] gives them.
    pub poses: Vec<Vec4>,
    /// Relative to the body's origin.
    position: Vec3,
    twist: Twist,
    /// The mean of its pins' velocities, or else the wearer's own.
    pub velocity: Vec3,
}

impl WearerMotion {
    fn ends(&self) -> [&[Vec4]; 2] {
        self.poses.split_at(self.poses.len() / 2).into()
    }

    pub fn is_still(&self) -> bool {
        self.ends()[0] == self.ends()[1]
    }
}

impl Deformable {
    /// Its garment, unless a script has released it.
    pub fn worn(&self) -> Option<(&Garment, &SkinSpec)> {
        self.garment.as_ref().filter(|_| !self.attachments.released).zip(self.cloth()?.spec.skin.as_ref())
    }

    /// Appends a kinematic shape for each pin that follows the skin.
    pub fn follow_wearer(
        &self,
        environment: &Environment,
        ticking: bool,
        shapes: &mut Vec<KinematicShape>,
    ) -> Option<WearerMotion> {
        let (garment, _) = self.worn()?;
        let (wearer, character) =
            (&environment.hierarchy.nodes[garment.wearer], environment.characters.at(garment.wearer));
        let frames = [if ticking { wearer.precise_start } else { wearer.precise_pose }, wearer.precise_pose];
        let bones = [character.map(|it| if ticking { &it.start } else { &it.pose }), character.map(|it| &it.pose)];
        let from_origin = |frame: DPose| frame.translation - self.origin.as_dvec3();
        let mut poses = Vec::new();
        for (frame, bones) in frames.into_iter().zip(bones) {
            let origin_from_wearer = DAffine3::from_rotation_translation(frame.rotation, from_origin(frame));
            garment.binding.add_pose(&mut poses, origin_from_wearer, bones.map(|bones| &**bones));
        }
        let turn = frames[1].rotation * frames[0].rotation.inverse();
        let twist = Twist {
            linear: (frames[1].translation - frames[0].translation).as_vec3() / TICK_SECONDS,
            angular: (if turn.w < 0.0 { -turn } else { turn }).to_scaled_axis().as_vec3() / TICK_SECONDS,
        };
        let mut motion =
            WearerMotion { poses, position: from_origin(frames[0]).as_vec3(), twist, velocity: twist.linear };
        let (first, ends) = (shapes.len(), motion.ends());
        shapes.extend(self.attachments.skin_pins.iter().map(|&particle| {
            let [start, end] =
                ends.map(|pose| garment.binding.skinned_position(&garment.rows[particle as usize], pose));
            KinematicShape {
                position: start,
                velocity: (end - start) / TICK_SECONDS,
                rotation: Quat::IDENTITY.to_array(),
                end_rotation: Quat::IDENTITY.to_array(),
                pivot: self.topology.positions[particle as usize],
                proxy: NO_INDEX,
                ..KinematicShape::default()
            }
        }));
        if let pins @ [_, ..] = &shapes[first..] {
            motion.velocity = pins.iter().map(|pin| pin.velocity).sum::<Vec3>() / pins.len() as f32;
        }
        Some(motion)
    }

    /// Completes a garment's record, and appends its poses. In a tick that `is_settling`, the wearer is held where it is,
    /// and the air blows past it instead.
    pub fn fill_garment_record(
        &mut self,
        record: &mut BodyRecord,
        motion: &WearerMotion,
        is_settling: bool,
        poses: &mut Vec<Vec4>,
    ) {
        let Some((garment, skin)) = self.worn() else { return };
        let (before, is_ticking) = (garment.carried, record.substeps > 0);
        let wearer = if is_settling { before.wearer } else { Some(motion.twist) };
        let Twist { linear, angular } = wearer.unwrap_or_default();
        let [share, spin_share] = if is_settling { [-skin.motion_share, 0.0] } else { [1.0 - skin.motion_share; 2] };
        let unfelt = Twist { linear: linear * share, angular: angular * spin_share };
        let gained = match before.wearer {
            None => motion.twist,
            Some(_) => {
                Twist { linear: unfelt.linear - before.unfelt.linear, angular: unfelt.angular - before.unfelt.angular }
            }
        };
        record.garment = limits::record(skin);
        let own = &mut record.garment;
        (own.first_row, own.rows_per_pose) = (poses.len() as u32, motion.poses.len() as u32 / 2);
        (own.first_weight, own.center) = (garment.binding.first_weight() as u32, motion.position);
        if is_ticking {
            (own.air_velocity, own.air_spin) = (unfelt.linear, unfelt.angular);
            (own.gained_velocity, own.gained_spin, own.turn) = (gained.linear, gained.angular, angular * TICK_SECONDS);
        }
        poses.extend(&motion.poses);
        let is_limited = garment.limits.pinned != limits::PinSource::All;
        record.flags |= IS_GARMENT | (IS_LIMITED_BY_SKIN * u32::from(is_limited));
        if record.has_flag(FROM_REST) {
            record.flags ^= FROM_REST | FROM_SKIN;
            record.teleport = TeleportRecord { rotation: Quat::IDENTITY.to_array(), ..TeleportRecord::default() };
        }
        if is_settling {
            record.damping = record.damping.max(SETTLING_DAMPING);
        }
        if let Some(garment) = self.garment.as_mut().filter(|_| is_ticking) {
            garment.carried = Carried { wearer, unfelt };
        }
    }
}

impl Carried {
    /// For when the particles' velocities are turned by a teleport.
    pub fn rotate(&mut self, rotation: Quat) {
        for twist in self.wearer.iter_mut().chain([&mut self.unfelt]) {
            *twist = Twist { linear: rotation * twist.linear, angular: rotation * twist.angular };
        }
    }

    pub fn digest(&self, digest: Digest) -> Digest {
        let twists = self.wearer.iter().chain([&self.unfelt]);
        twists.fold(digest, |digest, twist| digest.vector(twist.linear).vector(twist.angular))
    }
}
