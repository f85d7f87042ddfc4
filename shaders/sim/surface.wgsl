// Writes the vertices that the main and shadow passes draw. One thread owns one vertex; particles are only read.
#import "neighbours.wgsl"
#import "links.wgsl"
#import "vertices.wgsl"

struct VertexSource {
    particle: u32,
    u: f32,
    v: f32,
    // Four signed bytes each: a direction in the particle's frame, then how frayed it is, or the handedness.
    normal: u32,
    tangent: u32,
    // Metres from the particle along its two tangents, as the upper halves of two floats.
    shift: u32,
}

@group(0) @binding(16) var<storage> sources: array<VertexSource>;

fn signed_bytes(word: u32) -> vec4f {
    return vec4f((vec4i(bitcast<i32>(word)) << vec4u(24u, 16u, 8u, 0u)) >> vec4u(24u));
}

// A whole grid has a vertex for each particle, and needs no table.
fn grid_vertex(own: u32) -> Vertex {
    let index = body.first_particle + own;
    let around = index + grid_steps(own);
    let along_u = particle_at(around.y).position - particle_at(around.x).position;
    let along_v = particle_at(around.z).position - particle_at(around.w).position;
    let uv = vec2f(grid_cell(own)) * vec2f(body.u_step, body.v_step) * body.tiling;
    return Vertex(particle_at(index).position, uv.x, normalize(cross(along_u, along_v)), uv.y, normalize(along_u), 1.0);
}

fn sourced_vertex(own: u32) -> Vertex {
    let source = sources[body.first_source + own];
    let index = body.first_particle + source.particle;
    let position = particle_at(index).position;
    let runs = runs_of(rests[body.first_rest + source.particle]);
    var along_u = vec3f(0.0);
    var along_v = vec3f(0.0);
    for (var link = runs.adjacent; link < runs.shear; link++) {
        let apart = particle_at(neighbour(index, link)).position - position;
        along_u += apart * links[link].along_u;
        along_v += apart * links[link].along_v;
    }
    let uv = vec2f(source.u, source.v) * body.tiling;
    let facing = normalize(cross(along_u, along_v));
    let frame = mat3x3f(normalize(along_u), cross(facing, normalize(along_u)), facing);
    let normal = signed_bytes(source.normal);
    let tangent = signed_bytes(source.tangent);
    let shift = bitcast<vec2f>(vec2u(source.shift << 16u, source.shift & 0xffff0000u));
    return Vertex(
        position + along_u * shift.x + along_v * shift.y,
        uv.x,
        normalize(frame * normal.xyz),
        uv.y,
        normalize(frame * tangent.xyz),
        sign(tangent.w) * (1.0 + normal.w * (1.0 / 127.0)),
    );
}

@compute @workgroup_size(BLOCK)
fn write_vertices(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    if job_index(group) >= arrayLength(&jobs) { return; }
    let job = jobs[job_index(group)];
    body = bodies[job.body];
    let own = job.first + lane;
    if own >= body.vertex_count { return; }
    if body.columns > 0u {
        put_vertex(body.first_vertex + own, grid_vertex(own));
    } else {
        put_vertex(body.first_vertex + own, sourced_vertex(own));
    }
}
