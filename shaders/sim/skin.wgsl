// Writes the vertices of a soft body's surface, which its cells carry. One thread owns one vertex.
#import "solid.wgsl"
#import "vertices.wgsl"

struct SkinVertex {
    corners: vec4u,
    // Of the last three corners.
    weights: vec3f,
    handedness: f32,
    normal: vec3f,
    u: f32,
    tangent: vec3f,
    v: f32,
}

@group(0) @binding(21) var<storage> skins: array<SkinVertex>;

@compute @workgroup_size(BLOCK)
fn write_skin(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    if job_index(group) >= arrayLength(&jobs) { return; }
    let job = jobs[job_index(group)];
    body = bodies[job.body];
    let own = job.first + lane;
    if own >= body.vertex_count { return; }
    let skin = skins[body.first_skin + own];
    let weights = vec4f(1.0 - skin.weights.x - skin.weights.y - skin.weights.z, skin.weights);

    var at_rest = vec3f(0.0);
    for (var corner = 0; corner < 4; corner++) {
        at_rest += rests[body.first_rest + skin.corners[corner]].position * weights[corner];
    }
    // Phong deformation (James 2020): half of each corner's own guess rounds off the creases between cells.
    var position = vec3f(0.0);
    var deformation = mat3x3f();
    for (var corner = 0; corner < 4; corner++) {
        let particle = skin.corners[corner];
        if weights[corner] != 0.0 {
            let around = deformation_at(particle);
            let arm = at_rest - rests[body.first_rest + particle].position;
            position += (ahead_of(particle, 0.0) + around * (0.5 * arm)) * weights[corner];
            deformation += around * weights[corner];
        }
    }
    let normal = normalize(cofactor(deformation) * skin.normal);
    let tangent = normalize(deformation * skin.tangent);
    put_vertex(body.first_vertex + own, Vertex(position, skin.u, normal, skin.v, tangent, skin.handedness));
}
