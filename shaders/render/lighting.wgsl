// Shades a surface under the sun, the clustered lamps and the sky. The BRDF has three layers: sheen, over GGX specular,
// over a diffuse base that scatters to both sides. Each layer receives only the energy that those above it leave.

#import "atlas.wgsl"
#import "lamp_shadows.wgsl"
#import "lobes.wgsl"
#import "shadows.wgsl"
#import "sky.wgsl"
#import "sky_occlusion.wgsl"

@group(1) @binding(4) var<storage> clusters: array<u32>;
@group(1) @binding(5) var sky_atlas: texture_2d<f32>;

struct Material {
    base_color: vec3f,
    roughness: f32,
    metallic: f32,
    // Ambient occlusion: the fraction of the sky's light that arrives.
    occlusion: f32,
    // Linear; 1 is as bright as white paper in the default sun.
    emissive: vec3f,
    // From 0 to 1. Cloth has about 0.5.
    sheen: f32,
    // The fraction of diffuse light that leaves by the far side. Cloth has about 0.3.
    translucency: f32,
}

// The terms of the BRDF that depend only on the material and the view direction.
struct Brdf {
    normal: vec3f,
    eye: vec3f,
    n_dot_v: f32,
    alpha: f32,
    diffuse: vec3f,
    transmission: vec3f,
    // Specular reflectance at normal and at grazing incidence.
    f0: vec3f,
    f90: vec3f,
    sheen: vec3f,
    // The directional albedo of the specular and sheen lobes.
    specular_albedo: vec3f,
    sheen_albedo: vec3f,
}

fn sample_atlas(tile: u32, uv: vec2f) -> vec3f {
    let size = vec2f(textureDimensions(sky_atlas));
    let span = tile_span(tile) * size.y;
    let texel = vec2f(span.x, 0.0) + 0.5 + uv * (span.y - 1.0);
    return textureSampleLevel(sky_atlas, sky_sampler, texel / size, 0.0).rgb;
}

fn filtered_sky(tile: u32, direction: vec3f) -> vec3f {
    return sample_atlas(tile, square_from_direction(unturned(direction))) * lights.sky_intensity;
}

fn prepare_brdf(material: Material, normal: vec3f, eye: vec3f) -> Brdf {
    let n_dot_v = clamp(dot(normal, eye), 1e-3, 1.0);
    let albedo = sample_atlas(ALBEDO_TILE, vec2f(sqrt(n_dot_v), saturate(material.roughness)));
    let color = saturate(material.base_color);
    let peak = max(max(color.r, color.g), max(color.b, 1e-6));
    let sheen = material.sheen * sqrt(color);
    let sheen_scaling = 1.0 - material.sheen * sqrt(peak) * albedo.z;

    // Compensates for multiple scattering between microfacets (Turquin 2019).
    let lost_energy = 1.0 / (albedo.x + albedo.y) - 1.0;
    let dielectric_gain = 1.0 + 0.04 * lost_energy;
    let metal_gain = 1.0 + color * lost_energy;
    let f0 = sheen_scaling * mix(vec3f(0.04 * dielectric_gain), color * metal_gain, material.metallic);
    let f90 = sheen_scaling * mix(vec3f(dielectric_gain), metal_gain, material.metallic);
    let base = color * (sheen_scaling * (1.0 - material.metallic) * (1.0 - dielectric_gain * (0.04 * albedo.x + albedo.y)));
    // Transmitted light is more saturated.
    let transmission = base * material.translucency * sqrt(color / peak);
    return Brdf(
        normal, eye, n_dot_v, alpha_of(material.roughness), base * (1.0 - material.translucency), transmission,
        f0, f90, sheen, f0 * albedo.x + f90 * albedo.y, sheen * albedo.z,
    );
}

// The BRDF times the cosine, for a light of 1 in direction `light`.
fn evaluate_brdf(brdf: Brdf, light: vec3f) -> vec3f {
    let n_dot_l = dot(brdf.normal, light);
    if n_dot_l <= 0.0 { return brdf.transmission * -n_dot_l; }
    let halfway = normalize(brdf.eye + light);
    let n_dot_h = saturate(dot(brdf.normal, halfway));
    let fresnel = mix(brdf.f0, brdf.f90, fifth_power(1.0 - saturate(dot(halfway, light))));
    let specular = facets(brdf.alpha, n_dot_h) * unmasked(brdf.alpha, brdf.n_dot_v, n_dot_l);
    var sum = brdf.diffuse + fresnel * specular;
    if any(brdf.sheen > vec3f(0.0)) { sum += brdf.sheen * fibres(n_dot_h, brdf.n_dot_v, n_dot_l); }
    return sum * n_dot_l;
}

fn lamp_radiance(brdf: Brdf, position: vec3f, face_normal: vec3f, pixel: vec2f) -> vec3f {
    var sum = vec3f(0.0);
    if lights.lamp_count == 0u { return sum; }
    let depth = dot(position, view.forward);
    let slice = max(select(log2(max(depth, 1e-6)), depth, is_orthographic()) * lights.slicing.x + lights.slicing.y, 0.0);
    if slice >= f32(lights.clusters.z) { return sum; }
    let start = cluster_start(vec3u(vec3f(pixel / lights.cluster_pixels, slice)));
    for (var word = 0u; word < lights.cluster_words; word++) {
        for (var bits = clusters[start + word]; bits != 0u; bits &= bits - 1u) {
            let lamp = &lamps[32u * word + firstTrailingBit(bits)];
            let offset = lamp.position - position;
            let distance_squared = dot(offset, offset);
            if distance_squared >= lamp.range * lamp.range { continue; }
            let light = offset * inverseSqrt(max(distance_squared, 1e-12));
            // Inverse-square falloff, windowed to zero at the range and clamped within 10 cm of the lamp.
            let range_fraction_squared = distance_squared / (lamp.range * lamp.range);
            let attenuation = saturate(1.0 - range_fraction_squared * range_fraction_squared) * saturate(lamp.cone_offset - dot(light, lamp.axis) * lamp.cone_scale);
            if attenuation <= 0.0 { continue; }
            var lit = evaluate_brdf(brdf, light) * lamp.color * (attenuation * attenuation / max(distance_squared, 0.01));
            if lamp.map_count != 0u { lit *= lamplight(lamp.first_map, lamp.map_count, position, face_normal, offset); }
            sum += lit;
        }
    }
    return sum;
}

fn reflected_sky(brdf: Brdf, roughness: f32) -> vec3f {
    // The dominant direction of a rough lobe shifts from the mirror direction towards the normal.
    let reflected = normalize(mix(reflect(-brdf.eye, brdf.normal), brdf.normal, brdf.alpha * brdf.alpha) + 1e-6);
    let level = saturate(roughness) * f32(GLOSSY_TILES);
    let tile = min(u32(level), GLOSSY_TILES - 1u);
    let rougher = filtered_sky(tile, reflected);
    if tile == 0u { return mix(sky(reflected), rougher, smoothstep(0.0, 1.0, level)); }
    if lights.is_draft != 0u { return rougher; }
    return mix(filtered_sky(tile - 1u, reflected), rougher, level - f32(tile));
}

// `visibility` is as `sky_visibility` returns it.
fn sky_radiance(brdf: Brdf, material: Material, visibility: vec2f) -> vec3f {
    var sum = (brdf.diffuse + brdf.sheen_albedo) * filtered_sky(MATT_TILE, brdf.normal);
    sum = (sum + brdf.specular_albedo * reflected_sky(brdf, material.roughness)) * visibility.x;
    if material.translucency > 0.0 { sum += brdf.transmission * filtered_sky(MATT_TILE, -brdf.normal) * visibility.y; }
    return sum * material.occlusion;
}

// Blends towards the colour of the air with distance.
fn apply_haze(light: vec3f, direction: vec3f, range: f32) -> vec3f {
    let depth = range * lights.haze / view.haze_distance;
    var air = (lights.horizon + aureole(direction)) * lights.sky_intensity;
    if lights.has_image != 0u { air = filtered_sky(1u, vec3f(direction.x, max(direction.y, 0.0), direction.z)); }
    return mix(air, light, 1.0 / (1.0 + depth * depth));
}

// Returns exposed linear radiance. Both normals are on the visible side; `face_normal` is the one before normal
// mapping.
fn shade(material: Material, position: vec3f, normal: vec3f, face_normal: vec3f, pixel: vec2f) -> vec3f {
    // An orthographic view is from no particular distance, so it has no haze.
    let range = select(length(position), 0.0, is_orthographic());
    let brdf = prepare_brdf(material, normal, select(-normalize(position), -view.forward, is_orthographic()));
    let visibility = sky_visibility(position, face_normal, pixel, material.translucency > 0.0);
    var light = material.emissive + sky_radiance(brdf, material, visibility) + lamp_radiance(brdf, position, face_normal, pixel);
    let sunlit = evaluate_brdf(brdf, view.to_sun) * lights.sun;
    if any(sunlit > vec3f(0.0)) { light += sunlit * sunlight(position, face_normal); }
    return exposed(apply_haze(light, -brdf.eye, range));
}
