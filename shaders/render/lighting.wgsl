// How a surface answers the sun and the sky.

#import "sky.wgsl"

@group(1) @binding(0) var shadow_map: texture_depth_2d;
@group(1) @binding(1) var shadow_sampler: sampler_comparison;

struct Material {
    base_color: vec3f,
    roughness: f32,
    metallic: f32,
    // The share of the sky's light that arrives.
    occlusion: f32,
    // Linear; 1 is as bright as white paper in the default sun.
    emissive: vec3f,
    // From 0 to 1. Cloth has about 0.5.
    sheen: f32,
    // The share of scattered light that leaves by the far side. Cloth has about 0.3.
    translucency: f32,
}

// The share of the sun that reaches a point. It is looked up a little off the surface's sunny side, whichever side is
// seen, by enough that no sample falls behind the surface itself. So thin cloth does not shade itself.
fn sunlight(position: vec3f, normal: vec3f) -> f32 {
    let facing = dot(normal, view.to_sun);
    let reach = 0.5 * f32(view.shadow_taps - 1u);
    let slant = sqrt(max(1.0 - facing * facing, 0.0));
    let lift = normal * (sign(facing) * slant * 1.3 * (reach + 1.0)) + 1.5 * view.to_sun;
    let mapped = (view.shadow_from_eye * vec4f(position + lift * view.shadow_texel, 1.0)).xyz;
    if max(abs(mapped.x), abs(mapped.y)) >= 1.0 { return 1.0; }

    let texel = 1.0 / vec2f(textureDimensions(shadow_map));
    let corner = mapped.xy * vec2f(0.5, -0.5) + 0.5 - reach * texel;
    var lit = 0.0;
    for (var row = 0u; row < view.shadow_taps; row++) {
        for (var column = 0u; column < view.shadow_taps; column++) {
            let at = corner + vec2f(f32(column), f32(row)) * texel;
            lit += textureSampleCompareLevel(shadow_map, shadow_sampler, at, min(mapped.z, 1.0));
        }
    }
    return lit / f32(view.shadow_taps * view.shadow_taps);
}

fn fifth_power(x: f32) -> f32 {
    return x * x * x * x * x;
}

// The GGX distribution times Hammon's fit of the height-correlated Smith term, times pi.
fn glint(roughness: f32, to_half: f32, to_eye: f32, to_light: f32) -> f32 {
    let alpha = max(roughness * roughness, 0.004);
    let spread = to_half * to_half * (alpha * alpha - 1.0) + 1.0;
    return alpha * alpha / (spread * spread) * 0.5 / mix(2.0 * to_eye * to_light, to_eye + to_light, alpha);
}

// Both normals are on the side that is seen.
fn shade(material: Material, position: vec3f, normal: vec3f, face_normal: vec3f, pixel: vec2f) -> vec3f {
    let eye = -normalize(position);
    let halfway = normalize(eye + view.to_sun);
    let facing = dot(normal, view.to_sun);
    let to_light = max(facing, 0.0);
    let to_eye = clamp(dot(normal, eye), 1e-3, 1.0);
    let diffuse = material.base_color * (1.0 - material.metallic);
    let mirror = mix(vec3f(0.04), material.base_color, material.metallic);

    let fresnel = mix(mirror, vec3f(1.0), fifth_power(1.0 - saturate(dot(halfway, eye))));
    let specular = fresnel * glint(material.roughness, saturate(dot(normal, halfway)), to_eye, to_light);
    // Fibres that stand off the weave catch light at its edges; light that passes through is dyed twice.
    let edge = 1.0 - to_eye;
    let sheen = material.sheen * 0.44 * edge * edge * edge * sqrt(material.base_color);
    let through = material.translucency * diffuse * (0.6 + sqrt(diffuse));
    let direct = (diffuse + specular + sheen) * to_light + through * max(-facing, 0.0);

    let bounce = reflect(-eye, normal);
    let above = smoothstep(-0.02 - material.roughness, 0.02 + material.roughness, bounce.y);
    let sharp = mix(1.4 * AMBIENT_BELOW, mix(sky(bounce), HORIZON, 0.5), above);
    let surroundings = mix(sharp, 1.3 * ambient(bounce), material.roughness);
    let gloss = 1.0 - material.roughness;
    let reflected = mix(mirror, vec3f(1.0), gloss * gloss * fifth_power(edge)) * surroundings;
    let indirect = (diffuse + sheen) * ambient(normal) + 0.5 * through * ambient(-normal) + reflected;
    let light = direct * SUN * sunlight(position, face_normal) + indirect * material.occlusion + material.emissive;
    return to_screen(hazed(light, position)).rgb;
}
