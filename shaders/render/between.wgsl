// Blends the vertices of cloths and soft bodies between two ticks.
// One thread owns one vertex.

struct Vertex {
    position: vec3f,
    u: f32,
    normal: vec3f,
    v: f32,
    tangent: vec3f,
    handedness: f32,
}

struct Blend {
    // 0 is the earlier tick, and 1 the later.
    share: f32,
    count: u32,
}

@group(0) @binding(0) var<uniform> blend: Blend;
@group(0) @binding(1) var<storage, read> earlier: array<Vertex>;
@group(0) @binding(2) var<storage, read> later: array<Vertex>;
@group(0) @binding(3) var<storage, read_write> blended: array<Vertex>;

// A direction that flips within one tick has no way round that is better than another.
fn turned(start: vec3f, end: vec3f) -> vec3f {
    if dot(start, end) <= 0.0 { return select(start, end, blend.share > 0.5); }
    return normalize(mix(start, end, blend.share));
}

@compute @workgroup_size(64)
fn blend_vertices(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let index = id.y * groups.x * 64u + id.x;
    if index >= blend.count { return; }
    let start = earlier[index];
    var end = later[index];
    end.position = mix(start.position, end.position, blend.share);
    end.normal = turned(start.normal, end.normal);
    end.tangent = turned(start.tangent, end.tangent);
    blended[index] = end;
}
