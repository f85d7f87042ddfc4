// Light culling for clustered forward shading: sets a bit in each cluster for every lamp that reaches it. One thread
// owns one cluster.

#import "lights.wgsl"

@group(1) @binding(4) var<storage, read_write> masks: array<u32>;

// Whether a sphere intersects a spot light's cone.
fn intersects_cone(lamp: Lamp, center: vec3f, radius: f32) -> bool {
    if lamp.cone_scale == 0.0 { return true; }
    let cosine = -lamp.cone_offset / lamp.cone_scale;
    let offset = center - lamp.position;
    let along = dot(offset, lamp.axis);
    let off_axis = length(offset - along * lamp.axis);
    return along > -radius && cosine * off_axis - along * sqrt(saturate(1.0 - cosine * cosine)) < radius;
}

@compute @workgroup_size(4, 4, 4)
fn sort_lamps(@builtin(global_invocation_id) cell: vec3u) {
    if any(cell >= lights.clusters) { return; }
    // Here X runs to the right, Y down and Z away. The cell's sides are at these slopes, and its ends at these depths.
    let eye_from_view = mat3x3f(normalize(view.right), -normalize(view.up), view.forward);
    let half_extent = vec2f(length(view.right), length(view.up));
    let low = (2.0 * vec2f(cell.xy) * lights.cluster_pixels / lights.picture_size - 1.0) * half_extent;
    let high = low + 2.0 * lights.cluster_pixels / lights.picture_size * half_extent;
    var ends = (vec2f(f32(cell.z), f32(cell.z + 1u)) - lights.slicing.y) / lights.slicing.x;
    var apparent = vec2f(view.orthographic_depth);
    if !is_orthographic() {
        ends = vec2f(select(exp2(ends.x), 0.0, cell.z == 0u), exp2(ends.y));
        apparent = ends;
    }
    let box_min = vec3f(min(low * apparent.x, low * apparent.y), ends.x);
    let box_max = vec3f(max(high * apparent.x, high * apparent.y), ends.y);
    let center = eye_from_view * (0.5 * (box_min + box_max));
    let radius = 0.5 * distance(box_min, box_max);

    for (var word = 0u; word < lights.cluster_words; word++) {
        var bits = 0u;
        for (var index = 32u * word; index < min(32u * word + 32u, lights.lamp_count); index++) {
            let at = lamps[index].position * eye_from_view;
            let range = lamps[index].range;
            let gap = at - clamp(at, box_min, box_max);
            if dot(gap, gap) >= range * range { continue; }
            // The bounding box fits an oblique cell loosely, so its side planes are tested too.
            let outside = max((low * at.z - at.xy) * inverseSqrt(1.0 + low * low), (at.xy - high * at.z) * inverseSqrt(1.0 + high * high));
            let is_inside = is_orthographic() || max(outside.x, outside.y) < range;
            if is_inside && intersects_cone(lamps[index], center, radius) { bits |= 1u << (index % 32u); }
        }
        masks[cluster_start(cell) + word] = bits;
    }
}
