// Cuts the view into cells, and marks in each the lamps that reach it. One thread owns one cell.

#import "lights.wgsl"

@group(1) @binding(4) var<storage, read_write> marks: array<u32>;

// Whether a ball meets a spot's cone.
fn meets_cone(lamp: Lamp, middle: vec3f, radius: f32) -> bool {
    if lamp.cone_scale == 0.0 { return true; }
    let cosine = -lamp.cone_offset / lamp.cone_scale;
    let offset = middle - lamp.position;
    let along = dot(offset, lamp.axis);
    let aside = length(offset - along * lamp.axis);
    return along > -radius && cosine * aside - along * sqrt(saturate(1.0 - cosine * cosine)) < radius;
}

@compute @workgroup_size(4, 4, 4)
fn sort_lamps(@builtin(global_invocation_id) cell: vec3u) {
    if any(cell >= lights.clusters) { return; }
    // Here X runs to the right, Y down and Z away. The cell's sides are at these slopes, and its ends at these depths.
    let eye_from_view = mat3x3f(normalize(view.right), -normalize(view.up), view.forward);
    let half_extent = vec2f(length(view.right), length(view.up));
    let low = (2.0 * vec2f(cell.xy) * lights.cluster_pixels / lights.picture_size - 1.0) * half_extent;
    let high = low + 2.0 * lights.cluster_pixels / lights.picture_size * half_extent;
    let ends = exp2((vec2f(f32(cell.z), f32(cell.z + 1u)) - lights.slicing.y) / lights.slicing.x);
    let near = select(ends.x, 0.0, cell.z == 0u);
    let least = vec3f(min(low * near, low * ends.y), near);
    let most = vec3f(max(high * near, high * ends.y), ends.y);
    let middle = eye_from_view * (0.5 * (least + most));
    let radius = 0.5 * distance(least, most);

    for (var word = 0u; word < lights.cluster_words; word++) {
        var bits = 0u;
        for (var index = 32u * word; index < min(32u * word + 32u, lights.lamp_count); index++) {
            let at = lamps[index].position * eye_from_view;
            let range = lamps[index].range;
            let gap = at - clamp(at, least, most);
            if dot(gap, gap) >= range * range { continue; }
            // The box is a loose fit to a cell that slants, so its sides are tried too.
            let outside = max((low * at.z - at.xy) * inverseSqrt(1.0 + low * low), (at.xy - high * at.z) * inverseSqrt(1.0 + high * high));
            if max(outside.x, outside.y) < range && meets_cone(lamps[index], middle, radius) { bits |= 1u << (index % 32u); }
        }
        marks[cluster_start(cell) + word] = bits;
    }
}
