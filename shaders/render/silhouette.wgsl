// The unlit passes: depth from the sun, which entity a pixel shows, and where the selection lies.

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

// A rope is swollen a little, or one thinner than a texel would cast a dotted shadow.
fn seen_by_sun(vertex: Vertex, instance: Instance) -> vec4f {
    let swelling = select(0.0, 0.35 * view.shadow_texel, has(instance.flags, STRAND));
    return view.shadow_from_eye * vec4f(eye_position(vertex, instance) + vertex.normal.xyz * swelling, 1.0);
}

@vertex
fn from_sun(vertex: Vertex, instance: Instance) -> @builtin(position) vec4f {
    return seen_by_sun(vertex, instance);
}

@vertex
fn from_sun_with_holes(vertex: Vertex, instance: Instance, @builtin(vertex_index) index: u32) -> Fragment {
    return fragment_at(seen_by_sun(vertex, instance), vertex, instance, index);
}

@vertex
fn from_eye(vertex: Vertex, instance: Instance, @builtin(vertex_index) index: u32) -> Fragment {
    return fragment_at(view.clip_from_eye * vec4f(eye_position(vertex, instance), 1.0), vertex, instance, index);
}

fn cover_of(fragment: Fragment) -> f32 {
    let alpha = select(1.0, fragment.vertex_alpha, has(fragment.flags, HAS_VERTEX_COLORS));
    return paint(fragment.uv, fragment.flags, fragment.opacity * alpha, fragment.detail).a;
}

// What is partly clear leaves out that share of the shadow's texels, in a pattern fine enough for the filter to hide.
@fragment
fn leave_holes(fragment: Fragment) {
    if 4.0 * cover_of(fragment) < bayer(vec2u(fragment.clip.xy)) + 0.5 { discard; }
}

// Glass and fine netting still count, however faint.
fn is_hole(fragment: Fragment) -> bool {
    return cover_of(fragment) < select(0.02, 0.2, has(fragment.flags, CUT_OUT));
}

@fragment
fn identify(fragment: Fragment, @builtin(front_facing) front: bool) -> @location(0) vec4u {
    if is_hole(fragment) || is_hidden_side(fragment.flags, front) { discard; }
    let normal = select(-fragment.normal, fragment.normal, front);
    let depth = dot(fragment.position, view.forward);
    return vec4u(fragment.id, bitcast<u32>(depth), pack2x16snorm(normal.xy), pack2x16snorm(normal.zz));
}

@fragment
fn mark(fragment: Fragment) -> @location(0) vec4f {
    if is_hole(fragment) { discard; }
    return vec4f(1.0);
}
