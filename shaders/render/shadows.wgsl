// The share of the sun that reaches a point.

#import "lights.wgsl"

@group(1) @binding(6) var shadow_maps: texture_depth_2d_array;
@group(1) @binding(7) var shadow_sampler: sampler_comparison;

// The share of a cascade's half width, at its edge, over which it gives way to the next.
const HANDOVER = 0.08;

fn shadow_tap(cascade: u32, at: vec2f, depth: f32) -> f32 {
    return textureSampleCompareLevel(shadow_maps, shadow_sampler, at, cascade, depth);
}

// A box five texels wide. Each bilinear tap is placed so as to weigh two texels each way.
fn filtered_shadow(cascade: u32, mapped: vec3f) -> f32 {
    let at = mapped.xy * vec2f(0.5, -0.5) + 0.5;
    let depth = min(mapped.z, 1.0);
    if lights.is_draft != 0u { return shadow_tap(cascade, at, depth); }
    let size = vec2f(textureDimensions(shadow_maps));
    let part = fract(at * size - 0.5);
    let base = at * size - part;
    let first = 2.0 - part;
    let last = 1.0 + part;
    let columns = (base.x + vec3f(1.0 / first.x - 2.0, 0.5, 2.0 + part.x / last.x)) / size.x;
    var rows = (base.y + vec3f(1.0 / first.y - 2.0, 0.5, 2.0 + part.y / last.y)) / size.y;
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

// It is looked up a little off the surface's sunny side, whichever side is seen, by enough that no tap falls behind
// the surface itself. So thin cloth does not shade itself.
fn sunlight(position: vec3f, normal: vec3f) -> f32 {
    let facing = dot(normal, view.to_sun);
    let slant = sqrt(max(1.0 - facing * facing, 0.0));
    let lift = normal * (sign(facing) * slant * select(3.9, 1.3, lights.is_draft != 0u)) + 1.5 * view.to_sun;
    var lit = 0.0;
    var undecided = 1.0;
    for (var index = 0u; index < lights.cascade_count && undecided > 0.0; index++) {
        let lifted = position + lift * lights.cascades[index].texel;
        let mapped = (lights.cascades[index].shadow_from_eye * vec4f(lifted, 1.0)).xyz;
        let share = undecided * saturate((0.985 - max(abs(mapped.x), abs(mapped.y))) / HANDOVER);
        if share > 0.0 {
            lit += share * filtered_shadow(index, mapped);
            undecided -= share;
        }
    }
    return lit + undecided;
}
