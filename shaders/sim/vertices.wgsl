// The vertex buffer that the solver writes and the renderer draws.

struct Vertex {
    position: vec3f,
    u: f32,
    normal: vec3f,
    v: f32,
    tangent: vec3f,
    handedness: f32,
}

// Whole vectors are written at once, where a `vec3f` and the word after it would go in pieces.
@group(0) @binding(17) var<storage, read_write> vertices: array<array<vec4f, 3>>;

fn put_vertex(index: u32, vertex: Vertex) {
    vertices[index] =
        array(
            vec4f(vertex.position, vertex.u),
            vec4f(vertex.normal, vertex.v),
            vec4f(vertex.tangent, vertex.handedness),
        );
}
