// How much of the sky a surface sees: the cosine-weighted mean of its visibility in depth maps drawn from the sky.
//
// The directions come in rings of four, a quarter turn apart. Sampling is interleaved: each pixel of a 2 by 2 quad
// tests one direction of each ring, and the quad sums its results through derivatives. A quad lies on one triangle, so
// nothing bleeds across a silhouette.

#import "shadows.wgsl"

// A row for each ring, and a column for each pixel of a quad.
@group(1) @binding(10) var sky_depths: texture_depth_2d;

// The fraction of the sky's light that what hides it passes on by reflection.
const BOUNCE = 0.2;
// How far below a surface that faces down the ground that lights it is taken to be, in metres.
const GROUND_GAP = 1.0;
// The radius over which distant occluders are blurred, in texels.
const PENUMBRA = 2.0;

// `parity` is 0 or 1 along each axis, for this pixel's place in its quad.
fn quad_sum(value: vec4f, parity: vec2f) -> vec4f {
    let row = 2.0 * value + dpdxFine(value) * (1.0 - 2.0 * parity.x);
    return 2.0 * row + dpdyFine(row) * (1.0 - 2.0 * parity.y);
}

// `turn` is the cosine and sine of an angle about Y.
fn turned_back(vector: vec3f, turn: vec2f) -> vec3f {
    return vec3f(turn.x * vector.x - turn.y * vector.z, vector.y, turn.y * vector.x + turn.x * vector.z);
}

// Where a point lies in a map: from -0.5 to 0.5 across it, and its depth.
fn map_position(ring: SkyRing, shift: vec2f, point: vec3f) -> vec3f {
    let across = vec2f(dot(point, ring.right.xyz), dot(point, ring.up.xyz)) + shift;
    return vec3f(across * vec2f(1.0, -1.0) / lights.sky_width, 0.5 - dot(point, ring.to_sky.xyz) / lights.sky_depth);
}

// `tile` is the centre of a map, counted in maps.
fn sky_tap(tile: vec2f, at: vec3f) -> f32 {
    let uv = (tile + clamp(at.xy, vec2f(-0.48), vec2f(0.48))) / vec2f(4.0, f32(lights.sky_ring_count));
    return textureSampleCompareLevel(sky_depths, shadow_sampler, uv, min(at.z, 1.0));
}

// Each direction stands for a cone, so a distant occluder's edge is blurred, or it would show as a band. A near one's
// is not, or light would leak under walls. `slope` is the surface's depth per metre across the map. Returns the
// visibility of the cone, and of its axis alone.
fn cone_visibility(tile: vec2f, surface: vec3f, lifted: vec3f, slope: f32) -> vec2f {
    let sharp = sky_tap(tile, lifted);
    if lights.is_draft != 0u { return vec2f(sharp); }
    let radius = PENUMBRA * lights.sky_texel;
    // Only what is beyond this counts as distant. The surface itself is not, anywhere under the filter.
    let beyond = vec3f(0.0, 0.0, radius * (1.5 + 1.8 * slope) / lights.sky_depth);
    let distant = sky_tap(tile, lifted - beyond);
    let along = vec3f(1.0, 0.5, 0.0) * (radius / lights.sky_width);
    let across = vec3f(-along.y, along.x, 0.0);
    let center = surface - beyond;
    let around = sky_tap(tile, center + along) + sky_tap(tile, center - along) + sky_tap(tile, center + across) + sky_tap(tile, center - across);
    return vec2f((1.0 + sharp - distant) * (distant + around) / 5.0, sharp);
}

// The fraction of the sky's light that reaches the side that `normal` faces, and in `y` the other side of a sheet.
// Call it from all the pixels of a quad.
fn sky_visibility(position: vec3f, normal: vec3f, pixel: vec2f, is_sheet: bool) -> vec2f {
    if lights.sky_ring_count == 0u { return vec2f(1.0); }
    let parity = vec2u(pixel) & vec2u(1u);
    let column = parity.x + 2u * parity.y;
    let is_column = vec4f(vec4u(column) == vec4u(0u, 1u, 2u, 3u));
    let turn = is_column.xy - is_column.zw;
    // Turning the surface, and not the maps, lets the whole quad read the same axes.
    let point = turned_back(position - lights.sky_center, turn);
    let outward = turned_back(normal, turn);
    // With few directions, flatter weights keep any one from showing as a shadow.
    let max_weight = select(1.0, 0.4, lights.is_draft != 0u);

    // Of the directions in front and of those behind: the light of their cones and of their axes, and their weight.
    var light = vec4f(0.0);
    var total = vec2f(0.0);
    for (var row = 0u; row < lights.sky_ring_count; row++) {
        let ring = lights.sky_rings[row];
        let shift = vec2f(dot(ring.shift_x, is_column), dot(ring.shift_y, is_column));
        let cosine = dot(outward, ring.to_sky.xyz);
        let sine = sqrt(max(1.0 - cosine * cosine, 0.0));
        // A solid hides the sky behind it, so the ground below it is tested instead.
        let tests_ground = cosine < 0.0 && !is_sheet;
        let tested = point + outward * select(0.0, GROUND_GAP, tests_ground);
        let surface = map_position(ring, shift, tested);
        let fade = saturate(20.0 * (0.48 - max(abs(surface.x), abs(surface.y))));
        var visible = vec2f(1.0);
        // The quad branches as one: a driver may skip a branch that only pixels outside the triangle take.
        if quad_sum(vec4f(fade), vec2f(parity)).x > 1e-3 {
            // The normal offset of `sunlight`.
            let lifted = map_position(ring, shift, tested + outward * (sign(cosine) * (0.2 + 1.3 * sine) * lights.sky_texel));
            let tile = vec2f(f32(column), f32(row)) + 0.5;
            visible = mix(visible, cone_visibility(tile, surface, lifted, sine / max(abs(cosine), 0.15)), fade);
        }
        let weights = clamp(vec2f(cosine, -cosine), vec2f(0.0), vec2f(max_weight));
        light += visible.xxyy * weights.xyxy;
        total += weights;
    }
    light = quad_sum(light, vec2f(parity));
    total = quad_sum(total.xyxy, vec2f(parity)).xy;
    // The blur reaches through the walls of a closed room, where no axis sees the sky.
    var lit = min(light.xy, 4.0 * light.zw);
    // The ground is wide, so the part of it that the solid itself covers hardly counts.
    if !is_sheet { lit.y = min(1.4 * lit.y, total.y); }

    // A side that faces down sees little sky. It is lit by the ground, which is as open as the directions behind it.
    let downness = saturate(vec2f(-normal.y, normal.y));
    let share = downness * downness;
    let open = saturate((lit + share * lit.yx) / max(total + share * total.yx, vec2f(1e-4)));
    return 1.0 - lights.sky_occlusion * (1.0 - BOUNCE) * (1.0 - open);
}
