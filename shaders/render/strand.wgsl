// Procedural normals for a laid rope: three strands twisted to the right, each made of yarns twisted to the left.

// Round ridges with a groove at each integer `phase`. Returns their slope and their zero-mean brightness. Both fade out
// before the ridges are dense enough to alias.
fn ridges(phase: f32) -> vec2f {
    let per_pixel = length(vec2f(dpdx(phase), dpdy(phase)));
    let across = 2.0 * fract(phase) - 1.0;
    let slope = across * saturate((1.0 - abs(across)) / max(2.0 * per_pixel, 1e-4));
    return vec2f(slope, 1.0 / 3.0 - across * across) * (1.0 - smoothstep(0.25, 0.6, per_pixel));
}

// Returns the normal, and a colour multiplier in `w`. `uv.x` is the distance along the unstretched rope in
// circumferences, and a strand turns once in each. `uv.y` goes from 0 to 1 round the tube.
fn lay(uv: vec2f, outward: vec3f, tangent: vec3f) -> vec4f {
    let strands = ridges(3.0 * (uv.y - uv.x));
    let yarns = ridges(19.0 * uv.y + 4.0 * uv.x);
    let around = cross(tangent, outward);
    let normal = normalize(outward + 0.6 * strands.x * (around - tangent) + 0.25 * yarns.x * around + 1e-6);
    return vec4f(normal, (1.0 + 1.05 * strands.y) * (1.0 + 0.4 * yarns.y));
}
