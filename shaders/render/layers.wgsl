// What the editor draws over the scene: wires, pins and strain, all from the solver's own particles.

#import "view.wgsl"

struct Point {
    position: vec3f,
    rest_of_particle: vec4f,
}

struct Layer {
    rotation: vec4f,
    translation: vec3f,
    first_point: u32,
    color: vec4f,
    // Half the width of a pin, in clip space.
    pin_size: vec2f,
    // The strain at the end of the ramp, and how much a squeeze counts beside a stretch.
    full_strain: f32,
    squeeze: f32,
    ramp: array<vec4f, 5>,
}

struct Gauge {
    near: u32,
    far: u32,
    rest_length: f32,
}

@group(1) @binding(0) var<uniform> layer: Layer;
@group(1) @binding(1) var<storage> points: array<Point>;
// Six for each vertex.
@group(1) @binding(2) var<storage> gauges: array<Gauge>;

fn point(index: u32) -> vec3f {
    return points[layer.first_point + index].position;
}

// Drawn towards the eye by a share of its distance, so that it is not lost in its own surface.
fn lifted(local: vec3f, share: f32) -> vec4f {
    let turned = local + 2.0 * cross(layer.rotation.xyz, cross(layer.rotation.xyz, local) + layer.rotation.w * local);
    return view.clip_from_eye * vec4f((layer.translation + turned) * (1.0 - share), 1.0);
}

@vertex
fn place_wire(@location(0) index: u32) -> @builtin(position) vec4f {
    return lifted(point(index), 0.003);
}

@fragment
fn shade_wire() -> @location(0) vec4f {
    return layer.color;
}

struct Pin {
    @builtin(position) clip: vec4f,
    @location(0) offset: vec2f,
}

@vertex
fn place_pin(@location(0) index: u32, @builtin(vertex_index) corner: u32) -> Pin {
    let offset = vec2f(f32(corner & 1u), f32(corner >> 1u)) * 2.0 - 1.0;
    let centre = lifted(point(index), 0.0);
    return Pin(centre + vec4f(offset * layer.pin_size * centre.w, 0.0, 0.0), offset);
}

@fragment
fn shade_pin(pin: Pin) -> @location(0) vec4f {
    let radius = length(pin.offset);
    return vec4f(layer.color.rgb * (1.0 - 0.7 * smoothstep(0.55, 0.8, radius)), 1.0 - smoothstep(0.85, 1.0, radius));
}

struct Strained {
    @builtin(position) clip: vec4f,
    @location(0) share: f32,
    @location(1) light: f32,
}

@vertex
fn place_strain(@location(0) position: vec3f, @location(1) normal: vec3f, @builtin(vertex_index) vertex: u32) -> Strained {
    var most = 0.0;
    for (var index = 6u * vertex; index < 6u * vertex + 6u; index++) {
        let gauge = gauges[index];
        if gauge.rest_length > 0.0 {
            let strain = distance(point(gauge.near), point(gauge.far)) / gauge.rest_length - 1.0;
            most = max(most, max(strain, -strain * layer.squeeze));
        }
    }
    return Strained(lifted(position, 0.001), most / layer.full_strain, 0.7 + 0.3 * abs(dot(normal, view.to_sun)));
}

@fragment
fn shade_strain(strained: Strained) -> @location(0) vec4f {
    let place = 4.0 * saturate(strained.share);
    let stop = min(u32(place), 3u);
    return vec4f(mix(layer.ramp[stop].rgb, layer.ramp[stop + 1u].rgb, place - f32(stop)) * strained.light, 1.0);
}
