// Aerodynamic drag on cloth: quadratic in the relative air speed, with one coefficient across the surface and another
// along it.
#import "../wind.wgsl"

const NORMAL_DRAG = 1.0;
// Of both sides together.
const SKIN_FRICTION = 0.04;

// The change of velocity in one substep. It is implicit for a free particle, which so never overtakes the wind
// however light it is.
fn aerodynamic_delta_velocity(airflow: vec3f, normal: vec3f, is_free: bool) -> vec3f {
    let speed_squared = max(dot(airflow, airflow), 1e-16);
    let swept_mass_ratio =
        0.5 * wind.air_density * speed_squared * inverseSqrt(speed_squared) * body.dt * reciprocal(body.density);
    var drag = vec2f(NORMAL_DRAG, SKIN_FRICTION) * swept_mass_ratio;
    if is_free {
        drag *= reciprocal((1.0 + drag.x) * (1.0 + drag.y)) * (1.0 + drag.yx);
    }
    let across = normal * dot(airflow, normal);
    return across * drag.x + (airflow - across) * drag.y;
}
