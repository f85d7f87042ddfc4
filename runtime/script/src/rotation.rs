//! Rotations in scripts. One is a vector of degrees about X, then Y, then Z, as in a scene file, so it needs no type of
//! its own; the sums are done with quaternions.

use super::errors::{Fallible, refuse};
use super::maths::number;
use super::vector::{self, checked};
use super::world::{EntityHandle, find, on_stage};
use glam::{DMat3, DQuat, DVec3, EulerRot};
use halyard_scene::Pose;
use halyard_scene::plainest_degrees;
use rhai::{Dynamic, Engine};

pub fn register(engine: &mut Engine) {
    engine
        .register_fn("rotate", |vector: DVec3, rotation: DVec3| checked(quaternion(rotation) * vector))
        .register_fn("rotation_about", |axis: DVec3, angle: Dynamic| {
            let (axis, angle) = (vector::unit(axis, "an axis")?, number(&angle, "an angle")?);
            Fallible::Ok(degrees(DQuat::from_axis_angle(axis, angle.to_radians())))
        })
        .register_fn("rotation_towards", towards)
        .register_fn("then_rotate", |first: DVec3, second: DVec3| degrees(quaternion(second) * quaternion(first)))
        .register_fn("inverse_rotation", |rotation: DVec3| degrees(quaternion(rotation).inverse()))
        .register_fn("slerp", |from: DVec3, to: DVec3, share: Dynamic| {
            let share = number(&share, "an argument of `slerp`")?.clamp(0.0, 1.0);
            Fallible::Ok(degrees(quaternion(from).slerp(quaternion(to), share)))
        })
        .register_fn("to_world", |entity: EntityHandle, point: Dynamic| {
            Fallible::Ok(vector::widen(pose(&entity)?.transform_point(vector::point(&point, "a point")?)))
        })
        .register_fn("to_local", |entity: EntityHandle, point: Dynamic| {
            Fallible::Ok(vector::widen(pose(&entity)?.inverse_transform_point(vector::point(&point, "a point")?)))
        });
}

fn pose(entity: &EntityHandle) -> Fallible<Pose> {
    on_stage(|stage| find(stage, &entity.0).map(|_| stage.pose(&entity.0)))
}

fn quaternion(degrees: DVec3) -> DQuat {
    let [x, y, z] = degrees.to_array().map(f64::to_radians);
    DQuat::from_euler(EulerRot::XYZEx, x, y, z)
}

fn degrees(rotation: DQuat) -> DVec3 {
    vector::widen(plainest_degrees(rotation.normalize().as_quat()))
}

/// Turns Z to `direction`, and keeps X level.
fn towards(direction: DVec3) -> Fallible<DVec3> {
    let Some(ahead) = direction.try_normalize() else {
        return refuse("there is no rotation towards a vector of no length", "test for that case first");
    };
    let side = DVec3::Y.cross(ahead).normalize_or(DVec3::X);
    Ok(degrees(DQuat::from_mat3(&DMat3::from_cols(side, ahead.cross(side), ahead))))
}
