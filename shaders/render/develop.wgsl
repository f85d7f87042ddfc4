// Turns the scene's light into the picture: bloom, the tone curve, and then the editor's layers, which neither touches.
// In each compute pass one thread owns one texel of the output.

#import "lights.wgsl"
#import "tone.wgsl"

@group(0) @binding(1) var samples: texture_multisampled_2d<f32>;
// A draft's light, or the level of the bloom that is being read.
@group(0) @binding(2) var source: texture_2d<f32>;
// The editor's layers with their alpha multiplied in, or the level of the bloom that is being added to.
@group(0) @binding(3) var other: texture_2d<f32>;
@group(0) @binding(4) var bilinear: sampler;
@group(0) @binding(5) var level: texture_storage_2d<rgba16float, write>;
@group(0) @binding(6) var picture: texture_storage_2d<rgba8unorm, write>;

// Only light above this blooms, which white paper in the default sun does not reach.
const BLOOM_FROM = 2.0;
// The share of that light which is spread.
const BLOOM_SHARE = 0.3;
// Or else one glinting pixel would flash.
const MOST_BLOOMED = 40.0;

fn under_layers(color: vec3f, pixel: vec2u) -> vec4f {
    let layers = textureLoad(other, min(pixel, textureDimensions(other) - 1u), 0);
    return vec4f(to_srgb(color) * (1.0 - layers.a) + layers.rgb, 1.0);
}

@vertex
fn cover(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(screen_corner(index), 0.0, 1.0);
}

@fragment
fn develop_draft(@builtin(position) at: vec4f) -> @location(0) vec4f {
    return under_layers(tone_mapped(textureLoad(source, vec2u(at.xy), 0).rgb), vec2u(at.xy));
}

// Four bilinear taps, `reach` texels of the source to each side.
fn blurred(at: vec2f, reach: f32) -> vec3f {
    let step = reach / vec2f(textureDimensions(source));
    let down = vec2f(step.x, -step.y);
    let sum = textureSampleLevel(source, bilinear, at + step, 0.0) + textureSampleLevel(source, bilinear, at - step, 0.0)
        + textureSampleLevel(source, bilinear, at + down, 0.0) + textureSampleLevel(source, bilinear, at - down, 0.0);
    return 0.25 * sum.rgb;
}

// The first level of the bloom has a texel for every 4 by 4 pixels.
@compute @workgroup_size(8, 8)
fn gather_bloom(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= textureDimensions(level)) { return; }
    var sum = vec3f(0.0);
    for (var index = 0u; index < 16u; index++) {
        let pixel = min(4u * id.xy + vec2u(index % 4u, index / 4u), textureDimensions(samples) - 1u);
        let light = textureLoad(samples, pixel, 0).rgb;
        let peak = max(max(light.r, light.g), max(light.b, 1e-5));
        sum += light * (clamp(peak - BLOOM_FROM, 0.0, MOST_BLOOMED) / peak);
    }
    textureStore(level, id.xy, vec4f(sum / 16.0, 1.0));
}

@compute @workgroup_size(8, 8)
fn shrink_bloom(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= textureDimensions(level)) { return; }
    textureStore(level, id.xy, vec4f(blurred((vec2f(id.xy) + 0.5) / vec2f(textureDimensions(level)), 0.75), 1.0));
}

@compute @workgroup_size(8, 8)
fn grow_bloom(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= textureDimensions(level)) { return; }
    let wider = blurred((vec2f(id.xy) + 0.5) / vec2f(textureDimensions(level)), 0.6);
    textureStore(level, id.xy, vec4f(mix(textureLoad(other, id.xy, 0).rgb, wider, 0.72), 1.0));
}

// Samples are averaged after the tone curve. Before it, one bright sample would fill its pixel and make an edge jagged.
@compute @workgroup_size(8, 8)
fn develop(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= textureDimensions(picture)) { return; }
    var glow = vec3f(0.0);
    if lights.bloom > 0.0 {
        glow = BLOOM_SHARE * lights.bloom * blurred((vec2f(id.xy) + 0.5) / vec2f(4u * textureDimensions(source)), 0.5);
    }
    var sum = vec3f(0.0);
    for (var index = 0; index < 4; index++) {
        sum += tone_mapped(textureLoad(samples, id.xy, index).rgb + glow);
    }
    textureStore(picture, id.xy, under_layers(0.25 * sum, id.xy));
}
