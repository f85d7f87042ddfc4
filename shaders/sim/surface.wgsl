// Writes the vertices that the main and shadow passes draw. One thread owns one vertex; particles are only read.
#import "data.wgsl"
#import "vertices.wgsl"

struct VertexSource {
    particle: u32,
    u: f32,
    v: f32,
}

@group(0) @binding(16) var<storage> sources: array<VertexSource>;

@compute @workgroup_size(BLOCK)
fn write_vertices(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    if job_index(group) >= arrayLength(&jobs) { return; }
    let job = jobs[job_index(group)];
    body = bodies[job.body];
    let own = job.first + lane;
    if own >= body.vertex_count { return; }
    let source = sources[body.first_source + own];
    let index = body.first_particle + source.particle;
    let position = particles[index].position;
    let runs = runs_of(rests[body.first_rest + source.particle]);
    var along_u = vec3f(0.0);
    var along_v = vec3f(0.0);
    for (var link = runs.adjacent; link < runs.shear; link++) {
        let apart = particles[neighbour(index, link)].position - position;
        along_u += apart * links[link].along_u;
        along_v += apart * links[link].along_v;
    }
    let uv = vec2f(source.u, source.v) * body.tiling;
    vertices[body.first_vertex + own] = Vertex(position, uv.x, normalize(cross(along_u, along_v)), uv.y, normalize(along_u), 1.0);
}
