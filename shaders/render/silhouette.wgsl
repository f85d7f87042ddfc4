// The unlit mesh passes: shadow maps, picking ids, the selection mask and ghosts.

#import "attributes.wgsl"
#import "textures.wgsl"
#import "view.wgsl"

struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec4f,
    @location(3) @interpolate(flat) opacity: f32,
    @location(4) @interpolate(flat) detail: vec4f,
    @location(5) @interpolate(flat) flags: u32,
    @location(6) @interpolate(flat) id: u32,
    @location(7) vertex_alpha: f32,
}

fn fragment_at(clip: vec4f, vertex: Vertex, instance: Instance, index: u32) -> Fragment {
    return Fragment(
        clip,
        eye_position(vertex, instance),
        rotate(instance.rotation, vertex.normal.xyz),
        coordinates(vertex, instance),
        instance.base_color.a,
        instance.detail,
        instance.flags,
        instance.id,
        vertex_color(index, instance).a,
    );
}

// Ropes are inflated a little, or one thinner than a texel would cast a dotted shadow.
fn shadow_position(vertex: Vertex, instance: Instance) -> vec4f {
    let clip = view.shadow_from_eye * vec4f(eye_position(vertex, instance), 1.0);
    if !has(instance.flags, STRAND) { return clip; }
    return clip + view.shadow_from_eye * vec4f(vertex.normal.xyz * (0.35 * view.shadow_texel * abs(clip.w)), 0.0);
}

@vertex
fn place_shadow(vertex: Vertex, instance: Instance) -> @builtin(position) vec4f {
    return shadow_position(vertex, instance);
}

@vertex
fn place_masked_shadow(vertex: Vertex, instance: Instance, @builtin(vertex_index) index: u32) -> Fragment {
    return fragment_at(shadow_position(vertex, instance), vertex, instance, index);
}

@vertex
fn place_unlit(vertex: Vertex, instance: Instance, @builtin(vertex_index) index: u32) -> Fragment {
    return fragment_at(view.clip_from_eye * vec4f(eye_position(vertex, instance), 1.0), vertex, instance, index);
}

fn coverage_of(fragment: Fragment) -> f32 {
    let alpha = select(1.0, fragment.vertex_alpha, has(fragment.flags, HAS_VERTEX_COLORS));
    return paint(fragment.uv, fragment.flags, fragment.opacity * alpha, fragment.detail).a;
}

// Dithered shadows: a translucent surface discards texels in proportion, in a pattern fine enough for the filter to
// hide.
@fragment
fn shade_masked_shadow(fragment: Fragment) {
    if 4.0 * coverage_of(fragment) < bayer(vec2u(fragment.clip.xy)) + 0.5 { discard; }
}

// The thresholds are low, so that glass and fine netting can still be picked and outlined.
fn is_hole(fragment: Fragment) -> bool {
    return coverage_of(fragment) < select(0.02, 0.2, has(fragment.flags, CUT_OUT));
}

@fragment
fn shade_id(fragment: Fragment, @builtin(front_facing) front: bool) -> @location(0) vec4u {
    if is_hole(fragment) || is_hidden_side(fragment.flags, front) { discard; }
    let normal = select(-fragment.normal, fragment.normal, front);
    let depth = dot(fragment.position, view.forward);
    return vec4u(fragment.id, bitcast<u32>(depth), pack2x16snorm(normal.xy), pack2x16snorm(normal.zz));
}

@fragment
fn shade_mask(fragment: Fragment) -> @location(0) vec4f {
    if is_hole(fragment) { discard; }
    return vec4f(1.0);
}

// In linear RGB. Violet shows against both the sky and the ground, and is not the selection's colour.
const GHOST_INK = vec3f(0.42, 0.25, 1.0);

// A ghost lies a little deeper than it should, so that where it coincides with the scene it is hidden, not z-fighting.
@vertex
fn place_ghost(vertex: Vertex, instance: Instance, @builtin(vertex_index) index: u32) -> Fragment {
    let position = pulled_nearer(eye_position(vertex, instance), -0.001);
    return fragment_at(view.clip_from_eye * vec4f(position, 1.0), vertex, instance, index);
}

// Unlit and unexposed, so that it looks the same by day and night. It is denser where seen edge on, which shows folds.
@fragment
fn shade_ghost(fragment: Fragment, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    if is_hole(fragment) || is_hidden_side(fragment.flags, front) { discard; }
    let edge_on = 1.0 - abs(dot(unit(fragment.normal), view.forward));
    // A rope covers too few pixels to be seen if it is as faint as a sheet.
    let opacity = select(0.22, 0.45, has(fragment.flags, STRAND)) + 0.3 * edge_on * edge_on;
    return vec4f(GHOST_INK * (1.0 - 0.5 * edge_on), opacity);
}
