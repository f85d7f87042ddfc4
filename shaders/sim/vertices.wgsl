// What the main and shadow passes draw.

struct Vertex {
    position: vec3f,
    u: f32,
    normal: vec3f,
    v: f32,
    tangent: vec3f,
    handedness: f32,
}

@group(0) @binding(17) var<storage, read_write> vertices: array<Vertex>;
