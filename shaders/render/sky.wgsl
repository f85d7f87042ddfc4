// What surrounds the scene: the built-in sky, or an image. The scene is lit by whatever `built_in_sky` returns.

#import "lights.wgsl"

@group(1) @binding(2) var sky_image: texture_2d<f32>;
@group(1) @binding(3) var sky_sampler: sampler;

// The sunlight that haze scatters forwards.
fn aureole(direction: vec3f) -> vec3f {
    let sunward = max(dot(direction, view.to_sun), 0.0);
    let wide = sunward * sunward * sunward;
    let narrow = 0.004 / (1.012 - min(sunward, 1.0));
    return lights.sun * (min(lights.haze, 1.0) * wide * (0.16 + narrow));
}

fn built_in_sky(direction: vec3f) -> vec3f {
    let height = abs(direction.y);
    let pole = select(lights.ground, lights.zenith, direction.y > 0.0);
    let away = 1.12 * height / (height + 0.12);
    return mix(lights.horizon, pole, away) + aureole(direction) * (1.0 - select(1.0, 0.5, direction.y > 0.0) * away);
}

// A direction of the world, in the space of the sky's image.
fn unturned(direction: vec3f) -> vec3f {
    let turn = lights.sky_turn;
    return vec3f(turn.x * direction.x - turn.y * direction.z, direction.y, turn.y * direction.x + turn.x * direction.z);
}

// The image, averaged over about `blur` radians. Its middle lies along -Z.
fn image_sky(direction: vec3f, blur: f32) -> vec3f {
    let around = atan2(direction.x, 1e-9 - direction.z) / (2.0 * PI);
    let at = vec2f(0.5 + around, acos(clamp(direction.y, -1.0, 1.0)) / PI);
    let level = log2(blur * f32(textureDimensions(sky_image).x) / (2.0 * PI));
    return textureSampleLevel(sky_image, sky_sampler, at, max(level, 0.0)).rgb;
}

// The angle across a pixel in the middle of the picture.
fn pixel_angle() -> f32 {
    return 2.0 * length(view.up) / lights.picture_size.y;
}

fn sky(direction: vec3f) -> vec3f {
    if lights.has_image != 0u { return image_sky(unturned(direction), pixel_angle()) * lights.sky_intensity; }
    return built_in_sky(direction) * lights.sky_intensity;
}
