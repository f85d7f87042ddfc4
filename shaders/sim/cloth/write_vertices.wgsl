// Writes cloth's vertices for the renderer. One thread owns one vertex; particles are only read.
#import "../grid.wgsl"
#import "../neighbours.wgsl"
#import "../vertices.wgsl"

struct VertexSource {
    particle: u32,
    u: f32,
    v: f32,
    // Four signed bytes each: a direction in the particle's tangent frame, then the fraying (in `normal`) or the
    // handedness (in `tangent`).
    normal: u32,
    tangent: u32,
    // Metres from the particle along its two tangents, as the upper halves of two floats.
    shift: u32,
}

@group(0) @binding(16) var<storage> sources: array<VertexSource>;

fn signed_bytes(word: u32) -> vec4f {
    return vec4f((vec4i(bitcast<i32>(word)) << vec4u(24u, 16u, 8u, 0u)) >> vec4u(24u));
}

// An intact grid has one vertex for each particle, and needs no table.
fn grid_vertex(local_index: u32) -> Vertex {
    let index = body.ranges.first_particle + local_index;
    let around = index + grid_neighbour_offsets(local_index);
    let along_u = particle_at(around.y).position - particle_at(around.x).position;
    let along_v = particle_at(around.z).position - particle_at(around.w).position;
    let uv = vec2f(grid_cell(local_index)) * body.grid.uv_step * body.texture_tiling;
    return Vertex(particle_at(index).position, uv.x, normalize(cross(along_u, along_v)), uv.y, normalize(along_u), 1.0);
}

fn face_mesh_vertex(local_index: u32) -> Vertex {
    let source = sources[body.ranges.first_source + local_index];
    let index = body.ranges.first_particle + source.particle;
    let position = particle_at(index).position;
    let runs = neighbour_runs(rest_states[body.ranges.first_rest + source.particle]);
    var along_u = vec3f(0.0);
    var along_v = vec3f(0.0);
    for (var entry = runs.first; entry < runs.second; entry++) {
        let delta = particle_at(neighbour_index(index, entry)).position - position;
        along_u += delta * neighbours[entry].along_u;
        along_v += delta * neighbours[entry].along_v;
    }
    let uv = vec2f(source.u, source.v) * body.texture_tiling;
    let surface_normal = normalize(cross(along_u, along_v));
    let frame = mat3x3f(normalize(along_u), cross(surface_normal, normalize(along_u)), surface_normal);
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

@compute @workgroup_size(WORKGROUP_SIZE)
fn write_vertices(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    if job_index(group) >= arrayLength(&jobs) { return; }
    let job = jobs[job_index(group)];
    body = bodies[job.body];
    let local_index = job.first + lane;
    if local_index >= body.ranges.vertex_count { return; }
    if body.grid.columns > 0u {
        put_vertex(body.ranges.first_vertex + local_index, grid_vertex(local_index));
    } else {
        put_vertex(body.ranges.first_vertex + local_index, face_mesh_vertex(local_index));
    }
}
