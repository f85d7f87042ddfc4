// Writes a soft body's vertices, which are embedded in its tetrahedra. One thread owns one vertex.
#import "../vertices.wgsl"
#import "cells.wgsl"

struct SkinVertex {
    corners: vec4u,
    // The barycentric weights of the last three corners.
    weights: vec3f,
    handedness: f32,
    normal: vec3f,
    u: f32,
    tangent: vec3f,
    v: f32,
}

@group(0) @binding(21) var<storage> skin_vertices: array<SkinVertex>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn write_skin(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    if job_index(group) >= arrayLength(&jobs) { return; }
    let job = jobs[job_index(group)];
    body = bodies[job.body];
    let local_index = job.first + lane;
    if local_index >= body.ranges.vertex_count { return; }
    let skin = skin_vertices[body.ranges.first_skin_vertex + local_index];
    let weights = vec4f(1.0 - skin.weights.x - skin.weights.y - skin.weights.z, skin.weights);

    var at_rest = vec3f(0.0);
    for (var corner = 0; corner < 4; corner++) {
        at_rest += rest_states[body.ranges.first_rest + skin.corners[corner]].position * weights[corner];
    }
    // Phong deformation (James 2020): half of each corner's linear extrapolation smooths the creases between
    // tetrahedra.
    var position = vec3f(0.0);
    var deformation = mat3x3f();
    for (var corner = 0; corner < 4; corner++) {
        let particle = skin.corners[corner];
        if weights[corner] != 0.0 {
            let around = deformation_at(particle);
            let arm = at_rest - rest_states[body.ranges.first_rest + particle].position;
            position += (particle_at(body.ranges.first_particle + particle).position + around * (0.5 * arm)) * weights[corner];
            deformation += around * weights[corner];
        }
    }
    let normal = normalize(cofactor(deformation) * skin.normal);
    let tangent = normalize(deformation * skin.tangent);
    put_vertex(
        body.ranges.first_vertex + local_index,
        Vertex(position, skin.u, normal, skin.v, tangent, skin.handedness),
    );
}
