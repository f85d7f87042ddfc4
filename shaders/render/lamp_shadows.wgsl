// The shadow maps of lamps: the choice of cube face, bias and percentage-closer filtering.

#import "shadows.wgsl"

// One for each tile of the atlas. Its `texel` is the width of one at a depth of one metre.
@group(1) @binding(8) var<storage> lamp_maps: array<Cascade>;
@group(1) @binding(9) var lamp_atlas: texture_depth_2d;

// +X, -X, +Y, -Y, +Z or -Z, counted from 0.
fn cube_face(direction: vec3f) -> u32 {
    let size = abs(direction);
    if size.x >= max(size.y, size.z) { return u32(direction.x < 0.0); }
    if size.y >= size.z { return 2u + u32(direction.y < 0.0); }
    return 4u + u32(direction.z < 0.0);
}

fn lamp_tap(texel: vec2f, depth: f32) -> f32 {
    return textureSampleCompareLevel(lamp_atlas, shadow_sampler, texel / vec2f(textureDimensions(lamp_atlas)), depth);
}

// A lamp's visibility, from 0 to 1. `to_lamp` is the offset to it. The bias is as in `sunlight`.
fn lamplight(first_map: u32, map_count: u32, position: vec3f, normal: vec3f, to_lamp: vec3f) -> f32 {
    let index = first_map + select(0u, cube_face(-to_lamp), map_count > 1u);
    let map = lamp_maps[index];
    let light = normalize(to_lamp);
    let cosine = dot(normal, light);
    let sine = sqrt(max(1.0 - cosine * cosine, 0.0));
    let bias = normal * (sign(cosine) * sine * select(2.6, 1.5, lights.is_draft != 0u)) + light;
    let unbiased = map.shadow_from_eye * vec4f(position, 1.0);
    let clip = unbiased + map.shadow_from_eye * vec4f(bias * (map.texel * unbiased.w), 0.0);

    let side = f32(textureDimensions(lamp_atlas).x / lights.lamp_atlas_columns);
    let corner = vec2f(vec2u(index % lights.lamp_atlas_columns, index / lights.lamp_atlas_columns)) * side;
    let at = corner + clamp((clip.xy / clip.w * vec2f(0.5, -0.5) + 0.5) * side, vec2f(1.5), vec2f(side - 1.5));
    let depth = clip.z / clip.w;
    if lights.is_draft != 0u { return lamp_tap(at, depth); }
    // A 3 by 3 box filter in four taps, placed as in `filtered_shadow`.
    let fraction = fract(at - 0.5);
    let first = 2.0 - fraction;
    let last = 1.0 + fraction;
    let low = at - fraction - 1.0 + 1.0 / first;
    let high = at - fraction + 1.0 + fraction / last;
    return (first.y * (first.x * lamp_tap(low, depth) + last.x * lamp_tap(vec2f(high.x, low.y), depth))
        + last.y * (first.x * lamp_tap(vec2f(low.x, high.y), depth) + last.x * lamp_tap(high, depth))) / 9.0;
}
