// Places a vertex of a built-in shape or of a simulated surface in eye space.

const DOUBLE_SIDED = 1u;
const FABRIC = 2u;
const SELECTED = 4u;

struct Vertex {
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
}

struct Instance {
    @location(4) rotation: vec4f,
    @location(5) translation: vec3f,
    // How far the upper and lower halves move apart, which makes a sphere a capsule.
    @location(6) stretch: f32,
    @location(7) scale: vec3f,
    @location(8) base_color: vec3f,
    @location(9) roughness_metallic: vec2f,
    // Where a ground's mesh is centred, within its grid's period.
    @location(10) grid_origin: vec2f,
    @location(11) flags: u32,
    @location(12) id: u32,
}

fn rotate(rotation: vec4f, vector: vec3f) -> vec3f {
    return vector + 2.0 * cross(rotation.xyz, cross(rotation.xyz, vector) + rotation.w * vector);
}

fn eye_position(vertex: Vertex, instance: Instance) -> vec3f {
    let local = vertex.position * instance.scale + vec3f(0.0, sign(vertex.position.y) * instance.stretch, 0.0);
    return instance.translation + rotate(instance.rotation, local);
}
