// Outlines the selection over the tone-mapped image, by edge detection on its mask.

#import "view.wgsl"

@group(1) @binding(0) var mask: texture_2d<f32>;
@group(1) @binding(1) var mask_sampler: sampler;

@vertex
fn fullscreen(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(screen_corner(index), 0.0, 1.0);
}

fn mask_at(pixel: vec2f) -> f32 {
    return textureSampleLevel(mask, mask_sampler, pixel / vec2f(textureDimensions(mask)), 0.0).r;
}

@fragment
fn shade_outline(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let step = vec2f(0.9, -0.9);
    let coverage = mask_at(pixel.xy + step.xx) + mask_at(pixel.xy + step.xy)
        + mask_at(pixel.xy + step.yx) + mask_at(pixel.xy + step.yy);
    // Greatest where half of the neighbourhood is covered.
    return vec4f(HIGHLIGHT, saturate(0.3 * coverage * (4.0 - coverage)));
}
