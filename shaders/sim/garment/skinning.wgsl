// Linear blend skinning: finds each particle's skinned position and normal at both ends of a tick, and gives it the part
// of its wearer's acceleration that it does not feel. One thread owns one particle and reads no other.
#import "../collision/nearby_colliders.wgsl"
#import "targets.wgsl"

struct SkinInfluence {
    bone: u32,
    weight: f32,
}

struct SkinMorph {
    shift: vec3f,
    // Which of a pose's morph weights scales it.
    weight: u32,
}

@group(0) @binding(43) var<storage> skin_influences: array<SkinInfluence>;
@group(0) @binding(44) var<storage> skin_morphs: array<SkinMorph>;
// For each garment, its wearer's pose at the start of the tick and at the end: three rows of a matrix for each bone, and
// then the morph weights.
@group(0) @binding(45) var<storage> skin_poses: array<vec4f>;

// The position and the normal, in the pose that starts at `first_row`.
fn skinned(bound: SkinParticle, first_row: u32) -> array<vec4f, 2> {
    var position = bound.position;
    for (var index = bound.first_morph; index < bound.end_morph; index++) {
        let morph = skin_morphs[body.ranges.first_skin_morph + index];
        position += morph.shift * skin_poses[first_row + body.garment.first_weight + morph.weight].x;
    }
    var x = vec4f(0.0);
    var y = vec4f(0.0);
    var z = vec4f(0.0);
    for (var index = bound.first_influence; index < bound.end_influence; index++) {
        let influence = skin_influences[body.ranges.first_skin_influence + index];
        let row = first_row + 3u * influence.bone;
        x += skin_poses[row] * influence.weight;
        y += skin_poses[row + 1u] * influence.weight;
        z += skin_poses[row + 2u] * influence.weight;
    }
    let point = vec4f(position, 1.0);
    // Rows are scaled to about one first, since a file in other units has bones that scale.
    let scale = inverseSqrt(max(dot(x.xyz, x.xyz), 1e-30));
    let cofactors = mat3x3f(cross(y.xyz * scale, z.xyz * scale), cross(z.xyz * scale, x.xyz * scale), cross(x.xyz * scale, y.xyz * scale));
    let normal = normalize(bound.normal * cofactors) * select(1.0, -1.0, dot(x.xyz, cofactors[0]) < 0.0);
    return array(vec4f(dot(x, point), dot(y, point), dot(z, point), 0.0), vec4f(normal, 0.0));
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn skin_garments(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let local_index = garment_particle(group, lane, IS_GARMENT);
    if local_index == NO_INDEX { return; }
    let index = body.ranges.first_particle + local_index;
    let bound = skin_particles[body.ranges.first_skin_particle + local_index];
    let start = skinned(bound, body.garment.first_row);
    let end = skinned(bound, body.garment.first_row + body.garment.rows_per_pose);
    skin_targets[index] = SkinTarget(start[0], start[1], end[0], end[1]);

    // `begin_tick` moves it to its place.
    tick_states[index].far_colliders = u32(clamp((bound.depth + body.collision.thickness) * (1.0 / INSET_UNIT), 0.0, 65534.0));

    var particle = particle_at(index);
    if has_flag(FROM_SKIN) { particle = Particle(start[0].xyz, 0.0, vec3f(0.0), 0.0); }
    if body.substeps > 0u {
        let arm = particle.position + body.teleport.translation - body.garment.center;
        let centripetal = cross(body.garment.turn, cross(body.garment.air_spin, arm));
        particle.velocity += body.garment.gained_velocity + cross(body.garment.gained_spin, arm) + centripetal;
    }
    particles[index] = pack_particle(particle);
}
