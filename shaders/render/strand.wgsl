// The lay of a rope: three strands laid to the right, each spun from yarns to the left.

// Round ridges with a groove at each whole `phase`. Returns their slope, and their brightness about a mean of 0.
// Both fade out before the ridges crowd enough to shimmer.
fn ridges(phase: f32) -> vec2f {
    let per_pixel = length(vec2f(dpdx(phase), dpdy(phase)));
    let across = 2.0 * fract(phase) - 1.0;
    let slope = across * saturate((1.0 - abs(across)) / max(2.0 * per_pixel, 1e-4));
    return vec2f(slope, 1.0 / 3.0 - across * across) * (1.0 - smoothstep(0.25, 0.6, per_pixel));
}

// The normal, and in `w` what multiplies the colour. `at` counts circumferences along the unstretched material, in
// each of which a strand goes round once, and then goes from 0 to 1 round the tube.
fn lay(at: vec2f, outward: vec3f, tangent: vec3f) -> vec4f {
    let strands = ridges(3.0 * (at.y - at.x));
    let yarns = ridges(19.0 * at.y + 4.0 * at.x);
    let around = cross(tangent, outward);
    let normal = normalize(outward + 0.6 * strands.x * (around - tangent) + 0.25 * yarns.x * around + 1e-6);
    return vec4f(normal, (1.0 + 1.05 * strands.y) * (1.0 + 0.4 * yarns.y));
}
