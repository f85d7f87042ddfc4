// The sun's cascaded shadow maps: cascade selection, bias and percentage-closer filtering.

#import "lights.wgsl"

@group(1) @binding(6) var shadow_maps: texture_depth_2d_array;
@group(1) @binding(7) var shadow_sampler: sampler_comparison;

// The fraction of a cascade's half width, at its edge, over which it blends into the next.
const CASCADE_BLEND_WIDTH = 0.08;

fn shadow_tap(cascade: u32, at: vec2f, depth: f32) -> f32 {
    return textureSampleCompareLevel(shadow_maps, shadow_sampler, at, cascade, depth);
}

// A 5 by 5 box filter in nine taps. Each bilinear tap is placed so that it weights two texels along each axis.
fn filtered_shadow(cascade: u32, shadow_position: vec3f) -> f32 {
    let at = shadow_position.xy * vec2f(0.5, -0.5) + 0.5;
    let depth = min(shadow_position.z, 1.0);
    if lights.is_draft != 0u { return shadow_tap(cascade, at, depth); }
    let size = vec2f(textureDimensions(shadow_maps));
    let fraction = fract(at * size - 0.5);
    let base = at * size - fraction;
    let first = 2.0 - fraction;
    let last = 1.0 + fraction;
    let columns = (base.x + vec3f(1.0 / first.x - 2.0, 0.5, 2.0 + fraction.x / last.x)) / size.x;
    var rows = (base.y + vec3f(1.0 / first.y - 2.0, 0.5, 2.0 + fraction.y / last.y)) / size.y;
    var weights = vec3f(first.y, 2.0, last.y);
    var lit = 0.0;
    for (var row = 0; row < 3; row++) {
        lit += weights.x * (first.x * shadow_tap(cascade, vec2f(columns.x, rows.x), depth)
            + 2.0 * shadow_tap(cascade, vec2f(columns.y, rows.x), depth)
            + last.x * shadow_tap(cascade, vec2f(columns.z, rows.x), depth));
        rows = rows.yzx;
        weights = weights.yzx;
    }
    return lit / 25.0;
}

// The sun's visibility, from 0 to 1. A normal offset moves the lookup to the surface's sunlit side, whichever side is
// seen, far enough that no tap falls behind the surface. That keeps thin cloth from shadowing itself.
fn sunlight(position: vec3f, normal: vec3f) -> f32 {
    let cosine = dot(normal, view.to_sun);
    let sine = sqrt(max(1.0 - cosine * cosine, 0.0));
    let bias = normal * (sign(cosine) * sine * select(3.9, 1.3, lights.is_draft != 0u)) + 1.5 * view.to_sun;
    var lit = 0.0;
    var remaining = 1.0;
    for (var index = 0u; index < lights.cascade_count && remaining > 0.0; index++) {
        let biased = position + bias * lights.cascades[index].texel;
        let shadow_position = (lights.cascades[index].shadow_from_eye * vec4f(biased, 1.0)).xyz;
        let weight = remaining * saturate((0.985 - max(abs(shadow_position.x), abs(shadow_position.y))) / CASCADE_BLEND_WIDTH);
        if weight > 0.0 {
            lit += weight * filtered_shadow(index, shadow_position);
            remaining -= weight;
        }
    }
    return lit + remaining;
}
