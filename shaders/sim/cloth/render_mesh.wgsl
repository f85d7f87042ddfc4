// Writes the vertices of a mesh that rides on a cloth. One thread owns one vertex; particles are only read.
#import "../cofactor.wgsl"
#import "../grid.wgsl"
#import "../neighbours.wgsl"
#import "../vertices.wgsl"

struct RenderVertex {
    // The particles of a triangle.
    corners: vec3u,
    handedness: f32,
    // The barycentric coordinates of its closest point on that triangle.
    weights: vec3f,
    u: f32,
    // From there to the vertex. This and the two directions are in the cloth's space at rest.
    offset: vec3f,
    v: f32,
    normal: vec3f,
    tangent: vec3f,
}

@group(0) @binding(46) var<storage> render_vertices: array<RenderVertex>;

// The surface's two tangents at a particle, at rest and now.
struct Tangents {
    rest: mat2x3f,
    now: mat2x3f,
}

fn rest_position(local_index: u32) -> vec3f {
    return rest_states[body.ranges.first_rest + local_index].position;
}

fn position_now(local_index: u32) -> vec3f {
    return particle_at(body.ranges.first_particle + local_index).position;
}

// At rest, and now.
fn step_between(start: u32, end: u32) -> mat2x3f {
    return mat2x3f(rest_position(end) - rest_position(start), position_now(end) - position_now(start));
}

fn tangents_at(local_index: u32) -> Tangents {
    if body.grid.columns > 0u {
        let around = local_index + grid_neighbour_offsets(local_index);
        let across = step_between(around.x, around.y);
        let up = step_between(around.w, around.z);
        return Tangents(mat2x3f(across[0], up[0]), mat2x3f(across[1], up[1]));
    }
    var sums = Tangents();
    let runs = neighbour_runs(rest_states[body.ranges.first_rest + local_index]);
    for (var entry = runs.first; entry < runs.second; entry++) {
        let delta = step_between(local_index, neighbour_index(local_index, entry));
        sums.rest += mat2x3f(delta[0] * neighbours[entry].along_u, delta[0] * neighbours[entry].along_v);
        sums.now += mat2x3f(delta[1] * neighbours[entry].along_u, delta[1] * neighbours[entry].along_v);
    }
    return sums;
}

fn with_normal(tangents: mat2x3f) -> mat3x3f {
    return mat3x3f(tangents[0], tangents[1], normalize(cross(tangents[0], tangents[1])));
}

// The deformation gradient at a particle. It takes unit normal to unit normal, so a mesh keeps its thickness.
fn deformation_at(local_index: u32) -> mat3x3f {
    let tangents = tangents_at(local_index);
    let rest = with_normal(tangents.rest);
    let cofactors = cofactor(rest);
    return with_normal(tangents.now) * transpose(cofactors) * (1.0 / max(dot(rest[0], cofactors[0]), 1e-20));
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn write_render_mesh(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    if job_index(group) >= arrayLength(&jobs) { return; }
    let job = jobs[job_index(group)];
    body = bodies[job.body];
    let local_index = job.first + lane;
    if local_index >= body.ranges.vertex_count { return; }
    let vertex = render_vertices[body.ranges.first_render_vertex + local_index];

    var at_rest = vec3f(0.0);
    for (var corner = 0; corner < 3; corner++) {
        at_rest += rest_position(vertex.corners[corner]) * vertex.weights[corner];
    }
    // Phong deformation (James 2020): half of each corner's linear extrapolation rounds off the facets.
    var position = vec3f(0.0);
    var deformation = mat3x3f();
    for (var corner = 0; corner < 3; corner++) {
        let particle = vertex.corners[corner];
        let around = deformation_at(particle);
        let arm = 0.5 * (at_rest - rest_position(particle)) + vertex.offset;
        position += (position_now(particle) + around * arm) * vertex.weights[corner];
        deformation += around * vertex.weights[corner];
    }
    let normal = normalize(cofactor(deformation) * vertex.normal);
    let tangent = normalize(deformation * vertex.tangent);
    let uv = vec2f(vertex.u, vertex.v) * body.texture_tiling;
    put_vertex(
        body.ranges.first_vertex + local_index,
        Vertex(position, uv.x, normal, uv.y, tangent, vertex.handedness),
    );
}
