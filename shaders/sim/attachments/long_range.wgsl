// The constraints between a free particle and pins: distance constraints to adjacent pins, and long-range attachments
// (tethers; Kim et al. 2012) to distant ones. Each moves only the free particle, so threads never conflict.
#import "../cloth/distance_constraint.wgsl"
#import "anchors.wgsl"

// Returns the correction to a free particle at `start`, and adds the reaction to the pin force.
fn solve_pin_constraints(local_index: u32, start: vec3f, inverse_mass: f32) -> vec3f {
    let solves_distance = body.stretch.line_iterations == 0u || (body.flags & PINNED_TO_PROXY) != 0u;
    var pull = vec3f(0.0);
    let end = pins[body.ranges.first_pin + local_index].end_constraint;
    for (var index = pins[body.ranges.first_pin + local_index].first_constraint; index < end; index++) {
        let constraint = pin_constraints[body.ranges.first_pin_constraint + index];
        let delta = predicted_position(particle_at(body.ranges.first_particle + constraint.pin)) - start - pull;
        let is_distance = solves_distance && constraint.compliance != 0.0;
        let max_distance = select(constraint.length * body.stretch.locking_stretch, constraint.length, is_distance);
        // Tearable cloth has no tethers, since they would carry load past the edges that should tear.
        if is_distance || (body.stretch.tear_threshold == 0.0 && dot(delta, delta) > max_distance * max_distance) {
            let correction = distance_correction(delta, max_distance, select(0.0, constraint.compliance, is_distance));
            pull += correction;
            if (body.flags & PINNED_TO_PROXY) != 0u {
                let mass = reciprocal(inverse_mass);
                apply_anchor_impulse(constraint.pin, correction * (-body.inv_dt * mass), mass);
            }
        }
    }
    if any(pull != vec3f(0.0)) {
        tick_states[body.ranges.first_particle + local_index].pin_impulse -=
            pull * (body.inv_dt * reciprocal(inverse_mass));
    }
    return pull;
}
