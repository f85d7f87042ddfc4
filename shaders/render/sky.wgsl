// The light of the surroundings, and the way from light to screen colours.

#import "view.wgsl"

const SUN = vec3f(1.0, 0.89, 0.72) * 1.25;
const ZENITH = vec3f(0.09, 0.28, 0.66);
const HORIZON = vec3f(0.70, 0.76, 0.80);
const NADIR = vec3f(0.26, 0.28, 0.32);
const AMBIENT_ABOVE = vec3f(0.25, 0.32, 0.42);
const AMBIENT_BELOW = vec3f(0.16, 0.145, 0.12);

fn horizon(direction: vec3f) -> vec3f {
    let sunward = max(dot(direction, view.to_sun), 0.0);
    return HORIZON + SUN * (0.25 * sunward * sunward * sunward);
}

fn sky(direction: vec3f) -> vec3f {
    let height = abs(direction.y);
    return mix(horizon(direction), select(NADIR, ZENITH, direction.y > 0.0), 1.12 * height / (height + 0.12));
}

// What a matt white surface gives back of the sky above it and the ground below. A bright patch of sky to
// one side keeps the shape of folds that the sun does not reach.
fn ambient(normal: vec3f) -> vec3f {
    let fill = 0.5 + 0.5 * dot(normal, vec3f(0.85, 0.2, -0.49));
    return mix(AMBIENT_BELOW, AMBIENT_ABOVE, 0.5 + 0.5 * normal.y) * (0.8 + 0.9 * fill * fill);
}

fn hazed(color: vec3f, position: vec3f) -> vec3f {
    let range = length(position);
    let depth = range / view.haze_distance;
    return mix(horizon(position / range), color, 1.0 / (1.0 + depth * depth));
}

// Leaves mid-tones alone, so that a material shows its authored colour, and rolls highlights off towards white.
fn to_screen(light: vec3f) -> vec4f {
    const KNEE = 0.7;
    let peak = max(max(light.r, light.g), max(light.b, 1e-5));
    let excess = max(peak - KNEE, 0.0);
    let mapped_peak = min(peak, KNEE) + (1.0 - KNEE) * excess / (excess + 1.0 - KNEE);
    let lost = peak - mapped_peak;
    let mapped = mix(max(light, vec3f(0.0)) * (mapped_peak / peak), vec3f(mapped_peak), lost / (lost + 5.0));
    return vec4f(select(1.055 * pow(mapped, vec3f(1.0 / 2.4)) - 0.055, 12.92 * mapped, mapped < vec3f(0.0031308)), 1.0);
}
