// Resolves the HDR image to sRGB: adds bloom, applies the tone curve of `tone.wgsl`, then composites the debug
// overlays, which neither affects. In each compute pass one thread owns one texel of the output.

#import "lights.wgsl"
#import "tone.wgsl"

@group(0) @binding(1) var hdr_samples: texture_multisampled_2d<f32>;
// The HDR image at draft quality; otherwise the bloom level being read.
@group(0) @binding(2) var source: texture_2d<f32>;
// The debug overlays with premultiplied alpha, or the bloom level that an upsample blends with.
@group(0) @binding(3) var secondary: texture_2d<f32>;
@group(0) @binding(4) var bilinear: sampler;
@group(0) @binding(5) var level: texture_storage_2d<rgba16float, write>;
@group(0) @binding(6) var output: texture_storage_2d<rgba8unorm, write>;

// Only radiance above this blooms. White paper in the default sun stays below it.
const BLOOM_THRESHOLD = 2.0;
// The fraction of that radiance which is spread.
const BLOOM_STRENGTH = 0.3;
// Limits fireflies: without it, one specular pixel would make the bloom flash.
const MAX_BLOOM_RADIANCE = 40.0;

fn composite_overlays(color: vec3f, pixel: vec2u) -> vec4f {
    let overlays = textureLoad(secondary, min(pixel, textureDimensions(secondary) - 1u), 0);
    return vec4f(to_srgb(color) * (1.0 - overlays.a) + overlays.rgb, 1.0);
}

@vertex
fn fullscreen(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(screen_corner(index), 0.0, 1.0);
}

@fragment
fn resolve_draft(@builtin(position) at: vec4f) -> @location(0) vec4f {
    return composite_overlays(tone_mapped(textureLoad(source, vec2u(at.xy), 0).rgb), vec2u(at.xy));
}

// Four bilinear taps, `radius` source texels to each side.
fn blurred(at: vec2f, radius: f32) -> vec3f {
    let step = radius / vec2f(textureDimensions(source));
    let down = vec2f(step.x, -step.y);
    let sum = textureSampleLevel(source, bilinear, at + step, 0.0) + textureSampleLevel(source, bilinear, at - step, 0.0)
        + textureSampleLevel(source, bilinear, at + down, 0.0) + textureSampleLevel(source, bilinear, at - down, 0.0);
    return 0.25 * sum.rgb;
}

// Thresholds the image into the first bloom level, which has a texel for every 4 by 4 pixels.
@compute @workgroup_size(8, 8)
fn threshold_bloom(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= textureDimensions(level)) { return; }
    var sum = vec3f(0.0);
    for (var index = 0u; index < 16u; index++) {
        let pixel = min(4u * id.xy + vec2u(index % 4u, index / 4u), textureDimensions(hdr_samples) - 1u);
        let radiance = textureLoad(hdr_samples, pixel, 0).rgb;
        let peak = max(max(radiance.r, radiance.g), max(radiance.b, 1e-5));
        sum += radiance * (clamp(peak - BLOOM_THRESHOLD, 0.0, MAX_BLOOM_RADIANCE) / peak);
    }
    textureStore(level, id.xy, vec4f(sum / 16.0, 1.0));
}

@compute @workgroup_size(8, 8)
fn downsample_bloom(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= textureDimensions(level)) { return; }
    textureStore(level, id.xy, vec4f(blurred((vec2f(id.xy) + 0.5) / vec2f(textureDimensions(level)), 0.75), 1.0));
}

@compute @workgroup_size(8, 8)
fn upsample_bloom(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= textureDimensions(level)) { return; }
    let wider = blurred((vec2f(id.xy) + 0.5) / vec2f(textureDimensions(level)), 0.6);
    textureStore(level, id.xy, vec4f(mix(textureLoad(secondary, id.xy, 0).rgb, wider, 0.72), 1.0));
}

// Resolves the samples after tone mapping. Before it, one bright sample would dominate its pixel and alias the edge.
@compute @workgroup_size(8, 8)
fn resolve(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= textureDimensions(output)) { return; }
    var bloom_radiance = vec3f(0.0);
    if lights.bloom > 0.0 {
        bloom_radiance = BLOOM_STRENGTH * lights.bloom * blurred((vec2f(id.xy) + 0.5) / vec2f(4u * textureDimensions(source)), 0.5);
    }
    var sum = vec3f(0.0);
    for (var index = 0; index < 4; index++) {
        sum += tone_mapped(textureLoad(hdr_samples, id.xy, index).rgb + bloom_radiance);
    }
    textureStore(output, id.xy, composite_overlays(0.25 * sum, id.xy));
}
