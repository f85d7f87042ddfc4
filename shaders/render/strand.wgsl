// Ropes and springs. A rope's surface shows three strands laid to the right, each spun from yarns to the left.

#import "instance.wgsl"
#import "lighting.wgsl"

const LAID = 8u;

struct Weave {
    @location(2) tangent: vec3f,
    // Circumferences along the unstretched material, in each of which a strand goes round once.
    @location(3) along: f32,
    // 0 to 1 round the tube.
    @location(13) around: f32,
}

struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) tangent: vec3f,
    @location(3) coordinates: vec2f,
    @location(4) @interpolate(flat) base_color: vec3f,
    @location(5) @interpolate(flat) roughness_metallic: vec2f,
    @location(6) @interpolate(flat) flags: u32,
}

// Swollen a little, or a rope thinner than a texel would cast a dotted shadow.
@vertex
fn from_sun(vertex: Vertex, instance: Instance) -> @builtin(position) vec4f {
    let position = eye_position(vertex, instance) + vertex.normal * (0.35 * view.shadow_texel);
    return view.shadow_from_eye * vec4f(position, 1.0);
}

@vertex
fn place(vertex: Vertex, weave: Weave, instance: Instance) -> Fragment {
    let position = eye_position(vertex, instance);
    return Fragment(
        view.clip_from_eye * vec4f(position, 1.0),
        position,
        vertex.normal,
        weave.tangent,
        vec2f(weave.along, weave.around),
        instance.base_color,
        instance.roughness_metallic,
        instance.flags,
    );
}

// Round ridges with a groove at each whole `phase`. Returns their slope, and their brightness about a mean of 0.
// Both fade out before the ridges crowd enough to shimmer.
fn ridges(phase: f32) -> vec2f {
    let per_pixel = length(vec2f(dpdx(phase), dpdy(phase)));
    let across = 2.0 * fract(phase) - 1.0;
    let slope = across * saturate((1.0 - abs(across)) / max(2.0 * per_pixel, 1e-4));
    return vec2f(slope, 1.0 / 3.0 - across * across) * (1.0 - smoothstep(0.25, 0.6, per_pixel));
}

@fragment
fn shade_strand(fragment: Fragment) -> @location(0) vec4f {
    let laid = f32((fragment.flags & LAID) != 0u);
    let at = fragment.coordinates;
    let strands = laid * ridges(3.0 * (at.y - at.x));
    let yarns = laid * ridges(19.0 * at.y + 4.0 * at.x);

    let outward = fragment.normal * inverseSqrt(max(dot(fragment.normal, fragment.normal), 1e-12));
    let around = cross(fragment.tangent, outward);
    let normal = normalize(outward + 0.6 * strands.x * (around - fragment.tangent) + 0.25 * yarns.x * around + 1e-6);
    let color = fragment.base_color * (1.0 + 1.05 * strands.y) * (1.0 + 0.4 * yarns.y);
    let material = Material(color, fragment.roughness_metallic.x, fragment.roughness_metallic.y, 1.0, vec3f(0.0), 0.0, 0.0);
    return vec4f(shade(material, fragment.position, normal, outward, fragment.clip.xy), 1.0);
}
