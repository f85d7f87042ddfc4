// The post-process shader: maps exposed linear radiance, with bloom added, to display colour.
//
// Edit `tone_mapped` for another tone curve or a colour grade. It runs on each multisample, and returns linear RGB from
// 0 to 1. `to_srgb` then encodes the average. Keep both names and signatures.

// The identity below the knee, so a material shows its authored colour. Above it, highlights compress and desaturate.
fn tone_mapped(radiance: vec3f) -> vec3f {
    const KNEE = 0.7;
    let peak = max(max(radiance.r, radiance.g), max(radiance.b, 1e-5));
    let excess = max(peak - KNEE, 0.0);
    let mapped_peak = min(peak, KNEE) + (1.0 - KNEE) * excess / (excess + 1.0 - KNEE);
    let compression = peak - mapped_peak;
    return mix(max(radiance, vec3f(0.0)) * (mapped_peak / peak), vec3f(mapped_peak), compression / (compression + 5.0));
}

fn to_srgb(color: vec3f) -> vec3f {
    return select(1.055 * pow(color, vec3f(1.0 / 2.4)) - 0.055, 12.92 * color, color < vec3f(0.0031308));
}
