// What every pass knows of the camera and the sun. "Eye space" has the world's axes and the camera at its origin,
// so that numbers stay small wherever the scene is.

struct View {
    clip_from_eye: mat4x4f,
    // In a shadow pass, that of the cascade being drawn.
    shadow_from_eye: mat4x4f,
    // The ray through clip position (x, y) is forward + x * right + y * up.
    right: vec3f,
    // Metres over which the usual haze hides most of a surface.
    haze_distance: f32,
    up: vec3f,
    // The width of one texel of that cascade, in metres.
    shadow_texel: f32,
    forward: vec3f,
    to_sun: vec3f,
}

@group(0) @binding(0) var<uniform> view: View;

// The selection's colour, in sRGB.
const HIGHLIGHT = vec3f(1.0, 0.69, 0.25);
// The lines of the grid that stands in for a floor, in linear light.
const GRID_INK = vec3f(0.025, 0.032, 0.048);
const PI = 3.14159265;

// Clip position of a corner of one triangle that covers the screen.
fn screen_corner(index: u32) -> vec2f {
    return vec2f(f32(index & 1u), f32(index >> 1u)) * 4.0 - 1.0;
}
