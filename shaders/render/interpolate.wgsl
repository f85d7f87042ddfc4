// Interpolates the vertices of cloths and soft bodies between two ticks. One thread owns one vertex.

struct Vertex {
    position: vec3f,
    u: f32,
    normal: vec3f,
    v: f32,
    tangent: vec3f,
    handedness: f32,
}

struct Interpolation {
    // 0 is the earlier tick, and 1 the later.
    fraction: f32,
    vertex_count: u32,
}

@group(0) @binding(0) var<uniform> interpolation: Interpolation;
@group(0) @binding(1) var<storage, read> earlier: array<Vertex>;
@group(0) @binding(2) var<storage, read> later: array<Vertex>;
@group(0) @binding(3) var<storage, read_write> interpolated: array<Vertex>;

// Normalised lerp. A direction that flips within one tick has no preferred path, so it snaps halfway.
fn interpolate_direction(start: vec3f, end: vec3f) -> vec3f {
    if dot(start, end) <= 0.0 { return select(start, end, interpolation.fraction > 0.5); }
    return normalize(mix(start, end, interpolation.fraction));
}

@compute @workgroup_size(64)
fn interpolate_vertices(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let index = id.y * groups.x * 64u + id.x;
    if index >= interpolation.vertex_count { return; }
    let start = earlier[index];
    var end = later[index];
    end.position = mix(start.position, end.position, interpolation.fraction);
    end.normal = interpolate_direction(start.normal, end.normal);
    end.tangent = interpolate_direction(start.tangent, end.tangent);
    interpolated[index] = end;
}
