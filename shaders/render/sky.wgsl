// The environment: a procedural sky, or an equirectangular image. Whatever `built_in_sky` returns also lights the
// scene.

#import "lights.wgsl"

@group(1) @binding(2) var sky_image: texture_2d<f32>;
@group(1) @binding(3) var sky_sampler: sampler;

// The glow round the sun: sunlight that haze scatters forwards.
fn aureole(direction: vec3f) -> vec3f {
    let sunward = max(dot(direction, view.to_sun), 0.0);
    let wide = sunward * sunward * sunward;
    let narrow = 0.004 / (1.012 - min(sunward, 1.0));
    return lights.sun * (min(lights.haze, 1.0) * wide * (0.16 + narrow));
}

fn built_in_sky(direction: vec3f) -> vec3f {
    let height = abs(direction.y);
    let pole = select(lights.ground, lights.zenith, direction.y > 0.0);
    let from_horizon = 1.12 * height / (height + 0.12);
    return mix(lights.horizon, pole, from_horizon) + aureole(direction) * (1.0 - select(1.0, 0.5, direction.y > 0.0) * from_horizon);
}

// Rotates a world direction into the space of the sky's image.
fn unturned(direction: vec3f) -> vec3f {
    let rotation = lights.sky_turn;
    return vec3f(rotation.x * direction.x - rotation.y * direction.z, direction.y, rotation.y * direction.x + rotation.x * direction.z);
}

// The image, averaged over about `blur` radians. Its middle lies along -Z.
fn image_sky(direction: vec3f, blur: f32) -> vec3f {
    let azimuth = atan2(direction.x, 1e-9 - direction.z) / (2.0 * PI);
    let uv = vec2f(0.5 + azimuth, acos(clamp(direction.y, -1.0, 1.0)) / PI);
    let level = log2(blur * f32(textureDimensions(sky_image).x) / (2.0 * PI));
    return textureSampleLevel(sky_image, sky_sampler, uv, max(level, 0.0)).rgb;
}

// The angle that a pixel subtends at the centre of the view.
fn pixel_angle() -> f32 {
    return 2.0 * length(view.up) / lights.picture_size.y;
}

fn sky(direction: vec3f) -> vec3f {
    if lights.has_image != 0u { return image_sky(unturned(direction), pixel_angle()) * lights.sky_intensity; }
    return built_in_sky(direction) * lights.sky_intensity;
}
