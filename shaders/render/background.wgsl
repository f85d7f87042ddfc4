// Draws the sky, the sun's disc and the stars behind all surfaces. The rays of an orthographic view are parallel, so it
// has one colour of the sky, and from the side a grid.

#import "sky.wgsl"

// In radians. It is larger than life, which looks more natural.
const SUN_RADIUS = 0.016;

struct Ray {
    @builtin(position) clip: vec4f,
    @location(0) direction: vec3f,
}

@vertex
fn cover(@builtin(vertex_index) index: u32) -> Ray {
    let corner = screen_corner(index);
    return Ray(vec4f(corner, 0.0, 1.0), view.forward + corner.x * view.right + corner.y * view.up);
}

// The coverage of lines that are `spacing` apart. They fade out before they are dense enough to alias.
fn ruling(at: vec2f, spacing: f32, pixel: f32) -> f32 {
    let pixels_away = abs(fract(at / spacing + 0.5) - 0.5) * spacing / pixel;
    return saturate(1.0 - min(pixels_away.x, pixels_away.y)) * smoothstep(4.0, 18.0, spacing / pixel);
}

// Every tenth line is bolder, and the line at height 0 is boldest.
fn side_grid(position: vec2f) -> f32 {
    if view.grid_spacing == 0.0 { return 0.0; }
    let pixel = pixel_angle() * view.orthographic_depth;
    let at = view.grid_center + (position - 0.5 * lights.picture_size) * vec2f(pixel, -pixel);
    let fine = max(0.25 * ruling(at, 0.1 * view.grid_spacing, pixel), 0.4 * ruling(at, view.grid_spacing, pixel));
    return max(max(fine, 0.6 * ruling(at, 10.0 * view.grid_spacing, pixel)), 0.9 * saturate(1.3 - abs(at.y) / pixel));
}

@fragment
fn shade_sky(ray: Ray) -> @location(0) vec4f {
    if is_orthographic() {
        // An image is blurred, or the whole picture would flicker with each texel that the view turns past.
        var backdrop = sky(view.forward);
        if lights.has_image != 0u { backdrop = image_sky(unturned(view.forward), 1.0) * lights.sky_intensity; }
        backdrop = min(exposed(backdrop), vec3f(1.0));
        let ink = select(vec3f(0.3), GRID_INK, luminance(backdrop) > 0.12);
        return vec4f(mix(backdrop, ink, side_grid(ray.clip.xy)), 1.0);
    }
    let direction = normalize(ray.direction);
    let inside = saturate((SUN_RADIUS - distance(direction, view.to_sun)) / (2.0 * pixel_angle()));
    // An image has a sun of its own.
    let disc = 30.0 * inside * inside * inside * f32(lights.has_image == 0u);
    return vec4f(exposed(sky(direction) + disc * lights.sun), 1.0);
}

struct Star {
    @builtin(position) clip: vec4f,
    // From its centre, in standard deviations of its Gaussian.
    @location(0) offset: vec2f,
    @location(1) @interpolate(flat) light: vec3f,
}

// Four numbers from 0 to 1, by the pcg4d hash of Jarzynski and Olano (2020).
fn star_random(star: u32, stream: u32) -> vec4f {
    var bits = vec4u(star, stream, 7u, 11u) * 1664525u + 1013904223u;
    for (var turn = 0; turn < 2; turn++) {
        bits.x += bits.y * bits.w;
        bits.y += bits.z * bits.x;
        bits.z += bits.x * bits.y;
        bits.w += bits.y * bits.z;
        bits ^= bits >> vec4u(16u);
    }
    return vec4f(bits >> vec4u(8u)) / 16777216.0;
}

// Each star is a small square at infinity, so the depth test hides it behind anything.
@vertex
fn place_star(@builtin(vertex_index) corner: u32, @builtin(instance_index) index: u32) -> Star {
    let random = star_random(index, 0u);
    let height = 2.0 * random.x - 1.0;
    let around = vec2f(cos(2.0 * PI * random.y), sin(2.0 * PI * random.y)) * sqrt(1.0 - height * height);
    let turn = lights.sky_turn;
    let direction = vec3f(turn.x * around.x + turn.y * around.y, height, turn.x * around.y - turn.y * around.x);

    // Most stars are faint, and a few are bright.
    let magnitude = pow(random.z, 5.0);
    let twinkle_random = star_random(index, 1u);
    let waves = sin(2.0 * PI * (fract(floor(vec2f(70.0, 190.0) * (1.0 + twinkle_random.xy)) * lights.star_phase) + twinkle_random.zw));
    let flicker = 1.0 + lights.twinkle * dot(waves, vec2f(0.6, 0.4));
    let tint = mix(vec3f(1.0), select(vec3f(0.62, 0.78, 1.25), vec3f(1.25, 0.85, 0.55), random.w > 0.5), abs(2.0 * random.w - 1.0));
    let clear_of_haze = mix(1.0, smoothstep(0.0, 0.2, height), saturate(4.0 * lights.haze));

    // A Gaussian much narrower than a pixel would sparkle as the camera turns, so a smaller star is dimmed instead.
    let size = (0.55 + 0.9 * magnitude) * lights.picture_size.y / 1080.0;
    let sigma = max(size, 0.55);
    let peak = (0.22 + 0.5 * random.z + 3.0 * magnitude) * (size / sigma) * lights.star_brightness * flicker * clear_of_haze;
    let offset = (vec2f(f32(corner & 1u), f32(corner >> 1u)) * 2.0 - 1.0) * 4.0;
    let center = view.clip_from_eye * vec4f(direction, 0.0);
    let clip = center.xy + offset * (2.0 * sigma * center.w) / lights.picture_size;
    return Star(vec4f(clip, 0.0, center.w), offset, exposed(tint * peak));
}

@fragment
fn shade_star(star: Star) -> @location(0) vec4f {
    return vec4f(star.light * max(exp(-0.5 * dot(star.offset, star.offset)) - exp(-8.0), 0.0), 0.0);
}
