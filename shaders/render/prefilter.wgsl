// Fills the atlas with both halves of the split sum (Karis 2013). It runs only when the sky changes.
// One thread owns one texel.

#import "atlas.wgsl"
#import "lobes.wgsl"
#import "sky.wgsl"

@group(1) @binding(4) var filtered: texture_storage_2d<rgba16float, write>;

// A real sky has cloud and a horizon of warm land, without which every shadow would be as blue as the zenith.
const BUILT_IN_SATURATION = 0.5;

// Evenly spread over the unit square.
fn spread(index: u32, count: u32) -> vec2f {
    return vec2f((f32(index) + 0.5) / f32(count), fract(f32(index) * 0.618034));
}

fn about_z(cosine: f32, turns: f32) -> vec3f {
    return vec3f(vec2f(cos(2.0 * PI * turns), sin(2.0 * PI * turns)) * sqrt(saturate(1.0 - cosine * cosine)), cosine);
}

fn facet_normal(alpha: f32, chance: vec2f) -> vec3f {
    return about_z(sqrt((1.0 - chance.x) / (1.0 + (alpha * alpha - 1.0) * chance.x)), chance.y);
}

// Follows the lobe, and reads an image as blurred as the samples are sparse. At an `alpha` of 1 the lobe is a cosine.
fn sampled(normal: vec3f, alpha: f32) -> vec3f {
    let across = normalize(cross(select(vec3f(0.0, 1.0, 0.0), vec3f(1.0, 0.0, 0.0), abs(normal.y) > 0.999), normal));
    let frame = mat3x3f(across, cross(normal, across), normal);
    let count = select(64u, 192u, lights.has_image != 0u);
    var sum = vec4f(0.0);
    for (var index = 0u; index < count; index++) {
        // Facets that are tilted further reflect from below the surface.
        let halfway = facet_normal(alpha, spread(index, count) * vec2f(1.0 / (1.0 + alpha * alpha), 1.0));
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

// Weighs every texel of a small copy of the image, since sampling a wide lobe would turn its sun into blotches.
fn summed(normal: vec3f, alpha: f32) -> vec3f {
    let whole = textureDimensions(sky_image);
    let level = u32(max(ceil(log2(f32(max(whole.x, whole.y)) / 64.0)), 0.0));
    let size = max(whole >> vec2u(level), vec2u(1u));
    var sum = vec4f(0.0);
    for (var row = 0u; row < size.y; row++) {
        let down = PI * (f32(row) + 0.5) / f32(size.y);
        for (var column = 0u; column < size.x; column++) {
            let around = 2.0 * PI * ((f32(column) + 0.5) / f32(size.x) - 0.5);
            let to_light = dot(normal, vec3f(sin(around) * sin(down), cos(down), -cos(around) * sin(down)));
            let weight = max(to_light, 0.0) * facets(alpha, sqrt(saturate(0.5 + 0.5 * to_light))) * sin(down);
            sum += vec4f(textureLoad(sky_image, vec2u(column, row), i32(level)).rgb, 1.0) * weight;
        }
    }
    return sum.rgb / max(sum.a, 1e-9);
}

// What the facets reflect, as a factor of their colour and a part that is white; and what the fibres reflect.
fn albedos(to_eye: f32, alpha: f32) -> vec3f {
    const COUNT = 128u;
    let eye = about_z(to_eye, 0.0);
    var sum = vec3f(0.0);
    for (var index = 0u; index < COUNT; index++) {
        let chance = spread(index, COUNT);
        let halfway = facet_normal(alpha, chance);
        let to_light = reflect(-eye, halfway).z;
        if to_light > 0.0 {
            let slant = saturate(dot(eye, halfway));
            let share = 4.0 * unmasked(alpha, to_eye, to_light) * to_light * slant / halfway.z;
            let white = fifth_power(1.0 - slant);
            sum += vec3f(1.0 - white, white, 0.0) * share;
        }
        let light = about_z(sqrt(chance.x), chance.y);
        sum.z += fibres(normalize(eye + light).z, to_eye, light.z);
    }
    return sum / f32(COUNT);
}

fn tile_texel(tile: u32, square: vec2f) -> vec3f {
    if tile == ALBEDO_TILE { return albedos(max(square.x * square.x, 1e-3), alpha_of(square.y)); }
    let normal = direction_from_square(square);
    let alpha = alpha_of(min(f32(tile + 1u) / f32(GLOSSY_TILES), 1.0));
    if lights.has_image != 0u && tile >= 2u && textureDimensions(sky_image).y >= 8u { return summed(normal, alpha); }
    let light = sampled(normal, alpha);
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
    let square = (vec2f(id.xy) - vec2f(span.x, 0.0)) / (span.y - 1.0);
    textureStore(filtered, id.xy, vec4f(min(tile_texel(tile, square), vec3f(BRIGHTEST)), 1.0));
}
