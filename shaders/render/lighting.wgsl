// How a surface answers the sun, the lamps and the sky. Light meets the fibres, then the facets, and then the body,
// which scatters it to both sides. Each layer gets only what the one above left, so none is made or lost.

#import "atlas.wgsl"
#import "lobes.wgsl"
#import "shadows.wgsl"
#import "sky.wgsl"

@group(1) @binding(4) var<storage> clusters: array<u32>;
@group(1) @binding(5) var sky_atlas: texture_2d<f32>;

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

// A material as it is seen from one direction: the weight of each lobe.
struct Response {
    normal: vec3f,
    eye: vec3f,
    to_eye: f32,
    alpha: f32,
    diffuse: vec3f,
    through: vec3f,
    // The facets' reflection is `mirror` head on, and `grazing` edge on.
    mirror: vec3f,
    grazing: vec3f,
    sheen: vec3f,
    // The shares of an even light that the facets and the fibres reflect.
    facet_albedo: vec3f,
    fibre_albedo: vec3f,
}

fn from_atlas(tile: u32, square: vec2f) -> vec3f {
    let size = vec2f(textureDimensions(sky_atlas));
    let span = tile_span(tile) * size.y;
    let texel = vec2f(span.x, 0.0) + 0.5 + square * (span.y - 1.0);
    return textureSampleLevel(sky_atlas, sky_sampler, texel / size, 0.0).rgb;
}

fn filtered_sky(tile: u32, direction: vec3f) -> vec3f {
    return from_atlas(tile, square_from_direction(unturned(direction))) * lights.sky_intensity;
}

fn response_of(material: Material, normal: vec3f, eye: vec3f) -> Response {
    let to_eye = clamp(dot(normal, eye), 1e-3, 1.0);
    let albedo = from_atlas(ALBEDO_TILE, vec2f(sqrt(to_eye), saturate(material.roughness)));
    let color = saturate(material.base_color);
    let peak = max(max(color.r, color.g), max(color.b, 1e-6));
    let sheen = material.sheen * sqrt(color);
    let under_fibres = 1.0 - material.sheen * sqrt(peak) * albedo.z;

    // Light that bounces between facets is put back as Turquin (2019) does.
    let missing = 1.0 / (albedo.x + albedo.y) - 1.0;
    let coat = 1.0 + 0.04 * missing;
    let metal = 1.0 + color * missing;
    let mirror = under_fibres * mix(vec3f(0.04 * coat), color * metal, material.metallic);
    let grazing = under_fibres * mix(vec3f(coat), metal, material.metallic);
    let body = color * (under_fibres * (1.0 - material.metallic) * (1.0 - coat * (0.04 * albedo.x + albedo.y)));
    // Light that passes through is dyed more deeply.
    let through = body * material.translucency * sqrt(color / peak);
    return Response(
        normal, eye, to_eye, alpha_of(material.roughness), body * (1.0 - material.translucency), through,
        mirror, grazing, sheen, mirror * albedo.x + grazing * albedo.y, sheen * albedo.z,
    );
}

// What reaches the eye of a light of 1 in this direction.
fn answer(response: Response, light: vec3f) -> vec3f {
    let to_light = dot(response.normal, light);
    if to_light <= 0.0 { return response.through * -to_light; }
    let halfway = normalize(response.eye + light);
    let to_half = saturate(dot(response.normal, halfway));
    let fresnel = mix(response.mirror, response.grazing, fifth_power(1.0 - saturate(dot(halfway, light))));
    let glint = facets(response.alpha, to_half) * unmasked(response.alpha, response.to_eye, to_light);
    var sum = response.diffuse + fresnel * glint;
    if any(response.sheen > vec3f(0.0)) { sum += response.sheen * fibres(to_half, response.to_eye, to_light); }
    return sum * to_light;
}

fn lamplight(response: Response, position: vec3f, pixel: vec2f) -> vec3f {
    var sum = vec3f(0.0);
    if lights.lamp_count == 0u { return sum; }
    let slice = max(log2(max(dot(position, view.forward), 1e-6)) * lights.slicing.x + lights.slicing.y, 0.0);
    if slice >= f32(lights.clusters.z) { return sum; }
    let start = cluster_start(vec3u(vec3f(pixel / lights.cluster_pixels, slice)));
    for (var word = 0u; word < lights.cluster_words; word++) {
        for (var bits = clusters[start + word]; bits != 0u; bits &= bits - 1u) {
            let lamp = &lamps[32u * word + firstTrailingBit(bits)];
            let offset = lamp.position - position;
            let square = dot(offset, offset);
            if square >= lamp.range * lamp.range { continue; }
            let light = offset * inverseSqrt(max(square, 1e-12));
            // The inverse square, brought smoothly to nothing at the range, and held level within 10 cm of the bulb.
            let reach = square / (lamp.range * lamp.range);
            let fade = saturate(1.0 - reach * reach) * saturate(lamp.cone_offset - dot(light, lamp.axis) * lamp.cone_scale);
            if fade > 0.0 { sum += answer(response, light) * lamp.color * (fade * fade / max(square, 0.01)); }
        }
    }
    return sum;
}

fn reflected_sky(response: Response, roughness: f32) -> vec3f {
    // A rough lobe leans from the mirror's direction towards the normal.
    let bounce = normalize(mix(reflect(-response.eye, response.normal), response.normal, response.alpha * response.alpha) + 1e-6);
    let place = saturate(roughness) * f32(GLOSSY_TILES);
    let tile = min(u32(place), GLOSSY_TILES - 1u);
    let rougher = filtered_sky(tile, bounce);
    if tile == 0u { return mix(sky(bounce), rougher, smoothstep(0.0, 1.0, place)); }
    if lights.is_draft != 0u { return rougher; }
    return mix(filtered_sky(tile - 1u, bounce), rougher, place - f32(tile));
}

fn skylight(response: Response, material: Material) -> vec3f {
    var sum = (response.diffuse + response.fibre_albedo) * filtered_sky(MATT_TILE, response.normal);
    if material.translucency > 0.0 { sum += response.through * filtered_sky(MATT_TILE, -response.normal); }
    return (sum + response.facet_albedo * reflected_sky(response, material.roughness)) * material.occlusion;
}

fn hazed(light: vec3f, direction: vec3f, range: f32) -> vec3f {
    let depth = range * lights.haze / view.haze_distance;
    var air = (lights.horizon + aureole(direction)) * lights.sky_intensity;
    if lights.has_image != 0u { air = filtered_sky(1u, vec3f(direction.x, max(direction.y, 0.0), direction.z)); }
    return mix(air, light, 1.0 / (1.0 + depth * depth));
}

// The exposed, linear light that reaches the eye. Both normals are on the side that is seen; `face_normal` is the one
// that no normal map has tilted.
fn shade(material: Material, position: vec3f, normal: vec3f, face_normal: vec3f, pixel: vec2f) -> vec3f {
    let range = length(position);
    let response = response_of(material, normal, -position / range);
    var light = material.emissive + skylight(response, material) + lamplight(response, position, pixel);
    let sunlit = answer(response, view.to_sun) * lights.sun;
    if any(sunlit > vec3f(0.0)) { light += sunlit * sunlight(position, face_normal); }
    return exposed(hazed(light, -response.eye, range));
}
