// The terms of the BRDF. Each lobe is scaled by pi. `n_dot_v`, `n_dot_l` and `n_dot_h` are the cosines between the
// normal and the view, light and half vectors.

fn fifth_power(x: f32) -> f32 {
    let square = x * x;
    return square * square * x;
}

fn alpha_of(roughness: f32) -> f32 {
    return max(roughness * roughness, 0.004);
}

// D: the GGX normal distribution, times pi.
fn facets(alpha: f32, n_dot_h: f32) -> f32 {
    let root = alpha / (n_dot_h * n_dot_h * (alpha * alpha - 1.0) + 1.0);
    return root * root;
}

// V: Hammon's fit of the height-correlated Smith masking term, over 4 * n_dot_v * n_dot_l.
fn unmasked(alpha: f32, n_dot_v: f32, n_dot_l: f32) -> f32 {
    return 0.5 / mix(2.0 * n_dot_v * n_dot_l, n_dot_v + n_dot_l, alpha);
}

// Cloth sheen: Estevez and Kulla's distribution at a roughness of 0.5, with Neubelt's visibility term.
fn fibres(n_dot_h: f32, n_dot_v: f32, n_dot_l: f32) -> f32 {
    let sine_squared = 1.0 - n_dot_h * n_dot_h;
    return 0.75 * sine_squared * sine_squared / (n_dot_v + n_dot_l - n_dot_v * n_dot_l);
}
