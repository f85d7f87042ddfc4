// The shapes of reflection. Each is a BRDF times pi, and takes cosines with the normal.

fn fifth_power(x: f32) -> f32 {
    let square = x * x;
    return square * square * x;
}

fn alpha_of(roughness: f32) -> f32 {
    return max(roughness * roughness, 0.004);
}

// The GGX distribution of facets, times pi.
fn facets(alpha: f32, to_half: f32) -> f32 {
    let share = alpha / (to_half * to_half * (alpha * alpha - 1.0) + 1.0);
    return share * share;
}

// Hammon's fit of the height-correlated Smith term, over 4 * to_eye * to_light.
fn unmasked(alpha: f32, to_eye: f32, to_light: f32) -> f32 {
    return 0.5 / mix(2.0 * to_eye * to_light, to_eye + to_light, alpha);
}

// Fibres that stand off a weave: Estevez and Kulla's distribution at a roughness of 0.5, with Neubelt's visibility.
fn fibres(to_half: f32, to_eye: f32, to_light: f32) -> f32 {
    let sine_squared = 1.0 - to_half * to_half;
    return 0.75 * sine_squared * sine_squared / (to_eye + to_light - to_eye * to_light);
}
