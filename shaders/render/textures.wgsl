// A material's textures, and how much of a pixel its surface covers. A slot is only sampled if its flag is set; flags
// are the same over a triangle, so derivatives hold in those branches.

#import "instance.wgsl"

// Its colour is multiplied by its alpha if the material cuts out or blends, so that no filter lets clear texels tint it.
@group(2) @binding(0) var base_color_map: texture_2d<f32>;
@group(2) @binding(1) var metallic_roughness_map: texture_2d<f32>;
@group(2) @binding(2) var normal_map: texture_2d<f32>;
@group(2) @binding(3) var occlusion_map: texture_2d<f32>;
@group(2) @binding(4) var emissive_map: texture_2d<f32>;
// A terrain's own normal map.
@group(2) @binding(5) var relief_map: texture_2d<f32>;
// For a cut-out, the share of each texel that is no hole.
@group(2) @binding(6) var cover_map: texture_2d<f32>;
// For the base colour, and for the two maps that are no slot of the material.
@group(2) @binding(7) var map_sampler: sampler;
@group(2) @binding(8) var metallic_roughness_sampler: sampler;
@group(2) @binding(9) var normal_sampler: sampler;
@group(2) @binding(10) var occlusion_sampler: sampler;
@group(2) @binding(11) var emissive_sampler: sampler;

// The base colour's texture, and in `a` the share of the pixel that is covered.
fn paint(uv: vec4f, flags: u32, opacity: f32, detail: vec4f) -> vec4f {
    var color = vec3f(1.0);
    var cover = select(1.0, opacity, has(flags, BLENDED));
    if has(flags, CUT_OUT) { cover = step(detail.z, opacity); }
    if has(flags, HAS_BASE_COLOR) {
        let texel = textureSample(base_color_map, map_sampler, uv.xy);
        color = texel.rgb;
        if has(flags, CUT_OUT | BLENDED) { color = saturate(color / max(texel.a, 1e-3)); }
        if has(flags, BLENDED) { cover *= texel.a; }
        if has(flags, CUT_OUT) { cover *= cut(uv.xy, texel.a * opacity - detail.z); }
    }
    if detail.w > 0.0 { cover *= smoothstep(0.0, 1.0, (1.0 - length(2.0 * uv.zw - 1.0)) / detail.w); }
    return vec4f(color, cover);
}

// Close up, the edge is where alpha crosses the cutoff, and a pixel wide. From afar that test would melt thin parts
// away, so the true share is looked up.
fn cut(uv: vec2f, excess: f32) -> f32 {
    let edge = saturate(0.5 + (excess + 1e-4) / max(fwidth(excess), 1e-4));
    let texels = uv * vec2f(textureDimensions(cover_map));
    let per_pixel = max(length(dpdx(texels)), length(dpdy(texels)));
    return mix(edge, textureSample(cover_map, map_sampler, uv).r, saturate(per_pixel - 1.0));
}

// Bayer's pattern of 2 by 2: 0 to 3.
fn bayer(pixel: vec2u) -> f32 {
    return f32(((pixel.x ^ pixel.y) & 1u) * 2u + (pixel.y & 1u));
}

// Rounds a cover to whole samples, up or down by the pixel, so that over 4 by 4 pixels it is what it was.
fn in_samples(cover: f32, pixel: vec2f, samples: f32) -> f32 {
    let at = vec2u(pixel);
    return floor(cover * samples + (4.0 * bayer(at) + bayer(at / 2u) + 0.5) / 16.0) / samples;
}

// Tilts a unit normal by a texel of a normal map. `tangent` need not be square to it.
fn tilted(normal: vec3f, tangent: vec4f, texel: vec3f, strength: vec2f) -> vec3f {
    // 128 is flat.
    let tilt = (texel * 255.0 - 128.0) / 127.0;
    let across = unit(tangent.xyz - normal * dot(normal, tangent.xyz));
    let up = cross(normal, across) * sign(tangent.w);
    return unit(across * (tilt.x * strength.x) + up * (tilt.y * strength.y) + normal * max(tilt.z, 0.01));
}

// Normals can cancel across a sharp fold.
fn unit(vector: vec3f) -> vec3f {
    return vector * inverseSqrt(max(dot(vector, vector), 1e-12));
}
