// The scene's sun, sky and lamps, as the host gives them. Light is linear, and a matt white surface that squarely faces
// a light of 1 gives back 1.

#import "view.wgsl"

struct Cascade {
    shadow_from_eye: mat4x4f,
    // The width of a texel, in metres.
    texel: f32,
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
    // The cosine and sine of the angle by which the sky's image is turned.
    sky_turn: vec2f,
    has_image: u32,
    is_draft: u32,
    // Columns, rows and slices of depth.
    clusters: vec3u,
    // The words in a cluster, with one bit for each lamp.
    cluster_words: u32,
    // A depth lies in the slice log2(depth) * x + y.
    slicing: vec2f,
    cluster_pixels: f32,
    lamp_count: u32,
    picture_size: vec2f,
    star_brightness: f32,
    twinkle: f32,
    // Simulated time, as a share of the period in which every star twinkles a whole number of times.
    star_phase: f32,
    bloom: f32,
}

struct Lamp {
    position: vec3f,
    range: f32,
    color: vec3f,
    // The share of light at an angle to the axis is the square of saturate(cosine * cone_scale + cone_offset).
    cone_scale: f32,
    axis: vec3f,
    cone_offset: f32,
}

@group(1) @binding(0) var<uniform> lights: Lights;
@group(1) @binding(1) var<storage> lamps: array<Lamp>;

// The most light that is kept, which a half float holds with room for blending.
const BRIGHTEST = 30000.0;

fn exposed(light: vec3f) -> vec3f {
    return clamp(light * lights.exposure, vec3f(0.0), vec3f(BRIGHTEST));
}

fn luminance(light: vec3f) -> f32 {
    return dot(light, vec3f(0.2126, 0.7152, 0.0722));
}

fn cluster_start(cell: vec3u) -> u32 {
    return ((cell.z * lights.clusters.y + cell.y) * lights.clusters.x + cell.x) * lights.cluster_words;
}
