// Fills the sky atlas with both halves of the split-sum approximation (Karis 2013): the prefiltered environment and the
// BRDF table. It runs only when the sky changes. One thread owns one texel.

#import "atlas.wgsl"
#import "lobes.wgsl"
#import "sky.wgsl"

@group(1) @binding(4) var filtered: texture_storage_2d<rgba16float, write>;

// Desaturates the built-in sky's diffuse light. It has no cloud or warm land, so shadows would be as blue as the
// zenith.
const BUILT_IN_SATURATION = 0.5;

// A Fibonacci lattice on the unit square.
fn lattice_point(index: u32, count: u32) -> vec2f {
    return vec2f((f32(index) + 0.5) / f32(count), fract(f32(index) * 0.618034));
}

fn spherical_direction(cosine: f32, turns: f32) -> vec3f {
    return vec3f(vec2f(cos(2.0 * PI * turns), sin(2.0 * PI * turns)) * sqrt(saturate(1.0 - cosine * cosine)), cosine);
}

fn sample_ggx(alpha: f32, random: vec2f) -> vec3f {
    return spherical_direction(sqrt((1.0 - random.x) / (1.0 + (alpha * alpha - 1.0) * random.x)), random.y);
}

// Filtered importance sampling: the sparser the samples, the coarser the mip level. At an `alpha` of 1 the lobe is a
// cosine.
fn importance_sample(normal: vec3f, alpha: f32) -> vec3f {
    let tangent = normalize(cross(select(vec3f(0.0, 1.0, 0.0), vec3f(1.0, 0.0, 0.0), abs(normal.y) > 0.999), normal));
    let frame = mat3x3f(tangent, cross(normal, tangent), normal);
    let count = select(64u, 192u, lights.has_image != 0u);
    var sum = vec4f(0.0);
    for (var index = 0u; index < count; index++) {
        // Half vectors that tilt further would reflect from below the surface.
        let halfway = sample_ggx(alpha, lattice_point(index, count) * vec2f(1.0 / (1.0 + alpha * alpha), 1.0));
        let light = reflect(vec3f(0.0, 0.0, -1.0), halfway);
        if lights.has_image != 0u {
            let solid_angle = 4.0 * PI / (f32(count) * facets(alpha, halfway.z));
            sum += vec4f(image_sky(frame * light, 1.5 * sqrt(solid_angle)), 1.0) * light.z;
        } else {
            sum += vec4f(built_in_sky(frame * light), 1.0) * light.z;
        }
    }
    return sum.rgb / sum.a;
}

// Convolves every texel of a small mip level, since sampling a wide lobe would turn the image's sun into blotches.
fn convolve(normal: vec3f, alpha: f32) -> vec3f {
    let full_size = textureDimensions(sky_image);
    let level = u32(max(ceil(log2(f32(max(full_size.x, full_size.y)) / 64.0)), 0.0));
    let size = max(full_size >> vec2u(level), vec2u(1u));
    var sum = vec4f(0.0);
    for (var row = 0u; row < size.y; row++) {
        let polar = PI * (f32(row) + 0.5) / f32(size.y);
        for (var column = 0u; column < size.x; column++) {
            let azimuth = 2.0 * PI * ((f32(column) + 0.5) / f32(size.x) - 0.5);
            let n_dot_l = dot(normal, vec3f(sin(azimuth) * sin(polar), cos(polar), -cos(azimuth) * sin(polar)));
            let weight = max(n_dot_l, 0.0) * facets(alpha, sqrt(saturate(0.5 + 0.5 * n_dot_l))) * sin(polar);
            sum += vec4f(textureLoad(sky_image, vec2u(column, row), i32(level)).rgb, 1.0) * weight;
        }
    }
    return sum.rgb / max(sum.a, 1e-9);
}

// Directional albedos: the specular lobe's scale and bias of F0 in `xy`, and the sheen lobe's in `z`.
fn integrate_brdf(n_dot_v: f32, alpha: f32) -> vec3f {
    const COUNT = 128u;
    let eye = spherical_direction(n_dot_v, 0.0);
    var sum = vec3f(0.0);
    for (var index = 0u; index < COUNT; index++) {
        let random = lattice_point(index, COUNT);
        let halfway = sample_ggx(alpha, random);
        let n_dot_l = reflect(-eye, halfway).z;
        if n_dot_l > 0.0 {
            let v_dot_h = saturate(dot(eye, halfway));
            let sample_weight = 4.0 * unmasked(alpha, n_dot_v, n_dot_l) * n_dot_l * v_dot_h / halfway.z;
            let fresnel = fifth_power(1.0 - v_dot_h);
            sum += vec3f(1.0 - fresnel, fresnel, 0.0) * sample_weight;
        }
        let light = spherical_direction(sqrt(random.x), random.y);
        sum.z += fibres(normalize(eye + light).z, n_dot_v, light.z);
    }
    return sum / f32(COUNT);
}

fn tile_texel(tile: u32, uv: vec2f) -> vec3f {
    if tile == ALBEDO_TILE { return integrate_brdf(max(uv.x * uv.x, 1e-3), alpha_of(uv.y)); }
    let normal = direction_from_square(uv);
    let alpha = alpha_of(min(f32(tile + 1u) / f32(GLOSSY_TILES), 1.0));
    if lights.has_image != 0u && tile >= 2u && textureDimensions(sky_image).y >= 8u { return convolve(normal, alpha); }
    let light = importance_sample(normal, alpha);
    if lights.has_image != 0u || tile != MATT_TILE { return light; }
    return mix(vec3f(luminance(light)), light, BUILT_IN_SATURATION);
}

@compute @workgroup_size(8, 8)
fn prefilter(@builtin(global_invocation_id) id: vec3u) {
    let height = f32(textureDimensions(filtered).y);
    var tile = 0u;
    while tile < ALBEDO_TILE && f32(id.x) >= tile_span(tile + 1u).x * height { tile++; }
    let span = tile_span(tile) * height;
    if f32(id.y) >= span.y { return; }
    let uv = (vec2f(id.xy) - vec2f(span.x, 0.0)) / (span.y - 1.0);
    textureStore(filtered, id.xy, vec4f(min(tile_texel(tile, uv), vec3f(BRIGHTEST)), 1.0));
}
