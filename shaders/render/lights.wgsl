// The lighting uniform, and the table of lamps (point and spot lights). Values are linear, scaled so that a white
// diffuse surface facing a light of 1 has a radiance of 1.

#import "view.wgsl"

struct Cascade {
    shadow_from_eye: mat4x4f,
    // The width of a texel, in metres.
    texel: f32,
}

// Four of the sky's depth maps, each a quarter turn about Y from the last.
struct SkyRing {
    // The axes of the first, in `xyz`.
    right: vec4f,
    up: vec4f,
    to_sky: vec4f,
    // Where `sky_center` lies in each, in metres from its middle.
    shift_x: vec4f,
    shift_y: vec4f,
}

struct Lights {
    // From the finest to the widest.
    cascades: array<Cascade, 4>,
    sun: vec3f,
    cascade_count: u32,
    zenith: vec3f,
    sky_intensity: f32,
    horizon: vec3f,
    haze: f32,
    ground: vec3f,
    exposure: f32,
    // The cosine and sine of the sky image's rotation about Y.
    sky_turn: vec2f,
    has_image: u32,
    is_draft: u32,
    // The size of the cluster grid: columns, rows and depth slices.
    clusters: vec3u,
    // The length of one cluster's bit mask in words. It has one bit for each lamp.
    cluster_words: u32,
    // A depth lies in slice log2(depth) * x + y, or in an orthographic view depth * x + y.
    slicing: vec2f,
    cluster_pixels: f32,
    lamp_count: u32,
    picture_size: vec2f,
    star_brightness: f32,
    twinkle: f32,
    // Simulated time, as a fraction of the period in which every star twinkles a whole number of times.
    star_phase: f32,
    bloom: f32,
    lamp_atlas_columns: u32,
    sky_rings: array<SkyRing, 8>,
    sky_center: vec3f,
    // 0 if nothing occludes the sky.
    sky_ring_count: u32,
    // The width of a texel and of a map, and the range of its depths, in metres.
    sky_texel: f32,
    sky_width: f32,
    sky_depth: f32,
    sky_occlusion: f32,
}

struct Lamp {
    position: vec3f,
    range: f32,
    color: vec3f,
    // Spot attenuation is saturate(cos(angle to axis) * cone_scale + cone_offset), squared.
    cone_scale: f32,
    axis: vec3f,
    cone_offset: f32,
    // Its shadow maps: none, one for a narrow cone, or the six of a cube.
    first_map: u32,
    map_count: u32,
}

@group(1) @binding(0) var<uniform> lights: Lights;
@group(1) @binding(1) var<storage> lamps: array<Lamp>;

// The maximum radiance that is stored. It fits a half float with room for blending.
const BRIGHTEST = 30000.0;

fn exposed(light: vec3f) -> vec3f {
    return clamp(light * lights.exposure, vec3f(0.0), vec3f(BRIGHTEST));
}

fn luminance(light: vec3f) -> f32 {
    return dot(light, vec3f(0.2126, 0.7152, 0.0722));
}

// The index of the first word of a cluster's bit mask.
fn cluster_start(cell: vec3u) -> u32 {
    return ((cell.z * lights.clusters.y + cell.y) * lights.clusters.x + cell.x) * lights.cluster_words;
}
