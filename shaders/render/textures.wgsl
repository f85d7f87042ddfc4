// A material's textures, alpha coverage and normal mapping. A slot is sampled only if its flag is set. Flags are
// constant over a triangle, so derivatives are valid inside those branches.

#import "instance.wgsl"

// Premultiplied by alpha if the material cuts out or blends, so that filtering cannot bleed in transparent texels'
// colour.
@group(2) @binding(0) var base_color_map: texture_2d<f32>;
@group(2) @binding(1) var metallic_roughness_map: texture_2d<f32>;
@group(2) @binding(2) var normal_map: texture_2d<f32>;
@group(2) @binding(3) var occlusion_map: texture_2d<f32>;
@group(2) @binding(4) var emissive_map: texture_2d<f32>;
// The normal map generated from a terrain's heights.
@group(2) @binding(5) var relief_map: texture_2d<f32>;
// For a cut-out material, the fraction of each texel that passes the alpha test.
@group(2) @binding(6) var cover_map: texture_2d<f32>;
// Samples `base_color_map`, `relief_map` and `cover_map`.
@group(2) @binding(7) var map_sampler: sampler;
@group(2) @binding(8) var metallic_roughness_sampler: sampler;
@group(2) @binding(9) var normal_sampler: sampler;
@group(2) @binding(10) var occlusion_sampler: sampler;
@group(2) @binding(11) var emissive_sampler: sampler;

// Samples the base colour texture. `a` is the pixel's coverage. `detail` is that of `Instance`.
fn paint(uv: vec4f, flags: u32, opacity: f32, detail: vec4f) -> vec4f {
    var color = vec3f(1.0);
    var coverage = select(1.0, opacity, has(flags, BLENDED));
    if has(flags, CUT_OUT) { coverage = step(detail.z, opacity); }
    if has(flags, HAS_BASE_COLOR) {
        let texel = textureSample(base_color_map, map_sampler, uv.xy);
        color = texel.rgb;
        if has(flags, CUT_OUT | BLENDED) { color = saturate(color / max(texel.a, 1e-3)); }
        if has(flags, BLENDED) { coverage *= texel.a; }
        if has(flags, CUT_OUT) { coverage *= cutout_coverage(uv.xy, texel.a * opacity - detail.z); }
    }
    if detail.w > 0.0 { coverage *= smoothstep(0.0, 1.0, (1.0 - length(2.0 * uv.zw - 1.0)) / detail.w); }
    return vec4f(color, coverage);
}

// Anti-aliased alpha test. Magnified, the edge is a pixel wide where alpha crosses the cutoff. Minified, that test
// would erode thin features, so the prefiltered coverage is used.
fn cutout_coverage(uv: vec2f, excess: f32) -> f32 {
    let edge = saturate(0.5 + (excess + 1e-4) / max(fwidth(excess), 1e-4));
    let texels = uv * vec2f(textureDimensions(cover_map));
    let per_pixel = max(length(dpdx(texels)), length(dpdy(texels)));
    return mix(edge, textureSample(cover_map, map_sampler, uv).r, saturate(per_pixel - 1.0));
}

// The 2 by 2 Bayer matrix: 0 to 3.
fn bayer(pixel: vec2u) -> f32 {
    return f32(((pixel.x ^ pixel.y) & 1u) * 2u + (pixel.y & 1u));
}

// Rounds coverage to whole samples by ordered dithering, which preserves its mean over 4 by 4 pixels.
fn in_samples(coverage: f32, pixel: vec2f, samples: f32) -> f32 {
    let at = vec2u(pixel);
    return floor(coverage * samples + (4.0 * bayer(at) + bayer(at / 2u) + 0.5) / 16.0) / samples;
}

// Applies a texel of a tangent-space normal map to a unit normal. `tangent` need not be orthogonal to it.
fn tilted(normal: vec3f, tangent: vec4f, texel: vec3f, strength: vec2f) -> vec3f {
    // 128 is flat.
    let mapped = (texel * 255.0 - 128.0) / 127.0;
    let unit_tangent = unit(tangent.xyz - normal * dot(normal, tangent.xyz));
    let bitangent = cross(normal, unit_tangent) * sign(tangent.w);
    return unit(unit_tangent * (mapped.x * strength.x) + bitangent * (mapped.y * strength.y) + normal * max(mapped.z, 0.01));
}

// A `normalize` that is safe at zero length: normals can cancel across a sharp fold.
fn unit(vector: vec3f) -> vec3f {
    return vector * inverseSqrt(max(dot(vector, vector), 1e-12));
}
