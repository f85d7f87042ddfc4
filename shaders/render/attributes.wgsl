// A mesh's vertex colours, and the UVs of the texture slots after the base colour. Both are indexed by vertex, and are
// read only if the instance's flags say that they exist.

#import "instance.wgsl"

// Metallic-roughness in `first.xy` and normal in `first.zw`; occlusion in `second.xy` and emissive in `second.zw`.
struct SlotUvs {
    first: vec4f,
    second: vec4f,
}

// Linear RGBA, in 16 bits each.
@group(3) @binding(0) var<storage> vertex_colors: array<vec2u>;
@group(3) @binding(1) var<storage> vertex_slot_uvs: array<SlotUvs>;

fn vertex_color(index: u32, instance: Instance) -> vec4f {
    if !has(instance.flags, HAS_VERTEX_COLORS) { return vec4f(1.0); }
    let bits = vertex_colors[index];
    return vec4f(unpack2x16unorm(bits.x), unpack2x16unorm(bits.y));
}

// Applies the material's tiling. `shared_uv`, the fallback, is already tiled.
fn slot_uvs(index: u32, instance: Instance, shared_uv: vec2f) -> SlotUvs {
    if !has(instance.flags, HAS_SLOT_UVS) { return SlotUvs(shared_uv.xyxy, shared_uv.xyxy); }
    let uvs = vertex_slot_uvs[index];
    return SlotUvs(uvs.first * instance.mapping.xyxy, uvs.second * instance.mapping.xyxy);
}
