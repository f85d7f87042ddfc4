// The vertex and instance inputs of the mesh passes, and the transforms to eye space and texture space.

// The bits of `Instance.flags`. They match `flag` in the renderer's `instance.rs`, which describes them.
const HIDES_BACK = 1u;
const HIDES_FRONT = 2u;
const SELECTED = 4u;
const LAID = 8u;
const STRAND = 16u;
const GROUND = 32u;
const RULED = 64u;
const CUT_OUT = 128u;
const BLENDED = 256u;
const MULTISAMPLED = 512u;
const HAS_BASE_COLOR = 1024u;
const HAS_METALLIC_ROUGHNESS = 2048u;
const HAS_NORMAL = 4096u;
const HAS_OCCLUSION = 8192u;
const HAS_EMISSIVE = 16384u;
const HAS_RELIEF = 32768u;
const HAS_VERTEX_COLORS = 65536u;
const HAS_SLOT_UVS = 131072u;

struct Vertex {
    // Each `w` is, in turn: u, v, and the handedness of the bitangent.
    @location(0) position: vec4f,
    @location(1) normal: vec4f,
    @location(2) tangent: vec4f,
}

struct Instance {
    @location(3) rotation: vec4f,
    // `w` is how far the upper and lower halves move apart, which makes a sphere a capsule.
    @location(4) translation: vec4f,
    @location(5) scale: vec3f,
    // `a` is the opacity.
    @location(6) base_color: vec4f,
    // Roughness, metallic, sheen and translucency.
    @location(7) finish: vec4f,
    @location(8) emissive: vec3f,
    // `xy` is the UV tiling. `zw` is the UV offset of a ground plane, whose mesh follows the camera.
    @location(9) mapping: vec4f,
    // `xy` is the normal map's scale along u and v, `z` the alpha cutoff, and `w` the width of a terrain's edge fade.
    @location(10) detail: vec4f,
    @location(11) flags: u32,
    @location(12) id: u32,
}

fn has(flags: u32, any_of: u32) -> bool {
    return (flags & any_of) != 0u;
}

fn is_hidden_side(flags: u32, front: bool) -> bool {
    return has(flags, select(HIDES_BACK, HIDES_FRONT, front));
}

// Rotates a vector by a unit quaternion.
fn rotate(rotation: vec4f, vector: vec3f) -> vec3f {
    return vector + 2.0 * cross(rotation.xyz, cross(rotation.xyz, vector) + rotation.w * vector);
}

fn eye_position(vertex: Vertex, instance: Instance) -> vec3f {
    let local = vertex.position.xyz * instance.scale + vec3f(0.0, sign(vertex.position.y) * instance.translation.w, 0.0);
    return instance.translation.xyz + rotate(instance.rotation, local);
}

// Texture coordinates: with the material's tiling in `xy`, and without it in `zw`.
fn coordinates(vertex: Vertex, instance: Instance) -> vec4f {
    var uv = vec2f(vertex.position.w, vertex.normal.w);
    if has(instance.flags, GROUND) { uv = vertex.position.xz * instance.scale.xz; }
    // A capsule's v runs evenly from pole to pole.
    let shaft_ratio = 2.0 * instance.translation.w / (3.14159265 * instance.scale.y);
    uv.y = (uv.y + select(0.0, shaft_ratio, vertex.position.y < 0.0)) / (1.0 + shaft_ratio);
    return vec4f(uv * instance.mapping.xy + instance.mapping.zw, uv);
}
