// The debug overlays: wireframes, pins, contacts, strain and heat maps, drawn straight from the solver's particle buffer.

#import "view.wgsl"

// Laid out as the solver's particle, of which only the position and the mark in `margin` are read.
struct OverlayPoint {
    position: vec3f,
    velocity: vec3f,
    margin: f32,
}

// Below this, `margin` marks a crossing. Any other negative value marks a contact.
const CROSSING_MARK = -1e8;
const CROSSING_COLOR = vec4f(1.0, 0.12, 0.1, 1.0);

struct Overlay {
    rotation: vec4f,
    translation: vec3f,
    first_point: u32,
    color: vec4f,
    // Half the width of a pin, in clip space.
    pin_size: vec2f,
    // The strain at the end of the colour ramp, and the weight of compression relative to stretch.
    max_strain: f32,
    compression_weight: f32,
    ramp: array<vec4f, 5>,
}

// Two particles whose distance measures strain. One with no rest length is unused.
struct StrainGauge {
    near: u32,
    far: u32,
    rest_length: f32,
}

@group(1) @binding(0) var<uniform> overlay: Overlay;
@group(1) @binding(1) var<storage> points: array<OverlayPoint>;
// Six for each vertex.
@group(1) @binding(2) var<storage> gauges: array<StrainGauge>;
// In their place for a heat map: one for each vertex.
@group(1) @binding(2) var<storage> fractions: array<f32>;

fn point(index: u32) -> vec3f {
    return points[overlay.first_point + index].position;
}

// The clip position, pulled towards the eye by a fraction of its distance to avoid z-fighting.
fn biased_clip(local: vec3f, depth_bias: f32) -> vec4f {
    let rotated = local + 2.0 * cross(overlay.rotation.xyz, cross(overlay.rotation.xyz, local) + overlay.rotation.w * local);
    return view.clip_from_eye * vec4f(pulled_nearer(overlay.translation + rotated, depth_bias), 1.0);
}

@vertex
fn place_wire(@location(0) index: u32) -> @builtin(position) vec4f {
    return biased_clip(point(index), 0.003);
}

@fragment
fn shade_wire() -> @location(0) vec4f {
    return overlay.color;
}

struct Pin {
    @builtin(position) clip: vec4f,
    @location(0) offset: vec2f,
}

@vertex
fn place_pin(@location(0) index: u32, @builtin(vertex_index) corner: u32) -> Pin {
    let offset = vec2f(f32(corner & 1u), f32(corner >> 1u)) * 2.0 - 1.0;
    let center = biased_clip(point(index), 0.0);
    return Pin(center + vec4f(offset * overlay.pin_size * center.w, 0.0, 0.0), offset);
}

// A disc with a dark rim.
fn dot_color(color: vec3f, radius: f32) -> vec4f {
    return vec4f(color * (1.0 - 0.7 * smoothstep(0.55, 0.8, radius)), 1.0 - smoothstep(0.85, 1.0, radius));
}

@fragment
fn shade_pin(pin: Pin) -> @location(0) vec4f {
    return dot_color(overlay.color.rgb, length(pin.offset));
}

struct Mark {
    @builtin(position) clip: vec4f,
    @location(0) offset: vec2f,
    @location(1) color: vec4f,
}

// A crossing is drawn larger, and in front of everything. A particle with no mark has no area.
@vertex
fn place_contact(@builtin(instance_index) index: u32, @builtin(vertex_index) corner: u32) -> Mark {
    let margin = points[overlay.first_point + index].margin;
    let is_crossing = margin < CROSSING_MARK;
    let offset = vec2f(f32(corner & 1u), f32(corner >> 1u)) * 2.0 - 1.0;
    var center = biased_clip(point(index), 0.02);
    center.z = select(center.z, center.w, is_crossing);
    let size = overlay.pin_size * select(select(0.0, 0.6, margin < 0.0), 1.1, is_crossing);
    return Mark(center + vec4f(offset * size * center.w, 0.0, 0.0), offset, select(overlay.color, CROSSING_COLOR, is_crossing));
}

@fragment
fn shade_contact(mark: Mark) -> @location(0) vec4f {
    return dot_color(mark.color.rgb, length(mark.offset));
}

struct StrainFragment {
    @builtin(position) clip: vec4f,
    @location(0) fraction: f32,
    @location(1) light: f32,
}

@vertex
fn place_strain(@location(0) position: vec3f, @location(1) normal: vec3f, @builtin(vertex_index) vertex: u32) -> StrainFragment {
    var largest = 0.0;
    for (var index = 6u * vertex; index < 6u * vertex + 6u; index++) {
        let gauge = gauges[index];
        if gauge.rest_length > 0.0 {
            let strain = distance(point(gauge.near), point(gauge.far)) / gauge.rest_length - 1.0;
            largest = max(largest, max(strain, -strain * overlay.compression_weight));
        }
    }
    return StrainFragment(biased_clip(position, 0.001), largest / overlay.max_strain, 0.7 + 0.3 * abs(dot(normal, view.to_sun)));
}

fn ramp_color(fragment: StrainFragment) -> vec4f {
    let scaled = 4.0 * saturate(fragment.fraction);
    let stop = min(u32(scaled), 3u);
    return vec4f(mix(overlay.ramp[stop].rgb, overlay.ramp[stop + 1u].rgb, scaled - f32(stop)) * fragment.light, 1.0);
}

@fragment
fn shade_strain(fragment: StrainFragment) -> @location(0) vec4f {
    return ramp_color(fragment);
}

@vertex
fn place_heat(@location(0) position: vec3f, @location(1) normal: vec3f, @builtin(vertex_index) vertex: u32) -> StrainFragment {
    return StrainFragment(biased_clip(position, 0.001), fractions[vertex], 0.6 + 0.4 * abs(dot(normal, view.to_sun)));
}

@fragment
fn shade_heat(fragment: StrainFragment) -> @location(0) vec4f {
    return ramp_color(fragment);
}
