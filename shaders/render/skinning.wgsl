// Poses every character that shares a model: morph targets, and then linear blend skinning. One thread owns one vertex
// of one character.

struct Vertex {
    position: vec3f,
    u: f32,
    normal: vec3f,
    v: f32,
    tangent: vec3f,
    handedness: f32,
}

// The first three are of one character.
struct Counts {
    vertices: u32,
    bones: u32,
    weights: u32,
    characters: u32,
}

struct Influence {
    bone: u32,
    weight: f32,
}

// What one morph target does to one vertex.
struct Displacement {
    position: vec3f,
    weight_index: u32,
    normal: vec3f,
}

@group(0) @binding(0) var<uniform> counts: Counts;
@group(0) @binding(1) var<storage, read> bound: array<Vertex>;
// Where each vertex's influences and its displacements start. The next vertex's are where they end.
@group(0) @binding(2) var<storage, read> starts: array<vec2u>;
@group(0) @binding(3) var<storage, read> influences: array<Influence>;
@group(0) @binding(4) var<storage, read> displacements: array<Displacement>;
// Each column here is a row of the bone's affine matrix.
@group(0) @binding(5) var<storage, read> bones: array<mat3x4f>;
@group(0) @binding(6) var<storage, read> weights: array<f32>;
@group(0) @binding(7) var<storage, read_write> posed: array<Vertex>;

// A clip may scale a bone to nothing.
fn unit_or(direction: vec3f, fallback: vec3f) -> vec3f {
    let largest = max(abs(direction.x), max(abs(direction.y), abs(direction.z)));
    if largest < 1e-30 { return fallback; }
    return normalize(direction / largest);
}

@compute @workgroup_size(64)
fn skin_vertices(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let output = id.y * groups.x * 64u + id.x;
    let character = output / counts.vertices;
    if character >= counts.characters { return; }
    let index = output % counts.vertices;
    let start = starts[index];
    let end = starts[index + 1u];

    var vertex = bound[index];
    for (var at = start.y; at < end.y; at++) {
        let displacement = displacements[at];
        let weight = weights[character * counts.weights + displacement.weight_index];
        vertex.position += weight * displacement.position;
        vertex.normal += weight * displacement.normal;
    }
    var rows = mat3x4f();
    for (var at = start.x; at < end.x; at++) {
        rows += bones[character * counts.bones + influences[at].bone] * influences[at].weight;
    }
    // The cofactor matrix is the inverse transpose times the determinant.
    let cofactors = mat3x3f(cross(rows[1].xyz, rows[2].xyz), cross(rows[2].xyz, rows[0].xyz), cross(rows[0].xyz, rows[1].xyz));
    let orientation = select(1.0, -1.0, dot(rows[0].xyz, cofactors[0]) < 0.0);
    vertex.position = vec4f(vertex.position, 1.0) * rows;
    vertex.normal = unit_or(orientation * (vertex.normal * cofactors), vec3f(0.0, 1.0, 0.0));
    vertex.tangent = unit_or(vec4f(vertex.tangent, 0.0) * rows, vec3f(1.0, 0.0, 0.0));
    vertex.handedness *= orientation;
    posed[output] = vertex;
}
