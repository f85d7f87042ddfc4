// One XPBD distance constraint (Macklin et al. 2016), with locking at high strain and a cohesive zone for tearing.
#import "../data.wgsl"

// The extension over which a tearing edge's force falls to zero, as a fraction of its length or of the spacing.
const TEAR_OPENING = 0.5;

fn predicted_position(particle: Particle) -> vec3f {
    return particle.position + particle.velocity * body.dt;
}

// The part of `delta` that the constraint removes. One sweep a substep adds half a unit of compliance by itself;
// subtracting that makes the stiffness independent of the substep count.
fn distance_correction(delta: vec3f, rest_length: f32, compliance: f32) -> vec3f {
    let length_squared = max(dot(delta, delta), 1e-16);
    let inv_length = inverseSqrt(length_squared);
    let stretch = length_squared * inv_length - rest_length;
    var elastic = 0.0;
    let softness = compliance * body.stretch.compliance - 0.5;
    if softness > 0.0 {
        elastic =
            min(stretch * softness * reciprocal(1.0 + softness), rest_length * (body.stretch.locking_stretch - 1.0));
    }
    var corrected = stretch - elastic;
    // Beyond its strength an edge pulls less and less, until the CPU splits the cloth there.
    if body.stretch.tear_threshold != 0.0 && corrected * compliance > body.stretch.tear_threshold * rest_length {
        let peak = body.stretch.tear_threshold * rest_length / compliance;
        corrected = peak * max(1.0 - (corrected - peak) / (TEAR_OPENING * max(rest_length, body.stretch.spacing)), 0.0);
    }
    return delta * (corrected * inv_length);
}
