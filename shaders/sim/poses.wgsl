// Rigid transforms, and where a mover is during the tick.
#import "data.wgsl"

struct Pose {
    position: vec3f,
    rotation: vec4f,
}

fn rotate(rotation: vec4f, vector: vec3f) -> vec3f {
    let twice = 2.0 * cross(rotation.xyz, vector);
    return vector + rotation.w * twice + cross(rotation.xyz, twice);
}

fn unrotate(rotation: vec4f, vector: vec3f) -> vec3f {
    return rotate(vec4f(-rotation.xyz, rotation.w), vector);
}

fn place(pose: Pose, point: vec3f) -> vec3f {
    return pose.position + rotate(pose.rotation, point);
}

// `time` is seconds into the tick.
fn pose_at(mover: Mover, time: f32) -> Pose {
    var rotation = mover.rotation;
    if any(mover.end_rotation != rotation) {
        rotation = normalize(mix(rotation, mover.end_rotation, time * (1.0 / TICK)));
    }
    return Pose(mover.position + mover.velocity * time, rotation);
}

// Where a pinned particle belongs.
fn pin_place(anchor: u32, rest_position: vec3f, time: f32) -> vec3f {
    return place(pose_at(movers[body.first_mover + anchor], time), rest_position);
}
