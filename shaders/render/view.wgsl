// The camera and sun uniform that every pass binds. "Eye space" has the world's axes with the camera at the origin, so
// coordinates stay small wherever the scene is.

struct View {
    clip_from_eye: mat4x4f,
    // In a shadow pass, the projection of the map being drawn.
    shadow_from_eye: mat4x4f,
    // In perspective, the ray through clip position (x, y) is forward + x * right + y * up.
    right: vec3f,
    // The distance in metres at which a haze of 1 hides half of a surface's light.
    haze_distance: f32,
    up: vec3f,
    // The width of one texel of that map in metres. For a lamp's, it is at a depth of one metre.
    shadow_texel: f32,
    forward: vec3f,
    // An orthographic view is as wide at every depth as a perspective one is at this depth. It is 0 in perspective.
    orthographic_depth: f32,
    to_sun: vec3f,
    // The metres between the lines of the grid behind a side view, or 0 for none.
    grid_spacing: f32,
    // The world coordinates of the picture's centre, along `right` and `up`.
    grid_center: vec2f,
}

@group(0) @binding(0) var<uniform> view: View;

// The selection's colour, in sRGB.
const HIGHLIGHT = vec3f(1.0, 0.69, 0.25);
// The line colour of the grid shown when a scene has no floor, in linear RGB.
const GRID_INK = vec3f(0.025, 0.032, 0.048);
const PI = 3.14159265;

fn is_orthographic() -> bool {
    return view.orthographic_depth > 0.0;
}

// Moves a point along its line of sight, towards the camera by a fraction of its apparent depth.
fn pulled_nearer(position: vec3f, fraction: f32) -> vec3f {
    return position - fraction * select(position, view.forward * view.orthographic_depth, is_orthographic());
}

// The clip position of a corner of the fullscreen triangle.
fn screen_corner(index: u32) -> vec2f {
    return vec2f(f32(index & 1u), f32(index >> 1u)) * 4.0 - 1.0;
}
