// The way from light to screen colours.

// Leaves mid-tones alone, so that a material shows its authored colour, and rolls highlights off towards white.
fn tone_mapped(light: vec3f) -> vec3f {
    const KNEE = 0.7;
    let peak = max(max(light.r, light.g), max(light.b, 1e-5));
    let excess = max(peak - KNEE, 0.0);
    let mapped_peak = min(peak, KNEE) + (1.0 - KNEE) * excess / (excess + 1.0 - KNEE);
    let lost = peak - mapped_peak;
    return mix(max(light, vec3f(0.0)) * (mapped_peak / peak), vec3f(mapped_peak), lost / (lost + 5.0));
}

fn to_srgb(color: vec3f) -> vec3f {
    return select(1.055 * pow(color, vec3f(1.0 / 2.4)) - 0.055, 12.92 * color, color < vec3f(0.0031308));
}
