//! Rotations in scripts. A rotation is a vector of Euler angles in degrees about X, then Y, then Z, as in a scene file,
//! so it needs no type of its own. The arithmetic uses quaternions.

use super::errors::{ScriptResult, fail};
use super::maths::number;
use super::vector::{self, checked};
use super::world::{EntityHandle, find, with_staged_world};
use glam::{DMat3, DQuat, DVec3, EulerRot};
use halyard_scene::Pose;
use halyard_scene::smallest_degrees;
use rhai::{Dynamic, Engine};

pub fn register(engine: &mut Engine) {
    engine
        .register_fn("rotate", |vector: DVec3, rotation: DVec3| checked(quaternion(rotation) * vector))
        .register_fn("rotation_about", |axis: DVec3, angle: Dynamic| {
            let (axis, angle) = (vector::unit(axis, "an axis")?, number(&angle, "an angle")?);
            ScriptResult::Ok(degrees(DQuat::from_axis_angle(axis, angle.to_radians())))
        })
        .register_fn("rotation_towards", towards)
        .register_fn("then_rotate", |first: DVec3, second: DVec3| degrees(quaternion(second) * quaternion(first)))
        .register_fn("inverse_rotation", |rotation: DVec3| degrees(quaternion(rotation).inverse()))
        .register_fn("slerp", |from: DVec3, to: DVec3, t: Dynamic| {
            let t = number(&t, "an argument of `slerp`")?.clamp(0.0, 1.0);
            ScriptResult::Ok(degrees(quaternion(from).slerp(quaternion(to), t)))
        })
        .register_fn("to_world", |entity: EntityHandle, point: Dynamic| {
            ScriptResult::Ok(vector::widen(pose(&entity)?.transform_point(vector::point(&point, "a point")?)))
        })
        .register_fn("to_local", |entity: EntityHandle, point: Dynamic| {
            ScriptResult::Ok(vector::widen(pose(&entity)?.inverse_transform_point(vector::point(&point, "a point")?)))
        });
}

fn pose(entity: &EntityHandle) -> ScriptResult<Pose> {
    with_staged_world(|staged| find(staged, &entity.0).map(|_| staged.pose(&entity.0)))
}

fn quaternion(degrees: DVec3) -> DQuat {
    let [x, y, z] = degrees.to_array().map(f64::to_radians);
    DQuat::from_euler(EulerRot::XYZEx, x, y, z)
}

fn degrees(rotation: DQuat) -> DVec3 {
    vector::widen(smallest_degrees(rotation.normalize().as_quat()))
}

/// The rotation that points Z along `direction` and keeps X horizontal.
fn towards(direction: DVec3) -> ScriptResult<DVec3> {
    let Some(forward) = direction.try_normalize() else {
        return fail("there is no rotation towards a vector of no length", "test for that case first");
    };
    let side = DVec3::Y.cross(forward).normalize_or(DVec3::X);
    Ok(degrees(DQuat::from_mat3(&DMat3::from_cols(side, forward.cross(side), forward))))
}
